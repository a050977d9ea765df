import csv
import re
from collections import Counter, defaultdict
from itertools import combinations, product
from pathlib import Path
from statistics import fmean

import pytest
from PIL import Image, ImageColor

from boxrec.jobs.demo.drawing import draw_garment
from boxrec.jobs.demo.garments import COLOURS, Garment, invent_garments
from boxrec.jobs.demo.looks import RULES, go_together
from boxrec.jobs.demo.outlines import OUTLINES
from boxrec.jobs.demo.shop import draw_shop
from boxrec.shared.slots import SLOTS

SMALL = 60
OUTFIT = ("top", "bottom", "shoes")


@pytest.fixture(scope="module")
def shop(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("demo") / "shop"
    draw_shop(folder, SMALL)
    return folder


def read(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text().splitlines()))


def contents(folder: Path) -> dict[Path, bytes]:
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}


def test_the_catalogue_has_every_slot_with_sizes_prices_and_stock(shop: Path) -> None:
    rows = read(shop / "catalogue.csv")
    slots = Counter({row["id"]: row["slot"] for row in rows}.values())
    assert slots.total() == SMALL
    assert set(slots) == set(SLOTS)
    assert min(slots[slot] for slot in OUTFIT) >= 12
    assert len({(row["id"], row["size"]) for row in rows}) == len(rows) > 4 * SMALL
    assert all(re.fullmatch(r"\d{2,3}\.\d\d", row["price"]) for row in rows)
    assert 1 <= SMALL - len({row["id"] for row in rows if int(row["stock"])}) <= 3


def test_the_shop_says_that_it_is_synthetic(shop: Path) -> None:
    assert {row["tags"] for row in read(shop / "catalogue.csv")} == {"synthetic"}
    readme = (shop / "README.txt").read_text()
    assert "synthetic" in readme
    assert RULES in readme


def test_every_item_has_a_photo_of_its_own(shop: Path) -> None:
    photos = {shop / row["image"] for row in read(shop / "catalogue.csv")}
    assert len({photo.read_bytes() for photo in photos}) == SMALL
    for photo in photos:
        with Image.open(photo) as image:
            assert (image.format, image.size) == ("JPEG", (300, 400))


def test_every_category_is_drawn_in_its_colour_and_clear_of_the_edges() -> None:
    samples = {garment.line.category: garment for garment in invent_garments(360, seed=0)}
    assert samples.keys() == OUTLINES.keys()
    teal = ImageColor.getrgb(COLOURS["teal"].rgb)
    for garment in samples.values():
        photo = draw_garment(garment._replace(colour="teal", pattern="plain"))
        cloth = photo.getchannel("R").point(lambda red: 255 * (abs(red - teal[0]) < 12))
        assert cloth.histogram()[255] > 2000
        left, top, right, bottom = cloth.getbbox() or (0, 0, 300, 400)
        assert min(left, top, 300 - right, 400 - bottom) > 3


def test_looks_are_whole_outfits_for_one_gender_that_keep_the_rules(shop: Path) -> None:
    garments = {garment.id: garment for garment in invent_garments(SMALL, seed=0)}
    looks: dict[str, list[Garment]] = defaultdict(list)
    for row in read(shop / "looks.csv"):
        looks[row["outfit_id"]].append(garments[row["item_id"]])
    assert 2.5 * SMALL <= len({frozenset(look) for look in looks.values()}) == len(looks) <= 3 * SMALL
    for look in looks.values():
        worn = sorted(garment.slot for garment in look if garment.slot not in ("outerwear", "bag"))
        assert worn in (sorted(OUTFIT), ["dress", "shoes"])
        assert not {"men", "women"} <= {garment.line.gender for garment in look}
        assert all(go_together(*pair) for pair in combinations(look, 2))


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (("navy", "striped", "casual"), ("sky", "plain", "casual"), True),
        (("rust", "plain", "formal"), ("black", "checked", ""), True),
        (("rust", "plain", "formal"), ("navy", "plain", "formal"), False),
        (("navy", "striped", "casual"), ("white", "dotted", "casual"), False),
        (("black", "plain", "casual"), ("white", "plain", "formal"), False),
    ],
)
def test_the_rules(first: tuple[str, str, str], second: tuple[str, str, str], expected: bool) -> None:
    base = invent_garments(1, seed=0)[0]
    one, other = (
        base._replace(colour=colour, pattern=pattern, line=base.line._replace(occasion=occasion))
        for colour, pattern, occasion in (first, second)
    )
    assert go_together(one, other) == go_together(other, one) == expected


def test_about_a_third_of_pairs_go_together() -> None:
    pairs = combinations(invent_garments(360, seed=0), 2)
    assert 0.28 < fmean(go_together(one, other) for one, other in pairs if one.slot != other.slot) < 0.39


@pytest.mark.parametrize(("items", "at_least"), [(SMALL, 1), (360, 200)])
@pytest.mark.parametrize("seed", range(3))
def test_every_gender_and_occasion_has_outfits(items: int, at_least: int, seed: int) -> None:
    garments = invent_garments(items, seed)
    for gender, occasion in product(("men", "women"), ("casual", "formal")):
        suited = [
            garment
            for garment in garments
            if garment.line.gender in (gender, "unisex") and garment.line.occasion in (occasion, "")
        ]
        outfits = product(*([garment for garment in suited if garment.slot == slot] for slot in OUTFIT))
        assert sum(all(go_together(*pair) for pair in combinations(o, 2)) for o in outfits) >= at_least


def test_the_seed_decides_the_shop(shop: Path, tmp_path: Path) -> None:
    draw_shop(tmp_path, SMALL)
    assert contents(tmp_path) == contents(shop)
    assert invent_garments(SMALL, seed=1) != invent_garments(SMALL, seed=0)
