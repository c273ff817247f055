"""Which project files a release documents, and the path of each."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from doxtrend.pipeline.ingest.doxygen.readers.batch import Batch
from doxtrend.pipeline.ingest.doxygen.readers.names import unescape
from doxtrend.pipeline.ingest.doxygen.readers.observations import OTHER_PROJECT, Observation
from doxtrend.pipeline.ingest.doxygen.readers.registry import GRAPHS, PER_FILE
from doxtrend.pipeline.model.diagnostics import Diagnostic
from doxtrend.pipeline.model.languages import (
    is_c_family,
    is_other_language,
    shared_folders,
    stripped,
)

# Pages with a title tell a path best, and a list of files worst.
_PATH_ORDER = (*sorted(PER_FILE, key=lambda kind: kind == "page"), *GRAPHS, "index")
_ROOTED = re.compile(r"/|[A-Za-z]:/|\.\./")


@dataclass
class Catalogue:
    paths: dict[str, str]  # The key of each file maps to its path.
    guessed: set[str]  # Paths that only a link tells, which may lack their folders.
    root: list[str]  # The folders above all files, as documented.
    is_root_stripped: bool
    diagnostics: list[Diagnostic]


def build_catalogue(batch: Batch, strip_prefix: list[str]) -> Catalogue:
    """Lists the release's files, and gives each renamed graph the key of its root."""
    observations = batch.observations
    linked = _linked_keys(observations)
    indexed = {o.key for o in observations if o.evidence == "index"}
    _find_roots_of_renamed_graphs(observations, linked)
    spellings = defaultdict(list)
    for o in sorted(observations, key=lambda o: _PATH_ORDER.index(o.evidence)):
        is_current = o.key in indexed if indexed else o.is_file or o.key in linked
        if o.key and o.path and is_current:
            spellings[o.key].append(stripped(o.path, strip_prefix))
    documented = {key: _fullest(paths) for key, paths in spellings.items()}
    guessed = {}
    if not indexed:
        unread = {wanted.file.key: None for wanted in batch.unread if wanted.file.key}
        roots = {o.key: None for o in observations if o.graph and o.key}
        for key, label in (unread | roots | linked).items():
            if key not in documented and (name := unescape(key) or label):
                guessed[key] = stripped(name, []).lstrip("./")
    including = {o.key for o in observations if o.includes or (o.graph and not o.graph.is_reverse)}
    chosen = {
        key
        for key, path in (documented | guessed).items()
        if is_c_family(path)
        or (not is_other_language(path) and (key in linked or key in including))
    }
    relative, root, is_stripped = _without_build_root(documented, chosen)
    paths = {key: path for key, path in (relative | guessed).items() if key in chosen}
    return Catalogue(
        paths,
        {path for key, path in guessed.items() if key in chosen} - set(relative.values()),
        root,
        is_stripped,
        _duplicates(observations, paths),
    )


def _linked_keys(observations: list[Observation]) -> dict[str, str | None]:
    """Each key that an include links to, with a name that it is given there."""
    linked: dict[str, str | None] = {}
    for o in observations:
        if o.is_file and not is_other_language(o.path or ""):
            for include in o.includes or ():
                key = None if include.target == OTHER_PROJECT else include.target
                if key and spells(include.spelled, unescape(key)):
                    linked.setdefault(key, include.spelled)
        if o.graph:
            labels: Sequence[str | None] = o.graph.labels or [None for _ in o.graph.keys]
            linked.update((k, label) for k, label in zip(o.graph.keys, labels, strict=True) if k)
    return linked


@lru_cache(maxsize=2**16)
def spells(spelled: str, path: str | None) -> bool:
    """Whether an include could name this file. Where it cannot, its link is mangled."""
    name = spelled.replace("\\", "/").rpartition("/")[2]
    return path is None or name.lower() == path.rpartition("/")[2].lower()


def _find_roots_of_renamed_graphs(
    observations: list[Observation], linked: dict[str, str | None]
) -> None:
    renamed = [o for o in observations if o.key is None and o.graph and o.path]
    if not renamed:
        return
    by_name = {unescape(key): key for key in linked}
    by_name |= {o.path: o.key for o in observations if o.key and o.path and o.is_file}
    for o in renamed:
        parts = (o.path or "").split("/")
        endings = ("/".join(parts[start:]) for start in range(len(parts)))
        # No real key has a slash, so the root's own path cannot be taken for one.
        o.key = next((by_name[e] for e in endings if e in by_name), f"/{o.path}")


def _fullest(paths: list[str]) -> str:
    """The most trusted path, unless it is a bare name and another has the folders."""
    return next((path for path in paths if "/" in path), paths[0])


def _without_build_root(
    documented: dict[str, str], chosen: set[str]
) -> tuple[dict[str, str], list[str], bool]:
    """Drops the folders that all absolute paths share. store/roots.py refines this."""
    rooted = {key: path for key, path in documented.items() if _ROOTED.match(path)}
    if not rooted:
        return (
            documented,
            shared_folders([documented[k] for k in chosen & documented.keys()]),
            False,
        )
    root = shared_folders(list(rooted.values()))
    others = {path for key, path in documented.items() if key not in rooted}
    relative = dict(documented)
    for key, path in rooted.items():
        parts = path.split("/")
        short = _relative(parts[len(root) :])
        relative[key] = _relative(parts) if short in others else short
    is_whole = chosen & documented.keys() <= rooted.keys()
    return relative, _relative(root).split("/") if is_whole and _relative(root) else [], is_whole


def _relative(parts: list[str]) -> str:
    return "/".join(part for part in parts if part not in ("", "..") and not part.endswith(":"))


def _duplicates(observations: list[Observation], paths: dict[str, str]) -> list[Diagnostic]:
    keys = defaultdict(set)
    for o in observations:
        if o.key in paths and o.evidence in PER_FILE:
            keys[paths[o.key or ""], o.evidence, o.member.endswith(".xml")].add(o.key)
    message = "Several pages document a file of this path, and were taken for one file."
    doubled = sorted({path for (path, _, _), found in keys.items() if len(found) > 1})
    return [Diagnostic("duplicate_path", path, message) for path in doubled]
