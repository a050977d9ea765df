"""Brings the store's features up to date with a catalogue's photos."""

import time
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import chain, filterfalse, islice
from typing import TYPE_CHECKING

from boxrec.batch.encoders import EncoderSpec
from boxrec.batch.fetching import CONNECTIONS_A_HOST, Fetcher, FetchError, is_web
from boxrec.batch.progress import progress
from boxrec.batch.shots import Photo, Shot, Taken, take_each
from boxrec.batch.workers import Workers
from boxrec.shared.features import FeatureTable
from boxrec.shared.storage import Folder

if TYPE_CHECKING:
    from boxrec.batch.device import Device
    from boxrec.batch.encoders.encoder import Encoded

READERS = 16
PHOTOS_A_JOB = 128
BYTES_A_JOB = 64 << 20
ADDRESSES_A_JOB = 64
# What a killed run can lose. Saving more often would litter the table with small files.
SECONDS_UNSAVED = 15
BYTES_UNSAVED = 256 << 20


@dataclass
class Photos:
    """What is known of each shot of a catalogue."""

    found: dict[Shot, Photo] = field(default_factory=dict)
    failed: dict[Shot, str] = field(default_factory=dict)  # the reason
    unreadable: dict[str, str] = field(default_factory=dict)  # the reason, by hash
    encoded: int = 0

    def add(self, other: "Photos") -> None:
        self.found |= other.found
        self.failed |= other.failed
        self.unreadable |= other.unreadable

    def set_aside_failures(self, before: "Photos", encoded: Collection[str]) -> None:
        """Counts photos that cannot be decoded as failed. A failed shot keeps its last good photo."""
        for one, photo in list(self.found.items()):
            if photo.hash in self.unreadable:
                self.failed[one] = self.unreadable[self.found.pop(one).hash]
        for one in self.failed.keys() & before.found.keys():
            if before.found[one].hash in encoded:
                self.found[one] = before.found[one]


@dataclass(frozen=True)
class Job:
    """Photos that the driver has read, by hash, or shots for the worker to fetch."""

    taken: dict[str, Taken] = field(default_factory=dict)
    shots: tuple[Shot, ...] = ()
    connections: int = 1


@dataclass(frozen=True)
class Encode:
    spec: EncoderSpec
    weights: bytes
    fetcher: Fetcher
    encoded: Collection[str]  # the hashes that have features already

    def open(self, device: "Device") -> Callable[[Job], tuple[list["Encoded"], Photos]]:
        from boxrec.batch.encoders.encoder import Encoder
        from boxrec.batch.plainest import encode_plainest

        encoder = Encoder(self.spec, self.weights, device)

        def run(job: Job) -> tuple[list["Encoded"], Photos]:
            photos, encoded = Photos(), []
            fetched = new_photos(job.shots, Photos(), self.encoded, self.fetcher, photos, job.connections)
            for batch in _batches(chain(job.taken.items(), fetched)):
                done, unreadable = encode_plainest(batch, encoder, device)
                encoded += done
                photos.unreadable |= unreadable
            return encoded, photos

        return run


def new_photos(
    shots: Iterable[Shot],
    before: Photos,
    encoded: Collection[str],
    fetcher: Fetcher,
    photos: Photos,
    readers: int = READERS,
) -> Iterator[tuple[str, Taken]]:
    """Fills in `photos`, and yields each one that has no features yet, once, with its hash."""

    def known(one: Shot) -> Photo | None:
        photo = before.found.get(one)
        return photo if photo and photo.hash in encoded else None

    sent = set()
    for one, outcome in take_each(((one, known(one)) for one in shots), fetcher, readers):
        try:
            photo, taken = outcome.result()
        except FetchError as error:
            photos.failed[one] = str(error)
            continue
        photos.found[one] = photo
        if photo.hash in before.unreadable:
            photos.unreadable[photo.hash] = before.unreadable[photo.hash]
        elif taken and photo.hash not in encoded and photo.hash not in sent:
            sent.add(photo.hash)
            yield photo.hash, taken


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
    known = frozenset(table.rows)
    photos = Photos()
    unsaved: dict[str, Encoded] = {}
    done: set[str] = set()  # two workers may each fetch a copy of one photo
    saved_at = time.monotonic()
    jobs = _jobs(shots, before, known, fetcher, photos, workers)
    first = next(jobs, None)
    results = workers.map(Encode(spec, weights(), fetcher, known), chain([first], jobs)) if first else ()
    for _, (encoded, fetched) in results:
        photos.add(fetched)
        unsaved |= {one.photo: one for one in encoded if one.photo not in done}
        done.update(one.photo for one in encoded)
        size = sum(values.nbytes for one in encoded[:1] for values in one.features.values()) * len(unsaved)
        if size > BYTES_UNSAVED or time.monotonic() > saved_at + SECONDS_UNSAVED:
            _save(unsaved.values(), table, store)
            unsaved, saved_at = {}, time.monotonic()
    _save(unsaved.values(), table, store)
    photos.encoded = len(done)
    photos.set_aside_failures(before, known)
    return photos


def _jobs(
    shots: Collection[Shot],
    before: Photos,
    encoded: Collection[str],
    fetcher: Fetcher,
    photos: Photos,
    workers: Workers,
) -> Iterator[Job]:
    """Workers download the new addresses, but only once the driver has come on a new photo.

    The driver also reads files, which workers may not reach, and asks whether known photos have changed.
    """
    any_is_new = False

    def is_download(one: Shot) -> bool:
        photo = before.found.get(one)
        return not (photo and photo.hash in encoded and photo.validator) and all(map(is_web, one.addresses))

    def read_here() -> Iterator[tuple[str, Taken]]:
        nonlocal any_is_new
        until_then = iter(lambda: None if any_is_new else next(downloads, None), None)
        for new in new_photos(
            counted(chain(filterfalse(is_download, shots), until_then)), before, encoded, fetcher, photos
        ):
            any_is_new = True
            yield new

    def counted(some: Iterable[Shot]) -> Iterator[Shot]:
        for one in some:
            bar.update()
            yield one

    downloads = filter(is_download, shots)
    with progress("Photos", len(shots), "items") as bar:
        yield from map(Job, _batches(read_here()))
        while some := tuple(counted(islice(downloads, ADDRESSES_A_JOB))):
            yield Job(shots=some, connections=max(1, CONNECTIONS_A_HOST // workers.jobs_at_once))


def _save(encoded: Collection["Encoded"], table: FeatureTable, store: Folder) -> None:
    # Thumbnails go first, so that a photo with features always has one.
    with ThreadPoolExecutor(READERS) as pool:
        list(pool.map(lambda one: store.write(f"thumbnails/{one.photo}", one.thumbnail), encoded))
    if encoded:
        table.append({one.photo: one.features for one in encoded})


def _batches(photos: Iterable[tuple[str, Taken]]) -> Iterator[dict[str, Taken]]:
    batch: dict[str, Taken] = {}
    size = 0
    for photo, taken in photos:
        batch[photo] = taken
        size += sum(map(len, taken.contents))
        if len(batch) == PHOTOS_A_JOB or size > BYTES_A_JOB:
            yield batch
            batch, size = {}, 0
    if batch:
        yield batch
