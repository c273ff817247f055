"""What a change of the graph saves, in the bytes of docs/metrics.md."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from pyroaring import BitMap

from doxtrend.pipeline.advice.facts import Facts
from doxtrend.pipeline.advice.routes import Reach
from doxtrend.pipeline.cpp.dialects import CPP
from doxtrend.pipeline.figures.sizes import SizedGraph
from doxtrend.pipeline.model.graph import Flags, Integers, members
from doxtrend.pipeline.weights.profile import Profile, Scale


class Pricer:
    def __init__(self, facts: Facts, sized: SizedGraph, profile: Profile) -> None:
        codebase = facts.codebase
        self._reach, self._files = facts.graph.reach, codebase.files
        self._externals = BitMap(range(codebase.files, len(codebase.labels)))
        self._code_bytes = np.zeros(len(codebase.labels), dtype=np.int64)
        self._code_bytes[: codebase.files] = sized.code_bytes[: codebase.files]
        self._units, self._languages = sized.units.tolist(), sized.languages.tolist()
        names = codebase.labels[codebase.files :]
        # What the graph leads a unit to, and its own macros keep it from reading.
        self._unread = {
            unit: BitMap(
                codebase.index[sized.graph.paths[n]] for n in sized.graph.reach[unit] - own.reach
            )
            for unit, own in sized.unit_graphs.items()
        }
        self._scales = {
            language: Scale(profile, language, names) for language in {*sized.scales, CPP}
        }

    def net_bytes(self, reach: Mapping[int, Reach], declared: Mapping[int, int]) -> int:
        """`reach` has what would change, and `declared` the bytes that each file would gain."""
        saved = 0
        sets: dict[str, list[int]] = {language: [] for language in self._scales}
        for unit in filter(self._units.__getitem__, reach):
            before, after = self._reach[unit].every, reach[unit].every
            if unread := self._unread.get(unit):
                before, after = before - unread, after - unread
            saved += int(self._code_bytes[members(before - after)].sum())
            saved -= sum(size for file, size in declared.items() if file in after)
            if (before ^ after).intersect(self._externals):
                sets[self._languages[unit]] += [self._set(before), self._set(after)]
        for language, pairs in sets.items():
            weights = self._scales[language].weigh(pairs)
            saved += int(weights[::2].sum() - weights[1::2].sum())
        return saved

    def weigh(self, reaches: Sequence[BitMap], language: str) -> list[int]:
        """Returns the bytes that a unit reads, for each of these sets of nodes."""
        system = self._scales[language].weigh(list(map(self._set, reaches))).tolist()
        own = (int(self._code_bytes[members(reach)].sum()) for reach in reaches)
        return [a + b for a, b in zip(own, system, strict=True)]

    def parts_of(
        self, reaches: Sequence[BitMap], language: str, files: BitMap
    ) -> tuple[Flags, Integers]:
        """Tells which parts each set of nodes brings, and returns the bytes of each part too.

        The parts are these files, and then the pieces of system code that externals share.
        """
        scale, chosen = self._scales[language], members(files)
        own = np.zeros((len(reaches), len(chosen)), dtype=bool)
        for row, reach in enumerate(reaches):
            own[row, np.searchsorted(chosen, members(reach & files))] = True
        system = scale.parts_of(list(map(self._set, reaches)))
        sizes = np.concatenate([self._code_bytes[chosen], scale.sizes.astype(np.int64)])
        return np.hstack([own, system]), sizes

    def count_units(self, files: Iterable[int]) -> int:
        return sum(self._units[file] for file in files)

    def _set(self, reach: BitMap) -> int:
        return sum(1 << node - self._files for node in reach & self._externals)
