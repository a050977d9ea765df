"""Holds a scorer's fast form to its plain formula."""

import torch
from torch import Tensor

from boxrec.batch.device import Device
from boxrec.batch.scorers.base import Features, Scorer
from boxrec.shared.errors import BoxrecError

# In 255ths, with 0.5 of it for rounding. The promise is 2, and the rest is room for the pairs not sampled.
SAMPLED_ERROR = 1.1


def checked_scores(
    scorer: Scorer, pair: int, rows: Features, columns: Features, device: Device, effort: int, samples: int
) -> tuple[Tensor, float, int]:
    """The scores, their largest sampled error, and the effort that they took, from `effort` up."""
    cells = len(rows) * len(columns)
    sampled = torch.randint(cells, (min(samples, cells),), generator=torch.Generator().manual_seed(0))
    first, second = sampled // len(columns), sampled % len(columns)

    def plain(some: Tensor) -> Tensor:
        return scorer.probabilities(pair, rows.rows(first[some]), columns.rows(second[some]))

    exact = 255 * torch.cat(device.each(plain, torch.arange(len(sampled)).split(scorer.PLAIN_BATCH))).cpu()
    for attempt in range(effort, scorer.EFFORTS):
        scores = scorer.scores(pair, rows, columns, device, attempt).cpu()
        error = float((scores[first, second] - exact).abs().max())
        if error <= SAMPLED_ERROR:
            return scores, error, attempt
    raise BoxrecError(
        f"{scorer.shape.pairs[pair]} scores are {error:.1f}/255 from the plain formula at full precision "
        f"on {device}; the model's weights or the cached features are not sound"
    )
