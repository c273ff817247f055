"""What git can tell about a user's checkout."""

import os
from functools import partial
from pathlib import Path
from typing import NamedTuple

from doxtrend.pipeline.config.versions import is_version
from doxtrend.pipeline.ingest.fetching.git_tree import GitTree
from doxtrend.pipeline.ingest.fetching.local_git import (
    ask_git,
    date_of_folder,
    names_a_version,
    run_git,
)
from doxtrend.pipeline.ingest.fetching.lookup import Lookup
from doxtrend.pipeline.ingest.fetching.mirror import Mirror
from doxtrend.pipeline.model.tree import BuildFacts

_BUILD_MARKS = ("CMakeCache.txt", "meson-info")


def not_its_code(folder: Path) -> set[str]:
    """What a tag of the checkout would lack: ignored files, submodules and build folders."""
    paths = {
        str(mark.parent)
        for name in _BUILD_MARKS
        for pattern in (f"*/{name}", f"*/*/{name}")
        for mark in folder.glob(pattern)
    }
    staged = ask_git(folder, "ls-files", "-z", "--stage").split("\0")[:-1]
    if staged or (folder / ".git").exists():  # A folder inside a checkout counts too.
        ignored = ask_git(folder, "ls-files", "-z", "-oi", "--exclude-standard", "--directory")
        modules = [row.partition("\t")[2] for row in staged if row.startswith("160000")]
        paths |= {str(folder / name) for name in (*ignored.split("\0"), *modules) if name}
    return paths


def has_version_tags(folder: Path) -> bool:
    return (folder / ".git").exists() and any(map(is_version, ask_git(folder, "tag").split()))


def place_in_repository(folder: Path) -> str | None:
    """The folder's path from the top of its checkout, empty or with a slash at its end."""
    is_checkout = ask_git(folder, "rev-parse", "--is-inside-work-tree").strip() == "true"
    return ask_git(folder, "rev-parse", "--show-prefix")[:-1] if is_checkout else None


class Head(NamedTuple):
    commit: str
    folder: str  # The path of a folder from the top of its checkout.


def head_of(folder: Path) -> Head | None:
    """The commit that is checked out, if the folder is in a checkout that has one."""
    answer = ask_git(folder, "rev-parse", "--show-prefix", "--verify", "HEAD^{commit}")
    place, _, commit = answer.removesuffix("\n").rpartition("\n")
    return Head(commit, place.removesuffix("/")) if commit else None


def date_in_checkout(folder: Path) -> BuildFacts:
    """Returns the date of the commit that added a version's folder, if git tracks it."""
    head = head_of(folder) if names_a_version(folder.as_posix()) else None
    if not head or not names_a_version(head.folder):
        return BuildFacts()
    ends = folder / ask_git(folder, "rev-parse", "--git-path", "shallow").removesuffix("\n")
    cut_off = ends.read_text(encoding="ascii").split() if ends.is_file() else []
    return date_of_folder(partial(ask_git, folder), head.commit, head.folder, cut_off)


def repository_files(folder: Path) -> list[str]:
    """Every tracked path of the checkout that the folder is in, from its top."""
    return ask_git(folder, "ls-files", "-z", "--full-name", "--", ":/").split("\0")[:-1]


def checkout_of(folder: Path) -> str | None:
    """The top of the checkout that the folder is in, spelled as the folder is."""
    place = place_in_repository(folder)
    return None if place is None else os.path.normpath(folder / ("../" * place.count("/")))


def tracked_locations(folder: Path) -> set[str]:
    """The absolute paths of the files below the folder that git tracks."""
    return {f"{folder}/{name}" for name in ask_git(folder, "ls-files", "-z").split("\0")[:-1]}


def why_no_revision(folder: Path) -> str:
    """A sentence on why `revision_of` found nothing."""
    refusal = run_git(folder, "rev-parse", "--git-dir")
    if refusal is None:
        return "git is not on the PATH, or the source is no folder."
    if b"safe.directory" in refusal.stderr:
        remedy = os.fsdecode(refusal.stderr).strip().rpartition("\n")[2].strip()
        return f"git refuses the checkout, since another user owns it. To trust it: {remedy}"
    if refusal.returncode:
        return "The source is in no git checkout."
    if ask_git(folder, "rev-parse", "--is-shallow-repository").strip() == "true":
        return "This is a shallow clone, which may lack it: fetch more of the history."
    return "Check its spelling, and that it was fetched and has this folder."


def revision_of(search: Lookup, revision: str) -> GitTree | None:
    """The source's folder as it was at any revision, such as a merge base."""
    folder = search.path
    commit = ask_git(folder, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    if not commit.strip():
        return None
    answer = ask_git(folder, "rev-parse", "--absolute-git-dir", "--show-prefix")
    repository, prefix = answer.split("\n")[:2]
    path = (prefix + (search.source.subfolder or "")).strip("/")
    tree = ask_git(folder, "rev-parse", "--verify", f"{commit.strip()}:{path}").strip()
    mirror = Mirror(Path(repository), repository, is_borrowed=True)
    return GitTree(mirror, tree, revision, commit.strip()) if tree else None
