"""Every format that is read. A new one is a module with a `FORMAT`, and an entry here."""

from collections.abc import Collection
from functools import lru_cache

from doxtrend.pipeline.ingest.doxygen.readers import dot, file_list, listing, maps, page, svg, xml
from doxtrend.pipeline.ingest.doxygen.readers.names import is_file_key
from doxtrend.pipeline.ingest.doxygen.readers.observations import OutputFile, Role
from doxtrend.pipeline.model.diagnostics import SOURCE

# The most reliable comes first. A listing outranks a map, which names no externals.
_READERS = (xml, page, dot, svg, listing, maps, file_list)
FORMATS = {one.name: one for one in (*(reader.FORMAT for reader in _READERS), xml.INDEX_FORMAT)}


def kinds_with(*roles: Role) -> list[str]:
    return [name for name, format in FORMATS.items() if format.role in roles]


EVIDENCE = kinds_with(Role.LIST, Role.LISTING, Role.GRAPH)
GRAPHS = kinds_with(Role.GRAPH)
LISTS = kinds_with(Role.LIST)
PER_FILE = kinds_with(Role.LIST, Role.LISTING)  # These show even a file without an edge.


def shows_every_file(evidence: Collection[str]) -> bool:
    """Graphs do not show a file that has no include and no includer."""
    return not {*PER_FILE, SOURCE}.isdisjoint(evidence)


@lru_cache(maxsize=2**16)
def classify(name: str) -> OutputFile | None:
    """What a file of this name may tell about includes. None if it is not worth opening."""
    stem, _, extension = name.encode(errors="replace").decode().rpartition(".")
    found = (format.recognise(stem, extension.lower()) for format in FORMATS.values())
    return next(filter(None, found), None)


def is_doxygen_name(name: str) -> bool:
    """Whether only Doxygen would name a file so."""
    if name in ("doxygen.css", "compound.xsd"):
        return True
    file = classify(name)
    return bool(file and file.key and (file.is_reverse is not None or is_file_key(file.key)))
