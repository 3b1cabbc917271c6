"""Print the images' requirements from pyproject.toml, for a layer that a source edit does not rebuild."""

import argparse
import re
import tomllib
from pathlib import Path

EXTRAS = ("embedding", "languages")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+")
    parser.add_argument("--without", nargs="+", default=[])
    options = parser.parse_args()

    project = tomllib.loads(Path("pyproject.toml").read_text())["project"]
    extras = [requirement for extra in EXTRAS for requirement in project["optional-dependencies"][extra]]
    for requirement in project["dependencies"] + extras:
        name = re.split(r"[^\w.-]", requirement)[0]
        if name not in options.without and (options.only is None or name in options.only):
            print(requirement)


if __name__ == "__main__":
    main()
