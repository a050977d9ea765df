"""Learns from the shop's orders and feedback which items the same shoppers choose."""

import logging
from collections.abc import Sequence

from boxrec.shared.errors import BoxrecError
from boxrec.shared.events.exchange import gathered, may_have_rows
from boxrec.shared.events.histories import all_histories
from boxrec.shared.events.schema import CHANGES, FEEDBACK
from boxrec.shared.ranking import Related
from boxrec.shared.storage import Folder

log = logging.getLogger(__name__)


def learn_related(store: Folder, ids: Sequence[str]) -> Related | None:
    """By place in `ids`. It names no shopper, so deleting one leaves nothing of theirs in a snapshot."""
    if not may_have_rows(store, FEEDBACK):
        return None
    from scipy.sparse import csr_array

    from boxrec.batch.bundles.related import related_items

    row_of, starts, rows = {id: row for row, id in enumerate(ids)}, [0], []
    weights: list[float] = []
    try:
        for history in all_histories(gathered(store, CHANGES, FEEDBACK)):
            chosen = {id: weight for id, weight in history.weights.items() if weight > 0 and id in row_of}
            rows += [row_of[id] for id in chosen]
            weights += chosen.values()
            starts.append(len(rows))
    except BoxrecError as error:
        log.warning("Tonight's personal boxes will not learn from other shoppers: %s", error)
        return None
    return related_items(csr_array((weights, rows, starts), (len(starts) - 1, len(ids)))) if rows else None
