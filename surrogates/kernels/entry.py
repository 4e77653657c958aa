"""The C function through which a kernel is called: it rebuilds the arguments from their words."""

from collections.abc import Iterator
from itertools import count
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from surrogates.kernels.loader import ENTRY_NAME
from surrogates.kernels.references import Reference

_WORD, _REAL = ir.IntType(64), ir.DoubleType()
# The words of a NumPy array's object that hold its pointers, as NumPy's C interface fixes them.
_DATA, _SHAPE, _STRIDES = (object.__basicsize__ // 8 + word for word in (0, 2, 3))


def _numba_type(kind: Any) -> Any:
    if kind in (int, float):
        return types.int64 if kind is int else types.float64
    holder, *parts = kind
    if holder is np.ndarray:
        dtype, ndim, is_contiguous = parts
        return types.Array(numba.from_dtype(dtype), ndim, "C" if is_contiguous else "A")
    return types.NamedTuple([_numba_type(part) for part in parts], holder)


def argument_type(kind: Any) -> Any:
    own = _numba_type(kind)
    return Reference(own) if isinstance(own, types.NamedTuple) else own


def _word(builder: Any, address: Any, number: int) -> Any:
    return builder.load(builder.gep(builder.inttoptr(address, _WORD.as_pointer()), [_WORD(number)]))


def _array(context: Any, builder: Any, kind: Any, address: Any) -> Any:
    shape, strides = _word(builder, address, _SHAPE), _word(builder, address, _STRIDES)
    array = context.make_array(kind)(context, builder)
    context.populate_array(
        array,
        data=builder.inttoptr(_word(builder, address, _DATA), array.data.type),
        shape=[_word(builder, shape, axis) for axis in range(kind.ndim)],
        strides=[_word(builder, strides, axis) for axis in range(kind.ndim)],
        itemsize=context.get_abi_sizeof(context.get_data_type(kind.dtype)),
        meminfo=None,
    )
    return array._getvalue()


def _value(context: Any, builder: Any, kind: Any, words: Iterator[Any]) -> Any:
    if isinstance(kind, Reference):
        return cgutils.alloca_once_value(builder, _value(context, builder, kind.target, words))
    if isinstance(kind, types.NamedTuple):
        return context.make_tuple(builder, kind, [_value(context, builder, field, words) for field in kind])
    if isinstance(kind, types.Array):
        return _array(context, builder, kind, next(words))
    return builder.bitcast(next(words), context.get_value_type(kind))


def add_entry(module: Any, compiled: Any) -> None:
    """See `loader.Entry`. Every result is returned as a float64."""
    context, signature = compiled.target_context, compiled.signature
    entry = ir.Function(module, ir.FunctionType(ir.IntType(32), [_WORD, _REAL.as_pointer()]), ENTRY_NAME)
    builder = ir.IRBuilder(entry.append_basic_block())
    words = (_word(builder, entry.args[0], number) for number in count())
    arguments = [_value(context, builder, kind, words) for kind in signature.args]
    status, result = context.call_internal_no_propagate(builder, compiled.fndesc, signature, arguments)

    if isinstance(signature.return_type, types.BaseTuple):
        results = list(zip(cgutils.unpack_tuple(builder, result), signature.return_type, strict=True))
    else:
        results = [] if signature.return_type == types.none else [(result, signature.return_type)]
    for number, (value, kind) in enumerate(results):
        builder.store(context.cast(builder, value, kind, types.float64), builder.gep(entry.args[1], [_WORD(number)]))
    builder.ret(builder.zext(status.is_error, ir.IntType(32)))
