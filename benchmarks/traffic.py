"""Requests for each recommending operation: ordinary ones, and the hardest that the limits allow."""

import random
from typing import Any

import boxrec
from benchmarks.cells import cell_requests
from boxrec.serve.request import MOST_EXCLUDED, MOST_HELD, MOST_ITEMS, MOST_LAYERS, MOST_LIKED, MOST_OWNED
from boxrec.serve.shelf import LAYERS, Shelf
from boxrec.shared.slots import OUTFIT, SLOTS

Requests = dict[tuple[str, str], list[dict[str, Any]]]  # by operation and title


def ordinary(recommender: boxrec.Recommender, seed: int) -> Requests:
    generator, shelf = random.Random(seed), recommender.shelf
    cells = [request for cell in cell_requests(shelf, 200, seed) for request in cell]
    generator.shuffle(cells)

    def some(slot: str, count: int = 1) -> list[str]:
        return [shelf.ids[row] for row in generator.choices(shelf.rows_of[slot], k=count)]

    boxes = [(request, [item.id for item in recommender.box(**request).items]) for request in cells[:500]]
    viewed = [{"item": id} for id in generator.choices(shelf.ids, k=5000)]
    few = [{"budget": request["budget"], "liked": request["liked"][:1]} for request in cells[:1000]]
    return {
        ("box", "The 24 cells"): cells,
        ("box", "One liked item"): few,
        ("box", "Nine owned, one included"): [
            one | {"owned": [id for slot in OUTFIT for id in some(slot, 3)], "include": some("top")}
            for one in few
        ],
        ("box", "Separates and dresses"): [one | {"liked": one["liked"] + some("dress")} for one in few],
        ("box", "Both layers"): [one | {"layers": LAYERS} for one in few],
        ("box", "Two alternatives"): [one | {"alternatives": 2} for one in cells[:1000]],
        ("box", "Too low a budget"): [one | {"budget": 100} for one in cells[:1000]],
        ("swap", "Swap"): [one | {"items": ids, "swap": generator.choice(ids)} for one, ids in boxes if ids],
        ("additions", "Additions"): [{"liked": one["liked"], "items": ids} for one, ids in boxes],
        ("look", "Complete the look"): viewed,
        ("curated", "100 curated bundles"): [
            {"liked": one["liked"], "bundles": [{"id": str(n), "items": some("top", 5)} for n in range(100)]}
            for one in cells[:50]
        ],
        ("similar", "Similar"): viewed,
        ("varied", "Varied"): [{"slot": slot} for slot in SLOTS],
        ("lookup", "Lookup"): [{"items": ids} for _, ids in boxes],
        ("overview", "Overview"): [{}],
        ("browse", "Browse"): [{"slot": slot, "offset": 24 * page} for slot in SLOTS for page in range(10)],
    }


def hardest(shelf: Shelf, seed: int, count: int) -> Requests:
    """Random mixes of every field at its limit. The owned items match widely, so that outfits are many."""
    generator = random.Random(seed)
    ranked = {
        slot: [shelf.ids[row] for row in rows[(-shelf.popularity.versatility[rows]).argsort()]]
        for slot, rows in shelf.rows_of.items()
    }

    def mix(fields: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in fields.items() if generator.random() < 0.5}

    def wardrobe(start: int, size: int) -> list[str]:
        slots = generator.choice([OUTFIT, OUTFIT[1:], SLOTS])
        return [id for slot in slots for id in ranked[slot][start : start + size // len(slots)]]

    def filters() -> dict[str, Any]:
        return mix(
            {
                "exclude": [f"gone {n}" for n in range(MOST_EXCLUDED)],
                "exclude_colours": [f"colour {n}" for n in range(99)] + ["black"],
                "sizes": {slot: [str(size) for size in range(10)] for slot in SLOTS},
                "price_ranges": {
                    slot: (0, generator.choice([1, 600, 1e9, 1e9, 1e9, 1e9, 1e9])) for slot in SLOTS
                },
            }
        )

    def terms(size: int) -> dict[str, Any]:
        least = {slot: generator.randint(0, MOST_LAYERS if slot in LAYERS else 9) for slot in SLOTS}
        fields = {
            "liked": generator.sample(generator.choice([shelf.ids, ranked["top"]]), MOST_LIKED),
            "owned": wardrobe(0, min(MOST_OWNED, MOST_HELD - size)),
            "include": wardrobe(25, generator.choice([3, size // 2, size])),
            "counts": {slot: (least[slot], MOST_ITEMS) for slot in SLOTS},
            "shapes": ["separates", "dress"],
            "layers": LAYERS,
            "variety": False,
        }
        budget = generator.choice([100, 10_000, 20_000, 40_000, 1e13])
        return filters() | mix(fields) | {"budget": budget, "max_items": size}

    def size() -> int:
        return generator.choice([16, 30, MOST_ITEMS])

    def paper() -> dict[str, Any]:
        tight = mix({"max_items": generator.randint(3, 5), "budget": 1500})
        return terms(size()) | tight | {"method": "paper", "counts": {}, "shapes": None, "layers": None}

    def viewed() -> dict[str, Any]:
        return filters() | {"item": generator.choice(shelf.ids)}

    items = [id for slot in OUTFIT for id in ranked[slot][25:41]]
    makers = {
        ("box", "Box"): lambda: terms(size()) | mix({"alternatives": 3, "explain": True}),
        ("box", "Box by `paper`"): paper,
        ("swap", "Swap"): lambda: (
            terms(len(items)) | {"budget": 1e13, "include": [], "items": items, "swap": items[0], "count": 50}
        ),
        ("additions", "Additions"): lambda: (
            terms(len(items)) | {"budget": None, "include": [], "items": items, "count": 50}
        ),
        ("look", "Complete the look"): lambda: viewed() | {"count": 10, "layers": LAYERS},
        ("similar", "Similar"): lambda: viewed() | {"count": 50},
        ("browse", "Browse"): lambda: (
            filters() | {"slot": "top", "count": 100, "offset": generator.randrange(2000)}
        ),
    }
    return {key: [make() for _ in range(count)] for key, make in makers.items()}
