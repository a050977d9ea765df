"""Judgements, feedback and sales as the label files that `boxrec train` reads."""

import csv
import io
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Literal

import msgspec

from boxrec.shared.events.database import Database
from boxrec.shared.events.judgements import Tally
from boxrec.shared.slots import OUTFIT
from boxrec.shared.spreadsheets import as_text

LabelKind = Literal["outfits", "pairs", "orders", "judgements"]
Rows = Iterator[Sequence[str]]

_JUDGED_OUTFIT = "top bottom shoes"


def label_file(database: Database, since: int, kind: LabelKind) -> str:
    kinds = {"outfits": _outfits, "pairs": _pairs, "orders": _orders, "judgements": _judgements}
    rows = kinds[kind](database, since)
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(as_text, row) for row in rows)
    return text.getvalue()


def _judgements(database: Database, since: int) -> Rows:
    """Training reads the first six columns."""
    stars = [f"{slot}_rating" for slot in OUTFIT]
    yield *OUTFIT, "label", "mismatch", "annotator", "occasion", "rating", *stars
    tally = Tally()
    tally.take_in(database)
    for outfit in sorted(tally.panels):
        for at, one in tally.standing(outfit).values():
            if at >= since:
                mismatch = " ".join(slot for slot in OUTFIT if slot in one.mismatch)
                name, occasion = (" ".join(text.split()) for text in (one.annotator, one.occasion or ""))
                ratings = map(str, (one.rating, *(one.stars or ("", "", ""))))
                yield *outfit, str(int(one.is_good)), mismatch, name, occasion, *ratings


def _outfits(database: Database, since: int) -> Rows:
    """Training knows what to make of a dislike that does not say which of three pairs is bad."""
    yield "top", "bottom", "shoes", "label", "annotator"
    for visitor, slots, items, liked in _opinions(database, since):
        if slots == _JUDGED_OUTFIT:
            yield *items, str(liked), visitor


def _pairs(database: Database, since: int) -> Rows:
    """Every other shape. A dislike of more than two items says nothing sure of any pair."""
    yield "item_a", "item_b", "label"
    votes = {
        (visitor, pair): liked
        for visitor, slots, items, liked in _opinions(database, since)
        if slots != _JUDGED_OUTFIT and (liked or len(items) == 2)
        for pair in combinations(items, 2)
    }
    for (_, pair), liked in votes.items():
        yield *pair, str(liked)


def _orders(database: Database, since: int) -> Rows:
    yield "order_id", "item_id", "returned"
    query = """
        select order_id, json_extract(items, '$[0]'), cast(max(kind = 'return') as text) from feedback
        where order_id is not null and slots != '' and +at >= ?
        group by order_id, items having max(kind = 'purchase')"""
    with database.reading() as db:
        yield from db.execute(query, (since,))


def _opinions(database: Database, since: int) -> Iterator[tuple[str, str, list[str], int]]:
    """Each visitor's latest, of each outfit."""
    query = """
        select visitor, slots, items, kind = 'like', max(at) as latest from feedback
        where kind in ('like', 'dislike') and slots like '% %' and +at >= ?
        group by visitor, items order by latest"""
    with database.reading() as db:
        for visitor, slots, items, liked, _ in db.execute(query, (since,)):
            yield visitor, slots, msgspec.json.decode(items), liked
