"""Reduces a text to the phrases that boxrec knows, so that a million texts leave a few thousand to judge."""

from functools import cache

import polars as pl

from boxrec.batch.catalogue import audiences
from boxrec.batch.catalogue.garments import IGNORED, NOUNS, Certainty

# What divides a text, from the widest: entries of a list, levels of a path, clauses, and alternatives.
ENTRY, LEVEL, CLAUSE, AND = ";", ">", "|", "&"
WITH = "+"  # starts a clause about something else: "with belt"
LAST = "$"  # follows a phrase that ends its part of the text

_JOINERS = {
    **dict.fromkeys(["and", "y", "et", "und", "och"], AND),
    **dict.fromkeys(["in", "for", "by"], CLAUSE),
    **dict.fromkeys(["with", "con", "avec", "mit", "med", "met"], WITH),
}
_MARKS = (ENTRY, LEVEL, CLAUSE, AND, WITH)


def phrases_in(text: pl.Expr, comma: str) -> pl.Expr:
    """The known phrases and the dividers of each text, joined by commas. `comma` is what one means in it."""
    spellings = _spellings()
    found = _spaced(text, comma).str.extract_many(list(spellings), leftmost=True)
    return found.list.eval(pl.element().replace_strict(spellings)).list.join(",")


def plain(text: pl.Expr) -> pl.Expr:
    """In lower case, without accents and apostrophes."""
    return text.str.normalize("NFKD").str.to_lowercase().str.replace_all(r"[\p{Mn}'’`]", "")


def _spaced(text: pl.Expr, comma: str) -> pl.Expr:
    """With a space of its own on each side of each word, and LAST before each divider."""
    marked = plain(text).str.replace_many(
        {",": f" {comma} ", "/": f" {AND} ", "+": f" {AND} "}
        | {mark: f" {mark} " for mark in (ENTRY, LEVEL, AND)}
        | dict.fromkeys([" - ", "–", "—", "|", "(", ")", ":"], f" {CLAUSE} ")
    )
    words = " " + marked.str.replace_all(r"[^\p{L}\p{N};>|&]+", "  ") + f"  {LAST} "
    dividers = _JOINERS | {mark: mark for mark in _MARKS}
    return words.str.replace_many({f" {word} ": f" {LAST}  {mark} " for word, mark in dividers.items()})


@cache
def _spellings() -> dict[str, str]:
    """Each pattern with what it stands for, the longest first."""
    ignored = dict.fromkeys(map(str.strip, IGNORED.split(",")), "")
    phrases = ignored | {phrase: phrase for phrase in (*audiences.PHRASES, *NOUNS)}
    plurals = {plural: phrases[phrase] for phrase in (*ignored, *NOUNS) for plural in _plurals(phrase)}
    spellings = {f" {mark} ": mark for mark in _MARKS}
    for spelling, phrase in (plurals | phrases).items():
        pattern = f" {spelling.replace(AND, f'{LAST} {AND}').replace(' ', '  ')} ".removeprefix(" *")
        spellings[pattern] = phrase
        if phrase in NOUNS and NOUNS[phrase].certainty != Certainty.SURE:
            spellings[f"{pattern} {LAST} "] = f"{phrase},{LAST}"
    return dict(sorted(spellings.items(), key=lambda spelling: -len(spelling[0])))


def _plurals(phrase: str) -> list[str]:
    if phrase.endswith(("ss", "ch", "sh", "x")):
        return [f"{phrase}es"]
    return [f"{phrase}s", f"{phrase[:-1]}ies"] if phrase.endswith("y") else [f"{phrase}s"]
