"""The answer to a request."""

from msgspec import Struct

from boxrec.shared.items import AgeGroup, Gender, ItemView


class Outfit(Struct, frozen=True, gc=False):
    items: list[str]
    score: float  # of its weakest pair


class Note(Struct, frozen=True, gc=False):
    code: str
    message: str


class Box(Struct, frozen=True, omit_defaults=True):
    box_id: str
    snapshot: str
    gender: Gender
    age_group: AgeGroup
    items: list[ItemView]
    outfits: list[Outfit]  # every one that the items make, best first
    total: int | float
    currency: str | None
    optimal: bool  # proven: no box from the pool makes more outfits
    notes: list[Note]
    pool: list[str] | None = None  # with `explain`
