"""What a refresh starts from: tonight's catalogue, the model, and the last snapshot."""

import logging
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from boxrec.batch import guards, strictness
from boxrec.batch.catalogue import Problem, Settings
from boxrec.batch.fetching import Fetcher
from boxrec.batch.model import Model, stored_model
from boxrec.batch.photos import Photos
from boxrec.batch.plan import Entry, Plan, Scored, make_plan
from boxrec.batch.retention import KEPT_SNAPSHOTS
from boxrec.batch.scorers import SCORERS
from boxrec.batch.shots import Photo, Shot, shot
from boxrec.batch.stylist import model as stylist
from boxrec.batch.usable import photo_problems, read_usable, warn_of_unlearnt
from boxrec.batch.workers import ClusterOptions
from boxrec.shared.errors import DamagedError, MissingError
from boxrec.shared.item_table import ItemTable, Vectors
from boxrec.shared.release import Report, Tile, check_present, release_numbers, sound_releases
from boxrec.shared.snapshot import LocalFiles
from boxrec.shared.storage import Folder, split

LEAST_TIMED = {"encode": 500, "score": 1_000_000}  # with less work, start-up hides the rate

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Options:
    model: str | None = None  # None keeps the live snapshot's
    allowed_hosts: tuple[str, ...] = ()
    settings: Settings = field(default_factory=Settings)
    force: bool = False  # publish past the guards
    rebuild: bool = False  # trust none of the last snapshot's tiles
    strictness: float | None = None  # None keeps the live snapshot's
    keep: int = KEPT_SNAPSHOTS
    cluster: ClusterOptions = field(default_factory=ClusterOptions)


class Night:
    def __init__(self, catalogue: str, store: Folder, options: Options) -> None:
        self.store = store
        self.options = options
        numbers = release_numbers(store)
        self.number = max(numbers, default=0) + 1
        self.last = next(sound_releases(store, numbers), None)
        self.catalogue = read_usable(catalogue, options.settings)
        folder, name = split(options.settings.inventory or catalogue)  # the file that tells the stock
        self.exported = folder.entry(name).modified
        self.shots = dict.fromkeys(map(shot, self.catalogue.items))
        self.fetcher = Fetcher(catalogue, options.allowed_hosts)
        self.brings_model = bool(options.model) or self.last is None
        self.model = self._model()
        warn_of_unlearnt(self.model.card.pairs)
        usual = self.last.strictness if self.last else strictness.DEFAULT
        self.strictness = usual if options.strictness is None else options.strictness

        self.files = LocalFiles(store)
        self._items = self._last_items()
        self._records = self._items.records() if self._items else []
        self._live = dict(zip(self._column("id"), self._column("slot"), strict=True))
        self.builds_on_last = self._can_build_on_last()
        last_shots = self._last_shots()
        self.new_shots = len(self.shots.keys() - last_shots.keys())
        self.last_photos = Photos(
            found=self._stand_ins() | last_shots,
            unreadable=self.last.unreadable if self.last and not options.rebuild else {},
        )
        if self._items and not options.force:
            guards.check_losses(self._live, self.catalogue.rows, f"are not usable in {catalogue}")
            in_stock = sum(item.in_stock for item in self.catalogue.items)
            guards.check_stock(self._items.count_in_stock(), in_stock)

    def settle(self, photos: Photos) -> tuple[list[Entry], list[Problem]]:
        """The items that go into the snapshot, and every row's problem."""
        problems = photo_problems(self.catalogue, photos)
        if not self.options.force:
            read = {item.id for item in self.catalogue.items if shot(item) not in photos.failed}
            failure = next((f" ({one.image}: {reason})" for one, reason in photos.failed.items()), "")
            guards.check_losses(self._live, read, f"are gone or have a photo that cannot be read{failure}")
        entries = [
            Entry(item.id, item.slot, photos.found[shot(item)].hash, item.text)
            for item in self.catalogue.items
            if shot(item) in photos.found
        ]
        return entries, problems

    def finish_model(self, photos: Photos) -> None:
        """The built-in stylist needs the catalogue's features."""
        if not (self.options.model or self.last):
            self.model = stylist.fitted(self.model, self.store, self.catalogue.items, photos)

    def plan(self, entries: list[Entry]) -> Plan:
        scored = Scored()
        if self.last and self.builds_on_last:
            numbers = {
                (id, record.inputs): record.number
                for id, record in zip(self._live, self._records, strict=True)
            }
            scored = Scored(numbers, self.last.numbers, self.last.tiles, self.last.strips)
        side = SCORERS[self.model.card.scorer].tile_side
        return make_plan(scored, entries, self.model.hash, self.model.card.pairs, side, self.number)

    def settle_matches(self, tiles: list[Tile]) -> tuple[dict[str, int], dict[str, float]]:
        """Tonight's thresholds, and the match rates at the model's own, which would show a collapse."""
        cards, last = self.model.card.pairs, self.last
        own = {pair: card.threshold for pair, card in cards.items()}
        if last and not self.options.force:
            meant = {pair: card.passing for pair, card in cards.items()}
            guards.check_match_rates(last.own_rates, strictness.match_rates(tiles, own), meant)
        is_same = last and (last.model, last.strictness) == (self.model.hash, self.strictness)
        return (
            strictness.thresholds(tiles, cards, self.strictness, last.thresholds if last and is_same else {}),
            strictness.match_rates(tiles, own, guards.FEW_PAIRS),
        )

    def last_vectors(self) -> dict[str, Vectors]:
        """By photo hash."""
        if not (self._items and self.builds_on_last):
            return {}
        return dict(zip((record.photo for record in self._records), self._items.vectors, strict=True))

    def rates(self, report: Report | None = None) -> dict[str, float]:
        """Photos and pairs a second, from the latest run of this model that had enough of each to tell."""
        rates = dict(self.last.rates) if self.last and self.last.model == self.model.hash else {}
        work = {"encode": report.encoded, "score": report.scored_pairs} if report else {}
        for stage, count in work.items():
            if report and count >= LEAST_TIMED[stage]:
                rates[stage] = round(count / report.seconds[stage], 1)
        return rates

    def _stand_ins(self) -> dict[Shot, Photo]:
        """The last photo of each item, for when its address has changed and the new one fails."""
        hashes = dict(zip(self._live.items(), (record.photo for record in self._records), strict=True))
        sharing = Counter(map(shot, self.catalogue.items))
        return {
            shot(item): Photo(hashes[item.id, item.slot], "")
            for item in self.catalogue.items
            if (item.id, item.slot) in hashes and sharing[shot(item)] == 1
        }

    def _last_shots(self) -> dict[Shot, Photo]:
        shots = map(Shot, self._column("image"), self._live.values(), map(tuple, self._column("photos")))
        return dict(zip(shots, (Photo(each.photo, each.validator) for each in self._records), strict=True))

    def _model(self) -> Model:
        if self.options.model:
            return Model(Folder.at(self.options.model))
        if self.last is None and self.number > 1:
            raise DamagedError(f"every release of {self.store} is damaged; pass its model as --model")
        if self.last is None:
            log.info("No model was given, so the built-in stylist scores this store.")
            return stylist.draft()
        return stored_model(self.store, self.last.model)

    def _last_items(self) -> ItemTable | None:
        try:
            return self.files.items(self.last) if self.last else None
        except (DamagedError, MissingError) as error:
            log.warning("Building afresh, with no guard against lost items: %s", error)
            return None

    def _can_build_on_last(self) -> bool:
        if not (self.last and self._items) or self.options.rebuild or self.last.model != self.model.hash:
            return False
        try:
            check_present(self.store, self.last)
        except DamagedError as error:
            log.warning("Scoring every pair again: %s", error)
            return False
        return True

    def _column(self, name: str) -> list[Any]:
        return self._items.text(name) if self._items else []
