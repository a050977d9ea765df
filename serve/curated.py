"""The shop's own bundles, in order for one shopper."""

from itertools import accumulate

import numpy as np

from boxrec.serve.answers import RankedBundle, Ranking
from boxrec.serve.choosing.history import past_of
from boxrec.serve.choosing.wishes import locate
from boxrec.serve.request import CuratedRequest
from boxrec.serve.shelf import Shelf
from boxrec.serve.shelf.stock import SOLD_OUT
from boxrec.shared.events.histories import NEW_SHOPPER, WEIGHTS, History
from boxrec.shared.ranking import bundle_scores


def rank_curated(shelf: Shelf, request: CuratedRequest, history: History = NEW_SHOPPER) -> Ranking:
    """The shop's own bundles, best for this shopper first."""
    liked = [locate(shelf, id, "liked").row for id in request.liked]
    weights = history.weights | {shelf.ids[row]: WEIGHTS["like"] for row in liked}
    past = past_of(shelf, history._replace(weights=weights, refused_outfits=[]), liked)
    named = (id for bundle in request.bundles for id in bundle.items)
    row_of = {id: locate(shelf, id, "bundles").row for id in dict.fromkeys(named) if shelf.rows_named(id)}
    rows = np.array(list(row_of.values()), np.int64)
    scores = np.zeros(len(shelf.ids), np.float32)
    versatility = shelf.popularity.versatility
    scores[rows] = (
        shelf.traits.scores(past.taste, rows) if past.taste else versatility[rows] - versatility.mean()
    )
    scores[list(past.bought)] = 0  # buying it again gains nothing

    members = [{row_of[id] for id in bundle.items if id in row_of} for bundle in request.bundles]
    starts, items = [0, *accumulate(map(len, members))], [row for own in members for row in sorted(own)]
    for_sale = {id for id, row in row_of.items() if shelf.prices[row] < SOLD_OUT}
    outfits = [frozenset(shelf.row_of.get(id, -1) for id in outfit) for outfit in history.refused_outfits]
    disliked = [own.intersection(past.refused).union(*filter(own.issuperset, outfits)) for own in members]
    ranked = [
        RankedBundle(
            id=bundle.id,
            score=round(score, 4),
            unavailable=[id for id in bundle.items if id not in for_sale],
            disliked=[id for id in bundle.items if row_of.get(id) in unwanted],
            owned=[id for id in bundle.items if row_of.get(id) in past.bought],
        )
        for bundle, score, unwanted in zip(
            request.bundles, bundle_scores(scores, starts, items).tolist(), disliked, strict=True
        )
    ]
    ranked.sort(key=lambda one: (bool(one.unavailable), bool(one.disliked), -one.score))
    return Ranking(shelf.snapshot.release.snapshot, ranked)
