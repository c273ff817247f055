"""Reading one release: lists and listings first, then only the graphs that can add to them."""

from collections import Counter, defaultdict
from collections.abc import Callable
from concurrent.futures import Executor
from functools import partial

from doxtrend.pipeline.config.versions import version_key
from doxtrend.pipeline.cpp.directives import Condition
from doxtrend.pipeline.ingest.doxygen.readers.batch import (
    Batch,
    FileToRead,
    read_batch,
    read_by_name,
)
from doxtrend.pipeline.ingest.doxygen.readers.names import could_be_renamed, site_folder, unescape
from doxtrend.pipeline.ingest.doxygen.readers.observations import Observation, OutputFile
from doxtrend.pipeline.ingest.doxygen.readers.registry import (
    GRAPHS,
    LISTS,
    classify,
    is_doxygen_name,
)
from doxtrend.pipeline.model.diagnostics import Diagnostic
from doxtrend.pipeline.model.languages import file_name, is_c_family
from doxtrend.pipeline.model.tree import Member, SeekableTree, Tree
from doxtrend.pipeline.text.wording import abridged, counted

_CHUNK = 64


def read_site(tree: Tree, pool: Executor | None = None, with_names: bool = True) -> Batch:
    """Reads every file of a site. With a pool, a folder's files go to several processes."""
    graphs: list[FileToRead] = []
    unsafe: list[str] = []
    left_out: list[FileToRead] = []

    def first_pass(member: Member) -> FileToRead | None:
        name = file_name(member.name)
        file = classify(name)
        if member.read is None:
            unsafe.append(member.name)
            if file and is_doxygen_name(name) and ".." not in member.name:
                left_out.append(FileToRead(member.name, 0, file))
        elif file and file.kind not in GRAPHS:
            return FileToRead(member.name, member.size, file)
        elif file or (could_be_renamed(name, member.size) and "__incl" not in name):
            graphs.append(FileToRead(member.name, member.size, file or OutputFile("map")))
        return None

    batch = _read(tree, first_pass, pool, with_names)
    known = {o.key for o in batch.observations}
    known |= {include.target for o in batch.observations for include in o.includes or ()}
    batch.unread += [link for link in left_out if link.file.key in known]
    folders = keep_current_site(batch, graphs)
    choices = _graphs_worth_opening(batch.observations, graphs, folders)
    while choices:
        best = {options[0].name: options[0] for options in choices}
        found = _read(tree, partial(_pick, best), pool, with_names)
        batch.extend(found)
        damaged = {*found.unread, *found.absent}
        choices = [options[1:] for options in choices if options[0] in damaged and options[1:]]
    if unsafe:
        message = (
            f"Not read: {len(unsafe):,} links, submodules or unsafe names"
            f" ({abridged(sorted(unsafe))})."
        )
        batch.diagnostics.append(Diagnostic("unsafe_member", None, message))
    batch.observations.sort(key=lambda observation: observation.member)
    return batch


def _pick(wanted: dict[str, FileToRead], member: Member) -> FileToRead | None:
    return wanted.get(member.name)


def _read(
    tree: Tree,
    choose: Callable[[Member], FileToRead | None],
    pool: Executor | None,
    with_names: bool,
) -> Batch:
    picked: dict[str, FileToRead] = {}

    def pick(member: Member) -> bool:
        if wanted := choose(member):
            picked[member.name] = wanted
        return wanted is not None

    if pool is None or not isinstance(tree, SeekableTree):
        return read_batch((picked[member.name], read) for member, read in tree.chosen(pick))
    files = [picked[member.name] for member, _ in tree.chosen(pick)]
    chunks = [files[start : start + _CHUNK] for start in range(0, len(files), _CHUNK)]
    batch = Batch()
    for part in pool.map(partial(read_by_name, tree, with_names), chunks):
        batch.extend(part)
    return batch


def _graphs_worth_opening(
    observations: list[Observation], graphs: list[FileToRead], folders: set[str]
) -> list[list[FileToRead]]:
    """For each graph that can add something, the formats that it exists in, the best first."""
    needed = _keys_to_check(observations)
    choices = defaultdict(list)
    for wanted in graphs:
        key, is_reverse = wanted.file.key, wanted.file.is_reverse
        is_needed = needed is None or (key in needed and not is_reverse)
        if is_needed and (not folders or site_folder(wanted.name) in folders):
            choices[key or wanted.name.rpartition(".")[0] or wanted.name, is_reverse].append(wanted)
    ordered = [
        sorted(c, key=lambda w: (GRAPHS.index(w.file.kind), w.name)) for c in choices.values()
    ]
    # Renamed maps that differ only in their suffix are different graphs.
    renamed = [[w] for c in ordered for w in c if w.file == OutputFile("map")]
    return renamed + [c for c in ordered if c[0].file != OutputFile("map")]


def _keys_to_check(observations: list[Observation]) -> set[str | None] | None:
    """Returns the files whose graph may add to their list of includes, or None for all files."""
    lists = [o for o in observations if o.evidence in LISTS and o.is_file]
    kinds = {o.evidence for o in lists if o.includes}
    if not kinds:
        return None
    settled = {o.key for o in lists if o.evidence in kinds}
    settled |= {
        o.key
        for o in observations
        if o.listing and all(include.condition != Condition.IF for include in o.includes or ())
    }
    known = {o.key for o in observations if o.is_file and is_c_family(o.path or "")}
    linked = {include.target for o in lists for include in o.includes or () if include.target}
    uncertain = (known | {key for key in linked if unescape(key)}) - settled
    # A file without a page has no graph, but shows in the graphs of its includers.
    return uncertain | {
        o.key for o in lists if any(i.target in uncertain for i in o.includes or ())
    }


def keep_current_site(batch: Batch, graphs: list[FileToRead]) -> set[str]:
    """Drops nested sites and stale pages from the batch, and returns the site's folders."""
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
    """Drops pages that the file list lacks, or without a list those of an older Doxygen."""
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
