"""Shops small enough for brute force, with random scores, and the plain rules for judging answers."""

import random
from dataclasses import dataclass
from itertools import combinations, product
from types import SimpleNamespace

import numpy as np

from boxrec.serve.operations import OPERATIONS
from boxrec.serve.request import parse_request
from boxrec.serve.shelf import Shelf
from boxrec.serve.shelf.rules import Rule
from boxrec.shared.item_table import VECTOR_SCALE, VECTOR_SIZE, Record, write_items
from boxrec.shared.items import Item, Variant
from boxrec.shared.matches import tile_bytes
from boxrec.shared.release import StoredFile
from boxrec.shared.slots import SLOT_PAIRS
from boxrec.shared.snapshot import LocalFiles, Snapshot
from boxrec.shared.storage import Folder

SIZES = {"top": 4, "bottom": 3, "shoes": 3, "dress": 2, "outerwear": 2, "bag": 2}
SHAPES = {"separates": ("top", "bottom", "shoes"), "dress": ("dress", "shoes")}
LAYERS = ("outerwear", "bag")
THRESHOLD = 80


@dataclass(repr=False)
class Toy:
    """An id is a slot and a number. Its product is "p/ID", and the SKU of its size M "ID/M"."""

    items: dict[str, Item]
    scores: dict[frozenset, int]
    vectors: dict[str, np.ndarray]
    snapshot: Snapshot

    def __post_init__(self):
        self.shelf = Shelf(self.snapshot)

    def fresh(self, *rules):
        toy = Toy(self.items, self.scores, self.vectors, self.snapshot)
        toy.shelf.set_rules(parse_request(rules, list[Rule]))
        return toy

    def ask(self, name, **fields):
        operation = next(operation for operation in OPERATIONS if operation.name == name)
        return operation.function(self.shelf, parse_request(fields, operation.request))

    def of(self, slot, ids=None):
        return [id for id in (self.items if ids is None else ids) if self.items[id].slot == slot]

    def score(self, one, other):
        return self.scores.get(frozenset((one, other)), 0)

    def all_match(self, ids):
        return all(self.score(*pair) >= THRESHOLD for pair in combinations(ids, 2))

    def outfits(self, ids, shapes):
        tried = (
            outfit for name in shapes for outfit in product(*(self.of(slot, ids) for slot in SHAPES[name]))
        )
        return set(filter(self.all_match, tried))

    def price(self, id, request):
        """In cents, of the cheapest variant in stock in the request's sizes. None if there is none."""
        sizes = request.get("sizes", {}).get(self.items[id].slot)
        variants = (variant for variant in self.items[id].variants if variant.stock)
        return min((one.price for one in variants if not sizes or one.size in (None, *sizes)), default=None)

    def allows(self, id, request):
        item, price = self.items[id], self.price(id, request)
        low, high = request.get("price_ranges", {}).get(item.slot, (0, 1e9))
        kinds = {self.items[like].category for like in self.of(item.slot, request.get("liked", []))}
        return (
            price is not None
            and low * 100 <= price < high * 100
            and id not in (*request.get("exclude", []), *request.get("owned", []))
            and item.brand not in request.get("exclude_brands", [])
            and item.colour not in request.get("exclude_colours", [])
            and item.category not in request.get("exclude_categories", [])
            and (not kinds or item.category in kinds)
        )

    def are_twins(self, one, other):
        return (
            self.items[one].style == self.items[other].style
            or (self.vectors[one] == self.vectors[other]).all()
        )


def make_toy(folder, seed, sizes=SIZES, least_score=0):
    generator, store = random.Random(seed), Folder.at(folder)
    items = [
        _item(generator, slot, number, count) for slot, count in sizes.items() for number in range(count)
    ]
    vectors = np.random.default_rng(seed).normal(size=(len(items), VECTOR_SIZE))
    vectors = np.rint(VECTOR_SCALE * vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.int8)
    vectors[1] = vectors[0]  # two tops with one photo
    records = [Record(int(item.id.removeprefix(item.slot)), "", item.id, "") for item in items]
    files, tiles, scores = write_items(store, 1, items, records, vectors), [], {}
    for first, second in SLOT_PAIRS:
        shape, pair = (sizes[first], sizes[second]), f"{first}-{second}"
        matrix = np.random.default_rng(generator.randrange(10**9)).integers(least_score, 256, shape, np.uint8)
        scores |= {
            frozenset((f"{first}{i}", f"{second}{j}")): int(score) for (i, j), score in np.ndenumerate(matrix)
        }
        store.write(f"tiles/{pair}", content := tile_bytes(matrix))
        file = StoredFile.of(f"tiles/{pair}", content)
        tiles.append(SimpleNamespace(pair=pair, rows=(0, shape[0]), columns=(0, shape[1]), file=file))
    release = SimpleNamespace(
        snapshot="toy",
        currency="EUR",
        items=files,
        tiles=tiles,
        files=files + [tile.file for tile in tiles],
        thresholds={tile.pair: THRESHOLD for tile in tiles},
    )
    by_id = {item.id: item for item in items}
    return Toy(by_id, scores, dict(zip(by_id, vectors, strict=True)), Snapshot(LocalFiles(store), release))


def _item(generator, slot, number, count):
    id, price = f"{slot}{number}", 100 * generator.randint(5, 40)
    variants = tuple(
        Variant(
            size, price + generator.choice([0, 0, 350]), generator.choice([0, 1, 2, 9]), "", f"{id}/{size}"
        )
        for size in ([None] if slot == "bag" else ["S", "M"])
    )
    return Item(
        id=id,
        slot=slot,
        title=id,
        image="",
        variants=variants,
        style=f"{slot}{min(number, count - 2)}",  # the last two are colourways
        category=f"{slot} {generator.choice('aab')}",
        colour=generator.choice(["red", "blue", "green", "black"]),
        brand=generator.choice(["Ash", "Elm", "Fir", "Oak"]),
        tags=("sale",) * (number == 1),
        product=f"p/{id}",
    )
