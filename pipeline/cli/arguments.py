"""The commands and their flags. docs/commands.md describes them."""

from argparse import ArgumentParser, ArgumentTypeError

from doxtrend import __version__

_FORMATS = ("table", "json", "csv")
_SOURCE = "a folder or archive of Doxygen output, a folder of such releases, or a git repository"


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="doxtrend",
        description="Include depth, churn and hotspot headers across releases, from Doxygen.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"doxtrend {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)

    def command(name: str, summary: str, formats: tuple[str, ...] = ()) -> ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        added.add_argument(
            "--home", metavar="DIR", help="default: $DOXTREND_HOME, else ./doxtrend-data"
        )
        if formats:
            added.add_argument("--format", choices=formats, default="table", help="default: table")
        return added

    def answer(
        name: str, summary: str, formats: tuple[str, ...] = _FORMATS, release: str | None = "the"
    ) -> ArgumentParser:
        added = command(name, summary, formats)
        added.add_argument("--project", metavar="NAME", help="default: the only project")
        if release:
            added.add_argument(
                "--release", metavar="NAME", help=f"{release} release; default: newest"
            )
        return added

    command("demo", "run the pipeline on the bundled sample and show the results")

    run = command("run", "record a source, and materialise what is new")
    run.add_argument(
        "source", metavar="SOURCE", nargs="?", help=f"{_SOURCE}; default: all recorded"
    )
    run.add_argument("--project", metavar="NAME", help="default: named after SOURCE")
    run.add_argument("--release", metavar="NAME", help="names a single release")
    run.add_argument("--ref", metavar="REF", help="the git branch or tag that holds the output")
    run.add_argument("--jobs", metavar="N", type=_positive, help="cores to use; default: all")
    run.add_argument("--scheduler", metavar="ADDRESS", help="read releases on this Dask cluster")

    sql = command("sql", "run a read-only query", _FORMATS)
    sql.add_argument("query", metavar="QUERY", help="SQL, or - to read it from standard input")

    ui = command("ui", "start Dagster's UI and daemon on 127.0.0.1")
    ui.add_argument("--port", metavar="N", type=_port, default=3000, help="default: 3000")

    command("status", "show projects, releases, failures and the last run", _FORMATS)

    forget = command("forget", "delete a stored release, or a whole project")
    forget.add_argument("--project", metavar="NAME", help="without --release: all of it")
    forget.add_argument("--release", metavar="NAME", help="only this release")

    hotspots = answer("hotspots", "rank headers by change rate times rebuild cost")
    hotspots.add_argument("--limit", metavar="N", type=_positive, default=20, help="default: 20")

    why = answer("why", "show the shortest include chain from a file to a header, and since when")
    why.add_argument("file", metavar="FILE", help="a path, or a unique ending of one")
    why.add_argument("header", metavar="HEADER", help="a path, or a unique ending of one")

    diff = answer("diff", "explain the change between two releases", (*_FORMATS, "markdown"), None)
    diff.add_argument("old", metavar="OLD", help="a release")
    diff.add_argument("new", metavar="NEW", help="a release")
    diff.add_argument(
        "--limit", metavar="N", type=_positive, default=10, help="rows a list; default: 10"
    )

    check = answer(
        "check", "fail on a new cycle or a broken budget in a candidate", release="baseline"
    )
    check.add_argument("source", metavar="SOURCE", help="the candidate's Doxygen output")
    check.add_argument("--ref", metavar="REF", help="the git branch or tag that holds the output")

    report = answer("report", "write one self-contained HTML file", (), "last")
    report.add_argument("--output", metavar="FILE", required=True, help="where to write it")
    return parser


def _positive(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 2**31:
        raise ArgumentTypeError(f"{text!r} is not a whole number from 1")
    return int(text)


def _port(text: str) -> int:
    if _positive(text) > 65535:
        raise ArgumentTypeError(f"{text!r} is not a port")
    return int(text)
