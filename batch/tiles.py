"""Carries out a plan: finds the tiles that a killed run finished, copies some, and has the rest scored."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from boxrec.batch import guards
from boxrec.batch.model import SCORER, Card
from boxrec.batch.night import Night
from boxrec.batch.plan import Plan, TileJob
from boxrec.batch.progress import progress
from boxrec.batch.workers import Workers
from boxrec.shared.matches import HEADER_BYTES
from boxrec.shared.release import Tile
from boxrec.shared.storage import Folder

if TYPE_CHECKING:
    from boxrec.batch.device import Device


@dataclass(frozen=True)
class Score:
    store: Folder
    card: Card
    weights: bytes

    def open(self, device: "Device") -> Callable[[TileJob], tuple[Tile, float]]:
        from boxrec.batch.scoring import TileScorer

        return TileScorer(self.store, self.card, self.weights, device)


def unfinished(night: Night, jobs: list[TileJob]) -> list[TileJob]:
    sizes = {name: entry.size for name, entry in night.store.entries("tiles").items()}
    return [job for job in jobs if night.options.rebuild or sizes.get(job.name) != file_size(job)]


def file_size(job: TileJob) -> int:
    return HEADER_BYTES + math.prod(job.shape)


def make_tiles(night: Night, plan: Plan, workers: Workers) -> tuple[list[Tile], int, float]:
    """The snapshot's tiles, the number of pairs that this run scored, and their largest sampled error."""
    store = night.store
    to_copy, to_score = unfinished(night, plan.to_copy), unfinished(night, plan.to_score)
    guards.check_room(store, sum(map(file_size, to_copy + to_score)))
    made = {job.name: _copy(night, job) for job in to_copy}
    pairs, largest_error = sum(job.pairs for job in to_score), 0.0
    if to_score:
        with progress("Scores", pairs, "pairs") as bar:
            for job, (tile, error) in workers.map(
                Score(store, night.model.card, night.model.read(SCORER)), to_score
            ):
                made[job.name] = tile
                largest_error = max(largest_error, error)
                bar.update(job.pairs)
    tiles = [made.get(job.name) or job.tile(store.read(job.name)) for job in plan.to_copy + plan.to_score]
    return plan.kept + tiles, pairs, largest_error


def _copy(night: Night, job: TileJob) -> Tile:
    assert night.last is not None and job.rows.before is not None and job.columns.before is not None
    matrix = night.files.matrix([tile for tile in night.last.tiles if tile.pair == job.pair], job.threshold)
    return job.write(night.store, matrix.between(job.rows.before, job.columns.before))
