"""What a build has shown about its sources, beyond what their text tells."""

from collections.abc import Callable, Mapping
from enum import IntEnum
from typing import NamedTuple


class StartUp(IntEnum):
    """What the compiler has made of a source to run before `main`."""

    NOTHING = 0
    PRIVATE = 1  # It sets up the standard streams, or objects that no other such code can reach.
    REACHES_OUT = 2  # It may use what lies outside its own objects.
    USED = 3  # The code of another source may use its objects at start-up.

    @property
    def matters(self) -> bool:
        """Whether the program may depend on when it runs."""
        return self > StartUp.PRIVATE


class Evidence(NamedTuple):
    configuration: str  # It names the system, the compilers and the build type.
    has_clang: bool
    types: Mapping[str, str]  # Each target has CMake's word for it, such as STATIC_LIBRARY.
    linked_whole: frozenset[str]  # A linker takes all sources of these targets, in their order.
    reordered: frozenset[str]  # Link-time optimisation decides the order of start-up in these.
    start_up: Mapping[str, StartUp]  # The key is the CMake path of a source that was compiled.
    # This tells whether the proof sees all the code of the file at a path.
    is_compared_whole: Callable[[str], bool]
