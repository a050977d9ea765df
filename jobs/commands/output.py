"""How commands print their results."""

import click


def print_json(content: object) -> None:
    import msgspec

    click.echo(msgspec.json.encode(content))
