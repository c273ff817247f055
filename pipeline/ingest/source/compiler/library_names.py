"""The stored tables that tell advice what the files of libraries declare."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import reduce

import polars as pl

from doxtrend.pipeline.cpp.directives import directives_in
from doxtrend.pipeline.cpp.effects import ACTIVE_ATTRIBUTES, unknown_attributes
from doxtrend.pipeline.cpp.lexing import as_utf_8, without_comments
from doxtrend.pipeline.cpp.name_scanner import scan_names
from doxtrend.pipeline.cpp.names import Effect, Kind, Names, Use
from doxtrend.pipeline.cpp.preprocessor.tokens import Definition
from doxtrend.pipeline.cpp.scan_cache import SavedValues
from doxtrend.pipeline.cpp.stored_names import names_to_json
from doxtrend.pipeline.cpp.words import STANDARD_HEADERS
from doxtrend.pipeline.ingest.source.compiler.catalogue import Catalogue
from doxtrend.pipeline.ingest.source.compiler.libraries import members_of
from doxtrend.pipeline.ingest.source.compiler.transcript import Entry
from doxtrend.pipeline.model.limits import MAX_BYTES_FOR_NAMES
from doxtrend.pipeline.model.release import table_of
from doxtrend.pipeline.system.code_versions import version_of

_WORD = re.compile(r"[A-Za-z_]\w*")
_PRAGMA = re.compile(rb"\n#pragma (?!pack).*")  # Only this one changes the code after the header.
# The scanner would take these for functions. Their parentheses nest up to four deep.
_DECORATION = re.compile(
    rb"\b(?:__attribute__|__declspec|__asm__(?= \(\"\"))\s*%s|\b__extension__\b"
    % reduce(lambda inner, _: rb"\((?:[^()]|%s)*+\)" % inner, range(3), rb"\([^()]*\)")
)
_DECLARED_INLINE = re.compile(rb"inline\s[^;{}()]*?(\w+)\s*\([^;{}]*+;")
_KEPT_USES = (Use.OBJECT_TYPE, Use.INITIALISER)


def library_tables(
    catalogues: Sequence[Catalogue], own_names: Iterable[str], saved: SavedValues
) -> dict[str, pl.DataFrame]:
    """Makes the tables of library names. Only the macros that occur in `own_names` are kept."""
    owners: dict[str, Catalogue] = {}
    for catalogue in catalogues:
        owners |= {file: catalogue for file in catalogue.files if file not in owners}
    if not owners:
        return {}
    numbers = {file: number for number, file in enumerate(owners)}
    entries = {file: _entries_of(file, one) for file, one in owners.items()}
    macros = _macros_behind(set(_WORD.findall(" ".join(own_names))), entries)
    includes: dict[str, set[int]] = defaultdict(set)
    standard: dict[str, set[str]] = defaultdict(set)
    for catalogue in catalogues:
        tops = {file: n for n, file in catalogue.externals.items() if n in STANDARD_HEADERS}
        for file in catalogue.files:
            below = set(catalogue.included_by(file))
            includes[file].update(numbers[one] for one in below if one in numbers)
            standard[file].update(tops[one] for one in below if one in tops)
    files = [
        (
            catalogue.spelling_of(file) or file.rpartition("/")[2],
            sorted(includes[file]),
            sorted(standard[file]),
            _names_of_code(b"".join(p for entry in entries[file] for p in entry.pieces), saved),
            _names_of_macros(macros[file]) if file in macros else None,
        )
        for file, catalogue in owners.items()
    ]
    headers: dict[str, tuple[int, list[int]]] = {}
    for catalogue in catalogues:
        for name, file in (catalogue.public_headers | catalogue.externals).items():
            if name not in STANDARD_HEADERS and file in numbers:
                tested = numbers.keys() & catalogue.tested_files.get(name, ())
                headers.setdefault(name, (numbers[file], sorted(numbers[f] for f in tested)))
    return {
        "library_files": table_of("library_files", files),
        "library_headers": table_of(
            "library_headers", [(n, *x) for n, x in sorted(headers.items())]
        ),
    }


def _entries_of(file: str, catalogue: Catalogue) -> list[Entry]:
    libraries = catalogue.libraries
    return [libraries.entries[number] for number in members_of(libraries.files[file])]


def _macros_behind(
    words: set[str], entries: dict[str, list[Entry]]
) -> dict[str, list[tuple[str, Definition]]]:
    """For each file, its macros among these words and among the words that those expand to."""
    definitions: dict[str, dict[str, Definition]] = defaultdict(dict)
    for file, own in entries.items():
        for name, text in (macro for entry in own for macro in entry.macros.items()):
            if text is not None:
                definitions[name][file] = text
    found = defaultdict(list)
    pending = sorted(words & definitions.keys())
    while pending:
        name = pending.pop()
        for file, text in definitions.pop(name, {}).items():
            found[file].append((name, text))
            pending += (word for word in _WORD.findall(text) if word in definitions)
    return found


def _names_of_macros(macros: list[tuple[str, Definition]]) -> str:
    text = "".join(f"#define {name}{definition}\n" for name, definition in sorted(macros))
    names = _scanned(text.encode())
    names.events, names.parts = [], []
    return names_to_json(names)


def _names_of_code(code: bytes, saved: SavedValues) -> str:
    """Scans a library file's preprocessed code, and keeps only what it declares."""
    key = hashlib.sha256(version_of(__name__).encode() + code).digest()
    if (value := saved.get(key)) is not None:
        return value.decode()
    plain = _DECORATION.sub(b" ", _PRAGMA.sub(b"", code))
    whole = _scanned(plain)
    attributes = unknown_attributes(code.decode(errors="replace"))
    names = Names(
        whole.declarations,
        emitted=whole.emitted_once,
        inlined={name.decode() for name in _DECLARED_INLINE.findall(plain)},
        internal=whole.internal,
        own_state=whole.own_state,
        effects=whole.effects
        | {(Effect.ATTRIBUTE, n) for n in attributes if n.strip("_") in ACTIVE_ATTRIBUTES},
        active_classes=whole.active_classes,
        is_understood=whole.is_understood,
    )
    names.references.update({use: whole.of(use) for use in _KEPT_USES})
    if any(one.kind == Kind.EXTENSION and one.head is None for one in whole.declarations):
        # The names of the members that it defines for the classes of others are among these.
        names.references[Use.BY_VALUE] = whole.of(Use.BY_VALUE)
    text = names_to_json(names)
    saved.put(key, text.encode())
    return text


def _scanned(text: bytes) -> Names:
    if len(text) > MAX_BYTES_FOR_NAMES:
        return Names(is_understood=False)
    code = without_comments(as_utf_8(text))
    return scan_names(code, directives_in(code)) or Names()
