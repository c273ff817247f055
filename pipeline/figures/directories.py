"""What each directory, with all below it, costs the build."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from pyroaring import BitMap

from doxtrend.pipeline.model.components import with_parents
from doxtrend.pipeline.model.graph import Integers, members

_FIGURES = ("files", "units", "build_bytes", "build_cost", "rebuild_bytes")


def directory_summary(files: pl.DataFrame, reach: Sequence[BitMap]) -> pl.DataFrame:
    """Sums the costs by directory. `files` has a row for each entry of `reach`."""
    folders = [path.rpartition("/")[0] for path in files["path"]]
    above = {folder: [".", *with_parents(folder)] for folder in set(folders)}
    names = sorted(set[str]().union(*above.values()))
    number = {name: n for n, name in enumerate(names)}
    levels = max(map(len, above.values()))
    # Each row has the directories of one file. The top folder fills the rest of the row.
    rows = {f: [number[n] for n in own] + [number["."]] * levels for f, own in above.items()}
    homes: Integers = np.array([rows[folder][:levels] for folder in folders])
    sums = np.zeros((len(_FIGURES), len(names)), dtype=np.int64)
    # An index that repeats adds only once, so a unit counts once for each directory.
    for file, (is_unit, size, cost) in enumerate(files["is_unit", "bytes", "cost"].iter_rows()):
        sums[0, homes[file]] += 1
        if is_unit:
            sums[1:4, homes[file]] += [[1], [size], [cost]]
            sums[4, homes[members(reach[file])]] += size
    return pl.DataFrame({"directory": names, **dict(zip(_FIGURES, sums, strict=True))})
