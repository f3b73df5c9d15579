"""Opens the live run of the completion model, with what the graph says about its relations' wordings."""

import secrets
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from sensegraph.completion import entity_groups, similar_words
from sensegraph.completion.entity_groups import EntityGroups
from sensegraph.completion.lexicon import Lexicon
from sensegraph.completion.relation_names import RelationName
from sensegraph.completion.scorer import Scorer
from sensegraph.completion.similar_words import SimilarWords
from sensegraph.core.array_cache import ArrayCache, Arrays
from sensegraph.core.batching import batches
from sensegraph.core.disk_array import AnyArray
from sensegraph.core.packed import PackedList
from sensegraph.core.progress import progress
from sensegraph.core.records import Known
from sensegraph.core.storage import Storage
from sensegraph.core.vectors import Vectors, pack_keys, unpack_keys
from sensegraph.embeddings.path_ranker.inference import TABLES
from sensegraph.embeddings.path_ranker.predictor import Rows, predictor_arrays
from sensegraph.embeddings.pattern_encoders import Pretrained
from sensegraph.embeddings.registry import completion_model
from sensegraph.errors import NoVectorError
from sensegraph.graph import lookup, paths, runs, streaming, vector_read
from sensegraph.graph.database import Database
from sensegraph.results import Run
from sensegraph.text import tokenizer

NAME_BYTES, FACT_BYTES = 200, 16
"""About how many bytes an entity's names take in the cache, and a fact while the groups are made."""
MOST_SENTENCES = 50_000
"""The lexicon learns from this many of the shortest sentences."""


def open_scorer(database: Database, current: list[Run], extent: object, cache: ArrayCache) -> Scorer:
    """Returns the scorer of the live run, or raises NoVectorError if there is none."""
    spec = completion_model()
    run = runs.find(current, spec.name, "live")
    if run is None or spec.predictor is None:
        steps = "Run" if streaming.counts(database)["facts"] else "Add some with `load triples`, and run"
        raise NoVectorError(f"No model has been trained on facts. {steps} `sensegraph train {spec.name}`.")

    def read() -> Arrays:
        stored = runs.read_state(database, run).checked()
        entities = stored.shape("entity")[0]
        width = sum(stored.shape(each)[1] for each in TABLES if each in stored)
        facts = streaming.counts(database)["facts"]
        storage = cache.storage(entities * (4 * width + NAME_BYTES) + facts * FACT_BYTES)
        state = runs.read_state(database, run, storage) if storage.on_disk else stored
        arrays = predictor_arrays(state, _known(database, entities), storage)
        return arrays | _wordings(database, arrays, storage)

    # The bookmark is read first, so that a write in the meantime leaves an entry that is never asked for.
    # The extent tells apart copies of one database, such as a restored backup, whose bookmarks may coincide.
    # Without a bookmark, nothing says that an entry is up to date, so none is used twice.
    key = lookup.bookmark(database) or secrets.token_hex(), extent, run.id, tokenizer.VERSION
    arrays = cache.get("completion", key, read, (*TABLES, entity_groups.MEMBERS))
    predictor = spec.predictor(arrays, run.settings, partial(paths.edges, database))
    alike = []
    if trained := unpack_keys(arrays["trained_words"][:]):
        vectors = Vectors(trained, arrays["trained_word_vectors"][:])
        alike.append(SimilarWords(vectors, partial(vector_read.words, database), similar_words.OF_MPME))
    if isinstance(encoder := predictor.encoder, Pretrained) and (
        words := unpack_keys(arrays["name_words"][:])
    ):

        def embed(texts: Sequence[str]) -> Vectors:
            return Vectors(list(texts), encoder(texts))

        alike.append(SimilarWords(embed(words), embed, similar_words.OF_AN_ENCODER))
    return Scorer(predictor, arrays, alike)


def _wordings(database: Database, arrays: Mapping[str, AnyArray], storage: Storage) -> dict[str, AnyArray]:
    """Returns the arrays of the groups and of the lexicon, and the word vectors of the relations' names."""
    relations, known = unpack_keys(arrays["relations"][:]), PackedList("known", arrays, Known._make)
    labels = streaming.relation_labels(database, relations)
    names = [RelationName.of(labels.get(each, each)) for each in relations]
    classifying = [each.classifies() for each in names]
    groups = EntityGroups.pack(streaming.facts(database), Rows(arrays).find, relations, classifying, storage)

    def name_of(row: int) -> str:
        entity = known[row]
        return entity.title or entity.name

    sentences = streaming.stated(database, MOST_SENTENCES)
    lexicon = Lexicon.pack(relations, names, EntityGroups(groups), name_of, sentences)
    trained = vector_read.words(database, unpack_keys(lexicon["name_words"][:]))
    return (
        groups | lexicon | {"trained_words": pack_keys(trained.keys), "trained_word_vectors": trained.values}
    )


def _known(database: Database, expected: int) -> Iterator[Known]:
    with progress("read names", expected, " entities") as advance:
        for batch in batches(streaming.known(database), 1000):
            yield from batch
            advance(len(batch))
