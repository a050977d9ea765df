"""Turns a table, as people save them, into a frame of text with a spreadsheet's row numbers."""

import codecs
import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from boxrec.batch.sheets import PROBLEM, Sheet, read_sheets
from boxrec.shared.errors import BoxrecError
from boxrec.shared.storage import Location, read_file

SEPARATORS = ",;\t|"
HEADER_WITHIN = 50  # rows
_BATCH = 10_000  # rows held as Python objects at a time
_BLOCK = 1 << 22  # bytes
_SPACES = "\ufeff" + "".join(filter(str.isspace, map(chr, range(0x3001))))
_BLANK = pl.lit(None, pl.String)

_Head = tuple[int, Sequence[str], Sheet | str]  # a row that could be the header: its number, cells and source

csv.field_size_limit(2**31 - 1)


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
class Table:
    layout: Layout
    # `row`, the layout's columns (trimmed, null where blank or absent), and `problem` (null in a sound row)
    rows: pl.DataFrame
    absent: frozenset[str]  # the layout's columns that the file lacks


@dataclass(frozen=True)
class _Header:
    layout: Layout
    row: int
    cells: Sequence[str]
    source: Sheet | str  # or the separator of delimited text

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


def read_table(location: Location, layouts: Sequence[Layout]) -> Table:
    """Reads the file by the first layout whose required columns it has. Empty rows are passed over."""
    content = read_file(location)
    sheets = list(read_sheets(location, content))
    content = b"" if sheets else _text(content)
    try:
        header = _find_header(
            location, _sheet_heads(sheets) if sheets else _text_heads(location, content), layouts
        )
        if isinstance(header.source, Sheet):
            rows = _sheet_rows(header.source, header)
        elif (tidy := _tidy_rows(content, header.source, header)) is not None:
            rows = tidy
        else:
            rows = _any_rows(location, content, header.source, header)
    except UnicodeError:
        raise BoxrecError(f'{location} is not UTF-8 text: save it as "CSV UTF-8"') from None
    absent = frozenset(name for name, positions in header.positions.items() if not positions)
    # A constant takes no memory, where a column of blanks takes 16 bytes a row.
    columns = (
        name if name in rows and rows[name].count() else _BLANK.alias(name) for name in header.positions
    )
    return Table(header.layout, rows.select("row", *columns, "problem"), absent)


def at_row(location: Location, row: int, cause: str) -> str:
    return f"{location}, row {row}: {cause}"


def _key(heading: str) -> str:
    # Shopify puts a translated name before `(product.metafields.…)`, and Google's may start with `g:`.
    return re.sub(r"^g:|^.*\((?=product\.metafields\.)|[\W_]", "", heading.casefold())


def _sheet_heads(sheets: Iterable[Sheet]) -> Iterator[_Head]:
    for sheet in sheets:
        if sheet.is_named:
            yield sheet.first_row - 1, sheet.cells.columns, sheet
        else:
            for row, cells in enumerate(sheet.cells.head(HEADER_WITHIN).fill_null("").rows(), 1):
                yield row, cells, sheet


def _text_heads(location: Location, content: bytes) -> Iterator[_Head]:
    if b"\0" in content[:8]:  # UTF-16 with no byte-order mark
        raise UnicodeError
    if not re.search(rb"\S", content):
        raise BoxrecError(f"{location} is empty")
    lines = list(islice(_lines(content), HEADER_WITHIN * 4))
    for separator in SEPARATORS:
        records = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        for row, cells in enumerate(islice(records, HEADER_WITHIN), 1):
            yield row, cells, separator


def _find_header(location: Location, heads: Iterable[_Head], layouts: Sequence[Layout]) -> _Header:
    candidates = []
    for head in heads:
        for layout in layouts:
            candidates.append(header := _Header(layout, *head))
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


def _laid_out(
    rows: pl.DataFrame, header: _Header, cell: Callable[[int], pl.Expr], problem: pl.Expr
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


def _sheet_rows(sheet: Sheet, header: _Header) -> pl.DataFrame:
    rows = sheet.cells.select(pl.nth(at).alias(str(at)) for at in range(sheet.cells.width))
    rows = rows.with_row_index("row", sheet.first_row).slice(header.row + 1 - sheet.first_row)
    problem = pl.col(str(header.cells.index(PROBLEM))) if PROBLEM in header.cells else _BLANK
    return _laid_out(rows, header, _by_position, problem)


def _by_position(position: int) -> pl.Expr:
    return pl.col(str(position))


def _tidy_rows(content: bytes, separator: str, header: _Header) -> pl.DataFrame | None:
    """Several times faster than `_any_rows`, for what programs write: no row ragged, and no quote astray."""
    mark = re.escape(separator)
    cell = rf'(?:"(?:[^"]|"")*"| *(?:[^" {mark}\r\n][^{mark}\r\n]*)?)'
    quoting = rf"^{cell}(?:[{mark}\r\n]{cell})*$"
    whole = pa.LargeBinaryArray.from_buffers(
        pa.large_binary(), 1, [None, pa.array([0, len(content)]).buffers()[1], pa.py_buffer(content)]
    )
    wanted = list(map(str, set(chain(*header.positions.values()))))
    frames, row = [], header.row + 1
    with ThreadPoolExecutor(1) as aside, suppress(pa.ArrowInvalid):
        is_well_quoted = aside.submit(pc.match_substring_regex, whole, quoting)
        for batch in pyarrow.csv.open_csv(
            pa.BufferReader(content),
            pyarrow.csv.ReadOptions(
                column_names=list(map(str, range(len(header.cells)))),
                skip_rows_after_names=header.row,
                block_size=_BLOCK,
            ),
            pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=True, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(
                include_columns=wanted, column_types=dict.fromkeys(wanted, pa.string())
            ),
        ):
            frames.append(
                _laid_out(pl.DataFrame(batch).with_row_index("row", row), header, _by_position, _BLANK)
            )
            row += batch.num_rows
        if frames and is_well_quoted.result()[0].as_py():
            return pl.concat(frames)
    return None


def _any_rows(location: Location, content: bytes, separator: str, header: _Header) -> pl.DataFrame:
    cells = pl.col("cells")
    overflow = f'has more cells than the header; put quotes round any cell with a "{separator}" in it'
    problem = pl.when(_overflows(cells, len(header.cells), separator)).then(pl.lit(overflow))
    records = islice(_records(location, content, separator), header.row, None)
    frames: list[pl.DataFrame] = []
    while (batch := list(islice(records, _BATCH))) or not frames:
        rows = pl.DataFrame({"cells": pl.Series(pa.array(batch, pa.list_(pa.string())))})
        rows = rows.with_row_index("row", header.row + 1 + len(frames) * _BATCH)
        frames.append(_laid_out(rows, header, lambda at: cells.list.get(at, null_on_oob=True), problem))
    return pl.concat(frames)


def _text(content: bytes) -> bytes:
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # Excel's "Unicode Text"
        with suppress(UnicodeError):
            content = content.decode("utf-16").encode()
    content = content.removeprefix(codecs.BOM_UTF8)
    # Excel takes this line as a setting, and does not count it as a row.
    setting = re.match(rb'(?i)"?sep=.[^\w\r\n]*(\r\n?|\n|$)', content)
    return content[setting.end() :] if setting else content


def _lines(content: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(content), "utf-8", newline="")


def _records(location: Location, content: bytes, separator: str) -> Iterator[list[str]]:
    """Splits as a spreadsheet does. polars' own splitter loses its place at a bare quote: `32" waist`."""
    reader = csv.reader(_lines(content), delimiter=separator, skipinitialspace=True, strict=True)
    again = None
    row = start = 0
    while True:
        try:
            for cells in reader:
                row, start = row + 1, reader.line_num
                yield cells
            return
        except csv.Error:
            # Text after a closing quote is harmless, but a quote left open swallows the rows below it.
            again = again or enumerate(_lines(content))
            line = next(line for number, line in again if number == start)
            cells, *rest = csv.reader([line, "\n"], delimiter=separator, skipinitialspace=True)
            if reader.line_num > start + 1 or not rest:
                raise BoxrecError(at_row(location, row + 1, 'a quote (") is opened and not closed')) from None
            row, start = row + 1, reader.line_num
            yield cells


def _overflows(cells: pl.Expr, width: int, separator: str) -> pl.Expr:
    # A spare separator at the end is harmless, unless it was pushed there by an unquoted 1,299.
    longer = cells.list.len() > cells.list.len().min().clip(lower_bound=width)
    cut_number = r"\t[^\t0-9]{0,4}[0-9][0-9.]*\t[0-9]{2,3}([. ][^\t]*)?\t"
    shifted = pl.when(longer).then(cells).list.join("\t").str.contains(cut_number)
    return cells.list.slice(width).list.join("").str.contains(r"\S") | (shifted & (separator == ","))
