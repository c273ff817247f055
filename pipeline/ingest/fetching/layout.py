"""Finding the releases in a folder, wherever below it they are."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from doxtrend.pipeline.config.settings import ProjectSettings
from doxtrend.pipeline.config.versions import is_odd_among, is_version
from doxtrend.pipeline.ingest.fetching.archive import archive_stem, unreadable_archive_stem
from doxtrend.pipeline.ingest.fetching.folder import HASHED_FOLDER, Folder, FolderEntry
from doxtrend.pipeline.ingest.fetching.lookup import Discovery, Lookup, NothingThereError
from doxtrend.pipeline.model.languages import is_c_family
from doxtrend.pipeline.model.release_key import name_problem
from doxtrend.pipeline.model.tree import SeekableTree, Tree
from doxtrend.pipeline.text.wording import abridged

PARTS_OF_A_SITE = {"html", "xml", "latex", "search", "docbook"}

_MAX_DEPTH = 4
_PLAIN_VERSION = re.compile(r"(?:v|r|rel|release|version)?[-_.]?\d", re.IGNORECASE)
_PROJECT_NUMBER = re.compile(rb'id="?projectnumber"?>(?:&#160;|&nbsp;|\s)*([\w.+~-]+)\s*<')
_SIGNS_OF_CODE = {"CMakeLists.txt", "Makefile", "meson.build", "configure", "configure.ac"}
_SIGNS_OF_CODE |= {"BUILD", "BUILD.bazel", "src", "include", "source", "Doxyfile"}


class _Candidate(NamedTuple):
    name: str
    parent: str  # The parent folder is relative to the top: empty, or ending in a slash.
    entry: FolderEntry

    @property
    def path(self) -> str:
        return self.parent + self.entry.name

    @property
    def tree(self) -> Tree:
        tree = self.entry.folder.without(()) if self.entry.folder else self.entry.archive
        assert tree is not None
        return tree


def no_output(where: str, folder: Folder | None = None) -> NothingThereError:
    hint = ". For source code, add --from-source" if folder and looks_like_code(folder) else ""
    return NothingThereError(
        f"no Doxygen output (file pages, listings, XML or include graphs) in {where}{hint}"
    )


def looks_like_code(folder: Folder, nesting: int = 2) -> bool:
    entries = folder.entries()
    if any(entry.name in _SIGNS_OF_CODE or is_c_family(entry.name) for entry in entries):
        return True
    return nesting > 0 and any(looks_like_code(e.folder, nesting - 1) for e in entries if e.folder)


def folder_name(path: str) -> str:
    """Names a release after its folder, so that 1.2/html is release 1.2."""
    parent, name = ["", *path.rstrip("/").split("/")][-2:]
    return parent if name in PARTS_OF_A_SITE and is_version(parent) else name


def releases_in(folder: Folder, name: str, where: str, search: Lookup) -> Discovery:
    """Finds the releases in a folder. `name` names it as a release, and `where` in messages."""
    entries, wanted = folder.entries(), search.source.release
    if not entries and not folder.is_site():
        raise NothingThereError(f"{where} is empty")
    if search.source.from_source:
        return _code_in(folder, entries, name, where, search)
    is_site = folder.is_site()
    found = Discovery()
    children = list(_children(entries, "", found, is_site=is_site))
    versions = _version_folders(children, search.project, found)
    if not any(not c.parent for c in versions) and len(versions) == 1 and is_version(name):
        versions = []  # As in 1.2/engine-1.2/docs.
    if wanted and (named := [c for c in (*children, *versions) if c.name == wanted]):
        return Discovery({wanted: named[0].tree}, is_single=True)
    others = [child for child in children if child.name not in PARTS_OF_A_SITE]
    is_wrapper = len(others) < len(children) or (len(others) == 1 and others[0].entry.folder)
    if not versions and (is_site or is_wrapper):
        return replace(Discovery.only(wanted or name, folder.without(())), notes=found.notes)
    if not children and not versions:
        skipped = "".join(f" ({note})" for note in found.notes[:3])
        raise no_output(where + skipped, folder)
    has_own_site = is_site or any(
        child.name in PARTS_OF_A_SITE and child.entry.folder and child.entry.folder.is_site()
        for child in children
    )
    own_site = folder.without([version.path for version in versions if version.entry.folder])
    if wanted and (has_own_site or (len(versions) == 1 and versions[0].parent)):
        return Discovery({wanted: own_site if has_own_site else folder.without(())}, is_single=True)
    if wanted:
        raise NothingThereError(f"{where} holds several releases, and none is named {wanted}")
    _refuse_several_products(versions, where)
    containers = {version.parent.partition("/")[0] for version in versions}
    beside = [c for c in others if c not in versions and c.entry.name not in containers]
    _offer_all(found, [*versions, *beside], search.project)
    if has_own_site:
        _offer_own_site(found, folder, own_site, name)
    if not found.releases:
        raise NothingThereError(
            f"nothing in {where} is named like a version ({abridged([c.name for c in children])})."
            " Run one of them with --release, or list them in the setting `releases`"
        )
    return found


def offer(
    found: Discovery, name: str, tree: Tree, project: ProjectSettings, siblings: list[str]
) -> None:
    """Takes a release, or notes why not."""
    is_named_well = is_version(name) and not is_odd_among(name, siblings)
    if problem := name_problem(name):
        found.notes.append(f"skipped {name}: {problem}")
    elif not is_named_well and name not in project.releases:
        found.notes.append(f"skipped {name}: not a version (list it in `releases` to take it)")
    elif name in found.releases:
        found.notes.append(f"skipped a second copy of {name}")
    else:
        found.releases[name] = tree


def _offer_all(found: Discovery, candidates: list[_Candidate], project: ProjectSettings) -> None:
    names = [candidate.name for candidate in candidates]
    for candidate in sorted(candidates, key=lambda c: (c.parent.count("/"), c.path)):
        if candidate.entry.is_alias and candidate.name not in project.releases:
            found.notes.append(f"skipped {candidate.name}: it is a link to another release")
        else:
            offer(found, candidate.name, candidate.tree, project, names)


def _offer_own_site(found: Discovery, folder: Folder, site: Tree, name: str) -> None:
    """Offers the site at the top, named after its version or else after its folder."""
    number = None
    if isinstance(folder, SeekableTree) and any(e.name == "index.html" for e in folder.entries()):
        number = _PROJECT_NUMBER.search(folder.read("index.html"))
    if number and is_version(number[1].decode()):
        name = number[1].decode()
    if name.lstrip("vV") in {release.lstrip("vV") for release in found.releases}:
        found.notes.append(f"skipped the site at the top: it is a second copy of {name}")
    elif problem := name_problem(name):
        found.notes.append(f"skipped the site at the top: its name will not do, as {problem}")
    else:
        found.releases[name] = site


def _children(
    entries: list[FolderEntry], parent: str, found: Discovery, *, is_site: bool
) -> Iterator[_Candidate]:
    """The archives and the folders with output. What only looks like a release gets a note."""
    for entry in entries:
        stem = archive_stem(entry.name) or unreadable_archive_stem(entry.name) or entry.name
        if entry.folder and not HASHED_FOLDER.fullmatch(entry.name):
            if _holds_output(entry.folder, entry.name):
                yield _Candidate(entry.name, parent, entry)
            elif is_version(entry.name) and not is_site:
                found.notes.append(f"skipped {parent}{entry.name}: it has no Doxygen output")
        elif is_site and stem != entry.name:
            continue  # Beside a site's own files, an archive is a download and not a release.
        elif entry.archive:
            yield _Candidate(stem, parent, entry)
        else:
            _note_obstacle(entry, stem, parent, found)


def _note_obstacle(entry: FolderEntry, stem: str, parent: str, found: Discovery) -> None:
    obstacle = entry.obstacle
    if not obstacle and stem != entry.name:
        obstacle = "doxtrend reads only tar and zip archives. Unpack it"
    if obstacle and is_version(stem):
        found.notes.append(f"skipped {parent}{entry.name}: {obstacle}")


def _holds_output(folder: Folder, name: str) -> bool:
    try:
        return folder.holds_output()
    except OSError:
        return is_version(name)  # The folder then fails as a release, so the user sees why.


def _version_folders(
    children: list[_Candidate], project: ProjectSettings, found: Discovery
) -> list[_Candidate]:
    """The children that are named like versions, and those below the other children."""

    def below(folder: Folder, parent: str) -> list[_Candidate]:
        inner = _children(folder.entries(), parent, found, is_site=folder.is_site())
        return search(list(inner), parent)

    def search(candidates: list[_Candidate], parent: str) -> list[_Candidate]:
        versions = [
            c
            for c in candidates
            if is_version(c.name) or (not parent and c.name in project.releases)
        ]
        if parent and len(versions) == 1 and not _PLAIN_VERSION.match(versions[0].name):
            versions = []  # Such as third_party/zlib-1.2.11.
        deeper = []
        for child in candidates if parent.count("/") < _MAX_DEPTH else ():
            folder = child.entry.folder
            if not folder or child.entry.is_alias:
                continue
            try:
                if child not in versions:
                    deeper += below(folder, f"{child.path}/")
                elif not folder.is_site() and len(series := _series(folder, child, found)) > 1:
                    versions.remove(child)
                    deeper += series
            except OSError:
                continue
        return versions + deeper

    return search(children, "")


def _series(folder: Folder, owner: _Candidate, found: Discovery) -> list[_Candidate]:
    """The versions in a folder such as v2/, which holds 2.0 and 2.1."""
    numbered = [entry for entry in folder.entries() if is_version(entry.name)]
    return list(_children(numbered, f"{owner.path}/", found, is_site=False))


def _refuse_several_products(versions: list[_Candidate], where: str) -> None:
    """Refuses a layout such as a/1.0 and b/1.0, which has several products."""
    places = {(version.name, version.parent) for version in versions}
    clashes = [name for name, n in Counter(name for name, _ in places).items() if n > 1]
    if clashes and all(version.parent for version in versions):
        paths = [version.path for version in versions if version.name == clashes[0]]
        raise NothingThereError(
            f"{where} holds several sets of releases ({abridged(paths)}). Name one of the folders"
        )


def _code_in(
    folder: Folder, entries: list[FolderEntry], name: str, where: str, search: Lookup
) -> Discovery:
    """Finds the releases of code. A folder with code or a build file is one release."""
    wanted, found = search.source.release, Discovery()
    candidates = []
    for entry in entries if not looks_like_code(folder, 0) else ():
        stem = archive_stem(entry.name) or unreadable_archive_stem(entry.name) or entry.name
        if entry.folder or entry.archive:
            candidates.append(_Candidate(stem.removesuffix(".orig"), "", entry))
        else:
            _note_obstacle(entry, stem, "", found)
    if named := [candidate for candidate in candidates if candidate.name == wanted]:
        return Discovery({named[0].name: named[0].tree}, is_single=True)
    listed = search.project.releases
    if wanted or not any(is_version(c.name) or c.name in listed for c in candidates):
        if not looks_like_code(folder, _MAX_DEPTH):
            raise NothingThereError(f"no C or C++ code in {where}")
        return Discovery.only(wanted or name, folder)
    _offer_all(found, candidates, search.project)
    return found
