"""The rows that servers keep and hand to each other, and the migrations that make their tables."""

import hashlib
import time
from datetime import datetime
from typing import TYPE_CHECKING, Literal, NamedTuple

import msgspec
from msgspec import Struct

if TYPE_CHECKING:
    import sqlite_utils

FORMAT = 2  # of the database and of the files in `events/`

# A moment is an integer of microseconds since 1970.
SECOND = 1_000_000
HOUR = 3600 * SECOND
DAY = 24 * HOUR

ChangeKind = Literal["stock", "rule", "erasure", "judgement", "undo"]
Opinion = Literal["like", "dislike", "cart"]
SaleKind = Literal["purchase", "return"]


def now() -> int:
    return time.time_ns() // 1000


def moment(when: datetime) -> int:
    return round(when.timestamp() * SECOND)


def days_ago(days: float | None) -> int:
    return max(0, now() - int(days * DAY)) if days else 0


def digest(*parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:32]


def visitor_key(visitor: str | None) -> str | None:
    """A shop may use e-mail addresses as ids, so only a hash is ever stored."""
    return hashlib.sha256(visitor.encode()).hexdigest()[:32] if visitor else None


class Change(Struct, frozen=True, gc=False):
    """For each kind and key, the latest holds."""

    kind: ChangeKind
    key: str
    at: int
    value: str  # JSON


class Shown(Struct, frozen=True, gc=False):
    """A box or a set of looks."""

    id: str
    at: int
    visitor: str | None
    operation: str
    snapshot: str
    items: list[str]
    owned: list[str]  # in its outfits, but not offered
    outfits: list[list[int]]  # as positions in `items + owned`
    cause: str | None  # why it has no outfit
    holdout: float  # the share of visitors that was being held out
    held_out: bool  # it was made, but this visitor did not get it


class Feedback(Struct, frozen=True, gc=False):
    id: str  # the same for a retry
    at: int
    visitor: str | None
    kind: Opinion | SaleKind
    items: list[str]  # one item, or an outfit in order of slot
    slots: str  # such as "top bottom shoes"; empty for a sale of something that is not in the catalogue
    box_id: str | None
    order_id: str | None = None
    amount: int | None = None  # minor units, paid or refunded
    signed: bool = False  # whether the shop vouched for its visitor


class Table(NamedTuple):
    name: str
    row: type[Struct]
    period: int  # each file in `events/` holds rows from one period

    @property
    def as_json(self) -> str:
        """A query for its rows as one JSON list."""
        cells = ", ".join(f"'{column}', {column}" for column in self.row.__struct_fields__)
        return f"select json_group_array(json_object({cells})) from {self.name}"


CHANGES = Table("changes", Change, 2**62)
SHOWN = Table("shown", Shown, HOUR)
FEEDBACK = Table("feedback", Feedback, HOUR)
EVENTS = (SHOWN, FEEDBACK)


def _format_1(db: "sqlite_utils.Database") -> None:
    # `seq` is the order of arrival in this database, and `own` is 0 for a row from another server.
    # Of the table named in `source`: `files` has those in `events/` that this database has taken in,
    # `sent` the last row that it handed on, and `stale` the periods whose files hold an erased visitor.
    each = "seq integer primary key autoincrement, own integer not null, at integer not null"
    db.executescript(f"""
        create table changes (
            {each}, kind text not null, key text not null, value text not null, unique (kind, key)
        );
        create table shown (
            {each}, id text not null unique, visitor text, operation text not null, snapshot text not null,
            items text not null, owned text not null, outfits text not null, cause text,
            holdout real not null, held_out integer not null
        );
        create table feedback (
            {each}, id text not null unique, visitor text, kind text not null, items text not null,
            slots text not null, box_id text, order_id text, amount integer
        );
        create index changes_at on changes (at);
        create index shown_at on shown (at);
        create index shown_visitor on shown (visitor, at, holdout, held_out) where visitor is not null;
        create index feedback_at on feedback (at);
        create index feedback_visitor on feedback (visitor) where visitor is not null;
        create index feedback_order on feedback (order_id) where order_id is not null;

        create table files (name text primary key, source text not null);
        create table sent (source text primary key, seq integer not null);
        create table stale (
            seq integer primary key autoincrement, source text not null, period integer not null,
            unique (source, period)
        );
    """)


def _format_2(db: "sqlite_utils.Database") -> None:
    db.execute("alter table feedback add column signed integer")
    db.execute("create index feedback_signed on feedback (visitor) where signed")
    db.execute("drop index shown_at")
    db.execute("create index shown_at on shown (at, operation, cause, held_out)")  # counts read no row


# One for each format. Their names are stored, so none is ever renamed or edited.
MIGRATIONS = (_format_1, _format_2)
