"""Runs the HTTP app under uvicorn."""

import gc
import multiprocessing
import os
import signal
import socket
import tempfile
import threading
from functools import partial

import msgspec
import uvicorn
from starlette.applications import Starlette

from boxrec.jobs.logs import log_as_server
from boxrec.serve.app import create_app
from boxrec.serve.live.state import State
from boxrec.serve.settings import DEFAULTS, Settings
from boxrec.shared.errors import BoxrecError
from boxrec.shared.storage import Folder

DRAIN_SECONDS = 15  # for the requests under way at a shutdown

_SERVED = "BOXREC_SERVED"  # how worker processes learn of the store and the settings


def check_address(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        raise BoxrecError(
            f"cannot listen on {host} port {port}: {error.strerror}; choose another --port"
        ) from error


def serve(store: Folder, host: str, port: int, workers: int, settings: Settings = DEFAULTS) -> None:
    check_address(host, port)
    log_as_server()
    run = partial(
        uvicorn.run,
        host=host,
        port=port,
        workers=workers,
        log_config=None,
        access_log=False,
        timeout_graceful_shutdown=DRAIN_SECONDS,
    )
    if workers == 1:
        run(_settled(create_app(store, settings)))
        return
    State(store, settings)  # checks, migrates, downloads and compiles once for all workers
    with tempfile.TemporaryDirectory(prefix="boxrec-metrics-") as metrics:
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = metrics
        os.environ[_SERVED] = msgspec.json.encode((store, settings)).decode()
        run(f"{__name__}:worker_app", factory=True, timeout_worker_healthcheck=60)


def worker_app() -> Starlette:
    log_as_server()
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    return _settled(create_app(*msgspec.json.decode(os.environ[_SERVED], type=tuple[Folder, Settings])))


def _settled(app: Starlette) -> Starlette:
    """A full collection would otherwise walk all that the libraries have loaded, and stall a request."""
    gc.collect()
    gc.freeze()
    return app


def _leave_with_parent() -> None:
    """The workers of a server that was killed would keep its port from the next."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)
