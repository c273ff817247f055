"""Asking git about a user's own repository. Nothing is written there, and no hook runs."""

import os
import subprocess
from pathlib import Path

from doxtrend.pipeline.ingest.fetching.mirror import git_environment


def ask_git(folder: Path, *arguments: str) -> str:
    """The answer is empty where git or the repository is missing."""
    done = run_git(folder, *arguments)
    return os.fsdecode(done.stdout) if done and not done.returncode else ""


def run_git(folder: Path, *arguments: str) -> "subprocess.CompletedProcess[bytes] | None":
    try:
        return subprocess.run(
            ["git", "--no-optional-locks", *arguments],
            cwd=folder,
            env=git_environment({"core.fsmonitor": "false"}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
    except (FileNotFoundError, NotADirectoryError):
        return None
