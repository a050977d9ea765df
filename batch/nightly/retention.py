"""Removes what neither a rollback nor a server can need."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import islice

from boxrec.shared.errors import DamagedError
from boxrec.shared.features import FeatureTable
from boxrec.shared.readers import releases_being_read
from boxrec.shared.release import Release, ancestors, generation, read_release, release_name, release_numbers
from boxrec.shared.snapshot import LocalFiles
from boxrec.shared.storage import Folder

FEATURES_EVERY = 10  # releases
UNUSED_AGE = timedelta(days=30)  # a photo that left the catalogue may come back
RUNNING_AGE = timedelta(days=2)  # no run lasts this long


def tidy(files: LocalFiles, live: Release) -> None:
    kept = _remove_old(files.store, live)
    if live.number % FEATURES_EVERY == 0:
        _compact_features(files, kept)
    files.keep_only(live)


def _remove_old(store: Folder, live: Release) -> list[Release]:
    """Keeps the live release, `live.keep` − 1 of its ancestors, and every release that a server reports.

    A refresh that is still running builds on `live` or later, and names its own files with a higher
    number than that, so none of its files can be taken here.
    """
    numbers = [number for number in release_numbers(store) if number <= live.number]
    kept = {one.number: one for one in (live, *islice(ancestors(store, live.number), live.keep - 1))}
    # A server that is moving to a newer release reports its old one until it has moved.
    for number in releases_being_read(store).intersection(numbers).difference(kept):
        with suppress(DamagedError):
            kept[number] = read_release(store, number)
    for number in set(numbers).difference(kept):
        store.delete(release_name(number))

    needed = {file.name for release in kept.values() for file in release.files}
    for name in store.entries("tiles") | store.entries("items"):
        if name not in needed and generation(name) <= live.number:
            store.delete(name)
    models = {release.model for release in kept.values()}
    long_ago = datetime.now(UTC) - RUNNING_AGE
    for name, entry in store.entries("models").items():
        copied = re.match(r"models/([0-9a-f]{16})/", name)  # any other is the user's own
        if copied and copied[1] not in models and entry.modified < long_ago:
            store.delete(name)
    for subfolder in ("tiles", "items", "models", "releases"):
        store.remove_abandoned(subfolder, long_ago)
    return list(kept.values())


def _compact_features(files: LocalFiles, kept: list[Release]) -> None:
    """Drops the features and thumbnails of photos that are old and in no kept snapshot."""
    store = files.store
    in_use = {photo for release in kept for photo in files.items(release).text("photo")}
    tables = FeatureTable.all(store)
    dropped: set[str] = set()
    for table in tables:
        unused = table.unused(in_use, UNUSED_AGE)
        table.drop(unused, RUNNING_AGE)
        dropped |= unused
    for photo in dropped.difference(*(table.rows for table in tables)):
        store.delete(f"thumbnails/{photo}")
