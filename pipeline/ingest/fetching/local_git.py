"""Asking git about a user's own repository. Nothing is written there, and no hook runs."""

import os
import re
import subprocess
from collections.abc import Callable, Container
from datetime import UTC, datetime
from pathlib import Path

from doxtrend.pipeline.config.versions import is_version
from doxtrend.pipeline.model.tree import BuildFacts

# With these variables git would read another repository, as that of a hook which calls doxtrend,
# or would match paths and compare files in another way.
_NOT_FOR_GIT = re.compile(
    r"GIT_(?:DIR|WORK_TREE|IMPLICIT_WORK_TREE|COMMON_DIR|OBJECT_DIRECTORY|INDEX_FILE|PREFIX"
    r"|ALTERNATE_OBJECT_DIRECTORIES|QUARANTINE_PATH|NAMESPACE|GRAFT_FILE|SHALLOW_FILE"
    r"|REPLACE_REF_BASE|\w+_PATHSPECS|DIFF_OPTS|EXTERNAL_DIFF)"
)

_LAST_SECOND = 2**37  # datetime cannot hold a much later date.


def ask_git(folder: Path, *arguments: str) -> str:
    """Returns git's output, or an empty text if git or the repository is missing."""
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


def git_environment(configuration: dict[str, str]) -> dict[str, str]:
    environment = {
        "GIT_HTTP_LOW_SPEED_LIMIT": "1",
        "GIT_HTTP_LOW_SPEED_TIME": "60",
        **{name: value for name, value in os.environ.items() if not _NOT_FOR_GIT.fullmatch(name)},
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_ASKPASS": "",
        "SSH_ASKPASS_REQUIRE": "never",
        "GCM_INTERACTIVE": "never",
    }
    first = int(environment.get("GIT_CONFIG_COUNT", 0))
    for number, (key, value) in enumerate(configuration.items(), start=first):
        environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return environment | {"GIT_CONFIG_COUNT": str(first + len(configuration))}


def moment_of(seconds: str | bytes) -> datetime:
    return datetime.fromtimestamp(min(int(seconds), _LAST_SECOND), UTC)


def names_a_version(folder: str) -> bool:
    """Tells whether a path in a repository has a version in it, as docs/1.2 has."""
    return any(map(is_version, folder.strip("/").split("/")[-2:]))


def date_of_folder(
    git: Callable[..., str], tip: str, folder: str, cut_off: Container[str]
) -> BuildFacts:
    """Dates a folder by the commit that added it, unless that one only ends a shallow clone."""
    listing = git("rev-list", "--timestamp", "--topo-order", tip, "--", f":(top,literal){folder}")
    if not listing:
        return BuildFacts()
    seconds, commit = listing.splitlines()[-1].split()
    return BuildFacts(None if commit in cut_off else moment_of(seconds).isoformat())
