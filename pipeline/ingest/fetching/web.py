"""Releases on the web: a site, a page or listing that links to versions, or an archive."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import unquote, urlsplit

from doxtrend.pipeline.config.versions import is_version
from doxtrend.pipeline.ingest.fetching.archive import archive_stem
from doxtrend.pipeline.ingest.fetching.archive_layout import releases_in_archive
from doxtrend.pipeline.ingest.fetching.folder import HASHED_FOLDER, Folder, FolderEntry
from doxtrend.pipeline.ingest.fetching.git import mirror_of
from doxtrend.pipeline.ingest.fetching.http import RedirectedAwayError, Site
from doxtrend.pipeline.ingest.fetching.layout import folder_name, releases_in
from doxtrend.pipeline.ingest.fetching.lookup import (
    Discovery,
    Lookup,
    NothingThereError,
    SourceKind,
)
from doxtrend.pipeline.ingest.fetching.web_pages import FileList, Pages
from doxtrend.pipeline.ingest.fetching.web_site import WebArchive, WebSite
from doxtrend.pipeline.model.languages import file_name
from doxtrend.pipeline.model.tree import Glance, Member, Tree
from doxtrend.pipeline.system.errors import DoxtrendError
from doxtrend.pipeline.system.urls import scheme_of

_HTML_INDEXES = ("files.html", "html/files.html", "files.xhtml", "html/files.xhtml")
_XML_INDEXES = ("xml/index.xml", "index.xml")
_PAGE = re.compile(r"\.(?:x?html?|php|aspx?|json)$", re.IGNORECASE)
# Below the top, a whole web site must not be crawled: only folders like these are opened.
_LEADS_TO_DOCS = re.compile(r"html|xml|doc|api|doxy|ref|c\+\+|cpp|version|release|archive|\.x$")
_GIT_REFS = re.compile(rb"[0-9a-f]{4}# service=git-upload-pack|[0-9a-f]{40,64}\trefs/")


@dataclass(frozen=True)
class _WebFolder(Folder):
    pages: Pages
    prefix: str
    hints: tuple[str, ...] = ()  # Paths below it that a page above links to.
    page: str = ""  # The page that lists it, if that is not its index.

    def members(self) -> Iterator[Member]:
        return self.without(()).members()

    def glance(self) -> Glance:
        return self.without(()).glance()

    def is_site(self) -> bool:
        return bool(self._indexes)

    def entries(self) -> list[FolderEntry]:
        return self._entries

    def without(self, paths: Collection[str]) -> Tree:
        return WebSite(self.pages.site, self.prefix, tuple(self._nearest_indexes()))

    @cached_property
    def _indexes(self) -> list[FileList]:
        """Returns the site's lists of files. If an earlier search found some, only those."""
        known = [n for n in _HTML_INDEXES + _XML_INDEXES if self.pages.was_there(self.prefix + n)]
        found = [one for name in known for one in self._first_of([name])]
        found = found or self._first_of(_HTML_INDEXES) + self._first_of(_XML_INDEXES)
        listing = None if found else self.pages.get(self.prefix)
        if listing and listing.has_doxygen_links and _is_same_folder(listing.path, self.prefix):
            return [FileList.of(self.prefix, listing)]
        return found

    def _first_of(self, names: Collection[str]) -> list[FileList]:
        for path in (self.prefix + name for name in names):
            if (page := self.pages.get(path)) and page.lists_output:
                is_moved_down = page.path.startswith(self.prefix) and page.path.endswith(
                    f"/{file_name(path)}"
                )
                return [FileList.of(page.path if is_moved_down else path, page)]
        return []

    def _nearest_indexes(self) -> list[FileList]:
        if self._indexes:
            return sorted(set(self._indexes))
        below = [e.folder for e in self._entries if e.folder and e.folder.holds_output()]
        return [i for f in below if isinstance(f, _WebFolder) for i in f._nearest_indexes()]

    @cached_property
    def _entries(self) -> list[FolderEntry]:
        listings = [self.page] if self.page else []
        listings += [self.prefix, *([] if self.prefix else ["versions.json"])]
        pages = filter(None, map(self.pages.get, listings))
        links = {link for page in pages for link in page.links if link.startswith(self.prefix)}
        below: dict[str, list[str]] = {}
        for link in sorted(links.union(self.hints)):
            name, slash, rest = link.removeprefix(self.prefix).partition("/")
            is_wanted = not self.prefix or link in self.hints or _LEADS_TO_DOCS.search(name.lower())
            if name and (is_version(name) or (slash and is_wanted) or archive_stem(name)):
                below.setdefault(name, []).extend([link] if rest else [])
        return [
            self._entry(name, hints)
            for name, hints in below.items()
            if not HASHED_FOLDER.fullmatch(name) and not _PAGE.search(name)
        ]

    def _entry(self, name: str, hints: list[str]) -> FolderEntry:
        if archive_stem(name):
            return FolderEntry(name, archive=WebArchive(self.pages.site, self.prefix + name))
        if not hints and re.search(r"\.[a-z]\w{1,3}$|\.7z$", name):
            return FolderEntry(name)
        return FolderEntry(name, _WebFolder(self.pages, f"{self.prefix}{name}/", tuple(hints)))


def _is_same_folder(page: str, folder: str) -> bool:
    return page.removesuffix(file_name(page)) == folder


def _split(location: str) -> tuple[Site, str]:
    """The folder of an address, and the page or archive in it that the address names."""
    parts = urlsplit(location)
    last = file_name(parts.path)
    if archive_stem(last) or _PAGE.search(last):
        return Site(parts._replace(path=parts.path.removesuffix(last)).geturl()), unquote(last)
    return Site(parts._replace(path=f"{parts.path.rstrip('/')}/").geturl()), ""


def _accepts(search: Lookup) -> bool:
    """Tells whether an HTTP address is a site or archive, and not a git repository."""
    source = search.source
    if scheme_of(source.location) not in ("http", "https") or source.names_revisions:
        return False
    site, file = _split(source.location)
    if file:
        return True
    mirror = mirror_of(source, search.home)
    if urlsplit(site.url).path.endswith(".git/") or mirror.path.exists():
        return False
    try:
        answer = site.get("info/refs", query="service=git-upload-pack")
    except RedirectedAwayError as redirect:
        return ".git/info/refs" not in redirect.target
    if answer.status == 401:  # Git may have credentials of its own.
        with suppress(DoxtrendError):
            return not mirror.remote_refs().objects
    return not _GIT_REFS.match(answer.body)


def _discover(search: Lookup) -> Discovery:
    site, file = _split(search.source.location)
    if archive_stem(file):
        return releases_in_archive(WebArchive(site, file), file, site.shown(file), search)
    pages = Pages(site, search)
    subfolder = (search.source.subfolder or "").removeprefix("./").strip("/")
    folder = _WebFolder(pages, f"{subfolder}/" if subfolder else "", page=file)
    start = file or folder.prefix
    if not folder.is_site() and not folder.entries():
        # The page is requested again, so that a refusal or redirect is reported as such.
        if not Pages(site, search).get(start, is_needed=True):
            raise NothingThereError(f"{site.shown(start)} does not exist")
        raise NothingThereError(
            f"{site.shown(start)} has no list of files by Doxygen (files.html or index.xml),"
            " and no link below it to one"
        )
    name = folder_name(unquote(urlsplit(site.address(folder.prefix)).path))
    return releases_in(folder, name or urlsplit(site.url).hostname or "", site.shown(start), search)


KIND = SourceKind(_accepts, _discover)
