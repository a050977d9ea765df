"""Where a Ray that boxrec starts lives: a temporary home, on loopback, with no outbound call."""

import fcntl
import os
import secrets
import shutil
import site
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from boxrec.shared.errors import BoxrecError

_PREFIX = "boxrec-ray-"
_CONFIG = "ray_bootstrap_config.yaml"  # a head that does not find it asks the cloud's metadata address
_SETTINGS = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "disabled://",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # keeps Ray on loopback, on Linux too
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    "RAY_AUTH_TOKEN": secrets.token_hex(32),  # one for the process, since Ray reads it only once
    "PYTHONUSERBASE": site.getuserbase(),  # or workers with another home would miss `pip install --user`
}


@contextmanager
def private_environment() -> Iterator[dict[str, str]]:
    """Variables for a Ray head. It also removes the homes that killed runs left."""
    with ExitStack() as stack:
        try:
            parent = _parent()
            for config in Path(parent).glob(f"{_PREFIX}*/{_CONFIG}"):
                with suppress(OSError), _locked(config.parent):
                    shutil.rmtree(config.parent)
            folder = tempfile.TemporaryDirectory(prefix=_PREFIX, dir=parent, ignore_cleanup_errors=True)
            home = stack.enter_context(folder)
            stack.enter_context(_locked(Path(home)))
            Path(home, _CONFIG).write_text("{}")  # only now, so that no other run sees it unlocked
        except OSError as error:
            raise BoxrecError(f"cannot make a temporary folder for Ray: {error}") from error
        yield _SETTINGS | {"HOME": home, "RAY_TMPDIR": home}


@contextmanager
def environment(variables: Mapping[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            del os.environ[name]
        os.environ.update(before)


def _parent() -> str:
    """Ray's sockets go below it, and a socket's path has at most 107 bytes."""
    return tempfile.gettempdir() if len(os.fsencode(tempfile.gettempdir())) < 20 else "/tmp"


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """The kernel lets go of the lock however its holder ends."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)
