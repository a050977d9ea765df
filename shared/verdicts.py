"""What the annotators of one outfit decide about its pairs (section 5.1 of the BOXREC paper)."""

from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import Literal

from boxrec.shared.slots import OUTFIT, Slot

# The slots that one annotator found at fault in an outfit; None for a bad outfit with none named.
Faults = frozenset[Slot] | None
Verdict = Literal["good", "bad", "suspected", "open"]


def pair_verdicts(judgements: Sequence[Faults]) -> list[Verdict]:
    """For every two of OUTFIT, in order."""

    def most(opinions: Iterable[bool]) -> bool:
        return 2 * sum(opinions) > len(judgements)

    explained = [faults for faults in judgements if faults is not None]
    blamed = {slot for slot in OUTFIT if most(slot in faults for faults in explained)}
    cleared = {slot for slot in OUTFIT if most(slot not in faults for faults in explained)}
    unexplained = not blamed and None in judgements and most(faults != frozenset() for faults in judgements)
    undecided: Verdict = "suspected" if unexplained else "open"
    return [
        "good" if pair <= cleared else "bad" if pair & blamed else undecided
        for pair in map(set, combinations(OUTFIT, 2))
    ]
