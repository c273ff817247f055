"""The steps of one release that one process does in turn, so that they share what they load."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import NamedTuple

import polars as pl

from doxtrend.pipeline.model.diagnostics import Diagnostic
from doxtrend.pipeline.model.release import diagnostics_table, keyed
from doxtrend.pipeline.steps.step import Failure, Job, Made
from doxtrend.pipeline.store.table_folder import PackedTables, TableFolder
from doxtrend.pipeline.system.errors import InputError
from doxtrend.pipeline.system.faults import Fault


class Setback(NamedTuple):
    """Why a step has made nothing."""

    cause: str
    may_pass: bool = True  # A failure stays where the input or the settings are to blame.


class Call(NamedTuple):
    """What a worker must know of a step."""

    name: str
    work: str
    inputs: list[str]
    key: str


class Lane(NamedTuple):
    job: Job
    done: Mapping[str, TableFolder | Setback]  # These steps need not run.
    calls: list[Call]

    def apart(self) -> list["Lane"]:
        """Splits the lane into as many as need nothing of each other."""
        groups: list[list[Call]] = []
        for call in self.calls:
            needed = [g for g in groups if any(one.name in call.inputs for one in g)]
            joined = [*(one for group in needed for one in group), call]
            groups = [*(group for group in groups if group not in needed), joined]
        groups.sort(key=lambda group: self.calls.index(group[0]))
        return [self._replace(calls=group) for group in groups]


def run_lane(lane: Lane) -> list[PackedTables | Setback]:
    made: dict[str, PackedTables | Setback] = {}
    job = lane.job._replace(loaded={})
    for call in lane.calls:
        given = {name: made.get(name) or lane.done[name] for name in call.inputs}
        inputs = {name: one for name, one in given.items() if not isinstance(one, Setback)}
        if failed := sorted(given.keys() - inputs.keys()):
            made[call.name] = Setback(f"it needs the step {failed[0]}, which has failed")
        else:
            made[call.name] = _attempt(call.work, job._replace(inputs=inputs))
    return list(made.values())


def stand_in_for(failure: Failure, job: Job, setback: Setback) -> PackedTables:
    made = resolve_name(failure.stand_in)(job) if failure.stand_in else Made({})
    message = f"{failure.consequence}: {setback.cause}. The next run tries again."
    return _packed(job, Made(made.tables, [Diagnostic(failure.code, None, message)]))


def _attempt(work: str, job: Job) -> PackedTables | Setback:
    try:
        return _packed(job, resolve_name(work)(job))
    except InputError as error:
        return Setback(str(error), may_pass=False)
    except BaseException as error:  # A step that fails stops no other.
        return Setback(Fault.of(error).recorded_in(job.faults))


def _packed(job: Job, made: Made) -> PackedTables:
    tables: dict[str, pl.DataFrame] = dict(made.tables)
    if made.findings:
        tables["diagnostics"] = diagnostics_table(list(made.findings))
    return PackedTables.of(keyed(job.placed.key, tables), dict(made.facts))
