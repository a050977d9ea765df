"""The slots, and which of them can meet in an outfit."""

from typing import Literal, get_args

Slot = Literal["top", "bottom", "shoes", "dress", "outerwear", "bag"]
SlotPair = tuple[Slot, Slot]

SLOTS: tuple[Slot, ...] = get_args(Slot)

# Each pair is in the order of SLOTS: the first slot gives a matrix its rows, the second its columns.
SLOT_PAIRS: tuple[SlotPair, ...] = tuple(
    (first, second)
    for position, first in enumerate(SLOTS)
    for second in SLOTS[position + 1 :]
    if (first, second) not in (("top", "dress"), ("bottom", "dress"))
)

OUTFIT: tuple[Slot, Slot, Slot] = ("top", "bottom", "shoes")
OUTFIT_PAIRS: tuple[SlotPair, ...] = (("top", "bottom"), ("top", "shoes"), ("bottom", "shoes"))


def pair_name(pair: SlotPair) -> str:
    return "-".join(pair)
