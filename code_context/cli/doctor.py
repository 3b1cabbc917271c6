"""`doctor`: run every check, and say how to mend what is wrong."""

from collections.abc import Iterator

import typer

from code_context.cli import launch
from code_context.cli.findings import Finding
from code_context.cli.options import AsJson
from code_context.cli.output import ExitCode, emit, harmless, show_json, styled
from code_context.errors import CodeContextError
from code_context.settings import load_settings

_COLOURS = {"ok": "green", "warning": "yellow", "failure": "red"}


def doctor(as_json: AsJson = False) -> None:
    """Check the installation, the daemon, the indexes and the clients."""
    findings = []
    for check, finding in _findings():
        findings.append({"check": check, **finding._asdict()})
        if not as_json:
            emit(f"{styled(f'{finding.status:7}', _COLOURS[finding.status])}  {check:11}  {harmless(finding.detail)}")
        if not as_json and finding.remedy:
            emit(f"{'':22}{harmless(finding.remedy)}")
    is_well = all(each["status"] != "failure" for each in findings)
    if as_json:
        show_json({"ok": is_well, "checks": findings})
    if not is_well:
        raise typer.Exit(ExitCode.FAILED)


def _findings() -> Iterator[tuple[str, Finding]]:
    # The checks load the grammars and part of the embedder, which no other command should wait for.
    from code_context.cli.checks import CHECKS

    def failure(error: CodeContextError) -> Finding:
        # An error is its cause and then its remedy.
        cause, _, remedy = str(error).rpartition(". ")
        return Finding("failure", cause, remedy)

    try:
        settings = launch.anchored(load_settings())
        api = launch.find(settings)
    except CodeContextError as error:
        yield "port" if error.code in ("unreachable", "forbidden") else "settings", failure(error)
        return
    for name, check in CHECKS.items():
        try:
            yield from ((name, finding) for finding in check(settings, api))
        except CodeContextError as error:
            yield name, failure(error)
