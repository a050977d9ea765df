"""Keeps a shelf up to date with the stock changes and rules in the database."""

import math

from boxrec.serve.live.rules import dates, in_force, stored_rules
from boxrec.serve.live.stock import changes_since, overriding_from
from boxrec.serve.shelf import Shelf
from boxrec.shared.events.database import Database
from boxrec.shared.events.exchange import gathered, may_have_rows
from boxrec.shared.events.schema import CHANGES, now
from boxrec.shared.storage import Folder


class LiveShelf:
    def __init__(self, shelf: Shelf) -> None:
        self.shelf = shelf
        self._applied = 0  # the last row of `changes`
        self._next_date = math.inf  # at which a rule starts or ends

    def current(self, database: Database) -> Shelf:
        """The shelf, with all that was committed before this call."""
        last = database.last_change()
        if last > self._applied:
            self._restock(database)
            self.shelf.judged.take_in(database, self._applied)
            new_rules = "select count(*) from changes where seq > ? and +kind = 'rule'"
            if database.value(new_rules, self._applied):
                self._set_rules(database)
            self._applied = last
        if now() >= self._next_date:
            self._set_rules(database)
        return self.shelf

    def _restock(self, database: Database) -> None:
        # Another machine's change may arrive after a later one, which must then be applied again.
        new = "select min(+at) from changes where seq > ? and +kind = 'stock'"
        if earliest := database.value(new, self._applied):
            since = max(earliest, overriding_from(self.shelf.snapshot.release))
            self.shelf.restock(changes_since(database, self.shelf, since))

    def _set_rules(self, database: Database) -> None:
        rules, at = stored_rules(database).values(), now()
        self.shelf.set_rules([rule for rule in rules if in_force(rule, at)])
        self._next_date = min((date for rule in rules for date in dates(rule) if date > at), default=math.inf)


def bring_up_to_date(shelf: Shelf, store: Folder) -> Shelf:
    """Applies the stock changes and rules that the store's servers hold now. It creates nothing."""
    if may_have_rows(store, CHANGES):
        LiveShelf(shelf).current(gathered(store, CHANGES))
    return shelf
