"""One release, checked and mapped into memory."""

import hashlib
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property

import platformdirs

from boxrec.shared.errors import DamagedError
from boxrec.shared.item_table import ItemTable, read_items
from boxrec.shared.matches import Matrix, Numbers
from boxrec.shared.release import Release, StoredFile, Tile, generation, live_number, read_release
from boxrec.shared.slots import Slot, pair_name
from boxrec.shared.storage import Folder


class LocalFiles:
    """A store's files on this machine: the store itself, or a cache of an S3 store that workers share."""

    def __init__(self, store: Folder) -> None:
        self.store = store
        cache = os.environ.get("BOXREC_CACHE") or platformdirs.user_cache_dir("boxrec")
        key = hashlib.sha256(f"{os.environ.get('AWS_ENDPOINT_URL')} {store}".encode()).hexdigest()[:16]
        self.folder = store if store.is_local else Folder.at(f"{cache}/{key}")
        self._checked: dict[StoredFile, memoryview] = {}

    def map(self, files: list[StoredFile]) -> dict[str, memoryview]:
        """Checks each file when it is first mapped, which also brings it into memory."""
        new = [file for file in files if file not in self._checked]
        with ThreadPoolExecutor(8) as pool:
            self._checked.update(zip(new, pool.map(self._map, new), strict=True))
        return {file.name: self._checked[file] for file in files}

    def keep_only(self, release: Release) -> None:
        """Lets go of older releases' files. What is still being read stays mapped until it is not."""
        self._checked = {file: self._checked[file] for file in release.files if file in self._checked}
        if not self.store.is_local:
            kept = {file.name for file in release.files}
            for name in self.folder.entries("tiles") | self.folder.entries("items"):
                if name not in kept and generation(name) <= release.number:
                    self.folder.delete(name)

    def _map(self, file: StoredFile) -> memoryview:
        if not self.store.is_local:
            with suppress(DamagedError):
                return file.mapped(self.folder)
            content = self.store.read(file.name)
            file.check(content, self.store)
            if not self.folder.create(file.name, content):  # either another worker's copy, or a bad one
                with suppress(DamagedError):
                    return file.mapped(self.folder)
                self.folder.write(file.name, content)
        return file.mapped(self.folder)

    def items(self, release: Release) -> ItemTable:
        return read_items(self.folder, self.map(release.items))

    def matrix(self, tiles: list[Tile], threshold: int) -> Matrix:
        return Matrix(tiles, self.map([tile.file for tile in tiles]), threshold)


class Snapshot:
    def __init__(self, files: LocalFiles, release: Release) -> None:
        self.release = release
        self.items = files.items(release)
        self.numbers: Numbers = self.items.columns["number"].to_numpy().copy()
        self.slots: list[Slot] = self.items.columns["slot"].to_pylist()
        files.map(release.files)
        self._matrices = {
            pair: files.matrix([tile for tile in release.tiles if tile.pair == pair], threshold)
            for pair, threshold in release.thresholds.items()
        }

    @classmethod
    def live(cls, store: Folder) -> "Snapshot":
        return cls(LocalFiles(store), read_release(store, live_number(store)))

    @cached_property
    def row_of(self) -> dict[str, int]:
        return {id: row for row, id in enumerate(self.items.text("id"))}

    def matrix(self, first: Slot, second: Slot) -> Matrix:
        """Slots that never meet, or that the model has no labels for, score 0 and never match."""
        return self._matrices.get(pair_name((first, second)), _NEVER)

    def meets(self, one: Slot, other: Slot) -> bool:
        return self.matrix(one, other) is not _NEVER or self.matrix(other, one) is not _NEVER

    def score(self, id_a: str, id_b: str) -> tuple[float, bool]:
        """The probability that two items go together, and whether that is a match."""
        first, second = sorted((self.row_of[id_a], self.row_of[id_b]))  # rows are in order of slot
        matrix = self.matrix(self.slots[first], self.slots[second])
        score = int(matrix.between(self.numbers[first : first + 1], self.numbers[second : second + 1])[0, 0])
        return score / 255, score >= matrix.threshold


_NEVER = Matrix([], {}, threshold=255)
