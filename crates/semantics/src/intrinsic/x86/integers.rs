//! The x86 intrinsics on integers and on bits. They are built from LLVM's own operations where those keep more of
//! what is known about undef bits.

use llvet_ir::BinaryOp::{self, AShr, Add, And, LShr, Mul, Or, Shl, Xor};
use llvet_ir::IntPredicate;

use super::{Call, alternating_halves};
use crate::choice::select_scalar;
use crate::int::IntOp;
use crate::integer::{clamping, is_negative, resize, resize_signed, test, wrapping, wrapping_by};
use crate::intrinsic::arithmetic::carryless_product;
use crate::shape::{lane, lanes, lanewise, vector};
use crate::undef::opaque;
use crate::{Bits, Scalar, Value};

/// The Castagnoli polynomial, lowest power first.
const CRC32C: u64 = 0x82f6_3b78;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum IntegerOp {
    MoveMask,
    ShuffleBytes,
    Permute,
    PermuteWithinHalves,
    Blend,
    Pack { signed: bool },
    Average,
    Sign,
    MultiplyHigh { signed: bool },
    MultiplyRounded,
    MultiplyAddWords,
    MultiplyAddBytes,
    SumOfDistances,
    Horizontal(BinaryOp),
    HorizontalSaturating(IntOp),
    LeastWithPosition,
    ShiftAll(BinaryOp),
    ShiftEach(BinaryOp),
    TestDisjoint(Tested),
    TestCovers(Tested),
    TestMixed(Tested),
    Insert,
    SlidingDistances,
    WithCarry(BinaryOp),
    CarrylessMultiply,
    Crc32,
    ExtractField,
    ClearHighBits,
}

/// The bits of each lane that a test looks at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Tested {
    All,
    Signs,
}

pub(super) fn apply(op: IntegerOp, call: Call<'_>) -> Value {
    let (args, width) = (call.args, call.width());
    let pairs = |combine: &dyn Fn(&Scalar, &Scalar) -> Scalar| {
        vector(alternating_halves(call.first()).chunks(2).map(|pair| combine(pair[0], pair[1])))
    };
    match op {
        IntegerOp::MoveMask => concatenate(lanes(&args[0]).map(is_negative), width).into(),
        IntegerOp::ShuffleBytes => vector(lanes(&args[1]).enumerate().map(|(position, control)| {
            select_scalar(&is_negative(control), &Scalar::int(8, 0), &look_up(&args[0], position, 16, control))
        })),
        IntegerOp::Permute => {
            vector(lanes(&args[1]).map(|control| look_up(&args[0], 0, args[0].parts().len(), control)))
        }
        IntegerOp::PermuteWithinHalves => vector(lanes(&args[1]).enumerate().map(|(position, control)| {
            look_up(&args[0], position, 128 / width as usize, &wrapping_by(LShr, control, (width == 64).into()))
        })),
        IntegerOp::Blend => lanewise(call.first(), |[a, b, control]| select_scalar(&is_negative(control), b, a)),
        IntegerOp::Pack { signed } => {
            vector(alternating_halves(call.first()).into_iter().map(|lane| saturate(lane, width, signed)))
        }
        IntegerOp::Average => lanewise(call.first(), |[a, b]| {
            let sum = wrapping(Add, &resize(a, width + 1), &resize(b, width + 1));
            resize(&wrapping_by(LShr, &wrapping_by(Add, &sum, 1), 1), width)
        }),
        IntegerOp::Sign => lanewise(call.first(), |[a, b]| {
            let signed = if b.bits.is_negative() { -&a.bits } else { a.bits.clone() };
            opaque([a, b], if b.bits.is_zero() { Bits::zero(width) } else { signed })
        }),
        IntegerOp::MultiplyHigh { signed } => {
            lanewise(call.first(), |[a, b]| resize(&wrapping_by(LShr, &product(a, signed, b, signed), 16), 16))
        }
        IntegerOp::MultiplyRounded => lanewise(call.first(), |[a, b]| {
            resize(&wrapping_by(LShr, &wrapping_by(Add, &product(a, true, b, true), 1 << 14), 15), 16)
        }),
        IntegerOp::MultiplyAddWords => grouped(call, 2, |a, b| product(a, true, b, true), |a, b| wrapping(Add, a, b)),
        IntegerOp::MultiplyAddBytes => {
            grouped(call, 2, |a, b| product(a, false, b, true), |a, b| clamping(IntOp::SAddSat, a, b))
        }
        IntegerOp::SumOfDistances => grouped(call, 8, |a, b| resize(&distance(a, b), 64), |a, b| wrapping(Add, a, b)),
        IntegerOp::Horizontal(op) => pairs(&|a, b| wrapping(op, a, b)),
        IntegerOp::HorizontalSaturating(op) => pairs(&|a, b| clamping(op, a, b)),
        IntegerOp::LeastWithPosition => {
            let least = lanes(&args[0]).map(|lane| lane.bits.low_u128()).zip(0..).min().unwrap_or_default();
            let found = [least.0, least.1].map(|value| opaque(lanes(&args[0]), Bits::new(16, value)));
            vector(found.into_iter().chain(std::iter::repeat(Scalar::int(16, 0))).take(args[0].parts().len()))
        }
        IntegerOp::ShiftAll(op) => {
            // A vector of counts is read as its lowest 64 bits.
            let count = concatenate(lanes(&args[1]).take(64 / width as usize).cloned(), 64);
            lanewise(call.first(), |[a]| shift(op, a, &count))
        }
        IntegerOp::ShiftEach(op) => lanewise(call.first(), |[a, count]| shift(op, a, count)),
        IntegerOp::TestDisjoint(bits) => resize(&is_disjoint(call, bits, 0), width).into(),
        IntegerOp::TestCovers(bits) => resize(&is_disjoint(call, bits, u64::MAX), width).into(),
        IntegerOp::TestMixed(bits) => {
            let (disjoint, covers) = (is_disjoint(call, bits, 0), is_disjoint(call, bits, u64::MAX));
            resize(&opaque([&disjoint, &covers], !&(&disjoint.bits | &covers.bits)), width).into()
        }
        IntegerOp::Insert => {
            let control = call.immediate(2).low_u64() as usize;
            vector(lanes(&args[0]).enumerate().map(|(position, kept)| match position {
                _ if control >> position & 1 == 1 => Scalar::int(32, 0),
                _ if position == control >> 4 & 3 => lane(&args[1], control >> 6 & 3).clone(),
                _ => kept.clone(),
            }))
        }
        IntegerOp::SlidingDistances => vector((0..args[0].parts().len() / 2).map(|position| {
            // Each half has three bits of the immediate, which pick a group of four bytes from each argument.
            let (half, control) = (position / 8 * 16, call.immediate(2).low_u64() as usize >> (position / 8 * 3));
            let starts = [half + (control & 4) + position % 8, half + 4 * (control & 3)];
            (0..4).fold(Scalar::int(16, 0), |sum, step| {
                let [a, b] = [0, 1].map(|side| lane(&args[side], starts[side] + step));
                wrapping(Add, &sum, &resize(&distance(a, b), 16))
            })
        })),
        IntegerOp::WithCarry(op) => {
            let [carry, a, b] = call.first().map(Value::scalar);
            let (carry, width) = (test(IntPredicate::Ne, carry, &Scalar::int(8, 0)), a.width());
            let total = [b, &carry]
                .into_iter()
                .fold(resize(a, width + 1), |total, term| wrapping(op, &total, &resize(term, width + 1)));
            vector([resize(&is_negative(&total), 8), resize(&total, width)])
        }
        IntegerOp::CarrylessMultiply => vector((0..args[0].parts().len()).step_by(2).flat_map(|start| {
            let [a, b] =
                [0, 1].map(|side| lane(&args[side], start + usize::from(call.immediate(2).bit(4 * side as u32))));
            let product = carryless_product(&a.bits.resize(128), &b.bits.resize(128));
            [0, 64].map(|low| opaque([a, b], product.lshr(low).resize(64)))
        })),
        IntegerOp::Crc32 => lanewise(call.first(), |[crc, data]| {
            let step = |crc: u64, bit| crc >> 1 ^ (CRC32C * ((crc ^ data.bits.low_u64() >> bit) & 1));
            opaque([crc, data], Bits::new(width, (0..data.width()).fold(crc.bits.low_u64() & 0xffff_ffff, step).into()))
        }),
        IntegerOp::ExtractField => lanewise(call.first(), |[a, control]| {
            low_bits(&shift(LShr, a, &resize(control, 8)), &wrapping_by(LShr, control, 8))
        }),
        IntegerOp::ClearHighBits => lanewise(call.first(), |[a, count]| low_bits(a, count)),
    }
}

/// The integer of `width` bits that has `pieces` in it, from its low end on.
fn concatenate(pieces: impl Iterator<Item = Scalar>, width: u32) -> Scalar {
    pieces.zip(0..).fold(Scalar::int(width, 0), |whole, (piece, index)| {
        wrapping(Or, &whole, &wrapping_by(Shl, &resize(&piece, width), index * u64::from(piece.width())))
    })
}

/// The lane that the low bits of `control` name, within the group of `size` lanes that holds `position`.
fn look_up(table: &Value, position: usize, size: usize, control: &Scalar) -> Scalar {
    let index = wrapping_by(And, control, size as u64 - 1);
    let found = lane(table, position / size * size + index.bits.low_u64() as usize);
    if index.origin().is_some() { opaque([&index], found.bits.clone()) } else { found.clone() }
}

/// Signed `a` clamped to an integer of `width` bits.
fn saturate(a: &Scalar, width: u32, signed: bool) -> Scalar {
    let greatest = Bits::low_ones(a.width(), width - u32::from(signed));
    let least = if signed { !&greatest } else { Bits::zero(a.width()) };
    let raised = clamping(IntOp::SMax, a, &Scalar::defined(least));
    resize(&clamping(IntOp::SMin, &raised, &Scalar::defined(greatest)), width)
}

fn distance(a: &Scalar, b: &Scalar) -> Scalar {
    opaque([a, b], Bits::new(8, a.bits.low_u128().abs_diff(b.bits.low_u128())))
}

/// The product at twice the width.
fn product(a: &Scalar, a_signed: bool, b: &Scalar, b_signed: bool) -> Scalar {
    let widen = |x: &Scalar, signed| if signed { resize_signed(x, 2 * x.width()) } else { resize(x, 2 * x.width()) };
    wrapping(Mul, &widen(a, a_signed), &widen(b, b_signed))
}

/// One lane for each `size` lanes of two vectors: the `sum` of the `term` of each pair.
fn grouped(
    call: Call<'_>,
    size: usize,
    term: impl Fn(&Scalar, &Scalar) -> Scalar,
    sum: impl Fn(&Scalar, &Scalar) -> Scalar,
) -> Value {
    let terms: Vec<_> = lanes(&call.args[0]).zip(lanes(&call.args[1])).map(|(a, b)| term(a, b)).collect();
    vector(terms.chunks(size).map(|group| group[1..].iter().fold(group[0].clone(), |total, next| sum(&total, next))))
}

/// Unlike LLVM's shifts, these are defined for any count.
fn shift(op: BinaryOp, a: &Scalar, count: &Scalar) -> Scalar {
    let distance = count.bits.clamped();
    let shifted = match distance >= a.width() && op != AShr {
        true => wrapping_by(And, a, 0),
        false => wrapping_by(op, a, distance.min(a.width() - 1).into()),
    };
    if count.origin().is_some() { opaque([a, count], shifted.bits) } else { shifted }
}

/// Whether the second argument shares no bit with the first, once the bits `flipped` are inverted in that.
fn is_disjoint(call: Call<'_>, bits: Tested, flipped: u64) -> Scalar {
    let shared = lanes(&call.args[0]).zip(lanes(&call.args[1])).map(|(a, b)| {
        let shared = wrapping(And, &wrapping_by(Xor, a, flipped), b);
        if bits == Tested::Signs { resize(&is_negative(&shared), 64) } else { shared }
    });
    let zero = Scalar::int(64, 0);
    test(IntPredicate::Eq, &shared.fold(zero.clone(), |any, lane| wrapping(Or, &any, &lane)), &zero)
}

/// As many low bits of `a` as the lowest byte of `count` says.
fn low_bits(a: &Scalar, count: &Scalar) -> Scalar {
    let cleared = shift(Shl, &Scalar::defined(Bits::ones(a.width())), &resize(count, 8));
    wrapping(And, a, &wrapping_by(Xor, &cleared, u64::MAX))
}
