"""Each unit reads the files that `g++ -M` lists for it, or says that it may not."""

import random

import pytest

from benchmarks.dependencies import read_by_units
from doxtrend.pipeline.cpp.preprocessor import conditions
from tests.support.harness import column, query
from tests.support.in_memory import doubts_in, read_by_units_in, release_of
from tests.support.source_code import compiler_reads, doubts, read_code

EITHER = {"yes.h": "int yes;\n", "no.h": "int no;\n"}

# The flags, the lines before a condition, and the condition.
CONDITIONS = [
    ("", "#define ON(x) ON_##x\n#define ON_A 1", "ON(A)"),
    ("", "#define CAT(a, b) a##b\n#define B 2", "CAT(1, 0) == 10 && CAT(, B) == 2"),
    ("", "#define N(...) NTH(__VA_ARGS__, 3, 2, 1)\n#define NTH(a, b, c, n, ...) n", "N(x, y) == 2"),
    ("-std=c++20", "#define F(a, ...) a __VA_OPT__(+ 1)", "F(1) == 1 && F(1, x) == 2"),
    ("", "#define G(a, b, ...) b\n#define F(...) G(0, ##__VA_ARGS__, 7)", "F() == 7 && F(3) == 3"),
    ("", "#define A B\n#define B A", "A"),
    ("", "#define F(x) x\n#define G F", "G(G(2)) == 2 && !F"),
    ("", "#define HAS defined(X)\n#define X", "HAS"),
    ("", '#define X 1\n#pragma push_macro("X")\n#undef X\n#pragma pop_macro("X")', "X"),
    ("", "", "-1 < 0u"),
    ("", "", "-7 / 2 == -3 && -7 % 2 == -1 && (1 << 62) > 0 && ~0u == 18446744073709551615u"),
    ("", "", "'a' == 97 && '\\n' == 10 && '\\x41' == 0x41 && 0b11 == 03 && 1'000 == 1000LL"),
    ("", "", "0 && 1 / 0 || (1 ? 2 : 1 / 0) == 2"),
    ("", "", "true and not false"),
    ("-x c", "", "true || defined __cplusplus"),
    ("-x c", "#include <stdbool.h>", "true && __STDC_VERSION__ == 201710L"),
    ("-x c -std=c99", "#include <unistd.h>", "defined _POSIX_VERSION && defined __STRICT_ANSI__"),
    ("", "#include <cstdint>", "SIZE_MAX > UINT32_MAX"),
    ("", "", "defined SIZE_MAX"),
    ("", "#include <errno.h>", "EAGAIN == EWOULDBLOCK"),
    ("-std=c++14", "", "__cplusplus >= 201703L || __cpp_if_constexpr"),
    ("-std=c++20", "#include <version>", "__cpp_lib_span && __cpp_concepts >= 201907"),
    ("-std=c++17", "#include <version>", "__cpp_lib_span"),
    ("-fno-exceptions -O2", "", "!defined __cpp_exceptions && __OPTIMIZE__"),
    ("-mavx2", "", "__AVX2__ && __SSE4_2__"),
    ("", "", "__has_cpp_attribute(nodiscard) && __has_attribute(__cold__)"),
    ("", "", "__has_builtin(__builtin_expect)"),
    ("", "", '__has_include("yes.h") && __has_include(<vector>)'),
    ("", "#define NAME <vector>", "__has_include(NAME) && !__has_include(<windows.h>)"),
    ("-DA -UA -DB=2 '-DF(x)=x+1'", "", "!defined A && F(B) == 3"),
]  # fmt: skip


def choosing(before, condition):
    return f'{before}\n#if {condition}\n#include "yes.h"\n#else\n#include "no.h"\n#endif\n'


def assert_as_the_compiler(folder, files, commands):
    release = release_of(folder, files, commands)
    wanted = {c.split()[-1]: compiler_reads(folder / "code", c) for c in commands}
    assert read_by_units_in(release) == wanted
    assert doubts_in(release) == {}
    return release


def test_conditions(tmp_path):
    files = {f"u{n}.cpp": choosing(*case[1:]) for n, case in enumerate(CONDITIONS)}
    commands = [f"gcc {case[0]} -c u{n}.cpp" for n, case in enumerate(CONDITIONS)]
    assert_as_the_compiler(tmp_path, files | EITHER, commands)


def test_ways_to_include(tmp_path):
    files = {
        "computed.c": "#define Q(x) #x\n#define S(x) Q(x)\n#define N yes\n#include S(N.h)\n",
        "angled.c": "#define IN(x) <x.h>\n#include IN(no)\n",
        "next.c": "#include <wrap.h>\n",
        "first/wrap.h": "#if __has_include_next(<wrap.h>)\n#include_next <wrap.h>\n#endif\n",
        "second/wrap.h": "int wrapped;\n",
        "twice.c": '#include "again.h"\n#define AGAIN\n#include "again.h"\n',
        "again.h": choosing("", "defined AGAIN"),
        "once.c": '#include "once.h"\n#define AGAIN\n#include "once.h"\n',
        "once.h": choosing("#pragma once", "defined AGAIN"),
        "elifdef.c": '#define B\n#ifdef A\n#include "no.h"\n#elifdef B\n#include "yes.h"\n#endif\n',
        "spaced.c": '\f#include "yes.h"\n/* a\n */ # /* b */ inc\\\nlude "no.h"\n',
        "itself.c": '#if __INCLUDE_LEVEL__\n#include "yes.h"\n#else\n#include __FILE__\n#endif\n',
    }
    commands = [f"gcc -I. -Ifirst -Isecond -c {name}" for name in files if name.endswith(".c")]
    assert_as_the_compiler(tmp_path, files | EITHER, commands)


ODD_LINES = [
    '#define ERROR\nconst char* text = ERROR"(";\n#include "yes.h"\n',
    'const char* text = u8R"x(\n#include "no.h"\n)x";\n#include "yes.h"\n',
    '#define FOOu8R\nconst char* text = FOOu8R"(";\n#include "yes.h"\n',
    '// ends with a space \\ \n#include "no.h"\n',
    '// C:\\\\\n#include "no.h"\n',
    '/\\\n* comment\n#include "no.h"\n*\\\n/\n#include "yes.h"\n',
    'const char* text = "a\\ \n/*";\n#include "yes.h"\n',
    'char quote = u8\'"\'; /* "\n#include "no.h"\n*/ int many = 1\'0\'0; /*\n#include "no.h"\n*/\n',
    '%:include "yes.h"\n',
    '%:define JOIN(a, b) a %:%: b\n%:if JOIN(1, 0) == 10\n  %: include "yes.h"\n%:endif\n',
    '#include "yes.h"\ntypedef int module;\nmodule loaded;\n',
    "typedef int import;\nimport pending;\n",
]


@pytest.mark.parametrize("suffix", ["c", "cpp"])
def test_lines_that_are_easily_misread(tmp_path, suffix):
    files = {f"u{n}.{suffix}": text for n, text in enumerate(ODD_LINES)}
    tables = assert_as_the_compiler(
        tmp_path, files | EITHER, [f"gcc -w -c {n}" for n in files]
    ).tables
    assert (
        tables["includes"].filter("is_external").is_empty()
        and tables["inactive_includes"].is_empty()
    )


def test_only_a_condition_that_standards_answer_differently_is_in_doubt(tmp_path):
    tests = [
        "defined __cplusplus",
        "__cplusplus >= 201103L",
        "__cplusplus > 201703L",
        "defined __cpp_concepts",
    ]
    files = {f"u{n}.cpp": choosing("", test) for n, test in enumerate(tests)} | EITHER
    assert set(doubts_in(release_of(tmp_path / "assumed", files))) == {"u2.cpp", "u3.cpp"}
    told = release_of(tmp_path / "told", files, defines=["__cplusplus=202002L"])
    assert doubts_in(told) == {}
    assert set(told.tables["includes"]["included"]) == {"yes.h"}


def test_each_unit_pays_only_for_its_own_branch(tmp_path):
    files = {
        "lib.h": '#pragma once\n#ifdef BIG\n#include "big.h"\n#endif\n',
        "big.h": '#include "deep.h"\n' + "int big;\n" * 100,
        "deep.h": "int deep;\n",
        "a.cpp": '#define BIG\n#include "lib.h"\n',
        "b.cpp": '#include "lib.h"\n',
    }
    home = read_code(tmp_path, files)
    sql = "select path, depth, expanded_bytes from include_depth where path like '%.cpp' order by 1"
    assert query(home, sql) == [("a.cpp", 3, 708), ("b.cpp", 1, 0)]
    assert column(home, "select units from header_impact where path = 'big.h'") == [1]
    assert query(home, "from include_chain('p', '1', 'b.cpp', 'big.h')") == []


def test_what_cannot_be_decided_names_its_cause(tmp_path):
    causes = {
        "zlib.h is not at hand": choosing("#include <zlib.h>", "ZLIB_VERNUM > 0x1200"),
        "whether tbb/tbb.h is installed": choosing("", "__has_include(<tbb/tbb.h>)"),
        "whether zlib.h is installed": choosing("", '__has_include("zlib.h")'),
        "__STDC_VERSION__ depends on the standard": choosing("", "__STDC_VERSION__ >= 201112L"),
        "config.h is not at hand": choosing('#include "config.h"', "HAVE_MMAP"),
        "__has_builtin(__builtin_unheard_of)": choosing("", "__has_builtin(__builtin_unheard_of)"),
        "NOTHING names no header": "#include NOTHING\n",
        "#error on line 1": "#error Configure me first.\n",
        "has no #endif": '#if 1\n#include "yes.h"\n',
        "nest past the limit": choosing("#define F(x) x", "F(" * 500 + "1" + ")" * 500),
        "expand past the limit": choosing(
            "".join(f"#define M{n + 1} M{n} + M{n}\n" for n in range(60)), "M60"
        ),
        "200 deep": '#pragma push_macro("X")\n#include __FILE__\n',
        "limit of 16 MiB": "#define A 1\n" * 1_500_000,
    }
    files = {f"u{n}.c": text for n, text in enumerate(causes.values())}
    home = read_code(tmp_path, files | EITHER | {"sure.c": choosing("#include <zlib.h>", "1")})
    found = doubts(home)
    assert [cause for n, cause in enumerate(causes) if cause not in found[f"u{n}.c"]] == []
    assert column(home, "select path from include_depth where is_exact and path like '%.c'") == [
        "sure.c"
    ]


def test_names_that_are_not_plain(tmp_path):
    files = {"caf\udce9.h": "int a;\n", "no\xa0break.h": "int b;\n"}
    files["u.c"] = b'#include "caf\xe9.h"\n#include "no\xc2\xa0break.h"\n'
    home = read_code(tmp_path, files)
    assert read_by_units(home) == {"u.c": {"u.c", "caf\\xe9.h", "no\xa0break.h"}}


class Generator:
    """Directive programs. The macros A to D take no argument, and F and G one."""

    def __init__(self, seed):
        self.random = random.Random(seed)

    def value(self, depth=2, leaves=()):
        pick = self.random.choice
        if depth == 0:
            return pick(["0", "1", "2", "3u", "A", "B", "C", "D", *leaves])
        a, b = (self.value(depth - 1, leaves) for _ in range(2))
        operator = pick(["+", "-", "*", "<", "==", ">=", "&&", "||", "&", "^"])
        forms = [f"{a} {operator} {b}", f"({a}) {operator} {b}", f"!{a}", f"({a} ? {b} : -1)"]
        return pick([*forms, a, f"{pick('FG')}({a})", f"PASTE({pick('ABCD')},)"])

    def lines(self, headers, depth=2):
        pick = self.random.choice
        for _ in range(self.random.randint(2, 5)):
            name, header = pick("ABCD"), pick(headers)
            simple = [
                f"#undef {name}\n#define {name} {self.value(1)}",
                f"#undef {name}",
                f"#define {pick('FG')}(x) ({self.value(1, 'xx').replace('F(', '(').replace('G(', '(')})",
                f'#pragma {pick(["push", "pop"])}_macro("{name}")',
                f'#include "{header}.h"',
                f'#include "{header}.h"',
                f"#include HEADER({header})",
            ]
            if depth == 0 or self.random.random() < 0.6:
                yield pick(simple)
                continue
            yield pick([f"#if {self.value()}", f"#ifdef {name}", f"#if !defined({name})"])
            for start in [
                None,
                *[f"#elif {self.value()}"] * pick([0, 1]),
                *["#else"] * pick([0, 1]),
            ]:
                yield from filter(None, [start])
                yield from self.lines(headers, depth - 1)
            yield "#endif"

    def project(self, headers, units):
        names = [f"h{n}" for n in range(headers)]
        files = {f"{name}.h": "int leaf;\n" for name in names}
        for n, name in enumerate(names[: headers // 2]):
            guard = f"#ifndef H{n}\n#define H{n}\n%s\n#endif\n"
            wrapper = self.random.choice([guard, "#pragma once\n%s\n", "%s\n"])
            files[f"{name}.h"] = wrapper % "\n".join(self.lines(names[n + 1 :]))
        start = "#define Q(x) #x\n#define HEADER(x) Q(x.h)\n#define PASTE(a, b) a##b\n"
        start += "#define F(x) x\n#define G(x) (x + 1)\n"
        return files | {
            f"u{n}.c": start + "\n".join(self.lines(names)) + "\n" for n in range(units)
        }


@pytest.mark.parametrize("seed", range(3))
def test_generated_programs(tmp_path, seed):
    generator = Generator(seed)
    files = generator.project(headers=40, units=80)
    flags = ["", "-DA", "-DA=2 -DB=0", "-DC=D -DD=3"]
    commands = [f"gcc {generator.random.choice(flags)} -c u{n}.c" for n in range(80)]
    ours = read_by_units_in(release_of(tmp_path, files, commands))
    theirs = {c.split()[-1]: compiler_reads(tmp_path / "code", c) for c in commands}
    accepted = {unit: read for unit, read in theirs.items() if read}
    assert len(accepted) > 40 and max(map(len, accepted.values())) > 10
    assert {unit: ours[unit] for unit in accepted} == accepted


def test_no_jumble_of_directives_fails_a_release(tmp_path):
    pick = random.Random(1)
    words = (
        "A B F G ( ) ( ) , # ## ... __VA_ARGS__ __VA_OPT__ defined __has_include < > \" ' \\ 1 0"
    )
    words += " 0x 1e+ 99999999999999999999 ? : / % << - ! '\\x' __has_builtin :: \x01 é u.h"
    heads = ["if", "if", "elif", "else", "endif", "include", "define A", "define F(x, ...)"]
    heads += ["define G(", "define", "undef", "ifdef", "pragma push_macro(", "include_next"]

    def line():
        return (
            f"#{pick.choice(heads)} {' '.join(pick.choices(words.split(), k=pick.randint(0, 6)))}"
        )

    files = {f"u{n}.cpp": "\n".join(line() for _ in range(25)) for n in range(400)}
    home = read_code(tmp_path, files)
    assert column(home, "select count(*) from files") == [400]
    assert column(home, "select message from diagnostics where code = 'advice_failed'") == []


def test_thousands_of_unset_options_are_not_each_tried(tmp_path):
    branches = "".join(f'#elif OPTION_{n}\n#include "yes.h"\n' for n in range(5000))
    files = EITHER | {"a.c": '#include "a.h"\n', "a.h": f"#if 0\n{branches}#endif\n"}
    assert "too many to try each" in doubts_in(release_of(tmp_path, files))["a.h"]


@pytest.mark.parametrize("most_answers", [2, 1000])
def test_units_share_a_conditions_answers_only_where_its_macros_agree(
    tmp_path, monkeypatch, most_answers
):
    monkeypatch.setattr(conditions, "_MOST_ANSWERS", most_answers)
    files = {
        "pick.h": '#if CHOICE % 3 == 0\n#include "third.h"\n#endif\n',
        "third.h": "int third;\n",
    }
    for n in range(40):  # Each name is another way to the answer.
        files[f"u{n}.c"] = (
            f'#define N{n % 11} {n % 7}\n#define CHOICE N{n % 11}\n#include "pick.h"\n'
        )
    home = read_code(tmp_path, files)
    reaching = query(home, "select path from include_depth where transitive_includes = 2")
    assert {path for (path,) in reaching} == {f"u{n}.c" for n in range(40) if n % 7 % 3 == 0}
