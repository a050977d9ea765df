"""`boxrec train`: from a catalogue and its labels to a model."""

import random
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from boxrec.batch import holdout
from boxrec.batch.catalogue import Catalogue, Settings
from boxrec.batch.cluster import RayWorkers
from boxrec.batch.encoders import EncoderSpec
from boxrec.batch.fetching import Fetcher
from boxrec.batch.labels import read_labels
from boxrec.batch.model import ENCODER, RETRIEVAL, SCORER, Card, Model, PairCard
from boxrec.batch.photos import Photos, encode_photos
from boxrec.batch.scorers import DEFAULT_SCORER, SCORERS, Shape
from boxrec.batch.shots import shot
from boxrec.batch.usable import photo_problems, read_usable, warn, warn_of_unlearnt
from boxrec.batch.vectors import fit_projection
from boxrec.batch.votes import LabelledPair
from boxrec.batch.workers import ClusterOptions, Worker, Workers
from boxrec.shared.errors import BoxrecError
from boxrec.shared.features import FeatureTable
from boxrec.shared.items import SLOTS, Item
from boxrec.shared.release import StoredFile
from boxrec.shared.storage import Folder

if TYPE_CHECKING:
    from boxrec.batch.device import Device

SAMPLE_A_SLOT = 300  # items whose pairs stand for all pairs when a threshold is chosen
PROJECTION_SAMPLE = 8000


@dataclass(frozen=True)
class Options:
    valid: str | None = None
    scorer: str = DEFAULT_SCORER
    encoder: str | None = None  # None takes the scorer's own
    epochs: int | None = None
    seed: int = 0
    allowed_hosts: tuple[str, ...] = ()
    settings: Settings = field(default_factory=Settings)
    cluster: ClusterOptions = field(default_factory=ClusterOptions)


@dataclass(frozen=True)
class Lesson:
    """All that a worker needs to train, once the photos are encoded."""

    store: Folder
    encoder: str
    scorer: str
    epochs: int
    seed: int
    items: list[Item]
    photos: list[str]  # each item's
    training: holdout.BySlotPair
    held_out: holdout.BySlotPair
    samples: dict[str, list[str]]  # ids by slot


@dataclass(frozen=True)
class Learnt:
    weights: bytes
    pairs: dict[str, PairCard]
    shape: Shape
    vocabulary: tuple[str, ...]


class Learn:
    def open(self, device: "Device") -> Callable[[Lesson], Learnt]:
        from boxrec.batch.learning import learn

        return partial(learn, device=device)


def train(location: str, labels: Sequence[str], store: Folder, out: Folder, options: Options) -> Model:
    with ExitStack() as stack:
        cluster = RayWorkers(options.cluster, stack)
        lesson, spec, encoder_weights = prepare_lesson(location, labels, store, options, cluster, out)
        workers: Workers = cluster
        if options.cluster.address is None:
            stack.close()  # one job gains nothing from an embedded Ray
            workers = Worker(gpu=options.cluster.gpus != 0)
        ((_, learnt),) = workers.map(Learn(), [lesson])
    table = FeatureTable(store, spec.hash)
    some = random.Random(options.seed).sample(lesson.photos, min(PROJECTION_SAMPLE, len(lesson.photos)))
    files = {ENCODER: encoder_weights, SCORER: learnt.weights, RETRIEVAL: fit_projection(table, some)}
    card = Card(
        scorer=options.scorer,
        encoder=spec,
        pairs=learnt.pairs,
        sizes=learnt.shape.sizes,
        widths=learnt.shape.widths,
        photo_bytes=table.photo_bytes,
        vocabulary=learnt.vocabulary,
        files=tuple(StoredFile.of(name, content) for name, content in files.items()),
    )
    return Model.save(out, card, files)


def prepare_lesson(
    location: str, labels: Sequence[str], store: Folder, options: Options, workers: Workers, out: Folder
) -> tuple[Lesson, EncoderSpec, bytes]:
    if options.scorer not in SCORERS:
        raise BoxrecError(f'there is no scorer "{options.scorer}"; choose {" or ".join(SCORERS)}')
    kind = SCORERS[options.scorer]
    catalogue = read_usable(location, options.settings)
    pairs, valid = _read(labels, catalogue), _read([options.valid] if options.valid else [], catalogue)
    # Both fail now if they are going to, not after every photo has been encoded.
    warn_of_unlearnt(
        holdout.split(pairs, valid, {item.id: item for item in catalogue.items}, options.seed)[0]
    )
    out.check_writable()

    from boxrec.batch.encoders.network import load_pretrained

    spec, weights = load_pretrained(options.encoder or kind.encoder, regions="regions" in kind.reads)
    shots = dict.fromkeys(map(shot, catalogue.items))
    fetcher = Fetcher(location, options.allowed_hosts)
    photos = encode_photos(shots, Photos(), fetcher, spec, lambda: weights, store, workers)
    photo_problems(catalogue, photos)

    items = {item.id: item for item in catalogue.items if shot(item) in photos.found}
    pairs, valid = (
        [pair for pair in part if {pair.first, pair.second, pair.lead} <= items.keys()]
        for part in (pairs, valid)
    )
    training, held_out = holdout.split(pairs, valid, items, options.seed)
    shuffled = random.Random(options.seed).sample(sorted(items), len(items))
    samples: dict[str, list[str]] = {
        slot: [id for id in shuffled if items[id].slot == slot][:SAMPLE_A_SLOT] for slot in SLOTS
    }
    needed = {id for pair in pairs + valid for id in (pair.first, pair.second)}.union(*samples.values())
    used = [items[id] for id in sorted(needed)]
    lesson = Lesson(
        store=store,
        encoder=spec.hash,
        scorer=options.scorer,
        epochs=options.epochs or kind.epochs,
        seed=options.seed,
        items=used,
        photos=[photos.found[shot(item)].hash for item in used],
        training=training,
        held_out=held_out,
        samples=samples,
    )
    return lesson, spec, weights


def _read(locations: Sequence[str], catalogue: Catalogue) -> list[LabelledPair]:
    labels = read_labels(locations, catalogue)
    warn(labels.problems)
    return list(labels.pairs)
