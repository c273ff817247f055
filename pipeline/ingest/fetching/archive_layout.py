"""Finding the releases in one archive, which may hold a folder for each version."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from pydantic import BaseModel

from doxtrend.pipeline.config.versions import is_version
from doxtrend.pipeline.ingest.doxygen.readers.maps import starts_like_map
from doxtrend.pipeline.ingest.doxygen.readers.names import could_be_renamed, site_folder
from doxtrend.pipeline.ingest.doxygen.readers.registry import is_doxygen_name
from doxtrend.pipeline.ingest.fetching.archive import archive_stem
from doxtrend.pipeline.ingest.fetching.folder import Folder, FolderEntry, Subtree
from doxtrend.pipeline.ingest.fetching.layout import no_output, releases_in
from doxtrend.pipeline.ingest.fetching.lookup import Discovery, Lookup, NothingThereError
from doxtrend.pipeline.ingest.fetching.remote import CutDownloadError
from doxtrend.pipeline.model.languages import file_name, is_c_family
from doxtrend.pipeline.model.tree import Glance, Member, Tree
from doxtrend.pipeline.system.errors import InputError


class _Outline(BaseModel):
    """Where an archive has sites. It is cached, since listing an archive unpacks all of it."""

    fingerprint: str
    sites: list[str]  # Folders, each empty or ending in a slash.
    has_code: bool


@dataclass(frozen=True)
class _InnerFolder(Folder):
    archive: Tree
    sites: tuple[str, ...]
    prefix: str

    def members(self) -> Iterator[Member]:
        return self.without(()).members()

    def glance(self) -> Glance:
        return self.archive.glance()

    def entries(self) -> list[FolderEntry]:
        below = [s.removeprefix(self.prefix) for s in self.sites if s.startswith(self.prefix)]
        names = sorted({path.partition("/")[0] for path in below if path})
        return [FolderEntry(name, replace(self, prefix=f"{self.prefix}{name}/")) for name in names]

    def is_site(self) -> bool:
        return self.prefix in self.sites

    def without(self, paths: Collection[str]) -> Tree:
        return Subtree(self.archive, self.prefix, tuple(sorted(paths)))


def releases_in_archive(archive: Tree, file: str, where: str, search: Lookup) -> Discovery:
    name = archive_stem(file) or file
    subfolder = (search.source.subfolder or "").removeprefix("./").strip("/")
    prefix = f"{subfolder}/" if subfolder else ""
    whole = Subtree(archive, prefix) if prefix else archive
    if search.source.from_source:
        return Discovery.only(search.source.release or name.removesuffix(".orig"), whole)
    only = Discovery.only(search.source.release or name, whole)
    try:
        outline = _outline(archive, where, search)
    except (InputError, CutDownloadError):
        return only  # A damaged archive is left to fail as a release.
    sites = tuple(site for site in outline.sites if site.startswith(prefix))
    if not sites:
        hint = ". For source code, add --from-source" if outline.has_code else ""
        raise NothingThereError(f"{no_output(where)}{hint}")
    if len(sites) == 1 or not any(is_version(part) for s in sites for part in s.split("/")):
        return only
    top = _InnerFolder(archive, sites, prefix)
    while not top.is_site() and len(entries := top.entries()) == 1:  # As in engine-1.2/docs/.
        top = replace(top, prefix=f"{top.prefix}{entries[0].name}/")
    found = releases_in(top, name, where, search)
    return only if found.is_only_release else found


def _outline(archive: Tree, where: str, search: Lookup) -> _Outline:
    fingerprint = archive.glance().fingerprint
    remembered = search.recall(where, _Outline)
    if remembered and remembered.fingerprint == fingerprint:
        return remembered
    sites, has_code = set(), False
    with archive.opened(sees_home=True) as opened:
        for member in opened.members():
            has_code |= is_c_family(member.name)
            folder = site_folder(member.name)
            if folder not in sites and _is_output(member):
                sites.add(folder)
    folders = sorted(f"{site}/" if site else "" for site in sites)
    outline = _Outline(fingerprint=fingerprint, sites=folders, has_code=has_code)
    search.remember(where, outline)
    return outline


def _is_output(member: Member) -> bool:
    name = file_name(member.name)
    if member.read is None or member.real_name:  # A link such as `latest` makes no release.
        return False
    return is_doxygen_name(name) or (
        could_be_renamed(name, member.size) and starts_like_map(member.read())
    )
