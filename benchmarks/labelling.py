"""How matching grows with labelled looks, and what strictness trades.

    python -m benchmarks.labelling curve CATALOGUE LOOKS STORE QUESTIONS...
    python -m benchmarks.labelling strictness CATALOGUE STORE QUESTIONS...

Both publish snapshots to STORE. `curve` holds its own labels out, as a shop with that many looks would.
"""

import csv
import random
import tempfile
from pathlib import Path

import click
import numpy as np

import boxrec
from benchmarks.cells import cell_requests
from boxrec.batch import training
from boxrec.batch.evaluation import Evaluation, evaluate, read_questions
from boxrec.batch.nightly import night
from boxrec.batch.nightly.refresh import refresh
from boxrec.shared.slots import OUTFIT_PAIRS, pair_name
from boxrec.shared.snapshot import Snapshot
from boxrec.shared.storage import Folder


def measured(catalogue: str, store: Folder, questions: tuple[str, ...], **options) -> Evaluation:
    refresh(catalogue, store, night.Options(force=True, **options))
    snapshot = Snapshot.live(store)
    return evaluate(snapshot, read_questions(questions, snapshot))


@click.group()
def main() -> None:
    pass


@main.command()
@click.argument("catalogue")
@click.argument("looks", type=Path)
@click.argument("store", type=Folder.at)
@click.argument("questions", nargs=-1)
@click.option("--count", "counts", multiple=True, default=(30, 100, 300, 1000))
def curve(
    catalogue: str, looks: Path, store: Folder, questions: tuple[str, ...], counts: tuple[int, ...]
) -> None:
    header, *rows = csv.reader(looks.read_text().splitlines())
    ids = sorted({look for look, _ in rows})
    random.Random(0).shuffle(ids)
    for count in counts:
        with tempfile.TemporaryDirectory() as folder:
            some, chosen = Path(folder, "looks.csv"), set(ids[:count])
            with some.open("w", newline="") as file:
                csv.writer(file).writerows([header, *(row for row in rows if row[0] in chosen)])
            training.train(catalogue, [str(some)], store, Folder.at(folder), training.Options())
            figures = measured(catalogue, store, questions, model=folder).figures
        print(
            f"| {count:,} | {figures['pair_auc'].value:.3f} | {figures['fill_in_the_blank'].value:.3f} |",
            flush=True,
        )


@main.command()
@click.argument("catalogue")
@click.argument("store", type=Folder.at)
@click.argument("questions", nargs=-1)
def strictness(catalogue: str, store: Folder, questions: tuple[str, ...]) -> None:
    print("| Strictness | True pairs kept | All pairs passing | Outfits in a box | Empty boxes |")
    for level in (0, 0.25, 0.75, 1, 0.5):
        found = measured(catalogue, store, questions, strictness=level)
        passing = np.mean([found.passing[pair_name(pair)] for pair in OUTFIT_PAIRS])
        recommender = boxrec.Recommender(store.location)
        requests = [request for cell in cell_requests(recommender.shelf, 25, 0) for request in cell]
        outfits = np.array([len(recommender.box(**request).outfits) for request in requests])
        kept, empty = found.figures["true_kept"].value, (outfits == 0).mean()
        print(f"| {level} | {kept:.0%} | {passing:.0%} | {outfits.mean():.1f} | {empty:.1%} |", flush=True)


if __name__ == "__main__":
    main()
