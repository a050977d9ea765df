"""The snapshot that a night starts from. A new store's is empty."""

import logging
from collections import Counter
from collections.abc import Sequence

from boxrec.batch.nightly.plan import Scored
from boxrec.batch.shots import Photo, Shot, shot
from boxrec.shared.errors import DamagedError, MissingError
from boxrec.shared.item_table import ItemTable, Record, Vectors
from boxrec.shared.items import Item
from boxrec.shared.matches import Matrix
from boxrec.shared.release import check_present, release_numbers, sound_releases
from boxrec.shared.slots import Slot
from boxrec.shared.snapshot import LocalFiles
from boxrec.shared.storage import Folder

log = logging.getLogger(__name__)


class Previous:
    def __init__(self, store: Folder) -> None:
        numbers = release_numbers(store)
        self.number = max(numbers, default=0)  # the live release's, even if that is damaged
        self.release = next(sound_releases(store, numbers), None)
        self.files = LocalFiles(store)
        self.items = self._read_items()
        self.shots: dict[Shot, Photo] = {}
        self._records: dict[tuple[str, Slot], Record] = {}  # by id and slot
        if self.items:
            columns = map(self.items.text, ("id", "slot", "image", "photos"))
            for id, slot, image, others, record in zip(*columns, self.items.records(), strict=True):
                self.shots[Shot(image, slot, tuple(others))] = Photo(record.photo, record.validator)
                self._records[id, slot] = record

    def is_scored_by(self, model: str) -> bool:
        """Whether its tiles are whole, and this model's."""
        if not (self.release and self.items and self.release.model == model):
            return False
        try:
            check_present(self.files.store, self.release)
        except DamagedError as error:
            log.warning("Scoring every pair again: %s", error)
            return False
        return True

    def scored(self) -> Scored:
        assert self.release
        numbers = {(id, record.inputs): record.number for (id, _), record in self._records.items()}
        return Scored(numbers, self.release.numbers, self.release.tiles, self.release.strips)

    def matrix(self, pair: str) -> Matrix:
        assert self.release
        tiles = [tile for tile in self.release.tiles if tile.pair == pair]
        return self.files.matrix(tiles, self.release.thresholds[pair])

    def vectors(self) -> dict[str, Vectors]:
        """By photo hash."""
        assert self.items
        return dict(zip(self.items.text("photo"), self.items.vectors, strict=True))

    def losses(self, kept: Sequence[Item]) -> tuple[Counter[Slot], Counter[Slot]]:
        """How many items each slot has, and how many of those are not `kept`."""
        if self.release and not self.items:  # their ids are lost, but the manifest has their counts
            had = Counter({slot: self.release.report.slots.get(slot, 0) for slot in self.release.numbers})
            return had, had - Counter(item.slot for item in kept)
        ids = {item.id for item in kept}
        lost = Counter(slot for id, slot in self._records if id not in ids)
        return Counter(slot for _, slot in self._records), lost

    def stand_ins(self, items: Sequence[Item]) -> dict[Shot, Photo]:
        """The last photo of each item, for when its address has changed and the new one fails."""
        sharing = Counter(map(shot, items))
        return {
            shot(item): Photo(record.photo, "")
            for item in items
            if (record := self._records.get((item.id, item.slot))) and sharing[shot(item)] == 1
        }

    def _read_items(self) -> ItemTable | None:
        try:
            return self.files.items(self.release) if self.release else None
        except (DamagedError, MissingError) as error:
            log.warning("Scoring every pair again: %s", error)
            return None
