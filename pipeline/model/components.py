"""Finding the components that a maintainer would name, from the paths of a project's files.

Some folders only tell how code is packaged: include/ and src/, and a folder that wraps nearly all
of its parent, as include/engine/ does. Without those, include/engine/net/ and src/net/ have the
same name, net. Each top name is a component. One with much of the project is split further.

The layout comes from the newest release, and applies to all, so that components keep their names.
"""

import re
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

OTHER = "other"

_PACKAGING = {"include", "includes", "inc", "src", "source", "sources", "lib", "libs"}
_PACKAGING |= {"public", "private"}
_NEVER_SPLIT = re.compile(
    r"(?:^|/)(?:(?:unit_?)?test\w*|examples?|samples?|bench\w*|docs?|third[_-]?party|3rd[_-]?party"
    r"|extern(?:al)?s?|vendor|deps)$",
    re.IGNORECASE,
)
_FEWEST, _MOST = 5, 30
_SHARE_OF_A_WRAPPER = 0.9  # A wrapper has this share of the files in its parent.
_SHARE_TO_SPLIT = 0.25  # A component with this share of the project's files is split.
_SHARE_OF_A_PART = 0.02  # A smaller part stays in the component that is split.


class Layout(NamedTuple):
    wrappers: tuple[str, ...] = ()  # These folders have no part in a name.
    parts: tuple[str, ...] = ()  # These names below the top are components of their own.
    merged: tuple[str, ...] = ()  # These small components together are `other`.
    components: tuple[str, ...] = ()  # The newest release has these components.

    def component_of(self, folder: str) -> str:
        """Returns a folder's component. include/ and src/ themselves are each their own."""
        names = self.names_of(folder)
        own = (name for name in names[:0:-1] if name in self.parts)
        component = next(own, names[0]) if names else folder or "."
        return OTHER if component in self.merged else component

    def names_of(self, folder: str) -> list[str]:
        """Returns [net, net/http] for include/engine/net/http."""
        names: list[str] = []
        for path in with_parents(folder):
            name = path.rpartition("/")[2]
            if name.lower() not in _PACKAGING and path not in self.wrappers:
                names.append(f"{names[-1]}/{name}" if names else name)
        return names


def find_layout(paths: Collection[str]) -> Layout:
    folders = Counter(path.rpartition("/")[0] for path in paths)
    layout, tried = Layout(_wrappers(folders)), set[str]()
    while True:
        sizes = Counter[str]()
        for folder, files in folders.items():
            sizes[layout.component_of(folder)] += files
        has_few = len(sizes) < _FEWEST
        least = 0 if has_few else _SHARE_TO_SPLIT * len(paths)
        large = (n for n in _largest_first(sizes) if sizes[n] > least and n not in tried)
        whole = next((name for name in large if not _NEVER_SPLIT.search(name)), None)
        if whole is None or len(sizes) >= _MOST:
            smallest = _largest_first(sizes)[_MOST - 1 :] if len(sizes) > _MOST else []
            layout = layout._replace(merged=tuple(sorted(smallest)))
            return layout._replace(components=tuple(sorted(set(map(layout.component_of, folders)))))
        tried.add(whole)
        parts = Counter[str]()
        for folder, files in folders.items():
            if whole in (names := layout.names_of(folder))[:-1]:
                parts[names[names.index(whole) + 1]] += files
        chosen = [n for n in _largest_first(parts) if parts[n] >= _SHARE_OF_A_PART * len(paths)]
        layout = layout._replace(
            parts=tuple(sorted([*layout.parts, *chosen[: _MOST - len(sizes)]]))
        )


def _wrappers(folders: Counter[str]) -> tuple[str, ...]:
    below = Counter({"": folders.total()})
    for folder, files in folders.items():
        below.update(dict.fromkeys(with_parents(folder), files))
    wrappers, others = set[str](), set[str]()
    for path in sorted(below.keys() - {""}):  # Each folder comes after its parent.
        parent = path.rpartition("/")[0]
        if not parent or parent in wrappers or parent.rpartition("/")[2].lower() in _PACKAGING:
            is_wrapper = below[path] >= _SHARE_OF_A_WRAPPER * below[parent]
            (wrappers if is_wrapper else others).add(path)
    # Beside src/net/ and src/ui/, include/net/ wraps nothing, even if it is all that is public.
    siblings = {_without_packaging(path) for path in others if "/" in path}
    return tuple(sorted(path for path in wrappers if _without_packaging(path) not in siblings))


def _without_packaging(path: str) -> tuple[str, ...]:
    return tuple(name for name in path.split("/") if name.lower() not in _PACKAGING)


def with_parents(folder: str) -> list[str]:
    names = folder.split("/") if folder else []
    return ["/".join(names[:end]) for end in range(1, len(names) + 1)]


def _largest_first(sizes: Counter[str]) -> list[str]:
    return sorted(sizes, key=lambda name: (-sizes[name], name))
