"""The public macros, from a database that attaches the warehouse."""

import json
import subprocess

import duckdb
import pytest

from tests.support.harness import build_history, program, project_of, query

CONFIG = "include/kestrel/core/config.hpp"
CALLS = [
    f"header_history('kestrel', '{CONFIG}')",
    f"include_chain('kestrel', '1.3', '{CONFIG}', 'regex')",
    *(f"{name}_diff('kestrel', '1.0', '1.3')" for name in ("release", "include", "external")),
]


@pytest.fixture(scope="module")
def attaching(sample, tmp_path_factory):
    other = build_history(tmp_path_factory.mktemp("other"), project_of(a_c=""))
    return (
        f"attach '{other}/warehouse.duckdb' (read_only); create table files (theirs int);"
        f"""attach '{sample}/warehouse.duckdb' as "dox 1.0" (read_only);"""
    )


@pytest.mark.parametrize("call", CALLS)
def test_a_macro_finds_its_own_tables_under_any_alias(sample, attaching, call):
    expected = query(sample, f"from {call}")
    with duckdb.connect() as theirs:
        assert (
            expected and theirs.execute(f'{attaching} from "dox 1.0".{call}').fetchall() == expected
        )
    line = [
        program("duckdb", "DOXTREND_OLD_DUCKDB"),
        "-json",
        "-c",
        f'{attaching} from "dox 1.0".{call}',
    ]
    assert len(json.loads(subprocess.check_output(line))) == len(expected)


@pytest.mark.parametrize("selected", ["*", "count(*)"])
@pytest.mark.parametrize("call", CALLS)
def test_a_misspelt_name_is_an_error(sample, call, selected):
    wrong_name = call.replace("1.3", "1.33") if "1.3" in call else call.replace("config", "konfig")
    for wrong in (wrong_name, call.replace("'kestrel'", "'falcon'")):
        with pytest.raises(duckdb.Error, match=r"The project \w+ has no"):
            query(sample, f"select {selected} from {wrong}")
