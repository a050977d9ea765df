"""Which outfits a stylist is asked about next."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, combinations, islice, product
from typing import Annotated, NamedTuple

import numpy as np
from msgspec import Meta, Struct
from numpy.typing import NDArray

from boxrec.serve.shelf import AUDIENCES, Rows, Shelf
from boxrec.shared.events.database import Database
from boxrec.shared.events.judgements import Annotator, Outfit, annotator_key
from boxrec.shared.items import ItemView
from boxrec.shared.slots import OUTFIT

SAMPLED = 24  # items of each slot, among whose outfits one is chosen
LINE = 0.55  # the share of pairs that a model turns down
DOUBT = 10  # of 255: a pair this far from that line is worth half as much as one that is on it
CHANCE = 0.2  # of an outfit's worth
RECENT_ANSWERS = 100
MOST_OCCASIONS = 6  # to choose from
USUAL_OCCASIONS = ("casual", "formal")  # the paper's

Grid = NDArray[np.float64]


class QueueRequest(Struct, frozen=True, forbid_unknown_fields=True):
    """`skip` has the outfits that the stylist has passed over, or has in hand."""

    annotator: Annotator
    count: Annotated[int, Meta(ge=1, le=10)] = 1
    skip: Annotated[tuple[Outfit, ...], Meta(max_length=200)] = ()


class Question(Struct, frozen=True):
    """It has neither the model's scores nor others' verdicts, which would sway the stylist."""

    items: list[ItemView]
    occasion: str  # the one that most of its items are for
    judgements: int  # that others have given


class Queue(Struct, frozen=True):
    outfits: list[Question]  # fewer than were asked for once the stylist has judged all
    occasions: list[str]


class Rail(NamedTuple):
    """The items that could meet in a box: those of one audience and occasion."""

    top: Rows
    bottom: Rows
    shoes: Rows


def recently_shown(database: Database) -> Counter[str]:
    recent = f"select items from shown order by seq desc limit {RECENT_ANSWERS}"
    return Counter(database.values(f"select value from ({recent}), json_each(items)"))


def next_outfits(
    shelf: Shelf, request: QueueRequest, shown: Counter[str], generator: np.random.Generator
) -> Queue:
    occasions, skip = _occasions(shelf), set(request.skip)
    outfits = chain(
        _awaiting(shelf, annotator_key(request.annotator), skip),
        _Chooser(shelf, shown, generator, skip).outfits([*occasions] or [None]),
    )
    questions = [_question(shelf, outfit) for outfit in islice(outfits, request.count)]
    offered = chain(occasions[:MOST_OCCASIONS], USUAL_OCCASIONS, (one.occasion for one in questions))
    return Queue(questions, list(dict.fromkeys(offered)))


def _occasions(shelf: Shelf) -> list[str]:
    """The commonest first."""
    counts = shelf.snapshot.items.columns["occasions"].chunk(0).flatten().value_counts()
    return list(counts.sort("descending", by="counts").field("values").to_pylist())


def _awaiting(shelf: Shelf, annotator: str, skip: Collection[Outfit]) -> Iterator[Outfit]:
    """Those that others have judged: first where they differ, then the oldest."""
    tally = shelf.judged.tally
    unseen = {panel for panel in tally.patterns if annotator not in dict(panel)}
    split = {panel for panel in unseen if len({faults for _, faults in panel}) > 1}
    for wanted in filter(None, (split, unseen - split)):
        for outfit, panel in tally.waiting.items():
            if panel in wanted and outfit not in skip and _slots(shelf, outfit) == OUTFIT:
                yield outfit


def _slots(shelf: Shelf, outfit: Outfit) -> tuple[str, ...]:
    return tuple(shelf.slots[shelf.row_of[id]] for id in outfit if id in shelf.row_of)


class _Chooser:
    """An outfit teaches most where one pair is in doubt, and its items are seen but little judged.

    Three doubtful pairs teach less than random ones: such an outfit is nearly always bad.
    """

    def __init__(
        self, shelf: Shelf, shown: Counter[str], generator: np.random.Generator, skip: Collection[Outfit]
    ) -> None:
        self._shelf, self._tally, self._generator = shelf, shelf.judged.tally, generator
        self._shown, self._taken = shown, set(skip)
        self._on_show = np.array([shelf.row_of[id] for id in shown if id in shelf.row_of], np.int64)
        self._in_hand = Counter(chain(*skip))

    def outfits(self, occasions: Sequence[str | None]) -> Iterator[Outfit]:
        """Each from a rail that is drawn by its size."""
        rails = [
            Rail(*(self._shelf.offered(slot, audience, occasion) for slot in OUTFIT))
            for audience, occasion in product(AUDIENCES, occasions)
        ]
        sizes = np.array([min(map(len, rail)) for rail in rails])
        while sizes.any():
            drawn = self._generator.choice(len(rails), p=sizes / sizes.sum())
            sample = Rail(*map(self._sample, rails[drawn]))
            if all(map(len, sample)) and (outfit := self._best(sample)):
                self._taken.add(outfit)
                self._in_hand.update(outfit)
                yield outfit
            else:
                sizes[drawn] = 0

    def _sample(self, rows: Rows) -> Rows:
        """Some of all that are for sale, and some that shoppers are seeing."""
        rows = self._shelf.for_sale(rows)
        seen = rows[np.isin(rows, self._on_show, kind="table")]
        drawn = (
            self._generator.choice(some, min(count, len(some)), replace=False)
            for some, count in ((rows, SAMPLED), (seen, SAMPLED // 3))
        )
        return np.union1d(*drawn)

    def _best(self, rail: Rail) -> Outfit | None:
        pairs = list(combinations(rail, 2))
        weight = _by_outfit([self._weights(*pair) for pair in pairs]).sum(axis=0)
        doubt = _by_outfit([self._doubts(*pair) for pair in pairs]).max(axis=0)
        worth = weight * doubt * self._generator.uniform(1 - CHANCE, 1, weight.shape)
        for cell in np.argsort(-worth, axis=None):
            places = np.unravel_index(cell, worth.shape)
            top, bottom, shoes = (self._shelf.ids[rows[at]] for rows, at in zip(rail, places, strict=True))
            if (outfit := (top, bottom, shoes)) not in self._taken and outfit not in self._tally.panels:
                return outfit
        return None

    def _doubts(self, rows: Rows, columns: Rows) -> Grid:
        snapshot = self._shelf.snapshot
        matrix = snapshot.matrix(snapshot.slots[rows[0]], snapshot.slots[columns[0]])
        scores = matrix.between(snapshot.numbers[rows], snapshot.numbers[columns]).astype(float)
        # Of pairs that share an occasion most pass the threshold, and the few that are on it are mostly bad.
        line = max(matrix.threshold, float(np.quantile(scores, LINE)))
        return np.asarray(1 / (1 + np.abs(scores - line) / DOUBT))

    def _weights(self, rows: Rows, columns: Rows) -> Grid:
        """A pair that stylists have decided has none."""
        firsts, seconds = (self._shelf.id_array[some].tolist() for some in (rows, columns))
        margins = self._tally.margins
        is_open = np.array([[not margins.get((first, second)) for second in seconds] for first in firsts])
        weights = np.add.outer(list(map(self._weight, firsts)), list(map(self._weight, seconds)))
        return np.asarray(is_open * weights)

    def _weight(self, id: str) -> float:
        return float((1 + self._shown[id]) ** 0.25 / (1 + self._tally.seen[id] + self._in_hand[id]))


def _by_outfit(grids: Sequence[Grid]) -> Grid:
    """(3, tops, bottoms, shoes), from a grid for each of an outfit's pairs."""
    top_bottom, top_shoes, bottom_shoes = grids
    return np.stack(np.broadcast_arrays(top_bottom[:, :, None], top_shoes[:, None], bottom_shoes))


def _question(shelf: Shelf, outfit: Outfit) -> Question:
    items = [one.view for one in shelf.shown([shelf.row_of[id] for id in outfit])]
    occasions = Counter(occasion for item in items for occasion in item.occasions)
    occasion = max(occasions, key=occasions.__getitem__, default=USUAL_OCCASIONS[0])
    return Question(items, occasion, len(shelf.judged.tally.panels.get(outfit, ())))
