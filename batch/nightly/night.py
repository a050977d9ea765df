"""What a refresh starts from: tonight's catalogue, the model, and the previous snapshot."""

import logging
from dataclasses import dataclass, field
from datetime import datetime

from boxrec.batch.catalogue import Catalogue, Problem, Settings
from boxrec.batch.fetching import Fetcher
from boxrec.batch.model import Model, stored_model
from boxrec.batch.nightly import guards
from boxrec.batch.nightly.plan import Entry, Plan, Scored, make_plan
from boxrec.batch.nightly.previous import Previous
from boxrec.batch.photos import Photos
from boxrec.batch.scorers import SCORERS
from boxrec.batch.shots import Shot, shot
from boxrec.batch.stylist import model as stylist
from boxrec.batch.usable import photo_problems, read_usable, warn_of_unlearnt
from boxrec.batch.workers import ClusterOptions
from boxrec.shared.errors import BoxrecError, DamagedError
from boxrec.shared.storage import Folder, split

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Options:
    model: str | None = None  # None keeps the live snapshot's
    allowed_hosts: tuple[str, ...] = ()
    settings: Settings = field(default_factory=Settings)
    force: bool = False  # publish past the guards
    rebuild: bool = False  # trust none of the previous snapshot's tiles
    strictness: float | None = None  # None keeps the live snapshot's
    keep: int | None = None  # likewise
    cluster: ClusterOptions = field(default_factory=ClusterOptions)

    def __post_init__(self) -> None:
        if self.strictness is not None and not 0 <= self.strictness <= 1:
            raise BoxrecError(f"--strictness is {self.strictness}, and must be from 0 to 1")


@dataclass(frozen=True)
class Night:
    store: Folder
    options: Options
    previous: Previous
    catalogue: Catalogue
    exported: datetime
    shots: dict[Shot, None]  # in the catalogue's order
    fetcher: Fetcher
    model: Model
    is_incremental: bool  # whether the previous snapshot's scores and vectors still hold

    @property
    def number(self) -> int:
        return self.previous.number + 1

    def known_photos(self) -> Photos:
        last = self.previous.release
        return Photos(
            found=self.previous.stand_ins(self.catalogue.items) | self.previous.shots,
            unreadable=last.unreadable if last and not self.options.rebuild else {},
        )

    def settle(self, photos: Photos) -> tuple[list[Entry], list[Problem]]:
        """The items that go into the snapshot, and every row's problem."""
        problems = photo_problems(self.catalogue, photos)
        if not self.options.force:
            guards.check_photos(self.previous, self.catalogue, photos)
        entries = [
            Entry(item.id, item.slot, photo.hash, item.text)
            for item in self.catalogue.items
            if (photo := photos.found.get(shot(item)))
        ]
        return entries, problems

    def plan(self, entries: list[Entry]) -> Plan:
        scored, card = self.previous.scored() if self.is_incremental else Scored(), self.model.card
        side = SCORERS[card.scorer].tile_side
        return make_plan(scored, entries, self.model.hash, card.pairs, side, self.number)

    def rates(self) -> dict[str, float]:
        """Photos and pairs a second, as this store last measured them with this model."""
        last = self.previous.release
        return last.rates if last and last.model == self.model.hash else {}


def read_night(location: str, store: Folder, options: Options) -> Night:
    previous = Previous(store)
    # Before the rows: if the export is replaced meanwhile, old rows must not outrank newer stock changes.
    folder, name = split(options.settings.inventory or location)
    exported = folder.entry(name).modified
    catalogue = read_usable(location, options.settings)
    if not options.force:
        guards.check_export(previous, catalogue)
    model = _model(store, previous, options)
    warn_of_unlearnt(model.card.pairs)
    return Night(
        store=store,
        options=options,
        previous=previous,
        catalogue=catalogue,
        exported=exported,
        shots=dict.fromkeys(map(shot, catalogue.items)),
        fetcher=Fetcher(location, options.allowed_hosts),
        model=model,
        is_incremental=not options.rebuild and previous.is_scored_by(model.hash),
    )


def _model(store: Folder, previous: Previous, options: Options) -> Model:
    if options.model:
        return Model(Folder.at(options.model))
    if previous.release:
        return stored_model(store, previous.release.model)
    if previous.number:
        raise DamagedError(f"every release of {store} is damaged; pass its model as --model")
    log.info("No model was given, so the built-in stylist scores this store.")
    return stylist.Draft()
