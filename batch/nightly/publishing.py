"""The end of a night: its thresholds, its table of items, its report and its release."""

import secrets
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime

import msgspec
import numpy as np

from boxrec.batch.catalogue import Problem
from boxrec.batch.model import RETRIEVAL
from boxrec.batch.nightly import guards, strictness
from boxrec.batch.nightly.night import Night
from boxrec.batch.nightly.plan import Entry, Plan
from boxrec.batch.nightly.tastes import learn_related
from boxrec.batch.nightly.tiles import Tiling
from boxrec.batch.photos import Photos
from boxrec.batch.shots import shot
from boxrec.batch.vectors import retrieval_vectors
from boxrec.shared.features import FeatureTable
from boxrec.shared.item_table import VECTOR_SIZE, Record, write_items
from boxrec.shared.release import KEPT_SNAPSHOTS, Release, Report, StoredFile, Tile, publish
from boxrec.shared.slots import SLOTS

PROBLEMS_KEPT = 100  # in the manifest, which every server reads
LEAST_TIMED = {"encode": 500, "score": 1_000_000}  # with less work, start-up hides the rate


@dataclass(frozen=True)
class Matches:
    strictness: float
    thresholds: dict[str, int]
    rates: dict[str, float]
    own_rates: dict[str, float]  # at the model's own thresholds, where a collapse would show


@dataclass(frozen=True)
class Work:
    """What a night has made."""

    photos: Photos
    problems: list[Problem]
    plan: Plan
    tiling: Tiling
    matches: Matches
    items: list[StoredFile]
    seconds: dict[str, float]


def settle_matches(night: Night, tiles: list[Tile]) -> Matches:
    cards, last, tally = night.model.card.pairs, night.previous.release, strictness.Tally(tiles)
    own = {pair: card.threshold for pair, card in cards.items()}
    if last and not night.options.force:
        meant = {pair: card.passing for pair, card in cards.items()}
        guards.check_match_rates(last.own_rates, tally.match_rates(own), meant)
    level = night.options.strictness
    if level is None:
        level = last.strictness if last else strictness.DEFAULT
    live = last.thresholds if last and (last.model, last.strictness) == (night.model.hash, level) else {}
    thresholds = tally.thresholds(cards, level, live)
    return Matches(level, thresholds, tally.match_rates(thresholds), tally.match_rates(own, guards.FEW_PAIRS))


def store_items(night: Night, entries: list[Entry], photos: Photos, plan: Plan) -> list[StoredFile]:
    entries = sorted(entries, key=lambda entry: (SLOTS.index(entry.slot), plan.numbers[entry.id]))
    by_id = {item.id: item for item in night.catalogue.items}
    items = [by_id[entry.id] for entry in entries]
    records = [
        Record(plan.numbers[entry.id], entry.inputs, entry.photo, photos.found[shot(item)].validator)
        for entry, item in zip(entries, items, strict=True)
    ]
    vectors = night.previous.vectors() if night.is_incremental else {}
    if new := [photo for photo in dict.fromkeys(entry.photo for entry in entries) if photo not in vectors]:
        table = FeatureTable(night.store, night.model.card.encoder.hash)
        vectors.update(zip(new, retrieval_vectors(table, new, night.model.read(RETRIEVAL)), strict=True))
    stacked = np.array([vectors[entry.photo] for entry in entries], np.int8).reshape(-1, VECTOR_SIZE)
    related = learn_related(night.store, [item.id for item in items])
    return write_items(night.store, night.number, items, records, stacked, related)


def publish_night(night: Night, work: Work) -> tuple[Release, Report]:
    """The report has every problem, and the release only the first few."""
    report, last = _report(night, work), night.previous.release
    done = {"encode": report.encoded, "score": report.scored_pairs}
    timed = [stage for stage, count in done.items() if count >= LEAST_TIMED[stage]]
    release = Release(
        number=night.number,
        parent=last.number if last else None,
        snapshot=report.snapshot,
        built=datetime.now(UTC),
        exported=night.exported,
        model=night.model.hash,
        thresholds=work.matches.thresholds,
        strictness=work.matches.strictness,
        own_rates=work.matches.own_rates,
        currency=night.catalogue.currency,
        numbers=work.plan.given,
        strips=work.plan.strips,
        items=work.items,
        tiles=work.tiling.tiles,
        unreadable=work.photos.unreadable,
        rates=night.rates() | {stage: round(done[stage] / work.seconds[stage], 1) for stage in timed},
        report=msgspec.structs.replace(report, problems=report.problems[:PROBLEMS_KEPT]),
        keep=night.options.keep or (last.keep if last else KEPT_SNAPSHOTS),
    )
    publish(night.store, release)
    return release, report


def _report(night: Night, work: Work) -> Report:
    counts = Counter(item.slot for item in night.catalogue.items if item.id in work.plan.numbers)
    return Report(
        snapshot=f"{night.number}-{secrets.token_hex(4)}",
        items=counts.total(),
        slots={slot: counts[slot] for slot in SLOTS if counts[slot]},
        encoded=work.photos.encoded,
        scored_pairs=work.tiling.scored_pairs,
        seconds=work.seconds,
        largest_error=round(work.tiling.largest_error, 2),
        match_rates=work.matches.rates,
        problem_count=len(work.problems),
        problems=msgspec.to_builtins(work.problems),
    )
