"""Tables as text, whose cells a comma, a semicolon, a tab or a bar divides."""

import csv
import io
import re
import struct
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import chain, islice, takewhile
from json import detect_encoding

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from boxrec.batch.tables.headers import HEADER_WITHIN, Header, Layout, at_row, find_header, laid_out
from boxrec.shared.errors import BoxrecError
from boxrec.shared.storage import Location

SEPARATORS = ",;\t|"
_BATCH = 10_000  # rows held as Python objects at a time
_BLOCK = 1 << 22  # bytes
_HEAD = 1 << 18  # bytes that the header is looked for in
# Excel takes this line as a setting, and does not count it as a row.
_SETTING = re.compile(rb'(?i)\A"?sep=.[^\w\r\n]*(\r\n?|\n|$)')

csv.field_size_limit(2**31 - 1)


def read_delimited(
    location: Location, content: bytes, layouts: Sequence[Layout]
) -> tuple[Header[str], pl.DataFrame]:
    try:
        content = content.decode(detect_encoding(content)).encode()
    except UnicodeError:
        raise BoxrecError(f'{location} is not UTF-8 text: save it as "CSV UTF-8"') from None
    if setting := _SETTING.match(content):
        content = content[setting.end() :]
    if not re.search(rb"\S", content):
        raise BoxrecError(f"{location} is empty")
    header = find_header(location, _heads(content), layouts)
    rows = _tidy_rows(content, header)
    return header, _any_rows(location, content, header) if rows is None else rows


def _heads(content: bytes) -> Iterator[tuple[int, list[str], str]]:
    head = content[:_HEAD].decode(errors="ignore")  # the cut may fall within a character
    for separator in SEPARATORS:
        records = csv.reader(io.StringIO(head, newline=""), delimiter=separator, skipinitialspace=True)
        for row, cells in enumerate(islice(records, HEADER_WITHIN), 1):
            yield row, cells, separator


def _tidy_rows(content: bytes, header: Header[str]) -> pl.DataFrame | None:
    """Several times faster than `_any_rows`, for what programs write: no row ragged, and no quote astray."""
    wanted = list(map(str, set(chain(*header.positions.values()))))
    frames, row = [], header.row + 1
    with ThreadPoolExecutor(1) as aside, suppress(pa.ArrowInvalid):
        is_well_quoted = aside.submit(_is_well_quoted, content, header.source)
        for batch in pyarrow.csv.open_csv(
            pa.BufferReader(content),
            pyarrow.csv.ReadOptions(
                column_names=list(map(str, range(len(header.cells)))),
                skip_rows_after_names=header.row,
                block_size=_BLOCK,
            ),
            pyarrow.csv.ParseOptions(
                delimiter=header.source, newlines_in_values=True, ignore_empty_lines=False
            ),
            pyarrow.csv.ConvertOptions(
                include_columns=wanted, column_types=dict.fromkeys(wanted, pa.string())
            ),
        ):
            frames.append(laid_out(pl.DataFrame(batch).with_row_index("row", row), header))
            row += batch.num_rows
        if frames and is_well_quoted.result():
            return pl.concat(frames)
    return None


def _is_well_quoted(content: bytes, separator: str) -> bool:
    """A tab between quotes is suspect, since files with tabs are often written with no quoting."""
    mark = re.escape(separator)
    quoted = '[^"\t]' if separator == "\t" else '[^"]'
    cell = rf'(?:"(?:{quoted}|"")*"| *(?:[^" {mark}\r\n][^{mark}\r\n]*)?)'
    ends = pa.py_buffer(struct.pack("2q", 0, len(content)))
    whole = pa.Array.from_buffers(pa.large_binary(), 1, [None, ends, pa.py_buffer(content)])  # not a copy
    return bool(pc.match_substring_regex(whole, rf"^{cell}(?:[{mark}\r\n]{cell})*$")[0].as_py())


def _any_rows(location: Location, content: bytes, header: Header[str]) -> pl.DataFrame:
    cells, separator = pl.col("cells"), header.source
    overflow = f'has more cells than the header; put quotes round any cell with a "{separator}" in it'
    problem = pl.when(_overflows(cells, len(header.cells), separator)).then(pl.lit(overflow))
    records = islice(_records(location, content, header), header.row, None)
    frames: list[pl.DataFrame] = []
    while (batch := list(islice(records, _BATCH))) or not frames:
        rows = pl.DataFrame({"cells": pl.Series(pa.array(batch, pa.list_(pa.string())))})
        rows = rows.with_row_index("row", header.row + 1 + len(frames) * _BATCH)
        frames.append(laid_out(rows, header, lambda at: cells.list.get(at, null_on_oob=True), problem))
    return pl.concat(frames)


def _records(location: Location, content: bytes, header: Header[str]) -> Iterator[list[str]]:
    """Splits as a spreadsheet does. polars' own splitter loses its place at a bare quote: `32" waist`."""

    def is_tabbed_row(line: bytes) -> bool:
        return header.source == "\t" and line.count(b"\t") == len(header.cells) - 1

    lines = content.splitlines(keepends=True)
    row, start = 1, 0
    while start < len(lines):
        below = map(lines.__getitem__, range(start + 1, len(lines)))
        # Or else a quote that opens a cell, and an inch mark some rows below, would make one row of them all.
        is_whole = is_tabbed_row(lines[start])
        below_it = takewhile(lambda line: not is_tabbed_row(line), below) if is_whole else below
        cells, length = _record(lines[start], below_it, header.source)
        if cells is None and not is_whole:
            raise BoxrecError(at_row(location, row, 'a quote (") is opened and not closed'))
        yield lines[start].decode().split("\t") if cells is None else cells
        row, start = row + 1, start + length


def _record(line: bytes, below: Iterable[bytes], separator: str) -> tuple[list[str] | None, int]:
    """The cells of the row that a line starts (None if a quote is left open), and its length in lines."""
    lines = map(bytes.decode, chain([line], below))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    with suppress(csv.Error):
        return next(reader), reader.line_num
    # Text after a closing quote is harmless, but a quote left open swallows the line below it.
    cells, *rest = csv.reader([line.decode(), "\n"], delimiter=separator, skipinitialspace=True)
    return cells if rest else None, 1


def _overflows(cells: pl.Expr, width: int, separator: str) -> pl.Expr:
    # A spare separator at the end is harmless, unless it was pushed there by an unquoted 1,299.
    longer = cells.list.len() > cells.list.len().min().clip(lower_bound=width)
    cut_number = r"\t[^\t0-9]{0,4}[0-9][0-9.]*\t[0-9]{2,3}([. ][^\t]*)?\t"
    shifted = pl.when(longer).then(cells).list.join("\t").str.contains(cut_number)
    return cells.list.slice(width).list.join("").str.contains(r"\S") | (shifted & (separator == ","))
