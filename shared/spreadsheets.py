"""Users' text stays text in the CSV files that boxrec writes."""


def as_text(cell: str) -> str:
    """A spreadsheet would run such a cell as a formula."""
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell
