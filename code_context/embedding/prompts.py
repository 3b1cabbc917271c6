"""The words that a model was trained to see before a query or a passage."""

from typing import NamedTuple

from code_context.embedding.backend import Passage


class Prompts(NamedTuple):
    query: str = ""
    passage: str = ""
    after_title: str = "\n"

    def titled(self, passage: Passage) -> str:
        """What follows the `passage` prompt."""
        return f"{passage.title}{self.after_title}{passage.text}"


GEMMA = Prompts("task: code retrieval | query: ", "title: ", " | text: ")

# For models that declare no prompts, and for servers, which never apply any.
_BY_NAME = {
    "embeddinggemma": GEMMA,
    "nomic-embed-text": Prompts("search_query: ", "search_document: "),
    "e5-": Prompts("query: ", "passage: "),
}


def prompts_by_name(model: str) -> Prompts:
    name = model.rstrip("/").rsplit("/", 1)[-1].lower()
    return next((prompts for family, prompts in _BY_NAME.items() if family in name), Prompts())
