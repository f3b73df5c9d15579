"""SIMD intrinsics for Numba, on vectors of sixteen floats. LLVM maps them onto the CPU's vector registers.

Numba can vectorise a loop by itself, but cannot keep six rows in registers across it. Each intrinsic here
returns its signature and a function that generates its LLVM code. Its first parameter is Numba's typing
context, which callers do not pass. The `emit_` functions generate code for other intrinsics to use.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from sensegraph.core.vectors import Array

SIMD_WIDTH = 16
VECTOR = ir.VectorType(ir.FloatType(), SIMD_WIDTH)
_INDEX = ir.IntType(32)
_INDEXES = ir.VectorType(_INDEX, SIMD_WIDTH)


class _SimdVector(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("SimdVector")


_simd = _SimdVector()
register_model(_SimdVector)(lambda manager, kind: models.PrimitiveModel(manager, kind, VECTOR))


def aligned_zeros(rows: int, columns: int) -> Array:
    """Returns a table of zeros whose rows are padded to whole vectors, and start on cache lines.

    NumPy allocates it because NumPy asks for huge pages, without which most rows would miss the TLB too.
    """
    width = -(-columns // SIMD_WIDTH) * SIMD_WIDTH
    buffer = np.zeros(rows * width + SIMD_WIDTH, np.float32)
    return buffer[-(buffer.ctypes.data // 4) % SIMD_WIDTH :][: rows * width].reshape(rows, width)


def emit_address(context: Any, builder: Any, kind: Any, value: Any, indices: Any) -> Any:
    """Generates a pointer to the vector that starts at the given indices of an array of Numba type `kind`."""
    array = context.make_array(kind)(context, builder, value)
    item = cgutils.get_item_pointer(context, builder, kind, array, indices)
    return builder.bitcast(item, VECTOR.as_pointer())


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Generates the pointer for an intrinsic whose first arguments are an array and its indices."""
    kind = signature.args[0]
    return emit_address(context, builder, kind, arguments[0], arguments[1 : 1 + kind.ndim])


def _call(builder: Any, name: str, result: Any, arguments: Any, **options: Any) -> Any:
    """Generates a call to the LLVM intrinsic of this name."""
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments, **options)


def emit_fma(builder: Any, *arguments: Any) -> Any:
    return _call(builder, f"llvm.fmuladd.v{SIMD_WIDTH}f32", VECTOR, arguments)


def emit_splat(builder: Any, value: Any) -> Any:
    first = builder.insert_element(VECTOR(None), value, _INDEX(0))
    return builder.shuffle_vector(first, first, _INDEXES(None))


def _reduce(builder: Any, operation: str, *operands: Any) -> Any:
    """Generates code that combines a vector's elements, in any order."""
    name = f"llvm.vector.reduce.{operation}.v{SIMD_WIDTH}f32"
    return _call(builder, name, ir.FloatType(), operands, fastmath=["reassoc"])


@intrinsic
def load(_: Any, table: Any, row: Any, column: Any) -> Any:
    """Returns the vector that starts at `table[row, column]`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return _simd(table, types.intp, types.intp), generate


@intrinsic
def store(_: Any, table: Any, row: Any, column: Any, value: Any) -> Any:
    """Overwrites the vector that starts at `table[row, column]`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[3], _address(context, builder, signature, arguments), align=4)

    return types.void(table, types.intp, types.intp, _simd), generate


@intrinsic
def add(_: Any, table: Any, row: Any, column: Any, value: Any) -> Any:
    """Adds the value, in place, to the vector that starts at `table[row, column]`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments)
        builder.store(builder.fadd(builder.load(address, align=4), arguments[3]), address, align=4)

    return types.void(table, types.intp, types.intp, _simd), generate


@intrinsic
def splat(_: Any, value: Any) -> Any:
    """Returns a vector whose elements all equal the given number."""

    return _simd(types.float32), lambda _, builder, __, arguments: emit_splat(builder, *arguments)


@intrinsic
def fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    """Returns a · b + c, element by element."""

    return _simd(_simd, _simd, _simd), lambda _, builder, __, arguments: emit_fma(builder, *arguments)


@intrinsic
def mul(_: Any, a: Any, b: Any) -> Any:
    return _simd(_simd, _simd), lambda _, builder, __, arguments: builder.fmul(*arguments)


@intrinsic
def div(_: Any, a: Any, b: Any) -> Any:
    return _simd(_simd, _simd), lambda _, builder, __, arguments: builder.fdiv(*arguments)


@intrinsic
def maximum(_: Any, a: Any, b: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *arguments), *arguments)

    return _simd(_simd, _simd), generate


@intrinsic
def exp(_: Any, value: Any, limit: Any) -> Any:
    """Returns eˣ of each element to six digits, after clamping it to ±`limit`, which must be under 87."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        x, limits = arguments[0], emit_splat(builder, arguments[1])
        for comparison, bound in (("<", limits), (">", builder.fneg(limits))):
            x = builder.select(builder.fcmp_ordered(comparison, x, bound), x, bound)
        # eˣ = 2ⁿ · eᶠ. Adding 1.5 · 2²³ rounds to n, and leaves it in the lowest bits.
        rounded = builder.fadd(builder.fmul(x, VECTOR(1 / math.log(2))), VECTOR(1.5 * 2**23))
        f = emit_fma(builder, builder.fsub(rounded, VECTOR(1.5 * 2**23)), VECTOR(-math.log(2)), x)
        series = VECTOR(1 / math.factorial(6))
        for power in reversed(range(6)):
            series = emit_fma(builder, series, f, VECTOR(1 / math.factorial(power)))
        exponent = builder.shl(builder.bitcast(rounded, _INDEXES), _INDEXES(23))
        return builder.bitcast(builder.add(builder.bitcast(series, _INDEXES), exponent), VECTOR)

    return _simd(_simd, types.float32), generate


@intrinsic
def horizontal_sums(_: Any, values: Any) -> Any:
    """Takes up to eight vectors, and returns one whose element k is the sum of the k-th vector's elements.

    The remaining elements of the result mean nothing.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        parts = cgutils.unpack_tuple(builder, arguments[0])
        for width in (8, 4, 2, 1):
            # Each pair of vectors is merged into one, in which each sum takes up half as many elements.
            lower = [lane // width * 2 * width + lane % width for lane in range(SIMD_WIDTH)]
            halves = _INDEXES(lower), _INDEXES([lane + width for lane in lower])
            parts = [
                builder.fadd(*(builder.shuffle_vector(a, b, half) for half in halves))
                for a, b in zip(parts[::2], [*parts[1::2], parts[-1]], strict=False)
            ]
        return parts[0]

    return _simd(values), generate


@intrinsic
def product(_: Any, value: Any) -> Any:
    """Returns the product of a vector's elements."""

    one = ir.FloatType()(1)
    return types.float32(_simd), lambda _, builder, __, arguments: _reduce(builder, "fmul", one, *arguments)


@intrinsic
def total(_: Any, value: Any) -> Any:
    """Returns the sum of a vector's elements."""

    zero = ir.FloatType()(0)
    return types.float32(_simd), lambda _, builder, __, arguments: _reduce(builder, "fadd", zero, *arguments)


@intrinsic
def largest(_: Any, value: Any) -> Any:
    """Returns the largest of a vector's elements."""

    return types.float32(_simd), lambda _, builder, __, arguments: _reduce(builder, "fmax", *arguments)


@intrinsic
def prefetch(_: Any, array: Any, row: Any, column: Any) -> Any:
    """Loads the line of `array[row, column]` into the level 2 cache. A flat array ignores the column."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = builder.bitcast(_address(context, builder, signature, arguments), cgutils.voidptr_t)
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), [address, _INDEX(0), _INDEX(2), _INDEX(1)])

    return types.void(array, types.intp, types.intp), generate
