"""`setup --undo`."""

import os
from functools import partial
from pathlib import Path

from code_context.cli import launch
from code_context.cli.output import show
from code_context.cli.setup import login, user_files
from code_context.cli.setup.clients import CLIENTS
from code_context.cli.setup.journal import ChangedUserFile, Journal
from code_context.cli.setup.steps import Steps, from_home
from code_context.errors import InvalidArgument
from code_context.platform.login_services import LoginService, login_service
from code_context.server.instance import running_instance
from code_context.settings import SAVED_NAME, Settings


def undo(settings: Settings, *, yes: bool) -> None:
    home, journal = settings.home, Journal.of(settings.home)
    steps = Steps("Correct that, and run `code-context setup --undo` again.")
    own_files = [path for name in (SAVED_NAME, login.HOOK_LINK_NAME) if os.path.exists(path := home / name)]
    is_recorded = bool(journal.files or own_files)
    changes = journal.files if is_recorded else user_files.unrecorded()
    # The trust in a hook goes while the hook can still be found.
    for name, change in sorted(changes.items(), key=lambda it: (it[1].client, "hooks" in it[1].parts)):
        try:
            _plan_file(steps, journal, Path(name), change)
        except InvalidArgument as error:
            if is_recorded:
                steps.left_alone(error)
    service = login_service()
    if is_our_service(service, journal, settings):
        steps.add(
            "Daemon", f"{from_home(service.place)}: remove the service", partial(remove_service, service, journal)
        )
    elif journal.service and service.installed():
        steps.problems.append(f"{service.place} has been edited, so it was left as it is. Disable and delete it.")
    else:
        journal.service = None
    for path in own_files:
        steps.add("Daemon", f"{from_home(path)}: delete it", path.unlink)
    is_users_service = service.installed() is not None and not is_our_service(service, journal, settings)
    if own_files and running_instance(home) and not is_users_service:
        steps.add("Daemon", "stop it; its indexes, notes and checkpoints stay", partial(_stop, settings))
    if steps.each:
        steps.confirm(yes=yes)
    try:
        steps.run()
    finally:
        journal.remove_empty_folders()
        journal.save(home)
    show("The set-up is undone." if steps.each else "There is nothing to undo.")
    if steps.each and not is_recorded:
        show("Its record was gone, so the clients keep their entries: run `code-context uninstall CLIENT`.")
    steps.finish()


def is_our_service(service: LoginService, journal: Journal, settings: Settings) -> bool:
    """False for one that the user wrote, or has edited."""
    installed = service.installed()
    return installed is not None and installed in (journal.service, login.definition_of(service, settings))


def remove_service(service: LoginService, journal: Journal) -> None:
    try:
        service.remove()
    except OSError as error:
        raise InvalidArgument(f"{service.place} could not be removed ({error}).") from None
    journal.service = None


def _plan_file(steps: Steps, journal: Journal, path: Path, change: ChangedUserFile) -> None:
    def run() -> None:
        user_files.undo(path, change)
        journal.files.pop(str(path), None)

    content = user_files.undone(path, change)
    if not os.path.exists(path) or content == path.read_bytes():
        journal.files.pop(str(path), None)
        return
    what = "delete it" if content is None else f"take out the {' and the '.join(change.parts)}"
    steps.add(CLIENTS[change.client].title, f"{from_home(path)}: {what}", run)


def _stop(settings: Settings) -> None:
    if running_instance(settings.home):
        launch.stop(settings)
