"""Commands that read a catalogue and change nothing."""

import click

from boxrec.jobs.commands import options
from boxrec.jobs.commands.output import print_json
from boxrec.shared.errors import BoxrecError


@click.command()
@click.argument("catalogue")
@options.as_json
def check(catalogue: str, as_json: bool) -> None:
    """Read a catalogue, without its photos, and list its problems."""
    from boxrec.batch.catalogue import read_catalogue
    from boxrec.jobs import reports
    from boxrec.shared.items import view

    read = read_catalogue(catalogue)
    if as_json:
        print_json({"items": [view(item, read.currency) for item in read.items], "problems": read.problems})
    else:
        click.echo(reports.catalogue(read))
    if not read.items:
        raise BoxrecError(f"{catalogue} has no usable item")


COMMANDS = [check]
