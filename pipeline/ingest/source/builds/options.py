"""Reading the flags of one compilation that change what its preprocessor does."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from doxtrend.pipeline.cpp.preprocessor.options import CLANG, GCC, MSVC, Options
from doxtrend.pipeline.model.languages import file_name, is_cpp_only, suffix

_LAUNCHERS = re.compile(r"ccache|sccache|distcc|icecc|buildcache|env|\w+=.*")
_COMPILER = re.compile(r"(?:(.+)-)?(clang|gcc|g\+\+|cc|c\+\+)(?:\+\+)?(?:-(\d+)[\d.]*)?")
_NATIVE = re.compile(r"x86_64(?:-\w+)?-linux(?:-gnu)?")
_SWITCH = re.compile(
    r"-O\w*|-m(?!no-|tune|llvm|64$|cmodel|fpmath|acos)[\w.=+-]+|-pthread|-f[\w+-]+|-fsanitize=.*"
    r"|/Zc:__cplusplus"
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
    **dict.fromkeys(("--std", "-std"), "standard"),
    **dict.fromkeys(("--target", "-target", "-arch"), "target"),
    **dict.fromkeys(("-MF", "-MT", "-MQ", "-isysroot", "-Xlinker", "-mllvm"), "other"),
    "-iquote": "quote",
    "-x": "language",
    "-o": "output",
}
_MSVC_FLAGS = {"external:I": "system", "imsvc": "system", "I": "folder", "FI": "forced"}
_MSVC_FLAGS |= {"D": "define", "U": "undefine", "std:": "standard", "Fo": "output"}
_MSVC_SPELLINGS = {mark + flag: role for flag, role in _MSVC_FLAGS.items() for mark in "/-"}
_LANGUAGE_MACROS = {"m": "__OBJC__", "mm": "__OBJC__", "cu": "__CUDACC__"}


class Compilation(NamedTuple):
    options: Options
    output: str | None
    is_of_a_header: bool  # It makes a precompiled header.


def macro_of(define: str) -> tuple[str, str]:
    """`NAME`, `NAME=value` or `NAME(x)=x` as a name and the definition that follows it."""
    head, equals, value = define.partition("=")
    name, parenthesis, parameters = head.partition("(")
    return name.strip(), f"{parenthesis}{parameters.replace(' ', '')} {value if equals else 1}"


def absolute(directory: str, path: str) -> str:
    """The result has forward slashes. A path of Windows becomes /C:/..."""
    plain = path.replace("\\", "/")
    return posixpath.normpath(
        posixpath.join(directory, f"/{plain}" if plain[1:3] == ":/" else plain)
    )


def is_launcher(word: str) -> bool:
    """Whether a word before the compiler is a program such as ccache, or sets a variable."""
    return bool(_LAUNCHERS.fullmatch(word) or _LAUNCHERS.fullmatch(_program(word)))


def _program(word: str) -> str:
    return file_name(word.replace("\\", "/")).lower().removesuffix(".exe")


def compiler_name(arguments: Sequence[str]) -> str:
    return next((_program(word) for word in arguments if not is_launcher(word)), "")


def is_like_msvc(arguments: Sequence[str]) -> bool:
    name = compiler_name(arguments)
    return name == "cl" or name.startswith("clang-cl") or "--driver-mode=cl" in arguments


def read_flags(arguments: Sequence[str], directory: str, file: str) -> Compilation:
    """`arguments` start with the compiler, and have their response files in place."""
    is_msvc, name = is_like_msvc(arguments), compiler_name(arguments)
    flags = list(_flags(arguments[1:], _MSVC_SPELLINGS | _GNU_FLAGS if is_msvc else _GNU_FLAGS))
    values = defaultdict(list)
    for role, value in flags:
        values[role].append(value)
    parts = _COMPILER.fullmatch(name)
    language, plain = "".join(values["language"][-1:]), set(values["plain"])
    if language:
        is_cpp = "++" in language or language in ("cu", "cuda", "hip")
    else:  # g++ takes even a .c file for C++.
        is_cpp = is_cpp_only(file) or "++" in name or not plain.isdisjoint(("/TP", "-TP"))
    is_cpp &= plain.isdisjoint(("/TC", "-TC"))
    standards = [value for value in values["standard"] if ("++" in value) == is_cpp]
    ansi = ("c++98" if is_cpp else "c90") if "-ansi" in plain else None
    targets = [*values["target"], *filter(None, [parts and parts[1]])]
    implied = [(_LANGUAGE_MACROS[suffix(file)], " 1")] if suffix(file) in _LANGUAGE_MACROS else []

    def folders(role: str) -> list[str]:
        return list(dict.fromkeys(absolute(directory, value) for value in values[role]))

    # A folder that is also a system folder is searched as that.
    system = list(dict.fromkeys([*folders("system"), *folders("after")]))
    options = Options(
        is_cpp,
        MSVC if is_msvc else CLANG if "clang" in name else GCC,
        int(parts[3]) if parts and parts[3] else None,
        not is_msvc and not all(map(_NATIVE.fullmatch, targets)),
        standards[-1] if standards else ansi,
        tuple(filter(_SWITCH.fullmatch, values["plain"])),
        (*implied, *_macros(flags)),
        tuple(folder for folder in folders("quote") if folder not in system),
        (*(folder for folder in folders("folder") if folder not in system), *system),
        (*values["macro_file"], *values["precompiled"], *values["forced"]),
    )
    output = absolute(directory, values["output"][-1]) if values["output"] else None
    return Compilation(options, output, language.endswith("header") or "-emit-pch" in plain)


def _macros(flags: list[tuple[str, str]]) -> Iterator[tuple[str, str | None]]:
    for role, value in flags:
        if role in ("define", "undefine"):
            yield macro_of(value) if role == "define" else (value, None)


def _flags(arguments: Sequence[str], spellings: dict[str, str]) -> Iterator[tuple[str, str]]:
    """Each argument with its role, which is `plain` for one that has no value."""
    starts, words = tuple(spellings), _unwrapped(arguments)
    for word in words:
        if word.startswith(starts):
            flag = next(filter(word.startswith, starts))
            yield spellings[flag], word.removeprefix(flag).removeprefix("=") or next(words, "")
        else:
            yield "plain", word


def _unwrapped(arguments: Sequence[str]) -> Iterator[str]:
    """The driver passes some flags on to the preprocessor, behind its own."""
    passed_on: list[str] = []
    words = iter(arguments)
    for word in words:
        if word.startswith("-Wp,"):
            passed_on += word.split(",")[1:]
        elif word in ("-Xclang", "-Xpreprocessor"):
            passed_on.append(next(words, ""))
        else:
            yield word.removeprefix("/clang:")
    yield from passed_on
