"""The code of each source as the build has it, which the plan is then compared with."""

import pickle
import zlib
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from doxtrend.pipeline.advice.proof.parallel import Cores
from doxtrend.pipeline.advice.unity.evidence import StartUp
from doxtrend.pipeline.cpp.preprocessor.options import CLANG
from doxtrend.pipeline.ingest.source.builds.cmake import CMakeFolders
from doxtrend.pipeline.ingest.source.builds.compile_commands import Command
from doxtrend.pipeline.model.languages import is_source, is_unity_file
from doxtrend.pipeline.speedup.assembly import Assembly, read_assembly
from doxtrend.pipeline.speedup.compiling import Compiler
from doxtrend.pipeline.speedup.messages import places_of_warnings
from doxtrend.pipeline.speedup.start_up import Summary, classify, summary_of


class Plain(NamedTuple):
    seconds: float
    # The next two are None for a source that does not compile for the proof.
    start_up: Summary | None
    packed: bytes | None
    warnings: frozenset[str] = frozenset()  # These are their places.

    def assembly(self) -> Assembly:
        assembly: Assembly = pickle.loads(zlib.decompress(self.packed or b""))
        return assembly


class PlainCode:
    def __init__(self, commands: list[Command], folders: CMakeFolders, compiler: Compiler) -> None:
        """`commands` are those of the plain build, which has just run."""
        self.folders, self._compiler = folders, compiler
        # A target and the CMake path of a source are the key. The default build has run these.
        self.commands = {
            (one.target, folders.path_of(one.file)): one
            for one in commands
            if Path(one.output or "").is_file() and not one.is_of_a_header
        }
        self.has_clang = any(one.options.compiler == CLANG for one in commands)
        self.compiled: dict[Command, Plain] = {}

    def compile(self, commands: Iterable[Command], cores: Cores) -> None:
        due = [one for one in dict.fromkeys(commands) if one not in self.compiled]
        self.compiled.update(cores.each(self._compile, due))

    def start_ups(self, cores: Cores) -> dict[str, StartUp]:
        """It compiles the sources that have others in their target, and tells of each."""
        own = {
            key: one
            for key, one in self.commands.items()
            if is_source(one.file) and not is_unity_file(one.file)
        }
        sizes = Counter(target for target, _ in own)
        due = {key: one for key, one in own.items() if sizes[one.target] > 1}
        self.compile(due.values(), cores)
        summaries = {one: s for one in due.values() if (s := self.compiled[one].start_up)}
        kinds = classify(summaries, lambda one: self.compiled[one].assembly())
        found: dict[str, StartUp] = {}
        for (_, path), one in due.items():
            found[path] = max(kinds.get(one, StartUp.USED), found.get(path, StartUp.NOTHING))
        return found

    def _compile(self, command: Command) -> Plain:
        compiled = self._compiler.compile([command], None)
        if compiled.messages is not None:
            return Plain(compiled.seconds, None, None)
        assembly = read_assembly(compiled.assembly)
        packed = zlib.compress(pickle.dumps(assembly), 1)
        return Plain(
            compiled.seconds, summary_of(assembly), packed, places_of_warnings(compiled.warnings)
        )
