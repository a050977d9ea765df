"""The live snapshot's scores on judged pairs: python -m benchmarks.quality STORE PAIRS.csv"""

import csv
from collections import defaultdict
from pathlib import Path

import click
import numpy as np

from boxrec.batch.calibration import auc
from boxrec.shared.items import OUTFIT_PAIRS, pair_name
from boxrec.shared.snapshot import Snapshot
from boxrec.shared.storage import Folder


@click.command()
@click.argument("store")
@click.argument("pairs", type=Path)
def main(store: str, pairs: Path) -> None:
    snapshot = Snapshot.live(Folder.at(store))
    judged = defaultdict(list)
    for row in csv.DictReader(pairs.read_text().splitlines()):
        ids = row["item_a"], row["item_b"]
        slots = frozenset(snapshot.slots[snapshot.row_of[id]] for id in ids)
        judged[slots].append((*snapshot.score(*ids), row["label"] == "1"))
    table = {}
    for pair in OUTFIT_PAIRS:
        scores, matches, labels = np.array(judged[frozenset(pair)]).T
        passing = snapshot.release.report.match_rates[pair_name(pair)]
        table[pair_name(pair)] = [
            auc(scores, labels > 0),
            matches[labels > 0].mean(),
            passing,
            scores.mean(),
            labels.mean(),
        ]
    table["mean"] = np.mean(list(table.values()), axis=0).tolist()
    for name, figures in table.items():
        print(
            "{}: AUC {:.3f}, true kept {:.1%}, all passing {:.1%}, mean score {:.3f} for {:.3f} true".format(
                name, *figures
            )
        )


if __name__ == "__main__":
    main()
