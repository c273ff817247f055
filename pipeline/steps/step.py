"""What a step declares, what its work is given, and what that gives back."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from doxtrend.pipeline.model.diagnostics import Diagnostic
from doxtrend.pipeline.model.tables import Tables

if TYPE_CHECKING:  # Queries read the declarations too, and start faster without these.
    import polars as pl

    from doxtrend.pipeline.store.placed import Placed
    from doxtrend.pipeline.store.table_folder import PackedTables, TableFolder


class Job(NamedTuple):
    """One step's work on one release."""

    placed: "Placed"
    previous: "Placed | None"
    inputs: Mapping[str, "TableFolder | PackedTables"]  # The key is the name of a step.
    faults: Path  # Tracebacks go to this folder.
    loaded: dict[str, Any]  # The steps that one process does in turn keep here what they share.


class Made(NamedTuple):
    tables: Mapping[str, "pl.DataFrame"]  # A declared table that is not here has no rows.
    findings: tuple[Diagnostic, ...] | list[Diagnostic] = ()
    facts: Mapping[str, Any] = {}


class Failure(NamedTuple):
    """What a release gets in place of the tables of a step that has failed."""

    code: str  # This is the code of a diagnostic.
    consequence: str  # The diagnostic's message starts with this.
    stand_in: str | None = None  # This function makes rows that say that they are unknown.


class Step(NamedTuple):
    """Tables that are derived from a stored release. docs/architecture.md tells how to add one."""

    name: str
    # This names a function from a Job to what it has Made, as `module:function`. It is imported
    # only when it runs, and the code that it imports is the version of the step.
    work: str
    tables: Tables
    inputs: "tuple[Step, ...]" = ()
    # It returns what else the result depends on, or None if the release does without the step.
    depends_on: Callable[[Job], object] = lambda _: ""
    may_fail: Failure | None = None  # Without this, a release whose step fails is left out.
    is_advice: bool = False  # Only some releases get advice, and no other table waits for it.
