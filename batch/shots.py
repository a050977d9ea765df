"""An item's photos: where they are, whether they have changed, and the hash that their features go by."""

import hashlib
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from queue import SimpleQueue
from typing import NamedTuple

from boxrec.batch.fetching import Fetched, Fetcher, FetchError
from boxrec.shared.items import Item
from boxrec.shared.slots import Slot

AHEAD = 4  # shots begun and not yet used, for each reader


class Shot(NamedTuple):
    """The address of an item's first photo, the slot of the garment to find in it, and its other photos'."""

    image: str
    slot: Slot
    others: tuple[str, ...] = ()

    @property
    def addresses(self) -> tuple[str, ...]:
        return self.image, *self.others


class Taken(NamedTuple):
    slot: Slot
    contents: list[bytes]  # the first photo's, and those of the others that could be read


@dataclass(frozen=True, slots=True)
class Photo:
    hash: str  # of its slot and bytes
    validator: str  # a line for each address; empty where one cannot tell that nothing has changed


Outcome = Future[tuple[Photo, Taken | None]]
_MISSING = Fetched("missing", None)


def shot(item: Item) -> Shot:
    return Shot(item.image, item.slot, item.photos)


def photo_hash(slot: Slot, *contents: bytes) -> str:
    return hashlib.sha256(b"".join((slot.encode(), *contents))).hexdigest()[:32]


def take(one: Shot, known: Photo | None, fetcher: Fetcher) -> tuple[Photo, Taken | None]:
    """Gives no bytes where it is as `known`. Only the first photo must be there."""

    def other(address: str, validator: str = "") -> Fetched:
        try:
            return fetcher.fetch(address, validator)
        except FetchError:
            return _MISSING

    first, *rest = known.validator.split("\n") if known and known.validator else [""] * len(one.addresses)
    answers = [fetcher.fetch(one.image, first), *map(other, one.others, rest)]
    if known and known.validator:
        if all(answer.content is None for answer in answers):
            return known, None
        if any(answer.content is None and answer is not _MISSING for answer in answers):
            return take(one, None, fetcher)  # the choice needs the unchanged ones too
    contents = [answer.content for answer in answers if answer.content is not None]
    validators = [answer.validator for answer in answers]
    validator = "\n".join(validators) if all(validators) else ""
    return Photo(photo_hash(one.slot, *contents), validator), Taken(one.slot, contents)


def take_each(
    shots: Iterable[tuple[Shot, Photo | None]], fetcher: Fetcher, readers: int
) -> Iterator[tuple[Shot, Outcome]]:
    """As each is done, so that a slow one holds up no other, and never far ahead of what has been used."""
    finished: SimpleQueue[Outcome] = SimpleQueue()
    begun: dict[Outcome, Shot] = {}
    pool = ThreadPoolExecutor(readers)

    def oldest() -> tuple[Shot, Outcome]:
        outcome = finished.get()
        return begun.pop(outcome), outcome

    try:
        for one, known in shots:
            outcome = pool.submit(take, one, known, fetcher)
            begun[outcome] = one
            outcome.add_done_callback(finished.put)
            if len(begun) >= AHEAD * readers:
                yield oldest()
        while begun:
            yield oldest()
    finally:
        pool.shutdown(cancel_futures=True)
