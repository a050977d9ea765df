"""How the shop's backend vouches for a shopper's id, so that a browser may use it."""

import hmac
import os
import re
import time

from boxrec.serve.request import RequestError
from boxrec.shared.errors import BoxrecError

KEY_NAME = "BOXREC_SHOPPER_KEY"
SHORTEST_KEY = 16  # bytes. Every shopper holds a signature against which to try guesses


def shopper_key() -> bytes:
    """Empty where there is none."""
    key = os.fsencode(os.environ.get(KEY_NAME, "")).strip()
    if 0 < len(key) < SHORTEST_KEY:
        raise BoxrecError(f"{KEY_NAME} needs at least {SHORTEST_KEY} characters; try openssl rand -hex 32")
    return key


def sign(shopper: str, seconds: float = 86_400) -> str:
    """The `signature` that lets a browser send this `shopper`, for that long."""
    if not (key := shopper_key()):
        raise BoxrecError(f"set {KEY_NAME} to the key that the servers have")
    return _signature(key, shopper, str(int(time.time() + seconds)))


def verify(key: bytes, shopper: str, signature: str | None, field: str = "signature") -> None:
    if not key:
        raise RequestError("bad_signature", f"none can be checked, since the server has no {KEY_NAME}", field)
    parts = re.fullmatch(r"([0-9]{1,18})\.[0-9a-f]{64}", signature := (signature or "").lower())
    if not (parts and hmac.compare_digest(signature, _signature(key, shopper, parts[1]))):
        raise RequestError("bad_signature", "send the one that the shop made for this shopper", field)
    if int(parts[1]) < time.time():
        raise RequestError("expired_signature", "it has expired; get a new one from the shop", field)


def _signature(key: bytes, shopper: str, expiry: str) -> str:
    return f"{expiry}.{hmac.digest(key, f'{expiry}.{shopper}'.encode(), 'sha256').hex()}"
