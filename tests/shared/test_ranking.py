"""The formula that scores a bundle from its items, against dense arithmetic."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.sparse import csr_array

from boxrec.shared.ranking import Related, bundle_scores, item_scores

ITEMS = 6
items = st.lists(st.integers(0, ITEMS - 1), max_size=5)


def as_related(dense):
    sparse = csr_array(dense)
    return Related(sparse.indptr.astype(np.int64), sparse.indices.astype(np.int32), sparse.data)


@given(arrays(np.float32, (ITEMS, ITEMS), elements=st.sampled_from([0, 0.25, 1])), items, st.lists(items))
def test_a_bundle_scores_its_items_nearness_to_the_history(nearness, history, bundles):
    weights = np.arange(len(history)) - 1.0  # a dislike weighs less than nothing
    expected = weights @ nearness[history]

    scores = item_scores(as_related(nearness), history, weights)
    starts = np.cumsum([0, *map(len, bundles)])
    totals = bundle_scores(scores, starts, [item for bundle in bundles for item in bundle])

    assert scores == pytest.approx(expected)
    assert totals == pytest.approx([expected[each].sum() / max(len(each), 1) ** 0.5 for each in bundles])


@pytest.mark.parametrize("item", [-1, ITEMS])
def test_an_item_that_is_not_there_is_refused(item):
    related = as_related(np.eye(ITEMS, dtype=np.float32))
    with pytest.raises(IndexError):
        item_scores(related, [item], [1])
    with pytest.raises(IndexError):
        bundle_scores(np.ones(ITEMS, np.float32), [0, 1], [item])
