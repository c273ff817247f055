"""What a change of the graph saves, in the bytes of docs/metrics.md."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from pyroaring import BitMap

from doxtrend.pipeline.advice.facts import Facts
from doxtrend.pipeline.advice.need import Reach
from doxtrend.pipeline.figures.sizes import Compilation, SizedGraph
from doxtrend.pipeline.model.graph import Flags, Integers, members
from doxtrend.pipeline.weights.profile import Scale


class _Compiled(NamedTuple):
    compilation: Compilation
    unread: BitMap  # The graph reaches these nodes, but the unit's own macros skip them.
    header: int | None  # This is the node of the header that it loads precompiled.


class Pricer:
    def __init__(self, facts: Facts, sized: SizedGraph) -> None:
        codebase, paths = facts.codebase, sized.graph.paths
        self._reach, self._files = facts.graph.reach, codebase.files
        self._externals = BitMap(range(codebase.files, len(codebase.labels)))
        self._code_bytes = np.zeros(len(codebase.labels), dtype=np.int64)
        self._code_bytes[: codebase.files] = sized.code_bytes[: codebase.files]
        self._compilations = {
            unit: [
                _Compiled(
                    one,
                    BitMap(codebase.index[paths[n]] for n in sized.graph.reach[unit] - reach),
                    None if one.header is None else codebase.index[paths[one.header]],
                )
                for one in some
                for reach in [sized.reach_of(unit, one)]
            ]
            for unit, some in sized.compilations.items()
        }
        names = codebase.labels[codebase.files :]
        self._scale = cache(lambda language: Scale(sized.profile, language, names))

    def net_bytes(self, reach: Mapping[int, Reach], declared: Mapping[int, int]) -> int:
        """Returns a change's saving.

        `reach` has the new reaches, and `declared` the bytes that files gain.
        """
        changes: list[tuple[int, _Compiled, float]] = []
        for unit in filter(self._compilations.__contains__, reach):
            for compiled in self._compilations[unit]:
                one = compiled.compilation
                changes.append((unit, compiled, one.times))
                if compiled.header is not None and compiled.header in reach:
                    changes.append((compiled.header, compiled, one.share_of_header - 1))
        saved = 0.0
        sets: dict[str, list[int]] = defaultdict(list)
        factors: dict[str, list[float]] = defaultdict(list)
        for file, (one, unread, _), factor in changes:
            before, after = self._reach[file].every, reach[file].every
            if unread:
                before, after = before - unread, after - unread
            saved += factor * int(self._code_bytes[members(before - after)].sum())
            saved -= factor * sum(size for other, size in declared.items() if other in after)
            if (before ^ after).intersect(self._externals):
                sets[one.language] += [self._set(before), self._set(after)]
                factors[one.language].append(factor)
        for language, pairs in sets.items():
            weights = self._scale(language).weigh(pairs)
            saved += float((weights[::2] - weights[1::2]) @ factors[language])
        return round(saved)

    def reading(self, unit: int, target: str) -> tuple[BitMap, str, int | None]:
        """What a unit reads in a target, the name of its scale, and its precompiled header."""
        one = next(one for one in self._compilations[unit] if one.compilation.target == target)
        return self._reach[unit].every - one.unread, one.compilation.language, one.header

    def weigh(self, reaches: Sequence[BitMap], language: str) -> list[int]:
        """Returns the bytes that a unit reads, for each of these sets of nodes."""
        system = self._scale(language).weigh(list(map(self._set, reaches))).tolist()
        own = (int(self._code_bytes[members(reach)].sum()) for reach in reaches)
        return [a + b for a, b in zip(own, system, strict=True)]

    def parts_of(
        self, reaches: Sequence[BitMap], language: str, files: BitMap
    ) -> tuple[Flags, Integers]:
        """Tells which parts each set of nodes brings, and returns the bytes of each part too.

        The parts are these files, and then the pieces of system code that externals share.
        """
        scale, chosen = self._scale(language), members(files)
        own = np.zeros((len(reaches), len(chosen)), dtype=bool)
        for row, reach in enumerate(reaches):
            own[row, np.searchsorted(chosen, members(reach & files))] = True
        system = scale.parts_of(list(map(self._set, reaches)))
        sizes = np.concatenate([self._code_bytes[chosen], scale.sizes.astype(np.int64)])
        return np.hstack([own, system]), sizes

    def count_units(self, files: Iterable[int]) -> int:
        return sum(file in self._compilations for file in files)

    def _set(self, reach: BitMap) -> int:
        return sum(1 << node - self._files for node in reach & self._externals)
