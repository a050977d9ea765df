"""Finds the items that the same people choose."""

from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array, vstack

from boxrec.shared.ranking import Related

NEIGHBOURS = 100
LONGEST = 500  # items of one history that count
_BLOCK = 1 << 22  # products at a time


def related_items(histories: csr_array) -> Related:
    """The nearest items by the cosine of their columns. An item is as near to itself as any."""
    by_user = histories.astype(np.float32)
    by_user.sum_duplicates()
    by_user = _heaviest(by_user, LONGEST)
    lengths = np.diff(by_user.indptr)
    by_user.data /= np.repeat(lengths**0.25, lengths)  # someone who takes everything says little
    norms = np.sqrt(np.bincount(by_user.indices, by_user.data**2, by_user.shape[1]))
    by_user.data /= norms[by_user.indices]
    by_item = by_user.T.tocsr()
    work = np.cumsum(np.bincount(by_user.indices, np.repeat(lengths, lengths), by_user.shape[1]))
    edges = [0, *np.flatnonzero(np.diff(work // _BLOCK)) + 1, len(work)]
    nearest = vstack([_heaviest(by_item[start:end] @ by_user, NEIGHBOURS) for start, end in pairwise(edges)])
    return Related(nearest.indptr.astype(np.int64), nearest.indices.astype(np.int32), nearest.data)


def _heaviest(matrix: csr_array, most: int) -> csr_array:
    """Leaves each row its `most` largest entries."""
    for row in np.flatnonzero(np.diff(matrix.indptr) > most):
        weights = matrix.data[matrix.indptr[row] : matrix.indptr[row + 1]]
        weights[np.argpartition(weights, -most)[:-most]] = 0
    matrix.eliminate_zeros()
    return matrix.copy()  # lets go of the entries that were dropped
