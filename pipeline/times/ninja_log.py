"""The file .ninja_log, in which ninja notes how long each output took."""

import re
from pathlib import Path
from typing import NamedTuple

from doxtrend.pipeline.system.errors import UsageError

_FIRST_LINE = re.compile(r"# ninja log v\d+")
_ENTRY = re.compile(r"(\d+)\t(\d+)\t-?\d+\t([^\t]+)\t\w+")


class NinjaLog(NamedTuple):
    seconds: dict[str, float]  # The key is an output, as ninja spells it.
    damaged_lines: int


def read_ninja_log(path: Path) -> NinjaLog:
    """The log keeps earlier builds too, so the last line for an output counts."""
    first, *lines = path.read_text(encoding="utf-8-sig", errors="replace").splitlines() or [""]
    if not _FIRST_LINE.fullmatch(first):
        raise UsageError(f"{path} is no log of ninja: it does not start with `# ninja log`.")
    entries = [_ENTRY.fullmatch(line) for line in lines if line and not line.startswith("#")]
    seconds = {one[3]: (int(one[2]) - int(one[1])) / 1000 for one in entries if one}
    return NinjaLog(seconds, entries.count(None))
