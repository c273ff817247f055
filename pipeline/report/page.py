"""Putting the data, the scripts and Plotly into one HTML file that can reach nothing else."""

import base64
import gzip
import hashlib
import html
import json
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from string import Template

from doxtrend.pipeline.answers.selection import choose_release
from doxtrend.pipeline.report.data import report_data
from doxtrend.pipeline.warehouse.database import Connection

_STATIC = Path(__file__).with_name("static")
_SCRIPTS = ("common.js", "charts.js", "tables.js", "detail.js", "main.js")


def render_report(connection: Connection, project: str | None, release: str | None) -> bytes:
    key = choose_release(connection, project, release)
    data = json.dumps(report_data(connection, key), separators=(",", ":"))
    script = "\n".join(map(_static, _SCRIPTS))
    plotly, plotly_hash = _plotly()
    page = Template(_static("page.html")).substitute(
        title=html.escape(f"{key.project} {key.release}"),
        hashes=f"{_hash(script.encode())} {plotly_hash}",
        style=_static("style.css"),
        data=data.replace("<", "\\u003c"),
        plotly=plotly,
        script=script,
    )
    return page.encode()


def _static(name: str) -> str:
    return (_STATIC / name).read_text(encoding="utf-8")


@cache
def _plotly() -> tuple[str, str]:
    """Compressed, since Plotly alone is nearly 5 MB. Its licence notice is inside."""
    path = distribution("plotly").locate_file("plotly/package_data/plotly.min.js")
    code = Path(str(path)).read_text(encoding="utf-8").encode()
    return base64.b64encode(gzip.compress(code, 4, mtime=0)).decode(), _hash(code)


def _hash(script: bytes) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(script).digest()).decode()}'"
