"""The advised precompiled headers as CMake code, to paste below the targets."""

import re
import textwrap
from pathlib import Path

from doxtrend.pipeline.advice.builds.cmake import quoted
from doxtrend.pipeline.advice.precompile.text import unnamed_target_note
from doxtrend.pipeline.database.connection import Row
from doxtrend.pipeline.ingest.source.builds.cmake import BUILD
from doxtrend.pipeline.model.languages import is_named_for_its_language
from doxtrend.pipeline.text.escaping import printable

_NAME_OF_A_TARGET = re.compile(r"[\w.+-]+")
# Compile commands do not show it where all sources of a target have the same flags of their own.
_SKIPPING_OWN_FLAGS = Path(__file__).with_name("skip_own_flags.cmake")


def cmake_text(targets: list[Row]) -> str:
    """Returns the CMake code for targets that all have a header."""
    return (
        "\n".join([_SKIPPING_OWN_FLAGS.read_text("utf-8"), *map(_of_target, targets)])
        if targets
        else ""
    )


def _of_target(target: Row) -> str:
    name, parts = target["target"], []
    if is_named_for_its_language(name) or not _NAME_OF_A_TARGET.fullmatch(name):
        name, advice = "${PROJECT_NAME}", "Put the name of your target for ${PROJECT_NAME}."
        note = textwrap.wrap(f"{advice} {unnamed_target_note(target)}", 98)
        parts += [f"# {line}" for line in note]
    # Each entry is for one language, since a target may have sources of the other too.
    condition = f"$<COMPILE_LANGUAGE:{'CXX' if target['language'] == 'c++' else 'C'}>"
    entries = (f'  "$<{condition}:<{line["included"]}$<ANGLE-R>>"' for line in target["lines"])
    parts += [f"target_precompile_headers({name} PRIVATE", *entries, ")"]
    parts.append(f"doxtrend_skip_own_flags({name})")
    for skip in target["skips"]:
        parts += [
            f"# This source does without it: {printable(skip['reason'])}.",
            f"set_property(SOURCE {_located(skip['cmake_path'])}",
            f"  TARGET_DIRECTORY {name} PROPERTY SKIP_PRECOMPILE_HEADERS ON)",
        ]
    return "\n".join([*parts, ""])


def _located(cmake_path: str) -> str:
    top = "${CMAKE_BINARY_DIR}" if cmake_path.startswith(BUILD) else "${CMAKE_SOURCE_DIR}"
    return f'"{top}/{quoted(cmake_path.partition("/")[2])[1:]}'
