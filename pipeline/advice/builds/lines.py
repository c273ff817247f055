"""What may be a line of a precompiled header.

CMake marks such a header as a system header, which would silence the warnings of the project's
own. So a line is an external, or a file in a folder that is a system folder already.
"""

from collections import Counter
from collections.abc import Sequence

from doxtrend.pipeline.advice.builds.plan import Line
from doxtrend.pipeline.advice.builds.targets import Target, cmake_paths
from doxtrend.pipeline.advice.survey import Survey

# Each is read anew at each include, or defines macros with everyday names.
_NEVER = ("assert.h", "cassert", "complex.h", "tgmath.h", "iso646.h", "stdnoreturn.h", "stdbool.h")
_OF_X11 = "X11/"  # Few libraries survive its macros, such as `None` and `Bool`.


class Lines:
    def __init__(self, survey: Survey) -> None:
        self._codebase = codebase = survey.facts.codebase
        self._paths = cmake_paths(survey)
        # Such an include stands in a class, a function or `extern "C"`.
        self._enclosed = {n for one in codebase.names.values() for n in one.pasted | one.linked}

    def of(self, targets: Sequence[Target]) -> list[Line]:
        """The commonest come first."""
        codebase = self._codebase
        counts = Counter(node for one in targets for read in one.reads.values() for node in read)
        folders = {f for one in targets for b in one.built.values() for f in b.system_folders}
        silent = tuple(folders)
        lines = {}
        for one in codebase.includes:
            if one.includer not in counts or one.included not in counts:
                continue
            is_external = one.included >= codebase.files
            spelled = codebase.labels[one.included] if is_external else one.spelled
            is_silent = is_external or self._paths[one.included].startswith(silent)
            if spelled and is_silent and not self._paths[one.includer].startswith(silent):
                lines[one.included] = Line(one.included, spelled)
        allowed = (line for line in lines.values() if self._is_allowed(line.spelled))
        return sorted(allowed, key=lambda line: (-counts[line.node], line.node))

    def _is_allowed(self, spelled: str) -> bool:
        is_plain = all(sign.isalnum() or sign in "_./+-" for sign in spelled)
        is_banned = spelled in _NEVER or spelled in self._enclosed or spelled.startswith(_OF_X11)
        return is_plain and not is_banned
