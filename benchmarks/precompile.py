"""The CPU time that the advised precompiled headers save, with their own compilation counted.

    python -m benchmarks.precompile CODE:BUILD ... [--compilers "g++ -O0" "clang++ -O2"]

BUILD has the compile_commands.json of CODE. Its commands are run with each compiler and level.
"""

import json
import shlex
import sys
import tempfile
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from pathlib import Path

from benchmarks.measure import doxtrend
from doxtrend.pipeline.text.escaping import markdown_table


def saving(home: Path, build: Path, compiler: str) -> str:
    """It is that of the target which reads most."""
    program, *flags = compiler.split()
    for_c = program.replace("clang++", "clang").replace("g++", "gcc")
    entries = json.loads((build / "compile_commands.json").read_bytes())
    for entry in entries:
        words = entry.pop("arguments", None) or shlex.split(entry.pop("command"))
        entry["arguments"] = [
            for_c if entry["file"].endswith(".c") else program,
            *words[1:],
            *flags,
            "-w",
        ]
    (home / "commands.json").write_text(json.dumps(entries))
    targets = json.loads(doxtrend(home, "precompile", "--format", "json").output)
    best = max(targets, key=lambda target: target["build_bytes"])["target"]
    options = ("--target", best, "--verify", "--compile-commands", home / "commands.json")
    (tried,) = json.loads(doxtrend(home, "precompile", "--format", "json", *options).output)
    if "seconds_before" not in tried:
        return "no header"
    return f"{1 - tried['seconds_after'] / tried['seconds_before']:.0%}"


def main() -> None:
    parser = ArgumentParser(description=__doc__, formatter_class=RawDescriptionHelpFormatter)
    parser.add_argument("projects", nargs="+", metavar="CODE:BUILD")
    parser.add_argument("--compilers", nargs="+", default=["g++ -O0", "clang++ -O0", "g++ -O2"])
    arguments = parser.parse_args()
    rows = []
    for project in arguments.projects:
        code, build = (Path(folder).resolve() for folder in project.split(":"))
        with tempfile.TemporaryDirectory() as folder:
            options = ("--from-source", "--compile-commands", build, "--release", "1")
            doxtrend(Path(folder), "run", code, *options)
            rows.append([code.name, *(saving(Path(folder), build, c) for c in arguments.compilers)])
        print(*rows[-1], file=sys.stderr, flush=True)
    print(markdown_table(["project", *arguments.compilers], rows))


if __name__ == "__main__":
    main()
