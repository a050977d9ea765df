"""The nightly refresh: read, encode, plan, score, publish. The first one starts from an empty snapshot."""

import logging
import secrets
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime

import msgspec
import numpy as np

from boxrec.batch import retention
from boxrec.batch.cluster import RayWorkers
from boxrec.batch.model import ENCODER, RETRIEVAL
from boxrec.batch.night import Night, Options
from boxrec.batch.photos import Photos, encode_photos
from boxrec.batch.plan import Entry, Plan
from boxrec.batch.shots import shot
from boxrec.batch.strictness import match_rates
from boxrec.batch.tastes import learn_related
from boxrec.batch.tiles import make_tiles
from boxrec.batch.vectors import retrieval_vectors
from boxrec.batch.workers import Worker, Workers
from boxrec.shared.errors import BoxrecError
from boxrec.shared.features import FeatureTable
from boxrec.shared.item_table import VECTOR_SIZE, Record, write_items
from boxrec.shared.release import Release, Report, StoredFile, overtaken_error, publish, release_numbers
from boxrec.shared.runs import recorded_failure
from boxrec.shared.slots import SLOTS
from boxrec.shared.storage import Folder

FEW_NEW_ITEMS = 500  # done sooner than an embedded Ray starts and loads the model
PROBLEMS_KEPT = 100  # in the manifest, which every server reads

log = logging.getLogger(__name__)


def refresh(catalogue: str, store: Folder, options: Options) -> Report:
    seconds: dict[str, float] = {}
    with recorded_failure(store), ExitStack() as stack:
        with _timed(seconds, "read"):
            night = Night(catalogue, store, options)
        stack.enter_context(_refused_if_overtaken(night))
        here, cluster = Worker(), RayWorkers(options.cluster, stack)
        may_stay = options.cluster.is_default and night.builds_on_last

        with _timed(seconds, "encode"):
            few = may_stay and night.new_shots <= FEW_NEW_ITEMS
            workers: Workers = here if few else cluster
            photos = encode_photos(
                night.shots,
                night.last_photos,
                night.fetcher,
                night.model.card.encoder,
                lambda: night.model.read(ENCODER),
                store,
                workers,
            )
            entries, problems = night.settle(photos)
            night.finish_model(photos)
        with _timed(seconds, "score"):
            plan = night.plan(entries)
            workers = workers if plan.new_items <= FEW_NEW_ITEMS else cluster
            tiles, scored_pairs, largest_error = make_tiles(night, plan, workers)
        with _timed(seconds, "publish"):
            thresholds, own_rates = night.settle_matches(tiles)
            items = _write_items(night, entries, photos, plan)
            if night.brings_model and not (night.builds_on_last and night.model.is_in(store)):
                night.model.copy_to(store)

        report = Report(
            snapshot=f"{night.number}-{secrets.token_hex(4)}",
            items=len(entries),
            slots={slot: count for slot in SLOTS if (count := sum(entry.slot == slot for entry in entries))},
            encoded=photos.encoded,
            scored_pairs=scored_pairs,
            seconds=seconds,
            largest_error=round(largest_error, 2),
            match_rates=match_rates(tiles, thresholds),
            problem_count=len(problems),
            problems=msgspec.to_builtins(problems),
        )
        release = Release(
            number=night.number,
            parent=night.last.number if night.last else None,
            snapshot=report.snapshot,
            built=datetime.now(UTC),
            exported=night.exported,
            model=night.model.hash,
            thresholds=thresholds,
            strictness=night.strictness,
            own_rates=own_rates,
            currency=night.catalogue.currency,
            numbers=plan.given,
            strips=plan.strips,
            items=items,
            tiles=tiles,
            unreadable=photos.unreadable,
            rates=night.rates(report),
            report=msgspec.structs.replace(report, problems=report.problems[:PROBLEMS_KEPT]),
        )
        publish(store, release)
    _tidy(night, release)
    return report


def _write_items(night: Night, entries: list[Entry], photos: Photos, plan: Plan) -> list[StoredFile]:
    entries = sorted(entries, key=lambda entry: (SLOTS.index(entry.slot), plan.numbers[entry.id]))
    by_id = {item.id: item for item in night.catalogue.items}
    items = [by_id[entry.id] for entry in entries]
    records = [
        Record(plan.numbers[entry.id], entry.inputs, entry.photo, photos.found[shot(item)].validator)
        for entry, item in zip(entries, items, strict=True)
    ]
    vectors = night.last_vectors()
    if new := [photo for photo in dict.fromkeys(entry.photo for entry in entries) if photo not in vectors]:
        table = FeatureTable(night.store, night.model.card.encoder.hash)
        vectors.update(zip(new, retrieval_vectors(table, new, night.model.read(RETRIEVAL)), strict=True))
    stacked = np.array([vectors[entry.photo] for entry in entries], np.int8).reshape(-1, VECTOR_SIZE)
    related = learn_related(night.store, [item.id for item in items])
    return write_items(night.store, night.number, items, records, stacked, related)


def _tidy(night: Night, live: Release) -> None:
    try:
        kept = retention.remove_old(night.store, live, night.options.keep)
        if live.number % retention.FEATURES_EVERY == 0:
            retention.compact_features(night.files, kept)
        night.files.keep_only(live)
    except BoxrecError as error:
        log.warning("The snapshot is live, but old files stay until the next refresh: %s", error)


@contextmanager
def _refused_if_overtaken(night: Night) -> Iterator[None]:
    """The winner of a race removes the loser's files, and that is then the cause of whatever fails."""
    try:
        yield
    except BoxrecError as error:
        if any(number >= night.number for number in release_numbers(night.store)):
            raise overtaken_error(night.store) from error
        raise


@contextmanager
def _timed(seconds: dict[str, float], stage: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    seconds[stage] = round(time.perf_counter() - start, 3)
