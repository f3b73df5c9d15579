"""Turns the names that a user gives into vectors, and says what the user should know about each."""

from collections.abc import Sequence
from typing import NamedTuple

from sensegraph.core.progress import log
from sensegraph.core.spaces import Space
from sensegraph.core.vectors import Array
from sensegraph.embeddings import registry
from sensegraph.errors import NoVectorError, SensegraphError, UnknownNameError
from sensegraph.graph import evidence, resolution, vector_read
from sensegraph.graph.resolution import Match
from sensegraph.results import Entity
from sensegraph.similarity import inference
from sensegraph.similarity.spaces import TrainedSpaces
from sensegraph.text import tokenizer

_ONE = {"linked entities": "linked entity", "anchors": "anchor", "facts": "fact"}


class Term(NamedTuple):
    """A name, with the entity or word that it was taken for and its vector."""

    entity: Entity
    vector: Array
    inferred: bool
    warnings: list[str]
    is_word: bool = False

    def report(self) -> None:
        """Tells the user, through the log, which entity this is and how far its vector can be trusted."""
        if not self.is_word:
            Match(self.entity, None).report()
        for warning in self.warnings:
            log.warning("%s", warning)


def word(text: str) -> Entity:
    """Returns a word in the form in which results list it."""
    return Entity(text, None, None, text)


def reported(spaces: TrainedSpaces, names: Sequence[str], space: Space, infer: bool) -> list[Term]:
    """Does what `look_up` does, and logs what the user should know. It raises if a name has an error."""
    found = look_up(spaces, names, space, infer, until_error=True)
    if errors := [each for each in found if isinstance(each, SensegraphError)]:
        raise min(errors, key=lambda error: isinstance(error, NoVectorError))
    terms = [each for each in found if isinstance(each, Term)]
    for term in terms:
        term.report()
    return terms


def look_up(
    spaces: TrainedSpaces, names: Sequence[str], space: Space, infer: bool, until_error: bool = False
) -> list[Term | SensegraphError]:
    """Returns each name's vector, or the error that says why it has none.

    Among words, a name stands for the word if that has a vector, and otherwise for an entity's sense.
    `resolution.matches` explains `until_error`.
    """
    if space.label != "Word":
        return _entities(spaces, names, space, infer, until_error)
    spaces.check(space)
    texts = [tokenizer.mention(name, spaces.language) for name in names]
    words = spaces.checked(vector_read.words(spaces.database, texts), space)
    others = [name for name, text in zip(names, texts, strict=True) if text not in words.rows]
    senses = dict(
        zip(others, _entities(spaces, others, registry.space("text"), infer, until_error), strict=True)
    )
    for name, found in senses.items():
        if isinstance(found, UnknownNameError):
            message = f'"{name}" is neither a word with a vector nor the name of an entity.'
            senses[name] = UnknownNameError(message, found.suggestions)
    return [
        senses[name] if name in senses else Term(word(text), words.values[words.rows[text]], False, [], True)
        for name, text in zip(names, texts, strict=True)
    ]


def _entities(
    spaces: TrainedSpaces, names: Sequence[str], space: Space, infer: bool, until_error: bool
) -> list[Term | SensegraphError]:
    if not names:
        return []
    database = spaces.database
    matches = resolution.matches(database, names, until_error)
    ids = [each.entity.id for each in matches if isinstance(each, Match)]
    vectors, inferred = (
        inference.own_or_inferred(spaces, ids, space) if infer else (spaces.stored(ids, space), set())
    )
    thin = evidence.thin(database, [id for id in vectors.keys if id not in inferred], space)

    def term(entity: Entity, warning: str | None) -> Term | SensegraphError:
        if entity.id not in vectors.rows:
            reason = evidence.lack(database, entity, space, registry.entity_spaces())
            tried = infer and spaces.size(space)
            return NoVectorError(
                reason + (" Nothing near it has a vector to infer one from." if tried else "")
            )
        warnings = [warning] if warning else []
        if entity.id in inferred:
            warnings.append(inferred_warning(entity, space))
        elif (amount := thin.get(entity.id)) is not None:
            what = _ONE[space.learnt_from] if amount == 1 else space.learnt_from
            warnings.append(
                f'The vector of "{entity.label}" rests on only {amount} {what}, so it may mislead.'
            )
        return Term(entity, vectors.values[vectors.rows[entity.id]], entity.id in inferred, warnings)

    return [term(*each) if isinstance(each, Match) else each for each in matches]


def inferred_warning(entity: Entity, space: Space) -> str:
    return (
        f'"{entity.label}" has no vector of its own in the {space.name} space. '
        "One was inferred from what the graph holds about it."
    )
