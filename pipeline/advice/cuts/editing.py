"""Making edits in one file, as its maintainer would. An edit adds or removes whole lines."""

import difflib
import re
from collections import Counter, defaultdict
from itertools import pairwise

from w3lib.encoding import read_bom

from doxtrend.pipeline.advice.cuts.advisor import DECLARATION, INCLUDE, REMOVE, Edit
from doxtrend.pipeline.cpp.directives import Condition, directives_in
from doxtrend.pipeline.cpp.inclusions import find_inclusions
from doxtrend.pipeline.cpp.lexing import Line, logical_lines
from doxtrend.pipeline.cpp.names import Declaration
from doxtrend.pipeline.model.languages import is_source, stem

_SPELLING = re.compile(r'([<"])(.*)[>"]')
_LINE_END = re.compile(rb"\r\n|\r|\n")
_LINE_OF_A_DIFF = re.compile(rb"[^\n]*\n|[^\n]+")


class EditedFile:
    """A file with edits applied. Every byte that no edit touches stays as it was."""

    def __init__(self, path: str, data: bytes, edits: list[Edit]) -> None:
        self._path, self._original = path, data
        self._mark = read_bom(data)[1] or b""
        ends = Counter(_LINE_END.findall(data))
        self._end = max((b"\n", b"\r\n", b"\r"), key=ends.__getitem__)
        self._lines = logical_lines(data.removeprefix(self._mark))
        added = [edit.text for edit in edits if edit.action == INCLUDE]
        removed = [edit.text for edit in edits if edit.action == REMOVE]
        # Additions come first, while the includes that go still show where includes stand.
        for text in (text for text in dict.fromkeys(added) if text not in removed):
            self._include(text)
        self._declare([e.declaration for e in edits if e.action == DECLARATION and e.declaration])
        for text in (text for text in removed if text not in added):
            self._remove(text)

    @property
    def text(self) -> bytes:
        return self._mark + b"".join(line.text for line in self._lines)

    @property
    def text_with_old_numbers(self) -> bytes:
        """`#line` keeps the value of __LINE__, so that an assert compiles to what it did."""
        parts, number = [self._mark], 1
        for line in self._lines:
            if line.number and line.number != number:
                parts.append(b"#line %d%s" % (line.number, self._end))
                number = line.number
            parts.append(line.text)
            number += len(_LINE_END.findall(line.text))
        return b"".join(parts)

    def diff(self, name: str) -> bytes:
        tab = "\t" if " " in name else ""  # Without it, patch ends a name at its first space.
        sides = (_LINE_OF_A_DIFF.findall(text) for text in (self._original, self.text))
        names = (f"{side}/{name}{tab}".encode() for side in "ab")
        return b"".join(
            line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"
            for line in difflib.diff_bytes(difflib.unified_diff, *sides, *names)  # type: ignore[arg-type]
        )

    def _code(self) -> bytes:
        return b"".join(b"\n" + line.code for line in self._lines)

    def _statements(self) -> list[bytes]:
        """The code of each line. A directive has none."""
        return [b"" if line.code.lstrip().startswith(b"#") else line.code for line in self._lines]

    def _includes(self) -> dict[int, tuple[str, bool]]:
        """For each line with an include under no condition: its spelling, and if it is quoted."""
        code = self._code()
        return {
            one.index_in_file: (one.spelled, one.is_quoted)
            for one in find_inclusions(code, directives_in(code)).found
            if one.spelled and one.condition <= Condition.GUARD
        }

    def _leading_includes(self) -> dict[int, tuple[str, bool]]:
        """Returns the includes above the first line of code, or else the file's first include."""
        includes, statements = self._includes(), self._statements()
        first_code = next((n for n, code in enumerate(statements) if code), len(statements))
        leading = {n: include for n, include in includes.items() if n < first_code}
        return leading or dict([min(includes.items())])

    def _include(self, text: str) -> None:
        bracket, spelled = _SPELLING.findall(text)[0]
        includes = self._leading_includes()
        first = min(includes)
        # A source's own header and a configuration header stay first.
        is_own = is_source(self._path) and stem(includes[first][0]) == stem(self._path)
        movable = {
            n: one for n, one in includes.items() if n > first or not (is_own or "conf" in one[0])
        }
        is_quoted = bracket == '"'
        peers = [n for n, one in movable.items() if _group(*one) == _group(spelled, is_quoted)]
        peers = peers or [n for n, one in movable.items() if one[1] == is_quoted]
        if not peers:
            is_before = bracket == "<" and bool(movable)
            self._insert(min(movable) if is_before else max(includes) + 1, [text])
            return
        names = [includes[n][0].lower() for n in peers]
        is_sorted = all(a <= b for a, b in pairwise(names))
        later = [
            n for n, name in zip(peers, names, strict=True) if is_sorted and name > spelled.lower()
        ]
        # What the file defines between its includes may be meant for the new one too.
        between = self._lines[later[0] : peers[-1]] if later else []
        is_safe = later and not any(b"define" in line.code for line in between)
        self._insert(later[0] if is_safe else peers[-1] + 1, [text])

    def _declare(self, declarations: list[Declaration]) -> None:
        by_scope = defaultdict(set)
        for declared in declarations:
            by_scope[declared.scope].add(f"{declared.head} {declared.name};")
        for scope, texts in by_scope.items():
            spaces = scope.split("::") if scope else []
            if opened := self._own_namespace(spaces):
                position, indent = opened
                lines = [indent + text for text in sorted(texts)]
            else:
                position = max(self._leading_includes()) + 1
                openings = [
                    f"{i} namespace {n} {{".lstrip()
                    for i, _, n in (s.rpartition(" ") for s in spaces)
                ]
                lines = ["", *openings, *sorted(texts), *["}"] * len(spaces)]
            is_among_others = re.fullmatch(rb"(?:class|struct) \w+;|", self._text_at(position))
            self._insert(position, lines if is_among_others else [*lines, ""])

    def _own_namespace(self, spaces: list[str]) -> tuple[int, str] | None:
        """The first line inside these namespaces and its indentation, if the code starts so."""
        code = b"\n".join([*self._statements(), b""]).decode(errors="replace")
        nested = r"(?:\s*\{\s*namespace\s+|::)".join(map(re.escape, spaces))
        opening = re.match(rf"\s*namespace\s+{nested}\s*\{{\n", code) if spaces else None
        if not opening or self._is_conditional(position := opening[0].count("\n")):
            return None
        if position < len(self._lines) and not self._text_at(position):
            position += 1
        first = next((line.text for line in self._lines[position:] if line.text.strip()), b"")
        return position, first[: len(first) - len(first.lstrip())].decode()

    def _is_conditional(self, position: int) -> bool:
        depths = [
            (d.index_in_file, d.name.startswith("if") - (d.name == "endif"))
            for d in directives_in(self._code())
        ]
        first_include = min(self._leading_includes())
        at_includes = sum(step for n, step in depths if n < first_include)
        return sum(step for n, step in depths if n < position) != at_includes

    def _remove(self, text: str) -> None:
        """Removes an include with the comment after it. A comment before it stays."""
        spelled = _SPELLING.findall(text)[0][1]
        for index in [n for n, one in reversed(self._includes().items()) if one[0] == spelled]:
            line = self._lines[index]
            if comment := line.before_code.rstrip().removesuffix(b"\\"):
                self._lines[index] = Line(comment + self._end, b"", line.number)
            else:
                is_alone = not self._text_at(index - 1) and not self._text_at(index + 1)
                del self._lines[index : index + (2 if is_alone else 1)]

    def _text_at(self, index: int) -> bytes:
        return self._lines[index].text.strip() if 0 <= index < len(self._lines) else b""

    def _insert(self, position: int, texts: list[str]) -> None:
        if position and not (last := self._lines[position - 1]).text.endswith((b"\n", b"\r")):
            self._lines[position - 1] = last._replace(text=last.text + self._end)
        self._lines[position:position] = [Line(t.encode() + self._end, t.encode()) for t in texts]


def _group(spelled: str, is_quoted: bool) -> tuple[bool, bool, str]:
    """Returns an include's group: style guides keep C headers, C++ headers and libraries apart."""
    return is_quoted, "." in spelled, spelled.partition("/")[0] if "/" in spelled else ""
