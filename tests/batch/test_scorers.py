import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.nn.functional import normalize

from boxrec.batch.calibration import auc
from boxrec.batch.device import Device
from boxrec.batch.scorers import SCORERS, Shape, fitting, words
from boxrec.batch.scorers.base import Features
from boxrec.batch.scorers.checking import checked_scores
from boxrec.batch.scorers.examples import Examples
from boxrec.batch.scorers.interpolation import interpolate
from boxrec.batch.stylist import cues

SIZES = {"vector": 24, "meaning": 16, "colours": 216, "regions": 64}
WORDS = ("", *cues.WORDS[:19])


class PretendGpu(Device):
    """Takes the GPU's branches, with batched products and compiled steps, on the CPU."""

    is_gpu = True


def device(dtype=torch.float32, kind=Device):
    return kind(torch.device("cpu"), dtype, 2, 1 << 30)


def build(name, widths=(48, 64)):
    torch.manual_seed(0)
    kind = SCORERS[name]
    sizes = {read: SIZES[read] for read in kind.reads}
    scorer = kind.build(Shape(("top-bottom", "top-shoes"), len(WORDS), sizes, widths)).eval()
    if name == "towers":
        adapt(scorer, items(300))
        scorer.trust.fill_(0.8)
    return scorer


@torch.no_grad()
def adapt(scorer, shop):
    anchors = {name: normalize(torch.randn(len(texts), 16)) for name, texts in cues.prompts().items()}
    scorer.adapt(shop, WORDS, anchors)


def items(count, spread=1.0):
    own = spread * torch.randn(count, 1, 64)
    tensors = {
        "vector": torch.randn(count, 24),
        "meaning": torch.randn(count, 16),
        "colours": normalize(torch.rand(count, 216) ** 9),
        "regions": own + torch.randn(count, 9, 64),
    }
    return Features(
        {name: values.half() for name, values in tensors.items()}
        | {"words": torch.randint(20, (count, 4)), "slot": torch.randint(3, (count,))}
    )


def largest_error(scorer, rows, columns, on):
    with torch.inference_mode():
        scores, _, effort = checked_scores(
            scorer, 1, scorer.prepare(rows, on), scorer.prepare(columns, on), on, 0, 64
        )
        first, second = torch.cartesian_prod(torch.arange(len(rows)), torch.arange(len(columns))).T
        plain = 255 * scorer.probabilities(1, rows.rows(first), columns.rows(second))
    return (scores.flatten() - plain).abs().max(), effort


def test_the_decoder_is_equations_2_to_11():
    scorer, a, b = build("attention"), items(1), items(1)
    w = {name: values.detach().double().numpy() for name, values in scorer.decoder(1).named_parameters()}

    def latent(own, other):
        regions, query = own["regions"][0].double().numpy(), other["regions"][0].double().numpy().mean(axis=0)
        weights = np.exp([w["v_d"] @ np.tanh(w["w_d"] @ region + w["u_d"] @ query) for region in regions])
        visual = np.maximum(w["w_p"] @ (weights / weights.sum() @ regions), 0)
        return np.tanh(visual + sum(w["w_e"][word] for word in own["words"][0].tolist() if word))

    shared = w["w_s"] @ latent(a, b) + w["u_s"] @ latent(b, a)
    odds = np.exp(w["w_r"] @ np.where(shared > 0, shared, 0.01 * shared))
    assert scorer.probabilities(1, a, b).item() == pytest.approx(odds[1] / odds.sum(), abs=1e-5)


@pytest.mark.parametrize("name", SCORERS)
@pytest.mark.parametrize("dtype", dict.fromkeys([torch.float32, Device.best().dtype]))
@pytest.mark.parametrize(("rows", "columns"), [(1, 1), (3, 70), (300, 40)])
def test_the_fast_form_keeps_to_the_plain_formula(name, dtype, rows, columns):
    scorer = build(name)
    scorer.calibration[1] = torch.tensor([3.0, -0.5])
    assert largest_error(scorer, items(rows), items(columns), device(dtype))[0] <= 2


@pytest.mark.parametrize("name", SCORERS)
def test_so_does_the_gpus_path(name):
    assert largest_error(build(name), items(20), items(30), device(kind=PretendGpu))[0] <= 2


def test_sharp_attention_and_far_off_items_get_a_higher_rank():
    scorer, on = build("attention"), device(Device.best().dtype)
    scorer.decoder(1).v_d.detach().mul_(8)
    scorer.calibration[1, 0] = 8
    usual, far = items(40, spread=0.05), items(40, spread=4)
    with torch.inference_mode():
        ranks = [
            scorer.kernel(1, on, 0).interpolation(scorer.prepare(some, on)).mean_rank for some in (usual, far)
        ]
    assert ranks[1] > max(16, 2 * ranks[0])
    assert largest_error(scorer, far, usual, on)[0] <= 2


@settings(max_examples=60)
@given(
    st.integers(0, 999),
    st.integers(1, 40),
    st.integers(1, 70),
    st.floats(0, 6),
    st.sampled_from([1e-2, 1e-4]),
)
def test_interpolation_keeps_its_tolerance_in_every_dimension(seed, count, depth, spread, tolerance):
    torch.manual_seed(seed)
    queries, keys = spread * torch.randn(count, depth) * torch.rand(depth), 3 * torch.randn(7, depth)
    weights = torch.randn(depth)
    fit = interpolate(queries, weights, tolerance)
    queries, keys, weights = (values[..., fit.order] for values in (queries, keys, weights))
    first = torch.tanh(keys + fit.nodes[0])
    found = (weights * first).repeat(count, 1, 1)
    for nodes, basis in zip(
        fit.nodes[1:], fit.basis.split([len(nodes) for nodes in fit.nodes[1:]], dim=1), strict=True
    ):
        found[..., : len(nodes)] += basis[:, None] * (
            torch.tanh(keys[:, : len(nodes)] + nodes) - first[:, : len(nodes)]
        )
    assert (found - weights * torch.tanh(keys + queries[:, None])).abs().max() <= 2 * tolerance


@pytest.mark.parametrize("judged", [False, True], ids=["looks", "judged"])
@pytest.mark.parametrize("name", SCORERS)
def test_training_learns_a_rule_that_holds_for_unseen_items(name, judged):
    scorer, shop, on = build(name, (64, 128)), items(900, spread=0.3), device()
    kinds = torch.randint(3, (900,))
    marks = 3 * (torch.arange(24) % 6 == (kinds + 3 * (torch.arange(900) % 2))[:, None])  # of slot and kind
    shop["vector"].add_(marks)
    shop["regions"][:, :, :24] += marks[:, None]

    def examples(low, high, with_bad):
        first, second = 2 * torch.randint(low // 2, high // 2, (2, 1500)) + torch.tensor(
            [[0], [1]]
        )  # two slots
        good = kinds[first] == (kinds[second] + 1) % 3  # not likeness, which an untrained scorer has
        kept = good | with_bad
        return Examples(first[kept], second[kept], good[kept], torch.zeros(900, dtype=torch.long))

    adapt(scorer, shop)
    shop = scorer.hoist(shop, on).apply(torch.clone)
    taught = [examples(0, 700, judged) for _ in scorer.shape.pairs]
    for stage in scorer.stages(10 if name == "attention" else 15):
        run = fitting.Fitting(
            scorer, stage, fitting.Material(fitting.cached(shop, stage, on), taught, [], 0), on
        )
        while not run.is_done:
            assert len(list(run.epoch())) == run.steps_an_epoch
    unseen = examples(700, 900, True)
    scorer.weigh(
        [1500, 1500], lambda: fitting.example_logits(scorer, 1, shop, unseen, on).numpy(), unseen.good.numpy()
    )
    assert auc(fitting.example_logits(scorer, 1, shop, unseen, on).numpy(), unseen.good.numpy()) > 0.9


def test_a_grid_counts_no_true_pair_and_no_other_season_against_a_true_one():
    columns = [0, 1, 0, 2], [3, 4, 4, 5], [True, True, True, False], [1, 1, 0, 1, 1, 2]
    _, _, known = Examples(*map(torch.tensor, columns)).grid(torch.tensor([0, 1, 3]), device().place)
    assert (known.good + 2 * known.bad + 3 * known.drawn).tolist() == [[1, 1, 0], [3, 1, 0], [3, 3, 2]]


def test_words_leave_out_codes_and_rare_names():
    known = words.vocabulary(["Blue shirt SS23-0042", "blue SHIRT", "Blue shirt, blue Zed"])
    assert known == ("", "blue", "shirt")
    assert words.numbered(["shirt shirt", "Zed"], known).tolist() == [[2], [0]]
