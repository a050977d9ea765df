"""Related items, against the dense cosine."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy.sparse import csr_array

from boxrec.batch.bundles import related
from boxrec.batch.bundles.related import related_items

shapes = array_shapes(min_dims=2, max_dims=2, min_side=0, max_side=7)


@settings(max_examples=60)
@given(arrays(np.float64, shapes, elements=st.sampled_from([0, 0, 1, 2.5])))
def test_each_item_keeps_its_largest_cosines(histories):
    columns = histories / np.maximum((histories > 0).sum(1, keepdims=True), 1) ** 0.25
    columns /= np.maximum(np.linalg.norm(columns, axis=0), 1e-9)
    cosines = columns.T @ columns

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(related, "NEIGHBOURS", 3)
        patch.setattr(related, "_BLOCK", 10)
        starts, items, weights = related_items(csr_array(histories))

    assert len(starts) == len(cosines) + 1
    for item, row in enumerate(cosines):
        own = slice(starts[item], starts[item + 1])
        assert weights[own] == pytest.approx(row[items[own]], rel=1e-5)
        assert sorted(weights[own]) == pytest.approx(sorted(row[row > 0])[-3:], rel=1e-5)


def test_only_the_heaviest_of_a_huge_history_count():
    starts, items, _ = related_items(csr_array(np.arange(1.0, 200_001)[None]))

    assert len(starts) == 200_001
    assert len(items) == related.LONGEST * related.NEIGHBOURS
    assert items.min() >= 200_000 - related.LONGEST
