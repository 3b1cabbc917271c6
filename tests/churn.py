"""Seeded changes to a git repository, as editors, agents and git make them, and what a search must then find."""

import os
import random
import re
import shutil

from tests.support import commit, git, write_files

_MARK = re.compile(r"mark_[0-9]{6}")


class Churn:
    def __init__(self, root, seed):
        self.root, self._random, self._marks = root, random.Random(seed), 0
        commit(write_files(root, {f"pkg{n % 3}/file{n}.py": self._source() for n in range(8)}))
        git(root, "branch", "other")

    def step(self):
        """Make one change, and return its name."""
        if len(self._files()) < 4:
            change = self.new_folder
        else:
            change = self._random.choice(
                [
                    *(self.save_by_rename, self.keep_size_and_mtime, self.new_folder, self.move_file, self.move_folder),
                    *(self.delete_file, self.replace_folder, self.change_ignore_rules, self.track_ignored),
                    *(self.checkout, self.stash),
                ]
            )
        change()
        return change.__name__

    def expected(self):
        """The marks in the files that git lists, read straight from the disk."""
        listed = git(self.root, "ls-files", "-zco", "--exclude-standard", "*.py").split("\0")
        files = [self.root / path for path in listed if (self.root / path).is_file()]
        return {(self._name(file), mark) for file in files for mark in _MARK.findall(file.read_text())}

    @staticmethod
    def found(hits):
        return {(hit["path"], _MARK.search(hit["preview"])[0]) for hit in hits}

    def save_by_rename(self):
        file = self._pick()
        file.with_suffix(".swp").write_text(self._source())
        file.with_suffix(".swp").replace(file)

    def keep_size_and_mtime(self):
        file = self._pick()
        before = file.stat()
        file.write_text(self._source())
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))

    def new_folder(self):
        write_files(self.root, {f"{self._fresh_name()}/deep/er/new.py": self._source()})

    def move_file(self):
        self._pick().rename(self._pick().with_name(f"{self._fresh_name()}.py"))

    def move_folder(self):
        self._pick_folder().rename(self.root / self._fresh_name())

    def delete_file(self):
        self._pick().unlink()

    def replace_folder(self):
        folder = self._pick_folder()
        shutil.rmtree(folder)
        write_files(folder, {"again.py": self._source()})

    def change_ignore_rules(self):
        place = self._random.choice([".gitignore", ".git/info/exclude", f"{self._pick_folder().name}/.gitignore"])
        rule = self._random.choice(["", self._pick().name, f"{self._pick_folder().name}/", "*.py\n!file*"])
        write_files(self.root, {place: f"{rule}\n"})

    def track_ignored(self):
        git(self.root, "add", "-f", self._pick())

    def checkout(self):
        commit(self.root)
        git(self.root, "checkout", "-qf", "other" if git(self.root, "branch", "--show-current") == "main\n" else "main")

    def stash(self):
        self.save_by_rename()
        git(self.root, "stash", "-q")

    def _source(self):
        return f"def {self._fresh_name('mark_')}():\n    pass\n"

    def _fresh_name(self, prefix="n"):
        self._marks += 1
        return f"{prefix}{self._marks:06}"

    def _files(self):
        return sorted(self.root.rglob("*.py"))

    def _pick(self):
        return self._random.choice(self._files())

    def _pick_folder(self):
        return self.root / self._name(self._pick()).split("/")[0]

    def _name(self, file):
        return file.relative_to(self.root).as_posix()
