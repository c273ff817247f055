"""Releases in a git repository, read from a mirror without a checkout."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.config.settings import Settings, Source
from doxtrend.pipeline.config.versions import in_order, is_version
from doxtrend.pipeline.ingest.fetching.archive import archive_stem
from doxtrend.pipeline.ingest.fetching.folder import HEAD_BYTES, Folder, FolderEntry
from doxtrend.pipeline.ingest.fetching.layout import looks_like_code, no_output, offer, releases_in
from doxtrend.pipeline.ingest.fetching.links import follow_links, is_hidden
from doxtrend.pipeline.ingest.fetching.lookup import (
    Discovery,
    Lookup,
    MustFetchError,
    NothingThereError,
    SourceKind,
)
from doxtrend.pipeline.ingest.fetching.mirror import PINNED, Mirror, Refs, read_blob
from doxtrend.pipeline.ingest.fetching.revisions import find_ref, find_revision
from doxtrend.pipeline.model.limits import check_file_count
from doxtrend.pipeline.model.release_key import check_name
from doxtrend.pipeline.model.tree import (
    BuildFacts,
    Glance,
    Member,
    Read,
    SeekableTree,
    Tree,
)
from doxtrend.pipeline.system.digests import DIGEST_PATTERN, digest
from doxtrend.pipeline.system.disk import prune
from doxtrend.pipeline.system.urls import local_path, redacted

_USUAL_BYTES = 2**24
_LINK, _SUBMODULE = "120000", "160000"
_OBSTACLES = {
    _LINK: "it is a link to another release",
    _SUBMODULE: "it is a submodule. Add its repository as a source",
}


class _Row(NamedTuple):
    mode: str
    kind: str
    object_id: str
    name: str


@dataclass(frozen=True)
class GitTree(Folder, SeekableTree):
    mirror: Mirror
    tree_id: str
    ref: str
    target: str  # What the ref pointed to.
    is_revision: bool = False  # The whole revision is the release, so its commit and date apply.

    def members(self) -> Iterator[Member]:
        with self.mirror.start("cat-file", "--batch") as reader:
            for name, blob in _blobs(self.mirror, self.tree_id).items():
                if blob is None:
                    yield Member(name, 0, None)
                else:
                    read = partial(read_blob, reader, blob.object_id)
                    yield Member(name, 0, read, blob.name if blob.name != name else None)

    def read(self, name: str) -> bytes:
        return self.mirror.git("cat-file", "blob", f"{self.tree_id}:{name}")

    def readers(self, names: list[str]) -> Iterator[Read]:
        blobs = _blobs(self.mirror, self.tree_id)
        wanted = [blob.object_id for name in names if (blob := blobs[name])]
        return _readers(self.mirror, self.tree_id, wanted)

    def glance(self) -> Glance:
        return Glance(self.tree_id, 0, _USUAL_BYTES)

    def entries(self) -> list[FolderEntry]:
        return [
            self._entry(row) for row in _list(self.mirror, self.tree_id) if not is_hidden(row.name)
        ]

    def head(self, name: str) -> bytes:
        """Only for a name that suggests a map, since each look may cost a request."""
        return self.read(name)[:HEAD_BYTES] if "map" in name.lower() else b""

    def build_facts(self) -> BuildFacts:
        if not self.is_revision:
            return BuildFacts()
        commit = self.mirror.git("rev-parse", f"{self.target}^{{commit}}").decode().strip()
        # That of an annotated tag, else that of the commit.
        made = self.mirror.git("for-each-ref", "--format=%(creatordate:unix)", self.ref).split()
        date = datetime.fromtimestamp(int(made[0]), UTC).isoformat() if made else None
        return BuildFacts(date, commit)

    @contextmanager
    def opened(self, *, sees_home: bool) -> Iterator[Tree]:
        if sees_home:
            yield self
            return
        with tempfile.TemporaryDirectory(prefix="doxtrend-") as folder:
            mirror = Mirror(Path(folder) / "mirror", self.mirror.url)
            mirror.fetch({self.ref: self.target})
            yield replace(self, mirror=mirror)

    def _entry(self, row: _Row) -> FolderEntry:
        if row.kind == "tree":
            return FolderEntry(row.name, replace(self, tree_id=row.object_id, is_revision=False))
        packed = "archives in git are not read. Name a checkout" if archive_stem(row.name) else None
        return FolderEntry(row.name, obstacle=_OBSTACLES.get(row.mode, packed))


@lru_cache(maxsize=16)
def _list(mirror: Mirror, tree_id: str, *options: str) -> list[_Row]:
    output = os.fsdecode(mirror.git("ls-tree", "-z", *options, tree_id))
    rows = (row.split("\t", 1) for row in output.split("\0") if row)
    return [_Row._make([*facts.split(), name]) for facts, name in rows]


@lru_cache(maxsize=4)
def _blobs(mirror: Mirror, tree_id: str) -> dict[str, _Row | None]:
    """The file behind each path. A submodule has none, nor has a link that leads out."""
    rows = _list(mirror, tree_id, "-r")
    check_file_count(len(rows))
    files = {row.name: row for row in rows if row.mode not in _OBSTACLES}
    links = {row.name: row.object_id for row in rows if row.mode == _LINK}
    reads = _readers(mirror, tree_id, list(links.values())) if links else ()
    targets = {name: os.fsdecode(read()) for name, read in zip(links, reads, strict=True)}
    found = {row.name: files.get(row.name) for row in rows if row.mode != _LINK}
    found |= {name: files.get(real or "") for name, real in follow_links(files, targets).items()}
    return {name: row for name, row in found.items() if not is_hidden(name)}


def _readers(mirror: Mirror, tree_id: str, object_ids: list[str]) -> Iterator[Read]:
    mirror.fetch_contents(tree_id, object_ids)
    with mirror.start("cat-file", "--batch") as reader:
        yield from (partial(read_blob, reader, object_id) for object_id in object_ids)


def mirror_of(source: Source, home: Home) -> Mirror:
    url = source.location if source.is_url else str(local_path(source.location, home.root))
    return Mirror(home.mirrors / digest(redacted(url)), url)


def prune_mirrors(home: Home, settings: Settings) -> None:
    names = {mirror_of(s, home).path.name for p in settings.projects.values() for s in p.sources}
    prune(home.mirrors, rf"{DIGEST_PATTERN}(?:\.lock)?", names | {f"{n}.lock" for n in names})


def _accepts(search: Lookup) -> bool:
    if search.source.names_revisions or search.source.is_url:
        return True
    return (search.path / "HEAD").is_file() and (search.path / "objects").is_dir()


def _discover(search: Lookup) -> Discovery:
    source = search.source
    mirror = mirror_of(source, search.home)
    where, refs = redacted(mirror.url), mirror.remote_refs()
    has_tags = any(is_version(tag) for tag in _tags(refs, "*"))
    takes_all_tags = source.from_source and has_tags and not source.ref and not source.release
    if source.tags or source.last or takes_all_tags:
        return _tagged(search, mirror, refs)
    ref, name = _one_revision(search, mirror, refs)
    tree = _trees(mirror, [ref], source.git_folder)[ref]
    if tree is None:
        raise NothingThereError(f"{name} of {where} has no folder {source.subfolder}")
    return releases_in(tree, name, f"{name} of {where}", search)


def _one_revision(search: Lookup, mirror: Mirror, refs: Refs) -> tuple[str, str]:
    """Returns its ref in the mirror, and its name. Doxygen output is on gh-pages, else at HEAD."""
    source = search.source
    asked = source.ref or ("HEAD" if source.from_source else "gh-pages")
    if ref := find_ref(refs, asked) or (not source.ref and find_ref(refs, "HEAD")):
        _fetch(search, mirror, {ref: refs.objects[ref]})
        name = ref.removeprefix("refs/remotes/").split("/", 2 - ref.startswith("refs/remotes/"))[-1]
        return ref, name.replace("/", "-")
    commit = find_revision(mirror, refs, asked, may_fetch=search.may_write)
    _fetch(search, mirror, {PINNED + commit: commit})
    return PINNED + commit, check_name(source.release or asked.replace("/", "-"))


def _tagged(search: Lookup, mirror: Mirror, refs: Refs) -> Discovery:
    source, where = search.source, redacted(mirror.url)
    matching = _tags(refs, source.tags or "*")
    tags = {tag.replace("/", "-"): ref for tag, ref in matching.items()}
    if not tags:
        raise NothingThereError(f"{where} has no tag that matches {source.tags or '*'}")
    if source.last:
        versions = in_order(filter(is_version, tags), search.project)
        tags = {name: tags[name] for name in versions[-source.last :]}
    _fetch(search, mirror, {ref: refs.objects[ref] for ref in tags.values()})
    trees, found = _trees(mirror, list(tags.values()), source.git_folder), Discovery()
    for tag, ref in matching.items():
        if (taken := tags.get(tag.replace("/", "-"), ref)) != ref:
            found.notes.append(
                f"skipped tag {tag}: the tag {taken.removeprefix('refs/tags/')} gives the same"
                f" name. To take both, add this one with --ref {tag} --release NAME"
            )
    for name, ref in tags.items():
        tree = trees[ref]
        if tree and (source.from_source or tree.holds_output()):
            offer(found, name, tree, search.project, list(tags))
        else:
            lack = f"folder {source.subfolder}" if source.from_source else "Doxygen output"
            found.notes.append(f"skipped tag {ref.removeprefix('refs/tags/')}: it has no {lack}")
    if found.releases:
        return found
    if source.from_source:
        raise NothingThereError(f"no tag of {where} is a release ({'; '.join(found.notes[:3])})")
    code = next((tree for tree in trees.values() if tree and looks_like_code(tree)), None)
    raise no_output(f"the tags {source.tags or '*'} of {where}", code)


def _fetch(search: Lookup, mirror: Mirror, refs: dict[str, str]) -> None:
    if search.may_write:
        mirror.fetch(refs)
    elif mirror.lacking(refs):
        raise MustFetchError


def _tags(refs: Refs, pattern: str) -> dict[str, str]:
    tags = {r.removeprefix("refs/tags/"): r for r in refs.objects if r.startswith("refs/tags/")}
    return {name: ref for name, ref in tags.items() if fnmatchcase(name, pattern)}


def _trees(mirror: Mirror, refs: list[str], folder: str) -> dict[str, GitTree | None]:
    asked = "".join(f"{ref}\n{ref}:{folder}\n" for ref in refs)
    answers = mirror.git("cat-file", "--batch-check", given=os.fsencode(asked)).splitlines()
    rows = [os.fsdecode(answer).split() for answer in answers]
    return {
        ref: GitTree(mirror, tree[0], ref, tip[0], is_revision=True) if tree[1] == "tree" else None
        for ref, tip, tree in zip(refs, rows[::2], rows[1::2], strict=True)
    }


KIND = SourceKind(_accepts, _discover)
