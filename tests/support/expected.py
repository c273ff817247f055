"""The corpus's expected values."""

import csv
import gzip


def expected(corpus, name):
    path = corpus / "expected" / name
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", newline="") as file:
        return [{n: _typed(n, value) for n, value in row.items()} for row in csv.DictReader(file)]


def expected_edges(corpus, name, release):
    rows = expected(corpus, f"{name}-includes.csv.gz")
    return {(row["includer"], row["included"]) for row in rows if row["release"] == release}


def _typed(name, value):
    return int(value) if value.isdecimal() and name != "release" else value or None
