"""Hashes that are the same in every process and release, because they are stored."""

import json
from collections.abc import Callable
from hashlib import blake2b
from typing import Any


def json_encoder(escape: Callable[[str], str], colon: str, comma: str) -> Callable[[Any], str]:
    """Give what `json.dumps(value, default=str)` does, which builds its encoder for each value."""
    options = (None, colon, comma, False, False, True)
    encode = json.encoder.c_make_encoder(None, str, escape, *options)  # type: ignore[attr-defined]
    return lambda value: "".join(encode(value, 0))


encode_for_hash = json_encoder(json.encoder.encode_basestring_ascii, ": ", ", ")


def hash_bytes(content: bytes) -> int:
    """Return 64 bits, signed as SQL's BIGINT is."""
    return int.from_bytes(blake2b(content, digest_size=8).digest(), signed=True)


def stable_hash(value: Any) -> int:
    """Hash a JSON value."""
    return hash_bytes(encode_for_hash(value).encode())
