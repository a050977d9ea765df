"""A storefront's requests, as HTTP, Python and the command line all take them."""

import re
from codecs import BOM_UTF8
from collections.abc import Mapping
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin, get_type_hints

import msgspec
from msgspec import Meta, Struct

from boxrec.shared.errors import BoxrecError
from boxrec.shared.items import AgeGroup, Gender
from boxrec.shared.slots import Slot

MOST_BYTES = 256_000
MOST_LIKED = 50
MOST_OWNED = 50
MOST_EXCLUDED = 1000
MOST_ITEMS = 50
MOST_LOOKED_UP = 200
MOST_HELD = 66  # owned and in the box together, since n items can make (n / 3)³ outfits
MOST_BUNDLES = 1000
MOST_LAYERS = 3  # of each slot that a box must hold

Amount = Annotated[float, Meta(ge=0, le=1e13)]
Budget = Annotated[float, Meta(gt=0, le=1e13)]
Count = Annotated[int, Meta(ge=0, le=MOST_ITEMS)]
Text = Annotated[str, Meta(max_length=300)]
Ids = Annotated[tuple[Text, ...], Meta(max_length=MOST_ITEMS)]
Words = Annotated[tuple[Text, ...], Meta(max_length=100)]
Method = Literal["best", "paper"]
ShapeName = Literal["separates", "dress"]
Layers = Annotated[tuple[Literal["outerwear", "bag"], ...], Meta(max_length=2)]
Parsed = TypeVar("Parsed")


class RequestError(BoxrecError):
    def __init__(self, code: str, message: str, field: str | None = None) -> None:
        super().__init__(f"{field}: {message}" if field else message)
        self.code = code
        self.field = field


class Filters(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, gc=False):
    """Which items may be offered. A price range includes its lower end and excludes its upper end."""

    occasion: Text | None = None
    gender: Gender | None = None
    age_group: AgeGroup | None = None
    price_ranges: dict[Slot, tuple[Amount, Amount]] = {}
    sizes: dict[Slot, Annotated[tuple[Text, ...], Meta(max_length=10)]] = {}
    exclude: Annotated[tuple[Text, ...], Meta(max_length=MOST_EXCLUDED)] = ()
    exclude_brands: Words = ()
    exclude_categories: Words = ()
    exclude_colours: Words = ()

    def __post_init__(self) -> None:
        for slot, (low, high) in self.price_ranges.items():
            if low >= high:
                raise RequestError(
                    "invalid_field", f"the range for {slot} must end above its start", "price_ranges"
                )


class Personal(Filters, frozen=True, kw_only=True):
    """Over HTTP, a `shopper` needs the `signature` that the shop's backend made for it, or the admin key."""

    shopper: Text | None = None
    signature: Text | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        one_name(self.shopper, getattr(self, "visitor", None))


class Terms(Personal, frozen=True, kw_only=True):
    """What a shopper wants of a box, and of any change to one."""

    liked: Annotated[tuple[Text, ...], Meta(max_length=MOST_LIKED)] = ()
    owned: Annotated[tuple[Text, ...], Meta(max_length=MOST_OWNED)] = ()
    include: Ids = ()
    counts: dict[Slot, tuple[Count, Count]] = {}
    max_items: Annotated[int, Meta(ge=1, le=MOST_ITEMS)] = 16
    shapes: Annotated[tuple[ShapeName, ...], Meta(min_length=1, max_length=2)] | None = None
    layers: Layers | None = None
    variety: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        for slot, (least, most) in self.counts.items():
            if least > most:
                raise RequestError("invalid_field", f"the least for {slot} is above its most", "counts")
            if slot in ("outerwear", "bag") and least > MOST_LAYERS:
                raise RequestError("invalid_field", f"the least for {slot} is over {MOST_LAYERS}", "counts")
        size = max(self.max_items, len(self.include) + len(getattr(self, "items", ())))
        if len(self.owned) + size > MOST_HELD:
            message = (
                f"a box and the owned items come to at most {MOST_HELD}, not {size} and {len(self.owned)}"
            )
            raise RequestError("invalid_field", message, "owned" if self.owned else "include")


class BoxRequest(Terms, frozen=True):
    """Only `budget` is required."""

    budget: Budget
    method: Method = "best"
    alternatives: Annotated[int, Meta(ge=0, le=3)] = 0
    explain: bool = False
    visitor: Text | None = None  # for the shop's records: it changes no answer

    def __post_init__(self) -> None:
        super().__post_init__()
        for field in ("counts", "shapes", "layers", "alternatives") if self.method == "paper" else ():
            if getattr(self, field) not in (None, 0, {}, (), ("separates",)):
                raise RequestError("invalid_field", 'only the method "best" takes this', field)


class SwapRequest(Terms, frozen=True):
    """A box's request, with the box's `items` and the one of them to replace."""

    budget: Budget
    items: Ids
    swap: Text
    count: Annotated[int, Meta(ge=1, le=50)] = 8
    explain: bool = False
    visitor: Text | None = None  # for the shop's records: it changes no answer


class AdditionsRequest(Terms, frozen=True):
    """A box's request, with the box's `items`. A `budget` covers them and one more."""

    items: Ids = ()
    budget: Budget | None = None
    count: Annotated[int, Meta(ge=1, le=50)] = 8


class LookRequest(Personal, frozen=True):
    """Only `item` is required. It may be sold out."""

    item: Text
    count: Annotated[int, Meta(ge=1, le=10)] = 3
    layers: Layers = ()
    visitor: Text | None = None  # for the shop's records: it changes no answer


class SimilarRequest(Filters, frozen=True):
    """Only `item` is required. It may be sold out."""

    item: Text
    count: Annotated[int, Meta(ge=1, le=50)] = 12


class BrowseRequest(Filters, frozen=True):
    """Only `slot` is required."""

    slot: Slot
    category: Text | None = None
    count: Annotated[int, Meta(ge=1, le=100)] = 24
    offset: Annotated[int, Meta(ge=0, le=10**9)] = 0


class VariedRequest(Filters, frozen=True):
    """Only `slot` is required. For more, send the ids that have been `seen`."""

    slot: Slot
    seen: Annotated[tuple[Text, ...], Meta(max_length=MOST_EXCLUDED)] = ()
    count: Annotated[int, Meta(ge=1, le=24)] = 8


class LookupRequest(Struct, frozen=True, forbid_unknown_fields=True, gc=False):
    items: Annotated[tuple[Text, ...], Meta(max_length=MOST_LOOKED_UP)]


class OverviewRequest(Struct, frozen=True, forbid_unknown_fields=True, gc=False):
    gender: Gender | None = None
    age_group: AgeGroup | None = None
    occasion: Text | None = None


class Bundle(Struct, frozen=True, forbid_unknown_fields=True, gc=False):
    id: Text
    items: Annotated[tuple[Text, ...], Meta(min_length=1, max_length=MOST_ITEMS)]


class CuratedRequest(Struct, frozen=True, forbid_unknown_fields=True, gc=False):
    """The shop's own bundles, and a `shopper`, or `liked` items, or both."""

    bundles: Annotated[tuple[Bundle, ...], Meta(max_length=MOST_BUNDLES)]
    liked: Annotated[tuple[Text, ...], Meta(max_length=MOST_LIKED)] = ()
    shopper: Text | None = None
    signature: Text | None = None


def one_name(shopper: str | None, visitor: str | None, field: str = "visitor") -> str | None:
    """Under which events are kept. With two, deleting one would leave the other's."""
    if shopper and visitor and shopper != visitor:
        raise RequestError("invalid_field", "leave this out, since shopper takes its place", field)
    return shopper or visitor


def parse_request(source: bytes | Mapping[str, Any], kind: type[Parsed]) -> Parsed:
    """`kind` is any type that msgspec reads."""
    if isinstance(source, bytes) and len(source) > MOST_BYTES:
        raise RequestError("too_large", f"a request has at most {MOST_BYTES:,} bytes")
    try:
        if isinstance(source, bytes):
            return msgspec.json.decode(source.removeprefix(BOM_UTF8), type=kind)
        return msgspec.convert(source, kind)
    except msgspec.ValidationError as error:
        raise _explained(str(error), kind) from None
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise RequestError("invalid_json", f"the request is not valid JSON: {error}") from None


def _explained(error: str, kind: Any) -> RequestError:
    located = re.fullmatch(r"(.*) - at (?:`key` in )?`\$\.?(.*)`", error, re.DOTALL)
    message, path = located.groups() if located else (error, "")
    path = path.partition("[...]")[0]  # msgspec does not say which key
    fields = get_type_hints(kind) if hasattr(kind, "__struct_fields__") else {}
    if named := re.fullmatch(r"Object (contains unknown|missing required) field `(.*)`", message, re.DOTALL):
        field = f"{path}.{named[2]}" if path else named[2]
        if named[1] == "missing required":
            return RequestError("missing_field", "this field is required", field)
        known = f"; the fields are {', '.join(fields)}" if fields and not path else ""
        return RequestError("unknown_field", f"there is no such field{known}", field)
    if not path:
        return RequestError("invalid_request", message)
    field = re.sub(r"(\[\d+\])+$", "", path) or path
    if "enum" in message and (choices := _choices(fields.get(field))):
        message += f"; choose from {', '.join(choices)}"
    return RequestError("invalid_field", message, field)


def _choices(hint: Any) -> list[str]:
    if get_origin(hint) is Literal:
        return list(get_args(hint))
    return [choice for part in get_args(hint) for choice in _choices(part)]
