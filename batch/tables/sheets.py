"""Tables that are not delimited text: Excel, Parquet, JSON, and the items of an RSS or Atom feed."""

import io
import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any
from xml.etree import ElementTree

import fastexcel
import msgspec
import polars as pl
import pyarrow as pa

from boxrec.batch.tables.headers import BLANK, HEADER_WITHIN, Header, Layout, find_header, laid_out
from boxrec.shared.errors import BoxrecError
from boxrec.shared.storage import Location

_PROBLEM = "(boxrec) problem"  # a column for the rows that could not be read
_BATCH = 10_000  # records held as Python objects at a time
_PIECE = 1 << 16  # bytes of XML parsed at a time
_GOOGLE = re.compile(r"\{https?://base\.google\.com/")
# A feed that declares an unknown encoding raises LookupError.
_UNREADABLE = (
    fastexcel.FastExcelError,
    pl.exceptions.PolarsError,
    pl.exceptions.PanicException,
    OSError,
    RecursionError,
    msgspec.DecodeError,
    ElementTree.ParseError,
    ValueError,
    LookupError,
)

Record = dict[str, str | None]
_Object = dict[str, Any]


@dataclass(frozen=True)
class Sheet:
    cells: pl.DataFrame  # text
    first_row: int
    is_named: bool = True  # or else its header is among its rows


def sheets_in(location: Location, content: bytes) -> list[Sheet]:
    """Goes by the file's first bytes, and finds none in delimited text."""
    try:
        if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            return list(_workbook(content))
        if content.startswith(b"PAR1"):
            cells = pl.read_parquet(io.BytesIO(content))
            return [
                Sheet(cells.select(_as_text(pl.col(name), kind) for name, kind in cells.schema.items()), 2)
            ]
        content = content.removeprefix(BOM_UTF8)
        if re.match(rb'\s*\{\s*"', content):
            return [Sheet(_gathered(map(_json_record, _json_lines(content))), 1)]
        if re.match(rb'\s*\[\s*\{\s*"', content):
            objects = msgspec.json.Decoder(list[_Object], float_hook=str).decode(content)
            return [Sheet(_gathered(map(_json_record, objects)), 1)]
        if re.match(rb"\s*<(\?xml|rss|feed|!--)", content):
            return [Sheet(_feed(content), 1)]
    except _UNREADABLE as error:
        cause = str(error).partition("\n")[0]
        raise BoxrecError(f"cannot read {location}: {cause}") from error
    return []


def read_sheets(
    location: Location, sheets: Iterable[Sheet], layouts: Sequence[Layout]
) -> tuple[Header[Sheet], pl.DataFrame]:
    """Of the first that has a layout's columns."""
    header = find_header(location, _heads(sheets), layouts)
    sheet = header.source
    rows = sheet.cells.select(pl.nth(at).alias(str(at)) for at in range(sheet.cells.width))
    rows = rows.with_row_index("row", sheet.first_row).slice(header.row + 1 - sheet.first_row)
    problem = pl.col(str(header.cells.index(_PROBLEM))) if _PROBLEM in header.cells else BLANK
    return header, laid_out(rows, header, problem=problem)


def _heads(sheets: Iterable[Sheet]) -> Iterator[tuple[int, Sequence[str], Sheet]]:
    for sheet in sheets:
        if sheet.is_named:
            yield sheet.first_row - 1, sheet.cells.columns, sheet
        else:
            for row, cells in enumerate(sheet.cells.head(HEADER_WITHIN).fill_null("").rows(), 1):
                yield row, cells, sheet


def _workbook(content: bytes) -> Iterator[Sheet]:
    book = fastexcel.read_excel(content)
    for name in book.sheet_names:
        cells = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
        yield Sheet(cells, 1, is_named=False)


def _as_text(cells: pl.Expr, kind: pl.DataType) -> pl.Expr:
    if isinstance(kind, pl.List):
        return cells.list.eval(_as_text(pl.element(), kind.inner)).list.join(", ")  # type: ignore[arg-type]
    if kind.is_nested() or kind in (pl.Binary, pl.Duration):
        return BLANK.alias(cells.meta.output_name())
    return cells.cast(pl.String).str.strip_suffix(".0") if kind.is_float() else cells.cast(pl.String)


def _gathered(records: Iterator[Record]) -> pl.DataFrame:
    frames = [pl.DataFrame(schema={_PROBLEM: pl.String})]
    while batch := list(islice(records, _BATCH)):
        columns = pa.struct(dict.fromkeys(chain([_PROBLEM], *batch), pa.string()))
        frames.append(pl.DataFrame(pa.Table.from_struct_array(pa.array(batch, columns))))
    return pl.concat(frames, how="diagonal")


def _json_lines(content: bytes) -> Iterator[_Object]:
    decoder = msgspec.json.Decoder(_Object, float_hook=str)
    for line in io.BytesIO(content):
        try:
            yield decoder.decode(line) if line.strip() else {}
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            yield {_PROBLEM: f"is not a JSON object on one line: {error}"}


def _json_record(cells: _Object) -> Record:
    return {name: cell if type(cell) is str else _json_text(cell) for name, cell in cells.items()}


def _json_text(cell: object) -> str | None:
    if isinstance(cell, list):
        return ", ".join(str(each) for each in cell if each is not None)
    return None if cell is None else str(cell)


def _feed(content: bytes) -> pl.DataFrame:
    """Google's own element, such as `g:title`, counts before a plain one of that name."""
    cells = _gathered(map(_feed_record, _feed_items(content)))
    tags: dict[str, list[str]] = {}
    for tag in sorted(cells.columns, key=lambda tag: (not _GOOGLE.match(tag), tag)):
        tags.setdefault(tag.rpartition("}")[2], []).append(tag)
    return cells.select(pl.coalesce(cells[each].get_columns()).alias(name) for name, each in tags.items())


def _feed_items(content: bytes) -> Iterator[ElementTree.Element]:
    """Takes finished items off the tree as it grows. `iterparse` would stop in Python at every element."""
    builder = ElementTree.TreeBuilder()
    document, parser = builder.start("document", {}), ElementTree.XMLParser(target=builder)
    stream = io.BytesIO(content.lstrip())
    while True:
        parser.feed(piece := stream.read(_PIECE))
        finished = slice(-1 if piece else None)
        for parent in document.findall("{*}rss/{*}channel") or document:
            yield from (each for each in parent[finished] if each.tag.rpartition("}")[2] in ("item", "entry"))
            del parent[finished]
        if not piece:
            break
    parser.close()


def _feed_record(item: ElementTree.Element) -> Record:
    """Only an item's own children count, since its `shipping` has a `price` too."""
    record: Record = {}
    for child in item:
        if text := child.text or child.get("href"):
            tag = child.tag
            record[tag] = f"{record[tag]}, {text}" if tag in record else text
    return record
