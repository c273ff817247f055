"""A cold run with parts switched off: `python -m benchmarks.without SOURCE HOME [PART...]`."""

import sys
from contextlib import ExitStack
from unittest.mock import patch

from doxtrend.pipeline.cli.main import main

# With None from these, doxtrend takes the part for unknown.
_FUNCTIONS = {"advice": "scan_names", "bytes": "code_bytes"}

if __name__ == "__main__":
    source, home, *parts = sys.argv[1:]
    with ExitStack() as stack:
        for name in map(_FUNCTIONS.__getitem__, parts):
            stack.enter_context(patch(f"doxtrend.pipeline.cpp.scans.{name}", lambda *_: None))
        sys.exit(main(["run", source, "--home", home, "--project", "benchmark", "--jobs", "1"]))
