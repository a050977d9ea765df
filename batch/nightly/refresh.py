"""The nightly refresh: read, encode, plan, score, publish. The first one starts from an empty snapshot."""

import logging
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from boxrec.batch.cluster import RayWorkers
from boxrec.batch.model import ENCODER
from boxrec.batch.nightly import retention
from boxrec.batch.nightly.night import Night, Options, read_night
from boxrec.batch.nightly.publishing import Work, publish_night, settle_matches, store_items
from boxrec.batch.nightly.tiles import make_tiles
from boxrec.batch.photos import Photos, encode_photos
from boxrec.batch.stylist.model import Draft
from boxrec.batch.workers import Workers
from boxrec.shared.errors import BoxrecError
from boxrec.shared.release import Report, overtaken_error, release_numbers
from boxrec.shared.runs import recorded_failure
from boxrec.shared.storage import Folder

FEW_NEW_ITEMS = 500  # done sooner than an embedded Ray starts and loads the model

log = logging.getLogger(__name__)


def refresh(catalogue: str, store: Folder, options: Options) -> Report:
    seconds: dict[str, float] = {}
    with recorded_failure(store), ExitStack() as stack:
        with _timed(seconds, "read"):
            night = read_night(catalogue, store, options)
            store.check_writable()
        stack.enter_context(_refused_if_overtaken(night))
        here, cluster = options.cluster.here(), RayWorkers(options.cluster, stack)

        with _timed(seconds, "encode"):
            workers: Workers = here if _is_small(night) else cluster
            photos = _encode(night, workers)
            entries, problems = night.settle(photos)
            if isinstance(night.model, Draft):
                night = replace(night, model=night.model.fitted(store, night.catalogue.items, photos, here))
        with _timed(seconds, "score"):
            plan = night.plan(entries)
            tiling = make_tiles(night, plan, workers if plan.new_items <= FEW_NEW_ITEMS else cluster)
        with _timed(seconds, "publish"):
            matches = settle_matches(night, tiling.tiles)
            items = store_items(night, entries, photos, plan)
            night.model.copy_to(store, trusting=night.is_incremental)
        release, report = publish_night(night, Work(photos, problems, plan, tiling, matches, items, seconds))
    try:
        retention.tidy(night.previous.files, release)
    except BoxrecError as error:
        log.warning("The snapshot is live, but old files stay until the next refresh: %s", error)
    return report


def _is_small(night: Night) -> bool:
    new = night.shots.keys() - night.previous.shots.keys()
    return night.options.cluster.is_default and night.is_incremental and len(new) <= FEW_NEW_ITEMS


def _encode(night: Night, workers: Workers) -> Photos:
    return encode_photos(
        night.shots,
        night.known_photos(),
        night.fetcher,
        night.model.card.encoder,
        lambda: night.model.read(ENCODER),
        night.store,
        workers,
    )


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
