"""doxtrend report"""

from argparse import Namespace
from pathlib import Path

from doxtrend.pipeline.cli.output import show
from doxtrend.pipeline.home import Home
from doxtrend.pipeline.report.page import render_report
from doxtrend.pipeline.warehouse.database import open_warehouse


def execute(home: Home, arguments: Namespace) -> int:
    with open_warehouse(home) as connection:
        page = render_report(connection, arguments.project, arguments.release)
    output = Path(arguments.output).expanduser()
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_bytes(page)
    show(f"Report: {output}")
    return 0
