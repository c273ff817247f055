"""What a cut saves after all of its edits, in the bytes of docs/metrics.md."""

import numpy as np
from pyroaring import BitMap

from doxtrend.pipeline.advice.planner import Judgement, Planner
from doxtrend.pipeline.advice.spelling import declaration_text
from doxtrend.pipeline.analysis.sizes import SizedGraph
from doxtrend.pipeline.graph import members
from doxtrend.pipeline.weights.profile import CPP, C, Profile, Scale


class Pricer:
    def __init__(self, planner: Planner, sized: SizedGraph, profile: Profile) -> None:
        project = planner.project
        self._planner, self._files = planner, project.files
        self._externals = BitMap(range(project.files, len(project.labels)))
        self._code_bytes = np.zeros(len(project.labels), dtype=np.int64)
        self._code_bytes[: project.files] = sized.code_bytes[: project.files]
        self._units, self._is_c = sized.units.tolist(), sized.is_c.tolist()
        names = project.labels[project.files :]
        self._scales = {is_c: Scale(profile, C if is_c else CPP, names) for is_c in (True, False)}

    def net_bytes(self, cut: Judgement) -> int:
        """Before the cut is applied."""
        declared = {
            file: sum(len("".join(declaration_text(d).split())) for d in repair.declarations)
            for file, repair in cut.repairs.items()
            if repair.declarations
        }
        saved = 0
        sets: dict[bool, list[int]] = {True: [], False: []}
        for unit in filter(self._units.__getitem__, cut.reach):
            before, after = self._planner.reach[unit].every, cut.reach[unit].every
            saved += int(self._code_bytes[members(before - after)].sum())
            saved -= sum(size for file, size in declared.items() if file in after)
            if (before ^ after).intersect(self._externals):
                sets[self._is_c[unit]] += [self._set(before), self._set(after)]
        for is_c, pairs in sets.items():
            weights = self._scales[is_c].weigh(pairs)
            saved += int(weights[::2].sum() - weights[1::2].sum())
        return saved

    def _set(self, reach: BitMap) -> int:
        return sum(1 << node - self._files for node in reach & self._externals)
