"""The example that a rule has in its docstring."""

import inspect
import re
from collections import defaultdict


def example_of(check):
    """Returns the text of each file, by its name."""
    files, name, indent = defaultdict(str), None, 0
    for line in inspect.getdoc(check).split("\n")[2:]:
        if start := re.match(r"([\w./]+): +", line):
            name, indent = start[1], start.end()
        files[name] += line[indent:] + "\n"
    return files
