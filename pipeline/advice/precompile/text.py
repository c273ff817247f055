"""A precompiled header as a table, as the text of a header, and as CMake code."""

import re
import textwrap
from pathlib import Path

from doxtrend.pipeline.advice.builds.cmake import quoted
from doxtrend.pipeline.database.connection import Row
from doxtrend.pipeline.ingest.source.builds.layout import BUILD
from doxtrend.pipeline.model.languages import is_named_for_its_language
from doxtrend.pipeline.terminal.output import figure, share_of, show, show_table, size
from doxtrend.pipeline.text.escaping import printable
from doxtrend.pipeline.text.wording import counted

_MOST_SKIPS_NAMED = 10

_NAME_OF_A_TARGET = re.compile(r"[\w.+-]+")
# Compile commands do not show it where all sources of a target have the same flags of their own.
_SKIPPING_OWN_FLAGS = Path(__file__).with_name("skip_own_flags.cmake")


def show_targets(targets: list[Row], whole: int | None) -> None:
    """Prints each target's header, with its saving as a share of `whole`."""
    for number, target in enumerate(targets):
        if number:
            show()
        _show_target(target, whole)
    gaining = [one["saved_bytes"] for one in targets if one["lines"]]
    if len(gaining) > 1:
        show()
        show(f"Together they save {_saving(sum(gaining), whole)}.")


def _saving(saved: int, whole: int | None) -> str:
    return f"{size(saved)} ({share_of(saved, whole)} of the build)" if whole else size(saved)


def _show_target(target: Row, whole: int | None) -> None:
    title = f"{target['target']} ({counted(len(target['units']), 'unit')})"
    if not target["lines"]:
        show(f"{title} gets no header: {target['reason_for_none']}.")
        return
    show(f"{title} saves {_saving(target['saved_bytes'], whole)} with these:")
    cells = [
        (f"<{one['included']}>", figure(one["units"]), size(one["saved_bytes"]))
        for one in target["lines"]
    ]
    show_table(("header", "units", "saves"), cells, indent="  ")
    for note in notes_on(target):
        show(f"  {note}")


def notes_on(target: Row) -> list[str]:
    skips = target["skips"]
    notes = [
        f"{one['path']} does without it: {one['reason']}." for one in skips[:_MOST_SKIPS_NAMED]
    ]
    if len(skips) > _MOST_SKIPS_NAMED:
        more = counted(len(skips) - _MOST_SKIPS_NAMED, "further source")
        notes.append(f"The same holds for {more}, which --format json lists.")
    if not target["is_named_by_the_build"]:
        notes.append(unnamed_target_note(target))
    return notes


def unnamed_target_note(target: Row) -> str:
    return (
        f"The saving counts all {counted(len(target['units']), 'unit')} as one target, and each"
        " real target needs these lines for itself. A run with CMake's or Meson's"
        " --compile-commands gives each its own."
    )


def header_text(target: Row) -> str:
    skipped = (printable(skip["path"]).replace("*/", "* /") for skip in target["skips"])
    comments = [f"/* Compile {path} without this header. */\n" for path in skipped]
    return "".join(comments) + includes_of(target["lines"])


def includes_of(lines: list[Row]) -> str:
    return "".join(f"#include <{line['included']}>\n" for line in lines)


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
