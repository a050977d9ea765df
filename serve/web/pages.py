"""The pages, and their styles and scripts. None holds any data: they ask the API for it."""

from pathlib import Path
from typing import Any

from starlette.middleware.gzip import GZipMiddleware
from starlette.responses import Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

_FOLDER = Path(__file__).parents[1] / "pages"
_PAGES = {"/": "index.html", "/desk": "desk.html", "/dashboard": "dashboard.html"}
_HEADERS = {
    "Cache-Control": "no-cache",  # browsers ask whether their copy still holds, so an upgrade shows at once
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'self'; require-trusted-types-for 'script'"
    ),
    "Referrer-Policy": "strict-origin",  # an address holds the shopper's sizes and budget
    "X-Content-Type-Options": "nosniff",
}


class _Files(StaticFiles):
    def __init__(self, only: str | None = None) -> None:
        super().__init__(directory=_FOLDER)
        self._only = only

    def get_path(self, scope: Scope) -> str:
        return self._only or super().get_path(scope)

    def file_response(self, *arguments: Any, **options: Any) -> Response:
        response = super().file_response(*arguments, **options)
        response.headers.update(_HEADERS)
        return response


def pages() -> list[BaseRoute]:
    """They go after the API's routes, which then never pay for them."""
    return [
        *(Route(path, GZipMiddleware(_Files(name)), methods=["GET"]) for path, name in _PAGES.items()),
        Mount("/pages", GZipMiddleware(_Files())),
    ]
