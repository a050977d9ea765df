"""Reads photos from the catalogue's folder, S3 or the web. A catalogue is outside input."""

import ipaddress
import os
import socket
import time
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urljoin

import urllib3
from urllib3.util import Url, parse_url

from boxrec.shared import storage
from boxrec.shared.errors import BoxrecError, MissingError

MAX_BYTES = 50_000_000
MAX_REDIRECTS = 5
SECONDS_A_PHOTO = 60
CONNECTIONS_A_HOST = 8
FAILURES_OF_A_DEAD_HOST = 40  # in a row; waiting on each of its other photos could take days


class FetchError(Exception):
    pass


@dataclass(frozen=True)
class Fetched:
    validator: str  # changes when the photo does; empty where its host gives none
    content: bytes | None  # None where the validator is the one already known


def is_web(address: str) -> bool:
    return address.lower().startswith(("http://", "https://"))


class Fetcher:
    def __init__(self, catalogue: str, allowed_hosts: Collection[str] = ()) -> None:
        self._folder = storage.split(catalogue)[0]
        self._allowed = {host.lower() for host in allowed_hosts}
        self._failures: Counter[str] = Counter()
        self._pools = urllib3.PoolManager(
            maxsize=CONNECTIONS_A_HOST,
            block=True,
            timeout=urllib3.Timeout(connect=10, read=20),
            retries=urllib3.Retry(
                2, backoff_factor=0.3, status_forcelist=(429, 500, 502, 503, 504), retry_after_max=20
            ),
        )

    def fetch(self, image: str, known: str = "") -> Fetched:
        """`known` is the validator that this address had when it was last read."""
        try:
            return self._download(image, known) if is_web(image) else self._read(image, known)
        except MissingError as error:
            raise FetchError("no such file") from error
        except urllib3.exceptions.MaxRetryError as error:
            raise FetchError(str(error.reason)) from error
        except (BoxrecError, OSError, ValueError, urllib3.exceptions.HTTPError) as error:
            raise FetchError(getattr(error, "strerror", None) or str(error)) from error

    def _read(self, image: str, known: str) -> Fetched:
        if storage.is_s3(image):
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

    def _download(self, url: str, known: str) -> Fetched:
        condition = "If-None-Match" if known.endswith('"') else "If-Modified-Since"
        for _ in range(MAX_REDIRECTS + 1):
            response = self._get(url, {condition: known} if known else {})
            try:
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
            finally:
                response.close()
                response.release_conn()
        raise FetchError(f"it redirects more than {MAX_REDIRECTS} times")

    def _get(self, url: str, headers: dict[str, str]) -> urllib3.BaseHTTPResponse:
        parts = parse_url(url)
        if parts.scheme not in ("http", "https") or not parts.host:
            raise FetchError(f"{url} is not a web address")
        host = parts.host.strip("[]")
        site = f"{host}:{parts.port}"
        if self._failures[site] >= FAILURES_OF_A_DEAD_HOST:
            raise FetchError(
                f"{host} failed {FAILURES_OF_A_DEAD_HOST} times in a row, and was not asked again"
            )
        try:
            response = self._open(parts, host, headers)
        except (OSError, urllib3.exceptions.HTTPError):
            self._failures[site] += 1
            raise
        self._failures[site] = 0
        return response

    def _open(self, parts: Url, host: str, headers: dict[str, str]) -> urllib3.BaseHTTPResponse:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
        addresses = sorted((ipaddress.ip_address(entry[4][0]) for entry in found), key=lambda ip: ip.version)
        if self._allowed.isdisjoint((host, parts.netloc)) and not all(map(is_public, addresses)):
            raise FetchError(f"{host} is an internal host; pass --allow-host {host} to read from it")
        # Connects to the address just checked: a second look-up could give another.
        names = {"server_hostname": host, "assert_hostname": host} if parts.scheme == "https" else {}
        pool = self._pools.connection_from_host(str(addresses[0]), parts.port, parts.scheme, names)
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
