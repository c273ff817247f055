"""The functions and objects in a compiler's assembly output, each apart from its place there."""

import re
from typing import NamedTuple

_SECTION = re.compile(r"\.(?:section\s+([^,\s]+)|(text|data|bss)\b)")
_DECLARED = re.compile(r"\.(globl|weak)\s+(\S+)")
_COMMON = re.compile(r"\.l?comm\s+([^,]+),(.*)")
_ALIAS = re.compile(r"\.set\s+([^,]+),\s*(\S+)$")
# These directives describe the code, or the place of the next symbol.
_NO_CONTENT = re.compile(
    r"\.(?:file|ident|type|size|local|hidden|protected|internal|p2align|align|balign|addrsig\w*"
    r"|loc|weakref|symver)\b|#|//"
)
_WORD = re.compile(r'"(?:[^"\\]|\\.)*"|(?<![\w.%@])(?<!\w\$)[A-Za-z_.][\w.$]*')
# Labels of these kinds start a constant. Any other that starts with .L lies inside a function.
_OF_A_CONSTANT = re.compile(r"\.L(?:C\d|CPI|\.str|_|\.?(?:const|ref\.tmp|switch)|\.compound)")
_INSTRUCTION = re.compile(r"^(?:(?:rep\w*|lock|notrack);?\s+)?\S+|\s#.*", re.MULTILINE)
_NO_SYMBOL = re.compile(r'".*|L\d+|\.')
_OF_EXCEPTIONS = ("GCC_except_table",)
_READ_ONLY = (".text", ".rodata", ".data.rel.ro", ".gcc_except_table")
_AT_START_OR_END = re.compile(r"\.(?:(?:pre)?init_array|fini_array|ctors|dtors)")


class Piece(NamedTuple):
    """A function or an object."""

    text: str  # Each local symbol that it refers to is a question mark in this.
    locals: list[str]  # These are those symbols, in order.
    is_writable: bool


class Assembly(NamedTuple):
    pieces: dict[str, Piece]
    strong: set[str]  # Only one unit of a program may define these.
    weak: set[str]
    starting: list[str]  # These functions run before `main` or after it.


def read_assembly(text: str) -> Assembly:
    bodies: dict[str, list[str]] = {}
    inner: dict[str, str] = {}  # Each label inside a function has its number there.
    labels: dict[str, int] = {}
    exported: dict[str, set[str]] = {"globl": set(), "weak": set()}
    writable, starting, aliases = set(), [], {}
    section, current, function = ".text", "", ""
    for line in map(str.strip, text.split("\n")):
        if not line:
            continue
        if line[-1] == ":" and " " not in line and "\t" not in line:
            label = line[:-1]
            if label.startswith((".L", *_OF_EXCEPTIONS)) and not _OF_A_CONSTANT.match(label):
                # Tables for jumps and for exceptions belong to the function before them.
                current = function
                labels[function] = labels.get(function, 0) + 1
                inner[label] = f"L{labels[function]}"
                bodies.setdefault(function, []).append(f"{inner[label]}:")
            else:
                current, bodies[label] = label, []
                if section.startswith(".text"):
                    function = label
                elif not section.startswith(_READ_ONLY):
                    writable.add(label)
        elif line[0] not in ".#/":
            bodies.setdefault(current, []).append(line)
        elif found := _SECTION.match(line):
            section = (found[1] or f".{found[2]}").strip('"')
            current = function if section.startswith(".text") else ""
        elif found := _DECLARED.match(line):
            exported[found[1]].add(found[2])
        elif found := _COMMON.match(line):
            bodies[found[1]] = [f"zeros {found[2]}"]
            writable.add(found[1])
        elif found := _ALIAS.match(line):
            aliases[found[1]] = found[2]
        elif _NO_CONTENT.match(line):
            continue
        elif _AT_START_OR_END.match(section):
            starting.append(line.split()[-1])
        else:
            bodies.setdefault(current, []).append(line)
    bodies.pop("", None)
    # A thunk calls its function by a numbered alias, which may stand for another alias.
    inner |= {a: aliases.get(b, b) for a, b in aliases.items() if a.startswith(".L")}
    bodies |= {a: bodies[b] for a, b in aliases.items() if b in bodies and a not in inner}
    shared = exported["globl"] | exported["weak"]
    own = bodies.keys() - shared
    pieces = {name: _piece(lines, inner, own, name in writable) for name, lines in bodies.items()}
    weak = exported["weak"] & pieces.keys()
    return Assembly(pieces, (exported["globl"] & pieces.keys()) - weak, weak, starting)


def symbols_in(piece: Piece) -> set[str]:
    """All that it refers to. Where registers look like symbols, they are among these too."""
    words = _WORD.findall(_INSTRUCTION.sub("", piece.text))
    return {word for word in words if not _NO_SYMBOL.fullmatch(word)}.union(piece.locals)


def _piece(lines: list[str], inner: dict[str, str], own: set[str], is_writable: bool) -> Piece:
    found: list[str] = []

    def plain(word: re.Match[str]) -> str:
        if word[0] in own:
            found.append(word[0])
            return "?"
        return inner.get(word[0], word[0])

    return Piece(_WORD.sub(plain, "\n".join(lines)), found, is_writable)
