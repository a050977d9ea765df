"""A shopper's request, as HTTP, Python and the command line all take it."""

import re
from codecs import BOM_UTF8
from collections.abc import Mapping
from typing import Annotated, Any, Literal, get_args

import msgspec
from msgspec import Meta, Struct

from boxrec.shared.errors import BoxrecError
from boxrec.shared.items import AgeGroup, Gender, Slot

MOST_BYTES = 256_000
MOST_LIKED = 50
MOST_EXCLUDED = 1000
MOST_ITEMS = 50

Amount = Annotated[float, Meta(ge=0, le=1e13)]
Text = Annotated[str, Meta(max_length=300)]
Method = Literal["best", "paper"]


class RequestError(BoxrecError):
    def __init__(self, code: str, message: str, field: str | None = None) -> None:
        super().__init__(f"{field}: {message}" if field else message)
        self.code = code
        self.field = field


class BoxRequest(Struct, frozen=True, forbid_unknown_fields=True, gc=False):
    """Only `budget` is required. A price range includes its lower end and excludes its upper end."""

    budget: Annotated[float, Meta(gt=0, le=1e13)]
    occasion: Text | None = None
    gender: Gender | None = None
    age_group: AgeGroup | None = None
    liked: Annotated[tuple[Text, ...], Meta(max_length=MOST_LIKED)] = ()
    exclude: Annotated[tuple[Text, ...], Meta(max_length=MOST_EXCLUDED)] = ()
    price_ranges: dict[Slot, tuple[Amount, Amount]] = {}
    max_items: Annotated[int, Meta(ge=1, le=MOST_ITEMS)] = 16
    method: Method = "best"
    variety: bool = True
    explain: bool = False


_decoder = msgspec.json.Decoder(BoxRequest)


def parse_request(source: bytes | Mapping[str, Any]) -> BoxRequest:
    if isinstance(source, bytes) and len(source) > MOST_BYTES:
        raise RequestError("too_large", f"a request has at most {MOST_BYTES:,} bytes")
    try:
        if isinstance(source, bytes):
            request = _decoder.decode(source.removeprefix(BOM_UTF8))
        else:
            request = msgspec.convert(source, BoxRequest)
    except msgspec.ValidationError as error:
        raise _explained(str(error)) from None
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise RequestError("invalid_json", f"the request is not valid JSON: {error}") from None
    for slot, (low, high) in request.price_ranges.items():
        if low >= high:
            raise RequestError(
                "invalid_field", f"the range for {slot} must end above its start", "price_ranges"
            )
    return request


def _explained(message: str) -> RequestError:
    if named := re.fullmatch(r"Object (contains unknown|missing required) field `(.*)`", message, re.DOTALL):
        if named[1] == "missing required":
            return RequestError("missing_field", "this field is required", named[2])
        fields = ", ".join(BoxRequest.__struct_fields__)
        return RequestError("unknown_field", f"there is no such field; the fields are {fields}", named[2])
    if located := re.fullmatch(r"(.*) - at (?:`key` in )?`\$\.(\w+).*`", message, re.DOTALL):
        choices = _CHOICES.get(located[2]) if "enum" in located[1] else None
        return RequestError(
            "invalid_field", located[1] + (f"; choose from {choices}" if choices else ""), located[2]
        )
    return RequestError("invalid_request", message)


_CHOICES = {
    name: ", ".join(get_args(choices))
    for name, choices in {
        "gender": Gender,
        "age_group": AgeGroup,
        "method": Method,
        "price_ranges": Slot,
    }.items()
}
