"""Finds the row that names a table's columns, and picks those columns out of the rows below it."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import chain
from typing import Generic, TypeVar

import polars as pl

from boxrec.shared.errors import BoxrecError
from boxrec.shared.storage import Location

HEADER_WITHIN = 50  # rows
BLANK = pl.lit(None, pl.String)
_SPACES = "\ufeff" + "".join(filter(str.isspace, map(chr, range(0x3001))))

Source = TypeVar("Source")  # a sheet, or the separator of delimited text


class HeaderError(BoxrecError):
    """The file has the columns of none of the layouts."""


@dataclass(frozen=True)
class Layout:
    """The columns by which a kind of file is known."""

    required: tuple[str, ...]
    optional: tuple[str, ...] = ()
    # The headings of a column that is not headed by its name. The first that the file has is read.
    headings: Mapping[str, tuple[str, ...]] = field(default_factory=dict, compare=False)
    repeated: tuple[str, ...] = ()  # may be there several times, and are then joined by commas
    keeps_others: bool = False  # as `column 7` and so on

    def headings_of(self, column: str) -> tuple[str, ...]:
        return self.headings.get(column, (column,))


@dataclass(frozen=True)
class Header(Generic[Source]):
    layout: Layout
    row: int
    cells: Sequence[str]
    source: Source

    @cached_property
    def positions(self) -> dict[str, list[int]]:
        by_key: dict[str, list[int]] = {}
        for position, cell in enumerate(self.cells):
            by_key.setdefault(_key(cell), []).append(position)
        positions = {
            column: next(filter(None, map(by_key.get, map(_key, self.layout.headings_of(column)))), [])
            for column in self.layout.required + self.layout.optional
        }
        taken = set(chain(*positions.values()))
        others = (at for at in range(len(self.cells)) if self.layout.keeps_others and at not in taken)
        return positions | {f"column {at}": [at] for at in others}

    @property
    def doubled(self) -> str | None:
        twice = (name for name, at in self.positions.items() if at[1:] and name not in self.layout.repeated)
        return next((self.cells[self.positions[name][0]].strip() for name in twice), None)

    @property
    def missing(self) -> list[str]:
        return [column for column in self.layout.required if not self.positions[column]]


def at_row(location: Location, row: int, cause: str) -> str:
    return f"{location}, row {row}: {cause}"


@lru_cache(4096)
def _key(heading: str) -> str:
    # Shopify puts a translated name before `(product.metafields.…)`, and Google's may start with `g:`.
    return re.sub(r"^g:|^.*\((?=product\.metafields\.)|[\W_]", "", heading.casefold())


def find_header(
    location: Location, heads: Iterable[tuple[int, Sequence[str], Source]], layouts: Sequence[Layout]
) -> Header[Source]:
    """`heads` are the rows that could be it, each with its number and its source."""
    candidates = []
    for head in heads:
        for layout in layouts:
            candidates.append(header := Header(layout, *head))
            if not header.missing and header.doubled:
                raise BoxrecError(
                    at_row(location, header.row, f'the header has more than one column "{header.doubled}"')
                )
            if not header.missing:
                return header

    def needs(layout: Layout) -> str:
        return ",".join(layout.headings_of(column)[0] for column in layout.required)

    nearest = max(candidates, key=lambda each: len(each.layout.required) - len(each.missing), default=None)
    needed = " or ".join(map(needs, layouts))
    if nearest is None or len(nearest.missing) == len(nearest.layout.required):
        raise HeaderError(f"{location}: found no header row; it needs the columns {needed}")
    missing = " or ".join(f'"{nearest.layout.headings_of(column)[0]}"' for column in nearest.missing)
    cause = f"the header has no column {missing}; it needs {needed}"
    raise HeaderError(at_row(location, max(nearest.row, 1), cause))


def _numbered(position: int) -> pl.Expr:
    return pl.col(str(position))


def laid_out(
    rows: pl.DataFrame,
    header: Header[Source],
    cell: Callable[[int], pl.Expr] = _numbered,
    problem: pl.Expr = BLANK,
) -> pl.DataFrame:
    """The columns that the file has, given how to get the cell at a position."""

    def column(positions: list[int]) -> pl.Expr:
        cells = [cell(position).str.strip_chars(_SPACES).replace("", None) for position in positions]
        return (
            pl.concat_str(cells, separator=", ", ignore_nulls=True).replace("", None)
            if cells[1:]
            else cells[0]
        )

    columns = {name: column(positions) for name, positions in header.positions.items() if positions}
    is_header = pl.all_horizontal(  # files joined end to end repeat their header
        pl.col(name).eq_missing(header.cells[header.positions[name][0]].strip())
        for name in header.layout.required
    )
    has_text = pl.any_horizontal(pl.exclude("row").is_not_null())
    rows = rows.select("row", **columns, problem=problem).filter(has_text, ~is_header)
    broken = [name for name in columns if rows[name].str.contains("\r", literal=True).any()]
    return rows.with_columns(pl.col(broken).str.replace_many(["\r\n", "\r"], ["\n"], leftmost=True))
