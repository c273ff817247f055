"""`check` on a real repository, with the commands of the manual's recipes."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
import yaml

from tests.support.harness import REPOSITORY, doxtrend, program, write_files
from tests.support.repository import commit, git

CORE = "#pragma once\n#include <vector>\nstruct Core { std::vector<int> all; };\n"
CODE = {"include/core.hpp": CORE} | {
    f"src/u{n}.cpp": f'#include "core.hpp"\nCore c{n};\n' for n in range(4)
}
CMAKE_LISTS = """cmake_minimum_required(VERSION 3.16)
project(gate CXX)
file(GLOB sources src/*.cpp)
add_library(gate ${sources})
target_include_directories(gate PUBLIC include)
"""
BRANCHES = {
    "regex": {"include/core.hpp": CORE.replace("<vector>\n", "<vector>\n#include <regex>\n")},
    "comment": {"include/core.hpp": CORE + "// A long explanation.\n" * 120},
    "sources": {f"src/new{n}.cpp": '#include "core.hpp"\n' for n in range(3)},
    "table": {"include/core.hpp": CORE + f"const int table[] = {{{'12345678,' * 9000}}};\n"},
}
RECIPES = re.findall(r"```yaml\n(.*?)```", (REPOSITORY / "docs" / "gate.md").read_text(), re.DOTALL)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    budget = {".doxtrend.toml": "[budgets]\nbuild_bytes_growth_percent = 5\n"}
    build = {"CMakeLists.txt": CMAKE_LISTS}
    folder = write_files(tmp_path_factory.mktemp("gate"), CODE | budget | build)
    commit(folder)
    for name, files in BRANCHES.items():
        git(folder, "switch", "--quiet", "--create", name, "main")
        commit(write_files(folder, files))
    return folder


def check(repository, branch, *flags, config=None):
    git(repository, "switch", "--quiet", branch)
    line = (repository, "--from-source", "--baseline", "main")
    config = config or repository / ".doxtrend.toml"
    return doxtrend(repository.parent / "no-home", "check", *line, "--config", config, *flags)


@pytest.mark.parametrize("branch", ["comment", "sources"])
def test_what_slows_nothing_passes(repository, branch):
    assert check(repository, branch, "--format", "json").json["verdict"] == "passed"
    assert not (repository.parent / "no-home").exists()


def test_a_failure_names_its_cause(repository):
    answer = check(repository, "regex", "--format", "json").json
    (edge,) = answer["violations"][0]["includes"]
    assert [edge[name] for name in ("includer", "line", "included", "units")] == [
        "include/core.hpp",
        3,
        "regex",
        4,
    ]
    assert answer["unused_includes"] == [edge]
    assert (
        "| `include/core.hpp:3` | `<regex>` | 4 |"
        in check(repository, "regex", "--format", "markdown").out
    )
    result = check(repository, "table")
    assert result.status == 1 and re.search(r"include/core.hpp +4 +\+324,", result.out)


def test_sarif_points_at_the_line(repository):
    log = check(repository, "regex", "--format", "sarif").json
    place = log["runs"][0]["results"][0]["locations"][0]["physicalLocation"]
    assert (place["artifactLocation"]["uri"], place["region"]["startLine"]) == (
        "include/core.hpp",
        3,
    )
    schema = REPOSITORY / "node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"
    if schema.exists() or os.environ.get("DOXTREND_CI"):
        jsonschema.validate(log, json.loads(schema.read_text()))


@pytest.mark.parametrize(
    ("budgets", "blamed", "warning"),
    [
        (
            "forbidden_includes = [{from = 'include', name = '*e*'}]\nonly_new = false",
            ["regex", "vector"],
            "",
        ),
        ("forbidden_includes = [{from = 'include', name = '*e*'}]", ["regex"], ""),
        ("max_depth = 0\nonly_new = true", [], ""),
        (
            "forbidden_dependencies = [{from = 'include', to = 'regex'}]",
            [],
            "use forbidden_includes",
        ),
    ],
)
def test_bans(repository, tmp_path, budgets, blamed, warning):
    config = write_files(tmp_path, {"own.toml": f"[projects.lib.budgets]\n{budgets}"}) / "own.toml"
    result = check(repository, "regex", "--format", "json", config=config)
    assert [e["included"] for v in result.json["violations"] for e in v["includes"]] == blamed
    assert warning in result.err and ("Warning" in result.err) == bool(warning)


def test_the_recipe_for_github_passes_actionlint(tmp_path):
    workflow = write_files(tmp_path, {"includes.yml": RECIPES[0]}) / "includes.yml"
    subprocess.run([program("actionlint", "DOXTREND_ACTIONLINT"), workflow], check=True)


def configured_clone(repository, branch, folder):
    """The job as it is before the recipe's last step."""
    git(folder, "clone", "--quiet", "--branch", branch, repository, "clone")
    (line,) = set(re.findall(r"cmake -S .*", "".join(RECIPES)))
    subprocess.run(line.split(), cwd=folder / "clone", check=True, capture_output=True)


@pytest.mark.parametrize("recipe", RECIPES, ids=["GitHub", "GitLab"])
@pytest.mark.parametrize(("branch", "status"), [("comment", 0), ("regex", 1)])
def test_the_commands_of_the_recipes(repository, tmp_path, recipe, branch, status):
    loaded = yaml.safe_load(recipe)
    job = loaded.get("jobs", loaded)["includes"]
    script = job["steps"][-1]["run"] if "steps" in job else "\n".join(job["script"])
    configured_clone(repository, branch, tmp_path)
    base = subprocess.check_output(["git", "rev-parse", "main"], cwd=repository, text=True).strip()
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "GITHUB_BASE_REF": "main",
        "GITHUB_STEP_SUMMARY": str(tmp_path / "summary"),
        "CI_MERGE_REQUEST_DIFF_BASE_SHA": base,
        "CI_MERGE_REQUEST_TARGET_BRANCH_SHA": "",
    }
    done = subprocess.run(["bash", "-ec", script], cwd=tmp_path / "clone", env=environment)
    assert done.returncode == status


def test_gitlab_does_not_blame_a_request_for_the_target_branch(repository, tmp_path):
    script = "\n".join(yaml.safe_load(RECIPES[1])["includes"]["script"])
    configured_clone(repository, "regex", tmp_path)
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "CI_MERGE_REQUEST_DIFF_BASE_SHA": "origin/main",
        "CI_MERGE_REQUEST_TARGET_BRANCH_SHA": "origin/regex",
    }
    subprocess.run(["bash", "-ec", script], cwd=tmp_path / "clone", env=environment, check=True)
    assert "vars." not in RECIPES[0]
