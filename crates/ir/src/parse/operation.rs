//! Checks the operands of the operations that are written both as instructions and as constant expressions.

use super::{Operand, Parser, Step, invalid};
use crate::{
    BinaryOp, CastOp, Constant, ConstantKind, Error, ErrorKind, Flags, FloatPredicate, InstKind, IntPredicate,
    Location, Type, TypeData,
};

/// An operation whose operands fit, with its result type and flags.
pub(super) struct Operation {
    pub kind: InstKind,
    pub ty: Type,
    pub flags: Flags,
}

impl Operation {
    pub fn new(kind: InstKind, ty: Type) -> Self {
        Self { kind, ty, flags: Flags::NONE }
    }

    pub fn with_flags(self, flags: Flags) -> Self {
        Self { flags, ..self }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Predicate {
    Int(IntPredicate),
    Float(FloatPredicate),
}

impl Parser<'_> {
    /// Takes the flags that follow `opcode`, which must be among `allowed`.
    #[inline]
    pub(super) fn flags(&mut self, opcode: &str, allowed: Flags) -> Step<Flags> {
        let mut flags = Flags::NONE;
        while let Some(flag) = Flags::from_keyword(self.word()) {
            if !allowed.contains(flag) {
                // After `call`, this word is an attribute of the result.
                if flag == Flags::NONNULL {
                    break;
                }
                return invalid(self.here(), format!("'{opcode}' cannot have the flag '{}'", self.word()));
            }
            if flags.contains(flag) && !Flags::FAST.contains(flag) && allowed != Flags::GEP {
                return invalid(self.here(), format!("the flag '{}' is given twice", self.word()));
            }
            flags |= flag;
            self.advance();
        }
        Ok(flags)
    }

    /// Refuses fast-math flags on a `phi`, `select` or `call` that gives no floats.
    pub(super) fn check_fast_math(&self, flags: Flags, ty: Type, location: Location) -> Step {
        if flags.is_empty() || self.module.takes_fast_math(ty) {
            return Ok(());
        }
        let ty = self.module.display_type(ty);
        invalid(location, format!("fast-math flags need a floating-point result, not '{ty}'"))
    }

    #[inline]
    pub(super) fn require(&self, holds: bool, operand: Operand, rule: &str) -> Step {
        if holds {
            return Ok(());
        }
        invalid(operand.location, format!("{rule}, not '{}'", self.module.display_type(operand.ty)))
    }

    fn scalar_data(&self, operand: Operand) -> &TypeData {
        &self.module[self.module.types.scalar(operand.ty)]
    }

    fn require_floats(&self, operand: Operand) -> Step {
        let holds = matches!(self.scalar_data(operand), TypeData::Float(_));
        self.require(holds, operand, "this operation needs floating-point operands")
    }

    pub(super) fn binary(&self, op: BinaryOp, lhs: Operand, rhs: Operand) -> Step<Operation> {
        if op.is_float() {
            self.require_floats(lhs)?;
        } else {
            self.require(
                matches!(self.scalar_data(lhs), TypeData::Int(_)),
                lhs,
                "this operation needs integer operands",
            )?;
        }
        self.same_type("the second operand", rhs.ty, lhs.ty, rhs.location)?;
        Ok(Operation::new(InstKind::Binary { op, lhs: lhs.value, rhs: rhs.value }, lhs.ty))
    }

    pub(super) fn negation(&self, operand: Operand) -> Step<Operation> {
        self.require_floats(operand)?;
        Ok(Operation::new(InstKind::FNeg { value: operand.value }, operand.ty))
    }

    /// Reads `to T` and converts `operand` to that.
    pub(super) fn cast(&mut self, op: CastOp, operand: Operand) -> Step<Operation> {
        self.expect_word("to")?;
        let ty = self.ty()?;
        if !self.module.check_cast(op, operand.ty, ty) {
            let [from, to] = [operand.ty, ty].map(|ty| self.module.display_type(ty).to_string());
            let message = format!("'{op}' cannot convert '{from}' to '{to}'");
            // The type of the result is not in doubt, so its uses can still be checked.
            let value = self.poison_for(Error::new(ErrorKind::Invalid, operand.location, message), ty).into();
            return Ok(Operation::new(InstKind::Cast { op: CastOp::BitCast, value }, ty));
        }
        Ok(Operation::new(InstKind::Cast { op, value: operand.value }, ty))
    }

    pub(super) fn predicate(&mut self, opcode: &str) -> Step<Predicate> {
        if opcode == "icmp" {
            self.keyword("an integer predicate such as 'eq'", IntPredicate::from_keyword).map(Predicate::Int)
        } else {
            self.keyword("a floating-point predicate such as 'oeq'", FloatPredicate::from_keyword).map(Predicate::Float)
        }
    }

    pub(super) fn comparison(&mut self, predicate: Predicate, lhs: Operand, rhs: Operand) -> Step<Operation> {
        self.same_type("the second operand", rhs.ty, lhs.ty, rhs.location)?;
        let kind = match predicate {
            Predicate::Int(predicate) => {
                let holds = matches!(self.scalar_data(lhs), TypeData::Int(_) | TypeData::Pointer(_));
                self.require(holds, lhs, "'icmp' needs integers or pointers")?;
                InstKind::ICmp { predicate, lhs: lhs.value, rhs: rhs.value }
            }
            Predicate::Float(predicate) => {
                self.require_floats(lhs)?;
                InstKind::FCmp { predicate, lhs: lhs.value, rhs: rhs.value }
            }
        };
        Ok(Operation::new(kind, self.module.types.with_shape_of(lhs.ty, Type::I1)))
    }

    pub(super) fn select(&mut self, [condition, if_true, if_false]: [Operand; 3]) -> Step<Operation> {
        self.same_type("the second choice", if_false.ty, if_true.ty, if_false.location)?;
        self.require(if_true.ty != Type::TOKEN, if_true, "'select' needs ordinary values")?;
        if condition.ty != Type::I1 {
            let wanted = self.module.types.with_shape_of(if_true.ty, Type::I1);
            self.same_type("the condition", condition.ty, wanted, condition.location)?;
        }
        let kind = InstKind::Select { condition: condition.value, if_true: if_true.value, if_false: if_false.value };
        Ok(Operation::new(kind, if_true.ty))
    }

    /// The element type of `vector`, which `index` must be able to index.
    fn lane_type(&self, vector: Operand, index: Operand) -> Step<Type> {
        self.require(self.module.types.lanes(vector.ty).is_some(), vector, "this operand must be a vector")?;
        self.require(self.module.types.int_width(index.ty).is_some(), index, "a lane index must be an integer")?;
        Ok(self.module.types.scalar(vector.ty))
    }

    pub(super) fn extract_element(&self, [vector, index]: [Operand; 2]) -> Step<Operation> {
        let kind = InstKind::ExtractElement { vector: vector.value, index: index.value };
        Ok(Operation::new(kind, self.lane_type(vector, index)?))
    }

    pub(super) fn insert_element(&self, [vector, element, index]: [Operand; 3]) -> Step<Operation> {
        self.same_type("the element", element.ty, self.lane_type(vector, index)?, element.location)?;
        let kind = InstKind::InsertElement { vector: vector.value, element: element.value, index: index.value };
        Ok(Operation::new(kind, vector.ty))
    }

    pub(super) fn shuffle_vector(&mut self, [lhs, rhs, mask]: [Operand; 3]) -> Step<Operation> {
        let types = &self.module.types;
        let (lanes, scalable) = types.lanes(lhs.ty).unwrap_or_default();
        self.require(lanes > 0, lhs, "this operand must be a vector")?;
        self.same_type("the second operand", rhs.ty, lhs.ty, rhs.location)?;
        let shaped =
            types.lanes(mask.ty).is_some_and(|shape| shape.1 == scalable) && types.scalar(mask.ty) == Type::I32;
        self.require(shaped, mask, "the mask must be a vector of i32 that scales as the operands do")?;
        let limit = if scalable { 1 } else { 2 * u64::from(lanes) };
        let picks = |&lane: &Constant| match self.module[lane].kind {
            ConstantKind::Undef | ConstantKind::Poison => !self.deferred.contains(lane),
            _ => self.module.as_u64(lane).is_some_and(|lane| lane < limit),
        };
        let Some(constant) = mask.value.as_constant().filter(|&constant| match &self.module[constant].kind {
            ConstantKind::Zero => true,
            ConstantKind::Splat(lane) => picks(lane),
            ConstantKind::Aggregate(lanes) => lanes.iter().all(picks),
            _ => picks(&constant),
        }) else {
            return invalid(
                mask.location,
                format!("the mask must be a constant whose lanes are poison or below {limit}"),
            );
        };
        let element = types.scalar(lhs.ty);
        let kind = InstKind::ShuffleVector { lhs: lhs.value, rhs: rhs.value, mask: constant };
        Ok(Operation::new(kind, self.module.types.with_shape_of(mask.ty, element)))
    }

    /// Reads `, 1, 2` and finds the member of `aggregate` that it names.
    fn member_path(&mut self, aggregate: Operand) -> Step<(Box<[u32]>, Type)> {
        self.expect(b',')?;
        let (location, mut indices) = (self.here(), vec![self.number()?]);
        while self.eat_operand_comma() {
            indices.push(self.number()?);
        }
        self.require_defined_type(aggregate.ty)?;
        match self.module.types.member_at(aggregate.ty, &indices) {
            Some(ty) => Ok((indices.into(), ty)),
            None => invalid(
                location,
                format!("these indices name no member of '{}'", self.module.display_type(aggregate.ty)),
            ),
        }
    }

    pub(super) fn extract_value(&mut self, aggregate: Operand) -> Step<Operation> {
        let (indices, ty) = self.member_path(aggregate)?;
        Ok(Operation::new(InstKind::ExtractValue { aggregate: aggregate.value, indices }, ty))
    }

    pub(super) fn insert_value(&mut self, [aggregate, element]: [Operand; 2]) -> Step<Operation> {
        let (indices, ty) = self.member_path(aggregate)?;
        self.same_type("the inserted value", element.ty, ty, element.location)?;
        let kind = InstKind::InsertValue { aggregate: aggregate.value, element: element.value, indices };
        Ok(Operation::new(kind, aggregate.ty))
    }

    pub(super) fn gep(&mut self, source: Type, base: Operand, indices: &[Operand]) -> Step<Operation> {
        let is_pointer = matches!(self.scalar_data(base), TypeData::Pointer(_));
        self.require(is_pointer, base, "the base of 'getelementptr' must be a pointer")?;
        let mut ty = base.ty;
        for &index in indices {
            self.require(matches!(self.scalar_data(index), TypeData::Int(_)), index, "an index must be an integer")?;
            match (self.module.types.lanes(ty), self.module.types.lanes(index.ty)) {
                (None, Some(_)) => ty = self.module.types.with_shape_of(index.ty, ty),
                (Some(lanes), Some(other)) => {
                    self.require(lanes == other, index, "all vectors here need the same lanes")?
                }
                _ => {}
            }
        }
        let mut reached = source;
        for index in indices.iter().skip(1) {
            let Some(next) = self.module.gep_step(reached, index.value) else {
                self.require_defined_type(reached)?;
                let rule = match self.module[reached] {
                    TypeData::Struct(_) => "needs a constant i32 index that names one of its fields",
                    _ => "has no parts to index",
                };
                let reached = self.module.display_type(reached);
                return invalid(index.location, format!("invalid 'getelementptr' index: '{reached}' {rule}"));
            };
            reached = next;
        }
        if !indices.is_empty() {
            self.require_sized(source, base.location, "index");
        }
        let indices = indices.iter().map(|index| index.value).collect();
        Ok(Operation::new(InstKind::Gep { source, base: base.value, indices }, ty))
    }
}
