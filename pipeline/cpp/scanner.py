"""Finding the names in a file, in every branch of its conditions and without its includes.

Only namespaces and classes are parsed. The bodies of functions are searched as plain text.
"""

import re

from doxtrend.pipeline.cpp.directives import Directive, guard_macro
from doxtrend.pipeline.cpp.lexing import DIRECTIVE
from doxtrend.pipeline.cpp.names import (
    ALIAS,
    BUILTIN_TYPES,
    CLASS,
    EXTENSION,
    FORWARD,
    FUNCTION,
    KEYWORDS,
    MACRO,
    MEMBER,
    NAMESPACE,
    USING,
    VALUE,
    Declaration,
    Names,
    is_feature_macro,
    is_like_a_macro,
)
from doxtrend.pipeline.cpp.statements import (
    Statement,
    after_angles,
    is_name,
    may_run_code,
    read_statement,
    tokens_of,
)

_INCLUDE = "\x01"  # Stands where an include was, with its number and a \x02.
_MARKED_INCLUDE = re.compile(r"\x01(\d+)\x02")
_LITERAL = re.compile(r'"(?:[^"\\\n]|\\.)*"\w*|\'(?<![0-9a-fA-F]\')(?:[^\'\\\n]|\\.){1,10}\'')
# Several start with a letter and look behind it, since a leading \b makes a search far slower.
_PREFIX = re.compile(r'[uULR](?<!\w.)(?:(?<=u)8)?(?:(?<!R)R)?(?="")')
_STD = re.compile(r"std(?<!\wstd)\s*::\s*")
_GLOBAL_STD = re.compile(r"::std::(?<![\w>]::std::)")
_NOISE = re.compile(
    r"\[\[.*?\]\]|p(?<!\wp)(?:ublic|rotected|rivate)\s*(?:slots\s*|Q_SLOTS\s*)?:(?!:)"
)
_STRUCTURE, _BRACE = re.compile("[{};]"), re.compile("[{}]")
_NAME = r"(?:std::)?[^\W\d]\w*"
_WORD = re.compile(rf"(\.\s*|->\s*)?(?<!\w)({_NAME})(?=(\s*\()?)")
_ROUGH_WORD = re.compile(r"(?:\. ?|-> ?|)(?:std::|)\w+(?: ?\(|)")  # Far quicker than _WORD.
_LOCAL = re.compile(r"[ *&](?:(?<=[\w>*&].)|(?<=[\w>*&] .))(\w++) ?[=;,)\[:]")
_USING = re.compile(r"using(?<!\wusing) namespace (?:::)?([\w:]+)")
_DEFINE = re.compile(r"(\w+)(\([^)]*\))?(.*)", re.DOTALL)
_PLAIN_PARAMETER = re.compile(r"(?:typename|class|bool|int|unsigned|char)(?: \. \. \.)?(?: \w+)?")
_CLASS_KEYS = ("class", "struct", "union", "enum")
_IMPLIED = {r"typeid(?<!\wtypeid)\b": "std::type_info", r"new(?<!\wnew) ?\(": "std::nothrow"}
_NOT_EMITTED = frozenset(("inline", "__inline", "__inline__", "static", "constexpr"))
_NO_VARIABLE = frozenset(("extern", "typedef"))
_MAX_NESTING = 100


class _UnbalancedError(Exception):
    pass


def scan_names(code: bytes, directives: list[Directive]) -> Names | None:
    """`code` is without comments. None if it is not C or C++ at all."""
    included = [d.rest.strip('<>" ') for d in directives if d.name in ("include", "import")]
    text, _ = _text(code, first_branches_only=False)
    if _MARKED_INCLUDE.sub("", text).strip() and not re.search("[;{(,]", text):
        return None
    names = _parsed(text, "", included)
    # Two branches may each open a brace, which only one then closes.
    names = names or _parsed(*_text(code, first_branches_only=True), included)
    if names is None:
        names = Names(is_understood=False)
        _add_bodies(names, text)
    _add_directives(names, directives)
    return names


def _text(code: bytes, *, first_branches_only: bool) -> tuple[str, str]:
    """The code without directives and literals, and what was left out of it."""
    parts = DIRECTIVE.split(code)
    kept = [parts[0]]
    left_out: list[bytes] = []
    is_later_branch: list[bool] = []
    includes = 0
    for name, piece in zip(parts[1::3], parts[3::3], strict=True):
        if name.startswith(b"if"):
            is_later_branch.append(False)
        elif name.startswith(b"el") and is_later_branch:
            is_later_branch[-1] = first_branches_only
        elif name == b"endif" and is_later_branch:
            is_later_branch.pop()
        elif name in (b"include", b"import"):
            kept.append(f" {_INCLUDE}{includes}\x02 ".encode())
            includes += 1
        (left_out if any(is_later_branch) else kept).append(piece)
    return _plain(b"\n".join(kept).decode(errors="replace")), _plain(
        b"\n".join(left_out).decode(errors="replace")
    )


def _plain(text: str) -> str:
    text = _PREFIX.sub("", _LITERAL.sub('""', text))
    return _NOISE.sub(" ", _GLOBAL_STD.sub("std::", _STD.sub("std::", text)))


def _parsed(text: str, left_out: str, included: list[str]) -> Names | None:
    parser = _Parser(text)
    try:
        if parser.scope(0, [], None, 0) is not None:
            return None
    except _UnbalancedError:
        return None
    bodies = "\n".join([*parser.bodies, left_out])
    names = parser.names
    names.pasted = {
        included[int(n)] for n in _MARKED_INCLUDE.findall(bodies + "".join(parser.pasted))
    }
    local = set(names.local)
    _add_bodies(names, bodies)
    # A name that the parser made nothing of is a use.
    unplaced = parser.words.difference(
        names.by_value, names.by_pointer, names.in_bodies, names.accessed, local
    ) - {declared.name.rstrip("=") for declared in names.declarations}
    names.by_value.update(filter(is_name, unplaced))
    names.declarations = list(dict.fromkeys(names.declarations))
    if parser.has_opaque_namespaces:
        names.declarations = [declared._replace(head=None) for declared in names.declarations]
    return names


def _add_bodies(names: Names, text: str) -> None:
    text = " ".join(text.split())  # Indentation would take a third of each search.
    distinct = ";".join(set(_ROUGH_WORD.findall(text)))
    for access, word, call in _WORD.findall(distinct):
        if word == "delete" or (access and word not in KEYWORDS):
            names.accessed.add(word)
        elif word not in KEYWORDS:
            names.in_bodies.add(word)
            if call:
                names.called.add(word)
    names.local.update(_LOCAL.findall(text))
    names.local &= names.in_bodies
    names.in_bodies.update(USING + name for name in _USING.findall(text))
    names.in_bodies.update(name for sign, name in _IMPLIED.items() if re.search(sign, text))


def _add_directives(names: Names, directives: list[Directive]) -> None:
    guard = guard_macro(directives)
    if guard and is_feature_macro(guard):  # A file that only sets one looks like a guard.
        guard = None
    for _, name, rest in directives:
        if name == "include":
            names.tested_early = names.tested - {guard or ""}
        if name == "define" and (parts := _DEFINE.match(rest)) and parts[1] != guard:
            words = {f".{w}" if dot else w for dot, w, _ in _WORD.findall(_plain(parts[3]))}
            words -= KEYWORDS.union(tokens_of(parts[2] or ""))
            names.declarations.append(Declaration(parts[1], MACRO, "", tuple(sorted(words))))
        elif (
            name.startswith(("if", "elif"))
            or name == "undef"
            or (name == "include" and rest.isidentifier())
        ):
            names.tested.update(filter(is_name, tokens_of(re.sub(r'<[\w./]+>|"[^"]*"', "", rest))))
    names.tested.discard(guard or "")


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.names = Names()
        self.bodies: list[str] = []
        self.pasted: list[str] = []
        self.words: set[str] = set()  # Of every statement.
        self.has_opaque_namespaces = False  # A macro opens them.

    def scope(self, start: int, spaces: list[str], owner: str | None, nesting: int) -> int | None:
        """Returns the position after the closing brace, or None at the end of the text."""
        if nesting > _MAX_NESTING:
            raise _UnbalancedError
        head = ""
        while found := _STRUCTURE.search(self.text, start):
            head, start = head + self.text[start : found.start()], found.end()
            if owner is not None or spaces:
                self.pasted.append(head)
            head = _MARKED_INCLUDE.sub(" ", head)
            is_in_parentheses = head.count("(") > head.count(")")
            if found[0] == "{" and is_in_parentheses:
                start = self._body(start)
            elif found[0] == "{":
                head, start = self._block(tokens_of(head), start, spaces, owner, nesting)
            elif found[0] == "}" or not is_in_parentheses:
                self._statement(tokens_of(head), spaces, owner)
                head = ""
                if found[0] == "}":
                    return start
        self._statement(
            tokens_of(_MARKED_INCLUDE.sub(" ", head + self.text[start:])), spaces, owner
        )
        return None

    def _inner(self, start: int, spaces: list[str], owner: str | None, nesting: int) -> int:
        if (end := self.scope(start, spaces, owner, nesting + 1)) is None:
            raise _UnbalancedError
        return end

    def _body(self, start: int) -> int:
        depth = 1
        for brace in _BRACE.finditer(self.text, start):
            depth += 1 if brace[0] == "{" else -1
            if depth == 0:
                self.bodies.append(self.text[start : brace.start()])
                return brace.end()
        raise _UnbalancedError

    def _block(
        self, tokens: list[str], start: int, spaces: list[str], owner: str | None, nesting: int
    ) -> tuple[str, int]:
        """Returns the start of the statement that goes on after the block, and the block's end."""
        if tokens[-3:] == ["extern", '"', '"']:
            self._statement(tokens[:-3], spaces, owner)
            return "", self._inner(start, spaces, owner, nesting)
        if "namespace" in tokens:
            at = tokens.index("namespace")
            inline = "inline " * (tokens[at - 1 : at] == ["inline"])
            self._statement(tokens[: at - bool(inline)], spaces, owner)
            words = "".join(tokens[at + 1 :]).partition("__attribute__")[0].split("::")
            for depth, word in enumerate(words):
                self._declare(word, NAMESPACE, [*spaces, *words[:depth]])
            self.names.by_value.update(filter(is_like_a_macro, words))
            inner = [*spaces, *(inline + word for word in words)]
            return "", self._inner(start, inner, None, nesting)
        if (key := _class_key(tokens)) is None:
            self._statement(tokens, spaces, owner, has_body=True)
            return "", self._body(start)
        typedef = "typedef " * ("typedef" in tokens[:key])
        name = self._class(tokens, key, spaces, owner)
        if tokens[key] != "enum":
            return f"{typedef}int ", self._inner(start, spaces, name, nesting)
        end = self._body(start)
        is_scoped = tokens[key + 1 : key + 2] in (["class"], ["struct"]) or owner is not None
        listed = read_statement(tokens_of(_MARKED_INCLUDE.sub(" ", self.bodies[-1])))
        self.pasted.append(self.bodies.pop())
        self.bodies += [*listed.initialisers, *listed.by_value, *listed.local]
        if "(" in self.pasted[-1]:
            self.names.stems |= listed.by_value | listed.local
        for value in listed.declared:
            self._declare(value, MEMBER if is_scoped else VALUE, [name] if is_scoped else spaces)
        return f"{typedef}int ", end

    def _class(self, tokens: list[str], at: int, spaces: list[str], owner: str | None) -> str:
        colon = tokens.index(":", at) if ":" in tokens[at:] else len(tokens)
        title = [token for token in tokens[at + 1 : colon] if token != "final"]
        own = title[: title.index("<")] if "<" in title else title
        name = next(filter(is_name, reversed(own)), "")
        template = self._template(tokens[:at], spaces, owner)
        bases = set(filter(is_name, tokens[colon:]))
        self.names.bases |= bases if tokens[at] != "enum" else set()
        self.names.by_value |= bases | set(filter(is_name, title)) - {name}
        if owner is not None:
            self._declare(name, MEMBER, [owner], sorted(bases))
        elif "<" in title or "::" in own or name.startswith("std::"):
            self.names.by_value.add(name)
            self._declare("", EXTENSION, spaces, sorted(set(filter(is_name, title))))
        elif name:
            is_plain = template is not None and tokens[at] != "enum" and "" not in spaces
            head = f"{template}{tokens[at]}" if is_plain else None
            self._declare(
                name, VALUE if tokens[at] == "enum" else CLASS, spaces, sorted(bases), head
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
        self.names.by_value.update(read_statement(["(", *tokens, ")"]).by_value)
        self.names.by_value.update(filter(is_name, defaults))

    def _statement(
        self, tokens: list[str], spaces: list[str], owner: str | None, *, has_body: bool = False
    ) -> None:
        tokens = self._without_macro_calls(tokens, owner, has_body)
        if tokens[:2] in (["friend", "class"], ["friend", "struct"]):
            self.names.by_pointer.update(filter(is_name, tokens))
            return
        if not tokens:
            return
        self.words.update(tokens)
        start = after_angles(tokens, 1) if tokens[:2] == ["template", "<"] else 0
        rest = tokens[start:]
        if rest[:1] in (["class"], ["struct"], ["union"]) and _is_forward(rest):
            head = self._template(tokens[:start], spaces, owner)
            self.names.by_value.update(filter(is_name, rest[1:-1]))
            if owner is None:
                self._declare(
                    rest[-1], FORWARD, spaces, (), head if head is None else head + rest[0]
                )
        elif rest[:2] == ["using", "namespace"]:
            self._declare(USING + "".join(rest[2:]).removeprefix("::"), VALUE, spaces)
            self.names.by_value.update(filter(is_name, rest))
        elif rest[:1] in (["using"], ["namespace"]):
            name = rest[1] if "=" in rest else rest[-1]
            used = read_statement([*rest[rest.index("=") + 1 if "=" in rest else 1 :], "_"])
            self._declaration(
                used._replace(declared=[name.removeprefix("std::")]), ALIAS, spaces, owner
            )
        else:
            self._template_parameters(tokens[2:start])
            self._plain_statement(
                rest, spaces, owner, has_body, tokens[:3] == ["template", "<", ">"]
            )

    def _plain_statement(
        self,
        tokens: list[str],
        spaces: list[str],
        owner: str | None,
        has_body: bool,
        is_special: bool,
    ) -> None:
        is_operator = "operator" in tokens
        if is_operator:  # Its symbol would be taken for a bracket or an initialiser.
            at = tokens.index("operator")
            end = tokens.index("(", at + 2) if "(" in tokens[at + 2 :] else at + 1
            tokens = [
                *tokens[:at],
                *filter(is_name, tokens[at + 1 : end]),
                "operator_",
                *tokens[end:],
            ]
        found = read_statement(tokens)
        if tokens[:1] == ["typedef"] and tokens[1:2] in (["struct"], ["union"]) and len(tokens) > 3:
            self._declare(tokens[2], FORWARD, spaces, (), tokens[1])
            self.names.by_pointer.add(tokens[2])
            self._declaration(found, ALIAS, spaces, owner, uses=False)
            return
        if has_body and found.is_function:
            self.names.handled |= found.by_pointer
            self.names.by_value |= found.by_reference
        if owner is None and (is_operator or is_special or found.qualifiers):
            self.names.by_value.update(filter(is_name, found.qualifiers))
            self._declare("", EXTENSION, spaces, [m.rstrip("*") for m in found.mentions])
            self.names.by_value.update(n for n in found.declared if n != "operator_")
            found = found._replace(declared=[])
        kind = ALIAS if "typedef" in tokens else FUNCTION if found.is_function else VALUE
        is_definition = has_body if found.is_function else _NO_VARIABLE.isdisjoint(tokens)
        if owner is None and is_definition and _NOT_EMITTED.isdisjoint(tokens):
            self.names.emitted.update(found.declared)
        if owner is None and may_run_code(tokens, found):
            self.names.starts.update(found.declared)
        self._declaration(found, kind, spaces, owner)

    def _declaration(
        self,
        found: Statement,
        kind: str,
        spaces: list[str],
        owner: str | None,
        *,
        uses: bool = True,
    ) -> None:
        names = self.names
        if uses:
            names.by_value |= found.by_value
            names.by_pointer |= found.by_pointer | found.by_reference
        names.local |= found.local
        self.bodies.append(" ".join(found.initialisers))
        for name in found.declared:
            if owner is None:
                self._declare(name, kind, spaces, found.mentions)
                if kind != ALIAS:  # A definition must see the declaration that others see.
                    names.by_value.add(name)
            else:
                self._declare(
                    name, ALIAS if kind == ALIAS else MEMBER, [owner], found.mentions, "member"
                )
        if owner and kind == VALUE and found.by_value:  # Who makes the class makes its members.
            self._declare(owner, MEMBER, [owner], sorted(found.by_value))

    def _without_macro_calls(
        self, tokens: list[str], owner: str | None, has_body: bool
    ) -> list[str]:
        """A macro at the start of a statement needs no semicolon, and may declare anything."""
        while tokens and is_name(tokens[0]) and tokens[0] != owner:
            if tokens[1:2] != ["("]:
                if not is_like_a_macro(tokens[0]) or not re.search("NAMESPACE|_NS", tokens[0]):
                    break
                self.has_opaque_namespaces, end = True, 1
            elif tokens[2:3] == ["*"] or not (
                owner is None or is_like_a_macro(tokens[0]) or not has_body
            ):
                break
            else:
                end = _after_parentheses(tokens, 1)
                if tokens[end : end + 1] in (["("], [":"], ["="]):
                    break
                self.has_opaque_namespaces |= "NAMESPACE" in tokens[0]
                self.names.stems.update(filter(is_name, tokens[:end]) if owner is None else ())
                if owner is None and "REGISTER" in tokens[0]:
                    self.names.starts.add(tokens[0])
            self.bodies.append(" ".join(tokens[:end]))
            tokens = tokens[end:]
        return tokens

    def _declare(
        self,
        name: str,
        kind: str,
        scope: list[str],
        mentions: "list[str] | tuple[str, ...]" = (),
        head: str | None = None,
    ) -> None:
        if name or kind == EXTENSION:
            is_member_alias = head == "member" and kind == ALIAS
            kind, name = (MEMBER, f"{name}=") if is_member_alias else (kind, name)
            head = None if head == "member" else head
            self.names.declarations.append(
                Declaration(name, kind, "::".join(scope), tuple(mentions), head)
            )


def _is_forward(tokens: list[str]) -> bool:
    """`struct stat info` declares a variable, and `class API Layer` a class."""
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
    position, key = 0, None
    while position < len(tokens):
        token = tokens[position]
        if token == "<":
            position = after_angles(tokens, position)
        elif token == "(":
            before = tokens[position - 1]
            is_attribute = is_like_a_macro(before) or before in ("alignas", "decltype")
            position = _after_parentheses(tokens, position)
            if key is not None and (not is_attribute or ("*" in tokens[key:position])):
                return None
        elif key is not None and (
            token in ("=", "*", "[") or (token in BUILTIN_TYPES and ":" not in tokens)
        ):
            return None
        else:
            key = position if key is None and token in _CLASS_KEYS else key
            position += 1
    return key
