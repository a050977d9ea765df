"""Who chose which bundles and items, and what each bundle holds."""

import logging
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from boxrec.batch.tables import Layout, at_row, read_table
from boxrec.shared.errors import BoxrecError, MissingError
from boxrec.shared.storage import Folder

USER, BUNDLE, ITEM = "user_id", "bundle_id", "item_id"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Choices:
    """Matrices of ones. The last user is a stranger, who has no id and chose nothing."""

    users: list[str]
    bundles: list[str]
    chosen: csr_array  # (users + 1, bundles)
    liked: csr_array  # (users + 1, items)
    contents: csr_array  # (bundles, items)

    def without(self, held_out: csr_array) -> "Choices":
        return replace(self, chosen=less(self.chosen, held_out))


def read_choices(folder: Folder) -> tuple[Choices, csr_array]:
    """With the pairs of valid.csv that train.csv lacks."""
    contents = read_pairs(folder.address("bundle-items.csv"), BUNDLE, ITEM)
    liked = read_pairs(folder.address("user-items.csv"), USER, ITEM)
    chosen = read_pairs(folder.address("train.csv"), USER, BUNDLE)
    try:
        valid = read_pairs(folder.address("valid.csv"), USER, BUNDLE)
    except MissingError:
        valid = chosen.clear()
    _check_agreement(folder, contents, liked, chosen)
    files = pl.concat((contents, liked, chosen, valid), how="diagonal")
    ids = {column: _in_order(files[column]) for column in (USER, BUNDLE, ITEM)}

    def matrix(pairs: pl.DataFrame) -> csr_array:
        rows, columns = (numbers(column, ids[column.name]) for column in pairs)
        height, width = (len(ids[name]) + (name == USER) for name in pairs.columns)
        return ones(rows, columns, (height, width))

    choices = Choices(ids[USER], ids[BUNDLE], matrix(chosen), matrix(liked), matrix(contents))
    return choices, less(matrix(valid), choices.chosen)


def read_pairs(location: str, first: str, second: str) -> pl.DataFrame:
    rows = read_table(location, [Layout((first, second))]).rows
    faulty = rows.filter(pl.col("problem").is_not_null() | pl.col(first).is_null() | pl.col(second).is_null())
    for number, id, _, problem in faulty.iter_rows():
        raise BoxrecError(at_row(location, number, problem or f"{second if id else first} is blank"))
    return rows.select(first, second)


def numbers(ids: pl.Series, known: list[str]) -> np.ndarray:
    """An id that is not known gets the number after the last."""
    return (
        ids.cast(pl.Enum(known), strict=False).to_physical().cast(pl.Int64).fill_null(len(known)).to_numpy()
    )


def ones(rows: ArrayLike, columns: ArrayLike, shape: tuple[int, int]) -> csr_array:
    """A pair that is given twice counts once."""
    places = np.asarray(rows, np.int32), np.asarray(columns, np.int32)
    matrix: csr_array = csr_array((np.ones(len(places[0]), np.float32), places), shape)
    matrix.data[:] = 1
    return matrix


def less(pairs: csr_array, others: csr_array) -> csr_array:
    rest: csr_array = pairs - pairs * others
    return rest


def counts(pairs: csr_array) -> np.ndarray:
    """Of each row."""
    return np.diff(pairs.indptr)


def row(pairs: csr_array, number: int | np.integer) -> np.ndarray:
    return pairs.indices[pairs.indptr[number] : pairs.indptr[number + 1]]


def _check_agreement(
    folder: Folder, contents: pl.DataFrame, liked: pl.DataFrame, chosen: pl.DataFrame
) -> None:
    if chosen.is_empty():
        raise BoxrecError(f"{folder.address('train.csv')} has no rows, so there is nothing to learn from")
    unlisted = _in_order(chosen.join(contents, BUNDLE, "anti")[BUNDLE])
    if unlisted:
        log.warning(
            'bundle-items.csv has no items for %s of the bundles in train.csv, such as "%s".',
            f"{len(unlisted):,}",
            unlisted[0],
        )
    for column, pairs, name in ((USER, chosen, "train.csv"), (ITEM, contents, "bundle-items.csv")):
        if liked.height and liked.join(pairs, column, "semi").is_empty():
            log.warning("No %s of user-items.csv is in %s. Are they spelled alike?", column, name)


def _in_order(ids: pl.Series) -> list[str]:
    """Puts 9 before 10. The order of the files' rows then has no bearing on a model."""
    return sorted(ids.drop_nulls().unique().to_list(), key=lambda id: (len(id), id))
