"""What the requests that write have in common."""

from typing import Annotated

from msgspec import Meta

from boxrec.serve.request import RequestError
from boxrec.shared.money import ceil_minor, decimals, floor_minor

Id = Annotated[str, Meta(min_length=1, max_length=300, pattern=r"^[^\x00]*$")]  # SQLite ends a text at a NUL


def minor_units(amount: float, currency: str | None, field: str) -> int:
    meant = float(f"{amount:.14g}")  # a shop's own sums give such as 19.990000000000002
    if (units := floor_minor(meant, currency)) != ceil_minor(meant, currency):
        raise RequestError("invalid_field", f"{amount} has more than {decimals(currency)} decimals", field)
    return units
