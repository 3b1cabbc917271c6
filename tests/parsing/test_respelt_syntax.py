"""Kotlin, Java, C# and PHP as they are written today. Each «name» is a symbol, and nothing else is."""

import re
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from code_context.languages.catalogue import LANGUAGES
from code_context.languages.reading import parse_file
from code_context.parsing.parse import repaired_tree

KOTLIN = [
    # Bodies that close on their last member's line
    "class «A» {val «x»=1}",
    "class «A» { fun «a»() {} fun «b»() {} } class «B» { init { x() } }",
    "class «A» { companion object { fun «a»() = 1 } }",
    "class «A» { class «B» { «constructor»(a: Int) } }",
    "enum class «E» { «A» { override fun «x»() = 1 }, «data»; abstract fun «x»(): Int }",
    "class «A» { var «x» = 1; private set; val «y» by lazy { 1 } /* } */ }",
    "class «A» { var «x»: Int get() = 1; set(v,) {} }",
    "sealed interface «S» { data object «A» : S;; data class «B»(val «x»: Int) : S }",
    # Annotations
    '@A\n@B(n = "x")\ninterface «I» { }',
    "@Preview\n// why\n@Composable\nprivate fun «f»() {}",
    "@Target(X.Y)\n@[A B] annotation class «C»",
    '@a.b.C<D>(1) @E enum class «C» { @F("x") «X» }',
    '@A("x")\ninternal actual typealias «T» = a.b.C',
    "class «C»<T>\n@Inject\n// why\ninternal constructor(@all:A val «a»: Int) : B()",
    "actual class «C»\nactual constructor(actual val «a»: Int)",
    "var «x»: Int\n    get() = y(z)\n\n    @A set(value) { }",
    'fun «f»(a: @Composable (R.() -> Unit), b: suspend ((A) -> B?)) { @A("x", "y") for (c in d) {} }',
    # Context parameters, and the receivers that came before them
    "context(a: A, b: B<C, D>,) fun «f»() {}",
    "context(_: A)\n@X\nprivate val «y»: Int get() = 1",
    "class «C» {\n val «a» = 1\n @X context(\n a: (Int) -> Unit\n )\n suspend fun «f»() {}\n}",
    "context(A, B<C>)\nclass «C» { }",
    "typealias «T» = suspend context(A<B>) R.(Int) -> Unit",
    'fun «context»(a: A) {\n context(a) { g() }\n context("x") { }\n val b = context(c: C) fun() {}\n}',
    # Guards
    "fun «f»() = when (p) { is A if p.x -> 1; is B if (p.y) -> 2; else if z -> 3; else -> 4 }",
    "fun «f»() = when (val p = g()) {\n is A.B<*> if !p.x &&\n p.y -> if (a) b\n else if (c) d else e\n"
    " in 1..2\n if q -> when (r) { null if s -> 1 else -> 2 }\n else -> 4\n}",
    # Trailing commas
    "class «A»<T, U,>(val «a»: T,) : B<T, U,>() { fun <V,> «f»(a: Int,) = g<A, B,>(x[1, 2,],) }",
    # Strings
    'val «s» = $$"a $b $$c $${d.e} ${ \\" "\nval «t» = $$$"""a "" $$${x} ${"""\nval «u» = """a"""""',
    'val «s» = "$a (b) ${ if (c) "}" else \'"\' } // d"',
    # Soft keywords as names
    'fun «f»(vararg data: A) {\n var dynamic = 0\n private = true\n val a = 1\n get("/") { }\n set(a, suspend {})\n}',
    "fun «f»() {\n val a = b\n in_use = 1\n val c = d\n where { e }\n}",
    "fun «f»() {\n val a = b.insert { } get c.id\n when (a) {\n 1 -> d\n ::e.name -> g\n }\n}",
    # Others
    "class «A»(b: B) : B by b, C by c() { fun «x»() {} }\nobject «O» : B by b { val «y» = 1 }",
    "val «x»: List<A>\n field = mutableListOf()\nval «y»: List<A>\n field: MutableList<A>",
    "annotation class «A»(val «b»: Array<String> = [])",
    "fun «f»() { val [a, b] = c; if (a) for ([k, v] in m) g(A?::b, fun(x) = x) { (h)(x) } }",
    "class «é» { fun «`a b's`»() = 1 }",
]
JAVA = [
    "class «A» { int «f»() { return switch (o) { case final B b -> 1; case @N(1) C c when d -> 2; }; } }",
    "class «A» { int «f»() { return switch (o) { case a.B.C(D.E(final F f), _) when (g) -> 1; }; } }",
    "class «A» { int «f»() { return switch (o) { case B<C, ?> _, D(_) when e ? f : g -> 1; }; } }",
    'class «A» { void «f»() { switch (o) { case B _, C _: case D.E + 1, F: case "case A b ->": } } }',
    "class «A» { boolean «f»() { return o instanceof B.C<D>(E.F(G g), List<H>[] h); } }",
    "import module java.base;\nclass «A» { void «f»(String @N @a.B(1) ... a) {} }",
    "class «A» extends B { «A»(int x) { if (x < 0) { fail(); } super(x); } «A»() { int y = 1; this(y); } }",
    "int «count» = 0;\nvoid «main»() { int local = count; }\nrecord «R»(int «a», int... «rest») {}",
]
CSHARP = [
    "static class «E» { extension<T>(IList<T> c) { public T «F» => c[0]; public static void «G»() {} } }",
    "class «A» {\n#if X\n int «a»;\n#elif Y\n int «b»;\n#if Z\n#else\n int «c»;\n#endif\n#else\n int «d»;\n#endif\n}",
    "enum «E» {\n#if X\n «A»,\n#else\n «B»,\n#endif\n}",
    "class «A» { int[] «F»() =>\n#if X\n G();\n#else\n [.. H()];\n#endif\n}",
    "class «A» { void «F»() {\n#if X\n if (a) { b();\n#else\n if (c) { d();\n#endif\n } } }",
    'class «A» { string «s» = @"\n#if X\n(\n#else\n"; void «F»() {} }',
]
PHP = [
    "class «A» { function «__construct»(readonly string $«a», /** b */ readonly public ?B $«b» = new B(), "
    "final int $«c» = 1, public private(set) int $«d» { set => $value; }) {} }",
    "class «A» { public string $«a» { get => $this->b; final set(string $v) { $this->b = $v; } } }",
    "f(new: 1, list: 2, clone: 3, print: 4, include_once: 5); exit(status: 1); (void) f($a |> g(...));",
    "use A\\{B, function c,}; function «readonly»() {}",
    '?><?xml version="1.0"?><?php',
]
# What follows shows that the grammar has found its way again.
SOURCES = [
    *(("a.kt", f"{code}\nclass «Next» {{\n}}") for code in KOTLIN),
    *(("A.java", f"{code}\nclass «Next» {{}}") for code in JAVA),
    *(("A.cs", f"{code}\nclass «Next» {{}}") for code in CSHARP),
    *(("a.php", f"<?php\n{code}\nclass «Next» {{}}") for code in PHP),
]


def unmarked(text):
    return re.sub("[«»]", "", text)


@pytest.mark.parametrize(("path", "text"), SOURCES)
def test_it_parses_and_each_definition_is_found(path, text):
    parsed = parse_file(path, unmarked(text))
    expected = [(line, name) for line, code in enumerate(text.split("\n"), 1) for name in re.findall("«(.*?)»", code)]
    assert parsed.error_lines is None
    assert sorted((each.line, each.name) for each in parsed.symbols) == sorted(expected)


def test_a_signature_is_shown_as_it_is_written():
    symbols = parse_file("a.kt", "class A { context(log: Log) fun <T,> f(private: Boolean) {} }").symbols
    assert symbols[1].signature == "context(log: Log) fun <T,> f(private: Boolean)"


def test_members_of_a_class_that_delegates_are_its_own():
    symbols = parse_file("a.kt", "class A(b: B) : B by b {\n  fun f() {}\n  val x = 1\n}").symbols
    assert [(each.kind, each.qualified_name) for each in symbols] == [
        ("class", "A"),
        ("method", "A.f"),
        ("field", "A.x"),
    ]


def test_a_kotlin_file_may_end_in_a_half_typed_annotation():
    assert parse_file("a.kt", "class A {\n  val x = 1\n  @Inje").error_lines


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.sampled_from(SOURCES), st.data())
def test_the_tree_fits_the_real_text_whatever_is_cut_out(sample, data):
    path, text = sample[0], unmarked(sample[1])
    start = data.draw(st.integers(0, len(text)))
    text = text[:start] + text[data.draw(st.integers(start, len(text))) :]
    source, syntax = text.encode(), LANGUAGES[parse_file(path, text).language].syntax
    nodes = [repaired_tree(syntax, source, time.thread_time() + 10)[0]]
    for node in nodes:
        nodes += node.children
        for offset, point in ((node.start_byte, node.start_point), (node.end_byte, node.end_point)):
            assert offset <= len(source)
            assert tuple(point) == (source.count(b"\n", 0, offset), offset - source.rfind(b"\n", 0, offset) - 1)
