"""What the plain build tells the planner about each source."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from doxtrend.pipeline.advice.builds.cmake import Described, is_plain
from doxtrend.pipeline.advice.builds.targets import Built, Evidence
from doxtrend.pipeline.ingest.source.builds.layout import CMakeFolders
from doxtrend.pipeline.model.graph import reach_as_bits
from doxtrend.pipeline.speedup.judge import Plain
from doxtrend.pipeline.toolchain.launcher import has_lto, is_optimised
from doxtrend.pipeline.toolchain.records import Compilation
from doxtrend.pipeline.verify.objects import ObjectCode

OPTIMISED = "it is optimised, and a group would inline across sources"

_OF_ONE_TARGET = ("_autogen/include", ".o", ".o.d", ".modmap")
_SYSTEM_FOLDER = re.compile(r"(?:^|\0)-isystem\0?([^\0]+)")


def evidence_of(
    plain: Plain, targets: Mapping[str, Described], folders: CMakeFolders, *, may_inline: bool
) -> Evidence:
    records, found = plain.records, {}
    archived = {path for objects in records.archives.values() for path in objects}
    # The lists of CMake's commands have each target's objects in the order of its sources.
    order = dict.fromkeys(
        p for some in (*records.archives.values(), *records.programs.values()) for p in some
    )
    link_key, has_streams = _link_keys(plain, archived), set[str]()
    for path in (one for one in (*order, *plain.codes.keys() - order) if one in plain.codes):
        one, code = records.compilations[path], plain.codes[path]
        if one.target not in targets:
            continue
        described = targets[one.target]
        # The first object that sets up the standard streams must stay before those that print.
        is_first = one.target not in has_streams and any(s.sets_up_streams for s in code.steps)
        if is_first:
            has_streams.add(one.target)
        has_ordered_initialisers = path not in archived and (
            code.has_ordered_initialisers or is_first
        )
        reasons = list(_reasons_to_stay_alone(one, code, described, may_inline))
        if path in archived and code.can_be_noticed:
            reasons.append("a linker decides when its static initialiser runs")
        system = (f"{folders.path_of(f)}/" for f in _SYSTEM_FOLDER.findall("\0".join(one.line)))
        found[one.target, folders.path_of(one.source)] = Built(
            has_ordered_initialisers,
            link_key.get(path),
            reasons[0] if reasons else None,
            _why_no_header(one, described),
            # The folder in which Qt writes a target's files cannot affect an external header.
            tuple(w for w in one.line if not (w.endswith(_OF_ONE_TARGET) or w == one.source)),
            tuple(system),
        )
    return found


def _reasons_to_stay_alone(
    one: Compilation, code: ObjectCode, target: Described, may_inline: bool
) -> Iterator[str]:
    if target.unity_build.upper() in ("0", "OFF", "FALSE", "NO", "N"):
        yield "its target has UNITY_BUILD OFF"
    elif target.unity_build:
        yield "the target has a unity build already"
    if one.source not in target.movable or not is_plain(one.source):
        yield "it has properties of its own in CMake, or its target does not list it by name"
    if is_optimised(one.line) and not (may_inline or has_lto(one.line)):
        yield OPTIMISED
    if has_lto(one.line) and code.has_ordered_initialisers:
        yield "link-time optimisation decides when its static initialiser runs"


def _why_no_header(one: Compilation, target: Described) -> str | None:
    if not target.takes_a_header or not is_plain(one.source):
        return "CMake cannot give it one"
    return "its flags include another header first" if "-include" in one.line else None


def _link_keys(plain: Plain, archived: set[str]) -> dict[str, int]:
    """Returns a key for each member of a static library. Only equal keys may share a group.

    A linker takes a whole group from a library, with all that the group needs, and no program may
    notice the additions. So the key has a bit for each member that this one needs, that a program
    could notice, and that not all programs load anyway.
    """
    members = sorted(archived & plain.codes.keys())
    codes = [plain.codes[path] for path in members]
    optional = set[str]().union(*(code.optional for code in plain.codes.values()))
    strong = Counter(
        name for code in plain.codes.values() for name in code.defined.keys() - code.weak
    )
    definers = defaultdict(set)
    noticed = 0
    for place, code in enumerate(codes):
        names = code.defined.keys() - code.on_demand
        for name in names:
            definers[name].add(place)
        # Each target that compiles its source has a definition. A further one is a replacement.
        copies = plain.sources[plain.records.compilations[members[place]].source]
        if code.can_be_noticed or names & optional or any(strong[name] > copies for name in names):
            noticed |= 1 << place
    needs = [{place for name in code.needed for place in definers[name]} for code in codes]
    reach, found = dict(zip(members, reach_as_bits(needs), strict=True)), dict[str, int]()
    for objects in plain.records.archives.values():
        users = [set(some) for some in plain.records.programs.values() if set(some) & set(objects)]
        always = set.intersection(*users) if users else set()
        loaded = sum(1 << place for place, path in enumerate(members) if path in always)
        found |= {path: reach[path] & noticed & ~loaded for path in objects if path in reach}
    return found
