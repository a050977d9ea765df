"""Commands that run a server."""

from typing import TYPE_CHECKING

import click

from boxrec.jobs.commands import options

if TYPE_CHECKING:
    from boxrec.shared.storage import Folder


@click.command()
@click.option("--folder", default=".demo", show_default=True, help="Where the shop and its store go.")
@options.port
def demo(folder: str, port: int) -> None:
    """Build a sample shop and serve it."""
    from boxrec.jobs.demo import run_demo

    run_demo(folder, port)


@click.command()
@options.store
@click.option("--host", default="127.0.0.1", show_default=True)
@options.port
@click.option("--workers", type=click.IntRange(1, 256), default=1, show_default=True)
def serve(store: "Folder", host: str, port: int, workers: int) -> None:
    """Answer box requests over HTTP, and follow the store's new snapshots."""
    from boxrec.jobs import server

    server.serve(store, host, port, workers)


COMMANDS = [demo, serve]
