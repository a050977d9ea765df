"""The routes that a storefront calls. None of them reads anyone's events."""

import inspect
import re
from contextlib import suppress
from typing import Any

import msgspec
from msgspec import Struct
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from boxrec.serve.live.feedback import Reactions, reaction_rows
from boxrec.serve.live.shown import Showing, cause_of
from boxrec.serve.live.state import State
from boxrec.serve.operations import OPERATIONS, Operation
from boxrec.serve.web.endpoints import Endpoint
from boxrec.serve.web.guards import AdminKey, RateLimit
from boxrec.serve.web.metrics import Metrics
from boxrec.shared.errors import MissingError
from boxrec.shared.events.revenue import is_held_out
from boxrec.shared.events.schema import FEEDBACK, Feedback, now, visitor_key


class Health(Struct, frozen=True):
    snapshot: str


class Receipt(Struct, frozen=True):
    recorded: int
    repeated: int  # retries of events that were recorded before


class Public:
    def __init__(self, state: State, metrics: Metrics, key: AdminKey) -> None:
        self._state, self._metrics, self._key = state, metrics, key
        self._rate = RateLimit(state.settings.feedback_rate)

    def endpoints(self) -> list[Endpoint]:
        return [
            *map(self._recommending, OPERATIONS),
            Endpoint.of("POST", "/v1/feedback", self.feedback, statuses={429: "Too many from this address."}),
            Endpoint.of("GET", "/healthz", self.health),
            Endpoint.of("GET", "/thumbnails/{photo}", self.thumbnail, media_type="image/jpeg"),
        ]

    async def feedback(self, request: Request, body: Reactions) -> Receipt:
        """Records likes, dislikes and carts. They are on the disk before the answer."""
        if not self._key.is_in(request):
            self._rate.spend(request, len(body) or 1)
        return await record(self._state, self._metrics, reaction_rows(self._state.follower.shelf, body))

    async def health(self, request: Request) -> Health:
        """Answers once boxes can be served."""
        return Health(self._state.follower.shelf.snapshot.release.snapshot)

    async def thumbnail(self, request: Request, photo: str) -> Response:
        """An item's photo, at most 400 px a side."""
        if re.fullmatch(r"[0-9a-f]{32}", photo):
            with suppress(MissingError):
                content = await run_in_threadpool(self._state.store.read, f"thumbnails/{photo}")
                forever = {"Cache-Control": "public, max-age=31536000, immutable"}
                return Response(content, headers=forever, media_type="image/jpeg")
        raise HTTPException(404)

    def _recommending(self, operation: Operation) -> Endpoint:
        is_shown = "visitor" in operation.request.__struct_fields__

        async def recommend(request: Request, body: Any) -> Any:
            # An answer takes less time than handing it to a thread would.
            answer = operation.function(self._state.follower.shelf, body)
            return None if is_shown and self._withholds(operation, body, answer) else answer

        return Endpoint(
            "POST",
            operation.path,
            recommend,
            operation.name,
            inspect.getdoc(operation.function) or "",
            body=operation.request,
            parameters={},
            answer=operation.answer,
            statuses={204: "This visitor is held out: show no recommendation."} if is_shown else {},
        )

    def _withholds(self, operation: Operation, body: Any, answer: Any) -> bool:
        """Records an answer. One is made for a held-out visitor too, so that both groups enter alike."""
        visitor, shown = visitor_key(body.visitor), self._state.shown
        held_out = visitor is not None and is_held_out(visitor, self._state.settings.holdout)
        if not (shown and shown.add(Showing(now(), operation.name, answer, visitor, held_out))):
            self._metrics.dropped.inc()
        if cause := cause_of(answer):
            self._metrics.empty.labels(operation.name, cause).inc()
        return held_out


async def record(state: State, metrics: Metrics, rows: list[Feedback]) -> Receipt:
    added = await run_in_threadpool(state.lasting.add, FEEDBACK, msgspec.json.encode(rows))
    metrics.events.labels("feedback").inc(added)
    return Receipt(added, len(rows) - added)
