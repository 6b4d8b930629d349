"""Eight 64-bit words as one value in compiled code.

The loops of a search are a few words long, too short for a compiler to vectorise with profit, so
the kernels name their vectors. LLVM maps them to the widest registers that the processor has.
`load` and `store` take a flat position in a contiguous int64 array, and check no bounds.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 8
_WORD = ir.IntType(64)
_VECTOR = ir.VectorType(_WORD, LANES)


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(name="Lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes_type: Any) -> None:
        super().__init__(manager, lanes_type, _VECTOR)


_LANES = _LanesType()


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.bitcast(builder.gep(array.data, [arguments[1]]), _VECTOR.as_pointer())


def _call(builder: Any, name: str, result: Any, value: Any) -> Any:
    prototype = ir.FunctionType(result, [_VECTOR])
    return builder.call(cgutils.get_or_insert_function(builder.module, prototype, name), [value])


def _as_bits(builder: Any, truths: Any) -> Any:
    return builder.zext(builder.bitcast(truths, ir.IntType(LANES)), _WORD)


@intrinsic
def load(typing: Any, array: Any, position: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=8)

    return _LANES(array, types.int64), emit


@intrinsic
def store(typing: Any, array: Any, position: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=8)

    return types.void(array, types.int64, _LANES), emit


@intrinsic
def spread(typing: Any, word: Any) -> Any:
    """The word in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), arguments[0], _WORD(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))

    return _LANES(types.int64), emit


@intrinsic
def ones(typing: Any, lanes: Any) -> Any:
    """The number of set bits in each lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _call(builder, f"llvm.ctpop.v{LANES}i64", _VECTOR, arguments[0])

    return _LANES(_LANES), emit


@intrinsic
def total(typing: Any, lanes: Any) -> Any:
    """The sum of the lanes."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _call(builder, f"llvm.vector.reduce.add.v{LANES}i64", _WORD, arguments[0])

    return types.int64(_LANES), emit


@intrinsic
def above(typing: Any, left: Any, right: Any) -> Any:
    """A bit for each lane in which `left` exceeds `right`, both read without a sign."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _as_bits(builder, builder.icmp_unsigned(">", *arguments))

    return types.int64(_LANES, _LANES), emit


def _lanewise(symbol: Callable[..., Any], instruction: str) -> None:
    @type_callable(symbol)
    def result(typing: Any) -> Any:
        return lambda left, right: _LANES if left == right == _LANES else None

    @lower_builtin(symbol, _LanesType, _LanesType)
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return getattr(builder, instruction)(*arguments)


for _symbol, _instruction in {
    operator.and_: "and_",
    operator.or_: "or_",
    operator.xor: "xor",
    operator.add: "add",
    operator.sub: "sub",
    operator.mul: "mul",
    operator.lshift: "shl",
    operator.rshift: "lshr",
}.items():
    _lanewise(_symbol, _instruction)
