"""Commands that learn which bundles a user will like."""

import sys
import tempfile
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from boxrec.jobs.commands import options
from boxrec.jobs.commands.output import print_json

if TYPE_CHECKING:
    from boxrec.shared.storage import Folder

_model = click.argument("model", callback=options.folder)
_seed = click.option("--seed", type=click.IntRange(0, 2**32), default=0, show_default=True)


@click.group()
def bundles() -> None:
    """Rank bundles for users, from the bundles and items that they chose."""


@bundles.command()
@click.argument("folder", callback=options.folder)
@click.option("--out", required=True, callback=options.folder, help="The folder or s3:// URL for the model.")
@click.option("--ranker", help="blend (the default) or dam (the paper's).")
@click.option("--epochs", type=click.IntRange(1), help="At most. Each ranker has a default.")
@_seed
@options.cluster
def train(folder: "Folder", out: "Folder", **given: Any) -> None:
    """Learn from a folder with bundle-items.csv, user-items.csv, train.csv and perhaps valid.csv."""
    from boxrec.batch.bundles import training

    with redirect_stdout(sys.stderr):  # Ray prints its workers' logs
        model = training.train(folder, out, training.Options(**options.with_cluster(given)))
    users, listed = len(model.choices.users), len(model.choices.bundles)
    click.echo(f"Wrote the {model.ranker} ranker, for {users:,} users and {listed:,} bundles, to {out}.")


@bundles.command()
@_model
@click.option("--top", type=click.IntRange(1), default=20, show_default=True, help="Bundles for each user.")
@click.option("--user", "users", multiple=True, help="Only this user, who may be a new one. Repeats.")
@click.option("--out", help="A file or s3:// URL to write, in place of standard output.")
def rank(model: "Folder", top: int, users: tuple[str, ...], out: str | None) -> None:
    """Print each user's best bundles as CSV, leaving out those in train.csv."""
    from boxrec.batch.bundles.listing import listed
    from boxrec.batch.bundles.model import BundleModel
    from boxrec.shared.storage import split

    blocks = listed(BundleModel.load(model), top, users)
    if out is None:
        for block in blocks:
            click.echo(block, nl=False)
        return
    folder, name = split(out)
    folder.check_writable()
    with tempfile.NamedTemporaryFile() as file:
        file.writelines(blocks)
        file.flush()
        folder.write(name, Path(file.name))


@bundles.command()
@_model
@click.argument("pairs")
@_seed
@options.as_json
def evaluate(model: "Folder", pairs: str, seed: int, as_json: bool) -> None:
    """Measure a ranker by both protocols, on a file with the columns user_id and bundle_id."""
    from boxrec.batch.bundles import evaluation
    from boxrec.batch.bundles.model import BundleModel

    found = evaluation.evaluate(BundleModel.load(model), pairs, seed)
    if as_json:
        print_json(found)
    else:
        click.echo(
            f"Leave one out: Recall@5 {found.recall_at_5:.3f}, MAP@5 {found.map_at_5:.3f}\n"
            f"Full ranking: Recall@20 {found.recall_at_20:.3f}, NDCG@20 {found.ndcg_at_20:.3f}\n"
            f"From {found.pairs:,} pairs of {found.users:,} users."
        )


COMMANDS = [bundles]
