"""The innermost loop of a matrix product: a few rows times one panel of columns, summed in registers.

It is written as LLVM code because the number of registers has to be known when it is compiled.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from nmt.backends.cpu.kernels.compiler import processor_has
from nmt.backends.cpu.kernels.vectors import FLOATS, FUSE, INT32, INTS, LANES, broadcast, call_llvm

PANEL = 2 * LANES  # columns
# Two vectors of sums for each row, the weights and an input must fit the registers: 32, or AVX2's 16.
FLOAT_ROWS, INT8_ROWS = (8, 8) if LANES == 16 else (6, 5)

HAS_AVX2 = HAS_INT8 = processor_has("avx2")
HAS_BFLOAT16 = LANES == 16 and processor_has("avx512bf16")
HAS_VNNI = processor_has("avx512vnni" if LANES == 16 else "avxvnni")
# Without VNNI, two products are added in 16 bits, and would overflow unless the inputs kept to 7.
INPUT_ZERO = 128 if HAS_VNNI else 64


def _add_float_products(builder: Any, sums: Any, inputs: Any, weights: Any) -> Any:
    return builder.fadd(sums, builder.fmul(inputs, weights, flags=FUSE), flags=FUSE)


def _add_bfloat16_products(builder: Any, sums: Any, inputs: Any, weights: Any) -> Any:
    """Each lane holds two values of input and two of weight."""
    if HAS_BFLOAT16:
        pairs = [builder.bitcast(words, ir.VectorType(_Bfloat16(), 2 * LANES)) for words in (inputs, weights)]
        return call_llvm(builder, "x86.avx512bf16.dpbf16ps.512", FLOATS, [sums, *pairs])
    words = [builder.bitcast(vector, INTS) for vector in (inputs, weights)]
    lows = [builder.shl(vector, INTS([16] * LANES)) for vector in words]
    highs = [builder.and_(vector, INTS([-1 << 16] * LANES)) for vector in words]
    for halves in lows, highs:
        sums = _add_float_products(builder, sums, *(builder.bitcast(half, FLOATS) for half in halves))
    return sums


class _Bfloat16(ir.Type):
    """LLVM has this type, and llvmlite has no name for it."""

    def _to_string(self) -> str:
        return "bfloat"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Bfloat16)

    def __hash__(self) -> int:
        return hash(_Bfloat16)


def _add_int8_products(builder: Any, sums: Any, inputs: Any, weights: Any) -> Any:
    """Each lane holds four unsigned bytes of input and four signed bytes of weight."""
    if HAS_VNNI:
        return call_llvm(builder, f"x86.avx512.vpdpbusd.{32 * LANES}", INTS, [sums, inputs, weights])
    octets, shorts = ir.VectorType(ir.IntType(8), 4 * LANES), ir.VectorType(ir.IntType(16), 2 * LANES)
    multiply_bytes, add_pairs = (
        ("x86.avx512.pmaddubs.w.512", "x86.avx512.pmaddw.d.512")
        if LANES == 16
        else ("x86.avx2.pmadd.ub.sw", "x86.avx2.pmadd.wd")
    )
    operands = [builder.bitcast(inputs, octets), builder.bitcast(weights, octets)]
    pairs = call_llvm(builder, multiply_bytes, shorts, operands)
    return builder.add(sums, call_llvm(builder, add_pairs, INTS, [pairs, shorts([1] * shorts.count)]))


def _emit_rows(builder: Any, dtype: types.Type, rows: int, inputs: Any, panel: Any, result: Any) -> None:
    row_bytes, word_bytes = cgutils.unpack_tuple(builder, inputs.strides)
    kind, add_products = FLOATS, _add_float_products if dtype == types.float32 else _add_bfloat16_products
    if dtype == types.int8:
        kind, add_products, word_bytes = INTS, _add_int8_products, word_bytes.type(4)
    starts = [
        cgutils.pointer_add(builder, inputs.data, builder.mul(row_bytes, row_bytes.type(row)))
        for row in range(rows)
    ]
    columns = builder.bitcast(panel.data, kind.as_pointer())
    sums = [[cgutils.alloca_once_value(builder, kind(None)) for _ in range(2)] for _ in range(rows)]

    with cgutils.for_range(builder, builder.extract_value(panel.shape, 0)) as loop:
        first = builder.gep(columns, [builder.add(loop.index, loop.index)])
        weights = [builder.load(builder.gep(first, [INT32(half)]), align=4) for half in range(2)]
        for start, row_sums in zip(starts, sums, strict=True):
            item = cgutils.pointer_add(
                builder, start, builder.mul(loop.index, word_bytes), kind.element.as_pointer()
            )
            repeated = broadcast(builder, builder.load(item, align=4))
            for total, weight in zip(row_sums, weights, strict=True):
                builder.store(add_products(builder, builder.load(total), repeated, weight), total)

    for place, total in enumerate(total for row_sums in sums for total in row_sums):
        value = builder.load(total) if kind == FLOATS else builder.sitofp(builder.load(total), FLOATS)
        builder.store(value, builder.gep(result, [INT32(place)]))


@intrinsic
def tile_product(typing: Any, inputs: Any, panel: Any) -> Any:
    """`inputs` [rows, depth] times `panel` [depth, PANEL], as float32 [rows, PANEL].

    A uint32 panel holds pairs of bfloat16, and an int8 one is [depth / 4, PANEL * 4]; the inputs must match.
    The result lasts until the next call.
    """
    most_rows = INT8_ROWS if panel.dtype == types.int8 else FLOAT_ROWS

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        left, right = (
            context.make_array(array)(context, builder, value)
            for array, value in zip(signature.args, arguments, strict=True)
        )
        result = cgutils.alloca_once(builder, FLOATS, size=2 * most_rows)
        given = builder.extract_value(left.shape, 0)
        for rows in range(1, most_rows + 1):
            with builder.if_then(builder.icmp_signed("==", given, given.type(rows))):
                _emit_rows(builder, panel.dtype, rows, left, right, result)
        sums, size = context.make_array(signature.return_type)(context, builder), given.type
        data = builder.bitcast(result, FLOATS.element.as_pointer())
        shape, strides = [given, size(PANEL)], [size(4 * PANEL), size(4)]
        context.populate_array(sums, data=data, shape=shape, strides=strides, itemsize=size(4), meminfo=None)
        return sums._getvalue()

    return types.float32[:, ::1](inputs, panel), emit
