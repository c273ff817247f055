"""From what each external brings to the parts of a profile."""

from collections.abc import Mapping, Sequence

import numpy as np

from doxtrend.pipeline.weights.profile import Language, as_rows


def language_of(brought: Mapping[str, int], sizes: Sequence[int]) -> Language:
    """`brought` has a bit for each of the sizes that an external brings."""
    weights = np.array(sizes, dtype=np.int64)
    rows = as_rows(list(brought.values()), len(sizes))
    counting = (weights > 0) & rows.any(axis=0)
    columns, part_of = np.unique(rows[:, counting].T, axis=0, return_inverse=True)
    parts = np.bincount(part_of.ravel(), weights[counting], len(columns)).astype(np.int64)
    packed = np.packbits(columns.T, axis=1, bitorder="little")
    sets = (f"{int.from_bytes(row.tobytes(), 'little'):x}" for row in packed)
    return Language(parts=parts.tolist(), externals=dict(zip(brought, sets, strict=True)))
