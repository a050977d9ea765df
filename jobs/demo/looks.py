"""The sample shop's made-up taste, and the looks that follow from it."""

from random import Random

from boxrec.jobs.demo.garments import COLOURS, Garment
from boxrec.shared.slots import Slot

RULES = """\
1. Colour: they are of one colour family, or at least one is neutral.
2. Pattern: at least one is plain.
3. Formality: a casual item is never worn with a formal one. An item with no occasion suits both."""

_OUTFITS: tuple[tuple[Slot, ...], ...] = (("top", "bottom", "shoes"), ("dress", "shoes"))
_LAYERS: tuple[Slot, ...] = ("outerwear", "bag")
_LOOKS_AN_ITEM = 3
_TRIES_AN_ITEM = 20


def go_together(first: Garment, second: Garment) -> bool:
    """Whether two garments keep the RULES."""
    families = {COLOURS[first.colour].family, COLOURS[second.colour].family}
    return (
        len(families - {"neutral"}) <= 1
        and "plain" in (first.pattern, second.pattern)
        and {first.line.occasion, second.line.occasion} != {"casual", "formal"}
    )


def make_looks(garments: list[Garment], seed: int) -> list[list[Garment]]:
    """Builds up to three new looks around each garment."""
    random = Random(seed)
    racks: dict[Slot, list[Garment]] = {}
    for garment in garments:
        racks.setdefault(garment.slot, []).append(garment)
    looks: dict[frozenset[str], list[Garment]] = {}
    for garment in garments:
        goal = len(looks) + _LOOKS_AN_ITEM
        for _ in range(_TRIES_AN_ITEM):
            if look := _look_around(garment, racks, random):
                looks.setdefault(frozenset(worn.id for worn in look), look)
            if len(looks) == goal:
                break
    return list(looks.values())


def _look_around(garment: Garment, racks: dict[Slot, list[Garment]], random: Random) -> list[Garment] | None:
    outfit = random.choice([slots for slots in _OUTFITS if garment.slot in slots + _LAYERS])
    layers = [slot for slot in _LAYERS if random.random() < 0.25]
    look = [garment]
    for slot in (*outfit, *layers):
        if slot != garment.slot:
            choices = [other for other in racks.get(slot, []) if all(_joins(other, worn) for worn in look)]
            if not choices:
                return None
            look.append(random.choice(choices))
    return look


def _joins(first: Garment, second: Garment) -> bool:
    return {first.line.gender, second.line.gender} != {"men", "women"} and go_together(first, second)
