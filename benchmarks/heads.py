"""The BOXREC paper's baselines (5.3.1) and ablations (Table 3), as small heads over the same features.

    python -m benchmarks.heads CATALOGUE LABELS VALID STORE PAIRS OUTFITS

Each head reads Inception's map, pooled to 4×4 regions of 128 principal components, and learns the three
outfit slot pairs by the same loop. VALID chooses each one's epoch.
"""

import csv
from itertools import combinations
from pathlib import Path

import click
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import adaptive_avg_pool2d, dropout, leaky_relu, normalize

from boxrec.batch import training
from boxrec.batch.calibration import auc
from boxrec.batch.catalogue import read_catalogue
from boxrec.batch.scorers import words
from boxrec.batch.scorers.base import principal_axes
from boxrec.batch.scorers.decoder import Decoder
from boxrec.batch.shots import photo_hash
from boxrec.shared.features import FeatureTable
from boxrec.shared.slots import OUTFIT_PAIRS, pair_name
from boxrec.shared.storage import Folder

DEPTH, WIDTH, EPOCHS, BATCH = 128, 128, 10, 128
PAIRS = list(map(pair_name, OUTFIT_PAIRS))


def matcher(inputs: int) -> nn.Module:
    return nn.Sequential(nn.Dropout(0.3), nn.Linear(inputs, 2 * WIDTH), nn.ReLU(), nn.Linear(2 * WIDTH, 1))


def dot_diff_sum(a: Tensor, b: Tensor) -> Tensor:
    return torch.cat((a * b, (a - b).square(), a + b), dim=1)


class Head(nn.Module):
    """One for each slot pair. It is called with both items' rows."""

    def __init__(self, regions: Tensor, bags: Tensor) -> None:
        super().__init__()
        self.regions, self.pooled, self.bags = regions, regions.mean(dim=1), bags


class FashionNet(Head):
    def __init__(self, *items: Tensor) -> None:
        super().__init__(*items)
        self.match = matcher(2 * DEPTH)

    def forward(self, a: Tensor, b: Tensor) -> Tensor:
        return self.match(torch.cat((self.pooled[a], self.pooled[b]), dim=1))[:, 0]


class Dmlfcad(Head):
    def __init__(self, *items: Tensor) -> None:
        super().__init__(*items)
        self.embed, self.match = nn.Linear(DEPTH, WIDTH), matcher(3 * WIDTH)

    def forward(self, a: Tensor, b: Tensor) -> Tensor:
        return self.match(dot_diff_sum(self.embed(self.pooled[a]), self.embed(self.pooled[b])))[:, 0]


class SceNet(Head):
    """Each pair weighs four masks over one embedding, and is scored by its distance under them."""

    def __init__(self, *items: Tensor) -> None:
        super().__init__(*items)
        self.embed, self.masks = nn.Linear(DEPTH, WIDTH), nn.Parameter(0.9 + 0.7 * torch.randn(4, WIDTH))
        self.conditions = nn.Sequential(nn.Linear(2 * WIDTH, 64), nn.ReLU(), nn.Linear(64, 4), nn.Softmax(1))

    def forward(self, a: Tensor, b: Tensor) -> Tensor:
        one, other = (self.embed(dropout(self.pooled[rows], 0.3, self.training)) for rows in (a, b))
        mask = self.conditions(torch.cat((one, other), dim=1)) @ self.masks.relu()
        return 2 - 2 * (normalize(one * mask) - normalize(other * mask)).square().sum(dim=1)


class MutualAttention(Head):
    """`extra` is what joins the attended vectors."""

    def __init__(self, extra: str, *items: Tensor) -> None:
        super().__init__(*items)
        self.extra = extra
        self.decoder = Decoder(DEPTH, int(self.bags.max()) + 1, WIDTH, 2 * WIDTH)
        self.factors = nn.Parameter(torch.zeros(len(self.bags), 16))  # NOR's, which a new item lacks
        beside = {"dds": 3 * WIDTH, "concatenated text": 2 * WIDTH, "factors": 32}.get(extra)
        self.beside = nn.Linear(beside, 2 * WIDTH, bias=False) if beside else None

    def forward(self, a: Tensor, b: Tensor) -> Tensor:
        decoder, regions = self.decoder, (self.regions[a], self.regions[b])
        visuals, texts = (decoder.visual(*regions), decoder.visual(*regions[::-1])), (0, 0)
        if "text" in self.extra:
            texts = decoder.text(self.bags[a]), decoder.text(self.bags[b])
        if not self.beside:
            return decoder.match(visuals[0] + texts[0], visuals[1] + texts[1])
        first, second = (dropout(visual.tanh(), 0.3, self.training) for visual in visuals)
        if self.extra == "dds":
            more = dot_diff_sum(first, second)
        else:
            more = torch.cat(texts if "text" in self.extra else (self.factors[a], self.factors[b]), 1).tanh()
        return (
            leaky_relu(first @ decoder.w_s.T + second @ decoder.u_s.T + self.beside(more)) @ decoder.readout
        )


HEADS = {
    "FashionNet-C": FashionNet,
    "DMLFCAD": Dmlfcad,
    "NOR-CG": lambda *items: MutualAttention("factors", *items),
    "SCE-Net": SceNet,
    "m-attn": lambda *items: MutualAttention("", *items),
    "[m-attn, dds]": lambda *items: MutualAttention("dds", *items),
    "[m-attn, txt]": lambda *items: MutualAttention("concatenated text", *items),
    "m-attn + txt": lambda *items: MutualAttention("summed text", *items),
}


def small_maps(table: FeatureTable, photos: list[str]) -> Tensor:
    pieces = (
        torch.from_numpy(table.read(photos[at : at + 64], "regions")) for at in range(0, len(photos), 64)
    )
    maps = torch.cat([adaptive_avg_pool2d(one.float().mT.unflatten(2, (17, 17)), 4) for one in pieces])
    maps = maps.flatten(2).mT
    maps = (maps - maps.mean(dim=(0, 1))) / maps.std(dim=(0, 1)).clamp(min=1e-3)
    maps = maps @ principal_axes(maps.mean(dim=1), DEPTH)[0]
    return maps / maps.mean(dim=1).std()


def trained(head: Head, true: Tensor, held_out: Tensor, seasons: Tensor) -> Head:
    """Each true pair is set against one whose second item is another true pair's, of the same season."""
    optimiser, best = torch.optim.AdamW(head.parameters(), 2e-3, weight_decay=0.05, fused=True), (0.0, {})
    for _ in range(EPOCHS):
        head.train()
        for season in seasons[true[:, 1]].unique():
            same = true[seasons[true[:, 1]] == season]
            for batch in same[torch.randperm(len(same))].split(BATCH):
                logits = head(batch[:, 0].repeat(2), torch.cat((batch[:, 1], batch[:, 1].roll(1))))
                optimiser.zero_grad()
                nn.functional.softplus(
                    logits * torch.tensor([-1, 1]).repeat_interleave(len(batch))
                ).mean().backward()
                optimiser.step()
        figure = auc(chances(head, *held_out.T[:2]), held_out[:, 2].numpy() > 0)
        if figure > best[0]:
            best = figure, {name: values.clone() for name, values in head.state_dict().items()}
    head.load_state_dict(best[1])
    return head


@torch.no_grad()
def chances(head: Head, a: Tensor, b: Tensor) -> np.ndarray:
    return head.eval()(a, b).sigmoid().numpy()


@click.command()
@click.argument("catalogue", type=Path)
@click.argument("labels")
@click.argument("valid")
@click.argument("store", type=Folder.at)
@click.argument("pairs", type=Path)
@click.argument("outfits", type=Path)
def main(catalogue: Path, labels: str, valid: str, store: Folder, pairs: Path, outfits: Path) -> None:
    course = training.Course(str(catalogue), [labels], store, training.Options(valid, "attention"))
    lesson = course.lesson(*course.pretrained())
    items = [item for item in read_catalogue(catalogue).items if item.slot in ("top", "bottom", "shoes")]
    row = {item.id: place for place, item in enumerate(items)}
    photos = [photo_hash(item.slot, (catalogue.parent / item.image).read_bytes()) for item in items]
    texts = [item.text for item in items]
    maps = small_maps(FeatureTable(store, lesson.encoder.hash), photos)
    bags = torch.from_numpy(words.numbered(texts, words.vocabulary(texts)))
    seasons = torch.from_numpy(np.unique([item.season for item in items], return_inverse=True)[1])
    taught, held_out = (
        [torch.tensor([(row[one.first], row[one.second], one.good) for one in part[pair]]) for pair in PAIRS]
        for part in (lesson.training, lesson.held_out)
    )
    asked = {pair: [] for pair in PAIRS}
    for a, b, label in list(csv.reader(pairs.read_text().splitlines()))[1:]:
        a, b = sorted((row[a], row[b]), key=lambda one: ("top", "bottom", "shoes").index(items[one].slot))
        asked[f"{items[a].slot}-{items[b].slot}"].append((a, b, int(label)))
    judged = list(csv.reader(outfits.read_text().splitlines()))[1:]
    whole, good = torch.tensor([[row[id] for id in one[:3]] for one in judged]), np.array(judged)[:, 3] == "1"

    print("| Head | Top–bottom | Top–shoes | Bottom–shoes | Pair AUC | C1 AUC | C2 AUC | Accuracy |")
    print("| --- |" + " ---: |" * 7)
    for name, build in HEADS.items():
        torch.manual_seed(0)
        heads = [trained(build(maps, bags), *own, seasons) for own in zip(taught, held_out, strict=True)]
        aucs = [
            auc(chances(head, *cells.T[:2]), cells[:, 2].numpy() > 0)
            for head, cells in zip(heads, map(torch.tensor, asked.values()), strict=True)
        ]
        scores = np.array(
            [chances(head, *two) for head, two in zip(heads, combinations(whole.T, 2), strict=True)]
        )
        matches = (scores > 0.5).all(axis=0)
        figures = (
            *aucs,
            np.mean(aucs),
            auc(scores.mean(axis=0), good),
            auc(matches, good),
            np.mean(matches == good),
        )
        print(f"| {name} | " + " | ".join(f"{figure:.3f}" for figure in figures) + " |", flush=True)


if __name__ == "__main__":
    main()
