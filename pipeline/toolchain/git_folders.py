"""Giving each repository in a copy of a checkout its own git folder.

A worktree or a submodule has a `.git` file that leads to a git folder elsewhere. A build that runs
git in a plain copy, as to update a submodule, would change the user's repository through that file.
"""

import os
import shutil
from pathlib import Path

from doxtrend.pipeline.ingest.fetching.local_git import ask_git

# These tie a git folder to its place, or to other worktrees.
_NOT_COPIED = {"objects", "worktrees", "commondir", "gitdir", "config.worktree", "lfs", "hooks"}


def copy_git_folder(repository: Path, copy: Path) -> None:
    """The new git folder borrows the objects of the user's, which git only reads."""
    answer = ask_git(repository, "rev-parse", "--git-common-dir", "--git-dir").splitlines()
    for folder in dict.fromkeys(repository / line for line in answer):
        _copy_without_objects(folder, copy / ".git")


def _copy_without_objects(folder: Path, copy: Path) -> None:
    git_folders = []  # Those of submodules lie inside that of their repository.

    def left_out(current: str, names: list[str]) -> list[str]:
        paths = [Path(current, name) for name in names]
        special = [path.name for path in paths if not (path.is_file() or path.is_dir())]
        if "HEAD" not in names or {"objects", "commondir"}.isdisjoint(names):
            return special
        git_folders.append(Path(current))
        return [*special, *_NOT_COPIED]

    shutil.copytree(folder, copy, ignore=left_out, dirs_exist_ok=True)
    for original in (one for one in git_folders if (one / "objects").is_dir()):
        own = copy / original.relative_to(folder)
        (own / "objects" / "info").mkdir(parents=True, exist_ok=True)
        lender = os.fsencode((original / "objects").resolve())
        (own / "objects" / "info" / "alternates").write_bytes(lender + b"\n")
        for change in (("--unset-all", "core.worktree"), ("core.bare", "false")):
            ask_git(Path("/"), "config", "--file", str(own / "config"), *change)
