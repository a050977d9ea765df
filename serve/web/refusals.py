"""Every failure as `{"error": {"code", "message", "field"}}`."""

import logging
from http import HTTPStatus
from typing import Any

from msgspec import Struct
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from boxrec.serve.request import RequestError
from boxrec.serve.web.endpoints import json_response
from boxrec.shared.errors import BoxrecError

# Any other bad request is a 422.
_STATUS = {
    "invalid_json": 400,
    "bad_signature": 403,
    "expired_signature": 403,
    "too_large": 413,
    "read_only": 503,
}

log = logging.getLogger(__name__)


class Problem(Struct, frozen=True):
    code: str
    message: str
    field: str | None = None


class Refusal(Struct, frozen=True):
    error: Problem


async def _bad_request(request: Request, error: RequestError) -> Response:
    return json_response(Refusal(Problem(error.code, str(error), error.field)), _STATUS.get(error.code, 422))


async def _http_error(request: Request, error: HTTPException) -> Response:
    code = HTTPStatus(error.status_code).name.lower()
    problem = Problem(code, f"{request.method} {request.scope['path']}: {error.detail}")
    return json_response(Refusal(problem), error.status_code, error.headers)


async def _hung_up(request: Request, error: ClientDisconnect) -> Response:
    return await _http_error(request, HTTPException(400))


async def _unavailable(request: Request, error: BoxrecError) -> Response:
    log.error("%s", error)  # it names files, which callers should not see
    return await _http_error(request, HTTPException(503, "the server cannot use its storage; try again"))


async def _failed(request: Request, error: Exception) -> Response:
    return await _http_error(request, HTTPException(500))


HANDLERS: dict[type[Exception], Any] = {
    RequestError: _bad_request,
    HTTPException: _http_error,
    ClientDisconnect: _hung_up,
    BoxrecError: _unavailable,
    Exception: _failed,
}
