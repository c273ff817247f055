"""files.html: which files belong to this build of the site, and their folders."""

import re

from doxtrend.pipeline.ingest.doxygen.readers.frame import heading_offset, read_frame
from doxtrend.pipeline.ingest.doxygen.readers.markup import as_doxygen_wrote_it, parse_html, text_of
from doxtrend.pipeline.ingest.doxygen.readers.names import is_directory_page, is_html, link_key
from doxtrend.pipeline.ingest.doxygen.readers.observations import (
    Format,
    Observation,
    OutputFile,
    Role,
)

_ROW = re.compile(r"row_((?:\d+_)*)\d+_")


def read_file_list(text: str, _: OutputFile) -> list[Observation]:
    text = as_doxygen_wrote_it(text)
    version = read_frame(text, heading_offset(text)).version
    folders: dict[str, str] = {}
    found = []
    for cell in parse_html(text).iter("td"):
        row = cell.getparent()
        if row is None or cell.get("class") not in ("entry", "indexkey"):
            continue
        position = _ROW.fullmatch(row.get("id", ""))
        folder = folders.get(f"row_{position[1]}", "") if position else ""
        links = [link for link in cell.iter("a") if link.get("class") != "elRef"]
        keys = [key for link in links if (key := link_key(link.get("href")))]
        named = next((e for e in cell.iter("a", "b") if text_of(e) not in ("", "[code]")), None)
        # Old versions put the folder before the link, as plain text.
        name = text_of(named) if position else text_of(cell).removesuffix("[code]").strip()
        if keys and not is_directory_page(keys[-1]):
            found.append(Observation("index", keys[-1], folder + name, version=version))
        elif position:
            folders[position[0]] = f"{folder}{name}/"
    return found


def _recognise(stem: str, extension: str) -> OutputFile | None:
    return OutputFile("index") if stem == "files" and is_html(stem, extension) else None


FORMAT = Format("index", Role.INDEX, _recognise, read_file_list)
