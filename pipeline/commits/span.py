"""The commits between two releases, and the changes to each file in them, through renames."""

from collections.abc import Callable
from functools import lru_cache

from pyroaring import BitMap

from doxtrend.pipeline.commits.repository import Change
from doxtrend.pipeline.system.collecting import grouped

# A test on a file's blob. None stands for a file that does not exist.
FileState = Callable[[str | None], bool]


class Span:
    """The commits between two releases. A file is known by the last name that it has in them."""

    def __init__(self, parents: dict[str, list[str]], changes: list[Change]) -> None:
        """Both arguments list each commit after its parents."""
        self.number = {commit: number for number, commit in enumerate(parents)}
        self._parents = [[self.number[p] for p in own if p in parents] for own in parents.values()]
        self._descendants = lru_cache(maxsize=2**12)(self._descendants_of)
        self._renames = grouped(
            (change.renamed_from, change) for change in changes if change.renamed_from
        )
        self._changes = grouped((self.last_name(one.path, one.commit), one) for one in changes)

    def last_name(self, path: str, commit: str | None = None) -> str:
        """Returns the final name of the file that has `path` in `commit`, or else at the start."""
        followed = set[Change]()
        while path in self._renames:
            later = (
                rename
                for rename in self._renames[path]
                if rename not in followed and not (commit and self._leads_to(rename.commit, commit))
            )
            if (rename := next(later, None)) is None:
                break
            followed.add(rename)
            path, commit = rename.path, rename.commit
        return path

    def changes_of(self, file: str) -> list[Change]:
        return self._changes.get(file, [])

    def names_of(self, file: str) -> set[str]:
        return {file, *(change.renamed_from or file for change in self.changes_of(file))}

    def commit_that_made(self, changes: list[Change], state: FileState, wanted: bool) -> str | None:
        """Returns the commit since which the state of their file has stayed as wanted."""
        changing = [c for c in changes if all(state(blob) != state(c.after) for blob in c.before)]
        # A parent that lacks the file may have it by another name, and the merge then made nothing.
        sure = [change for change in changing if len(change.before) == 1 or all(change.before)]
        for candidates in (sure, changing):
            for place, change in enumerate(candidates):
                later = candidates[place + 1 :]
                is_undone = any(self._leads_to(change.commit, other.commit) for other in later)
                if state(change.after) == wanted and not is_undone:
                    return change.commit
        return None

    def _leads_to(self, earlier: str, later: str) -> bool:
        """Whether one commit is the other, or an ancestor of it."""
        first, second = self.number[earlier], self.number[later]
        return first == second or (first < second and second in self._descendants(first))

    def _descendants_of(self, commit: int) -> BitMap:
        found = {commit}
        for later in range(commit + 1, len(self._parents)):
            if not found.isdisjoint(self._parents[later]):
                found.add(later)
        return BitMap(found)
