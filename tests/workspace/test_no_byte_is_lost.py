"""Any series of edits, changes of ignore rules, moves, checkpoints and restores keeps every byte within reach."""

import shutil
import tempfile
from itertools import count
from pathlib import Path

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from code_context import limits
from code_context.workspace.trust import declared_in
from tests.support import commit, write_files

PATHS = st.sampled_from(["a.py", "b.txt", "src/c.py", "src/d.py", "local/e.py", "logo.png"])
RULES = st.sets(st.sampled_from(["a.py", "*.txt", "src/", "local/", "d.py"]))
FORMS = st.sampled_from([b"V = %d\n", b"\xef\xbb\xbfV = %d\r\n", b"# caf\xe9 %d", b"\0%d"])
PICK = st.integers(0, 20)


class Project(RuleBasedStateMachine):
    def __init__(self, engine, folder):
        super().__init__()
        self.engine, self.numbers = engine, count()
        self.root = Path(tempfile.mkdtemp(dir=folder)) / "shop"
        self.checkpoints = {}  # By name: all that was on the disk, and the paths that were indexed.
        self.deleted = set()  # The contents of the files that restores deleted.
        self.rewritten = set()  # What restores have handled. They put it back as new files.

    def disk(self):
        files = (it for it in self.root.rglob("*") if it.is_file() and ".git" not in it.parts)
        return {str(it.relative_to(self.root)): it.read_bytes() for it in files}

    @initialize(has_git=st.booleans(), rules=RULES, paths=st.sets(PATHS, min_size=3))
    def begin(self, has_git, rules, paths):
        write_files(self.root, {"README.md": f"{self.root}\n"})
        if has_git:
            commit(self.root)
        self.ignore(rules)
        for path in sorted(paths):
            self.write(path, b"V = %d\n", False)
        self.project = self.engine.add(self.root)
        self.engine.services.workspace.trust.pin(self.root, declared_in(self.root))
        self.create_checkpoint()

    @rule(path=PATHS, form=FORMS, as_a_new_file=st.booleans())
    def write(self, path, form, as_a_new_file):
        if as_a_new_file:
            self.delete(path)
        write_files(self.root, {path: form % next(self.numbers)})

    @rule(path=PATHS)
    def delete(self, path):
        (self.root / path).unlink(missing_ok=True)

    @rule(old=PATHS, new=PATHS)
    def move_file(self, old, new):
        if (self.root / old).exists():
            (self.root / new).parent.mkdir(exist_ok=True)
            (self.root / old).replace(self.root / new)

    @rule(rules=RULES)
    def ignore(self, rules):
        write_files(self.root, {".gitignore": "\n".join(sorted(rules))})

    @rule(to_another_disk=st.booleans())
    def move_project(self, to_another_disk):
        target = self.root.with_name(f"shop{next(self.numbers)}")
        # A folder without git is known on another disk by its files, as the hourly look at it last saw them.
        if to_another_disk:
            self.engine.services.workspace.tidy([self.root])
            shutil.copytree(self.root, target)
            shutil.rmtree(self.root)
        else:
            self.root.rename(target)
        self.engine.remove_project(self.project)
        self.root, self.project = target, self.engine.add(target)

    @rule()
    def create_checkpoint(self):
        name = f"saved{next(self.numbers)}"
        self.engine.create_checkpoint(self.project, name)
        with self.engine.call.open(self.project) as snapshot:
            self.checkpoints[name] = self.disk(), set(snapshot.index.paths)
        assert self.engine.get_changes(self.project, name).files == []

    @rule(pick=PICK, delete_added=st.booleans(), undo=st.booleans())
    def restore(self, pick, delete_added, undo):
        name = list(self.checkpoints)[pick % len(self.checkpoints)]
        (then, indexed), before = self.checkpoints[name], self.disk()
        done = self.engine.restore_checkpoint(self.project, name, delete_added=delete_added)
        after = self.disk()
        assert {path: after[path] for path in indexed} == {path: then[path] for path in indexed}
        touched = {path for path in before.keys() | after.keys() if before.get(path) != after.get(path)}
        assert touched == {*done.overwritten, *done.recreated, *done.deleted}
        assert touched <= indexed | set(done.deleted)
        assert delete_added or not done.deleted
        assert then.keys().isdisjoint(done.deleted)
        unsaved = {data for path, data in then.items() if path not in indexed} - self.rewritten
        assert unsaved.isdisjoint(before[path] for path in done.deleted)
        self.rewritten |= {disk[path] for disk in (before, after) for path in touched & disk.keys()}
        assert {before[path] for path in touched & before.keys()} <= self.stored()
        if "logo.png" in {path for path in then.keys() | after.keys() if then.get(path) != after.get(path)}:
            assert "logo.png" in done.not_covered
        if undo and done.undo:
            self.engine.restore_checkpoint(self.project, done.undo, delete_added=True)
            assert self.disk() == before
        self.deleted |= {before[path] for path in done.deleted}

    def stored(self):
        store = self.engine.services.workspace.checkpoints
        with store.contents() as content_of:
            entries = (entry for each in store.all(self.root) for entry in store.entries(each).values())
            return {content_of(entry.digest) for entry in entries if entry.digest}

    @invariant()
    def all_that_was_saved_or_deleted_is_within_reach(self):
        saved = {disk[path] for disk, indexed in self.checkpoints.values() for path in indexed}
        assert saved | self.deleted <= self.stored()


def test_no_byte_is_lost(new_engine, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "AUTOMATIC_CHECKPOINTS", 1)
    engine = new_engine()
    # Shrinking a failure would take minutes.
    run_state_machine_as_test(
        lambda: Project(engine, tmp_path.resolve()),
        settings=settings(max_examples=10, stateful_step_count=25, phases=[Phase.generate]),
    )
