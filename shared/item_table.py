"""A snapshot's items, variants and retrieval vectors, as a Lance table and a copy to map."""

import io
import secrets
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct
from numpy.typing import NDArray

from boxrec.shared.errors import BoxrecError
from boxrec.shared.items import Item
from boxrec.shared.ranking import Related
from boxrec.shared.release import StoredFile
from boxrec.shared.storage import Folder

VECTOR_SIZE = 128
VECTOR_SCALE = 127  # a stored vector is a unit vector times this, as int8

Vectors = NDArray[np.int8]


class Record(Struct, frozen=True, gc=False):
    """What the store knows of an item beyond its catalogue row."""

    number: int  # its row or column in the matrices of its slot
    inputs: str  # a hash of its photo and text
    photo: str  # its photo's hash
    validator: str


_VARIANT = pa.struct(
    {"size": pa.string(), "price": pa.int64(), "stock": pa.int64(), "id": pa.string(), "sku": pa.string()}
)
_NOT_TEXT = {
    "variants": pa.list_(_VARIANT),
    "tags": pa.list_(pa.string()),
    "photos": pa.list_(pa.string()),
    "occasions": pa.list_(pa.string()),
    "number": pa.int64(),
}


def write_items(
    store: Folder,
    release: int,
    items: Sequence[Item],
    records: Sequence[Record],
    vectors: Vectors,
    related: Related | None = None,
) -> list[StoredFile]:
    columns = {
        name: pa.array(
            msgspec.to_builtins([getattr(row, name) for row in rows]), _NOT_TEXT.get(name, pa.string())
        )
        for kind, rows in ((Item, items), (Record, records))
        for name in kind.__struct_fields__
    }
    columns["vector"] = pa.FixedSizeListArray.from_arrays(pa.array(vectors.ravel()), VECTOR_SIZE)
    if related:
        columns["related"] = pa.LargeListArray.from_arrays(related.starts, related.items)
        columns["related_weights"] = pa.LargeListArray.from_arrays(related.starts, related.weights)
    table, name = pa.table(columns), f"{release}-{secrets.token_hex(8)}"
    files = []
    for path, content in chain(_lance_files(table, name), [(f"{name}.arrow", _arrow_file(table))]):
        files.append(StoredFile.of(f"items/{path}", content))
        store.write(files[-1].name, content)
    return files


def read_items(local: Folder, contents: Mapping[str, memoryview]) -> "ItemTable":
    """From the mapped Arrow copy, which workers share. A snapshot with none is read from its Lance table."""
    for name, content in contents.items():
        if name.endswith(".arrow"):
            return ItemTable(pa.ipc.open_file(pa.py_buffer(content)).read_all())
    table = min(contents).split("/")[1].removesuffix(".lance")
    return ItemTable(_lance(local.address("items")).open_table(table).to_arrow())


def _lance(folder: str) -> Any:
    import lancedb  # takes longer than all the rest of a server's start

    return lancedb.connect(folder)


def _lance_files(table: pa.Table, name: str) -> Iterator[tuple[str, bytes]]:
    """Built aside and copied in, so that each has a checksum."""
    with tempfile.TemporaryDirectory() as scratch:
        try:
            _lance(scratch).create_table(name, table)
        except (OSError, RuntimeError) as error:
            cause = str(error).partition(", /")[0]  # a place in Lance's source follows
            raise BoxrecError(f"cannot write to {scratch}: {cause}") from error
        for path in sorted(Path(scratch).glob("*.lance/**/*")):
            if path.is_file():
                yield path.relative_to(scratch).as_posix(), path.read_bytes()


def _arrow_file(table: pa.Table) -> bytes:
    content = io.BytesIO()
    with pa.ipc.new_file(content, table.schema) as writer:
        writer.write_table(table)
    return content.getvalue()


class ItemTable:
    """In order of slot, then number."""

    def __init__(self, columns: pa.Table) -> None:
        self.columns = columns.combine_chunks()
        self.vectors: Vectors = self.columns["vector"].chunk(0).flatten().to_numpy().reshape(-1, VECTOR_SIZE)
        self._items = self.columns.select(Item.__struct_fields__)

    def __len__(self) -> int:
        return len(self.vectors)

    def text(self, column: str) -> list[Any]:
        return list(self.columns[column].to_pylist())

    def item(self, row: int) -> Item:
        return msgspec.convert(self._items.slice(row, 1).to_pylist()[0], Item)

    def variants(self) -> tuple[NDArray[np.int64], pa.StructArray]:
        """The variants that are in stock, and the row of each."""
        lists = self.columns["variants"].chunk(0)
        variants = lists.flatten()
        in_stock = pc.greater(variants.field("stock").fill_null(1), 0)
        return lists.value_parent_indices().filter(in_stock).to_numpy(), variants.filter(in_stock)

    def related(self) -> Related:
        """By row. A shop with no orders or feedback has none."""
        if "related" not in self.columns.column_names:
            arrays = np.zeros(len(self) + 1, np.int64), np.empty(0, np.int32), np.empty(0, np.float32)
            for array in arrays:
                array.flags.writeable = False  # as the mapped ones are, so that kernels compile once
            return Related(*arrays)
        rows, weights = (self.columns[name].chunk(0) for name in ("related", "related_weights"))
        return Related(rows.offsets.to_numpy(), rows.values.to_numpy(), weights.values.to_numpy())

    def count_in_stock(self) -> int:
        return len(np.unique(self.variants()[0]))

    def records(self) -> list[Record]:
        columns = [self.columns[name].to_pylist() for name in Record.__struct_fields__]
        return [Record(*fields) for fields in zip(*columns, strict=True)]
