"""How often stylists agree on whether an outfit is good."""

from collections import Counter

from msgspec import Struct

from boxrec.shared.events.judgements import WANTED, Tally


class Stylist(Struct, frozen=True):
    annotator: str
    judgements: int
    agreement: float | None  # with each other stylist who judged the same outfit


class Agreement(Struct, frozen=True):
    judgements: int
    outfits: int
    compared: int  # the outfits that have two judgements or more
    complete: int  # and those that have all that are wanted
    agreement: float | None  # the chance that two stylists give one outfit the same verdict
    alpha: float | None  # Krippendorff's: 1 is full agreement, and 0 is what chance gives
    annotators: list[Stylist]  # the busiest first


def agreement(tally: Tally) -> Agreement:
    judged: Counter[str] = Counter()
    compared: Counter[str] = Counter()
    agreed = dict.fromkeys(tally.names, 0.0)  # each judgement adds the share of the others that are with it
    sizes: Counter[int] = Counter()
    verdicts: Counter[bool] = Counter()  # of the judgements that can be compared
    for panel, outfits in (+tally.patterns).items():
        sizes[len(panel)] += outfits
        said = {name: faults == frozenset() for name, faults in panel}
        for name, good in said.items():
            judged[name] += outfits
            if len(panel) > 1:
                compared[name] += outfits
                verdicts[good] += outfits
                agreed[name] += outfits * (list(said.values()).count(good) - 1) / (len(panel) - 1)
    total, alike = compared.total(), sum(agreed.values())
    differing_by_chance = 2 * verdicts[True] * verdicts[False] / max(1, total - 1)
    return Agreement(
        judgements=judged.total(),
        outfits=sizes.total(),
        compared=sizes.total() - sizes[1],
        complete=sum(outfits for size, outfits in sizes.items() if size >= WANTED),
        agreement=_share(alike, total),
        alpha=_share(differing_by_chance - (total - alike), differing_by_chance),
        annotators=[
            Stylist(tally.names[name], count, _share(agreed[name], compared[name]))
            for name, count in judged.most_common()
        ],
    )


def _share(part: float, whole: float) -> float | None:
    return round(part / whole, 4) if whole else None
