"""From the last snapshot and tonight's items to the work. `make_plan` is a pure function."""

import hashlib
import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise, product

import numpy as np

from boxrec.shared.matches import HEADER_BYTES, Numbers, Scores, tile_bytes
from boxrec.shared.release import Span, StoredFile, Tile, checksum
from boxrec.shared.slots import SLOT_PAIRS, SLOTS, Slot, pair_name
from boxrec.shared.storage import Folder

# Past either, the matrices are copied whole again. A fifth of gaps makes them 1.56 times their least size.
MOST_GAPS = 0.2
MOST_STRIPS = 16
LARGEST_SIDE = 8192
CELLS_SAMPLED = 50_000
_STRIDE = 2_654_435_761  # a prime above any tile's size, so no cell is sampled twice


@dataclass(frozen=True, slots=True)
class Entry:
    """What decides an item's scores."""

    id: str
    slot: Slot
    photo: str
    text: str

    @property
    def inputs(self) -> str:
        return digest(self.slot, self.photo, self.text)


@dataclass(frozen=True)
class Scored:
    """What the last snapshot has scored."""

    numbers: Mapping[tuple[str, str], int] = field(default_factory=dict)  # by id and inputs
    given: Mapping[Slot, int] = field(default_factory=dict)  # numbers given out, gaps included
    tiles: Sequence[Tile] = ()
    strips: int = 0


@dataclass(frozen=True, eq=False)
class Piece:
    """A run of one slot's numbers, and the items that hold them."""

    span: Span
    numbers: Numbers  # the span less its gaps
    inputs: tuple[tuple[str, str], ...]  # each one's photo and text
    before: Numbers | None  # each one's number in the last snapshot; None for new items

    @cached_property
    def key(self) -> str:
        return digest(
            str(self.span), str(self.numbers.tolist()), *(part for one in self.inputs for part in one)
        )


@dataclass(frozen=True)
class TileJob:
    stem: str  # of its file's name
    pair: str
    rows: Piece
    columns: Piece

    @property
    def pairs(self) -> int:
        return len(self.rows.numbers) * len(self.columns.numbers)

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows.span[1] - self.rows.span[0], self.columns.span[1] - self.columns.span[0]

    @property
    def size(self) -> int:
        """Of its file."""
        return HEADER_BYTES + math.prod(self.shape)

    def write(self, store: Folder, scores: Scores) -> Tile:
        """`scores` has no gaps. The file has zeros in them."""
        if scores.shape != self.shape:
            spread = np.zeros(self.shape, np.uint8)
            spread[np.ix_(*(piece.numbers - piece.span[0] for piece in (self.rows, self.columns)))] = scores
            scores = spread
        content = tile_bytes(scores)
        tile = self.tile(content)
        store.write(tile.file.name, content)
        return tile

    def tile(self, content: bytes) -> Tile:
        """Its name ends in its checksum, so a rerun can trust it and no racing run can overwrite it."""
        cells = np.arange(min(self.pairs, CELLS_SAMPLED)) * _STRIDE % self.pairs
        rows, columns = (
            piece.numbers[places] - piece.span[0]
            for piece, places in zip(
                (self.rows, self.columns), divmod(cells, len(self.columns.numbers)), strict=True
            )
        )
        scores = np.frombuffer(content, np.uint8, offset=HEADER_BYTES).reshape(self.shape)
        levels = tuple(np.bincount(scores[rows, columns], minlength=256).tolist())
        digits = checksum(content)
        file = StoredFile(f"{self.stem}-{digits}.npy", len(content), digits)
        return Tile(self.pair, self.rows.span, self.columns.span, self.pairs, levels, file)


@dataclass(frozen=True)
class Plan:
    numbers: dict[str, int]  # by id
    given: dict[Slot, int]
    strips: int
    new_items: int
    kept: list[Tile]
    to_copy: list[TileJob]  # from the last snapshot's tiles, closing their gaps
    to_score: list[TileJob]


def make_plan(
    last: Scored, entries: Sequence[Entry], model: str, pairs: Collection[str], side: int, release: int
) -> Plan:
    """`side` is the least that a tile's side should be. Files are named for the `release` being built."""
    old: dict[Slot, dict[int, Entry]] = {slot: {} for slot in SLOTS}
    new: dict[Slot, list[Entry]] = {slot: [] for slot in SLOTS}
    for entry in sorted(entries, key=lambda entry: entry.id):
        if (number := last.numbers.get((entry.id, entry.inputs))) is None:
            new[entry.slot].append(entry)
        else:
            old[entry.slot][number] = entry
    adds = sum(map(len, new.values()))
    compact = last.strips + bool(adds) > MOST_STRIPS or any(
        len(old[slot]) < (1 - MOST_GAPS) * given for slot, given in last.given.items()
    )
    side = min(LARGEST_SIDE, max(side, *((len(old[slot]) + len(new[slot])) // 4 for slot in SLOTS)))

    numbers: dict[str, int] = {}
    given: dict[Slot, int] = {}
    pieces: dict[Slot, list[Piece]] = {}
    for slot in SLOTS:
        before = np.array(sorted(old[slot]), np.int64)
        start = len(before) if compact else last.given.get(slot, 0)
        given[slot] = start + len(new[slot])
        held = [old[slot][number] for number in before.tolist()] + new[slot]
        now = np.concatenate((np.arange(start) if compact else before, np.arange(start, given[slot])))
        numbers.update(zip((entry.id for entry in held), now.tolist(), strict=True))
        spans = even_spans(0, start, side) + even_spans(start, given[slot], side)
        pieces[slot] = [piece for span in spans if (piece := _piece(span, now, held, before)).inputs]

    to_copy: list[TileJob] = []
    to_score: list[TileJob] = []
    for first, second in SLOT_PAIRS:
        if (pair := pair_name((first, second))) in pairs:
            for rows, columns in product(pieces[first], pieces[second]):
                is_new = rows.before is None or columns.before is None
                if is_new or compact:
                    stem = f"tiles/{release}-{digest(model, pair, rows.key, columns.key)}"
                    (to_score if is_new else to_copy).append(TileJob(stem, pair, rows, columns))
    strips = (0 if compact else last.strips) + bool(adds and any(old.values()))
    return Plan(numbers, given, strips, adds, [] if compact else list(last.tiles), to_copy, to_score)


def _piece(span: Span, numbers: Numbers, held: list[Entry], before: Numbers) -> Piece:
    first, last = np.searchsorted(numbers, span)
    inputs = tuple((entry.photo, entry.text) for entry in held[first:last])
    return Piece(span, numbers[first:last], inputs, before[first:last] if first < len(before) else None)


def even_spans(start: int, stop: int, most: int) -> list[Span]:
    count = math.ceil((stop - start) / most)
    return list(pairwise(start + (stop - start) * index // max(count, 1) for index in range(count + 1)))


def digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:24]
