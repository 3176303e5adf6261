"""Scratch space and small dense linear algebra, for code that cannot allocate."""

import math
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.np.arrayobj import populate_array
from numpy.typing import NDArray

from lbaflow.simd.compiling import compiled, inlined, intrinsic
from lbaflow.simd.lanes import WIDTH, Lanes, filled, load, store, total

type Floats = NDArray[np.float64]
type Integers = NDArray[np.int64]
type Records = Any


@intrinsic
def scratch(_: Any, size: Any, like: Any) -> Any:
    """An unset vector on the stack, of the type of the array `like`. It lasts until return: never call in a loop."""
    kind = types.Array(like.dtype, 1, "C")

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        element = context.get_data_type(like.dtype)
        data = builder.alloca(element, size=values[0])
        data.align = 64
        item = context.get_constant(types.intp, context.get_abi_sizeof(element))
        array = context.make_array(kind)(context, builder)
        populate_array(array, data=data, shape=[values[0]], strides=[item], itemsize=item, meminfo=None)
        return array._getvalue()

    return kind(types.intp, like), lower


@intrinsic
def copy(_: Any, target: Any, source: Any) -> Any:
    """target[...] = source, for contiguous arrays of one size and type."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        to, of = (context.make_array(kind)(context, builder, values[k]) for k, kind in enumerate(signature.args))
        cgutils.raw_memmove(builder, to.data, of.data, of.nitems, of.itemsize)

    return (types.void(target, source), lower) if target.layout == source.layout == "C" else None


@intrinsic
def clear(_: Any, target: Any) -> Any:
    """target[...] = 0, for a contiguous array."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        array = context.make_array(target)(context, builder, values[0])
        cgutils.memset(builder, array.data, builder.mul(array.nitems, array.itemsize), 0)

    return (types.void(target), lower) if target.layout == "C" else None


@inlined
def dot(left: Floats, right: Floats) -> float:
    products, start = filled(left, 0.0), 0
    while start + WIDTH <= len(left):
        products += load(left, start) * load(right, start)
        start += WIDTH
    result = total(products)
    while start < len(left):
        result += left[start] * right[start]
        start += 1
    return result


@inlined
def add_scaled(target: Floats, factor: float, source: Floats) -> None:
    """target += factor * source."""
    start = 0
    while start + WIDTH <= len(target):
        store(target, start, load(target, start) + factor * load(source, start))
        start += WIDTH
    while start < len(target):
        target[start] += factor * source[start]
        start += 1


@inlined
def add_to(sums: Floats, index: int, lanes: Lanes) -> None:
    """To vector number `index` of a flat array."""
    store(sums, index * WIDTH, load(sums, index * WIDTH) + lanes)


@compiled
def add_outer(matrix: Floats, factor: float, vector: Floats) -> None:
    """matrix += factor * outer(vector, vector)."""
    for row in range(len(vector)):
        add_scaled(matrix[row], factor * vector[row], vector)


@compiled
def times(vector: Floats, matrix: Floats, out: Floats) -> None:
    """out = vector @ matrix, for a square matrix."""
    size = len(vector)
    if size < WIDTH:
        for column in range(size):
            entry = 0.0
            for row in range(size):
                entry += vector[row] * matrix[row, column]
            out[column] = entry
        return
    for block in range(0, size, WIDTH):
        # The last block overlaps the one before it, rather than run past the row.
        start = min(block, size - WIDTH)
        entries = filled(out, 0.0)
        for row in range(size):
            entries += vector[row] * load(matrix, row * size + start)
        store(out, start, entries)


@compiled
def cholesky(matrix: Floats, root: Floats) -> None:
    """The upper triangle with root.T @ root = matrix."""
    copy(root, matrix)
    for row in range(len(root)):
        for earlier in range(row):
            add_scaled(root[row], -root[earlier, row], root[earlier])
        inverse = 1 / math.sqrt(root[row, row])
        for column in range(len(root)):
            root[row, column] = root[row, column] * inverse if column >= row else 0.0


@compiled
def solve_upper(root: Floats, vector: Floats) -> None:
    """vector = inverse(root) @ vector."""
    for row in range(len(vector) - 1, -1, -1):
        vector[row] = (vector[row] - dot(root[row, row + 1 :], vector[row + 1 :])) / root[row, row]


@compiled
def solve_lower(root: Floats, vector: Floats) -> None:
    """vector = inverse(root.T) @ vector."""
    for row in range(len(vector)):
        solved = vector[row] / root[row, row]
        add_scaled(vector, -solved, root[row])
        vector[row] = solved
