"""How much of real projects the grammars read: files with parse errors, and definitions lost.

A file has an error if its tree still holds one after repairs, or if it is past a limit on syntax. Definitions are
counted by readers that share nothing with our grammars: Python's own parser, Dart's analyser, Universal Ctags, and a
pattern for lines where Ctags lacks the language. One is lost if we have no symbol of its name within two lines of it,
or below the decorators on its line.

Only types, functions and methods are counted, and in Go, Rust, C and C++ also fields, constants and macros. Ctags
guesses: it misses definitions in new syntax, which then go uncounted, and it takes some calls and macros for
definitions, which then count as lost, except for include guards and for a name in capitals before a bracket in C and
C++. Python files that this interpreter cannot parse add no definitions. A tree
that is wrong without an error shows only if it loses a definition. Folders of fixtures, which are often broken on
purpose, and vendored and minified code are left out.
"""

import argparse
import ast
import json
import os
import re
import shutil
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from tree_sitter import Node

from code_context import limits
from code_context.languages.catalogue import LANGUAGES, is_bound, language_of
from code_context.languages.reading import parse_file
from code_context.parsing.parse import repaired_tree
from code_context.parsing.trees import Unreadable
from code_context.sources.text import decode
from scripts.benchmarks.harness import checkout, heading, row, run
from scripts.labels.languages import dart

# Each language's repositories on GitHub, and their commits.
PROJECTS = {
    "python": {
        "healthchecks/healthchecks": "29b5ec251059034b79e0120e2ff0c3e35d7bd9f8",
        "pydantic/pydantic": "2151025aa51263f3016502b00010b78e4481eaa1",
    },
    "javascript": {
        "sveltejs/svelte": "15720b16a5ef33e3e1f4301c77b94ec375070e73",
    },
    "typescript": {
        "excalidraw/excalidraw": "4872083c044491b6d5c96ae134a75464f96d6831",
        "vitest-dev/vitest": "c3ba16b35847d27fb9f01f38cdcb047c77e121f8",
        "Effect-TS/effect": "1144032cedda7b5eacc1ebf980d06957c7a59ddf",
    },
    "java": {
        "JabRef/jabref": "edbf3b13ad2806e4460f1d477ddcb087984c8459",
        "macrozheng/mall": "74eebe067d4f17b2d0b61691bef2748e3a7daf80",
    },
    "kotlin": {
        "android/nowinandroid": "d6abd6d3e562ae0f017888f5d62042316a49a2d6",
        "mihonapp/mihon": "a2c24ff0429ad2502b612c9ab1f2b09966629f73",
        "arrow-kt/arrow": "0aa9227a8dcc51fc207b219f328c62cf85195a2e",
    },
    "swift": {
        "Dimillian/IceCubesApp": "0fc41d2ced2e3e735bd9c42d5ae6dea16e63d618",
        "Ranchero-Software/NetNewsWire": "834decfad37802ef24d8a74897427a9eee57afdd",
        "vapor/vapor": "13efaeefd52a965009fc6a69a96ba66e7f20402e",
    },
    "csharp": {
        "jellyfin/jellyfin": "c3ed1407ca698b0905de99da87b67415e6a62dbd",
        "dotnet/eShop": "5624ad564d1602a927879df32a79b94522eb6101",
        "Humanizr/Humanizer": "ffc2b77c0f30d2fb176875841424379319d0ae9b",
    },
    "scala": {
        "gitbucket/gitbucket": "f957ee0a65095554fd7ca44a06d39b69e1067d23",
        "lichess-org/scalachess": "cbffc9d7e2c6f8ba33381c5403e1b4f992199626",
        "scalacenter/tasty-query": "0cdcd0fff1b85a030eb21b3268d13361c8bc3e77",
    },
    "dart": {
        "gskinnerTeam/flutter-wonderous-app": "747b945a7e5239356bf2664261aa2f3b020b8898",
        "sass/dart-sass": "62243d455aa1d2ac7462e4c0ddda964ffbc82363",
    },
    "go": {
        "caddyserver/caddy": "0cf03d32f7d99cf160d5375e8a40fbe3d910d515",
        "cli/cli": "44ee17760709bedf1cad7e452e61751489b81a33",
        "samber/lo": "f75f39097da911621c7fd629579563f1ebfcffd0",
    },
    "rust": {
        "jj-vcs/jj": "9d905d5432869c7aa9539e6e5c7fece5842bed37",
        "astral-sh/uv": "26a9dd4b2125bc271b47855e1fa0c49af3365db5",
        "tokio-rs/tokio": "ea91b33ca57ff0581b38e735cc108f831bccbdaa",
    },
    "c": {
        "curl/curl": "5c61e168698a72b87437d58ed728bcdea6d5db42",
        "libuv/libuv": "6179e7af87413396d5853a1c3722c8b5749336c8",
        "valkey-io/valkey": "55bbbe09a3b37a98c907dbfbc225768ff253e84f",
    },
    "cpp": {
        "hyprwm/Hyprland": "6ffae9c5aa0381bf4b65f898fdfae6ac332ab057",
        "fmtlib/fmt": "60ccad511fd680cb91d8b60a315759f71c67bef9",
        "infiniflow/infinity": "a7432bef1b4eeca8a9df94299b970ccaff5896c0",
    },
    "php": {
        "BookStackApp/BookStack": "6f1c54d018f7d55301eb4c31055b04769f5924d7",
        "tempestphp/tempest-framework": "16655b418204efff9de7e3e0b789aba0080f5652",
    },
    "ruby": {
        "lobsters/lobsters": "57268d762e1c2c95b7a8e64ee8deb259cddd8cc0",
        "rails/rails": "2a2db1e8d6d104ee0611efcae7eb023af65cff34",
    },
}
# Each language's name in Ctags, and the letters of the kinds that are counted.
CTAGS = {
    "javascript": ("JavaScript", "fcgGSm"),
    "typescript": ("TypeScript", "fcigaGm"),
    "java": ("Java", "acegim"),
    "kotlin": ("Kotlin", "icomT"),
    "csharp": ("C#", "cegimps"),
    "go": ("Go", "fctsimna"),
    "rust": ("Rust", "sifgtvMmeP"),
    "c": ("C", "defgmstu"),
    "cpp": ("C++", "defgmstuc"),
    "php": ("PHP", "cfit"),
    "ruby": ("Ruby", "cfmS"),
}
# For the languages that Ctags lacks, the start of a line that defines something. The group is its name.
LINE_PATTERNS = {
    "scala": r"\s*(?:[\w@\[\]]+ +)*?(?:class|trait|object|enum|type|def) +([\w$]*_[^\w\s(\[:$]+|[\w$]+)",
    "swift": r"\s*(?:(?:@\w+|[a-z]+)(?:\([^()]*\))? +)*(?<!import )(?:func|class|struct|enum|actor|protocol|typealias)"
    r" +`?(?!(?:func|var|let|subscript|override|final)\b)(\w+)",
}
# Here Ctags also tags imports, object literals, lambdas' parameters and test blocks, so a tag must follow a keyword,
# or begin a line that opens a method's body.
_SCRIPT = r"(?:\b(?:function\*?|class|interface|enum)|^(?:export )?type) NAME(?!,)|^\s+(?:\w+ )*NAME[(<].*\).*\{$"
# Here it also tags calls, bases and permitted types, so a tag must follow a keyword or a type, or be an enum's member.
_TYPED = (
    r"\b(?:class|interface|enum|struct|record) NAME"
    r"|[\w>\]?)](?<!await)(?<!return)(?<!new)(?<!permits) NAME\s*(?:[(<{=]|$)"
    r"|^\s*NAME\s*(?:[,;={]|$|\(.*[,{]$)"
)
DECLARATIONS = {
    "javascript": _SCRIPT,
    "typescript": _SCRIPT,
    "kotlin": r"\b(?:class|interface|object|typealias) `?NAME|\bfun\b[^={]*NAME`?\(",
    "java": _TYPED,
    "csharp": _TYPED,
    "ruby": r"\b(?:def|class|module) \S*NAME",
}
# In C and C++ it tags include guards, and takes a macro that makes a definition for that definition's name.
_GUARD_OR_MACRO = re.compile(
    r"\s*#\s*define\s+(\w+_(?:H|HH|HPP|INCLUDED)_*)\s*(?:/[/*]|$)|(?!\s*#).*?\b(_*[A-Z][A-Z0-9_]*)\s*\("
)
# Here it tags the type after `'static`, an embedded field in a struct of one line, and the result of a closure.
NO_DECLARATIONS = {"rust": r"'static (?:mut )?\W*NAME\b", "go": r"\{ *NAME *\}|\) NAME \{$"}
COUNTED_AS = {"tsx": "typescript"}
LEFT_OUT = {"fixtures", "__fixtures__", "testdata", "vendor", "deps", "third_party", "node_modules"}
SAMPLES = re.compile(r"/tests?/(?:.*/)?(?:samples|resources)/|\.min\.js$")
LINES_TO_NAME = 2
NO_NAME = re.compile(r"<|Anonymous(?:Function|Class)|__anon")  # What Ctags calls a definition that has no name.


class Tag(NamedTuple):
    name: str
    line: int


@dataclass
class Tally:
    files: int = 0
    broken: int = 0
    definitions: int = 0
    lost: int = 0


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="*", type=Path, help="read these, in place of the pinned projects")
    parser.add_argument("--language", action="append", choices=PROJECTS, help="only this one; may be repeated")
    parser.add_argument("--list", action="store_true", help="print the line of each error and each lost definition")
    options = parser.parse_args(arguments)
    if missing := [folder for folder in options.folders if not folder.is_dir()]:
        parser.error(f"{missing[0]} is not a folder")
    if not shutil.which("ctags"):
        sys.exit("This needs Universal Ctags. On Debian: apt-get install universal-ctags")

    rows = []
    for language in options.language or PROJECTS:
        roots = options.folders or [checkout(*project) for project in PROJECTS[language].items()]
        tally = Tally()
        for root in roots:
            for finding in measure(root, language, tally):
                if options.list:
                    print(finding)
        if tally.files:
            names = ", ".join(root.resolve().name for root in roots)
            broken, lost = share(tally.broken, tally.files), share(tally.lost, tally.definitions)
            rows.append((language, names, f"{tally.files:,}", broken, f"{tally.definitions:,}", lost))
    heading("Language", "Projects", "Files", "With errors", "Definitions", "Lost")
    for cells in rows:
        row(*cells)


def share(part: int, whole: int) -> str:
    return f"{part / whole:.2%} ({part:,})" if whole else "none counted"


def measure(root: Path, language: str, tally: Tally) -> Iterator[str]:
    """Add the files of `language` under `root` to `tally`, and describe each fault."""
    texts = dict(source_files(root, language))
    if language in LINE_PATTERNS:
        tags = {path: line_tags(text, LINE_PATTERNS[language]) for path, text in texts.items()}
    elif language == "dart":
        tags = dart_tags(root, list(texts))
    else:
        tags = python_tags(texts) if language == "python" else ctags(list(texts), language)
    for path, text in texts.items():
        lines = text.split("\n")
        errors = error_lines(path, text)
        counted = [tag for tag in tags[path] if is_declared(tag, lines[tag.line - 1], language)]
        lost = lost_tags(path, text, counted)
        tally.files += 1
        tally.definitions += len(counted)
        tally.lost += len(lost)
        if errors:
            tally.broken += 1
        yield from (f"error {path}:{line}: {lines[line - 1].strip()[:160]}" for line in errors)
        yield from (f"lost {path}:{line}: {name}: {lines[line - 1].strip()[:160]}" for name, line in lost)


def is_declared(tag: Tag, line: str, language: str) -> bool:
    if language in ("c", "cpp"):
        found = _GUARD_OR_MACRO.match(line)
        return found is None or tag.name not in found.groups()
    name = re.escape(tag.name)
    if language in NO_DECLARATIONS:
        return re.search(NO_DECLARATIONS[language].replace("NAME", name), line) is None
    return language not in DECLARATIONS or re.search(DECLARATIONS[language].replace("NAME", name), line) is not None


def source_files(root: Path, language: str) -> Iterator[tuple[str, str]]:
    for folder, folders, names in os.walk(root):
        folders[:] = sorted(name for name in folders if name.lower() not in LEFT_OUT and not name.startswith("."))
        for file in (Path(folder, name) for name in sorted(names)):
            if not is_bound(language_of(file.name)) or file.is_symlink() or file.stat().st_size > limits.FILE_BYTES:
                continue
            if SAMPLES.search(f"/{file.relative_to(root).as_posix()}"):
                continue
            text = decode(file.read_bytes())
            found = language_of(file.name, text)
            if COUNTED_AS.get(found, found) == language:
                yield str(file), text


def error_lines(path: str, text: str) -> list[int]:
    syntax = LANGUAGES[language_of(path, text)].syntax
    try:
        root, *_ = repaired_tree(syntax, text.encode(), time.thread_time() + limits.PARSE_SECONDS)
    except Unreadable:
        return [1]
    return sorted({node.start_point[0] + 1 for node in innermost_errors(root)})


def innermost_errors(node: Node) -> Iterator[Node]:
    faulty = [child for child in node.children if child.has_error]
    if node.has_error and not faulty:
        yield node
    for child in faulty:
        yield from innermost_errors(child)


def lost_tags(path: str, text: str, tags: list[Tag]) -> list[Tag]:
    lines: dict[str, set[int]] = {}
    for symbol in parse_file(path, text).symbols:
        first = min(symbol.start_line, symbol.line - LINES_TO_NAME)
        lines.setdefault(plain_name(symbol.name), set()).update(range(first, symbol.line + LINES_TO_NAME + 1))
    return [tag for tag in tags if tag.line not in lines.get(plain_name(tag.name), ())]


def plain_name(name: str) -> str:
    """Readers differ over quotes, spaces, qualifiers and how an operator is written."""
    name = name.replace("::", ".").rpartition(".")[2].removeprefix("r#").strip("`'\"@#~")
    return "operator" if name.startswith("operator") else name


def python_tags(texts: dict[str, str]) -> dict[str, list[Tag]]:
    tags: dict[str, list[Tag]] = {path: [] for path in texts}
    for path, text in texts.items():
        try:
            nodes = ast.walk(ast.parse(text))
        except SyntaxError:
            continue
        definitions = (
            node for node in nodes if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)
        )
        tags[path] = [Tag(node.name, node.lineno) for node in definitions]
    return tags


def line_tags(text: str, pattern: str) -> list[Tag]:
    """Without those in block comments and long strings."""
    code = re.sub(r'(?s)""".*?"""|(?m:^\s*)/\*.*?\*/', lambda found: "\n" * found[0].count("\n"), text)
    lines = enumerate(code.split("\n"), 1)
    return [Tag(found[1], number) for number, line in lines if (found := re.match(pattern, line))]


def dart_tags(root: Path, paths: list[str]) -> dict[str, list[Tag]]:
    """Ctags cannot read Dart. Without `dart` on PATH, no definitions are counted."""
    tags: dict[str, list[Tag]] = {path: [] for path in paths}
    for each in dart.analysed(root).definitions if paths and shutil.which("dart") else ():
        tags.get(str(root / each.path), []).append(Tag(each.name, each.line))
    return tags


def ctags(paths: list[str], language: str) -> dict[str, list[Tag]]:
    name, kinds = CTAGS[language]
    options = (
        f"--language-force={name}",
        f"--kinds-{name}={kinds}",
        "--extras=-{anonymous}{subparser}",
        "--fields=NFn",
    )
    command = (
        "ctags",
        "--quiet",
        "--options=NONE",
        "--output-format=json",
        "--sort=no",
        *options,
        "-L",
        "-",
        "-f",
        "-",
    )
    tags: dict[str, list[Tag]] = {path: [] for path in paths}
    for line in run(*command, input="\n".join(paths).encode()).splitlines():
        tag = json.loads(line)
        if tag["_type"] == "tag" and tag["name"] != "_" and not NO_NAME.match(tag["name"]):
            tags[tag["path"]].append(Tag(tag["name"], tag["line"]))
    return tags
