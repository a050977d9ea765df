"""How commands print their results."""

import click


def as_text(cell: str) -> str:
    """A spreadsheet would run such a cell as a formula."""
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell


def print_json(content: object) -> None:
    import msgspec

    click.echo(msgspec.json.encode(content))
