"""Items and their variants."""

from typing import Literal

from msgspec import Struct

from boxrec.shared.money import to_amount
from boxrec.shared.slots import Slot

Gender = Literal["men", "women"]
AgeGroup = Literal["adults", "kids"]


class Variant(Struct, frozen=True, gc=False):
    size: str | None
    price: int  # minor units
    stock: int | None = None  # None where the shop does not count it
    id: str = ""  # the shop's own, for its cart
    sku: str = ""

    @property
    def in_stock(self) -> bool:
        return self.stock is None or self.stock > 0


class Item(Struct, frozen=True, gc=False):
    """One garment in one colour."""

    id: str
    slot: Slot
    title: str
    image: str  # as the catalogue wrote it: a path relative to the file, or a URL
    variants: tuple[Variant, ...]
    style: str  # shared by colourways; the item's id where the catalogue gives none
    category: str = ""
    description: str = ""
    colour: str = ""
    brand: str = ""
    tags: tuple[str, ...] = ()
    season: str = ""
    occasions: tuple[str, ...] = ()  # in lower case; none suits any
    gender: Gender | None = None  # None suits any
    age_group: AgeGroup | None = None  # None suits any
    url: str = ""
    product: str = ""  # the shop's own id of the product, which its colourways may share
    photos: tuple[str, ...] = ()  # its others, one of which may show it more plainly than `image`

    @property
    def in_stock(self) -> bool:
        return any(variant.in_stock for variant in self.variants)

    @property
    def text(self) -> str:
        """The words that a model reads. Changing them has the item scored again."""
        return " ".join(filter(None, (self.category, self.title, self.colour, self.description)))


class ItemView(Struct, frozen=True, gc=False):
    """An item as answers and reports show it."""

    id: str
    slot: Slot
    category: str
    title: str
    price: int | float
    image: str
    in_stock: bool
    sizes: list[str]
    style_id: str
    colour: str
    brand: str
    occasions: tuple[str, ...]
    gender: Gender | None
    age_group: AgeGroup | None
    url: str
    thumbnail: str | None = None


def view(item: Item, currency: str | None, thumbnail: str | None = None) -> ItemView:
    """The price shown is that of the cheapest size in stock."""
    available = [variant for variant in item.variants if variant.in_stock]
    return ItemView(
        id=item.id,
        slot=item.slot,
        category=item.category,
        title=item.title,
        price=to_amount(min(variant.price for variant in available or item.variants), currency),
        image=item.image,
        in_stock=bool(available),
        sizes=[variant.size for variant in available if variant.size],
        style_id=item.style,
        colour=item.colour,
        brand=item.brand,
        occasions=item.occasions,
        gender=item.gender,
        age_group=item.age_group,
        url=item.url,
        thumbnail=thumbnail,
    )
