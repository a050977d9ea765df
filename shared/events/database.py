"""One machine's SQLite file. All its workers and commands share it."""

import fcntl
import io
import os
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import msgspec

from boxrec.shared.errors import BoxrecError, DamagedError
from boxrec.shared.events.place import database_path
from boxrec.shared.events.schema import (
    CHANGES,
    EVENTS,
    FORMAT,
    MIGRATIONS,
    Change,
    ChangeKind,
    Table,
    now,
)
from boxrec.shared.storage import Folder

if TYPE_CHECKING:
    import sqlite_utils

WAIT_SECONDS = 10  # for another writer
BATCH = 2000  # rows in a transaction of housekeeping, so that no writer waits long

_ERASED = "exists (select 1 from changes where kind = 'erasure' and key = {0}.visitor and at >= {0}.at)"
# Each machine ends with the same rows, in whatever order they reach it.
_LATEST_HOLDS = """where not exists (
    select 1 from changes where kind = new.kind and key = new.key and (at, value) >= (new.at, new.value))"""
_FIRST_HOLDS = "where true on conflict (id) do update set at = excluded.at where excluded.at < at"


class Database:
    """One connection, which threads take in turn. With no path it is private, and goes when it closes."""

    def __init__(self, path: Path | None, durable: bool = True) -> None:
        import sqlite_utils  # slow where pandas is installed, and a store with no live state never needs it

        self.path = path
        self._turn = threading.RLock()
        with self._explained():
            connection = sqlite3.connect(path or "", WAIT_SECONDS, check_same_thread=False)
            self._db = sqlite_utils.Database(connection, execute_plugins=False)
            self._db.execute(f"pragma synchronous = {'full' if durable else 'normal'}")
            self._db.execute("pragma secure_delete = on")
            if self._format() != FORMAT:
                self._migrate()

    @classmethod
    def of(cls, store: Folder, create: bool) -> "Database":
        """A private one stands in where there is none, or where it may not be written."""
        path = database_path(store)
        if create:
            with suppress(OSError):
                path.parent.mkdir(parents=True, exist_ok=True)
        needed = [path.parent, path] if os.access(path, os.F_OK) or not create else [path.parent]
        if all(os.access(each, os.W_OK) for each in needed):
            return cls(path)
        private = cls(None)
        if os.access(f"{path}-wal", os.R_OK):  # its server runs or was killed, and may not have handed all on
            address = f"{path.absolute().as_uri()}?mode=ro"
            with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True)) as theirs:
                private.add(CHANGES, theirs.execute(CHANGES.as_json).fetchone()[0].encode(), own=False)
        return private

    def another(self) -> "Database":
        """A connection that waits neither for this one nor for the disk: a power cut may undo its writes."""
        return Database(self.path, durable=False) if self.path else self

    @contextmanager
    def reading(self) -> Iterator["sqlite_utils.Database"]:
        with self._turn, self._explained():
            yield self._db

    @contextmanager
    def writing(self) -> Iterator["sqlite_utils.Database"]:
        """One transaction. Inside another, it is a part of that."""
        with self.reading() as db:
            if db.conn.in_transaction:
                yield db
                return
            db.execute("begin immediate")  # a deferred one fails at once if another writer came between
            with db.conn:
                yield db

    def value(self, sql: str, *parameters: object) -> Any:
        with self.reading() as db:
            return db.execute(sql, parameters).fetchall()[0][0]

    def values(self, sql: str, *parameters: object, kind: Any = Any) -> list[Any]:
        """A query's one column, in one step: Python's sqlite3 contends for the GIL again at every row.

        With a `kind`, the cells are JSON of that type.
        """
        cell = "cell" if kind is Any else "json(cell)"
        gathered = f"with found (cell) as ({sql}) select json_group_array({cell}) from found"
        return msgspec.json.decode(self.value(gathered, *parameters), type=list[kind])

    def last_change(self) -> int:
        """Every request asks this, so it goes straight to the connection."""
        with self._turn:
            return self._db.conn.execute("select max(seq) from changes").fetchall()[0][0] or 0

    def last_row(self, table: Table) -> int:
        return self.value(f"select max(seq) from {table.name}") or 0

    def change(self, kind: ChangeKind, values: Sequence[tuple[str, object]]) -> None:
        """Sets keys, in order. Each is later than all known changes, whatever the clocks say."""
        with self.writing():
            first = max(now(), (self.value("select max(at) from changes") or 0) + 1)
            changes = [
                Change(kind, key, first + place, msgspec.json.encode(value).decode())
                for place, (key, value) in enumerate(values)
            ]
            self.add(CHANGES, msgspec.json.encode(changes))

    def add(self, table: Table, rows: bytes, own: bool = True) -> int:
        """Takes a JSON list of rows, and says how many were new."""
        columns = table.row.__struct_fields__
        cells = ", ".join(f"json_extract(value, '$.{column}') as {column}" for column in columns)
        verb, condition = ("replace", _LATEST_HOLDS) if table is CHANGES else ("insert", _FIRST_HOLDS)
        with self.writing() as db:
            before = self.last_row(table)
            db.execute(
                f"""with given as materialized (select value from json_each(?2))
                {verb} into {table.name} (own, {", ".join(columns)})
                select ?1, * from (select {cells} from given) as new {condition}""",
                (own, rows.decode()),
            )
            added: int = self.value("select changes()")
            if table is CHANGES:
                erased = "visitor in (select key from changes where seq > ? and +kind = 'erasure')"
                for events in EVENTS:
                    self._erase(events, erased, before)
            else:
                self._erase(table, "seq > ?", before)
        return added

    def expire(self, before: int, exported: int) -> None:
        """Stock changes stay for as long as they override the live snapshot's export."""
        old = [(table, "at < ?1") for table in EVENTS]
        old.append((CHANGES, f"at < ?1 and (kind = 'erasure' or kind = 'stock' and at < {exported})"))
        for table, condition in old:
            some = f"seq in (select seq from {table.name} where {condition} limit {BATCH})"
            while self.value(f"select exists (select 1 from {table.name} where {condition})", before):
                with self.writing() as db:
                    db.table(table.name).delete_where(some, [before])

    def lock(self, name: str, wait: bool = True) -> IO[bytes]:
        """Among this machine's processes and threads, until the file is closed or its process dies.

        Raises BlockingIOError if it is taken and `wait` is false.
        """
        if not self.path:
            return io.BytesIO()
        with self._explained():
            file = self.path.with_name(f"{name}.lock").open("wb")
        try:
            fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        except BlockingIOError:
            file.close()
            raise
        return file

    def _erase(self, table: Table, among: str, since: int) -> None:
        """Deletes erased visitors' rows, and notes the files in `events/` that may still hold them."""
        erased = f"{among} and {_ERASED.format(table.name)}"
        self._db.execute(
            f"""replace into stale (source, period)
            select ?, at / {table.period} from {table.name} where {erased}""",
            (table.name, since),
        )
        self._db.execute(f"delete from {table.name} where {erased}", (since,))

    def _format(self) -> int:
        found: int = self.value("pragma user_version")
        if found > FORMAT:
            raise BoxrecError(
                f"{self.path} has format {found}, and this boxrec reads up to {FORMAT}; upgrade it"
            )
        return found

    def _migrate(self) -> None:
        from sqlite_utils import Migrations

        migrations = Migrations("boxrec")
        for migration in MIGRATIONS:
            migrations()(migration)
        with self.lock("migration"):
            self._db.enable_wal()
            with self.writing() as db:
                migrations.apply(db)
                db.execute(f"pragma user_version = {FORMAT}")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.OperationalError, OSError) as error:
            raise BoxrecError(f"cannot use {self.path or 'a temporary database'}: {error}") from error
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise
            raise DamagedError(
                f"{self.path} is damaged; stop the server and move its folder away, "
                "and it is rebuilt from the store's events/"
            ) from error
