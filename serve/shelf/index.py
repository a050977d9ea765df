"""Looks numbers up by text. A dict of a large shop's million variant ids and SKUs would take 200 MB."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable

import numpy as np
import pyarrow as pa

from boxrec.shared.matches import Numbers


class Index:
    def __init__(self, column: pa.Array, key: Callable[[str], str] = str) -> None:
        """`column` holds a text or a list of texts in each row. Texts with the same `key` are equal."""
        is_nested = pa.types.is_list(column.type)
        rows = column.value_parent_indices().to_numpy() if is_nested else np.arange(len(column))
        texts = (column.flatten() if is_nested else column).fill_null("").dictionary_encode()
        hashes = np.array([hash(key(text)) for text in texts.dictionary.to_pylist()], np.int64)
        self.codes: Numbers = hashes[texts.indices.to_numpy()]  # equal where the texts are
        named = np.flatnonzero(self.codes != BLANK)
        order = named[np.argsort(self.codes[named], kind="stable")]
        self._sorted, self._rows, self._key = self.codes[order].data, rows[order], key

    def numbered(self) -> Numbers:
        """Like `codes`, but from 0 up."""
        return np.unique(self.codes, return_inverse=True)[1]

    def rows(self, text: str) -> Numbers:
        """Those that hold it, ascending. None holds an empty text."""
        code = hash(self._key(text))
        return self._rows[bisect_left(self._sorted, code) : bisect_right(self._sorted, code)]


BLANK = hash("")


def word_key(word: str) -> str:
    return " ".join(word.casefold().split())
