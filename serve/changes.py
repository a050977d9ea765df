"""Changes to a box that a shopper has: one item swapped, or one more."""

from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from boxrec.serve.answers import Addition, Additions, Box, Note
from boxrec.serve.boxes import shown_box
from boxrec.serve.choosing.assembly import assemble
from boxrec.serve.choosing.best import Choice
from boxrec.serve.choosing.gains import gains
from boxrec.serve.choosing.retrieval import Candidates, nearest, offer_of, preferred, retrieve
from boxrec.serve.choosing.wishes import BySlot, Wishes, all_rows, locate, resolve
from boxrec.serve.request import AdditionsRequest, RequestError, SwapRequest
from boxrec.serve.shelf import LAYERS, Shelf
from boxrec.serve.shelf.stock import SOLD_OUT
from boxrec.serve.showing import shown_items
from boxrec.shared.events.histories import NEW_SHOPPER, History
from boxrec.shared.slots import SLOTS, Slot

CONSIDERED = 1024  # the nearest of each slot


class _Option(NamedTuple):
    """In the order of merit, when sorted."""

    loss: int  # minus the outfits that it adds, or as a layer goes over
    distance: int
    row: int


def swap(shelf: Shelf, request: SwapRequest, history: History = NEW_SHOPPER) -> Box:
    """The box with one item replaced by the one that makes most outfits, and the next best replacements."""
    items = {found.row: found for found in (locate(shelf, id, "items") for id in request.items)}
    old = next((row for row in shelf.rows_named(request.swap) if row in items), None)
    if old is None:
        raise RequestError("invalid_field", f'"{request.swap}" is not one of the items', "swap")
    whole = resolve(shelf, request, request.budget, history, list(items.values()))
    kept = [row for row in all_rows(whole.included) if row != old]
    gone = [row for row in kept if offer_of(shelf, whole, row)[0] == SOLD_OUT]
    wishes = replace(whole, included={}).including(shelf, set(kept) - set(gone)).excluding([old])
    if _spent(shelf, wishes) > wishes.budget:
        raise RequestError("invalid_field", "the items that are kept cost more than this", "budget")

    slot = shelf.slots[old]
    considered, options = _options(shelf, wishes, slot, request.count, unlike=old)
    wishes = wishes.including(shelf, [option.row for option in options[:1]])
    outfits = assemble(shelf, wishes.shapes, _held(wishes))
    choice = Choice(considered.rows, all_rows(wishes.included), outfits, True)
    box = shown_box(shelf, wishes, choice, request.explain)

    notes = [Note("stock", f'"{shelf.ids[row]}" is no longer to be had, and was left out.') for row in gone]
    if not options:
        notes.append(
            Note("swap", "Nothing within the request and its budget makes an outfit in that item's place.")
        )
    return replace(box, notes=notes + box.notes, replacements=_shown(shelf, wishes, options))


def additions(shelf: Shelf, request: AdditionsRequest, history: History = NEW_SHOPPER) -> Additions:
    """The single items that would add most outfits to a box, or to what the shopper owns."""
    wishes = resolve(
        shelf, request, request.budget, history, [locate(shelf, id, "items") for id in request.items]
    )
    slots = [
        slot
        for slot in (*wishes.slots, *wishes.layers)
        if slot not in wishes.counts or wishes.open_places(slot)[1] > 0
    ]
    ranked = {slot: _options(shelf, wishes, slot, request.count)[1] for slot in slots}
    # Each slot's best comes before any slot's second best, or the list would be all of one slot.
    turns = sorted(
        (turn, slot in LAYERS, option) for slot in slots for turn, option in enumerate(ranked[slot])
    )
    chosen = sorted((is_layer, option) for _, is_layer, option in turns[: request.count])
    return Additions(
        snapshot=shelf.snapshot.release.snapshot,
        outfits=len(assemble(shelf, wishes.shapes, _held(wishes)).items),
        additions=_shown(shelf, wishes, [option for _, option in chosen]),
        currency=shelf.currency,
    )


def _options(
    shelf: Shelf, wishes: Wishes, slot: Slot, count: int, unlike: int | None = None
) -> tuple[Candidates, list[_Option]]:
    """The items considered, and the best of them."""
    found = preferred(shelf, wishes, slot, retrieve(shelf, wishes, slot))
    found = found.take(found.prices <= wishes.budget - _spent(shelf, wishes))
    found = nearest(shelf, found, CONSIDERED)
    added = gains(shelf, wishes.shapes, _held(wishes), slot, found.rows)
    order = np.lexsort((found.distances, -added))[: np.count_nonzero(added)]
    if wishes.variety:
        held = wishes.held(slot) if unlike is None else np.append(wishes.held(slot), unlike)
        order = order[shelf.likeness.distinct(slot, found.rows[order], held, count)]
    columns = (column[order[:count]].tolist() for column in (-added, found.distances, found.rows))
    return found, list(map(_Option, *columns))


def _spent(shelf: Shelf, wishes: Wishes) -> int:
    prices = (offer_of(shelf, wishes, row)[0] for row in all_rows(wishes.included))
    return sum(price for price in prices if price < SOLD_OUT)


def _held(wishes: Wishes) -> BySlot:
    return {slot: wishes.held(slot) for slot in SLOTS}


def _shown(shelf: Shelf, wishes: Wishes, options: list[_Option]) -> list[Addition]:
    items = shown_items(shelf, wishes, [option.row for option in options])
    return [
        Addition(item, 0, -loss) if item.slot in LAYERS else Addition(item, -loss, 0)
        for item, (loss, _, _) in zip(items, options, strict=True)
    ]
