"""The advice that the report shows of one release."""

from typing import Any

from doxtrend.pipeline.answers.cuts import best_cuts
from doxtrend.pipeline.answers.precompile import precompiled_headers
from doxtrend.pipeline.answers.remedies import remedies
from doxtrend.pipeline.answers.splits import best_splits, how_to_split
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.warehouse.database import OF_RELEASE, Connection, Row, rows

_MOST_ITEMS, _MOST_EDITS = 50, 30


def advice_data(connection: Connection, facts: Row) -> dict[str, Any]:
    key = ReleaseKey(facts["project"], facts["release"])
    query = f"select count(rank) as cuts from include_advice {OF_RELEASE}"
    targets = [one for one in precompiled_headers(connection, key, None) if one["lines"]]
    return {
        "remedies": [remedy._asdict() for remedy in remedies(connection, facts)],
        "cuts": list(map(_cut, best_cuts(connection, key, _MOST_ITEMS))),
        "cut_count": rows(connection, query, **key._asdict())[0]["cuts"],
        "splits": [s | {"how": how_to_split(s)} for s in best_splits(connection, key, _MOST_ITEMS)],
        "precompiled": [t | {"units": len(t["units"])} for t in targets[:_MOST_ITEMS]],
    }


def _cut(cut: Row) -> Row:
    """The stored reason starts with the verdict, which is a term that the page does without."""
    reason = f"It {cut['reason'].removeprefix(cut['verdict'] + ': ')}."
    edits = cut["edits"]
    return cut | {"reason": reason, "edits": edits[:_MOST_EDITS], "edit_count": len(edits)}
