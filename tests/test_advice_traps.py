"""Code on which a plausible cut would break. The compiler judges the whole patch of each."""

import subprocess

import pytest

from benchmarks.real_code import Compiler
from tests.support.harness import build, build_history, finish, query, start, write_files

ONCE = "#pragma once\n"
# Each has the include that must stay, then its files.
TRAPS = {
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
            "file.h": ONCE + "struct Tag {};\nstruct File { virtual Tag* tag() const; };\n",
            "comment.h": '#include "file.h"\nstruct Comment : Tag { int vendor, fields; };\n',
            "ogg.h": '#include "file.h"\n#include "comment.h"\n'
            "struct Ogg : File { Comment* tag() const override; };\n",
            "main.cpp": '#include "ogg.h"\nOgg ogg;\n',
        },
    ),
    "a header that leans on a class with a constructor": (
        ("main.cpp", "file.h"),
        {
            "file.h": "struct File { File(); int read(); };\n",
            "utils.h": "inline int word(File* from) { return from->read(); }\n",
            "main.cpp": '#include "file.h"\n#include "utils.h"\nint (*reader)(...) = (int (*)(...)) word;\n',
        },
    ),
    "a header that leans on the definition of what it declares": (
        ("main.cpp", "file.h"),
        {
            "file.h": "struct File { int read(); };\n",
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
            "version.h": '#include "config.h"\nint version(void);\n',
            "main.c": '#include "common.h"\n#ifndef HAS_VERSION\n#error lost\n#endif\n'
            '#include "version.h"\nint first(void) { return version(); }\n',
        },
    ),
    "a type that the other route brings too late": (
        ("main.c", "common.h"),
        {
            "types.h": ONCE + "typedef int word;\n",
            "common.h": '#include "types.h"\nint common(void);\n',
            "leaning.h": "word twice(word n);\n",
            "version.h": '#include "types.h"\nword version(void);\n',
            "main.c": '#include "common.h"\n#include "leaning.h"\n#include "version.h"\n'
            "int first(void) { return twice(version()); }\n",
        },
    ),
}


def whole_patch(folder, files):
    """Applies it, and returns the home and the compiler's errors."""
    code, home = write_files(folder / "code", files), folder / "home"
    compiler = Compiler(code, "-I.")
    units = [path for path in files if path.endswith((".c", ".cpp"))]
    assert not any(map(compiler.error_in, units))
    build(home, code, from_source=True)
    diff = finish(start(home, "cuts", "--patch", code)).out
    subprocess.run(["git", "apply", "--allow-empty"], input=diff.encode(), cwd=code, check=True)
    return home, list(filter(None, map(compiler.error_in, units)))


@pytest.mark.parametrize("trap", TRAPS)
def test_the_include_stays(tmp_path, trap):
    include, files = TRAPS[trap]
    home, errors = whole_patch(tmp_path, files)
    assert errors == []
    sql = "select verdict from include_advice where includer = ? and included = ?"
    assert query(home, sql, *include) in ([("needed",)], [("unknown",)])


def test_a_namesake_in_a_namespace_that_the_file_never_names_is_not_declared(tmp_path):
    files = {
        "id3.h": "namespace id3 { struct Tag { int title, artist, album; }; }\n",
        "tag.h": "namespace asf { struct Tag { int title, artist, album; }; }\n",
        "file.h": '#include "id3.h"\n#include "tag.h"\nnamespace asf { struct File { Tag* tag; }; }\n',
        "main.cpp": '#include "file.h"\nasf::File file;\n',
    }
    assert whole_patch(tmp_path, files)[1] == []
    patched = (tmp_path / "code" / "file.h").read_text()
    assert "struct Tag;" in patched and "id3" not in patched


@pytest.mark.parametrize(
    ("line", "verdict"),
    [
        ("static Entry entry;", "unknown"),
        ('static Entry entry("png");', "unknown"),
        ('namespace { const Entry entry{"png"}; }', "unknown"),
        ('static const bool is_added = add("png");', "unknown"),
        ("REGISTER_FORMAT(png);", "unknown"),
        ("static const int size = sizeof(Entry);", "unused"),
        ("extern Entry entry;", "unused"),
        ("static Entry* last;", "unused"),
    ],
)
def test_a_header_may_be_there_for_what_it_registers(tmp_path, line, verdict):
    files = {
        "png.h": f"struct Png {{}};\n{line}\n",
        "main.cpp": '#include "png.h"\nint main() {}\n',
    }
    assert query(build_history(tmp_path, files), "select verdict from include_advice") == [
        (verdict,)
    ]
