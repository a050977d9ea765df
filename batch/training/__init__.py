"""`boxrec train`: from a catalogue and its labels to a model."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Literal

from boxrec.batch import holdout
from boxrec.batch.catalogue import Settings
from boxrec.batch.cluster import RayWorkers, run_one
from boxrec.batch.encoders import EncoderSpec
from boxrec.batch.fetching import Fetcher
from boxrec.batch.labels import read_labels
from boxrec.batch.model import Model
from boxrec.batch.photos import Photos, encode_photos
from boxrec.batch.scorers import DEFAULT_SCORER, SCORERS
from boxrec.batch.shots import shot
from boxrec.batch.training.checkpoints import remove_checkpoints
from boxrec.batch.training.lesson import Learn, Lesson, Recipe, make_lesson, make_model
from boxrec.batch.usable import photo_problems, read_usable, warn, warn_of_unlearnt
from boxrec.batch.workers import ClusterOptions
from boxrec.shared.errors import BoxrecError
from boxrec.shared.items import Item
from boxrec.shared.storage import Folder

if TYPE_CHECKING:
    from boxrec.batch.device import Device

Tuning = Literal["categories", "end-to-end"]


@dataclass(frozen=True)
class Options:
    valid: str | None = None
    scorer: str = DEFAULT_SCORER
    encoder: str | None = None  # None takes the scorer's own
    epochs: int | None = None
    tune: tuple[Tuning, ...] = ()  # the encoder, in each of these ways in turn
    tune_epochs: int = 2
    seed: int = 0
    allowed_hosts: tuple[str, ...] = ()
    settings: Settings = field(default_factory=Settings)
    cluster: ClusterOptions = field(default_factory=ClusterOptions)


@dataclass(frozen=True)
class Tune:
    """Gives the encoder's new weights, and the scorer's where it learnt too."""

    way: Tuning
    weights: bytes
    epochs: int

    def open(self, device: "Device") -> Callable[[Lesson], tuple[bytes, bytes | None]]:
        from boxrec.batch.training.tuning import TUNINGS

        return partial(TUNINGS[self.way], weights=self.weights, epochs=self.epochs, device=device)


def train(location: str, labels: Sequence[str], store: Folder, out: Folder, options: Options) -> Model:
    course = Course(location, labels, store, options)
    out.check_writable()
    spec, weights = course.pretrained()
    lesson = course.lesson(spec, weights)
    taught = [lesson]
    for way in sorted(set(options.tune)):
        weights, scorer = run_one(options.cluster, Tune(way, weights, options.tune_epochs), lesson)
        lesson = replace(course.lesson(spec.with_weights(weights), weights), learnt=scorer)
        taught.append(lesson)
    make_model(lesson, weights, run_one(options.cluster, Learn(), lesson)).save(out)
    remove_checkpoints(taught)
    return Model(out)


class Course:
    """A catalogue and its labels. What is wrong with them shows here, before any photo is encoded."""

    def __init__(self, location: str, labels: Sequence[str], store: Folder, options: Options) -> None:
        if options.scorer not in SCORERS:
            raise BoxrecError(f'there is no scorer "{options.scorer}"; choose {" or ".join(SCORERS)}')
        self._kind = SCORERS[options.scorer]
        self._recipe = Recipe(options.scorer, options.epochs or self._kind.epochs, options.seed)
        self._store = store
        self._options = options
        self._catalogue = read_usable(location, options.settings)
        self._labels = [
            read_labels(some, self._catalogue) for some in (labels, [options.valid] if options.valid else [])
        ]
        warn([problem for part in self._labels for problem in part.problems])
        training, _ = self._split(self._catalogue.items)
        if self._kind.needs_labels:
            warn_of_unlearnt(training)
        if "categories" in options.tune and len({item.category for item in self._catalogue.items} - {""}) < 2:
            raise BoxrecError(f"--tune categories needs at least two categories, and {location} has fewer")

    def pretrained(self) -> tuple[EncoderSpec, bytes]:
        from boxrec.batch.encoders.network import load_pretrained

        return load_pretrained(self._options.encoder or self._kind.encoder, "regions" in self._kind.reads)

    def lesson(self, spec: EncoderSpec, weights: bytes) -> Lesson:
        """Encodes every photo that the store lacks."""
        catalogue = self._catalogue
        shots = dict.fromkeys(map(shot, catalogue.items))
        fetcher = Fetcher(catalogue.location, self._options.allowed_hosts)
        with ExitStack() as stack:
            workers = RayWorkers(self._options.cluster, stack)
            photos = encode_photos(shots, Photos(), fetcher, spec, lambda: weights, self._store, workers)
        photo_problems(catalogue, photos)
        items = [item for item in catalogue.items if shot(item) in photos.found]
        return make_lesson(self._store, spec, self._recipe, items, photos, self._split(items))

    def _split(self, usable: Sequence[Item]) -> tuple[holdout.BySlotPair, holdout.BySlotPair]:
        items = {item.id: item for item in usable}
        pairs, valid = (
            [pair for pair in part.pairs if {pair.first, pair.second, pair.lead} <= items.keys()]
            for part in self._labels
        )
        return holdout.split(pairs, valid, items, self._recipe.seed)
