"""Hold `find_references` against compilers, on real projects.

    .venv/bin/python -m scripts.labels list
    .venv/bin/python -m scripts.labels make PROJECT...
    .venv/bin/python -m scripts.labels score PROJECT... [--differences]

`make` asks the compiler, keeps its answers in the benchmarks' cache, and writes a sample of cases there. `score` asks
a running daemon about those cases. Each module in `languages/` says what its compiler needs.
"""

import argparse
import importlib
import json
import sys
from pathlib import Path
from types import ModuleType

from scripts.benchmarks.harness import heading, row
from scripts.labels.answers import KEPT, Answers, Project
from scripts.labels.cases import cases_of, sample
from scripts.labels.scoring import MEASURES, Indexed, Outcome, averages, outcome_of, symbol_of

_LINES_SHOWN = 4  # Of each kind of difference, for one definition.


def languages() -> dict[Project, ModuleType]:
    files = sorted(Path(__file__).with_name("languages").glob("*.py"))
    modules = [importlib.import_module(f"{__package__}.languages.{file.stem}") for file in files]
    return {project: module for module in modules for project in getattr(module, "PROJECTS", ())}


def name_of(language: ModuleType) -> str:
    return language.__name__.rpartition(".")[2]


def case_file(project: Project) -> Path:
    return KEPT / "references" / f"{project.name}.json"


def make(project: Project, language: ModuleType, options: argparse.Namespace) -> None:
    kept = KEPT / f"{project.name}-{project.commit[:12]}.json"
    case_file(project).parent.mkdir(parents=True, exist_ok=True)
    if options.again or not kept.exists():
        kept.write_text(json.dumps(language.answers(project, project.root())), encoding="utf-8")
    answers = Answers.from_json(kept.read_bytes())
    cases = cases_of(answers)
    if not cases:
        sys.exit(f"{answers.oracle} bound no use to a definition in {project.name}.")
    chosen = sample(cases, options.size, options.seed)
    content = {
        "language": name_of(language),
        "oracle": answers.oracle,
        "source": {"kind": "git", "github": project.repository, "commit": project.commit},
        "root": project.folder,
        "files": sorted(answers.files),
        "cases": chosen,
    }
    case_file(project).write_text(json.dumps(content), encoding="utf-8")
    unbound = sum(not use.keys for use in answers.uses)
    print(f"{case_file(project)}: {len(chosen)} of {len(cases)} used definitions, in {len(answers.files)} files")
    print(f"{answers.oracle} left {unbound} of {len(answers.uses)} names unbound")


def score(project: Project, options: argparse.Namespace) -> None:
    if not case_file(project).exists():
        sys.exit(f"{project.name} has no cases yet. Run `make {project.name}` first.")
    content = json.loads(case_file(project).read_bytes())
    root, files = project.root(), set(content["files"])
    indexed = Indexed(options.url, root)
    outcomes = [outcome_of(case, indexed.references(symbol_of(case)), files) for case in content["cases"]]
    if options.differences:
        for outcome in outcomes:
            print_differences(outcome, root)
    found = averages(outcomes)
    heading("Project", "Compiler", "Definitions", *(name.replace("_", " ").capitalize() for name in MEASURES))
    figures = (f"{found[name]:.3f}" if name in found else "" for name in MEASURES)
    row(project.name, content["oracle"], len(outcomes), *figures)


def print_differences(outcome: Outcome, root: Path) -> None:
    if outcome.resolved == outcome.truth:
        return
    print(f"{outcome.symbol}  ({len(outcome.truth)} uses)")
    for label, lines in outcome.differences():
        for path, line in lines[:_LINES_SHOWN]:
            text = (root / path).read_text(encoding="utf-8", errors="replace").split("\n")[line - 1]
            print(f"  {label} {path}:{line}  {text.strip()[:120]}")
        if len(lines) > _LINES_SHOWN:
            print(f"  {label}: {len(lines) - _LINES_SHOWN} more")


def main() -> None:
    known = languages()
    by_name = {project.name: project for project in known}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("list")
    making, scoring = commands.add_parser("make"), commands.add_parser("score")
    for command in (making, scoring):
        command.add_argument("projects", nargs="+", choices=by_name)
    making.add_argument("--size", type=int, default=120, help="how many definitions to sample")
    making.add_argument("--seed", type=int, default=0)
    making.add_argument("--again", action="store_true", help="ask the compiler although its answers are kept")
    scoring.add_argument("--url", default="http://127.0.0.1:7438")
    scoring.add_argument("--differences", action="store_true", help="print the lines on which the two disagree")
    options = parser.parse_args()

    if options.command == "list":
        heading("Project", "Language", "Repository", "Commit", "Role")
        for it, language in known.items():
            row(it.name, name_of(language), it.repository, it.commit[:12], "held out" if it.held_out else "development")
        return
    for project in (by_name[name] for name in options.projects):
        if options.command == "make":
            make(project, known[project], options)
        else:
            score(project, options)


if __name__ == "__main__":
    main()
