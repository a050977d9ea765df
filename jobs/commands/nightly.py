"""Commands that publish and describe a store's snapshots."""

import sys
from contextlib import redirect_stdout
from typing import TYPE_CHECKING, Any

import click

from boxrec.jobs.commands import options
from boxrec.jobs.commands.output import print_json
from boxrec.shared.errors import DamagedError

if TYPE_CHECKING:
    from boxrec.shared.storage import Folder


@click.command()
@click.argument("catalogue")
@options.store
@click.option(
    "--model",
    help="What `train` wrote. Without it, the live snapshot's model, or at first the built-in stylist.",
)
@click.option("--dry-run", is_flag=True, help="Say what it would take, and change nothing.")
@click.option("--force", is_flag=True, help="Publish even if many items or matches would be lost.")
@click.option("--rebuild", is_flag=True, help="Score every pair again.")
@click.option(
    "--strictness",
    type=click.FloatRange(0, 1),
    help="From 0, for more outfits, to 1, for safer ones. Later nights keep it.  [default: 0.5]",
)
@click.option(
    "--keep",
    type=click.IntRange(2),
    help="Snapshots to keep for rollbacks, on later nights too.  [default: 7]",
)
@options.catalogue_settings
@options.as_json
@options.allowed_hosts
@options.cluster
def refresh(catalogue: str, store: "Folder", dry_run: bool, as_json: bool, **given: Any) -> None:
    """Encode and score what is new, and publish a snapshot."""
    from boxrec.batch.nightly.forecast import forecast
    from boxrec.batch.nightly.night import Options
    from boxrec.batch.nightly.refresh import refresh
    from boxrec.jobs import reports

    with redirect_stdout(sys.stderr):
        result = (forecast if dry_run else refresh)(catalogue, store, Options(**options.with_cluster(given)))
    if as_json:
        print_json(result)
    else:
        click.echo(reports.refresh(result))


@click.command()
@options.store
@options.as_json
def status(store: "Folder", as_json: bool) -> None:
    """Describe the live snapshot and the last run."""
    from boxrec.jobs import reports
    from boxrec.shared.release import check_sizes, read_release
    from boxrec.shared.status import read_status

    found = read_status(store)
    if as_json:
        print_json(found)
    else:
        click.echo(reports.status(found))
    try:
        check_sizes(store, read_release(store, found.release))
    except DamagedError as error:
        raise DamagedError(f"{error}; run boxrec refresh or boxrec rollback") from error


@click.command()
@options.store
def rollback(store: "Folder") -> None:
    """Make the previous snapshot live."""
    from boxrec.jobs import reports
    from boxrec.shared.release import roll_back

    click.echo(reports.rollback(roll_back(store)))


COMMANDS = [refresh, status, rollback]
