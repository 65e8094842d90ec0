//! Truth values. One gets no code until it is branched on, and most that a definition works out never are.

use std::rc::Rc;

use cranelift_codegen::ir::condcodes::{CondCode, FloatCC, IntCC};
use cranelift_codegen::ir::types::{I8, I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, Type, Value};
use llvet_semantics::int::OverflowOp;

use super::builder::{Builder, Int, ZERO};

#[derive(Clone, Debug)]
pub(super) enum Condition {
    Known(bool),
    /// Of the low 32 bits, or of all.
    Compare(IntCC, Type, Int, Int),
    Floats(FloatCC, Value, Value),
    /// Likewise. It holds if the operation overflows, or with `false` if it does not.
    Overflow(OverflowOp, Type, Int, Int, bool),
    Both(Rc<[Self; 2]>),
    Either(Rc<[Self; 2]>),
}

impl Condition {
    /// A comparison of whole words.
    pub fn compare(code: IntCC, a: Int, b: Int) -> Self {
        Self::compare_in(I64, code, a, b)
    }

    pub fn compare_in(ty: Type, code: IntCC, a: Int, b: Int) -> Self {
        match (a, b) {
            (Int::Known(a), Int::Known(b)) => {
                let spare = 64 - ty.bits();
                Self::Known(holds(code, a << spare, b << spare))
            }
            // Only the second operand can be an immediate.
            (Int::Known(_), _) => Self::Compare(code.swap_args(), ty, b, a),
            _ => Self::Compare(code, ty, a, b),
        }
    }

    pub fn is_zero(a: Int) -> Self {
        Self::compare(IntCC::Equal, a, ZERO)
    }

    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Known(false), _) | (_, Self::Known(false)) => Self::Known(false),
            (Self::Known(true), only) | (only, Self::Known(true)) => only,
            (a, b) => Self::Both(Rc::new([a, b])),
        }
    }

    pub fn or(self, other: Self) -> Self {
        self.not().and(other.not()).not()
    }

    pub fn not(self) -> Self {
        let each = |parts: Rc<[Self; 2]>| Rc::new(Rc::unwrap_or_clone(parts).map(Self::not));
        match self {
            Self::Known(holds) => Self::Known(!holds),
            Self::Compare(code, ty, a, b) => Self::Compare(code.complement(), ty, a, b),
            Self::Floats(code, a, b) => Self::Floats(code.complement(), a, b),
            Self::Overflow(op, ty, a, b, holds) => Self::Overflow(op, ty, a, b, !holds),
            Self::Both(parts) => Self::Either(each(parts)),
            Self::Either(parts) => Self::Both(each(parts)),
        }
    }
}

fn holds(code: IntCC, a: u64, b: u64) -> bool {
    let order = if code.unsigned() == code { a.cmp(&b) } else { (a as i64).cmp(&(b as i64)) };
    match code.unsigned() {
        IntCC::Equal => order.is_eq(),
        IntCC::NotEqual => order.is_ne(),
        IntCC::UnsignedLessThan => order.is_lt(),
        IntCC::UnsignedLessThanOrEqual => order.is_le(),
        IntCC::UnsignedGreaterThan => order.is_gt(),
        _ => order.is_ge(),
    }
}

impl Builder<'_> {
    /// A byte that is one if the condition holds, and otherwise zero.
    fn flag(&self, condition: &Condition) -> Value {
        match condition {
            &Condition::Known(holds) => self.narrow(Int::Known(holds.into()), I8),
            &Condition::Compare(code, ty, a, b) => {
                let is_narrow = code.unsigned() == code && self.fits(a, 32) && self.fits(b, 32);
                let ty = if is_narrow { I32 } else { ty };
                let (a, b) = (self.narrow(a, ty), self.narrow(b, ty));
                self.emit(|at| at.ins().icmp(code, a, b))
            }
            &Condition::Floats(code, a, b) => self.emit(|at| at.ins().fcmp(code, a, b)),
            &Condition::Overflow(op, ty, a, b, true) => {
                let (a, b) = (self.narrow(a, ty), self.narrow(b, ty));
                let (_, overflows) = self.emit(|at| match op {
                    OverflowOp::SAdd => at.ins().sadd_overflow(a, b),
                    OverflowOp::UAdd => at.ins().uadd_overflow(a, b),
                    OverflowOp::SSub => at.ins().ssub_overflow(a, b),
                    OverflowOp::USub => at.ins().usub_overflow(a, b),
                    OverflowOp::SMul => at.ins().smul_overflow(a, b),
                    OverflowOp::UMul => at.ins().umul_overflow(a, b),
                });
                overflows
            }
            Condition::Overflow(.., false) => {
                let (overflows, one) = (self.flag(&condition.clone().not()), self.narrow(Int::Known(1), I8));
                self.emit(|at| at.ins().bxor(overflows, one))
            }
            Condition::Both(parts) => {
                let [a, b] = parts.each_ref().map(|part| self.flag(part));
                self.emit(|at| at.ins().band(a, b))
            }
            Condition::Either(parts) => {
                let [a, b] = parts.each_ref().map(|part| self.flag(part));
                self.emit(|at| at.ins().bor(a, b))
            }
        }
    }

    pub fn select(&self, condition: &Condition, a: Int, b: Int) -> Int {
        match (condition, a, b) {
            (Condition::Known(holds), ..) => *if *holds { &a } else { &b },
            _ if a == b => a,
            (_, Int::Known(1), ZERO) => self.widen(self.flag(condition)),
            _ => {
                let (flag, a, b) = (self.flag(condition), self.value(a), self.value(b));
                Int::Computed(self.emit(|at| at.ins().select(flag, a, b)))
            }
        }
    }

    /// Ends the block.
    pub fn branch(&self, condition: &Condition, then: Block, otherwise: Block) {
        match condition {
            &Condition::Known(holds) => self.jump(if holds { then } else { otherwise }, &[]),
            Condition::Overflow(.., false) | Condition::Either(_) => {
                self.branch(&condition.clone().not(), otherwise, then)
            }
            Condition::Both(parts) => {
                self.require(&parts[0], || otherwise);
                self.branch(&parts[1], then, otherwise);
            }
            _ => {
                let flag = self.flag(condition);
                self.emit(|at| at.ins().brif(flag, then, &[], otherwise, &[]));
            }
        }
    }

    /// Goes on only if the condition holds.
    pub fn require(&self, condition: &Condition, otherwise: impl FnOnce() -> Block) {
        if !matches!(condition, Condition::Known(true)) {
            let (otherwise, next) = (otherwise(), self.new_block());
            self.branch(condition, next, otherwise);
            self.switch_to(next);
        }
    }
}
