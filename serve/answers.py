"""The answers to a storefront's requests."""

from typing import Any

from msgspec import Struct

from boxrec.shared.items import AgeGroup, Gender, ItemView
from boxrec.shared.slots import Slot


class CartVariant(Struct, frozen=True, gc=False):
    """The size to put in the cart, with the shop's own ids where the catalogue gave them."""

    size: str | None
    id: str
    sku: str


class Offer(ItemView, frozen=True, kw_only=True):
    """An item, and why it is offered."""

    variant: CartVariant | None  # None while there are several sizes to choose from
    near: str | None  # the nearest liked item of its category
    distance: float | None  # from that, between 0 and 2
    outfits: list[int]  # those that it is in, by their place in the answer's `outfits`


class Outfit(Struct, frozen=True, gc=False):
    items: list[str]
    score: float  # of its weakest pair
    weakest: tuple[str, str]
    layers: tuple[str, ...]  # outerwear and a bag that match all the items, and each other


class Note(Struct, frozen=True, gc=False):
    code: str
    message: str


class Addition(Struct, frozen=True, gc=False):
    item: Offer
    adds: int  # outfits; a layer adds none
    covers: int  # the outfits that a layer goes over


class Box(Struct, frozen=True, omit_defaults=True):
    box_id: str
    snapshot: str
    gender: Gender
    age_group: AgeGroup
    items: list[Offer]  # to buy
    owned: list[Offer]
    outfits: list[Outfit]  # every one that those make, best first
    total: int | float
    cost_per_outfit: int | float | None
    currency: str | None
    optimal: bool  # proven: no box from the pool makes more outfits
    notes: list[Note]
    retry: dict[str, Any] | None = None  # for an empty box, the fields to change to get one
    pool: list[str] | None = None  # with `explain`
    alternatives: "list[Box] | None" = None
    replacements: list[Addition] | None = None  # after a swap, best first


class Additions(Struct, frozen=True):
    snapshot: str
    outfits: int  # that the box makes as it is
    additions: list[Addition]  # best first
    currency: str | None


class Looks(Struct, frozen=True):
    box_id: str
    snapshot: str
    item: Offer
    items: list[Offer]  # the others in the looks
    outfits: list[Outfit]
    currency: str | None
    notes: list[Note]


class Listing(Struct, frozen=True):
    snapshot: str
    items: list[Offer]
    found: int  # how many items the filters allow
    currency: str | None


class PricedVariant(CartVariant, frozen=True):
    price: int | float


class Product(ItemView, frozen=True, kw_only=True):
    variants: list[PricedVariant]  # those in stock


class Products(Struct, frozen=True):
    snapshot: str
    items: list[Product]
    unknown: list[str]
    currency: str | None


class AudienceView(Struct, frozen=True):
    gender: Gender
    age_group: AgeGroup


class SlotView(Struct, frozen=True):
    slot: Slot
    items: int  # for sale
    sizes: list[str]  # in stock, from small to large
    price_steps: list[int | float]  # round prices that cut the items into up to four ranges


class BudgetRange(Struct, frozen=True):
    least: int | float
    usual: int | float
    most: int | float
    step: int | float


class Overview(Struct, frozen=True):
    snapshot: str
    currency: str | None
    audiences: list[AudienceView]  # largest first
    gender: Gender  # of the audience that the rest is about
    age_group: AgeGroup
    occasions: list[str]  # commonest first
    slots: list[SlotView]
    budget: BudgetRange | None  # None where some slot of every shape has nothing for sale


class RankedBundle(Struct, frozen=True, gc=False):
    id: str
    score: float  # 0 for a bundle of average items
    unavailable: list[str]  # its items that are sold out, blocked or not in the catalogue
    disliked: list[str]  # or returned, or those of a disliked outfit that it holds
    owned: list[str]


class Ranking(Struct, frozen=True):
    snapshot: str
    bundles: list[RankedBundle]  # best first
