"""The stored tables that tell how each unit is compiled in each of its targets."""

import re
from collections import defaultdict

import polars as pl

from doxtrend.pipeline.ingest.source.edges import Edges
from doxtrend.pipeline.ingest.source.files import CodeFiles
from doxtrend.pipeline.ingest.source.walking import Walked, Walks
from doxtrend.pipeline.ingest.source.weights import Weights
from doxtrend.pipeline.model.release import table_of
from doxtrend.pipeline.system.digests import digest

_OF_THE_LANGUAGE = re.compile(r"-std.*|-f(?:no-)?(?:exceptions|rtti)|-m.*|--target.*")


def unit_tables(
    walks: Walks, edges: Edges, files: CodeFiles, weights: Weights
) -> dict[str, pl.DataFrame]:
    targets: dict[str, dict[str, list[Walked]]] = defaultdict(lambda: defaultdict(list))
    for walked in walks.of_units:
        targets[walked.unit.file.path][walked.unit.target].append(walked)
    rows, untaken, precompiled = [], [], []
    compilations = {p: [w for some in own.values() for w in some] for p, own in targets.items()}
    repeated = [every for every in compilations.values() if len(every) > 1]
    read = {file.path for every in repeated for file in every[0].walk.entered}
    mentions = files.mentions(read, set[str]().union(*map(_differing_macros, repeated)))
    for path, by_target in sorted(targets.items()):
        every = compilations[path]
        apart = sorted(by_target.items()) if len(by_target) > 1 else []
        for target, some in [(None, every), *apart]:
            untaken += [(path, target, *edge) for edge in sorted(edges.untaken_by(some))]
        is_same_code = _is_same_code(every, mentions) if len(every) > 1 else None
        for target, (first, *others) in sorted(by_target.items()):
            unit = first.unit
            rows.append(
                (path, target, 1 + len(others), weights.name_of(unit.libraries), is_same_code)
            )
            for link in first.walk.taken if unit.precompiled else ():
                if link.include.line is None and link.found.file is unit.precompiled:
                    precompiled.append((path, target, *edges.described(link)[1:3]))
    return {
        "unit_targets": table_of("unit_targets", rows),
        "untaken_includes": table_of("untaken_includes", untaken),
        "precompiled_headers": table_of("precompiled_headers", precompiled),
    }


def _differing_macros(compilations: list[Walked]) -> set[str]:
    macros = [dict(one.unit.options.macros) for one in compilations]
    return {name for some in macros for name in some if len({m.get(name) for m in macros}) > 1}


def _is_same_code(compilations: list[Walked], mentions: dict[str, set[str]]) -> bool:
    """Whether they read the same files, and differ in no macro that any of those mentions."""
    first, differing = compilations[0], _differing_macros(compilations)
    if len(set(map(_what_it_reads, compilations))) > 1:
        return False
    libraries = [one.unit.libraries for one in compilations if one.unit.libraries]
    for one in libraries:
        testers = (one.testers.get(name, 0) for name in differing)
        if any(bits & one.bits.get(name, 0) for bits in testers for name in first.walk.externals):
            return False
    return all(differing.isdisjoint(mentions.get(file.path, ())) for file in first.walk.entered)


def _what_it_reads(walked: Walked) -> str:
    """A precompiled header of each target's own makes no difference to the code."""
    options, links = walked.unit.options, walked.walk.taken
    own = (one for one in links if one.include.line and one.includer is not walked.unit.precompiled)
    edges = {
        (one.includer.path, one.found.file.path if one.found.file else "", one.header)
        for one in own
    }
    flags = list(filter(_OF_THE_LANGUAGE.fullmatch, options.switches))
    return digest(options.is_cpp, options.program, flags, sorted(edges))
