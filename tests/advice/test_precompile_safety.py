"""Projects that a careless precompiled header would change. CMake builds each with the advice."""

import pytest

from tests.support.cmake import CMakeProject
from tests.support.harness import build, doxtrend, write_files

HEAVY = "#pragma once\n#include <string>\n"
BASE = '#include "base.h"\n'


def case(base, main, **more):
    """Eight sources read base.h plainly, and main.cpp does something odd."""
    files = {"base.h": HEAVY + base, "main.cpp": main, **more.pop("files", {})}
    return {"files": files, "common": BASE, **more}


LIBRARY = "target_include_directories(app SYSTEM PRIVATE ../library)"
TRAPS = {
    "a source turns its asserts on": case(
        "#include <assert.h>\n",
        f"#undef NDEBUG\n{BASE}int main() {{ int n = 1; assert(n--); return n; }}\n",
        cmake="target_compile_definitions(app PRIVATE NDEBUG)",
    ),
    "a macro that the header's code names": case(
        "enum { WIDTH = 1 };\ninline int width() { return sizeof(WIDTH) == 4 ? 1 : 0; }\n",
        f"#define width narrow\n{BASE}int main() {{ return narrow() - 1; }}\n",
    ),
    "a keyword as a macro": case(
        "class Safe { int code = 0; private: int key = 0; };\n",
        f"#include <string>\n#define private public\n{BASE}int main() {{ return Safe().key; }}\n",
    ),
    "a pragma around the include": case(
        "struct Frame { char kind; int size; };\n",
        f"#include <string>\n#pragma pack(push, 1)\n{BASE}#pragma pack(pop)\n"
        "int main() { return sizeof(Frame) - 5; }\n",
    ),
    "a namespace around the include": case(
        "inline int zero() { return 0; }\n",
        f"#include <string>\nnamespace old {{\n{BASE}}}\nint main() {{ return old::zero(); }}\n",
    ),
    "a linkage that a macro opens": case(
        "int zero(void);\n",
        f'#include <string>\n#include "c.h"\nC_BEGIN\n{BASE}C_END\nint main() {{ return zero(); }}\n',
        files={
            "c.h": '#define C_BEGIN extern "C" {\n#define C_END }\n',
            "zero.c": "int zero(void) { return 0; }\n",
        },
        cmake="target_sources(app PRIVATE zero.c)",
    ),
    "a library below the header, with a switch": case(
        "#include <codec.h>\n",
        f"#define CODEC_WIDE\n{BASE}int main() {{ return sizeof(codec_unit) - 4; }}\n",
        files={"../library/codec.h": "#ifdef CODEC_WIDE\ntypedef int codec_unit;\n#else\ntypedef char codec_unit;\n#endif\n"},
        cmake=LIBRARY,
    ),
    "a library that a source does not read": case(
        "#include <codec.h>\n",
        "static int mix(long) { return 0; }\nint main() { return mix(1); }\n",
        files={"../library/codec.h": "#pragma once\ninline int mix(int) { return 1; }\n"},
        cmake=LIBRARY,
    ),
    "an overload above a later include": case(
        "inline int round_to(int) { return 1; }\n",
        f"static int round_to(double) {{ return 0; }}\nint early() {{ return round_to(2); }}\n{BASE}"
        "int main() { return early(); }\n",
    ),
    "a specialisation that a source did not see": case(
        '#include "size.h"\ntemplate <> struct Size<long> { enum { value = 1 }; };\n',
        '#include "size.h"\nint main() { return Size<long>::value; }\n',
        files={"size.h": "#pragma once\ntemplate <class T> struct Size { enum { value = 0 }; };\n"},
    ),
    "an overload that a template would find": case(
        '#include "show.h"\ninline int text_of(Id) { return 1; }\n',
        '#include "show.h"\nint main() { return show(Id{}); }\n',
        files={"show.h": "#pragma once\nstruct Id {};\ntemplate <class T> int text_of(T) { return 0; }\n"
               "template <class T> int show(T value) { return text_of(value); }\n"},
    ),
    "a macro that a source only tests": case(
        "#define HAS_BASE 1\n",
        "#ifdef HAS_BASE\nint main() { return 1; }\n#else\nint main() {}\n#endif\n",
    ),
    "a standard macro with a fallback": case(
        "#include <climits>\n",
        "#ifndef PATH_MAX\n#define PATH_MAX 0\n#endif\nint main() { return PATH_MAX != 0; }\n",
    ),
    "a standard name that a source has for its own": case(
        "#include <cmath>\n", "static int y1;\nint main() { return y1; }\n"
    ),
    "the overloads of math.h": case(
        "#include <math.h>\n",
        "#include <cmath>\nint main() { return sizeof(sqrt(1.0f)) - sizeof(double); }\n",
    ),
    "a using-directive": case(
        "namespace lib { const int level = 1; }\nusing namespace lib;\n",
        "const int level = 0;\nint main() { return level; }\n",
    ),
    "an object in each unit": case(
        "extern int units;\nstatic const int place = ++units;\n",
        "int units;\nint main() { return units - 8; }\n",
    ),
    "options of one source": case(
        "", f"{BASE}int main() {{}}\n", compiler="clang++",
        cmake="set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -fno-rtti)",
    ),
    "a source in another language": case(
        "", "int main() {}\n", compiler="clang++", files={"view.mm": "int view;\n"},
        cmake="target_sources(app PRIVATE view.mm)",
    ),
    "a source that is not generated yet": case(
        "inline int pick(int) { return 1; }\n", "int made();\nint main() { return made(); }\n",
        files={"made.txt": "static int pick(long) { return 0; }\nint made() { return pick(1); }\n"},
        cmake="add_custom_command(OUTPUT made.cpp COMMAND cp ${CMAKE_SOURCE_DIR}/made.txt made.cpp)\n"
        "target_sources(app PRIVATE ${CMAKE_BINARY_DIR}/made.cpp)",
    ),
}  # fmt: skip
BEYOND_THE_RULES = ()


@pytest.mark.parametrize("name", TRAPS)
def test_the_program_stays_and_the_common_sources_still_gain(tmp_path, name):
    project = CMakeProject(tmp_path, **TRAPS[name]).read()
    assert project.status_with(project.advice().out) == 0
    assert project.users_of_the_header() == (0 if name in BEYOND_THE_RULES else 8)


def test_flags_that_every_source_has_of_its_own(tmp_path):
    """No command shows that these are not the target's."""
    own = "get_target_property(all app SOURCES)\nset_property(SOURCE ${all} PROPERTY COMPILE_DEFINITIONS ON)"
    base = "#ifdef ON\nconst int status = 0;\n#else\nconst int status = 1;\n#endif\n"
    trap = case(base, f"{BASE}int main() {{ return status; }}\n", cmake=own, compiler="clang++")
    project = CMakeProject(tmp_path, **trap).read()
    assert project.status_with(project.advice().out) == 0


def test_no_rule_vouches_for_what_a_configuration_header_changes(tmp_path):
    files = {"config.h": "#pragma once\n#define _GLIBCXX_USE_CXX11_ABI 0\n"}
    common = '#include "config.h"\n#include <string>\n'
    files["main.cpp"] = common + "int main() { return sizeof(std::string) - 8; }\n"
    project = CMakeProject(tmp_path, files, common).read()
    answer = project.advice()
    assert answer.out == "" and "config.h sets _GLIBCXX_USE_CXX11_ABI" in answer.err


@pytest.mark.parametrize("with_commands", [True, False])
def test_a_top_folder_below_the_checkouts_and_brackets_in_names(tmp_path, with_commands):
    files = {"cpp/main [1].cpp": "static int stoi(long);\nint main() {}\n"}
    project = CMakeProject(tmp_path, files, HEAVY, top="cpp").read(with_commands=with_commands)
    assert project.status_with(project.advice().out.replace("${PROJECT_NAME}", "app")) == 0
    assert project.users_of_the_header() == 8
    assert not any("cmake_pch" in line for line in project.commands_of("main [1].cpp"))


def test_a_shared_header_is_left_alone(tmp_path):
    files = {"lib/a.cpp": "int a;\n", "main.cpp": "int main() {}\n"}
    cmake = """add_library(lib STATIC lib/a.cpp)
        target_precompile_headers(lib PRIVATE <cstddef>)
        target_precompile_headers(app REUSE_FROM lib)"""
    answer = CMakeProject(tmp_path, files, "#include <string>", cmake).read().advice()
    assert (
        answer.out == "" and "app gets no header: it has a precompiled header already" in answer.err
    )


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_verify_tries_what_the_build_will_do(tmp_path, compiler):
    """The release is read without the build, so that only the trial can see its flags."""
    files = {
        "base.h": f"{HEAVY}#include <cmath>\n",
        "wide.cpp": f"{BASE}int wide() {{ return 0; }}\n",
        "main.cpp": "static int NAME(long) { return 0; }\nint main() { return NAME(1.0); }\n",
    }
    cmake = """target_compile_definitions(app PRIVATE NAME=ceil)
        set_source_files_properties(wide.cpp PROPERTIES COMPILE_DEFINITIONS WIDE)"""
    project = CMakeProject(tmp_path, files, BASE, cmake, compiler).read(with_commands=False)
    answer = project.advice("--verify", "--compile-commands", project.out)
    assert "main.cpp does without it: the object of main.cpp changes, in .text." in answer.err
    assert "wide.cpp does without it: it has flags or a language of its own" in answer.err
    assert project.status_with(answer.out.replace("${PROJECT_NAME}", "app")) == 0
    assert project.users_of_the_header() == 8


def test_without_commands_the_answer_says_what_the_saving_counts(tmp_path):
    project = CMakeProject(tmp_path, {"main.cpp": "int main() {}\n"}, "#include <string>")
    answer = project.read(with_commands=False).advice()
    assert all("counts all 9 units as one" in text for text in (answer.out, answer.err))
    assert "if all 9 units get them" in doxtrend(project.home, "run").out


def test_one_saving_has_one_percentage(tmp_path):
    files = {f"tool/t{n}.cpp": "#include <regex>\n" for n in range(2)} | {
        "main.cpp": "int main() {}\n"
    }
    cmake = "add_library(tool tool/t0.cpp tool/t1.cpp)"
    home = CMakeProject(tmp_path, files, "#include <string>", cmake).read().home
    ending = doxtrend(home, "run").out.partition("Precompile 1 header for app: ")[2]
    assert f"saves {ending.partition(')')[0]} of the build)" in doxtrend(home, "precompile").out


def test_externals_without_a_weight_rule_out_verdicts_and_percentages(tmp_path, home):
    core = "#pragma once\n#include <QWidget>\n#include <regex>\nstruct Core : QWidget {};\n"
    files = {f"u{n}.cpp": '#include "core.h"\n#include <random>\nCore core;\n' for n in range(2)}
    for release in ("1", "2"):
        write_files(
            tmp_path / "code" / release,
            files | {"core.h": core + f"int v{release * int(release)};"},
        )
    build(home, tmp_path / "code", from_source=True)
    for command in ("precompile", "cuts", "splits", "hotspots", "diff 1 2", "run"):
        out = doxtrend(home, *command.split()).out
        head = out.split("\n")[2 if command == "run" else 0]
        assert head.startswith("2 of the 2 units of 2 include external headers of unknown size (QW")
        assert "%" not in out.replace("lines (+0.0%)", "") and "too small" not in out
    assert "of unknown size" in doxtrend(home, "cuts", "--format", "json").err
