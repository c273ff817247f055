"""Telling URLs from paths, and keeping their credentials out of messages."""

import os
import re
from pathlib import Path
from urllib.parse import unquote

_URL = re.compile(r"^[a-z][a-z0-9+.-]*://|^[\w.-]+@[\w.-]+:", re.IGNORECASE)
_CREDENTIALS = re.compile(r"(?<=://)([^/\s]*)@")
_QUERY = re.compile(r"(://[^\s?']*)\?([^\s']*)")


def is_url(location: str) -> bool:
    return bool(_URL.match(location))


def scheme_of(location: str) -> str:
    return location.partition("://")[0].lower() if "://" in location else ""


def local_path(location: str, base: Path) -> Path:
    """As in a shell, `~name` stays as it is where there is no such user."""
    return base / os.path.expanduser(location)  # noqa: PTH111


def redacted(text: str) -> str:
    """The text with every URL in it cleared of its user, password and query."""
    return _QUERY.sub(r"\1", _CREDENTIALS.sub("", text))


def without_secrets_of(url: str, text: str) -> str:
    """Other programs quote parts of a URL too, where `redacted` cannot know them."""
    secrets = [found.split(":", 1)[-1] for found in _CREDENTIALS.findall(url)]
    secrets += [query for _, query in _QUERY.findall(url)]
    text = redacted(text)
    for secret in {spelling for s in secrets for spelling in (s, unquote(s))} - {"", "git"}:
        text = text.replace(secret, "***")
    return text
