"""C and C++ as they are written today, macros and all. Each «name» is a symbol, and each `u1` is a use."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from code_context.languages.reading import parse_file

BOTH = [
    # Conditionals that cut through the syntax
    "int «f»(int x) {\n#ifdef A\n if (u1(x)) {\n#elif B\n if (u2()) {\n#else\n if (u3) {\n#endif\n }\n}\nint «g»() {}",
    "#ifdef X\nint «f»(int a) {\n#else\nint f(long a) {\n#endif\n return u1(); }\nint «g»(void) {}",
    "void «f»(void) {\n#if A\n for (;;) {\n#endif\n u1();\n#if A\n }\n#endif\n}\nint «g»;",
    "void «f»(void) { if (a) { u1(); }\n#ifdef X\nelse if (b) { u2(); }\n#endif\nelse { u3(); } }",
    "int «a»[] = { 1,\n#ifdef X\n u1,\n#else\n u2,\n#endif\n };",
    "#if 0\nit's no code {\n#endif\nint «f»(void) {}",
    '#ifdef __cplusplus\nextern "C" {\n#endif\nint «f»(void) {}\n#ifdef __cplusplus\n}\n#endif',
    "#if __has_include(<a.h>)\nint «a»;\n#elifdef B\nint «b»;\n#elifndef C\nint «c»;\n#endif",
    "#ifndef A_H\n#define A_H\n#define «ON»\nAPI int WINAPI «f»(void);\n#endif",
    "void «f»(void) { do\n#if A\n u1();\n#else\n u2();\n#endif\n while (u3); }",
    # Macros in declarations
    "API int «f»(void) {} EXPORT u1 *«g»(void) {} LOCAL(void) «h»(int a) {}",
    "static int __init «f»(void) {} void WINAPI «g»(void) {} int «h»(char __user *p) {}",
    "int «f»(const char *format, ...) PRINTF(1, 2); int «g»(void) __THROW __nonnull((1));",
    "static DEFINE_MUTEX(u1);\nint «f»(void) {}\nMODULE_THING(u2)\nint «g»(void) {}",
    "struct «s» { TAILQ_ENTRY(u1) «next»; };",
    "LIB_UNUSED(static int «f»(void)) { return u1; }",
    # Macros in statements
    "void «f»(void) { list_for_each(p, &u1) { u2(p); } list_for_each(p, &u3)\n u4(p); }",
    "void «f»(void) { x = va_arg(ap, struct u1 *); y = container_of(p, struct u2, u3); CHECK(a, <, u4); }",
    "void «f»(void) { VERBOSE(int i); VERBOSE(char buffer[u1]); x = ARGUMENT(char *); }",
    '#if HAS_INCLUDE(<a/b.h>) || HAS_INCLUDE("c.h")\n#define «A» 1 // For "tests/*/a.h"\n#endif',
    "#define «A» (u1 /* one \\\n two */ + \\\n u2)\nint «b»;",
    "void «f»(void) { a = (WCHAR *)(u1); b = *(U32*)(u2 + 64 KB); do COPY(u3) while (1); return (BYTE*)(u4); }",
    '#define «A» "/*a"\n#\n#define «B» 1 /* b */\nDECLARE  (u1)\nX(u2)\nX(u3)\nlocal u4 «f»(int a) {}',
    "void «f»(void) {\n u1();\n#if A\nout:\n#endif\n u2(); }",
    "void «f»(void) {\n TEST_BEGIN\n TEST_END\n}\nint «g»(void) { return u1 < 64 KB || u2; }",
    # Attributes and GNU C
    "struct [[deprecated]] «s» { int «a» [[deprecated]]; }; enum [[deprecated]] «e» { «b» [[deprecated]] = 1 };",
    "static void __attribute__((cold)) «f»(void) { char *q __attribute__((cleanup(u1))) = 0; }",
    "void «f»(int x) { switch (x) { case u1 ... u2: u3(); } goto *p; void *q = &&end; end: }",
    'static const char «data»[] = {\n#embed "a.bin"\n};',
]
C23 = [
    "enum «e» : unsigned long long { «a» }; typedef enum : u1 { «b» } «t»;",
    "typeof(u1) «a»; typeof_unqual(u2) «b»; typeof(u3->u4) «f»(void) { auto c = u5(); }",
    "unsigned _BitInt(u1) «f»(void) { return 1wb + 2uwb; } constexpr int «a» = 1'000;",
    'struct «s» { static_assert(u1, "a"); int «a»; }; _Atomic(u2) «b»; _Thread_local int «c»;',
    "void «f»(void) { u1(&(static const struct u2){ .u3 = 1 }); }",
]
CPP = [
    # Modules
    'export module a.b:c;\nimport :d;\nexport import e.f;\nimport <vector>;\nimport "x.h";\nint «f»() {}',
    "module;\n#include <a>\nexport module a;\nexport int «f»() {}\nmodule :private;\nint «g»() {}",
    "export namespace «n» { class «A» {}; }\nexport { int «f»(); struct «B» {}; }",
    "namespace «n» {\nexport class «A» {\npublic:\n int «f»() {}\n};\nexport enum class «E» { «a» };\n}",
    "export template <class T> struct «A» {};\nexport using «B» = int;\nexport using u1::u2;",
    # C++20 and C++23
    "template <class T> concept «C» = requires(T a) { { a.u1() } -> u2<int>; typename T::u3; } && u4<T>;",
    "struct «A» { void «f»(this A &self) {} template <class S> auto &&«g»(this S &&self) { return self.u1; } };",
    "void «f»() { g([](this auto self) { u1(); }, [] static { u2(); }, [] -> int { u3(); }); }",
    "void «f»() { if consteval { u1(); } else { u2(); } if !consteval { u3(); } }",
    "void «f»(u1 a = {}) { u2 b{.u3 = 1, .u4{2}}; }",
    "struct «A» { int «a» : 3 = 1; int A::*«b»; };\ntemplate class u1<int>; extern template class u2<int>;",
    "using «F» = int (*)(u1 *a); template <class T, T * = nullptr> void «f»(T) = delete;",
    "using «F» = u1 (*)(u2 *a, int); using «G» = BOOL (&)(struct u3 *); void «f»() = delete;",
    "struct «A» : u1 { using typename u1::u2; int «f»() { return 1 | unsigned(u3); } };",
    "void «f»(u1<A, B> * = nullptr, const char *const = nullptr) { g(new char *[u2], sizeof(typename T::u3)); }",
    "struct «A» : decltype(u1<B, C>(0)) { auto «f»() -> decltype(u2(), u3()); enum : unsigned { «a» }; };",
    "struct «A» { void «f»() { operator++(); u1(); return operator()(u2); } };",
    "void «f»() { CHECK(u1<decltype(u2), const char *>::value); CHECK(a == u3<int, double, int>{1, 2., 3}); }",
    "void «f»() { a = b ? c : [this] -> u1 { return u2; }; CATCH_TRY {} CATCH_ANY(u3 const &) { u4(); } }",
    # C++26
    'void «f»(int) = delete("why"); template <class... T> struct «A» { friend T...; T...[0] «a»; };',
    "int «f»(int a) pre(u1(a)) post(r: r > u2) { auto [b, ...c] = u3(); template for (auto d : u4) { u5(^^u6); } }",
    "__global__ void «f»(int *a) { u1<<<u2, 2>>>(a); }",
    # Macros
    "LIB_CALL LIB_EXPORT std::string «PLUGIN_VERSION»() { return u1; }",
    "LIB_BEGIN_NAMESPACE\nclass LIB_API «A» : public u1 {\n void «f»() LIB_NOEXCEPT;\n};\nLIB_END_NAMESPACE",
    "class «A» { Q_OBJECT\npublic slots:\n void «f»();\nsignals:\n void «g»() { emit u1(); } };",
]
SOURCES = [("a.c", text) for text in BOTH + C23] + [("a.cpp", text) for text in BOTH + CPP]


def unmarked(text):
    return re.sub("[«»]", "", text) + "\n"


@pytest.mark.parametrize(("path", "text"), SOURCES)
def test_it_parses_and_each_name_is_found(path, text):
    parsed = parse_file(path, unmarked(text))
    expected = [(line, name) for line, code in enumerate(text.split("\n"), 1) for name in re.findall("«(.*?)»", code)]
    assert parsed.error_lines is None
    assert sorted((each.line, each.name) for each in parsed.symbols) == sorted(expected)
    assert set(re.findall(r"\bu\d\b", text)) <= parsed.uses.keys()


@pytest.mark.parametrize("path", ["a.c", "a.cpp"])
def test_a_file_may_end_in_a_directive(path):
    text = "#define TWICE(a) \\\n  (2 * a)\nLIB_BEGIN\nAPI int WINAPI f(void) {}\n#undef TWICE"
    parsed = parse_file(path, text)
    assert parsed.error_lines is None
    assert [each.name for each in parsed.symbols] == ["TWICE", "f"]


VALID = [
    "void f(void) { a = (WCHAR *)(x); b = *(U32 *)(p); BIT(name); g((BYTE*)(c), N * m); }",
    "TEST_IMPL(name) { run(); }\nint (*handler)(int);",
    "void f(void) { do run(); while (a); switch (a) { case ONE: b = c ? TWO : THREE; } }",
]
VALID_CPP = [
    "void f() { if (a->b) add(T{g(*X)}); c()->add(T{g(x)}); }",
    "using F = int (*)();\nusing G = R (*)(A *a);",
    "template <class T> T f(int x) { return T{g(x)}; }",
    "struct A : B {\n A(int x)\n  : B(x),\n  MAX_SIZE(x),\n  ID(x)\n {}\n int ID, MAX_SIZE; };",
    "struct UUID {\n UUID()\n  noexcept;\n UUID(int x)\n {} };",
    "void f() { CHECK(std::is_same<A, const char *>::value); auto g = [&, b = c[0]](A *a) { return a; }; }",
]


@pytest.mark.parametrize(("path", "text"), [("a.c", it) for it in VALID] + [("a.cpp", it) for it in VALID + VALID_CPP])
def test_repairs_leave_valid_code_as_it_is(path, text):
    alone, repaired = parse_file(path, text + "\n"), parse_file(path, text + "\nAPI int WINAPI last(void) {}\n")
    assert repaired.error_lines is None
    assert [each.name for each in repaired.symbols] == [*(each.name for each in alone.symbols), "last"]
    assert alone.uses.keys() <= repaired.uses.keys()


@pytest.mark.parametrize("suffix", [".cppm", ".ixx", ".cxxm", ".ccm", ".mpp"])
def test_a_module_interface_is_read(suffix):
    parsed = parse_file(f"tide{suffix}", "export module tide;\nexport int level() { return 1; }\n")
    assert [each.name for each in parsed.symbols] == ["level"]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.sampled_from(SOURCES), st.data())
def test_a_symbol_is_on_its_line_whatever_is_cut_out(sample, data):
    path, text = sample[0], unmarked(sample[1])
    start = data.draw(st.integers(0, len(text)))
    text = text[:start] + text[data.draw(st.integers(start, len(text))) :]
    for symbol in parse_file(path, text).symbols:
        assert symbol.name.split()[0] in text.split("\n")[symbol.line - 1]
