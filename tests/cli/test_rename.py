from tests.renames.checking import contents, git_apply

FILES = {"a.py": b"def rate(): ...\r\nrate()\r\n# The rate.\r\n"}


def test_it_shows_a_diff_until_it_is_told_to_apply_and_needs_no_trust(cli, daemon, root):
    cli.use(daemon)
    where = ("--project", daemon.add(root, FILES))
    shown = cli("rename", "rate", "levy", *where)
    assert (shown.code, contents(root)) == (0, FILES)
    assert "comment a.py 3" in shown.err
    git_apply(root, shown.out)
    assert contents(root) == {"a.py": b"def levy(): ...\r\nlevy()\r\n# The rate.\r\n"}

    assert cli("rename", "levy", "class", "--apply", *where).code == 2
    assert daemon.post("apply_rename", project_id=where[1], symbol="levy", new_name="rate").status_code == 403
    done = cli("rename", "levy", "rate", "--apply", *where)
    assert (done.code, contents(root)) == (0, FILES)
    assert "undo: restore_checkpoint" in done.out
