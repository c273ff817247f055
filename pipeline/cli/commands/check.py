"""doxtrend check"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from doxtrend.pipeline.answers.sarif import as_sarif
from doxtrend.pipeline.answers.verdict import judge
from doxtrend.pipeline.cli import options
from doxtrend.pipeline.cli.output import (
    figure,
    say,
    show,
    show_json,
    show_records,
    show_table,
    write,
)
from doxtrend.pipeline.cli.sections import (
    Quote,
    Section,
    show_markdown_sections,
    show_sections,
    spelled,
)
from doxtrend.pipeline.errors import UsageError
from doxtrend.pipeline.escaping import markdown_code, markdown_text
from doxtrend.pipeline.home import Home
from doxtrend.pipeline.runs.adding import given_source
from doxtrend.pipeline.runs.candidate import beside_baseline
from doxtrend.pipeline.settings import load_settings, load_settings_file
from doxtrend.pipeline.urls import local_path

Answer = dict[str, Any]

_VERDICTS = {
    "passed": "Passed: no new cycle and no broken budget.",
    "failed": "Failed.",
    "unknown": "Not judged: the evidence is too thin.",
}
_CSV = ("rule", "message", "includer", "included", "added_cost", "line", "units", "added_bytes")
_CSV_OF_FILES = ("path", "change")


@options.command(
    "check . --from-source --baseline origin/main --config doxtrend.toml",
    "check build/html --release 2.1",
)
@click.argument("source")
@click.option("--baseline", metavar="OTHER", help="Another source, or a git revision of SOURCE.")
@options.project
@click.option("--release", metavar="NAME", help="The stored baseline. Default: the newest.")
@options.from_source
@options.ref
@options.subfolder
@options.compile_commands
@click.option("--config", metavar="FILE", help="Settings to use in place of the home's.")
@click.option("--strict", is_flag=True, help="Exit 1 on the verdict `unknown` too.")
@options.output_format("markdown", "sarif")
def check(
    home: Home,
    source: str,
    baseline: str | None,
    project: str | None,
    release: str | None,
    config: str | None,
    strict: bool,
    form: str,
    **of_source: Any,
) -> int:
    """Fail on a new cycle or a broken budget in a candidate."""
    if baseline is not None and release is not None:
        raise UsageError("Give --baseline or --release, not both.")
    settings = load_settings_file(local_path(config, Path())) if config else load_settings(home)
    candidate = given_source(source, **of_source)
    with beside_baseline(home, settings, candidate, project, release, baseline) as both:
        answer = judge(both.connection, both.old, both.new, both.settings.budgets)
    for note in answer["notes"]:
        say(f"{'Warning' if note in answer['warnings'] else 'Note'}: {note}")
    if form == "json":
        show_json(answer)
    elif form == "sarif":
        show_json(as_sarif(answer, candidate.subfolder))
    elif form == "csv":
        causes = ((v, [*v["includes"], *v["files"]] or [{}]) for v in answer["violations"])
        show_records(_CSV + _CSV_OF_FILES, (v | cause for v, found in causes for cause in found))
    elif form == "markdown":
        _show_markdown(answer)
    else:
        show_table(*_figures(answer, str)[1:])
        show_sections(_findings(answer, str, str))
        show()
        show(_VERDICTS[answer["verdict"]])
    return int(answer["verdict"] == "failed" or (strict and answer["verdict"] == "unknown"))


def _show_markdown(answer: Answer) -> None:
    write(f"### Includes: {_VERDICTS[answer['verdict']].lower().rstrip('.')}\n")
    show_markdown_sections([_figures(answer, markdown_text)])
    show_markdown_sections(_findings(answer, markdown_code, markdown_text))
    for note in answer["notes"]:
        write(f"\n> {markdown_text(note)}\n")


def _figures(answer: Answer, words: Quote) -> Section:
    labels = {
        "build_cost": f"build cost in {answer['cost_unit'] or 'lines'}",
        "build_bytes": "build bytes",
        "max_depth": "maximum depth",
    }
    rows = [
        (label, figure(answer[f"old_{name}"]), figure(answer[f"new_{name}"]))
        for name, label in labels.items()
    ]
    return Section("", (words(answer["project"]), words(answer["baseline"]), "candidate"), rows)


def _findings(answer: Answer, quote: Quote, words: Quote) -> Iterator[Section]:
    def includes(title: str, edges: list[Answer]) -> Section:
        rows = [
            (
                quote(f"{e['includer']}:{e['line']}" if e["line"] else e["includer"]),
                quote(spelled(e)),
                figure(e["units"]),
                figure(e["added_bytes"]),
                figure(0 if e["is_external"] else e["added_cost"]),
            )
            for e in edges
        ]
        return Section(title, ("includer", "included", "units", "bytes", "cost"), rows)

    for broken in answer["violations"]:
        yield includes(f"{quote(broken['rule'])}: {words(broken['message'])}", broken["includes"])
        unit = "bytes" if "bytes" in broken["rule"] else answer["cost_unit"]
        files = [
            (quote(f["path"]), figure(f["units"]), figure(f["change"], "+,"))
            for f in broken["files"]
        ]
        yield Section("", ("new or larger file", "units", unit), files)
    if answer["unused_includes"]:
        yield includes("Added, and unused", answer["unused_includes"])
