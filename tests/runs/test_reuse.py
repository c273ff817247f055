"""Whatever a release reuses from the one before, the result equals a run from nothing."""

import random
import shutil

import pytest

from doxtrend.pipeline.cpp import scan_cache
from doxtrend.pipeline.figures import dominators
from doxtrend.pipeline.figures.metrics import analyse
from doxtrend.pipeline.figures.sizes import SizedGraph
from doxtrend.pipeline.ingest.source import earlier_walks
from doxtrend.pipeline.weights.profile import load_profile
from tests.support.harness import build, configure, dump, program
from tests.support.in_memory import release_of
from tests.support.repository import edit

MACROS = ("FAST", "LEVEL", "HAVE_ZIP", "ZIP_H", "A_H", "_GNU_SOURCE")
HEADERS = [f"{folder}{name}.h" for folder in ("", "inc/", "src/", "zip/") for name in "abcd"]
SOURCES = ["src/one.cpp", "src/two.cpp", "three.cpp", "four.c"]
NAMES = ['"a.h"', '"b.h"', "<c.h>", '"d.h"', '"inc/a.h"', "<zip/b.h>", "<vector>", "<stdio.h>"]
NAMES += ['"config.h"', "NAMED"]
FLAGS = ("-Iinc", "-Isrc", "-I.", "-DFAST", "-DLEVEL=2", "-include inc/a.h")


def some_lines(dice):
    macro, name = dice.choice(MACROS), dice.choice(NAMES)
    test = dice.choice(
        [f"ifdef {macro}", f"ifndef {macro}", f"if {macro} > 1", "if __has_include(<c.h>)"]
    )
    return dice.choice(
        [
            *[f"#include {name}\n"] * 3,
            f"#{test}\n#include {name}\n#endif\n",
            f"#{test}\n#define {dice.choice(MACROS)} 2\n#else\n#include {name}\n#endif\n",
            f"#define {macro} {dice.randrange(4)}\n",
            f"#define NAMED {dice.choice(NAMES[:4])}\n",
            f"#undef {macro}\n",
            f"#{test}\n#error not so\n#endif\n",
            f"int v{dice.randrange(999)};\n",
        ]
    )


def edited(dice, files, flags, settings):
    """Returns the project after one random edit."""
    files, path = {p: list(parts) for p, parts in files.items()}, dice.choice(HEADERS + SOURCES)
    parts = files.setdefault(path, [])  # A new file may shadow another.
    match dice.randrange(12):
        case 0 if path != SOURCES[0]:
            del files[path]
        case 1:
            flags = dice.sample(FLAGS, 3)
        case 2:
            settings = {"defines": dice.sample(MACROS[:3], 1), "include_paths": ["inc"]}
        case 3:
            settings = dice.choice([{}, {"exclude": ["zip/"]}, {"undefines": ["FAST"]}])
        case 4 | 5:
            parts.insert(0, "\nint moves_the_lines;\n")
        case 6 | 7:
            files[path] = [part.replace(" 2\n", " 0\n").replace(" 1\n", " 2\n") for part in parts]
        case 8 if parts:
            del parts[dice.randrange(len(parts))]
        case _:
            parts.insert(dice.randint(0, len(parts)), some_lines(dice))
    return files, flags, settings


def text_of(path, parts):
    guard = path.upper().replace("/", "_").replace(".", "_")
    if path.endswith(("a.h", "b.h")):
        return f"#ifndef {guard}\n#define {guard}\n{''.join(parts)}#endif\n"
    return "".join(["#pragma once\n" if path.endswith("c.h") else "", *parts])


def history(seed, length):
    dice = random.Random(seed)
    paths = [*dice.sample(HEADERS, 9), *SOURCES]
    state = {path: [some_lines(dice) for _ in range(5)] for path in paths}, FLAGS[:2], {}
    for _ in range(length):
        files, flags, settings = state = edited(dice, *state)
        yield {path: text_of(path, parts) for path, parts in files.items()}, flags, settings


def forget_everything():
    earlier_walks._last.clear()
    dominators._last_release.clear()
    scan_cache._remembered.clear()


@pytest.mark.parametrize(("seed", "has_build"), [(1, False), (2, False), (3, False), (4, True)])
def test_each_edit_gives_the_tables_of_a_first_reading(tmp_path, monkeypatch, seed, has_build):
    walked, real = [], earlier_walks.walk
    monkeypatch.setattr(earlier_walks, "walk", lambda *given: walked.append(1) or real(*given))

    def tables_of(files, flags, settings):
        shutil.rmtree(tmp_path / "code", ignore_errors=True)
        sources = [path for path in SOURCES[:3] if has_build and path in files]
        commands = [f"{program('g++')} {' '.join(flags)} -c {path}" for path in sources]
        release = release_of(tmp_path, files, commands, **settings)
        figures = analyse(release, SizedGraph(release, load_profile(None))).tables
        return {name: table.rows() for name, table in [*release.tables.items(), *figures.items()]}

    states = list(history(seed, 8 if has_build else 40))
    in_turn, with_reuse = [tables_of(*state) for state in states], len(walked)
    for state, tables in zip(states, in_turn, strict=True):
        forget_everything()
        assert tables_of(*state) == tables
    assert with_reuse < len(walked) - with_reuse


def test_nights_give_the_warehouse_of_one_run(tmp_path):
    (repository := tmp_path / "code").mkdir()
    source = "[projects.p]\nsources = {location = '../code', tags = '*', from_source = true}\n"
    configure(tmp_path / "nightly", source)
    before = {}
    for night, (files, _, _) in enumerate(history(5, 5), start=1):
        edit(repository, "Edit", dict.fromkeys(before) | files, tag=f"1.{night}")
        build(tmp_path / "nightly")
        before = files
    forget_everything()
    configure(tmp_path / "once", source)
    build(tmp_path / "once")
    assert dump(tmp_path / "nightly") == dump(tmp_path / "once")
