"""An item's text as a bag of words."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

MOST_WORDS = 2000
MOST_AN_ITEM = 48
LEAST_ITEMS = 3  # a rarer word would only name its items

_WORD = re.compile(r"[^\W\d_]+")  # no digits, since titles often carry product codes


def words(text: str) -> list[str]:
    return list(dict.fromkeys(_WORD.findall(text.casefold())))


def vocabulary(texts: Iterable[str], always: Iterable[str] = ()) -> tuple[str, ...]:
    """Starts with the empty word, whose number pads."""
    counts = Counter(word for text in texts for word in words(text))
    common = {word for word, count in counts.most_common(MOST_WORDS) if count >= LEAST_ITEMS}
    return ("", *sorted(common.union(always)))


def numbered(texts: Sequence[str], known: Sequence[str]) -> NDArray[np.int64]:
    numbers = {word: number for number, word in enumerate(known)}
    bags = [[numbers[word] for word in words(text) if word in numbers][:MOST_AN_ITEM] for text in texts]
    padded = np.zeros((len(bags), max(1, *map(len, bags))), np.int64)
    for row, bag in enumerate(bags):
        padded[row, : len(bag)] = bag
    return padded
