"""Expanding the macros in one directive. Each token knows the macros that it came from."""

from collections.abc import Sequence
from typing import Protocol

from doxtrend.pipeline.cpp.preprocessor.tokens import (
    Macro,
    Meaning,
    Token,
    Undecided,
    UndecidedError,
    is_identifier,
    parse_macro,
    spelling,
)
from doxtrend.pipeline.model.limits import MAX_EXPANDED_TOKENS, MAX_MACRO_NESTING

HEADER_TESTS = ("__has_include", "__has_include_next")
_NOTHING = Token("")  # This token stands for an empty argument until the pasting is done.

Arguments = dict[str, list[Token]]


class MacroContext(Protocol):
    """What the unit has defined so far, and what its compiler can tell."""

    def meaning(self, name: str) -> Meaning: ...

    def is_test(self, name: str) -> bool:
        """Whether the compiler has an operator such as `__has_builtin` by this name."""

    def test(self, operator: str, operand: str) -> Token:
        """The value of such an operator. A header comes with its quotes or angle brackets."""


class Expansion:
    def __init__(self, context: MacroContext) -> None:
        self._context = context
        self._tokens_left = MAX_EXPANDED_TOKENS
        self._nesting = 0
        # This is set if an undecided macro expands to nothing, so that no token has the cause.
        self.unsure: str | None = None

    def expand(self, tokens: Sequence[Token], *, is_condition: bool = False) -> list[Token]:
        self._nesting += 1
        if self._nesting > MAX_MACRO_NESTING:
            raise UndecidedError(f"macro calls nest past the limit of {MAX_MACRO_NESTING}")
        pending, done = list(reversed(tokens)), []
        while pending:
            token = pending.pop()
            if token.text in token.hidden or not is_identifier(token.text):
                done.append(token)
            elif is_condition and token.text == "defined":
                done.append(self._defined(token, pending))
            elif is_condition and self._context.is_test(token.text):
                done.append(self._tested(token, pending))
            elif kept := self._replace(token, pending):
                done.append(kept)
        self._nesting -= 1
        return done

    def _replace(self, name: Token, pending: list[Token]) -> Token | None:
        """Puts a macro's replacement back to be read again. Any other name is returned."""
        definition = self._context.meaning(name.text)
        if isinstance(definition, Undecided):
            name, definition = name._replace(unsure=definition.cause), definition.definition
        if definition is None:
            return name
        macro, hidden, arguments = parse_macro(definition), name.hidden, {}
        if macro.parameters is not None:
            if not pending or pending[-1].text != "(":
                return name
            given, closing = self._parenthesised(name, pending)
            arguments, hidden = _matched(name.text, macro, given), hidden & closing.hidden
        body, hidden = self._substituted(macro, macro.body, arguments), hidden | {name.text}
        made = [
            Token(token.text, token.is_spaced, token.hidden | hidden, token.unsure or name.unsure)
            for token in body
            if token.text
        ]
        if made:
            made[0] = made[0]._replace(is_spaced=name.is_spaced)
        else:
            self.unsure = self.unsure or name.unsure
        pending += reversed(made)
        return None

    def _substituted(self, macro: Macro, body: Sequence[Token], given: Arguments) -> list[Token]:
        made: list[Token] = []
        rest, is_pasted = list(reversed(body)), False
        variadic = macro.parameters[-1] if macro.parameters and macro.is_variadic else None
        while rest:
            token = rest.pop()
            if token.text == "##" and made:
                is_pasted = True
                continue
            is_quoted = token.text == "#" and macro.parameters is not None and bool(rest)
            operand = rest.pop() if is_quoted else token
            if variadic and operand.text == "__VA_OPT__":
                optional, _ = self._parenthesised(operand, rest)
                has_more = bool(self.expand(given[variadic]))
                piece = self._substituted(macro, optional, given) if has_more else []
            elif operand.text not in given:
                piece = [operand]
            elif is_quoted or is_pasted or (rest and rest[-1].text == "##"):
                piece = given[operand.text]
            else:
                piece = self.expand(given[operand.text])
            piece = [_quoted(piece)] if is_quoted else piece or [_NOTHING]
            if is_pasted and operand.text == variadic and made[-1].text == ",":
                # GNU's `, ## __VA_ARGS__` drops the comma where no argument follows.
                made[-1:] = [] if piece == [_NOTHING] else [made[-1], *piece]
            elif is_pasted:
                made[-1:] = [_pasted(made[-1], piece[0]), *piece[1:]]
            else:
                made += [piece[0]._replace(is_spaced=token.is_spaced), *piece[1:]]
            self._spend(len(piece) + len(made[-1].text if made else "") // 8)
            is_pasted = False
        return made

    def _parenthesised(self, name: Token, pending: list[Token]) -> tuple[list[Token], Token]:
        """Takes the parentheses after a name. Returns what they hold, and the closing one."""
        inside: list[Token] = []
        depth = int(bool(pending) and pending.pop().text == "(")
        while pending and depth:
            token = pending.pop()
            depth += (token.text == "(") - (token.text == ")")
            if not depth:
                self._spend(len(inside))
                return inside, token
            inside.append(token)
        raise UndecidedError(f"{name.text} lacks a parenthesis")

    def _defined(self, operator: Token, pending: list[Token]) -> Token:
        is_enclosed = bool(pending) and pending[-1].text == "("
        operand = self._parenthesised(operator, pending)[0] if is_enclosed else pending[-1:]
        if len(operand) != 1 or not is_identifier(name := operand[0].text):
            raise UndecidedError("`defined` is given no name")
        if not is_enclosed:
            pending.pop()
        meaning, unsure = self._context.meaning(name), operator.unsure or operand[0].unsure
        if isinstance(meaning, Undecided):
            meaning, unsure = meaning
        return Token(str(int(meaning is not None or self._context.is_test(name))), unsure=unsure)

    def _tested(self, operator: Token, pending: list[Token]) -> Token:
        operand, _ = self._parenthesised(operator, pending)
        is_header = operator.text in HEADER_TESTS and operand and operand[0].text == "<"
        operand = operand if is_header and not operand[0].hidden else self.expand(operand)
        value = self._context.test(operator.text, spelling(operand))
        causes = (token.unsure for token in (value, operator, *operand))
        return value._replace(unsure=next(filter(None, causes), None))

    def _spend(self, tokens: int) -> None:
        self._tokens_left -= tokens
        if self._tokens_left < 0:
            raise UndecidedError(
                f"its macros expand past the limit of {MAX_EXPANDED_TOKENS:,} tokens"
            )


def _matched(name: str, macro: Macro, tokens: list[Token]) -> Arguments:
    parameters = macro.parameters or ()
    arguments: list[list[Token]] = [[]]
    depth = 0
    for token in tokens:
        depth += (token.text == "(") - (token.text == ")")
        is_last = macro.is_variadic and len(arguments) == len(parameters)
        if token.text == "," and not depth and not is_last:
            arguments.append([])
        else:
            arguments[-1].append(token)
    if macro.is_variadic and len(arguments) == len(parameters) - 1:
        arguments.append([])
    if len(arguments) != len(parameters) and (parameters or tokens):
        raise UndecidedError(f"{name} is given the wrong number of arguments")
    return dict(zip(parameters, arguments, strict=False))


def _pasted(left: Token, right: Token) -> Token:
    if not left.text or not right.text:
        return left if left.text else right._replace(is_spaced=left.is_spaced)
    return Token(left.text + right.text, left.is_spaced, unsure=left.unsure or right.unsure)


def _quoted(tokens: list[Token]) -> Token:
    def escaped(token: Token) -> Token:
        if token.text[-1:] not in ('"', "'"):
            return token
        return token._replace(text=token.text.replace("\\", "\\\\").replace('"', '\\"'))

    unsure = next((token.unsure for token in tokens if token.unsure), None)
    return Token(f'"{spelling([escaped(token) for token in tokens if token.text])}"', unsure=unsure)
