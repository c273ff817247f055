"""From files to a release in memory, with no store, no warehouse and no report."""

import json
from collections import defaultdict

from doxtrend.pipeline.advice.cuts.advisor import Advisor
from doxtrend.pipeline.advice.survey import Survey
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.config.settings import ProjectSettings, Source
from doxtrend.pipeline.cpp.scan_cache import ScanCache
from doxtrend.pipeline.ingest.discovery import discover
from doxtrend.pipeline.ingest.fetching.lookup import Lookup
from doxtrend.pipeline.ingest.source.release import read_source_code
from doxtrend.pipeline.ingest.source.source_code import NamesWanted
from doxtrend.pipeline.model.graph import IncludeGraph, reach_without
from doxtrend.pipeline.store.scope import Rebase, scoped
from doxtrend.pipeline.weights.profile import load_profile
from tests.support.harness import SEVERITIES, write_files
from tests.support.source_code import entry_for


def release_of(folder, files, commands=None, **settings):
    """The files go to folder/code, where a compiler can read them too."""
    code, database = write_files(folder / "code", files), None
    if commands:
        entries = [entry_for(code, one) if isinstance(one, str) else one for one in commands]
        database = str(
            write_files(folder, {"commands.json": json.dumps(entries)}) / "commands.json"
        )
    project = ProjectSettings(**settings)
    source = Source(location=str(code), release="1", from_source=True, compile_commands=database)
    (tree,) = discover(Lookup(source, project, Home(folder / "home"), False)).releases.values()
    release = read_source_code(tree, tree.code, ScanCache(), NamesWanted())
    return scoped(release, project.scope, Rebase())


def advisor_of(release):
    return Advisor(Survey.of(release, load_profile(None)), [])


def advice_in(release):
    """Maps each includer and what it includes to the advice, in the order of both."""
    advisor = advisor_of(release)
    ends = (advisor.codebase.ends_of(include)[:2] for include in advisor.codebase.includes)
    return dict(sorted(zip(ends, advisor.advise_all({}), strict=True)))


def doubts_in(release):
    """For each file that is not exact by itself, what its diagnostics say."""
    found = defaultdict(str)
    for code, path, message in release.tables["diagnostics"].rows():
        if SEVERITIES[code] != "info":
            found[path] += message
    return dict(found)


def read_by_units_in(release):
    """Maps each unit to the files of the project that it reads."""
    files, own = release.tables["files"], {"is_external": False}
    edges = release.tables["includes"].filter(**own)["includer", "included"]
    graph, untaken = IncludeGraph(files["path"].to_list(), edges.rows()), defaultdict(list)
    for unit, target, a, b, _ in release.tables["untaken_includes"].filter(**own).rows():
        if target is None:
            untaken[unit].append((graph.index[a], graph.index[b]))
    return {
        unit: {graph.paths[file] for file in reach_without(graph, graph.index[unit], untaken[unit])}
        for unit in files.filter("is_unit")["path"]
    }
