"""The shopper's page and the widget in Chromium: python -m benchmarks.pages STORE"""

from functools import partial
from statistics import median

import click
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.timing import seconds
from tests.pages.browsing import SCREENS, hosting, launch
from tests.pages.mock_shop import MockShop
from tests.shop import ask, serving

NETWORKS = {"loopback": (0, -1), "4G": (60, 9e6 / 8)}  # latency in ms, and bytes a second
REPEATS = 3

_SHOWN = """selector => new Promise(done => {
    const find = root => root?.querySelector(selector);
    const look = () => find(document) || find(document.querySelector("boxrec-widget")?.shadowRoot)
        ? requestAnimationFrame(() => done(performance.now())) : requestAnimationFrame(look);
    look();
})"""
_MOVED = """steps => new Promise(done => {
    const slider = document.querySelector("[type=range]"), start = performance.now();
    const painted = () => requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
    new MutationObserver((_, self) => (self.disconnect(), painted()))
        .observe(document.querySelector("h1"), {childList: true});
    slider.stepUp(steps);
    slider.dispatchEvent(new Event("input"));
})"""


def first_visit(browser: Browser, network: str, url: str, shown: str) -> tuple[Page, float, float]:
    """The page, the ms until `shown` is drawn, and the kB that came but for photos."""
    page, received = browser.new_page(**SCREENS["desktop"]), []
    latency, rate = NETWORKS[network]
    conditions = {"offline": False, "latency": latency, "downloadThroughput": rate, "uploadThroughput": rate}
    session = page.context.new_cdp_session(page)
    session.send("Network.enable")
    session.send("Network.emulateNetworkConditions", conditions)
    page.on("requestfinished", lambda request: "/thumbnails/" in request.url or received.append(request))
    page.goto(url, wait_until="commit")
    waited = page.evaluate(_SHOWN, shown)
    page.wait_for_load_state("networkidle")
    sizes = [request.sizes() for request in received]
    return page, waited, sum(size["responseHeadersSize"] + size["responseBodySize"] for size in sizes) / 1000


def visits(browser: Browser, network: str, url: str, shown: str) -> str:
    waits, moves = [], []
    for _ in range(REPEATS):
        page, waited, kilobytes = first_visit(browser, network, url, shown)
        waits.append(waited)
        if page.get_by_role("slider").count():
            moves += [page.evaluate(_MOVED, -2) for _ in range(8)]
        page.close()
    return f"{kilobytes:4.0f} kB {median(waits):5.0f} ms" + (
        f", a new budget {median(moves):.0f} ms" if moves else ""
    )


@click.command()
@click.argument("store")
def main(store: str) -> None:
    with (
        serving(store, "--allow-origin", "*") as url,
        hosting(MockShop()) as shop,
        sync_playwright() as driver,
    ):
        browser, most = launch(driver), ask(f"{url}/v1/overview", {})["budget"]["most"]
        item = ask(f"{url}/v1/items/varied", {"slot": "top"})["items"][0]["id"]
        cases = {
            "start": (url, ".window .photo"),
            "usual box": (f"{url}/?step=box", ".outfit"),
            "largest box": (f"{url}/?step=box&budget={most}", ".outfit"),
            "widget": (f"{shop}/?widget={url}/pages/widget.js&item={item}", ".basket"),
        }
        for network in NETWORKS:
            for name, case in cases.items():
                print(f"{network:9}{name:12}{visits(browser, network, *case)}")
        for path, body in (
            ("overview", {}),
            ("items/varied", {"slot": "top"}),
            ("items/lookup", {"items": [item]}),
        ):
            spent = seconds(partial(ask, f"{url}/v1/{path}", body), 50)
            print(f"POST /v1/{path:13}{1000 * spent:.1f} ms")


if __name__ == "__main__":
    main()
