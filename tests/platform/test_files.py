import os
import stat
import subprocess

import pytest

from code_context.errors import CodeContextError, InvalidArgument
from code_context.platform.files import look_at, open_directly
from code_context.platform.private_files import copy_access, is_private, make_private, make_private_folder
from code_context.sources import reasons
from code_context.sources.text import Skipped, read_bytes
from code_context.workspace import project_files
from tests.support import eventually, write_files
from tests.systems import IS_WINDOWS, needs_ntfs, windows_only


def open_to_all(path):
    if not IS_WINDOWS:
        return path.chmod(0o777)
    import win32security as security

    described = security.ConvertStringSecurityDescriptorToSecurityDescriptor("D:(A;OICI;FA;;;WD)", 1)
    return security.SetFileSecurity(str(path), security.DACL_SECURITY_INFORMATION, described)


def test_a_write_shows_though_the_size_and_the_time_of_writing_are_put_back(root):
    file = write_files(root, {"a.py": "one"}) / "a.py"
    before, status = look_at(file), file.stat()

    def rewritten():
        file.write_text("two")
        os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
        return look_at(file) != before

    assert eventually(rewritten)
    assert look_at(file)[:2] == before[:2] == (3, status.st_mtime_ns)


def test_a_data_folder_that_was_open_to_all_is_closed(root):
    open_to_all(root)
    assert not is_private(root)
    make_private_folder(root)
    assert is_private(root)


def test_a_file_that_takes_anothers_place_is_open_to_the_same_users(root):
    write_files(root, {"old": "", "new": ""})
    for path in (root, root / "old"):
        make_private(path)
    open_to_all(root / "new")
    assert not is_private(root / "new")
    copy_access(root / "old", root / "new")
    assert is_private(root / "new")


def test_a_file_that_is_being_read_can_be_deleted(root):
    file = write_files(root, {"a.py": "one"}) / "a.py"
    with os.fdopen(open_directly(file), "rb") as reading:
        file.unlink()
        assert reading.read() == b"one"


def test_a_read_only_file_is_restored_and_stays_read_only(engine, root, trust):
    shop, file = engine.add(root, {"a.py": "A = 1\n"}), root / "a.py"
    trust()
    file.chmod(stat.S_IREAD)
    engine.create_checkpoint(shop, "start")
    file.chmod(stat.S_IREAD | stat.S_IWRITE)
    file.write_text("A = 2\n")
    file.chmod(stat.S_IREAD)
    assert engine.restore_checkpoint(shop, "start").overwritten == ["a.py"]
    assert (file.read_bytes(), file.stat().st_mode & stat.S_IWRITE) == (b"A = 1\n", 0)


@windows_only
def test_a_restore_changes_nothing_while_another_program_holds_one_of_its_files(engine, root, trust):
    shop = engine.add(root, {"a.py": "A = 1\n", "b.py": "B = 1\n"})
    trust()
    engine.create_checkpoint(shop, "start")
    write_files(root, {"a.py": "A = 2\n", "b.py": "B = 2\n"})
    with (root / "b.py").open(), pytest.raises(CodeContextError, match="another program has it open"):
        engine.restore_checkpoint(shop, "start")
    assert (root / "a.py").read_text() == "A = 2\n"


@windows_only
@pytest.mark.parametrize("path", ["..\\outside.py", "C:outside.py", "a.py:stream", "sub\\..\\..\\outside.py"])
def test_a_name_from_another_system_leads_nowhere_else(root, path):
    with pytest.raises(project_files.Obstructed, match="no such name"):
        project_files.write(root, path, b"", 0o666, None)
    assert [it.name for it in root.parent.rglob("*")] == [root.name]


@windows_only
def test_paths_are_taken_as_windows_programs_print_them(engine, root):
    shop = engine.add(root, {"lib/a.py": "def serve(): ...\n"})
    drive, rest = root.drive[0].lower(), root.as_posix()[2:]
    for typed in (f"{drive}:{rest}", f"/{drive}{rest}", f"/{drive}:{rest}", f"\\\\?\\{root}", f"{root}\\"):
        assert engine.register_project(typed).project_id == shop
    for typed in ("lib\\a.py", f"/{drive}{rest}/lib/a.py", str(root / "lib/a.py")):
        assert [it.path for it in engine.search_text(shop, "serve", path=typed).hits] == ["lib/a.py"]
    for typed in ("\\Windows\\win.ini", "C:a.py"):
        with pytest.raises(InvalidArgument, match="outside the project"):
            engine.get_index_status(shop, path=typed)
    for folder in (root.anchor, os.environ["SYSTEMROOT"], os.path.expanduser("~/..")):  # noqa: PTH111
        with pytest.raises(InvalidArgument, match="cannot be a project"):
            engine.register_project(folder)


@needs_ntfs
def test_a_path_of_over_260_characters_is_indexed(engine, root):
    path = "/".join(["a-long-folder-name" * 3] * 6) + "/deep.py"
    write_files(type(root)(f"\\\\?\\{root}"), {path: "def deep(): ...\n"})
    assert [it.path for it in engine.find_symbol(engine.add(root), "deep").symbols] == [path]


@needs_ntfs
def test_a_junction_is_neither_read_nor_written_through(engine, root, tmp_path, trust):
    shop = engine.add(root, {"lib/a.py": "A = 1\n"})
    trust()
    engine.create_checkpoint(shop, "start")
    outside = write_files(tmp_path / "elsewhere", {"a.py": "def hunter(): ...\n"})
    (root / "lib/a.py").unlink()
    (root / "lib").rmdir()
    subprocess.run(["cmd", "/c", "mklink", "/J", root / "lib", outside], check=True)
    assert not engine.find_symbol(shop, "hunter").symbols
    with pytest.raises(Skipped, match=reasons.LINK):
        read_bytes(root / "lib/a.py")
    with pytest.raises(CodeContextError, match="symbolic link"):
        engine.restore_checkpoint(shop, "start")
    assert "hunter" in (outside / "a.py").read_text()
