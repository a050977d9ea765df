"""Gives each row of a feed the slot, category, audience and occasions that its words tell."""

import html
from functools import cache

import polars as pl

from boxrec.batch.catalogue.audiences import Phrases, audience, occasions, speaks_of_wear
from boxrec.batch.catalogue.garments import NO_SLOT
from boxrec.batch.catalogue.mapping import FIELDS, Mapping
from boxrec.batch.catalogue.phrases import AND, CLAUSE, ENTRY, phrases_in
from boxrec.batch.catalogue.rows import bad_cell, looked_up, once_each, reason, reject
from boxrec.batch.catalogue.slots import read_paths, read_product

_TOLD = dict.fromkeys((*FIELDS, "noun", "type's slot", "taxonomy's slot"), pl.String)
_LAST_LEVEL = r"([^>/\s][^>/]*?)[>/\s]*$"
_INITIALS = {"m": "male", "f": "female", "w": "female", "u": "unisex"}
_OPENING = r"^[^.!?]{0,200}"


def without_markup(rows: pl.DataFrame) -> pl.DataFrame:
    tags = r"(?is)<(style|script)\b.*?</(style|script)>|<!--.*?-->|</?[a-z][^>]*>"
    text = _without_entities(pl.col("description").str.replace_all(tags, " ")).str.replace_all(
        r"\s{2,}|[^\S ]", " "
    )
    return rows.with_columns(
        once_each(rows["description"], text.str.strip_chars()),
        *(
            once_each(rows[name], _without_entities(pl.col(name)))
            for name in ("title", "category", "taxonomy")
        ),
    )


def _without_entities(text: pl.Expr) -> pl.Expr:
    escaped = pl.when(text.str.contains(r"&#?\w+;")).then(text)
    return pl.coalesce(escaped.map_elements(html.unescape, pl.String), text)


def describe(rows: pl.DataFrame, mapping: Mapping) -> pl.DataFrame:
    """A slot or occasion that the file states is kept. Goods with no slot become problems."""
    texts = _phrases(rows).select(pl.all().name.suffix(" phrases"))
    distinct = texts.unique()
    told = pl.DataFrame([_tell(*each) for each in distinct.iter_rows()], _TOLD, orient="row")
    told = looked_up(texts, distinct.hstack(told), *texts.columns)
    rows = mapping.override(
        rows.with_columns(
            pl.coalesce("slot", told["slot"]),
            pl.coalesce("occasion", told["occasion"]),
            *told["gender", "age_group"],
        )
    )
    slot, noun = pl.col("slot"), pl.lit(told["noun"])
    rows = reject(
        rows,
        reason(pl.col("title").is_null(), "title is blank"),
        bad_cell(slot == NO_SLOT, "title", "has no slot in an outfit (" + noun + ")"),
        bad_cell(slot.is_null(), "title", "does not tell its slot, nor does its type: use a --mapping file"),
    )
    # The shop's own word for the garment, where it has one.
    kind, taxonomy = (
        once_each(rows[name], pl.col(name).str.extract(_LAST_LEVEL)) for name in ("category", "taxonomy")
    )
    category = (
        pl.when(slot.ne_missing(told["slot"]) | slot.eq_missing(told["type's slot"]))
        .then(kind)
        .when(slot.eq_missing(told["taxonomy's slot"]))
        .then(taxonomy)
        .otherwise(noun)
    )
    return rows.with_columns(category=category)


def _phrases(rows: pl.DataFrame) -> pl.DataFrame:
    def of(name: str, comma: str, text: pl.Expr | None = None) -> pl.Series:
        return once_each(rows[name], phrases_in(pl.col(name) if text is None else text, comma))

    # `Men/Tops/Vests` is a path, and between paths a comma starts another.
    kind = pl.col("category")
    kind = pl.when(kind.str.contains("^[^>]*/[^>]*/")).then(kind.str.replace_all("/", ">")).otherwise(kind)
    kind = pl.when(kind.str.contains(">")).then(kind.str.replace_all(",", ENTRY)).otherwise(kind)
    return pl.DataFrame(
        [
            of("gender", ENTRY, pl.col("gender").str.to_lowercase().replace(_INITIALS)),
            of("age_group", ENTRY),
            of("category", AND, kind),
            of("taxonomy", AND),
            of("tags", ENTRY, pl.col("tags").str.replace_all(r"\|", ENTRY)),
            of("title", CLAUSE),
            of("description", AND, pl.col("description").str.extract(_OPENING, 0)),
            rows["size"].is_not_null(),
        ]
    )


def _tell(*texts: str | bool | None) -> tuple[str | None, ...]:
    gender, age, kind, taxonomy, tags, title, opening = map(_split, texts[:-1])
    sources = (kind, taxonomy, tags)
    is_worn = bool(texts[-1]) or any(map(speaks_of_wear, (gender, *sources, title)))
    reading = read_product(*sources, title, opening, is_worn)
    return (
        reading.slot,
        *audience((age, gender, *sources), title),
        occasions((*sources, title)),
        reading.name,
        *(None if ENTRY in paths else read_paths(paths).slot for paths in (kind, taxonomy)),
    )


@cache
def _split(joined: str | None) -> Phrases:
    return tuple(filter(None, (joined or "").split(",")))
