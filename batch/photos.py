"""Brings the store's features up to date with a catalogue's photos."""

import hashlib
import time
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from boxrec.batch.encoders import EncoderSpec
from boxrec.batch.fetching import Fetcher, FetchError
from boxrec.batch.progress import progress
from boxrec.batch.workers import Workers
from boxrec.shared.features import FeatureTable
from boxrec.shared.items import Item, Slot
from boxrec.shared.storage import Folder

if TYPE_CHECKING:
    from boxrec.batch.device import Device
    from boxrec.batch.encoders.encoder import Encoded

READERS = 16
PHOTOS_A_JOB = 128
BYTES_A_JOB = 64 << 20
# What a killed run can lose. Saving more often would litter the table with small files.
SECONDS_UNSAVED = 15
BYTES_UNSAVED = 256 << 20


class Shot(NamedTuple):
    """A photo's address, and the slot of the garment to find in it."""

    image: str
    slot: Slot


def shot(item: Item) -> Shot:
    return Shot(item.image, item.slot)


Batch = Mapping[str, tuple[Slot, bytes]]  # by hash


@dataclass(frozen=True, slots=True)
class Photo:
    hash: str  # of its slot and bytes
    validator: str


@dataclass
class Photos:
    """What is known of each shot of a catalogue."""

    found: dict[Shot, Photo] = field(default_factory=dict)
    failed: dict[Shot, str] = field(default_factory=dict)  # the reason
    unreadable: dict[str, str] = field(default_factory=dict)  # the reason, by hash
    encoded: int = 0

    def set_aside_failures(self, before: "Photos", encoded: Collection[str]) -> None:
        """Counts photos that cannot be decoded as failed. A failed shot keeps its last good photo."""
        for one, photo in list(self.found.items()):
            if photo.hash in self.unreadable:
                self.failed[one] = self.unreadable[self.found.pop(one).hash]
        for one in self.failed.keys() & before.found.keys():
            if before.found[one].hash in encoded:
                self.found[one] = before.found[one]


@dataclass(frozen=True)
class Encode:
    spec: EncoderSpec
    weights: bytes

    def open(self, device: "Device") -> Callable[[Batch], tuple[list["Encoded"], dict[str, str]]]:
        from boxrec.batch.encoders.encoder import Encoder

        return Encoder(self.spec, self.weights, device)


def photo_hash(slot: Slot, content: bytes) -> str:
    return hashlib.sha256(slot.encode() + content).hexdigest()[:32]


def new_photos(
    shots: Collection[Shot], before: Photos, encoded: Collection[str], fetcher: Fetcher, photos: Photos
) -> Iterator[tuple[str, tuple[Slot, bytes]]]:
    """Fills in `photos`, and yields the hash and bytes of each one that has no features yet, once."""

    def look(one: Shot) -> tuple[Photo, bytes | None]:
        known = before.found.get(one)
        fetched = fetcher.fetch(one.image, known.validator if known and known.hash in encoded else "")
        if known and fetched.content is None:
            return known, None
        return Photo(photo_hash(one.slot, fetched.content or b""), fetched.validator), fetched.content

    sent = set()
    with progress("Photos", len(shots), "photos") as bar:
        for one, looked in _ahead(look, shots):
            bar.update()
            try:
                photo, content = looked.result()
            except FetchError as error:
                photos.failed[one] = str(error)
                continue
            photos.found[one] = photo
            if photo.hash in before.unreadable:
                photos.unreadable[photo.hash] = before.unreadable[photo.hash]
            elif content is not None and photo.hash not in encoded and photo.hash not in sent:
                sent.add(photo.hash)
                yield photo.hash, (one.slot, content)


def encode_photos(
    shots: Collection[Shot],
    before: Photos,
    fetcher: Fetcher,
    spec: EncoderSpec,
    weights: Callable[[], bytes],
    store: Folder,
    workers: Workers,
) -> Photos:
    table = FeatureTable(store, spec.hash)
    photos = Photos()
    unsaved: list[Encoded] = []
    saved_at = time.monotonic()
    known = table.rows
    jobs = _batches(new_photos(shots, before, known, fetcher, photos))
    first = next(jobs, None)
    results = workers.map(Encode(spec, weights()), chain([first], jobs)) if first else ()
    for _, (encoded, unreadable) in results:
        photos.encoded += len(encoded)
        photos.unreadable |= unreadable
        unsaved += encoded
        size = sum(values.nbytes for one in unsaved[:1] for values in one.features.values()) * len(unsaved)
        if size > BYTES_UNSAVED or time.monotonic() > saved_at + SECONDS_UNSAVED:
            _save(unsaved, table, store)
            unsaved, saved_at = [], time.monotonic()
    _save(unsaved, table, store)
    photos.set_aside_failures(before, known)
    return photos


def _save(encoded: list["Encoded"], table: FeatureTable, store: Folder) -> None:
    # Thumbnails go first, so that a photo with features always has one.
    with ThreadPoolExecutor(READERS) as pool:
        list(pool.map(lambda one: store.write(f"thumbnails/{one.photo}", one.thumbnail), encoded))
    if encoded:
        table.append({one.photo: one.features for one in encoded})


def _ahead(
    look: Callable[[Shot], tuple[Photo, bytes | None]], shots: Iterable[Shot]
) -> Iterator[tuple[Shot, Future[tuple[Photo, bytes | None]]]]:
    """Looks at several shots at once, and never far ahead of what has been used."""
    started: deque[tuple[Shot, Future[tuple[Photo, bytes | None]]]] = deque()
    with ThreadPoolExecutor(READERS) as pool:
        for one in shots:
            started.append((one, pool.submit(look, one)))
            if len(started) > 4 * READERS:
                yield started.popleft()
        yield from started


def _batches(photos: Iterable[tuple[str, tuple[Slot, bytes]]]) -> Iterator[Batch]:
    batch: dict[str, tuple[Slot, bytes]] = {}
    for photo, found in photos:
        batch[photo] = found
        if len(batch) == PHOTOS_A_JOB or sum(len(content) for _, content in batch.values()) > BYTES_A_JOB:
            yield batch
            batch = {}
    if batch:
        yield batch
