//! The set of results of each integer operation on cubes. Members that make poison or UB are dealt with before this.

use llvet_ir::{BinaryOp, Flags, IntPredicate};

use super::sets::{Cube, Spread, find_corner};
use crate::Bits;
use crate::int::{self, IntOp, OverflowOp, Wide};

/// Long multiplication of masks is quadratic, so wider products get a cruder rule.
const WIDEST_LONG_MULTIPLICATION: u32 = 1024;
/// A shift amount is enumerated if it has at most this many undef bits.
const MOST_ENUMERATED_BITS: u32 = 7;

fn wrapping(op: BinaryOp, a: &Bits, b: &Bits) -> Bits {
    int::binary(Wide::of(a), op, Flags::NONE, a.clone(), b.clone()).value
}

pub(crate) fn binary(op: BinaryOp, a: &Cube, b: &Cube) -> Spread {
    let bits = wrapping(op, &a.bits, &b.bits);
    let exact = |mask| Spread::exact(Cube { bits: bits.clone(), mask });
    let unsigned = !a.greatest().is_negative() && !b.greatest().is_negative();
    let power_of_two = b.is_point() && b.bits.count_ones() == 1;
    match op {
        _ if a.is_point() && b.is_point() => Spread::exact(Cube::point(bits)),
        BinaryOp::And => exact(&(&a.greatest() & &b.greatest()) ^ &(&a.least() & &b.least())),
        BinaryOp::Or => exact(&(&a.greatest() | &b.greatest()) ^ &(&a.least() | &b.least())),
        BinaryOp::Xor => exact(&a.mask | &b.mask),
        BinaryOp::Add => Spread::within(bits, sum_mask(a, b), sum_freedom(a, b)),
        BinaryOp::Sub => {
            let carries = &(&a.least() - &b.greatest()) ^ &(&a.greatest() - &b.least());
            Spread::within(bits, &carries | &(&a.mask | &b.mask), sum_freedom(a, b))
        }
        BinaryOp::Mul => {
            // Multiplying by a fixed number loses only the bits that its factors of two push out.
            let freedom = |a: &Cube, b: &Cube| a.mask.shl(b.greatest().trailing_zeros()).count_ones();
            Spread::within(bits, product_mask(a, b), freedom(a, b).max(freedom(b, a)))
        }
        BinaryOp::Shl => each_amount(b, bits, |amount| Spread::exact(a.moved(|x| wrapping(op, x, amount)))),
        BinaryOp::LShr => each_amount(b, bits, |amount| Spread::exact(a.moved(|x| wrapping(op, x, amount)))),
        BinaryOp::AShr => each_amount(b, bits, |amount| copying_sign(a, |x| wrapping(op, x, amount))),
        BinaryOp::SDiv | BinaryOp::SRem if !unsigned => Spread::unknown(bits),
        _ if b.least().is_zero() => Spread::unknown(bits),
        BinaryOp::UDiv | BinaryOp::SDiv if power_of_two => exact(a.mask.lshr(b.bits.trailing_zeros())),
        BinaryOp::UDiv | BinaryOp::SDiv => monotone([a, b], |[a, b]| a / b),
        BinaryOp::URem | BinaryOp::SRem if power_of_two => {
            exact(&a.mask & &Bits::low_ones(a.width(), b.bits.trailing_zeros()))
        }
        BinaryOp::URem | BinaryOp::SRem => {
            let length = a.greatest().significant_bits().min(b.greatest().significant_bits());
            Spread::within(bits, Bits::low_ones(a.width(), length), 0)
        }
        BinaryOp::FAdd | BinaryOp::FSub | BinaryOp::FMul | BinaryOp::FDiv | BinaryOp::FRem => Spread::unknown(bits),
    }
}

/// A bit of a sum varies if an operand's does, or if the carry into it differs between the least and the greatest sum.
fn sum_mask(a: &Cube, b: &Cube) -> Bits {
    &(&(&a.least() + &b.least()) ^ &(&a.greatest() + &b.greatest())) | &(&a.mask | &b.mask)
}

/// Adding is one-to-one in each operand, and in both together if their undef bits do not meet.
fn sum_freedom(a: &Cube, b: &Cube) -> u32 {
    let (left, right) = (a.mask.count_ones(), b.mask.count_ones());
    if (&a.mask & &b.mask).is_zero() { left + right } else { left.max(right) }
}

fn product_mask(a: &Cube, b: &Cube) -> Bits {
    let (a, b) = if a.is_point() { (b, a) } else { (a, b) };
    let (width, factor) = (a.width(), b.greatest());
    if width > WIDEST_LONG_MULTIPLICATION {
        return Bits::ones(width).shl((&a.mask | &b.mask).trailing_zeros());
    }
    let optional = Cube { bits: Bits::zero(width), mask: a.greatest() };
    let mut sum = Cube::point(Bits::zero(width));
    for index in (0..factor.significant_bits()).filter(|&index| factor.bit(index)) {
        if (!&sum.mask).significant_bits() <= index {
            break;
        }
        let row = if b.mask.bit(index) { &optional } else { a }.moved(|bits| bits.shl(index));
        sum = Cube { mask: sum_mask(&sum, &row), bits: &sum.bits + &row.bits };
    }
    sum.mask
}

/// The union of `result` over the members of `amount`; `witness` is the result for the witnesses.
fn each_amount(amount: &Cube, witness: Bits, result: impl Fn(&Bits) -> Spread) -> Spread {
    if amount.mask.count_ones() > MOST_ENUMERATED_BITS {
        return Spread::unknown(witness);
    }
    let mut union = result(&amount.bits);
    let mut flips = amount.mask.clone();
    while !flips.is_zero() {
        union = union.join(result(&(&amount.bits ^ &flips)));
        flips = &(&flips - &Bits::new(flips.width(), 1)) & &amount.mask;
    }
    union
}

/// The image under a function that moves bits and copies the sign bit. An undef sign ties its copies together.
pub(crate) fn copying_sign(a: &Cube, relocate: impl Fn(&Bits) -> Bits) -> Spread {
    if !a.mask.is_negative() {
        return Spread::exact(a.moved(relocate));
    }
    let sign = Bits::sign_bit(a.width());
    let half = |bits| Spread::exact(Cube { bits, mask: &a.mask ^ &sign }.moved(&relocate));
    half(a.bits.clone()).join(half(&a.bits ^ &sign))
}

/// The results of a function whose least and greatest results, signed or unsigned, are at corners.
/// All results between those share their common leading bits.
pub(crate) fn monotone<const N: usize>(cubes: [&Cube; N], function: impl Fn([&Bits; N]) -> Bits) -> Spread {
    let bits = function(cubes.map(|cube| &cube.bits));
    let mut length = 0;
    find_corner(cubes, None, |corner| {
        length = length.max((&function(corner) ^ &bits).significant_bits());
        None::<()>
    });
    let mask = Bits::low_ones(bits.width(), length);
    Spread::within(bits, mask, length.min(1))
}

pub(crate) fn compare(predicate: IntPredicate, a: &Cube, b: &Cube) -> Spread {
    let holds = |a: &Bits, b: &Bits| int::holds(Wide::of(a), predicate, a, b);
    let answer = holds(&a.bits, &b.bits);
    let varies = match predicate {
        IntPredicate::Eq | IntPredicate::Ne => {
            let free = &a.mask | &b.mask;
            !free.is_zero() && (&(&a.bits ^ &b.bits) & &!&free).is_zero()
        }
        _ => find_corner([a, b], None, |[a, b]| (holds(a, b) != answer).then_some(())).is_some(),
    };
    Spread::truth(answer, varies)
}

/// The flag of `llvm.*.with.overflow`.
pub(crate) fn overflow(op: OverflowOp, a: &Cube, b: &Cube) -> Spread {
    let overflows = |a: &Bits, b: &Bits| int::with_overflow(Wide::of(a), op, a.clone(), b.clone()).1;
    let answer = overflows(&a.bits, &b.bits);
    let varies = find_corner([a, b], None, |[a, b]| (overflows(a, b) != answer).then_some(())).is_some();
    // Signed results can overflow at every corner, in opposite directions, and fit in between.
    let signed = matches!(op, OverflowOp::SAdd | OverflowOp::SSub | OverflowOp::SMul);
    if answer && !varies && signed && !(a.is_point() && b.is_point()) {
        return Spread::unknown(Bits::new(1, 1));
    }
    Spread::truth(answer, varies)
}

pub(crate) fn intrinsic(op: IntOp, cubes: [&Cube; 3]) -> Spread {
    let [a, b, c] = cubes;
    let apply = |values: [&Bits; 3]| int::intrinsic(Wide::of(&a.bits), op, values.map(Bits::clone)).value;
    let bits = apply([&a.bits, &b.bits, &c.bits]);
    let is_surely = |predicate| {
        let answer = compare(predicate, a, b).cube;
        answer.is_point().then(|| answer.bits.bit(0))
    };
    let picks_first = match op {
        IntOp::SMin => is_surely(IntPredicate::Sle),
        IntOp::SMax => is_surely(IntPredicate::Sge),
        IntOp::UMin => is_surely(IntPredicate::Ule),
        IntOp::UMax => is_surely(IntPredicate::Uge),
        _ => None,
    };
    if let Some(first) = picks_first {
        return Spread::exact(if first { a } else { b }.clone());
    }
    match op {
        IntOp::Bswap | IntOp::BitReverse => Spread::exact(a.moved(|x| apply([x, &b.bits, &c.bits]))),
        IntOp::Fshl | IntOp::Fshr => {
            let width = a.width();
            let read = if width.is_power_of_two() { Bits::new(width, (width - 1).into()) } else { Bits::ones(width) };
            each_amount(&c.moved(|x| x & &read), bits, |amount| {
                Spread::exact(Cube { bits: apply([&a.bits, &b.bits, amount]), mask: apply([&a.mask, &b.mask, amount]) })
            })
        }
        IntOp::Abs if a.mask.is_negative() => Spread::unknown(bits),
        IntOp::Abs if a.bits.is_negative() => binary(BinaryOp::Sub, &Cube::point(Bits::zero(a.width())), a),
        IntOp::Abs => Spread::exact(a.clone()),
        _ => monotone(cubes, apply),
    }
}
