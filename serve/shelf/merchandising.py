"""The rules in force, in terms of a snapshot's rows."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import combinations, product

import numpy as np

from boxrec.serve.shelf.index import Index
from boxrec.serve.shelf.rules import Ban, Block, Boost, Pin, Rule, Selection
from boxrec.shared.matches import Numbers, Scores
from boxrec.shared.slots import SLOT_PAIRS, Slot, SlotPair


class Merchandising:
    """A ban outranks a forced pair and a pin, and a block outranks everything. Boosts add up."""

    def __init__(
        self,
        rules: Iterable[Rule],
        slots: Sequence[Slot],
        words: Mapping[str, Index],
        rows_of: Callable[[str], list[int]],
    ) -> None:
        self.blocked = np.zeros(len(slots), np.bool_)
        self.boosts = np.zeros(len(slots))
        self.pins: dict[int, list[tuple[int, ...]]] = {}  # each item's looks
        verdicts: dict[tuple[int, ...], bool] = {}
        for rule in rules:
            named = [rows_of(id) for id in rule.items]
            if isinstance(rule, Block):
                self.blocked[_selected(rule, named, words)] = True
            elif isinstance(rule, Boost):
                self.boosts[_selected(rule, named, words)] += rule.strength
            else:
                if isinstance(rule, Pin):
                    named = [rows[:1] for rows in named]
                    look = tuple(sorted({row for rows in named for row in rows}))
                    for row in look:
                        self.pins.setdefault(row, []).append(look)
                for pair in (tuple(sorted(pair)) for two in combinations(named, 2) for pair in product(*two)):
                    verdicts[pair] = verdicts.get(pair, True) and not isinstance(rule, Ban)

        by_slots = defaultdict(list)
        for (first, second), matches in verdicts.items():  # rows are in order of slot
            by_slots[slots[first], slots[second]].append((first, second, matches))
        self.pairs: dict[SlotPair, Numbers] = {
            pair: np.array(by_slots[pair]).T for pair in SLOT_PAIRS if pair in by_slots
        }

    def overrule(self, pair: SlotPair, rows: Numbers, columns: Numbers, scores: Scores, least: int) -> None:
        """A banned pair gets 0, and a forced one no less than the `least` score that matches."""
        firsts, seconds, matches = self.pairs[pair]
        down, across = rows.searchsorted(firsts), columns.searchsorted(seconds)
        present = (rows.take(down, mode="clip") == firsts) & (columns.take(across, mode="clip") == seconds)
        cells = down[present], across[present]
        scores[cells] = np.maximum(scores[cells], least) * matches[present]


def _selected(rule: Selection, named: list[list[int]], words: Mapping[str, Index]) -> Numbers:
    lists = (("brand", rule.brands), ("tags", rule.tags), ("category", rule.categories))
    found = (words[column].rows(name) for column, names in lists for name in names)
    return np.concatenate([np.array([row for rows in named for row in rows], np.int64), *found])
