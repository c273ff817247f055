"""The flags that several commands share."""

from collections.abc import Callable
from typing import Any

import click

from doxtrend.pipeline.config.home import Home

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

POSITIVE = click.IntRange(1, 2**31 - 1)


def command(*examples: str, **settings: Any) -> Callable[[Callable[..., Any]], click.Command]:
    """A command with --home, and examples at the end of its help."""

    def decorate(function: Callable[..., Any]) -> click.Command:
        with_home = click.option(
            "--home",
            metavar="DIR",
            callback=lambda _, __, given: Home.locate(given),
            help="Default: $DOXTREND_HOME, else ./doxtrend-data.",
        )(function)
        lines = "".join(f"\n  doxtrend {example}" for example in examples)
        epilog = f"\b\n{'Examples' if len(examples) > 1 else 'Example'}:{lines}"
        return click.command(epilog=epilog, context_settings=settings)(with_home)

    return decorate


def output_format(*more: str, has_csv: bool = True) -> Decorator:
    choices = click.Choice(["table", "json", *(["csv"] if has_csv else []), *more])
    return click.option("--format", "form", type=choices, default="table", show_default=True)


def limit(default: int, meaning: str) -> Decorator:
    described = f"{meaning} Default: {default}."
    return click.option("--limit", metavar="N", type=POSITIVE, default=default, help=described)


project = click.option("--project", metavar="NAME", help="Default: the only project.")
release = click.option("--release", metavar="NAME", help="Default: the newest release.")
ref = click.option("--ref", metavar="REF", help="The git branch, tag or other revision to read.")
subfolder = click.option("--subfolder", metavar="DIR", help="Where in SOURCE to look.")
from_source = click.option(
    "--from-source", is_flag=True, help="SOURCE is code, and not Doxygen's output."
)
compile_commands = click.option(
    "--compile-commands", metavar="FILE", help="A compile_commands.json with the build's flags."
)
databases = click.option(
    "--compile-commands",
    "databases",
    metavar="FILE",
    multiple=True,
    help="For --verify, which runs the commands in it. Repeat it for several builds.",
)
