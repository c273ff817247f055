"""doxtrend hotspots"""

from argparse import Namespace

from doxtrend.pipeline.answers.hotspots import COLUMNS, hotspots
from doxtrend.pipeline.answers.selection import caveat, choose_release, release_facts
from doxtrend.pipeline.cli.hotspot_table import show_hotspots
from doxtrend.pipeline.cli.output import say, show, show_json, show_records
from doxtrend.pipeline.home import Home
from doxtrend.pipeline.warehouse.database import open_warehouse


def execute(home: Home, arguments: Namespace) -> int:
    with open_warehouse(home) as connection:
        key = choose_release(connection, arguments.project, arguments.release)
        facts = release_facts(connection, key)
        rows = hotspots(connection, facts, arguments.limit)
    if note := caveat(facts):
        say(f"Note: {note}")
    if arguments.format == "json":
        show_json(rows)
    elif arguments.format == "csv":
        show_records(COLUMNS, rows)
    else:
        unit = facts["cost_unit"]
        show(
            f"Hotspots of {key.project} {key.release}. Score: {unit} rebuilt by a typical release."
        )
        show()
        show_hotspots(rows)
    return 0
