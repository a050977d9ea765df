"""Stylists' judgements of outfits. They are changes, so they reach every machine at once and never expire.

An undo is a change of its own, which holds in whatever order it and its judgement arrive.
"""

from collections import Counter, defaultdict
from functools import lru_cache
from itertools import combinations
from typing import Annotated, Literal

from msgspec import Meta, Struct

from boxrec.shared.events.database import Database
from boxrec.shared.verdicts import Faults, pair_verdicts

WANTED = 3  # judgements of each outfit, as in the paper
LEAST_GOOD_STARS = 3

Text = Annotated[str, Meta(min_length=1, max_length=300)]
Annotator = Annotated[str, Meta(max_length=60, pattern=r"\S")]
Stars = Annotated[int, Meta(ge=1, le=5)]
Outfit = tuple[Text, Text, Text]  # the ids of a top, a bottom and shoes
Pair = tuple[str, str]
Panel = frozenset[tuple[str, Faults]]  # each annotator's word on one outfit


class Judgement(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, gc=False):
    """`items` and `stars` are of the top, the bottom and the shoes. `rating` is of the whole outfit."""

    annotator: Annotator
    items: Outfit
    rating: Stars
    stars: tuple[Stars, Stars, Stars] | None = None
    mismatch: frozenset[Literal["top", "bottom", "shoes"]] = frozenset()
    occasion: Text | None = None

    @property
    def is_good(self) -> bool:
        return self.rating >= LEAST_GOOD_STARS and not self.mismatch

    @property
    def faults(self) -> Faults:
        return self.mismatch if self.mismatch or self.is_good else None


class Entry(Struct, frozen=True, gc=False, array_like=True):
    id: str
    at: int
    judgement: Judgement | None  # None undoes the one with this id


def annotator_key(name: str) -> str:
    return " ".join(name.casefold().split())


def record(database: Database, id: str, judgement: Judgement) -> Judgement:
    """Gives the one that has this id, which is an earlier one after a retry."""
    query = "select value from changes where kind = 'judgement' and key = ?"
    with database.writing():
        if not (known := database.values(query, id, kind=Judgement)):
            database.change("judgement", [(id, judgement)])
    return known[0] if known else judgement


def undo(database: Database, id: str) -> None:
    database.change("undo", [(id, None)])


class Tally:
    """The judgements that stand, which are each annotator's latest of each outfit."""

    def __init__(self) -> None:
        self.panels: dict[Outfit, Panel] = {}
        self.waiting: dict[Outfit, Panel] = {}  # those with fewer judgements than are wanted
        self.patterns: Counter[Panel] = Counter()  # far fewer than the outfits
        self.margins: Counter[Pair] = Counter()  # the outfits that pass a pair, less those that fault it
        self.seen: Counter[str] = Counter()  # the judged outfits that each item is in
        self.names: dict[str, str] = {}  # as each annotator writes theirs
        self._given: dict[Outfit, dict[str, tuple[int, str, Judgement]]] = defaultdict(dict)
        self._outfit_of: dict[str, Outfit] = {}
        self._undone: set[str] = set()

    def take_in(self, database: Database, after: int = 0) -> set[Outfit]:
        """Reads the changes after a row, and gives the outfits that they are about."""
        query = """select json_array(key, at, json(value)) from changes
            where seq > ? and +kind in ('judgement', 'undo')"""
        entries = database.values(query, after, kind=Entry)
        for entry in entries:
            if judgement := entry.judgement:
                self._given[judgement.items][entry.id] = entry.at, entry.id, judgement
                self._outfit_of[entry.id] = judgement.items
                self.names[annotator_key(judgement.annotator)] = " ".join(judgement.annotator.split())
            else:
                self._undone.add(entry.id)
        touched = dict.fromkeys(self._outfit_of[one.id] for one in entries if one.id in self._outfit_of)
        for outfit in touched:
            self._settle(outfit)
        return set(touched)

    def standing(self, outfit: Outfit) -> dict[str, tuple[int, Judgement]]:
        """By annotator, with the moment of each."""
        return {
            annotator_key(judgement.annotator): (at, judgement)
            for at, id, judgement in sorted(self._given.get(outfit, {}).values())
            if id not in self._undone
        }

    def _settle(self, outfit: Outfit) -> None:
        self.waiting.pop(outfit, None)
        if before := self.panels.pop(outfit, None):
            self._count(outfit, before, -1)
        if panel := frozenset((name, one.faults) for name, (_, one) in self.standing(outfit).items()):
            self.panels[outfit] = panel
            self._count(outfit, panel, 1)
            if len(panel) < WANTED:
                self.waiting[outfit] = panel

    def _count(self, outfit: Outfit, panel: Panel, sign: int) -> None:
        self.patterns[panel] += sign
        for id in outfit:
            self.seen[id] += sign
        for pair, vote in zip(combinations(outfit, 2), _votes(panel), strict=True):
            self.margins[pair] += sign * vote


@lru_cache(4096)
def _votes(panel: Panel) -> list[int]:
    verdicts = pair_verdicts([faults for _, faults in panel])
    return [(verdict == "good") - (verdict == "bad") for verdict in verdicts]
