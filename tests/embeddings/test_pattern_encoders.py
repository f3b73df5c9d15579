from concurrent.futures import ThreadPoolExecutor

import numpy as np

from sensegraph.embeddings import pattern_encoders


def test_threads_get_the_vectors_that_one_caller_does():
    texts = [f"word{n} was born in place{n % 7} near river{n % 3}" for n in range(40)]
    encoder = pattern_encoders.fit(pattern_encoders.DOC2VEC, texts, seed=0)
    with ThreadPoolExecutor(8) as threads:
        together = list(threads.map(encoder, [texts] * 8))
    assert all(np.array_equal(each, encoder(texts)) for each in together)
