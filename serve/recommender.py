"""The recommending operations, for Python."""

import os
import threading
from collections.abc import Mapping
from typing import Any, cast

from boxrec.serve.answers import Additions, Box, Listing, Looks, Overview, Products, Ranking
from boxrec.serve.live.shelf import LiveShelf, bring_up_to_date
from boxrec.serve.operations import OPERATIONS
from boxrec.serve.request import parse_request
from boxrec.serve.shelf import Shelf
from boxrec.shared.events.database import Database
from boxrec.shared.events.exchange import gathered
from boxrec.shared.events.place import database_path
from boxrec.shared.events.schema import CHANGES, FEEDBACK
from boxrec.shared.snapshot import Snapshot
from boxrec.shared.storage import Folder, Location

_BY_NAME = {operation.name: operation for operation in OPERATIONS}


class Recommender:
    """Answers from the snapshot that was live when it was made, with the stock and rules of the moment.

    Each method takes the fields of its HTTP route, and raises `RequestError` where that answers 4xx, but
    asks for no `signature`. Threads may share it, and take turns.
    """

    def __init__(self, store: Location) -> None:
        self._store = Folder.at(store)
        self.shelf = bring_up_to_date(Shelf(Snapshot.live(self._store)), self._store)
        self._live, self._path, self._turn = (
            LiveShelf(self.shelf),
            database_path(self._store),
            threading.Lock(),
        )
        self._database: Database | None = None
        self._gathered: Database | None = None

    def ask(self, name: str, request: bytes | Mapping[str, Any]) -> Any:
        """Any operation by its name, with the request as JSON or as a mapping."""
        operation = _BY_NAME[name]
        parsed = parse_request(request, operation.request)
        with self._turn:
            if self._database is None and os.access(
                self._path, os.F_OK
            ):  # a server has started on this machine
                self._database = Database.of(self._store, create=False)
            shelf = self._live.current(self._database) if self._database else self.shelf
            return operation.run(shelf, parsed, self._events)

    def _events(self) -> Database:
        """The first call takes in other machines' feedback. After that, a server here does."""
        self._gathered = self._gathered or gathered(self._store, CHANGES, FEEDBACK)
        return self._database or self._gathered

    def box(self, **fields: Any) -> Box:
        return cast(Box, self.ask("box", fields))

    def swap(self, **fields: Any) -> Box:
        return cast(Box, self.ask("swap", fields))

    def additions(self, **fields: Any) -> Additions:
        return cast(Additions, self.ask("additions", fields))

    def look(self, **fields: Any) -> Looks:
        return cast(Looks, self.ask("look", fields))

    def curated(self, **fields: Any) -> Ranking:
        return cast(Ranking, self.ask("curated", fields))

    def similar(self, **fields: Any) -> Listing:
        return cast(Listing, self.ask("similar", fields))

    def browse(self, **fields: Any) -> Listing:
        return cast(Listing, self.ask("browse", fields))

    def varied(self, **fields: Any) -> Listing:
        return cast(Listing, self.ask("varied", fields))

    def lookup(self, **fields: Any) -> Products:
        return cast(Products, self.ask("lookup", fields))

    def overview(self, **fields: Any) -> Overview:
        return cast(Overview, self.ask("overview", fields))
