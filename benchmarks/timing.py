"""What the benchmarks share. It needs only the standard library."""

import json
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

BOXREC = (sys.executable, "-m", "boxrec.jobs")


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The fastest of `repeats` runs."""
    spent = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        spent.append(time.perf_counter() - start)
    return min(spent)


def timed_refresh(*arguments: object) -> dict[str, Any]:
    """`boxrec refresh --json`, with the command's whole time as "wall"."""
    start = time.perf_counter()
    printed = subprocess.run(
        [*BOXREC, "refresh", "--json", *map(str, arguments)], stdout=subprocess.PIPE, check=True
    )
    return json.loads(printed.stdout) | {"wall": time.perf_counter() - start}
