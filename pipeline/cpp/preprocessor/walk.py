"""Following the directives of one unit, as its compiler would."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from doxtrend.pipeline.cpp.preprocessor.conditions import Conditions, EarlierDecisions
from doxtrend.pipeline.cpp.preprocessor.macros import History, Macros, OwnNames
from doxtrend.pipeline.cpp.preprocessor.options import Toolchain
from doxtrend.pipeline.cpp.preprocessor.program import (
    Branch,
    Defines,
    Embed,
    Error,
    Header,
    IncludeLine,
    Jump,
    Pragma,
)
from doxtrend.pipeline.cpp.preprocessor.search import File, Found, Link, Search
from doxtrend.pipeline.cpp.preprocessor.tokens import Definition, Token
from doxtrend.pipeline.model.limits import MAX_FILES_ENTERED, MAX_INCLUDE_DEPTH


class Configuration(NamedTuple):
    """All that the flags of a unit decide. Units with the same flags share one."""

    identity: Hashable  # Equal flags have an equal identity.
    toolchain: Toolchain
    search: Search
    forced: tuple[tuple[Header, Found], ...]  # The headers of `-imacros` precede `-include`'s.
    own_names: OwnNames
    answers: EarlierDecisions
    check_time: Callable[[], None]  # The check raises an error once the release takes too long.


class _HasInclude(NamedTuple):
    """A question about a header, as `__has_include` asks it."""

    includer: File
    header: Header
    after: int | None

    def __call__(self, configuration: Configuration) -> bool | None:
        is_own = bool(configuration.search.find(*self).file)
        return is_own or configuration.toolchain.has_header(self.header.spelled)


class _HasFeature(NamedTuple):
    """A question to the compiler, as `__has_feature` asks it."""

    operator: str
    operand: str

    def __call__(self, configuration: Configuration) -> int | None:
        return configuration.toolchain.answer(*self)


@dataclass
class Walk:
    unit: File
    taken: tuple[Link, ...] = ()
    entered: set[File] = field(default_factory=set)
    # Why a file may have other includes for a real compiler, as a sentence.
    uncertain: dict[File, str] = field(default_factory=dict)
    # A real compiler may take these includes, or find other files for them, for these causes.
    undecided: dict[tuple[File, IncludeLine], str] = field(default_factory=dict)
    errors: dict[File, str] = field(default_factory=dict)  # The `#error` lines that were met.
    # For each macro that nothing had set, the files in which that hid includes.
    unset: defaultdict[str, set[File]] = field(default_factory=lambda: defaultdict(set))
    features: list[str] = field(default_factory=list)
    history: History = field(default_factory=list)
    # The conditions under each answer that they have had. None stands for an undecided one.
    branches: dict[bool | None, list[Branch]] = field(default_factory=lambda: defaultdict(list))
    # A later release can reuse the walk only if these are the same there.
    tested_names: tuple[str, ...] = ()  # These are macros, and the folders of unknown headers.
    answers: dict[_HasInclude | _HasFeature, int | None] = field(default_factory=dict)
    is_reusable: bool = True  # `#include_next`, or a file with several paths, rules out reuse.

    @cached_property
    def externals(self) -> set[str]:
        return {link.header.spelled for link in self.taken if link.found.file is None}


def walk(unit: File, configuration: Configuration, unopened: Collection[IncludeLine] = ()) -> Walk:
    """The includes in `unopened` count as taken, and their files are not read."""
    return _Walker(unit, configuration, unopened).run()


class _Walker:
    def __init__(
        self, unit: File, configuration: Configuration, unopened: Collection[IncludeLine]
    ) -> None:
        self._taken: set[Link] = set()
        self._walk, self._configuration, self._unopened = Walk(unit), configuration, unopened
        toolchain, self._search = configuration.toolchain, configuration.search
        self._macros = Macros(toolchain, configuration.own_names, self._place)
        self._conditions = Conditions(
            self._macros, toolchain, self._has_header, configuration.answers
        )
        self._stack = [Found(unit)]
        self._once: set[File] = set()
        # Including one of these again does nothing, unless a macro in `_guards` is undefined.
        self._finished: set[File | Header] = set()
        self._guards: set[str] = set()
        # For each file, the count of changes to the macros when it was last entered.
        self._entered_at: dict[File, int] = {}
        self._first_paths: dict[str, File] = {}
        self._entries_left = MAX_FILES_ENTERED

    def run(self) -> Walk:
        unit = self._walk.unit
        for header, found in self._configuration.forced:
            self._follow(Link(unit, IncludeLine(None, header), header, found))
        self._read(unit)
        self._walk.entered = set(self._entered_at)
        self._walk.features = self._macros.features or []
        self._walk.history = self._macros.history
        self._walk.taken, self._walk.tested_names = tuple(self._taken), tuple(self._macros.tested)
        self._walk.answers |= dict.fromkeys(map(_HasFeature._make, self._conditions.unanswered))
        return self._walk

    def _read(self, file: File) -> None:
        self._configuration.check_time()
        self._entered_at[file] = self._macros.changes
        steps, links, position = file.program.steps, self._search.links, self._stack[-1].position
        taken, finished, branches = self._taken, self._finished, self._walk.branches
        at, end, undecided_until = 0, len(steps), 0
        while at < end:
            step = steps[at]
            at += 1
            if type(step) is IncludeLine:
                if link := links.get(step) or self._link(file, step, position):
                    if link.target in finished:  # Most includes are of this kind.
                        taken.add(link)
                    else:
                        self._follow(link)
            elif type(step) is Defines:
                self._macros.define(step.macros)
                if not self._guards.isdisjoint(step.macros):  # The step may undefine a guard.
                    finished.clear()
            elif type(step) is Branch:
                if step.name is None:
                    self._configuration.check_time()
                elif step.is_negated and self._macros.is_new_guard(step.name):
                    branches[True].append(step)  # Half of all conditions are of this kind.
                    continue
                is_true, unsure, asked, _ = self._conditions.decide(step)
                branches[None if unsure else is_true].append(step)
                if unsure and at > undecided_until:
                    self._mark_undecided(file, step, at, unsure)
                    undecided_until = step.end
                if not is_true:
                    at = step.otherwise
                    for name in asked if step.has_includes else ():
                        if asked[name] is None and name not in self._macros.defined:
                            self._walk.unset[name].add(file)
            elif type(step) is Jump:
                at = step.end
            elif type(step) is Pragma:
                self._obey(file, step)
            elif type(step) is Embed:
                message = f"The file that line {step.line} embeds is not counted."
                self._walk.uncertain.setdefault(file, message)
            elif type(step) is Error and at > undecided_until:
                message = f"The #error on line {step.line} is met ({step.text[:100]})."
                self._walk.errors.setdefault(file, message)

    def _link(self, file: File, include: IncludeLine, position: int) -> Link | None:
        if include.is_module and not self._configuration.toolchain.has_modules:
            return None  # There, `import kind;` declares a variable.
        header, unsure = include.header, None
        if include.is_next:
            self._walk.is_reusable = False
        if header is None:
            header, unsure = self._conditions.header_named_by(include.text)
        if unsure:
            message = f"The include on line {include.line} is not certain: {unsure}."
            self._walk.undecided.setdefault((file, include), unsure)
            self._walk.uncertain.setdefault(file, message)
        return header and self._search.link(file, include, header, position)

    def _follow(self, link: Link) -> None:
        file = link.found.file
        if file and file.real_location:  # A file that has two paths is still read as one.
            self._walk.is_reusable = False
            first = self._first_paths.setdefault(file.real_location, file)
            link, file = (
                (link, file) if first is file else (self._search.redirected(link, first), first)
            )
        self._taken.add(link)
        if link.include.is_module or link.include in self._unopened:
            return
        if file is None:
            self._macros.include_external(link.header)
            self._finished.add(link.header)
            return
        if file in self._entered_at and (
            file in self._once
            or link.include.is_once
            or self._macros.defined.get(file.program.guard or "") is not None
            # With the same macros the file would do the same again, perhaps without end.
            or self._entered_at[file] == self._macros.changes
        ):
            return
        if link.include.is_once:
            self._once.add(file)
        self._entries_left -= 1
        if len(self._stack) >= MAX_INCLUDE_DEPTH or self._entries_left < 0:
            limits = f"{MAX_INCLUDE_DEPTH} deep, or {MAX_FILES_ENTERED:,} for a unit"
            self._walk.uncertain.setdefault(link.includer, f"Includes pass the limit of {limits}.")
            return
        self._stack.append(link.found)
        self._read(file)
        self._stack.pop()
        guard = file.program.guard
        if guard and self._macros.defined.get(guard) is not None and not file.real_location:
            self._finished.add(file)
            self._guards.add(guard)

    def _mark_undecided(self, file: File, branch: Branch, start: int, cause: str) -> None:
        """Marks all up to the `#endif` as undecided, since a compiler may take any branch."""
        for step in file.program.steps[start : branch.end]:
            if type(step) is IncludeLine:
                message = f"The condition on line {branch.line} cannot be decided: {cause}."
                self._walk.undecided.setdefault((file, step), cause)
                self._walk.uncertain.setdefault(file, message)
            elif type(step) is Defines:
                for name in step.macros:
                    self._macros.mark_undecided(name, cause)
            elif type(step) is Pragma and step.name:
                self._macros.mark_undecided(step.name, cause)

    def _obey(self, file: File, pragma: Pragma) -> None:
        if pragma.action == "once":
            self._once.add(file)
            self._finished.update(() if file.real_location else [file])
        elif pragma.action == "push":
            self._macros.push(pragma.name)
        else:
            self._macros.pop(pragma.name)
            self._finished.clear()

    def _has_header(self, header: Header, is_next: bool) -> Token:
        current = self._stack[-1]
        after = current.position if is_next else None
        question = _HasInclude(current.file or self._walk.unit, header, after)
        self._walk.answers[question] = is_installed = question(self._configuration)
        if is_installed is None:
            return Token("0", unsure=f"it is not known whether {header.spelled} is installed")
        return Token("1" if is_installed else "0")

    def _place(self, name: str) -> Definition:
        file = self._stack[-1].file or self._walk.unit
        return f' "{file.location}"' if name == "__FILE__" else f" {len(self._stack) - 1}"
