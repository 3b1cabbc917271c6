"""As much of `systemctl --user` as `setup` uses. It starts the unit's command with a login's bare environment."""

import contextlib
import os
import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path

home = Path.home()
unit, pid_file = home / ".config/systemd/user/code-context.service", home.parent / "service.pid"
link = unit.parent / "default.target.wants" / unit.name
verb = sys.argv[2]

if verb in ("restart", "disable") and pid_file.exists():
    with contextlib.suppress(ProcessLookupError):
        os.kill(int(pid_file.read_text()), signal.SIGTERM)
    pid_file.unlink()
if verb == "show-environment":
    print(f"HOME={home}")
elif verb == "is-enabled":
    sys.exit(not link.exists())
elif verb == "enable" and (home.parent / "masked").exists():
    sys.exit("Unit is masked.")
elif verb == "enable" and not link.exists():
    link.parent.mkdir(exist_ok=True)
    link.symlink_to(unit)
elif verb == "restart":
    command = shlex.split(re.search("ExecStart=(.*)", unit.read_text())[1])
    nowhere = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    pid_file.write_text(str(subprocess.Popen(command, env={"HOME": str(home)}, start_new_session=True, **nowhere).pid))
