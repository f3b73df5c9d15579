import os
import subprocess
import sys
from itertools import product

import numpy as np

from sensegraph.embeddings.matmul import matmul


def test_a_product_is_numpys():
    random = np.random.default_rng(0)
    for rows, depth, columns, adds in product([1, 8, 21], [1, 30], [1, 16, 17, 40], [False, True]):
        out, left, right = random.standard_normal((3, 48, 48), np.float32)
        expected = left.T[:rows, :depth] @ right[:depth, :columns] + adds * out[:rows, :columns]
        matmul(out, left.T, right, rows, depth, columns, adds)
        np.testing.assert_allclose(out[:rows, :columns], expected, atol=1e-4)


def test_a_product_is_numpys_on_a_cpu_with_narrow_vectors():
    script = f"import runpy; runpy.run_path({__file__!r})['test_a_product_is_numpys']()"
    subprocess.run([sys.executable, "-c", script], env=os.environ | {"NUMBA_CPU_NAME": "generic"}, check=True)
