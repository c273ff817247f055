"""Making edits in the text of one file, as its maintainer would."""

import difflib
import re
from collections import defaultdict
from itertools import pairwise

from doxtrend.pipeline.advice.advisor import DECLARATION, INCLUDE, REMOVE, Edit
from doxtrend.pipeline.cpp.directives import Condition, directives_in, find_inclusions
from doxtrend.pipeline.cpp.lexing import DIRECTIVE, without_comments
from doxtrend.pipeline.cpp.names import Declaration
from doxtrend.pipeline.model.languages import is_source, stem

_BYTE_ORDER_MARK = "\xef\xbb\xbf"
_SPELLING = re.compile(r'([<"])(.*)[>"]')


class EditedFile:
    """The text is held as Latin-1, so that every byte goes back as it came."""

    def __init__(self, path: str, data: bytes) -> None:
        text = data.decode("latin-1")
        self._path = path
        self._original = re.findall(r"[^\n]*\n|[^\n]+", text)
        self._mark = _BYTE_ORDER_MARK if text.startswith(_BYTE_ORDER_MARK) else ""
        self._end = "\r\n" if 2 * text.count("\r\n") > text.count("\n") else "\n"
        self._lines = re.findall(r"[^\n]*\n|[^\n]+", text.removeprefix(self._mark))

    def apply(self, edits: list[Edit]) -> None:
        """Additions first, while the includes that go still show where includes stand."""
        added = [_as_bytes(edit.text) for edit in edits if edit.action == INCLUDE]
        removed = [_as_bytes(edit.text) for edit in edits if edit.action == REMOVE]
        for text in (text for text in added if text not in removed):
            self._include(text)
        self._declare([e.declaration for e in edits if e.action == DECLARATION and e.declaration])
        for text in (text for text in removed if text not in added):
            self._remove(text)

    def diff(self, name: str) -> bytes:
        edited = [self._mark + line if n == 0 else line for n, line in enumerate(self._lines)]
        plain = _as_bytes(name)
        tab = "\t" * (" " in plain)  # Without it, patch ends a name at its first space.
        lines = difflib.unified_diff(self._original, edited, f"a/{plain}{tab}", f"b/{plain}{tab}")
        ended = (
            line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"
            for line in lines
        )
        return "".join(ended).encode("latin-1")

    def _code(self) -> bytes:
        return without_comments("".join(self._lines).replace("\r", "").encode("latin-1"))

    def _includes(self) -> dict[int, tuple[str, bool]]:
        """Those under no condition, by the index of their line: as spelled, and if in quotes."""
        code = self._code()
        found = find_inclusions(code, directives_in(code)).found
        return {
            one.index_in_file: (one.spelled, one.is_quoted)
            for one in found
            if one.spelled and one.condition <= Condition.GUARD
        }

    def _leading_includes(self) -> dict[int, tuple[str, bool]]:
        """Those before any code. Without such, the first that there is."""
        includes = self._includes()
        bare = DIRECTIVE.sub(lambda found: b"\n" * found[0].count(b"\n"), self._code())
        lines = bare.split(b"\n")[1:]
        first_code = next((n for n, line in enumerate(lines) if line.strip()), len(lines))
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
            self._insert(min(movable) if is_before else self._after(max(includes)), [text])
            return
        names = [includes[n][0].lower() for n in peers]
        is_sorted = all(a <= b for a, b in pairwise(names))
        later = [
            n for n, name in zip(peers, names, strict=True) if is_sorted and name > spelled.lower()
        ]
        # What the file defines between its includes may be meant for the new one too.
        is_safe = later and not any("define" in line for line in self._lines[later[0] : peers[-1]])
        self._insert(later[0] if is_safe else self._after(peers[-1]), [text])

    def _declare(self, declarations: list[Declaration]) -> None:
        by_scope = defaultdict(list)
        for declared in dict.fromkeys(declarations):
            by_scope[declared.scope].append(_as_bytes(f"{declared.head} {declared.name};"))
        for scope, texts in by_scope.items():
            spaces = _as_bytes(scope).split("::") if scope else []
            if opened := self._own_namespace(spaces):
                position, indent = opened
                lines = [indent + text for text in sorted(texts)]
            else:
                position = self._after(max(self._leading_includes()))
                openings = [
                    f"{i} namespace {n} {{".lstrip()
                    for i, _, n in (s.rpartition(" ") for s in spaces)
                ]
                lines = ["", *openings, *sorted(texts), *["}"] * len(spaces)]
            following = "".join(self._lines[position : position + 1]).strip()
            is_among_others = re.fullmatch(r"(?:class|struct) \w+;|", following)
            self._insert(position, lines if is_among_others else [*lines, ""])

    def _own_namespace(self, spaces: list[str]) -> tuple[int, str] | None:
        """The first line inside these namespaces and its indentation, if the code starts so."""
        lines = DIRECTIVE.sub(lambda f: b"\n" * f[0].count(b"\n"), self._code()).decode("latin-1")
        nested = r"(?:\s*\{\s*namespace\s+|::)".join(map(re.escape, spaces))
        opening = re.match(rf"\s*namespace\s+{nested}\s*\{{[ \t]*\n", lines) if spaces else None
        if not opening or self._is_conditional(position := opening[0].count("\n") - 1):
            return None
        position += position < len(self._lines) and not self._lines[position].strip()
        first = next((line for line in self._lines[position:] if line.strip()), "")
        return position, "" if first.lstrip().startswith("*") else first[
            : len(first) - len(first.lstrip())
        ]

    def _is_conditional(self, position: int) -> bool:
        code = self._code()
        depths = [
            (d.index_in_file, d.name.startswith("if") - (d.name == "endif"))
            for d in directives_in(code)
        ]
        at_includes = sum(step for n, step in depths if n < min(self._leading_includes()))
        return sum(step for n, step in depths if n < position) != at_includes

    def _remove(self, text: str) -> None:
        spelled = _SPELLING.findall(text)[0][1].encode("latin-1").decode(errors="replace")
        for index in sorted(
            (n for n, one in self._includes().items() if one[0] == spelled), reverse=True
        ):
            end = self._after(index)
            around = ("".join(self._lines[n : n + 1]).strip() for n in (index - 1, end))
            del self._lines[index : end + (not any(around) and end < len(self._lines))]

    def _after(self, index: int) -> int:
        """The line after a directive, its continuation lines, and a comment that it opens."""
        text = self._lines[index]
        while index + 1 < len(self._lines) and (
            text.rstrip().endswith("\\") or text.rfind("/*") > text.rfind("*/")
        ):
            index += 1
            text += self._lines[index]
        return index + 1

    def _insert(self, position: int, lines: list[str]) -> None:
        if position and not self._lines[position - 1].endswith("\n"):
            self._lines[position - 1] += self._end
        self._lines[position:position] = [line + self._end for line in lines]


def _group(spelled: str, is_quoted: bool) -> tuple[bool, bool, str]:
    """Style guides keep C headers, C++ headers and those of each library apart."""
    return is_quoted, "." in spelled, spelled.partition("/")[0] if "/" in spelled else ""


def _as_bytes(text: str) -> str:
    return text.encode().decode("latin-1")
