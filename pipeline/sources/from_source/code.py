"""The C and C++ files of a release, and the folders that their includes are found in."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from typing import NamedTuple

from doxtrend.pipeline.cpp.directives import Directive, directives_in, find_inclusions
from doxtrend.pipeline.cpp.lexing import as_utf_8, without_comments
from doxtrend.pipeline.cpp.standard_headers import STANDARD_HEADERS
from doxtrend.pipeline.model.languages import file_name, is_c_family, is_other_language
from doxtrend.pipeline.model.limits import MAX_FILE_BYTES
from doxtrend.pipeline.model.tree import Member, Tree
from doxtrend.pipeline.sources.folder import Folder

_NO_WRAPPERS = ("src/", "include/", "lib/", "source/")


class CodeFile(NamedTuple):
    text: bytes  # In UTF-8, with line feeds.
    directives: list[Directive]
    includes: list[tuple[str, bool]]  # Each as spelled, and whether it is in quotes.

    @classmethod
    def of(cls, data: bytes) -> "CodeFile":
        text = as_utf_8(data)
        code = without_comments(text)
        directives = directives_in(code)
        found = find_inclusions(code, directives).found
        return cls(text, directives, [(i.spelled, i.is_quoted) for i in found if i.spelled])


def read_code_files(tree: Tree, in_scope: Callable[[list[str]], set[str]]) -> dict[str, CodeFile]:
    """Those named like C or C++, and any other that these include, such as a table.inc."""
    real_names = {member.name: member.real_name for member in tree.members() if member.read}
    names = list(real_names)
    top = "" if isinstance(tree, Folder) else _wrapper(names)
    paths = in_scope([name.removeprefix(top) for name in names if name.isprintable()])
    files: dict[str, CodeFile] = {}
    real = {name.removeprefix(top): to.removeprefix(top) for name, to in real_names.items() if to}
    # A second path to a file counts only where an include needs it.
    second_paths = {path for path in paths if real.get(path) in paths}
    paths -= second_paths
    wanted = set(filter(is_c_family, paths))

    def is_wanted(member: Member) -> bool:
        return member.name.removeprefix(top) in wanted and member.size <= MAX_FILE_BYTES

    while wanted:
        files |= {
            m.name.removeprefix(top): CodeFile.of(read()) for m, read in tree.chosen(is_wanted)
        }
        paths -= wanted
        spelled = {name for file in files.values() for name, _ in file.includes} - STANDARD_HEADERS
        included = set(map(file_name, spelled))
        wanted = {p for p in paths if file_name(p) in included and not is_other_language(p)}
        wanted |= {
            path
            for path in second_paths - files.keys()
            if not spelled.isdisjoint(_endings(path) - _endings(real[path]))
            or _is_included_from_beside(path, files)
        }
        second_paths -= wanted
    return dict(sorted(files.items()))


def _endings(path: str) -> set[str]:
    parts = path.split("/")
    return {"/".join(parts[start:]) for start in range(len(parts))}


def _is_included_from_beside(path: str, files: dict[str, CodeFile]) -> bool:
    return any(
        find(spelled, [posixpath.dirname(includer)], [path])
        for includer, file in files.items()
        for spelled, is_quoted in file.includes
        if is_quoted and file_name(spelled) == file_name(path)
    )


def _wrapper(names: list[str]) -> str:
    """The one folder, such as engine-1.2/, that an archive has around everything."""
    tops = {name[: name.find("/") + 1] for name in names}
    return tops.pop() if len(tops) == 1 and tops.isdisjoint(_NO_WRAPPERS) else ""


def find(spelled: str, folders: Collection[str], files: Collection[str]) -> str | None:
    """As a compiler looks for an include."""
    paths = (posixpath.normpath(posixpath.join(folder, spelled)) for folder in folders)
    return next((path for path in paths if path in files), None)


def guess_include_roots(files: dict[str, CodeFile]) -> list[str]:
    """The folders in which includes have their only fit, the most used first."""
    by_name = defaultdict(list)
    for path in files:
        by_name[file_name(path)].append(path)
    votes: Counter[str] = Counter()
    for path, file in files.items():
        for spelled, is_quoted in file.includes:
            is_beside = is_quoted and find(spelled, [posixpath.dirname(path)], files)
            if not is_beside and spelled not in STANDARD_HEADERS:
                fits = [p for p in by_name[file_name(spelled)] if f"/{p}".endswith(f"/{spelled}")]
                if len(fits) == 1:
                    votes[fits[0].removesuffix(spelled).rstrip("/")] += 1
    return sorted(votes, key=lambda folder: (-votes[folder], folder))
