"""Models that say how well two items go together. Importing this file does not import torch."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from boxrec.batch.encoders import DEFAULT_ENCODER, INCEPTION

if TYPE_CHECKING:
    from boxrec.batch.scorers.base import Scorer


@dataclass(frozen=True)
class Shape:
    """The sizes of a scorer's weights."""

    pairs: tuple[str, ...]  # the slot pairs that it has learnt
    words: int
    sizes: dict[str, int]  # the last dimension of each feature that it reads
    widths: tuple[int, int]  # of its two layers; 0 where it had no labels to learn from


@dataclass(frozen=True)
class Kind:
    path: str
    encoder: str  # the default
    epochs: int  # the default
    reads: tuple[str, ...]  # where the encoder gives them
    needs_labels: bool  # for each slot pair that it scores
    widths: tuple[int, int]
    tile_side: int  # enough work for one job on a few cores
    pairs_a_second: float  # roughly, on two cores

    def build(self, shape: Shape) -> "Scorer":
        scorer: Scorer = resolve_name(self.path)(shape)
        return scorer


SCORERS = {
    "towers": Kind(
        "boxrec.batch.scorers.towers:Towers",
        encoder=DEFAULT_ENCODER,
        epochs=24,
        reads=("vector", "meaning", "colours"),
        needs_labels=False,
        widths=(512, 96),
        tile_side=8192,
        pairs_a_second=1e8,
    ),
    "attention": Kind(
        "boxrec.batch.scorers.attention:Attention",
        encoder=INCEPTION,
        epochs=1,
        reads=("regions",),
        needs_labels=True,
        widths=(900, 1024),  # A_1 and B_1
        tile_side=1024,
        pairs_a_second=5e4,
    ),
}
DEFAULT_SCORER = "towers"
