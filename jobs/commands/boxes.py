"""Commands that answer a storefront's requests, without a server."""

import sys
from typing import TYPE_CHECKING

import click

from boxrec.jobs.commands import options
from boxrec.jobs.commands.output import print_json
from boxrec.shared.errors import BoxrecError

if TYPE_CHECKING:
    from boxrec.shared.storage import Folder


@click.command()
@options.store
@click.argument("request")
def box(store: "Folder", request: str) -> None:
    """Print the box for a JSON request file, or for standard input with "-"."""
    from boxrec.serve.recommender import Recommender, recommend
    from boxrec.serve.request import BoxRequest, RequestError, parse_request
    from boxrec.shared.storage import read_file

    try:
        parsed = parse_request(sys.stdin.buffer.read() if request == "-" else read_file(request), BoxRequest)
        print_json(recommend(Recommender(store.location).shelf, parsed))
    except RequestError as error:
        raise BoxrecError(f"{request}: {error}") from error


COMMANDS = [box]
