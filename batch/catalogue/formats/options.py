"""Sorts a variant's options, whatever a shop calls them, into its colour, its size and the rest."""

import re

import polars as pl

from boxrec.batch.catalogue.rows import looked_up, once_each, slug
from boxrec.batch.catalogue.words import word
from boxrec.shared.sizes import is_size, size_name, system_in

_COLOUR = ("color", "colour", "couleur", "farbe", "kleur", "färg", "farve", "farge", "kolor", "shade", "色")
_SIZE = (
    *("size", "taille", "talla", "taglia", "tamanho", "tamaño", "grösse", "maat", "storlek", "størrelse"),
    *("pointure", "サイズ"),
)
_FIT = re.compile(r"(?i)length|inseam|waist|width|länge|longueur|\b(leg|cup|fit)")  # part of a size
_ROLES = dict.fromkeys(("colour", "size", "fit", "version"), pl.String)


def item_id(product: str, *options: pl.Series) -> pl.Expr:
    parts = (once_each(each, pl.coalesce(slug(pl.col(each.name)), each.name)) for each in options)
    joined = pl.concat_str(product, *map(pl.lit, parts), separator="--", ignore_nulls=True)
    return pl.when(pl.col(product).is_not_null()).then(joined)


def sort_options(rows: pl.DataFrame) -> pl.DataFrame:
    """Turns each `option N name` and `option N value` into `colour`, `size` and `version`."""
    found = []
    for name, value in option_columns(rows):
        distinct = rows.select(name, value).unique()
        roles = pl.DataFrame([_sorted(*option) for option in distinct.iter_rows()], _ROLES, orient="row")
        roles = roles.select(role for role in roles if role.count())
        found.append(looked_up(rows.select(name, value), distinct.hstack(roles.get_columns()), name, value))

    def joined(*roles: str) -> pl.Expr:
        values = [pl.lit(each[role]) for role in roles for each in found if role in each] or [pl.lit("")]
        return pl.concat_str(values, separator=" / ", ignore_nulls=True).replace("", None)

    rows = rows.drop(pl.selectors.starts_with("option "))
    return rows.with_columns(colour=joined("colour"), size=joined("size", "fit"), version=joined("version"))


def option_columns(rows: pl.DataFrame) -> list[tuple[str, str]]:
    """The name's and the value's, of each option that is in use."""
    values = (
        cells.name for cells in rows.select(pl.selectors.matches(r"^option \d+ value$")) if cells.count()
    )
    return [(value.replace("value", "name"), value) for value in values]


def as_items(rows: pl.DataFrame) -> pl.DataFrame:
    """A version, such as `Logo: Yes`, looks different, so it is an item as a colour is."""
    return rows.with_columns(
        id=item_id("product", *rows["colour", "version"]),
        title=pl.coalesce(pl.format("{} ({})", "title", "version"), "title"),
    )


def is_colour_name(name: str) -> bool:
    return any(each in word(name) for each in _COLOUR) or word(name) == "cor"


def is_size_name(name: str) -> bool:
    return any(each in word(name) for each in _SIZE) or word(name) in ("age", "numero")


def in_system(size: str, system: str | None) -> str:
    name = size_name(size)
    return f"{system} {name}" if system and name.replace(".", "").isdecimal() else name


def _sorted(name: str | None, value: str | None) -> tuple[str | None, str | None, str | None, str | None]:
    """As (colour, size, fit, version)."""
    key = word(name or "")
    if value is None or word(value) in ("defaulttitle", "default"):
        return None, None, None, None
    if is_colour_name(key):
        return value, None, None, None
    if is_size_name(key):
        return None, in_system(value, system_in(name or "")), None, None
    if _FIT.search(name or ""):
        return None, None, value, None
    if is_size(value):
        return None, in_system(value, system_in(name or "")), None, None
    return (value, None, None, None) if key in ("", "title") else (None, None, None, f"{name}: {value}")
