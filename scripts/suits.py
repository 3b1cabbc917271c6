"""Succeed on a Python that can run this project, and is no newer than 3.N. `scripts/python` tries each with it."""

import sys
import sysconfig
from importlib.util import find_spec

in_range = (3, 11) <= sys.version_info[:2] <= (3, int(sys.argv[1]))
# Most of our libraries have no wheels for other interpreters, for 32 bits, or for a build without the GIL.
has_wheels = sys.implementation.name == "cpython" and sys.maxsize > 2**32
has_wheels &= not sysconfig.get_config_var("Py_GIL_DISABLED")
# Debian leaves ensurepip to another package.
sys.exit(not (in_range and has_wheels and find_spec("ensurepip")))
