"""Putting the data, the scripts and the style into one HTML file that can reach nothing else."""

import base64
import hashlib
import html
import json
import re
from collections.abc import Mapping
from graphlib import TopologicalSorter
from pathlib import Path
from string import Template

import jinja2

from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.database.connection import Connection, rows, sql_text
from doxtrend.pipeline.report.data import Outline, Parts, Releases
from doxtrend.pipeline.report.published import report_path
from doxtrend.pipeline.terminal.output import size
from doxtrend.pipeline.text.wording import counted

_STATIC = Path(__file__).with_name("static")
_IMPORT = re.compile(r'^import \{[^}]*\} from "\./([\w-]+\.js)";\n', re.MULTILINE)
_EXPORT = re.compile(r"^export (?:async )?(?:const|function) (\w+)", re.MULTILINE)


def render_page(outline: Outline, made: Mapping[Releases, Parts]) -> bytes:
    parts = json.dumps(outline.parts(made), separators=(",", ":"))
    script = _joined_modules()
    page = Template(_static("page.html")).substitute(
        title=html.escape(outline.project),
        hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        style=_static("style.css"),
        parts=parts.replace("<", "\\u003c"),
        script=script,
    )
    return page.encode()


def render_index(connection: Connection, home: Home) -> bytes:
    """Makes the page that shows all projects side by side."""
    projects = rows(connection, sql_text("queries", "project_trends"))
    files = {row["project"]: report_path(home, row["project"]).name for row in projects}
    template = jinja2.Environment(autoescape=True).from_string(_static("index.html"))
    helpers = {"size": size, "counted": counted}
    page = template.render(helpers, projects=projects, files=files, style=_static("style.css"))
    return page.encode()


def _static(name: str) -> str:
    return (_STATIC / name).read_text(encoding="utf-8")


def _joined_modules() -> str:
    """Joins the scripts into one, in which each module is a function after its imports."""
    texts = {path.name: _static(path.name) for path in sorted(_STATIC.glob("*.js"))}
    order = TopologicalSorter({name: _IMPORT.findall(text) for name, text in texts.items()})
    joined = []
    for name in order.static_order():
        exported = ", ".join(_EXPORT.findall(texts[name]))
        body = re.sub("^export ", "", _IMPORT.sub("", texts[name]), flags=re.MULTILINE)
        function = f"async () => {{\n{body}return {{ {exported} }};\n}}"
        joined.append(f"const {{ {exported} }} = await ({function})();\n")
    return "".join(joined)
