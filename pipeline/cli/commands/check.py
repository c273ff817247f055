"""doxtrend check"""

from argparse import Namespace
from typing import Any

from doxtrend.pipeline.answers.check import check
from doxtrend.pipeline.cli.naming import given_source
from doxtrend.pipeline.cli.output import figure, say, show, show_json, show_records, show_table
from doxtrend.pipeline.home import Home

_VERDICTS = {
    "passed": "Passed: no new cycle and no broken budget.",
    "failed": "Failed.",
    "unknown": "Not judged: the evidence is too thin.",
}


def execute(home: Home, arguments: Namespace) -> int:
    source = given_source(arguments.source, None, arguments.ref)
    answer = check(home, source, arguments.project, arguments.release)
    for note in answer["notes"]:
        say(f"Note: {note}")
    if arguments.format == "json":
        show_json(answer)
    elif arguments.format == "csv":
        records = [v | edge for v in answer["violations"] for edge in v["includes"] or [{}]]
        show_records(("rule", "message", "includer", "included", "added_cost"), records)
    else:
        _show(answer)
    return 1 if answer["violations"] else 0


def _show(answer: dict[str, Any]) -> None:
    rows = [
        (label, figure(answer[f"old_{name}"]), figure(answer[f"new_{name}"]))
        for name, label in (
            ("build_cost", f"build cost in {answer['cost_unit'] or 'lines'}"),
            ("max_depth", "maximum depth"),
        )
    ]
    show_table((answer["project"], answer["baseline"], "candidate"), rows)
    for violation in answer["violations"]:
        show()
        show(f"{violation['rule']}: {violation['message']}")
        edges = [
            (e["includer"], e["included"], figure(e["added_cost"])) for e in violation["includes"]
        ]
        if edges:
            show_table(("includer", "included", "cost"), edges, indent="  ")
    show()
    show(_VERDICTS[answer["verdict"]])
