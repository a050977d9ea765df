"""Turns looks and judgements into votes on pairs of items, and counts them."""

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import combinations

from msgspec import Struct
from msgspec.structs import replace

from boxrec.shared.items import Item
from boxrec.shared.slots import SLOT_PAIRS, SLOTS
from boxrec.shared.verdicts import Faults, pair_verdicts


class LabelledPair(Struct, frozen=True, gc=False):
    first: str  # the slots of `first` and `second` are one of SLOT_PAIRS
    second: str
    good: bool
    lead: str  # the item by whose style the pair is held out
    judged: bool = False  # by someone who could have called it bad, as a look or an order cannot


def pairs_among(items: list[Item], good: bool, judged: bool = False) -> list[LabelledPair]:
    """A vote on every two items whose slots meet."""
    items = sorted(items, key=lambda item: SLOTS.index(item.slot))
    leads = [item.id for item in items if item.slot in ("top", "dress")]
    return [
        LabelledPair(
            first.id, second.id, good, leads[0] if leads and first.id not in leads else first.id, judged
        )
        for first, second in combinations(items, 2)
        if (first.slot, second.slot) in SLOT_PAIRS
    ]


def decide(
    votes: Iterable[LabelledPair], outfits: Mapping[tuple[str, ...], Mapping[str | int, Faults]]
) -> tuple[LabelledPair, ...]:
    """One label for each pair, by majority. `outfits` holds what each annotator said of each outfit."""
    votes = list(votes)
    suspects: list[LabelledPair] = []
    for outfit, judgements in outfits.items():
        verdicts = pair_verdicts(list(judgements.values()))
        for (first, second), verdict in zip(combinations(outfit, 2), verdicts, strict=True):
            if verdict != "open":
                pair = LabelledPair(first, second, verdict == "good", lead=outfit[0], judged=True)
                (suspects if verdict == "suspected" else votes).append(pair)
    # A pair that is only suspected never outvotes a judgement of the pair itself.
    judged = {(vote.first, vote.second) for vote in votes}
    return _by_majority(votes + [pair for pair in suspects if (pair.first, pair.second) not in judged])


def _by_majority(votes: list[LabelledPair]) -> tuple[LabelledPair, ...]:
    margins: Counter[tuple[str, str]] = Counter()
    firsts: dict[tuple[str, str], LabelledPair] = {}
    for vote in votes:
        margins[vote.first, vote.second] += 1 if vote.good else -1
        firsts.setdefault((vote.first, vote.second), vote)
    return tuple(replace(firsts[pair], good=margin > 0) for pair, margin in margins.items() if margin)
