"""The widget, on a shop's own page at another origin."""

import json
from itertools import count
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

import boxrec
from boxrec.shared.events.revenue import is_held_out
from boxrec.shared.events.schema import visitor_key
from tests.pages.browsing import SCREENS, check_page, press, refuse
from tests.pages.mock_shop import HOSTILE, SECRET, TITLES, URLS


@pytest.fixture
def open_product(page, mock_shop, odd_site):
    mock_shop.cart, mock_shop.is_open = [], True
    widget = {"widget": f"{odd_site.url}pages/widget.js"}
    return lambda **data: page.goto(f"{mock_shop.url}/?{urlencode(widget | data)}")


def someone(held_out):
    return next(name for name in map(str, count()) if is_held_out(visitor_key(name), 0.5) == held_out)


@pytest.mark.parametrize("screen", SCREENS)
def test_a_look_goes_to_the_cart_by_keyboard_in_the_chosen_sizes(page, open_product, mock_shop, odd_site):
    open_product(item="sku top-001/M", visitor=someone(held_out=False), styles=HOSTILE)
    top, bottom, shoes = odd_site.post("/v1/looks", json={"item": "top-001"}).json()["outfits"][1]["items"]
    press(page, page.get_by_role("radio", name="Look 1"), "ArrowRight")
    press(page, page.get_by_role("checkbox").nth(1), "Space")
    add, sizes = page.get_by_role("button", name="Add 2 to bag"), page.get_by_role("combobox")
    press(page, add)
    expect(page.get_by_role("status")).to_contain_text(f"Choose a size for {TITLES['top']}")
    expect(sizes.first).to_be_focused()
    check_page(page, "boxrec-widget")
    page.keyboard.press("End")
    press(page, sizes.last, "ArrowDown")
    with page.expect_response("**/v1/feedback") as sent:
        press(page, add)
    expect(page.get_by_role("status")).to_have_text("Added to your bag.")

    names = [f"{top}/{sizes.first.input_value()}", f"{shoes}/{sizes.last.input_value()}"]
    assert [(line["id"], line["sku"]) for line in mock_shop.cart] == [
        (f"variant {one}", f"sku {one}") for one in names
    ]
    expect(page.locator("strong")).to_have_text(f"€{sum(line['price'] for line in mock_shop.cart):.2f}")
    (event,) = sent.value.request.post_data_json
    assert (event["kind"], event["items"], sent.value.json()["recorded"]) == ("cart", [top, shoes], 1)
    expect(page.locator(f".basket [data-item={bottom}]")).to_be_visible()
    assert page.get_by_role("link").evaluate_all("links => links.map(link => link.href)") == [URLS["shoes"]]


def test_a_pages_styles_change_nothing_in_the_widget(page, open_product):
    measure = """root => [...root.shadowRoot.querySelectorAll('.widget *')].map(one => {
        const {x, width, height} = one.getBoundingClientRect(), style = getComputedStyle(one);
        return [x, width, height, style.color, style.font, style.textTransform, style.letterSpacing];
    })"""
    found = []
    for styles in ("", HOSTILE):
        open_product(item="top-001", styles=styles)
        expect(page.get_by_role("heading", name="Complete the look")).to_be_visible()
        found.append(page.locator("boxrec-widget").evaluate(measure))
    assert len(found[0]) > 50
    assert found[0] == found[1]


def test_a_signed_in_shoppers_box_has_the_shops_own_texts(page, open_product, mock_shop, monkeypatch):
    monkeypatch.setenv("BOXREC_SHOPPER_KEY", SECRET)
    who = {"shopper": (name := someone(held_out=False)), "signature": boxrec.sign(name)}
    texts = {"boxTitle": "<b>{count}</b> tenues", "add": {"one": "Un article", "other": "{count} articles"}}
    sizes = {"sizes": {"top": ["M"], "bottom": ["S"], "shoes": ["38"]}}
    addresses = []
    page.on("request", lambda request: addresses.append(request.url))
    with page.expect_response("**/v1/boxes") as answer:
        open_product(budget=300, request=json.dumps(sizes), texts=json.dumps(texts), visitor="v", **who)
    box = answer.value.json()
    assert answer.value.request.post_data_json == {"budget": 300, "liked": []} | sizes | who
    expect(page.locator("h2")).to_have_text(f"<b>{len(box['outfits'])}</b> tenues")
    check_page(page, "boxrec-widget")

    add = page.get_by_role("button", name=f"{len(box['items'])} articles")
    mock_shop.is_open, page.expected = False, "409"
    add.click()
    expect(page.get_by_role("status")).to_contain_text("Please try again")
    mock_shop.is_open = True
    with page.expect_response("**/v1/feedback") as sent:
        add.click()
    assert [line["id"] for line in mock_shop.cart] == [item["variant"]["id"] for item in box["items"]]
    (event,) = sent.value.request.post_data_json
    assert (sent.value.status, event.keys() & {"visitor", *who}) == (200, who.keys())
    assert not [url for url in addresses if who["signature"] in url and not url.startswith(mock_shop.url)]


@pytest.mark.parametrize(
    ("data", "status"),
    [({"item": "top-001", "visitor": someone(held_out=True)}, 204), ({"item": "gift"}, 422)],
)
def test_a_held_out_visitor_and_an_unknown_product_get_nothing(page, open_product, data, status):
    page.expected = "422"
    with page.expect_response("**/v1/looks") as answer:
        open_product(**data)
    assert answer.value.status == status
    page.wait_for_load_state("networkidle")
    assert page.locator("boxrec-widget").evaluate("one => one.offsetHeight") == 0


def test_failed_empty_and_expired_states_say_what_to_do(page, open_product):
    refuse(page, "/v1/boxes")
    open_product(budget=1)
    retry = page.get_by_role("button", name="Try again")
    expect(retry).to_be_visible()
    page.unroute_all()
    retry.click()
    expect(page.get_by_role("status")).to_contain_text("Look again soon")
    page.errors.clear()
    page.expected = "403"
    open_product(item="top-001", shopper="ann", signature="1.old")
    expect(page.get_by_role("status")).to_contain_text("Reload the page")
