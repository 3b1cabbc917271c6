"""JavaScript, TypeScript and Ruby that their grammars cannot read by themselves."""

import pytest

from code_context.languages.reading import parse_file

# Each sample, and the symbols that it defines.
SHARED = {
    "const a = 1\nexport { a as null, a as if }\nimport { class as b } from 'm'": "a",
    "export * from 'm' with { type: 'json' }\nimport a from 'm' assert { type: 'json' }": "",
    "import defer * as a from 'm'\nimport source b from 'm'\nconst c = import.defer('m')": "c",
    "class A {\n  accessor a = 1\n  static accessor #b\n  @d accessor c\n  accessor = 1\n}": "A a #b c accessor",
    "class A {\n  a = 1\n  in_stock = 2\n  in2 = 3\n  instanceof$() {}\n}": "A a in_stock in2 instanceof$",
    "async function f() { for (await using a of b) {} }\nvar using; using.x()": "f using",
}
TYPESCRIPT = {
    "interface A<in T, out U = 1, in out V extends B> { a: T }\nclass C<const in T> {}": "A a C",
    "const a = f<typeof import('m')>()": "a",
    "type A = import('m').B<C>[]": "A",
    "type A = keyof import(\n  'm'\n).D": "A",
    "const a = sql<{ b: 1 }>`${c}`\nconst d = styled(E)<F[]>``": "a d",
    "export default function <T>(a: T): T;": "",
    "export type * from 'm'\nexport type * as n from 'm'": "",
    "declare module 'm' {\n  global {\n    var a: 1\n  }\n}": "a",
    "abstract class A {\n  abstract override readonly a: 1\n  abstract accessor b: 1\n}": "A a b",
    "interface A {\n  abstract: 1\n  in: 2\n  in_stock?: 3\n  instanceof(a): 4\n}": "A abstract in in_stock instanceof",
    "interface A {\n  (): B[C]\n  // Next.\n  <const T>(a: T): {}\n<\n  T\n>(): T\n  b: 1\n}": "A b",
    "const a = { b: (c) =>\n  <T,>(d: T) => d, e() {} }\ntype F<out T> = T": "a b e F",
    "type A = [new: 1, symbol?: 2] | ((any) => void) | typeof import.meta.env": "A",
    "type A = `a \\`b\\` ${C}`": "A",
    "function f() {\n  let as = 1\n  using a: B = c()\n  for (; i < unique.length; ) {}\n}": "f",
}
JSX = {'const a = <b href="?c=1&d=2&e">R&D &amp; f & g</b>': "a"}
RUBY = {
    "class A\n  def a(n, &)\n    walk n, &\n  end\n  def b(*)\n    walk *\n  end\nend": "A a b",
    "def a(**)\n  walk ** if b\nend\ndef c &\n  walk 1, &\nend\ndef d *\nend": "a c d",
    'def a = halt "x" # Later.\ndef self.b(x = (1)) = c(1).d x,\n  y: [1,\n 2]\nprivate def e = f :g': "a b e",
    "A = Data.define(:a) do def b = c 1 end\ndef ==(o) = raise E, 'x' rescue d": "A a b ==",
    "def a\n  if b\n    && c(1)\n    || !d\n    e\n  end\nend": "a",
    "def a(\n  b,\n)\n  ->(c; d) { c }\nend": "a",
}
CASES = [
    (suffix, sample, names)
    for suffixes, samples in [("js ts tsx", SHARED), ("ts tsx", TYPESCRIPT), ("jsx tsx", JSX), ("rb", RUBY)]
    for suffix in suffixes.split()
    for sample, names in samples.items()
]


@pytest.mark.parametrize(("suffix", "sample", "names"), CASES)
def test_it_is_read_whole(suffix, sample, names):
    ending = "def last() end" if suffix == "rb" else "function last() {}"
    parsed = parse_file(f"a.{suffix}", f"{sample}\n{ending}\n")
    assert parsed.error_lines is None
    assert [symbol.name for symbol in parsed.symbols] == [*names.split(), "last"]
    assert parsed.symbols[-1].line == sample.count("\n") + 2


def test_a_signature_is_as_it_was_written():
    source, *_ = parse_file("a.ts", "export interface Source<in out T> {}\n").symbols
    assert source.signature == "export interface Source<in out T>"


def test_conditions_on_names_hold_in_a_respelt_file():
    text = "export type * from 'm'\nconst a = require('a')\nrun('b', () => {})\nit('c', () => {})\nd.e = 1\n"
    assert [symbol.name for symbol in parse_file("a.ts", text).symbols] == ["it c"]
