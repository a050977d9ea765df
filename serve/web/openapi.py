"""The OpenAPI schema, and a page that shows it."""

from functools import cache, partial
from importlib.metadata import version
from importlib.resources import files
from types import NoneType
from typing import Any

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, Response
from starlette.routing import Route, compile_path

from boxrec.serve.web.endpoints import Endpoint, json_response
from boxrec.serve.web.refusals import Refusal

_JSON = "application/json"
_ASSETS = ("swagger-ui.css", "swagger-ui-bundle.js")  # of the swagger-ui-py package
_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>boxrec API</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="docs/swagger-ui.css">
<main id="api"></main>
<script src="docs/swagger-ui-bundle.js"></script>
<script>SwaggerUIBundle({url: "openapi.json", dom_id: "#api", validatorUrl: null})</script>
"""


def documentation(endpoints: list[Endpoint]) -> list[Route]:
    described = cache(partial(schema, endpoints))

    async def openapi(request: Request) -> Response:
        return json_response(described())

    async def page(request: Request) -> Response:
        return HTMLResponse(_PAGE)

    def asset(request: Request) -> Response:
        if (name := request.path_params["name"]) not in _ASSETS:
            raise HTTPException(404)
        return FileResponse(str(files("swagger_ui") / "static" / name))

    return [Route("/openapi.json", openapi), Route("/docs", page), Route("/docs/{name}", asset)]


def schema(endpoints: list[Endpoint]) -> dict[str, Any]:
    describer = _Describer(endpoints)
    paths: dict[str, dict[str, Any]] = {}
    for endpoint in endpoints:
        path = compile_path(endpoint.path)[1]
        paths.setdefault(path, {})[endpoint.method.lower()] = describer.operation(endpoint)
    return {
        "openapi": "3.1.0",
        "info": {"title": "boxrec", "version": version("boxrec")},
        "paths": paths,
        "components": {
            "schemas": describer.components,
            "securitySchemes": {"admin_key": {"type": "http", "scheme": "bearer"}},
        },
    }


class _Describer:
    def __init__(self, endpoints: list[Endpoint]) -> None:
        # All at once, so that two types of one name are told apart.
        kinds: list[Any] = [Refusal]
        for endpoint in endpoints:
            kinds += [endpoint.body, *endpoint.parameters.values()]
            kinds += [endpoint.answer] if endpoint.media_type == _JSON else []
        schemas, self.components = msgspec.json.schema_components(
            kinds, ref_template="#/components/schemas/{name}"
        )
        self._schemas = dict(zip(kinds, schemas, strict=True))

    def operation(self, endpoint: Endpoint) -> dict[str, Any]:
        in_path = compile_path(endpoint.path)[2]
        summary, _, description = endpoint.description.partition("\n\n")
        body = {"requestBody": {"required": True, "content": self._json(endpoint.body)}}
        return {
            "operationId": endpoint.name,
            "summary": summary,
            "description": description,
            "tags": ["admin" if endpoint.admin else "public"],
            "security": [{"admin_key": []}] if endpoint.admin else [],
            "parameters": [
                {
                    "name": name,
                    "in": "path" if name in in_path else "query",
                    "required": name in in_path,
                    "schema": self._schemas[kind],
                }
                for name, kind in endpoint.parameters.items()
            ],
            **(body if endpoint.body else {}),
            "responses": self._responses(endpoint),
        }

    def _responses(self, endpoint: Endpoint) -> dict[str, Any]:
        statuses = {503: "The server cannot use its storage.", **endpoint.statuses}
        if endpoint.body:
            statuses |= {400: "The body is not JSON.", 413: "The body is too large."}
        if endpoint.body or endpoint.parameters:
            statuses[422] = "A field is wrong, and the error names it."
        if "{" in endpoint.path:
            statuses[404] = "There is no such thing."
        if endpoint.admin:
            statuses |= {401: "The admin key is missing or wrong.", 403: "The server has no admin key."}
        responses: dict[int, dict[str, Any]] = {
            status: {"description": text, **({"content": self._json(Refusal)} if status >= 400 else {})}
            for status, text in statuses.items()
        }
        if endpoint.answer is NoneType:
            responses[204] = {"description": "Done."}
        else:
            is_json = endpoint.media_type == _JSON
            content = self._json(endpoint.answer) if is_json else {endpoint.media_type: {}}
            responses[200] = {"description": "The answer.", "content": content}
        return {str(status): responses[status] for status in sorted(responses)}

    def _json(self, kind: Any) -> dict[str, Any]:
        return {_JSON: {"schema": self._schemas[kind]}}
