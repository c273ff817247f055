"""Handing files to their readers. A damaged file becomes a diagnostic."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from doxtrend.pipeline.diagnostics import Diagnostic
from doxtrend.pipeline.errors import DamagedFileError
from doxtrend.pipeline.readers.dot import read_dot
from doxtrend.pipeline.readers.file_list import read_file_list
from doxtrend.pipeline.readers.listing import read_listing
from doxtrend.pipeline.readers.maps import read_map, starts_like_map
from doxtrend.pipeline.readers.markup import decode
from doxtrend.pipeline.readers.names import OutputFile, is_doxygen_name
from doxtrend.pipeline.readers.observations import Observation
from doxtrend.pipeline.readers.page import read_page
from doxtrend.pipeline.readers.svg import read_svg
from doxtrend.pipeline.readers.xml import read_xml, read_xml_index
from doxtrend.pipeline.sources.folder import LocalFolder
from doxtrend.pipeline.sources.limits import MAX_FILE_BYTES

GRAPH_READERS = {"dot": read_dot, "svg": read_svg, "map": read_map}  # The best first.
_FILE_READERS = {"xml": read_xml, "page": read_page, "listing": read_listing}
_INDEX_READERS = {"index": read_file_list, "xml_index": read_xml_index}


class Wanted(NamedTuple):
    name: str
    size: int
    file: OutputFile


@dataclass
class Batch:
    observations: list[Observation] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)
    unread: list[Wanted] = field(default_factory=list)

    def extend(self, other: "Batch") -> None:
        self.observations += other.observations
        self.diagnostics += other.diagnostics
        self.unread += other.unread


def read_batch(files: Iterable[tuple[Wanted, Callable[[], bytes]]]) -> Batch:
    batch = Batch()
    for wanted, read in files:
        if wanted.size > MAX_FILE_BYTES:
            code, problem = "file_too_large", f"it is past the limit of {MAX_FILE_BYTES >> 20} MiB"
        else:
            try:
                found = read_file(read(), wanted.file)
            except (DamagedFileError, OSError) as error:
                code, problem = "damaged_file", getattr(error, "strerror", None) or str(error)
            else:
                for observation in found:
                    observation.member = wanted.name
                batch.observations += found
                continue
        # Sites hold hand-written pages too, and those need not be whole.
        is_guess = wanted.file.kind in ("page", "xml")
        if not is_guess or is_doxygen_name(wanted.name.rpartition("/")[2]):
            batch.diagnostics.append(Diagnostic(code, wanted.name, f"Not read: {problem}."))
            batch.unread.append(wanted)
    return batch


def read_from_folder(folder: LocalFolder, files: list[Wanted]) -> Batch:
    return read_batch((wanted, partial(folder.read, wanted.name)) for wanted in files)


def read_file(data: bytes, file: OutputFile) -> list[Observation]:
    text = decode(data)
    is_unnamed = file.key is None and file.kind == "map"
    if is_unnamed and not starts_like_map(text):
        return []
    if "\0" in text:
        raise DamagedFileError("it holds binary data")
    if file.kind in GRAPH_READERS:
        return GRAPH_READERS[file.kind](text, file.key, file.is_reverse)
    if starts_like_map(text):
        return read_map(text, None, None)
    if file.key is None:
        return _INDEX_READERS[file.kind](text)
    return _FILE_READERS[file.kind](text, file.key)
