"""What stops a rename, and what only looks as if it should."""

import secrets

import pytest

from tests.renames.checking import conflicts

GO = {"go.mod": "module shop\n"}
TAG = "<template><b/></template>"

CASES = {
    "no name": ("rate", "a-b", {"a.py": "def rate(): ..."}, [("name", "a.py:1")]),
    "the same name": ("rate", "rate", {"a.py": "def rate(): ..."}, [("name", "a.py:1")]),
    "a keyword": ("rate", "class", {"a.py": "def rate(): ..."}, [("name", "a.py:1")]),
    "a keyword that members may have": ("go", "delete", {"a.js": "class A { go() {} }"}, []),
    "a constant in lower case": ("Cart", "basket", {"a.rb": "class Cart; end"}, [("name", "a.rb:1")]),
    "an object that a pattern would bind": ("Nil", "nil", {"a.scala": "object Nil"}, [("name", "a.scala:1")]),
    "a member captures what was imported": (
        "rate", "levy", {"a.scala": "object A { def rate = 1 }\nimport A.*\nclass B { def levy = 2\nval x = rate }"},
        [("capture", "a.scala:4")],
    ),
    "a component named after its folder": ("Tag", "Label", {"tag/index.vue": TAG}, [("name", "tag/index.vue:1")]),
    "a component in lower case": ("Tag", "label", {"Tag.vue": TAG}, [("name", "Tag.vue:1")]),
    "a component's file exists": ("Tag", "Label", {"Tag.vue": TAG, "Label.vue": TAG}, [("clash", "Tag.vue:1")]),
    "a component's importer has the name": (
        "Tag", "Label", {"Tag.vue": TAG, "a.js": "import Tag from './Tag.vue'\nimport Label from 'ui'"},
        [("clash", "a.js:1")],
    ),
    "a sibling": ("rate", "levy", {"a.py": "def rate(): ...\ndef levy(): ..."}, [("clash", "a.py:2")]),
    "an unrelated namesake": ("rate", "levy", {"a.py": "def rate(): ...", "b.py": "def levy(): ...\nlevy()"}, []),
    "an import beside it": ("rate", "json", {"a.py": "import json\ndef rate(): ..."}, [("clash", "a.py:2")]),
    "an importer's own": (
        "rate", "levy", {"a.py": "def rate(): ...", "b.py": "from a import rate\nlevy = 1"}, [("clash", "b.py:1")],
    ),
    "another file of the package": (
        "rate", "levy", GO | {"a.go": "package a\nfunc rate() {}", "b.go": "package a\nvar levy int"},
        [("clash", "b.go:2")],
    ),
    "a subclass's member": (
        "A.go", "run", {"a.py": "class A:\n def go(self): ...\nclass B(A):\n def run(self): ..."},
        [("clash", "a.py:4")],
    ),
    "other labels": ("go", "run", {"a.swift": "func go(to: Int) {}\nfunc run(by: Int) {}"}, []),
    "equal labels": ("go", "run", {"a.swift": "func go(to: Int) {}\nfunc run(to: Int) {}"}, [("clash", "a.swift:2")]),
    "a standard requirement": (
        "A.id", "key", {"a.swift": "struct A { let id = 1 }\nextension A: Identifiable {}"}, [("library", "a.swift:1")],
    ),
    "a delegate's method": (
        "tableView", "table", {"a.swift": "class A: UITableViewDelegate { func tableView(_ a: Int) {} }"},
        [("library", "a.swift:1")],
    ),
    "another overload": ("go", "run", {"A.java": "class A { void go() {}\nvoid run(int n) {} }"}, []),
    "the same overload": ("go", "run", {"A.java": "class A { void go() {}\nvoid run() {} }"}, [("clash", "A.java:2")]),
    "a parameter captures it": (
        "rate", "levy", {"a.py": "def rate(): ...\ndef f(levy):\n return rate()"}, [("capture", "a.py:3")],
    ),
    "a later local captures it": (
        "rate", "levy", {"a.py": "def rate(): ...\ndef f():\n rate()\n levy = 1"}, [("capture", "a.py:3")],
    ),
    "a later constant captures it": (
        "rate", "levy", {"a.js": "function rate() {}\nfunction f() {\nrate();\nconst levy = 1 }"},
        [("capture", "a.js:3")],
    ),
    "a local in another scope": ("rate", "levy", {"a.py": "def rate(): ...\ndef f(levy): ...\nrate()"}, []),
    "it captures a built-in": ("rate", "len", {"a.py": "def rate(): ...\nlen([])"}, [("capture", "a.py:2")]),
    "it captures in a file that it does not touch": (
        "rate", "len", {"a.py": "def rate(): ...", "b.py": "from a import *\nlen([])"}, [("capture", "b.py:2")],
    ),
    "a field under a parameter": (
        "A.total", "n", {"A.java": "class A { int total;\nvoid f(int n) { total = n; } }"}, [("capture", "A.java:2")],
    ),
    "no longer exported": (
        "Rate", "levy",
        GO | {"a/a.go": "package a\nfunc Rate() {}", "b.go": 'package b\nimport "shop/a"\nvar f = a.Rate'},
        [("capture", "b.go:3")],
    ),
    "hidden from a wildcard": (
        "rate", "_levy", {"a.py": "def rate(): ...", "b.py": "from a import *\nrate()"}, [("capture", "b.py:2")],
    ),
    "mangled": ("A.go", "__go", {"a.py": "class A:\n def go(self): ...\nA().go()"}, [("capture", "a.py:3")]),
    "the language's own": ("__len__", "size", {"a.py": "class A:\n def __len__(self): ..."}, [("library", "a.py:2")]),
    "marked as an override": (
        "run", "go", {"A.java": "class A implements Runnable {\n@Override public void run() {} }"},
        [("library", "A.java:2")],
    ),
    "an unmarked override": (
        "run", "go", {"A.java": "class A implements Runnable {\npublic void run() {} }"}, [("library", "A.java:2")],
    ),
    "an implicit interface of the standard library": (
        "Write", "Put", {"a.go": "package a\ntype A int\nfunc (A) Write(p []byte) (int, error) { return 0, nil }"},
        [("library", "a.go:3")],
    ),
    "a hook of the standard library": (
        "setUp", "start", {"a.py": "import unittest\nclass A(unittest.TestCase):\n def setUp(self): ..."},
        [("library", "a.py:3")],
    ),
    "it would hide a standard method": (
        "find", "get", {"a.py": "class A(dict):\n def find(self): ..."}, [("clash", "a.py:2")],
    ),
    "it calls its base": (
        "save", "keep", {"a.py": "from orm import Model\nclass A(Model):\n def save(self): super().save()"},
        [("library", "a.py:3")],
    ),
    "a library's trait": (
        "A.drop", "end", {"src/lib.rs": "struct A;\nimpl Drop for A { fn drop(&mut self) {} }"},
        [("library", "src/lib.rs:2")],
    ),
    "a generated file": (
        "rate", "levy", {"a.py": "def rate(): ...", "b.py": "# @generated\nfrom a import rate"},
        [("generated", "b.py:2")],
    ),
}  # fmt: skip


@pytest.mark.parametrize("case", CASES)
def test_conflicts(engine, root, case):
    symbol, new_name, files, expected = CASES[case]
    assert conflicts(engine, root, symbol, new_name, files) == expected


def test_a_member_of_an_installed_library(engine, root):
    packages = ".venv/lib/python3.11/site-packages"
    files = {
        ".gitignore": ".venv\n",
        ".venv/pyvenv.cfg": "version = 3.11.2\n",
        f"{packages}/orm-1.0.dist-info/METADATA": "Name: orm\nVersion: 1.0\n",
        f"{packages}/orm-1.0.dist-info/RECORD": "orm/__init__.py,,\n",
        f"{packages}/orm/__init__.py": "class Model:\n def save(self): ...\n def delete(self): ...\n",
        "a.py": "from orm import Model\nclass A(Model):\n def save(self): ...\n def drop(self): ...\n",
    }
    assert conflicts(engine, root, "A.save", "keep", files) == [("library", "a.py:3")]
    assert conflicts(engine, root, "A.drop", "delete", files) == [("clash", "a.py:4")]
    assert conflicts(engine, root, "A.drop", "discard", files) == []


def test_a_masked_line(engine, root):
    files = {"a.py": f'def connect(password): ...\nconnect(password="{secrets.token_hex(16)}")\n'}
    assert conflicts(engine, root, "connect", "attach", files) == [("masked", "a.py:2")]


def test_a_name_that_the_encoding_lacks(engine, root):
    files = {"a.py": "# Größe und Gewicht für die Prüfung\ndef rate(): ...\n".encode("cp1252")}
    assert conflicts(engine, root, "rate", "税率", files) == [("encoding", "a.py:2")]
