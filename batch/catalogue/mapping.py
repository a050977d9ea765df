"""The mapping file: a shop's own headings, and its own say on slots, audiences and occasions."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import polars as pl

from boxrec.batch.catalogue.garments import NO_SLOT
from boxrec.batch.catalogue.rows import bad_cell, looked_up, reason, refuse_problems, reject, slug
from boxrec.batch.catalogue.words import AGE_GROUPS, GENDERS, KIDS, SLOT_WORDS, word
from boxrec.batch.tables import Layout, at_row, read_table
from boxrec.shared.slots import SLOTS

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

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Mapping:
    location: str = ""
    headings: dict[str, tuple[str, ...]] = field(default_factory=dict)  # the shop's, by boxrec's column
    rules: pl.DataFrame = field(default_factory=pl.DataFrame)  # by `rank`, from the weakest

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
        """Of the rules that fit a row and set a field, the last of the strongest kind holds."""
        if self.rules.is_empty():
            return rows
        fitting = pl.select(
            pl.concat_list(each for kind in KINDS for each in _fitting(rows, kind, self.rules))
        ).to_series()
        for row, kind, name in self.rules.filter(~pl.col("rank").is_in(fitting.explode().implode()))[
            "row", "kind", "name"
        ].rows():
            log.warning("%s", at_row(self.location, row, f'no {kind} of the catalogue is "{name}"'))
        for name in FIELDS:
            ranks = self.rules.drop_nulls(name)["rank"].to_list()
            said = self.rules[name].gather(fitting.list.filter(pl.element().is_in(ranks)).list.max())
            rows = rows.with_columns(pl.coalesce(said, name))
            if name == "slot":
                rows = reject(
                    rows, bad_cell(pl.lit(said) == NO_SLOT, "title", "is left out by the mapping file")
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
        bad_cell(~is_column & slug(pl.col("name")).is_null(), "name", "has no letter or digit"),
    )
    refuse_problems(location, rows)
    kids = pl.when(pl.col("gender_word").is_in(KIDS)).then(pl.lit("kids"))
    rules = rows.filter(~is_column).select(
        *("row", "name", "gender", "occasion"),
        kind=pl.col("kind_word").cast(pl.Enum(KINDS)),
        slot=pl.col("slot_word").replace(SLOT_WORDS),
        age_group=pl.coalesce("age_group", kids),
    )
    named = rows.filter(is_column)["column_word", "name"].rows()
    headings: dict[str, tuple[str, ...]] = {spelt[column]: (name,) for column, name in named}
    return Mapping(location, headings, rules.sort("kind", "row").with_row_index("rank"))


def _fitting(rows: pl.DataFrame, kind: str, rules: pl.DataFrame) -> Iterator[pl.Expr]:
    """For each column that the kind looks at, the ranks of its rules that fit each row."""
    named = rules.filter(kind=kind).group_by(name=slug(pl.col("name"))).agg("rank")
    for column in _LOOKS_AT[kind] if named.height else ():
        cells = pl.col(column).fill_null("")
        if kind == "title":
            entries = ("-" + slug(cells) + "-").str.extract_many(
                list("-" + named["name"] + "-"), overlapping=True
            )
        else:  # the whole cell, each entry of a list, and each level of a path
            entries = pl.concat_list(cells, *(cells.str.extract_all(part) for part in _PARTS[kind]))
        found = rows.select(column).unique().with_columns(name=entries).explode("name")
        ranks = (
            found.with_columns(slug(pl.col("name")))
            .join(named, on="name")
            .explode("rank")
            .group_by(column)
            .agg("rank")
        )
        yield pl.lit(looked_up(rows.select(column), ranks, column)["rank"]).fill_null([])
