"""Who owns each file, by a CODEOWNERS file of GitHub's or GitLab's.

Within a section, the last pattern that matches a file decides. GitHub has only one section. GitLab
can have several, each with default owners and exclusions, and a file has the owners of them all.
"""

import re
from collections import defaultdict
from functools import cache
from typing import NamedTuple

from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

# The first of these that a repository has counts.
PLACES = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS")

_SECTION = re.compile(r"^[ \t]*\^?\[([^\]]+)\](?:\[\d+\])?(\s.*)?$", re.MULTILINE)
_OR_BELOW = "(?:(?P<ps_d>/)|$)"  # pathspec ends a pattern with this.
_WORD = re.compile(r"(?:\\.|\S)+")


class _Entry(NamedTuple):
    pattern: re.Pattern[str]
    owners: list[str]
    is_exclusion: bool


class Codeowners:
    def __init__(self, text: str, place: str) -> None:
        self._is_gitlab = place.startswith(".gitlab/") or (
            not place.startswith(".github/") and bool(_SECTION.search(text))
        )
        self._sections: dict[str, list[_Entry]] = defaultdict(list)
        self.owners_of = cache(self._owners_of)
        section, defaults = "", list[str]()
        for line in map(str.strip, text.splitlines()):
            if self._is_gitlab and (heading := _SECTION.fullmatch(line)):
                section, defaults = heading[1].lower(), self._owners_among(heading[2] or "")
            elif (word := _WORD.match(line)) and not line.startswith("#"):
                is_exclusion, owners = line.startswith("!"), self._owners_among(line[word.end() :])
                if pattern := self._compiled(word[0].removeprefix("!"), is_exclusion):
                    self._sections[section].append(
                        _Entry(pattern, owners or defaults, is_exclusion)
                    )

    def _owners_of(self, path: str) -> list[str]:
        owners: list[str] = []
        for entries in self._sections.values():
            matches = [entry for entry in entries if entry.pattern.search(path)]
            if matches and not any(entry.is_exclusion for entry in matches):
                owners += matches[-1].owners
        return list(dict.fromkeys(owners))

    def _owners_among(self, text: str) -> list[str]:
        """Returns the owners in a text. An e-mail address loses its domain, for privacy."""
        words = (text if self._is_gitlab else text.partition("#")[0]).split()
        return [re.sub(r"(?<=\w)@.+", "@…", word) for word in words if "@" in word]

    def _compiled(self, pattern: str, is_exclusion: bool) -> re.Pattern[str] | None:
        """Returns None for a pattern that its host would ignore."""
        if not self._is_gitlab and (is_exclusion or re.search(r"\[.*\]", pattern)):
            return None
        if self._is_gitlab and not pattern.startswith(("/", "**/")):
            pattern = f"**/{pattern}"
        try:
            regex, _ = GitIgnoreSpecPattern.pattern_to_regex(pattern)
        except ValueError:
            return None
        if not isinstance(regex, str):
            return None
        # Unlike in .gitignore, docs/* has none of the files in the folders of docs.
        is_flat = pattern.endswith("/*") and not pattern.endswith("**/*")
        return re.compile(regex.replace(_OR_BELOW, "$") if is_flat else regex)
