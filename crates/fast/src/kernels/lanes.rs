//! The kernels that work lane by lane. The usual operations each get code of their own.

use llvet_ir::{BinaryOp, CastOp, Flags, IntPredicate};
use llvet_semantics::float::Format;
use llvet_semantics::int::{self, IntOp, Word};

use super::double_word::DoubleWord;
use super::{defined, float};
use crate::bytecode::registers::{Registers, get, is_tainted, plain, plain_pair, put, shift};
use crate::bytecode::{FloatOp, FloatTask, Fusion, Kernel, LaneOp, LaneRegisters, Lanes, Reg};

/// Applies an operation to the lanes of the first `N` operands.
#[inline(always)]
fn each_lane<const N: usize>(
    frame: &mut Registers,
    lanes: &Lanes,
    operation: impl Fn([u64; 3]) -> Option<u64>,
) -> Option<()> {
    let [a, b, c] = lanes.operands;
    let (mut to, mut from) = (lanes.result.first, [a.first, b.first, c.first]);
    for _ in 0..lanes.count {
        let (x, y, z) = (get(frame, from[0]), get(frame, from[1]), get(frame, from[2]));
        if is_tainted(x.1 | if N > 1 { y.1 } else { 0 } | if N > 2 { z.1 } else { 0 }) {
            return None;
        }
        put(frame, to, (operation([x.0, if N > 1 { y.0 } else { 0 }, if N > 2 { z.0 } else { 0 }])?, 0));
        from = [from[0].wrapping_add(a.stride), from[1].wrapping_add(b.stride), from[2].wrapping_add(c.stride)];
        to = to.wrapping_add(lanes.result.stride);
    }
    Some(())
}

/// The same for vectors of a multiple of four lanes, in a form that the processor's vector instructions suit.
#[inline(always)]
fn in_fours<const N: usize>(
    frame: &mut Registers,
    lanes: &Lanes,
    operation: impl Fn([u64; 3]) -> Option<u64>,
) -> Option<()> {
    let mut start = 0;
    loop {
        let four = |operand: usize| {
            let first = lanes.operands[if operand < N { operand } else { 0 }].first;
            frame.get(usize::from(first) + start..)?.first_chunk::<8>()
        };
        let (a, b, c) = (four(0)?, four(1)?, four(2)?);
        if is_tainted(a[1] | a[3] | a[5] | a[7] | b[1] | b[3] | b[5] | b[7] | c[1] | c[3] | c[5] | c[7]) {
            return None;
        }
        let (first, second) = (operation([a[0], b[0], c[0]])?, operation([a[2], b[2], c[2]])?);
        let result = [first, 0, second, 0, operation([a[4], b[4], c[4]])?, 0, operation([a[6], b[6], c[6]])?, 0];
        *frame.get_mut(usize::from(lanes.result.first) + start..)?.first_chunk_mut()? = result;
        start += 8;
        if start == 2 * usize::from(lanes.count) {
            return Some(());
        }
    }
}

/// Applies an operation to `N` scalars of up to two registers.
#[inline(always)]
fn whole<const N: usize>(
    frame: &mut Registers,
    lanes: &Lanes,
    operation: impl Fn([u128; 3]) -> Option<u128>,
) -> Option<()> {
    let a = read_whole(frame, lanes.operands[0])?;
    let b = if N > 1 { read_whole(frame, lanes.operands[1])? } else { 0 };
    let c = if N > 2 { read_whole(frame, lanes.operands[2])? } else { 0 };
    write_whole(frame, lanes.result, operation([a, b, c])?);
    Some(())
}

#[inline(always)]
fn read_whole(frame: &Registers, LaneRegisters { first, width, .. }: LaneRegisters) -> Option<u128> {
    let (low, high) =
        if width > 64 { plain_pair(frame, first, first.wrapping_add(2))? } else { (plain(frame, first)?, 0) };
    Some(u128::from(high) << 64 | u128::from(low))
}

#[inline(always)]
fn write_whole(frame: &mut Registers, LaneRegisters { first, width, .. }: LaneRegisters, value: u128) {
    put(frame, first, (value as u64, 0));
    if width > 64 {
        put(frame, first.wrapping_add(2), ((value >> 64) as u64, 0));
    }
}

/// Makes a kernel for each listed value of an operation, in which that is a constant, and one for all the rest.
macro_rules! specialise {
    ($lanes:ident, $variant:ident, $kernel:ident, $ty:ident: $($name:ident)*) => {
        match $lanes.op {
            $(LaneOp::$variant($ty::$name) if $lanes.flags.is_empty() => {
                |frame, lanes| $kernel!(frame, lanes, $ty::$name, Flags::NONE)
            })*
            $(LaneOp::$variant($ty::$name) => |frame, lanes| $kernel!(frame, lanes, $ty::$name, lanes.flags),)*
            _ => |frame, lanes| {
                let LaneOp::$variant(op) = lanes.op else { return None };
                $kernel!(frame, lanes, op, lanes.flags)
            },
        }
    };
}

/// Defines the choice among the kernels of integer operations. `$domains` gives those of the first operand and the result,
/// from their widths and the cast if it is one.
macro_rules! integer_kernels {
    ($name:ident, $apply:ident, $domains:ident) => {
        fn $name(lanes: &Lanes) -> Kernel {
            macro_rules! binary {
                ($frame:ident, $it:ident, $op:expr, $flags:expr) => {{
                    let (domain, _) = $domains($it, None);
                    $apply::<2>($frame, $it, #[inline(always)] |[a, b, _]| defined(int::binary(domain, $op, $flags, a, b)))
                }};
            }
            macro_rules! compare {
                ($frame:ident, $it:ident, $op:expr, $flags:expr) => {{
                    let (domain, _) = $domains($it, None);
                    $apply::<2>($frame, $it, #[inline(always)] |[a, b, _]| defined(int::compare(domain, $op, $flags, a, b)))
                }};
            }
            macro_rules! cast {
                ($frame:ident, $it:ident, $op:expr, $flags:expr) => {{
                    let (from, to) = $domains($it, Some($op));
                    $apply::<1>($frame, $it, #[inline(always)] |[a, ..]| defined(int::cast(from, to, $op, $flags, a)))
                }};
            }
            macro_rules! intrinsic {
                ($frame:ident, $it:ident, $op:expr, $flags:expr) => {{
                    let (domain, _) = $domains($it, None);
                    $apply::<3>($frame, $it, #[inline(always)] |operands| defined(int::intrinsic(domain, $op, operands)))
                }};
            }
            match lanes.op {
                LaneOp::Binary(_) => specialise!(lanes, Binary, binary, BinaryOp: Add Sub Mul And Or Xor Shl LShr AShr),
                LaneOp::Compare(_) => specialise!(lanes, Compare, compare, IntPredicate: Eq Ne Ult Ugt Slt Sgt),
                LaneOp::Cast(_) => specialise!(lanes, Cast, cast, CastOp: Trunc ZExt SExt),
                _ => specialise!(lanes, Intrinsic, intrinsic, IntOp: SMin SMax UMin UMax),
            }
        }
    };
}

#[inline(always)]
fn words(lanes: &Lanes, _: Option<CastOp>) -> (Word, Word) {
    (Word::new(lanes.operands[0].width.into()), Word::new(lanes.result.width.into()))
}

/// For `i128`, and casts between that and `i64`.
#[inline(always)]
fn full_double_words(_: &Lanes, cast: Option<CastOp>) -> (DoubleWord, DoubleWord) {
    match cast {
        None | Some(CastOp::Trunc) => (DoubleWord(128), DoubleWord(64)),
        Some(_) => (DoubleWord(64), DoubleWord(128)),
    }
}

integer_kernels!(word_kernel, each_lane, words);
integer_kernels!(four_word_kernel, in_fours, words);
integer_kernels!(full_double_word_kernel, whole, full_double_words);

fn any_double_words(frame: &mut Registers, lanes: &Lanes) -> Option<()> {
    let (from, to, flags) =
        (DoubleWord(lanes.operands[0].width.into()), DoubleWord(lanes.result.width.into()), lanes.flags);
    whole::<3>(frame, lanes, |operands @ [a, b, _]| {
        defined(match lanes.op {
            LaneOp::Binary(op) => int::binary(from, op, flags, a, b),
            LaneOp::Compare(predicate) => int::compare(from, predicate, flags, a, b),
            LaneOp::Cast(op) => int::cast(from, to, op, flags, a),
            LaneOp::Intrinsic(op) => int::intrinsic(from, op, operands),
            _ => return None,
        })
    })
}

fn float_kernel(task: FloatTask, is_in_fours: bool) -> Kernel {
    /// Each row is the operations that share a kernel, and how many operands they have.
    macro_rules! rows {
        ($($pattern:pat => $count:literal,)*) => {
            match (task.op, task.format, task.only_finite) {
                $(($pattern, Format::Single, false) if is_in_fours => kernel!(in_fours, $pattern, $count, Single),)*
                $(($pattern, Format::Single, false) => kernel!(each_lane, $pattern, $count, Single),)*
                $(($pattern, Format::Double, false) => kernel!(each_lane, $pattern, $count, Double),)*
                _ => |frame, lanes| {
                    let LaneOp::Float(task) = lanes.op else { return None };
                    each_lane::<3>(frame, lanes, #[inline(always)] |operands| float::on_words(&task, operands))
                },
            }
        };
    }
    macro_rules! kernel {
        ($apply:ident, $pattern:pat, $count:literal, $format:ident) => {
            |frame, lanes| {
                let LaneOp::Float(ref task @ FloatTask { op: op @ $pattern, .. }) = lanes.op else { return None };
                $apply::<$count>(
                    frame,
                    lanes,
                    #[inline(always)]
                    |operands @ [a, b, c]| match float::on_host(op, Format::$format, operands) {
                        None => float::words_by_definition(task, a, b, c),
                        result => result,
                    },
                )
            }
        };
    }
    rows! {
        FloatOp::Binary(BinaryOp::FAdd) => 2,
        FloatOp::Binary(BinaryOp::FSub) => 2,
        FloatOp::Binary(BinaryOp::FMul) => 2,
        FloatOp::Binary(BinaryOp::FDiv) => 2,
        FloatOp::Compare(_) => 2,
        FloatOp::MultiplyAdd(Fusion::Unfused) => 3,
        FloatOp::FromSigned(32) => 1,
        FloatOp::FromNonNegative(32) => 1,
    }
}

fn wide_float<const N: usize>(frame: &mut Registers, lanes: &Lanes) -> Option<()> {
    let LaneOp::Float(task) = &lanes.op else { return None };
    whole::<N>(
        frame,
        lanes,
        #[inline(always)]
        |operands| float::on_double_words(task, operands),
    )
}

fn with_overflow(frame: &mut Registers, lanes: &Lanes) -> Option<()> {
    let (LaneOp::WithOverflow(op), [a, b, _]) = (lanes.op, lanes.operands) else { return None };
    let (value, overflowed) =
        int::with_overflow(DoubleWord(a.width.into()), op, read_whole(frame, a)?, read_whole(frame, b)?);
    write_whole(frame, lanes.result, value);
    put(frame, lanes.result.first.wrapping_add(4), (overflowed.into(), 0));
    Some(())
}

/// Each arm keeps its tag, whatever that is.
fn select(frame: &mut Registers, lanes: &Lanes) -> Option<()> {
    let ([condition, if_true, if_false], mut offset) = (lanes.operands, 0);
    for lane in 0..Reg::from(lanes.count) {
        let is_true = plain(frame, condition.first.wrapping_add(lane.wrapping_mul(condition.stride)))? != 0;
        let from = std::hint::select_unpredictable(is_true, if_true.first, if_false.first);
        shift(frame, lanes.result.first.wrapping_add(offset), from.wrapping_add(offset));
        offset += 2;
    }
    Some(())
}

/// `None` if there is none, as for lanes that are wider than a register.
pub(crate) fn kernel_for(lanes: &Lanes) -> Option<Kernel> {
    let is_wide = lanes.operands.iter().chain([&lanes.result]).any(|value| value.width > 64);
    let is_in_fours =
        lanes.count.is_multiple_of(4) && lanes.operands.iter().chain([&lanes.result]).all(|it| it.stride == 2);
    let is_full = match (lanes.op, lanes.operands[0].width, lanes.result.width) {
        (LaneOp::Cast(_), from, to) => [from.min(to), from.max(to)] == [64, 128],
        (_, width, _) => width == 128,
    };
    Some(match (lanes.op, is_wide) {
        _ if lanes.count == 0 || (is_wide && lanes.count != 1) => return None,
        (LaneOp::Select, true) | (LaneOp::WithOverflow(_), false) => return None,
        (LaneOp::Select, false) => select,
        (LaneOp::WithOverflow(_), true) => with_overflow,
        (LaneOp::Float(task), true) => match float::operand_count(task.op) {
            1 => wide_float::<1>,
            2 => wide_float::<2>,
            _ => wide_float::<3>,
        },
        (LaneOp::Float(task), false) => float_kernel(task, is_in_fours),
        (_, true) if is_full => full_double_word_kernel(lanes),
        (_, true) => any_double_words,
        (_, false) if is_in_fours => four_word_kernel(lanes),
        (_, false) => word_kernel(lanes),
    })
}

/// A `bitcast` between lanes whose widths divide 64.
#[inline(never)]
pub(crate) fn repack(
    frame: &mut Registers,
    [from_width, to_width]: [u8; 2],
    to: Reg,
    from: Reg,
    count: u16,
) -> Option<()> {
    let (mut word, mut filled, mut to) = (0, 0, to);
    // The result has registers of its own unless it is a scalar, which is written last.
    for lane in 0..count {
        word |= plain(frame, from.wrapping_add(2 * lane))? << filled;
        filled += from_width;
        while filled >= to_width {
            put(frame, to, (word & u64::MAX >> (64 - to_width), 0));
            (word, filled, to) =
                (word.checked_shr(to_width.into()).unwrap_or(0), filled - to_width, to.wrapping_add(2));
        }
    }
    Some(())
}
