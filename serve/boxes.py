"""From a request to a box."""

import os
from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from boxrec.serve.answers import Box
from boxrec.serve.choosing.assembly import SEPARATES, assemble
from boxrec.serve.choosing.best import WORK, Choice, best
from boxrec.serve.choosing.layers import layers_over
from boxrec.serve.choosing.paper import paper
from boxrec.serve.choosing.retrieval import offer_of
from boxrec.serve.choosing.wishes import Wishes, all_rows, resolve
from boxrec.serve.notes import remarks, why_empty
from boxrec.serve.request import BoxRequest
from boxrec.serve.shelf import LAYERS, NO_ROWS, Shelf
from boxrec.serve.showing import shown_items, shown_outfits
from boxrec.shared.events.histories import NEW_SHOPPER, History
from boxrec.shared.money import to_amount
from boxrec.shared.slots import SLOTS

MOST_OUTFITS = 4000  # no further alternative is sought once an answer lists this many


def recommend(shelf: Shelf, request: BoxRequest, history: History = NEW_SHOPPER) -> Box:
    """The box that makes the most outfits within a budget."""
    wishes = resolve(shelf, request, request.budget, history)
    if request.method == "paper":
        wishes = replace(wishes, shapes=(SEPARATES,), layers=())
    choice = paper(shelf, wishes) if request.method == "paper" else best(shelf, wishes)
    box = shown_box(shelf, wishes, choice, request.explain)
    if not choice.items:
        notes, retry = why_empty(shelf, request, wishes, history)
        return replace(box, notes=notes, retry=retry)
    if request.alternatives:
        return replace(box, alternatives=list(_alternatives(shelf, request, wishes, choice)))
    return box


def shown_box(shelf: Shelf, wishes: Wishes, choice: Choice, explain: bool) -> Box:
    owned, bought = all_rows(wishes.owned), choice.items
    outfits = choice.outfits or assemble(
        shelf, wishes.shapes, dict.fromkeys(SLOTS, NO_ROWS) | dict(wishes.owned)
    )
    outfits = outfits.take((-outfits.scores).argsort(kind="stable"))
    has_layers = any(shelf.slots[row] in LAYERS for row in (*bought, *owned))
    layers = layers_over(shelf, outfits, bought, owned) if has_layers else None
    shown, uses = shown_outfits(shelf, outfits, layers)
    items = shown_items(shelf, wishes, bought, uses)
    total = sum(offer_of(shelf, wishes, row)[0] for row in bought)
    return Box(
        box_id=new_box_id(),
        snapshot=shelf.snapshot.release.snapshot,
        gender=wishes.audience.gender,
        age_group=wishes.audience.age_group,
        items=items,
        owned=shown_items(shelf, replace(wishes, sizes={}), owned, uses) if owned else [],
        outfits=shown,
        total=to_amount(total, shelf.currency),
        cost_per_outfit=to_amount(round(total / len(shown)), shelf.currency) if shown else None,
        currency=shelf.currency,
        optimal=choice.optimal,
        notes=remarks(wishes, items),
        pool=[shelf.ids[row] for row in dict.fromkeys(choice.pool.tolist() + bought)] if explain else None,
    )


def new_box_id() -> str:
    return os.urandom(12).hex()


def _alternatives(shelf: Shelf, request: BoxRequest, wishes: Wishes, choice: Choice) -> Iterator[Box]:
    """Each has none of the earlier boxes' items or their colourways, but for those included."""
    styles, included, listed = shelf.likeness.styles, all_rows(wishes.included), 0
    for _ in range(request.alternatives):
        listed += len(choice.outfits.items) if choice.outfits else 0
        if listed >= MOST_OUTFITS:
            return
        wishes = wishes.excluding(np.flatnonzero(np.isin(styles, styles[choice.items])))
        choice = best(shelf, wishes, WORK // 8, choice.items)
        if len(choice.items) <= len(included):
            return
        yield shown_box(shelf, wishes, choice, request.explain)
