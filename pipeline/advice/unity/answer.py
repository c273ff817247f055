"""What compiling sources together would save."""

from doxtrend.pipeline.advice.question import Remedy, Summary
from doxtrend.pipeline.answers.selection import key_of
from doxtrend.pipeline.answers.weights import whole_bytes
from doxtrend.pipeline.database.connection import OF_RELEASE, Connection, Row, rows
from doxtrend.pipeline.text.wording import counted

_LEAST_GAIN, _LEAST_BYTES = 0.1, 200_000


def summary(connection: Connection, facts: Row, limit: int) -> Summary:
    query = f"select * exclude (plan) from internal.unity_plans {OF_RELEASE} and groups > 0"
    remedies = []
    for row in rows(connection, query, **key_of(facts)._asdict()):
        if row["saved_bytes"] >= max(_LEAST_GAIN * facts["build_bytes"], _LEAST_BYTES):
            action = f"Compile {row['sources']:,} sources in {counted(row['groups'], 'group')}"
            remedies.append(Remedy("unity", action, row["saved_bytes"], whole_bytes(facts)))
    return Summary(remedies, {})
