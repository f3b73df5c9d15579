"""A matrix product for Numba kernels.

`np.dot` would call BLAS, which starts threads of its own and repacks its operands on every call. This product
runs on the caller's thread, and suits matrices that fit in the CPU's cache.
"""

from itertools import product
from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from sensegraph.embeddings.jit import compiled
from sensegraph.embeddings.simd import SIMD_WIDTH, VECTOR, emit_address, emit_fma, emit_splat

TILE_ROWS = 8


@compiled
def matmul(out: Any, left: Any, right: Any, rows: int, depth: int, columns: int, adds: bool) -> None:
    """Writes `left[:rows, :depth] @ right[:depth, :columns]` to `out`, or `adds` it to what is there.

    It rounds `rows` up to a multiple of `TILE_ROWS` and `columns` to one of `SIMD_WIDTH`, so the arrays must
    be padded that far. Only `left` may be a transposed array.
    """
    for column in range(0, columns, 2 * SIMD_WIDTH):
        for row in range(0, rows, TILE_ROWS):
            if column + SIMD_WIDTH < columns:
                _wide_tile(out, left, right, row, depth, column, adds)
            else:
                _narrow_tile(out, left, right, row, depth, column, adds)


def _tile(vectors: int) -> Any:
    """Makes an intrinsic that computes `TILE_ROWS` rows of a product, for this many vectors of columns."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        out, left, right = zip(signature.args[:3], arguments[:3], strict=True)
        row, depth, column, adds = arguments[3:]

        def address(array: Any, *indices: Any) -> Any:
            return emit_address(context, builder, array[0], array[1], indices)

        # The sums must stay in registers. AVX-512 has room for all of them, and other CPUs for four vectors.
        roomy = "+avx512f" in context.codegen().magic_tuple()[2]
        rows = [builder.add(row, row.type(each)) for each in range(TILE_ROWS)]
        columns = [builder.add(column, column.type(SIMD_WIDTH * each)) for each in range(vectors)]
        parts = [(rows, columns)] if roomy else product([rows[:4], rows[4:]], [[each] for each in columns])
        for part_rows, part_columns in parts:
            places = [address(out, i, j) for i, j in product(part_rows, part_columns)]
            sums = [cgutils.alloca_once_value(builder, VECTOR(None)) for _ in places]
            with cgutils.for_range(builder, depth) as loop:
                scalars = [address(left, i, loop.index) for i in part_rows]
                scalars = [builder.load(builder.bitcast(at, VECTOR.element.as_pointer())) for at in scalars]
                loaded = [builder.load(address(right, loop.index, j), align=4) for j in part_columns]
                for total, (a, b) in zip(sums, product(scalars, loaded), strict=True):
                    builder.store(emit_fma(builder, emit_splat(builder, a), b, builder.load(total)), total)
            for place, total in zip(places, sums, strict=True):
                before = builder.select(adds, builder.load(place, align=4), VECTOR(None))
                builder.store(builder.fadd(before, builder.load(total)), place, align=4)

    @intrinsic
    def tile(_: Any, out: Any, left: Any, right: Any, row: Any, depth: Any, column: Any, adds: Any) -> Any:
        return types.void(out, left, right, types.intp, types.intp, types.intp, types.boolean), generate

    return tile


_narrow_tile, _wide_tile = _tile(1), _tile(2)
