"""Long work as a bar on a terminal, and as plain lines elsewhere."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from doxtrend.pipeline.terminal.output import say
from doxtrend.pipeline.text.escaping import printable

# It takes how many are done, how many there are, and a text.
Advance = Callable[[int, int, str], None]


@contextmanager
def progress_bar(title: str) -> Iterator[Advance]:
    if not sys.stderr.isatty():
        yield lambda done, total, text: say(f"[{done}/{total}] {text}") if text else None
        return
    from rich.console import Console  # Not at the top: runs from cron start faster without it.
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = (title, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(title, total=None)

        def advance(done: int, total: int, text: str) -> None:
            bar.update(task, completed=done, total=total)
            if text:
                console.print(printable(text), markup=False, highlight=False, emoji=False)

        yield advance
