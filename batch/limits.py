"""How large a catalogue one store may hold."""

from collections import Counter
from collections.abc import Sequence

from boxrec.shared.errors import BoxrecError
from boxrec.shared.items import Item
from boxrec.shared.slots import SLOT_PAIRS

MOST_ITEMS = 1_000_000
MOST_PAIRS = 100_000_000_000  # each is a byte that every server maps


def check_size(items: Sequence[Item], catalogue: str) -> None:
    counts = Counter(item.slot for item in items)
    pairs = sum(counts[first] * counts[second] for first, second in SLOT_PAIRS)
    if len(items) > MOST_ITEMS or pairs > MOST_PAIRS:
        raise BoxrecError(
            f"{catalogue} has {len(items):,} items that make {pairs:,} pairs, and a store holds at most "
            f"{MOST_ITEMS:,} items and {MOST_PAIRS:,} pairs; give each audience or market its own store"
        )
