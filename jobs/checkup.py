"""What `boxrec check` tells a merchandiser."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from statistics import median_low

from boxrec.batch.catalogue import Catalogue, Problem
from boxrec.batch.catalogue.problems import by_cause
from boxrec.shared.items import AgeGroup, Gender, Item
from boxrec.shared.money import decimals
from boxrec.shared.slots import SLOTS

EXAMPLES = 2  # of each cause
GAPS_SHOWN = 12

Audience = tuple[Gender | None, AgeGroup | None]
_AUDIENCES: dict[Audience, str] = {
    ("women", "adults"): "women's",
    ("men", "adults"): "men's",
    ("women", "kids"): "girls'",
    ("men", "kids"): "boys'",
    (None, "adults"): "adults'",
    (None, "kids"): "kids'",
    ("women", None): "women's and girls'",
    ("men", None): "men's and boys'",
    (None, None): "anyone's",
}


def checkup(catalogue: Catalogue) -> str:
    left_out = [problem for problem in catalogue.problems if not problem.kept]
    kept = [problem for problem in catalogue.problems if problem.kept]
    in_stock = [item for item in catalogue.items if item.in_stock]
    sections = (
        [
            f"{catalogue.location}: {catalogue.format}.",
            f"{len(catalogue.items):,} items in {len({item.style for item in catalogue.items}):,} styles, "
            f"{len(in_stock):,} of them in stock; {len(left_out):,} rows left out.",
        ],
        _table(catalogue),
        _headed("Left out (--json lists every row)", _causes(left_out)),
        _headed("To put right", [*_causes(kept), *_advice(catalogue)]),
        _headed("Boxes that would be empty", _gaps(in_stock)),
    )
    return "\n\n".join("\n".join(lines) for lines in sections if lines)


def _headed(heading: str, lines: Iterable[str]) -> list[str]:
    # A catalogue's text may hold line breaks and terminal escapes.
    body = ["  " + "".join(each if each.isprintable() else " " for each in line) for line in lines]
    return [f"{heading}:", *body] if body else []


def _table(catalogue: Catalogue) -> list[str]:
    counts = Counter((item.gender, item.age_group, item.slot) for item in catalogue.items)
    prices = defaultdict(list)
    for item in catalogue.items:
        prices[item.slot].append(min(variant.price for variant in item.variants))
    slots = [slot for slot in SLOTS if slot in prices]
    places = decimals(catalogue.currency)
    rows = {"": list(map(str, slots))}
    for audience, name in _AUDIENCES.items():
        if any(counts[*audience, slot] for slot in slots):
            rows[name] = [f"{counts[*audience, slot]:,}" for slot in slots]
    for name, pick in (("lowest", min), ("median", median_low), ("highest", max)):
        amounts = (pick(prices[slot]) / 10**places for slot in slots)
        rows[f"{name} price {catalogue.currency or ''}"] = [f"{amount:,.{places}f}" for amount in amounts]
    return [
        f"{name:<19}" + "".join(f" {cell:>10}" for cell in cells) for name, cells in rows.items() if slots
    ]


def _causes(problems: Sequence[Problem]) -> Iterator[str]:
    for group in by_cause(problems):
        examples = list({problem.reason: problem for problem in reversed(group)}.values())
        for number, problem in enumerate(sorted(examples, key=lambda each: each.row)[:EXAMPLES]):
            count = "" if number else f"{len(group):,} ×"
            yield f"{count:>9} row {problem.row}: {problem.reason}"


def _advice(catalogue: Catalogue) -> Iterator[str]:
    if catalogue.items and not catalogue.currency:
        yield "The prices name no currency: pass --currency."
    colours = Counter((item.product, item.image) for item in catalogue.items if item.product)
    if sharing := [product for (product, _), count in colours.items() if count > 1]:
        yield (
            f"{len(sharing):,} products, such as {sharing[0]}, show one photo for several colours, "
            "which are then matched alike: give each colour its own."
        )


def _gaps(in_stock: Sequence[Item]) -> list[str]:
    """Each audience and occasion that the shop stocks for, but that lacks a top, a bottom or shoes."""
    stocked = {(item.gender, item.age_group, item.occasions, item.slot) for item in in_stock}
    audiences = {(gender, age) for gender, age, _, _ in stocked}
    gaps = []
    for (gender, age), name in _AUDIENCES.items():
        narrower = [(g, a) for g, a in audiences if gender in (g, None) and age in (a, None)]
        if narrower != [(gender, age)]:
            continue
        suited = [(uses, slot) for g, a, uses, slot in stocked if _suits(g, gender) and _suits(a, age)]
        if missing := _missing({slot for _, slot in suited}):
            gaps.append(f"{name}: {missing}")
            continue
        for occasion in sorted({occasion for uses, _ in suited for occasion in uses}):
            if missing := _missing({slot for uses, slot in suited if occasion in uses or not uses}):
                gaps.append(f"{name} {occasion}: {missing}")
    if not in_stock:
        return ["all: nothing is in stock"]
    return gaps[:GAPS_SHOWN] + [f"… and {len(gaps) - GAPS_SHOWN:,} more"] * (len(gaps) > GAPS_SHOWN)


def _suits(stated: str | None, wanted: str | None) -> bool:
    return stated is None or wanted is None or stated == wanted


def _missing(slots: set[str]) -> str:
    names = {"top": "tops", "bottom": "bottoms", "shoes": "shoes"}
    missing = ", ".join(f"no {name}" for slot, name in names.items() if slot not in slots)
    return missing + " (but dresses make outfits)" * bool(missing and {"dress", "shoes"} <= slots)
