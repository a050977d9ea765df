"""A first night, a night with 1% new items, and a night of prices, through the command line.

python -m benchmarks.nightly CATALOGUE MODEL STORE. The store must not exist yet.
"""

import csv
import random
import tempfile
from pathlib import Path

import click

from benchmarks.timing import timed_refresh


@click.command()
@click.argument("catalogue", type=Path)
@click.argument("model")
@click.argument("store", type=Path)
@click.option("--every", default=1, help="Take only every nth item.")
def main(catalogue: Path, model: str, store: Path, every: int) -> None:
    assert not store.exists()
    rows = list(csv.DictReader(catalogue.read_text().splitlines()))[::every]
    nights = {
        "first": random.Random(0).sample(rows, round(0.99 * len(rows))),
        "1% new": rows,
        "prices only": [row | {"price": float(row["price"]) + 1} for row in rows],
    }
    with tempfile.TemporaryDirectory() as folder:
        for part in {Path(row["image"]).parts[0] for row in rows}:
            Path(folder, part).symlink_to(catalogue.parent.absolute() / part)
        first = None
        for name, tonight in nights.items():
            with Path(folder, "catalogue.csv").open("w", newline="") as file:
                writer = csv.DictWriter(file, list(rows[0]))
                writer.writeheader()
                writer.writerows(tonight)
            report = timed_refresh(file.name, "--store", store, "--model", model)
            first = first or report
            print(
                f"{name}: {report['wall']:.1f} s ({first['wall'] / report['wall']:.1f}x), "
                f"{report['encoded']:,} photos, "
                f"{report['scored_pairs']:,} pairs ({report['scored_pairs'] / first['scored_pairs']:.1%}), "
                f"largest sampled error {report['largest_error']}/255, {report['seconds']}",
                flush=True,
            )


if __name__ == "__main__":
    main()
