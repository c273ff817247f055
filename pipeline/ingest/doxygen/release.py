"""From the Doxygen output of one release to its stored tables."""

from concurrent.futures import Executor

from doxtrend.pipeline.cpp.scan_cache import ScanCache
from doxtrend.pipeline.ingest.doxygen.readers.code_lines import scanning_with
from doxtrend.pipeline.ingest.doxygen.readers.site import read_site
from doxtrend.pipeline.ingest.doxygen.reconciling.release import normalise
from doxtrend.pipeline.model.diagnostics import Diagnostic
from doxtrend.pipeline.model.release import Release
from doxtrend.pipeline.model.tree import Tree


def read_doxygen_output(
    tree: Tree,
    strip_prefix: list[str],
    cache: ScanCache,
    pool: Executor | None,
    *,
    is_served: bool,
    with_names: bool,
) -> Release:
    """Reads an opened tree. For a web site, the fact `unfetched` lists the missing pages."""
    with scanning_with(cache, with_names):
        batch, unfetched = read_site(tree, pool, with_names), tree.unfetched()
    message = "Not read: the list of files names it, and the server does not have it."
    batch.diagnostics += [Diagnostic("damaged_file", name, message) for name in unfetched]
    release = normalise(batch, strip_prefix, tree.build_facts())
    if is_served and (unfetched or batch.unread):
        release.facts["unfetched"] = unfetched
    return release
