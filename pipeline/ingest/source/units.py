"""The compilations of a release, each with its target and the configuration of its flags."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterator
from functools import cache
from typing import NamedTuple

from doxtrend.pipeline.cpp.dialects import CPP, C
from doxtrend.pipeline.cpp.preprocessor.conditions import EarlierDecisions
from doxtrend.pipeline.cpp.preprocessor.options import Options
from doxtrend.pipeline.cpp.preprocessor.program import Defines, Header, program_of
from doxtrend.pipeline.cpp.preprocessor.search import File, Found, Search
from doxtrend.pipeline.cpp.preprocessor.toolchain import Toolchain
from doxtrend.pipeline.cpp.preprocessor.unknown_headers import OwnNames
from doxtrend.pipeline.cpp.preprocessor.walk import Configuration
from doxtrend.pipeline.ingest.source.builds.compile_commands import Command
from doxtrend.pipeline.ingest.source.builds.flags import with_own_flags
from doxtrend.pipeline.ingest.source.builds.options import absolute, macro_of
from doxtrend.pipeline.ingest.source.files import CodeFiles, as_storable
from doxtrend.pipeline.ingest.source.places import Places
from doxtrend.pipeline.ingest.source.source_code import SourceCode
from doxtrend.pipeline.model.languages import is_cpp_only, is_source

_PRECOMPILED = (".gch", ".pch")


class Unit(NamedTuple):
    file: File
    target: str
    configuration: Configuration
    doubt: str | None = None  # Why its flags may be others.


class Build:
    """The commands of a build together with the settings, or without one, the settings alone."""

    def __init__(
        self, source: SourceCode, files: CodeFiles, places: Places, check_time: Callable[[], None]
    ) -> None:
        project = source.project
        self._files, self._places, self._check_time = files, places, check_time
        self._commands = [command for command in source.commands if not command.is_of_a_header]
        unnamed = [command for command in self._commands if not command.target]
        self._made_up_names = _names_for_targets(unnamed, places.root)
        self._precompiled = {c.output: c.file for c in source.commands if c.is_of_a_header}
        self._folders = tuple(absolute(places.root, folder) for folder in project.include_paths)
        self._macros = (
            *map(macro_of, project.defines),
            *((name, None) for name in project.undefines),
        )
        self._has_cpp = any(map(is_cpp_only, files.own))
        self.missing: list[str] = []  # The files of commands that neither release nor build has.
        self.set_macros = {name for c in source.commands for name, _ in c.options.macros}
        self.set_macros.update(name for name, _ in self._macros)
        self._own_names = self._find_own_names()
        self._answers: dict[object, EarlierDecisions] = defaultdict(lambda: defaultdict(list))
        self._search, self.configuration = cache(self._search_of), cache(self._configuration_of)
        self._nearest: dict[tuple[str, bool], Command] = {}
        for command in self._commands:
            for folder in _folders_above(command.file):
                self._nearest.setdefault((folder, command.options.is_cpp), command)

    def units(self) -> Iterator[Unit]:
        """Yields a unit for each command."""
        for command in self._commands:
            lacking = ", ".join(command.missing_files)
            doubt = f"Its flags are not all known, since {lacking} is missing." if lacking else None
            for file in self._compiled_by(command):
                configuration = self.configuration(command.options, command.directory)
                yield Unit(file, self._target_of(command), configuration, doubt)

    def source_rows(self, paths: Container[str]) -> Iterator[tuple[object, ...]]:
        """Yields the rows of `target_sources`. `paths` are those of the units that were read."""
        by_target = defaultdict(list)
        for command in self._commands:
            by_target[self._target_of(command)].append(command)
        for target, commands in sorted(by_target.items()):
            odd = with_own_flags(commands)
            for command in commands:
                file = self._places.at(command.file)
                yield (
                    target,
                    file.path if file and file.path in paths else None,
                    as_storable(self._places.cmake.path_of(command.file)),
                    command.options.is_cpp,
                    command in odd,
                    command.header_of,
                )

    def _target_of(self, command: Command) -> str:
        return command.target or self._made_up_names[command.options]

    def alone(self, file: File, *defines: str) -> Unit:
        """A file without a command gets the flags of the nearest that has one."""
        is_cpp = is_cpp_only(file.path) or (self._has_cpp and not is_source(file.path))
        near = (self._nearest.get((folder, is_cpp)) for folder in _folders_above(file.location))
        assumed = Options(is_cpp, is_assumed=True)
        options = next((command.options for command in near if command), assumed)
        options = options._replace(forced=(), macros=(*options.macros, *map(macro_of, defines)))
        return Unit(file, CPP if is_cpp else C, self.configuration(options, None))

    def _compiled_by(self, command: Command) -> list[File]:
        file = self._places.at(command.file)
        if file is None:
            self.missing.append(command.file.removeprefix(self._places.root))
            return []
        if file.path in self._files.within_scope:
            return [file]
        if file.path in self._files.paths:
            return []
        # The scope leaves out a unity file, so each of its sources stands for itself.
        search = self.configuration(command.options, command.directory).search
        found = (search.find(file, one.header).file for one in file.program.includes if one.header)
        return [f for f in found if f and is_source(f.path) and f.path in self._files.within_scope]

    def _configuration_of(self, options: Options, directory: str | None) -> Configuration:
        """`directory` is where the command runs. It is None for a file that has no command."""
        toolchain = Toolchain(options._replace(macros=(*options.macros, *self._macros)))
        search = self._search(options.quote_folders, options.folders, directory is None)
        start = File("", f"{directory}/-", program_of(()))  # A forced header is first sought here.
        forced: dict[File | Header, tuple[Header, Found]] = {}
        for name in options.forced:
            header, found = self._forced(name, start, search, options)
            forced.setdefault(found.file or header, (header, found))
        answers = self._answers[
            options._replace(macros=(), quote_folders=(), folders=(), forced=())
        ]
        return Configuration(
            toolchain, search, tuple(forced.values()), self._own_names, answers, self._check_time
        )

    def _forced(
        self, name: str, start: File, search: Search, options: Options
    ) -> tuple[Header, Found]:
        """A precompiled header stands for the header that it was made from."""
        header = Header(posixpath.splitext(name)[0] if name.endswith(_PRECOMPILED) else name, True)
        found = search.find(start, header)
        folders = (posixpath.dirname(start.location), *options.folders)
        outputs = (
            absolute(folder, header.spelled + end) for folder in folders for end in _PRECOMPILED
        )
        if not found.file and (
            made_from := next(filter(None, map(self._precompiled.get, outputs)), None)
        ):
            found = Found(self._places.at(made_from))
        return header, found

    def _search_of(
        self, quote_folders: tuple[str, ...], folders: tuple[str, ...], may_guess: bool
    ) -> Search:
        for_quotes, for_all = (tuple(map(self._places.folder, f)) for f in (quote_folders, folders))
        for_all = tuple(dict.fromkeys((*self._folders, *for_all)))
        last_resort = self._places.guess if may_guess else self._places.of_the_system
        return Search(self._places, for_quotes, for_all, last_resort)

    def _find_own_names(self) -> OwnNames:
        programs = [self._places.of(path).program for path in self._files.own]
        runs = (step.macros for one in programs for step in one.steps if type(step) is Defines)
        self.set_macros.update(
            name for run in runs for name, text in run.items() if text is not None
        )
        guards = {program.guard for program in programs if program.guard}
        folders = {name for path in self._files.own for name in path.split("/")[:-1]}
        return OwnNames(self.set_macros, guards, folders)


def _folders_above(location: str) -> Iterator[str]:
    """Yields the nearest folder first."""
    while location := location.rpartition("/")[0]:
        yield location
    yield "/"


def _names_for_targets(commands: list[Command], root: str) -> dict[Options, str]:
    """The units that share their flags are a target, which is named after their folder."""
    files = defaultdict(list)
    for command in commands:
        files[command.options].append(posixpath.dirname(command.file))
    names, taken = {}, Counter[str]()
    for options, folders in sorted(files.items(), key=lambda one: (-len(one[1]), one[1])):
        folder = f"{posixpath.commonpath(folders)}/"
        place = folder.removeprefix(root).rstrip("/") if folder.startswith(root) else ""
        name = (
            f"{CPP if options.is_cpp else C} in {place}" if place else CPP if options.is_cpp else C
        )
        taken[name] += 1
        names[options] = name if taken[name] == 1 else f"{name} ({taken[name]})"
    return names
