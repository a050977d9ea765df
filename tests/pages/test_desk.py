"""The stylist's desk, in a browser."""

from itertools import combinations

import pytest
from playwright.sync_api import expect

from boxrec.batch import training
from boxrec.shared.events.database import Database
from boxrec.shared.storage import Folder
from tests.pages.browsing import SCREENS, check_page, site_of
from tests.pages.staff import MARKUP, answer, forgive_failed_calls, on_show, open_desk, press
from tests.serve.storefront import KEY
from tests.serve.stylists import exported, judge, pairs_in
from tests.shop import until

COLUMNS = "top bottom shoes label mismatch rating top_rating bottom_rating shoes_rating"


@pytest.fixture
def site(shop):
    with site_of(shop.store) as served:
        yield served


def rows(site):
    return sorted([row[name] for name in COLUMNS.split()] for row in exported(site))


@pytest.mark.parametrize("screen", SCREENS)
def test_a_stylist_judges_by_keyboard_and_undoes(page, site):
    first = site.box()["outfits"][0]["items"]
    judge(site, first, MARKUP, 1)
    open_desk(page, site, "=1+1")

    assert press(page, "Enter") == first
    expect(page.get_by_text("from 1 to 5 stars first")).to_be_visible()
    assert press(page, "4 Enter") == first
    expect(page.get_by_text(f"Saved as good. {MARKUP} disagreed.")).to_be_visible()
    skipped = press(page, "n")
    second = press(page, "s o ArrowDown 5 2 ArrowDown 3")
    occasion = page.locator("[name=occasion]:checked").input_value()
    assert occasion != page.locator("[name=occasion][checked]").input_value()
    check_page(page)
    press(page, "Enter")
    undone = press(page, "t 1 Enter")
    expect(page.get_by_text("Saved as rejected")).to_be_visible()
    page.reload()
    press(page, "u")
    assert on_show(page) == undone != skipped
    expect(page.get_by_label("Mismatch: top")).to_be_checked()
    press(page, "t 5 Enter")

    expected = [
        [*first, "0", "", "1", "", "", ""],
        [*first, "1", "", "4", "4", "4", "4"],
        [*second, "0", "shoes", "3", "5", "2", "1"],
        [*undone, "1", "", "5", "5", "5", "5"],
    ]
    until(lambda: rows(site) == sorted(expected), 20)
    assert [(row["annotator"], row["occasion"]) for row in exported(site) if row["mismatch"]] == [
        ("'=1+1", occasion)
    ]
    expect(page.get_by_role("row", name="=1+1")).to_have_text("=1+130%")  # 3 judged, 0% agreement
    assert KEY not in page.evaluate("decodeURI(location) + JSON.stringify(localStorage) + document.cookie")


def test_a_failed_save_is_kept_over_a_reload_and_recorded_once(page, site, shop):
    def lose_the_answer(route):
        route.fetch()
        route.abort()

    open_desk(page, site)
    page.route("**/v1/judgements/*", lose_the_answer)
    outfits = [press(page, "4 Enter"), press(page, "5 Enter")]
    expect(page.get_by_text("Not saved yet: 2 changes, kept in this browser")).to_be_visible()
    assert len(exported(site)) == 1
    page.unroute_all(behavior="wait")
    page.reload()
    assert on_show(page) not in outfits
    until(lambda: page.evaluate("localStorage.length") == 1, 20)  # the stylist's name
    assert [row[:3] for row in rows(site)] == sorted(outfits)
    assert Database.of(Folder.at(shop.store), create=False).value("select count(*) from changes") == 2
    forgive_failed_calls(page)


def test_each_dead_end_says_what_to_do(page, site, shop):
    with site_of(shop.store, key="") as keyless:
        page.goto(f"{keyless.url}desk")
        answer(page, "Admin key", KEY)
        expect(page.get_by_role("alert")).to_contain_text("Set BOXREC_ADMIN_KEY")
    page.goto(f"{site.url}desk")
    expect(page.get_by_label("Admin key")).to_be_focused()
    answer(page, "Admin key", "wrong €")
    expect(page.get_by_role("alert")).to_contain_text("not this server’s key")
    check_page(page)

    page.route("**/v1/desk/outfits", lambda route: route.abort(), times=1)
    answer(page, "Admin key", KEY)
    answer(page, "Your name", "C")
    expect(page.get_by_text("No outfit came")).to_be_visible()
    site.restock(*({"id": row["id"], "stock": 0} for row in shop.rows() if row["slot"] == "shoes"))
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_text("Nothing left to judge")).to_be_visible()
    site.restock({"id": "shoes-001", "stock": 1})
    page.get_by_role("button", name="Look again").click()
    assert on_show(page)[2] == "shoes-001"

    page.evaluate("Object.keys(sessionStorage).forEach(name => sessionStorage[name] = 'an old key')")
    press(page, "4 Enter")
    answer(page, "Admin key", KEY)
    expect(page.get_by_text("Saved as good")).to_be_visible()

    held = []
    page.route("**/v1/judgements/*", lambda route: held.append(route), times=1)
    with page.expect_request("**/v1/judgements/*"):
        press(page, "5 Enter")
    page.get_by_role("button", name="Change").click()
    with page.expect_response("**/v1/reports/agreement"):
        held[0].continue_()
    page.get_by_label("Your name").clear()
    page.keyboard.type("Sunita")  # S, U, N and T are keys of the desk
    expect(page.get_by_label("Your name")).to_have_value("Sunita")
    page.get_by_role("button", name="Lock").click()
    answer(page, "Admin key", KEY)
    expect(page.get_by_label("Your name")).to_be_visible()
    forgive_failed_calls(page)


def test_rejected_pairs_leave_the_boxes_and_the_next_model(page, site, shop, encoder, without_ray, tmp_path):
    """Two stylists differ on the shoes of some outfits in a box, and a third decides at the desk."""
    outfits = list({one["items"][0]: one["items"] for one in site.box()["outfits"]}.values())
    for outfit in outfits:
        judge(site, outfit, "A")
        judge(site, outfit, "B", mismatch=["shoes"])
    rejected = {pair for outfit in outfits for pair in combinations(outfit, 2) if outfit[2] in pair}
    assert rejected <= pairs_in(site.box())

    open_desk(page, site)
    assert [press(page, "s 2 Enter") for _ in outfits] == outfits
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the labels").click()
    download.value.save_as(tmp_path / "judgements.csv")
    labels = [str(shop.folder / "looks.csv"), str(tmp_path / "judgements.csv")]
    options = training.Options(encoder=str(encoder), epochs=12)
    training.train(str(shop.catalogue), labels, Folder.at(shop.store), Folder.at(tmp_path / "new"), options)
    snapshot = shop.refresh(model=str(tmp_path / "new")).snapshot

    box = until(lambda: (box := site.box())["snapshot"] == snapshot and box, 20)
    assert box["outfits"]
    assert rejected.isdisjoint(pairs_in(box))
    scores = shop.snapshot()  # the model's own, which know nothing of the server's rejections
    assert sum(not scores.score(*pair)[1] for pair in rejected) >= len(rejected) / 4
