"""Each kind of evidence for Arm NN, alone and in turn."""

import re
import tarfile

import pytest

from tests.support.expected import expected, expected_edges
from tests.support.harness import build, codes, column, edges, query


def test_seeds(corpus, home):
    build(home, corpus / "seeds")
    for row in expected(corpus, "seeds.csv"):
        names = list(row)[2:]
        sql = f"select {', '.join(names)}, is_exact from include_depth where path = ?"
        assert query(home, sql, row["path"]) == [(*(row[name] for name in names), False)]
    assert query(home, "select lines, kind from files where path = 'Tensor.hpp'") == [
        (None, "header")
    ]


def test_maps_without_edges(corpus, home):
    build(home, corpus / "armnn-maps")
    metrics = expected(corpus, "armnn-maps-metrics.csv.gz")
    for release in ("21.02", "21.05", "21.08", "24.02"):
        assert edges(home, release) == expected_edges(corpus, "armnn-maps", release)
    wanted = {(r["release"], r["path"], r["depth"], r["transitive_includes"]) for r in metrics}
    found = set(query(home, "select release, path, depth, transitive_includes from include_depth"))
    assert found <= wanted
    assert {row[2:] for row in wanted - found} == {(0, 0)}  # Maps do not show isolated files.
    assert column(home, "select distinct is_inferred from includes") == [True]
    assert column(home, "select distinct cost_unit from releases") == ["files"]


@pytest.mark.parametrize(
    ("name", "precision", "recall", "is_exact"),
    [
        ("xml", 1, 1, True),
        ("pages", 1, 1, True),
        ("dot", 1, 1, True),
        ("doxygen-1.18-site", 1, 1, True),
        ("svg-capped", 1, 0.999, False),
        ("doxygen-1.18-maps", 1, 0.999, False),
        ("maps-capped", 0.999, 0.999, False),
        ("listings", 0.96, 0.999, False),
    ],
)
def test_each_format_alone(corpus, home, name, precision, recall, is_exact):
    build(home, corpus / "armnn-formats" / f"{name}.tar.xz")
    found, wanted = edges(home), expected_edges(corpus, "armnn-maps", "21.08")
    print(name, len(found - wanted), "false,", len(wanted - found), "missed of", len(wanted))
    assert len(found & wanted) >= precision * len(found)
    assert len(found & wanted) >= recall * len(wanted)
    assert column(home, "select is_exact from release_summary") == [is_exact]
    # Wherever a file is called exact, it is.
    metrics = [r for r in expected(corpus, "armnn-maps-metrics.csv.gz") if r["release"] == "21.08"]
    exact = query(home, "select path, depth, transitive_includes from include_depth where is_exact")
    assert set(exact) <= {(r["path"], r["depth"], r["transitive_includes"]) for r in metrics}


@pytest.mark.parametrize(
    "names",
    [("pages", "xml", "doxygen-1.18-site"), ("xml", "listings", "dot", "maps-capped", "pages")],
)
def test_a_change_of_tooling_is_no_change_of_code(corpus, tmp_path, home, names):
    (tmp_path / "docs").mkdir()
    for number, name in enumerate(names, start=1):
        (tmp_path / "docs" / f"{number}.0.tar.xz").symlink_to(
            corpus / "armnn-formats" / f"{name}.tar.xz"
        )
    build(home, tmp_path / "docs")
    assert len(query(home, "from releases")) == len(names)
    assert query(home, "from include_changes") == []
    assert query(home, "from churn where status != 'unchanged'") == []
    assert query(home, "from lost_includes") == []
    assert "evidence_change" in codes(home)


def test_arrows_without_ids_are_traced(corpus, tmp_path, home):
    """Doxygen strips the ids from the maps that it puts into pages."""
    (tmp_path / "site").mkdir()
    with tarfile.open(corpus / "armnn-formats" / "doxygen-1.18-maps.tar.xz") as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            text = re.sub(
                rb'(<area shape="\w+") id="\w+"', rb"\1", archive.extractfile(member).read()
            )
            (tmp_path / "site" / member.name.rpartition("/")[2]).write_bytes(text)
    build(home, tmp_path / "site")
    found, wanted = edges(home), expected_edges(corpus, "armnn-maps", "21.08")
    assert found <= wanted
    assert len(found) >= 0.999 * len(wanted)
