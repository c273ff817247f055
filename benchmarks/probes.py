"""What runs in a process of its own: `python -m benchmarks.probes NAME FOLDER`.

Each imports only what it needs, and most print their seconds without start-up.
"""

import sys
import time
from pathlib import Path

from doxtrend.pipeline.figures.sizes import SizedGraph


def parse_pages(folder: Path) -> None:
    """The baseline for whole runs: only parsing, on one core."""
    from lxml import etree

    parser = etree.HTMLParser()
    for page in folder.rglob("*_8*html"):  # File pages and listings: _8 stands for a dot.
        etree.fromstring(page.read_bytes(), parser)


def xml_with_doxmlparser(folder: Path) -> None:
    import doxmlparser  # type: ignore[import-untyped]
    import networkx  # type: ignore[import-untyped]

    start = time.perf_counter()
    index = next(folder.rglob("index.xml"))
    graph = networkx.DiGraph()
    for entry in doxmlparser.index.parse(str(index), True).get_compound():
        if entry.get_kind() == "file":
            page = doxmlparser.compound.parse(str(index.with_name(f"{entry.refid}.xml")), True)
            for file in page.get_compounddef():
                graph.add_node(file.id)
                graph.add_edges_from((file.id, i.refid) for i in file.get_includes() if i.refid)
    for file in graph:
        networkx.descendants(graph, file)
    print(time.perf_counter() - start)


def xml_with_doxtrend(folder: Path) -> None:
    from doxtrend.pipeline.config.settings import Scope
    from doxtrend.pipeline.figures.metrics import analyse
    from doxtrend.pipeline.ingest.doxygen.readers.site import read_site
    from doxtrend.pipeline.ingest.doxygen.reconciling.release import normalise
    from doxtrend.pipeline.ingest.fetching.local import LocalFolder
    from doxtrend.pipeline.model.tree import BuildFacts
    from doxtrend.pipeline.store.scope import Rebase, scoped
    from doxtrend.pipeline.weights.profile import load_profile

    start = time.perf_counter()
    release = normalise(read_site(LocalFolder(folder)), [], BuildFacts())
    within = scoped(release, Scope(), Rebase())
    analyse(within, SizedGraph(within, load_profile(None)))
    print(time.perf_counter() - start)


def open_report(file: Path) -> None:
    """From navigation until the search, which is the last part to be connected, finds a file."""
    import shutil

    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        start = time.perf_counter()
        page.goto(file.as_uri())
        page.wait_for_selector(".chart svg")
        page.fill("#search", ".h")
        page.wait_for_selector("#results a")
        print(time.perf_counter() - start)


if __name__ == "__main__":
    globals()[sys.argv[1]](Path(sys.argv[2]))
