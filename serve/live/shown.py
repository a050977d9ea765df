"""The record of boxes and looks shown. A request only adds to a queue, which a thread writes."""

import shutil
import threading
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from boxrec.serve.answers import Box, Looks
from boxrec.shared.errors import BoxrecError
from boxrec.shared.events.database import Database
from boxrec.shared.events.schema import SHOWN, Shown

MOST_WAITING = 5000  # answers, while the database cannot be written
WRITTEN_AT_ONCE = 500
SPARED_BYTES = 500_000_000  # of the disk, so that a flood of requests cannot shut out stock changes


class Showing(NamedTuple):
    at: int
    operation: str
    answer: Box | Looks
    visitor: str | None
    held_out: bool


class ShownLog:
    def __init__(self, database: Database, holdout: float) -> None:
        self._database, self._holdout = database, holdout
        self._waiting: deque[Showing] = deque()
        self._flushing = threading.Lock()

    def add(self, showing: Showing) -> bool:
        """Says whether there was room."""
        if room := len(self._waiting) < MOST_WAITING:
            self._waiting.append(showing)
        return room

    def flush(self) -> None:
        """An answer leaves the queue only once it is written."""
        with self._flushing:
            left, path = len(self._waiting), self._database.path
            if left and path and shutil.disk_usage(path).free < SPARED_BYTES:
                raise BoxrecError(f"the disk that holds {path} is nearly full")
            while count := min(left, WRITTEN_AT_ONCE):
                rows = [row for place in range(count) for row in self._rows(self._waiting[place])]
                self._database.add(SHOWN, msgspec.json.encode(rows))
                for _ in range(count):
                    self._waiting.popleft()
                left -= count

    def _rows(self, showing: Showing) -> Iterator[Shown]:
        answer = showing.answer
        yield self._row(showing, answer)
        if isinstance(answer, Box):
            for other in answer.alternatives or ():
                yield self._row(showing._replace(operation="alternative"), other)

    def _row(self, showing: Showing, answer: Box | Looks) -> Shown:
        places = {item.id: place for place, item in enumerate(answer.items)}
        outfits = [[places.setdefault(id, len(places)) for id in outfit.items] for outfit in answer.outfits]
        ids = list(places)
        return Shown(
            id=answer.box_id,
            at=showing.at,
            visitor=showing.visitor,
            operation=showing.operation,
            snapshot=answer.snapshot,
            items=ids[: len(answer.items)],
            owned=ids[len(answer.items) :],
            outfits=outfits,
            cause=cause_of(answer),
            holdout=self._holdout,
            held_out=showing.held_out,
        )


def cause_of(answer: Box | Looks) -> str | None:
    """Why an answer has no outfit."""
    return answer.notes[0].code if answer.notes and not answer.outfits else None
