"""The advice that the report shows of one release."""

from typing import Any

from doxtrend.pipeline.answers.precompile import bytes_of_all_targets
from doxtrend.pipeline.answers.remedies import BestAdvice, remedies
from doxtrend.pipeline.answers.splits import how_to_split
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.warehouse.database import OF_RELEASE, Connection, Row, rows

_MOST_ITEMS, _MOST_EDITS = 50, 30


def advice_data(connection: Connection, facts: Row) -> dict[str, Any]:
    key = ReleaseKey(facts["project"], facts["release"])
    query = f"select count(rank) as cuts from include_advice {OF_RELEASE}"
    advice = BestAdvice.of(connection, facts, _MOST_ITEMS)
    return {
        "remedies": [remedy._asdict() for remedy in remedies(connection, facts, advice)],
        "cuts": list(map(_cut, advice.cuts)),
        "cut_count": rows(connection, query, **key._asdict())[0]["cuts"],
        "splits": [s | {"how": how_to_split(s)} for s in advice.splits],
        "bytes_of_all_targets": bytes_of_all_targets(connection, facts),
        "precompiled": [t | {"units": len(t["units"])} for t in advice.targets[:_MOST_ITEMS]],
    }


def _cut(cut: Row) -> Row:
    """The stored reason starts with the verdict, which is a term that the page does without."""
    reason = f"It {cut['reason'].removeprefix(cut['verdict'] + ': ')}."
    edits = cut["edits"]
    return cut | {"reason": reason, "edits": edits[:_MOST_EDITS], "edit_count": len(edits)}
