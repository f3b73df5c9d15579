"""Sixteen floats as one value, for Numba. LLVM maps it onto whatever vector registers the CPU has.

Numba vectorises a loop by itself, but cannot keep six rows in registers across it.
"""

import math
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

LANES = 16
STEEPEST = 14.0
"""The product of six such powers of e is still a float."""
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INDEX = ir.IntType(32)
_INDEXES = ir.VectorType(_INDEX, LANES)


class _Lanes(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("Lanes")


_lanes = _Lanes()
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind = signature.args[0]
    array = context.make_array(kind)(context, builder, arguments[0])
    item = cgutils.get_item_pointer(context, builder, kind, array, arguments[1 : 1 + kind.ndim])
    return builder.bitcast(item, _VECTOR.as_pointer())


def _call(builder: Any, name: str, result: Any, arguments: Any, **options: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments, **options)


def _fma(builder: Any, *arguments: Any) -> Any:
    return _call(builder, f"llvm.fmuladd.v{LANES}f32", _VECTOR, arguments)


@intrinsic
def load(_: Any, table: Any, row: Any, column: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return _lanes(table, types.intp, types.intp), generate


@intrinsic
def store(_: Any, table: Any, row: Any, column: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[3], _address(context, builder, signature, arguments), align=4)

    return types.void(table, types.intp, types.intp, _lanes), generate


@intrinsic
def add(_: Any, table: Any, row: Any, column: Any, value: Any) -> Any:
    """Adds to the table in place."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments)
        builder.store(builder.fadd(builder.load(address, align=4), arguments[3]), address, align=4)

    return types.void(table, types.intp, types.intp, _lanes), generate


@intrinsic
def splat(_: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), arguments[0], _INDEX(0))
        return builder.shuffle_vector(first, first, _INDEXES(None))

    return _lanes(types.float32), generate


@intrinsic
def fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a · b + c"""

    return _lanes(_lanes, _lanes, _lanes), lambda _, builder, __, arguments: _fma(builder, *arguments)


@intrinsic
def times(_: Any, a: Any, b: Any) -> Any:
    return _lanes(_lanes, _lanes), lambda _, builder, __, arguments: builder.fmul(*arguments)


@intrinsic
def over(_: Any, a: Any, b: Any) -> Any:
    return _lanes(_lanes, _lanes), lambda _, builder, __, arguments: builder.fdiv(*arguments)


@intrinsic
def exp(_: Any, value: Any) -> Any:
    """Of the value brought to within ±`STEEPEST`. Good to six digits."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        x = arguments[0]
        for comparison, bound in (("<", _VECTOR(STEEPEST)), (">", _VECTOR(-STEEPEST))):
            x = builder.select(builder.fcmp_ordered(comparison, x, bound), x, bound)
        # eˣ = 2ⁿ · eᶠ. Adding 1.5 · 2²³ rounds to n, and leaves it in the lowest bits.
        rounded = builder.fadd(builder.fmul(x, _VECTOR(1 / math.log(2))), _VECTOR(1.5 * 2**23))
        f = _fma(builder, builder.fsub(rounded, _VECTOR(1.5 * 2**23)), _VECTOR(-math.log(2)), x)
        series = _VECTOR(1 / math.factorial(6))
        for power in reversed(range(6)):
            series = _fma(builder, series, f, _VECTOR(1 / math.factorial(power)))
        exponent = builder.shl(builder.bitcast(rounded, _INDEXES), _INDEXES(23))
        return builder.bitcast(builder.add(builder.bitcast(series, _INDEXES), exponent), _VECTOR)

    return _lanes(_lanes), generate


@intrinsic
def totals(_: Any, values: Any) -> Any:
    """Lane k has the sum of the k-th value, of up to eight. Those beyond the last are of no use."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        parts = cgutils.unpack_tuple(builder, arguments[0])
        for width in (8, 4, 2, 1):
            # Two values become one, in which each sum has half as many lanes.
            lower = [lane // width * 2 * width + lane % width for lane in range(LANES)]
            halves = _INDEXES(lower), _INDEXES([lane + width for lane in lower])
            parts = [
                builder.fadd(*(builder.shuffle_vector(a, b, half) for half in halves))
                for a, b in zip(parts[::2], [*parts[1::2], parts[-1]], strict=False)
            ]
        return parts[0]

    return _lanes(values), generate


@intrinsic
def product(_: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        operands = [ir.FloatType()(1), arguments[0]]
        return _call(
            builder, f"llvm.vector.reduce.fmul.v{LANES}f32", ir.FloatType(), operands, fastmath=["reassoc"]
        )

    return types.float32(_lanes), generate


@intrinsic
def prefetch(_: Any, array: Any, row: Any, column: Any) -> Any:
    """Asks for the cache line of that item, to write to it. A flat array has no column."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = builder.bitcast(_address(context, builder, signature, arguments), cgutils.voidptr_t)
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), [address, _INDEX(1), _INDEX(3), _INDEX(1)])

    return types.void(array, types.intp, types.intp), generate
