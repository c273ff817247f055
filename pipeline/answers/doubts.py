"""What keeps a candidate from being judged, each as a sentence."""

from collections import defaultdict

from pyroaring import BitMap

from doxtrend.pipeline.answers.comparison import Comparison
from doxtrend.pipeline.answers.cost_split import Side, load_sides
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.text.wording import abridged
from doxtrend.pipeline.warehouse.database import Connection, Row, rows

_MOST_NAMED = 10
_NOT_JUDGED = "build_bytes_growth_percent cannot be judged"


def damage(connection: Connection, key: ReleaseKey) -> list[str]:
    found = rows(
        connection,
        "select path from diagnostics where project = $project and release = $release"
        " and code in ('damaged_file', 'file_too_large') order by path",
        **key._asdict(),
    )
    names = abridged([row["path"] for row in found], _MOST_NAMED)
    return [f"Files of {key.release} could not be read, so growth may go unseen: {names}."] * bool(
        found
    )


def lost_evidence(connection: Connection, old: ReleaseKey, new: ReleaseKey) -> list[str]:
    found = rows(
        connection,
        "select path from release_diff($project, $old, $new)"
        " where status != 'removed' and old_lines is not null and new_lines is null order by path",
        project=new.project,
        old=old.release,
        new=new.release,
    )
    names = abridged([row["path"] for row in found], _MOST_NAMED)
    return [f"The candidate lacks listings that the baseline has: {names}."] * bool(found)


def hidden_changes(connection: Connection, new: ReleaseKey, skipped: list[Row]) -> list[str]:
    """Changes that the real build may see, and this reading of the code does not.

    `skipped` are the includes that the candidate adds in branches that were not taken.
    """
    found = rows(
        connection,
        "select path, code, message from diagnostics left join churn using (project, release, path)"
        " where release = $release and (code = 'unset_option' and is_code_changed"
        " or code = 'uncertain_includes' and list_contains($skipping::varchar[], path))"
        " order by path, message",
        release=new.release,
        skipping=[edge["includer"] for edge in skipped],
    )
    return [
        f"The change to {row['path']} may cost more than is seen. {row['message']}"
        for row in found[:_MOST_NAMED]
    ]


def doubts_about_bytes(connection: Connection, comparison: Comparison) -> list[str]:
    if not comparison.bytes:
        return [f"{_NOT_JUDGED}: one side has no bytes."]
    old, new = map(
        load_sides(connection, [comparison.before, comparison.after]).__getitem__,
        (comparison.before["release"], comparison.after["release"]),
    )
    shared = old.units & new.units
    if not shared:
        return [f"{_NOT_JUDGED}: the two sides share no unit."]
    if not comparison.bytes.old_of_shared_units:
        return [f"{_NOT_JUDGED}: the units that both sides have weigh nothing in the baseline."]
    before, after = (_units_reaching_unweighed(connection, side) for side in (old, new))
    gained = sorted(name for name, units in after.items() if (units - before[name]) & shared)
    message = (
        f"{_NOT_JUDGED}: units that both sides have gained {abridged(gained, _MOST_NAMED)}, of"
        " unknown weight. Install that, and give --compiler to weigh it."
    )
    return [message] if gained else []


def _units_reaching_unweighed(connection: Connection, side: Side) -> dict[str, BitMap]:
    numbers = {file["path"]: number for number, file in side.files.items()}
    query = (
        "select includer, included from includes as i inner join external_headers as e"
        " on i.release = e.release and i.included = e.name"
        " where i.release = ? and i.is_external and e.bytes is null"
    )
    found: dict[str, BitMap] = defaultdict(BitMap)
    for includer, name in connection.execute(query, [side.facts["release"]]).fetchall():
        found[name] |= side.reaching_units[numbers[includer]]
    return found
