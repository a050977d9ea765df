"""Recommends the box of clothes that makes the most good outfits for a budget."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from boxrec.serve.answers import Box
    from boxrec.serve.packing import Packed, pack
    from boxrec.serve.recommender import Recommender
    from boxrec.serve.request import RequestError
    from boxrec.serve.signing import sign
    from boxrec.shared.errors import BoxrecError

__all__ = ["Box", "BoxrecError", "Packed", "Recommender", "RequestError", "pack", "sign"]

# Imported on first use, so that a command or a GPU worker loads only its own half.
_HOMES = {
    "Box": "serve.answers",
    "BoxrecError": "shared.errors",
    "Packed": "serve.packing",
    "Recommender": "serve.recommender",
    "RequestError": "serve.request",
    "pack": "serve.packing",
    "sign": "serve.signing",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'boxrec' has no attribute {name!r}")
    return getattr(import_module(f"boxrec.{_HOMES[name]}"), name)
