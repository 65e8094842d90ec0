//! The instructions that only compute: arithmetic, comparisons, conversions, and the members of vectors and aggregates.

use llvet_ir::{self as ir, InstKind};

use super::{Builder, Class};
use crate::misuse::{OUT_OF_RANGE, WRONG_TYPE};
use crate::{BinaryOp, CastOp, Diagnostic, FloatPredicate, IntPredicate, Type, Value};

impl Builder {
    /// Two operands of one type, and that type.
    fn pair(
        &mut self,
        opcode: &str,
        class: Class,
        lhs: Value,
        rhs: Value,
    ) -> Result<(ir::Value, ir::Value, ir::Type), Diagnostic> {
        let (lhs, ty) = self.operand_of_class(lhs, class, format_args!("the first operand of `{opcode}`"))?;
        Ok((lhs, self.operand_of_type(rhs, ty, format_args!("the second operand of `{opcode}`"))?, ty))
    }

    /// The type of the result of comparing values of type `ty`.
    fn truth_type(&mut self, ty: ir::Type) -> Result<ir::Type, Diagnostic> {
        let truth = self.module.types.with_shape_of(ty, ir::Type::I1);
        if truth == ir::Type::I1 { Ok(truth) } else { self.compound(truth).map(|_| truth) }
    }

    /// `add` to `frem`, on two operands of one type. It wraps, unless [`add_flag`](Self::add_flag) says otherwise.
    pub fn binary(&mut self, op: BinaryOp, lhs: Value, rhs: Value) -> Result<Value, Diagnostic> {
        let op = op.internal();
        let (lhs, rhs, ty) =
            self.pair(op.keyword(), if op.is_float() { Class::Floats } else { Class::Integers }, lhs, rhs)?;
        self.emit(InstKind::Binary { op, lhs, rhs }, ty)
    }

    /// `fneg`
    pub fn fneg(&mut self, value: Value) -> Result<Value, Diagnostic> {
        let (value, ty) = self.operand_of_class(value, Class::Floats, "the operand of `fneg`")?;
        self.emit(InstKind::FNeg { value }, ty)
    }

    /// `icmp`, which gives an `i1`, or a vector of them.
    pub fn icmp(&mut self, predicate: IntPredicate, lhs: Value, rhs: Value) -> Result<Value, Diagnostic> {
        let (lhs, rhs, ty) = self.pair("icmp", Class::Comparable, lhs, rhs)?;
        let truth = self.truth_type(ty)?;
        self.emit(InstKind::ICmp { predicate: predicate.internal(), lhs, rhs }, truth)
    }

    /// `fcmp`, which gives an `i1`, or a vector of them.
    pub fn fcmp(&mut self, predicate: FloatPredicate, lhs: Value, rhs: Value) -> Result<Value, Diagnostic> {
        let (lhs, rhs, ty) = self.pair("fcmp", Class::Floats, lhs, rhs)?;
        let truth = self.truth_type(ty)?;
        self.emit(InstKind::FCmp { predicate: predicate.internal(), lhs, rhs }, truth)
    }

    /// Converts `value` to the type `to`.
    ///
    /// `ptrtoint`, `inttoptr` and `addrspacecast` of a constant give a constant, and so need no current block.
    pub fn cast(&mut self, op: CastOp, value: Value, to: Type) -> Result<Value, Diagnostic> {
        if value.is_constant() && matches!(op, CastOp::PtrToInt | CastOp::IntToPtr | CastOp::AddrSpaceCast) {
            return self.const_cast(op, value, to);
        }
        let (to, (value, _)) = (self.check_cast(op, value.ty, to)?, self.operand(value)?);
        self.emit(InstKind::Cast { op: op.internal(), value }, to)
    }

    /// The type `to`, if `op` converts to it.
    pub(super) fn check_cast(&mut self, op: CastOp, from: Type, to: Type) -> Result<ir::Type, Diagnostic> {
        let (op, from, to) = (op.internal(), self.value_type(from)?, self.value_type(to)?);
        let is_valid = self.module.check_cast(op, from, to);
        require!(self, is_valid, WRONG_TYPE, "`{op}` cannot convert {} to {}", self.show(from), self.show(to));
        Ok(to)
    }

    /// `select`, on an `i1` or, lane by lane, on a vector of them.
    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Result<Value, Diagnostic> {
        let (if_true, ty) = self.operand(if_true)?;
        let if_false = self.operand_of_type(if_false, ty, "the second choice of `select`")?;
        let truth = if condition.ty == Type::I1 { ir::Type::I1 } else { self.truth_type(ty)? };
        let condition = self.operand_of_type(condition, truth, "the condition of `select`")?;
        self.emit(InstKind::Select { condition, if_true, if_false }, ty)
    }

    /// `freeze`
    pub fn freeze(&mut self, value: Value) -> Result<Value, Diagnostic> {
        let (value, ty) = self.operand(value)?;
        self.emit(InstKind::Freeze { value }, ty)
    }

    fn member_type(&self, aggregate: ir::Type, index: u32) -> Result<ir::Type, Diagnostic> {
        let types = &self.module.types;
        let rule = if types.is_aggregate(aggregate) { OUT_OF_RANGE } else { WRONG_TYPE };
        let missing = || self.misuse(rule, format!("{} has no member {index}", self.show(aggregate)));
        types.member(aggregate, index.into()).ok_or_else(missing)
    }

    /// `extractvalue`: a member of a struct or array.
    pub fn extract_value(&mut self, aggregate: Value, index: u32) -> Result<Value, Diagnostic> {
        let (aggregate, ty) = self.operand(aggregate)?;
        self.emit(InstKind::ExtractValue { aggregate, indices: [index].into() }, self.member_type(ty, index)?)
    }

    /// `insertvalue`: a struct or array with one member replaced.
    pub fn insert_value(&mut self, aggregate: Value, member: Value, index: u32) -> Result<Value, Diagnostic> {
        let (aggregate, ty) = self.operand(aggregate)?;
        let element = self.operand_of_type(member, self.member_type(ty, index)?, "the new member")?;
        self.emit(InstKind::InsertValue { aggregate, element, indices: [index].into() }, ty)
    }

    /// `extractelement`: a lane of a vector.
    pub fn extract_element(&mut self, vector: Value, index: Value) -> Result<Value, Diagnostic> {
        let (vector, ty) = self.operand_of_class(vector, Class::Vector, "the operand of `extractelement`")?;
        let (index, _) = self.operand_of_class(index, Class::Integer, "the index")?;
        self.emit(InstKind::ExtractElement { vector, index }, self.module.types.scalar(ty))
    }

    /// `insertelement`: a vector with one lane replaced.
    pub fn insert_element(&mut self, vector: Value, lane: Value, index: Value) -> Result<Value, Diagnostic> {
        let (vector, ty) = self.operand_of_class(vector, Class::Vector, "the operand of `insertelement`")?;
        let element = self.operand_of_type(lane, self.module.types.scalar(ty), "the new lane")?;
        let (index, _) = self.operand_of_class(index, Class::Integer, "the index")?;
        self.emit(InstKind::InsertElement { vector, element, index }, ty)
    }

    /// `shufflevector`: the lanes that `mask` picks, counting through `lhs` and then `rhs`.
    pub fn shuffle_vector(&mut self, lhs: Value, rhs: Value, mask: &[u32]) -> Result<Value, Diagnostic> {
        let (lhs, rhs, ty) = self.pair("shufflevector", Class::Vector, lhs, rhs)?;
        let lanes = 2 * self.module.types.lanes(ty).map_or(0, |(lanes, _)| u64::from(lanes));
        if let Some(lane) = mask.iter().find(|&&lane| u64::from(lane) >= lanes) {
            return Err(self.misuse(OUT_OF_RANGE, format!("the mask picks lane {lane} of {lanes}")));
        }
        let count = mask.len().try_into().unwrap_or(u32::MAX);
        let (mask_type, result) = (
            self.vector_type(Type::I32, count)?,
            self.vector_type(self.public_type(self.module.types.scalar(ty)), count)?,
        );
        let mask =
            self.aggregate(mask_type, &Vec::from_iter(mask.iter().map(|&lane| Value::int(Type::I32, lane.into()))))?;
        let (mask, result) = (self.constant(mask)?, self.value_type(result)?);
        self.emit(InstKind::ShuffleVector { lhs, rhs, mask }, result)
    }
}
