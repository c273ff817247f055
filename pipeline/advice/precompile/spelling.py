"""How a precompiled header can spell a project's header, so that the target's flags find it."""

import posixpath
from collections import Counter

from pyroaring import BitMap

from doxtrend.pipeline.advice.codebase import Codebase


class Spellings:
    def __init__(self, codebase: Codebase, read: BitMap) -> None:
        """`read` has the nodes that the target reads."""
        self._labels, roots = codebase.labels[: codebase.files], Counter[str]()
        for one in codebase.includes:
            if one.includer in read and one.included < codebase.files and one.spelled:
                path = self._labels[one.included]
                root = path.removesuffix(one.spelled)
                is_beside = root.rstrip("/") == posixpath.dirname(self._labels[one.includer])
                if root != path and not (one.is_quoted and is_beside):
                    roots[root] += 1
        # The target's includes find files in these folders that are not beside them.
        self._roots = sorted(roots, key=lambda root: (-len(root), root))

    def of(self, header: int) -> str | None:
        """Returns None where no spelling is known, or where it could mean another file too."""
        path = self._labels[header]
        for spelled in (path.removeprefix(root) for root in self._roots if path.startswith(root)):
            if sum(f"/{other}".endswith(f"/{spelled}") for other in self._labels) == 1:
                return spelled
        return None
