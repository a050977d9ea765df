"""Reports the rows of a catalogue that `train` and `refresh` go on without."""

import logging
from collections.abc import Collection, Sequence

from boxrec.batch.catalogue import Catalogue, Problem, Settings, read_catalogue
from boxrec.batch.catalogue.problems import by_cause
from boxrec.batch.limits import check_size
from boxrec.batch.photos import Photos
from boxrec.batch.shots import shot
from boxrec.batch.tables import at_row
from boxrec.shared.errors import BoxrecError
from boxrec.shared.slots import OUTFIT_PAIRS, pair_name

PROBLEMS_SHOWN = 30
EXAMPLES = 3  # of each cause

log = logging.getLogger(__name__)


def read_usable(location: str, settings: Settings | None = None) -> Catalogue:
    catalogue = read_catalogue(location, settings)
    _warn_by_cause(location, catalogue.problems)
    if not catalogue.items:
        raise BoxrecError(f"{location} has no usable item")
    check_size(catalogue.items, location)
    return catalogue


def photo_problems(catalogue: Catalogue, photos: Photos) -> list[Problem]:
    """Reports each item whose photo failed, and returns those with the catalogue's own problems."""
    problems = []
    for item in catalogue.items:
        if shot(item) in photos.failed:
            kept = shot(item) in photos.found
            reason = f'photo "{item.image}" cannot be read: {photos.failed[shot(item)]}'
            reason += "; its last good photo stands in" if kept else ""
            problems.append(Problem(catalogue.rows[item.id], item.id, reason, kept))
    _warn_by_cause(catalogue.location, problems)
    if not photos.found:
        raise BoxrecError(
            f"no photo of {catalogue.location} can be read; row {problems[0].row}: {problems[0].reason}"
        )
    return sorted((*catalogue.problems, *problems), key=lambda problem: problem.row)


def warn_of_unlearnt(learnt: Collection[str]) -> None:
    if missing := [pair_name(pair) for pair in OUTFIT_PAIRS if pair_name(pair) not in learnt]:
        log.warning("The model has no labels for %s pairs, so every box will be empty.", " or ".join(missing))


def _warn_by_cause(location: str, problems: Sequence[Problem]) -> None:
    messages = []
    for group in by_cause(problems):
        messages += [at_row(location, problem.row, problem.reason) for problem in group[:EXAMPLES]]
        if len(group) > EXAMPLES:
            messages[-1] += f" (and {len(group) - EXAMPLES:,} more rows like it)"
    warn(messages)


def warn(messages: Sequence[str]) -> None:
    for message in messages[:PROBLEMS_SHOWN]:
        log.warning("%s", message)
    if len(messages) > PROBLEMS_SHOWN:
        log.warning("… and %s more.", f"{len(messages) - PROBLEMS_SHOWN:,}")
