"""Servers in this process, and checks of a page in Chromium."""

import os
import shutil
import socket
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest
import uvicorn

from tests.serve.storefront import Storefront
from tests.shop import until

PREFIX = "/fashion"  # every page is tested behind one, so that an absolute address fails
SCREENS = {
    "phone": {"viewport": {"width": 375, "height": 740}, "has_touch": True, "is_mobile": True},
    "desktop": {"viewport": {"width": 1366, "height": 850}},
}

_AXE = Path(sys.prefix) / "node_modules/axe-core/axe.min.js"
_OFFLINE = "gpu quic background-networking component-update sync"


def launch(playwright):
    path = shutil.which("chromium")
    require(path, "chromium is not on PATH")
    flags = ["--no-first-run", *(f"--disable-{feature}" for feature in _OFFLINE.split())]
    return playwright.chromium.launch(executable_path=path, args=flags)


def require(found, lack):
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(lack)


@contextmanager
def hosting(app):
    """Gives the origin of an ASGI app on a loopback port."""
    server = uvicorn.Server(uvicorn.Config(app, loop="asyncio", log_config=None, access_log=False))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            until(lambda: server.started or not thread.is_alive())
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def site_of(store, **settings):
    """Gives a `Storefront`, whose `url` (with its last slash) is where a browser finds the same app."""
    site = Storefront(store, **settings)

    async def proxy(scope, receive, send):
        if scope["type"] == "http":
            path = scope["path"]
            scope["path"] = path.removeprefix(PREFIX) if path.startswith(PREFIX) else "/outside-the-prefix"
        await site.app(scope, receive, send)

    with hosting(proxy) as origin:
        site.url = f"{origin}{PREFIX}/"
        yield site


def press(page, target, key="Enter"):
    """Reaches the target by Tab alone, and presses a key there."""
    element = target.element_handle()
    is_after = "one => document.activeElement.compareDocumentPosition(one) & Node.DOCUMENT_POSITION_PRECEDING"
    tab = (
        "Shift+Tab"
        if element.evaluate(f"one => one.getRootNode() === document && ({is_after})(one)")
        else "Tab"
    )
    for _ in range(100):
        if element.evaluate("one => one.matches(':focus')"):
            return page.keyboard.press(key)
        page.keyboard.press(tab)
    raise AssertionError(f"Tab does not reach {target}")


def refuse(page, path):
    """Calls of the path fail until `page.unroute_all()`. The browser's own line about that is expected."""
    page.route(f"**{path}", lambda route: route.abort())
    page.expected = "ERR_FAILED"


def check_page(page, within="html"):
    """No serious or critical axe-core finding, and nothing wider than the screen."""
    require(_AXE.exists(), "axe-core is missing: `make test` installs it with npm")
    if not page.evaluate("'axe' in window"):
        page.evaluate(_AXE.read_text())
    page.evaluate("document.getAnimations().forEach(one => one instanceof CSSTransition && one.finish())")
    run = "within => axe.run(within, {resultTypes: ['violations'], preload: false})"
    serious = [
        (finding["id"], node["html"], node["failureSummary"])
        for finding in page.evaluate(f"{run}.then(all => all.violations)", within)
        if finding["impact"] in ("serious", "critical")
        for node in finding["nodes"]
    ]
    assert not serious, serious
    width = page.evaluate("document.documentElement.scrollWidth")
    assert width <= page.viewport_size["width"], f"the page is {width} px wide"
