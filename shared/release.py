"""The numbered manifests in `releases/`. The highest is live, and publishing creates the next."""

import logging
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any

import msgspec
import xxhash
from msgspec import Struct

from boxrec.shared.errors import BoxrecError, DamagedError, MissingError
from boxrec.shared.slots import Slot
from boxrec.shared.storage import Folder, map_file

FORMAT = 1
KEPT_SNAPSHOTS = 7

log = logging.getLogger(__name__)

Span = tuple[int, int]  # item numbers, from the first up to but not including the second


def checksum(content: bytes | memoryview) -> str:
    return xxhash.xxh3_128_hexdigest(content)


class StoredFile(Struct, frozen=True):
    name: str
    size: int
    checksum: str

    @classmethod
    def of(cls, name: str, content: bytes | memoryview) -> "StoredFile":
        return cls(name, len(content), checksum(content))

    def check(self, content: bytes | memoryview, store: Folder) -> None:
        if self.of(self.name, content) != self:
            raise DamagedError(f"{store.address(self.name)} is damaged")

    def mapped(self, local: Folder) -> memoryview:
        try:
            content = map_file(local.address(self.name))
        except FileNotFoundError as error:
            raise DamagedError(f"{local.address(self.name)} is missing") from error
        except OSError as error:
            raise BoxrecError(f"cannot read {local.address(self.name)}: {error}") from error
        self.check(content, local)
        return content


class Tile(Struct, frozen=True):
    pair: str
    rows: Span
    columns: Span
    pairs: int  # its cells less the gaps that it had when it was written
    levels: tuple[int, ...]  # how many of a sample of those have each score
    file: StoredFile


class Report(Struct, frozen=True):
    """What the refresh that made a snapshot did."""

    snapshot: str
    items: int
    slots: dict[str, int]
    encoded: int
    scored_pairs: int
    seconds: dict[str, float]
    largest_error: float  # of the sampled scores against the plain formula, in 255ths
    match_rates: dict[str, float]
    problem_count: int
    problems: list[dict[str, Any]]  # each has "row", "id" and "reason"


class Release(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    number: int
    parent: int | None  # the release that a rollback goes to
    snapshot: str  # a rollback publishes an earlier snapshot under a new number
    built: datetime
    exported: datetime  # when its catalogue was last written
    model: str
    thresholds: dict[str, int]  # the least score that matches, for each slot pair that has a matrix
    strictness: float
    own_rates: dict[str, float]  # the share of pairs that the model's own thresholds would pass
    currency: str | None
    numbers: dict[Slot, int]  # how many have been given out in each slot, gaps included
    strips: int  # refreshes that added tiles since the matrices were last whole
    items: list[StoredFile]  # the files of one Lance table, and its Arrow copy
    tiles: list[Tile]
    unreadable: dict[str, str]  # why each photo that cannot be decoded cannot, by hash
    rates: dict[str, float]  # photos encoded and pairs scored a second, as last measured
    report: Report
    keep: int = KEPT_SNAPSHOTS  # this one among them

    @property
    def files(self) -> list[StoredFile]:
        return self.items + [tile.file for tile in self.tiles]


def release_name(number: int) -> str:
    return f"releases/{number}.json"


def generation(name: str) -> float:
    """The release that a file in `tiles/` or `items/` was written for. A stranger's file is for none."""
    number = re.fullmatch(r"\w+/([0-9]+)-[0-9a-f-]{16,}\.(?:npy|arrow|lance/.+)", name)
    return int(number[1]) if number else math.inf


def release_numbers(store: Folder) -> list[int]:
    """Newest first."""
    found = (re.fullmatch(r"releases/([0-9]+)\.json", name) for name in store.entries("releases"))
    return sorted((int(match[1]) for match in found if match), reverse=True)


def live_number(store: Folder) -> int:
    for number in release_numbers(store):
        return number
    raise MissingError(f"{store} has no snapshot; publish one with boxrec refresh")


def read_release(store: Folder, number: int) -> Release:
    name = release_name(number)
    try:
        fields = msgspec.json.decode(store.read(name), type=dict[str, Any])
        version = msgspec.convert(fields.get("format"), int)
        if version > FORMAT:
            raise BoxrecError(
                f"{store.address(name)} has format {version}, and this boxrec reads up to {FORMAT}; "
                "upgrade it"
            )
        if fields.pop("checksum", None) == _checksum(fields):
            return msgspec.convert(fields, Release)
    except (msgspec.DecodeError, UnicodeDecodeError):
        pass
    raise DamagedError(f"{store.address(name)} is damaged; run boxrec refresh or boxrec rollback")


def sound_releases(store: Folder, numbers: list[int]) -> Iterator[Release]:
    for number in numbers:
        try:
            yield read_release(store, number)
        except DamagedError:
            log.warning("Passing over %s, which is damaged.", store.address(release_name(number)))


def ancestors(store: Folder, number: int) -> Iterator[Release]:
    """Where rollbacks from a release lead. A damaged manifest's parent is taken to be the one before it."""
    newest = number
    for earlier in release_numbers(store):
        if earlier <= newest and (release := next(sound_releases(store, [earlier]), None)):
            newest = release.parent or 0
            if earlier < number:
                yield release


def publish(store: Folder, release: Release) -> None:
    fields = msgspec.json.decode(msgspec.json.encode(release))
    content = msgspec.json.encode(fields | {"checksum": _checksum(fields)})
    store.flush(file.name for file in release.files if generation(file.name) == release.number)
    name, is_created = release_name(release.number), False
    # The listing catches a run so slow that retention has freed its number again.
    if all(number < release.number for number in release_numbers(store)):
        with suppress(MissingError):
            # A write to S3 whose answer was lost is sent again, and is then refused because of itself.
            is_created = store.create(name, content) or store.read(name) == content
    if not is_created:
        raise overtaken_error(store)
    store.flush([name])


def overtaken_error(store: Folder) -> BoxrecError:
    return BoxrecError(
        f"another run published to {store} while this one was working; this one changed nothing"
    )


def roll_back(store: Folder) -> Release:
    """Publishes again the live release's nearest ancestor that is whole."""
    live = live_number(store)
    for earlier in ancestors(store, live):
        try:
            check_present(store, earlier)
        except DamagedError as error:
            log.warning("Passing over snapshot %s: %s", earlier.snapshot, error)
            continue
        keep = next(sound_releases(store, [live]), earlier).keep
        release = msgspec.structs.replace(earlier, number=live + 1, keep=keep)
        publish(store, release)
        return release
    raise BoxrecError(f"{store} has no earlier snapshot to go back to")


def check_present(store: Folder, release: Release) -> None:
    """Checks sums in a folder. On S3, which checks its own, it spares the download."""
    check_sizes(store, release)
    for file in release.files if store.is_local else ():
        file.mapped(store)


def check_sizes(store: Folder, release: Release) -> None:
    entries = store.entries("tiles") | store.entries("items")
    for file in release.files:
        if file.name not in entries or entries[file.name].size != file.size:
            raise DamagedError(f"{store.address(file.name)} is missing or cut short")


def _checksum(fields: dict[str, Any]) -> str:
    return checksum(msgspec.json.encode(fields, order="sorted"))
