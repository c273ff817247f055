"""The command of each kind of advice. All of them answer for one release of the warehouse."""

from functools import wraps
from typing import Any

import click

from doxtrend.pipeline.advice.kinds import part_of
from doxtrend.pipeline.advice.question import Question, is_deferred
from doxtrend.pipeline.answers.selection import choose_release, release_facts
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.runs.upgrade import make_advice, open_current_warehouse
from doxtrend.pipeline.terminal import options
from doxtrend.pipeline.terminal.output import say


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
