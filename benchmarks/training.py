"""Time to train `attention` to a validation AUC, against the paper's recipe (5.2), on the same features.

python -m benchmarks.training CATALOGUE LABELS VALID STORE [EPOCHS]. Both learn top-bottom pairs.
"""

import time
from dataclasses import replace

import click
import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from boxrec.batch import training
from boxrec.batch.calibration import auc
from boxrec.batch.device import Device
from boxrec.batch.scorers import fitting
from boxrec.batch.scorers.attention import L2, VSE, Attention
from boxrec.batch.training.learning import Pupil
from boxrec.shared.storage import Folder

PAIRS = ("top-bottom",)


def papers_epoch(scorer, optimiser, items, examples, device) -> None:
    """Batches of 32 pairs by the plain formula. Half are false, drawn from the same season."""
    scorer.eval()  # the paper has no dropout
    for pair, true in enumerate(examples):
        decoder, false, seasons = scorer.decoder(pair), true.second.clone(), true.seasons
        for season in seasons[false].unique():
            (same,) = torch.where(seasons[true.second] == season)
            false[same] = true.second[same[torch.randperm(len(same))]]
        for batch in torch.randperm(len(true)).split(16):
            rows = true.first[batch].repeat(2), torch.cat((true.second[batch], false[batch]))
            sides = [items.rows(some).apply(device.upload) for some in rows]
            with device.mixed_precision():
                a, b = (scorer.standard["regions"](side["regions"]) for side in sides)
                visuals, texts = (
                    (decoder.visual(a, b), decoder.visual(b, a)),
                    [decoder.text(side["words"]) for side in sides],
                )
                logits = decoder.match(visuals[0] + texts[0], visuals[1] + texts[1]).float()
            loss = binary_cross_entropy_with_logits(
                logits, (torch.arange(len(logits)) < len(batch)).to(logits)
            )
            loss += VSE * sum(
                (visual - text).square().mean() for visual, text in zip(visuals, texts, strict=True)
            )
            loss += L2 * sum(weights.square().sum() for weights in decoder.parameters())
            optimiser.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_value_(decoder.parameters(), 5)
            optimiser.step()


@click.command()
@click.argument("catalogue")
@click.argument("labels")
@click.argument("valid")
@click.argument("store", type=Folder.at)
@click.argument("epochs", default=10)
def main(catalogue: str, labels: str, valid: str, store: Folder, epochs: int) -> None:
    device = Device.best()
    course = training.Course(catalogue, [labels], store, training.Options(valid=valid, scorer="attention"))
    lesson = course.lesson(*course.pretrained())
    training_pairs, valid_pairs = (
        {pair: part[pair] for pair in PAIRS} for part in (lesson.training, lesson.held_out)
    )
    pupil = Pupil(replace(lesson, training=training_pairs, held_out=valid_pairs), device)
    items, taught, held_out = pupil.items, pupil.training, pupil.held_out
    papers = Attention(pupil.scorer.shape).to(device.place)

    def report(name: str, scorer: Attention, spent: float) -> None:
        figures = [
            auc(fitting.example_logits(scorer, pair, items, held, device).numpy(), held.good.numpy())
            for pair, held in enumerate(held_out)
        ]
        print(f"{name}: AUC {np.mean(figures):.3f} after {spent:.0f} s on {device}", flush=True)

    spent = 0.0
    for name, stage in zip(("warm-up", "attention"), pupil.scorer.stages(lesson.recipe.epochs), strict=True):
        start = time.perf_counter()
        material = fitting.Material(fitting.cached(items, stage, device), taught, held_out, 0)
        run = fitting.Fitting(pupil.scorer, stage, material, device)
        while not run.is_done:
            list(run.epoch())
        spent += time.perf_counter() - start
        report(f"boxrec, {name}", pupil.scorer, spent)

    optimiser = torch.optim.AdamW(papers.parameters(), lr=1e-3, weight_decay=0, fused=True)
    spent = 0.0
    for epoch in range(epochs):
        optimiser.param_groups[0]["lr"] = 1e-3 / 10 ** (epoch // 5)
        start = time.perf_counter()
        papers_epoch(papers, optimiser, items, taught, device)
        spent += time.perf_counter() - start
        report(f"the paper's recipe, epoch {epoch + 1}", papers, spent)


if __name__ == "__main__":
    main()
