"""From a request to a box."""

import os
from typing import Any

import numpy as np

from boxrec.serve.assembly import Outfits
from boxrec.serve.box import Box, Outfit
from boxrec.serve.methods import METHODS, Choice
from boxrec.serve.notes import why_empty
from boxrec.serve.request import BoxRequest, parse_request
from boxrec.serve.retrieval import retrieve
from boxrec.serve.shelf import OUTFIT, Shelf
from boxrec.serve.wishes import NO_ROWS, resolve
from boxrec.shared.money import to_amount
from boxrec.shared.snapshot import Snapshot
from boxrec.shared.storage import Folder, Location

_NOTHING = Choice(NO_ROWS, Outfits(NO_ROWS, NO_ROWS.reshape(0, len(OUTFIT)), NO_ROWS), True)
_SCORES = [round(score / 255, 4) for score in range(256)]


class Recommender:
    """Answers from the snapshot that was live when it was made. It is safe to share between threads."""

    def __init__(self, store: Location) -> None:
        self.shelf = Shelf(Snapshot.live(Folder.at(store)))

    def box(self, **fields: Any) -> Box:
        """Takes the fields of `POST /v1/boxes`, and raises `RequestError` where that answers 4xx."""
        return recommend(self.shelf, parse_request(fields, BoxRequest))


def recommend(shelf: Shelf, request: BoxRequest) -> Box:
    """The box that makes the most outfits within a budget."""
    wishes = resolve(shelf, request)
    retrieved = [retrieve(shelf, wishes, slot) for slot in OUTFIT]
    possible = all(len(found.rows) for found in retrieved)
    pool, (rows, items, scores), optimal = (
        METHODS[request.method](shelf, wishes, retrieved) if possible else _NOTHING
    )

    order = np.argsort(-scores, kind="stable")
    outfits, ids = rows[items[order]].tolist(), shelf.ids
    box = sorted({row for outfit in outfits for row in outfit})
    return Box(
        box_id=os.urandom(12).hex(),
        snapshot=shelf.snapshot.release.snapshot,
        gender=wishes.audience.gender,
        age_group=wishes.audience.age_group,
        items=[shelf.view(row) for row in box],
        outfits=[
            Outfit([ids[top], ids[bottom], ids[shoes]], _SCORES[score])
            for (top, bottom, shoes), score in zip(outfits, scores[order].tolist(), strict=True)
        ],
        total=to_amount(int(shelf.prices[box].sum()), shelf.currency),
        currency=shelf.currency,
        optimal=optimal,
        notes=[] if box else why_empty(shelf, wishes, retrieved),
        pool=[ids[row] for row in pool.tolist()] if request.explain else None,
    )
