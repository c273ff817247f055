"""Finding the releases in a source."""

import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, cast

from doxtrend.pipeline.errors import DoxtrendError, InputError, UsageError
from doxtrend.pipeline.home import Home
from doxtrend.pipeline.keys import digest, name_problem
from doxtrend.pipeline.readers import names
from doxtrend.pipeline.readers.maps import starts_like_map
from doxtrend.pipeline.settings import Project, Source
from doxtrend.pipeline.sources.archive import Archive, archive_stem
from doxtrend.pipeline.sources.folder import LocalFolder
from doxtrend.pipeline.sources.git import Mirror, is_url, redacted
from doxtrend.pipeline.sources.tree import Entry, Folder, Tree
from doxtrend.pipeline.sources.versions import is_version
from doxtrend.pipeline.text import some

_MAX_NESTING = 5
_MAX_SNIFFED = 50
_PARTS_OF_A_SITE = {"html", "xml", "latex", "search", "docbook"}
_HASHED_FOLDER = re.compile(r"d[0-9a-f]")
_NOT_DOXYGEN = "no Doxygen output (file pages, listings, XML or include graphs) in {}"


class NothingThereError(DoxtrendError):
    """The source is missing, or holds no Doxygen output."""


@dataclass
class Found:
    releases: dict[str, Tree] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    is_single: bool = False


def local_path(source: Source, home: Home) -> Path:
    """A relative location in the settings is relative to the home."""
    return home.root / Path(source.location).expanduser()


def is_git(source: Source, home: Home) -> bool:
    if source.ref or source.tags or is_url(source.location):
        return True
    path = local_path(source, home)
    return (path / "HEAD").is_file() and (path / "objects").is_dir()


def source_name(location: str) -> str:
    """The last part of a path or URL, without the suffix of an archive or repository."""
    name = re.split(r"[/:]", redacted(location).rstrip("/").removesuffix("/.git"))[-1]
    return archive_stem(name) or name.removesuffix(".git")


def mirror_of(source: Source, home: Home) -> Mirror:
    url = source.location if is_url(source.location) else str(local_path(source, home))
    return Mirror(home.mirrors / digest(redacted(url)), url)


def discover(source: Source, project: Project, home: Home, *, fetch: bool = True) -> Found:
    if is_git(source, home):
        return _discover_in_git(source, project, home, fetch)
    path = local_path(source, home) / (source.subfolder or "")
    try:
        if path.is_dir():
            folder = LocalFolder(path, home.root)
            return _discover_in_folder(folder, _folder_name(path), str(path), source, project)
        if not path.exists():
            raise NothingThereError(f"{path} does not exist")
    except OSError as error:
        raise DoxtrendError(f"cannot read {error.filename}: {error.strerror}") from error
    if not (stem := archive_stem(path.name)):
        raise NothingThereError(f"{path} is neither a folder nor a tar or zip archive")
    return Found({source.release or stem: Archive(path)}, is_single=True)


def discover_named(source: Source, project: Project, home: Home) -> Found:
    """For a source on the command line, where nothing to read is wrong usage."""
    try:
        found = discover(source, project, home)
        for tree in found.releases.values():
            if found.is_single and isinstance(tree, Archive):
                _check_archive(tree)
    except NothingThereError as error:
        raise UsageError(f"{error}.") from error
    return found


def _check_archive(archive: Archive) -> None:
    """Refuse an archive of something else. A damaged one is left to fail as a release."""
    try:
        with closing(cast(Any, archive.members())) as members:
            for member in members:
                name = member.name.rpartition("/")[2]
                if names.is_doxygen_name(name):
                    return
                could_be_map = member.read and names.could_be_renamed(name, member.size)
                if could_be_map and starts_like_map(member.read()):
                    return
    except InputError:
        return
    raise NothingThereError(_NOT_DOXYGEN.format(archive.path))


def _folder_name(path: Path) -> str:
    """1.2/html is release 1.2."""
    is_part = path.name in _PARTS_OF_A_SITE and is_version(path.parent.name)
    return path.parent.name if is_part else path.name


def _discover_in_git(source: Source, project: Project, home: Home, fetch: bool) -> Found:
    mirror = mirror_of(source, home)
    if fetch or not mirror.is_ready:
        with home.lock(mirror.path.name):
            mirror.fetch()
    where = redacted(mirror.url)
    if not source.tags:
        ref = mirror.branch(source.ref)
        name = ref.split("/", 2)[2].replace("/", "-")
        tree = mirror.tree(ref, source.subfolder)
        if tree is None:
            raise NothingThereError(f"{name} of {where} has no folder {source.subfolder}")
        return _discover_in_folder(tree, name, f"{name} of {where}", source, project)
    found = Found()
    for tag, ref in mirror.tags(source.tags).items():
        tree = mirror.tree(ref, source.subfolder)
        if tree and _holds_output(tree):
            _offer(found, tag.replace("/", "-"), tree, project)
        else:
            found.notes.append(f"skipped tag {tag}: it has no Doxygen output")
    if not found.releases:
        raise NothingThereError(_NOT_DOXYGEN.format(f"the tags {source.tags} of {where}"))
    return found


def _discover_in_folder(
    folder: Folder, name: str, where: str, source: Source, project: Project
) -> Found:
    entries = folder.entries()
    if not entries:
        raise NothingThereError(f"{where} is empty")
    is_site = _is_site(folder, entries)
    # Beside a site's own files, an archive is a download and not a release.
    children = [(n, e) for n, e in _children(entries) if not (is_site and e.file)]
    if source.release and (named := dict(children).get(source.release)):
        return Found({source.release: cast(Tree, named.folder or named.file)}, is_single=True)
    has_releases = any(is_version(child) or child in project.releases for child, _ in children)
    if not has_releases:
        others = [(n, e) for n, e in children if n not in _PARTS_OF_A_SITE]
        is_one_site = len(others) < len(children) or (len(others) == 1 and others[0][1].folder)
        if is_site or is_one_site:
            return Found({source.release or name: folder}, is_single=True)
    if not children:
        raise NothingThereError(_NOT_DOXYGEN.format(where))
    if source.release:
        if is_site:
            return Found({source.release: folder}, is_single=True)
        raise NothingThereError(
            f"{where} holds several releases, and none is named {source.release}"
        )
    found = Found()
    for child, entry in children:
        if entry.is_alias and child not in project.releases:
            found.notes.append(f"skipped {child}: it is a link to another release")
        else:
            _offer(found, child, cast(Tree, entry.folder or entry.file), project)
    if not found.releases:
        raise NothingThereError(
            f"nothing in {where} is named like a version ({some([n for n, _ in children])})."
            " Run one of them with --release, or list them in the setting `releases`"
        )
    return found


def _offer(found: Found, name: str, tree: Tree, project: Project) -> None:
    if problem := name_problem(name):
        found.notes.append(f"skipped {name}: {problem}")
    elif not is_version(name) and name not in project.releases:
        found.notes.append(f"skipped {name}: not a version (list it in `releases` to take it)")
    elif name in found.releases:
        found.notes.append(f"skipped a second copy of {name}")
    else:
        found.releases[name] = tree


def _children(entries: list[Entry]) -> Iterator[tuple[str, Entry]]:
    for entry in entries:
        if entry.file:
            yield archive_stem(entry.name) or entry.name, entry
        elif entry.folder and not _HASHED_FOLDER.fullmatch(entry.name):
            try:
                is_release = _holds_output(entry.folder)
            except PermissionError:
                is_release = is_version(entry.name)  # So that it fails where it is seen.
            if is_release:
                yield entry.name, entry


def _is_site(folder: Folder, entries: list[Entry]) -> bool:
    files = [entry.name for entry in entries if not entry.folder and not entry.file]
    if any(map(names.is_doxygen_name, files)):
        return True
    hashed = (e.folder for e in entries if e.folder and _HASHED_FOLDER.fullmatch(e.name))
    if any(_holds_output(child, 1) for child in hashed):
        return True
    unknown = [name for name in files if names.could_be_renamed(name)]
    return any(starts_like_map(folder.head(name)) for name in unknown[:_MAX_SNIFFED])


def _holds_output(folder: Folder, nesting: int = _MAX_NESTING) -> bool:
    entries = folder.entries()
    if _is_site(folder, entries):
        return True
    return nesting > 0 and any(_holds_output(e.folder, nesting - 1) for e in entries if e.folder)
