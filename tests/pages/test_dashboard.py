"""The dashboard, in a browser."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from boxrec.shared.errors import BoxrecError
from boxrec.shared.events.revenue import is_held_out
from boxrec.shared.events.schema import visitor_key
from tests.pages.browsing import SCREENS, check_page, site_of
from tests.pages.staff import MARKUP, answer, forgive_failed_calls, open_desk, press
from tests.serve.storefront import KEY
from tests.serve.stylists import judge
from tests.shop import Shop, skip_ray

HOLDOUT = 0.5


@pytest.fixture(scope="module")
def busy(published, tmp_path_factory):
    """A shop whose titles, links and problems are all hostile, after a day's trade."""
    shop = Shop(shutil.copytree(published.folder, tmp_path_factory.mktemp("busy") / "shop"))
    rows = [row | {"title": f"{MARKUP} =1+1", "url": "javascript:alert(1)"} for row in shop.rows()]
    shop.write([*rows, rows[0] | {"id": MARKUP, "price": "ask us"}])
    with pytest.MonkeyPatch.context() as patch:
        skip_ray(patch)
        shop.refresh(force=True)
    shop.catalogue.unlink()
    with pytest.raises(BoxrecError):
        shop.refresh()
    with site_of(shop.store, holdout=HOLDOUT) as site:
        box = site.box()
        site.outfit = outfit = box["outfits"][0]["items"]
        site.box(budget=1)
        site.react("dislike", outfit[0], box_id=box["box_id"])
        site.react("like", *outfit, box_id=box["box_id"])
        for visitor in map(str, range(8)):
            site.post("/v1/looks", json={"item": outfit[0], "visitor": visitor})
            spent = 10 if is_held_out(visitor_key(visitor), HOLDOUT) else 25
            site.sell(visitor, outfit[0], spent, visitor=visitor)
        site.restock(*({"id": row["id"], "stock": 0} for row in rows if row["slot"] == "shoes"))
        yield site


def open_dashboard(page, site):
    page.goto(f"{site.url}dashboard")
    answer(page, "Admin key", KEY)
    return lambda name: page.get_by_role("region", name=name)


@pytest.mark.parametrize("screen", SCREENS)
def test_every_panel_shows_its_report_and_text_stays_text(page, busy):
    panel = open_dashboard(page, busy)
    expect(panel("The live snapshot")).to_contain_text(re.compile("failed: .*catalogue.csv.*release 2"))
    expect(panel("The live snapshot").get_by_role("row", name="ask us")).to_contain_text(MARKUP)
    expect(panel("Empty boxes")).to_contain_text(re.compile("of 2 boxes50%.*The budget was too low1"))
    hits = busy.admin("GET", "/v1/reports/hits")["items"]
    expect(panel("Hit ratios")).to_contain_text(f"Items not disliked{int(100 * hits['not_disliked'])}")
    expect(panel("Revenue")).to_contain_text(re.compile("Too few buyers.*Shown€25Held out€10Gain€15"))
    plot = panel("Disliked items").locator("svg")
    expect(plot).to_have_accessible_name(re.compile(rf"=1\+1 \({busy.outfit[0]}\): 1 liked, 0 disliked"))
    assert [float(bar.get_attribute("height")) > 0 for bar in plot.locator("rect").all()] == [True, False]

    cards = panel("Items that match nothing").get_by_role("listitem")
    expect(cards.first).to_contain_text(re.compile(f"{re.escape(MARKUP)}.*Matches no .*shoes"))
    first = cards.first.text_content()
    page.get_by_text("As a table").press("Enter")
    check_page(page)
    page.get_by_role("button", name="Next").press("Enter")
    expect(cards.first).not_to_have_text(first)
    assert page.locator("main a, img[src=x]").count() == 0


def test_a_title_stays_text_at_the_desk(page, busy):
    judge(busy, busy.outfit)
    open_desk(page, busy)
    assert press(page, "") == busy.outfit
    expect(page.get_by_text(f"{MARKUP} =1+1")).to_have_count(3)


def test_a_slow_report_never_replaces_a_newer_one_and_a_failed_one_is_retried(page, busy):
    held = []
    page.route("**/empty?days=30", lambda route: held.append(route))
    page.route("**/snapshot?", lambda route: route.abort(), times=1)
    panel = open_dashboard(page, busy)
    expect(panel("Empty boxes")).to_contain_text("Loading")
    panel("The live snapshot").get_by_role("button", name="Try again").click()
    expect(panel("The live snapshot")).to_contain_text("release 2")

    page.get_by_label("30 days").press("ArrowLeft")
    expect(panel("Empty boxes")).to_contain_text("of 2 boxes")
    nothing = {"asked": 0, "empty": 0, "causes": []}
    with page.expect_request_finished(lambda request: request.url.endswith("empty?days=30")):
        held[0].fulfill(json={"boxes": nothing, "looks": nothing})
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    assert "of 2 boxes" in panel("Empty boxes").text_content()
    assert page.url.endswith("?days=7")
    page.unroute_all()
    page.go_back()
    expect(page.get_by_label("30 days")).to_be_checked()
    forgive_failed_calls(page)


def test_a_new_shop_is_told_how_to_fill_each_panel(page, shop):
    with site_of(shop.store) as site:
        panel = open_dashboard(page, site)
        for name, advice in [
            ("Empty boxes", "make a box"),
            ("Hit ratios", "box_id"),
            ("Revenue", "--holdout"),
            ("Disliked items", "come back"),
        ]:
            expect(panel(name)).to_contain_text(advice)
