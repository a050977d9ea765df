"""Carries out a plan: finds the tiles that a killed run finished, copies some, and has the rest scored."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from boxrec.batch.model import SCORER, Card
from boxrec.batch.nightly import guards
from boxrec.batch.nightly.night import Night
from boxrec.batch.nightly.plan import Plan, TileJob
from boxrec.batch.progress import progress
from boxrec.batch.workers import Workers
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
        from boxrec.batch.nightly.scoring import TileScorer

        return TileScorer(self.store, self.card, self.weights, device)


@dataclass(frozen=True)
class Tiling:
    tiles: list[Tile]  # all of the snapshot's
    scored_pairs: int  # by this run
    largest_error: float  # of those that were sampled


def unfinished(night: Night, plan: Plan) -> tuple[dict[str, Tile], list[TileJob], list[TileJob]]:
    """The tiles that an earlier try at this release finished, by stem, and what is left to copy and score."""
    jobs = {job.stem: job for job in plan.to_copy + plan.to_score}
    finished = {}
    for name, entry in night.store.entries("tiles").items():
        job = jobs.get(name.rpartition("-")[0])
        if job and entry.size == job.size and (tile := job.tile(night.store.read(name))).file.name == name:
            finished[job.stem] = tile
    to_copy, to_score = (
        [job for job in some if job.stem not in finished] for some in (plan.to_copy, plan.to_score)
    )
    return finished, to_copy, to_score


def make_tiles(night: Night, plan: Plan, workers: Workers) -> Tiling:
    made, to_copy, to_score = unfinished(night, plan)
    guards.check_room(night.store, sum(job.size for job in to_copy + to_score))
    made |= {job.stem: _copy(night, job) for job in to_copy}
    pairs, largest_error = sum(job.pairs for job in to_score), 0.0
    if to_score:
        task = Score(night.store, night.model.card, night.model.read(SCORER))
        with progress("Scores", pairs, "pairs") as bar:
            for job, (tile, error) in workers.map(task, to_score):
                made[job.stem] = tile
                largest_error = max(largest_error, error)
                bar.update(job.pairs)
    tiles = plan.kept + [made[job.stem] for job in plan.to_copy + plan.to_score]
    return Tiling(tiles, pairs, largest_error)


def _copy(night: Night, job: TileJob) -> Tile:
    assert job.rows.before is not None
    assert job.columns.before is not None
    scores = night.previous.matrix(job.pair).between(job.rows.before, job.columns.before)
    return job.write(night.store, scores)
