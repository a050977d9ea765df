import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.pages.browsing import SCREENS, launch, site_of

PATIENCE = 20_000  # ms
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="module")
def browser():
    """Not for the session, since Playwright keeps an event loop running in the tests' own thread."""
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture(scope="session")
def site(published, tmp_path_factory):
    """The sample shop, served. A test that changes stock or snapshots uses `site_of(shop.store)`."""
    with site_of(shutil.copytree(published.store, tmp_path_factory.mktemp("site") / "store")) as served:
        yield served


@pytest.fixture
def screen():
    return "desktop"


@pytest.fixture
def page(browser, screen):
    """Fails the test if `page.errors` holds any at its end. Parametrise `screen` by `SCREENS` for a phone."""
    with browser.new_context(**SCREENS[screen], locale="en-GB", reduced_motion="reduce") as context:
        page = context.new_page()
        page.set_default_timeout(PATIENCE)
        page.errors = errors = []
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(str(error)))
        yield page
        assert not errors
