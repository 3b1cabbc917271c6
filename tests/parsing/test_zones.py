"""Each `in_X` in a sample stands where X says."""

import re

import pytest

from code_context.languages.reading import parse_file
from code_context.parsing.zones import Zones

SAMPLES = {
    "a.py": '# é in_comment\nx = f"in_string {in_code} in_string" + \'in_string\'\n"""\nin_string\n"""\n',
    "a.js": "/* in_comment */ x = `in_string ${in_code}` + 'in_string' + /in_string/; // in_comment\n",
    "a.ts": "// in_comment\nlet x: 'in_string' = in_code;\n",
    "a.tsx": 'x = <p a="in_string">in_string {in_code}</p>; // in_comment\n',
    "A.java": 'class A { /** in_comment */ String s = "in_string" + in_code + """\nin_string"""; }\n',
    "a.go": 'package a // in_comment\nvar x = "in_string" + `in_string` + in_code\n',
    "a.rs": '/// in_comment\nfn f() { g("in_string", r#"in_string"#, in_code); /* in_comment */ }\n',
    "a.c": '#include <in_string.h>\nchar *s = f("in_string", in_code); /* in_comment */\n',
    "a.cpp": 'auto s = f(R"(in_string)", in_code); // in_comment\n',
    "A.cs": 'class A { /// in_comment\nstring s = $"in_string {in_code}" + @"in_string" + "in_string"; }\n',
    "a.php": "<b>in_template</b><?php # in_comment\nf(\"in_string {$in_code}\", 'in_string', <<<'E'\nin_string\nE);\n",
    "a.rb": 'f("in_string #{in_code}", :in_string, %w[in_string], <<~E) # in_comment\n  in_string\nE\n',
    "a.scala": '// in_comment\nval s = s"in_string $in_code in_string ${in_code}" + """in_string""" /* in_comment */\n',
    "a.swift": '/* in_comment */ let s = "in_string \\(in_code)" + #"in_string"# + """\nin_string\n"""\n',
    "a.dart": "/// in_comment\nvar s = 'in_string ${f(in_code, 'in_string')} $in_code in_string' r'$in_string';\n",
    "a.kt": '// in_comment\nval s = "in_string ${in_code}" + """in_string"""\n',
}


@pytest.mark.parametrize("path", SAMPLES)
def test_strings_and_comments_are_told_from_code(path):
    parsed, data = parse_file(path, SAMPLES[path]), SAMPLES[path].encode()
    marks = list(re.finditer(rb"in_([a-z]+)", data))
    assert [Zones(parsed.zones).at(it.start()) or "code" for it in marks] == [it[1].decode() for it in marks]
    assert parsed.error_lines is None


def test_broken_syntax_is_a_zone_with_lines():
    text = "def good(): ...\n\nlost ?? ) found # note\n\nafter = 1\n"
    parsed = parse_file("a.py", text)
    at = Zones(parsed.zones).at
    assert parsed.error_lines == "3"
    assert [at(text.index(it)) for it in ("good", "??", "note", "after")] == [None, "unparsed", "comment", None]


def test_a_missing_token_is_an_error_too():
    assert parse_file("A.java", "class A {\n  int a = 1\n  int b;\n}\n").error_lines == "2"


def test_code_is_read_without_its_strings_and_comments():
    text = 'f("one", two) # three\ng("four")\n'
    code = Zones(parse_file("a.py", text).zones).code_in(text.encode(), 4, 27)
    assert code == b'  ", two)        \ng("  '
