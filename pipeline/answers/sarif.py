"""A verdict as SARIF 2.1.0, which code hosts show at the lines of a pull request."""

from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import quote

from doxtrend import __version__
from doxtrend.pipeline.database.connection import Row
from doxtrend.pipeline.text.wording import counted

_RULES = {
    "new_cycle": "Files include each other that did not before.",
    "build_cost_growth_percent": "The build cost grew past its budget.",
    "build_bytes_growth_percent": "What the compiler reads grew past its budget.",
    "max_depth": "A chain of includes is longer than its budget.",
    "forbidden_dependencies": "A directory depends on one that it must not.",
    "forbidden_includes": "A file includes what it must not.",
    "unity_group": "Sources that the build compiles together may no longer mean the same.",
    "unpriced_include": "An include was added whose cost cannot be told.",
    "unused_include": "An added include is not used.",
    "inactive_include": "An include was added in a branch that this configuration skips.",
}
_ONLY_NOTES = ("unused_include", "inactive_include")


def as_sarif(answer: dict[str, Any], locate: Callable[[str], str]) -> dict[str, Any]:
    """Converts a verdict. `locate` gives a file's path from the top of its repository."""
    rules = [{"id": name, "shortDescription": {"text": text}} for name, text in _RULES.items()]
    notes = [{"level": "warning", "message": _message(note)} for note in answer["notes"]]
    run = {
        "tool": {"driver": {"name": "doxtrend", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notes}],
        "results": list(_results(answer, locate)),
        "properties": {"verdict": answer["verdict"]},
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return {"$schema": schema, "version": "2.1.0", "runs": [run]}


def _results(answer: dict[str, Any], locate: Callable[[str], str]) -> Iterator[Row]:
    def result(rule: str, text: str, path: str, line: int | None = None) -> Row:
        """Makes one result. It always has a location, or GitHub would reject the upload."""
        place = {
            "artifactLocation": {"uri": quote(locate(path))},
            "region": {"startLine": line or 1},
        }
        return {
            "ruleId": rule,
            "level": "note" if rule in _ONLY_NOTES else "error",
            "message": _message(text),
            "locations": [{"physicalLocation": place}],
        }

    for broken in answer["violations"]:
        rule, why = broken["rule"], f"This breaks a rule: {broken['message']}."
        for edge in broken["includes"]:
            yield result(rule, f"{_described(edge)} {why}", edge["includer"], edge["line"])
        for file in broken["files"]:
            grew = f"This file adds {file['change']:,} over {counted(file['units'], 'unit')}."
            yield result(rule, f"{grew} {why}", file["path"])
        if not broken["includes"] and not broken["files"]:
            yield result(rule, why, broken["location"])
    for edge in answer["unpriced_includes"]:
        text = f"The cost of the include of {edge['included']} cannot be told: {edge['cause']}."
        yield result("unpriced_include", text, edge["includer"], edge["line"])
    for edge in answer["unused_includes"]:
        text = f"{_described(edge)} Nothing here uses it."
        yield result("unused_include", text, edge["includer"], edge["line"])
    for edge in answer["inactive_includes"]:
        text = f"{_described(edge)} It is in a branch that this configuration skips."
        yield result("inactive_include", text, edge["includer"], edge["line"])


def _described(edge: Row) -> str:
    text = f"The include of {edge['included']}"
    reach = f"reaches {counted(edge['units'], 'unit')}" if edge["units"] else "is here"
    return f"{text} {reach}" + (
        f", and adds {edge['added_bytes']:,} bytes." if edge["added_bytes"] else "."
    )


def _message(text: str) -> dict[str, str]:
    """Escapes a text for SARIF, in which square brackets make a link."""
    return {"text": text.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")}
