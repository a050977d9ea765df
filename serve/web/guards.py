"""Who may call a route, and how often."""

import math
import os
import secrets
import time
from collections import Counter

from starlette.exceptions import HTTPException
from starlette.requests import Request


class AdminKey:
    def __init__(self) -> None:
        self._key = os.fsencode(os.environ.get("BOXREC_ADMIN_KEY", "")).strip()

    def is_in(self, request: Request) -> bool:
        scheme, _, key = request.headers.get("authorization", "").encode("latin-1").partition(b" ")
        return (
            bool(self._key) and scheme.lower() == b"bearer" and secrets.compare_digest(key.strip(), self._key)
        )

    def require(self, request: Request) -> None:
        if not self._key:
            raise HTTPException(403, "admin routes are closed, since the server has no BOXREC_ADMIN_KEY")
        if not self.is_in(request):
            raise HTTPException(
                401, "send the admin key as Authorization: Bearer KEY", {"WWW-Authenticate": "Bearer"}
            )


class RateLimit:
    """Counts start again every minute."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._counts: Counter[str] = Counter()
        self._until = 0.0

    def spend(self, request: Request, events: int) -> None:
        if (now := time.monotonic()) >= self._until:
            self._counts, self._until = Counter(), now + 60
        address = request.client.host if request.client else ""
        if self._counts[address] + events > self._most:
            wait = {"Retry-After": str(math.ceil(self._until - now))}
            raise HTTPException(429, f"an address may send {self._most:,} events a minute", wait)
        self._counts[address] += events
