"""Diagnostics for a step at which the documentation changed, and maybe not the code."""

import json
from collections import Counter
from collections.abc import Collection, Iterator

from doxtrend.pipeline.history.snapshot import Snapshot
from doxtrend.pipeline.model.components import with_parents
from doxtrend.pipeline.model.diagnostics import Diagnostic
from doxtrend.pipeline.store.history import changed_settings
from doxtrend.pipeline.store.placed import Placed
from doxtrend.pipeline.text.wording import abridged, counted

_SCOPE_SHARE = 0.2
_NEARLY_ALL = 0.9
_FOLDERS_NAMED = 5


def settings_change(old: Placed, new: Placed) -> Iterator[Diagnostic]:
    if keys := changed_settings(old.stored, new.stored):
        message = (
            f"{old.key.release} was read with another value of {', '.join(keys)} than"
            f" {new.key.release}. What differs may be due to that, so no budget compares the two."
        )
        yield Diagnostic("settings_change", None, message)


def scope_change(
    old: Snapshot, new: Snapshot, vanished: set[str], appeared: set[str]
) -> Iterator[Diagnostic]:
    for verb, changed, files in (
        ("vanished", vanished, old.files),
        ("appeared", appeared, new.files),
    ):
        if len(changed) > _SCOPE_SHARE * len(files):
            folders = _whole_folders(changed, files)
            places = folders or Counter(_folders(path)[-1] for path in sorted(changed))
            named = [f"{folder or 'the top folder'} ({n:,})" for folder, n in places.most_common()]
            globs = json.dumps(_globs(folders, changed, files), ensure_ascii=False)
            message = (
                f"{len(changed):,} of {counted(len(files), 'file')} {verb} since {old.name}, in"
                f" {abridged(named, _FOLDERS_NAMED)}. If the documentation changed and not the"
                f" code, set exclude = {globs} for this project."
            )
            yield Diagnostic("scope_change", None, message)


def _folders(path: str) -> list[str]:
    """Lists the folders above a path, from the top down."""
    return ["", *(f"{folder}/" for folder in with_parents(path.rpartition("/")[0]))]


def _whole_folders(changed: set[str], files: Collection[str]) -> Counter[str]:
    """The topmost folders in which every file changed."""
    mixed = {"", *(folder for path in files if path not in changed for folder in _folders(path))}
    topmost = (next((f for f in _folders(p) if f not in mixed), None) for p in sorted(changed))
    return Counter(filter(None, topmost))


def _globs(folders: Counter[str], changed: set[str], files: Collection[str]) -> list[str]:
    """Returns patterns for the folders, with a single one for many of one name, such as test/."""
    sizes, hits = (
        Counter(name for path in paths for name in set(path.split("/")[:-1]))
        for paths in (files, changed)
    )
    same_name = Counter(folder.split("/")[-2] for folder in folders)
    globs: Counter[str] = Counter()
    for folder, number in folders.items():
        name = folder.split("/")[-2]
        is_general = same_name[name] > 1 and hits[name] >= _NEARLY_ALL * sizes[name]
        globs[f"**/{name}/**" if is_general else f"{folder}**"] += number
    commonest = [glob for glob, _ in globs.most_common(_FOLDERS_NAMED)]
    return commonest or sorted(changed)[:_FOLDERS_NAMED]
