"""Gives each row of a feed the slot, category, audience and occasions that its words tell."""

import html
from functools import cache

import polars as pl

from boxrec.batch.catalogue.audiences import Phrases, audience, occasions, speaks_of_wear
from boxrec.batch.catalogue.colourways import without_last_colours
from boxrec.batch.catalogue.garments import NO_SLOT
from boxrec.batch.catalogue.mapping import FIELDS, Mapping
from boxrec.batch.catalogue.phrases import AND, CLAUSE, ENTRY, phrases_in
from boxrec.batch.catalogue.rows import bad_cell, looked_up, once_each, reason, reject
from boxrec.batch.catalogue.slots import read_paths, read_product

_TOLD = dict.fromkeys((*FIELDS, "noun"), pl.String) | {"category path": pl.Int32, "taxonomy path": pl.Int32}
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
    paths = once_each(rows["category"], _as_paths(pl.col("category")))
    texts = _phrases(rows.with_columns(paths)).select(pl.all().name.suffix(" phrases"))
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
    kind, taxonomy = (_last_level(name, told[f"{name} path"]) for name in ("category", "taxonomy"))
    category = pl.when(slot.eq_missing(told["slot"])).then(pl.coalesce(kind, taxonomy, noun))
    return rows.with_columns(paths).with_columns(category=category.otherwise(_last_level("category", 0)))


def _as_paths(kind: pl.Expr) -> pl.Expr:
    """`Men/Tops/Vests` is a path, and between paths a comma starts another."""
    kind = pl.when(kind.str.contains("^[^>]*/[^>]*/")).then(kind.str.replace_all("/", ">")).otherwise(kind)
    return pl.when(kind.str.contains(">")).then(kind.str.replace_all(",", ENTRY)).otherwise(kind)


def _last_level(column: str, position: pl.Series | int) -> pl.Expr:
    path = pl.col(column).str.split(ENTRY).list.get(pl.lit(position), null_on_oob=True)
    return path.str.strip_chars("> ").str.split(">").list.last().str.strip_chars()


def _phrases(rows: pl.DataFrame) -> pl.DataFrame:
    def of(name: str, comma: str, text: pl.Expr | None = None) -> pl.Series:
        return once_each(rows[name], phrases_in(pl.col(name) if text is None else text, comma))

    return pl.DataFrame(
        [
            of("gender", ENTRY, pl.col("gender").str.to_lowercase().replace(_INITIALS)),
            of("age_group", ENTRY),
            of("category", AND),
            of("taxonomy", AND),
            of("tags", ENTRY, pl.col("tags").str.replace_all(r"\|", ENTRY)),
            of("title", CLAUSE, without_last_colours(pl.col("title"))),
            of("description", AND, pl.col("description").str.extract(_OPENING, 0)),
            rows["size"].is_not_null(),
        ]
    )


def _tell(*texts: str | bool | None) -> tuple[str | int | None, ...]:
    gender, age, kind, taxonomy, tags, title, opening = map(_split, texts[:-1])
    sources = (kind, taxonomy, tags)
    is_worn = bool(texts[-1]) or any(map(speaks_of_wear, (gender, *sources, title)))
    reading = read_product(*sources, title, opening, is_worn)
    return (
        reading.slot,
        *audience((age, gender, *sources), title),
        occasions((*sources, title)),
        reading.name,
        *(_naming(paths, reading.slot) for paths in (kind, taxonomy)),
    )


@cache
def _naming(paths: Phrases, slot: str | None) -> int | None:
    """The position of the first path that names the slot."""
    slots = [read_paths(_split(path)).slot for path in ",".join(paths).split(ENTRY)]
    return slots.index(slot) if slot in slots else None


@cache
def _split(joined: str | None) -> Phrases:
    return tuple(filter(None, (joined or "").split(",")))
