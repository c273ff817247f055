"""Every reader on real Doxygen output that is cut, mangled, or saved another way."""

import random

import pytest

from doxtrend.pipeline.ingest.doxygen.readers.batch import read_file
from doxtrend.pipeline.ingest.doxygen.readers.names import unescape
from doxtrend.pipeline.ingest.doxygen.readers.registry import classify
from doxtrend.pipeline.system.errors import DamagedFileError
from sample.regenerate import check_out, document
from tests.support.harness import build, edges, program, query

FILES = {
    "page": "html/node_8hpp.html",
    "listing": "html/node_8hpp_source.html",
    "xml": "xml/node_8hpp.xml",
    "dot": "html/node_8hpp__incl.dot",
    "svg": "svg/node_8hpp__incl.svg",
    "map": "html/node_8hpp__incl.map",
    "file_list": "html/files.html",
    "xml_index": "xml/index.xml",
}


@pytest.fixture(scope="module", params=["OLD", "NEW"])
def output(request, tmp_path_factory):
    doxygen = program("doxygen", f"DOXTREND_{request.param}_DOXYGEN")
    program("dot")
    folder = tmp_path_factory.mktemp("output")
    check_out("1.2", folder / "kestrel")
    settings = {
        "HAVE_DOT": "YES",
        "DOT_CLEANUP": "NO",
        "INPUT": "include",
        "CASE_SENSE_NAMES": "YES",
    }
    settings |= {"CLASS_GRAPH": "NO", "COLLABORATION_GRAPH": "NO", "DIRECTORY_GRAPH": "NO"}
    document(folder / "kestrel", folder, doxygen, **settings, GENERATE_XML="YES")
    document(
        folder / "kestrel", folder, doxygen, **settings, DOT_IMAGE_FORMAT="svg", HTML_OUTPUT="svg"
    )
    return folder


def read(name, data):
    return read_file(data, classify(name.rpartition("/")[2]))


def claims(observations):
    """Each include with its link, and each edge by the links of its ends."""
    found = set()
    for o in observations:
        found |= {(include.spelled, include.target) for include in o.includes or ()}
        if o.graph:
            found |= {(o.graph.keys[a], o.graph.keys[b]) for a, b in o.graph.edges or ()}
            found |= set(o.graph.keys)
    return found


@pytest.mark.parametrize("kind", FILES)
def test_a_cut_file_is_damaged_or_tells_the_same(output, kind):
    name, chance = FILES[kind], random.Random(kind)
    data = (output / name).read_bytes()
    whole, damaged = read(name, data), 0
    assert whole
    for length in [0, 1, *chance.sample(range(len(data)), 150)]:
        try:
            assert read(name, data[:length]) == whole, length
        except DamagedFileError:
            damaged += 1
    assert damaged > 100


@pytest.mark.parametrize("kind", FILES)
def test_a_mangled_file_makes_no_false_edge(output, kind):
    name, chance = FILES[kind], random.Random(kind)
    data = (output / name).read_bytes()
    true = claims(read(name, data))
    real = {path.stem for path in (output / "html").iterdir()}
    for _ in range(400):
        start, length = chance.randrange(len(data)), chance.choice([1, 3, 20, 200])
        noise = chance.choice([b"", chance.randbytes(length), b"<" * length, b'"'])
        try:
            found = read(name, data[:start] + noise + data[start + length :])
        except DamagedFileError:
            continue
        if kind == "page":
            found = found[:1]  # Without its list, a page's inline maps are read, and are true.
        for claim in claims(found) - true:
            # What is new names no file: it is an external, or a link that is then set aside.
            if isinstance(claim, str):
                assert claim not in real
            elif claim and claim[1] in real and (found[0].includes is None):
                assert claim[0] not in real, (start, length, noise)
            elif claim and claim[1] in real:
                assert claim[1] in {c[1] for c in true if isinstance(c, tuple)}


SAVED = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "declared": lambda text: text.replace("UTF-8", "ISO-8859-1").encode(
        "latin-1", "xmlcharrefreplace"
    ),
}


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize("kind", FILES)
def test_how_a_file_was_saved_changes_nothing(output, kind, way):
    name = FILES[kind]
    text = (output / name).read_text(encoding="utf-8")
    if way != "declared" or "UTF-8" in text:
        text = text.replace("kestrel/", "faucon-crécerelle/")
    assert read(name, SAVED[way](text)) == read(name, text.encode())


@pytest.mark.parametrize("kind", ["xml", "svg"])
def test_entities_are_never_expanded(output, kind, tmp_path):
    (tmp_path / "secret").write_text("secret")
    text = (output / FILES[kind]).read_text(encoding="utf-8")
    declaration = f'<!DOCTYPE x [<!ENTITY e SYSTEM "{(tmp_path / "secret").as_uri()}">]>'
    with pytest.raises(DamagedFileError, match="entities"):
        read(
            FILES[kind],
            text.replace("?>", f"?>{declaration}", 1).replace("log.hpp", "&e;").encode(),
        )


def test_a_damaged_file_is_a_row_and_its_includes_are_unknown(output, tmp_path, home):
    (tmp_path / "site").mkdir()
    for page in (output / "html").glob("*_8hpp.html"):
        data = page.read_bytes()
        (tmp_path / "site" / page.name).write_bytes(
            data[:900] if page.name == "node_8hpp.html" else data
        )
    build(home, tmp_path / "site")
    assert query(home, "select path from diagnostics where code = 'damaged_file'") == [
        ("node_8hpp.html",)
    ]
    sql = "select direct_includes, is_exact from include_depth where path like '%' || ?"
    assert query(home, sql, "node.hpp") == [(None, False)]
    assert query(home, sql, "scene.hpp") == [(1, False)]
    assert query(home, sql, "rect.hpp") == [(1, True)]


def test_where_kinds_disagree_the_better_wins_and_it_is_said(output, tmp_path, home):
    (tmp_path / "site").mkdir()
    for page in (output / "html").glob("*_8hpp*.html"):
        text = page.read_text(encoding="utf-8")
        if page.name == "rect_8hpp_source.html":
            text = text.replace("vec2", "color")
        (tmp_path / "site" / page.name).write_text(text, encoding="utf-8")
    build(home, tmp_path / "site")
    rect = "include/kestrel/math/rect.hpp"
    assert {b for a, b in edges(home) if a == rect} == {"include/kestrel/math/vec2.hpp"}
    assert set(query(home, "select code, path from diagnostics")) == {("evidence_conflict", rect)}
    assert query(home, "select is_exact from release_summary") == [(False,)]


@pytest.mark.parametrize(
    ("key", "name"),
    [
        ("_foo_bar_8h", "FooBar.h"),
        ("a_2b__c_8hpp", "a/b_c.hpp"),
        ("a_01b_8c_09_09", "a b.c++"),
        ("gr_xC3_xB6_8h", "grö.h"),
        ("a00015", None),
    ],
)
def test_names_are_unescaped(key, name):
    assert unescape(key) == name
