"""Brings the store's features up to date with a catalogue's photos."""

import hashlib
import time
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import chain
from typing import TYPE_CHECKING

from boxrec.batch.encoders import EncoderSpec
from boxrec.batch.fetching import Fetcher, FetchError
from boxrec.batch.progress import progress
from boxrec.batch.workers import Workers
from boxrec.shared.features import FeatureTable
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


@dataclass(frozen=True, slots=True)
class Photo:
    hash: str
    validator: str


@dataclass
class Photos:
    """What is known of each `image` of a catalogue."""

    found: dict[str, Photo] = field(default_factory=dict)
    failed: dict[str, str] = field(default_factory=dict)  # the reason, by image
    unreadable: dict[str, str] = field(default_factory=dict)  # the reason, by hash
    encoded: int = 0

    def set_aside_failures(self, before: "Photos", encoded: Collection[str]) -> None:
        """Counts photos that cannot be decoded as failed. A failed image keeps its last good photo."""
        for image, photo in list(self.found.items()):
            if photo.hash in self.unreadable:
                self.failed[image] = self.unreadable[self.found.pop(image).hash]
        for image in self.failed.keys() & before.found.keys():
            if before.found[image].hash in encoded:
                self.found[image] = before.found[image]


@dataclass(frozen=True)
class Encode:
    spec: EncoderSpec
    weights: bytes

    def open(
        self, device: "Device"
    ) -> Callable[[Mapping[str, bytes]], tuple[list["Encoded"], dict[str, str]]]:
        from boxrec.batch.encoders.encoder import Encoder

        return Encoder(self.spec, self.weights, device)


def new_photos(
    images: Collection[str], before: Photos, encoded: Collection[str], fetcher: Fetcher, photos: Photos
) -> Iterator[tuple[str, bytes]]:
    """Fills in `photos`, and yields the hash and bytes of each one that has no features yet, once."""

    def look(image: str) -> tuple[Photo, bytes | None]:
        known = before.found.get(image)
        fetched = fetcher.fetch(image, known.validator if known and known.hash in encoded else "")
        if known and fetched.content is None:
            return known, None
        return Photo(
            hashlib.sha256(fetched.content or b"").hexdigest()[:32], fetched.validator
        ), fetched.content

    sent = set()
    with progress("Photos", len(images), "photos") as bar:
        for image, looked in _ahead(look, images):
            bar.update()
            try:
                photo, content = looked.result()
            except FetchError as error:
                photos.failed[image] = str(error)
                continue
            photos.found[image] = photo
            if photo.hash in before.unreadable:
                photos.unreadable[photo.hash] = before.unreadable[photo.hash]
            elif content is not None and photo.hash not in encoded and photo.hash not in sent:
                sent.add(photo.hash)
                yield photo.hash, content


def encode_photos(
    images: Collection[str],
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
    jobs = _batches(new_photos(images, before, known, fetcher, photos))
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
    look: Callable[[str], tuple[Photo, bytes | None]], images: Iterable[str]
) -> Iterator[tuple[str, Future[tuple[Photo, bytes | None]]]]:
    """Looks at several images at once, and never far ahead of what has been used."""
    started: deque[tuple[str, Future[tuple[Photo, bytes | None]]]] = deque()
    with ThreadPoolExecutor(READERS) as pool:
        for image in images:
            started.append((image, pool.submit(look, image)))
            if len(started) > 4 * READERS:
                yield started.popleft()
        yield from started


def _batches(photos: Iterable[tuple[str, bytes]]) -> Iterator[Mapping[str, bytes]]:
    batch: dict[str, bytes] = {}
    for photo, content in photos:
        batch[photo] = content
        if len(batch) == PHOTOS_A_JOB or sum(map(len, batch.values())) > BYTES_A_JOB:
            yield batch
            batch = {}
    if batch:
        yield batch
