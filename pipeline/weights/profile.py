"""A profile: the system code behind each external, in parts that externals share."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from pydantic import BaseModel, ValidationError

from doxtrend.pipeline.model.graph import Flags, Integers
from doxtrend.pipeline.system.digests import digest
from doxtrend.pipeline.system.errors import DoxtrendError

SHIPPED = Path(__file__).with_name("standard.json")

_ROWS_AT_ONCE = 4096


class Language(BaseModel):
    """A part is all the lines that exactly the same externals bring in."""

    parts: list[int]  # Each number is the bytes of one part.
    externals: dict[str, str]  # For each, a bit for each of its parts, in hexadecimal.

    @cached_property
    def identity(self) -> str:
        return digest(self.parts, self.externals)


class Profile(BaseModel):
    compiler: str
    languages: dict[str, Language]

    def knows(self, name: str) -> bool:
        return any(name in language.externals for language in self.languages.values())


def with_own_weights(profile: Profile, weights: Iterable[tuple[str, str]]) -> Profile:
    """Adds the rows of a release's table `weights`. Each set of flags is a language of its own."""
    own = {name: Language.model_validate_json(text) for name, text in weights}
    return profile.model_copy(update={"languages": profile.languages | own})


@cache
def load_profile(own: str | None) -> Profile:
    """Loads a project's own profile from its text, or else the shipped one."""
    try:
        return Profile.model_validate_json(own or SHIPPED.read_bytes())
    except ValidationError:
        raise DoxtrendError(
            "the project's profile in store/profiles is damaged. Run `doxtrend calibrate` again"
        ) from None


class Scale:
    """Weighs sets of externals. A set is a number, with a bit for each of the given names."""

    def __init__(self, profile: Profile, language: str, names: Sequence[str]) -> None:
        known = profile.languages.get(language) or Language(parts=[], externals={})
        self._width, self.identity = len(names), known.identity
        sets = [int(known.externals.get(name, "0"), 16) for name in names]
        brings = as_rows(sets, len(known.parts))
        # Parts that none of these names tell apart are one part here.
        _, firsts, part_of = np.unique(
            np.packbits(brings, axis=0).T, axis=0, return_index=True, return_inverse=True
        )
        self._brings = brings[:, firsts].astype(np.float32)
        self.sizes = np.bincount(part_of.ravel(), known.parts, len(firsts)).astype(np.float64)
        self._known: dict[int, int] = {0: 0}

    def weigh(self, sets: Sequence[int]) -> Integers:
        new = list(set(sets).difference(self._known))
        for start in range(0, len(new), _ROWS_AT_ONCE):
            rows = new[start : start + _ROWS_AT_ONCE]
            weights = (self.parts_of(rows) @ self.sizes).astype(int).tolist()
            self._known.update(zip(rows, weights, strict=True))
        return np.array([self._known[one] for one in sets], dtype=np.int64)

    def parts_of(self, sets: Sequence[int]) -> Flags:
        """Returns a row for each set, which tells which of the parts in `sizes` it brings."""
        return as_rows(sets, self._width).astype(np.float32) @ self._brings > 0


def as_rows(numbers: Sequence[int], width: int) -> "np.typing.NDArray[np.uint8]":
    """Turns each number into a row of its bits, from the lowest on."""
    length = width // 8 + 1
    packed = np.frombuffer(b"".join(n.to_bytes(length, "little") for n in numbers), np.uint8)
    return np.unpackbits(packed.reshape(len(numbers), length), 1, width, "little")


def language_of(brought: Mapping[str, int], sizes: Sequence[int]) -> Language:
    """Makes a language of sizes. `brought` has a bit for each size that an external brings."""
    weights = np.array(sizes, dtype=np.int64)
    rows = as_rows(list(brought.values()), len(sizes))
    counting = (weights > 0) & rows.any(axis=0)
    columns, part_of = np.unique(rows[:, counting].T, axis=0, return_inverse=True)
    parts = np.bincount(part_of.ravel(), weights[counting], len(columns)).astype(np.int64)
    packed = np.packbits(columns.T, axis=1, bitorder="little")
    sets = (f"{int.from_bytes(row.tobytes(), 'little'):x}" for row in packed)
    return Language(parts=parts.tolist(), externals=dict(zip(brought, sets, strict=True)))
