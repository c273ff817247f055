from collections import defaultdict
from collections.abc import Iterator

from doxtrend.pipeline.answers.selection import choose_release, release_facts
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.database.connection import OF_RELEASE, Row, rows, sql_text
from doxtrend.pipeline.runs.upgrade import open_current_warehouse
from doxtrend.pipeline.terminal import options
from doxtrend.pipeline.terminal.output import (
    Figure,
    figure,
    say,
    say_notes,
    show,
    show_json,
    show_records,
    size,
)
from doxtrend.pipeline.terminal.sections import Section, show_sections, spelled
from doxtrend.pipeline.text.wording import abridged, counted
from doxtrend.pipeline.warehouse.schema import TABLES

_COUNTS = ("level", "files", "units", "files_changed")


@options.command("components", "components --format dot | dot -Tsvg -o components.svg")
@options.project
@options.release
@options.limit(20, "Violations in the table.")
@options.output_format("dot")
def components(home: Home, project: str | None, release: str | None, limit: int, form: str) -> None:
    """Show the components, their levels, cycles and violations."""
    with open_current_warehouse(home, say) as connection:
        key = choose_release(connection, project, release)

        def of_release(table: str, order: str) -> list[Row]:
            query = (
                f"select * exclude (project, release) from {table} {OF_RELEASE} order by {order}"
            )
            return rows(connection, query, **key._asdict())

        parts = of_release("components", "position")
        dependencies = of_release("component_dependencies", "includes desc, 1, 2")
        violations = rows(connection, sql_text("queries", "priced_violations"), **key._asdict())
        notes = rows(connection, sql_text("queries", "architecture_notes"), **key._asdict())
        say_notes([release_facts(connection, key)["caveat"], *(row["note"] for row in notes)])
    if form == "json":
        lists = {"components": parts, "dependencies": dependencies, "violations": violations}
        show_json(key._asdict() | lists)
    elif form == "csv":
        show_records([column.name for column in TABLES["components"].columns[2:]], parts)
    elif form == "dot":
        for line in _as_dot(key.project, parts, dependencies):
            show(line)
    else:
        show(f"{key.project} {key.release} has {counted(len(parts), 'component')}.")
        show_sections(_sections(parts, dependencies))
        show_sections([_violations(violations, limit)])


def _sections(parts: list[Row], dependencies: list[Row]) -> Iterator[Section]:
    names = ("component", "level", "files", "units", "changed", "build", "rebuild", "top hotspot")
    cells = [
        (
            part["component"],
            *(figure(part[name]) for name in _COUNTS),
            *(size(part[name]) for name in ("build_bytes", "rebuild_bytes")),
            part["top_hotspot"] or "",
        )
        for part in parts
    ]
    yield Section("Components, the highest level first", names, cells)
    counts: dict[tuple[str, str], str] = defaultdict(str)
    for one in dependencies:
        marks = ("!" if one["is_violation"] else "") + ("*" if one["breaks_cycle"] else "")
        counts[one["from_component"], one["to_component"]] = f"{marks}{one['includes']}"
    order = [part["component"] for part in parts]
    yield Section(
        "Includes from each row to each column. ! breaks a rule, and * closes a cycle.",
        ("from", *(str(part["position"]) for part in parts)),
        [(f"{n} {a}", *(Figure(counts[a, b]) for b in order)) for n, a in enumerate(order, 1)],
    )
    for cycle in sorted({part["cycle_id"] for part in parts} - {None}):
        members = [part["component"] for part in parts if part["cycle_id"] == cycle]
        cuts = [d for d in dependencies if d["breaks_cycle"] and d["from_component"] in members]
        total = counted(sum(cut["includes"] for cut in cuts), "include")
        yield Section(
            f"A cycle of {abridged(members, 8)}. To end it, remove {total}",
            ("from", "to", "includes"),
            [(cut["from_component"], cut["to_component"], figure(cut["includes"])) for cut in cuts],
        )


def _violations(violations: list[Row], limit: int) -> Section:
    cells = [
        (
            one["rule"],
            f"{one['includer']}:{one['line']}" if one["line"] else one["includer"],
            spelled(one),
            size(one["added_bytes"]),
            " ".join(filter(None, [one["first_release"], (one["commit"] or "")[:10]])),
        )
        for one in violations[:limit]
    ]
    count = f"{limit} of {len(violations):,}" if len(violations) > limit else len(cells) or "none"
    return Section(f"Violations: {count}", ("rule", "in", "include", "costs", "since"), cells)


def _as_dot(project: str, parts: list[Row], dependencies: list[Row]) -> Iterator[str]:
    """A red arrow breaks a rule, and a dashed one closes a cycle."""
    yield f"digraph {_quoted(project)} {{"
    yield "  node [shape=box, style=filled, fillcolor=white];"
    for part in parts:
        fill = " [fillcolor=moccasin]" if part["cycle_id"] else ""
        yield f"  {_quoted(part['component'])}{fill};"
    for one in dependencies:
        looks = [f"label={one['includes']}", f"color={'red' if one['is_violation'] else 'gray40'}"]
        if one["breaks_cycle"]:  # Such an edge must not pull the levels out of order.
            looks.append("style=dashed, constraint=false")
        ends = " -> ".join(_quoted(one[end]) for end in ("from_component", "to_component"))
        yield f"  {ends} [{', '.join(looks)}];"
    yield "}"


def _quoted(name: str) -> str:
    return '"' + name.replace("\\", "\\\\").replace('"', '\\"') + '"'
