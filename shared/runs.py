"""The last refresh that failed, kept for `boxrec status`. One that succeeds reports in its release."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

import msgspec
from msgspec import Struct

from boxrec.shared.errors import BoxrecError, MissingError
from boxrec.shared.release import release_numbers
from boxrec.shared.storage import Folder

_NAME = "runs/failed.json"


class Failure(Struct, frozen=True):
    at: datetime
    message: str


@contextmanager
def recorded_failure(store: Folder) -> Iterator[None]:
    try:
        yield
    except (Exception, KeyboardInterrupt, SystemExit) as error:
        cause = repr(error) if isinstance(error, Exception) else "it was interrupted"
        failure = Failure(datetime.now(UTC), str(error) if isinstance(error, BoxrecError) else cause)
        with suppress(BoxrecError):  # the store itself may be what failed
            if release_numbers(store):
                store.write(_NAME, msgspec.json.encode(failure))
        raise
    with suppress(BoxrecError):
        store.delete(_NAME)


def failure_since(store: Folder, moment: datetime) -> Failure | None:
    with suppress(MissingError, msgspec.DecodeError, UnicodeDecodeError):
        failure = msgspec.json.decode(store.read(_NAME), type=Failure)
        return failure if failure.at > moment else None
    return None
