"""What is wrong with a catalogue's rows."""

import re
from collections.abc import Iterable
from functools import cache

from msgspec import Struct


class Problem(Struct, frozen=True, gc=False, omit_defaults=True):
    row: int  # as a spreadsheet shows it
    id: str | None
    reason: str
    kept: bool = False  # the row is in the catalogue all the same


def by_cause(problems: Iterable[Problem]) -> list[list[Problem]]:
    """Groups the problems that differ only in the cells and rows that they quote, the commonest first."""
    cause = cache(lambda reason: re.sub(r'(?s)".*"|(?<=row )\d+', "", reason))
    groups: dict[str, list[Problem]] = {}
    for problem in problems:
        groups.setdefault(cause(problem.reason), []).append(problem)
    return sorted(groups.values(), key=len, reverse=True)
