"""Which standard header declares which name. scripts/standard_names.py writes the data."""

import json
from functools import cache
from itertools import compress
from pathlib import Path
from typing import NamedTuple

from doxtrend.pipeline.cpp.words import CPP_HEADERS

SHIPPED = Path(__file__).with_name("standard_names.json")

# What every library's header must bring, by the standard or for its base classes.
_STREAMS = "istream ostream ios streambuf iosfwd"
_IMPLIED = {
    "iostream": _STREAMS,
    "sstream": _STREAMS,
    "fstream": _STREAMS,
    "istream": "ostream ios streambuf iosfwd",
    "ostream": "ios streambuf iosfwd",
    "ios": "iosfwd",
    "stdexcept": "exception",
    "inttypes.h": "stdint.h",
    "cinttypes": "cstdint stdint.h",
    "memory.h": "string.h",
}
# Each container has these too, so that any one owner will do.
_GENERIC = "move swap begin end cbegin cend rbegin rend get size data empty erase erase_if forward"
GENERIC_FUNCTIONS = frozenset(f"std::{name}" for name in _GENERIC.split())


class StandardName(NamedTuple):
    role: str  # function, stream (which <iosfwd> declares), or other.
    owners: tuple[str, ...]  # The best to include first.
    surely_in: frozenset[str]  # The headers that bring it with g++, owners or not.
    perhaps_in: frozenset[str]  # Under some standard, or only as a declaration.


@cache
def standard_names() -> dict[str, StandardName]:
    data = json.loads(SHIPPED.read_bytes())
    headers = data["headers"].split()

    @cache
    def named(bits: str) -> frozenset[str]:
        return frozenset(compress(headers, map(int, reversed(f"{int(bits, 16):b}"))))

    return {
        name: entry
        for role, owners, surely, perhaps, names in data["groups"]
        for entry in [StandardName(role, tuple(owners.split()), named(surely), named(perhaps))]
        for name in names.split()
    }


@cache
def as_good_as(header: str) -> frozenset[str]:
    """The header, and those that stand in for it. In practice <cstdio> has all of <stdio.h>."""
    twin = {f"c{header.removesuffix('.h')}"} & CPP_HEADERS if header.endswith(".h") else set()
    return frozenset({header, *twin, *(h for h, has in _IMPLIED.items() if header in has.split())})
