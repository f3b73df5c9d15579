"""Trains gensim's skip-gram from a file of tokens, which is its fastest mode, and prints the seconds.

python with_gensim.py TOKENS SETTINGS_AS_JSON OUT
"""

import json
import sys
import time

import numpy as np
from gensim.models import Word2Vec

tokens, settings, out = sys.argv[1], json.loads(sys.argv[2]), sys.argv[3]
model = Word2Vec(
    sg=1,
    vector_size=settings["dim"],
    negative=settings["negatives"],
    alpha=settings["learning_rate"],
    **{name: settings[name] for name in ("window", "sample", "min_count", "workers")},
)
model.build_vocab(corpus_file=tokens)
started = time.monotonic()
model.train(corpus_file=tokens, total_words=model.corpus_total_words, epochs=settings["epochs"])
print(time.monotonic() - started)
np.savez(out, words=model.wv.index_to_key, words_vectors=model.wv.vectors)
