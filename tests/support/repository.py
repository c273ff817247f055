"""Making git repositories."""

import os
import subprocess

from tests.support.harness import write_files

SETTINGS = ("user.name=test", "user.email=test@example.org", "commit.gpgsign=false")


def git(folder, *arguments, check=True, date=None):
    options = [word for setting in SETTINGS for word in ("-c", setting)]
    line = ["git", *options, *arguments]
    dates = {"GIT_COMMITTER_DATE": date, "GIT_AUTHOR_DATE": date} if date else {}
    return subprocess.run(
        line, cwd=folder, env=os.environ | dates, check=check, stdout=subprocess.PIPE, text=True
    ).stdout


def commit(folder, branch="main", subject="Publish", date=None):
    if not (folder / ".git").exists():
        git(folder, "init", "--quiet", f"--initial-branch={branch}")
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--allow-empty", "--message", subject, date=date)


def edit(folder, subject, files=None, tag=None, date=None):
    """Commits the files, of which one with None is deleted. Returns the id of the commit."""
    for path, text in (files or {}).items():
        if text is None:
            (folder / path).unlink()
        else:
            write_files(folder, {path: text})
    commit(folder, subject=subject, date=date)
    if tag:
        git(folder, "tag", tag)
    return git(folder, "rev-parse", "HEAD").strip()
