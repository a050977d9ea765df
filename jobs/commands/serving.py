"""Commands that run a server."""

import re
from typing import TYPE_CHECKING, Any

import click

from boxrec.jobs.commands import options
from boxrec.serve.settings import DEFAULTS, Settings

if TYPE_CHECKING:
    from boxrec.shared.storage import Folder


@click.command()
@click.option("--folder", default=".demo", show_default=True, help="Where the shop and its store go.")
@options.port
@click.option("--items", type=click.IntRange(60, 999), default=360, show_default=True)
def demo(folder: str, items: int, port: int) -> None:
    """Build a sample shop, and serve it with its pages."""
    from boxrec.jobs.demo import run_demo

    run_demo(folder, items, port)


def _origins(context: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> tuple[str, ...]:
    """As browsers send them."""
    origins = tuple(origin.lower().removesuffix("/") for origin in given)
    for origin in origins:
        if not re.fullmatch(r"\*|[a-z]+://[^/*, ]+", origin):
            raise click.BadParameter(f"{origin} is not an origin, such as https://shop.example.com")
    return origins


@click.command()
@options.store
@click.option("--host", default="127.0.0.1", show_default=True)
@options.port
@click.option("--workers", type=click.IntRange(1, 256), default=1, show_default=True)
@click.option(
    "--allow-origin",
    "origins",
    multiple=True,
    callback=_origins,
    help="A site whose pages may call the API. Repeats.",
)
@click.option(
    "--holdout",
    type=click.FloatRange(0, 0.5),
    default=DEFAULTS.holdout,
    show_default=True,
    help="The share of visitors who get no recommendations, to measure revenue against.",
)
@click.option(
    "--keep-days",
    type=click.IntRange(1),
    default=DEFAULTS.keep_days,
    show_default=True,
    help="When events expire.",
)
@click.option(
    "--feedback-rate",
    type=click.IntRange(0),
    default=DEFAULTS.feedback_rate,
    show_default=True,
    help="Events a minute that one address may send to one worker.",
)
@click.option("--access-log", is_flag=True, help="Log every request.")
def serve(store: "Folder", host: str, port: int, workers: int, **settings: Any) -> None:
    """Serve the API and the pages, and follow the store's new snapshots."""
    from boxrec.jobs import server

    server.serve(store, host, port, workers, Settings(**settings))


COMMANDS = [demo, serve]
