"""The `doxtrend` command. Each command's module is imported only when it runs, to start fast."""

import sys
from contextlib import suppress
from functools import wraps
from importlib import import_module
from typing import Any

import click

from doxtrend import __version__
from doxtrend.pipeline.advice.kinds import KINDS, part_of
from doxtrend.pipeline.advice.question import Question, is_deferred
from doxtrend.pipeline.answers.selection import choose_release, release_facts
from doxtrend.pipeline.cli.interrupts import sure_interrupts
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.runs.upgrade import make_advice, open_current_warehouse
from doxtrend.pipeline.system.errors import DoxtrendError, describe
from doxtrend.pipeline.system.faults import Fault, temporary_folder
from doxtrend.pipeline.system.garbage_collection import collect_garbage_rarely
from doxtrend.pipeline.terminal import options
from doxtrend.pipeline.terminal.output import flush, say

COMMANDS = (
    *("demo", "run", "ui", "status", "accept", "calibrate", "times", "restore", "forget"),
    *("hotspots", "components", *KINDS, "speedup", "why", "diff", "check", "report"),
    *("sql", "export"),
)

_INTERRUPTED = 130


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        if cmd_name in KINDS:
            return advice_command(cmd_name)
        module = import_module(f"doxtrend.pipeline.cli.commands.{cmd_name}")
        command: click.Command = getattr(module, cmd_name)
        return command


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="doxtrend %(version)s")
def doxtrend() -> None:
    """What the includes of a C or C++ project cost, what got worse, and which to cut."""


def main(argv: list[str] | None = None) -> int:
    collect_garbage_rarely()
    try:
        with sure_interrupts():
            status = _execute(argv)
            flush()
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except (DoxtrendError, OSError) as error:
        first, *rest = describe(error).split("\n")
        for line in (f"doxtrend: {first}", *(f"  {line}" for line in rest)):
            say(line)
        return getattr(error, "exit_status", 1)
    except KeyboardInterrupt:
        with suppress(OSError):  # After a SIGHUP, the terminal may be gone.
            say("doxtrend: interrupted. What was stored so far stays.")
        return _INTERRUPTED
    except Exception as error:
        say(f"doxtrend: {Fault.of(error).recorded_in(temporary_folder())}.")
        return 1
    return status


def _execute(argv: list[str] | None) -> int:
    """Runs a command without click's `main`, which would exit 1 on an interrupt or closed pipe."""
    try:
        arguments = sys.argv[1:] if argv is None else list(argv)
        with doxtrend.make_context("doxtrend", arguments) as context:
            return int(doxtrend.invoke(context) or 0)
    except click.exceptions.Exit as stop:
        return stop.exit_code
    except BrokenPipeError:  # The pipe closed while click was printing the help.
        return 0


def advice_command(kind: str) -> click.Command:
    """The command.py of a kind has EXAMPLES, and a function of its name with its own flags."""
    module = part_of(kind, "command")
    answer = getattr(module, kind)

    @wraps(answer)
    def command(home: Home, project: str | None, release: str | None, **flags: Any) -> Any:
        with open_current_warehouse(home, say) as connection:
            key = choose_release(connection, project, release)
            if not is_deferred(connection, key):
                return answer(Question(home, connection, release_facts(connection, key)), **flags)
        say(f"Making the advice for {key}")
        make_advice(home, key)
        with open_current_warehouse(home, say) as connection:
            return answer(Question(home, connection, release_facts(connection, key)), **flags)

    vars(command)["__click_params__"] = list(answer.__click_params__)  # Click would use them up.
    return options.command(*module.EXAMPLES)(options.project(options.release(command)))
