"""Keeps a training run's progress in the store, where a rerun of the same command finds it on any node."""

import logging
import time
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

import msgspec

from boxrec.batch.progress import progress
from boxrec.batch.training.lesson import Lesson
from boxrec.shared.errors import BoxrecError, MissingError
from boxrec.shared.release import checksum
from boxrec.shared.storage import Folder

if TYPE_CHECKING:
    from boxrec.batch.scorers.fitting import Fitting

SECONDS_UNSAVED = 10
MOST_SPENT_SAVING = 0.1
ABANDONED = timedelta(days=7)
_SUFFIX = ".checkpoint"  # a line with a checksum, then safetensors

log = logging.getLogger(__name__)


def run_stage(fitting: "Fitting", lesson: Lesson, stage: str) -> None:
    name = f"{_stem(lesson)}-{stage}{_SUFFIX}"
    _restore(fitting, lesson.store, name)
    due = time.monotonic() + SECONDS_UNSAVED
    with progress("Training", (fitting.epochs - len(fitting.aucs)) * fitting.steps_an_epoch, "steps") as bar:
        while not fitting.is_done:
            for _ in fitting.epoch():
                bar.update()
            if (start := time.monotonic()) > due:
                _save(fitting, lesson.store, name)
                due = start + max(SECONDS_UNSAVED, (time.monotonic() - start) / MOST_SPENT_SAVING)
    if len(fitting.aucs) < fitting.epochs:
        log.info("Stopped after %d epochs, as the held-out labels gained no more.", len(fitting.aucs))


def remove_checkpoints(lessons: Sequence[Lesson]) -> None:
    """Those of a run that has finished, and any that nobody came back for."""
    store, stems = lessons[0].store, tuple(map(_stem, lessons))
    for name, entry in store.entries("training").items():
        is_abandoned = name.endswith(_SUFFIX) and entry.modified < datetime.now(UTC) - ABANDONED
        if name.startswith(stems) or is_abandoned:
            store.delete(name)


def _save(fitting: "Fitting", store: Folder, name: str) -> None:
    import safetensors.torch

    content = safetensors.torch.save({key: one.cpu().contiguous() for key, one in fitting.state().items()})
    try:
        store.write(name, f"{checksum(content)}\n".encode() + content)
    except BoxrecError as error:
        log.warning("Training goes on with no checkpoint: %s", error)


def _restore(fitting: "Fitting", store: Folder, name: str) -> None:
    import safetensors.torch

    try:
        expected, _, content = store.read(name).partition(b"\n")
    except MissingError:
        return
    if checksum(content).encode() == expected:
        fitting.restore(safetensors.torch.load(content))
        log.info("Going on from epoch %d of an earlier run.", len(fitting.aucs))
    else:
        log.warning("Starting afresh, since %s is damaged.", store.address(name))


def _stem(lesson: Lesson) -> str:
    """Of all that decides the weights. Prices and stock may change between two tries."""
    items = [(item.id, item.text, item.season) for item in lesson.items]
    deciding = lesson.encoder, lesson.recipe, items, lesson.photos, lesson.training, lesson.held_out
    return f"training/{checksum(msgspec.json.encode(deciding))}"
