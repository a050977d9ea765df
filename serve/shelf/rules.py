"""Merchandising rules, as a shop writes them. Ids that are not in the snapshot are passed over."""

from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct

from boxrec.serve.request import Text

MOST_NAMED = 1000

Names = Annotated[tuple[Text, ...], Meta(max_length=MOST_NAMED)]
Moment = Annotated[datetime, Meta(tz=True)]


class _Dated(
    Struct,
    frozen=True,
    kw_only=True,
    forbid_unknown_fields=True,
    omit_defaults=True,
    tag_field="action",
    tag=str.lower,
):
    start: Moment | None = None
    end: Moment | None = None


class Selection(_Dated, frozen=True, kw_only=True):
    """Every item that any of the lists names."""

    items: Names = ()
    brands: Names = ()
    tags: Names = ()
    categories: Names = ()


class Block(Selection, frozen=True, kw_only=True):
    """Never offer these."""


class Boost(Selection, frozen=True, kw_only=True):
    """Treat these as nearer to every shopper's taste, or with a negative `strength` as further."""

    strength: Annotated[float, Meta(ge=-1, le=1)] = 0.3


class Ban(_Dated, frozen=True, kw_only=True):
    """These two never match."""

    items: tuple[Text, Text]


class Force(_Dated, frozen=True, kw_only=True):
    """These two match, whatever their score."""

    items: tuple[Text, Text]


class Pin(_Dated, frozen=True, kw_only=True):
    """A stylist's look: its pairs match, and it is the first look of each of its items."""

    items: Annotated[tuple[Text, ...], Meta(min_length=2, max_length=5)]


Rule = Block | Boost | Ban | Force | Pin
