"""The recommending operations. HTTP, Python and the command line all offer what this table lists."""

from collections.abc import Callable
from typing import Any, NamedTuple

from msgspec import Struct

from boxrec.serve.answers import Additions, Box, Listing, Looks, Overview, Products, Ranking
from boxrec.serve.boxes import recommend
from boxrec.serve.changes import additions, swap
from boxrec.serve.curated import rank_curated
from boxrec.serve.listings import browse, lookup, similar, varied
from boxrec.serve.looks import complete_look
from boxrec.serve.overview import overview
from boxrec.serve.request import (
    AdditionsRequest,
    BoxRequest,
    BrowseRequest,
    CuratedRequest,
    LookRequest,
    LookupRequest,
    OverviewRequest,
    SimilarRequest,
    SwapRequest,
    VariedRequest,
)
from boxrec.serve.shelf import Shelf
from boxrec.shared.events.database import Database
from boxrec.shared.events.histories import History, history_of
from boxrec.shared.events.schema import visitor_key

READ_AHEAD = 20_000  # items. Those of a larger shop are read as they are first shown.


class Operation(NamedTuple):
    """Where the request has a `visitor`, the answer has a `box_id`, a `snapshot`, `items` and `outfits`."""

    name: str
    path: str  # for POST
    request: type[Struct]
    answer: type[Struct]
    function: Callable[..., Any]  # its docstring describes the operation

    def run(self, shelf: Shelf, request: Any, database: Callable[[], Database]) -> Any:
        """The caller has made sure that whoever asks may know the history of the request's `shopper`."""
        if shopper := visitor_key(getattr(request, "shopper", None)):
            return self.function(shelf, request, history_of(database(), shopper))
        return self.function(shelf, request)


OPERATIONS = (
    Operation("box", "/v1/boxes", BoxRequest, Box, recommend),
    Operation("swap", "/v1/boxes/swap", SwapRequest, Box, swap),
    Operation("additions", "/v1/boxes/additions", AdditionsRequest, Additions, additions),
    Operation("look", "/v1/looks", LookRequest, Looks, complete_look),
    Operation("curated", "/v1/bundles/rank", CuratedRequest, Ranking, rank_curated),
    Operation("similar", "/v1/items/similar", SimilarRequest, Listing, similar),
    Operation("browse", "/v1/items/browse", BrowseRequest, Listing, browse),
    Operation("varied", "/v1/items/varied", VariedRequest, Listing, varied),
    Operation("lookup", "/v1/items/lookup", LookupRequest, Products, lookup),
    Operation("overview", "/v1/overview", OverviewRequest, Overview, overview),
)


def warm_up(shelf: Shelf) -> None:
    """Runs every kernel, so that no request waits for one to compile, and reads a small shop's items."""
    rows = range(len(shelf.ids) if len(shelf.ids) <= READ_AHEAD else 0)
    for start in rows[::100]:  # a few at a time, since reading them keeps other threads waiting
        shelf.shown(rows[start : start + 100])
    for budget in (1e13, 1e-9):
        recommend(shelf, BoxRequest(budget, liked=tuple(shelf.ids[:1]), sizes={"bag": ("M",)}))
    firsts = [shelf.ids[rows[0]] for rows in shelf.rows_of.values() if len(rows)]
    recommend(shelf, BoxRequest(1e13), History(dict.fromkeys(firsts, 1.0), firsts, [], []))
    complete_look(shelf, LookRequest(shelf.ids[0]))
    browse(shelf, BrowseRequest("top", count=1))
    additions(shelf, AdditionsRequest(sizes={"top": ("M",)}))
