//! The common intrinsics of AArch64's NEON. The rest of `arm_neon.h` is mostly plain IR.
//!
//! A lane of the result is poison or undef only if a lane that it is computed from is.

use llvet_ir::{BinaryOp, Type};

use super::Call;
use super::arithmetic::carryless_product;
use crate::float::{Extremum, NanPolicy};
use crate::shape::{lanes, lanewise, member_count, scalar_width, vector};
use crate::undef::opaque;
use crate::{Bits, Context, Scalar, Stop, Value};

/// A NEON intrinsic, at any of the widths that it comes in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Neon {
    form: Form,
    op: Op,
    /// Whether the operands are signed.
    is_signed: bool,
}

/// Which lanes make a lane of the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Form {
    /// The same lane of one argument, or of two.
    Unary,
    Binary,
    /// Two neighbours, from the arguments laid end to end.
    Pairwise,
    /// All lanes of one argument.
    Across,
    /// The lane of the tables that the last argument names. Past their end it is zero, or that of the first argument.
    Lookup {
        keeps: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Op {
    Wrapping(Integer),
    /// It saturates at the width of the result, as a signed or an unsigned number.
    Saturating(Integer, Signedness),
    FloatSum,
    FloatExtremum(Extremum, NanPolicy),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Signedness {
    OfOperands,
    Unsigned,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Integer {
    Same,
    Magnitude,
    Negative,
    Sum,
    /// A sum at the width of the operands.
    NarrowSum,
    Difference,
    Distance,
    Product,
    CarrylessProduct,
    Least,
    Greatest,
    HalfSum {
        rounds: bool,
    },
    HalfDifference,
    /// The high half of twice the product.
    DoubledHigh {
        rounds: bool,
    },
    /// Left by the signed low byte of the second operand.
    Shift {
        rounds: bool,
    },
    /// Right by the second operand.
    ShiftRight {
        rounds: bool,
    },
}

/// In a name, `?` stands for the `s` or `u` that says whether the operands are signed.
#[rustfmt::skip]
const ENTRIES: &[(&str, Form, Op)] = {
    use Extremum as E;
    use Form::{Across, Binary, Lookup, Pairwise, Unary};
    use Integer as I;
    use NanPolicy::{IgnoreQuiet, Propagate};
    use Op::{FloatExtremum, FloatSum, Saturating, Wrapping};
    use Signedness::{OfOperands, Unsigned};
    &[
        ("abs", Unary, Wrapping(I::Magnitude)),
        ("sqabs", Unary, Saturating(I::Magnitude, OfOperands)),
        ("sqneg", Unary, Saturating(I::Negative, OfOperands)),
        ("?qxtn", Unary, Saturating(I::Same, OfOperands)),
        ("sqxtun", Unary, Saturating(I::Same, Unsigned)),
        ("?qadd", Binary, Saturating(I::Sum, OfOperands)),
        ("?qsub", Binary, Saturating(I::Difference, OfOperands)),
        ("?abd", Binary, Wrapping(I::Distance)),
        ("?min", Binary, Wrapping(I::Least)),
        ("?max", Binary, Wrapping(I::Greatest)),
        ("?hadd", Binary, Wrapping(I::HalfSum { rounds: false })),
        ("?rhadd", Binary, Wrapping(I::HalfSum { rounds: true })),
        ("?hsub", Binary, Wrapping(I::HalfDifference)),
        ("?mull", Binary, Wrapping(I::Product)),
        ("pmul", Binary, Wrapping(I::CarrylessProduct)),
        ("pmull", Binary, Wrapping(I::CarrylessProduct)),
        ("sqdmulh", Binary, Saturating(I::DoubledHigh { rounds: false }, OfOperands)),
        ("sqrdmulh", Binary, Saturating(I::DoubledHigh { rounds: true }, OfOperands)),
        ("?shl", Binary, Wrapping(I::Shift { rounds: false })),
        ("?rshl", Binary, Wrapping(I::Shift { rounds: true })),
        ("?qshl", Binary, Saturating(I::Shift { rounds: false }, OfOperands)),
        ("?qrshl", Binary, Saturating(I::Shift { rounds: true }, OfOperands)),
        ("rshrn", Binary, Wrapping(I::ShiftRight { rounds: true })),
        ("?qshrn", Binary, Saturating(I::ShiftRight { rounds: false }, OfOperands)),
        ("?qrshrn", Binary, Saturating(I::ShiftRight { rounds: true }, OfOperands)),
        ("sqshrun", Binary, Saturating(I::ShiftRight { rounds: false }, Unsigned)),
        ("sqrshrun", Binary, Saturating(I::ShiftRight { rounds: true }, Unsigned)),
        ("addp", Pairwise, Wrapping(I::Sum)),
        ("?addlp", Pairwise, Wrapping(I::Sum)),
        ("?minp", Pairwise, Wrapping(I::Least)),
        ("?maxp", Pairwise, Wrapping(I::Greatest)),
        ("?addv", Across, Wrapping(I::NarrowSum)),
        ("?addlv", Across, Wrapping(I::Sum)),
        ("?minv", Across, Wrapping(I::Least)),
        ("?maxv", Across, Wrapping(I::Greatest)),
        ("tbl", Lookup { keeps: false }, Wrapping(I::Same)),
        ("tbx", Lookup { keeps: true }, Wrapping(I::Same)),
        ("faddp", Pairwise, FloatSum),
        ("faddv", Across, FloatSum),
        ("fmin", Binary, FloatExtremum(E::Least, Propagate)),
        ("fmax", Binary, FloatExtremum(E::Greatest, Propagate)),
        ("fminnm", Binary, FloatExtremum(E::Least, IgnoreQuiet)),
        ("fmaxnm", Binary, FloatExtremum(E::Greatest, IgnoreQuiet)),
        ("fminp", Pairwise, FloatExtremum(E::Least, Propagate)),
        ("fmaxp", Pairwise, FloatExtremum(E::Greatest, Propagate)),
        ("fminv", Across, FloatExtremum(E::Least, Propagate)),
        ("fmaxv", Across, FloatExtremum(E::Greatest, Propagate)),
    ]
};

impl Neon {
    /// The one whose name is `llvm.aarch64.neon.` and then `name`.
    pub(crate) fn named(name: &str) -> Option<Self> {
        let stem = name.split('.').next()?;
        // The digit after `tbl` is also the number of tables.
        let stem = if stem.starts_with("tb") { stem.trim_end_matches(['1', '2', '3', '4']) } else { stem };
        let fits = |pattern: &str| match pattern.strip_prefix('?') {
            Some(rest) => stem.strip_prefix(['s', 'u']) == Some(rest),
            None => stem == pattern,
        };
        let &(_, form, op) = ENTRIES.iter().find(|(pattern, ..)| fits(pattern))?;
        Some(Self { form, op, is_signed: stem.starts_with('s') || stem == "abs" })
    }

    pub(super) fn apply(self, cx: &mut dyn Context, call: Call<'_>) -> Result<Value, Stop> {
        // The verifier does not know the targets' intrinsics.
        if self.fits(call) != Some(true) {
            return Err(cx.unsupported(format_args!("a NEON intrinsic at types that it does not have")));
        }
        let (args, width) = (call.args, call.width());
        let is_float = matches!(self.op, Op::FloatSum | Op::FloatExtremum(..));
        let math = is_float.then(|| call.math(cx)).transpose()?;
        let mut combine = |a: &Scalar, b: &Scalar| match (self.op, math) {
            (Op::FloatExtremum(which, policy), Some(math)) => {
                math.compute(cx, [a, b], |format, [a, b]| format.extremum(which, policy, a, b))
            }
            (_, Some(math)) => math.binary(cx, BinaryOp::FAdd, a, b),
            _ => opaque([a, b], self.integer(&[a, b], width)),
        };
        Ok(match self.form {
            Form::Unary => lanewise(call.first(), |[a]| combine(a, a)),
            Form::Binary => lanewise(call.first(), |[a, b]| combine(a, b)),
            Form::Pairwise => {
                let all: Vec<_> = args.iter().flat_map(lanes).collect();
                vector(all.chunks(2).map(|pair| combine(pair[0], pair[1])))
            }
            Form::Across if is_float => {
                let mut level: Vec<_> = lanes(&args[0]).cloned().collect();
                while level.len() > 1 {
                    level = level.chunks(2).map(|pair| combine(&pair[0], &pair[1])).collect();
                }
                level.remove(0).into()
            }
            Form::Across => opaque(lanes(&args[0]), self.integer(&Vec::from_iter(lanes(&args[0])), width)).into(),
            Form::Lookup { keeps } => look_up(args, keeps),
        })
    }

    fn fits(self, call: Call<'_>) -> Option<bool> {
        let measure = |ty: Type| Some((member_count(call.m, ty, 0), scalar_width(call.m, ty)?));
        let is_plain = |&ty: &Type| {
            call.m.types.lanes(ty).is_none_or(|(count, scalable)| !scalable && count.is_power_of_two() && count <= 16)
        };
        let shapes = call.types.iter().map(|&ty| measure(ty)).collect::<Option<Vec<_>>>()?;
        let ((count, width), &first) = (measure(call.result)?, shapes.first()?);
        let fits = match (self.form, &shapes[1..]) {
            (Form::Unary, []) => first.0 == count,
            (Form::Binary, &[second]) => first.0 == count && (second == first || second == (0, 32)),
            (Form::Pairwise, []) => count > 0 && first.0 == 2 * count,
            (Form::Pairwise, &[second]) => count > 1 && first.0 == count && second == first,
            (Form::Across, []) => count == 0,
            (Form::Lookup { keeps }, [.., last]) => {
                count > 0
                    && width == 8
                    && last.0 == count
                    && (!keeps || first.0 == count)
                    && shapes.iter().all(|shape| shape.1 == 8)
            }
            _ => false,
        };
        let has_width = match self.op {
            Op::FloatSum | Op::FloatExtremum(..) => first.1 == width && shapes.iter().all(|&shape| shape == first),
            Op::Wrapping(Integer::Product | Integer::CarrylessProduct)
            | Op::Saturating(Integer::DoubledHigh { .. }, _) => first.1 <= 32,
            _ => first.1 <= 64,
        };
        Some(fits && has_width && width <= 64 && call.types.iter().chain([&call.result]).all(is_plain))
    }

    /// The integer operation across `operands`, as a lane of `width` bits.
    fn integer(self, operands: &[&Scalar], width: u32) -> Bits {
        let (Op::Wrapping(op) | Op::Saturating(op, _)) = self.op else { unreachable!("floats take another path") };
        let from = operands[0].width();
        let number =
            |bits: &Bits| if self.is_signed { bits.resize_signed(128) } else { bits.resize(128) }.low_u128() as i128;
        let combine = |a: i128, b: i128| match op {
            Integer::Same => a,
            Integer::Magnitude => a.abs(),
            Integer::Negative => -a,
            Integer::Sum => a + b,
            Integer::NarrowSum => number(&Bits::new(from, (a + b) as u128)),
            Integer::Difference => a - b,
            Integer::Distance => (a - b).abs(),
            Integer::Product => a * b,
            Integer::CarrylessProduct => {
                carryless_product(&Bits::new(64, a as u128), &Bits::new(64, b as u128)).low_u64().into()
            }
            Integer::Least => a.min(b),
            Integer::Greatest => a.max(b),
            Integer::HalfSum { rounds } => shift_right(a + b, 1, rounds),
            Integer::HalfDifference => (a - b) >> 1,
            Integer::DoubledHigh { rounds } => shift_right(2 * a * b, from, rounds),
            Integer::Shift { rounds } => match b as i8 {
                // A shift that leaves no bit in the lane need only overflow it.
                left @ 0.. if left as u32 >= from => a.signum() << 65,
                left @ 0.. => a << left,
                right => shift_right(a, right.unsigned_abs().into(), rounds),
            },
            Integer::ShiftRight { rounds } => shift_right(a, b as u32, rounds),
        };
        let exact = operands.iter().map(|operand| number(&operand.bits)).reduce(combine).unwrap_or(0);
        let result = match self.op {
            Op::Saturating(_, Signedness::OfOperands) if self.is_signed => {
                exact.clamp(-1 << (width - 1), (1 << (width - 1)) - 1)
            }
            Op::Saturating(..) => exact.clamp(0, (1 << width) - 1),
            _ => exact,
        };
        Bits::new(width, result as u128)
    }
}

fn shift_right(a: i128, distance: u32, rounds: bool) -> i128 {
    let distance = distance.min(100);
    (a + (i128::from(rounds) << distance >> 1)) >> distance
}

fn look_up(args: &[Value], keeps: bool) -> Value {
    let (indices, zero) = (&args[args.len() - 1], Scalar::int(8, 0));
    let table: Vec<_> = args[usize::from(keeps)..args.len() - 1].iter().flat_map(lanes).collect();
    vector(lanes(indices).enumerate().map(|(position, index)| {
        let otherwise = if keeps { args[0].parts()[position].scalar() } else { &zero };
        let found = table.get(index.bits.low_u64() as usize).copied().unwrap_or(otherwise);
        if index.origin().is_some() { opaque([index], found.bits.clone()) } else { found.clone() }
    }))
}
