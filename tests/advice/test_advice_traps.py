"""Code on which a plausible cut would break. Each is patched, linked and run."""

import pytest

from tests.support.harness import build, build_history, doxtrend, query, write_files
from tests.support.programs import apply_patch, runs
from tests.support.repository import commit

ONCE = "#pragma once\n"
# Each has the include that must stay, then its files.
TRAPS = {
    "a function named like a keyword of C": (
        ("main.cpp", "limit.h"),
        {
            "limit.h": "namespace io { inline int restrict(int size) { return size; } }\n",
            "main.cpp": '#include "limit.h"\nnamespace io { int size() { return restrict(0); } }\n',
        },
    ),
    "a name that a macro pastes": (
        ("main.cpp", "codes.h"),
        {
            "codes.h": "enum { CODE_fine = 0 };\n",
            "main.cpp": '#include "codes.h"\n#define CODE(name) CODE_##name\nint status = CODE(fine);\n',
        },
    ),
    "a macro that is pasted from two arguments, and uses more": (
        ("main.cpp", "levels.h"),
        {
            "join.h": "#define JOIN(a, b) a##b\n",
            "levels.h": "int level_of(int);\n#define LOG_INFO sizeof(level_of(1))\n",
            "main.cpp": '#include "join.h"\n#include "levels.h"\nint size = JOIN(LOG, _INFO);\n',
        },
    ),
    "streams that another unit's initialiser needs": (
        ("a.cpp", "iostream"),
        {
            "a.cpp": "#include <iostream>\nint a;\n",
            "b.cpp": "int greet();\nint greeted = greet();\n",
            "main.cpp": '#include <iostream>\nint greet() { std::clog << "hi"; return 0; }\n',
        },
    ),
    "a base class named like the class": (
        ("id3.h", "tag.h"),
        {
            "tag.h": "namespace lib { class Tag {}; }\n",
            "id3.h": '#include "tag.h"\nnamespace lib::id3 { class Tag : public lib::Tag {}; }\n',
            "main.cpp": '#include "id3.h"\nlib::id3::Tag tag;\n',
        },
    ),
    "a covariant return type": (
        ("ogg.h", "comment.h"),
        {
            "file.h": ONCE
            + "struct Tag {};\nstruct File { virtual Tag* tag() const { return 0; } };\n",
            "comment.h": '#include "file.h"\nstruct Comment : Tag { int vendor, fields; };\n',
            "ogg.h": '#include "file.h"\n#include "comment.h"\n'
            "struct Ogg : File { Comment* tag() const override { return 0; } };\n",
            "main.cpp": '#include "ogg.h"\nOgg ogg;\n',
        },
    ),
    "a header that leans on a class with a constructor": (
        ("main.cpp", "file.h"),
        {
            "file.h": "struct File { File() {} int read() { return 0; } };\n",
            "utils.h": "inline int word(File* from) { return from->read(); }\n",
            "main.cpp": '#include "file.h"\n#include "utils.h"\nint (*reader)(...) = (int (*)(...)) word;\n',
        },
    ),
    "a header that leans on the definition of what it declares": (
        ("main.cpp", "file.h"),
        {
            "file.h": "struct File { int read() { return 0; } };\n",
            "utils.h": "struct File;\ninline int count() { File file; return file.read(); }\n",
            "main.cpp": '#include "file.h"\n#include "utils.h"\nint total = count();\n',
        },
    ),
    "a configuration that both routes bring under an #if": (
        ("main.c", "common.h"),
        {
            "config.h": ONCE + "#define HAS_VERSION\nint configured(void);\n",
            "common.h": '#ifndef NO_CONFIG\n#include "config.h"\n#endif\nint common(void);\n',
            "version.h": '#include "config.h"\nint version(void);\n',
            "main.c": '#include "common.h"\n#ifdef HAS_VERSION\n#include "version.h"\n'
            "int version(void) { return 1; }\n#else\n#error lost\n#endif\n",
        },
    ),
    "a configuration that the other route brings too late": (
        ("main.c", "common.h"),
        {
            "config.h": ONCE + "#define HAS_VERSION\nint configured(void);\n",
            "common.h": '#include "config.h"\nint common(void);\n',
            "version.h": '#include "config.h"\nstatic int version(void) { return 1; }\n',
            "main.c": '#include "common.h"\n#ifndef HAS_VERSION\n#error lost\n#endif\n'
            '#include "version.h"\nint first(void) { return version(); }\n',
        },
    ),
    "a type that the other route brings too late": (
        ("main.c", "common.h"),
        {
            "types.h": ONCE + "typedef int word;\n",
            "common.h": '#include "types.h"\nint common(void);\n',
            "leaning.h": "static word twice(word n) { return 2 * n; }\n",
            "version.h": '#include "types.h"\nstatic word version(void) { return 1; }\n',
            "main.c": '#include "common.h"\n#include "leaning.h"\n#include "version.h"\n'
            "int first(void) { return twice(version()); }\n",
        },
    ),
    "an enumeration behind a typedef": (
        ("main.c", "mode.h"),
        {
            "types.h": ONCE + "typedef enum Mode Mode;\n",
            "mode.h": ONCE + '#include "types.h"\nenum Mode { READ };\n',
            "open.h": ONCE + '#include "types.h"\nint open_as(Mode mode);\n',
            "open.c": '#include "mode.h"\nint open_as(Mode mode) { return mode != READ; }\n',
            "main.c": '#include "mode.h"\n#include "open.h"\nint main(void) { return open_as(0); }\n',
        },
    ),
    "an overload that a template prefers": (
        ("main.cpp", "point_cost.h"),
        {
            "sum.h": "template <class T> int cost(T) { return 1; }\n"
            "template <class T> int sum(T one) { return cost(one); }\n",
            "point.h": ONCE + "struct Point {};\n",
            "point_cost.h": '#include "point.h"\ninline int cost(Point) { return 0; }\n',
            "main.cpp": '#include "sum.h"\n#include "point.h"\n#include "point_cost.h"\n'
            "int main() { return sum(Point()); }\n",
        },
    ),
    "a header that gets a macro only after its child has used it": (
        ("first.h", "limit.h"),
        {
            "limit.h": ONCE + "#define LIMIT 4\nint limit();\n",
            "ring.h": "struct Ring { int slots[LIMIT]; };\n",
            "queue.h": '#include "ring.h"\n#include "limit.h"\nstruct Queue { Ring ring[LIMIT]; };\n',
            "first.h": '#include "limit.h"\nstruct First {};\n',
            "main.cpp": '#include "first.h"\n#include "queue.h"\nFirst first;\nQueue queue;\n',
        },
    ),
    "a macro that works with a class which it never names": (
        ("enrol.h", "registry.h"),
        {
            "hub.h": ONCE + "struct Registry;\nRegistry& hub();\n",
            "registry.h": ONCE + "struct Registry { int add(int); };\n",
            "enrol.h": '#include "hub.h"\n#include "registry.h"\n#define ENROL(n) hub().add(n)\nint enrolled();\n',
            "main.cpp": '#include "enrol.h"\nint (*count)() = 0;\nusing Size = decltype(enrolled());\n',
        },
    ),
}


def patched_and_run(folder, files):
    """A spare source has a cut that is right, so that no patch is empty. Returns the home."""
    main = next(path for path in files if path.startswith("main."))
    spare = "#include <stdio.h>\n" + (
        "" if "main(" in files[main] else "int main(void) { return 0; }\n"
    )
    code = write_files(
        folder / "code", files | {main.replace("main", "spare"): spare + "int spare;\n"}
    )
    assert runs(code) == 0
    build(folder / "home", code, from_source=True)
    apply_patch(folder / "home", code)
    assert runs(code) == 0
    return folder / "home"


@pytest.mark.parametrize("trap", TRAPS)
def test_the_include_stays(tmp_path, trap):
    include, files = TRAPS[trap]
    sql = "select verdict from include_advice where includer = ? and included = ?"
    assert query(patched_and_run(tmp_path, files), sql, *include) in ([("needed",)], [("unknown",)])


def test_a_namesake_in_a_namespace_that_the_file_never_names_is_not_declared(tmp_path):
    files = {
        "id3.h": "namespace id3 { struct Tag { int title, artist, album; }; }\n",
        "tag.h": "namespace asf { struct Tag { int title, artist, album; }; }\n",
        "file.h": '#include "id3.h"\n#include "tag.h"\nnamespace asf { struct File { Tag* tag; }; }\n',
        "main.cpp": '#include "file.h"\nasf::File file;\n',
    }
    patched_and_run(tmp_path, files)
    patched = (tmp_path / "code" / "file.h").read_text()
    assert "struct Tag;" in patched and "id3" not in patched


def test_nothing_that_is_generated_is_edited(tmp_path, home):
    heavy = "#pragma once\n#include <regex>\nstruct Small {};\nstruct Large { std::regex all; };\n"
    files = {
        "marked.h": f"// This file was automatically generated. DO NOT EDIT.\n#include <map>\n{heavy}",
        "msg.pb.cc": '#include <map>\n#include "marked.h"\nSmall small;\n',
        "config.h": "#include <random>\nint configured();\n",
        "config.h.in": "",
        "main.cpp": '#include <deque>\n#include "config.h"\nint main() { return configured(); }\n',
    }
    build(home, write_files(tmp_path / "code", files), from_source=True)
    assert query(home, "select distinct path from advice_edits") == [("main.cpp",)]
    assert query(home, "from split_advice") == []


def test_a_patch_leaves_alone_what_git_ignores(tmp_path):
    files = {f"{name}.cpp": "#include <regex>\nint n;\n" for name in ("own", "made")}
    home, code = build_history(tmp_path, files), tmp_path / "code"
    commit(write_files(code, files | {".gitignore": "made.cpp\n"}))
    assert "made.cpp is ignored by git" in apply_patch(home, code)
    assert ["regex" in (code / name).read_text() for name in files] == [False, True]


def test_the_real_causes_of_missing_verdicts_are_named(tmp_path, home):
    files = {
        "a.h": '#pragma once\n#include "b.h"\nint a();\n',
        "b.h": '#pragma once\n#include "a.h"\nint b();\n',
        "main.cpp": "#include <QString>\n",
    }
    build(home, write_files(tmp_path / "code", files), from_source=True)
    said = doxtrend(home, "cuts").err
    assert "is in a cycle" in said and "the names of <QString> are not known" in said
    assert "--from-source" not in said
