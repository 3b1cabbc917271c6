"""Dart's answers come from the analysis server of `dart`, which must be on PATH.

conda-forge's dart-sdk lacks a file that the server needs: write the SDK's version into `version`, beside `bin`.

A project is analysed without its dependencies, so a name that rests on one of those is unbound. A getter and its setter
count as one definition. The label of an argument counts as a use of the field that its parameter initializes.
"""

import json
import re
import shutil
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from scripts.benchmarks.harness import scratch
from scripts.labels.answers import Answers, Definition, Project, Use

PROJECTS = (
    Project("sass/dart-sass", "62243d455aa1d2ac7462e4c0ddda964ffbc82363", held_out=False),
    Project("gskinnerTeam/flutter-wonderous-app", "747b945a7e5239356bf2664261aa2f3b020b8898", held_out=False),
    Project("dart-lang/pub", "ec276d10a7fa0f6c6ec005340fb9ad29f3b012d0", held_out=True),
)

_SERVICES = ("NAVIGATION", "OUTLINE", "OVERRIDES", "HIGHLIGHTS")
_KINDS = {
    **dict.fromkeys(("CLASS", "CLASS_TYPE_ALIAS", "MIXIN", "ENUM", "EXTENSION", "EXTENSION_TYPE"), "type"),
    **dict.fromkeys(("TYPE_ALIAS", "FUNCTION_TYPE_ALIAS"), "type"),
    **dict.fromkeys(("FIELD", "GETTER", "SETTER", "ENUM_CONSTANT", "TOP_LEVEL_VARIABLE"), "field"),
    **{kind: kind.lower() for kind in ("METHOD", "FUNCTION", "CONSTRUCTOR")},
}
_WORD = re.compile(r"[A-Za-z_$][\w$]*")
Report = dict[str, Any]  # What each service said of one file, by the name of its event.


def answers(_project: Project, root: Path) -> Answers:
    return analysed(root)


def analysed(root: Path) -> Answers:
    if not shutil.which("dart"):
        sys.exit("Labels for Dart need `dart` on PATH. conda-forge has it as dart-sdk.")
    with scratch() as folder:
        copy = Path(shutil.copytree(root, folder / "project")).resolve()
        _configure(copy)
        reports = _analyse(copy, sorted(copy.rglob("*.dart")))
        reader = _Reader(copy, reports)
        uses = [use for file in reports for use in reader.uses_in(file)]
    version = subprocess.run(["dart", "--version"], capture_output=True, text=True, check=True).stdout.split()[3]
    return Answers(f"Dart analyzer {version}", list(map(reader.path_of, reports)), reader.definitions, uses)


def _configure(root: Path) -> None:
    """Write what `dart pub get` would, for the repository's own packages alone. Nothing is left out of the analysis."""
    for options in list(root.rglob("analysis_options.yaml")):
        options.unlink()
    experiments = "analyzer:\n  enable-experiment: [primary-constructors]\n"  # Dart 3.12 has them only so.
    (root / "analysis_options.yaml").write_text(experiments, encoding="utf-8")
    packages = {}
    for pubspec in sorted(root.rglob("pubspec.yaml"), key=lambda it: len(it.parts)):
        if name := re.search(r"^name: *(\w+)", pubspec.read_text(encoding="utf-8"), re.MULTILINE):
            packages.setdefault(name[1], {"name": name[1], "rootUri": pubspec.parent.as_uri(), "packageUri": "lib/"})
    (root / ".dart_tool").mkdir(exist_ok=True)
    config = {"configVersion": 2, "packages": list(packages.values())}
    (root / ".dart_tool/package_config.json").write_text(json.dumps(config), encoding="utf-8")


def _analyse(root: Path, files: list[Path]) -> dict[str, Report]:
    reports: dict[str, Report] = {str(each): {} for each in files}
    requests = {
        "analysis.setAnalysisRoots": {"included": [str(root)], "excluded": []},
        "analysis.setSubscriptions": {"subscriptions": {service: list(reports) for service in _SERVICES}},
    }
    waiting = {(file, f"analysis.{service.lower()}") for file in reports for service in _SERVICES}
    command = ["dart", "--suppress-analytics", "language-server", "--protocol=analyzer", f"--cache={root.parent}/cache"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as server:
        assert server.stdin and server.stdout
        for method, params in requests.items():
            print(json.dumps({"id": method, "method": method, "params": params}), file=server.stdin, flush=True)
        for line in server.stdout:
            message = json.loads(line)
            file, event = message.get("params", {}).get("file"), message.get("event")
            if (file, event) in waiting:
                waiting.remove((file, event))
                reports[file][event.removeprefix("analysis.")] = message["params"]
            if not waiting:
                server.kill()
                return reports
    sys.exit("Dart's analysis server stopped.")


class _Reader:
    """A key is a file and the offset of a name in it."""

    def __init__(self, root: Path, reports: dict[str, Report]) -> None:
        self._root, self._reports = root, reports
        self.definitions: list[Definition] = []
        self._same: dict[str, str] = {}  # A setter's getter.
        self._types: dict[tuple[str, str], str] = {}  # By the key and the name of a constructor that has its type's.
        self._targets = {file: dict(self._navigation(file)) for file in reports}
        for file, report in reports.items():
            overrides = defaultdict[int, list[str]](list)
            for each in report["overrides"]["overrides"]:
                for base in filter(None, (each.get("superclassMember"), *each.get("interfaceMembers", ()))):
                    if place := base["element"].get("location"):
                        overrides[each["offset"]].append(f"{place['file']}:{place['offset']}")
            self._define(file, report["outline"]["outline"], "", overrides)
        self.definitions = [
            it._replace(overrides=tuple(self._same.get(key, key) for key in it.overrides)) for it in self.definitions
        ]

    def path_of(self, file: str) -> str:
        return Path(file).relative_to(self._root).as_posix()

    def _navigation(self, file: str) -> Iterator[tuple[int, list[tuple[str, int, str]]]]:
        navigation = self._reports[file]["navigation"]
        for region in navigation["regions"]:
            targets = (navigation["targets"][at] for at in region["targets"])
            yield region["offset"], [(navigation["files"][it["fileIndex"]], it["offset"], it["kind"]) for it in targets]

    def _define(self, file: str, holder: Report, holder_key: str, overrides: dict[int, list[str]]) -> None:
        accessors: dict[str, str] = {}
        for child in holder.get("children", ()):
            element, place = child["element"], child["element"].get("location")
            if element["kind"] not in _KINDS or not place or not place["length"]:
                continue
            key, name = f"{file}:{place['offset']}", element["name"].rpartition(".")[2]
            if element["kind"] in ("GETTER", "SETTER") and accessors.setdefault(name, key) != key:
                self._same[key] = accessors[name]
            if element["kind"] == "CONSTRUCTOR" and "." not in element["name"]:
                self._types[key, name] = holder_key
            if _WORD.fullmatch(name):
                line, bases = place["startLine"], tuple(overrides[place["offset"]])
                kind = _KINDS[element["kind"]]
                self.definitions.append(
                    Definition(self._same.get(key, key), name, kind, self.path_of(file), line, bases)
                )
            if _KINDS[element["kind"]] == "type":
                self._define(file, child, key, overrides)
        # The members of an extension without a name can be asked about too.
        for child in holder.get("children", ()):
            if child["element"]["kind"] == "EXTENSION" and not child["element"].get("location", {}).get("length"):
                self._define(file, child, "", overrides)

    def uses_in(self, file: str) -> Iterator[Use]:
        code, line, counted_to = self._code_of(file), 1, 0
        for word in _WORD.finditer(code):
            line, counted_to = line + code.count("\n", counted_to, word.start()), word.start()
            if word[0] in ("var", "final"):  # These lead to the type that is inferred, though they do not name it.
                continue
            keys = [key for target in self._targets[file].get(word.start(), ()) for key in self._keys(*target)]
            keys += [self._types[key, word[0]] for key in keys if (key, word[0]) in self._types]
            is_definition = f"{file}:{word.start()}" in self._same or f"{file}:{word.start()}" in keys
            yield Use(self.path_of(file), line, word[0], tuple(keys), not is_definition)

    def _keys(self, file: str, offset: int, kind: str) -> Iterator[str]:
        """A parameter that is written `this.name` or `super.name` leads on to what it initializes."""
        onward = self._targets.get(file, {}).get(offset, ()) if kind == "PARAMETER" else ()
        others = [each for each in onward if each[:2] != (file, offset)]
        yield from (key for each in others for key in self._keys(*each))
        if not others:
            yield self._same.get(f"{file}:{offset}", f"{file}:{offset}")

    def _code_of(self, file: str) -> str:
        """Without comments and strings, and with one character for each unit of UTF-16, in which offsets count."""
        text = Path(file).read_bytes().decode("utf-8-sig", errors="replace")
        code = list(re.sub("[\U00010000-\U0010ffff]", "  ", text))
        for region in self._reports[file]["highlights"]["regions"]:
            if region["type"].startswith(("COMMENT_", "LITERAL_STRING")):
                span = slice(region["offset"], region["offset"] + region["length"])
                code[span] = [each if each == "\n" else " " for each in code[span]]
        # In a string, `$name` is that name.
        names = self._targets[file]
        return re.sub(r"\$", lambda sign: " " if sign.end() in names else "$", "".join(code))
