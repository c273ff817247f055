from pathlib import Path
from typing import Any

import click

from doxtrend.pipeline.advice.builds.gate import judge_groups
from doxtrend.pipeline.answers.sarif import as_sarif
from doxtrend.pipeline.answers.selection import paths_of
from doxtrend.pipeline.answers.verdict import judge
from doxtrend.pipeline.architecture.rules import idle_rules
from doxtrend.pipeline.cli.verdict_text import show_verdict, show_verdict_as_markdown
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.config.settings import load_settings, load_settings_file
from doxtrend.pipeline.ingest.source.compiler.calibration import Weigher
from doxtrend.pipeline.ingest.source.compiler.running import Compiler
from doxtrend.pipeline.runs.adding import given_source
from doxtrend.pipeline.runs.candidate import beside_baseline, repository_paths
from doxtrend.pipeline.system.errors import UsageError
from doxtrend.pipeline.system.urls import local_path
from doxtrend.pipeline.terminal import options
from doxtrend.pipeline.terminal.output import say, show_head, show_json, show_records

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
@click.option("--compiler", metavar="CXX", help="Weigh the externals with this compiler first.")
@click.option("--strict", is_flag=True, help="Exit 1 on the verdict `unknown` too.")
@click.option("--allow-unknown", is_flag=True, help="Exit 0 on every verdict `unknown`.")
@options.output_format("markdown", "sarif")
def check(
    home: Home,
    source: str,
    baseline: str | None,
    project: str | None,
    release: str | None,
    config: str | None,
    compiler: str | None,
    strict: bool,
    allow_unknown: bool,
    form: str,
    **of_source: Any,
) -> int:
    """Fail on a new cycle or a broken budget in a candidate."""
    if baseline is not None and release is not None:
        raise UsageError("Give --baseline or --release, not both.")
    if strict and allow_unknown:
        raise UsageError("Give --strict or --allow-unknown, not both.")
    settings = load_settings_file(local_path(config, Path())) if config else load_settings(home)
    candidate = given_source(source, **of_source)
    build = Path(candidate.compile_commands) if candidate.compile_commands else None
    weigher = None if compiler is None else Weigher(Compiler.of(compiler, ()), build)
    with beside_baseline(home, settings, candidate, project, release, baseline, weigher) as both:
        of_groups = judge_groups(both.sides[0], both.sides[1], both.groups)
        paths, budgets = paths_of(both.connection, both.new), both.settings.budgets
        idle = list(idle_rules(both.settings, paths + paths_of(both.connection, both.old)))
        answer = judge(both.connection, both.old, both.new, budgets, of_groups, idle)
    for note in answer["notes"]:
        say(f"{'Warning' if note in answer['warnings'] else 'Note'}: {note}")
    show_head(answer["missing_weights"], form)
    if form == "json":
        show_json(answer)
    elif form == "sarif":
        show_json(as_sarif(answer, repository_paths(candidate, paths)))
    elif form == "csv":
        causes = [(v, [*v["includes"], *v["files"]] or [{}]) for v in answer["violations"]]
        for edge in answer["unpriced_includes"]:
            causes.append(({"rule": "unpriced_include", "message": edge["cause"]}, [edge]))
        show_records(_CSV + _CSV_OF_FILES, (v | cause for v, found in causes for cause in found))
    elif form == "markdown":
        show_verdict_as_markdown(answer)
    else:
        show_verdict(answer)
    if answer["verdict"] != "unknown" or allow_unknown:
        return int(answer["verdict"] == "failed")
    if answer["unpriced_includes"]:
        say("The status is 1, since the budget in bytes may be broken. --allow-unknown makes it 0.")
    return int(strict or bool(answer["unpriced_includes"]))
