//! The values in scope: choosing operands among them, and seeing that each ends up in the checksum.

use llvet_ir::{BinaryOp, Name, Param, Type, Value};
use llvet_semantics::{Origin, Scalar};

use super::conversions::Sign;
use super::{Builder, Frame};
use crate::Feature;
use crate::numbers::{self, width_of};
use crate::unit::Wish;

/// The most parameters that are added on demand.
pub const MOST_PARAMS: usize = 10;

/// The start of a scope.
#[derive(Clone, Copy)]
pub struct Mark {
    values: usize,
    pointers: usize,
    slots: usize,
}

impl Mark {
    pub const START: Self = Self { values: 0, pointers: 0, slots: 0 };
}

impl Frame {
    pub fn mark_used(&mut self, value: Value) {
        if let Some(inst) = value.as_inst() {
            self.used.insert(inst);
        }
    }

    fn is_used(&self, value: Value) -> bool {
        value.as_inst().is_none_or(|inst| self.used.contains(inst))
    }

    pub fn add_param(&mut self, ty: Type, wish: Wish) -> Value {
        self.function.params.push(Param { ty, name: Name::None });
        self.wishes.push(wish);
        Value::Param(self.wishes.len() as u32 - 1)
    }

    pub fn add_params(&mut self, types: &[Type]) -> Vec<Value> {
        types.iter().map(|&ty| self.add_param(ty, Wish::Anything)).collect()
    }

    pub fn can_add_param(&self) -> bool {
        self.is_open && self.wishes.len() < MOST_PARAMS
    }
}

impl Builder {
    pub(super) fn mark(&self) -> Mark {
        Mark { values: self.frame.values.len(), pointers: self.frame.pointers.len(), slots: self.frame.slots.len() }
    }

    /// Ends the scope that began at `mark`.
    pub(super) fn leave(&mut self, mark: Mark) {
        for pointer in self.frame.pointers.split_off(mark.pointers).into_iter().filter(|it| it.has_lifetime) {
            self.intrinsic("lifetime.end", &[Type::PTR], Type::VOID, &[pointer.value]);
        }
        self.frame.values.truncate(mark.values);
        self.frame.slots.truncate(mark.slots);
    }

    /// Offers `value` to later statements.
    pub(super) fn publish(&mut self, value: Value) {
        if value.as_inst().is_some() && self.type_of(value) != Type::VOID && !self.frame.values.contains(&value) {
            self.frame.values.push(value);
        }
    }

    /// The values since `mark` that nothing uses yet.
    pub(super) fn unused(&self, mark: Mark) -> Vec<Value> {
        self.frame.values[mark.values..].iter().copied().filter(|&value| !self.frame.is_used(value)).collect()
    }

    /// A value in scope whose type passes `test`. New and unused ones are favoured.
    pub(super) fn find(&self, test: impl Fn(Type) -> bool) -> Option<Value> {
        let params = (0..self.frame.wishes.len() as u32).map(Value::Param).filter(|&it| self.type_of(it) != Type::PTR);
        let found: Vec<_> =
            params.chain(self.frame.values.iter().copied()).filter(|&it| test(self.type_of(it))).collect();
        let unused = found.iter().rev().find(|&&value| !self.frame.is_used(value)).filter(|_| self.random.chance(60));
        let recent = if self.random.chance(50) { &found[found.len().saturating_sub(3)..] } else { &found };
        unused.or_else(|| self.random.any(recent)).copied()
    }

    /// A value of type `ty` that the compiler cannot know, if there is any in scope.
    pub(super) fn operand(&mut self, ty: Type) -> Value {
        self.operand_besides(ty, &[])
    }

    /// [`Self::operand`], but none of `taken` if that can be helped.
    pub(super) fn operand_besides(&mut self, ty: Type, taken: &[Value]) -> Value {
        // Most of a loop's work should depend on the iteration.
        let varying = self.frame.loop_start.and_then(|start| self.frame.values.get(start..)).unwrap_or_default();
        if taken.is_empty() && !varying.is_empty() && self.random.chance(85) {
            let unused =
                varying.iter().rev().find(|&&value| !self.frame.is_used(value)).filter(|_| self.random.chance(70));
            let value = unused.copied().unwrap_or_else(|| self.random.pick(varying));
            return self.convert(value, ty, self.some_sign());
        }
        let found = (0..3).find_map(|_| self.find(|other| other == ty).filter(|value| !taken.contains(value)));
        if let Some(value) =
            found.filter(|&value| !self.frame.is_used(value) || !self.frame.can_add_param() || self.random.chance(75))
        {
            return value;
        }
        let other = self.find(|other| other != ty);
        match other {
            Some(value)
                if !self.frame.can_add_param()
                    || self.random.chance(if self.frame.is_used(value) { 10 } else { 40 }) =>
            {
                self.convert(value, ty, self.some_sign())
            }
            _ if self.frame.can_add_param() => self.frame.add_param(ty, Wish::Anything),
            _ => self.find(|other| other == ty).unwrap_or_else(|| self.constant(ty)),
        }
    }

    /// A constant `percent` times in a hundred, and otherwise an [`Self::operand`].
    pub(super) fn operand_or_constant(&mut self, ty: Type, percent: u32) -> Value {
        if self.random.chance(percent) { self.constant(ty) } else { self.operand(ty) }
    }

    /// An unknown integer that is mostly below the width of `ty`.
    pub(super) fn shift_amount(&mut self, ty: Type) -> Value {
        if self.frame.can_add_param() && !self.frame.is_helper && self.random.chance(70) {
            return self.frame.add_param(ty, Wish::ShiftAmount);
        }
        if self.random.chance(25) { self.operand(ty) } else { self.bounded(ty, width_of(&self.module, ty) - 1) }
    }

    /// An unknown integer from 0 to `most`, which must fit in `ty`.
    pub(super) fn bounded(&mut self, ty: Type, most: u32) -> Value {
        let shape = self.some_integer();
        let source = self.module.types.with_shape_of(ty, shape);
        let value = self.operand(source);
        let value = self.convert(value, ty, Sign::Unsigned);
        if (most + 1).is_power_of_two() {
            self.binary_with(BinaryOp::And, value, most.into())
        } else {
            self.binary_with(BinaryOp::URem, value, i128::from(most) + 1)
        }
    }

    /// Any constant.
    pub(super) fn constant(&mut self, ty: Type) -> Value {
        self.drawn_constant(ty, |this, ty| this.numbers.draw(&this.random, &this.module, ty))
    }

    /// A constant with scalars from `draw`. Vectors are often splats, and sometimes have poison lanes.
    pub(super) fn drawn_constant(&mut self, ty: Type, draw: impl Fn(&Self, Type) -> u128) -> Value {
        let is_vector = self.lane_count(ty).is_some();
        let splat = (is_vector && self.random.chance(65)).then(|| draw(self, self.module.types.scalar(ty)));
        let has_holes = is_vector && self.has(Feature::Poison) && self.random.chance(6);
        let mut drawn = Vec::new();
        let value = numbers::assemble(&self.module, ty, &mut |ty| {
            if has_holes && self.random.chance(30) {
                return Scalar::poison(width_of(&self.module, ty), Origin::UNWRITTEN);
            }
            let bits = splat.unwrap_or_else(|| draw(self, ty));
            drawn.push((ty, bits));
            numbers::scalar(&self.module, ty, bits)
        });
        drawn.into_iter().take(3).for_each(|(ty, bits)| self.numbers.remember(&self.module, ty, bits));
        numbers::constant(&mut self.module, ty, &value).into()
    }

    /// Rarely, and if the features allow it, `poison` or `undef`.
    pub(super) fn hole(&mut self, ty: Type) -> Option<Value> {
        if self.has(Feature::Undef) && self.random.chance(12) {
            return Some(self.module.constants.intern(ty, llvet_ir::ConstantKind::Undef).into());
        }
        (self.has(Feature::Poison) && self.random.chance(3)).then(|| self.module.poison(ty).into())
    }

    /// Values of `types` to hand out of the scope that began at `mark`. Its other unused values are mixed into the first
    /// of them, or added to the checksum on the spot.
    pub(super) fn outgoing(&mut self, mark: Mark, types: &[Type]) -> Vec<Value> {
        let mut unused = self.unused(mark);
        let mut values = Vec::new();
        for &ty in types {
            let value = match unused.iter().rposition(|&value| self.type_of(value) == ty) {
                Some(position) => unused.remove(position),
                None => match unused.pop() {
                    Some(value) => self.convert(value, ty, self.some_sign()),
                    None => self.hole(ty).unwrap_or_else(|| self.operand_or_constant(ty, 50)),
                },
            };
            self.frame.mark_used(value);
            values.push(value);
        }
        // A call would keep a loop from being vectorised, and an arm from being speculated.
        let mixing = if self.style.depth > 0 { 90 } else { 35 };
        for value in unused {
            match values.first_mut() {
                Some(first) if self.random.chance(mixing) => *first = self.mix(*first, value),
                _ => self.observe(value),
            }
        }
        values
    }

    /// A value of the type of `sum` that depends on both.
    pub(super) fn mix(&mut self, sum: Value, value: Value) -> Value {
        let ty = self.type_of(sum);
        if self.module.types.is_aggregate(ty) {
            return self.insert_member(sum, value);
        }
        let value = self.convert(value, ty, self.some_sign());
        let op = if self.is_float(ty) {
            BinaryOp::FAdd
        } else {
            self.random.pick(&[BinaryOp::Xor, BinaryOp::Add, BinaryOp::Sub])
        };
        self.binary(op, sum, value)
    }
}
