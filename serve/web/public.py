"""The routes that a storefront calls. They read a shopper's events only with the shop's signature."""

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
from boxrec.serve.signing import shopper_key, verify
from boxrec.serve.web.endpoints import Endpoint
from boxrec.serve.web.guards import AdminKey, RateLimit
from boxrec.serve.web.metrics import Metrics
from boxrec.shared.errors import MissingError
from boxrec.shared.events.revenue import is_held_out
from boxrec.shared.events.schema import FEEDBACK, Feedback, now, visitor_key

_HELD_OUT = {204: "This visitor is held out: show no recommendation."}
_UNSIGNED = {403: "The shopper's signature is missing, wrong or expired."}
_TOO_MANY = {429: "Too many from this address."}


class Health(Struct, frozen=True):
    snapshot: str


class Receipt(Struct, frozen=True):
    recorded: int
    repeated: int  # retries of events that were recorded before


class Public:
    def __init__(self, state: State, metrics: Metrics, key: AdminKey) -> None:
        self._state, self._metrics, self._key = state, metrics, key
        self._rate = RateLimit(state.settings.feedback_rate)
        self._shopper_key = shopper_key()

    def endpoints(self) -> list[Endpoint]:
        return [
            *map(self._recommending, OPERATIONS),
            Endpoint.of("POST", "/v1/feedback", self.feedback, statuses=_UNSIGNED | _TOO_MANY),
            Endpoint.of("GET", "/healthz", self.health),
            Endpoint.of("GET", "/thumbnails/{photo}", self.thumbnail, media_type="image/jpeg"),
        ]

    async def feedback(self, request: Request, body: Reactions) -> Receipt:
        """Records likes, dislikes and carts. They are on the disk before the answer."""
        if not self._key.is_in(request):
            self._rate.spend(request, len(body) or 1)
        for place, reaction in enumerate(body):
            self._check_shopper(request, reaction, f"[{place}].signature")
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
        is_shown, is_personal = (
            name in operation.request.__struct_fields__ for name in ("visitor", "shopper")
        )
        follower = self._state.follower

        async def recommend(request: Request, body: Any) -> Any:
            if is_personal:
                self._check_shopper(request, body, "signature")
            # An answer takes less time than handing it to a thread would.
            answer = operation.run(follower.shelf, body, lambda: follower.for_requests)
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
            statuses=(_HELD_OUT if is_shown else {}) | (_UNSIGNED if is_personal else {}),
        )

    def _check_shopper(self, request: Request, body: Any, field: str) -> None:
        if body.shopper and not self._key.is_in(request):
            verify(self._shopper_key, body.shopper, body.signature, field)

    def _withholds(self, operation: Operation, body: Any, answer: Any) -> bool:
        """Records an answer. One is made for a held-out visitor too, so that both groups enter alike."""
        visitor, shown = visitor_key(body.shopper or body.visitor), self._state.shown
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
