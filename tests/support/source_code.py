"""Small projects that are read as source code, and the compiler's view of them."""

import json

from benchmarks.dependencies import read_by_compiler
from tests.support.harness import build, configure, program, query, write_files


def read_code(folder, files, commands=None, settings="", release="1"):
    """Returns the home. A command is a whole entry, or a line that ends with its file."""
    code, home = write_files(folder / "code", files), folder / "home"
    source = f"location = '../code', release = '{release}', from_source = true"
    if commands:
        entries = [entry_for(code, one) if isinstance(one, str) else one for one in commands]
        write_files(folder, {"commands.json": json.dumps(entries)})
        source += ", compile_commands = '../commands.json'"
    configure(home, f"[projects.p]\nsources = {{{source}}}\n{settings}")
    assert build(home).errors == []
    return home


def entry_for(code, command):
    return {"directory": str(code), "command": command, "file": command.split()[-1]}


def compiler_reads(code, command):
    """The project's files that the command reads, or None if the compiler refuses it."""
    program("g++")
    files = read_by_compiler(entry_for(code, command))
    return files and {str(f.relative_to(code)) for f in files if f.is_relative_to(code)}


def doubts(home):
    """For each file that is not exact by itself, what its diagnostics say."""
    sql = "select path, string_agg(message) from diagnostics where severity <> 'info' group by 1"
    return dict(query(home, sql))
