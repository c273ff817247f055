"""The comparison of compiled code, on what real compilers make."""

import subprocess

import pytest

from doxtrend.pipeline.toolchain import launcher
from doxtrend.pipeline.verify.comparison import difference, differences, first_to_blame
from doxtrend.pipeline.verify.objects import read_object
from tests.support.harness import program, write_files

TWO_COUNTERS = "static int *a(void) { static int n; return &n; }\nstatic int *b(void) { static int n; return &n; }\n"
IN_A_LIST = '__attribute__((used, retain, section("list"))) static int'


@pytest.mark.parametrize(
    ("before", "after", "differs"),
    [
        ("__attribute__((constructor(200))) static void f(void) {}", "__attribute__((constructor(300))) static void f(void) {}", True),
        ('static int n __attribute__((used, section(".rodata.table.10"))) = 1;', "", True),
        (f"{IN_A_LIST} a = 1; {IN_A_LIST} b = 2;", f"{IN_A_LIST} b = 2; {IN_A_LIST} a = 1;", True),
        ("int anchor(void); __attribute__((used)) static int (*link_it)(void) = anchor;", "", True),
        ('__asm__(".section .note.GNU-stack,\\"x\\",@progbits; .text");', "", True),
        ("int f(void); int g(void) { return f(); }", '__attribute__((visibility("hidden"))) int f(void); int g(void) { return f(); }', True),
        (TWO_COUNTERS + "int *x(void) { return a(); } int *y(void) { return b(); }", TWO_COUNTERS + "int *y(void) { return b(); } int *x(void) { return a(); }", False),
        ('static const char spare[] = "x"; static int idle(void) { return 1; } int n;', "int n;", False),
    ],
)  # fmt: skip
def test_what_counts_as_another_object(tmp_path, before, after, differs):
    def compiled(text):
        line = [program("gcc"), "-w", "-ffunction-sections", "-fdata-sections", "-xc", "-c", "-"]
        subprocess.run(line, input=text, text=True, cwd=tmp_path, check=True)
        return (tmp_path / "-.o").read_bytes()

    assert bool(difference(compiled(before), compiled(after))) == differs


HEADERS = {
    "calls.h": "#pragma once\nstatic int calls;\n",
    "both.h": "#pragma once\nstruct Base { virtual ~Base(); };\n"
    "struct Other { virtual ~Other() {} };\nstruct Both : Base, Other { virtual int f(); };\n",
    "text.h": "#pragma once\nstruct Text { Text(const char* t) : all(t) {} const char* all; };\n"
    'static const Text greeting("hello");\n',
    "counted.h": "#pragma once\nint count();\nstatic const int number = count();\n",
    "once.h": "#pragma once\nint enrol();\ntemplate <class T> struct Once { static int n; };\n"
    "template <class T> int Once<T>::n = enrol();\n",
}
# Each pair has whether it means the same together as apart.
PAIRS = {
    "strings, tables, exceptions and lambdas": (
        True,
        """#include <string>
        static const std::string name = "a";
        int g(int) noexcept(false) { return 1; }
        int a(int x) { switch (x) { case 0: return 3; case 1: return 9; case 2: return 4;
            case 3: return 7; case 4: return 1; } return [&] { return name.size() + 1.5; }(); }""",
        """#include <iostream>
        int g(int);
        static int calls;
        int b() { std::string s = "a"; static int n; try { return g(++calls + ++n); } catch (int) { return 2.5; } }""",
    ),
    "thunks": (
        True,
        *(
            f"struct L{n} {{ virtual ~L{n}(); }}; struct R{n} {{ virtual ~R{n}(); }};"
            f"struct B{n} : L{n}, R{n} {{ ~B{n}(); }}; B{n}::~B{n}() {{}}"
            for n in "ab"
        ),
    ),
    "a thunk for an implicit destructor": (
        True,
        '#include "both.h"\nstruct More : Both { More(); };\nMore::More() {}',
        '#include "both.h"\nint Both::f() { return 1; }',
    ),
    "a constructor that the other source calls first": (
        True,
        '#include "both.h"\nstruct Box { Box(); Base base; };\nvoid a() { Box box; }',
        '#include "both.h"\nvoid fill();\n#ifndef TOGETHER\nstruct Box { Box(); Base base; };\n#endif\nBox::Box() { fill(); }',
    ),
    "tests that register themselves": (
        True,
        'int enrol(const char*, void (*)());\nstatic void one() {}\nstatic int a = enrol("a", one);',
        'int enrol(const char*, void (*)());\nstatic void two() {}\nstatic int b = enrol("b", two);',
    ),
    "tests that are named by a counter": (
        True,
        *["""#include <typeinfo>
        #ifndef TEST
        #define NAMED(n) static const char* test##n() { auto f = [] {}; return typeid(f).name(); } static int is##n = enrol(test##n);
        #define COUNTED(n) NAMED(n)
        #define TEST COUNTED(__COUNTER__)
        #endif
        int enrol(const char* (*)());
        TEST"""] * 2,
    ),
    "a constant in a header": (
        True,
        '#include "text.h"\nconst char* a() { return greeting.all; }',
        '#include "text.h"\nconst char* b() { return greeting.all; }',
    ),
    "a member of a template that is set up once": (
        True,
        '#include "once.h"\nint a() { return Once<int>::n; }',
        '#include "once.h"\nint b() { return Once<int>::n; }',
    ),
    "a mark that each object has": (
        True,
        *['#ifndef MARK\n#define MARK\nasm(".section .mark,\\"aG\\",@progbits,mark,comdat; .long 5; .text");\n#endif'] * 2,
    ),
    "an overload": (
        False,
        "static int pick(int) { return 1; } int a() { return pick(0); }",
        "static int pick(long) { return 0; } int b() { return pick(0); }",
    ),
    "a text from a macro": (
        False,
        '#define WHO "a"',
        '#ifndef WHO\n#define WHO "b"\n#endif\nconst char* b() { return WHO; }',
    ),
    "a fraction from a macro": (
        False,
        "#define HALF 0.5",
        "#ifndef HALF\n#define HALF 0.25\n#endif\ndouble b() { return HALF; }",
    ),
    "the size of an array": (False, "#define N 7", "#ifndef N\n#define N 8\n#endif\nchar b[N];"),
    "a value at start-up": (
        False,
        "#define N -1",
        "#ifndef N\n#define N -2\n#endif\nlong f(long); long b = f(N);",
    ),
    "a switch at start-up": (
        False,
        "#define ON 1\nint f(int); int a = f(0) + f(1);",
        "#ifndef ON\n#define ON 0\n#endif\nint f(int); int b = f(ON);",
    ),
    "a text at start-up": (
        False,
        '#define WHO "a"',
        '#include "text.h"\n#ifndef WHO\n#define WHO "b"\n#endif\nText b(WHO);',
    ),
    "a temporary at start-up": (
        False,
        '#include "text.h"\n#define WHO "a"\nint f(const Text&); int a = f(Text(WHO));',
        '#include "text.h"\n#ifndef WHO\n#define WHO "b"\n#endif\nint f(const Text&); int b = f(Text(WHO));',
    ),
    "a shared static": (
        False,
        '#include "calls.h"\nvoid a() { ++calls; }',
        '#include "calls.h"\nint b() { return calls; }',
    ),
    "an initialiser that a header has for each source": (False, *['#include "counted.h"'] * 2),
    "a constructor function that would come first": (
        False,
        "int f(int); int a = f(0);",
        "int f(int); __attribute__((constructor)) static void b() { f(1); }",
    ),
}  # fmt: skip


def compiled(folder, text, compiler="g++"):
    """It has the flags that a trial gives to a source that may join a group."""
    write_files(folder, HEADERS | {"unit.cpp": f"{text}\n"})
    flags = launcher.flags_for_groups(is_clang=compiler == "clang++")
    line = [program(compiler), "-g", *launcher.FOR_EQUAL_OBJECTS, *flags, "-c", "unit.cpp"]
    subprocess.run(line, cwd=folder, check=True)
    return read_object((folder / "unit.o").read_bytes())


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
@pytest.mark.parametrize("name", PAIRS)
def test_a_group_is_told_from_its_members(tmp_path, name, compiler):
    is_same, a, b = PAIRS[name]
    apart = [compiled(tmp_path, text, compiler) for text in (a, b)]
    together = compiled(tmp_path, f"#define TOGETHER\n{a}\n{b}", compiler)
    blamed = {found.code for found in differences(apart, [together], {"greeting"})}
    assert not blamed if is_same else apart[1] in blamed


def test_the_type_that_a_catch_block_takes_counts(tmp_path):
    text = "void g(); int f() { try { g(); } catch (TYPE) { return 1; } return 0; }"
    old, new = (compiled(tmp_path, text.replace("TYPE", name)) for name in ("int*", "char*"))
    assert "_Z1fv" in {found.symbol for found in differences([old], [new])}


# Each has two objects, and whether a program can tell in which order they are linked.
ORDERS = {
    "two copies of an inline function": (
        True, *(f"inline int lanes() {{ return {n}; }} int f{n}() {{ return lanes(); }}" for n in (4, 8)),
    ),
    "entries of a section": (
        True, *(f'__attribute__((section("steps"), used)) int s{n} = {n};' for n in (1, 2)),
    ),
    "two initialisers that call out": (True, *(f"int f(int); int v{n} = f({n});" for n in (1, 2))),
    "an initialiser that reads the other's variable": (
        True,
        '#include "text.h"\nText name("a"); int size() { return *name.all; }',
        "int size(); int known = size();",
    ),
    "initialisers that cannot reach each other": (
        False, '#include "text.h"\nText name("a");', "int f(); int known = f();",
    ),
    "plain functions": (False, "int a() { return 1; }", "int a(); int b() { return a(); }"),
}  # fmt: skip


@pytest.mark.parametrize("name", ORDERS)
def test_the_order_of_linking_counts_where_a_program_can_tell(tmp_path, name):
    can_tell, *texts = ORDERS[name]
    objects = [compiled(tmp_path, text) for text in texts]
    assert any(differences(objects, objects[::-1], may_grow=True)) == can_tell


@pytest.mark.parametrize(
    ("further", "can_tell"),
    [
        ("int idle() { return 1; }", False),
        ('#include "text.h"\nText idle("a");', False),
        ("int hook() { return 1; }", True),
        ("int f(); int enrolled = f();", True),
    ],
)
def test_a_further_member_of_an_archive(tmp_path, further, can_tell):
    main = compiled(tmp_path, "int hook() __attribute__((weak)); int main() { return !!hook; }")
    more = [main, compiled(tmp_path, further)]
    assert any(differences([main], more, may_grow=True)) == can_tell


@pytest.mark.parametrize("culprit", range(7))
def test_halving_finds_the_first_change_with_a_problem(culprit):
    found = first_to_blame(
        list(range(7)), lambda some: f"at {some[-1]}" if culprit in some else None
    )
    assert found == (culprit, f"at {culprit}")
