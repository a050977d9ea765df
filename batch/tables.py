"""Turns a CSV file, as people save them, into a frame of text with a spreadsheet's row numbers."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import polars as pl
import pyarrow as pa

from boxrec.shared.errors import BoxrecError
from boxrec.shared.storage import Location, read_file

SEPARATORS = ",;\t|"
HEADER_WITHIN = 50  # rows
_BATCH = 10_000  # rows held as Python objects at a time

csv.field_size_limit(2**31 - 1)


@dataclass(frozen=True)
class Layout:
    """The columns by which a kind of file is known."""

    required: tuple[str, ...]
    optional: tuple[str, ...] = ()


@dataclass(frozen=True)
class Table:
    layout: Layout
    # `row`, the layout's columns (trimmed, null where blank or absent), and `problem` (null in a sound row)
    rows: pl.DataFrame


@dataclass(frozen=True)
class _Header:
    layout: Layout
    separator: str
    row: int
    cells: list[str]

    def positions(self, column: str) -> list[int]:
        return [position for position, cell in enumerate(self.cells) if _key(cell) == _key(column)]

    @property
    def missing(self) -> list[str]:
        return [column for column in self.layout.required if not self.positions(column)]


def read_table(location: Location, layouts: Sequence[Layout]) -> Table:
    """Reads the file by the first layout whose required columns it has. Empty rows are passed over."""
    lines = _lines(location)
    header = _find_header(location, lines, layouts)
    columns = {
        name: _column(location, header, name) for name in header.layout.required + header.layout.optional
    }
    records = islice(_records(location, lines, header.separator), header.row, None)
    frames = [_frame([], 0, header, columns)]
    while batch := list(islice(records, _BATCH)):
        frames.append(_frame(batch, header.row + 1 + (len(frames) - 1) * _BATCH, header, columns))
    return Table(header.layout, pl.concat(frames))


def at_row(location: Location, row: int, cause: str) -> str:
    return f"{location}, row {row}: {cause}"


def _lines(location: Location) -> Sequence[str]:
    content = read_file(location)
    try:
        if b"\0" in content[:8]:  # UTF-16 and workbooks
            raise UnicodeError
        # Bytes split at CR and LF only, where text would also split at form feeds and the like.
        lines = tuple(line.decode().lstrip("\ufeff") for line in content.splitlines(keepends=True))
    except UnicodeError:
        raise BoxrecError(f'{location} is not UTF-8 text: save it as "CSV UTF-8"') from None
    if not any(map(str.strip, lines)):
        raise BoxrecError(f"{location} is empty")
    # Excel takes this line as a setting, and does not count it as a row.
    return lines[1:] if re.match(r'(?i)"?sep=.\W*$', lines[0]) else lines


def _key(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


def _find_header(location: Location, lines: Sequence[str], layouts: Sequence[Layout]) -> _Header:
    candidates = []
    for separator in SEPARATORS:
        records = csv.reader(lines[: HEADER_WITHIN * 4], delimiter=separator, skipinitialspace=True)
        for row, cells in enumerate(islice(records, HEADER_WITHIN), 1):
            for layout in layouts:
                candidates.append(_Header(layout, separator, row, cells))
                if not candidates[-1].missing:
                    return candidates[-1]
    nearest = max(candidates, key=lambda each: len(each.layout.required) - len(each.missing), default=None)
    needed = " or ".join(",".join(layout.required) for layout in layouts)
    if nearest is None or len(nearest.missing) == len(nearest.layout.required):
        raise BoxrecError(f"{location}: found no header row; it needs the columns {needed}")
    missing = " or ".join(f'"{column}"' for column in nearest.missing)
    raise BoxrecError(at_row(location, nearest.row, f"the header has no column {missing}; it needs {needed}"))


def _column(location: Location, header: _Header, name: str) -> pl.Expr:
    positions = header.positions(name)
    if len(positions) > 1:
        raise BoxrecError(at_row(location, header.row, f'the header has more than one column "{name}"'))
    if not positions:
        return pl.lit(None, pl.String)
    cell = pl.col("cells").list.get(positions[0], null_on_oob=True)
    return cell.str.strip_chars().str.replace_all(r"\r\n?", "\n").replace("", None)


def _records(location: Location, lines: Sequence[str], separator: str) -> Iterator[list[str]]:
    """Splits as a spreadsheet does. polars' own splitter loses its place at a bare quote: `32" waist`."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    row = 0
    while (start := reader.line_num) < len(lines):
        row += 1
        try:
            yield next(reader)
        except csv.Error:
            # Text after a closing quote is harmless, but a quote left open swallows the rows below it.
            cells, *rest = csv.reader([lines[start], "\n"], delimiter=separator, skipinitialspace=True)
            if reader.line_num > start + 1 or not rest:
                raise BoxrecError(at_row(location, row, 'a quote (") is opened and not closed')) from None
            yield cells


def _frame(
    records: list[list[str]], first_row: int, header: _Header, columns: dict[str, pl.Expr]
) -> pl.DataFrame:
    cells = pl.col("cells")
    overflow = f'has more cells than the header; put quotes round any cell with a "{header.separator}" in it'
    is_header = pl.all_horizontal(
        columns[name].eq_missing(header.cells[header.positions(name)[0]].strip())
        for name in header.layout.required
    )
    return (
        pl.DataFrame({"cells": pl.Series(pa.array(records, pa.list_(pa.string())))})
        .with_row_index("row", first_row)
        .filter(_has_text(cells), ~is_header)  # files joined end to end repeat their header
        .select("row", **columns, problem=pl.when(_overflows(cells, header)).then(pl.lit(overflow)))
    )


def _overflows(cells: pl.Expr, header: _Header) -> pl.Expr:
    width = len(header.cells)
    # A spare separator at the end is harmless, unless it was pushed there by an unquoted 1,299.
    longer = cells.list.len() > cells.list.len().min().clip(lower_bound=width)
    cut_number = r"\t[^\t0-9]{0,4}[0-9][0-9.]*\t[0-9]{2,3}([. ][^\t]*)?\t"
    shifted = pl.when(longer).then(cells).list.join("\t").str.contains(cut_number)
    return _has_text(cells.list.slice(width)) | (shifted & (header.separator == ","))


def _has_text(cells: pl.Expr) -> pl.Expr:
    return cells.list.join("").str.contains(r"\S")
