"""Finding the names in a file, in every branch of its conditions and without its includes.

Only namespaces and classes are parsed. The bodies of functions are searched as plain text.
"""

import re
from collections.abc import Iterable
from itertools import pairwise

from doxtrend.pipeline.cpp.directives import Directive, guard_macro
from doxtrend.pipeline.cpp.effects import (
    BUILT_IN_CALLS,
    effects_of_directives,
    events_of,
    is_inert,
    sets_a_context,
    tested_names,
    unknown_attributes,
    with_pragma_operators,
)
from doxtrend.pipeline.cpp.lexing import DIRECTIVE, without_literals
from doxtrend.pipeline.cpp.linkage import has_call, note_linkage, note_static_initialiser
from doxtrend.pipeline.cpp.names import (
    BUILTIN_TYPES,
    KEYWORDS,
    OPERATOR,
    SPECIALISATION,
    USING,
    Declaration,
    Effect,
    Kind,
    Names,
    Reference,
    Use,
    is_feature_macro,
    is_like_a_macro,
    reference_to,
)
from doxtrend.pipeline.cpp.parts import part_from, part_of_macro, pasted_names, pins_bodies
from doxtrend.pipeline.cpp.statements import (
    STANDARD_QUALIFIER,
    Statement,
    after_angles,
    is_name,
    read_statement,
    tokens_of,
)

_INCLUDE = "\x01"  # Stands where an include was, with its number and a \x02.
_INCLUDES = (b"include", b"import")
_MARKED_INCLUDE = re.compile(r"\x01(\d+)\x02")
# Several start with a letter and look behind it, since a leading \b makes a search far slower.
_PREFIX = re.compile(r'[uULR](?<!\w.)(?:(?<=u)8)?(?:(?<!R)R)?(?="")')
# This pattern tells far more quickly whether there is any prefix.
_PREFIXED = re.compile(r'""(?<=[uULR8]"")')
_SPACED_STD = re.compile(r"std(?<!\wstd)(?:\s+::\s*|::\s+)")
_GLOBAL_STD = re.compile(r"::std::(?<![\w>]::std::)")
_ATTRIBUTE = re.compile(r"\[\[(?:[^\[\]\n]+|\[[^\[\]\n]*+\])*+\]\]")
_ACCESS = re.compile(r"p(?<!\wp)(?:ublic|rotected|rivate)\s*(?:slots\s*|Q_SLOTS\s*)?:(?!:)")
_STRUCTURE, _BRACE = re.compile("[{};]"), re.compile("[{}]")
_LEADING_INCLUDES = re.compile(r"(?:\s+|\x01\d+\x02)*+")
_DECLARATOR = re.compile(r"\s*([a-z_]\w*)\s*[;=,({\[]")
_NAME = rf"{STANDARD_QUALIFIER}[^\W\d]\w*"
_WORD = re.compile(rf"(\.\s*|->\s*)?(?<!\w)({_NAME})(?=(\s*\()?)")
# This pattern is far quicker than _WORD, and thins out the text for it.
_ROUGH_WORD = re.compile(rf"(?:\. ?|-> ?|){STANDARD_QUALIFIER}\w+(?: ?\(|)")
_LOCAL = re.compile(r"[ *&](?:(?<=[\w>*&].)|(?<=[\w>*&] .))(\w++) ?[=;,)\[:]")
_USING = re.compile(r"using(?<!\wusing) namespace (?:::)?([\w:]+)")
_DEFINE = re.compile(r"(\w+)(\([^)]*\))?(.*)", re.DOTALL)
_PLAIN_PARAMETER = re.compile(r"(?:typename|class|bool|int|unsigned|char)(?: \. \. \.)?(?: \w+)?")
_CLASS_KEYS = frozenset(("class", "struct", "union", "enum"))
_IMPLIED = {r"typeid(?<!\wtypeid)\b": "std::type_info", r"new(?<!\wnew) ?\(": "std::nothrow"}
_NOT_EMITTED = frozenset(("inline", "__inline", "__inline__", "static", "constexpr"))
_NO_VARIABLE = frozenset(("extern", "typedef"))
_MAX_NESTING = 100
_LONGEST_INITIALISER = 20_000  # Of a longer one, which is a table of data, only the start is read.
_SMALL_FILE = 4096  # A file of fewer bytes may be a header even without a guard.
# One statement may have this many, summed over the names that it declares.
_MAX_REFERENCES = 100_000


class _NotUnderstoodError(Exception):
    """The braces do not match, or the code is past a limit."""


def scan_names(code: bytes, directives: list[Directive]) -> Names | None:
    """Finds the names in code without comments. Returns None if it is not C or C++."""
    code = code.translate(None, b"\x01\x02")  # These mark the includes below.
    included = [
        rest.strip(b'<>" ').decode(errors="replace")
        for name, rest in DIRECTIVE.findall(code)
        if name in _INCLUDES
    ]
    text, _ = _text(code, first_branches_only=False)
    if not re.search("[;{(,]", text) and _MARKED_INCLUDE.sub("", text).strip():
        return None
    is_once = any(one.name == "pragma" and one.rest == "once" for one in directives)
    is_guarded = is_once or guard_macro(directives) is not None
    with_parts = is_guarded or len(code) < _SMALL_FILE
    names = _parsed(text, "", included, with_parts)
    # Two branches may each open a brace, which only one then closes.
    names = names or _parsed(*_text(code, first_branches_only=True), included, False)
    if names is None:
        names = Names(is_understood=False)
        _add_bodies(names, text)
    _add_directives(names, with_pragma_operators(code, directives))
    names.is_guarded = is_guarded
    if names.parts:
        names.parts += [part_of_macro(one) for one in names.declarations if one.kind == Kind.MACRO]
    _add_order(names, text, included)
    if b"__attribute" in code or b"[[" in code or b"__declspec" in code:
        bare = without_literals(DIRECTIVE.sub(b"", code).decode(errors="replace"))
        names.effects.update((Effect.ATTRIBUTE, name) for name in unknown_attributes(bare))
    return names


def _text(code: bytes, *, first_branches_only: bool) -> tuple[str, str]:
    """The code without directives and literals, and what was left out of it."""
    parts = DIRECTIVE.split(code)
    kept = [parts[0]]
    left_out: list[bytes] = []
    is_left_out = [False]  # For the whole file, and then for each branch that is open.
    includes = 0
    for name, piece in zip(parts[1::3], parts[3::3], strict=True):
        if name.startswith(b"if"):
            is_left_out.append(is_left_out[-1])
        elif name.startswith(b"el") and len(is_left_out) > 1:
            is_left_out[-1] = first_branches_only
        elif name == b"endif" and len(is_left_out) > 1:
            is_left_out.pop()
        elif name in _INCLUDES:
            kept.append(f" {_INCLUDE}{includes}\x02 ".encode())
            includes += 1
        (left_out if is_left_out[-1] else kept).append(piece)
    return _plain(b"\n".join(kept).decode(errors="replace")), _plain(
        b"\n".join(left_out).decode(errors="replace")
    )


def _plain(text: str) -> str:
    text = without_literals(text)
    if _PREFIXED.search(text):
        text = _PREFIX.sub("", text)
    text = _GLOBAL_STD.sub("std::", _SPACED_STD.sub("std::", text))
    return _ACCESS.sub(" ", _ATTRIBUTE.sub(" ", text))


def _parsed(text: str, left_out: str, included: list[str], with_parts: bool) -> Names | None:
    parser = _Parser(text, with_parts)
    try:
        parser.file()
    except _NotUnderstoodError:
        return None
    bodies = "\n".join([*parser.bodies, left_out])
    names = parser.names
    names.pasted = {
        included[int(n)] for n in _MARKED_INCLUDE.findall(bodies + "".join(parser.pasted))
    }
    names.linked = {included[int(n)] for n in _MARKED_INCLUDE.findall("".join(parser.linked))}
    local = set(names.of(Use.LOCAL))
    _add_bodies(names, bodies)
    # A name that the parser could not place counts as a use.
    unplaced = parser.words.difference(
        names.of(Use.BY_VALUE),
        names.of(Use.BY_POINTER),
        names.of(Use.IN_BODY),
        names.of(Use.ACCESSED),
        local,
    ) - {declared.name for declared in names.declarations}
    names.of(Use.BY_VALUE).update(filter(is_name, unplaced))
    names.declarations = list(dict.fromkeys(names.declarations))
    if parser.has_opaque_namespaces:
        names.declarations = list(map(_without_head, names.declarations))
    return names


def _without_head(declared: Declaration) -> Declaration:
    """Marks a class as one that cannot be declared again, since a macro opens its namespace."""
    return declared if declared.kind == Kind.EXTENSION else declared._replace(head=None)


def _add_bodies(names: Names, text: str) -> None:
    text = _condensed(text)
    accessed, in_body, called = map(names.of, (Use.ACCESSED, Use.IN_BODY, Use.CALLED))
    for access, word, call in _words_in(text):
        if word == "delete" or (access and word not in KEYWORDS):
            accessed.add(word)
        elif word not in KEYWORDS:
            in_body.add(word)
            if call:
                called.add(word)
    names.of(Use.LOCAL).update(_LOCAL.findall(text))
    names.of(Use.LOCAL).intersection_update(names.of(Use.IN_BODY))
    names.of(Use.IN_BODY).update(USING + name for name in _USING.findall(text))
    names.of(Use.IN_BODY).update(name for sign, name in _IMPLIED.items() if re.search(sign, text))


def _condensed(text: str) -> str:
    """Drops indentation and repeated statements, which would take half of each search."""
    *statements, rest = text.split(";")
    return " ".join(";".join([*dict.fromkeys(statements), rest]).split())


def _words_in(condensed: str) -> list[tuple[str, str, str]]:
    return _WORD.findall(";".join(set(_ROUGH_WORD.findall(condensed))))


def _add_order(names: Names, text: str, included: list[str]) -> None:
    if leading := _LEADING_INCLUDES.match(text):
        late = list(_MARKED_INCLUDE.finditer(text, leading.end()))
        names.late_includes = {included[int(marker[1])] for marker in late}
        above = _words_in(_condensed(text[: late[-1].start()])) if late else ()
        names.of(Use.EARLY).update(word for _, word, _ in above if word not in KEYWORDS)


def _add_directives(names: Names, directives: list[Directive]) -> None:
    names.effects.update(effects_of_directives(directives))
    busy_macros: set[str] = set()
    guard = guard_macro(directives)
    if guard and is_feature_macro(guard):  # A file that only sets one looks like a guard.
        guard = None
    names.events = events_of(directives, guard)
    last_include = next((d for d in reversed(directives) if d.name == "include"), None)
    for directive in directives:
        _, name, rest = directive
        if directive is last_include:
            names.of(Use.TESTED_EARLY).update(names.of(Use.TESTED) - {guard})
        if name == "define" and (parts := _DEFINE.match(rest)) and parts[1] != guard:
            is_busy = _add_macro(names, *parts.groups(""))
            (busy_macros if is_busy else names.inert_macros).add(parts[1])
        elif (
            name.startswith(("if", "elif"))
            or name == "undef"
            or (name == "include" and rest.isidentifier())
        ):
            names.of(Use.TESTED).update(tested_names(directive))
    names.of(Use.TESTED).discard(guard or "")
    names.inert_macros -= busy_macros


def _add_macro(names: Names, name: str, parameters: str, body: str) -> bool:
    """Records a macro, and returns whether a call of the macro may define an object."""
    given, plain = set(tokens_of(parameters)), _plain(body)
    references = {
        Reference(word, Use.ACCESSED if access else Use.BY_VALUE)
        for access, word, _ in _WORD.findall(plain)
        if access or (word not in KEYWORDS and word not in given)
    }
    names.declarations.append(Declaration(name, Kind.MACRO, "", tuple(sorted(references))))
    if body.strip()[:1].isdigit():  # Most macros are numbers, and no statement starts with one.
        return True
    if "##" in plain:
        names.pastes.update((name, pieces) for pieces in pasted_names(plain, given))
    if sets_a_context(body, plain):
        names.context_macros.add(name)
    if pins_bodies(plain):
        names.pinning_macros.add(name)
    return not is_inert(body, plain, given)


def _by_value(names: Iterable[str]) -> tuple[Reference, ...]:
    return tuple(map(reference_to, sorted(set(names))))


class _Parser:
    def __init__(self, text: str, with_parts: bool) -> None:
        self.text, self._with_parts = text, with_parts
        # The current part starts at this position, and after this many declarations.
        self._part_start = self._declared_before = 0
        self._function_bodies: list[tuple[int, int]] = []  # These spans are in the current part.
        self.names = Names()
        self._by_value, self._by_pointer, self._local = map(
            self.names.of, (Use.BY_VALUE, Use.BY_POINTER, Use.LOCAL)
        )
        self.bodies: list[str] = []
        self.pasted: list[str] = []
        self.linked: list[str] = []  # These are the texts of the `extern "C"` blocks.
        self.words: set[str] = set()  # The words of every statement are collected here.
        self._braced: list[str] | None = None  # The current statement's initialiser has these.
        self.has_opaque_namespaces = False  # A macro opens them, and it is not known how far.
        self._opened_by_macros = 0  # This counts the open macros such as QT_BEGIN_NAMESPACE.

    def file(self) -> None:
        start = 0
        while (end := self._scope(start, [], None, 0)) is not None:
            # A brace is left over, which is right only if it ends a namespace of a macro's.
            if not self._opened_by_macros:
                raise _NotUnderstoodError
            self._opened_by_macros -= 1
            start = end

    def _scope(self, start: int, spaces: list[str], owner: str | None, nesting: int) -> int | None:
        """Returns the position after the closing brace, or None at the end of the text."""
        if nesting > _MAX_NESTING:
            raise _NotUnderstoodError
        # These make up the current statement, which a `;` in parentheses does not end.
        pieces: list[str] = []
        parentheses = 0
        while found := _STRUCTURE.search(self.text, start):
            piece, start = self.text[start : found.start()], found.end()
            if _INCLUDE in piece:
                if owner is not None or spaces:
                    self.pasted.append(piece)
                piece = _MARKED_INCLUDE.sub(" ", piece)
            pieces.append(piece)
            parentheses += piece.count("(") - piece.count(")")
            if found[0] == "{" and parentheses > 0:
                start = self._body(start)
            elif found[0] == "{":
                head, start = self._block(tokens_of("".join(pieces)), start, spaces, owner, nesting)
                pieces, parentheses = [head], 0
                if owner is None and not head:
                    self._end_part(start)
            elif found[0] == "}" or parentheses <= 0:
                self._statement(tokens_of("".join(pieces)), spaces, owner)
                pieces, parentheses = [], 0
                if owner is None:
                    self._end_part(start)
                if found[0] == "}":
                    return start
        rest = _MARKED_INCLUDE.sub(" ", self.text[start:])
        self._statement(tokens_of("".join([*pieces, rest])), spaces, owner)
        return None

    def _end_part(self, end: int) -> None:
        if self._with_parts:
            edges = [self._part_start, *(n for span in self._function_bodies for n in span), end]
            texts = [self.text[a:b] for a, b in pairwise(edges)]
            declared = self.names.declarations[self._declared_before :]
            part = part_from(declared, " ".join(texts[::2]), " ".join(texts[1::2]))
            if part:
                self.names.parts.append(part)
        self._start_part(end)

    def _start_part(self, start: int) -> None:
        self._part_start, self._declared_before = start, len(self.names.declarations)
        self._function_bodies = []

    def _inner(self, start: int, spaces: list[str], owner: str | None, nesting: int) -> int:
        if (end := self._scope(start, spaces, owner, nesting + 1)) is None:
            raise _NotUnderstoodError
        return end

    def _body(self, start: int) -> int:
        depth = 1
        for brace in _BRACE.finditer(self.text, start):
            depth += 1 if brace[0] == "{" else -1
            if depth == 0:
                self.bodies.append(self.text[start : brace.start()])
                return brace.end()
        raise _NotUnderstoodError

    def _block(
        self, tokens: list[str], start: int, spaces: list[str], owner: str | None, nesting: int
    ) -> tuple[str, int]:
        """Returns the start of the statement that goes on after the block, and the block's end."""
        if tokens[-3:] == ["extern", '"', '"']:
            self._statement(tokens[:-3], spaces, owner)
            end = self._inner(start, spaces, owner, nesting)
            self.linked.append(self.text[start:end])
            return "", end
        if "namespace" in tokens:
            at = tokens.index("namespace")
            inline = "inline " if tokens[at - 1 : at] == ["inline"] else ""
            self._statement(tokens[: at - bool(inline)], spaces, owner)
            words = "".join(tokens[at + 1 :]).partition("__attribute__")[0].split("::")
            if len(words) > _MAX_NESTING:
                raise _NotUnderstoodError
            for depth, word in enumerate(words):
                self._declare(word, Kind.NAMESPACE, [*spaces, *words[:depth]])
            self._by_value.update(filter(is_like_a_macro, words))
            inner = [*spaces, *(inline + word for word in words)]
            self._start_part(start)
            return "", self._inner(start, inner, None, nesting)
        if (key := _class_key(tokens)) is None:
            end = self._body(start)
            is_function = "(" in tokens and (
                "=" not in tokens[: tokens.index("(")] or "operator" in tokens
            )
            if is_function:
                self._function_bodies.append((start, end))
            else:
                self._braced = tokens_of(self.bodies[-1][:_LONGEST_INITIALISER])
            self._statement(tokens, spaces, owner, has_body=True)
            self._braced = None
            return "", end
        typedef = "typedef " if "typedef" in tokens[:key] else ""
        name = self._class(tokens, key, spaces, owner)
        if tokens[key] != "enum":
            end = self._inner(start, spaces, name, nesting)
            if owner is None and not typedef and _DECLARATOR.match(self.text, end):
                self.names.of(Use.OBJECT_TYPE).add(name)
            return f"{typedef}int ", end
        end = self._body(start)
        is_scoped = tokens[key + 1 : key + 2] in (["class"], ["struct"]) or owner is not None
        listed = read_statement(tokens_of(_MARKED_INCLUDE.sub(" ", self.bodies[-1])))
        self.pasted.append(self.bodies.pop())
        self.bodies += [*listed.initialisers, *sorted(listed.by_value | listed.local), "}"]
        if "(" in self.pasted[-1]:
            self.names.of(Use.MACRO_ARGUMENT).update(listed.by_value | listed.local)
        for value in listed.declared:
            self._declare(
                value, Kind.MEMBER if is_scoped else Kind.VALUE, [name] if is_scoped else spaces
            )
        return f"{typedef}int ", end

    def _class(self, tokens: list[str], at: int, spaces: list[str], owner: str | None) -> str:
        colon = tokens.index(":", at) if ":" in tokens[at:] else len(tokens)
        title = [token for token in tokens[at + 1 : colon] if token != "final"]
        own = title[: title.index("<")] if "<" in title else title
        name = next(filter(is_name, reversed(own)), "")
        template = self._template(tokens[:at], spaces, owner)
        bases = set(filter(is_name, tokens[colon:]))
        self.names.of(Use.BASE).update(bases if tokens[at] != "enum" else set())
        self._by_value.update(bases | set(filter(is_name, title)) - {name})
        if owner is not None:
            self._declare(name, Kind.MEMBER, [owner], _by_value(bases))
        elif "<" in title or "::" in own or name.startswith("std::"):
            self._by_value.add(name)
            sort = SPECIALISATION if "<" in title else None
            self._declare("", Kind.EXTENSION, spaces, _by_value(filter(is_name, title)), sort)
        elif name:
            is_plain = template is not None and tokens[at] != "enum" and "" not in spaces
            head = f"{template}{tokens[at]}" if is_plain else None
            self._declare(
                name,
                Kind.ENUM if tokens[at] == "enum" else Kind.CLASS,
                spaces,
                _by_value(bases),
                head,
            )
        return name

    def _template(self, tokens: list[str], spaces: list[str], owner: str | None) -> str | None:
        """Reads what precedes a class. Returns its template head, if that can be written again."""
        at = tokens.index("template") if "template" in tokens else len(tokens)
        self._statement([token for token in tokens[:at] if token != "typedef"], spaces, owner)
        if at == len(tokens):
            return ""
        self._template_parameters(tokens[at + 2 : -1])
        parameters = " ".join(tokens[at + 2 : after_angles(tokens, at + 1) - 1]).split(" , ")
        if not all(map(_PLAIN_PARAMETER.fullmatch, parameters)):
            return None
        return f"template <{', '.join(parameters).replace(' . . .', '...')}> "

    def _template_parameters(self, tokens: list[str]) -> None:
        defaults = tokens[tokens.index("=") :] if "=" in tokens else ()
        self._by_value.update(read_statement(["(", *tokens, ")"]).by_value)
        self._by_value.update(filter(is_name, defaults))

    def _statement(
        self, tokens: list[str], spaces: list[str], owner: str | None, *, has_body: bool = False
    ) -> None:
        tokens = tokens and self._without_macro_calls(tokens, owner, has_body)
        if tokens[:2] in (["friend", "class"], ["friend", "struct"]):
            self.names.of(Use.BY_POINTER).update(filter(is_name, tokens))
            return
        if not tokens:
            return
        self.words.update(tokens)
        if tokens[0] == "asm" or (tokens[0] == "template" and tokens[1:2] != ["<"]):
            # An explicit instantiation makes the static members of its class.
            self.names.effects.add((Effect.CALL, tokens[0]))
        if owner is None and len(tokens) == 1 and is_like_a_macro(tokens[0]):
            self.names.effects.add((Effect.MACRO_CALL, tokens[0]))
            return
        start = after_angles(tokens, 1) if tokens[:2] == ["template", "<"] else 0
        rest = tokens[start:]
        if rest[:1] in (["class"], ["struct"], ["union"]) and _is_forward(rest):
            head = self._template(tokens[:start], spaces, owner)
            self._by_value.update(filter(is_name, rest[1:-1]))
            if owner is None:
                self._declare(
                    rest[-1], Kind.FORWARD, spaces, (), head if head is None else head + rest[0]
                )
        elif rest[:2] == ["using", "namespace"]:
            self._declare(
                USING + "".join(rest[2:]).removeprefix("::"), Kind.USING_DIRECTIVE, spaces
            )
            self._by_value.update(filter(is_name, rest))
        elif rest[:1] in (["using"], ["namespace"]):
            name = rest[1] if "=" in rest else rest[-1]
            used = read_statement([*rest[rest.index("=") + 1 if "=" in rest else 1 :], "_"])
            self._declaration(
                used._replace(declared=[name.removeprefix("std::")]), Kind.ALIAS, spaces, owner
            )
        else:
            if start:
                self._template_parameters(tokens[2:start])
            self._plain_statement(rest, spaces, owner, has_body, tokens[:start])

    def _plain_statement(
        self,
        tokens: list[str],
        spaces: list[str],
        owner: str | None,
        has_body: bool,
        template_head: list[str],
    ) -> None:
        is_special = template_head == ["template", "<", ">"]
        is_operator = "operator" in tokens
        if is_operator:  # An operator's symbol would pass for a bracket or an initialiser.
            at = tokens.index("operator")
            end = tokens.index("(", at + 2) if "(" in tokens[at + 2 :] else at + 1
            converted_to = filter(is_name, tokens[at + 1 : end])
            tokens = [*converted_to, *tokens[:at], "operator_", *tokens[end:]]
        found = read_statement(tokens)
        if tokens[:1] == ["typedef"] and tokens[1:2] in (["struct"], ["union"]) and len(tokens) > 3:
            self._declare(tokens[2], Kind.FORWARD, spaces, (), tokens[1])
            self.names.of(Use.BY_POINTER).add(tokens[2])
            self._declaration(found, Kind.ALIAS, spaces, owner, uses=False)
            return
        is_defined_function = has_body and self._braced is None
        if not (is_operator or is_defined_function):
            self._note_object(tokens, found, owner, bool(template_head) and not is_special)
        if owner in found.declared:
            self.names.active_classes.add(owner)
        if has_body and found.is_function:
            self.names.of(Use.HANDLED).update(found.by_pointer)
            self._by_value.update(found.by_reference)
        if owner is None and not found.qualifiers:
            body = self.bodies[-1] if is_defined_function else ""
            note_linkage(self.names, tokens, found, body, is_hidden="" in spaces)
        if owner is None and (is_operator or is_special or found.qualifiers):
            self._by_value.update(filter(is_name, found.qualifiers))
            is_free = is_operator and not found.qualifiers
            sort = SPECIALISATION if is_special else OPERATOR if is_free else None
            specialised = found.declared if is_special and not found.qualifiers else ()
            mentioned = _by_value([*(name for name, _ in found.references), *specialised])
            self._declare("", Kind.EXTENSION, spaces, mentioned, sort)
            self._by_value.update(n for n in found.declared if n != "operator_")
            found = found._replace(declared=[])
        kind = (
            Kind.ALIAS
            if "typedef" in tokens
            else Kind.FUNCTION
            if found.is_function
            else Kind.VALUE
        )
        is_definition = has_body if found.is_function else _NO_VARIABLE.isdisjoint(tokens)
        is_visible = owner is None and "" not in spaces  # A nameless namespace hides its names.
        if is_visible and is_definition and _NOT_EMITTED.isdisjoint(tokens):
            self.names.emitted.update(found.declared)
            if not template_head and (found.is_function or {"const", "enum"}.isdisjoint(tokens)):
                self.names.emitted_once.update(found.declared)
        self._declaration(found, kind, spaces, owner)

    def _note_object(
        self, tokens: list[str], found: Statement, owner: str | None, is_template: bool
    ) -> None:
        is_static_member = "static" in tokens and "inline" in tokens and not found.is_function
        if owner is None or is_static_member:
            if not is_template:  # Only a unit that uses the object of a template has it.
                note_static_initialiser(self.names, tokens, self._braced, found)
        elif not (is_template or found.is_function) and has_call(
            [*found.initialisers, *(self._braced or ())]
        ):
            self.names.active_classes.add(owner)

    def _declaration(
        self,
        found: Statement,
        kind: Kind,
        spaces: list[str],
        owner: str | None,
        *,
        uses: bool = True,
    ) -> None:
        if uses:
            self._by_value |= found.by_value
            self._by_pointer.update(found.by_pointer, found.by_reference)
        self._local |= found.local
        if found.initialisers:
            self.bodies.append(" ".join(found.initialisers))
        references = found.references if found.declared else ()
        if len(found.declared) * len(references) > _MAX_REFERENCES:
            raise _NotUnderstoodError
        for name in found.declared:
            if owner is None:
                self._declare(name, kind, spaces, references)
                if kind != Kind.ALIAS:  # A definition must see the declaration that others see.
                    self._by_value.add(name)
            else:
                member = Kind.MEMBER_ALIAS if kind == Kind.ALIAS else Kind.MEMBER
                self._declare(name, member, [owner], references)
        if (
            owner and kind == Kind.VALUE and found.by_value
        ):  # Code that constructs the class constructs its members too.
            self._declare(owner, Kind.MEMBER, [owner], _by_value(found.by_value))

    def _without_macro_calls(
        self, tokens: list[str], owner: str | None, has_body: bool
    ) -> list[str]:
        """Drops the macro calls at the start of a statement, which need no semicolon."""
        start = 0
        while start < len(tokens) and is_name(name := tokens[start]) and name != owner:
            if tokens[start + 1 : start + 2] != ["("]:
                if not is_like_a_macro(name) or not re.search("NAMESPACE|_NS", name):
                    break
                if tokens[start + 1 : start + 2] == ["::"]:
                    break
                self._pass_namespace_macro(name)
                end = start + 1
            elif tokens[start + 2 : start + 3] == ["*"] or not (
                owner is None or is_like_a_macro(name) or not has_body
            ):
                break
            else:
                end = _after_parentheses(tokens, start + 1)
                if tokens[end : end + 1] in (["("], [":"], ["="]):
                    break
                if "NAMESPACE" in name:
                    self._pass_namespace_macro(name)
                if owner is None:
                    self.names.of(Use.MACRO_ARGUMENT).update(filter(is_name, tokens[start:end]))
                    # The second name in `API(int) size(void);` is that of a function.
                    if name not in BUILT_IN_CALLS and (not start or is_like_a_macro(name)):
                        self.names.effects.add((Effect.MACRO_CALL, name))
            self.bodies.append(" ".join(tokens[start:end]))
            start = end
        return tokens[start:] if start else tokens

    def _pass_namespace_macro(self, name: str) -> None:
        if re.search("BEGIN|OPEN|START", name):
            self._opened_by_macros += 1
        elif re.search("END|CLOSE", name) and self._opened_by_macros:
            self._opened_by_macros -= 1
        else:
            self.has_opaque_namespaces = True

    def _declare(
        self,
        name: str,
        kind: Kind,
        scope: list[str],
        references: tuple[Reference, ...] = (),
        head: str | None = None,
    ) -> None:
        if name or kind == Kind.EXTENSION:
            one = Declaration(name, kind, "::".join(scope), references, head)
            self.names.declarations.append(_without_head(one) if self._opened_by_macros else one)


def _is_forward(tokens: list[str]) -> bool:
    """Tells `class API Layer`, a forward declaration, from `struct stat info`, a variable."""
    return (
        len(tokens) > 1
        and all(map(is_name, tokens[1:]))
        and all(map(is_like_a_macro, tokens[1:-1]))
        and (len(tokens) == 2 or tokens[0] == "class")
    )


def _after_parentheses(tokens: list[str], start: int) -> int:
    depth = 0
    for position in range(start, len(tokens)):
        depth += (tokens[position] == "(") - (tokens[position] == ")")
        if depth == 0:
            return position + 1
    return len(tokens)


def _class_key(tokens: list[str]) -> int | None:
    """Where the keyword is, if these tokens open a class or an enumeration."""
    if _CLASS_KEYS.isdisjoint(tokens):
        return None
    position, key, has_bases = 0, None, ":" in tokens
    while position < len(tokens):
        token = tokens[position]
        if token == "<":
            position = after_angles(tokens, position)
        elif token == "(":
            before = tokens[position - 1]
            is_attribute = is_like_a_macro(before) or before in ("alignas", "decltype")
            opening, position = position, _after_parentheses(tokens, position)
            if key is not None and (not is_attribute or "*" in tokens[opening:position]):
                return None
        elif key is not None and (
            token in ("=", "*", "[") or (token in BUILTIN_TYPES and not has_bases)
        ):
            return None
        else:
            key = position if key is None and token in _CLASS_KEYS else key
            position += 1
    return key
