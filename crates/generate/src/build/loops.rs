//! Loops, with the inductions, reductions and recurrences that SCEV and the vectoriser know, and several exits.
//!
//! A loop with a counter is bounded by its shape. Any other may wrap or run for ever: trials drop those inputs.

use llvet_ir::{BinaryOp, Flags, IntPredicate, Type, Value};

use super::Builder;
use super::branches::Join;
use super::conversions::Sign;
use super::scope::Mark;
use crate::Feature;
use crate::pattern::Sort;

/// How a phi gets its next value.
#[derive(Clone, Copy)]
enum Update {
    /// By an operator and an invariant operand.
    Step(BinaryOp, Value),
    /// By accumulating a value of the body.
    Reduce,
    /// By taking a value when a condition holds.
    Remember,
    /// By taking any value of the body, or another phi.
    Follow,
}

struct Carried {
    start: Value,
    update: Update,
}

/// The test of the first phi that ends a loop.
struct Control {
    /// The loop goes on while this holds against `bound`.
    predicate: IntPredicate,
    bound: Value,
    /// If the phi counts from zero or down to it, its greatest value in the body.
    most: Option<u32>,
    place: Place,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    /// The phi is tested before the body.
    Top,
    /// Its next value is tested after the body.
    Bottom,
}

impl Builder {
    pub(super) fn loop_statement(&mut self) {
        let uses_arrays = self.has(Feature::Memory) && self.random.chance(60);
        let (control, first) = if uses_arrays || self.random.chance(35) { self.counted() } else { self.free_running() };
        let mut carried = vec![first];
        (0..self.random.between(u32::from(!uses_arrays), 2)).for_each(|_| carried.push(self.carried()));
        let starts: Vec<_> = carried.iter().map(|it| it.start).collect();
        let types: Vec<_> = starts.iter().map(|&start| self.type_of(start)).collect();
        // The first phi is only sometimes used after the loop.
        let kept = usize::from(self.random.chance(if control.most.is_some() { 75 } else { 20 }));
        let (head, mut exit) = (self.new_block(), self.join(types[kept..].to_vec()));
        if self.random.chance(20) {
            let is_entered = self.compare(control.predicate, starts[0], control.bound);
            self.arrive(&mut exit, starts[kept..].to_vec());
            self.branch(is_entered, head, exit.block);
        } else {
            self.jump(head);
        }
        let before = self.frame.block;
        self.enter(head);
        let phis: Vec<_> = types.iter().map(|&ty| self.phi(ty)).collect();
        self.feed(&phis, &starts, before);
        if control.place == Place::Top {
            let body = self.new_block();
            self.test(&control, phis[0], body, &mut exit, &phis[kept..]);
            self.enter(body);
        }

        let mark = self.mark();
        let outer = (self.frame.counter, self.frame.loop_start);
        self.frame.counter = control.most.map(|most| (phis[0], most));
        self.frame.loop_start = Some(self.frame.values.len());
        for (&phi, carried) in phis.iter().zip(&carried) {
            // A reduction that the body reads cannot be vectorised.
            if matches!(carried.update, Update::Step(..) | Update::Follow) || self.random.chance(15) {
                self.publish(phi);
            }
        }
        self.frame.mark_used(phis[0]);
        self.loop_body(uses_arrays, &mut exit, &phis[kept..]);
        let next = self.next_values(&carried, &phis, mark);
        self.leave(mark);
        (self.frame.counter, self.frame.loop_start) = outer;

        self.feed(&phis, &next, self.frame.block);
        match control.place {
            Place::Top => self.jump(head),
            Place::Bottom => {
                let results: Vec<_> =
                    phis.iter().zip(&next).map(|(&phi, &next)| self.random.pick(&[next, next, next, phi])).collect();
                self.test(&control, next[0], head, &mut exit, &results[kept..]);
            }
        }
        self.meet(exit);
    }

    /// Goes to `onward` while `value` passes the loop's test, and otherwise leaves with `results`.
    fn test(&mut self, control: &Control, value: Value, onward: llvet_ir::Block, exit: &mut Join, results: &[Value]) {
        self.arrive(exit, results.to_vec());
        if control.predicate == IntPredicate::Ne && self.random.chance(70) {
            let is_done = self.compare(IntPredicate::Eq, value, control.bound);
            return self.branch(is_done, exit.block, onward);
        }
        let mut goes_on = self.compare(control.predicate, value, control.bound);
        if self.random.chance(8) {
            let (other, no) = (self.operand(Type::I1), self.number(Type::I1, 0));
            goes_on = self.select(goes_on, other, no);
        }
        self.branch(goes_on, onward, exit.block);
    }

    /// A counter that can index arrays.
    fn counted(&mut self) -> (Control, Carried) {
        let ty = self.random.pick(&[Type::I64, Type::I64, Type::I64, Type::I32, Type::I32, Type::I16, Type::I8]);
        let element = self.storable(self.style.palette.integer);
        let roomy = (crate::unit::ARGUMENT_ROOM / self.size_of(element)).saturating_sub(4).clamp(4, 40);
        let most = if self.style.depth > 1 { 4 } else { self.random.pick(&[4, 8, 12, roomy, roomy]) };
        let trips = if self.random.chance(35) {
            self.number(ty, self.random.pick(&[most, self.random.between(1, most)]).into())
        } else {
            let less = self.bounded(ty, most - 1);
            self.binary_with(BinaryOp::Add, less, 1)
        };
        let place = self.random.pick(&[Place::Top, Place::Bottom, Place::Bottom]);
        let (zero, is_rising) = (self.number(ty, 0), self.random.chance(80));
        let update = Update::Step(BinaryOp::Add, self.number(ty, if is_rising { 1 } else { -1 }));
        let (start, bound, most, predicate) = if is_rising {
            (
                zero,
                trips,
                most - 1,
                self.random.pick(&[IntPredicate::Ne, IntPredicate::Ne, IntPredicate::Ult, IntPredicate::Slt]),
            )
        } else {
            (trips, zero, most, self.random.pick(&[IntPredicate::Ne, IntPredicate::Ugt, IntPredicate::Sgt]))
        };
        (Control { predicate, bound, most: Some(most), place }, Carried { start, update })
    }

    /// An induction with any start, step and test, and a bound that it mostly reaches soon.
    fn free_running(&mut self) -> (Control, Carried) {
        use IntPredicate::{Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
        let ty = self.some_integer();
        let start = self.operand_or_constant(ty, 45);
        let place = self.random.pick(&[Place::Top, Place::Bottom, Place::Bottom]);
        if self.random.chance(15) {
            let op = self.random.pick(&[BinaryOp::LShr, BinaryOp::LShr, BinaryOp::Shl, BinaryOp::UDiv]);
            let update =
                Update::Step(op, self.number(ty, if op == BinaryOp::UDiv { 3 } else { self.random.pick(&[1, 1, 2]) }));
            let (predicate, bound) = self.random.pick(&[(Ne, 0), (Ne, 0), (Sgt, 0), (Ugt, 1)]);
            return (
                Control { predicate, bound: self.number(ty, bound), most: None, place },
                Carried { start, update },
            );
        }
        let size = self.random.pick(&[1, 1, 1, 2, 3, 4, 7, 16, -1, -1, -2, -3, -8]);
        let step = if self.random.chance(20) { self.operand_or_constant(ty, 40) } else { self.number(ty, size) };
        let predicate = self.random.pick(if size > 0 { &[Ne, Ult, Slt, Ule, Sle] } else { &[Ne, Ugt, Sgt, Uge, Sge] });
        let bound = if predicate != Ne && self.random.chance(40) {
            self.operand_or_constant(ty, 50)
        } else {
            let trips = if self.random.chance(50) {
                self.bounded(Type::I8, 15)
            } else {
                self.number(Type::I8, self.random.between(1, 20).into())
            };
            let trips = self.cast_number(trips, ty, Sign::Unsigned);
            let distance = self.binary(BinaryOp::Mul, trips, step);
            let distance = self.folded(distance);
            let end = self.binary(BinaryOp::Add, start, distance);
            self.folded(end)
        };
        (Control { predicate, bound, most: None, place }, Carried { start, update: Update::Step(BinaryOp::Add, step) })
    }

    fn carried(&mut self) -> Carried {
        let ty = if self.random.chance(90) { self.some_scalar() } else { Type::I1 };
        let update = match self.random.below(10) {
            0..=2 => {
                let ops = [BinaryOp::Add, BinaryOp::Add, BinaryOp::Add, BinaryOp::Sub, BinaryOp::Mul, BinaryOp::Xor];
                let op = if self.is_float(ty) { BinaryOp::FAdd } else { self.random.pick(&ops) };
                Update::Step(op, self.operand_or_constant(ty, 70))
            }
            3..=6 => Update::Reduce,
            7 => Update::Remember,
            _ => Update::Follow,
        };
        Carried { start: self.operand_or_constant(ty, 55), update }
    }

    fn loop_body(&mut self, uses_arrays: bool, exit: &mut Join, phis: &[Value]) {
        if uses_arrays {
            (0..self.random.between(1, 2)).for_each(|_| self.load_statement());
        }
        if let Some((counter, _)) = self.frame.counter.filter(|_| self.random.chance(40)) {
            let value = self.convert(counter, self.some_integer(), self.some_sign());
            self.publish(value);
        }
        if self.random.chance(25) {
            let (condition, rest) = (self.condition(), self.new_block());
            if self.random.chance(70) {
                self.arrive(exit, phis.to_vec())
            } else {
                self.arrive_directly(exit)
            }
            if self.random.chance(50) {
                self.branch(condition, exit.block, rest)
            } else {
                self.branch(condition, rest, exit.block)
            }
            self.enter(rest);
        }
        match self.random.below(10) {
            0 | 1 if self.has(Feature::Branches) && self.style.depth < 3 => self.conditional(),
            2..=4 => self.statement(),
            5..=8 => self.write(super::Statement::Expression),
            _ => {}
        }
        if uses_arrays && self.random.chance(65) {
            self.store_statement();
        }
    }

    /// The value of each phi in the next iteration. Whatever the body left unused goes into them.
    fn next_values(&mut self, carried: &[Carried], phis: &[Value], mark: Mark) -> Vec<Value> {
        let mut next = Vec::new();
        for (carried, &phi) in carried.iter().zip(phis) {
            let ty = self.type_of(phi);
            let value = match carried.update {
                Update::Step(op, step) => {
                    let value = self.binary(op, phi, step);
                    self.dare(value, Flags::NONE)
                }
                Update::Reduce => {
                    let term = self.term(mark, ty);
                    let bindings = self.bindings(if self.is_float(ty) { Type::I32 } else { ty });
                    let sum = self.apply(self.reducer(ty), &[phi, term], None, &bindings);
                    let sum = self.dare(sum, Flags::NONE);
                    if self.random.chance(20) { self.if_condition(sum, phi) } else { sum }
                }
                Update::Remember => {
                    let value = if self.random.chance(50) {
                        self.convert(phis[0], ty, self.some_sign())
                    } else {
                        self.operand_or_constant(ty, 50)
                    };
                    self.if_condition(value, phi)
                }
                Update::Follow if self.random.chance(40) => self.convert(self.random.pick(phis), ty, self.some_sign()),
                Update::Follow => self.term(mark, ty),
            };
            self.frame.mark_used(value);
            next.push(value);
        }
        for value in self.unused(mark) {
            match &mut next[1..] {
                [.., last] if self.random.chance(85) => *last = self.mix(*last, value),
                _ => self.observe(value),
            }
        }
        next
    }

    /// A value of type `ty` that varies with the iteration.
    fn term(&mut self, mark: Mark, ty: Type) -> Value {
        if !self.unused(mark).is_empty() {
            return self.outgoing(mark, &[ty])[0];
        }
        let value =
            self.expression(if self.is_float(ty) { Sort::Float } else { Sort::Integer }, self.some_integer(), 0);
        let value = self.convert(value, ty, self.some_sign());
        self.frame.mark_used(value);
        value
    }

    fn if_condition(&mut self, new: Value, old: Value) -> Value {
        let condition = self.condition();
        if self.random.chance(70) { self.select(condition, new, old) } else { self.select(condition, old, new) }
    }
}
