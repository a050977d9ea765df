"""Match probabilities as uint8 matrices, one for each slot pair, mapped from their tiles."""

import io
from collections.abc import Mapping, Sequence
from typing import Any

import numba
import numpy as np
from numba.extending import intrinsic
from numpy.typing import NDArray

from boxrec.shared.compiled import compiled, tight
from boxrec.shared.release import Tile

Scores = NDArray[np.uint8]
Numbers = NDArray[np.int64]

HEADER_BYTES = 128  # NumPy pads the header of a .npy matrix to this


def tile_bytes(scores: Scores) -> bytes:
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        header, {"descr": "|u1", "fortran_order": False, "shape": scores.shape}
    )
    return b"".join((header.getvalue(), np.ascontiguousarray(scores).data))


class Matrix:
    """The scores of one slot pair, by item number."""

    def __init__(self, tiles: Sequence[Tile], contents: Mapping[str, memoryview], threshold: int) -> None:
        self.threshold = threshold
        self._arrays = [_scores(tile, contents[tile.file.name]) for tile in tiles]  # keeps them mapped
        self._tiles = np.array(
            [
                (*tile.rows, *tile.columns, array.ctypes.data)
                for tile, array in zip(tiles, self._arrays, strict=True)
            ],
            np.int64,
        ).reshape(-1, 5)

    def between(self, rows: Numbers, columns: Numbers, least: int = 0) -> Scores:
        """The score of each row with each column, or 0 if below `least`. Both must be in ascending order."""
        return _gather(self._tiles, rows, columns, least)


def _scores(tile: Tile, content: memoryview) -> Scores:
    size = (tile.rows[1] - tile.rows[0]) * (tile.columns[1] - tile.columns[0])
    return np.frombuffer(content, np.uint8, count=size, offset=HEADER_BYTES)


def _pointer_cast(typing_context: Any, address: Any) -> Any:
    pointer = numba.types.CPointer(numba.types.uint8)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(pointer))

    return pointer(address), generate


# Tiles go by address, since numba would unpack a list of arrays on every call.
_as_pointer: Any = intrinsic(_pointer_cast)


@compiled
def _gather(tiles: Numbers, rows: Numbers, columns: Numbers, least: int) -> Scores:
    for numbers in (rows, columns):
        for index in range(1, len(numbers)):
            if numbers[index] < numbers[index - 1]:
                raise ValueError("item numbers must be in ascending order")
    scores = np.zeros((len(rows), len(columns)), np.uint8)
    for tile in range(len(tiles)):
        top, bottom, left, right, address = tiles[tile]
        first, last = _below(columns, left), _below(columns, right)
        if first == last:
            continue
        cells = _as_pointer(address)
        wanted = columns[first:last]
        for row in range(_below(rows, top), _below(rows, bottom)):
            start = (rows[row] - top) * (right - left) - left
            out = scores[row, first:last]
            for column in range(len(wanted)):
                out[column] = cells[np.uint64(start + wanted[column])]
    flat, floor = scores.reshape(scores.size), np.uint8(least)
    for cell in range(len(flat)):
        flat[cell] = flat[cell] if flat[cell] >= floor else np.uint8(0)
    return scores


@tight
def _below(numbers: Numbers, limit: int) -> int:
    """How many of the numbers are. np.searchsorted takes seconds to compile."""
    low, high = 0, len(numbers)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if numbers[middle] < limit else (low, middle)
    return low
