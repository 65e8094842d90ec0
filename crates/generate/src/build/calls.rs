//! Helpers and their calls: long argument lists, `byval`, recursion and `musttail`.

use llvet_ir::{Align, Attribute, AttributeKind, BinaryOp, Call, Convention, IntPredicate, Linkage, TailKind, Type};

use super::Builder;
use super::pointers::{HELPER_ROOM, Use};
use super::scope::Mark;
use crate::unit::Wish;

/// The deepest that a helper calls itself.
const MOST_RECURSION: u32 = 3;

impl Builder {
    pub(super) fn call_statement(&mut self) {
        let choice = self.random.below(10);
        let (callee, is_recursive) = match choice {
            0 | 1 => (self.recursive_helper(), true),
            2 | 3 => (self.forwarding_helper(), false),
            _ => (self.plain_helper(), false),
        };
        for _ in 0..self.random.pick(&[1, 1, 2]) {
            let mut call = self.call_to(callee, 30);
            if is_recursive {
                call.args[0] = match self.random.below(2) {
                    0 => self.bounded(Type::I32, MOST_RECURSION),
                    _ => self.number(Type::I32, self.random.between(1, MOST_RECURSION).into()),
                };
            }
            if call.args.iter().all(|&argument| self.type_of(argument) != Type::PTR) && self.random.chance(40) {
                call.tail = Some(TailKind::Tail);
            }
            let value = self.emit_call(call);
            self.publish(value);
        }
    }

    /// A call of the unit's routine at `index`, with `constants` percent of constant arguments.
    fn call_to(&mut self, index: usize, constants: u32) -> Call {
        let routine = &self.unit.routines[index];
        let (f, callee) = (&routine.function, self.module.address_of(routine.global).into());
        let types: Vec<_> = f.params.iter().map(|param| param.ty).collect();
        let call =
            Call { convention: f.convention, attributes: f.attributes.clone(), ..Call::new(f.ty, callee, Vec::new()) };
        let argument = |ty| match ty {
            Type::PTR => self.address(HELPER_ROOM, Use::Write).value,
            _ => self.operand_or_constant(ty, constants),
        };
        let args = types.into_iter().map(argument).collect();
        Call {
            args,
            attributes: llvet_ir::AttributeList { function: Default::default(), ..call.attributes.clone() },
            ..call
        }
    }

    /// Adds the helper that `write` writes to the unit, and gives its position there.
    fn helper(&mut self, convention: Convention, write: impl FnOnce(&mut Self)) -> usize {
        let mut routine = self.routine("helper", |this| {
            (this.frame.is_helper, this.frame.function.convention) = (true, convention);
            write(this);
        });
        self.module[routine.global].linkage =
            self.random.pick(&[Linkage::Internal, Linkage::Internal, Linkage::External]);
        if self.random.chance(55) {
            routine.function.attributes.function =
                self.module.attribute_set([Attribute::Flag(AttributeKind::NoInline)]);
        }
        self.unit.routines.push(routine);
        self.unit.routines.len() - 1
    }

    fn some_convention(&self) -> Convention {
        let tail = 2 * u32::from(self.has(crate::Feature::TailConvention));
        self.random.weighted(&[(2, Convention::C), (1, Convention::FAST), (tail, Convention::TAIL)])
    }

    /// Adds parameters of `types`, and a value that depends on them all.
    fn take_all(&mut self, types: &[Type]) {
        let params = self.frame.add_params(types);
        if let Some(sum) = params.into_iter().reduce(|sum, param| self.mix(sum, param)) {
            self.publish(sum);
        }
    }

    fn plain_helper(&mut self) -> usize {
        let convention = self.some_convention();
        self.helper(convention, |this| {
            if this.random.chance(25) {
                let types: Vec<_> = (0..this.random.between(7, 14)).map(|_| this.some_type()).collect();
                this.take_all(&types);
            }
            (0..this.random.between(1, 2)).for_each(|_| this.statement());
            if this.has(crate::Feature::Memory) && this.random.chance(50) {
                this.memory_statement();
            }
            this.conclude();
            for position in 0..this.frame.wishes.len() {
                if this.frame.function.params[position].ty == Type::PTR
                    && convention != Convention::TAIL
                    && this.random.chance(25)
                {
                    let block = this.module.types.array(Type::I8, HELPER_ROOM.into());
                    let set = this
                        .module
                        .attribute_set([Attribute::Typed(AttributeKind::ByVal, block), Attribute::Align(Align::ONE)]);
                    this.frame.function.attributes.set_param(position, set);
                }
            }
        })
    }

    /// A helper whose first parameter counts the calls left.
    fn recursive_helper(&mut self) -> usize {
        self.helper(self.some_convention(), |this| {
            let left = this.frame.add_param(Type::I32, Wish::Anything);
            let (result, count) = (this.some_type(), this.random.between(1, 4));
            let types: Vec<_> =
                (0..count).map(|_| if this.random.chance(70) { result } else { this.some_type() }).collect();
            this.frame.add_params(&types);
            (this.frame.is_open, this.frame.result) = (false, Some(result));
            let (base, step) = (this.new_block(), this.new_block());
            let is_base = this.compare_with(IntPredicate::Eq, left, 0);
            this.branch(is_base, base, step);
            this.enter(base);
            this.some_statements(1);
            this.conclude();
            this.enter(step);
            this.some_statements(1);
            let mut args = vec![this.binary_with(BinaryOp::Sub, left, 1)];
            args.extend(this.outgoing(Mark::START, &types));
            let (ty, callee) =
                (this.frame.signature(&mut this.module), this.module.address_of(this.frame.global).into());
            let mut value =
                this.emit_call(Call { convention: this.frame.function.convention, ..Call::new(ty, callee, args) });
            if this.random.chance(60) {
                let other = this.operand_or_constant(result, 30);
                value = this.mix(value, other);
            }
            this.leave(Mark::START);
            this.ret(Some(value));
        })
    }

    /// A helper that ends in a `musttail` call of another. Their types are those that every back end passes directly.
    fn forwarding_helper(&mut self) -> usize {
        let convention = self.some_convention();
        let floats = u32::from(self.style.palette.has_floats);
        let simple = |this: &Self| {
            this.random.weighted(&[(3, Type::I64), (2, Type::I32), (1, Type::I8), (2 * floats, Type::DOUBLE)])
        };
        let list = |this: &Self| (0..this.random.between(1, 10)).map(|_| simple(this)).collect::<Vec<_>>();
        let (result, inner) = (simple(self), list(self));
        // Only `tailcc` lets the prototypes differ.
        let outer = if convention == Convention::TAIL { list(self) } else { inner.clone() };
        let target = self.helper(convention, |this| {
            (this.frame.is_open, this.frame.result) = (false, Some(result));
            this.take_all(&inner);
            this.conclude();
        });
        self.helper(convention, |this| {
            this.frame.is_open = false;
            this.frame.add_params(&outer);
            this.write(super::Statement::Expression);
            let mut call = Call { tail: Some(TailKind::MustTail), ..this.call_to(target, 15) };
            if let Some(&value) = this.unused(Mark::START).last().filter(|value| !call.args.contains(value)) {
                let position = this.random.below(inner.len() as u32) as usize;
                call.args[position] = this.convert(value, inner[position], this.some_sign());
            }
            let value = this.emit_call(call);
            this.ret(Some(value));
        })
    }
}
