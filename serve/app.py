"""The HTTP interface."""

import re
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from http import HTTPStatus

import msgspec
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from boxrec.serve.follower import Follower
from boxrec.serve.recommender import recommend
from boxrec.serve.request import MOST_BYTES, BoxRequest, RequestError, parse_request
from boxrec.shared.errors import MissingError
from boxrec.shared.storage import Folder

_STATUS = {"invalid_json": 400, "too_large": 413}  # any other bad request is a 422


def create_app(store: Folder) -> Starlette:
    follower = Follower(store)

    async def boxes(request: Request) -> Response:
        # A box takes less time than handing it to a thread would.
        parsed = parse_request(await _body(request), BoxRequest)
        return _json(recommend(follower.shelf, parsed))

    async def health(request: Request) -> Response:
        return _json({"snapshot": follower.shelf.snapshot.release.snapshot})

    def thumbnail(request: Request) -> Response:
        photo = request.path_params["photo"]
        try:
            if re.fullmatch(r"[0-9a-f]{32}", photo):
                forever = {"Cache-Control": "public, max-age=31536000, immutable"}
                return Response(store.read(f"thumbnails/{photo}"), headers=forever, media_type="image/jpeg")
        except MissingError:
            pass
        raise HTTPException(404)

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        with follower.following():
            yield

    return Starlette(
        routes=[
            Route("/v1/boxes", boxes, methods=["POST"]),
            Route("/healthz", health),
            Route("/thumbnails/{photo}", thumbnail),
        ],
        exception_handlers={RequestError: _refusal, HTTPException: _refusal, ClientDisconnect: _refusal},
        lifespan=lifespan,
    )


async def _body(request: Request) -> bytes:
    """Stops reading once there is enough to refuse."""
    body = bytearray()
    async for piece in request.stream():
        body += piece
        if len(body) > MOST_BYTES:
            break
    return bytes(body)


async def _refusal(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestError):
        fields = {"code": error.code, "message": str(error), "field": error.field}
        return _json({"error": fields}, _STATUS.get(error.code, 422))
    status = HTTPStatus(getattr(error, "status_code", 400))
    fields = {
        "code": status.name.lower(),
        "message": f"{request.method} {request.url.path}: {status.phrase}",
        "field": None,
    }
    return _json({"error": fields}, status, getattr(error, "headers", None))


def _json(content: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(msgspec.json.encode(content), status, headers, "application/json")
