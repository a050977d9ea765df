"""`refresh --dry-run`: the work, disk and time that a refresh would take. It writes nothing to the store."""

import math

from msgspec import Struct

from boxrec.batch.nightly.night import Options, read_night
from boxrec.batch.nightly.tiles import unfinished
from boxrec.batch.photos import Photos, new_photos
from boxrec.batch.scorers import SCORERS
from boxrec.shared.features import FeatureTable
from boxrec.shared.storage import Folder

# Rough figures for two CPU cores, until the store has timed a run of its own.
PHOTOS_A_SECOND = 50
START_SECONDS = 5
THUMBNAIL_BYTES = 15_000
ITEM_BYTES = 400


class Forecast(Struct, frozen=True):
    items: int
    photos_to_encode: int
    pairs_to_score: int
    pairs_to_copy: int
    bytes_to_write: int
    seconds: int
    rates: dict[str, float]  # photos and pairs a second
    measured: list[str]  # the rates that come from this store's own runs


def forecast(catalogue: str, store: Folder, options: Options) -> Forecast:
    night = read_night(catalogue, store, options)
    card = night.model.card
    known, photos = night.known_photos(), Photos()
    encoded = FeatureTable(store, card.encoder.hash).rows
    to_encode = sum(1 for _ in new_photos(night.shots, known, encoded, night.fetcher, photos))
    photos.set_aside_failures(known, encoded)
    entries, _ = night.settle(photos)
    plan = night.plan(entries)
    _, to_copy, to_score = unfinished(night, plan)
    pairs = sum(job.pairs for job in to_score)
    rates = {"encode": PHOTOS_A_SECOND, "score": SCORERS[card.scorer].pairs_a_second} | night.rates()
    return Forecast(
        items=len(entries),
        photos_to_encode=to_encode,
        pairs_to_score=pairs,
        pairs_to_copy=sum(job.pairs for job in to_copy),
        bytes_to_write=sum(job.size for job in to_score + to_copy)
        + to_encode * (card.photo_bytes + THUMBNAIL_BYTES)
        + len(entries) * ITEM_BYTES
        + (0 if night.is_incremental else sum(file.size for file in card.files)),
        seconds=math.ceil(
            1
            + START_SECONDS * bool(to_encode or pairs)
            + to_encode / rates["encode"]
            + pairs / rates["score"]
        ),
        rates=rates,
        measured=list(night.rates()),
    )
