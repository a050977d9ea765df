"""Servers say in `readers/` which release they are reading, so that retention leaves it alone."""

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
        number = name.removeprefix("readers/").partition("-")[0]
        if entry.modified < datetime.now(UTC) - LEASE:
            store.delete(name)
        elif number.isdecimal():
            numbers.add(int(number))
    return numbers
