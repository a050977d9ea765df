"""Trains a bundle ranker, in this process or on a cluster's worker."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from boxrec.batch.bundles.choices import read_choices
from boxrec.batch.bundles.model import BundleModel
from boxrec.batch.bundles.rankers import RANKERS, Lesson, Weights, ranker
from boxrec.batch.cluster import run_one
from boxrec.batch.workers import ClusterOptions
from boxrec.shared.errors import BoxrecError
from boxrec.shared.storage import Folder

if TYPE_CHECKING:
    from boxrec.batch.device import Device


@dataclass(frozen=True)
class Options:
    ranker: str = RANKERS[0]
    seed: int = 0
    epochs: int | None = None
    cluster: ClusterOptions = field(default_factory=ClusterOptions)


@dataclass(frozen=True)
class Fit:
    ranker: str

    def open(self, device: "Device") -> Callable[[Lesson], Weights]:
        return partial(ranker(self.ranker).fit, device=device)


def train(folder: Folder, out: Folder, options: Options) -> BundleModel:
    if options.ranker not in RANKERS:
        raise BoxrecError(f'there is no ranker "{options.ranker}"; choose {" or ".join(RANKERS)}')
    lesson = Lesson(*read_choices(folder), options.seed, options.epochs)
    out.check_writable()
    weights = run_one(options.cluster, Fit(options.ranker), lesson)
    model = BundleModel(options.ranker, lesson.choices, weights)
    model.save(out)
    return model
