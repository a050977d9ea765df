"""All that one worker holds."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from boxrec.serve.live.follower import Follower
from boxrec.serve.live.shown import ShownLog
from boxrec.serve.live.stock import overriding_from
from boxrec.serve.live.upkeep import CHANGES_SECONDS, Upkeep, repeating
from boxrec.serve.request import RequestError
from boxrec.serve.settings import Settings
from boxrec.shared.errors import BoxrecError
from boxrec.shared.events.database import Database
from boxrec.shared.events.exchange import Exchange
from boxrec.shared.events.place import database_path
from boxrec.shared.events.schema import CHANGES, FEEDBACK
from boxrec.shared.release import live_number
from boxrec.shared.storage import Folder

FLUSH_SECONDS = 0.04  # a request waits while the boxes shown are turned into rows, so they go a few at a time

log = logging.getLogger(__name__)


class State:
    def __init__(self, store: Folder, settings: Settings) -> None:
        live_number(store)  # a mistyped store gets its error before it gets a database
        self.store, self.settings = store, settings
        self.database = Database.of(store, create=True)
        if not self.database.path:
            log.warning(
                "Cannot write to %s, so stock changes and feedback will be refused; "
                "set BOXREC_STATE to a folder that can be written.",
                database_path(store),
            )
        for table in (CHANGES, FEEDBACK):  # no box may go out before its shopper's dislikes are known
            Exchange(store, self.database, table).pull()
        self.follower = follower = Follower(store, self.database)
        self.shown = ShownLog(self.database.another(), settings.holdout) if self.database.path else None
        self._upkeep = Upkeep(
            store, self.database, settings.keep_days, lambda: overriding_from(follower.release)
        )

    @property
    def lasting(self) -> Database:
        """The database, for what must not be lost or must be whole."""
        if not self.database.path:
            raise RequestError("read_only", "this server has nowhere to write; set its BOXREC_STATE")
        return self.database

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        keeping_up = asyncio.create_task(self._keep_up())
        recording = repeating(self.flush, FLUSH_SECONDS, "record the boxes shown")
        with self.follower.following(), self._upkeep.running(), recording:
            yield
        keeping_up.cancel()

    def flush(self) -> None:
        if self.shown:
            self.shown.flush()

    async def _keep_up(self) -> None:
        """Spares an idle worker's next request a day's stock changes."""
        while True:
            await asyncio.sleep(CHANGES_SECONDS)
            with suppress(BoxrecError):
                _ = self.follower.shelf
