"""The instructions that `lanes.py` names, in LLVM's terms."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from surrogates.kernels.arrays import LANES

Emit = Callable[..., Any]


class LanesType(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(name=f"Lanes({dtype})")


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: LanesType) -> None:
        super().__init__(manager, lanes, ir.VectorType(manager.lookup(lanes.dtype).get_value_type(), LANES))


_REALS = LanesType(types.float64)
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)


def _shuffle(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(ir.IntType(32), LANES), order))


def _vectors(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    def widen(value: Any, kind: Any) -> Any:
        if isinstance(kind, LanesType):
            return value
        real = context.cast(builder, value, kind, types.float64)
        first = builder.insert_element(ir.Constant(_VECTOR, ir.Undefined), real, ir.IntType(32)(0))
        return _shuffle(builder, first, [0] * LANES)

    return [widen(value, kind) for value, kind in zip(values, signature.args, strict=True)]


def _lanewise(emit: Emit) -> Emit:
    return lambda context, builder, signature, values: emit(builder, *_vectors(context, builder, signature, values))


def _call(name: str) -> Emit:
    def emit(builder: Any, *vectors: Any) -> Any:
        shape = ir.FunctionType(_VECTOR, [_VECTOR] * len(vectors))
        function = cgutils.get_or_insert_function(builder.module, shape, f"llvm.{name}.v{LANES}f64")
        return builder.call(function, vectors)

    return emit


def _least(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


def _most(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def _fold(emit: Emit) -> Emit:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = values[0]
        for gap in (4, 2, 1):
            vector = emit(builder, vector, _shuffle(builder, vector, [lane ^ gap for lane in range(LANES)]))
        return builder.extract_element(vector, ir.IntType(32)(0))

    return generate


def _define(operation: Any, emit: Emit) -> None:
    @type_callable(operation)
    def infer(context: Any) -> Any:
        return lambda a, b: a if isinstance(a, LanesType) else None

    lower_builtin(operation, LanesType, types.Any)(_lanewise(emit))


_define(operator.add, ir.IRBuilder.fadd)
_define(operator.sub, ir.IRBuilder.fsub)
_define(operator.mul, ir.IRBuilder.fmul)
_define(operator.truediv, ir.IRBuilder.fdiv)
_define(operator.and_, ir.IRBuilder.and_)


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    kind, index = signature.args[:2]
    array = context.make_array(kind)(context, builder, values[0])
    indices = cgutils.unpack_tuple(builder, values[1]) if isinstance(index, types.BaseTuple) else [values[1]]
    pointer = cgutils.get_item_pointer(context, builder, kind, array, indices)
    return builder.bitcast(pointer, context.get_value_type(LanesType(kind.dtype)).as_pointer())


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    """The eight entries that start at `array[index]`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=8)

    return LanesType(array.dtype)(array, index), generate


@intrinsic
def store(typing: Any, array: Any, index: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=8)

    return types.void(array, index, lanes), generate


@intrinsic
def splat(typing: Any, number: Any) -> Any:
    return _REALS(number), _lanewise(lambda builder, vector: vector)


@intrinsic
def fma(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """`a * b + c`."""
    return _REALS(a, b, c), _lanewise(_call("fmuladd"))


@intrinsic
def magnitude(typing: Any, a: Any) -> Any:
    return _REALS(a), _lanewise(_call("fabs"))


@intrinsic
def least(typing: Any, a: Any, b: Any) -> Any:
    return _REALS(a, b), _lanewise(_least)


@intrinsic
def most(typing: Any, a: Any, b: Any) -> Any:
    return _REALS(a, b), _lanewise(_most)


@intrinsic
def if_at_most(typing: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """`then if a <= b else otherwise`."""
    return _REALS(a, b, then, otherwise), _lanewise(
        lambda builder, a, b, x, y: builder.select(builder.fcmp_ordered("<=", a, b), x, y)
    )


@intrinsic
def bits_at_most(typing: Any, a: Any, b: Any) -> Any:
    """One bit for each lane in which `a <= b`."""

    def emit(builder: Any, a: Any, b: Any) -> Any:
        lanes = builder.bitcast(builder.fcmp_ordered("<=", a, b), ir.IntType(LANES))
        return builder.zext(lanes, ir.IntType(64))

    return types.int64(a, b), _lanewise(emit)


@intrinsic
def total(typing: Any, lanes: Any) -> Any:
    return types.float64(lanes), _fold(ir.IRBuilder.fadd)


@intrinsic
def smallest(typing: Any, lanes: Any) -> Any:
    return types.float64(lanes), _fold(_least)


@intrinsic
def largest(typing: Any, lanes: Any) -> Any:
    return types.float64(lanes), _fold(_most)


@intrinsic
def lowest_bit(typing: Any, word: Any) -> Any:
    return types.int64(word), lambda context, builder, _, values: builder.cttz(values[0], cgutils.false_bit)


@intrinsic
def highest_bit(typing: Any, word: Any) -> Any:
    return types.int64(word), lambda context, builder, _, values: builder.sub(
        ir.IntType(64)(63), builder.ctlz(values[0], cgutils.false_bit)
    )


@intrinsic
def bit_count(typing: Any, word: Any) -> Any:
    return types.int64(word), lambda context, builder, _, values: builder.ctpop(values[0])


@intrinsic
def by_lowest_bit(typing: Any, table: Any, start: Any, words: Any) -> Any:
    """`table[start + 64 × lane + lowest_bit(words[lane])]`, or zero where a word has no bit."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first = builder.gep(context.make_array(table)(context, builder, values[0]).data, [values[1]])
        found = ir.Constant(_VECTOR, None)
        for lane in range(LANES):
            word = builder.extract_element(values[2], ir.IntType(32)(lane))
            place = builder.add(builder.cttz(word, cgutils.false_bit), word.type(64 * lane))
            found = builder.insert_element(found, builder.load(builder.gep(first, [place])), ir.IntType(32)(lane))
        empty = builder.icmp_unsigned("==", values[2], ir.Constant(values[2].type, None))
        return builder.select(empty, ir.Constant(_VECTOR, None), found)

    return _REALS(table, start, words), generate


@intrinsic
def take_ticket(typing: Any, counter: Any) -> Any:
    """`counter[0]++`, safe between threads."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        array = context.make_array(counter)(context, builder, values[0])
        return builder.atomic_rmw("add", array.data, ir.IntType(64)(1), "monotonic")

    return types.int64(counter), generate
