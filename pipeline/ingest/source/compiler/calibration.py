"""Making a profile with a compiler that the user names, for releases that have no build."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from doxtrend.pipeline.cpp.scan_cache import SavedValues
from doxtrend.pipeline.cpp.words import CPP, CPP_HEADERS, DIALECT_FLAGS
from doxtrend.pipeline.ingest.source.builds.compile_commands import read_compile_commands
from doxtrend.pipeline.ingest.source.compiler.basics import ask_basics
from doxtrend.pipeline.ingest.source.compiler.libraries import Libraries, members_of
from doxtrend.pipeline.ingest.source.compiler.probing import Macros, Probe
from doxtrend.pipeline.ingest.source.compiler.remembering import Memory
from doxtrend.pipeline.ingest.source.compiler.running import Compiler, RefusedError
from doxtrend.pipeline.system.errors import DoxtrendError, UsageError
from doxtrend.pipeline.weights.profile import Language, Profile, language_of

_NEWER_STANDARD = "-std=gnu++2b"
_EMPTY_IN_ANY_STANDARD = {"version", "ciso646"}


class Calibration(NamedTuple):
    profile: Profile
    failures: dict[str, str]  # The compiler's words, for each external that it cannot weigh.


class Weigher(NamedTuple):
    compiler: Compiler
    build: Path | None = None  # The flags of this compile_commands.json come before its own.


def calibrate(weigher: Weigher, externals: Iterable[str]) -> Calibration:
    """Measures these externals, and all standard headers, which a later release may include."""
    version, names = weigher.compiler.version(), tuple(sorted(set(externals)))
    try:
        probes = {one: _probe(weigher, one, names) for one in (CPP, *DIALECT_FLAGS)}
    except RefusedError as error:
        raise UsageError(f"The compiler does not take these flags: {error}.") from None
    try:
        memory = Memory(SavedValues(None), lambda: None)
        answers = memory.libraries(probes.values())
        of_cpp = answers[probes[CPP]]
        languages = {one: _language(answers[probe], None) for one, probe in probes.items()}
        if not any(flag.startswith("-std=") for flag in of_cpp.probe.compiler.flags):
            newer = _with_flags(weigher, _NEWER_STANDARD)
            (later,) = memory.libraries([_probe(newer, CPP, ())]).values()
            languages[CPP] = _language(of_cpp, later)
    except (DoxtrendError, OSError) as error:
        raise DoxtrendError(f"The compiler failed, so nothing was weighed: {error}.") from None
    profile = Profile(compiler=version, languages=languages)
    return Calibration(profile, {n: of_cpp.failures[n] for n in names if not profile.knows(n)})


def _with_flags(weigher: Weigher, *flags: str) -> Weigher:
    compiler = weigher.compiler
    return weigher._replace(compiler=compiler._replace(flags=(*compiler.flags, *flags)))


def _probe(weigher: Weigher, language: str, names: tuple[str, ...]) -> Probe:
    flags, macros = _flags_of(weigher.build, language == CPP) if weigher.build else ([], ())
    compiler = weigher.compiler._replace(flags=(*flags, *weigher.compiler.flags))
    return Probe(compiler, language, tuple(ask_basics(compiler, language).folders), macros, names)


def _flags_of(path: Path, is_cpp: bool) -> tuple[Sequence[str], Macros]:
    """Every folder that some unit searches, and the flags and macros that most units have."""
    every = [command.options for command in read_compile_commands(path)]
    units = [unit for unit in every if unit.is_cpp == is_cpp]
    folders = dict.fromkeys(f for unit in every for f in (*unit.quote_folders, *unit.folders))
    commonest = Counter(unit.switches for unit in units).most_common(1)
    macros = Counter(macro for unit in units for macro in dict(unit.macros).items())
    return (
        [*(commonest[0][0] if commonest else ()), *(f"-I{folder}" for folder in folders)],
        tuple(macro for macro, count in macros.items() if 2 * count >= len(units)),
    )


def _language(libraries: Libraries, later: Libraries | None) -> Language:
    """Sizes the headers. Those of a later standard, such as <ranges>, come from `later`."""
    brought, sizes = dict(libraries.bits), [entry.size for entry in libraries.entries]
    if later is None:
        return language_of(brought, sizes)
    moved = {}  # Each entry of the later standard stands for the file as the usual one reads it.
    for number, entry in enumerate(later.entries):
        usual = libraries.files.get(entry.file or "", 0)
        is_known = any(sizes[one] for one in members_of(usual))
        moved[number] = usual if is_known else 1 << len(sizes)
        sizes.append(0 if is_known else entry.size)
    for name in (CPP_HEADERS - _EMPTY_IN_ANY_STANDARD) & later.bits.keys():
        if _is_empty(libraries, name) and not _is_empty(later, name):
            brought[name] = 0
            for number in members_of(later.bits[name]):
                brought[name] |= moved[number]
    return language_of(dict(sorted(brought.items())), sizes)


def _is_empty(libraries: Libraries, name: str) -> bool:
    return not any(libraries.entries[one].size for one in members_of(libraries.bits.get(name, 0)))
