"""Which names are versions, and their order."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from doxtrend.pipeline.settings import Project

# The first that fits wins, so that digits in a prefix (libxml2-2.9) are not the version.
_NUMBERS = (
    re.compile(r"(?<![a-z0-9])(?:v|r)?(\d+(?:[._]\d+)+)"),
    re.compile(r"(\d+(?:\.\d+)+)"),
    re.compile(r"(?<![a-z0-9])(?:v|r|rel|release|version)?(\d+(?:-\d+)*)(?![a-z]*\d*[a-f]{2})"),
)
_ALIAS = re.compile(r"^(?:pr|pull)\b|\d\.x\b|\blatest\b")
_PRERELEASE = re.compile(r"(dev|snapshot|nightly)|(alpha|a(?=\d))|(beta|b(?=\d))|(pre)|(rc)")

VersionKey = tuple[int, tuple[int, ...], int, tuple[tuple[int, str], ...], str]


def is_version(name: str) -> bool:
    return _find_number(name) is not None and not _ALIAS.search(name.lower())


def version_key(name: str) -> VersionKey:
    """Sorts 1.9 < 1.10, 2.0-rc1 < 2.0 < 2.0.1, and names without a version last."""
    match = _find_number(name)
    if match is None:
        return 1, (), 0, _natural(name), name
    numbers = [int(part) for part in re.split(r"[._-]", match[1])]
    while numbers and numbers[-1] == 0:
        numbers.pop()
    suffix = name.lower()[match.end() :].lstrip("._-~ ")
    early = _PRERELEASE.match(suffix)
    if early:
        return 0, tuple(numbers), (early.lastindex or 0) - 9, _natural(suffix[early.end() :]), name
    return 0, tuple(numbers), 0, _natural(suffix), name


def in_order(names: Iterable[str], project: "Project") -> list[str]:
    def position(name: str) -> int:
        fits = (n for n, pattern in enumerate(project.releases) if _fits(name, pattern))
        return next(fits, len(project.releases))

    ordered = sorted(names, key=version_key)
    return sorted(ordered, key=position) if project.order == "listed" else ordered


def is_taken(name: str, project: "Project") -> bool:
    """Whether the settings let this release into the warehouse."""
    if name in project.skip:
        return False
    if not project.releases or any(source.release == name for source in project.sources):
        return True
    return any(_fits(name, pattern) for pattern in project.releases)


def _fits(name: str, pattern: str) -> bool:
    return name == pattern or fnmatchcase(name, pattern)


def _find_number(name: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.search(name.lower()) for pattern in _NUMBERS)), None)


def _natural(text: str) -> tuple[tuple[int, str], ...]:
    parts = re.findall(r"\d+|[^\W\d_]+", text)
    return tuple((int(part), "") if part.isdecimal() else (-1, part) for part in parts)
