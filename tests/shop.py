"""A shop on disk, and the ways that tests drive boxrec as its users do."""

import csv
import json
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from boxrec.batch.nightly.night import Options
from boxrec.batch.nightly.refresh import refresh
from boxrec.batch.workers import Worker
from boxrec.shared.snapshot import Snapshot
from boxrec.shared.storage import Folder

ROOT = Path(__file__).parents[1]
DATA = ROOT.parent / "shared" / "data"
BOXREC = (sys.executable, "-m", "boxrec.jobs")


@dataclass
class Shop:
    folder: Path

    def __post_init__(self):
        self.catalogue, self.store, self.model = (
            self.folder / name for name in ("catalogue.csv", "store", "model")
        )

    def rows(self):
        return list(csv.DictReader(self.catalogue.read_text().splitlines()))

    def write(self, rows):
        with self.catalogue.open("w", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)

    def copy_of(self, row, id):
        """A new item, whose photo is the row's with another backdrop."""
        shade = tuple(np.random.default_rng(list(id.encode())).integers(180, 255, 3))
        ImageOps.expand(Image.open(self.folder / row["image"]), 9, shade).save(
            self.folder / f"images/{id}.png"
        )
        return row | {"id": id, "style_id": id, "image": f"images/{id}.png"}

    def refresh(self, **options):
        return refresh(str(self.catalogue), Folder.at(self.store), Options(**options))

    def snapshot(self):
        return Snapshot.live(Folder.at(self.store))


def skip_ray(patch):
    """The same jobs, in this process. test_cluster.py runs them on Ray."""
    for module in ("nightly.refresh", "training"):
        patch.setattr(f"boxrec.batch.{module}.RayWorkers", lambda *_: Worker())


def make_encoder(folder):
    import safetensors.torch
    import timm
    import torch

    torch.manual_seed(0)
    arguments = {"img_size": 48, "patch_size": 12, "embed_dim": 32, "depth": 1, "num_heads": 2}
    network = timm.create_model("test_vit", num_classes=0, **arguments)
    safetensors.torch.save_file(network.state_dict(), folder / "model.safetensors")
    settings = {"input_size": [3, 48, 48], "mean": [0.5] * 3, "std": [0.5] * 3, "num_classes": 0}
    config = {
        "architecture": "test_vit",
        "num_classes": 0,
        "model_args": arguments,
        "pretrained_cfg": settings,
    }
    (folder / "config.json").write_text(json.dumps(config))
    return folder


def run(*arguments, succeeds=True, **options):
    done = subprocess.run(
        [*BOXREC, *map(str, arguments)], capture_output=True, text=True, timeout=400, **options
    )
    assert (done.returncode == 0) == succeeds, done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done


def all_scores(snapshot):
    """Every stored score, by the two ids."""
    ids, slots, scores = list(snapshot.row_of), np.array(snapshot.slots), {}
    for pair in snapshot.release.thresholds:
        rows, columns = (np.flatnonzero(slots == slot) for slot in pair.split("-"))
        matrix = snapshot.matrix(*pair.split("-")).between(snapshot.numbers[rows], snapshot.numbers[columns])
        scores |= {(ids[rows[i]], ids[columns[j]]): int(score) for (i, j), score in np.ndenumerate(matrix)}
    return scores


def largest_gap(one, other):
    one, other = all_scores(one), all_scores(other)
    assert one.keys() == other.keys()
    return max(abs(one[pair] - other[pair]) for pair in one)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def until(condition, seconds=120):
    """Waits for `condition()` to give something true, and returns that."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(OSError):
            if result := condition():
                return result
        time.sleep(0.05)
    raise AssertionError(f"{condition} never came true")


def ask(url, body=None):
    with urllib.request.urlopen(
        url, None if body is None else json.dumps(body).encode(), timeout=60
    ) as answer:
        return json.load(answer)


@contextmanager
def process(*command, **options):
    with subprocess.Popen(list(map(str, command)), **options) as started:
        try:
            yield started
        finally:
            started.terminate()


@contextmanager
def serving(store, *arguments, command=BOXREC, **options):
    port = free_port()
    with process(*command, "serve", "--store", store, "--port", port, *arguments, **options) as server:
        until(lambda: server.poll() is not None or ask(f"http://127.0.0.1:{port}/healthz"))
        assert server.poll() is None
        yield f"http://127.0.0.1:{port}"
