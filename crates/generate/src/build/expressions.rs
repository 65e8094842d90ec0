//! Writes out patterns, binding their variables and constants, and changing them a little on the way.

use llvet_ir::{BinaryOp, Type, Value};

use super::conversions::Sign;
use super::{Builder, Statement};
use crate::Feature;
use crate::numbers::{self, format_of, ones, width_of};
use crate::pattern::{self, Pattern, Sort, variable_sort};

/// What the names in a pattern stand for.
#[derive(Clone)]
pub struct Bindings {
    pub integer: Type,
    pub narrow: Type,
    pub wide: Type,
    pub boolean: Type,
    pub float: Type,
    pub other_float: Type,
    pub variables: Vec<(&'static str, Value)>,
    pub constants: Vec<(&'static str, Type, Value)>,
    /// Repeated parts are mostly written once.
    pub parts: Vec<(Pattern, Value)>,
}

impl Bindings {
    pub fn type_of_sort(&self, sort: Sort) -> Type {
        match sort {
            Sort::Integer => self.integer,
            Sort::Boolean => self.boolean,
            Sort::Float => self.float,
        }
    }

    pub fn type_of_variable(&self, name: &str) -> Option<Type> {
        variable_sort(name).map(|sort| if matches!(name, "m" | "n") { self.narrow } else { self.type_of_sort(sort) })
    }

    fn type_named(&self, name: &str) -> Option<Type> {
        let types = [self.integer, self.narrow, self.wide, self.boolean, self.float, self.other_float];
        ["T", "N", "X", "B", "F", "G"].iter().position(|&letter| letter == name).map(|position| types[position])
    }

    /// Whether `pattern` takes its type from its neighbours.
    fn is_constant(&self, pattern: &Pattern) -> bool {
        pattern.all(&|part| variable_sort(part.head).is_none() && self.type_named(part.head).is_none())
    }
}

impl Builder {
    pub(super) fn expression_statement(&mut self) {
        let floats = if self.style.palette.has_floats { 8 } else { 0 };
        let sort = self.random.weighted(&[(6, Sort::Integer), (3, Sort::Boolean), (floats, Sort::Float)]);
        let odds = if self.style.theme == Statement::Vector { 85 } else { 4 * u32::from(self.has(Feature::Vectors)) };
        let mut integer = self.some_integer();
        if self.random.chance(odds) {
            integer = self.module.types.vector(integer, self.style.palette.lanes);
        }
        let mut value = self.expression(sort, integer, self.depth_of_pattern());
        if self.has(Feature::Poison) && self.random.chance(6) {
            value = self.emit(llvet_ir::InstKind::Freeze { value }, self.type_of(value));
        }
        self.publish(value);
        if self.has(Feature::Facts) && self.random.chance(6) {
            let condition = self.condition();
            self.intrinsic("assume", &[], Type::VOID, &[condition]);
        }
    }

    pub(super) fn depth_of_pattern(&self) -> u32 {
        if self.style.depth > 1 { self.random.pick(&[0, 0, 1]) } else { self.random.pick(&[0, 1, 1, 1, 2]) }
    }

    /// A new `i1`, or now and then one in scope.
    pub(super) fn condition(&mut self) -> Value {
        match self.find(|ty| ty == Type::I1).filter(|_| self.random.chance(30)) {
            Some(known) => known,
            None => {
                let value = self.expression(Sort::Boolean, self.some_integer(), 0);
                self.convert(value, Type::I1, Sign::Unsigned)
            }
        }
    }

    /// A new expression whose type `T` is `integer`.
    pub(super) fn expression(&mut self, sort: Sort, integer: Type, depth: u32) -> Value {
        let (pattern, mut bindings) = (self.pattern(sort, depth), self.bindings(integer));
        let value = self.instantiate(&pattern, bindings.type_of_sort(sort), &mut bindings);
        for (_, part) in bindings.parts.into_iter().filter(|part| part.1 != value && part.1.as_inst().is_some()) {
            match self.random.below(100) {
                0..=24 => self.publish(part),
                // A second use changes which rules apply, and keeps a flag alive.
                25..=27 if self.frame.loop_start.is_none() => self.ignore(part),
                _ => {}
            }
        }
        value
    }

    pub(super) fn pattern(&self, sort: Sort, depth: u32) -> Pattern {
        let idioms = if self.style.depth > 1 { self.style.idioms / 3 } else { self.style.idioms };
        let has_floats = self.style.palette.has_floats || sort == Sort::Float;
        let allowed = |head: &str| self.allows(head) && (has_floats || !matches!(head, "x" | "y" | "z" | "F" | "G"));
        Pattern::compose(&self.random, sort, depth, idioms, &allowed)
    }

    /// Types with the shape of `integer`, and nothing else bound.
    pub(super) fn bindings(&mut self, integer: Type) -> Bindings {
        let (float, other) = (self.style.palette.float, self.float_type());
        let other = if other != float {
            other
        } else if float == Type::DOUBLE {
            Type::FLOAT
        } else {
            Type::DOUBLE
        };
        let [boolean, float, other_float] =
            [Type::I1, float, other].map(|it| self.module.types.with_shape_of(integer, it));
        let (narrow, wide) = (self.narrower(integer), self.wider(integer));
        let (variables, constants, parts) = Default::default();
        Bindings { integer, narrow, wide, boolean, float, other_float, variables, constants, parts }
    }

    /// Writes `pattern`. If it is constant, it gets the type `hint`.
    pub(super) fn instantiate(&mut self, pattern: &Pattern, hint: Type, bindings: &mut Bindings) -> Value {
        if pattern.operands.is_empty() {
            return self.leaf(pattern.head, hint, bindings);
        }
        let earlier = bindings.parts.iter().find(|part| part.0 == *pattern && part.1.as_inst().is_some());
        if let Some(part) = earlier.filter(|_| self.random.chance(92)) {
            return part.1;
        }
        let sibling = Some(pattern.head).filter(|_| self.mutates()).map(|head| pattern::sibling(&self.random, head));
        let head = sibling.filter(|head| self.allows(head)).unwrap_or(pattern.head);
        let target = bindings.type_named(pattern.operands[0].head);
        let mut operands = &pattern.operands[usize::from(target.is_some())..];
        let mut condition = None;
        if head == "select" {
            let value = self.instantiate(&operands[0], bindings.boolean, bindings);
            (condition, operands) = (Some(self.convert(value, bindings.boolean, Sign::Unsigned)), &operands[1..]);
        }
        let hint = if target.is_some() { bindings.integer } else { hint };
        let mut values = self.operands_of(head, operands, hint, bindings);
        let commutes = BinaryOp::from_keyword(head).is_some_and(|op| {
            matches!(op, BinaryOp::Add | BinaryOp::Mul | BinaryOp::And | BinaryOp::Or | BinaryOp::Xor)
        });
        if values.len() == 2
            && head != "ldexp"
            && (self.mutates() || commutes && values[1].as_constant().is_none() && self.random.chance(30))
        {
            values.swap(0, 1);
        }
        let first_new = self.frame.function.insts.len();
        let mut value = match condition {
            Some(condition) => self.select(condition, values[0], values[1]),
            // Leaving an operation out makes lanes that differ by an identity.
            None if target.is_none()
                && values[0].as_constant().is_none()
                && self.style.theme == Statement::Lanes
                && self.mutates() =>
            {
                values[0]
            }
            None => self.apply(head, &values, target, bindings),
        };
        if value.as_inst().is_some_and(|inst| inst.as_u32() as usize >= first_new) {
            value = self.dare(value, pattern.flags);
        }
        bindings.parts.push((pattern.clone(), value));
        value
    }

    /// Writes the operands of `head`, all at one type: that of the first that is not constant, if it suits.
    fn operands_of(&mut self, head: &str, operands: &[Pattern], hint: Type, bindings: &mut Bindings) -> Vec<Value> {
        let mut values = Vec::new();
        for operand in operands {
            values.push((!bindings.is_constant(operand)).then(|| self.instantiate(operand, hint, bindings)));
        }
        let natural = values.iter().flatten().next().map_or(hint, |&value| self.type_of(value));
        let ty = self.operand_type(head, natural, bindings);
        let mut converted = Vec::new();
        for (position, (operand, value)) in operands.iter().zip(values).enumerate() {
            let ty = if (head, position) == ("ldexp", 1) { self.with_width(ty, 32) } else { ty };
            let value = value.unwrap_or_else(|| self.instantiate(operand, ty, bindings));
            converted.push(self.convert(value, ty, self.some_sign()));
        }
        converted
    }

    fn mutates(&self) -> bool {
        self.random.chance(self.style.mutation)
    }

    fn leaf(&mut self, name: &'static str, hint: Type, bindings: &mut Bindings) -> Value {
        if let Some(ty) = bindings.type_of_variable(name) {
            let name = if matches!(name, "a" | "b" | "c") && self.mutates() {
                self.random.pick(&["a", "b", "c"])
            } else {
                name
            };
            return self.variable(name, ty, bindings);
        }
        let bound = bindings.constants.iter().find(|constant| (constant.0, constant.1) == (name, hint));
        let value = bound.map(|constant| constant.2).unwrap_or_else(|| self.named_constant(name, hint));
        bindings.constants.push((name, hint, value));
        if !self.mutates() {
            return value;
        }
        if self.is_float(hint) || self.random.chance(40) {
            return self.constant(hint);
        }
        let neighbour = self.binary_with(BinaryOp::Add, value, self.random.pick(&[1, -1]));
        self.folded(neighbour)
    }

    pub(super) fn variable(&mut self, name: &'static str, ty: Type, bindings: &mut Bindings) -> Value {
        if let Some(variable) = bindings.variables.iter().find(|variable| variable.0 == name) {
            return variable.1;
        }
        let taken: Vec<_> = bindings.variables.iter().map(|variable| variable.1).collect();
        let value = if matches!(name, "s" | "t") { self.shift_amount(ty) } else { self.operand_besides(ty, &taken) };
        bindings.variables.push((name, value));
        value
    }

    fn named_constant(&mut self, name: &str, ty: Type) -> Value {
        let width = width_of(&self.module, ty);
        let below_width = |this: &Self| {
            this.random.pick(&[1, width - 1, width / 2, this.random.below(width), this.random.below(width)]) % width
        };
        let number = name.parse::<i128>().ok();
        let bits = match (format_of(&self.module, ty), name) {
            (Some(format), "inf") => format.infinity() | self.random.pick(&[0, 0, format.sign()]),
            (Some(format), _) if number.is_some() => numbers::float(format, name.parse().unwrap_or_default()),
            (None, "K" | "L") => return self.drawn_constant(ty, |this, _| below_width(this).into()),
            (None, "P" | "Q") => return self.drawn_constant(ty, |this, _| 1 << below_width(this)),
            (None, "M") => return self.drawn_constant(ty, |this, _| ones(below_width(this).max(1))),
            (None, "W") => width.into(),
            (None, "MIN") => 1 << (width - 1),
            (None, "MAX") => ones(width) >> 1,
            _ => match number {
                Some(number) => number as u128,
                None => return self.constant(ty),
            },
        };
        self.drawn_constant(ty, |_, _| bits)
    }
}
