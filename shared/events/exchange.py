"""Hands rows between machines, as files in the store's `events/`.

A file is never changed, and taking in a row twice does nothing. So any machine may replace the files that
it has taken in with fewer, by writing their rows again and only then deleting them.
"""

import gzip
import logging
import os
import re
import secrets
import zlib
from collections import defaultdict
from collections.abc import Collection
from itertools import product

from boxrec.shared.errors import MissingError
from boxrec.shared.events.database import BATCH, Database
from boxrec.shared.events.place import database_path
from boxrec.shared.events.schema import CHANGES, EVENTS, FORMAT, Table, now, visitor_key
from boxrec.shared.storage import Folder

SPARE_FILES = 64  # that a period may gain before it is merged, while it lasts

log = logging.getLogger(__name__)


def files_of(store: Folder, table: Table) -> dict[str, int]:
    """With the format of each."""
    pattern = rf"events/{table.name}/[0-9]+-[0-9a-f]+\.v([0-9]+)\.json\.gz"
    found = (re.fullmatch(pattern, name) for name in store.entries(f"events/{table.name}"))
    return {match[0]: int(match[1]) for match in found if match}


class Exchange:
    def __init__(self, store: Folder, database: Database, table: Table) -> None:
        self._store, self._database, self._table = store, database, table
        self._refused: set[str] = set()

    def pull(self) -> None:
        """Takes in the files that are new to this machine."""
        with self._database.lock(self._table.name):
            self._pull()

    def sync(self) -> None:
        """Pulls, sends this machine's new rows, and takes erased visitors out of the files."""
        name = self._table.name
        with self._database.lock(name):
            self._pull()
            self._push()
            last = self._database.value("select max(seq) from stale where source = ?", name)
            if last:
                known = self._known_by_period()
                for period in self._database.values("select period from stale where source = ?", name):
                    self._rewrite(period, known[period])
                with self._database.writing() as db:
                    db.table("stale").delete_where("source = ? and seq <= ?", [name, last])

    def tidy(self, expired: int = 0) -> None:
        """Deletes the files of periods that ended by `expired`, and merges small ones."""
        table = self._table
        with self._database.lock(table.name):
            for period, names in self._known_by_period().items():
                spare = SPARE_FILES if period == now() // table.period else 1
                if (period + 1) * table.period <= expired:
                    self._delete(names)
                elif len(names) > spare:
                    rows = self._database.value(f"select count(*) from {table.name} where {self._in(period)}")
                    if len(names) > spare + 2 * (rows // BATCH):
                        self._rewrite(period, names)

    def _pull(self) -> None:
        merged = True
        while merged:  # since the listing, into a file that it lacks
            listed, known, merged = files_of(self._store, self._table), self._known(), False
            for name in sorted(listed.keys() - known - self._refused):
                try:
                    self._take_in(name, listed[name])
                except MissingError:
                    merged = True
                except (gzip.BadGzipFile, EOFError, zlib.error, ValueError) as error:
                    self._refused.add(name)
                    log.warning("Passing over %s: %s", self._store.address(name), error)
            self._forget(known - listed.keys())

    def _take_in(self, name: str, version: int) -> None:
        if version > FORMAT:
            raise ValueError(f"it has format {version}, and this boxrec reads up to {FORMAT}; upgrade it")
        if not (rows := gzip.decompress(self._store.read(name))):
            raise ValueError("it is empty")
        with self._database.writing():
            self._database.add(self._table, rows, own=False)
            self._remember([name])

    def _push(self) -> None:
        name = self._table.name
        sent = self._database.value("select max(seq) from sent where source = ?", name) or 0
        last = self._database.last_row(self._table)
        if last > sent:
            self._write(f"seq > {sent} and seq <= {last} and own")
            with self._database.writing() as db:
                db.table("sent").insert({"source": name, "seq": last}, replace=True)

    def _rewrite(self, period: int, old: Collection[str]) -> None:
        self._write(self._in(period))
        self._delete(old)

    def _write(self, condition: str) -> None:
        query = f"""select json_array(at / {self._table.period}, json_group_array(seq))
            from {self._table.name} where {condition} group by at / {self._table.period}"""
        names = [
            self._write_file(period, numbers[start : start + BATCH])
            for period, numbers in self._database.values(query, kind=tuple[int, list[int]])
            for start in range(0, len(numbers), BATCH)
        ]
        self._store.flush(names)
        self._remember(names)

    def _write_file(self, period: int, numbers: list[int]) -> str:
        table = self._table
        query = f"{table.as_json} where seq in (select value from json_each(?))"
        rows = self._database.value(query, str(numbers))
        name = f"events/{table.name}/{period}-{secrets.token_hex(8)}.v{FORMAT}.json.gz"
        self._store.write(name, gzip.compress(rows.encode(), compresslevel=1))
        return name

    def _delete(self, names: Collection[str]) -> None:
        for name in names:
            self._store.delete(name)
        self._forget(names)

    def _in(self, period: int) -> str:
        return f"at >= {period * self._table.period} and at < {(period + 1) * self._table.period}"

    def _known(self) -> set[str]:
        return set(self._database.values("select name from files where source = ?", self._table.name))

    def _known_by_period(self) -> dict[int, list[str]]:
        periods = defaultdict(list)
        for name in self._known():
            periods[int(name.rpartition("/")[2].partition("-")[0])].append(name)
        return periods

    def _remember(self, names: list[str]) -> None:
        with self._database.writing() as db:
            db.conn.executemany("replace into files values (?, ?)", product(names, [self._table.name]))

    def _forget(self, names: Collection[str]) -> None:
        if names:
            with self._database.writing() as db:
                db.conn.executemany("delete from files where name = ?", [(name,) for name in names])


def may_have_rows(store: Folder, table: Table) -> bool:
    """Where it is false, a reader can spare itself a database."""
    return os.access(database_path(store), os.F_OK) or bool(files_of(store, table))


def gathered(store: Folder, *tables: Table) -> Database:
    """This machine's rows and every other's, for a reader. It creates nothing."""
    database = Database.of(store, create=False)
    for table in tables:
        Exchange(store, database, table).pull()
    return database


def erase(store: Folder, database: Database, visitor: str) -> None:
    """Deletes a visitor's events here and in `events/`. Other machines do so when they next pull."""
    database.change("erasure", [(str(visitor_key(visitor)), None)])
    for table in (CHANGES, *EVENTS):
        Exchange(store, database, table).sync()
