"""The LanceDB table that keeps one encoder's outputs by photo hash."""

import json
import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import Any

import lancedb
import numpy as np
import pyarrow as pa
from lancedb.expr import col, lit
from numpy.typing import NDArray

from boxrec.shared.errors import BoxrecError
from boxrec.shared.storage import Folder

Values = NDArray[np.float16]

_BYTES_A_READ = 64 << 20


class FeatureTable:
    """Rows are only appended, and a photo that two runs both added is read from its first row."""

    def __init__(self, store: Folder, encoder: str) -> None:
        self._store = store
        self._folder = store.address("features")
        self._name = encoder

    @classmethod
    def all(cls, store: Folder) -> list["FeatureTable"]:
        names = {name.split("/")[1].removesuffix(".lance") for name in store.entries("features")}
        return [table for name in sorted(names) if (table := cls(store, name)).rows]

    @classmethod
    def for_worker(cls, store: Folder, encoder: str) -> "FeatureTable":
        """One that the driver has filled."""
        if not (table := cls(store, encoder)).rows:
            raise BoxrecError(f"a worker cannot see {store}; use an s3:// store, or mount it on every node")
        return table

    @cached_property
    def rows(self) -> dict[str, int]:
        """Each photo's row, as of this object's first look at the table or its last change."""
        photos = self._column("photo")
        return dict(zip(reversed(photos), range(len(photos) - 1, -1, -1), strict=True))

    def append(self, features: Mapping[str, Mapping[str, Values]]) -> None:
        first = next(iter(features.values()))
        columns = {
            "photo": pa.array(list(features)),
            "added": pa.array([datetime.now(UTC)] * len(features)),
        } | {
            name: pa.array([values[name].tobytes() for values in features.values()], pa.large_binary())
            for name in first
        }
        shapes = json.dumps({name: values.shape for name, values in first.items()})
        rows = pa.table(columns, metadata={"shapes": shapes})
        with self._explained("write"):
            database = lancedb.connect(self._folder)
            database.create_table(self._name, schema=rows.schema, exist_ok=True).add(rows)
        self._forget()

    def shape(self, name: str) -> tuple[int, ...]:
        return tuple(self._shapes[name])

    @property
    def photo_bytes(self) -> int:
        return 2 * sum(map(math.prod, self._shapes.values()))

    def read(self, photos: Sequence[str], name: str, out: Values | None = None) -> Values:
        """One kind of feature ("vector", "colours" or "regions") for each photo, in order."""
        shape = self.shape(name)
        out = np.empty((len(photos), *shape), np.float16) if out is None else out
        step = max(1, _BYTES_A_READ // (2 * math.prod(shape)))
        for start in range(0, len(photos), step):
            offsets = [self.rows[photo] for photo in photos[start : start + step]]
            with self._explained("read"):
                blobs = self._table.take_offsets(offsets, preserve_order=True).select([name]).to_arrow()
            for row, blob in enumerate(blobs[name], start):
                out[row] = np.frombuffer(blob.as_buffer(), np.float16).reshape(shape)
        return out

    def unused(self, in_use: Collection[str], age: timedelta) -> set[str]:
        before = datetime.now(UTC) - age
        rows = zip(self._column("photo"), self._column("added"), strict=True)
        return {photo for photo, added in rows if added < before and photo not in in_use}

    def drop(self, photos: Collection[str], readers_grace: timedelta) -> None:
        """Also merges small files. Older versions stay for `readers_grace`, for runs that have them open."""
        with self._explained("compact"):
            if photos:
                self._table.delete(col("photo").isin([lit(photo) for photo in photos]))
            self._table.optimize(
                cleanup_older_than=readers_grace,
                compaction_options={"target_rows_per_fragment": _BYTES_A_READ // self.photo_bytes + 1},
            )
        self._forget()

    @cached_property
    def _table(self) -> Any:
        with self._explained("read"):
            if self._store.is_local and not Path(self._folder).is_dir():
                return None  # connecting would make the folder
            try:
                return lancedb.connect(self._folder).open_table(self._name)
            except ValueError as error:  # a listing would also name a table whose creation was killed
                if "was not found" in str(error):
                    return None
                raise

    @cached_property
    def _shapes(self) -> dict[str, list[int]]:
        return dict(json.loads(self._table.schema.metadata[b"shapes"]))

    def _column(self, name: str) -> list[Any]:
        if self._table is None:
            return []
        with self._explained("read"):
            return list(self._table.search().select([name]).limit(None).to_arrow()[name].to_pylist())

    def _forget(self) -> None:
        for cached in ("rows", "_table"):
            self.__dict__.pop(cached, None)

    @contextmanager
    def _explained(self, verb: str) -> Iterator[None]:
        try:
            yield
        except (OSError, RuntimeError, ValueError) as error:
            cause = str(error).partition("\n")[0].partition(", /")[0]  # less Lance's source location
            remedy = ". If the table is damaged, remove it, and its photos are encoded again" * (
                verb == "read"
            )
            raise BoxrecError(f"cannot {verb} {self._folder}/{self._name}.lance: {cause}{remedy}") from error
