"""The routes that the dashboard reads, and the label files. Their work is done in threads."""

from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from typing import Annotated, TypeVar

from msgspec import Meta, Struct
from msgspec.structs import asdict
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from boxrec.serve.desk.unmatched import unmatched_rows
from boxrec.serve.live.state import State
from boxrec.serve.web.endpoints import Endpoint
from boxrec.shared.errors import BoxrecError
from boxrec.shared.events.database import Database
from boxrec.shared.events.disliked import Disliked, most_disliked
from boxrec.shared.events.empty import EmptyAnswers, empty_answers
from boxrec.shared.events.hits import HitRatios, hit_ratios
from boxrec.shared.events.labels import LabelKind, label_file
from boxrec.shared.events.revenue import Revenue, revenue
from boxrec.shared.events.schema import days_ago
from boxrec.shared.items import ItemView
from boxrec.shared.release import Report, live_number
from boxrec.shared.runs import Failure, failure_since
from boxrec.shared.slots import Slot

Found = TypeVar("Found")
Days = Annotated[
    int, Meta(ge=0, le=36_500, description="Only the last so many days. 0 is all that are kept.")
]
Count = Annotated[int, Meta(ge=0, le=1000)]
Offset = Annotated[int, Meta(ge=0, le=10**9)]


class Serving(Struct, frozen=True):
    release: int
    newest_release: int  # of the store. It is higher while that loads, or if it was refused
    built: datetime
    age_seconds: int
    model: str
    report: Report  # of the refresh that built the snapshot
    failure: Failure | None  # of the last refresh, if it failed after that
    rejected_pairs: int  # by stylists


class UnmatchedItem(Struct, frozen=True):
    item: ItemView
    lacks: list[Slot]  # in which it matches nothing


class Unmatched(Struct, frozen=True):
    found: int
    items: list[UnmatchedItem]


class DislikedItem(Disliked, frozen=True):
    item: ItemView | None  # null once it has left the catalogue


class Reports:
    def __init__(self, state: State) -> None:
        self._state = state

    def endpoints(self) -> list[Endpoint]:
        reports = self.snapshot, self.empty, self.hits, self.revenue, self.unmatched, self.disliked
        return [
            *(Endpoint.of("GET", f"/v1/reports/{report.__name__}", report) for report in reports),
            Endpoint.of("GET", "/v1/labels/{kind}", self.labels, media_type="text/csv"),
        ]

    async def snapshot(self, request: Request) -> Serving:
        """The snapshot that is being served, its age, and the last refresh's problems."""
        shelf, store = self._state.follower.shelf, self._state.store
        release = shelf.snapshot.release
        return Serving(
            release=release.number,
            newest_release=await run_in_threadpool(live_number, store),
            built=release.built,
            age_seconds=int((datetime.now(UTC) - release.built).total_seconds()),
            model=release.model,
            report=release.report,
            failure=await run_in_threadpool(failure_since, store, release.built),
            rejected_pairs=shelf.judged.rejected_pairs,
        )

    async def empty(self, request: Request, days: Days = 0) -> EmptyAnswers:
        """The boxes and looks that had no outfit, by cause."""
        return await self._report(empty_answers, days)

    async def hits(self, request: Request, days: Days = 0) -> HitRatios:
        """The mean hit ratio of the boxes that have feedback."""
        return await self._report(hit_ratios, days)

    async def revenue(self, request: Request, days: Days = 0) -> Revenue:
        """Revenue for each visitor after returns, against the held-out group."""
        return await self._report(partial(revenue, currency=self._state.follower.release.currency), days)

    async def unmatched(self, request: Request, count: Count = 24, offset: Offset = 0) -> Unmatched:
        """The items for sale that match nothing in a slot that their outfits need."""
        shelf = self._state.follower.shelf
        lacks = await run_in_threadpool(unmatched_rows, shelf)
        rows = list(lacks)[offset : offset + count]
        shown = zip(rows, shelf.shown(rows), strict=True)
        return Unmatched(len(lacks), [UnmatchedItem(one.view, lacks[row]) for row, one in shown])

    async def disliked(self, request: Request, days: Days = 0) -> list[DislikedItem]:
        """The ten most disliked items, and how many outfits with each were liked and disliked."""
        found, shelf = await self._report(most_disliked, days), self._state.follower.shelf
        views = {one.id: shelf.view(shelf.row_of[one.id]) for one in found if one.id in shelf.row_of}
        return [DislikedItem(**asdict(one), item=views.get(one.id)) for one in found]

    async def labels(self, request: Request, kind: LabelKind, days: Days = 0) -> Response:
        """Judgements, feedback or orders, as a label file for training."""
        return Response(await self._report(partial(label_file, kind=kind), days), media_type="text/csv")

    async def _report(self, read: Callable[[Database, int], Found], days: int) -> Found:
        def work() -> Found:
            with suppress(BoxrecError):  # its own thread logs why
                self._state.flush()
            return read(self._state.lasting.another(), days_ago(days))

        return await run_in_threadpool(work)
