"""Progress on standard error: a bar on a terminal, and a line now and then in a log."""

import io
import sys
from typing import NoReturn

from tqdm import tqdm

SECONDS_A_LINE = 10
_LINE = "{desc}: {n_fmt} of {total_fmt}{unit} in {elapsed}, {remaining} to go"


class _Lines(io.StringIO):
    """Gives each of tqdm's redrawings a line of its own."""

    def write(self, text: str) -> int:
        if line := text.strip():
            print(line, file=sys.stderr, flush=True)
        return len(text)


def progress(title: str, total: int, unit: str) -> "tqdm[NoReturn]":
    """Work that is soon done shows nothing."""
    is_log = not sys.stderr.isatty()
    return tqdm(
        desc=title,
        total=total,
        unit=f" {unit}",
        unit_scale=total > 10**5,
        file=_Lines() if is_log else sys.stderr,
        bar_format=_LINE if is_log else None,
        delay=SECONDS_A_LINE if is_log else 1,
        mininterval=SECONDS_A_LINE if is_log else 0.1,
        miniters=1,
        disable=not total,
    )
