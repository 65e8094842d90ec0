//! The operations that are too long or too rare for the dispatch loop: vectors, and floats beyond arithmetic.
//!
//! Each gives `None` where the general path must take over.

use llvet_ir::BinaryOp;
use llvet_memory::Key;
use llvet_semantics::float::Format;
use llvet_semantics::int::{self, IntResult, Word};

use crate::backend::{ObjectTable, Planes};
use crate::bytecode::registers::{Registers, is_tainted, plain, put};
use crate::bytecode::{FloatOp, LaneOp, Lanes, Reg};

#[inline(always)]
pub(super) fn defined(outcome: IntResult) -> Option<u64> {
    (!(outcome.poison | outcome.ub)).then_some(outcome.value)
}

/// Arithmetic on `float` or `double`. Which NaN comes out is a choice, so none does here.
#[inline(always)]
pub(super) fn arithmetic(op: BinaryOp, width: u8, a: u64, b: u64) -> Option<u64> {
    macro_rules! apply {
        ($a:expr, $b:expr) => {
            Some(match op {
                BinaryOp::FAdd => $a + $b,
                BinaryOp::FSub => $a - $b,
                BinaryOp::FMul => $a * $b,
                _ => $a / $b,
            })
            .filter(|result| !result.is_nan())
        };
    }
    match width {
        64 => apply!(f64::from_bits(a), f64::from_bits(b)).map(f64::to_bits),
        _ => apply!(f32::from_bits(a as u32), f32::from_bits(b as u32)).map(|result| result.to_bits().into()),
    }
}

/// `a * b + c`, rounded once.
#[inline(never)]
pub(super) fn fused(frame: &mut Registers, width: u8, to: Reg, [a, b, c]: [Reg; 3]) -> Option<()> {
    let format = if width == 64 { Format::Double } else { Format::Single };
    let result = format.fma(plain(frame, a)?.into(), plain(frame, b)?.into(), plain(frame, c)?.into());
    (!format.is_nan(result)).then(|| put(frame, to, (result as u64, 0)))
}

#[inline(never)]
pub(super) fn float(op: FloatOp, width: u8, a: u64, b: u64) -> Option<u64> {
    let widen = |bits: u64| if width == 64 { f64::from_bits(bits) } else { f32::from_bits(bits as u32).into() };
    let pick = |double: f64, single: f32| if width == 64 { double.to_bits() } else { single.to_bits().into() };
    let x = widen(a);
    match op {
        FloatOp::Finite(op) => {
            arithmetic(op, width, a, b).filter(|&result| [a, b, result].iter().all(|&it| widen(it).is_finite()))
        }
        FloatOp::Compare(table) => {
            let case = x.partial_cmp(&widen(b)).map_or(3, |order| [2, 0, 1][(order as i8 + 1) as usize]);
            Some(u64::from(table >> case & 1))
        }
        FloatOp::Sqrt => (x >= 0.0).then(|| pick(x.sqrt(), (x as f32).sqrt())),
        FloatOp::Resize => (!x.is_nan()).then(|| if width == 64 { (x as f32).to_bits().into() } else { x.to_bits() }),
        FloatOp::FromSigned(from) => {
            Some(Word::new(from.into()).signed(a)).map(|value| pick(value as f64, value as f32))
        }
        FloatOp::FromUnsigned => Some(pick(a as f64, a as f32)),
        FloatOp::ToSigned(to) => {
            (x.abs() < (1u64 << (to - 1)) as f64).then(|| x as i64 as u64 & Word::new(to.into()).mask())
        }
        FloatOp::ToUnsigned(to) => (x >= 0.0 && x < 2.0 * (1u64 << (to - 1)) as f64).then_some(x as u64),
    }
}

#[inline(always)]
fn for_each_lane(frame: &mut Registers, lanes: &Lanes, operation: impl Fn([u64; 3]) -> Option<u64>) -> Option<()> {
    for lane in 0..Reg::from(lanes.count) {
        let at = [0, 1, 2]
            .map(|index| usize::from(lanes.operands[index].wrapping_add(lane * Reg::from(lanes.strides[index]))));
        if is_tainted(frame[at[0] + 1] | frame[at[1] + 1] | frame[at[2] + 1]) {
            return None;
        }
        let to = usize::from(lanes.to.wrapping_add(2 * lane));
        (frame[to], frame[to + 1]) = (operation(at.map(|at| frame[at]))?, 0);
    }
    Some(())
}

#[inline(never)]
pub(super) fn lanewise(frame: &mut Registers, lanes: &Lanes) -> Option<()> {
    let (word, flags) = (Word::new(lanes.width.into()), lanes.flags);
    match lanes.op {
        LaneOp::Binary(op) => for_each_lane(frame, lanes, |[a, b, _]| defined(int::binary(word, op, flags, a, b))),
        LaneOp::Compare(predicate) => {
            for_each_lane(frame, lanes, |[a, b, _]| defined(int::compare(word, predicate, flags, a, b)))
        }
        LaneOp::Cast(op, to) => {
            for_each_lane(frame, lanes, |[a, ..]| defined(int::cast(word, Word::new(to.into()), op, flags, a)))
        }
        LaneOp::Intrinsic(op) => for_each_lane(frame, lanes, |operands| defined(int::intrinsic(word, op, operands))),
        LaneOp::Float(op) => for_each_lane(frame, lanes, |[a, b, _]| arithmetic(op, lanes.width, a, b)),
        LaneOp::Select => (0..usize::from(lanes.count)).try_for_each(|lane| {
            let [condition, if_true, if_false] =
                [0, 1, 2].map(|index| usize::from(lanes.operands[index]) + lane * usize::from(lanes.strides[index]));
            let from = if frame[condition] != 0 { if_true } else { if_false };
            (!is_tainted(frame[condition + 1]))
                .then(|| frame.copy_within(from..from + 2, usize::from(lanes.to) + 2 * lane))
        }),
    }
}

#[inline(never)]
pub(super) fn repack(
    frame: &mut Registers,
    [from_width, to_width]: [u8; 2],
    to: Reg,
    from: Reg,
    count: u16,
) -> Option<()> {
    // At most 64 lanes of 64 bits.
    let mut stream = [0u64; 64];
    let (from, from_width, to_width) = (usize::from(from), usize::from(from_width), usize::from(to_width));
    for lane in 0..usize::from(count) {
        if is_tainted(frame[from + 2 * lane + 1]) {
            return None;
        }
        stream[lane * from_width / 64] |= frame[from + 2 * lane] << (lane * from_width % 64);
    }
    for lane in 0..usize::from(count) * from_width / to_width {
        let to = usize::from(to) + 2 * lane;
        (frame[to], frame[to + 1]) =
            (stream[lane * to_width / 64] >> (lane * to_width % 64) & u64::MAX >> (64 - to_width), 0);
    }
    Some(())
}

/// Loads lanes from a range that has been checked.
#[inline(always)]
pub(super) fn load(
    registers: &mut [u64],
    planes: &Planes<'_>,
    objects: &mut ObjectTable,
    address: u64,
    size: u8,
    whole: bool,
) -> Option<()> {
    for (register, address) in registers.as_chunks_mut::<2>().0.iter_mut().zip((address..).step_by(size.into())) {
        let (bits, key) = planes.load_sized(address, size)?;
        if key.0 != 0 {
            objects.expose(key);
        }
        *register = [bits, if whole { 0 } else { key.0 }];
    }
    Some(())
}

/// Stores lanes to a range that has been checked.
#[inline(always)]
pub(super) fn store(registers: &[u64], planes: &mut Planes<'_>, address: u64, size: u8) -> Option<()> {
    let mut lanes = registers.as_chunks::<2>().0.iter().zip((address..).step_by(size.into()));
    lanes.try_for_each(|(&[bits, tag], address)| planes.store_sized(address, size, bits, Key(tag)))
}
