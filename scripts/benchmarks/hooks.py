"""The hook's whole process on Django, beside the grep that it follows, and how often it is in time."""

import argparse
import json
import shutil
import subprocess
import time
from pathlib import Path
from statistics import median

from code_context.cli.setup.login import hook_link
from code_context.cli.setup.parts import HOOK_MODULE, PYTHON
from code_context.settings import Settings
from scripts.benchmarks.harness import daemon_in, django, heading, index, row, scratch

NAMES = ("get_object_or_404", "make_password", "full_clean", "get_queryset", "render_to_string", "cleaned_data", "save")
EDITS = (
    ("django/shortcuts.py", "def get_object_or_404(", "def find_or_404("),
    ("django/contrib/auth/hashers.py", "def make_password(password,", "def make_password(user, password,"),
    ("django/utils/text.py", "def slugify(value,", "def slugify(value, language,"),
    ("django/utils/http.py", "def urlsafe_base64_encode(", "def to_base64("),
    ("django/core/paginator.py", "def get_page(", "def page_at("),
    ("django/db/models/base.py", "def full_clean(", "def clean_all("),
    ("django/db/models/query.py", "def get_or_create(", "def get_or_make("),
)


def main(arguments: list[str]) -> None:
    argparse.ArgumentParser(description=__doc__).parse_args(arguments)
    with scratch() as folder, daemon_in(folder / "home", embedder="none") as daemon:
        root = shutil.copytree(django(), folder / "django")
        index(daemon, root)
        link = folder / "hook.json"

        def hook(tool: str, given: dict[str, str], output: str = "", seconds: float = 20) -> tuple[float, bool]:
            link.write_text(hook_link(Settings(hook_seconds=seconds), daemon.url, None))
            event = {"cwd": str(root), "tool_name": tool, "tool_input": given, "tool_response": output}
            milliseconds, told = timed([*PYTHON, HOOK_MODULE, str(link)], root, json.dumps(event))
            return milliseconds, bool(told)

        def edited(path: str, old: str, new: str, seconds: float) -> tuple[float, bool]:
            text = (root / path).read_text()
            (root / path).write_text(text.replace(old, new, 1))
            outcome = hook("Edit", {"file_path": str(root / path)}, seconds=seconds)
            # What a hook that gave up left behind is finished and fetched before the next is timed.
            time.sleep(1)
            (root / path).write_text(text)
            hook("Edit", {"file_path": str(root / path)})
            return outcome

        hook("Bash", {"command": "rg warm_up"})
        greps = {f"rg -nw {name} .": timed(["rg", "-nw", name, "."], root) for name in NAMES}
        heading("After", "Limit", "Median, ms", "Longest, ms", "Said something")
        for seconds, limit in ((0.2, "200 ms"), (20, "none")):
            outcomes = {
                "another command": [hook("Bash", {"command": "ls"}, seconds=seconds) for _ in NAMES],
                "a grep": [hook("Bash", {"command": it}, output, seconds) for it, (_, output) in greps.items()],
                "an edit that breaks uses": [edited(*each, seconds) for each in EDITS],
            }
            for label, each in outcomes.items():
                times, told = [it for it, _ in each], sum(it for _, it in each)
                row(label, limit, round(median(times)), round(max(times)), f"{told} of {len(each)}")
        print(f"\nripgrep itself takes {median(it for it, _ in greps.values()):.0f} ms.")


def timed(command: list[str], folder: Path, given: str = "") -> tuple[float, str]:
    start = time.perf_counter()
    output = subprocess.run(command, cwd=folder, input=given, capture_output=True, text=True).stdout
    return 1000 * (time.perf_counter() - start), output
