"""The files of the libraries that a release includes, and the names by which to include them."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, reduce
from operator import or_
from pathlib import Path

from doxtrend.pipeline.cpp.directives import included_by
from doxtrend.pipeline.cpp.lexing import as_utf_8, without_comments
from doxtrend.pipeline.cpp.words import STANDARD_HEADERS
from doxtrend.pipeline.ingest.source.compiler.libraries import Libraries, header_text, members_of
from doxtrend.pipeline.model.languages import TEXTUAL_SUFFIXES, only_declares, suffix

_PRIVATE = re.compile(
    r"(?:^|/)(?:_*details?|impl|internal|private|priv|bits|src|aux_|preprocessed|stubs|asm[\w-]*)/"
    r"|(?:^|/)_|[_.-](?:p|impl|priv|private|internal|details?|inl)\.\w+$|\.(?:inc|def)$"
)
_WORD = re.compile(rb"[A-Za-z_]\w*")
_LARGEST_WRAPPER = 300  # A wrapper such as QLabel has at most this many bytes.


class Catalogue:
    """The library files that one probe has read, by their absolute paths."""

    def __init__(self, libraries: Libraries) -> None:
        self.libraries, self._entries = libraries, libraries.entries
        # <execution> brings TBB where that is installed.
        known = (STANDARD_HEADERS - {"execution"}) & libraries.bits.keys()
        self._standard = reduce(or_, map(libraries.bits.__getitem__, known), 0)
        others = (bits for name, bits in libraries.bits.items() if name not in STANDARD_HEADERS)
        self._own = reduce(or_, others, 0) & ~self._standard
        self.files = [
            file
            for file, bits in libraries.files.items()
            if bits & self._own and not bits & self._standard
        ]
        self._is_own = set(self.files).__contains__

    def bits_of(self, file: str) -> int:
        """The entries that an include of the file would bring."""
        entries = members_of(self.libraries.files.get(file, 0))
        return reduce(or_, map(self.libraries.reach.__getitem__, entries), 0)

    def included_by(self, file: str) -> Iterator[str]:
        for number in members_of(self.libraries.files[file]):
            yield from filter(None, (self._entries[n].file for n in self._entries[number].children))

    @cached_property
    def externals(self) -> dict[str, str]:
        """The file of each external, the standard headers too."""
        tops = ((name, self._entries[n].children) for name, n in self.libraries.externals.items())
        return {name: self._entries[own[0]].file or "" for name, own in tops if own}

    @cached_property
    def public_headers(self) -> dict[str, str]:
        """The headers that a project may include in place of a wider one, each with its file."""
        found: dict[str, str] = {}
        for folder in dict.fromkeys(map(posixpath.dirname, self.files)):
            for wrapper, file in _wrappers_in(folder):
                if self._is_own(file) and (name := self._public_name(wrapper)):
                    found[name] = file
        wrapped = set(found.values())
        listed = {
            file
            for umbrella in self.files
            if not self._size_of(umbrella) and self._public_name(umbrella)
            for file in self.included_by(umbrella)
        }
        for file in self.files:
            is_offered = file in listed or only_declares(file)
            if is_offered and file not in wrapped and (name := self._public_name(file)):
                found |= {name: file} if self._stands_alone(file) else {}
        return found

    @cached_property
    def tested_files(self) -> dict[str, set[str]]:
        """For each external, the files of others that define a macro which it tests."""
        libraries = self.libraries
        found: dict[str, set[str]] = defaultdict(set)
        own = {n: bits for n, bits in libraries.bits.items() if n not in STANDARD_HEADERS}
        for name, testers in libraries.testers.items():
            definers = libraries.definers(name)
            if definers and not definers & ~self._own and libraries.is_lasting(name):
                for external, bits in own.items():
                    if bits & testers and not bits & (definers | libraries.may_define.get(name, 0)):
                        found[external] |= {
                            self._entries[n].file or "" for n in members_of(definers)
                        }
        return found

    def spelling_of(self, file: str) -> str | None:
        """Returns the shortest name by which the compiler finds a file."""
        folders = self.libraries.probe.folders
        names = (file.removeprefix(f"{f}/") for f in folders if file.startswith(f"{f}/"))
        for name in sorted(names, key=len):
            found = (f"{folder}/{name}" for folder in folders)
            if next(filter(posixpath.isfile, found), None) == file:
                return name
        return None

    def _public_name(self, file: str) -> str | None:
        name = self.spelling_of(file)
        if not name or name in STANDARD_HEADERS or suffix(name) in TEXTUAL_SUFFIXES:
            return None
        return None if _PRIVATE.search(name) or header_text(file).is_private else name

    def _size_of(self, file: str) -> int:
        return sum(self._entries[n].size for n in members_of(self.libraries.files[file]))

    def _stands_alone(self, file: str) -> bool:
        """Tells whether a header includes all that defines its macros."""
        libraries, bits = self.libraries, self.bits_of(file)
        earlier = (libraries.files[file] & -libraries.files[file]) - 1
        words = set(_WORD.findall(without_comments(as_utf_8(Path(file).read_bytes()))))
        definers = (libraries.definers(word.decode()) for word in words)
        return not any(one & earlier & self._own and not one & bits for one in definers)


def _wrappers_in(folder: str) -> Iterator[tuple[str, str]]:
    """Yields each file such as Qt's QLabel, with the one file beside it that it includes."""
    for path in sorted(Path(folder).glob("[A-Z]*")):
        if "." not in path.name and path.is_file() and path.stat().st_size <= _LARGEST_WRAPPER:
            included: Sequence[str | None] = included_by(path.read_bytes())
            if len(included) == 1 and included[0]:
                yield str(path), posixpath.join(folder, posixpath.basename(included[0]))
