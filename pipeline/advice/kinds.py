"""Every kind of advice. docs/architecture.md tells how to add one."""

from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Literal

from doxtrend.pipeline.figures.step import FIGURES
from doxtrend.pipeline.model.tables import Tables
from doxtrend.pipeline.steps.step import Failure, Step

# Each is the name of a folder here, and of a command.
KINDS = ("cuts", "precompile", "unity", "splits")


def part_of(kind: str, part: Literal["step", "answer", "command"]) -> ModuleType:
    """Imports one module of a kind, only when it is needed, so that commands start fast."""
    return import_module(f"{__package__}.{kind}.{part}")


def advice_steps() -> list[Step]:
    return [part_of(kind, "step").STEP for kind in KINDS]


def advice_step(module: str, function: str, if_failed: str, *inputs: Step) -> Step:
    """Declares the step of the kind whose step.py is `module`. `function` is in its work.py."""
    kind = Path(module).parent.name
    work, failure = f"{__package__}.{kind}.work:{function}", Failure("advice_failed", if_failed)
    return Step(kind, work, Tables(module), (FIGURES, *inputs), may_fail=failure, is_advice=True)
