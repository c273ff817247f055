"""Deciding a condition, or the header of a computed include, with one unit's macros."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from doxtrend.pipeline.cpp.preprocessor.arithmetic import evaluate
from doxtrend.pipeline.cpp.preprocessor.expansion import HEADER_TESTS, Expansion
from doxtrend.pipeline.cpp.preprocessor.macros import Macros
from doxtrend.pipeline.cpp.preprocessor.options import Toolchain
from doxtrend.pipeline.cpp.preprocessor.program import Branch, Header
from doxtrend.pipeline.cpp.preprocessor.tokens import (
    Definition,
    Meaning,
    Token,
    Undecided,
    UndecidedError,
    spelling,
    tokens_in,
)

# A condition forgets its answers at this many. Most meet the same macros in every unit.
_MOST_WAYS, _MOST_ANSWERS = 8, 1000

HasHeader = Callable[[Header, bool], Token]  # The flag is for `__has_include_next`.


class Decision(NamedTuple):
    is_true: bool
    unsure: str | None
    asked: dict[str, Meaning]  # The decision depends on these macros.
    # It also depends on these operators, with their operands and answers.
    tests: Sequence[tuple[str, str, Token]] = ()


# The units of one toolchain share the answers to each condition. A way to an answer is the macros
# that were asked for, and under it each answer has their meanings as its key.
EarlierDecisions = defaultdict[str, dict[tuple[str, ...], dict[tuple[Meaning, ...], Decision]]]


class Conditions:
    def __init__(
        self, macros: Macros, toolchain: Toolchain, has_header: HasHeader, earlier: EarlierDecisions
    ) -> None:
        self._macros, self._toolchain, self._has_header = macros, toolchain, has_header
        self._earlier = earlier
        self.unanswered: list[tuple[str, str]] = []  # These are operators with their operands.
        self._asked: dict[str, Meaning] = {}
        self._tests: list[tuple[str, str, Token]] = []
        self._standard: dict[str, Definition | None] = {}  # These replace the assumed macros.

    def decide(self, branch: Branch) -> Decision:
        meaning_of = self._macros.meaning
        if name := branch.name:
            meaning = meaning_of(name)
            definition, unsure = meaning if isinstance(meaning, Undecided) else (meaning, None)
            is_defined = definition is not None or self.is_test(name)
            others = self._standards_that_set(name)
            if others and any((one[name] is not None) != is_defined for one in others):
                unsure = unsure or _depends_on_the_standard(name)
            return Decision(is_defined != branch.is_negated, unsure, {name: meaning}, ())
        ways = self._earlier[branch.condition]
        for names, answers in ways.items():
            found = answers.get(tuple(map(meaning_of, names)))
            if found and (not found.tests or self._tests_agree(found)):
                return found
        self._tests = []
        answer = self._under_every_standard(branch.condition)._replace(tests=tuple(self._tests))
        if len(ways) > _MOST_WAYS or sum(map(len, ways.values())) > _MOST_ANSWERS:
            ways.clear()
        ways.setdefault(tuple(answer.asked), {})[tuple(answer.asked.values())] = answer
        return answer

    def _tests_agree(self, earlier: Decision) -> bool:
        return all(self._answer(*test) == token for *test, token in earlier.tests)

    def header_named_by(self, text: str) -> tuple[Header | None, str | None]:
        """Returns the header of `#include CONFIG_FILE`, and the cause if it is undecided."""
        self._asked, expansion = {}, Expansion(self)
        try:
            tokens = expansion.expand(tokens_in(text))
        except UndecidedError as error:
            return None, str(error)
        header = Header.parse(spelling(tokens))
        unsure = next((token.unsure for token in tokens if token.unsure), expansion.unsure)
        return header, unsure if header or unsure else f"{text[:60]} names no header"

    def _under_every_standard(self, condition: str) -> Decision:
        """Decides a condition. If the standard is assumed, all standards must agree."""
        answer = self._evaluated(condition)
        name = next(filter(self._standards_that_set, answer.asked), None)
        if name is None or answer.unsure:
            return answer
        try:
            for standard in self._toolchain.other_standards:
                self._standard = standard
                other = self._evaluated(condition)
                if other.unsure or other.is_true != answer.is_true:
                    return answer._replace(unsure=other.unsure or _depends_on_the_standard(name))
        finally:
            self._standard = {}
        return answer

    def _standards_that_set(self, name: str) -> Sequence[dict[str, Definition | None]]:
        others = self._toolchain.other_standards
        return others if others and name in others[0] else ()

    def _evaluated(self, condition: str) -> Decision:
        self._asked, expansion = {}, Expansion(self)
        try:
            tokens = expansion.expand(tokens_in(condition), is_condition=True)
            value = evaluate(tokens, is_cpp=self._toolchain.is_cpp)
        except UndecidedError as error:
            return Decision(False, str(error), self._asked)
        return Decision(bool(value.number), value.unsure or expansion.unsure, self._asked)

    def meaning(self, name: str) -> Meaning:
        if name in self._standard:
            return self._standard[name]
        self._asked[name] = meaning = self._macros.meaning(name)
        return meaning

    def is_test(self, name: str) -> bool:
        is_built_in = name in HEADER_TESTS or self._toolchain.has_test(name)
        return is_built_in and self.meaning(name) is None  # A project may define its own.

    def test(self, operator: str, operand: str) -> Token:
        self._tests.append((operator, operand, answer := self._answer(operator, operand)))
        return answer

    def _answer(self, operator: str, operand: str) -> Token:
        if operator in HEADER_TESTS:
            if header := Header.parse(operand):
                return self._has_header(header, operator.endswith("next"))
            raise UndecidedError(f"{operator} is given no header")
        test = operator, operand.replace(" ", "")
        if (value := self._toolchain.answer(*test)) is None:  # A compiler may still be asked.
            self.unanswered.append(test)
        return Token(
            str(value or 0),
            unsure=None if value is not None else f"{operator}({operand}) is not known",
        )


def _depends_on_the_standard(name: str) -> str:
    return f"{name} depends on the standard of the language, which no command or setting tells"
