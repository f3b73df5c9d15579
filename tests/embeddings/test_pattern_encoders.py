from concurrent.futures import ThreadPoolExecutor

import numpy as np

from sensegraph.embeddings import pattern_encoders


def test_threads_get_the_vectors_that_one_caller_does():
    texts = [f"word{n} was born in place{n % 7} near river{n % 3}" for n in range(40)]
    encoder = pattern_encoders.fit(pattern_encoders.DOC2VEC, texts, seed=0)
    with ThreadPoolExecutor(8) as threads:
        together = list(threads.map(encoder, [texts] * 8))
    assert all(np.array_equal(each, encoder(texts)) for each in together)


def test_a_restored_encoder_infers_in_numpy_what_gensim_does():
    rng = np.random.default_rng(0)
    texts = [" ".join(f"word{n}" for n in rng.zipf(1.3, rng.integers(1, 15)) % 200) for _ in range(150)]
    trained = pattern_encoders.fit(pattern_encoders.DOC2VEC, texts, seed=0)
    restored = pattern_encoders.restore(pattern_encoders.DOC2VEC, trained.state)
    asked = [*texts[:30], "word1 unheard word2", "unheard", ""]
    for found in (restored(asked), np.concatenate([restored([text]) for text in asked])):
        errors = np.abs(found - trained(asked)).max(axis=1)
        # Rounding now and then moves a value into the next bin of gensim's table of the sigmoid.
        assert np.median(errors) < 1e-6 and errors.max() < 2e-3
    assert restored.knows("word1") and not restored.knows("unheard")
