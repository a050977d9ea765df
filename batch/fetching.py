"""Reads photos from the catalogue's folder, S3 or the web. A catalogue is outside input."""

import ipaddress
import os
import socket
import threading
import time
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn
from urllib.parse import urljoin

import urllib3
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.util import Url, parse_url

from boxrec.shared import storage
from boxrec.shared.errors import BoxrecError, MissingError

MAX_BYTES = 50_000_000
MAX_REDIRECTS = 5
SILENT_SECONDS = 10
SECONDS_A_PHOTO = 30
ATTEMPTS = 3
FIRST_PAUSE = 0.3  # seconds, doubled at each attempt
LONGEST_PAUSE = 60  # that a host may ask for
CONNECTIONS_A_HOST = 8
FAILURES_OF_A_DEAD_HOST = 40  # photos in a row; waiting on each of its others could take days
_PASSING = (408, 429, 500, 502, 503, 504)


class FetchError(Exception):
    pass


class _PassingError(FetchError):
    """Worth another attempt."""

    def __init__(self, site: str, cause: str) -> None:
        super().__init__(cause)
        self.site = site


class _Connection(HTTPConnection):
    def getresponse(self) -> urllib3.HTTPResponse:  # type: ignore[override]
        """Hangs up on headers that trickle in, which no time-out of the socket's would notice."""
        watch = threading.Timer(SECONDS_A_PHOTO, self.sock.shutdown, [socket.SHUT_RDWR])
        watch.start()
        try:
            return super().getresponse()
        finally:
            watch.cancel()


class _SecureConnection(_Connection, HTTPSConnection):
    pass


@dataclass(frozen=True)
class Fetched:
    validator: str  # changes when the photo does; empty where its host gives none
    content: bytes | None  # None where the validator is the one already known


def is_web(address: str) -> bool:
    return address.lower().startswith(("http://", "https://", "//"))


class Fetcher:
    def __init__(self, catalogue: str, allowed_hosts: Collection[str] = ()) -> None:
        self._catalogue = catalogue
        self._folder = storage.split(catalogue)[0]
        self._allowed = {host.lower() for host in allowed_hosts}
        self._failures: Counter[str] = Counter()
        self._resumes: dict[str, float] = {}  # when each host that asked for a pause may be asked again
        self._pools = urllib3.PoolManager(
            100, maxsize=CONNECTIONS_A_HOST, block=True, timeout=SILENT_SECONDS, retries=False
        )

    def __reduce__(self) -> tuple[type["Fetcher"], tuple[str, set[str]]]:
        """A worker opens connections of its own."""
        return Fetcher, (self._catalogue, self._allowed)

    def fetch(self, image: str, known: str = "") -> Fetched:
        """`known` is the validator that this address had when it was last read."""
        try:
            return (
                self._retried(urljoin("https:", image), known) if is_web(image) else self._read(image, known)
            )
        except MissingError as error:
            raise FetchError("no such file") from error
        except (BoxrecError, OSError, ValueError) as error:
            raise FetchError(getattr(error, "strerror", None) or str(error)) from error

    def _read(self, image: str, known: str) -> Fetched:
        if storage.is_s3(image):
            bucket = image.split("/")[2]
            if bucket not in self._allowed and not self._catalogue.startswith(f"s3://{bucket}/"):
                raise FetchError(
                    f"it is outside the catalogue's bucket; pass --allow-host {bucket} to read it"
                )
            folder, name = storage.split(image)
        else:
            folder, name = self._folder, self._inside(image)
        entry = folder.entry(name)
        if entry.validator == known:
            return Fetched(known, None)
        _check_size(entry.size)
        return Fetched(entry.validator, folder.read(name))

    def _inside(self, image: str) -> str:
        if "://" in image:
            raise FetchError("only paths and http, https and s3 URLs are read")
        path = Path(os.path.normpath(image.replace("\\", "/")))
        if path.is_absolute() and path.is_relative_to(self._folder.location):
            path = path.relative_to(self._folder.location)
        if path.is_absolute() or ".." in path.parts:
            raise FetchError("it is outside the catalogue's folder; move or link it there")
        return path.as_posix()

    def _retried(self, url: str, known: str, attempt: int = 1) -> Fetched:
        try:
            return self._download(url, known)
        except _PassingError as error:
            if attempt == ATTEMPTS:
                self._failures[error.site] += 1
                raise
        time.sleep(FIRST_PAUSE * 2 ** (attempt - 1))
        return self._retried(url, known, attempt + 1)

    def _download(self, url: str, known: str) -> Fetched:
        condition = "If-Modified-Since" if known.endswith(" GMT") else "If-None-Match"
        for _ in range(MAX_REDIRECTS + 1):
            with self._get(url, {condition: known} if known else {}) as response:
                if target := response.get_redirect_location():
                    url = urljoin(url, target)
                elif response.status == 304 and known:
                    response.drain_conn()
                    return Fetched(known, None)
                elif response.status == 200:
                    validator = response.headers.get("ETag") or response.headers.get("Last-Modified", "")
                    return Fetched(validator, _body(response))
                else:
                    raise FetchError(f"its host answered {response.status}")
        raise FetchError(f"it redirects more than {MAX_REDIRECTS} times")

    @contextmanager
    def _get(self, url: str, headers: dict[str, str]) -> Iterator[urllib3.BaseHTTPResponse]:
        parts = parse_url(url)
        if parts.scheme not in ("http", "https") or not parts.host:
            raise FetchError(f"{url} is not a web address")
        site = parts.netloc or parts.host
        self._await_turn(site)
        response = None
        try:
            response = self._open(parts, parts.host.strip("[]"), headers)
            if response.status in _PASSING:
                self._back_off(site, response)
            self._failures[site] = 0
            yield response
        except urllib3.exceptions.ReadTimeoutError as error:
            raise _PassingError(site, f"its host was silent for {SILENT_SECONDS} s") from error
        except (OSError, urllib3.exceptions.HTTPError) as error:
            raise _PassingError(site, f"the connection failed: {error.__context__ or error}") from error
        finally:
            if response is not None:
                response.close()
                response.release_conn()

    def _back_off(self, site: str, response: urllib3.BaseHTTPResponse) -> NoReturn:
        cause, pause = f"its host answered {response.status}", 0.0
        with suppress(urllib3.exceptions.InvalidHeader):
            pause = urllib3.Retry().get_retry_after(response) or 0
        if pause > LONGEST_PAUSE:
            self._failures[site] += 1
            raise FetchError(f"{cause}, and asked for a pause of over {LONGEST_PAUSE} s")
        self._resumes[site] = max(self._resumes.get(site, 0), time.monotonic() + pause)
        raise _PassingError(site, cause)

    def _await_turn(self, site: str) -> None:
        """A pause that a host asks for holds for all of its photos."""
        if self._failures[site] >= FAILURES_OF_A_DEAD_HOST:
            raise FetchError(
                f"{site} failed {FAILURES_OF_A_DEAD_HOST} times in a row, and was not asked again"
            )
        while (pause := self._resumes.get(site, 0) - time.monotonic()) > 0:
            time.sleep(pause)

    def _open(self, parts: Url, host: str, headers: dict[str, str]) -> urllib3.BaseHTTPResponse:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
        addresses = [ipaddress.ip_address(entry[4][0]) for entry in found]
        if self._allowed.isdisjoint((host, parts.netloc)) and not all(map(is_public, addresses)):
            raise FetchError(f"{host} is an internal host; pass --allow-host {host} to read from it")
        # Connects to the address just checked: a second look-up could give another.
        names = {"server_hostname": host, "assert_hostname": host} if parts.scheme == "https" else {}
        address = min(addresses, key=lambda ip: (ip.version, int(ip)))  # always one, so a host has one pool
        pool = self._pools.connection_from_host(str(address), parts.port, parts.scheme, names)
        pool.ConnectionCls = _SecureConnection if parts.scheme == "https" else _Connection
        headers |= {"Host": parts.netloc or host, "User-Agent": "boxrec"}
        return pool.urlopen("GET", parts.request_uri, headers=headers, redirect=False, preload_content=False)


def is_public(address: ipaddress.IPv4Address | ipaddress.IPv6Address) -> bool:
    address = getattr(address, "ipv4_mapped", None) or address
    return address.is_global and not address.is_multicast


def _body(response: urllib3.BaseHTTPResponse) -> bytes:
    deadline = time.monotonic() + SECONDS_A_PHOTO
    content = bytearray()
    while piece := response.read1(1 << 20):
        content += piece
        _check_size(len(content))
        if time.monotonic() > deadline:
            raise FetchError(f"it took over {SECONDS_A_PHOTO} s")
    return bytes(content)


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise FetchError(f"it is over {MAX_BYTES // 10**6} MB")
