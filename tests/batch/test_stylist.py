"""The built-in stylist, with the real encoders, on drawn garments."""

import pytest

import boxrec
from boxrec.batch.nightly import night
from boxrec.batch.nightly.forecast import forecast
from boxrec.jobs.demo.drawing import draw_garment
from boxrec.jobs.demo.garments import invent_garments
from boxrec.shared.storage import Folder
from tests.shop import Shop, skip_ray

# Each is a slot, a title, a colour and a pattern. A slot's items share one outline.
ITEMS = {
    "plain": ("top", "Shirt", "white", "plain"),
    "striped": ("top", "Striped shirt", "navy", "striped"),
    "knit": ("top", "Winter wool turtleneck", "white", "plain"),
    "rust": ("top", "Shirt", "rust", "plain"),
    "suit": ("bottom", "Formal suit trousers", "black", "plain"),
    "track": ("bottom", "Track joggers", "black", "plain"),
    "checked": ("bottom", "Checked formal suit trousers", "black", "checked"),
    "brogue": ("shoes", "Formal brogues", "black", "plain"),
    "runner": ("shoes", "Running sports shoes", "black", "plain"),
    "flop": ("shoes", "Beach flip flops", "black", "plain"),
}


@pytest.fixture(scope="module")
def unlabelled(tmp_path_factory):
    shop = Shop(tmp_path_factory.mktemp("unlabelled"))
    outlines = {garment.slot: garment for garment in reversed(invent_garments(60, seed=0))}
    rows = []
    for id, (slot, title, colour, pattern) in ITEMS.items():
        draw_garment(outlines[slot]._replace(colour=colour, pattern=pattern)).save(shop.folder / f"{id}.jpg")
        rows.append({"id": id, "slot": slot, "title": title, "price": 10, "image": f"{id}.jpg"})
    shop.write(rows[:-1])
    expected = forecast(str(shop.catalogue), Folder.at(shop.store), night.Options())
    assert not shop.store.exists()
    with pytest.MonkeyPatch.context() as patch:
        skip_ray(patch)
        assert shop.refresh().scored_pairs == expected.pairs_to_score == 4 * 3 + 4 * 2 + 3 * 2
    shop.write(rows)
    assert shop.refresh().scored_pairs == 4 + 3
    return shop


@pytest.mark.parametrize(
    ("item", "better", "worse"),
    [
        ("suit", "brogue", "runner"),
        ("track", "runner", "brogue"),
        ("knit", "brogue", "flop"),
        ("checked", "plain", "striped"),
    ],
)
def test_it_keeps_its_rules(unlabelled, item, better, worse):
    score = unlabelled.snapshot().score
    assert score(item, better)[0] > score(item, worse)[0]
    assert not score(item, worse)[1]


def test_a_tiny_shop_gets_a_box(unlabelled):
    assert boxrec.Recommender(unlabelled.store).box(budget=100).outfits
