"""Encodes sentence patterns as vectors, with doc2vec or with a sentence-transformers model."""

import threading
from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import numpy as np

from sensegraph.core.vectors import Array, Vectors, pack_keys, unit, unpack_keys
from sensegraph.embeddings import doc2vec_inference
from sensegraph.embeddings.doc2vec_inference import DIM, EPOCHS, LAST_RATE, RATE, RATES, REPEATS
from sensegraph.embeddings.warm_start import copy_rows, rotation, shared_rows
from sensegraph.errors import TrainingError, UsageError
from sensegraph.text import patterns

DOC2VEC = "doc2vec"
_ENCODING = threading.Lock()
"""Lets one thread encode at a time, since a call changes doc2vec's random state or a model's tokenizer."""


class Encoder(Protocol):
    state: dict[str, Array]
    """The arrays that a run must store to restore the encoder."""
    dim: int

    def __call__(self, texts: Sequence[str]) -> Array:
        """Returns a vector of length 1 for each text."""


def fit(name: str, texts: Sequence[str], seed: int, start: Mapping[str, Array] | None = None) -> Encoder:
    """Trains doc2vec on the texts, or loads the pretrained encoder of this name.

    `start` is the state of a run to warm-start from. Its network takes the encoder's vectors as input, so the
    new encoder is kept compatible with that run's.
    """
    return Doc2Vec.fit(texts, seed, start or {}) if name == DOC2VEC else Pretrained(name)


def restore(name: str, state: Mapping[str, Array]) -> Encoder:
    """Returns the encoder that a stored run was trained with."""
    return doc2vec_inference.Doc2VecInference(state) if name == DOC2VEC else Pretrained(name)


class Doc2Vec:
    """gensim's distributed bag of words. Its state is only its words, their counts and its output layer."""

    def __init__(self, state: Mapping[str, Array]) -> None:
        self.state, self.dim = {name: state[name] for name in state if name.startswith("doc2vec_")}, DIM
        words = unpack_keys(state["doc2vec_words"])
        self._model = _doc2vec(0)
        self._model.build_vocab_from_freq(dict(zip(words, state["doc2vec_counts"].tolist(), strict=True)))
        self._model.syn1neg[[self._model.wv.key_to_index[word] for word in words]] = state["doc2vec_output"]

    @classmethod
    def fit(cls, texts: Sequence[str], seed: int, start: Mapping[str, Array]) -> "Doc2Vec":
        """Trains an encoder on the texts, or reuses the one in `start` if that knows all their words."""
        from gensim.models.doc2vec import TaggedDocument

        documents = [TaggedDocument(patterns.tokens(text), [tag]) for tag, text in enumerate(texts)]
        model = _doc2vec(seed)
        model.build_vocab(documents)
        words = model.wv.index_to_key
        old = (
            Vectors(unpack_keys(start["doc2vec_words"]), start["doc2vec_output"])
            if "doc2vec_words" in start
            else None
        )
        if old and old.rows.keys() >= set(words):
            return cls(start)
        rows = np.array([old.rows.get(word, -1) if old else -1 for word in words])
        if old:
            copy_rows(model.syn1neg, old.values, rows)
        model.train(documents, total_examples=len(documents), epochs=EPOCHS)
        if old:
            # Known words get their old vectors back, which the warm-started network expects. The rotation
            # keeps the new words in the right places among them.
            model.syn1neg[:] = model.syn1neg @ rotation(shared_rows(model.syn1neg, old.values, rows))
            copy_rows(model.syn1neg, old.values, rows)
        counts = np.array([model.wv.get_vecattr(word, "count") for word in words])
        return cls(
            {"doc2vec_words": pack_keys(words), "doc2vec_counts": counts, "doc2vec_output": model.syn1neg}
        )

    def __call__(self, texts: Sequence[str]) -> Array:
        with _ENCODING:
            return unit(np.stack([self._infer(patterns.tokens(text)) for text in texts]))

    def _infer(self, tokens: list[str]) -> Array:
        """Infers a text's vector, the same in every process.

        gensim's own `infer_vector` starts from Python's salted hash, which differs between processes.
        """
        from gensim.models.doc2vec_inner import train_document_dbow

        self._model.random.seed(doc2vec_inference.seed(tokens))
        vector, work, unlocked = (
            np.zeros((1, DIM), np.float32),
            np.zeros(DIM, np.float32),
            np.ones(1, np.float32),
        )
        for rate in RATES:
            train_document_dbow(
                self._model,
                tokens * REPEATS,
                [0],
                rate,
                work,
                learn_words=False,
                learn_hidden=False,
                doctag_vectors=vector,
                doctags_lockf=unlocked,
            )
        found: Array = vector[0]
        return found


class Pretrained:
    """A sentence-transformers model. A run stores only its name, which is on the model hub or is a folder."""

    def __init__(self, name: str) -> None:
        self.state: dict[str, Array] = {}
        try:
            from sentence_transformers import SentenceTransformer
        except ImportError as error:
            raise UsageError(
                f'The encoder "{name}" needs an extra: pip install "sensegraph[encoder]".'
            ) from error
        try:
            self._model = SentenceTransformer(name, device="cpu")
        except (OSError, ValueError) as error:
            reason = str(error).partition("\n")[0]
            raise TrainingError(
                f'The encoder "{name}" cannot be loaded. Name a sentence-transformers model, or its folder. '
                f"{reason}"
            ) from error
        self.dim = int(self([""]).shape[1])

    def __call__(self, texts: Sequence[str]) -> Array:
        worded = [text.replace(patterns.SUBJECT, "X").replace(patterns.OBJECT, "Y") for text in texts]
        with _ENCODING:
            return unit(self._model.encode(worded, show_progress_bar=False))


def _doc2vec(seed: int) -> Any:
    from gensim.models import Doc2Vec

    # One thread, since with more the same seed gives other vectors.
    return Doc2Vec(
        dm=0,
        vector_size=DIM,
        negative=doc2vec_inference.NEGATIVES,
        ns_exponent=doc2vec_inference.NOISE_EXPONENT,
        min_count=1,
        sample=0,
        alpha=RATE,
        min_alpha=LAST_RATE,
        workers=1,
        seed=seed,
    )
