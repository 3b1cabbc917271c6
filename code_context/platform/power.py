"""Whether the machine is running on its own battery."""

import contextlib
from pathlib import Path

import psutil


def on_battery(supplies: Path = Path("/sys/class/power_supply")) -> bool:
    # Containers and virtual machines can list a battery that cannot be read.
    with contextlib.suppress(OSError, ValueError):
        battery = psutil.sensors_battery()
        return bool(battery) and battery.power_plugged is False and not _all_of_devices(supplies)
    return False


def _all_of_devices(supplies: Path) -> bool:
    """On Linux, psutil takes the battery of a desktop's wireless mouse for the machine's."""
    scopes = [supply / "scope" for supply in supplies.glob("*")]
    return bool(scopes) and all(scope.exists() and scope.read_bytes().strip() == b"Device" for scope in scopes)
