"""The diagnostics of a release of source code: where its includes may be wrong or missing."""

from collections.abc import Iterator

from doxtrend.pipeline.cpp.standard_headers import STANDARD_HEADERS
from doxtrend.pipeline.ingest.source.compiler.questions import SWITCHED_OFF, Questions
from doxtrend.pipeline.ingest.source.edges import Edges
from doxtrend.pipeline.ingest.source.files import CodeFiles
from doxtrend.pipeline.ingest.source.walking import Walks
from doxtrend.pipeline.model.diagnostics import SELF_INCLUDE, Diagnostic
from doxtrend.pipeline.model.languages import file_name, is_c_family
from doxtrend.pipeline.model.limits import MAX_CODE_FILE_BYTES
from doxtrend.pipeline.text.wording import abridged, counted

# A file with one of these findings may have other includes than were read.
UNCERTAIN_CODES = ("uncertain_includes", "ambiguous_include", "unset_option", "file_too_large")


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
