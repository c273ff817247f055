"""Making the public macros work wherever the warehouse is attached, under any name.

DuckDB looks for the tables of a macro on the caller's search path, which lacks an attached
database, and it gives a macro no way to name its own database. So each warehouse gets a marker: an
empty table with a unique name. Asked to plan a query of that bare name, DuckDB answers with the
full name that was probably meant, as in `dox.internal.marker_1f`. The macro takes the database from
that answer, and reads each table through `query_table`. The internal macros that it calls could not
be found either, so their text is pasted in.
"""

import re
import uuid

from doxtrend.pipeline.database.connection import Connection, sql_text
from doxtrend.pipeline.warehouse.schema import INTERNAL_MACROS, INTERNAL_TABLES, TABLES

_COMMENT = re.compile(r"--.*")
_MACRO = re.compile(r"\s*(create macro [\w.]+\((.*?)\) as table)(.*)", re.DOTALL)
_CALL = re.compile(rf"internal\.({'|'.join(INTERNAL_MACROS)})\(([^()]*)\)")
_ARGUMENT = re.compile(r"(?:\[[^\]]*\]|[^,])+")
_TABLE_NAMES = "|".join(map(re.escape, TABLES | INTERNAL_TABLES))
_TABLE = re.compile(rf"\b(from|join)\s+({_TABLE_NAMES})\b")


def create_marker(connection: Connection) -> str:
    marker = f"marker_{uuid.uuid4().hex}"
    connection.execute(f"create table internal.{marker} (unused boolean)")
    return marker


def portable_macro(name: str, marker: str) -> str:
    """The statement that creates a public macro."""
    head, _, body = _parts_of("macros", name)
    answer = f"json_serialize_plan('from {marker}') ->> 'error_message'"
    database = rf"""regexp_extract({answer}, 'mean "(.+?)\.internal\.{marker}', 1)"""
    quoted = f"""('"' || replace(nullif({database}, ''), '"', '""') || '"')"""

    def qualified(found: re.Match[str]) -> str:
        table = found[2] if "." in found[2] else f"main.{found[2]}"
        return f"{found[1]} query_table(concat_ws('.', {quoted}, '{table}'))"

    return head + _TABLE.sub(qualified, _without_calls(body))


def _without_calls(query: str) -> str:
    def pasted(call: re.Match[str]) -> str:
        _, parameters, body = _parts_of("internal", call[1])
        arguments = dict(zip(parameters.split(", "), _ARGUMENT.findall(call[2]), strict=True))
        body = re.sub(r"\bthe_\w+", lambda name: f"({arguments[name[0]]})", _without_calls(body))
        return f"({body})"

    return _CALL.sub(pasted, query)


def _parts_of(folder: str, name: str) -> tuple[str, str, str]:
    """Returns the head of a macro, its parameters, and its query."""
    found = _MACRO.fullmatch(_COMMENT.sub("", sql_text(folder, name)))
    assert found
    return found[1], found[2], found[3]
