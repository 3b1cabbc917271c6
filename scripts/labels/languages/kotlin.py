"""Kotlin, by its compiler's front end. Needs `kotlinc` and a JDK of version 17 or later, as in conda-forge's `kotlin`.

Only the libraries that come with the compiler are there, so names that rest on any other are unbound.
Operators that are used through their syntax have no name on the line, and are not judged.
"""

import shutil
import subprocess
import sys
from pathlib import Path

from scripts.labels.answers import Answers, Project

PROJECTS = (
    Project("ajalt/clikt", "fa2e48c54995a88d492f05568a64889d99994877", held_out=False),
    Project("square/kotlinpoet", "be2de914ce6eb3694092ed4e0f28626cbce1ffe0", held_out=False, folder="kotlinpoet"),
    Project("JakeWharton/diffuse", "ad99231ce9eab42d79ed7a90a448fabb8b178cec", held_out=True),
)


def answers(_project: Project, root: Path) -> Answers:
    libraries = _libraries()
    paths = sorted(each.relative_to(root).as_posix() for each in root.rglob("*.kt"))
    program = Path(__file__).with_name("KotlinAnswers.java")
    command: list[str | Path] = ["java", "-cp", libraries / "kotlin-compiler.jar", program, libraries, root]
    done = subprocess.run(command, input="\n".join(paths).encode(), stdout=subprocess.PIPE, check=True)
    return Answers.from_json(done.stdout)


def _libraries() -> Path:
    if compiler := shutil.which("kotlinc"):
        home = Path(compiler).resolve().parent.parent
        for folder in (home / "lib", home / "libexec/kotlin/lib"):
            if (folder / "kotlin-compiler.jar").exists():
                return folder
    sys.exit("Kotlin's compiler was not found. Put the `bin` folder that holds `kotlinc` on PATH.")
