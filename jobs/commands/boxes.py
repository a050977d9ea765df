"""Commands that answer a storefront's requests, without a server."""

import sys
from typing import TYPE_CHECKING

import click

from boxrec.jobs.commands import options
from boxrec.jobs.commands.output import print_json
from boxrec.shared.errors import BoxrecError

if TYPE_CHECKING:
    from boxrec.shared.storage import Folder

# One for each of serve/operations.py, which is too slow to import for --help.
_PRINTS = {
    "box": "the box",
    "swap": "a box with one item swapped",
    "additions": "the best items to add to a box",
    "look": "the looks that complete an item",
    "curated": "the shop's own bundles in order for a shopper",
    "similar": "the items like an item",
    "browse": "a page of a slot's items",
    "varied": "a varied few of a slot's items",
    "lookup": "the items with given ids",
    "overview": "the shop's audiences, occasions, sizes and prices",
}


def _command(name: str, prints: str) -> click.Command:
    @click.command(name, help=f'Print {prints}.\n\nREQUEST is a JSON file, or "-" for standard input.')
    @options.store
    @click.argument("request")
    def command(store: "Folder", request: str) -> None:
        from boxrec.serve.recommender import Recommender
        from boxrec.serve.request import RequestError
        from boxrec.shared.storage import read_file

        content = sys.stdin.buffer.read() if request == "-" else read_file(request)
        try:
            print_json(Recommender(store.location).ask(name, content))
        except RequestError as error:
            raise BoxrecError(f"{request}: {error}") from error

    return command


COMMANDS = [_command(name, prints) for name, prints in _PRINTS.items()]
