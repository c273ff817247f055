"""A stored release within the project's scope, under the paths that its neighbours use."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import polars as pl

from doxtrend.pipeline.config.path_patterns import matching
from doxtrend.pipeline.config.settings import Scope
from doxtrend.pipeline.model.languages import is_source, usual_units
from doxtrend.pipeline.model.release import PATH_COLUMNS, Release, renamed
from doxtrend.pipeline.system.errors import InputError
from doxtrend.pipeline.text.wording import abridged


class Rebase(NamedTuple):
    """Replaces the start of a path."""

    old: str = ""
    new: str = ""

    def apply(self, path: str) -> str:
        return self.new + path[len(self.old) :] if path.startswith(self.old) else path


@dataclass
class ScopedRelease:
    """`files` gains kind, is_unit and direct_external. The other tables keep their columns."""

    tables: dict[str, pl.DataFrame]
    facts: dict[str, Any]
    left_out: set[str]
    has_kept_figures: bool  # The store has its figures within this very scope, and they count.


def scoped(release: Release, scope: Scope, rebase: Rebase) -> ScopedRelease:
    stored = release.tables["files"]["path"].to_list()
    final = {path: rebase.apply(path) for path in stored}

    def matches(patterns: list[str]) -> set[str]:
        return _matching(patterns, final, release.facts)

    inside = (matches(scope.include) if scope.include else set(stored)) - matches(scope.exclude)
    if not inside:
        raise InputError(f"the settings `include` and `exclude` leave none of {abridged(stored)}")
    left_out = set(stored) - inside
    tables = _without(release.tables, left_out) if left_out else dict(release.tables)
    keeps_figures = release.facts.get("kept_figures", {}).get("scope") == scope.digest
    if keeps_figures:
        units = set(tables["kept_figures"].filter("is_unit")["path"])
    elif not scope.units:
        units = _usual_units(tables["files"], tables["includes"])
    elif not (units := matches(scope.units) & inside):
        raise InputError(f"the setting `units` matches none of {abridged(sorted(inside))}")
    tables["files"] = _described(tables["files"], tables["includes"], units)
    if rebase.old != rebase.new:
        tables = {name: renamed(table, final) for name, table in tables.items()}
        tables["files"] = tables["files"].sort("path")
    left_out.update(release.facts.get("left_out", ()))
    return ScopedRelease(tables, release.facts, left_out, keeps_figures)


def _matching(patterns: list[str], final: dict[str, str], facts: dict[str, Any]) -> set[str]:
    """Matches patterns against each path as stored, as shown, and with its stripped root."""
    matched = matching(patterns, final)
    shown = matching(patterns, final.values())
    matched |= {path for path, name in final.items() if name in shown}
    root = facts["root"] if facts["is_root_stripped"] else []
    anchored = [p for p in patterns if "/" in p.rstrip("/") and not p.startswith(("*", "!"))]
    for start in range(len(root) if anchored else 0):
        prefix = "/".join(root[start:]) + "/"
        matched |= {p.removeprefix(prefix) for p in matching(anchored, [prefix + p for p in final])}
    return matched


def _without(tables: dict[str, pl.DataFrame], left_out: set[str]) -> dict[str, pl.DataFrame]:
    """Removes the files outside the scope, and makes each include of one external."""
    outside = pl.Series(sorted(left_out)).implode()
    kept = {}
    for name, table in tables.items():
        for column in set(PATH_COLUMNS) & set(table.columns):
            table = table.filter(~pl.col(column).is_in(outside).fill_null(False))
        if "included" in table:
            key = ["includer", "included", "is_external"] if name == "includes" else table.columns
            is_external = pl.col("is_external") | pl.col("included").is_in(outside)
            table = table.with_columns(is_external).unique(key, keep="first", maintain_order=True)
        kept[name] = table
    leaves = pl.col("reach").list.eval(pl.element().is_in(outside)).list.any()
    return kept | {"own_graphs": kept["own_graphs"].filter(~leaves)}


def _usual_units(files: pl.DataFrame, includes: pl.DataFrame) -> set[str]:
    if built := set(files.filter("is_unit")["path"]):
        return built
    inner = includes.filter(~pl.col("is_external")).select("includer", "included")
    paths = files["path"].to_list()
    sources = inner.filter(pl.col("included").is_in(list(filter(is_source, paths))))
    return usual_units(paths, {b for a, b in sources.rows() if not is_source(a)})


def _described(files: pl.DataFrame, includes: pl.DataFrame, units: set[str]) -> pl.DataFrame:
    named = includes.filter("is_external").group_by(path="includer").len("named_externals")
    paths = files["path"].to_list()
    return files.join(named, on="path", how="left", maintain_order="left").with_columns(
        kind=pl.Series(["source" if is_source(path) else "header" for path in paths]),
        is_unit=pl.Series([path in units for path in paths]),
        direct_external=pl.col("named_externals").fill_null(0) + pl.col("unnamed_externals"),
    )
