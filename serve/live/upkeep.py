"""A server's background work. Of one machine's workers, one at a time exchanges rows and expires them."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import IO

from boxrec.shared.errors import BoxrecError
from boxrec.shared.events.database import Database
from boxrec.shared.events.exchange import Exchange
from boxrec.shared.events.schema import CHANGES, EVENTS, FEEDBACK, days_ago
from boxrec.shared.storage import Folder

CHANGES_SECONDS = 1.0
EVENTS_SECONDS = 20.0
EXPIRY_SECONDS = 600.0
STOP_SECONDS = 10.0

log = logging.getLogger(__name__)


@contextmanager
def repeating(work: Callable[[], None], seconds: float, task: str) -> Iterator[None]:
    """Works at once, then at every interval, and a last time on leaving. A lasting fault is logged once."""
    stop = threading.Event()

    def repeat() -> None:
        fault, last = None, False
        while True:
            try:
                work()
                fault = None
            except Exception as error:  # boxes are served whatever goes wrong here
                if not isinstance(error, type(fault)):
                    log.warning("Cannot %s: %s", task, error, exc_info=not isinstance(error, BoxrecError))
                fault = error
            if last:
                return
            last = stop.wait(seconds)

    thread = threading.Thread(target=repeat, name=task, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join(STOP_SECONDS)


class Upkeep:
    def __init__(
        self, store: Folder, database: Database, keep_days: int, exported: Callable[[], int]
    ) -> None:
        self._keep_days, self._exported = keep_days, exported
        self._changes = Exchange(store, database.another(), CHANGES)
        self._database = database.another()
        self._events = {table: Exchange(store, self._database, table) for table in EVENTS}
        self._asking = threading.Lock()
        self._turn: IO[bytes] | None = None
        self._leaving = False

    @contextmanager
    def running(self) -> Iterator[None]:
        self._leaving = False
        with ExitStack() as stack:
            if self._database.path:
                stack.callback(self._step_down)
                stack.enter_context(repeating(self._expire, EXPIRY_SECONDS, "expire old events"))
                stack.enter_context(repeating(self._sync_events, EVENTS_SECONDS, "exchange events"))
                stack.enter_context(repeating(self._sync_changes, CHANGES_SECONDS, "exchange stock changes"))
            else:
                stack.enter_context(repeating(self._changes.pull, CHANGES_SECONDS, "read stock changes"))
                stack.enter_context(repeating(self._read_feedback, EVENTS_SECONDS, "read feedback"))
            yield
            self._leaving = True  # the worker whose turn it is may have left before this one's last rows

    def _sync_changes(self) -> None:
        if self._leaving or self._has_turn():
            self._changes.sync()
            self._changes.tidy()

    def _sync_events(self) -> None:
        if self._leaving or self._has_turn():
            for exchange in self._events.values():
                exchange.sync()

    def _read_feedback(self) -> None:
        self._events[FEEDBACK].pull()
        self._database.expire(days_ago(self._keep_days), self._exported())

    def _expire(self) -> None:
        if not self._leaving and self._has_turn():
            expired = days_ago(self._keep_days)
            self._database.expire(expired, self._exported())
            for exchange in self._events.values():
                exchange.tidy(expired)

    def _has_turn(self) -> bool:
        with self._asking, suppress(BlockingIOError):
            self._turn = self._turn or self._database.lock("upkeep", wait=False)
        return self._turn is not None

    def _step_down(self) -> None:
        if self._turn:
            self._turn.close()
            self._turn = None
