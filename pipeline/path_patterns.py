"""Matching paths against the settings' patterns, which are those of .gitignore."""

from collections.abc import Collection

import pathspec

from doxtrend.pipeline.settings import Scope


def matching(patterns: list[str], paths: Collection[str]) -> set[str]:
    return (
        set(pathspec.GitIgnoreSpec.from_lines(patterns).match_files(paths)) if patterns else set()
    )


def within_scope(scope: Scope, paths: Collection[str]) -> set[str]:
    included = matching(scope.include, paths) if scope.include else set(paths)
    return included - matching(scope.exclude, included)
