"""Lists of single items: those like one item, and a slot's, to browse."""

import numpy as np
from msgspec.structs import replace

from boxrec.serve.box import Listing
from boxrec.serve.request import BrowseRequest, SimilarRequest
from boxrec.serve.retrieval import (
    Candidates,
    by_distance,
    by_versatility,
    eligible,
    nearest,
    preferred,
    retrieve,
)
from boxrec.serve.shelf import Shelf
from boxrec.serve.showing import shown_items
from boxrec.serve.wishes import by_slot, filtered, locate


def similar(shelf: Shelf, request: SimilarRequest) -> Listing:
    """The items of an item's category that look most like it, one for each other style."""
    viewed = locate(shelf, request.item, "item").row
    slot, styles = shelf.slots[viewed], shelf.likeness.styles
    wishes = replace(filtered(shelf, request, [viewed]), liked=by_slot(shelf, [viewed]))
    found = preferred(shelf, wishes, slot, retrieve(shelf, wishes, slot))
    found = found.take(styles[found.rows] != styles[viewed])
    some = nearest(shelf, found, request.count, one_each=True)
    rows = some.rows[by_distance(some.distances)].tolist()
    return Listing(
        shelf.snapshot.release.snapshot, shown_items(shelf, wishes, rows), len(found.rows), shelf.currency
    )


def browse(shelf: Shelf, request: BrowseRequest) -> Listing:
    """A page of a slot's items, those that go with most others first."""
    wishes = filtered(shelf, request, [])
    rows, prices = eligible(shelf, wishes, request.slot)
    found = Candidates(rows, prices, by_versatility(shelf, rows))
    if request.category is not None:
        found = found.take(np.isin(rows, shelf.words["category"].rows(request.category), kind="table"))
    order = by_distance(preferred(shelf, wishes, request.slot, found).distances)
    page = found.rows[order[request.offset : request.offset + request.count]].tolist()
    return Listing(
        shelf.snapshot.release.snapshot, shown_items(shelf, wishes, page), len(order), shelf.currency
    )
