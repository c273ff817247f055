"""The text of an edit, spelled as the project spells its own."""

import posixpath
from collections import Counter, defaultdict

from doxtrend.pipeline.advice.codebase import Codebase, Include
from doxtrend.pipeline.cpp.names import Declaration


def declaration_text(declared: Declaration) -> str:
    text = f"{declared.head} {declared.name};"
    for space in reversed(declared.scope.split("::") if declared.scope else []):
        inline, _, name = space.rpartition(" ")
        text = f"{inline} namespace {name} {{ {text} }}".lstrip()
    return text


def directive(spelled: str, is_quoted: bool | None) -> str:
    return f'#include "{spelled}"' if is_quoted else f"#include <{spelled}>"


class Speller:
    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase
        self._into: dict[int, list[Include]] = defaultdict(list)
        self._from: dict[int, list[Include]] = defaultdict(list)
        for include in codebase.includes:
            if include.spelled and include.included < codebase.files:
                self._into[include.included].append(include)
                self._from[include.includer].append(include)

    def include(self, file: int, node: int) -> str:
        labels = self._codebase.labels
        if node >= self._codebase.files:
            return directive(labels[node], is_quoted=False)
        folder, target = posixpath.dirname(labels[file]), labels[node]
        others = self._into[node]
        beside = [i for i in others if posixpath.dirname(labels[i.includer]) == folder]
        # As its own includes are, as its neighbours spell this one, or as any file could.
        own = [
            (target.removeprefix(root), include.is_quoted)
            for include in self._from[file]
            for root in [labels[include.included].removesuffix(include.spelled or "")]
            if posixpath.dirname(labels[include.included]) == posixpath.dirname(target)
            and target.startswith(root)
        ]
        anywhere = [i for i in others if not self._is_relative(i)]
        for spellings in (
            own,
            *([(i.spelled or "", i.is_quoted) for i in some] for some in (beside, anywhere)),
        ):
            if spellings:
                return directive(*Counter(spellings).most_common(1)[0][0])
        return directive(posixpath.relpath(target, folder or "."), is_quoted=True)

    def _is_relative(self, include: Include) -> bool:
        labels = self._codebase.labels
        beside = posixpath.join(posixpath.dirname(labels[include.includer]), include.spelled or "")
        return bool(include.is_quoted) and posixpath.normpath(beside) == labels[include.included]
