"""Reading the flags of one compilation that change what its preprocessor does."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import filterfalse
from typing import NamedTuple

from doxtrend.pipeline.cpp.preprocessor.options import CLANG, GCC, MSVC, Options
from doxtrend.pipeline.ingest.source.builds.harmless_flags import is_harmless, is_without_effect
from doxtrend.pipeline.model.languages import file_name, is_c_family, is_cpp_only, suffix

_LAUNCHERS = re.compile(r"ccache|sccache|distcc|icecc|buildcache|env|\w+=.*")
_COMPILER = re.compile(
    r"(?:[\w.]+-)*(?:clang(?:\+\+)?|gcc|g\+\+|cc|c\+\+|icp?x)(?:-?\d[\d.]*)?(?:-(?:posix|win32))?"
)
# Each spelling of a flag that has a value, joined to it or as the next argument.
_GNU_FLAGS = {
    "-include-pch": "precompiled",
    **dict.fromkeys(("--include-directory-after", "-idirafter", "-isystem-after"), "after"),
    **dict.fromkeys(("--include-directory", "-I"), "folder"),
    **dict.fromkeys(("-isystem", "-cxx-isystem", "-imsvc"), "system"),
    **dict.fromkeys(("--include", "-include"), "forced"),
    **dict.fromkeys(("--imacros", "-imacros"), "macro_file"),
    **dict.fromkeys(("--define-macro", "-D"), "define"),
    **dict.fromkeys(("--undefine-macro", "-U"), "undefine"),
    **dict.fromkeys(("--stdlib", "-stdlib"), "library"),
    **dict.fromkeys(("--std", "-std"), "standard"),
    **dict.fromkeys(("--target", "-target"), "target"),
    **dict.fromkeys(("-MF", "-MT", "-MQ", "-MJ", "-Xlinker", "-Xassembler", "-mllvm"), "other"),
    **dict.fromkeys(("--param", "--serialize-diagnostics", "-index-store-path"), "other"),
    "-iprefix": "prefix",
    "-iwithprefixbefore": "prefixed_folder",
    "-iwithprefix": "prefixed_system",
    "--sysroot": "sysroot",
    "-isysroot": "header_root",
    "-arch": "processor",
    "-iquote": "quote",
    "-x": "language",
    "-o": "output",
}
_AS_SWITCHES = {"library": "-stdlib=", "target": "--target=", "processor": "-arch="}
_FOLDER_ROLES = ("folder", "system", "after", "quote")
_BELOW_THE_SYSROOT = re.compile(r"=|\$SYSROOT")
# Each of these variables changes which programs or headers a compiler uses.
_VARIABLES_NOT_FOLLOWED = {"SDKROOT", "GCC_EXEC_PREFIX", "COMPILER_PATH", "CCC_OVERRIDE_OPTIONS"}
_MSVC_FLAGS = {"external:I": "system", "imsvc": "system", "I": "folder", "FI": "forced"}
_MSVC_FLAGS |= {"D": "define", "U": "undefine", "std:": "standard", "Fo": "output"}
_MSVC_SPELLINGS = {mark + flag: role for flag, role in _MSVC_FLAGS.items() for mark in "/-"}
_LANGUAGE_MACROS = {"m": "__OBJC__", "mm": "__OBJC__", "cu": "__CUDACC__"}


class Compilation(NamedTuple):
    options: Options
    output: str | None
    is_of_a_header: bool  # The command makes a precompiled header.


def macro_of(define: str) -> tuple[str, str]:
    """Splits `NAME`, `NAME=value` or `NAME(x)=x` into a name and its definition."""
    head, equals, value = define.partition("=")
    name, parenthesis, parameters = head.partition("(")
    return name.strip(), f"{parenthesis}{parameters.replace(' ', '')} {value if equals else 1}"


def absolute(directory: str, path: str) -> str:
    """Makes a path absolute, with forward slashes. A Windows path becomes /C:/..."""
    plain = path.replace("\\", "/")
    return posixpath.normpath(
        posixpath.join(directory, f"/{plain}" if plain[1:3] == ":/" else plain)
    )


def is_launcher(word: str) -> bool:
    """Whether a word before the compiler is a program such as ccache, or sets a variable."""
    return bool(_LAUNCHERS.fullmatch(word) or _LAUNCHERS.fullmatch(_program(word)))


def _program(word: str) -> str:
    return file_name(word.replace("\\", "/")).lower().removesuffix(".exe")


def is_named_like_a_compiler(word: str) -> bool:
    """Tells whether a word is the name of gcc or clang, perhaps with a target and a version."""
    return bool(_COMPILER.fullmatch(_program(word)))


def split_at_compiler(arguments: Sequence[str]) -> tuple[Sequence[str], str, Sequence[str]]:
    """Returns the launchers, the compiler, and what follows it."""
    at = next((n for n, word in enumerate(arguments) if not is_launcher(word)), len(arguments) - 1)
    word = arguments[at]
    if at and (word.startswith(("-", "@")) or is_c_family(word)):
        at -= 1  # In `ccache -DFAST -c a.cpp`, the launcher stands in for an unnamed compiler.
    return arguments[:at], arguments[at], arguments[at + 1 :]


def is_like_msvc(arguments: Sequence[str]) -> bool:
    name = _program(split_at_compiler(arguments)[1])
    return name == "cl" or name.startswith("clang-cl") or "--driver-mode=cl" in arguments


def read_flags(arguments: Sequence[str], directory: str, file: str) -> Compilation:
    """Reads the flags of a command whose response files are expanded already."""
    launchers, program, words = split_at_compiler(arguments)
    is_msvc, name = is_like_msvc(arguments), _program(program)
    flags = list(_flags(words, _MSVC_SPELLINGS | _GNU_FLAGS if is_msvc else _GNU_FLAGS))
    values = defaultdict(list)
    for role, value in flags:
        values[role].append(value)
    language, plain = "".join(values["language"][-1:]), {*values["plain"], *values["passed_on"]}
    if language:
        is_cpp = "++" in language or language in ("cu", "cuda", "hip")
    else:  # g++ takes even a .c file for C++.
        is_cpp = is_cpp_only(file) or "++" in name or not plain.isdisjoint(("/TP", "-TP"))
    is_cpp &= plain.isdisjoint(("/TC", "-TC"))
    standards = [value for value in values["standard"] if ("++" in value) == is_cpp]
    ansi = ("c++98" if is_cpp else "c90") if "-ansi" in plain else None
    implied = [(_LANGUAGE_MACROS[suffix(file)], " 1")] if suffix(file) in _LANGUAGE_MACROS else []
    variables = dict(word.split("=", 1) for word in launchers if "=" in word)
    switches = list(_switches(flags, directory, is_cpp))
    unknown = [
        *(flag for flag in switches if not is_harmless(flag)),
        *(flag for flag in values["passed_on"] if flag.startswith("-")),
        *sorted(variables.keys() & _VARIABLES_NOT_FOLLOWED),
        *(["-I-"] if "-" in values["folder"] else []),
    ]
    if implied or not re.fullmatch(r"|none|c(?:\+\+)?(?:-header|-module)?", language):
        unknown.append(f"-x {language or suffix(file)}")
    options = Options(
        is_cpp,
        MSVC if is_msvc else CLANG if "clang" in name else GCC,
        program,
        standards[-1] if standards else ansi,
        tuple(plain & {"/Zc:__cplusplus"} if is_msvc else filter(is_harmless, switches)),
        () if is_msvc else tuple(filterfalse(is_without_effect, unknown)),
        (*implied, *_macros(flags)),
        *_folders(flags, variables, directory, name, is_cpp),
        (*values["macro_file"], *values["precompiled"], *values["forced"]),
    )
    output = absolute(directory, values["output"][-1]) if values["output"] else None
    return Compilation(options, output, language.endswith("header") or "-emit-pch" in plain)


def _switches(flags: list[tuple[str, str]], directory: str, is_cpp: bool) -> Iterator[str]:
    """The flags that name no macro, no folder to search and no file, each as one word."""
    for role, value in flags:
        if role == "plain" and value.startswith("-"):
            yield value
        elif role == "standard" and ("++" in value) == is_cpp:
            yield f"-std={value}"
        elif role == "sysroot":
            yield f"--sysroot={absolute(directory, value)}"
        elif role == "header_root":
            yield f"-isysroot{absolute(directory, value)}"
        elif role in _AS_SWITCHES:
            yield _AS_SWITCHES[role] + value


def _folders(
    flags: list[tuple[str, str]], variables: dict[str, str], directory: str, name: str, is_cpp: bool
) -> tuple[tuple[str, ...], tuple[str, ...], tuple[str, ...], tuple[str, ...]]:
    """Returns the search folders: for quotes, -I, -isystem and -idirafter."""
    last = dict(flags)
    root, prefix = last.get("header_root") or last.get("sysroot"), ""
    found: dict[str, list[str]] = defaultdict(list)
    for role, value in flags:
        if role == "prefix":
            prefix = value
        elif role == "prefixed_folder":
            found[role].append(prefix + value)
        elif role == "prefixed_system":
            found["after" if "clang" in name else "system"].append(prefix + value)
        elif role in _FOLDER_ROLES and root and (mark := _BELOW_THE_SYSROOT.match(value)):
            found[role].append(root + value[mark.end() :])
        elif role in _FOLDER_ROLES:  # nvcc has an equals sign between a flag and its value.
            found[role].append(value if is_named_like_a_compiler(name) else value.removeprefix("="))

    def listed(variable: str) -> list[str]:
        return variables[variable].split(":") if variables.get(variable) else []

    def placed(*folders: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(absolute(directory, folder) for folder in folders))

    of_language = listed("CPLUS_INCLUDE_PATH" if is_cpp else "C_INCLUDE_PATH")
    system, after = placed(*found["system"], *of_language), placed(*found["after"])
    return (
        tuple(folder for folder in placed(*found["quote"]) if folder not in (*system, *after)),
        placed(*found["folder"], *found["prefixed_folder"], *listed("CPATH")),
        system,
        after,
    )


def _macros(flags: list[tuple[str, str]]) -> Iterator[tuple[str, str | None]]:
    for role, value in flags:
        if role in ("define", "undefine"):
            yield macro_of(value) if role == "define" else (value, None)


def _flags(arguments: Sequence[str], spellings: dict[str, str]) -> Iterator[tuple[str, str]]:
    """Yields each argument with its role. One without a value is `plain` or `passed_on`."""
    starts = tuple(spellings)
    for given, role in zip(_unwrapped(arguments), ("plain", "passed_on"), strict=True):
        words = iter(given)
        for word in words:
            if not word.startswith(starts):
                yield role, word
                continue
            flag = next(filter(word.startswith, starts))
            value = word.removeprefix(flag)
            if spellings[flag] not in _FOLDER_ROLES or flag.startswith("--"):
                value = value.removeprefix("=")
            yield spellings[flag], value or next(words, "")


def _unwrapped(arguments: Sequence[str]) -> tuple[list[str], list[str]]:
    """Returns the driver's own flags, and those that it passes on behind them."""
    own: list[str] = []
    passed_on: list[str] = []
    words = iter(arguments)
    for word in words:
        if word.startswith("-Wp,"):
            passed_on += word.split(",")[1:]
        elif word in ("-Xclang", "-Xpreprocessor"):
            passed_on.append(next(words, ""))
        else:
            own.append(word.removeprefix("/clang:"))
    return own, passed_on
