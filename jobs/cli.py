"""The commands. Each imports what it needs when it runs, so that `--help` is instant."""

import csv
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from typing import TYPE_CHECKING, Any, TypeVar

import click

from boxrec.jobs.logs import log_to_stderr
from boxrec.shared.errors import BoxrecError

if TYPE_CHECKING:
    from boxrec.shared.storage import Folder

Command = TypeVar("Command", bound=Callable[..., None])

_BATCH_LIBRARIES = {"PIL", "ray", "safetensors", "timm", "torch", "torchvision", "tqdm", "urllib3"}


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        log_to_stderr()
        try:
            return super().invoke(ctx)
        except BoxrecError as error:
            raise click.ClickException(str(error)) from error
        except ModuleNotFoundError as error:
            if error.name not in _BATCH_LIBRARIES:
                raise
            raise click.ClickException(
                f"this command needs {error.name}; install boxrec with its [batch] extra"
            ) from error


def _folder(context: click.Context, parameter: click.Parameter, location: str) -> "Folder":
    from boxrec.shared.storage import Folder

    return Folder.at(location)


_store = click.option("--store", required=True, callback=_folder, help="A folder, or an s3:// URL.")
_as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
_port = click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True)


def _batch_options(command: Command) -> Command:
    for option in (
        click.option(
            "--wait",
            type=click.FloatRange(0),
            default=120,
            show_default=True,
            help="Seconds to wait for workers.",
        ),
        click.option("--gpus", type=click.IntRange(0), help="Wait for at least this many GPUs. 0 uses none."),
        click.option(
            "--address", envvar="RAY_ADDRESS", help="A Ray cluster. Without one, Ray runs embedded."
        ),
        click.option(
            "--allow-host",
            "allowed_hosts",
            multiple=True,
            help="An internal host that photos may come from. Repeats.",
        ),
    ):
        command = option(command)
    return command


@click.group(cls=_Commands)
@click.version_option(package_name="boxrec")
def main() -> None:
    """Recommends the box of clothes that makes the most good outfits for a budget."""


@main.command()
@click.option("--folder", default=".demo", show_default=True, help="Where the shop and its store go.")
@_port
def demo(folder: str, port: int) -> None:
    """Build a sample shop and serve it."""
    from boxrec.jobs.demo import run_demo

    run_demo(folder, port)


@main.command()
@click.argument("catalogue")
@_as_json
def check(catalogue: str, as_json: bool) -> None:
    """Read a catalogue, without its photos, and list its problems."""
    from boxrec.batch.catalogue import read_catalogue
    from boxrec.jobs import reports
    from boxrec.shared.items import view

    read = read_catalogue(catalogue)
    if as_json:
        _print_json({"items": [view(item, read.currency) for item in read.items], "problems": read.problems})
    else:
        click.echo(reports.catalogue(read))
    if not read.items:
        raise BoxrecError(f"{catalogue} has no usable item")


@main.command()
@click.argument("catalogue")
@click.option(
    "--labels", required=True, multiple=True, help="Looks, judged pairs or judged outfits. Repeats."
)
@_store
@click.option("--out", required=True, callback=_folder, help="The folder or s3:// URL for the model.")
@click.option("--valid", help="Labels to calibrate on. Without them, some are held out by style.")
@click.option("--scorer", help="towers (the default) or attention (the paper's).")
@click.option("--encoder", help="A timm model, or a folder that holds one. Each scorer has a default.")
@click.option("--epochs", type=click.IntRange(1))
@click.option("--seed", type=click.IntRange(0, 2**32), default=0, show_default=True)
@_batch_options
def train(catalogue: str, labels: tuple[str, ...], store: "Folder", out: "Folder", **given: Any) -> None:
    """Learn which items go together."""
    from boxrec.batch import training
    from boxrec.jobs import reports

    with redirect_stdout(sys.stderr):  # Ray prints its workers' logs
        model = training.train(catalogue, labels, store, out, training.Options(**_options(given)))
    click.echo(reports.model(model))


@main.command()
@click.argument("catalogue")
@_store
@click.option("--model", help="What `train` wrote. Without it, the live snapshot's model.")
@click.option("--dry-run", is_flag=True, help="Say what it would take, and change nothing.")
@click.option("--force", is_flag=True, help="Publish even if many items or matches would be lost.")
@click.option("--rebuild", is_flag=True, help="Score every pair again.")
@click.option("--keep", type=click.IntRange(2), help="Snapshots to keep for rollbacks.  [default: 7]")
@_as_json
@_batch_options
def refresh(catalogue: str, store: "Folder", dry_run: bool, as_json: bool, **given: Any) -> None:
    """Encode and score what is new, and publish a snapshot."""
    from boxrec.batch.forecast import forecast
    from boxrec.batch.night import Options
    from boxrec.batch.refresh import refresh
    from boxrec.jobs import reports

    with redirect_stdout(sys.stderr):
        result = (forecast if dry_run else refresh)(catalogue, store, Options(**_options(given)))
    if as_json:
        _print_json(result)
    else:
        click.echo(reports.refresh(result))


@main.command()
@_store
@_as_json
def status(store: "Folder", as_json: bool) -> None:
    """Describe the live snapshot and the last run."""
    from boxrec.jobs import reports
    from boxrec.shared.status import read_status

    if as_json:
        _print_json(read_status(store))
    else:
        click.echo(reports.status(read_status(store)))


@main.command()
@_store
def rollback(store: "Folder") -> None:
    """Make the previous snapshot live."""
    from boxrec.shared.release import roll_back

    click.echo(f"Snapshot {roll_back(store).snapshot} is live.")


@main.command()
@_store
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
        writer.writerow((_as_text(a), _as_text(b), f"{probability:.4g}", int(matches)))


@main.command()
@_store
@click.argument("request")
def box(store: "Folder", request: str) -> None:
    """Print the box for a JSON request file, or for standard input with "-"."""
    from boxrec.serve.recommender import Recommender, recommend
    from boxrec.serve.request import RequestError, parse_request
    from boxrec.shared.storage import read_file

    try:
        parsed = parse_request(sys.stdin.buffer.read() if request == "-" else read_file(request))
        _print_json(recommend(Recommender(store.location).shelf, parsed))
    except RequestError as error:
        raise BoxrecError(f"{request}: {error}") from error


@main.command()
@_store
@click.option("--host", default="127.0.0.1", show_default=True)
@_port
@click.option("--workers", type=click.IntRange(1, 256), default=1, show_default=True)
def serve(store: "Folder", host: str, port: int, workers: int) -> None:
    """Answer box requests over HTTP, and follow the store's new snapshots."""
    from boxrec.jobs import server

    server.serve(store, host, port, workers)


def _options(given: dict[str, Any]) -> dict[str, Any]:
    from boxrec.batch.workers import ClusterOptions

    cluster = ClusterOptions(given.pop("address"), given.pop("gpus"), given.pop("wait"))
    return {name: value for name, value in given.items() if value is not None} | {"cluster": cluster}


def _as_text(cell: str) -> str:
    """A spreadsheet would run such a cell as a formula."""
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell


def _print_json(content: object) -> None:
    import msgspec

    click.echo(msgspec.json.encode(content))
