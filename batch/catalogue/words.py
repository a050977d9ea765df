"""The spellings that are understood for slots and audiences."""

import re
import unicodedata
from typing import TypeVar

from boxrec.shared.items import AgeGroup, Gender
from boxrec.shared.slots import Slot

Meaning = TypeVar("Meaning")


def word(text: str) -> str:
    """Drops case, spaces and punctuation: `Men's` is `mens`, and `Top-wear` is `topwear`."""
    return re.sub(r"[\s\-–_.'’/&,]+", "", unicodedata.normalize("NFKC", text).casefold())


def _spelt(spellings: dict[Meaning, str]) -> dict[str, Meaning]:
    return {word(each): meaning for meaning, words in spellings.items() for each in words.split()}


_ANY = "any all both none na -"

SLOT_WORDS: dict[str, Slot] = _spelt(
    {
        "top": "top tops topwear",
        "bottom": "bottom bottoms bottomwear",
        "shoes": "shoes shoe footwear",
        "dress": "dress dresses",
        "outerwear": "outerwear outer outwear",
        "bag": "bag bags handbag handbags",
    }
)
GENDERS: dict[str, Gender | None] = _spelt(
    {
        "men": "men mens man male males m gents menswear boy boys",
        "women": "women womens woman female females f w ladies womenswear girl girls",
        None: f"unisex u neutral men/women women/men male/female kid kids children {_ANY}",
    }
)
AGE_GROUPS: dict[str, AgeGroup | None] = _spelt(
    {
        "adults": "adult adults",
        "kids": "kid kids child children childrens junior youth toddler infant newborn baby",
        None: f"all-ages {_ANY}",
    }
)
KIDS = ("boy", "boys", "girl", "girls", "kid", "kids", "children")  # genders that also give the age group
