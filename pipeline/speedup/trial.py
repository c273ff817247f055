"""Building a copy of a project as it is and under a plan, and judging the second by the first."""

import re
import shlex
import shutil
import subprocess
from typing import NamedTuple

from doxtrend.pipeline.advice.builds.cmake import (
    OPTION,
    PLAN_FOLDER,
    Group,
    described_in,
    describing_text,
    groups_in,
)
from doxtrend.pipeline.advice.survey import Survey, obstacle_in
from doxtrend.pipeline.commits.recent import touched_by_recent_commits
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.config.settings import ProjectSettings, Source
from doxtrend.pipeline.cpp.names import Kind
from doxtrend.pipeline.cpp.scan_cache import ScanCache
from doxtrend.pipeline.ingest.discovery import discover
from doxtrend.pipeline.ingest.fetching.lookup import Lookup
from doxtrend.pipeline.ingest.source.release import read_source_code
from doxtrend.pipeline.ingest.source.source_code import NamesWanted, SourceCode
from doxtrend.pipeline.speedup.judge import Fault, Judge, Plain
from doxtrend.pipeline.store.scope import Rebase, scoped
from doxtrend.pipeline.system.errors import DoxtrendError, InputError
from doxtrend.pipeline.terminal.output import say
from doxtrend.pipeline.text.wording import abridged
from doxtrend.pipeline.toolchain.cmake_build import Builder, Timing
from doxtrend.pipeline.toolchain.cmake_cache import flag_only_in
from doxtrend.pipeline.toolchain.records import Compilation, Records
from doxtrend.pipeline.weights.profile import load_profile

_PASSED_OVER = re.compile(r"^-- doxtrend: these build as before.*?: (.*)[.] `", re.MULTILINE)


class Verdict(NamedTuple):
    faults: list[Fault]  # Each names the source that is to blame.
    problem: str | None  # This says what is wrong, also where no source can be blamed.
    timing: Timing
    records: Records
    passed_over: list[str]  # CMake has found that the plan does not hold for these targets.


class Trial:
    def __init__(self, builder: Builder, *, with_tests: bool) -> None:
        """Builds and reads the project as it is, with any plan of its own turned off."""
        self.builder, configured = builder, builder.configured
        say(f"Building a copy of {configured.source} as it is.")
        builder.start_afresh()
        outcome = builder.configure(describing_text(configured.configuration), {OPTION: "OFF"})
        if not outcome.is_done:
            raise DoxtrendError(f"CMake fails on a copy of the project:\n{outcome.error}")
        if flags := flag_only_in(builder.copy.build, configured.build, builder.sandbox.shown):
            again = shlex.join(["cmake", str(configured.build)])
            raise DoxtrendError(
                f"The copy would not be your build: one of its commands {flags}.\nIf your build"
                f" folder is out of date, run `{again}`. Otherwise run doxtrend in the"
                " environment that has configured it, such as that of its preset."
            )
        self.targets, self.configured_headers = described_in(builder.copy.build)
        outcome, records = builder.build("Building")
        if not outcome.is_done:
            raise DoxtrendError(f"The build fails as it is, with no plan:\n{outcome.error}")
        self.before, self.plain, self.survey = outcome.timing, Plain(records), read_code(builder)
        self.tests = builder.test() if with_tests else None
        self._judge = Judge(self.plain, constants_of(builder, self.survey))
        builder.start_afresh()

    def under(self, code: str, options: dict[str, str]) -> Verdict:
        """Builds what has changed since the last try. `code` is that of a plan, for CMake."""
        outcome, records = self.builder.configure(code, options), Records()
        faults: list[Fault] = []
        passed_over = [
            name for names in _PASSED_OVER.findall(outcome.log) for name in names.split(", ")
        ]
        if outcome.is_done:
            outcome, records = self.builder.build("Building with the plan")
            groups = groups_in(self.builder.copy.build)
            records.compilations = _still_in_use(records, groups)
            faults += self._judge.faults_of_objects(records, groups)
        if outcome.is_done and not faults:
            faults += self._judge.faults_of_programs(records)
        faults = _explained(list({fault[:2]: fault for fault in reversed(faults)}.values())[::-1])
        problem: str | None
        if faults:
            problem = self.builder.sandbox.shown(faults[0].problem)
        elif not outcome.is_done:
            problem = f"the build fails: {' '.join(outcome.error.split())[:300]}"
        else:
            problem = self._failing_tests()
        return Verdict(faults, problem, outcome.timing, records, passed_over)

    def _failing_tests(self) -> str | None:
        passed = {number: name for number, (name, has) in (self.tests or {}).items() if has}
        results = self.builder.test(list(passed)).values() if passed else ()
        failing = sorted(
            set(passed.values()) - {name for name, has_passed in results if has_passed}
        )
        return f"tests fail: {abridged(failing)}" if failing else None


def _still_in_use(records: Records, groups: dict[str, Group]) -> dict[str, Compilation]:
    """Leaves out the compilations of earlier tries that the present plan no longer has."""
    grouped = {(group.target, member) for group in groups.values() for member in group.members}
    return {
        output: one
        for output, one in records.compilations.items()
        if (one.target, one.source) not in grouped
        and (one.source in groups or f"/{PLAN_FOLDER}/" not in one.source)
    }


def _explained(faults: list[Fault]) -> list[Fault]:
    """Puts each symbol into its clause, as the code spells it if c++filt is installed."""
    names = [fault.symbol for fault in faults]
    if any(names) and (program := shutil.which("c++filt")):
        asked = "".join(f"{name}\n" for name in names)
        done = subprocess.run([program, "-p"], input=asked, capture_output=True, text=True)
        names = done.stdout.splitlines() if done.returncode == 0 else names
    return [
        fault._replace(problem=fault.problem.format(name[:200]))
        for fault, name in zip(faults, names, strict=True)
    ]


def read_code(builder: Builder) -> Survey:
    """Reads the code of the copy, which has been built and so has its generated files."""
    copy, project = builder.copy, ProjectSettings()
    source = Source(
        location=str(copy.checkout),
        release="copy",
        from_source=True,
        compile_commands=str(copy.build),
    )
    try:
        search = Lookup(source, project, Home(builder.sandbox.folder / "home"))
        (tree,) = discover(search).releases.values()
        assert isinstance(tree, SourceCode)
        release = read_source_code(tree, tree.code, ScanCache(), NamesWanted())
    except InputError as error:
        raise DoxtrendError(f"Cannot read the code: {builder.sandbox.shown(str(error))}.") from None
    within_scope = scoped(release, project.scope, Rebase())
    if obstacle := obstacle_in(within_scope):
        raise DoxtrendError(f"There can be no plan: {obstacle}.")
    return Survey.of(within_scope, load_profile(None))


def constants_of(builder: Builder, survey: Survey) -> set[str]:
    """The static variables that are declared only as constant, and of no class with `mutable`."""
    codebase, checkout = survey.facts.codebase, builder.copy.checkout
    paths = {file: checkout / codebase.labels[file] for file in codebase.names}
    mutating = (
        f for f, path in paths.items() if path.is_file() and b"mutable" in path.read_bytes()
    )
    declared = (one for file in mutating for one in codebase.names[file].declarations)
    classes = {one.name for one in declared if one.kind == Kind.CLASS}
    constants, changing = set[str](), set[str]()
    for names in (*codebase.names.values(), *survey.facts.library.names.values()):
        constants |= names.internal
        changing |= names.own_state
        changing.update(
            one.name for one in names.declarations if classes.intersection(one.mentioned)
        )
    return constants - changing


def recent_commits_of(builder: Builder, survey: Survey) -> list[list[str]]:
    codebase, scratch = survey.facts.codebase, builder.sandbox.folder / "commits"
    return touched_by_recent_commits(builder.copy.top, codebase.labels[: codebase.files], scratch)
