"""SIMD intrinsics for Numba, on vectors of sixteen floats. LLVM maps them onto the CPU's vector registers.

Numba can vectorise a loop by itself, but cannot keep six rows in registers across it. Each intrinsic here
returns its signature and a function that generates its LLVM code. Its first parameter is Numba's typing
context, which callers do not pass.
"""

import math
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

SIMD_WIDTH = 16
MAX_EXPONENT = 14.0
"""`exp` clamps its argument to this, so that the product of six results still fits in a float32."""
_VECTOR = ir.VectorType(ir.FloatType(), SIMD_WIDTH)
_INDEX = ir.IntType(32)
_INDEXES = ir.VectorType(_INDEX, SIMD_WIDTH)


class _SimdVector(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("SimdVector")


_simd = _SimdVector()
register_model(_SimdVector)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Generates a pointer to the vector that starts at the given indices of an array."""
    kind = signature.args[0]
    array = context.make_array(kind)(context, builder, arguments[0])
    item = cgutils.get_item_pointer(context, builder, kind, array, arguments[1 : 1 + kind.ndim])
    return builder.bitcast(item, _VECTOR.as_pointer())


def _call(builder: Any, name: str, result: Any, arguments: Any, **options: Any) -> Any:
    """Generates a call to the LLVM intrinsic of this name."""
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments, **options)


def _fma(builder: Any, *arguments: Any) -> Any:
    return _call(builder, f"llvm.fmuladd.v{SIMD_WIDTH}f32", _VECTOR, arguments)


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

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), arguments[0], _INDEX(0))
        return builder.shuffle_vector(first, first, _INDEXES(None))

    return _simd(types.float32), generate


@intrinsic
def fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    """Returns a · b + c, element by element."""

    return _simd(_simd, _simd, _simd), lambda _, builder, __, arguments: _fma(builder, *arguments)


@intrinsic
def mul(_: Any, a: Any, b: Any) -> Any:
    return _simd(_simd, _simd), lambda _, builder, __, arguments: builder.fmul(*arguments)


@intrinsic
def div(_: Any, a: Any, b: Any) -> Any:
    return _simd(_simd, _simd), lambda _, builder, __, arguments: builder.fdiv(*arguments)


@intrinsic
def exp(_: Any, value: Any) -> Any:
    """Returns eˣ of each element to six digits, after clamping it to ±`MAX_EXPONENT`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        x = arguments[0]
        for comparison, bound in (("<", _VECTOR(MAX_EXPONENT)), (">", _VECTOR(-MAX_EXPONENT))):
            x = builder.select(builder.fcmp_ordered(comparison, x, bound), x, bound)
        # eˣ = 2ⁿ · eᶠ. Adding 1.5 · 2²³ rounds to n, and leaves it in the lowest bits.
        rounded = builder.fadd(builder.fmul(x, _VECTOR(1 / math.log(2))), _VECTOR(1.5 * 2**23))
        f = _fma(builder, builder.fsub(rounded, _VECTOR(1.5 * 2**23)), _VECTOR(-math.log(2)), x)
        series = _VECTOR(1 / math.factorial(6))
        for power in reversed(range(6)):
            series = _fma(builder, series, f, _VECTOR(1 / math.factorial(power)))
        exponent = builder.shl(builder.bitcast(rounded, _INDEXES), _INDEXES(23))
        return builder.bitcast(builder.add(builder.bitcast(series, _INDEXES), exponent), _VECTOR)

    return _simd(_simd), generate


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

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        operands = [ir.FloatType()(1), arguments[0]]
        return _call(
            builder,
            f"llvm.vector.reduce.fmul.v{SIMD_WIDTH}f32",
            ir.FloatType(),
            operands,
            fastmath=["reassoc"],
        )

    return types.float32(_simd), generate


@intrinsic
def prefetch(_: Any, array: Any, row: Any, column: Any) -> Any:
    """Prefetches the cache line of `array[row, column]` for writing. A flat array ignores the column."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = builder.bitcast(_address(context, builder, signature, arguments), cgutils.voidptr_t)
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), [address, _INDEX(1), _INDEX(3), _INDEX(1)])

    return types.void(array, types.intp, types.intp), generate
