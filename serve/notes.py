"""Says what left a box empty, and finds the nearest request that works."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from msgspec.structs import replace

from boxrec.serve.answers import Note, Offer
from boxrec.serve.choosing.cheapest import SEARCHED, Cheapest, cheapest_box
from boxrec.serve.choosing.wishes import Wishes, all_rows, locate, resolve
from boxrec.serve.request import MOST_HELD, MOST_ITEMS, BoxRequest
from boxrec.serve.shelf import Shelf
from boxrec.serve.shelf.stock import SOLD_OUT
from boxrec.shared.events.histories import NEW_SHOPPER, History
from boxrec.shared.money import to_amount
from boxrec.shared.slots import OUTFIT_PAIRS, Slot

Changes = dict[str, Any]  # to a request's fields

PLURAL = {
    "top": "tops",
    "bottom": "bottoms",
    "shoes": "shoes",
    "dress": "dresses",
    "outerwear": "outerwear",
    "bag": "bags",
}

# What a shopper would least like to give up comes first.
_IN_THE_WAY = {
    "shapes": "No outfit of the shape asked for is possible, but one of another shape is.",
    "sizes": "No outfit is possible with the {} in stock in those sizes.",
    "occasion": "No outfit is possible for the occasion.",
    "exclude": "No outfit is possible without the excluded items.",
    "exclude_brands": "No outfit is possible without the excluded brands.",
    "exclude_categories": "No outfit is possible without the excluded categories.",
    "exclude_colours": "No outfit is possible without the excluded colours.",
    "shopper": "No outfit is possible without what this shopper has disliked, returned or bought before.",
    "include": "An included item is not in stock for the audience and size, or leaves no outfit possible.",
    "max_items": "max_items is too low for an outfit and the other items asked for.",
    "price_ranges": "No outfit is possible with the {} in that price range.",
    "counts": "No box can have that number of {}.",
    "liked": "No outfit is possible with {} of the liked categories. Like another kind.",
    "variety": "All that would make an outfit is too like something else in the box.",
}


class _Constraint(NamedTuple):
    field: str
    slot: Slot | None = None


def remarks(wishes: Wishes, items: Sequence[Offer]) -> list[Note]:
    """On a box that is not empty."""
    notes = [
        Note("unmatched", f'"{item.id}" was asked for, but is in no outfit.')
        for item in items
        if not item.outfits
    ]
    for slot in wishes.layers if items else ():
        if all(item.slot != slot for item in items):
            notes.append(
                Note("layers", f"The box has no {slot}: none was found that fits the request and an outfit.")
            )
    return notes


def why_empty(
    shelf: Shelf, request: BoxRequest, wishes: Wishes, history: History
) -> tuple[list[Note], Changes | None]:
    """Lifts every constraint, then puts back each that leaves an outfit possible. The rest are to blame."""
    known = {shelf.ids[row] for id in request.exclude for row in shelf.rows_named(id)}
    method, request = request.method, replace(request, exclude=tuple(known), method="best")
    pinned: Changes = {}
    if method == "paper" and resolve(shelf, request, None, history).shapes != wishes.shapes:
        pinned["shapes"] = ("separates",)  # `best` would take the dress that `paper` passed over
        request = replace(request, **pinned)

    @cache
    def cheapest_without(lifted: tuple[_Constraint, ...]) -> Cheapest | None:
        changed = replace(request, **_changes(shelf, request, wishes, lifted))
        own = history if changed.shopper else NEW_SHOPPER
        return cheapest_box(shelf, resolve(shelf, changed, None, own) if lifted else wishes)

    def put_back(lifted: tuple[_Constraint, ...], some: tuple[_Constraint, ...]) -> tuple[_Constraint, ...]:
        if cheapest_without(fewer := tuple(other for other in lifted if other not in some)):
            return fewer
        half = len(some) // 2
        return put_back(put_back(lifted, some[:half]), some[half:]) if half else lifted

    lifted = () if cheapest_without(()) else tuple(_constraints(request, wishes))
    lifted = put_back(lifted, lifted) if cheapest_without(lifted) else lifted
    if not (cheapest := cheapest_without(lifted)):
        return _missing_slots(shelf, wishes) or _missing_matches(shelf), None

    notes = _missing_slots(shelf, wishes) if _Constraint("shapes") in lifted else []
    notes += [Note(field, _IN_THE_WAY[field].format(PLURAL.get(slot or ""))) for field, slot in lifted]
    changes = pinned | _changes(shelf, request, wishes, lifted)
    if "max_items" in changes:
        changes["max_items"] = len(cheapest.prices) + len(changes.get("include", all_rows(wishes.included)))
    if cheapest.total > wishes.budget:
        changes["budget"] = least = to_amount(cheapest.total, shelf.currency)
        notes.append(Note("budget", f"The budget is too low: the cheapest box costs {least}."))
    if method == "paper":
        changes["method"] = "best"
        notes = notes or [Note("method", 'The paper’s rounds found no outfit. The method "best" finds one.')]
    return notes, changes


def _constraints(request: BoxRequest, wishes: Wishes) -> Iterator[_Constraint]:
    for field in _IN_THE_WAY:
        if field in ("sizes", "price_ranges", "counts", "liked"):
            yield from (_Constraint(field, slot) for slot in getattr(wishes, field))
        elif field == "shapes" or getattr(request, field):
            yield _Constraint(field)


def _changes(shelf: Shelf, request: BoxRequest, wishes: Wishes, lifted: Sequence[_Constraint]) -> Changes:
    changes: Changes = {}
    for field, slot in lifted:
        value = changes.get(field, getattr(request, field))
        if field == "liked":
            changes[field] = [id for id in value if shelf.slots[locate(shelf, id, field).row] != slot]
        elif slot:
            changes[field] = {other: own for other, own in value.items() if other != slot}
        else:
            most = min(MOST_ITEMS, MOST_HELD - len(request.owned))
            lifts = {"shapes": ["separates", "dress"], "max_items": most, "variety": False}
            changes[field] = lifts.get(field, [] if isinstance(value, tuple) else None)
    if changes.keys() & {"liked", "include", "shopper"}:  # they may have decided the audience
        changes |= wishes.audience._asdict()
    return changes


def _missing_slots(shelf: Shelf, wishes: Wishes) -> list[Note]:
    notes, who = [], " ".join(wishes.audience)
    for slot in wishes.slots:
        offered = shelf.offered(slot, wishes.audience, None)
        if not len(shelf.rows_of[slot]):
            notes.append(Note("catalogue", f"The catalogue has no {PLURAL[slot]}."))
        elif not len(offered):
            notes.append(Note("audience", f"There are no {PLURAL[slot]} for the audience ({who})."))
        elif (shelf.stock.prices[offered] == SOLD_OUT).all():
            notes.append(Note("stock", f"No {PLURAL[slot]} for the audience ({who}) are in stock."))
        elif (shelf.prices[offered] == SOLD_OUT).all():
            notes.append(
                Note("rules", f"The shop's rules block all {PLURAL[slot]} for the audience ({who}).")
            )
    return notes


def _missing_matches(shelf: Shelf) -> list[Note]:
    notes = [
        Note("model", f"The model was trained on no {PLURAL[first]} with {PLURAL[second]}.")
        for first, second in OUTFIT_PAIRS
        if not shelf.snapshot.meets(first, second)
    ]
    return notes or [
        Note("no_matches", f"No outfit matches among the cheapest {SEARCHED[-1]} items of each slot.")
    ]
