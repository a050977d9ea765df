"""Progress bars, on standard error."""

import sys
from typing import NoReturn

from tqdm import tqdm


def progress(title: str, total: int, unit: str) -> "tqdm[NoReturn]":
    # A job's log gets a line now and then, not ten a second.
    interval = 0.1 if sys.stderr.isatty() else 10
    return tqdm(
        desc=title,
        total=total,
        unit=f" {unit}",
        unit_scale=total > 10**5,
        mininterval=interval,
        disable=not total,
    )
