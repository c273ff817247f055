"""Running Doxygen on the directives of a release.

Only Doxygen's preprocessor is needed, so it gets each file without its code. That is many times
faster, and no code can make it lose its place.
"""

import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from doxtrend.pipeline.cpp.standard_headers import STANDARD_HEADERS
from doxtrend.pipeline.model.languages import file_name, is_cpp_only, suffix
from doxtrend.pipeline.sources.from_source.code import CodeFile
from doxtrend.pipeline.system.errors import DoxtrendError

# What g++ defines on 64-bit Linux, as far as code tests it. The setting `defines` overrides it.
_COMPILER_MACROS = """__STDC__=1 __STDC_HOSTED__=1 __GNUC__=12 __GNUC_MINOR__=2
__GNUC_PATCHLEVEL__=0 __linux__=1 __linux=1 __gnu_linux__=1 __unix__=1 __unix=1 __ELF__=1
__x86_64__=1 __x86_64=1 __amd64__=1 __LP64__=1 _LP64=1 __SSE__=1 __SSE2__=1 __CHAR_BIT__=8
__SIZEOF_POINTER__=8 __SIZEOF_LONG__=8 __SIZEOF_INT__=4 __SIZEOF_INT128__=16 __GLIBC__=2
__GLIBC_MINOR__=36 __ORDER_LITTLE_ENDIAN__=1234 __ORDER_BIG_ENDIAN__=4321 __BYTE_ORDER__=1234
__has_include=1"""
_C_MACROS = "__STDC_VERSION__=201710L"
_CPP_MACROS = """__cplusplus=201703L __GNUG__=12 _GNU_SOURCE=1 __GXX_RTTI=1 __EXCEPTIONS=1
__GXX_EXPERIMENTAL_CXX0X__=1 __cpp_exceptions=199711L __cpp_rtti=199711L __GLIBCXX__=20220819"""
_DEFAULTS = """
EXTRACT_ALL = YES
ENABLE_PREPROCESSING = YES
SEARCH_INCLUDES = YES
FILE_PATTERNS = *
RECURSIVE = YES
"""
# These follow the user's own lines, so that Doxygen runs no program and writes nowhere else.
_FIXED = """
INPUT = .
OUTPUT_DIRECTORY = ../output
XML_OUTPUT = xml
GENERATE_XML = YES
XML_PROGRAMLISTING = NO
FULL_PATH_NAMES = YES
STRIP_FROM_PATH = .
CREATE_SUBDIRS = NO
QUIET = YES
WARNINGS = NO
WARN_AS_ERROR = NO
NUM_PROC_THREADS = 1
"""
_OFF = """HAVE_DOT GENERATE_HTML GENERATE_LATEX GENERATE_RTF GENERATE_MAN GENERATE_DOCBOOK
GENERATE_AUTOGEN_DEF GENERATE_PERLMOD GENERATE_SQLITE3 CLANG_ASSISTED_PARSING USE_HTAGS"""
_EMPTY = """INPUT_FILTER FILTER_PATTERNS FILTER_SOURCE_PATTERNS FILE_VERSION_FILTER WARN_LOGFILE
GENERATE_TAGFILE TAGFILES CITE_BIB_FILES"""
_KEPT = re.compile(r"include|include_next|import|if|ifn?def|elif|elifn?def|else|endif|undef")
_PLAIN_DEFINE = re.compile(r'(?:[\w\s()<>=!&|+*,.%~^?:-]|/(?![*/])|"[\w./-]*")*')
_MACRO_HEAD = re.compile(r"\w+(?:\([\w\s,.]*\))?")
_HAS_INCLUDE = re.compile(r'__has_include(?:_next)?\s*\(\s*[<"]([^>"]+)[>"]\s*\)')
_INSTALL = (
    "--from-source needs the program doxygen, which is not on the PATH. Install it with"
    " `apt install doxygen`, `dnf install doxygen` or `brew install doxygen`"
)


def doxygen_program() -> str:
    if program := shutil.which("doxygen"):
        return program
    raise DoxtrendError(_INSTALL)


def write_directives(files: dict[str, CodeFile], folder: Path) -> None:
    names = STANDARD_HEADERS | set(map(file_name, files))
    for path, file in files.items():
        lines = ["#undef __cplusplus"] * path.endswith(".c") + list(_directives(file, names))
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text("\n".join([*lines, ""]), encoding="utf-8")


def _directives(file: CodeFile, known_names: frozenset[str]) -> Iterator[str]:
    def has_include(match: re.Match[str]) -> str:
        return "1" if match[1] in known_names or file_name(match[1]) in known_names else "0"

    for _, name, rest in file.directives:
        if _KEPT.fullmatch(name) or (name, rest) == ("pragma", "once"):
            yield f"#{name.removesuffix('_next')} {_HAS_INCLUDE.sub(has_include, rest)}"
        elif name == "define" and (head := _MACRO_HEAD.match(rest)):
            # A condition cannot use a body with code in it.
            yield f"#define {rest if _PLAIN_DEFINE.fullmatch(rest) else head[0]}"


def doxyfile(
    paths: list[str], include_paths: list[str], defines: list[str], own_lines: list[str]
) -> str:
    is_cpp = any(map(is_cpp_only, paths))
    usual = f"{_COMPILER_MACROS} {_CPP_MACROS if is_cpp else _C_MACROS}".split()
    macros = {define.partition("=")[0]: define for define in (*usual, *defines)}
    suffixes = {suffix(path) or "no_extension" for path in paths} - {"m", "mm"}
    lists = {
        "INCLUDE_PATH": [folder or "." for folder in include_paths],
        "PREDEFINED": [d if "=" in d else f"{d}=1" for d in macros.values()],
        "EXTENSION_MAPPING": [f"{name}=C++" for name in sorted(suffixes)],
    }
    lines = [f"{name} = {' '.join(map(_quoted, values))}" for name, values in lists.items()]
    lines += [_DEFAULTS, *own_lines, _FIXED]
    lines += [f"{name} = NO" for name in _OFF.split()] + [f"{name} =" for name in _EMPTY.split()]
    return "\n".join([*lines, ""])


def _quoted(value: str) -> str:
    """A line break would start a setting, and $(NAME) would read the environment."""
    plain = re.sub(r"[\r\n\\]|\$(?=\()", " ", value)
    return '"' + plain.replace('"', '\\"') + '"'


def run_doxygen(configuration: str, folder: Path, seconds: int) -> Path:
    """`folder` has the files. Returns the folder of the XML, which is beside it."""
    settings = folder.with_name("Doxyfile")
    settings.write_text(configuration, encoding="utf-8")
    try:
        done = subprocess.run(
            [doxygen_program(), settings],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            timeout=seconds,
        )
    except subprocess.TimeoutExpired:
        raise DoxtrendError(
            f"Doxygen did not end within {seconds:,} s, the setting doxygen_timeout_seconds"
        ) from None
    status, last_words = done.returncode, done.stdout.strip().rpartition("\n")[2].rstrip(".")
    output = folder.with_name("output") / "xml"
    if status or not (output / "index.xml").exists():
        how = f"crashed with signal {-status}" if status < 0 else f"failed with status {status}"
        raise DoxtrendError(f"Doxygen {how}" + (f": {last_words}" if last_words else ""))
    return output
