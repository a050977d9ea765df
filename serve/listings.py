"""Lists of single items: those like one item, a slot's, a varied few, and those with given ids."""

import numpy as np
from msgspec.structs import astuple, replace

from boxrec.serve.answers import Listing, PricedVariant, Product, Products
from boxrec.serve.choosing.retrieval import (
    UNIT,
    Candidates,
    by_distance,
    by_versatility,
    eligible,
    nearest,
    preferred,
    retrieve,
)
from boxrec.serve.choosing.wishes import by_slot, filtered, locate
from boxrec.serve.request import BrowseRequest, LookupRequest, SimilarRequest, VariedRequest
from boxrec.serve.shelf import Shelf
from boxrec.serve.shelf.index import BLANK
from boxrec.serve.showing import shown_items
from boxrec.shared.item_table import VECTOR_SCALE
from boxrec.shared.money import to_amount

VARIED_POOL = 1024
# What an item costs a varied list for each one in it that it resembles. Matching nothing costs 1.
SAME_STYLE, SAME_CATEGORY, SAME_COLOUR, SAME_PHOTO = 3.0, 0.25, 0.4, 0.5
COMMON = 0.1  # how much it helps to be of a large category, for each factor of e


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


def varied(shelf: Shelf, request: VariedRequest) -> Listing:
    """A few of a slot's items that differ in style, category, colour and look, to pick favourites from."""
    seen = [row for id in request.seen for row in shelf.rows_named(id)]
    wishes = filtered(shelf, request, []).excluding(seen)
    rows, prices = eligible(shelf, wishes, request.slot)
    found = preferred(shelf, wishes, request.slot, Candidates(rows, prices, by_versatility(shelf, rows)))
    picked = _spread(shelf, nearest(shelf, found, VARIED_POOL), seen, request.count)
    return Listing(
        shelf.snapshot.release.snapshot, shown_items(shelf, wishes, picked), len(rows), shelf.currency
    )


def lookup(shelf: Shelf, request: LookupRequest) -> Products:
    """The items with these ids, sold out or not, each with the sizes that can go in the cart."""
    unknown = [id for id in request.items if not shelf.rows_named(id)]
    rows = [locate(shelf, id, "items").row for id in request.items if id not in unknown]
    products = [
        Product(
            *astuple(item.view),
            variants=[
                PricedVariant(one.size, one.id, one.sku, to_amount(one.price, shelf.currency))
                for one in item.variants
                if one.in_stock
            ],
        )
        for item in shelf.shown(list(dict.fromkeys(rows)))
    ]
    return Products(shelf.snapshot.release.snapshot, products, unknown, shelf.currency)


def _spread(shelf: Shelf, pool: Candidates, seen: list[int], count: int) -> list[int]:
    """Takes the item that costs least, and raises the cost of those like it."""
    styles, categories = shelf.likeness.styles[pool.rows], shelf.categories[pool.rows]
    colours = shelf.words["colour"].codes[pool.rows]
    vectors = shelf.vectors[pool.rows] / np.float32(VECTOR_SCALE)
    costs = pool.distances / UNIT - COMMON * np.log(np.bincount(categories)[categories])
    costs += SAME_STYLE * np.isin(styles, shelf.likeness.styles[seen])
    picked = []
    for _ in range(min(count, len(costs))):
        picked.append(best := costs.argmin())
        costs += SAME_STYLE * (styles == styles[best]) + SAME_CATEGORY * (categories == categories[best])
        costs += SAME_COLOUR * ((colours == colours[best]) & (colours != BLANK))
        costs += SAME_PHOTO * np.einsum("id,d->i", vectors, vectors[best])  # BLAS would wake its threads
        costs[best] = np.inf
    return [int(pool.rows[place]) for place in picked]
