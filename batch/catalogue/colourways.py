"""Finds the colourways that a shop sells as separate products: `golf-shoe-black`, `golf-shoe-white`."""

import polars as pl

from boxrec.batch.catalogue.rows import is_sound, looked_up, slug

_COLOURS = """
    black white grey gray blue navy red green yellow orange pink purple brown beige cream ivory khaki
    olive tan burgundy maroon charcoal teal turquoise gold silver camel taupe mustard lilac lavender coral
    mint ecru indigo sand stone rust sage nude peach violet fuchsia magenta plum wine chocolate cognac
    oatmeal slate aqua blush negro negra blanco blanca gris azul rojo roja verde noir noire blanc blanche
    bleu bleue rouge vert verte schwarz weiss grau blau rot grün braun nero nera bianco bianca grigio blu
    rosso"""
_SHADES = "light dark pale deep bright off heather washed dusty sky royal forest baby army hot"
_COLOUR = rf"(?i)\b(?:(?:{'|'.join(_SHADES.split())})[ -])?(?:{'|'.join(_COLOURS.split())})\b"


def without_last_colours(title: pl.Expr) -> pl.Expr:
    """`Chelsea Boot Black/Tan` is a name that ends in "Boot", but `Shoe Cream` is no shoe."""
    colour = _COLOUR.replace(r"\b", "")
    shorter = title.str.replace(rf" {colour}(?:[ /&-]+{colour})*$", "")
    return pl.when(title.str.contains("(?i)cream$")).then(title).otherwise(shorter)


def find_styles(rows: pl.DataFrame) -> pl.DataFrame:
    """Products share a style if they have one brand, slot and name, and each has a colour of its own."""
    title = pl.col("title")
    suffix = title.str.extract(r"(?i)\sin\s+(.+)$")
    titled = title.str.extract_all(_COLOUR).list.join("/").replace("", None)
    products = (
        rows.lazy()
        .filter(is_sound)
        .group_by("product")
        .agg(
            pl.col("title", "brand", "slot", "colour", "listed_colour").min(),
            colours=pl.col("colour").n_unique(),
        )
        .with_columns(guess=pl.coalesce("listed_colour", titled))
        .with_columns(shade=slug(pl.coalesce("colour", titled, suffix, "listed_colour")))
    )
    own = pl.when(pl.col("colours") == 1).then("shade").fill_null("")
    name = (
        slug(title.str.replace(r"(?i)\sin\s+.+$", "")).str.strip_suffix("-" + own).str.strip_prefix(own + "-")
    )
    style = pl.concat_str(
        slug(pl.col("brand")),
        slug(name.str.replace_all(_COLOUR, "")),
        "slot",
        separator="-",
        ignore_nulls=True,
    )
    shade = pl.col("shade")
    are_colourways = (pl.len() > 1) & (shade.count() == pl.len()) & (shade.n_unique() == pl.len())
    styles = products.with_columns(style=style).select(
        "product", "guess", style=pl.when(are_colourways.over("style")).then("style").otherwise("product")
    )
    return (
        looked_up(rows, styles.collect(), "product")
        .with_columns(style_id=pl.coalesce("style_id", "style"), colour=pl.coalesce("colour", "guess"))
        .drop("style", "guess")
    )
