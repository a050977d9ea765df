"""Whom a product is for, and for what occasion, from the phrases in its texts."""

from collections.abc import Iterable, Sequence
from functools import cache

from boxrec.shared.items import AgeGroup, Gender

Phrases = tuple[str, ...]


def _by_phrase(meanings: dict[str, str]) -> dict[str, str]:
    return {phrase.strip(): meaning for meaning, phrases in meanings.items() for phrase in phrases.split(",")}


_AUDIENCES = _by_phrase(
    {
        "men adults": "men, mens, man, menswear, gents, gentlemen, hombre, homme, herren, uomo, heren, herr",
        "women adults": """
            women, womens, woman, womans, womenswear, ladies, lady, maternity, mujer, femme, damen, donna,
            dames, dam""",
        "men": "male, masculino, masculin, mannlich, maschile",
        "women": "female, femenino, feminino, feminin, weiblich, femminile",
        "men women": "unisex, unisexe",
        "men kids": "boy, boys, nino, garcon, jungen, jongens, pojke",
        "women kids": "girl, girls, nina, fille, madchen, meisjes, flicka",
        "kids": """
            kid, kids, child, children, childrens, kidswear, youth, junior, toddler, infant, newborn,
            baby, babies, bebe, ninos, enfant, enfants, kinder, bambini, infantil, barn""",
        "adults": "adult, adults, adultos, adulte, adultes, erwachsene, adulti",
    }
)
# In a title these are as often a name or a print: "Spider-Man", "Boy Shirt", "Barn Jacket".
_NOT_IN_TITLES = {
    "man",
    "lady",
    "donna",
    "dam",
    "herr",
    "boy",
    "girl",
    "nino",
    "nina",
    "kid",
    "child",
    "barn",
}
_OCCASIONS = _by_phrase(
    {
        "casual": "casual, casuals, casualwear, everyday, streetwear",
        "formal": "formal, formals, formalwear, black tie, tuxedo",
        "work": "office, officewear, workwear, business, work wear",
        "party": "party, partywear, cocktail, evening, eveningwear, night out, nightout, going out, prom",
        "wedding": "wedding, bridal, bridesmaid",
        "sports": "sports, sportswear, activewear, athletic, gym, workout, running, yoga, fitness, training",
        "beach": "beach, beachwear, resort, vacation",
        "ethnic": "ethnic, ethnicwear, festive",
    }
)
_MISLEADING = (
    *("baby blue", "baby pink", "baby tee", "baby doll", "baby alpaca", "baby rib", "baby cord"),
    "mother & baby",
    *("spider man", "iron man", "x men", "wonder woman", "beach boys", "kid mohair", "kid leather"),
    "kid suede",
)
_CLOTHING = ("clothing", "clothes", "apparel", "ropa", "vetements", "bekleidung", "abbigliamento", "kleding")

PHRASES = (*_AUDIENCES, *_OCCASIONS, *_MISLEADING, *_CLOTHING)


def audience(sources: Sequence[Phrases], title: Phrases) -> tuple[Gender | None, AgeGroup | None]:
    """Each by the first source that speaks of it. One that names both genders, or both ages, suits any."""
    said = [*map(_said, sources), _said(tuple(word for word in title if word not in _NOT_IN_TITLES))]
    genders = _first(words & {"men", "women"} for words in said)
    ages = _first(words & {"adults", "kids"} for words in said)
    return (
        None if len(genders) != 1 else "men" if "men" in genders else "women",
        None if len(ages) != 1 else "kids" if "kids" in ages else "adults",
    )


def occasions(sources: Sequence[Phrases]) -> str | None:
    named = ({_OCCASIONS[phrase] for phrase in phrases if phrase in _OCCASIONS} for phrases in sources)
    return ",".join(sorted(_first(named))) or None


@cache
def speaks_of_wear(phrases: Phrases) -> bool:
    return any(phrase in _AUDIENCES or phrase in _CLOTHING for phrase in phrases)


@cache
def _said(phrases: Phrases) -> set[str]:
    return {word for phrase in phrases for word in _AUDIENCES.get(phrase, "").split()}


def _first(candidates: Iterable[set[str]]) -> set[str]:
    return next(filter(None, candidates), set())
