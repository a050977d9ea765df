"""Writes a synthetic shop: a catalogue, its photos, and looks to train on."""

import csv
from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random

from boxrec.jobs.demo.drawing import draw_garment
from boxrec.jobs.demo.garments import COLOURS, Garment, invent_garments
from boxrec.jobs.demo.looks import RULES, make_looks

_COLUMNS = (
    "id,style_id,slot,category,title,colour,tags,occasion,gender,age_group,price,currency,image,size,stock"
)
_SOLD_OUT_EVERY = 20

_README = """\
This shop is synthetic. boxrec invented its items, prices and stock, and drew its photos.

Its looks are synthetic too: no person chose or judged them. They are drawn at random, each for
one gender, so that every two items of a look keep these model-written rules:

{rules}

The colour families:
{families}

A model that is trained on these looks learns the rules, and nothing about real taste.
"""


def draw_shop(folder: Path, items: int = 360, seed: int = 0) -> None:
    """Writes catalogue.csv, images/, looks.csv and README.txt, for `invent_garments(items, seed)`."""
    garments = invent_garments(items, seed)
    (folder / "images").mkdir(parents=True, exist_ok=True)
    for garment in garments:
        draw_garment(garment).save(folder / _image(garment), quality=92, subsampling=0)
    _write_csv(folder / "catalogue.csv", _COLUMNS, _variant_rows(garments, Random(seed)))
    looks = enumerate(make_looks(garments, seed), start=1)
    rows = ((f"look-{number:04}", garment.id) for number, look in looks for garment in look)
    _write_csv(folder / "looks.csv", "outfit_id,item_id", rows)
    families = "\n".join(
        f"- {family}: " + ", ".join(name for name, colour in COLOURS.items() if colour.family == family)
        for family in dict.fromkeys(colour.family for colour in COLOURS.values())
    )
    (folder / "README.txt").write_text(_README.format(rules=RULES, families=families), encoding="utf-8")


def _variant_rows(garments: list[Garment], random: Random) -> Iterator[tuple[object, ...]]:
    for garment in garments:
        line = garment.line
        pattern = "" if garment.pattern == "plain" else f"{garment.pattern} "
        noun = line.category.lower().replace("t-shirt", "T-shirt")
        title = f"{garment.name} {pattern}{noun} in {garment.colour}"
        names = (garment.id, garment.style, garment.slot, line.category, title, garment.colour, "synthetic")
        offer = (line.occasion, line.gender, "adults", f"{garment.cents / 100:.2f}", "EUR", _image(garment))
        sizes = _sizes(garment)
        stocks = random.sample(range(13), len(sizes)) if len(sizes) > 1 else [random.randint(1, 12)]
        # Counted within the slot, so that the essentials at the head of each slot are always on sale.
        sold_out = int(garment.id.rpartition("-")[2]) % _SOLD_OUT_EVERY == 0
        for size, stock in zip(sizes, stocks, strict=True):
            yield *names, *offer, size, 0 if sold_out else stock


def _sizes(garment: Garment) -> list[str]:
    if garment.slot == "shoes":
        smallest, largest = {"women": (36, 41), "men": (40, 45), "unisex": (36, 45)}[garment.line.gender]
        return [str(size) for size in range(smallest, largest + 1)]
    return [""] if garment.slot == "bag" else ["XS", "S", "M", "L", "XL"]


def _image(garment: Garment) -> str:
    return f"images/{garment.id}.jpg"


def _write_csv(path: Path, header: str, rows: Iterable[Iterable[object]]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows([header.split(","), *rows])
