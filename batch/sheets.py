"""Tables that are not delimited text: Excel, Parquet, JSON Lines, and the items of an RSS or Atom feed."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from xml.etree import ElementTree

import fastexcel
import msgspec
import polars as pl
import pyarrow as pa

from boxrec.shared.errors import BoxrecError
from boxrec.shared.storage import Location

PROBLEM = "(boxrec) problem"  # a column for the rows that could not be read
_BATCH = 10_000  # records held as Python objects at a time
_PIECE = 1 << 16  # bytes of XML parsed at a time
_GOOGLE = re.compile(r"\{https?://base\.google\.com/")
# A feed that declares an unknown encoding raises LookupError.
_UNREADABLE = (
    fastexcel.FastExcelError,
    pl.exceptions.PolarsError,
    ElementTree.ParseError,
    ValueError,
    LookupError,
)

Record = dict[str, str | None]


@dataclass(frozen=True)
class Sheet:
    cells: pl.DataFrame  # text
    first_row: int
    is_named: bool = True  # or else its header is among its rows


def read_sheets(location: Location, content: bytes) -> Iterator[Sheet]:
    """Goes by the file's first bytes, and yields nothing for delimited text."""
    try:
        if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            yield from _workbook(content)
        elif content.startswith(b"PAR1"):
            cells = pl.read_parquet(io.BytesIO(content))
            yield Sheet(cells.select(_as_text(pl.col(name), kind) for name, kind in cells.schema.items()), 2)
        elif re.match(rb'(\xef\xbb\xbf)?\s*\{\s*"', content):
            yield _gathered(_json_lines(content))
        elif re.match(rb"(\xef\xbb\xbf)?\s*<(\?xml|rss|feed|!--)", content):
            yield _feed(content)
    except _UNREADABLE as error:
        raise BoxrecError(f"cannot read {location}: {str(error).splitlines()[0]}") from error


def _workbook(content: bytes) -> Iterator[Sheet]:
    book = fastexcel.read_excel(content)
    for name in book.sheet_names:
        cells = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
        yield Sheet(cells, 1, is_named=False)


def _as_text(cells: pl.Expr, kind: pl.DataType) -> pl.Expr:
    if isinstance(kind, pl.List):
        return cells.list.eval(_as_text(pl.element(), kind.inner)).list.join(",")  # type: ignore[arg-type]
    if kind.is_nested() or kind in (pl.Binary, pl.Duration):
        return pl.lit(None, pl.String).alias(cells.meta.output_name())
    return cells.cast(pl.String).str.strip_suffix(".0") if kind.is_float() else cells.cast(pl.String)


def _gathered(records: Iterator[Record]) -> Sheet:
    frames = [pl.DataFrame(schema={PROBLEM: pl.String})]
    while batch := list(islice(records, _BATCH)):
        columns = pa.struct(dict.fromkeys(chain([PROBLEM], *batch), pa.string()))
        frames.append(pl.DataFrame(pa.Table.from_struct_array(pa.array(batch, columns))))
    return Sheet(pl.concat(frames, how="diagonal"), 1)


def _json_lines(content: bytes) -> Iterator[Record]:
    decoder = msgspec.json.Decoder(dict, float_hook=str)
    for line in io.BytesIO(content.removeprefix(b"\xef\xbb\xbf")):
        try:
            record = decoder.decode(line) if line.strip() else {}
        except (msgspec.DecodeError, UnicodeError) as error:
            record = {PROBLEM: f"is not a JSON object on one line: {error}"}
        yield {name: cell if type(cell) is str else _json_text(cell) for name, cell in record.items()}


def _json_text(cell: object) -> str | None:
    if isinstance(cell, list):
        return ",".join(map(str, cell))
    return None if cell is None else str(cell)


def _feed(content: bytes) -> Sheet:
    """Google's own element, such as `g:title`, counts before a plain one of that name."""
    cells = _gathered(map(_feed_record, _feed_items(content))).cells
    tags: dict[str, list[str]] = {}
    for tag in sorted(cells.columns, key=lambda tag: (not _GOOGLE.match(tag), tag)):
        tags.setdefault(tag.rpartition("}")[2], []).append(tag)
    return Sheet(
        cells.select(pl.coalesce(cells[each].get_columns()).alias(name) for name, each in tags.items()), 1
    )


def _feed_items(content: bytes) -> Iterator[ElementTree.Element]:
    """Takes finished items off the tree as it grows. `iterparse` would stop in Python at every element."""
    builder = ElementTree.TreeBuilder()
    document, parser = builder.start("document", {}), ElementTree.XMLParser(target=builder)
    stream = io.BytesIO(content.removeprefix(b"\xef\xbb\xbf").lstrip())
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
