"""The child process that splits source into coloured pieces for the console, with Pygments."""

from collections.abc import Callable

from pygments.lexers import find_lexer_class_for_filename
from pygments.token import Comment, Generic, Keyword, Literal, Name, Operator, String, _TokenType

from code_context.processes import serve_parent

# The first that fits is taken. The console's style sheet has a colour for each kind.
_KINDS = {
    "keyword": (Keyword, Operator.Word, Comment.Preproc, Generic.Heading, Generic.Subheading),
    "comment": (Comment,),
    "string": (String,),
    "literal": (Literal.Number, Name.Constant),
    "name": (Name.Function, Name.Class, Name.Decorator, Name.Builtin, Name.Exception, Name.Tag, Name.Attribute),
}


def coloured(path: str, text: str, wanted: set[int]) -> dict[int, list[tuple[str, str]]]:
    """The pieces of the wanted lines, each as its kind and its text. Plain text has the kind ""."""
    if not (text and wanted and (lexer := find_lexer_class_for_filename(path.rpartition(":")[2], text))):
        return {}
    lines: dict[int, list[tuple[str, str]]] = {}
    number, last = 1, max(wanted)
    # `get_tokens` would drop blank lines at the start, and count a lone carriage return as a line.
    for _, token, value in lexer().get_tokens_unprocessed(f"{text}\n"):
        start = number
        for number, part in enumerate(value.split("\n"), start):
            if part and number in wanted:
                _append(lines.setdefault(number, []), _kind_of(token), part)
        if number > last:
            break
    return lines


def _kind_of(token: _TokenType) -> str:
    return next((kind for kind, types in _KINDS.items() if any(token in it for it in types)), "")


def _append(pieces: list[tuple[str, str]], kind: str, text: str) -> None:
    if pieces and pieces[-1][0] == kind:
        text = pieces.pop()[1] + text
    pieces.append((kind, text))


def _serve(message: tuple[str, str, set[int]], reply: Callable[[object], None]) -> None:
    reply(coloured(*message))


if __name__ == "__main__":
    serve_parent(_serve)
