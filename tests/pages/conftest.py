import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.pages.browsing import SCREENS, hosting, launch, site_of
from tests.pages.mock_shop import SECRET, TITLES, URLS, MockShop
from tests.shop import Shop, skip_ray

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


@pytest.fixture(scope="session")
def mock_shop():
    app = MockShop()
    with hosting(app) as app.url:
        yield app


@pytest.fixture(scope="session")
def odd_site(published, mock_shop, tmp_path_factory):
    """Its titles and URLs are hostile, its sizes have ids, and it holds half of all visitors out."""
    shop = Shop(shutil.copytree(published.folder, tmp_path_factory.mktemp("odd") / "shop"))
    rows = shop.rows()
    for row in rows:
        name = f"{row['id']}/{row['size']}"
        row["title"] = TITLES.get(row["slot"], "") + row["title"]
        row |= {"url": URLS.get(row["slot"], ""), "variant_id": f"variant {name}", "sku": f"sku {name}"}
    shop.write(rows)
    with pytest.MonkeyPatch.context() as patch:
        skip_ray(patch)
        shop.refresh()
        patch.setenv("BOXREC_SHOPPER_KEY", SECRET)
        with site_of(shop.store, holdout=0.5, origins=(mock_shop.url,)) as served:
            patch.undo()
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
        page.expected = None  # a part of the errors that the test brings about
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("dialog", lambda dialog: (errors.append("a script ran"), dialog.dismiss()))
        page.on("pageerror", lambda error: errors.append(str(error)))
        yield page
        assert not [error for error in errors if not page.expected or page.expected not in error]
