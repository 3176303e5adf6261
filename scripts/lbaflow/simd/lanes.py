"""A SIMD vector as a numba type, in single or double precision.

Code written with it is vectorised on every CPU, whatever LLVM's loop vectoriser would decide, and one function
serves both precisions. Arithmetic and comparisons work lane by lane; a plain number stands for all lanes.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from lbaflow.simd.compiling import intrinsic

WIDTH = 8

type Lanes = Any
type Mask = Any


class LanesType(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


MASK = LanesType(types.boolean)


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: LanesType) -> None:
        super().__init__(manager, lanes, ir.VectorType(manager.lookup(lanes.dtype).get_value_type(), WIDTH))


def _lanes_among(*arguments: Any) -> Any:
    return next((argument for argument in arguments if isinstance(argument, LanesType)), None)


def _spread(context: Any, builder: Any, value: Any, given: Any, lanes: LanesType) -> Any:
    if isinstance(given, LanesType):
        return value
    empty = ir.Constant(context.get_value_type(lanes), None)
    first = builder.insert_element(empty, context.cast(builder, value, given, lanes.dtype), cgutils.int32_t(0))
    return builder.shuffle_vector(first, empty, ir.Constant(ir.VectorType(cgutils.int32_t, WIDTH), None))


def call_llvm(builder: Any, name: str, *arguments: Any) -> Any:
    """Call an LLVM intrinsic that maps float vectors to one of the same type."""
    vector = arguments[0].type
    kind = ir.FunctionType(vector, [vector] * len(arguments))
    full_name = f"llvm.{name}.v{WIDTH}{vector.element.intrinsic_name}"
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, full_name), arguments)


def _define_binary(function: Any, emit: Callable[[Any, Any, Any], Any], result: Any = None) -> None:
    def typer(left: Any, right: Any) -> Any:
        lanes = _lanes_among(left, right)
        return lanes and (result or lanes)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes = _lanes_among(*signature.args)
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(_spread(context, builder, value, given, lanes) for value, given in pairs))

    type_callable(function)(lambda _: typer)
    for operands in ((LanesType, LanesType), (LanesType, types.Number), (types.Number, LanesType)):
        lower_builtin(function, *operands)(lower)


def _define_unary(function: Any, emit: Callable[[Any, Any], Any]) -> None:
    type_callable(function)(lambda _: lambda value: _lanes_among(value))
    lower_builtin(function, LanesType)(lambda context, builder, signature, values: emit(builder, *values))


def _define_operators() -> None:
    for name, instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
        for function in (getattr(operator, name), getattr(operator, f"i{name}")):
            _define_binary(function, lambda b, x, y, op=instruction: getattr(b, op)(x, y, flags=["contract"]))  # type: ignore[misc]
    for function, symbol in {operator.lt: "<", operator.le: "<=", operator.gt: ">", operator.ge: ">="}.items():
        _define_binary(function, lambda b, x, y, symbol=symbol: b.fcmp_ordered(symbol, x, y), MASK)  # type: ignore[misc]
    _define_binary(operator.and_, lambda builder, x, y: builder.and_(x, y))
    _define_binary(operator.or_, lambda builder, x, y: builder.or_(x, y))
    _define_unary(operator.neg, lambda builder, x: builder.fneg(x))
    _define_unary(abs, lambda builder, x: call_llvm(builder, "fabs", x))
    _define_unary(math.sqrt, lambda builder, x: call_llvm(builder, "sqrt", x))


_define_operators()


@intrinsic
def where(_: Any, mask: Any, yes: Any, no: Any) -> Any:
    """As NumPy's. At least one of `yes` and `no` is lanes."""
    lanes = _lanes_among(yes, no)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        options = (_spread(context, builder, values[k], signature.args[k], lanes) for k in (1, 2))
        return builder.select(values[0], *options)

    return lanes(mask, yes, no), lower


@intrinsic
def any_lane(_: Any, mask: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        bits = builder.bitcast(values[0], ir.IntType(WIDTH))
        return builder.icmp_unsigned("!=", bits, bits.type(0))

    return types.boolean(mask), lower


@intrinsic
def filled(_: Any, like: Any, number: Any) -> Any:
    """`number` in every lane, in the precision of `like`, which is lanes or an array."""
    lanes = LanesType(like.dtype)
    return lanes(like, number), lambda context, builder, _, values: _spread(context, builder, values[1], number, lanes)


@intrinsic
def positions(_: Any, like: Any) -> Any:
    """0, 1, 2 and so on, in the precision of `like`."""
    lanes = LanesType(like.dtype)
    return lanes(like), lambda context, *_: context.get_value_type(lanes)([float(k) for k in range(WIDTH)])


@intrinsic
def lane(_: Any, lanes: Any, index: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return context.cast(builder, builder.extract_element(*values), lanes.dtype, types.float64)

    return types.float64(lanes, index), lower


@intrinsic
def total(_: Any, lanes: Any) -> Any:
    """The sum of the lanes."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        sums, distance = values[0], WIDTH // 2
        while distance:
            partners = ir.Constant(ir.VectorType(cgutils.int32_t, WIDTH), [k ^ distance for k in range(WIDTH)])
            sums, distance = builder.fadd(sums, builder.shuffle_vector(sums, sums, partners)), distance // 2
        return context.cast(builder, builder.extract_element(sums, cgutils.int32_t(0)), lanes.dtype, types.float64)

    return types.float64(lanes), lower


def _address(context: Any, builder: Any, array: Any, values: Any) -> Any:
    data = context.make_array(array)(context, builder, values[0]).data
    vector = context.get_value_type(LanesType(array.dtype))
    return builder.bitcast(builder.gep(data, [values[1]]), vector.as_pointer())


@intrinsic
def load(_: Any, array: Any, start: Any) -> Any:
    """WIDTH numbers of a contiguous array, from flat position `start`."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, values), align=4)

    return (LanesType(array.dtype)(array, types.intp), lower) if array.layout == "C" else None


@intrinsic
def store(_: Any, array: Any, start: Any, lanes: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[2], _address(context, builder, array, values), align=4)

    return (types.void(array, types.intp, lanes), lower) if array.layout == "C" else None


@intrinsic
def put(_: Any, array: Any, index: Any, record: Any) -> Any:
    """Store a named tuple of lanes as record number `index` of a flat array."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        start = builder.mul(values[1], values[1].type(len(record) * WIDTH))
        address = _address(context, builder, array, (values[0], start))
        for k, field in enumerate(cgutils.unpack_tuple(builder, values[2])):
            builder.store(field, builder.gep(address, [cgutils.int32_t(k)]), align=4)

    return types.void(array, types.intp, record), lower


@intrinsic
def take(_: Any, array: Any, index: Any, kind: Any) -> Any:
    """What `put` stored, given the named tuple's class."""
    record = types.NamedUniTuple(LanesType(array.dtype), len(kind.instance_class._fields), kind.instance_class)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        start = builder.mul(values[1], values[1].type(len(record) * WIDTH))
        address = _address(context, builder, array, (values[0], start))
        fields = [builder.load(builder.gep(address, [cgutils.int32_t(k)]), align=4) for k in range(len(record))]
        return context.make_tuple(builder, record, fields)

    return record(array, types.intp, kind), lower
