"""Weightings and low-rank views of sparse matrices of pairs."""

import numpy as np
from scipy.sparse import csr_array

from boxrec.batch.bundles.choices import counts


def damped(pairs: csr_array, by_row: float, by_column: float) -> csr_array:
    """Divides each entry by powers of its row's and its column's sums."""
    return _scaled(pairs, pairs.sum(1).clip(1e-9) ** -by_row, (pairs.sum(0) + 1) ** -by_column)


def unit_rows(pairs: csr_array, weights: np.ndarray) -> csr_array:
    """With a weight for each column."""
    return _scaled(pairs, (pairs**2 @ weights**2).clip(1e-9) ** -0.5, weights)


def unit(vectors: np.ndarray) -> np.ndarray:
    units: np.ndarray = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-6)
    return units


def means(pairs: csr_array, values: np.ndarray) -> np.ndarray:
    """For each row, the mean of its columns' values, or 0."""
    return np.asarray(damped(pairs, 1, 0) @ values)


def leading(matrix: csr_array, rank: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """At most `rank` right singular vectors, and their values over the largest, by subspace iteration."""
    matrix = matrix[counts(matrix) > 0]
    basis = np.random.default_rng(seed).standard_normal((matrix.shape[0], rank + 16), np.float32)
    for _ in range(5):
        basis = np.linalg.qr(matrix @ (matrix.T @ basis)).Q
    spanned = matrix.T @ basis
    squares, turns = (part[..., ::-1][..., :rank] for part in np.linalg.eigh(spanned.T @ spanned))
    kept = squares > 1e-5 * squares[:1]
    values = np.sqrt(squares[kept])
    return spanned @ turns[:, kept] / values, values / values[:1]


def _scaled(pairs: csr_array, rows: np.ndarray, columns: np.ndarray) -> csr_array:
    scaled: csr_array = pairs.astype(np.float32)
    scaled.data *= np.repeat(rows, counts(pairs)) * columns[pairs.indices]
    return scaled
