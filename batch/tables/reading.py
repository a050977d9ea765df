"""From a file of any kind to a table."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from boxrec.batch.tables.delimited import read_delimited
from boxrec.batch.tables.headers import BLANK, Header, Layout, Source
from boxrec.batch.tables.sheets import read_sheets, sheets_in
from boxrec.shared.storage import Location, read_file


@dataclass(frozen=True)
class Table:
    layout: Layout
    # `row`, the layout's columns (trimmed, null where blank or absent), and `problem` (null in a sound row)
    rows: pl.DataFrame
    absent: frozenset[str]  # the layout's columns that the file lacks


def read_table(location: Location, layouts: Sequence[Layout]) -> Table:
    """Reads the file by the first layout whose required columns it has. Empty rows are passed over."""
    content = read_file(location)
    if sheets := sheets_in(location, content):
        del content  # a feed's is larger than its cells
        return _table(*read_sheets(location, sheets, layouts))
    return _table(*read_delimited(location, content, layouts))


def _table(header: Header[Source], rows: pl.DataFrame) -> Table:
    absent = frozenset(name for name, positions in header.positions.items() if not positions)
    # A constant takes no memory, where a column of blanks takes 16 bytes a row.
    columns = (
        name if name in rows and rows[name].count() else BLANK.alias(name) for name in header.positions
    )
    return Table(header.layout, rows.select("row", *columns, "problem"), absent)
