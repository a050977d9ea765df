"""Commands that read a catalogue and change nothing."""

from typing import TYPE_CHECKING

import click

from boxrec.jobs.commands import options
from boxrec.jobs.commands.output import print_json
from boxrec.shared.errors import BoxrecError

if TYPE_CHECKING:
    from boxrec.batch.catalogue import Settings


@click.command()
@click.argument("catalogue")
@options.catalogue_settings
@options.as_json
def check(catalogue: str, settings: "Settings", as_json: bool) -> None:
    """Read a catalogue, without its photos, and report what it holds and lacks."""
    from boxrec.batch.catalogue import read_catalogue
    from boxrec.jobs.checkup import checkup
    from boxrec.shared.items import view

    read = read_catalogue(catalogue, settings)
    if as_json:
        print_json({"items": [view(item, read.currency) for item in read.items], "problems": read.problems})
    else:
        click.echo(checkup(read))
    if not read.items:
        raise BoxrecError(f"{catalogue} has no usable item")


COMMANDS = [check]
