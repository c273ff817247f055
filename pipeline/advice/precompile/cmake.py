"""The advised precompiled headers as CMake code, to paste below the targets."""

import re
import textwrap
from collections.abc import Iterator
from itertools import groupby

from doxtrend.pipeline.advice.precompile.text import operand_of, unnamed_target_note
from doxtrend.pipeline.database.connection import Row
from doxtrend.pipeline.ingest.source.builds.cmake import BUILD
from doxtrend.pipeline.model.languages import is_named_for_its_language
from doxtrend.pipeline.text.escaping import printable

_NAME_OF_A_TARGET = re.compile(r"[\w.+-]+")
_IN_QUOTES = {"\\": "\\\\", '"': '\\"', "$": "\\$", ";": "\\;"}
_IN_AN_EXPRESSION = str.maketrans(_IN_QUOTES | {">": "$<ANGLE-R>", ";": "$<SEMICOLON>"})
# Compile commands do not show it where all sources of a target have the same flags of their own.
_SKIPPING_OWN_FLAGS = """\
# A source with flags of its own cannot share the precompiled header of its target.
function(doxtrend_skip_own_flags target)
  get_target_property(folder ${target} SOURCE_DIR)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    get_filename_component(source "${source}" ABSOLUTE BASE_DIR "${folder}")
    foreach(kind COMPILE_DEFINITIONS COMPILE_FLAGS COMPILE_OPTIONS INCLUDE_DIRECTORIES)
      get_property(flags SOURCE "${source}" TARGET_DIRECTORY ${target} PROPERTY ${kind})
      if(NOT "${flags}" STREQUAL "")
        set_property(SOURCE "${source}" TARGET_DIRECTORY ${target}
          PROPERTY SKIP_PRECOMPILE_HEADERS ON)
      endif()
    endforeach()
  endforeach()
endfunction()
"""


def cmake_text(targets: list[Row]) -> str:
    """Each of the targets has lines."""
    return "\n".join([_SKIPPING_OWN_FLAGS, *map(_of_target, targets)]) if targets else ""


def _of_target(target: Row) -> str:
    name, parts = target["target"], []
    if not is_cmake_target(name):
        name, advice = "${PROJECT_NAME}", "Put the name of your target for ${PROJECT_NAME}."
        note = textwrap.wrap(f"{advice} {unnamed_target_note(target)}", 98)
        parts += [f"# {line}" for line in note]
    parts += header_commands(name, target["lines"], is_cpp=target["language"] == "c++")
    parts.append(f"doxtrend_skip_own_flags({name})")
    for skip in target["skips"]:
        parts += [
            f"# This source does without it: {printable(skip['reason'])}.",
            f"set_property(SOURCE {quoted_source(skip['cmake_path'])}",
            f"  TARGET_DIRECTORY {name} PROPERTY SKIP_PRECOMPILE_HEADERS ON)",
        ]
    return "\n".join([*parts, ""])


def header_commands(target: str, lines: list[Row], *, is_cpp: bool) -> Iterator[str]:
    """Yields the lines of CMake code that give a target its precompiled header."""
    # Each entry is for one language, since a target may have sources of the other too.
    language = "CXX" if is_cpp else "C"
    entries = [f'"$<$<COMPILE_LANGUAGE:{language}>:{_entry(line)}>"' for line in lines]
    # In a list, a square bracket would swallow the entries after it.
    for _, together in groupby(entries, lambda entry: entry if re.search(r"[][]", entry) else ""):
        yield from [
            f"target_precompile_headers({target} PRIVATE",
            *(f"  {e}" for e in together),
            ")",
        ]


def quoted(text: str) -> str:
    return f'"{text.translate(str.maketrans(_IN_QUOTES))}"'


def quoted_source(cmake_path: str) -> str:
    return f'"{_located(cmake_path, str.maketrans(_IN_QUOTES))}"'


def is_cmake_target(name: str) -> bool:
    return not is_named_for_its_language(name) and bool(_NAME_OF_A_TARGET.fullmatch(name))


def _entry(line: Row) -> str:
    operand = operand_of(line)
    if line["is_external"] or line["spelled"]:
        return operand.translate(_IN_AN_EXPRESSION)
    return _located(line["cmake_path"], _IN_AN_EXPRESSION)


def _located(cmake_path: str, escapes: dict[int, str]) -> str:
    top = "${CMAKE_BINARY_DIR}" if cmake_path.startswith(BUILD) else "${CMAKE_SOURCE_DIR}"
    return f"{top}/{cmake_path.partition('/')[2].translate(escapes)}"
