"""Which slot a product has. Each text leaves some slots possible, which a less trusted one narrows."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, reduce
from itertools import groupby, pairwise, takewhile

from boxrec.batch.catalogue.audiences import Phrases
from boxrec.batch.catalogue.garments import FILED_WITH_CLOTHES, NAMED_LIKE_CLOTHES, NO_SLOT, NOUNS, Certainty
from boxrec.batch.catalogue.phrases import AND, CLAUSE, ENTRY, LAST, LEVEL, WITH


@dataclass(frozen=True)
class Reading:
    slots: tuple[str, ...] = ()  # the likeliest first; none where the text names nothing
    name: str = ""
    is_sure: bool = False  # rests on a word that can only be a product's name
    is_torn: bool = False  # names several things: "Tops & Dresses"

    def __bool__(self) -> bool:
        return bool(self.slots)

    @property
    def slot(self) -> str | None:
        return self.slots[0] if self.slots and not self.is_torn else None

    @property
    def has_no_slot(self) -> bool:
        return self.slots == (NO_SLOT,)


def read_product(
    kind: Phrases, taxonomy: Phrases, tags: Phrases, title: Phrases, opening: Phrases, is_worn: bool
) -> Reading:
    """`opening` is the description's first sentence, and `is_worn` says that it has a size or an audience."""
    titled, tagged = _title(title, is_worn), _tags(tags)
    if titled.is_sure and titled.has_no_slot and titled.name in FILED_WITH_CLOTHES:
        return titled
    # Tags name what a garment is like or is worn with: "shirt" on a shirt dress, "jeans" on a jacket.
    strays = not tagged.has_no_slot and set(tagged.slots).isdisjoint(titled.slots)
    echoes = any(NOUNS[phrase].slots == tagged.slots for phrase in title if phrase in NOUNS)
    # They also name themes and trimmings: "music" on a band's tee, "belt" on a trench coat.
    is_theme = is_worn and tagged.has_no_slot and tagged.name not in NAMED_LIKE_CLOTHES
    if titled.is_sure and (titled.has_no_slot or strays or echoes or is_theme):
        tagged = Reading()
    # A type such as "Fleece" or "Cargo" only hints, so it cannot contradict "Joggers" or "Jacket".
    filed = (
        each
        for each in (read_paths(kind), read_paths(taxonomy))
        if each.is_sure or not titled.is_sure or set(each.slots) & set(titled.slots)
    )
    reading = reduce(_narrowed, (*filed, tagged, titled))
    described = _title(_before_with(opening), is_worn=False)
    # A description names other garments too, so it only fills a blank or says which kind of "vest".
    is_relevant = reading.name in described.name.split() if reading else is_worn
    return _narrowed(reading, described) if described.is_sure and is_relevant else reading


@cache
def read_paths(phrases: Phrases) -> Reading:
    """Of a type or taxonomy: `Men > Tops > Vests; Sale`."""
    return _agreed(map(_path, _split(phrases, ENTRY)))


def _path(phrases: Phrases) -> Reading:
    levels = [_title(level, is_worn=False) for level in _split(phrases, LEVEL)]
    excluding = (level for level in levels if level.has_no_slot and level.is_sure)
    return next(excluding, None) or reduce(_narrowed, reversed(levels), Reading())


@cache
def _tags(phrases: Phrases) -> Reading:
    readings = (_title(_before_with(tag), is_worn=False) for tag in _split(phrases, ENTRY))
    return _agreed(reading for reading in readings if reading.is_sure)


@cache
def _title(phrases: Phrases, is_worn: bool) -> Reading:
    """By its first clause that names something. What it comes "with" counts only if nothing else does."""
    parts = (
        _best([_either(clause, is_worn) for clause in _split(part, CLAUSE, ENTRY, LEVEL)])
        for part in _split(phrases, WITH)
    )
    return next(filter(None, parts), Reading())


def _either(clause: Phrases, is_worn: bool) -> Reading:
    parts = [part for phrases in _split(clause, AND) if (part := _head(phrases, is_worn))]
    parts = [part for part in parts if part.is_sure] or parts
    return _united(parts) if parts else Reading()


def _head(phrases: Phrases, is_worn: bool) -> Reading:
    """The noun that the others describe, which in English is the last: a shirt dress is a dress."""
    readings = []
    for phrase, following in pairwise((*phrases, "")):
        if noun := NOUNS.get(phrase):
            is_sure = noun.certainty + (following == LAST) >= Certainty.SURE
            if is_sure and noun.leads:
                return Reading(noun.slots, noun.name, is_sure)
            if is_sure or following == LAST or (is_worn and noun.slots[0] != NO_SLOT):
                readings.append(Reading(noun.slots, noun.name, is_sure))
    head = _best(readings[::-1])
    return head if head.is_sure else reduce(_narrowed, reversed(readings), head)


def _narrowed(trusted: Reading, other: Reading) -> Reading:
    lead, second = (other, trusted) if trusted.is_torn else (trusted, other)
    slots = tuple(slot for slot in lead.slots if slot in second.slots)
    if not slots:
        return lead or second
    named = lead if slots == lead.slots else second
    return replace(named, slots=slots, is_torn=lead.is_torn and len(slots) > 1)


def _agreed(readings: Iterable[Reading]) -> Reading:
    """Of texts that are all true of one product."""
    said = list(filter(None, readings))
    if not said:
        return Reading()
    is_consistent = set.intersection(*(set(reading.slots) for reading in said))
    return reduce(_narrowed, said) if is_consistent else _united(said)


def _united(readings: list[Reading]) -> Reading:
    slots = tuple(dict.fromkeys(slot for reading in readings for slot in reading.slots))
    is_torn = any(reading.is_torn or reading.slots[0] != slots[0] for reading in readings)
    return replace(readings[0], slots=slots, is_torn=is_torn)


def _best(readings: list[Reading]) -> Reading:
    return max(readings, key=lambda reading: (reading.is_sure, bool(reading)), default=Reading())


def _before_with(phrases: Phrases) -> Phrases:
    return tuple(takewhile(WITH.__ne__, phrases))


def _split(phrases: Phrases, *marks: str) -> Iterator[Phrases]:
    return (tuple(part) for is_mark, part in groupby(phrases, marks.__contains__) if not is_mark)
