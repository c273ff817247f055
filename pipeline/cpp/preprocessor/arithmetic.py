"""The value of a condition whose macros are expanded, in C's 64-bit arithmetic.

A value is undecided only if an undecided operand can change it: `0 && UNKNOWN` is false.
"""

import operator
import re
from collections.abc import Callable
from typing import NamedTuple

from doxtrend.pipeline.cpp.preprocessor.tokens import Token, UndecidedError, is_identifier
from doxtrend.pipeline.model.limits import MAX_MACRO_NESTING

_BITS = 64
_UNARY = 12
_LEVELS = (",", "?", "||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %")
_BINDING = {symbol: level for level, symbols in enumerate(_LEVELS) for symbol in symbols.split()}
_COMPARISONS = {"==": operator.eq, "!=": operator.ne, "<": operator.lt, ">": operator.gt}
_COMPARISONS |= {"<=": operator.le, ">=": operator.ge}
_ARITHMETIC: dict[str, Callable[[int, int], int]] = {"+": operator.add, "-": operator.sub}
_ARITHMETIC |= {"*": operator.mul, "&": operator.and_, "|": operator.or_, "^": operator.xor}
_ARITHMETIC |= {"/": lambda a, b: _quotient(a, b), "%": lambda a, b: a - b * _quotient(a, b)}
_WORDS_OF_CPP = {"and": "&&", "or": "||", "not": "!", "not_eq": "!=", "compl": "~", "true": "1"}
_WORDS_OF_CPP |= {"bitand": "&", "bitor": "|", "xor": "^"}
_INTEGER = re.compile(r"(0x[0-9a-f]{1,99}|0b[01]{1,99}|0[0-7]{0,99}|[1-9][0-9]{0,99})([ulz]{0,3})")
_CHARACTER = re.compile(r"(u8|[uUL])?'(?:([^\\])|\\x([0-9a-fA-F]{1,8})|\\([0-7]{1,3})|\\(.))'")
_ESCAPES = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))


class Value(NamedTuple):
    number: int
    is_unsigned: bool = False
    unsure: str | None = None


def evaluate(tokens: list[Token], *, is_cpp: bool) -> Value:
    words = _WORDS_OF_CPP if is_cpp else {}
    pending = [t._replace(text=words[t.text]) if t.text in words else t for t in reversed(tokens)]
    value = _expression(pending, 0, 0)
    if pending:
        raise _unexpected(pending[-1])
    return value


def _expression(pending: list[Token], binding: int, nesting: int) -> Value:
    if nesting > 2 * MAX_MACRO_NESTING:
        raise UndecidedError(f"it nests past the limit of {2 * MAX_MACRO_NESTING}")
    value = _operand(pending, nesting + 1)
    while pending and (level := _BINDING.get(pending[-1].text, -1)) >= binding:
        symbol = pending.pop().text
        if symbol == "?":
            if_true = _expression(pending, 0, nesting + 1)
            _expect(pending, ":")
            if_false = _expression(pending, level, nesting + 1)
            taken = if_true if value.number else if_false
            is_unsigned = if_true.is_unsigned or if_false.is_unsigned
            value = _wrapped(taken.number, is_unsigned, value.unsure or taken.unsure)
        else:
            value = _binary(symbol, value, _expression(pending, level + 1, nesting + 1))
    return value


def _operand(pending: list[Token], nesting: int) -> Value:
    if not pending:
        raise UndecidedError("it lacks a value")
    token = pending.pop()
    if token.text == "(":
        value = _expression(pending, 0, nesting)
        _expect(pending, ")")
        return value._replace(unsure=value.unsure or token.unsure)
    if token.text in ("!", "-", "+", "~"):
        number, is_unsigned, unsure = _expression(pending, _UNARY, nesting)
        if token.text == "!":
            return Value(int(not number), False, unsure)
        return _wrapped({"-": -number, "+": number, "~": ~number}[token.text], is_unsigned, unsure)
    if not is_identifier(token.text):
        return _literal(token)
    if pending and pending[-1].text == "(":
        return _unknown_call(token, pending)
    return Value(0, False, token.unsure)


def _unknown_call(name: Token, pending: list[Token]) -> Value:
    """Skips a call of an unknown macro, which a header that is not at hand must define."""
    depth = 0
    while pending:
        depth += {"(": 1, ")": -1}.get(pending.pop().text, 0)
        if not depth:
            break
    return Value(0, False, name.unsure or f"nothing defines the macro {name.text}")


def _literal(token: Token) -> Value:
    if integer := _INTEGER.fullmatch(token.text.lower().replace("'", "")):
        digits = integer[1]
        number = int(digits, 8 if digits.isdigit() and digits[0] == "0" else 0)
        return _wrapped(number, "u" in integer[2] or number >> _BITS - 1 > 0, token.unsure)
    if character := _CHARACTER.fullmatch(token.text):
        prefix, plain, hexadecimal, octal, escaped = character.groups()
        if hexadecimal or octal:
            number = int(hexadecimal, 16) if hexadecimal else int(octal, 8)
        else:
            number = ord(plain or _ESCAPES.get(escaped, escaped))
        is_negative = not prefix and 127 < number < 256
        return Value(number - 256 if is_negative else number, prefix in ("u", "U"), token.unsure)
    raise _unexpected(token)


def _binary(symbol: str, left: Value, right: Value) -> Value:
    unsure = left.unsure or right.unsure
    if symbol == ",":
        return right
    if symbol in ("&&", "||"):
        decisive = symbol == "||"
        deciding = [side for side in (left, right) if bool(side.number) == decisive]
        is_sure = any(not side.unsure for side in deciding)
        return Value(
            int(decisive if deciding else not decisive), False, None if is_sure else unsure
        )
    if symbol in ("<<", ">>"):
        places = max(min(right.number if symbol == "<<" else -right.number, _BITS), -_BITS)
        shifted = left.number << places if places >= 0 else left.number >> -places
        return _wrapped(shifted, left.is_unsigned, unsure)
    is_unsigned = left.is_unsigned or right.is_unsigned
    a, b = (_wrapped(side.number, is_unsigned, None).number for side in (left, right))
    if symbol in _COMPARISONS:
        return Value(int(_COMPARISONS[symbol](a, b)), False, unsure)
    if symbol in ("/", "%") and not b:
        return Value(0, is_unsigned, unsure or "it divides by zero")
    return _wrapped(_ARITHMETIC[symbol](a, b), is_unsigned, unsure)


def _quotient(a: int, b: int) -> int:
    """Divides as C does, which rounds towards zero."""
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def _wrapped(number: int, is_unsigned: bool, unsure: str | None) -> Value:
    lowest = 0 if is_unsigned else -(1 << _BITS - 1)
    return Value((number - lowest) % (1 << _BITS) + lowest, is_unsigned, unsure)


def _expect(pending: list[Token], text: str) -> None:
    if not pending or pending.pop().text != text:
        raise UndecidedError(f"it lacks a `{text}`")


def _unexpected(token: Token) -> UndecidedError:
    return UndecidedError(token.unsure or f"a condition cannot hold `{token.text[:40]}`")
