"""Matching paths: against the settings' patterns, as in .gitignore, and against a checkout's."""

from collections import Counter
from collections.abc import Collection, Iterable

import pathspec
from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from doxtrend.pipeline.config.settings import Scope
from doxtrend.pipeline.model.languages import file_name
from doxtrend.pipeline.system.collecting import grouped


def matching(patterns: list[str], paths: Collection[str]) -> set[str]:
    return (
        set(pathspec.GitIgnoreSpec.from_lines(patterns).match_files(paths)) if patterns else set()
    )


def within_scope(scope: Scope, paths: Collection[str]) -> set[str]:
    included = matching(scope.include, paths) if scope.include else set(paths)
    return included - matching(scope.exclude, included)


def alignment(paths: Collection[str], in_checkout: Collection[str]) -> tuple[str, str] | None:
    """What to drop from the start of documented paths, and what to add, to get a checkout's.

    Doxygen may have shown them from a folder above or below the checkout's top.
    """
    by_name = grouped((file_name(other), other) for other in in_checkout)
    votes: Counter[tuple[str, str]] = Counter()
    for path in paths:
        for other in by_name[file_name(path)]:
            if f"/{other}".endswith(f"/{path}"):
                votes["", other.removesuffix(path)] += 1
            elif path.endswith(f"/{other}"):
                votes[path.removesuffix(other), ""] += 1
    return min(votes, key=lambda change: (-votes[change], len("".join(change))), default=None)


def covering(paths: Iterable[str], others: Iterable[str]) -> list[str]:
    """Returns few patterns that match the paths, and none of the others."""

    def folders_of(path: str) -> list[str]:
        return [path[: end + 1] for end, letter in enumerate(path) if letter == "/"]

    shared = {folder for path in others for folder in folders_of(path)}
    tops = {next((f for f in folders_of(path) if f not in shared), path) for path in paths}
    return [f"/{GitIgnoreSpecPattern.escape(top)}" for top in sorted(tops)]
