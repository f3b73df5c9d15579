import numpy as np  # noqa: F401 (It loads BLAS.)
import pytest
from threadpoolctl import threadpool_limits

from sensegraph.embeddings.fact_ranker import threads


def blas_threads():
    return {each["num_threads"] for each in threads._libraries().select(user_api="blas").info()}


@pytest.mark.parametrize("count", [0, 1, 64, 65, 1000])
def test_results_come_in_order_and_cover_every_item(count):
    found = threads.in_batches(lambda part: range(count)[part], count, 2, None)
    assert [each for part in found for each in part] == list(range(count))


@pytest.mark.parametrize("count", [1, 1000])
def test_blas_has_one_thread_during_the_work_and_all_of_them_between_results(count):
    with threadpool_limits(2, "blas"):
        seen = [
            (during, blas_threads())
            for during in threads.in_batches(lambda _: blas_threads(), count, 2, None)
        ]
    assert seen and all(each == ({1}, {2}) for each in seen)
