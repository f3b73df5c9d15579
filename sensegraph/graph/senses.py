"""Lists the senses of a phrase, or says why it has none."""

from difflib import get_close_matches

from sensegraph.errors import UnknownNameError
from sensegraph.graph import lookup
from sensegraph.graph.database import Database
from sensegraph.results import Sense
from sensegraph.text import tokenizer


def senses(database: Database, phrase: str) -> list[Sense]:
    """Returns the entities that anchors with this text lead to, the most used first."""
    text = tokenizer.mention(lookup.checked(phrase, "phrase"))
    if rows := database.rows("senses", phrase=text):
        return [Sense(**row) for row in rows]
    alike = [row["text"] for row in database.rows("lookup/mentions_like", text=text)]
    if database.rows("lookup/mention", text=text):
        raise UnknownNameError(f'The anchors that read "{text}" lead only to disambiguation pages and lists.')
    raise UnknownNameError(
        f'No anchor reads "{text}".', get_close_matches(text, alike, lookup.SUGGESTIONS, 0.75)
    )
