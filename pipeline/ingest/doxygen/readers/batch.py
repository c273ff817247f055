"""Handing files to their readers. A damaged file becomes a diagnostic."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from doxtrend.pipeline.cpp.scan_cache import ScanCache
from doxtrend.pipeline.ingest.doxygen.readers.code_lines import scanning_with
from doxtrend.pipeline.ingest.doxygen.readers.maps import read_map, starts_like_map
from doxtrend.pipeline.ingest.doxygen.readers.markup import decode
from doxtrend.pipeline.ingest.doxygen.readers.observations import Observation, OutputFile
from doxtrend.pipeline.ingest.doxygen.readers.registry import FORMATS, GRAPHS, is_doxygen_name
from doxtrend.pipeline.model.diagnostics import Diagnostic
from doxtrend.pipeline.model.languages import file_name
from doxtrend.pipeline.model.limits import MAX_FILE_BYTES
from doxtrend.pipeline.model.tree import AbsentError, Read, SeekableTree, TooLargeError
from doxtrend.pipeline.system.errors import DamagedFileError

LFS_POINTER = b"version https://git-lfs."


class FileToRead(NamedTuple):
    name: str
    size: int
    file: OutputFile


@dataclass
class Batch:
    observations: list[Observation] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)
    unread: list[FileToRead] = field(default_factory=list)
    absent: list[FileToRead] = field(default_factory=list)

    def extend(self, other: "Batch") -> None:
        self.observations += other.observations
        self.diagnostics += other.diagnostics
        self.unread += other.unread
        self.absent += other.absent


def read_batch(files: Iterable[tuple[FileToRead, Read]]) -> Batch:
    """Reads some files. Errors of the disk or network are raised, since the content may be fine."""
    # An archive that was updated in place holds a name twice, and its last member counts.
    outcomes = {wanted.name: (wanted, _outcome(wanted, read)) for wanted, read in files}
    batch = Batch()
    for wanted, outcome in outcomes.values():
        if isinstance(outcome, list):
            batch.observations += outcome
        elif outcome is None:
            batch.absent.append(wanted)
        # Sites hold hand-written pages too, and those need not be whole.
        elif not wanted.file.key or is_doxygen_name(file_name(wanted.name)):
            batch.diagnostics.append(outcome)
            batch.unread.append(wanted)
    return batch


def _outcome(wanted: FileToRead, read: Read) -> list[Observation] | Diagnostic | None:
    try:
        if wanted.size > MAX_FILE_BYTES:
            raise TooLargeError
        found = read_file(read(), wanted.file)
    except AbsentError:
        return None
    except TooLargeError:
        message = f"Not read: it is past the limit of {MAX_FILE_BYTES >> 20} MiB."
        return Diagnostic("file_too_large", wanted.name, message)
    except DamagedFileError as error:
        return Diagnostic("damaged_file", wanted.name, f"Not read: {error}.")
    for observation in found:
        observation.member = wanted.name
    return found


def read_by_name(tree: SeekableTree, with_names: bool, files: list[FileToRead]) -> Batch:
    with scanning_with(ScanCache(), with_names):
        return read_batch((wanted, partial(tree.read, wanted.name)) for wanted in files)


def read_file(data: bytes, file: OutputFile) -> list[Observation]:
    text = decode(data)
    is_unnamed = file.key is None and file.kind == "map"
    if is_unnamed and not starts_like_map(text):
        return []
    if data.startswith(LFS_POINTER):
        raise DamagedFileError("it is a Git LFS pointer. Use a checkout after `git lfs pull`")
    if "\0" in text:
        raise DamagedFileError("it holds binary data")
    if file.kind not in GRAPHS and starts_like_map(text):
        return read_map(text, OutputFile("map"))
    return FORMATS[file.kind].read(text, file)
