"""A precompiled header as a table, as the text of a header, and as CMake."""

import re

from doxtrend.pipeline.answers.precompile import shown
from doxtrend.pipeline.cli.output import figure, show, show_table, size
from doxtrend.pipeline.system.errors import DoxtrendError
from doxtrend.pipeline.text.wording import abridged, counted
from doxtrend.pipeline.warehouse.database import Row

_NAME_OF_A_TARGET = re.compile(r"[\w.+-]+")
_CMAKE_ESCAPES = str.maketrans(
    {"\\": "\\\\", '"': '\\"', "$": "\\$", ">": "$<ANGLE-R>", ";": "$<SEMICOLON>"}
)


def show_target(target: Row) -> None:
    title = f"{target['target']} ({counted(len(target['units']), 'unit')})"
    if not target["lines"]:
        show(f"{title} gets no header: {target['reason_for_none']}.")
        return
    share = figure(target["saved_bytes"] / target["build_bytes"], ".0%")
    show(f"{title} saves {size(target['saved_bytes'])} ({share} of its bytes) with these:")
    cells = [
        (shown(one), figure(one["units"]), size(one["saved_bytes"])) for one in target["lines"]
    ]
    show_table(("header", "units", "saves"), cells, indent="  ")
    for note in notes_on(target):
        show(f"  {note}")


def notes_on(target: Row) -> list[str]:
    notes = []
    if target["hotspots"]:
        names = abridged(target["hotspots"], 5)
        notes.append(f"Hotspots stay out, since each change would rebuild all of it: {names}.")
    if target["existing"] and target["lines"]:
        add, drop = (abridged(target[name], 50) or "nothing" for name in ("add", "drop"))
        notes.append(f"It has a precompiled header already. Add {add}. Drop {drop}.")
    return notes


def header_text(target: Row) -> str:
    return "".join(f"#include {_operand(line)}\n" for line in target["lines"])


def cmake_text(target: Row, *, is_named_by_the_build: bool) -> str:
    """Each line is for one language, since a target may have sources of the other too."""
    is_named = is_named_by_the_build and _NAME_OF_A_TARGET.fullmatch(target["target"])
    language = "CXX" if target["language"] == "c++" else "C"
    lines = (
        []
        if is_named
        else ["# Put the name of your target for ${PROJECT_NAME}, if it has another."]
    )
    lines.append(
        f"target_precompile_headers({target['target'] if is_named else '${PROJECT_NAME}'} PRIVATE"
    )
    for line in target["lines"]:
        text = _operand(line).translate(_CMAKE_ESCAPES)
        if not line["is_external"] and not line["spelled"]:
            text = "${CMAKE_SOURCE_DIR}/" + line["included"].translate(_CMAKE_ESCAPES)
        lines.append(f'  "$<$<COMPILE_LANGUAGE:{language}>:{text}>"')
    return "\n".join([*lines, ")\n"])


def _operand(line: Row) -> str:
    name = line["spelled"] or line["included"]
    if not name.isprintable() or '"' in name or ">" in name:
        raise DoxtrendError(
            f"No include can spell {name}. Leave it out with the setting `exclude`."
        )
    return f"<{name}>" if line["is_external"] else f'"{name}"'
