//! Operations on `float` and `double`. Each goes on only where IEEE 754 leaves no choice, so never with a NaN for a result.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32, F64, I64};
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Type, Value};
use cranelift_codegen::isa::TargetIsa;
use llvet_fast::tier::{FloatOp, FloatTask, Fusion};
use llvet_ir::BinaryOp;
use llvet_semantics::Rounding;
use llvet_semantics::float::{Extremum, Format};
use llvet_semantics::int::Word;

use super::builder::{Builder, Int, ZERO};
use super::condition::Condition;

/// The instructions that only some processors have. Without one, Cranelift would call a library.
#[derive(Clone, Copy)]
pub(crate) struct Features {
    rounds: bool,
    fuses: bool,
}

impl Features {
    pub fn of(isa: &dyn TargetIsa) -> Self {
        Self { rounds: isa.has_round(), fuses: isa.has_native_fma() }
    }
}

fn type_of(format: Format) -> Option<Type> {
    match format {
        Format::Single => Some(F32),
        Format::Double => Some(F64),
        _ => None,
    }
}

pub(super) fn has_code(features: Features, task: &FloatTask) -> bool {
    use FloatOp::*;
    type_of(task.format).is_some()
        && match task.op {
            Binary(op) => op != BinaryOp::FRem,
            Compare(_) | Negate | Absolute | CopySign | Sqrt | Extremum(..) | MultiplyAdd(Fusion::Unfused) => true,
            MultiplyAdd(_) => features.fuses,
            Round(rounding) => {
                features.rounds && matches!(rounding, Rounding::Floor | Rounding::Ceil | Rounding::Trunc)
            }
            Convert(to) => type_of(to).is_some() && to != task.format,
            FromSigned(width) | FromUnsigned(width) | FromNonNegative(width) => width <= 64,
            ToSigned(width) | ToUnsigned(width) | SaturateSigned(width) | SaturateUnsigned(width) => width <= 64,
            Elementary(_) | IsClass | RoundToInteger(..) => false,
        }
}

/// From a predicate's truth table.
fn comparison(table: u8, a: Value, b: Value) -> Condition {
    use FloatCC::*;
    const ORDERED: [FloatCC; 7] =
        [Equal, GreaterThan, GreaterThanOrEqual, LessThan, LessThanOrEqual, OrderedNotEqual, Ordered];
    match table {
        0 => Condition::Known(false),
        1..8 => Condition::Floats(ORDERED[usize::from(table) - 1], a, b),
        _ => comparison(!table & 15, a, b).not(),
    }
}

impl Builder<'_> {
    fn as_float(&self, bits: Int, ty: Type) -> Value {
        let integer = self.narrow(bits, ty.as_int());
        self.emit(|at| at.ins().bitcast(ty, MemFlagsData::new(), integer))
    }

    fn bits_of(&self, float: Value) -> Int {
        self.widen(self.emit(|at| {
            let ty = at.func.dfg.value_type(float).as_int();
            at.ins().bitcast(ty, MemFlagsData::new(), float)
        }))
    }

    fn is_smaller(&self, float: Value, magnitude: f64) -> Condition {
        self.emit(|at| {
            let is_single = at.func.dfg.value_type(float) == F32;
            let bound = if is_single { at.ins().f32const(magnitude as f32) } else { at.ins().f64const(magnitude) };
            Condition::Floats(FloatCC::LessThan, at.ins().fabs(float), bound)
        })
    }

    /// The result of a task that [has code](has_code), and the condition under which that is the only one.
    pub fn float(&self, task: &FloatTask, operands: [Int; 3]) -> (Int, Condition) {
        use FloatOp::*;
        let ty = type_of(task.format).expect("the task has code");
        let [x, y, z] = operands.map(|bits| self.as_float(bits, ty));
        let inputs = &[x, y, z][..task.float_operands()];
        let finite = |&float: &Value| self.is_smaller(float, f64::INFINITY);
        let mut valid = Condition::Known(true);
        if task.only_finite {
            valid = inputs.iter().map(finite).fold(valid, Condition::and);
        }
        let from_signed = |bits| {
            let integer = self.value(bits);
            self.emit(|at| at.ins().fcvt_from_sint(ty, integer))
        };
        let result = match task.op {
            Compare(table) => return (self.select(&comparison(table, x, y), Int::Known(1), ZERO), valid),
            ToSigned(width) | SaturateSigned(width) => {
                let integer = Int::Computed(self.emit(|at| at.ins().fcvt_to_sint_sat(I64, x)));
                let fits = self.is_smaller(x, 2f64.powi(i32::from(width) - 1));
                return (self.and(integer, Int::Known(Word::new(width.into()).mask())), fits);
            }
            ToUnsigned(width) | SaturateUnsigned(width) => {
                let integer = Int::Computed(self.emit(|at| at.ins().fcvt_to_sint_sat(I64, x)));
                let is_positive = Condition::Floats(FloatCC::GreaterThanOrEqual, x, self.as_float(ZERO, ty));
                return (integer, is_positive.and(self.is_smaller(x, 2f64.powi(width.min(63).into()))));
            }
            FromSigned(width) => return (self.bits_of(from_signed(self.signed(operands[0], width.into()))), valid),
            FromUnsigned(..64) => return (self.bits_of(from_signed(operands[0])), valid),
            FromUnsigned(_) => {
                let integer = self.value(operands[0]);
                return (self.bits_of(self.emit(|at| at.ins().fcvt_from_uint(ty, integer))), valid);
            }
            FromNonNegative(width) => {
                let is_positive =
                    Condition::compare(IntCC::UnsignedLessThan, operands[0], Int::Known(1 << (width - 1)));
                return (self.bits_of(from_signed(operands[0])), is_positive);
            }
            MultiplyAdd(Fusion::Either) => {
                let [fused, unfused] =
                    [Fusion::Fused, Fusion::Unfused].map(|it| self.arithmetic(MultiplyAdd(it), [x, y, z]));
                valid = valid.and(Condition::compare(IntCC::Equal, self.bits_of(fused), self.bits_of(unfused)));
                fused
            }
            op => self.arithmetic(op, [x, y, z]),
        };
        let is_sure =
            if task.only_finite { finite(&result) } else { Condition::Floats(FloatCC::Ordered, result, result) };
        (self.bits_of(result), valid.and(is_sure))
    }

    fn arithmetic(&self, op: FloatOp, [x, y, z]: [Value; 3]) -> Value {
        self.emit(|at| match op {
            FloatOp::Binary(BinaryOp::FAdd) => at.ins().fadd(x, y),
            FloatOp::Binary(BinaryOp::FSub) => at.ins().fsub(x, y),
            FloatOp::Binary(BinaryOp::FMul) => at.ins().fmul(x, y),
            FloatOp::Binary(BinaryOp::FDiv) => at.ins().fdiv(x, y),
            FloatOp::Negate => at.ins().fneg(x),
            FloatOp::Absolute => at.ins().fabs(x),
            FloatOp::CopySign => at.ins().fcopysign(x, y),
            FloatOp::Sqrt => at.ins().sqrt(x),
            FloatOp::MultiplyAdd(Fusion::Fused) => at.ins().fma(x, y, z),
            FloatOp::MultiplyAdd(_) => {
                let product = at.ins().fmul(x, y);
                at.ins().fadd(product, z)
            }
            // These give a NaN for one, and order the zeros by their signs.
            FloatOp::Extremum(Extremum::Least, _) => at.ins().fmin(x, y),
            FloatOp::Extremum(Extremum::Greatest, _) => at.ins().fmax(x, y),
            FloatOp::Round(Rounding::Floor) => at.ins().floor(x),
            FloatOp::Round(Rounding::Ceil) => at.ins().ceil(x),
            FloatOp::Round(Rounding::Trunc) => at.ins().trunc(x),
            FloatOp::Convert(Format::Single) => at.ins().fdemote(F32, x),
            FloatOp::Convert(Format::Double) => at.ins().fpromote(F64, x),
            _ => unreachable!("{op:?} has no code"),
        })
    }
}
