"""The mapping file: a shop's own headings, and its own say on slots, audiences and occasions."""

from dataclasses import dataclass, field, replace

import polars as pl

from boxrec.batch.catalogue.garments import NO_SLOT
from boxrec.batch.catalogue.rows import bad_cell, once_each, reason, refuse_problems, reject, slug
from boxrec.batch.catalogue.words import AGE_GROUPS, GENDERS, KIDS, SLOT_WORDS, word
from boxrec.batch.tables import Layout, read_table
from boxrec.shared.items import SLOTS

FIELDS = ("slot", "gender", "age_group", "occasion")
KINDS = ("category", "tag", "title", "product")  # of rules, from the weakest
_LAYOUT = Layout(("kind", "name"), ("column", *FIELDS))
_LOOKS_AT = {
    "category": ("category", "taxonomy"),
    "tag": ("tags",),
    "title": ("title",),
    "product": ("id", "product"),
}
_PARTS = {"category": ("[^,;|]+", "[^>]+", "[^,;|>/]+"), "tag": ("[^,;|]+",), "product": ()}
_NO_RULES = pl.DataFrame(schema=dict.fromkeys(("kind", "name", *FIELDS), pl.String))


@dataclass(frozen=True)
class Mapping:
    headings: dict[str, tuple[str, ...]] = field(default_factory=dict)  # the shop's, by boxrec's column
    rules: pl.DataFrame = field(default_factory=_NO_RULES.clone)

    def applied_to(self, layout: Layout) -> Layout:
        """A column that the shop names must be there."""
        named = tuple(column for column in layout.optional if column in self.headings)
        return replace(
            layout,
            required=layout.required + named,
            optional=tuple(column for column in layout.optional if column not in named),
            headings={**layout.headings, **self.headings},
        )

    def override(self, rows: pl.DataFrame) -> pl.DataFrame:
        for name in FIELDS:
            rules = self.rules.drop_nulls(name)
            said = [each for kind in reversed(KINDS) for each in _said(rows, kind, rules, name)]
            if said:
                rows = rows.with_columns(pl.coalesce(*said, name).alias(name))
            if said and name == "slot":
                rows = reject(
                    rows, bad_cell(pl.coalesce(said) == NO_SLOT, "title", "is left out by the mapping file")
                )
        return rows


def read_mapping(location: str, columns: set[str]) -> Mapping:
    """A mistake in it would misplace goods, so any is an error. `columns` are those that it may name."""
    rows = read_table(location, [_LAYOUT]).rows
    spelt = {word(column): column for column in columns} | {"color": "colour"}
    words = pl.col("kind", "column", "slot", "gender", "age_group").map_elements(word, pl.String)
    rows = rows.with_columns(words.name.suffix("_word"))

    def unknown(column: str, known: list[str], cause: str) -> pl.Expr:
        return bad_cell(~pl.col(f"{column}_word").is_in(known), column, cause)

    is_column = pl.col("kind_word") == "column"
    rows = reject(
        rows,
        *(reason(pl.col(name).is_null(), f"{name} is blank") for name in _LAYOUT.required),
        unknown("kind", ["column", *KINDS], f"is not one of column, {', '.join(KINDS)}"),
        unknown("column", list(spelt), f"is not one of {', '.join(sorted(columns))}"),
        unknown("slot", [*SLOT_WORDS, NO_SLOT], f"is not one of {', '.join(SLOTS)}, {NO_SLOT}"),
        unknown("gender", list(GENDERS), "is not men, women, boys, girls or unisex"),
        unknown("age_group", list(AGE_GROUPS), "is not adults or kids"),
        reason(is_column & pl.col("column").is_null(), "column is blank: give boxrec's name for it"),
        reason(
            is_column & ~pl.col("column_word").is_first_distinct(), 'column "{}" is named twice', "column"
        ),
        reason(~is_column & pl.all_horizontal(pl.col(FIELDS).is_null()), f"sets none of {', '.join(FIELDS)}"),
    )
    refuse_problems(location, rows)
    return Mapping(
        {
            spelt[column]: (name,)
            for column, name in rows.filter(is_column)["column_word", "name"].iter_rows()
        },
        rows.filter(~is_column).select(
            *("name", "gender", "occasion"),
            kind="kind_word",
            slot=pl.col("slot_word").replace(SLOT_WORDS),
            age_group=pl.coalesce(
                "age_group", pl.when(pl.col("gender_word").is_in(KIDS)).then(pl.lit("kids"))
            ),
        ),
    )


def _said(rows: pl.DataFrame, kind: str, rules: pl.DataFrame, name: str) -> list[pl.Series]:
    """For each column that the kind looks at, what the last rule that fits each row says."""
    rules = rules.filter(kind=kind)
    if rules.is_empty():
        return []
    position = {text: at for at, text in enumerate(rules.select(slug(pl.col("name")).fill_null("-"))["name"])}

    def last_rule(cells: pl.Expr) -> pl.Expr:
        if kind == "title":
            spaced = "-" + slug(cells) + "-"
            entries = spaced.str.extract_many([f"-{text}-" for text in position], overlapping=True)
        else:  # the whole cell, each entry of a list, and each level of a path
            entries = pl.concat_list(cells, *(cells.str.extract_all(part) for part in _PARTS[kind]))
        found = entries.list.eval(slug(pl.element()).replace_strict(position, default=None))
        return found.list.max().replace_strict(range(rules.height), rules[name], default=None)

    return [once_each(rows[column], last_rule(pl.col(column))) for column in _LOOKS_AT[kind]]
