"""The lines of the setting `doxyfile` that choose files, folders and macros."""

import posixpath
import re
from fnmatch import fnmatchcase
from typing import NamedTuple

from doxtrend.pipeline.model.languages import file_name

_OF_FILES = ("INPUT", "EXCLUDE", "FILE_PATTERNS", "EXCLUDE_PATTERNS", "RECURSIVE")
_HONOURED = (*_OF_FILES, "INCLUDE_PATH", "PREDEFINED")
_VALUE = re.compile(r'(?:[^\s"]|"(?:\\"|[^"])*")+')


class Doxyfile(NamedTuple):
    values: dict[str, list[str]]

    @classmethod
    def of(cls, lines: list[str]) -> "Doxyfile":
        values: dict[str, list[str]] = {}
        for line in lines:
            head, _, text = line.partition("=")
            name = head.rstrip("+ \t")
            words = [re.sub(r'\\(")|"', r"\1", word) for word in _VALUE.findall(text)]
            values[name] = (values.get(name, []) if head.endswith("+") else []) + words
        return cls(values)

    @property
    def ignored(self) -> list[str]:
        return [name for name in self.values if name not in _HONOURED]

    @property
    def include_paths(self) -> list[str]:
        return self.values.get("INCLUDE_PATH", [])

    @property
    def defines(self) -> list[str]:
        return [define.replace(":=", "=", 1) for define in self.values.get("PREDEFINED", [])]

    def takes(self, path: str) -> bool:
        inputs, excluded, patterns, unwanted, recursive = (
            self.values.get(name, []) for name in _OF_FILES
        )
        places = list(map(posixpath.normpath, inputs or ["."]))
        if "".join(recursive).upper() == "NO":
            is_input = path in places or (posixpath.dirname(path) or ".") in places
        else:
            is_input = any(_is_at_or_below(path, place) for place in places)
        return (
            is_input
            and (not patterns or _matches(path, patterns))
            and not _matches(path, unwanted)
            and not any(_is_at_or_below(path, posixpath.normpath(place)) for place in excluded)
        )


def _is_at_or_below(path: str, place: str) -> bool:
    return place in (".", path) or path.startswith(f"{place}/")


def _matches(path: str, patterns: list[str]) -> bool:
    """Doxygen tries a pattern on a file's name, and on its absolute path."""
    return any(fnmatchcase(file_name(path), p) or fnmatchcase(f"/{path}", p) for p in patterns)
