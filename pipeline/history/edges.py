"""The includes gained and lost between two releases, as far as both can tell."""

from dataclasses import dataclass

from doxtrend.pipeline.history.snapshot import Claim, Edge, File, Snapshot


@dataclass
class EdgeChanges:
    """Every file that is still there goes by its new path."""

    kept: set[Edge]
    added: set[Edge]
    removed: set[Edge]


def compare_edges(
    old: Snapshot, new: Snapshot, paths: dict[str, str], same_content: set[str], *, external: bool
) -> EdgeChanges:
    old_files = {paths.get(path, path): file for path, file in old.files.items()}
    if external:
        before = {(paths.get(a, a), b): claim for (a, b), claim in old.externals.items()}
        after = new.externals
    else:
        before = {(paths.get(a, a), paths.get(b, b)): claim for (a, b), claim in old.edges.items()}
        after = new.edges

    def is_real(edge: Edge, claim: Claim, here: dict[str, File], there: dict[str, File]) -> bool:
        """Whether the other release would have shown this include if it had it."""
        includer, included = edge
        if includer not in there or not (external or included in there):
            # Graphs alone lack a file whose only includes Doxygen skipped.
            return not claim.is_doubtful or old.shows_every_file == new.shows_every_file
        this, other = here[includer], there[includer]
        if other.evidence is None or (external and not other.are_externals_named):
            return False
        if this.evidence == other.evidence:
            return True
        is_unseen = other.evidence == "map" and (
            not other.is_certain or (claim.is_inferred and this.evidence != "map")
        )
        return not (is_unseen or claim.is_doubtful or includer in same_content)

    return EdgeChanges(
        before.keys() & after.keys(),
        {e for e in after.keys() - before.keys() if is_real(e, after[e], new.files, old_files)},
        {e for e in before.keys() - after.keys() if is_real(e, before[e], old_files, new.files)},
    )
