"""Telling whether stored times are those of the code that a release has now."""

from doxtrend.pipeline.store.table_folder import PackedTables, TableFolder
from doxtrend.pipeline.system.digests import number_of

CODE = "code"  # This table of the times has a checksum of each file that was timed.


def of_release(times: PackedTables, release: TableFolder) -> PackedTables:
    """Adds to the times what identifies the release's code."""
    import polars as pl  # Not at the top: a run with nothing new does without it.

    rows = sorted(_checksums(release).items())
    code = pl.DataFrame(rows, {"path": pl.String, "checksum": pl.Int64}, orient="row")
    facts = {"input": release.origin.get("input"), "content": release.content_hash}
    return times.with_tables(PackedTables.of({CODE: code}, {}))._replace(facts=facts)


def is_of(times: TableFolder, release: TableFolder) -> bool:
    """Tells whether times were measured on a release's code, under whatever settings."""
    if CODE not in times.rows or times.facts["content"] == release.content_hash:
        return True
    timed, now = dict(times.read(CODE).rows()), _checksums(release)
    if any(timed[path] != now[path] for path in timed.keys() & now.keys()):
        return False
    is_same_input = times.facts["input"] and times.facts["input"] == release.origin.get("input")
    return bool(is_same_input or (timed and timed.keys() == now.keys()))


def _checksums(release: TableFolder) -> dict[str, int]:
    rows = release.read("listings", "path", "digests").rows() if "listings" in release.rows else ()
    return {path: number_of(digests) for path, digests in rows}
