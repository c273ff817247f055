"""The answer of `check` for people: first what was judged, then why, then the totals."""

from collections.abc import Iterator
from typing import Any

from doxtrend.pipeline.terminal.output import figure, show, write
from doxtrend.pipeline.terminal.sections import (
    Quote,
    Section,
    show_markdown_sections,
    show_sections,
    spelled,
)
from doxtrend.pipeline.text.escaping import markdown_code, markdown_text

Answer = dict[str, Any]

_VERDICTS = {
    "passed": "Passed: no new cycle and no broken budget.",
    "failed": "Failed.",
    "unknown": "Not judged: the evidence is too thin.",
}


def show_verdict(answer: Answer) -> None:
    for line in _judged(answer, str, str):
        show(line)
    show_sections(_tables(answer, str, str))
    show()
    show(_verdict(answer))


def show_verdict_as_markdown(answer: Answer) -> None:
    write(f"### Includes: {_verdict(answer).lower().rstrip('.')}\n\n")
    for line in (
        *map(markdown_text, answer["doubts"]),
        *_judged(answer, markdown_code, markdown_text),
    ):
        write(f"- {line}\n")
    show_markdown_sections(_tables(answer, markdown_code, markdown_text))
    for note in answer["notes"]:
        if note not in answer["doubts"]:
            write(f"\n> {markdown_text(note)}\n")


def _verdict(answer: Answer) -> str:
    if answer["verdict"] == "unknown" and answer["unpriced_includes"]:
        return "Not judged: the change adds an include whose cost cannot be told."
    return _VERDICTS[answer["verdict"]]


def _findings(answer: Answer) -> list[Answer]:
    """The broken rules, then the growth that breaks none."""
    return [*answer["violations"], *(one for one in answer["growth"] if not one["is_broken"])]


def _judged(answer: Answer, quote: Quote, words: Quote) -> Iterator[str]:
    for finding in _findings(answer):
        has_rule = finding.get("budget", 0) is not None
        message = words(finding["message"])
        yield f"{quote(finding['rule'])}: {message}" if has_rule else message


def _tables(answer: Answer, quote: Quote, words: Quote) -> Iterator[Section]:
    if includes := _includes(answer, quote):
        names = ("includer", "included", "units", "bytes", "cost", "why it is here")
        yield Section("Includes", names, includes)
    for finding in _findings(answer):
        unit = "bytes" if "bytes" in finding["rule"] else answer["cost_unit"]
        if files := finding["files"]:
            rows = [
                (quote(f["path"]), figure(f["units"]), figure(f["change"], "+,")) for f in files
            ]
            yield Section(f"Files that add {unit}", ("new or larger file", "units", unit), rows)
    labels = {
        "build_bytes": "build bytes",
        "build_cost": f"build cost in {answer['cost_unit'] or 'lines'}",
        "max_depth": "maximum depth",
    }
    yield Section(
        "The whole build, with new and removed units",
        (words(answer["project"]), words(answer["baseline"]), "candidate"),
        [
            (label, figure(answer[f"old_{n}"]), figure(answer[f"new_{n}"]))
            for n, label in labels.items()
        ],
    )


def _includes(answer: Answer, quote: Quote) -> list[tuple[str, ...]]:
    """One row for each include, with every reason to name it."""
    groups = [
        (f"breaks {quote(one['rule'])}" if one.get("is_broken", True) else "added", one["includes"])
        for one in _findings(answer)
    ]
    unknown = {"added_bytes": None, "added_cost": None}
    groups.append(("cost unknown", [edge | unknown for edge in answer["unpriced_includes"]]))
    groups.append(("unused", answer["unused_includes"]))
    groups.append(("added in a skipped branch", answer["inactive_includes"]))
    figures: dict[tuple[str, str], tuple[str, ...]] = {}
    reasons: dict[tuple[str, str], dict[str, None]] = {}
    for reason, edges in groups:
        for e in edges:
            place = f"{e['includer']}:{e['line']}" if e["line"] else e["includer"]
            names = quote(place), quote(spelled(e))
            costs = e["units"], e["added_bytes"], 0 if e["is_external"] else e["added_cost"]
            figures.setdefault(names, tuple(map(figure, costs)))
            reasons.setdefault(names, {})[reason] = None
    return [(*names, *figures[names], "; ".join(found)) for names, found in reasons.items()]
