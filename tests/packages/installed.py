"""Lay packages out as their installers do."""

import json

from tests.binding.markers import listed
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


def check(engine, shop, *, symbol, definition, use, package, frame):
    """`use` is the one line that calls `symbol`, on what another function of the library returned."""
    assert defined(engine, shop, symbol) == [definition]
    assert listed(engine, shop, symbol) == {use: "resolved"}
    name = symbol.rpartition(".")[2]
    assert definition in defined(engine, shop, name, package=package)
    (found,) = engine.find_symbol(shop, symbol).symbols
    assert name in engine.get_chunk(found.chunk_id).text
    assert found.path in [it.path for it in engine.search_text(shop, name, package=package).hits]
    assert [it.path for it in engine.search_code(shop, f"it failed\n{frame}").hits if it.package] == [found.path]
