"""The shopper's page."""

import re
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest
from playwright.sync_api import expect

from tests.pages.browsing import SCREENS, check_page, press, refuse, site_of
from tests.pages.mock_shop import TITLES, URLS

CASUAL = {"gender": "women", "occasion": "casual"}


def open_box(page, site, **choices):
    page.goto(f"{site.url}?{urlencode({'step': 'box', 'budget': 300} | CASUAL | choices, doseq=True)}")


def headline(box, budget):
    counts = f"{len(box['items'])} pieces, {len(box['outfits'])} outfit{'s' * (len(box['outfits']) != 1)}"
    return f"{counts}, €{box['total']:.2f} of €{budget}".replace(".00", "")


def expect_box(page, box, budget):
    expect(page.locator("h1")).to_have_text(headline(box, budget))
    assert set(pieces(page)) == {item["id"] for item in box["items"] + box["owned"]}
    outfits, shown = [{*outfit["items"], *outfit["layers"]} for outfit in box["outfits"]], looks(page)
    assert (shown[0], sorted(map(sorted, shown))) == (outfits[0], sorted(map(sorted, outfits)))


def pieces(page):
    return page.locator(".piece .card").evaluate_all("cards => cards.map(card => card.value)")


def looks(page, which=".outfit"):
    ids = "looks => looks.map(look => [...look.querySelectorAll('.photo')].map(one => one.dataset.item))"
    return [set(look) for look in page.locator(which).evaluate_all(ids)]


def button(page, name):
    return page.get_by_role("button", name=re.compile(f"^{name}")).first


def chosen(page):
    return parse_qs(urlsplit(page.url).query)


@pytest.mark.parametrize("screen", SCREENS)
def test_a_shopper_walks_from_the_start_to_a_box_by_keyboard(page, site):
    page.goto(site.url)
    press(page, page.get_by_label("Women"), "ArrowRight")
    expect(page.get_by_role("link", name="Dresses")).to_have_count(0)
    press(page, page.get_by_label("Anything"), "ArrowLeft")
    (occasion,) = chosen(page)["occasion"]
    check_page(page)
    press(page, button(page, "Pick favourites"))

    cards = page.locator(".rack .card")
    expect(cards).to_have_count(8)
    first = cards.evaluate_all("cards => cards.map(card => card.value)")
    press(page, cards.nth(1), "Space")
    expect(cards.nth(1)).to_have_attribute("aria-pressed", "true")
    check_page(page)
    press(page, button(page, "Show me more"))
    expect(cards.first).not_to_have_attribute("value", first[0])
    assert not set(first) & set(cards.evaluate_all("cards => cards.map(card => card.value)"))
    press(page, button(page, "Next"))
    expect(page.locator("h1")).to_contain_text("Which bottoms")
    press(page, button(page, "Skip"))
    expect(page.locator("h1")).to_contain_text("Which shoes")
    press(page, page.get_by_role("link", name="Sizes and budget"))

    press(page, page.get_by_label("Budget, EUR"), "Control+a")
    page.keyboard.type("520")
    press(page, page.get_by_role("group", name="Tops: Size").get_by_label("M"), "Space")
    bands = page.get_by_role("group", name="Shoes: Price").get_by_role("checkbox")
    press(page, bands.nth(1), "Space")
    press(page, bands.last, "Space")
    check_page(page)
    press(page, button(page, "Show my box"))

    terms = {"gender": "men", "occasion": occasion}
    low = site.post("/v1/overview", json=terms).json()["slots"][2]["price_steps"][0]
    terms |= {"liked": [first[1]], "sizes": {"top": ["M"]}, "price_ranges": {"shoes": [low, 1e13]}}
    box = site.box(budget=520, **terms)
    expect_box(page, box, 520)
    check_page(page)
    press(page, page.get_by_role("slider"), "ArrowRight")
    budget = int(chosen(page)["budget"][0])
    assert budget > 520
    expect_box(page, site.box(budget=budget, **terms), budget)
    press(page, button(page, "Swap"))
    expect(page.locator("dialog .card").first).to_be_visible()
    check_page(page, "dialog")
    page.keyboard.press("Escape")
    expect(button(page, "Swap")).to_be_focused()

    page.go_back()
    expect_box(page, box, 520)
    page.go_back()
    expect(page.get_by_role("group", name="Tops: Size").get_by_label("M")).to_be_checked()


def test_a_piece_lights_up_its_outfits(page, site):
    open_box(page, site, extras=["dress", "bag"])
    box = site.box(budget=300, shapes=["separates", "dress"], layers=["bag"], **CASUAL)
    expect_box(page, box, 300)
    everything, card = looks(page), page.locator(".piece .card").first
    own = [look for look in everything if pieces(page)[0] in look]
    assert 0 < len(own) < len(everything)
    card.hover()
    assert looks(page, ".outfit:not(.dimmed)") == own
    card.click()
    page.locator("h1").hover()
    assert (looks(page, ".outfit:visible"), looks(page, ".dimmed")) == (own, [])
    button(page, "Show all").click()
    assert looks(page, ".outfit:visible") == everything


def test_swapping_keeping_and_owning_outlast_a_reload_and_a_new_budget(page, site):
    open_box(page, site)
    expect_box(page, site.box(budget=300, **CASUAL), 300)
    old, kept, *others = pieces(page)
    press(page, button(page, "Swap"))
    dearer = page.locator("dialog .card", has_text="Raises the budget").first
    budget = int(dearer.inner_text().rpartition("€")[2])
    press(page, dearer)
    (new,) = chosen(page)["kept"]
    swapped = site.box(budget=budget, include=[new, kept, *others], max_items=2 + len(others), **CASUAL)
    assert 300 < swapped["total"] > budget - 1
    expect_box(page, swapped, budget)
    expect(page.locator(".piece :focus")).to_have_count(1)
    button(page.locator(".piece", has=page.locator(f"[value={kept}]")), "Keep").click()
    page.reload()
    expect_box(page, swapped, budget)

    page.get_by_label("Budget, EUR").fill("220")
    page.keyboard.press("Enter")
    terms = {"budget": 220, "include": [new, kept], "exclude": [old]} | CASUAL
    expect_box(page, site.box(**terms), 220)
    owned = pieces(page)[-1]
    page.get_by_role("button", name="Own it").last.click()
    expect(page.get_by_text("Already yours")).to_be_visible()
    expect_box(page, site.box(owned=[owned], **terms), 220)


def test_opinions_reach_the_shop_even_while_it_holds_visitors_out(page, odd_site):
    with page.expect_response("**/v1/boxes") as answer:
        open_box(page, odd_site)
    box = answer.value.json()
    assert "visitor" not in answer.value.request.post_data_json
    for within, name in ((".piece", "Dislike"), (".outfit", "Like")):
        with page.expect_response("**/v1/feedback") as sent:
            button(page.locator(within).first, name).click()
        assert (sent.value.json()["recorded"], sent.value.request.post_data_json[0]["box_id"]) == (
            1,
            box["box_id"],
        )
        expect(button(page.locator(within).first, name)).to_have_attribute("aria-pressed", "true")
    assert f"{','.join(box['outfits'][0]['items'])},1," in odd_site.admin("GET", "/v1/labels/outfits")
    assert chosen(page)["unwanted"] == pieces(page)[:1]
    page.reload()
    like, dislike = (button(page.locator(".outfit").first, name) for name in ("Like", "Dislike"))
    expect(like).to_have_attribute("aria-pressed", "true")

    held = []
    page.route("**/v1/feedback", lambda route: held.append(route), times=1)
    with page.expect_request("**/v1/feedback"):
        like.click()
    dislike.click()
    with page.expect_response("**/v1/feedback") as first:
        held[0].continue_()
    assert first.value.request.post_data_json[0]["kind"] == "like"
    expect(dislike).to_have_attribute("aria-pressed", "true")


def test_the_box_follows_a_drag_and_a_slow_answer_never_replaces_a_newer_one(page, site):
    open_box(page, site)
    expect(page.locator(".piece").first).to_be_visible()
    track, field = page.get_by_role("slider").bounding_box(), page.get_by_label("Budget, EUR")

    def drag_to(share):
        page.mouse.move(track["x"] + share * track["width"], track["y"] + track["height"] / 2)

    drag_to(0.1)
    page.mouse.down()
    budget = int(field.input_value())
    expect_box(page, site.box(budget=budget, **CASUAL), budget)
    assert chosen(page)["budget"] == ["300"]

    held = []
    page.route("**/v1/boxes", lambda route: route.continue_() if held else held.append(route))
    with page.expect_request("**/v1/boxes"):
        drag_to(0.3)
    drag_to(0.7)
    page.mouse.up()
    newest = site.box(budget=(budget := int(field.input_value())), **CASUAL)
    expect_box(page, newest, budget)
    with page.expect_response("**/v1/boxes") as slow:
        held[0].continue_()
    assert slow.value.json()["total"] < newest["total"]
    page.evaluate("fetch('healthz').then(answer => answer.json())")  # by when the page has read it too
    expect_box(page, newest, budget)


def test_loading_failed_and_empty_states_lead_on_to_a_box(page, site):
    refuse(page, "/v1/overview")
    open_box(page, site, budget=5, **{"price.top": "0-1"})
    expect(page.get_by_role("alert")).to_contain_text("Check your connection")
    check_page(page)
    page.unroute_all()
    held = []
    page.route("**/v1/boxes", lambda route: route.continue_() if held else held.append(route))
    with page.expect_request("**/v1/boxes"):
        button(page, "Try again").click()
    expect(page.get_by_text("Choosing your pieces")).to_be_visible()
    held[0].abort()
    expect(page.get_by_role("alert")).to_contain_text("We could not make your box")
    button(page, "Try again").click()
    least = site.box(budget=5, **CASUAL)["retry"]["budget"]
    remedy = button(page, f"Widen the prices and raise the budget to €{least}")
    expect(remedy).to_be_visible()
    check_page(page)
    remedy.click()
    expect(page.locator("h1")).to_contain_text("3 pieces, 1 outfit,")


def test_an_old_or_mistyped_link_still_gives_a_box(page, site):
    nonsense = {"budget": "lots", "age": "old", "price.top": "9-1", "liked": "gone", "owned": "gone"}
    open_box(page, site, kept="top-020", pieces=["top-020", "gone"], **nonsense, **{"size.top": ""})
    usual = site.post("/v1/overview", json=CASUAL).json()["budget"]["usual"]
    expect_box(page, site.box(budget=usual, **CASUAL), usual)
    expect(page.locator("#toast")).to_contain_text("2 pieces of this box sold out")
    open_box(page, site, occasion="moon landing")
    expect_box(page, site.box(budget=300, gender="women"), 300)


def test_a_disliked_or_sold_out_piece_is_no_longer_kept(page, shop):
    with site_of(shop.store) as site:
        kept = [item["id"] for item in site.box(budget=300, **CASUAL)["items"]][:3]
        open_box(page, site, kept=kept)
        button(page.locator(".piece", has=page.locator(f"[value={kept[0]}]")), "Dislike").click()
        site.restock({"id": kept[1], "stock": 0})
        page.get_by_label("Budget, EUR").fill("310")
        page.keyboard.press("Enter")
        expect_box(page, site.box(budget=310, include=kept[2:], exclude=kept[:1], **CASUAL), 310)
    assert chosen(page)["kept"] == kept[2:]


def test_titles_and_addresses_stay_text(page, odd_site):
    open_box(page, odd_site, step="top")
    page.locator(".rack .card", has_text=TITLES["top"]).first.click()
    page.get_by_role("link", name="Your box").click()
    for title in TITLES.values():
        expect(page.locator(".piece h3", has_text=title).first).to_be_visible()
    assert set(page.locator("main a").evaluate_all("links => links.map(link => link.href)")) == {
        URLS["shoes"]
    }
    button(page, "Swap").click()
    expect(page.get_by_role("dialog")).to_contain_text(TITLES["top"])
    assert page.locator("img:not([src*='/thumbnails/'])").count() == 0


def test_the_largest_box_needs_under_100_kb_before_photos_and_only_thumbnails(page, site):
    requests = []
    page.on("requestfinished", lambda request: requests.append(request))
    open_box(page, site, budget=5000, occasion="")
    expect(page.locator(".outfit").first).to_be_visible()
    page.wait_for_load_state("networkidle")
    photos = [one for one in requests if one.response().headers["content-type"] == "image/jpeg"]
    assert photos
    assert all(one.url.startswith(f"{site.url}thumbnails/") for one in photos)
    assert all(one.url.startswith(site.url) for one in requests)
    sizes = [one.sizes() for one in requests if one not in photos]
    assert 30_000 < sum(size["responseHeadersSize"] + size["responseBodySize"] for size in sizes) < 100_000
