"""Tell a bug report's evidence from its boilerplate: the form that it was typed into, and the machine it came from."""

import re
from typing import NamedTuple

from code_context.search import words

# Reports use these whatever they are about. Code seldom does, so they would pass for rare and telling words.
TALK = frozenset(
    words.terms(
        """able actual actually additional alternative already although always anything anyway appear appreciate
        approach believe behavior behaviour better bug cause com consider correct correctly currently describe
        discussion easy either else encounter enough especially etc even everything example expect experience fact
        feature fine fix follow github going good great guess happen happy hello help hi hope however http https idea
        incorrect instead issue know let likely little look lot make maybe mean mention minimal need nice notice
        now obviously occur ok org perhaps possible pr pretty probably problem propose question quite rather really
        reason related repro reproduce reproduction right say screenshot see seem similar simple simply since
        snippet solution solve somehow someone something sorry step still suggest suppose sure thank thing think
        though ticket try understand unexpected unfortunately useful want way well wonder workaround wrong www yes"""
    )
)

_HIDDEN = re.compile(r"^ *<!--(?:(?!<!--).)*?-->", re.DOTALL | re.MULTILINE)
_FENCE = re.compile(r"\s*(?:```|~~~)")
# A heading, a line all in bold, or a box to tick.
_FORM = re.compile(r"\s*(?:#{2,6} |\*\*[^*]+\*\*[:?\s]*$|[-*] \[[ xX]\] )")
_ABOUT_THE_MACHINE = re.compile(
    r"\b(?:versions?|environment|platform|operating system|os|browsers?|(?:system|desktop) info\w*|install(?:ed)?"
    r"|checklist)\b",
    re.IGNORECASE,
)
_LONGEST_HEADING = 90
_WORDS_OF_A_SENTENCE = 11
_LISTED_RELEASE = re.compile(r"\w(?: v|@|==)\d++\.\d++\.\d++\W*+$")  # As in a list of installed packages.
_LABELLED = re.compile(r"[\s*-]*([^:]{2,30}):")
_LINK = re.compile(r"https?://[^\s/]*+(?:(?:/[^\s/]++){2}/(?:blob|blame|tree)/[^\s/]++/|[^\s)>\]]*+)")


class ReportBody(NamedTuple):
    prose: str
    pasted: str  # Code, commands and their output.


def read_evidence(body: str) -> ReportBody:
    """`body` is all but the first line."""
    prose: list[str] = []
    pasted: list[str] = []
    is_fenced = is_about_the_machine = is_answered = False
    for line in _LINK.sub(" ", without_hidden(body)).split("\n"):
        if not line.strip():
            # People often go on with their story under the form's last heading, after a first paragraph.
            if is_answered and not is_fenced:
                is_about_the_machine = False
            continue
        is_answered = True
        if _FENCE.match(line) and line.count("```") < 2:
            is_fenced = not is_fenced
        elif not is_fenced and len(line) <= _LONGEST_HEADING and _FORM.match(line):
            is_about_the_machine, is_answered = bool(_ABOUT_THE_MACHINE.search(line)), False
            # A heading that quotes code is the reporter's own.
            if "`" in line and not is_about_the_machine:
                prose.append(line)
        elif is_fenced:
            if not is_about_the_machine and not _LISTED_RELEASE.search(line):
                pasted.append(line)
        elif not _tells_of_the_machine(line, is_about_the_machine):
            (pasted if line.startswith(("\t", "    ")) else prose).append(line)
    return ReportBody("\n".join(prose), "\n".join(pasted))


def without_hidden(text: str) -> str:
    """A form's instructions to the reporter are comments, which no reader sees."""
    return _HIDDEN.sub("", text)


def _tells_of_the_machine(line: str, is_under_such_a_heading: bool) -> bool:
    if len(line.split()) >= _WORDS_OF_A_SENTENCE:
        return False
    label = _LABELLED.match(line)
    return is_under_such_a_heading or bool(label and _ABOUT_THE_MACHINE.search(label[1]))
