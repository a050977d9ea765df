"""Turns looks and judgements into votes on pairs of items, and counts them."""

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import combinations

from msgspec import Struct

from boxrec.shared.items import Item
from boxrec.shared.slots import SLOT_PAIRS, SLOTS, Slot

OUTFIT_SLOTS: tuple[Slot, ...] = ("top", "bottom", "shoes")

# The slots that one annotator found at fault in an outfit; None for a bad outfit with none named.
Faults = frozenset[Slot] | None


class LabelledPair(Struct, frozen=True, gc=False):
    first: str  # the slots of `first` and `second` are one of SLOT_PAIRS
    second: str
    good: bool
    lead: str  # the item by whose style the pair is held out


def pairs_among(items: list[Item], good: bool) -> list[LabelledPair]:
    """A vote on every two items whose slots meet."""
    items = sorted(items, key=lambda item: SLOTS.index(item.slot))
    leads = [item.id for item in items if item.slot in ("top", "dress")]
    return [
        LabelledPair(
            first.id, second.id, good, lead=leads[0] if leads and first.id not in leads else first.id
        )
        for first, second in combinations(items, 2)
        if (first.slot, second.slot) in SLOT_PAIRS
    ]


def decide(
    votes: Iterable[LabelledPair], outfits: Mapping[tuple[str, ...], Mapping[str | int, Faults]]
) -> tuple[LabelledPair, ...]:
    """One label for each pair, by majority. `outfits` holds what each annotator said of each outfit."""
    votes, suspects = list(votes), []
    for outfit, judgements in outfits.items():
        outfit_votes, outfit_suspects = _outfit_votes(outfit, list(judgements.values()))
        votes += outfit_votes
        suspects += outfit_suspects
    # A pair that is only suspected never outvotes a judgement of the pair itself.
    judged = {(vote.first, vote.second) for vote in votes}
    return _by_majority(votes + [pair for pair in suspects if (pair.first, pair.second) not in judged])


def _outfit_votes(
    outfit: tuple[str, ...], judgements: list[Faults]
) -> tuple[list[LabelledPair], list[LabelledPair]]:
    """Section 5.1 of the paper: the pairs that the annotators decide, and those that they only suspect."""

    def most(opinions: Iterable[bool]) -> bool:
        return 2 * sum(opinions) > len(judgements)

    slots = dict(zip(outfit, OUTFIT_SLOTS, strict=True))
    explained = [faults for faults in judgements if faults is not None]
    blamed = {id_ for id_ in outfit if most(slots[id_] in faults for faults in explained)}
    cleared = {id_ for id_ in outfit if most(slots[id_] not in faults for faults in explained)}
    unexplained = not blamed and None in judgements and most(faults != frozenset() for faults in judgements)
    votes, suspects = [], []
    for first, second in combinations(outfit, 2):
        pair = LabelledPair(first, second, {first, second} <= cleared, lead=outfit[0])
        if pair.good or blamed & {first, second}:
            votes.append(pair)
        elif unexplained:
            suspects.append(pair)
    return votes, suspects


def _by_majority(votes: list[LabelledPair]) -> tuple[LabelledPair, ...]:
    margins: Counter[tuple[str, str]] = Counter()
    leads: dict[tuple[str, str], str] = {}
    for vote in votes:
        margins[vote.first, vote.second] += 1 if vote.good else -1
        leads.setdefault((vote.first, vote.second), vote.lead)
    return tuple(LabelledPair(*pair, margin > 0, leads[pair]) for pair, margin in margins.items() if margin)
