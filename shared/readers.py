"""Servers say in `readers/` which release they are reading, so that retention leaves it alone."""

import re
from datetime import UTC, datetime, timedelta

from boxrec.shared.storage import Folder

RENEW_SECONDS = 60
LEASE = timedelta(minutes=30)


def lease_name(release: int, reader: str) -> str:
    return f"readers/{release}-{reader}"


def releases_being_read(store: Folder) -> set[int]:
    """Also removes the leases of servers that have gone."""
    numbers = set()
    for name, entry in store.entries("readers").items():
        if lease := re.fullmatch(r"readers/([0-9]+)-[^/]+", name):
            if entry.modified < datetime.now(UTC) - LEASE:
                store.delete(name)
            else:
                numbers.add(int(lease[1]))
    return numbers
