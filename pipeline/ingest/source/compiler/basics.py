"""What a compiler knows before it reads any file: its macros, its operators and its folders."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from doxtrend.pipeline.cpp.preprocessor.tokens import Definition, split_name
from doxtrend.pipeline.ingest.source.compiler.running import Compiler, RefusedError, first_error

_OPERATORS = """__has_attribute __has_cpp_attribute __has_c_attribute __has_declspec_attribute
__has_builtin __has_constexpr_builtin __has_feature __has_extension __has_warning __is_identifier
__is_target_arch __is_target_vendor __is_target_os __is_target_environment __building_module"""
_MARK = "doxtrend"
_SEARCH_LIST = re.compile(r"#include <\.\.\.> search starts here:\n(.*?)End of search", re.DOTALL)
_VERSION = re.compile(r"^.*(?:gcc|clang) version \S+", re.MULTILINE)
_PLAIN_OPERAND = re.compile(r'[\w:]+|"[\w=+#-]+"')
_ANSWER = re.compile(rf"{_MARK} (\d+) +(\d+)L? *$", re.MULTILINE)

Test = tuple[str, str]  # This is an operator such as `__has_feature`, with its operand.


class Basics(NamedTuple):
    version: str
    macros: dict[str, Definition]
    operators: list[str]
    folders: list[str]  # The compiler searches these folders, in this order.


def ask_basics(compiler: Compiler, language: str) -> Basics:
    operators = _OPERATORS.split()
    text = "".join(f"#ifdef {name}\n#define {_MARK}{name}\n#endif\n" for name in operators)
    output = compiler.preprocess(text, language, "-dM", "-v")
    listed = _SEARCH_LIST.search(output.messages)
    if output.has_errors or not listed:
        raise RefusedError(first_error(output.messages) or "it does not answer as gcc does")
    macros = defined_in(output.text)
    present = [name for name in operators if macros.pop(_MARK + name, None) is not None]
    version = _VERSION.search(output.messages)
    folders = (line.strip() for line in listed[1].splitlines() if "(framework" not in line)
    return Basics(
        version[0] if version else macros.get("__VERSION__", "").strip(' "'),
        {name: text for name, text in macros.items() if not name.startswith("__has_include")},
        present,
        list(map(os.path.realpath, folders)),
    )


def defined_in(output: bytes) -> dict[str, Definition]:
    """Reads the output of -dM."""
    lines = output.decode(errors="replace").splitlines()
    return dict(split_name(line[8:]) for line in lines if line.startswith("#define "))


def ask_tests(compiler: Compiler, language: str, tests: Sequence[Test]) -> list[int | None]:
    """Asks all tests in one run. A test that the compiler refuses gets None."""
    text = "".join(
        f"{_MARK} {number} {operator}({operand})\n"
        for number, (operator, operand) in enumerate(tests)
        if _PLAIN_OPERAND.fullmatch(operand)
    )
    output = compiler.preprocess(text, language, "-P").text.decode(errors="replace")
    answers = {int(number): int(value) for number, value in _ANSWER.findall(output)}
    return [answers.get(number) for number in range(len(tests))]
