"""Finds, in order history, the pairs that were bought together more often than their popularity explains."""

from collections import Counter
from collections.abc import Iterable

from boxrec.batch.votes import LabelledPair, pairs_among
from boxrec.shared.items import Item


def bought_together(orders: Iterable[list[Item]]) -> list[LabelledPair]:
    """A pair is good when its orders exceed what chance would give by more than one standard deviation.

    Chance pairs up, at random, the items of all orders that span the same two slots. So a bestseller gains
    no pair from being in every basket.
    """
    together: Counter[tuple[str, str]] = Counter()
    sales: Counter[tuple[str | None, tuple[str, str]]] = Counter()  # of each item, and of all, by slot pair
    votes: dict[tuple[str, str], tuple[LabelledPair, tuple[str, str]]] = {}
    for items in orders:
        slots = {item.id: item.slot for item in items}
        for vote in pairs_among(items, good=True):
            pair, kind = (vote.first, vote.second), (slots[vote.first], slots[vote.second])
            together[pair] += 1
            sales.update((id, kind) for id in (*pair, None))
            votes.setdefault(pair, (vote, kind))

    def stands_out(vote: LabelledPair, kind: tuple[str, str]) -> bool:
        expected = sales[vote.first, kind] * sales[vote.second, kind] / sales[None, kind]
        return bool(together[vote.first, vote.second] - expected > expected**0.5)

    return [vote for vote, kind in votes.values() if stands_out(vote, kind)]
