"""Which program of a compile command may be run. The commands come from a file."""

import os
import shutil
from collections.abc import Collection
from pathlib import Path

from doxtrend.pipeline.cpp.preprocessor.options import MSVC, Options
from doxtrend.pipeline.ingest.source.builds.options import is_named_like_a_compiler


class NotAskedError(Exception):
    """The message says why a compiler is not asked, as a clause."""


def program_to_ask(options: Options, untrusted: Collection[str]) -> str:
    """Returns its absolute path. Nothing in the `untrusted` folders is ever run."""
    name = options.program or ""
    if options.compiler == MSVC or not is_named_like_a_compiler(name):
        raise NotAskedError(f"{name} is not named like gcc or clang")
    if "/" in name and name[0] != "/" and name[1] != ":":
        raise NotAskedError(f"{name} is a relative path, and so a part of the source or the build")
    if (found := shutil.which(name)) is None:
        raise NotAskedError(f"{name} is not installed here")
    # A link may lead into the source or the build, and one in there may lead to any program.
    path = Path(os.path.abspath(found))  # noqa: PTH100
    places = (*(folder.resolve() for folder in path.parents), path.resolve())
    if any(place.is_relative_to(Path(top).resolve()) for place in places for top in untrusted):
        raise NotAskedError(f"{name} lies in the source or the build")
    return str(path)
