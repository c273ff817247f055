"""Telling URLs from paths, opening them, and keeping their credentials out of messages."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from doxtrend.pipeline.system.errors import DoxtrendError

_URL = re.compile(r"^[a-z][a-z0-9+.-]*://|^[\w.-]+@[\w.-]+:", re.IGNORECASE)
_CREDENTIALS = re.compile(r"(?<=://)([^/\s]*)@")
_QUERY = re.compile(r"(://[^\s?']*)\?([^\s']*)")


def is_url(location: str) -> bool:
    return bool(_URL.match(location))


def scheme_of(location: str) -> str:
    return location.partition("://")[0].lower() if "://" in location else ""


def local_path(location: str, base: Path) -> Path:
    """Resolves a path. As in a shell, `~name` stays if there is no such user."""
    return base / os.path.expanduser(location)  # noqa: PTH111


def redacted(text: str) -> str:
    """The text with every URL in it cleared of its user, password and query."""
    return _QUERY.sub(r"\1", _CREDENTIALS.sub("", text))


def without_secrets_of(url: str, text: str) -> str:
    """Hides a URL's credentials in another program's message, wherever it quotes them."""
    secrets = [found.split(":", 1)[-1] for found in _CREDENTIALS.findall(url)]
    secrets += [query for _, query in _QUERY.findall(url)]
    text = redacted(text)
    for secret in {spelling for s in secrets for spelling in (s, unquote(s))} - {"", "git"}:
        text = text.replace(secret, "***")
    return text


@contextmanager
def file_system(url: str, verb: str = "read") -> Iterator[tuple[Any, str]]:
    """Yields fsspec's file system for a URL, and the path in it.

    Each store's library has errors of its own, and some of them quote credentials.
    """
    import fsspec

    try:
        store, path = fsspec.core.url_to_fs(url, use_listings_cache=False)
        yield store, path.rstrip("/")
    except ImportError as error:
        raise DoxtrendError(
            f"{scheme_of(url)}:// needs fsspec's package for that store ({error})."
            " For S3, install doxtrend[s3]"
        ) from None
    except DoxtrendError:
        raise
    except Exception as error:
        reason = without_secrets_of(url, str(error) or type(error).__name__)
        raise DoxtrendError(f"cannot {verb} {redacted(url)}: {reason}") from None
