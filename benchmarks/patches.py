"""Whether whole patches build, link and pass a project's own tests, with and without --verify.

    python -m benchmarks.patches CODE:BUILD ...

BUILD is a CMake folder for CODE, with its compile_commands.json. This builds the project and runs
its tests, and it patches CODE and takes each patch back. So give it a copy that you trust.
"""

import re
import subprocess
import sys
import tempfile
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from pathlib import Path
from time import perf_counter

from doxtrend.pipeline.system.workers import cores_for
from doxtrend.pipeline.text.escaping import markdown_table

_CORES = cores_for(None)
_PASSED = re.compile(r"Test +#\d+: (\S+) \.* +Passed")
_COUNTS = re.compile(r"Verified: (\d+) cuts? kept, (\d+) dropped, (\d+) unproved")
_MEASURED = re.compile(r"([\d,]+) bytes before and ([\d,]+) after, and ([\d.]+) s")


def _passing_tests(build: Path) -> set[str] | None:
    """Returns None if the project does not build."""
    if subprocess.run(["cmake", "--build", build, f"-j{_CORES}"], capture_output=True).returncode:
        return None
    line = ["ctest", "--test-dir", str(build), "--timeout", "60"]  # Some tests share files.
    return set(_PASSED.findall(subprocess.run(line, capture_output=True).stdout.decode("latin-1")))


def _outcome(code: Path, build: Path, diff: bytes, before: set[str]) -> str:
    if not diff:
        return "is empty"
    subprocess.run(["patch", "--binary", "-sp1"], input=diff, cwd=code, check=True)
    try:
        after = _passing_tests(build)
    finally:
        subprocess.run(["patch", "--binary", "-Rsp1"], input=diff, cwd=code, check=True)
    return "does not build" if after is None else "passes" if before <= after else "fails tests"


def try_patches(code: Path, build: Path, home: str) -> dict[str, str]:
    def doxtrend(*arguments: object) -> "subprocess.CompletedProcess[bytes]":
        line = [sys.executable, "-m", "doxtrend", *map(str, arguments), "--home", home]
        done = subprocess.run(line, capture_output=True)
        if done.returncode:
            sys.exit(done.stderr.decode())
        return done

    if (before := _passing_tests(build)) is None:
        sys.exit(f"{code} does not build as it is.")
    doxtrend("run", code, "--from-source", "--compile-commands", build, "--release", "1")
    plain, start = doxtrend("cuts", "--patch", code), perf_counter()
    proved = doxtrend("cuts", "--patch", code, "--verify", "--compile-commands", build)
    seconds, said = perf_counter() - start, proved.stderr.decode()
    print(said, file=sys.stderr)
    counts, measured = _COUNTS.search(said), _MEASURED.search(said)
    old, new, cpu = (
        (float(n.replace(",", "")) for n in measured.groups()) if measured else (1, 1, 0)
    )
    verified = _outcome(code, build, proved.stdout, before)
    is_same = plain.stdout == proved.stdout
    return {
        "tests": str(len(before)),
        "unverified": verified if is_same else _outcome(code, build, plain.stdout, before),
        "verified": verified,
        "kept, dropped, unproved": ", ".join(counts.groups()) if counts else "",
        "bytes saved": f"{1 - new / old:.1%}",
        "verifying": f"{seconds:.0f} s, {seconds * _CORES / cpu:.1f}x" if cpu else "",
    }


def main() -> None:
    parser = ArgumentParser(description=__doc__, formatter_class=RawDescriptionHelpFormatter)
    parser.add_argument("projects", nargs="+", metavar="CODE:BUILD")
    rows = []
    for project in parser.parse_args().projects:
        code, build = (Path(folder).resolve() for folder in project.split(":"))
        with tempfile.TemporaryDirectory() as home:
            rows.append({"project": code.name, **try_patches(code, build, home)})
        print(*rows[-1].items(), file=sys.stderr, flush=True)
    print(markdown_table(list(rows[0]), [list(row.values()) for row in rows]))


if __name__ == "__main__":
    main()
