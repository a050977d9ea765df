"""DAM against its ablations, its baselines and a padded form. FOLDER is what `boxrec bundles train` reads.

python -m benchmarks.bundles_dam ablations FOLDER [EPOCHS]     leave-one-out figures on validation pairs
python -m benchmarks.bundles_dam speed FOLDER                  the time of an epoch
"""

import math
from dataclasses import replace
from functools import partial

import click
import numpy as np
import torch
from torch import nn
from torch.nn.functional import embedding_bag

from benchmarks.timing import seconds
from boxrec.batch.bundles.choices import counts, read_choices
from boxrec.batch.bundles.dam import Dam, Design, embeddings, layers
from boxrec.batch.bundles.pairwise import BATCH, Recipe, Task, teach
from boxrec.batch.bundles.pooling import Members, attended_in_torch
from boxrec.batch.bundles.rankers import Lesson
from boxrec.batch.device import Device
from boxrec.shared.storage import Folder

BASELINE_L2S = (3e-6, 3e-5, 3e-4)


class Pooled(Dam):
    def __init__(self, choices, design, way: str) -> None:
        super().__init__(choices, design)
        self._sign, self._mode = (-1, "max") if way == "min" else (1, way)

    def pooled(self, tastes, contents):
        members = Members.of(contents, tastes.device)
        return self._sign * embedding_bag(
            members.items, self._sign * self.vectors, members.starts, mode=self._mode
        )


class NeuralAttention(Dam):
    """α is the softmax of zᵀ ReLU(P_v v + P_u u)."""

    def __init__(self, choices, design) -> None:
        super().__init__(choices, design)
        self.p_u, self.p_v, self.z = (
            nn.Linear(design.width, out, False) for out in (design.width, design.width, 1)
        )

    def pooled(self, tastes, contents):
        members = Members.of(contents, tastes.device)
        hidden = self.p_u(tastes).index_select(0, members.owners)
        hidden = hidden + self.p_v(self.vectors).index_select(0, members.items)
        return members.softmax_mean(self.z(hidden.relu())[:, 0], self.vectors)


class Unfused(Dam):
    """The form that a GPU runs."""

    def pooled(self, tastes, contents):
        return attended_in_torch(tastes, self.keys, self.vectors, contents)


class Padded(Dam):
    """The plain form: every bundle of a batch is as long as the longest, and a mask hides the rest."""

    def pooled(self, tastes, contents):
        real = np.arange(counts(contents).max()) < counts(contents)[:, None]
        items = np.zeros(real.shape, np.int64)
        items[real] = contents.indices
        items, real = (torch.from_numpy(array).to(tastes.device) for array in (items, real))
        logits = nn.functional.embedding(items, self.keys) @ tastes[:, :, None]
        shares = logits.masked_fill(~real[:, :, None], -1e9).softmax(1)
        return (shares.mT @ nn.functional.embedding(items, self.vectors))[:, 0]


class Bpr(nn.Module):
    def __init__(self, choices, design) -> None:
        super().__init__()
        self.users, self.bundles = (embeddings(count, design) for count in choices.chosen.shape)

    def forward(self, users, bundles):
        return torch.linalg.vecdot(self.users[users], self.bundles[bundles])


class Ncf(nn.Module):
    """One pair of embeddings is multiplied, and another goes through two layers."""

    def __init__(self, choices, design) -> None:
        super().__init__()
        self.product, self.deep = Bpr(choices, design), Bpr(choices, design)
        self.layers, self.out = layers(2, design), nn.Linear(3 * design.width, 1, False)

    def forward(self, users, bundles):
        product = self.product.users[users] * self.product.bundles[bundles]
        deep = self.layers(torch.cat((self.deep.users[users], self.deep.bundles[bundles]), 1))
        return self.out(torch.cat((product, deep), 1))[:, 0]


@click.group()
def main() -> None:
    pass


@main.command()
@click.argument("folder", type=Folder.at)
@click.argument("epochs", default=40)
def ablations(folder: Folder, epochs: int) -> None:
    lesson, place = Lesson(*read_choices(folder), epochs=epochs), Device.best().place

    def report(name: str, kind=Dam, items: bool = True, l2: float = Recipe.l2, **design) -> None:
        torch.manual_seed(lesson.seed)
        network = kind(lesson.choices, Design(**design)).to(place)
        recall, precision = teach(network, lesson, Recipe(l2=l2), network.item_scores if items else None)
        print(f"{name}: Recall@5 {recall:.3f}, MAP@5 {precision:.3f}", flush=True)

    report("DAM")
    for way in ("min", "max", "mean"):
        report(f"{way} pooling", partial(Pooled, way=way))
    report("neural attention", NeuralAttention)
    report("no item task", items=False)
    for shared in (0, 1, 3):
        report(f"{shared} shared layers", shared_layers=shared)
    for width in (5, 20):
        report(f"embeddings of {width}", width=width)
    for l2 in BASELINE_L2S:
        report(f"BPR, L2 {l2}", Bpr, False, l2)
        report(f"NCF, L2 {l2}", Ncf, False, l2)


@main.command()
@click.argument("folder", type=Folder.at)
def speed(folder: Folder) -> None:
    (choices, _), device = read_choices(folder), Device.best()
    contents = choices.contents.tolil()
    contents[choices.chosen.sum(0).argmax(), : 10 * counts(choices.contents).max()] = 1
    for title, some in (
        ("as given", choices),
        ("one bundle 10x the largest", replace(choices, contents=contents.tocsr())),
    ):
        for kind in (Padded, Unfused, Dam):
            dam = kind(some, Design()).to(device.place)
            optimiser = torch.optim.Adam(dam.parameters(), fused=True)
            tasks = Task(dam, some.chosen, 0), Task(dam.item_scores, some.liked, 0)

            def steps(tasks=tasks, optimiser=optimiser, dam=dam) -> None:
                for task in tasks * 5:
                    task.step(optimiser)
                dam.tastes[0, 0].item()  # waits for a GPU

            epoch = seconds(steps, 4) / 5 * math.ceil(some.chosen.nnz / BATCH)
            print(f"{title}, {kind.__name__}: {epoch:.2f} s an epoch on {device}", flush=True)


if __name__ == "__main__":
    main()
