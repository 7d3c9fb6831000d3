"""Sixteen numbers at once, for Numba: it does not by itself keep a tile of sums in registers.

`Floats` add, subtract and multiply with each other and with a number. LLVM splits them into
whatever registers the processor has.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir
from numba import types
from numba.core.cgutils import alloca_once, get_or_insert_function
from numba.extending import intrinsic, models, overload, register_model

from fewface.runtime.processor import machine, processor

LANES = 16
FEATURES = processor()[1].split(",")
I8, I16, I32, F32 = ir.IntType(8), ir.IntType(16), ir.IntType(32), ir.FloatType()


class Lanes(types.Type):
    def __init__(self, element: ir.Type) -> None:
        self.vector = ir.VectorType(element, LANES)
        super().__init__(f"Lanes({element})")


@register_model(Lanes)
class _Model(models.PrimitiveModel):
    """Numba holds lanes as one LLVM vector."""

    def __init__(self, manager: Any, kind: Lanes) -> None:
        super().__init__(manager, kind, kind.vector)


Floats, Integers = Lanes(F32), Lanes(I32)


def _operation(result: Any, *taken: Any) -> Callable[[Callable[..., Any]], Any]:
    """Make a function of a builder and LLVM values callable from Numba.

    Its arguments are cast to the types `taken`; a number where `Floats` are taken fills every lane.
    """

    def decorate(build: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            given = signature.args[0]
            values = [builder.extract_value(arguments[0], n) for n in range(len(given))]
            for n, (own, wanted) in enumerate(zip(given, taken, strict=True)):
                if wanted == Floats and own != Floats:
                    number = context.cast(builder, values[n], own, types.float32)
                    values[n] = _spread(builder, number)
                else:
                    values[n] = context.cast(builder, values[n], own, wanted)
            built = build(builder, *values)
            return context.get_dummy_value() if result == types.void else built

        return intrinsic(lambda _, *given: (result(types.StarArgTuple(given)), generate))

    return decorate


def _pointer_to(kind: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(signature.return_type))

    pointer = types.CPointer(kind) if kind else types.voidptr
    return intrinsic(lambda _, address: (pointer(types.int64), generate))


# From an address. That of lanes must be a multiple of their size.
floats_at, integers_at = _pointer_to(Floats), _pointer_to(Integers)
float_at, int32_at = _pointer_to(types.float32), _pointer_to(types.int32)
uint8_at, int8_at = _pointer_to(types.uint8), _pointer_to(types.int8)
void_at = _pointer_to(None)


def local(kind: Any, count: int) -> Any:
    """A function that gives `count` variables, which stay in registers if constants index them."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return alloca_once(builder, context.get_value_type(kind), count)

    return intrinsic(lambda _: (types.CPointer(kind)(), generate))


def _call(builder: Any, name: str, result: ir.Type, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(get_or_insert_function(builder.module, kind, name), arguments)


def _pick(builder: Any, first: Any, second: Any, places: Any) -> Any:
    places = list(places)
    return builder.shuffle_vector(first, second, ir.VectorType(I32, len(places))(places))


def _spread(builder: Any, value: Any) -> Any:
    one = builder.insert_element(ir.VectorType(value.type, 1)(None), value, I32(0))
    return _pick(builder, one, one, [0] * LANES)


def _arithmetic(method: str, *operators: Any) -> None:
    apply = _operation(Floats, Floats, Floats)(
        lambda builder, a, b: getattr(builder, method)(a, b, flags=["contract"])
    )
    for own in operators:
        overload(own)(lambda a, b: (lambda a, b: apply(a, b)) if Floats in (a, b) else None)


_arithmetic("fadd", operator.add, operator.iadd)
_arithmetic("fsub", operator.sub)
_arithmetic("fmul", operator.mul)


@_operation(Floats, Floats, Floats)
def larger(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


@_operation(Floats, Floats, Floats)
def smaller(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


@_operation(Floats, Floats, Floats)
def rectified(builder: Any, values: Any, slope: Any) -> Any:
    positive = builder.fcmp_ordered(">", values, values.type(None))
    return builder.select(positive, values, builder.fmul(values, slope))


@_operation(types.float32, Floats)
def largest(builder: Any, values: Any) -> Any:
    found = _call(builder, f"llvm.vector.reduce.fmax.v{LANES}f32", F32, values)
    found.fastmath.add("nnan")
    return found


@_operation(types.float32, Floats)
def total(builder: Any, values: Any) -> Any:
    found = _call(builder, f"llvm.vector.reduce.fadd.v{LANES}f32", F32, F32(0), values)
    found.fastmath.add("reassoc")
    return found


@_operation(Floats, Floats)
def spread(builder: Any, number: Any) -> Any:
    return number


@_operation(Floats, types.int64)
def load_floats(builder: Any, address: Any) -> Any:
    return builder.load(builder.inttoptr(address, Floats.vector.as_pointer()), align=4)


@_operation(Floats, types.int64)
def load_int8(builder: Any, address: Any) -> Any:
    pointer = builder.inttoptr(address, ir.VectorType(I8, LANES).as_pointer())
    return builder.sitofp(builder.load(pointer, align=1), Floats.vector)


@_operation(Floats, Integers)
def as_floats(builder: Any, values: Any) -> Any:
    return builder.sitofp(values, Floats.vector)


@_operation(Integers)
def no_integers(builder: Any) -> Any:
    return Integers.vector(None)


@_operation(types.void, types.int64, Floats)
def store_bytes(builder: Any, address: Any, values: Any) -> None:
    """Rounded down; they must lie from 0 to 255."""
    narrow = builder.trunc(builder.fptosi(values, Integers.vector), ir.VectorType(I8, LANES))
    builder.store(narrow, builder.inttoptr(address, narrow.type.as_pointer()), align=1)


def _has_arm_dot_product() -> bool:
    """LLVM knows it from the processor's name, and lists it among no features."""
    probe = """
    define <4 x i32> @probe(<4 x i32> %sums, <16 x i8> %bytes) {
      %wide = sext <16 x i8> %bytes to <16 x i32>
      %all = call <4 x i32> @llvm.vector.partial.reduce.add(<4 x i32> %sums, <16 x i32> %wide)
      ret <4 x i32> %all
    }"""
    return "sdot" in machine().emit_assembly(llvm.parse_assembly(probe))


def _as_bytes(builder: Any, *vectors: Any) -> list[Any]:
    return [builder.bitcast(own, ir.VectorType(I8, 4 * own.type.count)) for own in vectors]


def _dot_at_once(name: str, builder: Any, sums: Any, a: Any, b: Any) -> Any:
    return _call(builder, f"llvm.{name}", sums.type, sums, *_as_bytes(builder, a, b))


def _dot_by_pairs(names: tuple[str, str], builder: Any, sums: Any, a: Any, b: Any) -> Any:
    halves = ir.VectorType(I16, 2 * sums.type.count)
    pairs = _call(builder, f"llvm.x86.{names[0]}", halves, *_as_bytes(builder, a, b))
    return builder.add(sums, _call(builder, f"llvm.x86.{names[1]}", sums.type, pairs, halves(1)))


def _dot_anywhere(builder: Any, sums: Any, a: Any, b: Any) -> Any:
    for shift in (0, 8, 16, 24):
        ends = (builder.ashr(builder.shl(own, own.type(shift)), own.type(24)) for own in (a, b))
        sums = builder.add(sums, builder.mul(*ends))
    return sums


def _best_dot() -> tuple[Callable[..., Any], int]:
    """The quickest way here, and the lanes that it takes at once. All give the same sums."""
    if "+avx512vnni" in FEATURES:
        return partial(_dot_at_once, "x86.avx512.vpdpbusd.512"), 16
    if "+avxvnni" in FEATURES:
        return partial(_dot_at_once, "x86.avx512.vpdpbusd.256"), 8
    if "+avx2" in FEATURES:
        return partial(_dot_by_pairs, ("avx2.pmadd.ub.sw", "avx2.pmadd.wd")), 8
    if "+ssse3" in FEATURES:
        return partial(_dot_by_pairs, ("ssse3.pmadd.ub.sw.128", "sse2.pmadd.wd")), 4
    if _has_arm_dot_product():
        return partial(_dot_at_once, "aarch64.neon.sdot.v4i32.v16i8"), 4
    return _dot_anywhere, LANES


_dot, _DOT_LANES = _best_dot()


@_operation(Integers, Integers, types.int32, Integers)
def add_dots(builder: Any, sums: Any, four: Any, weights: Any) -> Any:
    """Add to each lane the product of `four` bytes, from 0 to 127, with its own four signed ones.

    In that range, processors agree on the signs, and no sum of a pair saturates.
    """
    parts = []
    for start in range(0, LANES, _DOT_LANES):
        own, a, b = (
            _pick(builder, whole, whole, range(start, start + _DOT_LANES))
            for whole in (sums, _spread(builder, four), weights)
        )
        parts.append(_dot(builder, own, a, b))
    while len(parts) > 1:
        pairs = zip(parts[::2], parts[1::2], strict=True)
        parts = [_pick(builder, a, b, range(2 * a.type.count)) for a, b in pairs]
    return parts[0]
