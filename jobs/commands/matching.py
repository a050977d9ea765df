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
    from boxrec.shared.storage import Folder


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
@options.batch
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
    from boxrec.batch.labels import read_pairs
    from boxrec.batch.tables import at_row
    from boxrec.shared.snapshot import Snapshot

    asked, snapshot = read_pairs(pairs), Snapshot.live(store)
    for row, *ids in asked:
        for id in ids:
            if id not in snapshot.row_of:
                raise BoxrecError(at_row(pairs, row, f'item "{id}" is not in the live snapshot'))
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


COMMANDS = [train, evaluate, score]
