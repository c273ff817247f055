"""The flags of a command without what names its own files, and which sources share them."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from doxtrend.pipeline.ingest.source.builds.compile_commands import Command
from doxtrend.pipeline.ingest.source.builds.options import absolute, split_at_compiler
from doxtrend.pipeline.model.languages import file_name, is_precompiled_header

# These flags say what a compiler writes, and where.
_OUTPUTS_WITH_A_VALUE = frozenset(
    """-o --output -MF -MT -MQ -MJ --serialize-diagnostics -serialize-diagnostics -dumpdir -dumpbase
    -dumpbase-ext -aux-info -gen-cdb-fragment-path -index-store-path""".split()  # noqa: SIM905
)
_OUTPUT = re.compile(
    r"-c|-S|-M|-MM?D?|-M[PG]|-M[FTQJ].+|-o(?!bj).+|--output=.*|-Wp,-MM?D,[^,]*|-Winvalid-pch"
    r"|--write-(?:user-)?dependencies|-fdeps-.*|-frandom-seed=.*"
)
_FORCED = re.compile(r"--?include(?!-)=?(.*)")


def split_command(command: Command) -> tuple[list[str], str, list[str]]:
    """Returns the launchers before the compiler, the compiler, and its flags.

    The flags lack the source and the outputs. A precompiled header is replaced by its text.
    """
    launchers, compiler, words = split_at_compiler(command.arguments)
    flags = _without_outputs(words, command.options.forced)
    own = [flag for flag in flags if absolute(command.directory, flag) != command.file]
    return list(launchers), compiler, own


def without_forced(flags: Sequence[str], is_unwanted: Callable[[str], bool]) -> Iterator[str]:
    """Drops each `-include` of an unwanted header, in any of its spellings."""
    start = 0
    while start < len(flags):
        joined = _FORCED.fullmatch(flags[start])
        is_passed_on = tuple(flags[start : start + 2]) == ("-Xclang", "-include")
        end = start + (4 if is_passed_on else 2 if joined and not joined[1] else 1)
        words = flags[start:end]
        if not (joined or is_passed_on) or not is_unwanted((joined and joined[1]) or words[-1]):
            yield from words
        start = end


def with_own_flags(commands: Iterable[Command]) -> set[Command]:
    """Of the commands of one target, those that have other flags than the target itself.

    A source can only add flags. So the target's are those that most sources have all of.
    """
    groups = defaultdict(list)
    for command in commands:
        groups[command.options.is_cpp, command.configuration].append(command)
    found: set[Command] = set()
    for group in groups.values():
        flags = {command: shared_flags(command) for command in group}
        counts = Counter(flags.values())
        sets = {one: set(one) for one in counts}
        support = {
            one: sum(count for other, count in counts.items() if sets[one] <= sets[other])
            for one in counts
        }
        of_target = max(counts, key=lambda one: (support[one], counts[one]))
        found.update(command for command in group if flags[command] != of_target)
    return found


def shared_flags(command: Command) -> tuple[str, ...]:
    """The compiler and those of its flags that other sources may have too."""
    _, compiler, flags = split_command(command)
    plain = without_forced(flags, is_precompiled_header)
    output = file_name(command.output or "")
    return compiler, *(flag for flag in plain if not (output and output in flag))


def _without_outputs(words: Sequence[str], forced: tuple[str, ...]) -> Iterator[str]:
    rest = iter(words)
    for word in rest:
        if word == "-Xclang":
            if (inner := next(rest, "")) == "-include-pch":
                next(rest, "")
                yield from _header_of(next(rest, ""), forced)
            else:
                yield from (word, inner)
        elif word in ("-Xassembler", "-Xpreprocessor"):
            yield from (word, next(rest, ""))
        elif word == "-include-pch":
            yield from _header_of(next(rest, ""), forced)
        elif word in _OUTPUTS_WITH_A_VALUE:
            next(rest, "")
        elif not _OUTPUT.fullmatch(word):
            yield word


def _header_of(precompiled: str, forced: tuple[str, ...]) -> tuple[str, ...]:
    header = precompiled.rpartition(".")[0]
    return () if header in forced else ("-include", header)
