"""Requests that stay within one origin and path, and give a whole answer or an error."""

import gzip
import io
import posixpath
import threading
import time
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import IO, TYPE_CHECKING, NamedTuple
from urllib.parse import quote, unquote, urljoin, urlsplit

from doxtrend import __version__
from doxtrend.pipeline.ingest.fetching.remote import CHUNK_BYTES
from doxtrend.pipeline.model.limits import MAX_FILE_BYTES
from doxtrend.pipeline.model.tree import TooLargeError
from doxtrend.pipeline.system.errors import DoxtrendError
from doxtrend.pipeline.system.urls import redacted, scheme_of, without_secrets_of

if TYPE_CHECKING:
    import requests

ABSENT = (404, 410)
NOT_MODIFIED = 304

_TIMEOUTS = (15, 60)  # Seconds to connect, and between two pieces of an answer.
_RETRIES = 4
_BACK_OFF_SECONDS = 0.5
_LONGEST_WAIT_SECONDS = 300
_MAX_REDIRECTS = 5
_PASSING = (408, 429, 500, 502, 503, 504)

_sessions = threading.local()


class WebError(DoxtrendError):
    pass


class RedirectedAwayError(WebError):
    def __init__(self, url: str, target: str) -> None:
        super().__init__(
            f"{redacted(url)} redirects to {redacted(target)}, which is outside the source."
            " To read that, name it as the source"
        )
        self.target = target


class Reply(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes
    url: str  # The address that answered, after any redirects.
    is_surely_whole: bool  # False where only a closed connection marks the end.


@dataclass(frozen=True)
class Site:
    """All that lies below one address."""

    url: str = field(repr=False)  # The URL's path ends in a slash. Each request gets its query.

    def address(self, path: str) -> str:
        parts = urlsplit(self.url)
        return parts._replace(path=parts.path + quote(path), fragment="").geturl()

    def shown(self, path: str) -> str:
        return redacted(self.address(path))

    def path_of(self, link: str, page: str) -> str | None:
        """Where a link on a page leads, or None if that is outside."""
        try:
            own, target = urlsplit(self.url), urlsplit(urljoin(self.address(page), link.strip()))
            is_upgrade = (own.scheme, own.port, target.scheme) == ("http", None, "https")
            is_same = (own.hostname, own.port) == (target.hostname, target.port)
        except ValueError:
            return None
        path, top = unquote(target.path), unquote(own.path)
        if not is_same or not (own.scheme == target.scheme or is_upgrade):
            return None
        is_plain = posixpath.normpath(path) == (path.rstrip("/") or "/") and "\\" not in path
        return path.removeprefix(top) if is_plain and path.startswith(top) else None

    def get(
        self,
        path: str,
        headers: Mapping[str, str] | None = None,
        *,
        query: str = "",
        into: IO[bytes] | None = None,
        limit: int = MAX_FILE_BYTES,
        has_its_end: Callable[[bytes], bool] = lambda _: True,
        may_leave: bool = False,
    ) -> Reply:
        """Fetches a URL. With `into`, the body goes there. With a limit of 0, it is not read.

        `has_its_end` judges a body whose length HTTP did not announce. With `may_leave`, a redirect
        may lead out of the site, and is then followed without the site's credentials.
        """
        import requests  # Not at the top: other sources start faster without it.

        body = into or io.BytesIO()
        for attempt in range(_RETRIES + 1):
            try:
                with self._open(path, query, headers or {}, may_leave) as response:
                    body.seek(0)
                    body.truncate()
                    has_body = response.status_code == 200 and limit
                    is_whole = _copy(response, body, limit) if has_body else True
                    text = body.getvalue() if isinstance(body, io.BytesIO) else b""
                    if not is_whole and not has_its_end(text):
                        raise _CutShortError("the answer was cut short")
                    return Reply(
                        response.status_code, response.headers, text, response.url, is_whole
                    )
            except _CutShortError as error:
                reason = str(error)
                time.sleep(_BACK_OFF_SECONDS * 2**attempt if attempt < _RETRIES else 0)
            except requests.RequestException as error:
                reason = _innermost(error)
                break
        raise WebError(f"cannot fetch {self.shown(path)}: {without_secrets_of(self.url, reason)}")

    def refusal(self, path: str, status: int) -> WebError:
        hint = ". Put credentials in ~/.netrc or in the URL" if status in (401, 403) else ""
        return WebError(f"{self.shown(path)} answers with the status {status}{hint}")

    def _open(
        self, path: str, query: str, headers: Mapping[str, str], may_leave: bool
    ) -> "requests.Response":
        url = self.address(path)
        url += f"{'&' if '?' in url else '?'}{query}" if query else ""
        own = urlsplit(self.url)
        login = (unquote(own.username), unquote(own.password or "")) if own.username else None
        for _ in range(_MAX_REDIRECTS):
            response = _session().get(
                url, headers=headers, auth=login, timeout=_TIMEOUTS, stream=True,
                allow_redirects=False,
            )  # fmt: skip
            if not response.is_redirect:
                return response
            response.close()
            scheme, url = scheme_of(url), urljoin(url, response.headers["Location"])
            if self.path_of(url, path) is None:
                if not may_leave or scheme_of(url) not in (scheme, "https"):
                    raise RedirectedAwayError(self.address(path), url)
                login = login if _origin(url) == _origin(self.url) else None
        raise WebError(f"{self.shown(path)} redirects in a circle")


class _CutShortError(Exception):
    """The connection broke after the answer began, which urllib3 does not try again."""


def _origin(url: str) -> tuple[str, str]:
    return scheme_of(url), urlsplit(url).netloc.rpartition("@")[2]


def _copy(response: "requests.Response", body: IO[bytes], limit: int) -> bool:
    """Returns whether the body is known to be whole."""
    import requests
    import urllib3

    announced = response.headers.get("Content-Length", "")
    if announced.isdecimal() and int(announced) > limit:
        raise TooLargeError
    is_gzip = response.headers.get("Content-Encoding", "").lower() in ("gzip", "x-gzip")
    # urllib3 takes a gzip stream that ends early for a whole one.
    unpack = partial(gzip.GzipFile(fileobj=response.raw, mode="rb").read, CHUNK_BYTES)
    try:
        for chunk in iter(unpack, b"") if is_gzip else response.iter_content(CHUNK_BYTES):
            body.write(chunk)
            if body.tell() > limit:
                raise TooLargeError
    except (
        requests.RequestException,
        urllib3.exceptions.HTTPError,
        gzip.BadGzipFile,
        zlib.error,
        EOFError,
    ) as error:
        raise _CutShortError(f"the answer was cut short ({_innermost(error)})") from error
    return announced.isdecimal() or bool(response.raw.chunked) or (is_gzip and body.tell() > 0)


def _innermost(error: BaseException) -> str:
    while cause := error.__cause__ or error.__context__:
        error = cause
    return str(getattr(error, "strerror", None) or error)


def _session() -> "requests.Session":
    """Returns this thread's session, which takes proxies and ~/.netrc from the environment."""
    import requests
    from urllib3 import Retry

    if not hasattr(_sessions, "session"):
        retry = Retry(
            _RETRIES,
            redirect=False,
            status_forcelist=_PASSING,
            backoff_factor=_BACK_OFF_SECONDS,
            raise_on_status=False,
            retry_after_max=_LONGEST_WAIT_SECONDS,
        )
        _sessions.session = made = requests.Session()
        made.headers["User-Agent"] = f"doxtrend/{__version__}"
        made.headers["Accept-Encoding"] = "gzip"
        for scheme in ("http://", "https://"):
            made.mount(scheme, requests.adapters.HTTPAdapter(max_retries=retry))
    session: requests.Session = _sessions.session
    return session
