"""From the source code of one release to its stored tables."""

from collections.abc import Collection, Iterator

import polars as pl

from doxtrend.pipeline.config.settings import ProjectSettings
from doxtrend.pipeline.cpp.scan_cache import ScanCache
from doxtrend.pipeline.cpp.words import CPP, STANDARD_HEADERS, dialect_of
from doxtrend.pipeline.ingest.listings import file_row, listing_tables, name_tables
from doxtrend.pipeline.ingest.source.compiler.library_names import library_tables
from doxtrend.pipeline.ingest.source.compiler.questions import SWITCHED_OFF, Questions
from doxtrend.pipeline.ingest.source.compiler.remembering import Memory
from doxtrend.pipeline.ingest.source.earlier_walks import Walker, earlier_walks
from doxtrend.pipeline.ingest.source.edges import Edges
from doxtrend.pipeline.ingest.source.files import CodeFiles, as_storable, time_limit
from doxtrend.pipeline.ingest.source.places import Places
from doxtrend.pipeline.ingest.source.source_code import NamesWanted, SourceCode
from doxtrend.pipeline.ingest.source.unit_tables import Weights, unit_tables
from doxtrend.pipeline.ingest.source.units import Build
from doxtrend.pipeline.ingest.source.unset_options import UnsetOption, unset_options
from doxtrend.pipeline.ingest.source.walking import Walked, Walks, skipped_lines, walk_release
from doxtrend.pipeline.model.diagnostics import SELF_INCLUDE, SOURCE, Diagnostic
from doxtrend.pipeline.model.languages import file_name, is_c_family, shared_folders, stripped
from doxtrend.pipeline.model.limits import MAX_CODE_FILE_BYTES
from doxtrend.pipeline.model.release import SCHEMAS, Release, diagnostics_table, renamed, table_of
from doxtrend.pipeline.model.tree import Tree
from doxtrend.pipeline.system.collecting import closure
from doxtrend.pipeline.system.errors import InputError
from doxtrend.pipeline.text.wording import abridged, counted

# A file with one of these findings may have other includes than were read.
UNCERTAIN_CODES = ("uncertain_includes", "ambiguous_include", "unset_option", "file_too_large")


def read_source_code(
    source: SourceCode, tree: Tree, cache: ScanCache, names: NamesWanted
) -> Release:
    """Reads a release of code from its opened tree."""
    with earlier_walks() as walker:
        return _read(source, tree, cache, names, walker)


def read_names(
    project: ProjectSettings, tree: Tree, cache: ScanCache, shown: Collection[str]
) -> dict[str, pl.DataFrame]:
    """The tables of names for a stored release that has no build, and these files."""
    files = CodeFiles(tree, project, cache, time_limit(project))
    paths = {path: stripped(path, project.strip_prefix) for path in sorted(files.within_scope)}
    paths = {path: name for path, name in paths.items() if name in shown}
    files.scan(paths, with_names=True)
    return name_tables(
        {name: files.scans[p].listing for p, name in paths.items() if p in files.scans}
    )


def _read(
    source: SourceCode, tree: Tree, cache: ScanCache, names: NamesWanted, walker: Walker
) -> Release:
    project = source.project
    check_time = time_limit(project)
    files = CodeFiles(tree, project, cache, check_time)
    if not files.own:
        raise InputError("it has no C or C++ file within the settings `include` and `exclude`")
    files.scan_own(with_names=names.of_all)
    places = Places(files, source, walker)
    untrusted = [places.root, *source.own_folders, *filter(None, [source.build_folder])]
    memory = Memory(cache.saved, check_time)
    questions = Questions(memory, project.ask_compiler, untrusted, places.is_outside)
    build = Build(source, files, places, questions, check_time)
    walks = walk_release(files, places, build, questions, project.units)
    options = [] if source.commands else list(unset_options(walks, build, files))
    edges = Edges(walks, files)
    weights = Weights(walks, edges, files)
    skipped = edges.inactive_rows()
    paths = {file.path for file in walks.first_readers} & files.within_scope
    paths |= {e.included for found in edges.from_file.values() for e in found if not e.is_external}
    named = paths if names.of_all else _reached_from(names.below or (), paths, edges, project)
    files.scan(named, with_names=True)
    findings = [
        *(finding for option in options for finding in option.findings),
        *find_uncertain_files(walks, edges, files),
        *find_notices(edges, files, build.missing),
        *find_compilers_not_asked(questions),
    ]
    findings = [one for one in findings if one.path is None or one.path in paths]
    inactive = ((a, b, line, is_external or b not in paths) for a, b, line, is_external in skipped)
    listings = {p: files.scans[p].listing for p in sorted(paths) if p in files.scans}
    built = {one.unit.file.path for one in walks.of_units} if source.commands else None
    tables = {
        "files": _files(sorted(paths), files, walks, findings, built, places, weights),
        "includes": table_of("includes", list(edges.include_rows())),
        "inactive_includes": table_of("inactive_includes", sorted(inactive)),
        "possible_includes": _possible_includes(edges, options, paths),
        "skipped_directives": _skipped_directives(walks, files, paths),
        **listing_tables(listings, files.generated()),
        **name_tables({path: one for path, one in listings.items() if path in named}),
        "target_sources": table_of(
            "target_sources", list(dict.fromkeys(build.source_rows(paths & (built or set()))))
        ),
        **unit_tables(walks, edges, files, weights),
        "weights": table_of("weights", list(weights.rows(with_public_headers=names.below is None))),
        "diagnostics": diagnostics_table(findings),
    }
    if names.of_all:
        tables |= library_tables(weights.catalogues, tables["names"]["names"], cache.saved)
    shown = {path: stripped(path, project.strip_prefix) for path in paths}
    if len(set(shown.values())) < len(shown):
        raise InputError("the setting `strip_prefix` gives several of its files one path")
    if project.strip_prefix:
        tables = {name: renamed(table, shown) for name, table in tables.items()}
        tables["files"] = tables["files"].sort("path")
    facts = {
        "doxygen_version": None,
        "evidence": [SOURCE],
        "has_events": True,  # Older releases lack the order of their directives.
        "strip_prefix": project.strip_prefix,
        "root": shared_folders(list(shown.values())),
        "is_root_stripped": False,
        "strips_comments": False,
        **tree.build_facts().as_stored(),
        "is_from_source": True,
        "compilers": sorted(questions.versions),  # These compilers were asked.
        "feature_macros": sorted(
            {name for one in walks.of_units[:1] for name in one.walk.features}
        ),
        "left_out": sorted(
            {link.header.spelled for link in edges.links if link.found.file}
            & {e.included for found in edges.from_file.values() for e in found if e.is_external}
        ),
    }
    return Release(tables, facts)


def _reached_from(
    shown: Collection[str], paths: set[str], edges: Edges, project: ProjectSettings
) -> set[str]:
    starts = (path for path in paths if stripped(path, project.strip_prefix) in shown)
    return closure(starts, lambda p: (e.included for e in edges.from_file[p] if not e.is_external))


def _files(
    paths: list[str],
    files: CodeFiles,
    walks: Walks,
    findings: list[Diagnostic],
    built: set[str] | None,
    places: Places,
    weights: Weights,
) -> pl.DataFrame:
    readers = {file.path: unit for file, unit in walks.first_readers.items()}
    readers |= {one.unit.file.path: one.unit for one in reversed(walks.of_units)}
    located = {file.path: file.location for file in walks.first_readers}
    uncertain = {finding.path for finding in findings if finding.code in UNCERTAIN_CODES}
    languages = {one.unit.file.path: _language(one) for one in reversed(walks.of_units)}

    def row(path: str) -> dict[str, object]:
        listing = files.scans[path].listing if path in files.scans else None
        in_cmake = places.cmake.path_of(located.get(path, places.root + path))
        return file_row(path, listing) | {
            "is_unit": None if built is None else path in built,
            "evidence": listing and SOURCE,
            "is_certain": bool(listing) and path not in uncertain,
            "unnamed_externals": listing and 0,
            "are_externals_named": bool(listing),
            "language": listing and languages.get(path),
            "cmake_path": as_storable(in_cmake),
            "weights": weights.name_of(readers[path].libraries) if path in readers else None,
        }

    return pl.DataFrame(list(map(row, paths)), SCHEMAS["files"])


def _possible_includes(edges: Edges, options: list[UnsetOption], paths: set[str]) -> pl.DataFrame:
    rows = [*edges.possible_rows()]
    for option in options:
        cause = f"nothing sets {option.name}, which the build may set"
        rows += [(*edges.described(link), cause) for link in option.links]
    inside = {(a, b, is_external or b not in paths, *rest) for a, b, is_external, *rest in rows}
    table = table_of("possible_includes", [row for row in inside if row[0] in paths])
    return table.sort(pl.all()).unique(["includer", "included", "spelled"], maintain_order=True)


def _skipped_directives(walks: Walks, files: CodeFiles, paths: set[str]) -> pl.DataFrame:
    rows = [
        (file.path, lines)
        for file in walks.read_by_units
        if file.path in paths and file.path in files.scans
        if (lines := skipped_lines(files.scans[file.path].directives, walks.decisions_in(file)))
    ]
    return table_of("skipped_directives", sorted(rows))


def _language(walked: Walked) -> str:
    return CPP if walked.unit.configuration.toolchain.is_cpp else dialect_of(walked.walk.features)


def find_uncertain_files(walks: Walks, edges: Edges, files: CodeFiles) -> Iterator[Diagnostic]:
    for file in walks.first_readers:
        if cause := file.program.problem and f"A compiler refuses it: {file.program.problem}.":
            yield Diagnostic("uncertain_includes", file.path, cause)
        if file.path in files.too_large:
            message = f"Not read: it is past the limit of {MAX_CODE_FILE_BYTES >> 20} MiB."
            yield Diagnostic("file_too_large", file.path, message)
    for file, cause in walks.uncertain.items():
        yield Diagnostic("uncertain_includes", file.path, cause)
    unreadable = {file_name(path) for path in files.unreadable}
    for link in (link for link in edges.links if link.found.file is None):
        path, spelled = link.includer.path, link.header.spelled
        if link.found.candidates:
            fits = abridged(link.found.candidates)
            if spelled in STANDARD_HEADERS or len(link.found.candidates) == 1:
                fits += " or the system's"
            message = f"{spelled} could be {fits}, so it counts as external."
            yield Diagnostic("ambiguous_include", path, message)
        elif file_name(spelled) in unreadable:
            message = f"{spelled} may be a link that leads out of the release, and was not read."
            yield Diagnostic("uncertain_includes", path, message)


def find_compilers_not_asked(questions: Questions) -> Iterator[Diagnostic]:
    for reason in questions.reasons_not_asked - {SWITCHED_OFF}:
        message = (
            f"The build's compiler was not asked, since {reason}. What depends on its macros is"
            " not exact, and libraries have no weight."
        )
        yield Diagnostic("compiler_not_asked", None, message)


def find_notices(edges: Edges, files: CodeFiles, missing_units: set[str]) -> Iterator[Diagnostic]:
    yield from (Diagnostic("self_include", path, SELF_INCLUDE) for path in edges.self_includers)
    if links := sorted(filter(is_c_family, files.in_scope(files.unreadable))):
        message = f"Not read: {counted(len(links), 'link')} out of the release ({abridged(links)})."
        yield Diagnostic("unsafe_member", None, message)
    if missing := sorted(set(map(file_name, missing_units))):
        message = (
            f"The compile commands name {counted(len(missing_units), 'file')} that neither"
            f" the release nor the build has ({abridged(missing)})."
        )
        yield Diagnostic("missing_units", None, message)
