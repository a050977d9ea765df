"""A stylist at the desk."""

from playwright.sync_api import expect

from tests.serve.storefront import KEY

MARKUP = "<img src=x onerror=alert(1)>"


def answer(page, label, text):
    page.get_by_label(label).fill(text)
    page.keyboard.press("Enter")


def open_desk(page, site, name="C"):
    page.goto(f"{site.url}desk")
    answer(page, "Admin key", KEY)
    answer(page, "Your name", name)


def on_show(page):
    photos = page.locator(".sheet .photo")
    expect(photos).to_have_count(3)
    return photos.evaluate_all("all => all.map(one => one.dataset.item)")


def press(page, keys):
    """Gives the outfit that was on show."""
    outfit = on_show(page)
    for key in keys.split():
        page.keyboard.press(key)
    return outfit


def forgive_failed_calls(page):
    page.errors[:] = [error for error in page.errors if not error.startswith("Failed to load resource")]
