"""The compilations of a release, each with its target and the configuration of its flags."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Container, Iterator
from functools import cache
from typing import NamedTuple

from doxtrend.pipeline.cpp.preprocessor.conditions import EarlierDecisions
from doxtrend.pipeline.cpp.preprocessor.macros import OwnNames
from doxtrend.pipeline.cpp.preprocessor.options import Options
from doxtrend.pipeline.cpp.preprocessor.program import Defines, Header, program_of
from doxtrend.pipeline.cpp.preprocessor.search import File, Found, Search
from doxtrend.pipeline.cpp.preprocessor.walk import Configuration
from doxtrend.pipeline.cpp.words import CPP, C
from doxtrend.pipeline.ingest.source.builds.compile_commands import (
    Command,
    of_one_configuration,
    with_targets,
)
from doxtrend.pipeline.ingest.source.builds.flags import shared_flags, with_own_flags
from doxtrend.pipeline.ingest.source.builds.options import absolute, macro_of
from doxtrend.pipeline.ingest.source.compiler.libraries import Libraries
from doxtrend.pipeline.ingest.source.compiler.questions import Questions, Reading
from doxtrend.pipeline.ingest.source.files import CodeFiles, as_storable
from doxtrend.pipeline.ingest.source.places import Places
from doxtrend.pipeline.ingest.source.source_code import SourceCode
from doxtrend.pipeline.model.languages import is_cpp_only, is_source
from doxtrend.pipeline.system.collecting import grouped
from doxtrend.pipeline.system.digests import digest

_PRECOMPILED = (".gch", ".pch")


class Unit(NamedTuple):
    file: File
    target: str
    options: Options
    configuration: Configuration
    libraries: Libraries | None  # This is None unless the compiler was asked about externals.
    why_uncertain: str | None = None  # This says why its flags may be wrong.
    precompiled: File | None = None  # The unit loads this header, and does not read it.


class Build:
    """The commands of a build together with the settings, or without one, the settings alone."""

    def __init__(
        self,
        source: SourceCode,
        files: CodeFiles,
        places: Places,
        questions: Questions,
        check_time: Callable[[], None],
    ) -> None:
        project = source.project
        self._files, self._places, self._check_time = files, places, check_time
        self._questions = questions
        commands = of_one_configuration(source.commands)
        # Bear records a compilation each time that it sees it.
        once = {(c.file, c.output or c.arguments): c for c in commands if not c.is_of_a_header}
        self._commands = with_targets(once.values(), places.root)
        self._precompiled = {c.output: c.file for c in source.commands if c.is_of_a_header}
        self._folders = tuple(absolute(places.root, folder) for folder in project.include_paths)
        undefined = ((name, None) for name in project.undefines)
        self._macros = (*map(macro_of, project.defines), *undefined)
        self._has_cpp = any(map(is_cpp_only, files.own))
        self.missing: set[str] = set()  # The files of commands that neither release nor build has.
        self.set_macros = {name for c in source.commands for name, _ in c.options.macros}
        self.set_macros.update(name for name, _ in self._macros)
        self.own_names = self._find_own_names()
        self._answers: dict[object, EarlierDecisions] = defaultdict(lambda: defaultdict(dict))
        self._search, self._configuration = cache(self._search_of), cache(self._configuration_of)
        self._is_installed = cache(self._is_an_installed_file)
        self._nearest: dict[tuple[str, bool], Command] = {}
        for command in self._commands:
            for folder in _folders_above(command.file):
                self._nearest.setdefault((folder, command.options.is_cpp), command)

    def units(self) -> Iterator[Unit]:
        """Yields a unit for each command."""
        for command in self._commands:
            for file in self._compiled_by(command):
                unit = self._unit(file, command.target or "", command.options, command.directory)
                header = self._precompiled_header(command, unit.configuration)
                yield unit._replace(
                    why_uncertain=_why_flags_are_unknown(command), precompiled=header
                )

    def _unit(self, file: File, target: str, options: Options, directory: str | None) -> Unit:
        """Makes a unit. `directory` is where its command runs, or None if it has no command."""
        options = options._replace(macros=(*options.macros, *self._macros))
        libraries = self._questions.libraries.get(Reading(file.path, options))
        configuration = self._configuration(options, directory, libraries)
        return Unit(file, target, options, configuration, libraries)

    def _precompiled_header(self, command: Command, configuration: Configuration) -> File | None:
        """The first header that a flag forces, if the build compiles that."""
        first = configuration.forced[0][1].file if configuration.forced else None
        if first is None or any(name.endswith(_PRECOMPILED) for name in command.options.forced):
            return first
        made = (first.location + end for end in _PRECOMPILED)
        is_made = (
            any(map(self._precompiled.get, made)) or first.location in self._precompiled.values()
        )
        is_of_cmake = any("/cmake_pch." in name for name in command.options.forced)
        return first if is_made or is_of_cmake else None

    def source_rows(self, paths: Container[str]) -> Iterator[tuple[object, ...]]:
        """Yields the rows of `target_sources`. `paths` are those of the units that were read."""
        by_target = grouped((command.target or "", command) for command in self._commands)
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
                    digest(command.options.is_cpp, shared_flags(command)),
                )

    def alone(self, file: File, *defines: str) -> Unit:
        """Makes a unit of a file without a command, with the flags of the nearest unit."""
        is_cpp = is_cpp_only(file.path) or (self._has_cpp and not is_source(file.path))
        near = (self._nearest.get((folder, is_cpp)) for folder in _folders_above(file.location))
        options = next((command.options for command in near if command), Options(is_cpp))
        options = options._replace(forced=(), macros=(*options.macros, *map(macro_of, defines)))
        return self._unit(file, CPP if is_cpp else C, options, None)

    def _compiled_by(self, command: Command) -> list[File]:
        file = self._places.at(command.file)
        if file is None:
            self.missing.add(command.file.removeprefix(self._places.root))
            return []
        if file.path in self._files.within_scope:
            return [file]
        if file.path in self._files.paths:
            return []
        # The scope leaves out a unity file, so each of its sources stands for itself.
        search = self._configuration(command.options, command.directory, None).search
        found = (search.find(file, one.header).file for one in file.program.includes if one.header)
        return [f for f in found if f and is_source(f.path) and f.path in self._files.within_scope]

    def _configuration_of(
        self, options: Options, directory: str | None, libraries: Libraries | None
    ) -> Configuration:
        toolchain = self._questions.toolchain(options, libraries)
        # A file without a command may mean a header of the project that is installed too.
        own = None if directory is None else self._questions.own_folders(options)
        folders = options.search_path(own or ())
        search = self._search(options.quote_folders, folders, directory is None, own is not None)
        start = File("", f"{directory}/-", program_of(()))  # A forced header is first sought here.
        forced: dict[File | Header, tuple[Header, Found]] = {}
        for name in options.forced:
            header, found = self._forced(name, start, search, options)
            forced.setdefault(found.file or header, (header, found))
        flags = options.standard, options.switches, options.unknown_flags
        answers = self._answers[options.is_cpp, options.program, flags]
        first, identity = tuple(forced.values()), (options, directory)
        return Configuration(
            identity, toolchain, search, first, self.own_names, answers, self._check_time
        )

    def _forced(
        self, name: str, start: File, search: Search, options: Options
    ) -> tuple[Header, Found]:
        """Finds a forced header, or the header that a precompiled one was made from."""
        header = Header(posixpath.splitext(name)[0] if name.endswith(_PRECOMPILED) else name, True)
        found = search.find(start, header)
        folders = (posixpath.dirname(start.location), *options.folders)
        outputs = (
            absolute(folder, header.spelled + end) for folder in folders for end in _PRECOMPILED
        )
        made_from = (
            None if found.file else next(filter(None, map(self._precompiled.get, outputs)), None)
        )
        return header, Found(self._places.at(made_from)) if made_from else found

    def _search_of(
        self,
        quote_folders: tuple[str, ...],
        folders: tuple[str, ...],
        may_guess: bool,
        is_asked: bool,
    ) -> Search:
        for_quotes, for_all = (tuple(map(self._places.folder, f)) for f in (quote_folders, folders))
        for_all = tuple(dict.fromkeys((*self._folders, *for_all)))
        last_resort = self._places.guess if may_guess else self._places.of_the_system
        is_installed = self._is_installed if is_asked else lambda _: False
        return Search(self._places, for_quotes, for_all, last_resort, is_installed)

    def _is_an_installed_file(self, location: str) -> bool:
        return self._places.is_outside(location) and posixpath.isfile(location)

    def _find_own_names(self) -> OwnNames:
        programs = [self._places.of(path).program for path in self._files.own]
        runs = (step.macros for one in programs for step in one.steps if type(step) is Defines)
        self.set_macros.update(
            name for run in runs for name, text in run.items() if text is not None
        )
        guards = {program.guard for program in programs if program.guard}
        folders = {name for path in self._files.own for name in path.split("/")[:-1]}
        return OwnNames(self.set_macros, guards, folders)


def _why_flags_are_unknown(command: Command) -> str | None:
    if command.missing_files:
        return f"Its flags are not all known, since {', '.join(command.missing_files)} is missing."
    for flag in command.options.unknown_flags:
        if flag.startswith(("-i", "-I", "-F", "--config", "-remap")):
            return f"{flag} may change where its includes are found, and is not understood."
    return None


def _folders_above(location: str) -> Iterator[str]:
    """Yields the nearest folder first."""
    while location := location.rpartition("/")[0]:
        yield location
    yield "/"
