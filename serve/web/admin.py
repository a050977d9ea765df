"""The routes for the shop's backend and staff, behind the admin key."""

from msgspec import Struct
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from boxrec.serve.live import rules, stock
from boxrec.serve.live.feedback import Sales, sale_rows
from boxrec.serve.live.fields import Id
from boxrec.serve.live.state import State
from boxrec.serve.live.stock import StockUpdate, StockUpdates
from boxrec.serve.request import RequestError
from boxrec.serve.shelf.rules import Rule
from boxrec.serve.web.desk import Desk
from boxrec.serve.web.endpoints import Endpoint
from boxrec.serve.web.metrics import Metrics
from boxrec.serve.web.public import Receipt, record
from boxrec.serve.web.reports import Reports
from boxrec.shared.events.exchange import erase
from boxrec.shared.events.schema import now


class Restocked(Struct, frozen=True):
    changed: int
    unknown: list[StockUpdate]  # not in this snapshot, and kept for a later one


class StoredRule(Struct, frozen=True):
    name: str
    rule: Rule
    in_force: bool
    unknown: list[str]  # its ids that are not in this snapshot


class Admin:
    def __init__(self, state: State, metrics: Metrics) -> None:
        self._state, self._metrics = state, metrics

    def endpoints(self) -> list[Endpoint]:
        endpoints = [
            Endpoint.of("PUT", "/v1/stock", self.restock),
            Endpoint.of("GET", "/v1/rules", self.list_rules),
            Endpoint.of("PUT", "/v1/rules/{name}", self.put_rule),
            Endpoint.of("DELETE", "/v1/rules/{name}", self.delete_rule),
            Endpoint.of("POST", "/v1/sales", self.sales),
            Endpoint.of("DELETE", "/v1/visitors/{visitor:path}", self.forget),
            *Desk(self._state).endpoints(),
            *Reports(self._state).endpoints(),
            Endpoint.of("GET", "/metrics", self.metrics, media_type="text/plain"),
        ]
        return [endpoint._replace(admin=True) for endpoint in endpoints]

    async def restock(self, request: Request, body: StockUpdates) -> Restocked:
        """Sets stock and prices, for the very next request to any worker."""
        shelf = self._state.follower.shelf
        updates = stock.checked(body, shelf.currency)
        unknown = [update for update in updates if not any(stock.changes_for(shelf, update))]
        await run_in_threadpool(self._state.lasting.change, "stock", [(one.key, one) for one in updates])
        self._metrics.events.labels("stock").inc(len(updates))
        if updates and unknown == updates:
            first = updates[0]
            field, what = (
                ("size", f'has no size "{first.size}"') if shelf.find(first.id) else ("id", "is unknown")
            )
            message = f'"{first.id}" {what}; the change is kept, in case a later snapshot has it'
            raise RequestError("unknown_item", message, f"[0].{field}")
        return Restocked(len(updates) - len(unknown), unknown)

    async def list_rules(self, request: Request) -> list[StoredRule]:
        """Every merchandising rule, oldest first."""
        stored = await run_in_threadpool(rules.stored_rules, self._state.database)
        return [self._stored(name, rule) for name, rule in stored.items()]

    async def put_rule(self, request: Request, name: Id, body: Rule) -> StoredRule:
        """Adds a merchandising rule, or replaces the one with this name."""
        await run_in_threadpool(rules.store_rule, self._state.lasting, name, body)
        return self._stored(name, body)

    async def delete_rule(self, request: Request, name: Id) -> None:
        """Deletes a merchandising rule."""
        if not await run_in_threadpool(rules.delete_rule, self._state.lasting, name):
            raise HTTPException(404, "there is no such rule")

    async def sales(self, request: Request, body: Sales) -> Receipt:
        """Records purchases and returns. They are on the disk before the answer."""
        return await record(self._state, self._metrics, sale_rows(self._state.follower.shelf, body))

    async def forget(self, request: Request, visitor: Id) -> None:
        """Deletes all of one visitor's events, on every server."""
        await run_in_threadpool(lambda: erase(self._state.store, self._state.lasting.another(), visitor))

    async def metrics(self, request: Request) -> Response:
        """Metrics for Prometheus."""
        return Response(await run_in_threadpool(self._metrics.text), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    def _stored(self, name: str, rule: Rule) -> StoredRule:
        shelf = self._state.follower.shelf
        return StoredRule(
            name, rule, rules.in_force(rule, now()), [id for id in rule.items if not shelf.find(id)]
        )
