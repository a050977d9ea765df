"""Reads judged pairs, judged outfits and blanks to fill, or makes all three from looks."""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import combinations, product

from boxrec.batch.labels import (
    JUDGED_OUTFITS,
    JUDGED_PAIRS,
    LOOKS,
    MAX_LOOK,
    UnusableRowError,
    check_look_label,
    is_good,
    take_rows,
)
from boxrec.batch.tables import Layout
from boxrec.shared.slots import OUTFIT, Slot
from boxrec.shared.snapshot import Snapshot

FALSE_ANSWERS = 3
OUTFITS_A_LOOK = 8
BLANKS = Layout(("given_1", "given_2", "choice_1", "choice_2", "choice_3", "choice_4", "answer"))

Ids = tuple[str, ...]


@dataclass(frozen=True)
class Blank:
    given: Ids
    answer: str
    others: Ids


@dataclass
class Questions:
    """Judged items are in the order of their slots."""

    pairs: list[tuple[Ids, bool]] = field(default_factory=list)
    outfits: list[tuple[Ids, bool]] = field(default_factory=list)
    blanks: list[Blank] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def read_questions(locations: Sequence[str], snapshot: Snapshot) -> Questions:
    reader = _Reader(snapshot)
    kinds: dict[Layout, Callable[..., None]] = {
        JUDGED_OUTFITS: reader.outfit,
        JUDGED_PAIRS: reader.pair,
        BLANKS: reader.blank,
        LOOKS: reader.look_item,
    }
    for location in locations:
        reader.questions.problems += take_rows(location, kinds, reader.close_looks)
    return reader.questions


class _Reader:
    def __init__(self, snapshot: Snapshot) -> None:
        self.questions = Questions()
        self._snapshot = snapshot
        self._looks: dict[str, dict[str, int]] = {}  # of the file being read: look -> item -> row

    def pair(self, row: int, a: str, b: str, label: str) -> None:
        self.questions.pairs.append((self._meeting(a, b), is_good(label)))

    def outfit(self, row: int, top: str, bottom: str, shoes: str, label: str, *_: str | None) -> None:
        self.questions.outfits.append((self._meeting(top, bottom, shoes), is_good(label)))

    def blank(self, row: int, first: str, second: str, *ids: str) -> None:
        *choices, answer = ids
        if answer not in choices:
            raise UnusableRowError(f'answer "{answer}" is none of the choices')
        for id in (first, second, *choices):
            self._slot(id)
        for choice in choices:
            self._meeting(first, second, choice)
        self.questions.blanks.append(
            Blank((first, second), answer, tuple(id for id in choices if id != answer))
        )

    def look_item(self, row: int, look: str, id: str, label: str | None) -> None:
        check_look_label(label)
        self._slot(id)
        self._looks.setdefault(look, {})[id] = row

    def close_looks(self) -> dict[int, str]:
        """Asks about each look's outfits, and gives the rows of looks that have none."""
        looks, self._looks = self._looks, {}
        outfits: list[Ids] = []
        causes: dict[int, str] = {}
        for look, rows in looks.items():
            slots = [[id for id in rows if self._slot(id) == slot] for slot in OUTFIT]
            if all(slots) and len(rows) <= MAX_LOOK:
                outfits += list(product(*slots))[:OUTFITS_A_LOOK]
            else:
                cause = f'look "{look}" needs a top, a bottom and shoes, and at most {MAX_LOOK} items'
                causes |= dict.fromkeys(rows.values(), cause)
        if outfits:
            seasons = dict(zip(self._snapshot.row_of, self._snapshot.items.text("season"), strict=True))
            _ask_about(list(dict.fromkeys(outfits)), seasons, self.questions)
        return causes

    def _slot(self, id: str) -> Slot:
        if id not in self._snapshot.row_of:
            raise UnusableRowError(f'item "{id}" is not in the live snapshot')
        return self._snapshot.slots[self._snapshot.row_of[id]]

    def _meeting(self, *names: str) -> Ids:
        # boxrec's own exports put ' before an id such as -12.
        ids = [name if name in self._snapshot.row_of else name.removeprefix("'") for name in names]
        for a, b in combinations(ids, 2):
            if not self._snapshot.meets(self._slot(a), self._slot(b)):
                raise UnusableRowError(
                    f'"{a}" ({self._slot(a)}) and "{b}" ({self._slot(b)}) are never scored'
                )
        return tuple(sorted(ids, key=self._snapshot.row_of.__getitem__))


def _ask_about(outfits: list[Ids], seasons: dict[str, str], questions: Questions) -> None:
    """False answers come from the other looks of the same season, so popularity tells nothing."""
    generator = random.Random(0)
    true = dict.fromkeys(pair for outfit in outfits for pair in combinations(outfit, 2))
    racks = defaultdict(list)
    for outfit in outfits:
        for place, id in enumerate(outfit):
            racks[place, seasons[id]].append(id)

    def swapped(outfit: Ids, place: int) -> list[Ids]:
        drawn = dict.fromkeys(generator.choices(racks[place, seasons[outfit[place]]], k=10 * FALSE_ANSWERS))
        changed = [(*outfit[:place], id, *outfit[place + 1 :]) for id in drawn]
        return [
            other
            for other in changed
            if not any(pair in true for pair in combinations(other, 2) if other[place] in pair)
        ][:FALSE_ANSWERS]

    false = {}
    for outfit in outfits:
        questions.outfits.append((outfit, True))
        swaps = [swapped(outfit, place) for place in range(len(outfit))]
        questions.outfits += [(other, False) for other in generator.choice(swaps)[:1]]
        for place, others in enumerate(swaps):
            given = tuple(id for id in outfit if id != outfit[place])
            if len(others) == FALSE_ANSWERS:
                questions.blanks.append(Blank(given, outfit[place], tuple(other[place] for other in others)))
            for first in range(place):
                false[outfit[first], outfit[place]] = [(other[first], other[place]) for other in others]
    questions.pairs += [(pair, True) for pair in true]
    questions.pairs += [(pair, False) for pairs in false.values() for pair in pairs]
