"""The recommending operations. HTTP, Python and the command line all offer what this table lists."""

from collections.abc import Callable
from typing import Any, NamedTuple

from msgspec import Struct

from boxrec.serve.box import Box
from boxrec.serve.recommender import recommend
from boxrec.serve.request import BoxRequest
from boxrec.serve.shelf import Shelf


class Operation(NamedTuple):
    """Where the request has a `visitor`, the answer has a `box_id`, a `snapshot`, `items` and `outfits`."""

    name: str
    path: str  # for POST
    request: type[Struct]
    answer: type[Struct]
    function: Callable[[Shelf, Any], Any]  # its docstring describes the operation


OPERATIONS = (Operation("box", "/v1/boxes", BoxRequest, Box, recommend),)
