"""The releases in a git repository: its tags, one revision, or the periods of a branch."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import partial

from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.config.settings import Settings, Source
from doxtrend.pipeline.config.versions import in_order, is_version
from doxtrend.pipeline.ingest.fetching.git_periods import releases_of_periods
from doxtrend.pipeline.ingest.fetching.git_tree import trees_at
from doxtrend.pipeline.ingest.fetching.layout import looks_like_code, no_output, offer, releases_in
from doxtrend.pipeline.ingest.fetching.local_git import ask_git
from doxtrend.pipeline.ingest.fetching.lookup import (
    Discovery,
    Lookup,
    MustFetchError,
    NothingThereError,
    SourceKind,
)
from doxtrend.pipeline.ingest.fetching.mirror import PINNED, GitError, Mirror, Refs
from doxtrend.pipeline.model.release_key import check_name
from doxtrend.pipeline.system.digests import DIGEST_PATTERN, digest
from doxtrend.pipeline.system.disk import prune
from doxtrend.pipeline.system.urls import local_path, redacted

# No branch or tag has these signs. The rest is a commit's id, alone or from `git describe`.
_REVISION = re.compile(r"[~^:]|@\{|(?:^|-g)[0-9a-fA-F]{4,}$")
_NAME = re.compile(r"[^~^:]*")
_PLACES = ("refs/heads/", "refs/tags/", "", "refs/remotes/", "refs/remotes/origin/")


def mirror_of(source: Source, home: Home) -> Mirror:
    url = source.location if source.is_url else str(local_path(source.location, home.root))
    return Mirror(home.mirrors / digest(redacted(url)), url)


def prune_mirrors(home: Home, settings: Settings) -> None:
    names = {mirror_of(s, home).path.name for p in settings.projects.values() for s in p.sources}
    prune(home.mirrors, rf"{DIGEST_PATTERN}(?:\.lock)?", names | {f"{n}.lock" for n in names})


def _accepts(search: Lookup) -> bool:
    if search.source.names_revisions or search.source.is_url:
        return True
    if search.source.every and (search.path / ".git").exists():
        return True
    return (search.path / "HEAD").is_file() and (search.path / "objects").is_dir()


def _discover(search: Lookup) -> Discovery:
    source = search.source
    mirror = mirror_of(source, search.home)
    where, refs = redacted(mirror.url), mirror.remote_refs()
    if source.every:
        return _of_periods(search, mirror, refs)
    has_tags = any(is_version(tag) for tag in _tags(refs, "*"))
    takes_all_tags = source.from_source and has_tags and not source.ref and not source.release
    if source.takes_tags or takes_all_tags:
        return _tagged(search, mirror, refs)
    ref, name = _one_revision(search, mirror, refs)
    tree = trees_at(mirror, [ref], source.git_folder)[ref]
    if tree is None:
        raise NothingThereError(f"{name} of {where} has no folder {source.subfolder}")
    found = releases_in(tree, name, f"{name} of {where}", search)
    return replace(found, may_move=ref.startswith(("refs/heads/", "refs/remotes/")))


def _of_periods(search: Lookup, mirror: Mirror, refs: Refs) -> Discovery:
    if not (ref := _named_ref(search.source, refs)):
        raise GitError(f"{redacted(mirror.url)} has no branch {search.source.ref or 'HEAD'}")
    tip = {ref: refs.objects[ref]}
    if search.may_write:
        mirror.fetch(tip, with_history=True)
        mirror.fetch_history()  # The mirror may have had the last commit alone.
    elif mirror.lacking(tip):
        raise MustFetchError
    return releases_of_periods(search, mirror, ref, f"{_name_of(ref)} of {redacted(mirror.url)}")


def _named_ref(source: Source, refs: Refs) -> str | None:
    """Unless the source names one, Doxygen output is on gh-pages, else at HEAD."""
    if source.ref:
        return find_ref(refs, source.ref)
    pages = None if source.from_source else find_ref(refs, "gh-pages")
    return pages or find_ref(refs, "HEAD")


def _name_of(ref: str) -> str:
    folders = 1 if ref.startswith("refs/remotes/") else 2
    return ref.removeprefix("refs/remotes/").split("/", folders)[-1].replace("/", "-")


def _one_revision(search: Lookup, mirror: Mirror, refs: Refs) -> tuple[str, str]:
    """Fetches the revision that the source names, and returns its ref and its release's name."""
    source = search.source
    if ref := _named_ref(source, refs):
        _fetch(search, mirror, {ref: refs.objects[ref]})
        return ref, _name_of(ref)
    asked = source.ref or ("HEAD" if source.from_source else "gh-pages")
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
    trees, found = trees_at(mirror, list(tags.values()), source.git_folder), Discovery()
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


KIND = SourceKind(_accepts, _discover)


def find_ref(refs: Refs, name: str) -> str | None:
    """Returns the full name of a branch or tag."""
    if name == "HEAD" and refs.head in refs.objects:
        return refs.head
    choices = [place + name for place in _PLACES if name != "HEAD"]
    # An ordinary clone has most branches only as those of a remote.
    choices += [r for r in refs.objects if r.startswith("refs/remotes/") and r.endswith(f"/{name}")]
    return next((ref for ref in choices if ref in refs.objects), None)


def find_revision(mirror: Mirror, refs: Refs, revision: str, *, may_fetch: bool) -> str:
    """Returns the id of the commit that a revision such as v2.0~5 names."""
    where = redacted(mirror.url)
    if not _REVISION.search(revision) and revision != "HEAD":
        raise GitError(f"{where} has no branch or tag {revision}")
    name = _NAME.findall(revision)[0]
    ref = find_ref(refs, name)
    spelled = (ref or name) + revision.removeprefix(name)
    if mirror.local_origin:
        commit = _commit_of(spelled, partial(ask_git, mirror.local_origin))
    elif may_fetch:
        commit = _fetched_commit(mirror, refs, ref, spelled)
    else:
        raise MustFetchError
    if not commit:
        raise GitError(f"{where} has no revision {revision}, or too little of its history for it")
    return commit


def _fetched_commit(mirror: Mirror, refs: Refs, start: str | None, revision: str) -> str:
    """Resolves a revision in the mirror's history, since a server knows only branches and tags."""
    named = (ref for ref in refs.objects if ref.startswith(("refs/heads/", "refs/tags/")))
    mirror.fetch({ref: refs.objects[ref] for ref in ([start] if start else named)})
    mirror.fetch_history()
    commit = ""
    with suppress(GitError):
        commit = _commit_of(revision, mirror.text)
    if commit:
        mirror.pin(commit)
    return commit


def _commit_of(revision: str, git: Callable[..., str]) -> str:
    """Resolves a revision in two steps, since `:/text` would take `^{commit}` as more text."""
    found = git("rev-parse", "--verify", "--end-of-options", revision).strip()
    return found and git("rev-parse", "--verify", f"{found}^{{commit}}").strip()
