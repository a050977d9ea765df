"""Nights of random changes, with a made-up score for each pair of inputs as the oracle."""

import zlib
from itertools import product

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from boxrec.batch.nightly.plan import Entry, Scored, even_spans, make_plan
from boxrec.shared.matches import Matrix

THRESHOLDS = {"top-bottom": 100, "top-shoes": 100}


class Memory(dict):
    write = dict.__setitem__


def score(row, column):
    return 1 + zlib.crc32(repr((row, column)).encode()) % 255


def matrix(tiles, pair, store):
    return Matrix(
        [tile for tile in tiles if tile.pair == pair],
        {name: memoryview(content) for name, content in store.items()},
        100,
    )


changes = st.dictionaries(st.integers(0, 45), st.sampled_from(["a", "b", None]), max_size=4)


@settings(max_examples=100)
@given(st.lists(changes, max_size=22), st.integers(2, 20))
def test_after_any_nights_each_pair_has_its_score_and_only_new_pairs_were_scored(nights, side):
    photos, last, store, known = dict.fromkeys(range(36), "a"), Scored(), Memory(), set()
    for release, changed in enumerate([{}, *nights]):
        photos |= changed
        entries = [
            Entry(str(n), ("top", "bottom", "shoes")[n % 3], photo, str(n))
            for n, photo in photos.items()
            if photo
        ]
        plan = make_plan(last, entries, "model", THRESHOLDS, side, release)
        tiles = list(plan.kept)
        for job in plan.to_copy:
            tiles.append(
                job.write(
                    store, matrix(last.tiles, job.pair, store).between(job.rows.before, job.columns.before)
                )
            )
        for job in plan.to_score:
            tiles.append(
                job.write(
                    store, np.uint8([[score(a, b) for b in job.columns.inputs] for a in job.rows.inputs])
                )
            )

        wanted = set()
        for pair in THRESHOLDS:
            sides = [
                sorted((e for e in entries if e.slot == slot), key=lambda e: plan.numbers[e.id])
                for slot in pair.split("-")
            ]
            found = matrix(tiles, pair, store).between(
                *(np.int64([plan.numbers[e.id] for e in side]) for side in sides)
            )
            assert found.ravel().tolist() == [
                score((a.photo, a.text), (b.photo, b.text)) for a, b in product(*sides)
            ]
            wanted |= set(product(*sides))
        assert sum(job.pairs for job in plan.to_score) == len(wanted - known)
        assert sum(tile.file.size - 128 for tile in tiles) <= 1.6 * len(wanted)
        assert [
            job.stem for job in make_plan(last, entries[::-1], "model", THRESHOLDS, side, release).to_score
        ] == [job.stem for job in plan.to_score]
        known = wanted
        last = Scored({(e.id, e.inputs): plan.numbers[e.id] for e in entries}, plan.given, tiles, plan.strips)


@given(st.integers(0, 50), st.integers(0, 200), st.integers(1, 60))
def test_even_spans_cover_their_range(start, length, most):
    spans = even_spans(start, start + length, most)
    assert [number for span in spans for number in range(*span)] == list(range(start, start + length))
    assert all(0 < stop - first <= most for first, stop in spans)
