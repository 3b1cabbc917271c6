"""Make `.venv` hold this checkout. Does nothing until `pyproject.toml` changes.

    install.py           What a first answer needs. The model's libraries follow in the background.
    install.py EXTRAS    Those extras, such as `dev,languages`, before it returns.

Standard output stays empty, because `scripts/run stdio` speaks MCP on it.
"""

import contextlib
import os
import re
import shutil
import subprocess
import sys
import time
import tomllib
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(CHECKOUT))

from code_context import SETTINGS_PREFIX  # noqa: E402
from code_context.installation import NO_FAISS, Installation  # noqa: E402
from code_context.platform.detaching import start_detached  # noqa: E402
from code_context.platform.locks import lock_if_free  # noqa: E402
from code_context.platform.priority import lower_priority  # noqa: E402
from code_context.platform.programs import find_program, program_in  # noqa: E402
from code_context.platform.resources import TORCH_BRINGS_CUDA  # noqa: E402
from code_context.platform.streams import prepare_streams  # noqa: E402

VENV = CHECKOUT / ".venv"
PYTHON = program_in(VENV, "python")
MANIFEST = CHECKOUT / "pyproject.toml"
INSTALLATION = Installation(VENV)
TOLD = VENV / "installing.told"
FIRST_EXTRAS = {"languages"}
ALL_EXTRAS = {"embedding", "languages"}
IN_BACKGROUND = "--in-background"
CPU_TORCH = "torch==2.13.0+cpu"
CPU_INDEX = "https://download.pytorch.org/whl/cpu"
# What is left out where it has no wheel, and what that costs.
DISPENSABLE = {
    "faiss-cpu": NO_FAISS,
    "openvino": "OpenVINO has no build for this system, so the model runs on PyTorch alone",
    "tree-sitter-language-pack": "the extra grammars have no build for this system, so rarer languages are plain text",
}
NO_MODEL = (
    "The model's libraries have no build for this system, so search goes by words alone. "
    "An embedding server can supply vectors: see docs/embeddings.md."
)
RETRY_SECONDS = {"failed": 600, "unavailable": 7 * 24 * 3600}

Report = Callable[[str], None]


class PipFailed(Exception):
    """The message is the end of what pip said."""

    @property
    def without_wheel(self) -> str | None:
        """The package that has no wheel for this system. pip says the same of any when the index is out of reach."""
        found = re.search(r"No matching distribution found for ([\w.-]+)", str(self))
        return found[1] if found and not re.search(r"Retrying \(|Could not fetch URL", str(self)) else None


def say(message: str) -> None:
    erase = "\r\033[K" if sys.stderr.isatty() else ""
    print(f"{erase}code-context: {message}", file=sys.stderr, flush=True)


def show_progress(step: str) -> None:
    """A terminal sees every step on one line. A log gets the slow ones."""
    if sys.stderr.isatty():
        print(f"\r\033[K  {step}"[: shutil.get_terminal_size().columns], end="", file=sys.stderr, flush=True)
    elif re.search(r"\d\d\.\d MB|GB|^unpacking", step):
        say(step)


def step_in(line: str) -> str | None:
    if found := re.match(r"\s*Downloading (?:\S*/)?([^-\s/]+)-\S+\.whl (\(.*\))", line):
        return f"downloading {found[1]} {found[2]}"
    if found := re.match(r"Collecting ([\w.-]+)", line):
        return f"finding {found[1]}"
    return f"unpacking {line.count(',') + 1} packages" if line.startswith("Installing collected") else None


def pip_install(report: Report, *arguments: str) -> None:
    command = [PYTHON, "-I", "-u", "-m", "pip", "install", "--disable-pip-version-check", "--no-input", *arguments]
    last_lines: deque[str] = deque(maxlen=30)
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "errors": "replace"}
    with subprocess.Popen(command, cwd=CHECKOUT, stdin=subprocess.DEVNULL, **output) as pip:
        for line in pip.stdout:
            if step := step_in(line):
                report(step)
            elif not line.startswith("Requirement already"):
                last_lines.append(line)
    if pip.returncode:
        raise PipFailed("".join(last_lines).strip())


def name_of(requirement: str) -> str:
    return re.split(r"[^\w.-]", requirement)[0]


def install_available(report: Report, requirements: list[str], *options: str) -> None:
    """An older wheel is taken before a newer source release, which would need a compiler."""
    options = ("--prefer-binary", "--only-binary", ",".join(DISPENSABLE), *options)
    while True:
        try:
            return pip_install(report, *options, *requirements)
        except PipFailed as failure:
            if (missing := failure.without_wheel) not in DISPENSABLE:
                raise
            say(DISPENSABLE[missing])
            requirements = [each for each in requirements if name_of(each) != missing]


def runs(code: str) -> bool:
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    return PYTHON.exists() and not subprocess.call([PYTHON, "-I", "-c", code], **quiet)


def is_importable(module: str) -> bool:
    return runs(f"import importlib.util; assert importlib.util.find_spec({module!r})")


def has_gpu() -> bool:
    program = find_program("nvidia-smi")
    return bool(program) and b"GPU " in subprocess.run([program, "-L"], capture_output=True).stdout


def install_torch(report: Report) -> None:
    if not TORCH_BRINGS_CUDA or is_importable("torch"):
        return
    if has_gpu():
        say("found an NVIDIA GPU, so PyTorch comes with CUDA: several gigabytes")
        return
    say("found no NVIDIA GPU; installing PyTorch for the CPU")
    try:
        pip_install(report, "--only-binary", ":all:", CPU_TORCH)
    except PipFailed:
        pip_install(report, "--only-binary", ":all:", "--index-url", CPU_INDEX, CPU_TORCH)


def make_venv() -> None:
    if runs("pass"):
        command = [PYTHON, "-I", "-m", "ensurepip"]
    else:
        say(f"making {VENV} with Python {sys.version.split()[0]}")
        # If there was one, its Python has gone, and its packages may not suit this one.
        for entry in set(VENV.iterdir()) - {INSTALLATION.lock_file}:
            shutil.rmtree(entry) if entry.is_dir() and not entry.is_symlink() else entry.unlink()
        command = [sys.executable, "-I", "-m", "venv", VENV]
    if subprocess.call(command, stdin=subprocess.DEVNULL, stdout=sys.stderr):
        sys.exit("code-context: that failed, for the reason above. On Debian and Ubuntu, install python3-venv.")


def link_checkout() -> None:
    # Spelt in ASCII, as Python reads such a file in the locale's encoding.
    line = f"import sys; sys.path.append({str(CHECKOUT)!a})"
    file = "pathlib.Path(sysconfig.get_path('purelib'), 'code_context_checkout.pth')"
    subprocess.run([PYTHON, "-I", "-c", f"import pathlib, sysconfig; {file}.write_text({line!a})"], check=True)


def wanted_stamp() -> bytes:
    """A checkout that has moved needs installing again too."""
    return os.fsencode(CHECKOUT) + b"\n" + MANIFEST.read_bytes()


def is_installed(extras: set[str]) -> bool:
    stamps = (it for it in VENV.glob("installed-*") if extras <= set(it.name.removeprefix("installed-").split(",")))
    # On Windows its python.exe stays behind when the Python that it starts is removed.
    return any(it.read_bytes() == wanted_stamp() for it in stamps) and (Path(sys.prefix) == VENV or runs("pass"))


@contextlib.contextmanager
def alone() -> Iterator[None]:
    """Several clients may start at once."""
    VENV.mkdir(exist_ok=True)
    for attempt in range(sys.maxsize):
        with lock_if_free(INSTALLATION.lock_file) as is_free:
            if is_free:
                yield
                return
        if attempt == 10:
            say("waiting for another installation to end")
        time.sleep(0.2)


def install(extras: set[str], report: Report, *options: str) -> None:
    """Call it `alone`."""
    if is_installed(extras):
        return
    stamp, project = wanted_stamp(), tomllib.loads(MANIFEST.read_text(encoding="utf-8"))["project"]
    of_extra = project["optional-dependencies"]
    if not is_importable("pip"):
        make_venv()
    if not is_installed(extras - {"embedding"}):
        say("installing the program's libraries")
        others = [each for extra in sorted(extras - {"embedding"}) for each in of_extra[extra]]
        install_available(report, project["dependencies"] + others, *options)
        link_checkout()
    if extras != FIRST_EXTRAS:
        # For the commands in the environment's own folder. Building it takes seconds, which a first answer is spared.
        pip_install(report, "--no-deps", "--editable", ".")
    if "embedding" in extras:
        say("installing the model's libraries")
        install_torch(report)
        install_available(report, of_extra["embedding"], "--only-binary", ":all:")
        INSTALLATION.finish()
    (VENV / f"installed-{','.join(sorted(extras))}").write_bytes(stamp)


def install_now(extras: set[str], *options: str) -> None:
    if is_installed(extras):
        return
    started = time.monotonic()
    try:
        with alone():
            install(extras, show_progress, *options)
    except PipFailed as failure:
        say(f"pip said:\n{failure}")
        sys.exit("code-context: pip failed, for the reason above. Mend that and run again.")
    say(f"installed in {time.monotonic() - started:.0f} s")


def install_in_background() -> None:
    lower_priority()
    with alone():
        try:
            install(ALL_EXTRAS, lambda step: INSTALLATION.write("installing", step))
            INSTALLATION.finish()
        except PipFailed as failure:
            say(f"pip said:\n{failure}")
            if failure.without_wheel:
                INSTALLATION.write("unavailable", NO_MODEL)
            else:
                remedy = f"{INSTALLATION.log_file} says why. scripts/run tries again, every ten minutes at most."
                INSTALLATION.write("failed", f"The model's libraries could not be installed, and {remedy}")


def let_the_model_follow() -> None:
    if is_installed(ALL_EXTRAS) or (os.environ.get(f"{SETTINGS_PREFIX}EMBEDDER") or "local") != "local":
        return
    if (note := INSTALLATION.note()) and note.stage == "installing":
        return
    # A failure from before the last installation may have been mended by it.
    is_recent = note and all(note.written_at > it.stat().st_mtime for it in VENV.glob("installed-*"))
    if is_recent and time.time() - note.written_at < RETRY_SECONDS[note.stage]:
        # The background process had nobody to tell.
        if not TOLD.exists():
            say(note.text)
            TOLD.touch()
        return
    if is_importable("faiss"):
        say("the model's libraries follow in the background; until they are there, search goes by words")
        INSTALLATION.write("installing", "starting")
        TOLD.unlink(missing_ok=True)
        with INSTALLATION.log_file.open("wb") as log:
            start_detached(["-I", __file__, IN_BACKGROUND], CHECKOUT, os.environ, log)


def main(arguments: list[str]) -> None:
    prepare_streams()
    if arguments == [IN_BACKGROUND]:
        install_in_background()
    elif arguments:
        install_now(set(arguments[0].split(",")))
    else:
        # Python compiles the few modules that are used when they first are, unless it is told not to keep them.
        install_now(FIRST_EXTRAS, *([] if os.environ.get("PYTHONDONTWRITEBYTECODE") else ["--no-compile"]))
        let_the_model_follow()


if __name__ == "__main__":
    main(sys.argv[1:])
