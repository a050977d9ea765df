"""Retrieval vectors: what an item looks like, in few enough bytes to search on every request."""

from collections.abc import Sequence

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from boxrec.shared.features import FeatureTable
from boxrec.shared.item_table import VECTOR_SCALE, VECTOR_SIZE, Vectors

Floats = NDArray[np.float32]

_WEIGHTS = {"vector": 1.0, "colours": 0.6}  # shape and texture first, then colour
_PHOTOS_AT_ONCE = 8192


def fit_projection(table: FeatureTable, photos: Sequence[str]) -> bytes:
    """The principal components of these photos' features, as safetensors."""
    parts = [table.read(photos, name).astype(np.float32) for name in _WEIGHTS]
    spreads = [np.sqrt(part.var(axis=0).sum()) + 1e-6 for part in parts]
    scales = [
        np.full(part.shape[1], weight / spread)
        for part, weight, spread in zip(parts, _WEIGHTS.values(), spreads, strict=True)
    ]
    features, scale = np.hstack(parts), np.concatenate(scales).astype(np.float32)
    mean = features.mean(axis=0)
    centred = (features - mean) * scale
    components = np.linalg.eigh(centred.T @ centred).eigenvectors[:, ::-1][:, :VECTOR_SIZE]
    return safetensors.numpy.save(
        {"mean": mean, "components": np.ascontiguousarray(components * scale[:, None])}
    )


def retrieval_vectors(table: FeatureTable, photos: Sequence[str], projection: bytes) -> Vectors:
    weights = safetensors.numpy.load(projection)
    vectors = np.empty((len(photos), VECTOR_SIZE), np.int8)
    for start in range(0, len(photos), _PHOTOS_AT_ONCE):
        some = photos[start : start + _PHOTOS_AT_ONCE]
        features = np.hstack([table.read(some, name) for name in _WEIGHTS], dtype=np.float32)
        projected = (features - weights["mean"]) @ weights["components"]
        lengths = np.linalg.norm(projected, axis=1, keepdims=True) + 1e-12
        vectors[start : start + len(some)] = np.rint(projected * (VECTOR_SCALE / lengths))
    return vectors
