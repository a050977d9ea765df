"""Runs the HTTP app under uvicorn."""

import os
import socket

import uvicorn
from starlette.applications import Starlette

from boxrec.jobs.logs import log_to_stderr
from boxrec.serve.app import create_app
from boxrec.shared.errors import BoxrecError
from boxrec.shared.storage import Folder

_STORE = "BOXREC_SERVED_STORE"  # how worker processes learn of it


def check_address(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        raise BoxrecError(
            f"cannot listen on {host} port {port}: {error.strerror}; choose another --port"
        ) from error


def serve(store: Folder, host: str, port: int, workers: int) -> None:
    check_address(host, port)
    app: Starlette | str = create_app(
        store
    )  # with several workers too: it checks, downloads and compiles once
    if workers > 1:
        os.environ[_STORE] = store.location
        app = f"{__name__}:worker_app"
    uvicorn.run(
        app,
        host=host,
        port=port,
        workers=workers,
        factory=workers > 1,
        access_log=False,
        timeout_worker_healthcheck=60,
    )


def worker_app() -> Starlette:
    log_to_stderr()
    return create_app(Folder.at(os.environ[_STORE]))
