"""What a cut saves after all of its edits, in the bytes of docs/metrics.md."""

from collections.abc import Iterable, Sequence

import numpy as np
from pyroaring import BitMap

from doxtrend.pipeline.advice.judgement import Judgement
from doxtrend.pipeline.advice.planner import Planner
from doxtrend.pipeline.advice.spelling import declaration_text
from doxtrend.pipeline.analysis.sizes import SizedGraph
from doxtrend.pipeline.cpp.dialects import CPP
from doxtrend.pipeline.model.graph import Flags, Integers, members
from doxtrend.pipeline.weights.profile import Profile, Scale


class Pricer:
    def __init__(self, planner: Planner, sized: SizedGraph, profile: Profile) -> None:
        project = planner.project
        self._planner, self._files = planner, project.files
        self._externals = BitMap(range(project.files, len(project.labels)))
        self._code_bytes = np.zeros(len(project.labels), dtype=np.int64)
        self._code_bytes[: project.files] = sized.code_bytes[: project.files]
        self._units, self._languages = sized.units.tolist(), sized.languages.tolist()
        names = project.labels[project.files :]
        # What the graph leads a unit to, and its own macros keep it from reading.
        self._unread = {
            unit: BitMap(
                project.index[sized.graph.paths[n]] for n in sized.graph.reach[unit] - own.reach
            )
            for unit, own in sized.unit_graphs.items()
        }
        self._scales = {
            language: Scale(profile, language, names) for language in {*sized.scales, CPP}
        }

    def net_bytes(self, cut: Judgement) -> int:
        """Before the cut is applied."""
        declared = {
            file: sum(len("".join(declaration_text(d).split())) for d in repair.declarations)
            for file, repair in cut.repairs.items()
            if repair.declarations
        }
        saved = 0
        sets: dict[str, list[int]] = {language: [] for language in self._scales}
        for unit in filter(self._units.__getitem__, cut.reach):
            before, after = self._planner.reach[unit].every, cut.reach[unit].every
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
