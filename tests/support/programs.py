"""Small programs that are patched, and then linked and run."""

import subprocess

from tests.support.harness import program, start


def runs(code, flags=""):
    """Builds every source into one program, and returns its exit status, or else the errors."""
    units = sorted(str(p.relative_to(code)) for p in code.rglob("*") if p.suffix in (".c", ".cpp"))
    is_c = units[0].endswith(".c")
    compiler = [program("gcc"), "-Werror=implicit"] if is_c else [program("g++"), "-std=c++20"]
    line = [*compiler, "-I.", *flags.split(), *units, "-o", str(code.parent / "program")]
    done = subprocess.run(line, cwd=code, capture_output=True, text=True)
    return done.stderr if done.returncode else subprocess.run(code.parent / "program").returncode


def apply_patch(home, code, *flags):
    """Returns what doxtrend said. It must end well, and git refuses a patch that is empty."""
    with start(home, "cuts", "--patch", code, *flags) as process:
        diff, said = process.stdout.buffer.read(), process.stderr.read()
    assert process.returncode == 0, said
    subprocess.run(["git", "apply"], input=diff, cwd=code, check=True, capture_output=True)
    return said
