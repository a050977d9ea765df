"""Reasons not to start a refresh, or not to publish it."""

import shutil
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from boxrec.batch.catalogue import Catalogue
from boxrec.batch.nightly.previous import Previous
from boxrec.batch.photos import Photos
from boxrec.batch.shots import shot
from boxrec.shared.errors import BoxrecError
from boxrec.shared.slots import OUTFIT_PAIRS, Slot, pair_name
from boxrec.shared.storage import Folder

MOST_LOST = 0.3
MOST_LOST_OF_A_SLOT = 0.8
MOST_SOLD_OUT = 0.9
LEAST_RATE_KEPT = 1 / 3
LEAST_RATE_MEANT = 0.15
# Below these counts a share is noise.
FEW_ITEMS = 10
FEW_PAIRS = 400

_OUTFIT_PAIRS = {pair_name(pair) for pair in OUTFIT_PAIRS}


class GuardError(BoxrecError):
    def __init__(self, reason: str) -> None:
        super().__init__(f"not published: {reason}. The live snapshot stays. If this is meant, pass --force")


def check_room(store: Folder, needed: int) -> None:
    if store.is_local:
        path = Path(store.location)
        free = shutil.disk_usage(next(part for part in (path, *path.parents) if part.exists())).free
        if needed > free:
            raise BoxrecError(f"no space left for {store}: it needs {needed:,} more bytes, and has {free:,}")


def check_export(previous: Previous, catalogue: Catalogue) -> None:
    _check_losses(*previous.losses(catalogue.items), f"are not usable in {catalogue.location}")
    before = previous.items.count_in_stock() if previous.items else 0
    after = sum(item.in_stock for item in catalogue.items)
    if before >= FEW_ITEMS and before - after > MOST_SOLD_OUT * before:
        raise GuardError(f"the items in stock would fall from {before:,} to {after:,}")
    currency = previous.release.currency if previous.release else None
    if currency and catalogue.currency not in (currency, None):
        raise GuardError(f"the currency would change from {currency} to {catalogue.currency}")


def check_photos(previous: Previous, catalogue: Catalogue, photos: Photos) -> None:
    read = [item for item in catalogue.items if shot(item) not in photos.failed]
    failure = next((f" ({one.image}: {reason})" for one, reason in photos.failed.items()), "")
    _check_losses(*previous.losses(read), f"are gone or have a photo that cannot be read{failure}")


def _check_losses(had: Counter[Slot], lost: Counter[Slot], cause: str) -> None:
    if lost.total() > MOST_LOST * had.total():
        raise GuardError(f"{lost.total():,} of the {had.total():,} live items {cause}")
    for slot, count in lost.items():
        if had[slot] >= FEW_ITEMS and count > MOST_LOST_OF_A_SLOT * had[slot]:
            raise GuardError(f"{count:,} of the {had[slot]:,} live items in the slot {slot} {cause}")


def check_match_rates(
    before: Mapping[str, float], now: Mapping[str, float], meant: Mapping[str, float]
) -> None:
    """`meant` is what passed in training. A better model may pass fewer pairs than the last one did."""
    for pair, rate in before.items():
        expected = min(rate, max(meant.get(pair, 1), LEAST_RATE_MEANT))
        # A model that has not learnt a slot pair matches nothing in it, which only stops boxes for these.
        if (pair in now or pair in _OUTFIT_PAIRS) and now.get(pair, 0) < LEAST_RATE_KEPT * expected:
            raise GuardError(f"the {pair} match rate would fall from {rate:.1%} to {now.get(pair, 0):.1%}")
