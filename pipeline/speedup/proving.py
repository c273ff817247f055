"""Making a plan, and dropping parts of it until the build under it is the same program."""

from collections import defaultdict
from dataclasses import dataclass, replace

from doxtrend.pipeline.advice.builds.cmake import OPTION, Proved, cmake_text
from doxtrend.pipeline.advice.builds.plan import Aim, Plan, Source, TargetPlan
from doxtrend.pipeline.advice.builds.planner import Estimate, Planner
from doxtrend.pipeline.ingest.source.builds.layout import CMakeFolders
from doxtrend.pipeline.speedup.evidence import OPTIMISED, evidence_of
from doxtrend.pipeline.speedup.judge import Fault
from doxtrend.pipeline.speedup.trial import Trial, Verdict, recent_commits_of
from doxtrend.pipeline.terminal.output import say
from doxtrend.pipeline.toolchain.cmake_build import speed_ratio
from doxtrend.pipeline.verify.comparison import first_to_blame

_TRIAL_OPTION = "DOXTREND_TRIAL"  # The user's build may include an earlier plan, which stays off.
_NOISE, _LEAST_LOSS = 1.2, 1.0  # A target is slower only by this factor and these seconds.

_Part = tuple[TargetPlan, int | None]  # A part is a group, or with None the precompiled header.


@dataclass
class Result:
    proved: Proved
    trial: Trial
    after: Verdict | None  # There is no verdict where nothing is left of the plan.
    estimates: tuple[Estimate, Estimate]  # These are without the plan, and with it.
    # This is the estimate with --allow-inlining, if that would group more sources.
    with_inlining: Estimate | None
    dropped: list[str]


class Prover:
    def __init__(self, trial: Trial, aim: Aim, cores: int, *, may_inline: bool) -> None:
        self._trial, self._aim, copy = trial, aim, trial.builder.copy
        self._folders = CMakeFolders(str(copy.source), str(copy.build))
        self._commits = recent_commits_of(trial.builder, trial.survey)
        self._planner = self._planner_for(may_inline)
        self._plan = self._planner.plan(cores)
        # A later sentence about a part replaces the earlier one.
        self._dropped: dict[object, str] = {}
        self._failed = set[tuple[str, Source]]()  # These have failed in a group once.

    def prove(self) -> Result:
        verdict, tries = None, 0
        while self._plan.changes and not verdict:
            say("Building it with the plan." if not tries else "Trying again, with less.")
            verdict, tries = self._tried(self._plan), tries + 1
            if idle := {name.removeprefix("a group of ") for name in verdict.passed_over}:
                self._give_up(idle, "CMake gives it other flags or sources from run to run")
            elif verdict.problem:
                if not self._mend(verdict.faults):
                    self._drop_the_culprit()
            elif slower := self._slower_targets(verdict):
                self._give_up(slower, "it is slower with its plan")
            else:
                break
            verdict = None
            self._planner.add_headers(self._plan)
        if verdict and tries > 1:
            say("Building it once more from nothing, to time it.")
            self._trial.builder.start_afresh()
            verdict = self._tried(self._plan)
            if verdict.problem or verdict.passed_over:
                problem = verdict.problem or "CMake gives its targets other flags"
                self._dropped[None] = f"The plan is dropped, since from nothing {problem}."
                verdict = None
        with_inlining = None
        if any(OPTIMISED in target.alone.values() for target in self._plan.targets):
            bolder = self._planner_for(may_inline=True)
            with_inlining = bolder.estimate(bolder.plan(self._plan.cores))
        estimates = self._planner.estimate(None), self._planner.estimate(self._plan)
        dropped = list(map(self._trial.builder.sandbox.shown, self._dropped.values()))
        return Result(
            self._as_proved(self._plan), self._trial, verdict, estimates, with_inlining, dropped
        )

    def _planner_for(self, may_inline: bool) -> Planner:
        trial = self._trial
        evidence = evidence_of(trial.plain, trial.targets, self._folders, may_inline=may_inline)
        return Planner(trial.survey, self._commits, self._aim, evidence)

    def _as_proved(self, plan: Plan) -> Proved:
        trial = self._trial
        configuration = trial.builder.configured.configuration
        return Proved(plan, configuration, trial.targets, trial.configured_headers)

    def _tried(self, plan: Plan) -> Verdict:
        code = cmake_text([self._as_proved(plan)], "", _TRIAL_OPTION)
        return self._trial.under(code, {OPTION: "OFF"})

    def _mend(self, faults: list[Fault]) -> bool:
        """Returns whether the plan has changed.

        Sources that fail in a group get one of their own, then none, and then no header either.
        """
        blamed: dict[tuple[TargetPlan, int | None], dict[Source, str]] = defaultdict(dict)
        has_changed = False
        for fault in faults:
            path = fault.source and self._folders.path_of(fault.source)
            for target in self._plan.changes:
                # plan.cmake names the owner of a shared header after its language and number.
                owner = f"-{'CXX' if target.is_cpp else 'C'}{target.pool}"
                is_meant = target.name == fault.target or fault.target.endswith(owner)
                if is_meant and path is None and target.header:
                    self._drop_header(target, fault.problem)
                    has_changed = True
                for source in (s for s in target.sources if is_meant and s.cmake_path == path):
                    if source in target.groups or target.has_header([source]):
                        blamed[target, target.groups.get(source)][source] = fault.problem
        for (target, number), problems in blamed.items():
            if number:
                self._take_out(target, problems)
            elif 2 * len(problems) > max(len(target.jobs()), 2):
                self._drop_header(target, next(iter(problems.values())))
            else:
                for source, problem in problems.items():
                    target.skips[source] = problem
                    self._dropped[target, source] = (
                        f"{source.path} is compiled as before: with the header, {problem}."
                    )
        return has_changed or bool(blamed)

    def _take_out(self, target: TargetPlan, problems: dict[Source, str]) -> None:
        again = [source for source in problems if (target.name, source) not in self._failed]
        for source, problem in problems.items():
            self._failed.add((target.name, source))
            self._dropped[target, source] = f"{source.path} leaves its group: there, {problem}."
            if source not in again or len(again) == 1:
                target.leave_alone([source], f"in a group, {problem}")
        if len(again) > 1:
            target.regroup(again, "its static initialiser must keep its order")

    def _drop_header(self, target: TargetPlan, problem: str) -> None:
        lines = ", ".join(f"<{line.spelled}>" for line in target.header[:3])
        self._dropped[target, lines] = (
            f"The header of {target.name}, from {lines} on, is dropped: with it, {problem}."
        )
        self._planner.give_up_header(self._plan, target)

    def _drop_the_culprit(self) -> None:
        """Finds the failing part of the plan by bisection, where no source can be blamed."""
        targets = self._plan.changes
        parts: list[_Part] = [(target, None) for target in targets if target.header]
        parts += [(target, number) for target in targets for number in target.members()]

        def problem_with(some: list[_Part]) -> str | None:
            halved = [
                replace(
                    target,
                    groups={s: n for s, n in target.groups.items() if (target, n) in some},
                    header=target.header if (target, None) in some else [],
                )
                for target in targets
            ]
            return self._tried(replace(self._plan, targets=halved)).problem

        (target, number), problem = first_to_blame(parts, problem_with)
        problem = problem or "the build or a test fails now and then"
        if number is None:
            self._drop_header(target, problem)
            return
        members = target.members()[number]
        self._dropped[target, members[0]] = (
            f"The group of {target.name} with {members[0].path} and {len(members) - 1:,} more is"
            f" dropped: with it, {problem}."
        )
        target.leave_alone(members, f"with its group, {problem}")

    def _slower_targets(self, verdict: Verdict) -> set[str]:
        speed = speed_ratio(self._trial.before.speed, verdict.timing.speed) or 1
        losses: dict[str, float] = defaultdict(float)
        for one in verdict.records.compilations.values():
            losses[one.target] += one.seconds * speed
        for one in self._trial.plain.records.compilations.values():
            losses[one.target] -= one.seconds * _NOISE
        return {target.name for target in self._plan.changes if losses[target.name] > _LEAST_LOSS}

    def _give_up(self, names: set[str], reason: str) -> None:
        for target in (one for one in self._plan.targets if one.name in names):
            self._dropped[target.name] = f"{target.name} stays as it is, since {reason}."
            target.leave_alone(list(target.groups), f"its target stays as it is: {reason}")
            target.header, target.skips = [], dict.fromkeys(target.sources, reason)
