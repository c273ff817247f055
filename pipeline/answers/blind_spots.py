"""Sentences on what the gate cannot see, each of which makes its verdict `unknown`."""

from doxtrend.pipeline.answers.comparison import Comparison
from doxtrend.pipeline.answers.cost_split import Side
from doxtrend.pipeline.answers.unpriced import NO_WEIGHT, Unpriced
from doxtrend.pipeline.database.connection import Connection, Row, rows, sql_text
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.text.wording import abridged

_MOST_NAMED = 10
_NOT_JUDGED = "build_bytes_growth_percent cannot be judged"
_REMEDY_FOR_CODE = (
    "To get that judged, give --compile-commands. Or tell the build's flags in the settings, as"
    ' with include_paths = ["include"] and defines = ["__cplusplus=202002L"].'
)
_REMEDY_FOR_DOXYGEN = "To get that judged, check the code with --from-source --compile-commands."


def damage(connection: Connection, key: ReleaseKey) -> list[str]:
    return [row["note"] for row in rows(connection, sql_text("queries", "damage"), **key._asdict())]


def uneven_evidence(comparison: Comparison) -> list[str]:
    old, new = comparison.before["release"], comparison.after["release"]
    sides = (new, old, comparison.known_only_before), (old, new, comparison.known_only_after)
    return [
        f"Growth cannot be judged, since {poorer} lacks listings or includes that {richer} has:"
        f" {abridged(paths, _MOST_NAMED)}."
        for poorer, richer, paths in sides
        if paths
    ]


def hidden_changes(connection: Connection, new: ReleaseKey, skipped: list[Row]) -> list[str]:
    """Describes the changes that the real build may see, and this reading of the code does not."""
    asked = {"release": new.release, "skipping": [edge["includer"] for edge in skipped]}
    return [row["note"] for row in rows(connection, sql_text("queries", "hidden_changes"), **asked)]


def why_bytes_are_unjudged(comparison: Comparison, old: Side, new: Side) -> list[str]:
    if not comparison.bytes:
        return [f"{_NOT_JUDGED}: one side has no bytes."]
    if not old.units & new.units:
        return [f"{_NOT_JUDGED}: the two sides share no unit."]
    if not comparison.bytes.old_of_shared_units:
        return [f"{_NOT_JUDGED}: the units that both sides have weigh nothing in the baseline."]
    return []


def describe_unpriced(unpriced: Unpriced, *, is_from_source: bool) -> list[str]:
    """Describes the includes of unknown cost, and how to get them priced."""
    remedy = _REMEDY_FOR_CODE if is_from_source else _REMEDY_FOR_DOXYGEN
    sentences = [
        f"The cost of {row['included']} in {row['includer']} cannot be told, since {row['cause']}."
        for row in unpriced.includes
        if row["cause"] != NO_WEIGHT
    ]
    sentences += [
        f"The change to {row['path']} may cost more than is seen, since {row['cause']}."
        for row in unpriced.grown_files
    ]
    sentences = [*sentences[:_MOST_NAMED], remedy] if sentences else []
    if gained := sorted(
        {row["included"] for row in unpriced.includes if row["cause"] == NO_WEIGHT}
    ):
        sentences.append(
            f"{_NOT_JUDGED}: units that both sides have gained {abridged(gained, _MOST_NAMED)}, of"
            " unknown weight. Install that, and give --compile-commands or --compiler to weigh it."
        )
    return sentences
