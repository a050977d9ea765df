"""Reads looks, judged pairs and judged outfits into pairs of items that are good or bad."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from msgspec import Struct

from boxrec.batch.catalogue import Catalogue
from boxrec.batch.catalogue.words import SLOT_WORDS, word
from boxrec.batch.tables import Layout, at_row, read_table
from boxrec.shared.errors import BoxrecError
from boxrec.shared.items import SLOT_PAIRS, SLOTS, Item, Slot
from boxrec.shared.storage import Location

OUTFIT_SLOTS: tuple[Slot, ...] = ("top", "bottom", "shoes")
LOOKS = Layout(("outfit_id", "item_id"), ("label",))
JUDGED_PAIRS = Layout(("item_a", "item_b", "label"))
JUDGED_OUTFITS = Layout((*OUTFIT_SLOTS, "label"), ("mismatch", "annotator"))
MAX_LOOK = 50  # items; a look's pairs grow with the square of its size

_GOOD = re.compile(r"(?i)\+?1([.,]0*)?|true|yes|y|good|positive")
_BAD = re.compile(r"(?i)(0|-1)([.,]0*)?|false|no|n|bad|negative")


class LabelledPair(Struct, frozen=True, gc=False):
    first: str  # the slots of `first` and `second` are one of SLOT_PAIRS
    second: str
    good: bool
    lead: str  # the item by whose style the pair is held out


@dataclass(frozen=True)
class Labels:
    pairs: tuple[LabelledPair, ...]  # each pair once
    problems: tuple[str, ...]


def read_labels(locations: Sequence[str], catalogue: Catalogue) -> Labels:
    reader = _Reader(catalogue)
    problems = [problem for location in locations for problem in reader.read(location)]
    votes, suspects = reader.votes, []
    for outfit, judgements in reader.outfits.items():
        outfit_votes, outfit_suspects = _outfit_votes(outfit, list(judgements.values()))
        votes += outfit_votes
        suspects += outfit_suspects
    # A pair that is only suspected never outvotes a judgement of the pair itself.
    judged = {(vote.first, vote.second) for vote in votes}
    votes += [pair for pair in suspects if (pair.first, pair.second) not in judged]
    return Labels(_by_majority(votes), tuple(problems))


def read_pairs(location: Location) -> list[tuple[int, str, str]]:
    """(row, item_a, item_b) in the file's order."""
    pairs = []
    for row, a, b, problem in read_table(location, [Layout(("item_a", "item_b"))]).rows.iter_rows():
        if problem or not (a and b):
            raise BoxrecError(at_row(location, row, problem or f"{'item_b' if a else 'item_a'} is blank"))
        pairs.append((row, a, b))
    return pairs


# The slots that one annotator found at fault in an outfit; None for a bad outfit with none named.
_Faults = frozenset[Slot] | None


class _UnusableRowError(Exception):
    pass


class _Reader:
    """Gathers the votes of several files."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._items = {item.id: item for item in catalogue.items}
        self._left_out = {problem.id: problem for problem in catalogue.problems}
        self._looks: dict[str, dict[str, int]] = {}  # of the file being read: look -> item -> row
        self.votes: list[LabelledPair] = []
        self.outfits: dict[tuple[str, ...], dict[str | int, _Faults]] = defaultdict(dict)  # by annotator

    def read(self, location: str) -> list[str]:
        """Takes in a file, and returns its problems."""
        kinds: dict[Layout, Callable[..., None]] = {
            JUDGED_OUTFITS: self._judged_outfit,
            JUDGED_PAIRS: self._judged_pair,
            LOOKS: self._look_item,
        }
        table = read_table(location, list(kinds))
        causes: dict[int, str] = {}
        for row, *cells, problem in table.rows.iter_rows():
            try:
                blank = [name for name, cell in zip(table.layout.required, cells, strict=False) if not cell]
                if problem or blank:
                    raise _UnusableRowError(problem or f"{blank[0]} is blank")
                kinds[table.layout](row, *cells)
            except _UnusableRowError as error:
                causes[row] = str(error)
        causes.update(self._close_looks())
        if len(causes) == table.rows.height:
            why = f"; row {min(causes)}: {causes[min(causes)]}" if causes else ""
            raise BoxrecError(f"{location} has no usable row{why}")
        return [at_row(location, row, cause) for row, cause in sorted(causes.items())]

    def _item(self, id_: str) -> Item:
        if id_ in self._items:
            return self._items[id_]
        if problem := self._left_out.get(id_):
            raise _UnusableRowError(f'item "{id_}" was left out of the catalogue: {problem.reason}')
        raise _UnusableRowError(f'item "{id_}" is not in the catalogue')

    def _judged_pair(self, row: int, a: str, b: str, label: str) -> None:
        first, second = _by_slot([self._item(a), self._item(b)])
        if (first.slot, second.slot) not in SLOT_PAIRS:
            raise _UnusableRowError(
                f'"{first.id}" ({first.slot}) and "{second.id}" ({second.slot}) never meet'
            )
        self.votes.append(LabelledPair(first.id, second.id, _is_good(label), _lead([first, second])))

    def _judged_outfit(
        self,
        row: int,
        top: str,
        bottom: str,
        shoes: str,
        label: str,
        mismatch: str | None,
        annotator: str | None,
    ) -> None:
        outfit = (top, bottom, shoes)
        for slot, item in zip(OUTFIT_SLOTS, map(self._item, outfit), strict=True):
            if item.slot != slot:
                raise _UnusableRowError(f'{slot} "{item.id}" has the slot {item.slot} in the catalogue')
        good, faults = _is_good(label), _named_slots(mismatch or "")
        if good and faults:
            raise _UnusableRowError(f'label "{label}" is good, but mismatch is "{mismatch}"')
        judgements = self.outfits[outfit]
        judgements[annotator.casefold() if annotator else len(judgements)] = (
            faults if good or faults else None
        )

    def _look_item(self, row: int, look: str, id_: str, label: str | None) -> None:
        if label and not _is_good(label):
            raise _UnusableRowError(f'label is "{label}", but a file of looks holds only good outfits')
        if (first_row := self._looks.setdefault(look, {}).setdefault(self._item(id_).id, row)) != row:
            raise _UnusableRowError(f"repeats row {first_row}")

    def _close_looks(self) -> Iterator[tuple[int, str]]:
        """Votes for the pairs of each look, and yields the rows of looks that give none."""
        looks, self._looks = self._looks, {}
        for look, rows in looks.items():
            if len(rows) > MAX_LOOK:
                cause = f'look "{look}" has {len(rows)} items, and the most is {MAX_LOOK}'
            elif pairs := _look_pairs([self._items[id_] for id_ in rows]):
                self.votes += pairs
                continue
            else:
                cause = f'look "{look}" has no two items that can share an outfit'
            yield from ((row, cause) for row in rows.values())


def _is_good(label: str) -> bool:
    if not (_GOOD.fullmatch(label) or _BAD.fullmatch(label)):
        raise _UnusableRowError(f'label "{label}" is not 1 or 0')
    return bool(_GOOD.fullmatch(label))


def _named_slots(mismatch: str) -> frozenset[Slot]:
    words = set(map(word, re.split(r"[\s,;|+]+", mismatch))) - {"", "and", "none", "null", "nan", "na"}
    if any(SLOT_WORDS.get(each) not in OUTFIT_SLOTS for each in words):
        raise _UnusableRowError(f'mismatch "{mismatch}" is not a list of top, bottom and shoes')
    return frozenset(SLOT_WORDS[each] for each in words)


def _by_slot(items: Iterable[Item]) -> list[Item]:
    return sorted(items, key=lambda item: SLOTS.index(item.slot))


def _lead(items: Sequence[Item]) -> str:
    return next((item for item in items if item.slot in ("top", "dress")), items[0]).id


def _look_pairs(look: list[Item]) -> list[LabelledPair]:
    look = _by_slot(look)
    return [
        LabelledPair(first.id, second.id, True, _lead([first, second, *look]))
        for first, second in combinations(look, 2)
        if (first.slot, second.slot) in SLOT_PAIRS
    ]


def _outfit_votes(
    outfit: tuple[str, ...], judgements: list[_Faults]
) -> tuple[list[LabelledPair], list[LabelledPair]]:
    """Section 5.1 of the paper: the pairs that the annotators decide, and those that they only suspect."""

    def most(opinions: Iterable[bool]) -> bool:
        return 2 * sum(opinions) > len(judgements)

    slots = dict(zip(outfit, OUTFIT_SLOTS, strict=True))
    explained = [faults for faults in judgements if faults is not None]
    blamed = {id_ for id_ in outfit if most(slots[id_] in faults for faults in explained)}
    cleared = {id_ for id_ in outfit if most(slots[id_] not in faults for faults in explained)}
    unexplained = not blamed and None in judgements and most(faults != frozenset() for faults in judgements)
    votes, suspects = [], []
    for first, second in combinations(outfit, 2):
        pair = LabelledPair(first, second, {first, second} <= cleared, lead=outfit[0])
        if pair.good or blamed & {first, second}:
            votes.append(pair)
        elif unexplained:
            suspects.append(pair)
    return votes, suspects


def _by_majority(votes: list[LabelledPair]) -> tuple[LabelledPair, ...]:
    margins: Counter[tuple[str, str]] = Counter()
    leads: dict[tuple[str, str], str] = {}
    for vote in votes:
        margins[vote.first, vote.second] += 1 if vote.good else -1
        leads.setdefault((vote.first, vote.second), vote.lead)
    return tuple(LabelledPair(*pair, margin > 0, leads[pair]) for pair, margin in margins.items() if margin)
