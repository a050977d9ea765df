"""DAM, the protocols and the ordering of bundles, each against its plain formula."""

import numpy as np
import pytest
import torch
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.sparse import csr_array

from boxrec.batch.bundles import pooling
from boxrec.batch.bundles.choices import Choices
from boxrec.batch.bundles.dam import Dam, Design
from boxrec.batch.bundles.graph import leading
from boxrec.batch.bundles.listing import best
from boxrec.batch.bundles.pairwise import Task
from boxrec.batch.bundles.protocols import Questions, measure, one_each

quick = settings(max_examples=30)
seeds = st.integers(0, 1000)


def flags(*shape):
    return arrays(bool, shape, fill=st.nothing())


def sparse(dense):
    return csr_array(dense.astype(np.float32))


def plain_pooling(tastes, keys, vectors, contents):
    rows = zip(tastes, map(torch.from_numpy, contents), strict=True)
    return torch.stack([(keys[held] @ taste).softmax(0) @ vectors[held] for taste, held in rows])


@pytest.mark.parametrize("attended", [pooling.attended, pooling.attended_in_torch])
@quick
@given(flags(4, 5), seeds, st.sampled_from([1, 5]))
def test_attention_and_its_gradients_follow_the_paper(attended, contents, seed, scale):
    torch.manual_seed(seed)
    inputs = [(scale * torch.randn(rows, Design.width)).requires_grad_() for rows in (4, 5, 5)]
    slopes = torch.randn(4, Design.width)

    found, expected = (
        (pooled, *torch.autograd.grad(pooled, inputs, slopes))
        for pooled in (attended(*inputs, sparse(contents)), plain_pooling(*inputs, contents))
    )

    torch.testing.assert_close(found, expected, atol=1e-3, rtol=1e-3)


@quick
@given(flags(4, 5), seeds)
def test_dam_scores_all_bundles_as_it_scores_each(contents, seed):
    torch.manual_seed(seed)
    choices = Choices([], [], sparse(np.ones((3, 4))), sparse(np.ones((3, 5))), sparse(contents))
    dam = Dam(choices, Design()).eval().requires_grad_(False)
    for weights in dam.parameters():
        weights.normal_(0, 0.7)

    each = dam(*np.indices((3, 4)).reshape(2, -1)).view(3, 4)

    assert dam.all_scores(np.arange(3)) == pytest.approx(each.numpy(), abs=1e-3)


@quick
@given(flags(4, 5), seeds)
def test_training_compares_a_chosen_thing_with_one_not_chosen(chosen, seed):
    assume(chosen.any())
    users, good, bad = Task(None, sparse(chosen), seed).draw()
    assert chosen[users, good].all()
    assert not chosen[users, bad].any()
    assert set(users) == set(np.flatnonzero(chosen.any(1) & ~chosen.all(1)))


@quick
@given(seeds, st.integers(1, 40))
def test_both_protocols_count_ties_against_the_true_bundle(seed, levels):
    random = np.random.default_rng(seed)
    scores, roles = random.integers(levels, size=(3, 60)), random.choice(3, (3, 60), p=(0.7, 0.1, 0.2))
    ranks, recalls, ndcgs = [], [], []
    for own, role in zip(scores, roles, strict=True):
        ranks += [1 + sum(own[role == 0] >= score) for score in own[role == 2]]
        hits = [true for _, true in sorted(zip(-own[role != 1], role[role != 1] == 2, strict=True))]
        gains = 1 / np.log2(np.arange(2, 22))
        recalls.append(sum(hits[:20]) / sum(hits))
        ndcgs.append(gains @ hits[:20] / gains[: sum(hits)].sum())

    found = measure(lambda users: scores[users], sparse(roles == 1), sparse(roles == 2), seed)

    assert found.recall_at_5 == pytest.approx(np.mean([rank <= 5 for rank in ranks]))
    assert found.map_at_5 == pytest.approx(np.mean([(rank <= 5) / rank for rank in ranks]))
    assert (found.recall_at_20, found.ndcg_at_20) == pytest.approx((np.mean(recalls), np.mean(ndcgs)))


def test_leave_one_out_draws_99_bundles_that_the_user_never_chose():
    taken = np.random.default_rng(0).random((40, 150)) < np.linspace(0, 0.1, 40)[:, None]
    held_out = one_each(sparse(taken), 0)
    questions = Questions.draw(sparse(taken) - held_out, held_out, 0)

    assert list(questions.users) == list(np.flatnonzero(taken.sum(1) > 1))
    for user, drawn in zip(questions.users, questions.bundles, strict=True):
        assert len(set(drawn)) == 100
        assert list(taken[user, drawn]) == [True] + [False] * 99


@quick
@given(arrays(np.float32, (3, 6), elements=st.floats(-9, 9, width=32)), flags(3, 6), st.integers(1, 8))
def test_the_best_bundles_are_those_of_a_stable_sort(scores, chosen, top):
    expected = [
        (user, rank, bundle)
        for user in range(3)
        for rank, bundle in enumerate(
            sorted(np.flatnonzero(~chosen[user]), key=lambda b: -scores[user, b])[:top], 1
        )
    ]
    assert list(zip(*best(scores, sparse(chosen), top), strict=True)) == expected


@quick
@given(flags(6, 8))
def test_the_leading_directions_rebuild_a_matrix_of_low_rank(dense):
    directions, strengths = leading(sparse(dense), 6, 0)
    values = np.linalg.svd(dense)[1][: np.linalg.matrix_rank(dense)]
    assert strengths == pytest.approx(values / values[:1], abs=1e-3)
    assert dense @ directions @ directions.T == pytest.approx(dense.astype(float), abs=1e-3)
