"""Keeps a server on the newest snapshot that it can read."""

import logging
import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from boxrec.serve.live.shelf import LiveShelf
from boxrec.serve.operations import warm_up
from boxrec.serve.shelf import Shelf
from boxrec.shared.errors import BoxrecError
from boxrec.shared.events.database import Database
from boxrec.shared.readers import RENEW_SECONDS, lease_name
from boxrec.shared.release import Release, live_number, read_release, release_numbers
from boxrec.shared.snapshot import LocalFiles, Snapshot
from boxrec.shared.storage import Folder

POLL_SECONDS = 1.0
RETRY_SECONDS = 30.0  # before a refused release is read again

log = logging.getLogger(__name__)


class Follower:
    """A request reads `shelf` once, so it sees one snapshot."""

    def __init__(self, store: Folder, database: Database) -> None:
        self._store = store
        self.for_requests, self._for_loading = database.another(), database.another()
        self._files = LocalFiles(store)
        self._name = secrets.token_hex(6)
        self._refused = (0, 0.0)  # a release, and until when
        self._lease = ("", 0.0)  # a name, and when to renew it
        self._live = self._first()

    @property
    def shelf(self) -> Shelf:
        """With every stock change and rule committed so far. Only the event loop may ask."""
        return self._live.current(self.for_requests)

    @property
    def release(self) -> Release:
        return self._live.shelf.snapshot.release

    def poll(self) -> None:
        number = live_number(self._store)
        refused, until = self._refused
        if number != self.release.number and (number != refused or time.monotonic() > until):
            self._refused = number, time.monotonic() + RETRY_SECONDS
            self._live = self._load(number)
            self._refused = 0, 0.0
            log.info("Serving snapshot %s.", self.release.snapshot)

    @contextmanager
    def following(self) -> Iterator[None]:
        stop = threading.Event()
        thread = threading.Thread(target=self._follow, args=(stop,), daemon=True)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join(5)

    def _follow(self, stop: threading.Event) -> None:
        self._hold(self.release.number)
        while not stop.wait(POLL_SECONDS):
            try:
                self.poll()
            except Exception as error:  # whatever is wrong with the store, this snapshot keeps serving
                serving = self.release.snapshot
                log.warning(
                    "Staying on snapshot %s: %s", serving, error, exc_info=not isinstance(error, BoxrecError)
                )
            self._hold(self.release.number)
        self._hold(None)

    def _first(self) -> LiveShelf:
        """A restart while the live release is refused serves what the other workers still do."""
        live = live_number(self._store)
        errors = []
        for number in release_numbers(self._store):
            try:
                loaded = self._load(number)
            except BoxrecError as error:
                errors.append(error)
                continue
            if errors:
                older = loaded.shelf.snapshot.release.snapshot
                log.warning("Serving the older snapshot %s: %s", older, errors[0])
                self._refused = live, time.monotonic() + RETRY_SECONDS
            return loaded
        raise errors[0]

    def _load(self, number: int) -> LiveShelf:
        release = read_release(self._store, number)
        shelf = Shelf(Snapshot(self._files, release))
        warm_up(shelf)
        loaded = LiveShelf(shelf)
        loaded.current(self._for_loading)
        self._files.keep_only(release)
        return loaded

    def _hold(self, number: int | None) -> None:
        """A server that may not write to the store has no lease. Its mapped files outlive their removal."""
        name, (held, until) = lease_name(number, self._name) if number else "", self._lease
        if name != held or time.monotonic() > until:
            self._lease = name, time.monotonic() + RENEW_SECONDS
            with suppress(BoxrecError):
                if name:
                    self._store.write(name, b"")
                if held and held != name:
                    self._store.delete(held)
