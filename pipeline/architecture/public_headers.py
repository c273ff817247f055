"""Which headers other people's code includes."""

import re
from collections import Counter

import polars as pl

from doxtrend.pipeline.config.path_patterns import matching
from doxtrend.pipeline.store.scope import ScopedRelease

_OF_OTHERS = re.compile(
    r"(?:^|/)(?:tests?|testing|examples?|samples?|bench\w*|fuzz\w*|docs?|third_?party|3rdparty"
    r"|external|extern|vendor|deps|contrib|tools?|copts)/",
    re.IGNORECASE,
)
_FOR_ITS_OWN_USE = re.compile(
    r"(?:^|[/_.-])(?:internal|details?|private|priv|impl|p|test\w*)[/_.-]", re.IGNORECASE
)
_SHARE_OF_A_LIBRARY = 0.5


def find_public_headers(release: ScopedRelease, patterns: list[str]) -> set[str]:
    """Returns the headers that match the patterns, or without any, guesses them."""
    files = release.tables["files"]
    headers = files.filter(kind="header")["path"].to_list()
    if patterns:
        return matching(patterns, headers)
    if len(headers) == len(files):
        return matching(["include/"], headers) or set(headers)
    own = [path for path in headers if not _OF_OTHERS.search(path.partition("include/")[0])]
    offered = [path for path in own if not _FOR_ITS_OWN_USE.search(path)]
    return (
        matching(["include/"], own)
        or _below_its_name(release, offered)
        or set(() if _is_a_program(release) else offered)
    )


def _below_its_name(release: ScopedRelease, headers: list[str]) -> set[str]:
    """Returns the headers in the folder that most includes start with, as in <catch2/...>."""
    spelled = release.tables["includes"].filter(~pl.col("is_external"))["spelled"].drop_nulls()
    starts = Counter(name.partition("/")[0] for name in spelled if "/" in name)
    for folder, count in starts.most_common(1):
        if count >= _SHARE_OF_A_LIBRARY * len(spelled):
            return {path for path in headers if f"/{folder}/" in f"/{path}"}
    return set()


def _is_a_program(release: ScopedRelease) -> bool:
    """Tells whether the project has a `main`. Without stored names, it assumes so."""
    names = release.tables["names"]
    with_main = names.filter(pl.col("names").str.contains('["main","function"', literal=True))
    return names.is_empty() or not all(map(_OF_OTHERS.search, with_main["path"]))
