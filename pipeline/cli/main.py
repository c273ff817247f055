"""The `doxtrend` command. Each command's module is imported only when it runs, to start fast."""

import os
import sys
from importlib import import_module

from doxtrend.pipeline.cli.arguments import build_parser
from doxtrend.pipeline.cli.interrupts import sure_interrupts
from doxtrend.pipeline.collector import collect_rarely
from doxtrend.pipeline.errors import DoxtrendError, describe
from doxtrend.pipeline.home import Home
from doxtrend.pipeline.text import printable

_INTERRUPTED = 130


def main(argv: list[str] | None = None) -> int:
    collect_rarely()
    arguments = build_parser().parse_args(argv)
    try:
        with sure_interrupts():
            command = import_module(f"doxtrend.pipeline.cli.commands.{arguments.command}")
            status: int = command.execute(Home.locate(arguments.home), arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # As with `| head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (DoxtrendError, OSError) as error:
        lines = map(printable, describe(error).split("\n"))
        print("doxtrend: " + "\n  ".join(lines), file=sys.stderr)
        return getattr(error, "exit_status", 1)
    except KeyboardInterrupt:
        print("doxtrend: interrupted. What was stored so far stays.", file=sys.stderr)
        return _INTERRUPTED
    return status
