"""What CMake says about the targets of the scratch build, through its file API."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from doxtrend.pipeline.advice.unity.cmake import CONFIGURATION
from doxtrend.pipeline.advice.unity.evidence import Evidence, StartUp

_API = Path(".cmake", "api", "v1")
_NOTE = "doxtrend-configuration.txt"
_ARCHIVE = "STATIC_LIBRARY"

# With this code, CMake writes down what kind of build it makes.
DESCRIBING = (
    'cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}"'
    f' CALL file WRITE "${{CMAKE_BINARY_DIR}}/{_NOTE}" "{CONFIGURATION}")\n'
)


def ask_for_targets(build: Path) -> None:
    """CMake answers when it next configures the folder."""
    (build / _API / "query").mkdir(parents=True, exist_ok=True)
    (build / _API / "query" / "codemodel-v2").touch()


def evidence_in(
    build: Path,
    start_up: dict[str, StartUp],
    is_compared_whole: Callable[[str], bool],
    *,
    has_clang: bool,
) -> Evidence:
    answers = (build / _API / "reply").glob("target-*.json")
    targets: list[dict[str, Any]] = [json.loads(path.read_bytes()) for path in answers]
    archives = [one for one in targets if one["type"] == _ARCHIVE]
    behind = {other["id"] for one in archives for other in one.get("dependencies", ())}
    whole = frozenset(
        one["name"]
        for one in targets
        if one["type"] != _ARCHIVE and not (one["type"] == "OBJECT_LIBRARY" and one["id"] in behind)
    )
    types = {one["name"]: one["type"] for one in targets}
    configuration = (build / _NOTE).read_text(encoding="utf-8")
    reordered = frozenset(one["name"] for one in targets if _is_optimised_at_link_time(one))
    return Evidence(configuration, has_clang, types, whole, reordered, start_up, is_compared_whole)


def _is_optimised_at_link_time(target: dict[str, Any]) -> bool:
    flags = (
        flag
        for group in target.get("compileGroups", ())
        for part in group.get("compileCommandFragments", ())
        for flag in part["fragment"].split()
    )
    says_so = any(target.get(step, {}).get("lto") for step in ("link", "archive"))
    return says_so or any(flag.startswith("-flto") for flag in flags)
