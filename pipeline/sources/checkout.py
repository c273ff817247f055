"""What git can tell about a user's checkout. Nothing is written there, and no hook runs."""

import os
import subprocess
from pathlib import Path

from doxtrend.pipeline.sources.git import GitTree
from doxtrend.pipeline.sources.mirror import Mirror, git_environment
from doxtrend.pipeline.sources.search import Search

_BUILD_MARKS = ("CMakeCache.txt", "meson-info")


def not_its_code(folder: Path) -> set[str]:
    """What a tag of the checkout would lack: ignored files, submodules and build folders."""
    paths = {
        str(mark.parent)
        for name in _BUILD_MARKS
        for pattern in (f"*/{name}", f"*/*/{name}")
        for mark in folder.glob(pattern)
    }
    if (folder / ".git").exists():
        ignored = _git(folder, "ls-files", "-z", "-oi", "--exclude-standard", "--directory")
        staged = _git(folder, "ls-files", "-z", "--stage").split("\0")
        modules = [row.partition("\t")[2] for row in staged if row.startswith("160000")]
        paths |= {str(folder / name) for name in (*ignored.split("\0"), *modules) if name}
    return paths


def revision_of(search: Search, revision: str) -> GitTree | None:
    """The source's folder as it was at any revision, such as a merge base."""
    folder = search.path
    commit = _git(folder, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    if not commit.strip():
        return None
    repository, prefix = _git(folder, "rev-parse", "--absolute-git-dir", "--show-prefix").split(
        "\n"
    )[:2]
    path = (prefix + (search.source.subfolder or "")).strip("/")
    tree = _git(folder, "rev-parse", "--verify", f"{commit.strip()}:{path}").strip()
    mirror = Mirror(Path(repository), repository, is_borrowed=True)
    return GitTree(mirror, tree, revision, commit.strip()) if tree else None


def _git(folder: Path, *arguments: str) -> str:
    """Empty where git or the repository is missing."""
    try:
        done = subprocess.run(
            ["git", "--no-optional-locks", *arguments],
            cwd=folder,
            env=git_environment({"core.fsmonitor": "false"}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
    except (FileNotFoundError, NotADirectoryError):
        return ""
    return "" if done.returncode else os.fsdecode(done.stdout)
