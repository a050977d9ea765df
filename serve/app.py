"""The HTTP interface."""

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware

from boxrec.serve.live.state import State
from boxrec.serve.settings import DEFAULTS, Settings
from boxrec.serve.web import refusals
from boxrec.serve.web.admin import Admin
from boxrec.serve.web.endpoints import routes
from boxrec.serve.web.guards import AdminKey
from boxrec.serve.web.metrics import Metrics, Observed
from boxrec.serve.web.openapi import documentation
from boxrec.serve.web.pages import pages
from boxrec.serve.web.public import Public
from boxrec.shared.storage import Folder


def create_app(store: Folder, settings: Settings = DEFAULTS) -> Starlette:
    state, key = State(store, settings), AdminKey()
    metrics = Metrics(lambda: state.follower.release)
    endpoints = Public(state, metrics, key).endpoints() + Admin(state, metrics).endpoints()
    middleware = [Middleware(Observed, metrics, settings.access_log)]
    if settings.origins:  # Authorization is not allowed, since the admin key belongs in no storefront
        middleware.append(
            Middleware(CORSMiddleware, settings.origins, ["GET", "POST"], expose_headers=["Retry-After"])
        )
    app = Starlette(
        routes=[*routes(endpoints, key.require), *documentation(endpoints), *pages()],
        middleware=middleware,
        exception_handlers=refusals.HANDLERS,
        lifespan=lambda _: state.running(),
    )
    app.router.redirect_slashes = False
    return app
