//! Views of instructions and constants that are easy to match, and the algebra of predicates.

use llvet_ir::{BinaryOp, CastOp, ConstantKind, Flags, InstKind, IntPredicate, Type, Value};
use llvet_semantics::int::Word;

use crate::body::Body;

/// The operation that defines a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Op {
    Binary(BinaryOp, Value, Value),
    Cast(CastOp, Value),
    Compare(IntPredicate, Value, Value),
    Select(Value, Value, Value),
    /// `getelementptr i8` with one index.
    Step(Value, Value),
    Other,
}

impl Op {
    pub fn kind(self) -> InstKind {
        match self {
            Self::Binary(op, lhs, rhs) => InstKind::Binary { op, lhs, rhs },
            Self::Cast(op, value) => InstKind::Cast { op, value },
            Self::Compare(predicate, lhs, rhs) => InstKind::ICmp { predicate, lhs, rhs },
            Self::Select(condition, if_true, if_false) => InstKind::Select { condition, if_true, if_false },
            Self::Step(base, offset) => InstKind::Gep { source: Type::I8, base, indices: [offset].into() },
            Self::Other => unreachable!("passes build only the operations that they can name"),
        }
    }
}

/// A scalar integer constant of up to 64 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Literal {
    pub width: u32,
    pub bits: u64,
}

impl Literal {
    pub fn unsigned(self) -> i128 {
        self.bits.into()
    }

    pub fn signed(self) -> i128 {
        Word::new(self.width).signed(self.bits).into()
    }

    pub fn is_all_ones(self) -> bool {
        self.signed() == -1
    }
}

impl Body<'_> {
    #[inline]
    pub fn op(&self, value: Value) -> Op {
        match value.as_inst().map(|inst| &self[inst].kind) {
            Some(&InstKind::Binary { op, lhs, rhs }) => Op::Binary(op, lhs, rhs),
            Some(&InstKind::Cast { op, value }) => Op::Cast(op, value),
            Some(&InstKind::ICmp { predicate, lhs, rhs }) => Op::Compare(predicate, lhs, rhs),
            Some(&InstKind::Select { condition, if_true, if_false }) => Op::Select(condition, if_true, if_false),
            Some(InstKind::Gep { source: Type::I8, base, indices }) if indices.len() == 1 => {
                Op::Step(*base, indices[0])
            }
            _ => Op::Other,
        }
    }

    pub fn flags(&self, value: Value) -> Flags {
        value.as_inst().map_or(Flags::NONE, |inst| self[inst].flags)
    }

    /// The width of a scalar integer, if it is one that the analyses handle.
    #[inline]
    pub fn width(&self, value: Value) -> Option<u32> {
        self.module.types.int_width(self.type_of(value)).filter(|&width| width <= 64)
    }

    #[inline]
    pub fn literal(&self, value: Value) -> Option<Literal> {
        let ConstantKind::Int(bits) = self.module[value.as_constant()?].kind else { return None };
        Some(Literal { width: self.width(value)?, bits: bits as u64 })
    }

    pub fn is_literal(&self, value: Value, bits: u64) -> bool {
        self.literal(value).is_some_and(|literal| literal.bits == bits)
    }

    pub fn is_poison(&self, value: Value) -> bool {
        value.as_constant().is_some_and(|constant| self.module[constant].kind == ConstantKind::Poison)
    }

    /// The operand of `xor x, -1`.
    pub fn negated(&self, value: Value) -> Option<Value> {
        let Op::Binary(BinaryOp::Xor, operand, mask) = self.op(value) else { return None };
        self.literal(mask)?.is_all_ones().then_some(operand)
    }

    /// `and` or `or` of two `i1` values, written as that or as a `select`.
    pub fn logical(&self, value: Value) -> Option<(BinaryOp, Value, Value)> {
        match self.op(value) {
            _ if self.type_of(value) != Type::I1 => None,
            Op::Binary(op @ (BinaryOp::And | BinaryOp::Or), a, b) => Some((op, a, b)),
            Op::Select(a, b, otherwise) if self.is_literal(otherwise, 0) => Some((BinaryOp::And, a, b)),
            Op::Select(a, then, b) if self.is_literal(then, 1) => Some((BinaryOp::Or, a, b)),
            _ => None,
        }
    }

    /// The integer of type `ty`, in every lane if that is a vector.
    pub fn int(&mut self, ty: Type, value: i128) -> Value {
        let lane = self.module.int(self.module.types.scalar(ty), value);
        match self.module.types.lanes(ty) {
            Some(_) => self.module.constants.intern(ty, ConstantKind::Splat(lane)).into(),
            None => lane.into(),
        }
    }
}

pub(crate) fn is_commutative(op: BinaryOp) -> bool {
    matches!(op, BinaryOp::Add | BinaryOp::Mul | BinaryOp::And | BinaryOp::Or | BinaryOp::Xor)
}

/// `flags` if `condition` holds, and otherwise none.
pub(crate) fn flags_if(condition: bool, flags: Flags) -> Flags {
    if condition { flags } else { Flags::NONE }
}

/// How the predicates of `icmp` relate.
pub(crate) mod predicate {
    use llvet_ir::IntPredicate::{self, Eq, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};

    fn partner(predicate: IntPredicate, pairs: &[[IntPredicate; 2]]) -> IntPredicate {
        let pair = pairs.iter().find(|pair| pair.contains(&predicate));
        pair.map_or(predicate, |&[a, b]| if a == predicate { b } else { a })
    }

    /// The one that says the same with its operands exchanged.
    pub fn swapped(predicate: IntPredicate) -> IntPredicate {
        partner(predicate, &[[Ugt, Ult], [Uge, Ule], [Sgt, Slt], [Sge, Sle]])
    }

    /// The one that holds exactly when this does not.
    pub fn inverse(predicate: IntPredicate) -> IntPredicate {
        partner(predicate, &[[Eq, Ne], [Ugt, Ule], [Uge, Ult], [Sgt, Sle], [Sge, Slt]])
    }

    /// The same order with the other signedness.
    pub fn other_sign(predicate: IntPredicate) -> IntPredicate {
        partner(predicate, &[[Ugt, Sgt], [Uge, Sge], [Ult, Slt], [Ule, Sle]])
    }

    pub fn is_signed(predicate: IntPredicate) -> bool {
        matches!(predicate, Sgt | Sge | Slt | Sle)
    }

    pub fn is_equality(predicate: IntPredicate) -> bool {
        matches!(predicate, Eq | Ne)
    }

    pub fn unsigned(predicate: IntPredicate) -> IntPredicate {
        if is_signed(predicate) { other_sign(predicate) } else { predicate }
    }

    pub fn signed(predicate: IntPredicate) -> IntPredicate {
        other_sign(unsigned(predicate))
    }

    pub fn holds_of_equals(predicate: IntPredicate) -> bool {
        matches!(unsigned(predicate), Eq | Uge | Ule)
    }
}
