"""Lay packages out as their installers do."""

import json

from tests.support import split_files, write_files

SITE = ".venv/lib/python3.12/site-packages"


def pip(site, name, version, files):
    """`site` is a `site-packages` folder."""
    files = split_files(files) if isinstance(files, str) else files
    record = f"{name.replace('-', '_')}-{version}.dist-info"
    listed = {
        f"{record}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
        f"{record}/RECORD": "".join(f"{path},sha256=x,1\n" for path in files),
    }
    write_files(site.parents[2], {"pyvenv.cfg": "home = /usr/bin\n"})
    return write_files(site, files | listed)


def npm(folder, name, version, files, **manifest):
    """`folder` is the package's own."""
    write_files(folder, {"package.json": json.dumps({"name": name, "version": version, **manifest})})
    return write_files(folder, files)


def defined(engine, project, symbol, **arguments):
    found = engine.find_symbol(project, symbol, **arguments).symbols
    return [f"{it.package}@{it.version} {it.path}:{it.line}" for it in found if it.package]
