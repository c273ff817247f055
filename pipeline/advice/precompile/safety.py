"""The few rules by which a precompiled header is safe for a source without any build.

Such a header has only standard headers, since any macro may change a library. The source must
include each of them anyway, and none of its files may define or test what they do.
"""

from functools import cache

from pyroaring import BitMap

from doxtrend.pipeline.advice.builds.rules import settings_of
from doxtrend.pipeline.advice.facts import Facts
from doxtrend.pipeline.advice.standard_names import standard_names
from doxtrend.pipeline.cpp.effects import is_about_warnings
from doxtrend.pipeline.cpp.names import Action, Kind, Use, is_feature_macro

_OF_THE_LIBRARY = ("_GLIBCXX_", "_LIBCPP_", "__STDC_")


class SafetyRules:
    def __init__(self, facts: Facts) -> None:
        self._facts, self._codebase = facts, facts.codebase
        self._why_odd = cache(self._oddity_of)

    def objection(self, source: int, read: BitMap, lines: BitMap, *, is_cpp: bool) -> str | None:
        """Returns why a source must do without a header of these lines.

        It reads the nodes in `read`.
        """
        facts, foreign = self._facts, self._codebase.foreign
        if settings := settings_of(facts, source):
            return f"it sets {min(settings)} above an include"
        if lacking := lines - (facts.graph.reach[source].firm & read):
            return f"it does not read {facts.shown(lacking.min())} in every build"
        if not is_cpp and (libraries := read & foreign):  # In C++, all features are on anyway.
            return f"{facts.shown(libraries.min())} may set a feature macro"
        files = (node for node in read if node < self._codebase.files)
        return next(filter(None, map(self._why_odd, files)), None)

    def _oddity_of(self, file: int) -> str | None:
        codebase, shown, standard = self._codebase, self._facts.shown(file), standard_names()
        names = codebase.names.get(file)
        if names is None or not names.is_understood:
            return f"the code of {shown} is not all known"
        if names.pasted or names.linked:
            return f"{shown} has an include inside a block"
        for _, action, subject in codebase.events_in_force(file):
            if action == Action.PRAGMA and not is_about_warnings(subject):
                return f"{shown} has #pragma {subject}"
            for macro in subject.split() if action in (Action.DEFINE, Action.UNDEF) else ():
                if (
                    is_feature_macro(macro)
                    or macro.startswith(_OF_THE_LIBRARY)
                    or macro in standard
                ):
                    return f"{shown} sets {macro}, which a standard header may use"
        functions = (one for one in names.declarations if one.kind == Kind.FUNCTION)
        shared = names.of(Use.TESTED) | {one.name for one in functions if not one.scope}
        reach = self._facts.graph.reach[file].firm
        for name in sorted(shared & standard.keys()):
            # The order cannot matter if the file first includes a header with that name.
            providers = codebase.externals(standard[name].surely_in)
            if names.late_includes or name in names.of(Use.TESTED_EARLY) or not reach & providers:
                return f"{shown} has {name}, which a standard header has too"
        return None
