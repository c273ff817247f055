"""What a kind of evidence must say about itself. registry.py lists the kinds."""

from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

from doxtrend.pipeline.ingest.doxygen.readers.observations import Observation


class Role(Enum):
    LIST = auto()  # States a file's direct includes, after Doxygen's preprocessor.
    LISTING = auto()  # Has the file's text.
    GRAPH = auto()  # Draws a file's includes or includers. Opened only if it can add something.
    INDEX = auto()  # Names the files of a build, and says nothing about includes.


class OutputFile(NamedTuple):
    """What the name of an output file says about it."""

    kind: str  # The name of its format.
    key: str | None = None
    is_reverse: bool | None = None


class Format(NamedTuple):
    name: str
    role: Role
    recognise: Callable[[str, str], OutputFile | None]  # From a name's stem and extension.
    read: Callable[[str, OutputFile], list[Observation]]
    names_externals: bool = True
