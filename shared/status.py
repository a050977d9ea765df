"""What `boxrec status` tells of a store."""

from datetime import UTC, datetime

from msgspec import Struct

from boxrec.shared.release import Report, live_number, read_release, release_numbers
from boxrec.shared.runs import Failure, failure_since
from boxrec.shared.storage import Folder


class Status(Struct, frozen=True):
    snapshot: str
    release: int
    built: datetime
    age_seconds: int
    model: str
    items: int
    slots: dict[str, int]
    snapshot_bytes: int  # what a server maps
    store_bytes: dict[str, int]  # by folder
    releases: list[int]
    report: Report  # of the refresh that built the live snapshot
    failure: Failure | None  # of the last refresh, if it failed after that


def read_status(store: Folder) -> Status:
    release = read_release(store, live_number(store))
    return Status(
        snapshot=release.snapshot,
        release=release.number,
        built=release.built,
        age_seconds=int((datetime.now(UTC) - release.built).total_seconds()),
        model=release.model,
        items=release.report.items,
        slots=release.report.slots,
        snapshot_bytes=sum(file.size for file in release.files),
        store_bytes={
            folder: sum(entry.size for entry in store.entries(folder).values())
            for folder in ("tiles", "items", "features", "thumbnails", "models")
        },
        releases=release_numbers(store),
        report=release.report,
        failure=failure_since(store, release.built),
    )
