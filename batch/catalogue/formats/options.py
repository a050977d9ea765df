"""Sorts a variant's options, whatever a shop calls them, into its colour, its size and the rest."""

import polars as pl

from boxrec.batch.catalogue.rows import looked_up, slug
from boxrec.batch.catalogue.words import word
from boxrec.shared.sizes import is_size, size_name, system_in

_COLOUR = ("color", "colour", "couleur", "farbe", "kleur", "färg", "farve", "farge", "kolor", "shade", "色")
_SIZE = (
    "size",
    "taille",
    "talla",
    "taglia",
    "tamanho",
    "tamaño",
    "grösse",
    "maat",
    "storlek",
    "størrelse",
    "pointure",
    "サイズ",
)
_FIT = ("length", "inseam", "waist", "width", "leg", "cup", "fit", "länge", "longueur")  # part of a size


def item_id(product: str, *options: str) -> pl.Expr:
    parts = (pl.coalesce(slug(pl.col(option)), option) for option in options)
    joined = pl.concat_str(product, *parts, separator="--", ignore_nulls=True)
    return pl.when(pl.col(product).is_not_null()).then(joined)


def sort_options(rows: pl.DataFrame, count: int) -> pl.DataFrame:
    """Adds `colour`, `size` and `version`, from each `option N name` and `option N value`."""
    sorted_: list[pl.DataFrame] = []
    for number in range(1, count + 1):
        options = rows.select(name=f"option {number} name", value=f"option {number} value")
        if options["value"].count() or not sorted_:
            distinct = options.unique()
            roles = [_sorted(*option) for option in distinct.iter_rows()]
            schema = dict.fromkeys(("colour", "size", "fit", "version"), pl.String)
            found = looked_up(
                options, distinct.hstack(pl.DataFrame(roles, schema, orient="row")), "name", "value"
            )
            sorted_.append(found)

    def joined(*roles: str) -> pl.Expr:
        values = (pl.lit(options[role]) for role in roles for options in sorted_)
        return pl.concat_str(values, separator=" / ", ignore_nulls=True).replace("", None)

    return rows.with_columns(colour=joined("colour"), size=joined("size", "fit"), version=joined("version"))


def as_items(rows: pl.DataFrame) -> pl.DataFrame:
    """A version, such as `Logo: Yes`, looks different, so it is an item as a colour is."""
    return rows.with_columns(
        id=item_id("product", "colour", "version"),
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
    if any(each in key for each in _FIT):
        return None, None, value, None
    if is_size(value):
        return None, size_name(value), None, None
    return (value, None, None, None) if key in ("", "title") else (None, None, None, f"{name}: {value}")
