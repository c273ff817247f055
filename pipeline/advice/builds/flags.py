"""The flags that `unity` and `speedup` share."""

from typing import get_args

import click

from doxtrend.pipeline.advice.builds.plan import Aim
from doxtrend.pipeline.terminal import options

aim = click.option(
    "--for",
    "aim",
    type=click.Choice(get_args(Aim)),
    default="edits",
    show_default=True,
    help="Make the recent commits cheapest to rebuild, or the clean build.",
)


def cores(default: str) -> options.Decorator:
    meaning = f"Those of the machine that will build. Default: {default}."
    return click.option("--cores", metavar="N", type=options.POSITIVE, help=meaning)
