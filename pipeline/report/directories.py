"""The matrix of includes between directories, merged until it can be read."""

from collections import Counter
from typing import Any

from doxtrend.pipeline.database.connection import Row

_MOST_DIRECTORIES = 20


def directory_matrix(dependencies: list[Row]) -> dict[str, Any]:
    """The least connected directories merge into their parents. `shown_as` says into which."""
    weights: Counter[str] = Counter()
    for row in dependencies:
        weights.update({row["from_directory"]: row["includes"]})
        weights.update({row["to_directory"]: row["includes"]})
    every, merged = list(weights), dict[str, str]()
    while len(weights) > _MOST_DIRECTORIES:
        parents = {name.rpartition("/")[0] for name in weights} | {"."}
        leaves = sorted(weights.keys() - parents, key=lambda name: (weights[name], name))
        for name in leaves[: max((len(weights) - _MOST_DIRECTORIES) // 2, 1)]:
            merged[name] = name.rpartition("/")[0] or "."
            weights[merged[name]] += weights.pop(name)

    def shown(directory: str) -> str:
        while directory not in weights:
            directory = merged[directory]
        return directory

    names = sorted(weights)
    cells: Counter[tuple[str, str]] = Counter()
    for row in dependencies:
        cells[shown(row["from_directory"]), shown(row["to_directory"])] += row["includes"]
    return {
        "names": names,
        "merged": sorted(set(map(shown, merged))),
        "includes": [[cells[a, b] for b in names] for a in names],
        "shown_as": [[directory, names.index(shown(directory))] for directory in sorted(every)],
    }
