"""Reading the code and the recent commits of the copy, with no home and no warehouse."""

from doxtrend.pipeline.advice.survey import Survey, obstacle_in
from doxtrend.pipeline.commits.recent import touched_by_recent_commits
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.config.settings import ProjectSettings, Source
from doxtrend.pipeline.cpp.names import Kind
from doxtrend.pipeline.cpp.scan_cache import ScanCache
from doxtrend.pipeline.ingest.discovery import discover
from doxtrend.pipeline.ingest.fetching.lookup import Lookup
from doxtrend.pipeline.ingest.source.release import read_source_code
from doxtrend.pipeline.ingest.source.source_code import NamesWanted, SourceCode
from doxtrend.pipeline.store.scope import Rebase, scoped
from doxtrend.pipeline.system.errors import DoxtrendError, InputError
from doxtrend.pipeline.toolchain.cmake_build import Builder
from doxtrend.pipeline.weights.profile import load_profile


def read_code(builder: Builder) -> Survey:
    """The copy has been built, so its generated files are there."""
    copy, project = builder.copy, ProjectSettings()
    source = Source(
        location=str(copy.checkout),
        release="copy",
        from_source=True,
        compile_commands=str(copy.build),
    )
    try:
        search = Lookup(source, project, Home(builder.sandbox.folder / "home"))
        (tree,) = discover(search).releases.values()
        assert isinstance(tree, SourceCode)
        release = read_source_code(tree, tree.code, ScanCache(), NamesWanted())
    except InputError as error:
        raise DoxtrendError(f"Cannot read the code: {builder.sandbox.shown(str(error))}.") from None
    within_scope = scoped(release, project.scope, Rebase())
    if obstacle := obstacle_in(within_scope):
        raise DoxtrendError(f"There can be no plan: {obstacle}.")
    return Survey.of(within_scope, load_profile(None))


def constants_of(builder: Builder, survey: Survey) -> set[str]:
    """The static variables that are declared only as constant, and of no class with `mutable`."""
    codebase, checkout = survey.facts.codebase, builder.copy.checkout
    paths = {file: checkout / codebase.labels[file] for file in codebase.names}
    mutating = (
        f for f, path in paths.items() if path.is_file() and b"mutable" in path.read_bytes()
    )
    declared = (one for file in mutating for one in codebase.names[file].declarations)
    classes = {one.name for one in declared if one.kind == Kind.CLASS}
    constants, changing = set[str](), set[str]()
    for names in (*codebase.names.values(), *survey.facts.library.names.values()):
        constants |= names.internal
        changing |= names.own_state
        changing.update(
            one.name for one in names.declarations if classes.intersection(one.mentioned)
        )
    return constants - changing


def recent_commits_of(builder: Builder, survey: Survey) -> list[list[str]]:
    codebase, scratch = survey.facts.codebase, builder.sandbox.folder / "commits"
    return touched_by_recent_commits(builder.copy.top, codebase.labels[: codebase.files], scratch)
