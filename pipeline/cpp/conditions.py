"""The value of an `#if`, given the macros that are defined. Any other name counts as 0."""

import operator
import re
from collections.abc import Callable, Mapping

_TOKEN = re.compile(r"\w+|&&|\|\||[<>=!]=|<<|>>|\S")
_OPERATORS: dict[str, tuple[int, Callable[[int, int], int]]] = {  # With how tightly each binds.
    "||": (1, lambda a, b: bool(a or b)),
    "&&": (2, lambda a, b: bool(a and b)),
    "|": (3, operator.or_),
    "&": (4, operator.and_),
    "==": (5, operator.eq),
    "!=": (5, operator.ne),
    "<": (6, operator.lt),
    "<=": (6, operator.le),
    ">": (6, operator.gt),
    ">=": (6, operator.ge),
    "+": (7, operator.add),
    "-": (7, operator.sub),
    "*": (8, operator.mul),
}
_UNARY = 9


def evaluate(condition: str, macros: Mapping[str, int]) -> bool | None:
    """None for an expression that is malformed, or uses an operator that conditions rarely do."""
    tokens = _TOKEN.findall(condition)[::-1]
    try:
        value = _expression(tokens, macros, 0)
    except (IndexError, ValueError, RecursionError):
        return None
    return None if tokens else bool(value)


def _expression(tokens: list[str], macros: Mapping[str, int], binding: int) -> int:
    value = _operand(tokens, macros)
    while tokens and tokens[-1] in _OPERATORS and _OPERATORS[tokens[-1]][0] > binding:
        tightness, apply = _OPERATORS[tokens.pop()]
        value = apply(value, _expression(tokens, macros, tightness))
    return value


def _operand(tokens: list[str], macros: Mapping[str, int]) -> int:
    token = tokens.pop()
    if token == "!":
        return not _expression(tokens, macros, _UNARY)
    if token == "-":
        return -_expression(tokens, macros, _UNARY)
    if token == "(":
        value = _expression(tokens, macros, 0)
        tokens.pop()
        return value
    if token == "defined":
        return (_arguments(tokens) or [tokens.pop()])[0] in macros
    if token.isidentifier():
        _arguments(tokens)
        return macros.get(token, token == "true")
    return int(token.rstrip("uUlL"), 16 if token.lower().startswith("0x") else 10)


def _arguments(tokens: list[str]) -> list[str]:
    """Takes a list in parentheses, if one comes next."""
    taken: list[str] = []
    depth = 0
    while depth or (not taken and tokens[-1:] == ["("]):
        taken.append(tokens.pop())
        depth += (taken[-1] == "(") - (taken[-1] == ")")
    return taken[1:-1]
