"""Writes which standard header declares which name: `make profile`.

    python -m scripts.standard_names NEW_GXX

Each header is preprocessed alone, by g++ and by NEW_GXX, which is g++ 15 or later. What it
brings is scanned file by file. A name belongs to the public header that declares it. For an
internal file, that is the header which its comment names, or else each public header that
includes it itself. The library's module `std` lists the names by the standard's headers, and
has the last word.
"""

import json
import re
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path
from typing import NamedTuple

from doxtrend.pipeline.advice.standard_names import SHIPPED
from doxtrend.pipeline.cpp.directives import directives_in
from doxtrend.pipeline.cpp.name_scanner import scan_names
from doxtrend.pipeline.cpp.names import MEMBER_KINDS, STD, Kind
from doxtrend.pipeline.cpp.words import (
    C_HEADERS,
    CPP,
    CPP_HEADERS,
    ISO_C_HEADERS,
    STANDARD_HEADERS,
    C,
)
from doxtrend.pipeline.ingest.source.compiler.running import Compiler
from doxtrend.pipeline.weights.profile import Scale, load_profile

_MARKER = re.compile(r'^# \d+ "(.*)"([ \d]*)$', re.MULTILINE)
_PUBLIC = re.compile(r".*/(?:include|c\+\+(?:/\d+)?|[\w]+-linux-gnu)/(.+)")
_HEADER_NAME = re.compile(r"@headername\{(.*?)\}")
_STD_SCOPE = re.compile(r"std(?:::(?:inline \w+|__cxx11|_V2))*(::ranges|::pmr)?(?:::inline \w+)*")
_SECTION = re.compile(r"^// (?:[\d.]+ )?<(\w+)>", re.MULTILINE)
_SPANNING = ("std::ranges", "std::pmr", "std::literals")  # No one header has all of these.
_PRIVATE = re.compile(r"__|_[A-Z][a-z]|_GLIBCXX|_BITS|_PSTL|_\w+_[HT]_*$|using ")
# g++ declares these elsewhere, or in several places of which a reader would expect one.
_BY_THE_STANDARD = {
    **dict.fromkeys(("std::size_t", "std::ptrdiff_t", "std::nullptr_t", "std::byte"), "cstddef"),
    **dict.fromkeys(("std::ignore", "std::tuple_element_t", "std::tuple_size_v"), "tuple"),
    "std::monostate": "variant",
    "std::to_string": "string",
    **dict.fromkeys(("std::declval", "std::move", "std::swap"), "utility"),
    "FILE": "stdio.h",
    "size_t": "stddef.h",
}


class _Found(NamedTuple):
    name: str
    kind: Kind
    owners: tuple[str, ...]
    mentions: tuple[str, ...]


def _public_name(path: str) -> str | None:
    match = _PUBLIC.fullmatch(path)
    return match[1] if match and match[1] in STANDARD_HEADERS else None


@cache
def _named_in_comment(path: str) -> tuple[str, ...]:
    match = _HEADER_NAME.search(Path(path).read_text(errors="replace")) if path[0] == "/" else None
    return (
        tuple(n for n in re.findall(r"[\w.]+", match[1]) if n in STANDARD_HEADERS) if match else ()
    )


def _declared_by(job: tuple[str, str, str, str]) -> set[_Found]:
    command, language, standard, header = job
    compiler = Compiler.of(command, [standard, "-D_GNU_SOURCE"])
    output = compiler.preprocess(f"#include <{header}>\n", language, "-dD")
    if output.has_errors:
        return set()
    parts = _MARKER.split(output.text.decode())
    stack: list[str] = []
    pieces = []
    for path, flags, text in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        stack = stack[:-1] if "2" in flags else stack
        stack = [*stack, path] if "1" in flags else [*stack[:-1], path]
        nearest = next(filter(None, map(_public_name, reversed(stack))), None)
        if nearest:
            owners = () if _public_name(path) else _named_in_comment(path)
            pieces.append((path, owners or (nearest,), text))
    texts: dict[tuple[str, tuple[str, ...]], str] = defaultdict(str)
    for path, owners, text in pieces:
        texts[path, owners] += text
    return {found for (_, owners), text in texts.items() for found in _scanned(text, owners)}


@cache
def _scanned(text: str, owners: tuple[str, ...]) -> list[_Found]:
    code = f"\n{text}".encode()
    names = scan_names(code, [d for d in directives_in(code) if d.name == "define"])
    found = []
    for declared in names.declarations if names else ():
        is_std = _STD_SCOPE.fullmatch(declared.scope)
        if declared.kind not in (*MEMBER_KINDS, Kind.EXTENSION) and (is_std or not declared.scope):
            name = f"std{is_std[1] or ''}::{declared.name}" if is_std else declared.name
            if not _PRIVATE.match(declared.name) and name not in ("std", *_SPANNING):
                found.append(_Found(name, declared.kind, owners, tuple(declared.mentioned)))
    return found


def _owners(name: str, every: dict[str, set[_Found]]) -> set[str]:
    """Of its definition. std::ostream is an alias in <iosfwd> of a class in <ostream>."""
    found = every[name]
    if name in _BY_THE_STANDARD:
        return {_BY_THE_STANDARD[name]}
    if name.removeprefix(STD) in CPP_HEADERS and name.startswith(STD):
        return {name.removeprefix(STD)}
    aliased = {
        STD + m for f in found if f.kind == Kind.ALIAS for m in f.mentions if m.startswith("basic_")
    }
    found = found.union(*(every.get(other, ()) for other in aliased))
    is_both = {Kind.CLASS, Kind.FUNCTION} <= {f.kind for f in found} and not name.startswith(
        STD
    )  # As stat is.
    for kinds in (
        {Kind.FUNCTION if is_both else Kind.CLASS},
        {f.kind for f in found} - {Kind.FORWARD},
        {Kind.FORWARD},
    ):
        if owners := {owner for f in found if f.kind in kinds for owner in f.owners}:
            return owners
    return set()


def _by_the_module(compiler: str) -> dict[str, set[str]]:
    """The headers of each name, as the source of the module `std` has them."""
    line = [compiler, "-x", "c++", "-M", "-include", "bits/stl_pair.h", "/dev/null"]
    pair = re.findall(r"\S+/stl_pair.h", subprocess.check_output(line, text=True))[0]
    parts = _SECTION.split(Path(pair).with_name("std.cc").read_text())
    found = defaultdict(set)
    for header, text in zip(parts[1::2], parts[2::2], strict=True):
        if header in CPP_HEADERS and header != "iosfwd" and f"{header[1:]}.h" not in C_HEADERS:
            for name in re.findall(r"using (std::(?:ranges::|pmr::)?\w+);", text):
                found[name].add(header)
    return found


def main() -> None:
    newer = sys.argv[1]
    jobs = [("g++", C, "-std=gnu17", header) for header in sorted(C_HEADERS)]
    builds = [("g++", 11), ("g++", 17), ("g++", 23), (newer, 17), (newer, 23)]
    jobs += [
        (compiler, CPP, f"-std=gnu++{year}", header)
        for compiler, year in builds
        for header in sorted(STANDARD_HEADERS)
        if compiler == "g++" or header in CPP_HEADERS
    ]
    with ProcessPoolExecutor() as pool:
        results = list(pool.map(_declared_by, jobs, chunksize=16))
    every: dict[str, set[_Found]] = defaultdict(set)
    bringers: dict[str, set[str]] = defaultdict(set)
    for job, found in zip(jobs, results, strict=True):
        # The newer compiler may have another C library, whose names are not wanted.
        for one in (one for one in found if job[0] == "g++" or one.name.startswith(STD)):
            every[one.name].add(one)
    owners = {name: _owners(name, every) for name in list(every)}
    for name, standard_headers in _by_the_module(newer).items():
        if name not in _BY_THE_STANDARD and standard_headers.isdisjoint(owners.get(name, ())):
            owners[name] = standard_headers
            every[name] |= set()
    # A header brings a name for sure only if it does so under each standard that has the name.
    brought: dict[tuple[str, str, str], dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    perhaps: dict[str, set[str]] = defaultdict(set)
    for (compiler, language, standard, header), found in zip(jobs, results, strict=True):
        present = {owner for one in found for owner in one.owners}
        for one in (one for one in found if one.name in owners):
            perhaps[one.name].add(header)
            is_whole = one.kind != Kind.FORWARD and (
                one.kind != Kind.ALIAS or owners[one.name] & present
            )
            if is_whole:
                brought[compiler, language, standard][one.name].add(header)
    tried = {key: {job[3] for job in jobs if job[:3] == key} for key in brought}
    for name in owners:
        sets = [(tried[key], names[name]) for key, names in brought.items() if name in names]
        unsure = {header for of_the_build, headers in sets for header in of_the_build - headers}
        bringers[name] = perhaps[name] - unsure
    headers = sorted(STANDARD_HEADERS)
    weights = Scale(load_profile(None), CPP, headers).weigh([1 << n for n in range(len(headers))])
    order = {
        h: (h not in ISO_C_HEADERS | CPP_HEADERS, int(w))
        for h, w in zip(headers, weights, strict=True)
    }

    def bits(names: set[str]) -> str:
        return f"{sum(1 << headers.index(name) for name in names):x}"

    groups = defaultdict(list)
    for name, found in sorted(every.items()):
        kinds = {one.kind for one in found}
        role = (
            "function"
            if Kind.FUNCTION in kinds
            and not kinds & {Kind.CLASS, Kind.FORWARD, Kind.MACRO, Kind.NAMESPACE}
            else "other"
        )
        role = (
            "stream"
            if any(one.owners == ("iosfwd",) for one in found) and "iosfwd" not in owners[name]
            else role
        )
        best_first = " ".join(sorted(owners[name], key=lambda header: (order[header], header)))
        groups[role, best_first, bits(bringers[name]), bits(perhaps[name])].append(name)
    lines = [json.dumps([*key, " ".join(names)]) for key, names in groups.items()]
    SHIPPED.write_text(
        f'{{"headers": {json.dumps(" ".join(headers))},\n"groups": [\n'
        + ",\n".join(lines)
        + "\n]}\n"
    )


if __name__ == "__main__":
    main()
