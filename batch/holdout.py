"""Splits labelled pairs into those that teach and those that calibrate."""

import random
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from boxrec.batch.votes import LabelledPair
from boxrec.shared.errors import BoxrecError
from boxrec.shared.items import Item
from boxrec.shared.slots import SLOT_PAIRS, pair_name

HELD_OUT = 0.1
MOST_HELD_OUT = 0.25  # where a tenth is too few to calibrate on
ENOUGH_HELD_OUT = 300
LEAST_GOOD = 10
FALSE_FOR_EACH_TRUE = 3
LEAST_BAD = 0.2  # the share of held-out pairs that is enough to calibrate on

BySlotPair = dict[str, list[LabelledPair]]


def split(
    labels: Sequence[LabelledPair], valid: Sequence[LabelledPair], items: Mapping[str, Item], seed: int
) -> tuple[BySlotPair, BySlotPair]:
    """The training and the held-out pairs. Slot pairs that `valid` does not cover are held out by style."""
    generator = random.Random(seed)
    good = sum(pair.good for pair in labels)
    if good < LEAST_GOOD:
        raise BoxrecError(
            f"the labels give {good} good pairs and {len(labels) - good} bad ones, and training needs "
            f"at least {LEAST_GOOD} good ones. Until there are more, boxrec refresh works with no model"
        )
    if valid and not any(pair.good for pair in valid):
        raise BoxrecError("--valid has no good pair, and calibration needs some")
    labelled, given = _by_slot_pair(labels, items), _by_slot_pair(valid, items)
    uncovered = [pair for name, pairs in labelled.items() if name not in given for pair in pairs]
    styles = _held_out_styles([items[pair.lead].style for pair in uncovered if pair.good], generator)
    known = {(pair.first, pair.second) for pair in (*labels, *valid)}

    training: BySlotPair = {}
    held_out: BySlotPair = {}
    for name, pairs in labelled.items():
        if name in given:
            asked = {(pair.first, pair.second) for pair in given[name]}
            kept, held = [pair for pair in pairs if (pair.first, pair.second) not in asked], given[name]
        else:
            held = [pair for pair in pairs if items[pair.lead].style in styles]
            kept = [
                pair
                for pair in pairs
                if styles.isdisjoint(items[id].style for id in (pair.lead, pair.first, pair.second))
            ]
        if not any(pair.good for pair in kept):
            kept, held = pairs, []
        training[name], held_out[name] = kept, _with_false_pairs(held, kept, items, known, generator)
    if {pair.good for pairs in held_out.values() for pair in pairs} != {True, False}:
        raise BoxrecError(
            "too few labels can be held out to calibrate on; label more styles, or pass others as --valid"
        )
    return training, held_out


def _by_slot_pair(pairs: Sequence[LabelledPair], items: Mapping[str, Item]) -> BySlotPair:
    """Only slot pairs that have a good pair."""
    groups = defaultdict(list)
    for pair in pairs:
        groups[items[pair.first].slot, items[pair.second].slot].append(pair)
    return {
        pair_name(slots): groups[slots] for slots in SLOT_PAIRS if any(pair.good for pair in groups[slots])
    }


def _held_out_styles(leads: list[str], generator: random.Random) -> set[str]:
    counts = Counter(leads)
    wanted = min(max(HELD_OUT * len(leads), ENOUGH_HELD_OUT), MOST_HELD_OUT * len(leads))
    styles: set[str] = set()
    for style in generator.sample(sorted(counts), len(counts)):
        if wanted > 0:
            styles.add(style)
            wanted -= counts[style]
    return styles


def _with_false_pairs(
    held: list[LabelledPair],
    kept: list[LabelledPair],
    items: Mapping[str, Item],
    known: set[tuple[str, str]],
    generator: random.Random,
) -> list[LabelledPair]:
    """Draws some for the pairs of looks and orders, and for judged ones too where few were judged bad.

    They are as popular as the true ones, and of the same season.
    """
    few_are_bad = sum(not pair.good for pair in held) < LEAST_BAD * len(held)
    seconds = defaultdict(list)
    for pair in held + kept:
        seconds[items[pair.second].season].append(pair.second)
    drawn = [
        LabelledPair(pair.first, second, False, pair.lead)
        for pair in held
        if pair.good and (few_are_bad or not pair.judged)
        for second in generator.choices(seconds[items[pair.second].season], k=FALSE_FOR_EACH_TRUE)
        if (pair.first, second) not in known
    ]
    return held + drawn
