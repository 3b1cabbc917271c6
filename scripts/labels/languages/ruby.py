"""Ruby, by TypeProf, which infers types from the flow of values. Needs Ruby 4, which comes with it, on PATH.

TypeProf knows no gem, no `extend` and no macro but `attr_reader` and `attr_accessor`, so it leaves many calls unbound.
Only `lib` is read: with the many types that tests pass around, its analysis does not end.
"""

import subprocess
from pathlib import Path

from scripts.labels.answers import Answers, Project

PROJECTS = (
    Project("Shopify/liquid", "7a5e45fc4784e6e2e3092f2eb6f613644f1e2e5a", held_out=False),
    Project("basecamp/kamal", "eee0083b38661c3707c6b6052cc89e85038a096c", held_out=True),
)

# TypeProf's analysis of these does not end either.
_ENDLESS = ("lib/kamal/configuration/validator.rb",)


def answers(_project: Project, root: Path) -> Answers:
    paths = sorted(each.relative_to(root).as_posix() for each in root.glob("lib/**/*.rb"))
    paths = [each for each in paths if each not in _ENDLESS]
    program = Path(__file__).with_name("ruby_answers.rb")
    done = subprocess.run(["ruby", program, *paths], cwd=root, stdout=subprocess.PIPE, check=True)
    return Answers.from_json(done.stdout)
