"""Copies the vectors of all words and of the given entities from a Wikipedia2Vec model to an .npz file.

python from_wikipedia2vec.py MODEL TITLES_AS_JSON OUT
"""

import json
import sys

import numpy as np
from wikipedia2vec import Wikipedia2Vec

model = Wikipedia2Vec.load(sys.argv[1])
words = list(model.dictionary.words())
titles = [title for title in json.loads(sys.argv[2]) if model.get_entity(title) is not None]
np.savez(
    sys.argv[3],
    words=[word.text for word in words],
    words_vectors=list(map(model.get_vector, words)),
    entities=titles,
    entities_vectors=list(map(model.get_entity_vector, titles)),
)
