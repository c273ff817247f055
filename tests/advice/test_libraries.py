"""Advice about installed libraries, whose names come from their headers."""

import subprocess

import pytest

from tests.support.harness import doxtrend, finish, program, query, start, write_files
from tests.support.in_memory import advice_in, release_of
from tests.support.source_code import read_code


def header(name, text):
    """It is large enough to be worth a cut."""
    filler = "".join(f"int {name}_filler{n}(int, int, int);\n" for n in range(2000))
    return f"#pragma once\n{text}\n{filler}"


INSTALLED = {
    "gui/GuiAll": '#include "gwidget.h"\n#include "glabel.h"\n#include "gmenu.h"\n#include "gtable.h"\n',
    "gui/gwidget.h": header("w", "#define slots\nclass GMenu;\nclass GWidget { public: GMenu* menu(); void show(); };"),
    "gui/glabel.h": header("l", '#include "gwidget.h"\nclass GLabel : public GWidget {};'),
    "gui/gmenu.h": header("m", '#include "gwidget.h"\nclass GMenu : public GWidget { public: void clear(); };'),
    "gui/gtable.h": header("t", "#include <string>\nclass GTable { public: void show(); };"),
    **{f"gui/{name}": f'#include "{name.lower()}.h"\n' for name in ("GWidget", "GLabel", "GMenu", "GTable")},
    "data/tree_fwd.hpp": "#pragma once\nnamespace data { template <class T> class basic_tree; using tree = basic_tree<int>; }\n",
    "data/tree.hpp": header("tree", '#include <data/tree_fwd.hpp>\n#include <data/detail/node.hpp>\nnamespace data { template <class T> class basic_tree { public: int size() const; }; int buffer(); }'),
    "data/detail/node.hpp": header("node", "namespace data { struct node {}; template <class T> struct printer { static const int kind = 0; }; }"),
    "data/pretty.hpp": header("pretty", "#include <data/tree.hpp>\nnamespace data { template <> struct printer<long> { static const int kind = 1; }; }"),
    "json.hpp": header("json", "#include <string>\ntemplate <class S> static void trim(S& s) { s = s + S(); }\ninline void tidy(std::string& s) { trim(s); }\nstatic void unused(std::string& s) { tidy(s); }"),
    "bus.h": header("bus", "struct Bus { int slots; };"),
}  # fmt: skip


@pytest.fixture(scope="module")
def flags(tmp_path_factory):
    installed = write_files(tmp_path_factory.mktemp("installed"), INSTALLED)
    return f"-isystem {installed} -isystem {installed}/gui"


def commands_for(files, flags):
    return [f"{program('g++')} {flags} -c {name}" for name in files if name.endswith(".cpp")]


USER = {"a.cpp": '#include "a.h"\nint a;\n'}
CASES = {
    "unused": (USER | {"a.h": "#include <data/tree.hpp>\nstruct A { int buffer; int size(); };\n"}, "unused", []),
    "declared": (USER | {"a.h": "#include <GLabel>\nvoid a_show(const GLabel& label);\n"}, "declare", ["class GLabel;"]),
    "forward header": (USER | {"a.h": "#include <data/tree.hpp>\nvoid a_show(const data::tree& tree);\n"}, "declare", ["#include <data/tree_fwd.hpp>"]),
    "umbrella": ({"a.cpp": "#include <GuiAll>\nvoid run() { GLabel label; label.show(); }\n"}, "narrow", ["#include <GLabel>"]),
    "class that is never named": ({"a.cpp": "#include <GuiAll>\nvoid run(GLabel& label) { label.menu()->clear(); }\n"}, "narrow", ["#include <GLabel>", "#include <GMenu>"]),
    "standard header behind it": ({"a.cpp": "#include <GTable>\nstd::string name;\n"}, "narrow", ["#include <string>"]),
    "private header": ({"a.cpp": "#include <data/tree.hpp>\ndata::node first;\n"}, "needed", []),
    "specialisation": ({"a.cpp": "#include <data/pretty.hpp>\n#include <data/tree.hpp>\nint kind = data::printer<long>::kind;\n"}, "needed", []),
    "header that leans on it": ({"b.h": "struct B : GLabel {};\n", "a.cpp": '#include <GuiAll>\n#include "b.h"\nB b;\n'}, "needed", []),
}  # fmt: skip


@pytest.mark.parametrize("case", CASES)
def test_the_verdict_on_the_header_of_a_library(tmp_path, flags, case):
    files, verdict, added = CASES[case]
    release = release_of(tmp_path, files, commands_for(files, flags))
    first = release.tables["includes"].filter("is_external", line=1).row(0)
    advice = advice_in(release)[first[:2]]
    edits = sorted(edit.text for edit in advice.edits if edit.action != "remove")
    assert (advice.judgement.verdict, edits) == (verdict, added), advice.reason


def test_the_patch_is_proved_and_builds(tmp_path, flags):
    files = {
        "a.h": "#pragma once\n#include <GuiAll>\n#include <json.hpp>\nvoid show(GLabel* label);\n",
        "a.cpp": '#include "a.h"\nvoid show(GLabel* label) { label->menu()->clear(); }\n',
        "b.cpp": '#include "a.h"\nvoid run() { show(nullptr); }\n',
    }
    commands = commands_for(files, flags)
    home, code = read_code(tmp_path, files, commands), tmp_path / "code"
    line = ("--patch", code, "--verify", "--compile-commands", tmp_path / "commands.json")
    result = finish(start(home, "cuts", *line))
    assert "2 cuts kept, 0 dropped" in result.err
    subprocess.run(["patch", "-sp1"], input=result.out.encode(), cwd=code, check=True)
    for command in commands:
        subprocess.run(command.split(), cwd=code, check=True)


def test_a_split_frees_a_header_of_a_library(tmp_path, flags):
    files = {"a.h": "#pragma once\n#include <GTable>\nstruct View : GTable {};\nint count();\n"}
    files |= {f"u{n}.cpp": f'#include "a.h"\nint u{n} = count();\n' for n in range(3)}
    home = read_code(tmp_path, files, commands_for(files, flags))
    assert query(home, "select included, symbols from split_advice") == [("GTable", ["View"])]


def test_no_rule_vouches_for_a_precompiled_library(tmp_path, flags):
    files = {f"u{n}.cpp": f"#include <GuiAll>\nGLabel u{n};\n" for n in range(12)}
    home = read_code(tmp_path, files, commands_for(files, flags))
    assert query(home, "from precompile_advice") == []
    assert (
        "a library may obey any macro), so try one with --verify"
        in doxtrend(home, "precompile").out
    )
