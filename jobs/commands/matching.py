"""Commands that learn and show which items go together."""

import csv
import sys
from contextlib import redirect_stdout
from typing import TYPE_CHECKING, Any

import click

from boxrec.jobs.commands import options
from boxrec.jobs.commands.output import print_json
from boxrec.shared.errors import BoxrecError
from boxrec.shared.spreadsheets import as_text

if TYPE_CHECKING:
    from boxrec.shared.snapshot import Snapshot
    from boxrec.shared.storage import Folder

MOST_DRAWN = 120  # pairs on one sheet


@click.command()
@click.argument("catalogue")
@click.option(
    "--labels", required=True, multiple=True, help="Looks, judged pairs, judged outfits or orders. Repeats."
)
@options.store
@click.option("--out", required=True, callback=options.folder, help="The folder or s3:// URL for the model.")
@click.option("--valid", help="Labels to calibrate on. Without them, some are held out by style.")
@click.option("--scorer", help="towers (the default) or attention (the paper's).")
@click.option("--encoder", help="A timm model, or a folder that holds one. Each scorer has a default.")
@click.option("--epochs", type=click.IntRange(1), help="At most. Each scorer has a default.")
@click.option(
    "--tune",
    type=click.Choice(["categories", "end-to-end"]),
    multiple=True,
    help="Fine-tune the encoder too, which wants a GPU. Repeats.",
)
@click.option("--tune-epochs", type=click.IntRange(1), default=2, show_default=True)
@click.option("--seed", type=click.IntRange(0, 2**32), default=0, show_default=True)
@options.catalogue_settings
@options.allowed_hosts
@options.cluster
def train(catalogue: str, labels: tuple[str, ...], store: "Folder", out: "Folder", **given: Any) -> None:
    """Learn which items go together."""
    from boxrec.batch import training
    from boxrec.jobs import reports

    with redirect_stdout(sys.stderr):  # Ray prints its workers' logs
        model = training.train(catalogue, labels, store, out, training.Options(**options.with_cluster(given)))
    click.echo(reports.model(model))


@click.command()
@options.store
@click.argument("pairs")
def score(store: "Folder", pairs: str) -> None:
    """Score the pairs of a CSV file with the columns item_a and item_b."""
    from boxrec.shared.snapshot import Snapshot

    snapshot = Snapshot.live(store)
    asked = _known_pairs(pairs, snapshot)
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(("item_a", "item_b", "score", "match"))
    for _, a, b in asked:
        probability, matches = snapshot.score(a, b)
        writer.writerow((as_text(a), as_text(b), f"{probability:.4g}", int(matches)))


@click.command()
@options.store
@click.argument("questions", nargs=-1, required=True)
@click.option("--html", help="Also write a report with pictures to this file.")
@options.as_json
def evaluate(store: "Folder", questions: tuple[str, ...], html: str | None, as_json: bool) -> None:
    """Measure the live snapshot on judged pairs, judged outfits, blanks to fill, or looks."""
    from boxrec.batch import evaluation
    from boxrec.jobs import reports
    from boxrec.shared.snapshot import Snapshot
    from boxrec.shared.storage import split

    snapshot = Snapshot.live(store)
    asked = evaluation.read_questions(questions, snapshot)
    found = evaluation.evaluate(snapshot, asked)
    if html:
        folder, name = split(html)
        folder.write(name, evaluation.report_page(found, asked, snapshot, store).encode())
    if as_json:
        print_json(found)
    else:
        click.echo(reports.evaluation(found))


@click.command()
@options.store
@click.argument("pairs")
@click.option("--out", required=True, help="The PNG file to write.")
def attention(store: "Folder", pairs: str, out: str) -> None:
    """Draw where an attention model looked, for a CSV file with the columns item_a and item_b."""
    from boxrec.batch.tables import at_row
    from boxrec.shared.snapshot import Snapshot
    from boxrec.shared.storage import split

    snapshot = Snapshot.live(store)
    asked = _known_pairs(pairs, snapshot)
    if not 0 < len(asked) <= MOST_DRAWN:
        raise BoxrecError(f"{pairs} has {len(asked):,} pairs, and a sheet holds from 1 to {MOST_DRAWN}")
    for row, *ids in asked:
        one, other = (snapshot.slots[snapshot.row_of[id]] for id in ids)
        if not snapshot.meets(one, other):
            raise BoxrecError(at_row(pairs, row, f"the live model never scores {one} with {other}"))

    from boxrec.batch.gaze import draw_gaze

    folder, name = split(out)
    folder.write(name, draw_gaze(store, snapshot, [(a, b) for _, a, b in asked]))
    click.echo(f"Wrote {out}.")


def _known_pairs(location: str, snapshot: "Snapshot") -> list[tuple[int, str, str]]:
    from boxrec.batch.labels import read_pairs
    from boxrec.batch.tables import at_row

    pairs = read_pairs(location)
    for row, *ids in pairs:
        for id in ids:
            if id not in snapshot.row_of:
                raise BoxrecError(at_row(location, row, f'item "{id}" is not in the live snapshot'))
    return pairs


COMMANDS = [train, evaluate, score, attention]
