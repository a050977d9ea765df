import csv
import io
from unittest.mock import ANY

import polars as pl
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from boxrec.batch.tables import Layout, delimited, read_table
from boxrec.shared.errors import BoxrecError

LAYOUT = Layout(("id", "item_name"), ("note",))


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "shop [1].csv"

    def read(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, [LAYOUT]).rows.rows()

    return read


@settings(max_examples=120)
@given(
    records=st.lists(st.lists(st.text('a0é ,;\t|"\n\u2028', max_size=5), max_size=3), max_size=6),
    above=st.lists(st.sampled_from([[], ["Spring, 2024; all"], ["", ""], ["Two\nlines", "id"]]), max_size=3),
    header=st.sampled_from([["id", "item_name", "note"], [" ID", "Item Name ", "NOTE"]]),
    separator=st.sampled_from(",;\t|"),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    start=st.sampled_from(["", "\ufeff", "sep={}\n", "\ufeffsep={}\n"]),
)
def test_a_sheet_reads_back_however_it_is_saved(
    read, records, above, header, separator, newline, quoting, start
):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n", quoting=quoting).writerows(
        [*above, header, *records]
    )
    expected = [
        (row, *(cell.strip() or None for cell in [*cells, "", ""][:3]), None)
        for row, cells in enumerate(records, len(above) + 2)
        if "".join(cells).strip()
    ]
    assert read((start.format(separator) + text.getvalue()).replace("\n", newline)) == expected


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_unicode_text_is_known_by_its_byte_order_mark(read, encoding):
    assert read("\ufeffid\titem_name\r\n1\tcafé\r\n".encode(encoding)) == [(2, "1", "café", None, None)]


def test_bare_quotes_are_text(read):
    rows = read('id,item_name\n1,32" waist\n2, "a, b" \n3,34" waist')
    assert [row[:3] for row in rows] == [(2, "1", '32" waist'), (3, "2", "a, b"), (4, "3", '34" waist')]


@settings(max_examples=60)
@given(
    st.lists(st.tuples(*[st.sampled_from(["a", '32" waist', 'waist 32"'])] * 2, st.booleans()), max_size=5)
)
def test_a_file_with_tabs_and_no_quoting_keeps_every_row(read, drawn):
    rows = [(str(n), name, '"Open' if is_open else note) for n, (name, note, is_open) in enumerate(drawn)]
    text = "".join("\t".join(row) + "\n" for row in [("id", "item_name", "note"), *rows])
    assert [row[1:4] for row in read(text)] == rows


def test_only_a_row_whose_cells_have_shifted_has_a_problem(read):
    rows = read("id,item_name,note\n1,a,b\n2,a,b,,\n3,a,b,c\n4,1,299.00,\n5,a")
    assert [row[1] for row in rows if row[-1]] == ["3", "4"]


def test_rows_keep_their_numbers_across_batches_and_repeated_headers(read, monkeypatch):
    monkeypatch.setattr(delimited, "_BATCH", 2)
    rows = read("id,item_name\n2,a,\n\n\n\n6,a\n\ufeffid,item_name\n8,a\n")
    assert [row[:2] for row in rows] == [(2, "2"), (6, "6"), (8, "8")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (" \n", "is empty"),
        (b"PK\x03\x04 cut off", "cannot read"),
        (b"PAR1 cut off", "cannot read"),
        ('[{"id": 1}, {"id"', "cannot read"),
        ("<rss><item>", "cannot read"),
        ('<?xml version="1.0" encoding="ansi"?><rss/>', "unknown encoding"),
        ("sep=;\n", "is empty"),
        ("a,b\n1,2\n", "no header row; it needs the columns id,item_name"),
        ("Title\nid;note\n", 'row 2: the header has no column "item_name"'),
        ("id,item_name,ID\n", 'more than one column "id"'),
        ('id,item_name\n1,"open\n2,b\n', "row 2: a quote"),
        ('id,item_name\n1,a\n2,"open\n3,"b"\n', "row 3: a quote"),
        ('id,item_name\n1,"open', "row 2: a quote"),
        ("id,item_name\n1,café\n".encode("cp1252"), "not UTF-8"),
        ('id\titem_name\tnote\n1\t"cut off', "row 2: a quote"),
    ],
)
def test_an_unreadable_file_gets_its_cause(read, content, message):
    with pytest.raises(BoxrecError, match=message):
        read(content)


@settings(max_examples=100)
@given(
    st.lists(
        st.tuples(*[st.sampled_from(["", "a", " b ", '"c,\r\nd"', '"e""f"', '3" g', ' "h"', '"i" j'])] * 2)
    )
)
def test_the_fast_reader_agrees_with_the_thorough_one(read, rows):
    text = "Title\r\n\r\nid,item_name\r\n" + "".join(f"{one},{other}\r\n" for one, other in rows)

    def outcome(content):
        try:
            return read(content)
        except BoxrecError as error:
            return str(error)

    assert outcome(text) == outcome(text + ",,,\r\n")  # a ragged row leaves the fast one out


def test_workbooks_parquet_and_json_lines_read_as_text(read):
    cells = pl.DataFrame({"ID": [7.0, 1234567890123.0], "Item Name": ["007", None], "note": [12.5, None]})
    workbook, parquet = io.BytesIO(), io.BytesIO()
    with xlsxwriter.Workbook(workbook) as book:
        book.add_worksheet("About").write("A1", "Spring")
        cells.write_excel(book, "Goods", position="B3")
    cells.write_parquet(parquet)
    lines = '{"id": 7, "item_name": "007", "note": 12.5}\n\n{"id": 1234567890123, "note": null}\n'
    expected = [("7", "007", "12.5", None), ("1234567890123", None, None, None)]
    for content, numbers in ((workbook.getvalue(), [4, 5]), (parquet.getvalue(), [2, 3]), (lines, [1, 3])):
        assert read(content) == [(number, *row) for number, row in zip(numbers, expected, strict=True)]
    assert read('[\n{"id": 7,\n "item_name": "007", "note": 12.5}]') == [(1, *expected[0])]
    assert read(lines + '{"id": 8, "note": ["a", "b"]}\n{"id"')[2:] == [
        (4, "8", None, "a, b", None),
        (5, *[None] * 3, ANY),
    ]
