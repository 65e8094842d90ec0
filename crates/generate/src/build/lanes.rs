//! One pattern written several times over neighbouring data, which is what the SLP vectoriser looks for.

use llvet_ir::{Flags, Type, Value};

use super::Builder;
use super::expressions::Bindings;
use super::pointers::Use;
use crate::Feature;
use crate::pattern::{self, Pattern, Sort};

impl Builder {
    pub(super) fn lanes_statement(&mut self) {
        let count = self.random.pick(&[2, 2, 3, 4, 4, 4, 4, 5, 8]);
        let floats = if self.style.palette.has_floats { 6 } else { 0 };
        let sort = self.random.weighted(&[(7, Sort::Integer), (3, Sort::Boolean), (floats, Sort::Float)]);
        let idioms = std::mem::replace(&mut self.style.idioms, 15);
        let mutation = std::mem::replace(&mut self.style.mutation, self.random.pick(&[0, 8, 16, 30]));
        let pattern = self.pattern(sort, if count > 4 { 0 } else { self.random.below(2) });
        let mut lanes = vec![self.bindings(self.some_integer()); count as usize];
        self.bind_lanes(&pattern, &mut lanes);
        let (ty, shares_constants) = (lanes[0].type_of_sort(sort), self.random.chance(35));
        let (mut results, mut constants) = (Vec::new(), Vec::new());
        for mut bindings in lanes {
            bindings.constants = if shares_constants { constants } else { Vec::new() };
            let value = match self.random.any(&results).filter(|_| self.random.chance(6)) {
                Some(&repeated) => repeated,
                None => self.instantiate(&pattern, ty, &mut bindings),
            };
            results.push(self.convert(value, ty, self.some_sign()));
            constants = bindings.constants;
        }
        (self.style.idioms, self.style.mutation) = (idioms, mutation);
        if self.random.chance(25) {
            self.publish(self.random.pick(&results));
        }
        self.consume_lanes(&results, sort);
    }

    /// Gives each variable of `pattern` its value in every lane.
    fn bind_lanes(&mut self, pattern: &Pattern, lanes: &mut [Bindings]) {
        pattern.operands.iter().for_each(|operand| self.bind_lanes(operand, lanes));
        let (name, count) = (pattern.head, lanes.len() as u32);
        let is_new = lanes[0].variables.iter().all(|variable| variable.0 != name);
        let Some(ty) = lanes[0].type_of_variable(name).filter(|_| is_new) else { return };
        let mut values = Vec::new();
        match self.random.below(10) {
            _ if matches!(name, "s" | "t") => values.extend((0..2).map(|_| self.shift_amount(ty))),
            0..=4 if self.has(Feature::Memory) => {
                let stored = self.storable(ty);
                for (pointer, align) in self.row(stored, count, Use::Read) {
                    let value = self.load(stored, pointer, align);
                    values.push(self.convert(value, ty, self.some_sign()));
                }
            }
            5 | 6 if self.has(Feature::Vectors) => {
                let ty = self.module.types.vector(ty, count);
                let vector = self.operand(ty);
                values.extend((0..count).map(|lane| self.extract_lane(vector, lane)));
            }
            7 => values.push(self.operand(ty)),
            _ => (0..count).for_each(|_| {
                let value = self.operand_besides(ty, &values);
                values.push(value);
            }),
        }
        if self.random.chance(20) {
            self.random.shuffle(&mut values);
        }
        lanes.iter_mut().zip(values.into_iter().cycle()).for_each(|(lane, value)| lane.variables.push((name, value)));
    }

    /// Stores the lanes side by side, builds a vector of them, or reduces them.
    fn consume_lanes(&mut self, results: &[Value], sort: Sort) {
        let (ty, count) = (self.type_of(results[0]), results.len() as u32);
        match self.random.below(if sort == Sort::Boolean { 20 } else { 10 }) {
            0..=4 if self.has(Feature::Memory) => {
                let stored = if self.random.chance(20) && sort == Sort::Integer { self.narrower(ty) } else { ty };
                let (stored, sign) = (self.storable(stored), self.some_sign());
                for (&value, (pointer, align)) in results.iter().zip(self.row(stored, count, Use::Write)) {
                    let value = self.convert(value, stored, sign);
                    self.store(value, pointer, align);
                }
            }
            0..=6 if self.has(Feature::Vectors) => {
                let vector = self.gather(results, count);
                self.publish(vector);
            }
            _ => {
                let mut terms = results.to_vec();
                if self.random.chance(30) {
                    terms.push(self.operand_or_constant(ty, 30));
                }
                if self.random.chance(30) {
                    terms.push(self.random.pick(results));
                }
                let (operator, bindings) =
                    (self.reducer(ty), self.bindings(if sort == Sort::Integer { ty } else { Type::I32 }));
                let is_chain = self.random.chance(60);
                while terms.len() > 1 {
                    let place = if is_chain { 0 } else { self.random.below(terms.len() as u32 - 1) as usize };
                    let operator = if self.random.chance(8) { self.reducer(ty) } else { operator };
                    let pair = [terms[place], terms.remove(place + 1)];
                    let value = self.apply(operator, &pair, None, &bindings);
                    terms[place] = self.dare(value, Flags::NONE);
                }
                self.publish(terms[0]);
            }
        }
    }

    /// An operator that vectorisers can reduce values of `ty` with.
    pub(super) fn reducer(&self, ty: Type) -> &'static str {
        let (options, plain): (&[&'static str], _) = if self.is_float(ty) {
            (&["fadd", "fmul", "fminmax"], "fadd")
        } else if ty == Type::I1 {
            (&["logic", "logic", "bit"], "or")
        } else {
            (&["add", "add", "arith", "bit", "minmax"], "add")
        };
        let option = self.random.pick(options);
        Some(pattern::member(&self.random, option).unwrap_or(option)).filter(|it| self.allows(it)).unwrap_or(plain)
    }
}
