"""Which names are versions, and their order."""

import re
from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from doxtrend.pipeline.config.settings import ProjectSettings

# The first that fits wins, so that digits in a prefix (libxml2-2.9) are not the version.
_NUMBERS = (
    re.compile(r"(?<![a-z0-9])(?:v|r)?(\d+(?:[._]\d+)+)"),
    re.compile(r"(\d+(?:\.\d+)+)"),
    re.compile(r"(?<![a-z0-9])(?:v|r|rel|release|version)?(\d+(?:-\d+)*)(?![a-z]*\d*[a-f]{2})"),
)
_MOVING = re.compile(r"^(?:pr|pull)\b|\d\.x\b|\blatest\b")
_BRANCH = re.compile(
    r"(?:fix|bugfix|hotfix|bug|issue|feat|feature|mr|ticket|task|wip|test|preview|dependabot)"
    r"(?![a-z])"
)
_COMMIT = re.compile(r"(?!(?:19|20)\d{6,12}$)(?:sha-|commit-|g)?[0-9a-f]{7,64}")
_COPY = re.compile(
    r"(?<![a-z])(?:bak|backups?|old|orig|copy|tmp|temp|save|saved|broken|partial|part|new)"
    r"(?![a-z])(?![-_ ][a-z]+[-_ ]v?\d)|~$|\(\d+\)$"
)
# From the earliest stage to the latest.
_PRERELEASE = re.compile(
    r"(dev|snapshot|nightly)|(ea\b|ea(?=\d)|alpha|a(?=\d))|(beta|b(?=\d))|(m(?=\d)|milestone)"
    r"|(pre)|(rc|cr(?![a-z]))"
)
_ANCESTOR = re.compile(r"(?:~\d{1,9}|\^\d?)+$")  # In git, v2.0~5 is five commits before v2.0.
_STAGES = 9
_LETTER_STAGES = {"a": "alpha", "b": "beta"}

VersionKey = tuple[int, tuple[int, ...], int, tuple[tuple[int, str], ...], str]


def is_version(name: str) -> bool:
    lowered = name.lower()
    return (
        _find_number(name) is not None
        and not _MOVING.search(lowered)
        and not _COPY.search(lowered)
        and not _names_work_in_progress(lowered)
    )


def is_odd_among(name: str, siblings: Collection[str]) -> bool:
    """Tells whether a name is a branch among versions, as redesign-2 is beside 1.3 and 1.4."""
    prefix = _prefix(name)
    if _is_dotted(name) or prefix in ("", "v", "r", "rel", "release", "version"):
        return False
    dotted = {_prefix(other) for other in siblings if _is_dotted(other) and is_version(other)}
    return bool(dotted) and prefix not in dotted


@lru_cache(maxsize=2**14)
def version_key(name: str, *, has_patch_letters: bool = False) -> VersionKey:
    """Sorts 1.9 < 1.10, 2.0-rc1 < 2.0 < 2.0.1, backups first, and names without a version last."""
    match = _find_number(name)
    if match is None or _names_work_in_progress(name.lower()):
        return 1, (), 0, _natural(name), name
    group = -1 if _COPY.search(name.lower()) else 0
    numbers = [int(part) for part in re.split(r"[._-]", match[1])]
    suffix = _suffix(name)
    # 2.0b is a beta. In 1.1.1b and 9b, as in any series that reaches c, the letter is a patch.
    if not has_patch_letters and (len(numbers) == 2 or (len(numbers) > 2 and numbers[-1] == 0)):
        suffix = _LETTER_STAGES.get(suffix, suffix)
    while numbers and numbers[-1] == 0:
        numbers.pop()
    if early := _PRERELEASE.match(suffix):
        stage = (early.lastindex or 0) - _STAGES
        return group, tuple(numbers), stage, _natural(suffix[early.end() :]), name
    return group, tuple(numbers), 0, _natural(suffix), name


def in_order(names: Iterable[str], project: "ProjectSettings") -> list[str]:
    def position(name: str) -> int:
        fits = (n for n, pattern in enumerate(project.releases) if _fits(name, pattern))
        return next(fits, len(project.releases))

    names = list(names)
    has_patch_letters = any(re.fullmatch("[c-z]", _suffix(name)) for name in names)

    def age(name: str) -> tuple[VersionKey, int, str]:
        base = _ANCESTOR.sub("", name)
        steps = name.removeprefix(base)
        commits_before = sum(map(int, re.findall(r"~(\d+)", steps))) + steps.count("^")
        return version_key(base, has_patch_letters=has_patch_letters), -commits_before, name

    ordered = sorted(names, key=age)
    return sorted(ordered, key=position) if project.order == "listed" else ordered


def is_taken(name: str, project: "ProjectSettings") -> bool:
    """Whether the settings let this release into the warehouse."""
    if name in project.skip:
        return False
    if not project.releases or any(source.release == name for source in project.sources):
        return True
    return any(_fits(name, pattern) for pattern in project.releases)


def _fits(name: str, pattern: str) -> bool:
    return name == pattern or fnmatchcase(name, pattern)


@lru_cache(maxsize=2**14)
def _find_number(name: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.search(name.lower()) for pattern in _NUMBERS)), None)


def _names_work_in_progress(lowered: str) -> bool:
    return bool(_COMMIT.fullmatch(lowered) or _BRANCH.match(lowered))


def _is_dotted(name: str) -> bool:
    match = _find_number(name)
    return bool(match and re.search("[._]", match[1]))


def _prefix(name: str) -> str:
    match = _find_number(name)
    return name.lower()[: match.start(1)].rstrip("._- ") if match else name


def _suffix(name: str) -> str:
    match = _find_number(name)
    return name.lower()[match.end() :].lstrip("._-~ ") if match else ""


def _natural(text: str) -> tuple[tuple[int, str], ...]:
    parts = re.findall(r"\d+|[^\W\d_]+", text)
    return tuple((int(part), "") if part.isdecimal() else (-1, part) for part in parts)
