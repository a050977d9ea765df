"""Reads looks, judged pairs, judged outfits and orders into pairs of items that are good or bad."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from boxrec.batch.catalogue import Catalogue
from boxrec.batch.catalogue.words import SLOT_WORDS, word
from boxrec.batch.orders import bought_together
from boxrec.batch.tables import Layout, at_row, read_table
from boxrec.batch.votes import LabelledPair, decide, pairs_among
from boxrec.shared.errors import BoxrecError
from boxrec.shared.items import Item
from boxrec.shared.slots import OUTFIT, Slot
from boxrec.shared.storage import Location
from boxrec.shared.verdicts import Faults

LOOKS = Layout(("outfit_id", "item_id"), ("label",))
JUDGED_PAIRS = Layout(("item_a", "item_b", "label"))
JUDGED_OUTFITS = Layout((*OUTFIT, "label"), ("mismatch", "annotator"))
ORDERS = Layout(
    ("order_id", "item_id"),
    ("quantity", "returned", "status"),
    {
        "quantity": ("quantity", "qty"),
        "returned": ("returned", "is_returned", "return", "is_return", "returns", "refunded"),
        "status": ("status", "order_status"),
    },
)
MAX_LOOK = 50  # items; a look's pairs grow with the square of its size
CANCELLED = {"cancelled", "canceled", "voided"}

_UNDONE = {"returned", "return", "refunded", *CANCELLED}
_LABEL_WORDS = {
    **dict.fromkeys(["true", "yes", "y", "good", "positive"], "1"),
    **dict.fromkeys(["false", "no", "n", "bad", "negative"], "0"),
}

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Labels:
    pairs: tuple[LabelledPair, ...]  # each pair once
    problems: tuple[str, ...]


def read_labels(locations: Sequence[str], catalogue: Catalogue) -> Labels:
    reader = _Reader(catalogue)
    problems = [problem for location in locations for problem in reader.read(location)]
    pairs = decide(reader.votes + bought_together(reader.baskets()), reader.outfits)
    if reader.has_judgements and all(pair.good for pair in pairs):
        log.warning(
            "%s: every label is good, so unlabelled pairs stand in for bad ones.", ", ".join(locations)
        )
    return Labels(pairs, tuple(problems))


def read_pairs(location: Location) -> list[tuple[int, str, str]]:
    """(row, item_a, item_b) in the file's order."""
    pairs = []
    for row, a, b, problem in read_table(location, [Layout(("item_a", "item_b"))]).rows.iter_rows():
        if problem or not (a and b):
            raise BoxrecError(at_row(location, row, problem or f"{'item_b' if a else 'item_a'} is blank"))
        pairs.append((row, a, b))
    return pairs


class UnusableRowError(Exception):
    pass


def take_rows(
    location: str, kinds: Mapping[Layout, Callable[..., None]], close: Callable[[], Mapping[int, str]]
) -> list[str]:
    """Hands each row to the function for its kind of file, and returns the problems.

    `close` gives the causes of the rows that prove unusable only once all are read.
    """
    table = read_table(location, list(kinds))
    causes: dict[int, str] = {}
    for row, *cells, problem in table.rows.iter_rows():
        try:
            blank = [name for name, cell in zip(table.layout.required, cells, strict=False) if not cell]
            if problem or blank:
                raise UnusableRowError(problem or f"{blank[0]} is blank")
            kinds[table.layout](row, *cells)
        except UnusableRowError as error:
            causes[row] = str(error)
    causes.update(close())
    if len(causes) == table.rows.height:
        why = f"; row {min(causes)}: {causes[min(causes)]}" if causes else ""
        raise BoxrecError(f"{location} has no usable row{why}")
    return [at_row(location, row, cause) for row, cause in sorted(causes.items())]


class _Reader:
    """Gathers the votes of several files."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._items = {item.id: item for item in catalogue.items}
        self._sold_as = _by_variant(catalogue.items)
        self._left_out = {problem.id: problem for problem in catalogue.problems}
        self._looks: dict[str, dict[str, int]] = {}  # of the file being read: look -> item -> row
        self.has_judgements = False
        self.votes: list[LabelledPair] = []
        self.outfits: dict[tuple[str, ...], dict[str | int, Faults]] = defaultdict(dict)  # by annotator
        self.orders: dict[str, Counter[str]] = defaultdict(Counter)  # bought, less returned

    def read(self, location: str) -> list[str]:
        """Takes in a file, and returns its problems."""
        kinds: dict[Layout, Callable[..., None]] = {
            JUDGED_OUTFITS: self._judged_outfit,
            JUDGED_PAIRS: self._judged_pair,
            LOOKS: self._look_item,
            ORDERS: self._order_line,
        }
        return take_rows(location, kinds, lambda: dict(self._close_looks()))

    def baskets(self) -> Iterator[list[Item]]:
        """What each order kept. A wholesale order says nothing of what goes together."""
        return (
            [self._items[id_] for id_ in +order] for order in self.orders.values() if len(order) <= MAX_LOOK
        )

    def _order_line(
        self, row: int, order: str, id_: str, quantity: str | None, returned: str | None, status: str | None
    ) -> None:
        item, kept = self._item(id_), kept_of(quantity, returned, status)
        self.orders[order][item.id] += kept

    def _item(self, id_: str) -> Item:
        # An order names what went in the cart, and boxrec's own exports put ' before an id such as -12.
        for name in (id_, id_.removeprefix("'")):
            if item := self._items.get(name):
                return item
            if ids := self._sold_as.get(name):
                if len(ids) > 1:
                    some = " and ".join(f'"{each}"' for each in ids[:2])
                    raise UnusableRowError(f'"{name}" stands for several items, such as {some}; give an id')
                return self._items[ids[0]]
        if problem := self._left_out.get(id_):
            raise UnusableRowError(f'item "{id_}" was left out of the catalogue: {problem.reason}')
        raise UnusableRowError(f'item "{id_}" is not in the catalogue')

    def _judged_pair(self, row: int, a: str, b: str, label: str) -> None:
        one, other = self._item(a), self._item(b)
        if not (votes := pairs_among([one, other], is_good(label), judged=True)):
            raise UnusableRowError(f'"{a}" ({one.slot}) and "{b}" ({other.slot}) never share an outfit')
        self.votes += votes
        self.has_judgements = True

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
        items = list(map(self._item, (top, bottom, shoes)))
        outfit = tuple(item.id for item in items)
        for slot, item in zip(OUTFIT, items, strict=True):
            if item.slot != slot:
                raise UnusableRowError(f'{slot} "{item.id}" has the slot {item.slot} in the catalogue')
        good, faults = is_good(label), _named_slots(mismatch or "")
        if good and faults:
            raise UnusableRowError(f'label "{label}" is good, but mismatch is "{mismatch}"')
        self.has_judgements = True
        judgements = self.outfits[outfit]
        judgements[annotator.casefold() if annotator else len(judgements)] = (
            faults if good or faults else None
        )

    def _look_item(self, row: int, look: str, id_: str, label: str | None) -> None:
        check_look_label(label)
        if (first_row := self._looks.setdefault(look, {}).setdefault(self._item(id_).id, row)) != row:
            raise UnusableRowError(f"repeats row {first_row}")

    def _close_looks(self) -> Iterator[tuple[int, str]]:
        """Votes for the pairs of each look, and yields the rows of looks that give none."""
        looks, self._looks = self._looks, {}
        for look, rows in looks.items():
            if len(rows) > MAX_LOOK:
                cause = f'look "{look}" has {len(rows)} items, and the most is {MAX_LOOK}'
            elif pairs := pairs_among([self._items[id_] for id_ in rows], good=True):
                self.votes += pairs
                continue
            else:
                cause = f'look "{look}" has no two items that can share an outfit'
            yield from ((row, cause) for row in rows.values())


def _by_variant(items: Sequence[Item]) -> dict[str, list[str]]:
    """The items that each variant's id or SKU stands for. An id outranks a SKU, as it does in a request."""
    by_id: dict[str, list[str]] = defaultdict(list)
    by_sku: dict[str, list[str]] = defaultdict(list)
    for item in items:
        for id_ in {variant.id for variant in item.variants}:
            by_id[id_].append(item.id)
        for sku in {variant.sku for variant in item.variants}:
            by_sku[sku].append(item.id)
    return {name: ids for name, ids in (by_sku | by_id).items() if name}


def kept_of(quantity: str | None, returned: str | None, status: str | None) -> int:
    """What a row adds to its order. One that all went back may be the purchase, or undo another row."""
    bought = _count("quantity", quantity or "1", 1)
    back = bought if word(status or "") in _UNDONE else _count("returned", returned or "0", bought)
    return bought - back if bought > back else -abs(bought)


def _count(column: str, cell: str, all_of_them: int) -> int:
    if said := _LABEL_WORDS.get(cell.casefold()):
        return all_of_them * int(said)
    with suppress(ValueError):
        if (number := float(cell.replace(",", "."))).is_integer():
            return int(number)
    raise UnusableRowError(f'{column} "{cell}" is not a whole number, yes or no')


def is_good(label: str) -> bool:
    number = _LABEL_WORDS.get(label.casefold(), label.replace(",", "."))
    try:
        return {1.0: True, 0.0: False, -1.0: False}[float(number)]
    except (KeyError, ValueError):
        raise UnusableRowError(f'label "{label}" is not 1 or 0') from None


def check_look_label(label: str | None) -> None:
    if label and not is_good(label):
        raise UnusableRowError(f'label is "{label}", but a file of looks holds only good outfits')


def _named_slots(mismatch: str) -> frozenset[Slot]:
    words = set(map(word, re.split(r"[\s,;|+]+", mismatch))) - {"", "and", "none", "null", "nan", "na"}
    if any(SLOT_WORDS.get(each) not in OUTFIT for each in words):
        raise UnusableRowError(f'mismatch "{mismatch}" is not a list of top, bottom and shoes')
    return frozenset(SLOT_WORDS[each] for each in words)
