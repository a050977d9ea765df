"""One interface to folders and S3. Every write is whole or absent."""

import os
import re
import secrets
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from obstore.exceptions import AlreadyExistsError, BaseError
from obstore.store import LocalStore, S3Store

from boxrec.shared.errors import BoxrecError, MissingError

if TYPE_CHECKING:
    from obstore import ObjectMeta

Location = str | os.PathLike[str]


@dataclass(frozen=True)
class Entry:
    size: int
    modified: datetime
    validator: str  # changes when the file does


def is_s3(location: Location) -> bool:
    return os.fspath(location).startswith("s3://")


def read_file(location: Location) -> bytes:
    """The bytes of a path or an s3:// URL."""
    folder, name = split(location)
    return folder.read(name)


def map_file(path: str) -> memoryview:
    """A local file's bytes, shared between processes. They outlive its deletion."""
    import pyarrow  # Python's own mmap holds a descriptor for each file, and a snapshot has hundreds

    with pyarrow.memory_map(path) as file:
        return memoryview(file.read_buffer()).cast("B")


def split(location: Location) -> tuple["Folder", str]:
    parent, name = os.path.split(location)
    return Folder.at(parent), name


@dataclass(frozen=True)
class Folder:
    """A local folder or an S3 prefix, whose files have names such as `tiles/7-ab12.npy`."""

    location: str  # absolute, so that it means the same on a worker

    @classmethod
    def at(cls, location: Location) -> "Folder":
        if is_s3(location):
            if not os.fspath(location).split("/")[2]:
                raise BoxrecError(f"{location} names no bucket")
            return cls(os.fspath(location).rstrip("/"))
        if "://" in os.fspath(location):
            raise BoxrecError(f"{location}: only local paths and s3:// URLs are supported")
        return cls(str(Path(location).absolute()))

    def __str__(self) -> str:
        return self.location

    @property
    def is_local(self) -> bool:
        return not is_s3(self.location)

    def address(self, name: str) -> str:
        return f"{self.location.rstrip('/')}/{name}"

    def read(self, name: str) -> bytes:
        with self._explained("read", name):
            if self.is_local:
                return Path(self.location, name).read_bytes()
            return bytes(self._store.get(self._key(name)).bytes())

    def write(self, name: str, content: bytes | Path) -> None:
        with self._explained("write", name):
            self._store.put(self._key(name), content)

    def write_together(self, files: Mapping[str, bytes]) -> None:
        """Replaces no file until all are written, so that a full disk leaves the old ones as they were."""
        staged = {name: f"{name}.{secrets.token_hex(4)}" for name in files}
        try:
            for name, content in files.items():
                with self._explained("write", name):
                    self._store.put(self._key(staged[name]), content)
            self.flush(staged.values())
            for name in files:
                with self._explained("write", name):
                    self._store.rename(self._key(staged[name]), self._key(name))
        finally:
            for name in staged.values():
                with suppress(BoxrecError):
                    self.delete(name)
        self.flush(files)

    def create(self, name: str, content: bytes) -> bool:
        """Writes the file only if it is absent, and says whether it was."""
        with self._explained("write", name):
            try:
                self._store.put(self._key(name), content, mode="create")
            except AlreadyExistsError:
                return False
        return True

    def check_writable(self) -> None:
        name = f".boxrec-{secrets.token_hex(4)}"
        with self._explained("write to", ""):
            self._store.put(self._key(name), b"")
        self.delete(name)

    def flush(self, names: Iterable[str]) -> None:
        """Makes written files survive a power cut. On S3 they already do."""
        paths = {Path(self.location, name) for name in names} if self.is_local else set()
        for path in [*paths, *{path.parent for path in paths}]:
            with self._explained("write", str(path.relative_to(self.location))):
                descriptor = os.open(path, os.O_RDONLY)
                try:
                    os.fsync(descriptor)
                finally:
                    os.close(descriptor)

    def entry(self, name: str) -> Entry:
        with self._explained("read", name):
            if not self.is_local:
                return _entry(self._store.head(self._key(name)))
            found = Path(self.location, name).stat()
        modified = datetime.fromtimestamp(found.st_mtime, UTC)
        return Entry(found.st_size, modified, f"{found.st_size}-{found.st_mtime_ns}")

    def entries(self, subfolder: str) -> dict[str, Entry]:
        """Every file below `subfolder`, by name."""
        skipped = len(self._key(""))
        with self._explained("list", subfolder):
            return {
                found["path"][skipped:]: _entry(found)
                for page in self._store.list(self._key(subfolder), chunk_size=1000)
                for found in page
            }

    def delete(self, name: str) -> None:
        with self._explained("delete", name):
            try:
                self._store.delete(self._key(name))
            except FileNotFoundError:
                return
        # Folders below the store's own, such as an item table's, go with their last file.
        for parent in Path(name).parents[:-2] if self.is_local else ():
            with suppress(OSError):
                Path(self.location, parent).rmdir()

    def remove_abandoned(self, subfolder: str, before: datetime) -> None:
        """Removes what killed writes left. obstore names those `file#1`, and hides them from listings."""
        for path in Path(self.location, subfolder).rglob("*#[0-9]*") if self.is_local else ():
            with suppress(OSError):
                if path.name.partition("#")[2].isdecimal() and path.stat().st_mtime < before.timestamp():
                    path.unlink()

    def _key(self, name: str) -> str:
        return f"{self._prefix}{name}"

    @cached_property
    def _prefix(self) -> str:
        path = Path(self.location).resolve().as_posix() if self.is_local else self.location[len("s3://") :]
        inside = path.partition("/")[2]
        return f"{inside}/" if inside else ""

    @property
    def _store(self) -> LocalStore | S3Store:
        return _connect(None if self.is_local else self.location.split("/")[2])

    @contextmanager
    def _explained(self, verb: str, name: str) -> Iterator[None]:
        try:
            yield
        except FileNotFoundError as error:
            raise MissingError(f"{self.address(name)}: no such file") from error
        except (OSError, BaseError, ValueError) as error:
            raise BoxrecError(f"cannot {verb} {self.address(name)}: {_cause(error)}") from error


def _cause(error: Exception) -> str:
    """obstore tells the system's errors at length, with the name of its temporary file."""
    line = getattr(error, "strerror", None) or str(error).partition("\n")[0]
    number = re.search(r"\(os error ([0-9]+)\)$", line)
    return os.strerror(int(number[1])) if number else line


def _entry(found: "ObjectMeta") -> Entry:
    return Entry(found["size"], found["last_modified"], found["e_tag"] or str(found["last_modified"]))


@lru_cache
def _connect(bucket: str | None) -> LocalStore | S3Store:
    if bucket is None:
        return LocalStore()
    return S3Store(bucket, retry_config={"max_retries": 5, "retry_timeout": timedelta(seconds=60)})
