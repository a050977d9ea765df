"""Names the constraint that left a box empty."""

from collections.abc import Sequence
from dataclasses import replace

from boxrec.serve.box import Note
from boxrec.serve.cheapest import SEARCHED, cheapest_outfit
from boxrec.serve.retrieval import Candidates, retrieve
from boxrec.serve.shelf import OUTFIT, Shelf
from boxrec.serve.stock import SOLD_OUT
from boxrec.serve.wishes import NO_ROWS, Wishes
from boxrec.shared.items import OUTFIT_PAIRS, Slot
from boxrec.shared.money import to_amount

_PLURAL = {"top": "tops", "bottom": "bottoms", "shoes": "shoes"}


def why_empty(shelf: Shelf, wishes: Wishes, retrieved: Sequence[Candidates]) -> list[Note]:
    if missing := [slot for slot, found in zip(OUTFIT, retrieved, strict=True) if not len(found.rows)]:
        return [_why_none(shelf, wishes, slot) for slot in missing]
    for first, second in OUTFIT_PAIRS:
        if not shelf.snapshot.meets(first, second):
            return [Note("model", f"The model was trained on no {_PLURAL[first]} with {_PLURAL[second]}.")]
    if wishes.max_items < len(OUTFIT):
        return [
            Note("max_items", f"An outfit takes {len(OUTFIT)} items, and max_items is {wishes.max_items}.")
        ]
    cheapest = cheapest_outfit(shelf, retrieved)
    if cheapest is None:
        some = f"the cheapest {SEARCHED[-1]} of " * any(len(found.rows) > SEARCHED[-1] for found in retrieved)
        return [
            Note(
                "no_matches",
                f"No outfit matches among {some}the tops, bottoms and shoes that the request allows.",
            )
        ]
    total = sum(int(shelf.prices[found.rows[0]]) for found in cheapest)
    if total > wishes.budget:
        return [
            Note(
                "budget",
                f"The budget is too low: the cheapest outfit costs {to_amount(total, shelf.currency)}.",
            )
        ]
    return [
        Note("method", 'The paper’s rounds found no outfit within the budget. The method "best" finds one.')
    ]


def _why_none(shelf: Shelf, wishes: Wishes, slot: Slot) -> Note:
    """Adds the constraints one by one, and blames the first that leaves nothing."""
    items, who = _PLURAL[slot], " ".join(wishes.audience)
    rows = shelf.rows_of[slot]
    if not len(rows):
        return Note("catalogue", f"The catalogue has no {items}.")
    if not shelf.suits[wishes.audience][rows].any():
        return Note("audience", f"There are no {items} for the audience ({who}).")
    if (shelf.prices[shelf.offered(slot, wishes.audience, None)] == SOLD_OUT).all():
        return Note("stock", f"No {items} for the audience ({who}) are in stock.")
    for code, lifted, which in (
        (
            "occasion",
            replace(wishes, price_ranges={}, excluded=NO_ROWS, liked={}),
            f'for the occasion "{wishes.occasion}"',
        ),
        ("price_ranges", replace(wishes, excluded=NO_ROWS, liked={}), "in the price range"),
        ("exclude", replace(wishes, liked={}), "that the request does not exclude"),
    ):
        if not len(retrieve(shelf, lifted, slot).rows):
            return Note(code, f"There are no {items} {which} ({who}).")
    return Note(
        "liked",
        f"No {items} of a liked category suit the audience, occasion and price range. Like another kind.",
    )
