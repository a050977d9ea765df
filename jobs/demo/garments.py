"""Invents what the sample shop sells."""

from collections.abc import Iterator
from itertools import cycle, islice
from random import Random
from typing import NamedTuple

from boxrec.shared.slots import Slot


class Colour(NamedTuple):
    family: str
    rgb: str


class Line(NamedTuple):
    """A kind of garment, of which the shop has several styles."""

    category: str
    gender: str
    occasion: str  # empty where it suits any
    euros: int  # a typical price
    colours: tuple[str, ...]
    patterns: tuple[str, ...] = ()


class Garment(NamedTuple):
    id: str
    style: str
    slot: Slot
    line: Line
    name: str
    colour: str
    pattern: str
    cents: int
    cut: tuple[float, float]  # how wide and how tall it is drawn


_PALETTE = {
    "neutral": {"white": "#f3f0e9", "grey": "#9a9ca1", "black": "#2c2c31"},
    "earth": {"sand": "#d9c3a0", "tan": "#b07d4f", "olive": "#70744a", "rust": "#b05a39"},
    "blue": {"sky": "#a9c5e0", "indigo": "#4a6694", "navy": "#27365a", "teal": "#33707a"},
    "berry": {"blush": "#e8bbbb", "rose": "#c57888", "plum": "#684266", "burgundy": "#782b3c"},
}
COLOURS = {name: Colour(family, rgb) for family, shades in _PALETTE.items() for name, rgb in shades.items()}

_ANY = tuple(COLOURS)
_DENIM = ("black", "indigo", "sky", "navy")
_SUITING = ("grey", "black", "navy", "indigo", "sand", "olive", "burgundy", "plum")
_LEATHER = ("black", "tan", "sand", "rust", "navy", "burgundy")

# The first three lines of tops, bottoms and shoes dress both genders for both occasions.
_ESSENTIALS = 3
_LINES: dict[Slot, list[Line]] = {
    "top": [
        Line("Shirt", "men", "formal", 45, _ANY, ("striped", "checked")),
        Line("Blouse", "women", "formal", 42, _ANY, ("dotted", "striped")),
        Line("T-shirt", "unisex", "casual", 16, _ANY, ("striped",)),
        Line("Polo shirt", "men", "casual", 29, _ANY, ("striped",)),
        Line("Jumper", "women", "casual", 44, _ANY, ("striped", "dotted")),
        Line("Shirt", "women", "formal", 39, _ANY, ("striped",)),
        Line("Shirt", "men", "casual", 35, _ANY, ("checked",)),
        Line("T-shirt", "women", "casual", 18, _ANY, ("striped", "dotted")),
        Line("Jumper", "men", "formal", 55, _SUITING),
    ],
    "bottom": [
        Line("Trousers", "men", "formal", 59, _SUITING, ("checked",)),
        Line("Pencil skirt", "women", "formal", 42, _SUITING, ("checked",)),
        Line("Jeans", "unisex", "casual", 49, _DENIM),
        Line("Flared skirt", "women", "casual", 35, _ANY, ("dotted", "striped", "checked")),
        Line("Chinos", "men", "", 42, _SUITING),
        Line("Trousers", "women", "formal", 52, _SUITING, ("checked",)),
        Line("Shorts", "men", "casual", 26, _ANY, ("checked", "striped")),
    ],
    "shoes": [
        Line("Oxfords", "men", "formal", 89, _LEATHER),
        Line("Pumps", "women", "formal", 65, _ANY),
        Line("Trainers", "unisex", "casual", 55, _ANY),
        Line("Ankle boots", "women", "casual", 79, _LEATHER),
        Line("Loafers", "men", "casual", 69, _LEATHER),
    ],
    "dress": [
        Line("Sundress", "women", "casual", 45, _ANY, ("dotted", "striped", "checked")),
        Line("Shift dress", "women", "formal", 72, _ANY, ("dotted",)),
    ],
    "outerwear": [
        Line("Blazer", "men", "formal", 115, _SUITING, ("checked",)),
        Line("Jacket", "unisex", "casual", 69, _ANY),
        Line("Coat", "women", "formal", 129, _SUITING, ("checked",)),
    ],
    "bag": [
        Line("Tote bag", "women", "casual", 29, _ANY, ("striped", "dotted")),
        Line("Satchel", "unisex", "formal", 85, _LEATHER),
    ],
}
_SHARES: dict[Slot, float] = {"bottom": 0.24, "shoes": 0.2, "dress": 0.08, "outerwear": 0.07, "bag": 0.06}
_NAMES = "Alder Arden Bay Cove Dune Elm Fable Glen Harbour Isla Juniper Linden Marlow Nova Quay Rowan Vale"


def invent_garments(items: int, seed: int) -> list[Garment]:
    counts = {slot: int(items * share) for slot, share in _SHARES.items()}
    counts["top"] = items - sum(counts.values())
    random = Random(seed)
    return [garment for slot in _LINES for garment in islice(_endless_garments(slot, random), counts[slot])]


def _endless_garments(slot: Slot, random: Random) -> Iterator[Garment]:
    number = 0
    names = cycle(random.sample(_NAMES.split(), len(_NAMES.split())))
    for position, line in enumerate(cycle(_LINES[slot])):
        style, name = f"{slot}-style-{position + 1:03}", next(names)
        pattern = random.choice(line.patterns) if line.patterns and random.random() < 0.55 else "plain"
        colours = random.sample(line.colours, random.randint(1, 3))
        if position < _ESSENTIALS and slot in ("top", "bottom", "shoes"):
            # Each of these lines lists a neutral first. A plain neutral goes with anything, so even a
            # small shop has an outfit for everyone.
            pattern, colours = "plain", list(dict.fromkeys([line.colours[0], *colours[1:]]))
        cents = round(line.euros * random.uniform(0.7, 1.4)) * 100 - random.choice((1, 5, 10, 50))
        cut = (random.uniform(0.92, 1.04), random.uniform(0.94, 1.04))
        for colour in colours:
            number += 1
            yield Garment(f"{slot}-{number:03}", style, slot, line, name, colour, pattern, cents, cut)
