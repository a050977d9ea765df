"""Holds a scorer's fast form to its plain formula."""

import torch
from torch import Tensor

from boxrec.batch.device import Device
from boxrec.batch.scorers.base import Features, Scorer, write_scores
from boxrec.shared.errors import BoxrecError

# In 255ths, before rounding adds 0.5. The promise is 2, and the rest is room for the pairs not sampled.
SAMPLED_ERROR = 0.4
DRAWS_A_SAMPLE = 50


def checked_scores(
    scorer: Scorer, pair: int, rows: Features, columns: Features, device: Device, effort: int, samples: int
) -> tuple[Tensor, float, int]:
    """The uint8 scores, their largest sampled error, and the effort that they took, from `effort` up."""

    def plain(cells: Tensor) -> Tensor:
        first, second = rows.rows(cells // len(columns)), columns.rows(cells % len(columns))
        return 255 * scorer.probabilities(pair, first, second)

    for attempt in range(effort, scorer.EFFORTS):
        found = scorer.scores(pair, rows, columns, device, attempt)
        is_rounded = found.dtype == torch.uint8
        cells, sampled = _sample(found.flatten(), 1 if is_rounded else 255, samples)
        exact = torch.cat(device.each(plain, cells.split(scorer.PLAIN_BATCH)))
        error = float((sampled - exact).abs().max())
        if error <= SAMPLED_ERROR + 0.5 * is_rounded:
            scores = found if is_rounded else torch.empty_like(found, dtype=torch.uint8)
            if not is_rounded:
                write_scores(found, scores)
            return scores.cpu(), float((scores.flatten()[cells] - exact).abs().max()), attempt
    raise BoxrecError(
        f"{scorer.shape.pairs[pair]} scores are {error:.1f}/255 from the plain formula at full precision "
        f"on {device}; the model's weights or the cached features are not sound"
    )


def _sample(found: Tensor, scale: int, count: int) -> tuple[Tensor, Tensor]:
    """Cells and their scores. Half are near even odds, where an error in the logit shows most."""
    drawn = torch.randint(len(found), (DRAWS_A_SAMPLE * count,), generator=torch.Generator().manual_seed(0))
    drawn = drawn.to(found.device)
    scores = scale * found[drawn].float()
    chosen = (scores - 127.5).abs().argsort()[:count]
    chosen[::2] = torch.arange(0, count, 2)
    return drawn[chosen], scores[chosen]
