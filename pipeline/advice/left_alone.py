"""The includes that no cut may touch, whatever the names say."""

import re
from collections import Counter
from functools import cached_property

from doxtrend.pipeline.advice.project import Include, Project
from doxtrend.pipeline.cpp.names import Kind, Use, is_feature_macro
from doxtrend.pipeline.cpp.standard_headers import C_HEADERS
from doxtrend.pipeline.model.languages import (
    TEXTUAL_SUFFIXES,
    is_c_family,
    is_own_header,
    is_source,
    stem,
    suffix,
)

NEEDED, UNKNOWN = "needed", "unknown"

_PRECOMPILED = re.compile(r"stdafx|pch|precomp\w*|\w+_pch", re.IGNORECASE)
# The language itself asks for these, with no name in the code.
_FOR_THE_LANGUAGE = {"initializer_list", "compare", "coroutine", "version", "ciso646", "iso646.h"}


class LeftAlone:
    def __init__(self, project: Project) -> None:
        self._project = project

    def verdict(self, include: Include) -> tuple[str, str] | None:
        """A verdict and its reason, or None if the names are to decide."""
        project, (includer, included) = self._project, include[:2]
        own, other = project.labels[includer], project.labels[included]
        if includer in project.names and include.line is None:
            return UNKNOWN, f"no line of {project.shown(includer)} has it"
        if includer not in project.names:
            return UNKNOWN, f"{project.shown(includer)} has no listing of its code"
        if include.pragma:
            return NEEDED, f"an IWYU pragma says {include.pragma}"
        if included < project.files and is_own_header(own, other):
            return NEEDED, "it is the source's own header"
        if include.is_conditional:
            return UNKNOWN, "it is under an #if, and so for some builds only"
        if self.is_umbrella(includer):
            return NEEDED, f"{project.shown(includer)} is an umbrella header"
        if include.spelled in project.names[includer].pasted or self.is_textual(included):
            return NEEDED, "its text is pasted in"
        if self.is_textual(includer) and not is_source(own):
            return UNKNOWN, f"{project.shown(includer)} is pasted into other files"
        if included in project.foreign:
            return UNKNOWN, f"the names of {project.shown(included)} are not known"
        if included >= project.files:
            return self._of_standard_header(include)
        return self._of_header(included) or self._of_implementation(includer, included)

    def is_umbrella(self, file: int) -> bool:
        """It declares nothing, and is there for what it includes."""
        names = self._project.names.get(file)
        is_header = not is_source(self._project.labels[file])
        kinds = {d.kind for d in names.declarations} if names else set()
        has_code = bool(names and (names.of(Use.MACRO_ARGUMENT) or not names.is_understood))
        uses_them = (
            Kind.MACRO in kinds and any(d.references for d in names.declarations)
            if names
            else False
        )
        return (
            is_header
            and not has_code
            and not uses_them
            and kinds <= {Kind.MACRO, Kind.NAMESPACE, Kind.FORWARD}
        )

    def is_textual(self, node: int) -> bool:
        path = self._project.labels[node]
        is_odd = bool(suffix(path)) and not is_c_family(path)
        return node < self._project.files and (
            is_odd or is_source(path) or suffix(path) in TEXTUAL_SUFFIXES
        )

    def sets_features(self, file: int) -> bool:
        """It defines a macro that changes what system headers declare."""
        return file in self._feature_headers

    def started_by(self, node: int) -> str | None:
        """An object of a header that may do its work unnamed, as one that registers a plugin."""
        names = self._project.names.get(node)
        return min(names.starts, default=None) if names else None

    def _of_standard_header(self, include: Include) -> tuple[str, str] | None:
        name = self._project.labels[include.included]
        if name in _FOR_THE_LANGUAGE:
            return UNKNOWN, "the language can use it without a name"
        last = self._last_foreign.get(include.includer)
        if name in C_HEADERS and last and (include.line or 0) < (last.line or 0):
            return UNKNOWN, f"{self._project.shown(last.included)} may rely on it"
        return None

    def _of_header(self, header: int) -> tuple[str, str] | None:
        project = self._project
        names = project.names.get(header)
        if names is None or not names.is_understood:
            return UNKNOWN, f"the names of {project.shown(header)} are not known"
        if _PRECOMPILED.fullmatch(stem(project.labels[header])):
            return NEEDED, "it is a precompiled header"
        if self.sets_features(header) or header in self._configurations:
            return NEEDED, "it is a configuration header, which an #if depends on"
        kinds = {declared.kind for declared in names.declarations} - {Kind.NAMESPACE, Kind.FORWARD}
        if kinds == {Kind.EXTENSION}:
            return NEEDED, "it gives only operators, specialisations or definitions of members"
        return None

    def _of_implementation(self, includer: int, header: int) -> tuple[str, str] | None:
        """Without such an include all still compiles, and then fails to link."""
        project = self._project
        own, names = project.names[includer], project.names[header]
        if is_source(project.labels[includer]):
            for name in sorted(names.emitted):
                if name == "main" or self._declarers[name] > 1:
                    return NEEDED, f"it defines {name}, which other files link to"
        switches = {d.name for d in own.declarations if d.kind == Kind.MACRO} & names.of(Use.TESTED)
        if switches := switches - {d.name for d in names.declarations}:
            return NEEDED, f"{project.shown(includer)} defines {min(switches)} for it"
        return None

    @cached_property
    def _declarers(self) -> Counter[str]:
        """In how many files each emitted name is declared or defined."""
        names = self._project.names.values()
        emitted = set[str]().union(*(one.emitted for one in names))
        return Counter(n for one in names for n in {d.name for d in one.declarations} & emitted)

    @cached_property
    def _last_foreign(self) -> dict[int, Include]:
        """A C library's header may expect <stdio.h> before it, as jpeglib.h does."""
        project = self._project
        foreign = (
            i for i in project.includes if i.included in project.foreign and not i.is_conditional
        )
        in_c = (i for i in foreign if project.labels[i.included].endswith(".h"))
        return {i.includer: i for i in sorted(in_c, key=lambda i: i.line or 0)}

    @cached_property
    def _feature_headers(self) -> set[int]:
        macros = self._project.declarations.macros
        return {file for name in filter(is_feature_macro, macros) for file, _ in macros[name]}

    @cached_property
    def _configurations(self) -> set[int]:
        """Headers of macros alone, of which another file tests one."""
        names, macros = self._project.names, self._project.declarations.macros
        tested = {
            f
            for file, one in names.items()
            for n in one.of(Use.TESTED)
            for f, _ in macros.get(n, ())
            if f != file
        }
        return {f for f in tested if all(d.kind == Kind.MACRO for d in names[f].declarations)}
