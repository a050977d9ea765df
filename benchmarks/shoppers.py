"""Simulated shoppers with hidden tastes, and the feedback and orders that they leave."""

import msgspec
import numpy as np

from boxrec.serve.shelf import Shelf
from boxrec.shared.events.database import Database
from boxrec.shared.events.schema import FEEDBACK, Feedback, now, visitor_key
from boxrec.shared.item_table import VECTOR_SCALE
from boxrec.shared.slots import OUTFIT

TRIBES = 12
IDEALS = 2  # in each slot
BROWSED = 60  # items, on average
HIT, LIKED, DISLIKED = 0.75, 0.85, 0.25  # as ranks in a slot, by the shopper's own taste
SAYS_SO, COMPLAINS, BUYS = 0.8, 0.3, 0.25


class Shoppers:
    """A taste is the sum of five equal parts. The last two cannot be seen in an item's photo or words.

    They are: nearness to the nearer of two ideal items in the slot, a liking for each colour, a liking for
    each category, what the shopper's tribe thinks of the style, and whim.
    """

    def __init__(self, shelf: Shelf, seed: int) -> None:
        self.shelf, self._seed = shelf, seed
        self._rows = np.concatenate([shelf.rows_of[slot] for slot in OUTFIT])
        self._vectors = shelf.vectors[self._rows].astype(np.float32) / VECTOR_SCALE
        self._words = [shelf.words[name].numbered()[self._rows] for name in ("colour", "category")]
        generator, styles = np.random.default_rng(seed), shelf.likeness.styles[self._rows]
        # Numbered by first row, since the shelf's own numbers differ from one process to the next.
        *self._words, styles = (_by_first_row(codes) for codes in (*self._words, styles))
        self._tribes = generator.normal(size=(TRIBES, len(styles)))[:, styles]
        exposure = 1 / (100 + generator.permutation(len(styles)))
        self._exposure = exposure / exposure.sum()

    def ranks(self, shopper: int) -> np.ndarray:
        """By row: the share of its slot that the shopper likes less."""
        generator, ranks = np.random.default_rng([self._seed, shopper]), np.zeros(len(self._rows))
        parts = [generator.normal(size=words.max() + 1)[words] for words in self._words]
        parts += [self._tribes[shopper % TRIBES], generator.normal(size=len(ranks))]
        for slot in OUTFIT:
            rows = self.shelf.rows_of[slot]
            own = self._vectors[rows[0] : rows[-1] + 1]
            nearness = (own @ own[generator.integers(len(own), size=IDEALS)].T).max(axis=1)
            taste = sum(part / (part.std() or 1) for part in (nearness, *(part[rows] for part in parts)))
            ranks[rows[taste.argsort()]] = np.arange(len(rows)) / len(rows)
        return ranks

    def events(self, shopper: int) -> list[tuple[str, int]]:
        """Each kind and row."""
        generator, ranks, events = np.random.default_rng([self._seed, shopper, 1]), self.ranks(shopper), []
        browsed = generator.choice(len(ranks), generator.integers(10, 2 * BROWSED - 10), p=self._exposure)
        for row in dict.fromkeys(browsed.tolist()):
            if ranks[row] >= LIKED and generator.random() < SAYS_SO:
                events.append(("purchase" if generator.random() < BUYS else "like", row))
            elif ranks[row] < DISLIKED and generator.random() < COMPLAINS:
                events.append(("dislike", row))
        return events

    def record(self, database: Database, count: int) -> None:
        for first in range(0, count, 1000):
            rows = [
                self.feedback(str(shopper), kind, row)
                for shopper in range(first, min(first + 1000, count))
                for kind, row in self.events(shopper)
            ]
            database.add(FEEDBACK, msgspec.json.encode(rows))

    def feedback(self, name: str, kind: str, row: int) -> Feedback:
        event = f"{name} {row}", now(), visitor_key(name), kind, [self.shelf.ids[row]], self.shelf.slots[row]
        if kind == "purchase":
            return Feedback(*event, None, order_id=event[0], amount=int(self.shelf.prices[row]), signed=True)
        return Feedback(*event, None, signed=True)


def _by_first_row(codes: np.ndarray) -> np.ndarray:
    _, firsts, numbers = np.unique(codes, return_index=True, return_inverse=True)
    return firsts[numbers]
