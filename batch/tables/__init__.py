"""Turns a table, as people save them, into a frame of text with a spreadsheet's row numbers."""

from boxrec.batch.tables.headers import HeaderError, Layout, at_row
from boxrec.batch.tables.reading import Table, read_table

__all__ = ["HeaderError", "Layout", "Table", "at_row", "read_table"]
