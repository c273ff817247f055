"""Telling the site that a release means from nested sites and pages left by older builds."""

from collections import Counter

from doxtrend.pipeline.config.versions import version_key
from doxtrend.pipeline.ingest.doxygen.readers.batch import Batch, FileToRead
from doxtrend.pipeline.ingest.doxygen.readers.names import site_folder
from doxtrend.pipeline.ingest.doxygen.readers.observations import Observation
from doxtrend.pipeline.model.diagnostics import Diagnostic
from doxtrend.pipeline.model.languages import is_c_family
from doxtrend.pipeline.text.wording import abridged, counted


def keep_current_site(batch: Batch, graphs: list[FileToRead]) -> set[str]:
    """Drop all else from the batch, and return the folders of the site's HTML and XML."""
    xml = [o for o in batch.observations if o.member.endswith(".xml") and not o.graph]
    html = [o for o in batch.observations if not o.member.endswith(".xml") or o.graph]
    named_graphs = [wanted.name for wanted in graphs if wanted.file.key]
    folders: set[str] = set()
    batch.observations = []
    for found, fallback in ((xml, []), (html, named_graphs)):
        members = [o.member for o in found if o.is_file and o.key] or fallback
        sizes = Counter(map(site_folder, members))
        if not sizes:
            batch.observations += [o for o in found if o.graph]
            continue
        main = min(sizes, key=lambda f: (f.count("/") + bool(f), "latex" in f, -sizes[f], f))
        folders.add(main)
        for other in sorted(sizes.keys() - {main}):
            message = f"A second site, left out in favour of the one in {main or 'the top folder'}."
            batch.diagnostics.append(Diagnostic("other_site", other, message))
        batch.observations += _without_stale(
            [o for o in found if site_folder(o.member) == main], batch.diagnostics
        )
    if folders:
        outside = {w.name for w in batch.unread if site_folder(w.name) not in folders}
        batch.diagnostics = [d for d in batch.diagnostics if d.path not in outside]
        batch.unread = [w for w in batch.unread if site_folder(w.name) in folders]
    return folders


def _without_stale(found: list[Observation], diagnostics: list[Diagnostic]) -> list[Observation]:
    """The list of files says what is current. Without one, the newest Doxygen does."""
    index = [o for o in found if o.evidence == "index"]
    listed = {o.key for o in index}
    versions = {o.version for o in index or found if o.version and o.is_file}
    current = max(versions, key=version_key, default=None)
    has_current = {o.key for o in found if o.version == current and o.evidence != "index"}

    def is_stale(observation: Observation) -> bool:
        is_other_build = current is not None and observation.version not in (None, current)
        if not listed:
            return is_other_build
        return observation.key not in listed or (is_other_build and observation.key in has_current)

    stale = sorted({o.member for o in found if is_c_family(o.path or "") and is_stale(o)})
    if stale:
        message = f"Left out {counted(len(stale), 'page')} of an older build: {abridged(stale)}."
        diagnostics.append(Diagnostic("stale_page", None, message))
    return [o for o in found if not is_stale(o)]
