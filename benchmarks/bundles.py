"""`boxrec bundles`, as users run it. FOLDER is what `train` reads, with a test.csv.

    python -m benchmarks.bundles figures FOLDER [RANKER]     the mean and deviation of three seeds
    python -m benchmarks.bundles size FOLDER [OPTION…]       time and memory, at 1x and 10x the users

A further user is a copy of a real one, with a fifth of the choices swapped for those of random users.
`size` passes its options to `train`.
"""

import json
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import click
import numpy as np
import polars as pl

from benchmarks.timing import BOXREC

SEEDS = range(3)
SWAPPED = 0.2
RANKINGS = (("--user", "0"), ("--top", 20), ("--top", 10**9))


def bundles(*arguments: object) -> list[str]:
    return [*BOXREC, "bundles", *map(str, arguments)]


def cost(*arguments: object) -> str:
    start = time.perf_counter()
    with subprocess.Popen(bundles(*arguments), stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException(f"{arguments[0]} failed")
    wall, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    return f"{wall:.1f} s ({cpu:.1f} CPU s), {usage.ru_maxrss / 1024:,.0f} MB"


def multiply_users(source: Path, times: int, folder: Path) -> None:
    random = np.random.default_rng(0)
    shutil.copyfile(source / "bundle-items.csv", folder / "bundle-items.csv")
    for name in ("train.csv", "user-items.csv"):
        pairs = pl.read_csv(source / name, infer_schema=False)
        users, things, copies = *pairs, [pairs]
        for copy in range(1, times):
            own, others = np.arange(len(pairs)), random.integers(len(pairs), size=len(pairs))
            rows = np.where(random.random(len(pairs)) < SWAPPED, others, own)
            copies.append(pl.DataFrame([users + f"-{copy}", things[rows]]))
        pl.concat(copies).write_csv(folder / name)


@click.group()
def main() -> None:
    pass


@main.command()
@click.argument("folder", type=Path)
@click.argument("ranker", default="blend")
def figures(folder: Path, ranker: str) -> None:
    runs = []
    with tempfile.TemporaryDirectory() as model:
        for seed in SEEDS:
            spent = cost("train", folder, "--out", model, "--ranker", ranker, "--seed", seed)
            evaluate = bundles("evaluate", model, folder / "test.csv", "--seed", seed, "--json")
            runs.append(json.loads(subprocess.check_output(evaluate)))
            print(f"seed {seed}: trained in {spent}; {runs[-1]}", flush=True)
    for column in pl.DataFrame(runs).drop("pairs", "users"):
        print(f"{column.name}: {column.mean():.3f} ± {column.std():.3f}")


@main.command(context_settings={"ignore_unknown_options": True})
@click.argument("source", type=Path)
@click.argument("options", nargs=-1)
def size(source: Path, options: tuple[str, ...]) -> None:
    for times in (1, 10):
        with tempfile.TemporaryDirectory() as folder:
            multiply_users(source, times, Path(folder))
            print(f"{times}x, train: {cost('train', folder, '--out', folder, *options)}", flush=True)
            for asked in RANKINGS if times == 1 else RANKINGS[:-1]:
                print(f"{times}x, rank {asked[0]} {asked[1]}: {cost('rank', folder, *asked)}", flush=True)


if __name__ == "__main__":
    main()
