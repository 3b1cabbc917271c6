"""Read a command line as agents write them: which names it greps for and where, and whether it may edit files."""

import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

_LONGEST_COMMAND = 8000
_MOST_NAMES = 3
_PUNCTUATION = "();<>|&\n"
_WRAPPERS = ("command", "time", "nice", "env", "do", "then", "{", "!")
_PROGRAMS = ("grep", "egrep", "fgrep", "ugrep", "rg", "ag")
# The options that take a value. ripgrep gives some letters another meaning.
_VALUED = "ABCDdefm"
_VALUED_IN_RIPGREP = "ABCEMTdefgjmrt"
_VALUED_WORDS = re.compile(
    r"--(?:regexp|file|include|exclude(?:-dir)?|i?glob|type(?:-not|-add)?|(?:after-|before-)?context"
    r"|max-(?:count|depth|columns|filesize)|sortr?|replace|threads|encoding)"
)
_EDITS = re.compile(
    r"\b(?:sed|perl|ruby|awk)\b[^|;]*\s-(?:\w*i|-in-place)|(?<![-=\d&])>(?!&|\s*/dev/null)|<<|--(?:fix|write)\b"
    r"|\b(?:mv|rm|cp|tee|patch|apply_patch|git apply|sd|gofmt|(?:Set-Content|Remove-Item|Move-Item))\b"
    r"|\b(?:python[\d.]*|node) +-[ce]\b"
)
# Around a name, these only say that it is a whole word, a member, or called.
_NAME = re.compile(
    r"(?:\\[b<]|\\?\.|\[\.\]|->|::)*([A-Za-z_][\w$]{2,}(?:\\?[?!])?)(?:\\[b>]|\\s\*|\\?\(|\[\(\]|\\?\))*"
)
_QUALIFIER = re.compile(r"^(?:\\b)?\w+(?=\\?\.)")
_GROUP = re.compile(r"(?:\\b)?\\?\((?:\?:)?(.*?)\\?\)(?:\\b|\\\()?")
_DEFINITION = re.compile(r"\^?(?:\\s\*)?(?:def|class|function|func|fn|fun|interface|struct|type|const)\b[ \\]")


class Grep(NamedTuple):
    names: list[str]
    folder: Path  # Where it ran.
    places: list[Path]  # The files and folders that it searched.
    file_globs: list[str]  # If there are any, it searched only the files whose names match one.
    ignores_case: bool


def may_edit(command: str) -> bool:
    return bool(_EDITS.search(command[:_LONGEST_COMMAND]))


def folder_of(command: str, folder: Path) -> Path:
    """Where the command line does its work, after the `cd` that it opens with."""
    first = next(_simple_commands(command.partition("\n")[0]), ([], False))[0]
    return _joined(folder, first[1]) if len(first) == 2 and first[0] == "cd" else folder


def greps_in(command: str, folder: Path) -> list[Grep]:
    """Those that search files for names. One that filters another command's output does not."""
    found = []
    for words, is_piped in _simple_commands(command):
        while words and (words[0] in _WRAPPERS or re.match(r"\w+=", words[0])):
            del words[0]
        if len(words) == 2 and words[0] == "cd":
            folder = _joined(folder, words[1])
            continue
        if words[:2] == ["git", "grep"] or words[:1] == ["xargs"]:
            words, is_piped = [it for it in words[1:] if it != "-0"], False
        elif words[:1] == ["find"] and "-exec" in words:
            words = [it for it in words[words.index("-exec") + 1 :] if it not in ("{}", "+")]
        is_search = words and words[0].rpartition("/")[2] in _PROGRAMS and not is_piped
        if is_search and (grep := _grep(words, folder)):
            found.append(grep)
    return found


def names_in(pattern: str) -> list[str]:
    """None, unless the pattern asks for uses of names and for nothing else."""
    whole = _GROUP.fullmatch(pattern)
    options = [it for it in re.split(r"\\?\|", whole[1] if whole else pattern) if not _DEFINITION.match(it)]
    found = [_NAME.fullmatch(_QUALIFIER.sub("", each)) for each in options]
    return list(dict.fromkeys(each[1].replace("\\", "") for each in found if each))


def _grep(words: list[str], folder: Path) -> Grep | None:
    options, operands = _options(words[1:], _VALUED_IN_RIPGREP if words[0].endswith("rg") else _VALUED)
    given = {name for name, _ in options}
    if given & {"-v", "--invert-match", "-f", "--file", "--files", "-q", "--files-without-match"}:
        return None
    patterns = [value for name, value in options if name in ("-e", "--regexp")]
    if not patterns:
        patterns, operands = operands[:1], operands[1:]
    names = list(dict.fromkeys(name for each in patterns for name in names_in(each)))
    if not 0 < len(names) <= _MOST_NAMES:
        return None
    globs = [value for name, value in options if name in ("--include", "-g", "--glob") and not value.startswith("!")]
    # Most of ripgrep's types are named after their suffix.
    globs += [f"*.{value}*" for name, value in options if name in ("-t", "--type")]
    globs += [each.rpartition("/")[2] for each in operands if "*" in each.rpartition("/")[2]]
    places = [_joined(folder, re.sub(r"[^/]*[*?].*", "", each)) for each in operands] or [folder]
    return Grep(names, folder, places, globs, ignores_case=bool(given & {"-i", "--ignore-case"}))


def _options(words: list[str], valued: str) -> tuple[list[tuple[str, str]], list[str]]:
    options, operands, rest = list[tuple[str, str]](), list[str](), iter(words)
    for word in rest:
        if word == "--":
            operands += rest
        elif word.startswith("--"):
            name, equals, value = word.partition("=")
            options.append((name, next(rest, "") if not equals and _VALUED_WORDS.fullmatch(name) else value))
        elif word.startswith("-"):
            for after, letter in enumerate(word[1:], 2):
                options.append((f"-{letter}", (word[after:] or next(rest, "")) if letter in valued else ""))
                if letter in valued:
                    break
        else:
            operands.append(word)
    return options, operands


def _simple_commands(command: str) -> Iterator[tuple[list[str], bool]]:
    """Each one's words without redirections, and whether it reads a pipe. They end at a here-document."""
    reader = shlex.shlex(command[:_LONGEST_COMMAND].replace("\\\n", " "), posix=True, punctuation_chars=_PUNCTUATION)
    reader.whitespace, reader.whitespace_split, reader.commenters = " \t\r", True, ""
    words, is_piped = list[str](), False
    try:
        for word in reader:
            if not word or word.strip(_PUNCTUATION):
                words.append(word)
            elif word.startswith("<<"):
                break
            elif "<" in word or ">" in word:
                next(reader, None)
                words = words[:-1] if words[-1:] in (["1"], ["2"]) else words
            else:
                yield words, is_piped
                words, is_piped = [], word.strip() in ("|", "|&")
    except ValueError:
        return  # A quote is not closed.
    yield words, is_piped


def _joined(folder: Path, path: str) -> Path:
    return Path(os.path.normpath(folder / os.path.expanduser(path)))  # noqa: PTH111 - pathlib raises on `~x`.
