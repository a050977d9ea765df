"""One description of each route, which gives both its handling and its part of the OpenAPI schema."""

import inspect
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, NamedTuple, get_type_hints

import msgspec
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from boxrec.serve.request import MOST_BYTES, RequestError, parse_request

Handler = Callable[..., Awaitable[Any]]


class Endpoint(NamedTuple):
    method: str
    path: str
    handler: Handler  # gives an `answer`, a finished Response, or None for a 204
    name: str
    description: str
    body: Any  # a type, or None
    parameters: Mapping[str, Any]  # types by name: those not in the path are optional, and in the query
    answer: Any
    admin: bool = False
    media_type: str = "application/json"
    statuses: Mapping[int, str] = {}  # beyond those that every route may give

    @classmethod
    def of(cls, method: str, path: str, handler: Handler, **details: Any) -> "Endpoint":
        """Reads the rest off a handler such as `(request, body: Rule, name: Id) -> StoredRule`."""
        hints = get_type_hints(handler, include_extras=True)
        del hints["request"]
        body, answer = hints.pop("body", None), hints.pop("return")
        return cls(
            method,
            path,
            handler,
            handler.__name__,
            inspect.getdoc(handler) or "",
            body,
            hints,
            answer,
            **details,
        )


def routes(endpoints: list[Endpoint], authorise: Callable[[Request], None]) -> list[Route]:
    """One for each path, so that a 405 lists all of the path's methods."""
    paths: dict[str, dict[str, Endpoint]] = {}
    for endpoint in endpoints:
        paths.setdefault(endpoint.path, {})[endpoint.method] = endpoint
    return [Route(path, _Methods(methods, authorise), methods=methods) for path, methods in paths.items()]


def json_response(content: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(msgspec.json.encode(content), status, headers, "application/json")


class _Methods:
    def __init__(self, endpoints: Mapping[str, Endpoint], authorise: Callable[[Request], None]) -> None:
        self._endpoints, self._authorise = endpoints, authorise

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        endpoint = self._endpoints.get(scope["method"]) or self._endpoints["GET"]  # HEAD
        if endpoint.admin:
            self._authorise(request)
        given = _parameters(request, endpoint.parameters) if endpoint.parameters else {}
        if endpoint.body:
            given["body"] = parse_request(await _body(request), endpoint.body)
        answer = await endpoint.handler(request, **given)
        if not isinstance(answer, Response):
            answer = Response(status_code=204) if answer is None else json_response(answer)
        await answer(scope, receive, send)


def _parameters(request: Request, kinds: Mapping[str, Any]) -> dict[str, Any]:
    parsed = {}
    for name, text in {**request.query_params, **request.path_params}.items():
        if name not in kinds:
            raise RequestError("unknown_field", f"the parameters are {', '.join(kinds)}", name)
        try:
            parsed[name] = msgspec.convert(text, kinds[name], strict=False)
        except msgspec.ValidationError as error:
            raise RequestError("invalid_field", str(error), name) from None
    return parsed


async def _body(request: Request) -> bytes:
    """Stops reading once there is enough to refuse."""
    body = bytearray()
    async for piece in request.stream():
        body += piece
        if len(body) > MOST_BYTES:
            break
    return bytes(body)
