"""Prometheus metrics and the access log."""

import logging
import os
import time
from collections.abc import Callable, Iterator
from functools import cache

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.multiprocess import MultiProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from boxrec.shared.release import Release

BUCKETS = (0.001, 0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5)  # seconds

log = logging.getLogger("boxrec.access")


class Metrics:
    def __init__(self, release: Callable[[], Release]) -> None:
        self._release = release
        self._own = own = CollectorRegistry()
        requests = Histogram(
            "boxrec_request_seconds", "Time to answer.", ["route", "status"], registry=own, buckets=BUCKETS
        )
        self.requests = cache(requests.labels)  # it takes longer than observing does
        self.empty = Counter("boxrec_empty_answers", "With no outfit.", ["operation", "cause"], registry=own)
        self.events = Counter("boxrec_events", "Stock changes and feedback taken.", ["kind"], registry=own)
        self.dropped = Counter("boxrec_shown_dropped", "Answers that could not be recorded.", registry=own)

    def text(self) -> bytes:
        return generate_latest(self)

    def collect(self) -> Iterator[Metric]:
        """Counts are of all the machine's workers. The snapshot is that of the one that answers."""
        shared = os.environ.get("PROMETHEUS_MULTIPROC_DIR")
        counts = MultiProcessCollector(None) if shared else self._own  # type: ignore[no-untyped-call]
        yield from counts.collect()
        release = self._release()
        yield GaugeMetricFamily("boxrec_release", "The number of the release being served.", release.number)
        yield GaugeMetricFamily(
            "boxrec_snapshot_built_timestamp_seconds", "When it was built.", release.built.timestamp()
        )


class Observed:
    """Names a request by its route's pattern, which holds no id."""

    def __init__(self, app: ASGIApp, metrics: Metrics, access_log: bool) -> None:
        self._app, self._metrics, self._access_log = app, metrics, access_log

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        start, status = time.perf_counter(), 500

        async def noting_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, noting_status)
        finally:
            seconds = time.perf_counter() - start
            route = scope["route"].path_format if "route" in scope else "none"
            self._metrics.requests(route, status).observe(seconds)
            if self._access_log:
                fields = {"method": scope["method"], "route": route, "status": status}
                log.info("request", extra={"fields": fields | {"seconds": round(seconds, 6)}})
