"""The web address of a commit, on hosts whose form of address is known."""

import re
from urllib.parse import quote

from doxtrend.pipeline.system.urls import redacted

_REMOTE = re.compile(
    r"(?:(?:https?|ssh|git)://|[\w.-]+@)([a-z0-9.-]+)(?::\d+(?=/))?[:/]+(.+)", re.I
)
_GITLAB = "/-/commit/"
_COMMIT_PAGES = {
    "github.com": "/commit/",
    "codeberg.org": "/commit/",
    "git.sr.ht": "/commit/",
    "bitbucket.org": "/commits/",
    "gitlab.com": _GITLAB,
    "gitlab.freedesktop.org": _GITLAB,
    "gitlab.gnome.org": _GITLAB,
    "gitlab.kitware.com": _GITLAB,
    "invent.kde.org": _GITLAB,
    "salsa.debian.org": _GITLAB,
}


def commit_page(remote: str) -> str | None:
    """Returns the address that a commit's id completes. It never has the remote's credentials."""
    found = _REMOTE.fullmatch(redacted(remote))
    if not found or found[1].lower() not in _COMMIT_PAGES:
        return None
    host, path = found[1].lower(), found[2].rstrip("/").removesuffix(".git")
    return f"https://{host}/{quote(path, errors='replace')}{_COMMIT_PAGES[host]}"
