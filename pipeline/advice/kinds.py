"""Every kind of advice. docs/architecture.md tells how to add one."""

from importlib import import_module
from types import ModuleType
from typing import Literal

from doxtrend.pipeline.steps.step import Step

# Each is the name of a folder here, and of a command.
KINDS = ("cuts", "precompile", "unity", "splits")


def part_of(kind: str, part: Literal["step", "answer", "command"]) -> ModuleType:
    """A part is imported only when it is needed, so that each command starts fast."""
    return import_module(f"{__package__}.{kind}.{part}")


def advice_steps() -> list[Step]:
    return [part_of(kind, "step").STEP._replace(is_advice=True) for kind in KINDS]
