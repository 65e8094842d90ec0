//! Conditionals, switches, early returns, and tangles of blocks that need not be reducible.

use llvet_ir::{BinaryOp, Block, Constant, InstKind, IntPredicate, Type, Value};

use super::Builder;
use crate::numbers::{ones, width_of};
use crate::pattern::Sort;

/// A block that several paths meet in, and the values that each brings.
pub struct Join {
    pub block: Block,
    types: Vec<Type>,
    edges: Vec<(Block, Vec<Value>)>,
}

impl Builder {
    pub(super) fn branch_statement(&mut self) {
        match self.random.below(16) {
            0..=7 => self.conditional(),
            8..=11 => self.switch(),
            12..=14 => self.early_exit(),
            _ => self.tangle(),
        }
    }

    pub(super) fn join(&mut self, types: Vec<Type>) -> Join {
        Join { block: self.new_block(), types, edges: Vec::new() }
    }

    fn some_join(&mut self) -> Join {
        let types = (0..self.random.pick(&[1, 1, 1, 2, 2, 3])).map(|_| self.some_type()).collect();
        self.join(types)
    }

    /// Notes an edge from the current block, whose terminator is still to come.
    pub(super) fn arrive(&mut self, join: &mut Join, values: Vec<Value>) {
        join.edges.push((self.frame.block, values));
    }

    /// [`Self::arrive`] with values that are at hand.
    pub(super) fn arrive_directly(&mut self, join: &mut Join) {
        let values = self.outgoing(self.mark(), &join.types);
        self.arrive(join, values);
    }

    /// Goes on in the block of `join`, with its phis in scope.
    pub(super) fn meet(&mut self, join: Join) {
        self.enter(join.block);
        let phis: Vec<_> = join.types.iter().map(|&ty| self.phi(ty)).collect();
        join.edges.iter().for_each(|(block, values)| self.feed(&phis, values, *block));
        phis.into_iter().for_each(|phi| self.publish(phi));
    }

    /// Writes up to `most` statements in `block`, and leaves for `join`.
    fn arm(&mut self, block: Block, join: &mut Join, most: u32) {
        self.enter(block);
        let mark = self.mark();
        self.some_statements(most);
        let values = self.outgoing(mark, &join.types);
        self.leave(mark);
        self.arrive(join, values);
        self.jump(join.block);
    }

    /// A condition whose operands the arms are likely to use, so that it tells the compiler something.
    fn guard(&mut self) -> Value {
        let condition = self.condition();
        self.publish(condition);
        self.frame.mark_used(condition);
        condition
    }

    pub(super) fn conditional(&mut self) {
        let (condition, mut join) = (self.guard(), self.some_join());
        let then = self.new_block();
        let otherwise = if self.random.chance(55) { Some(self.new_block()) } else { None };
        if otherwise.is_none() {
            self.arrive_directly(&mut join);
        }
        let mut targets = [then, otherwise.unwrap_or(join.block)];
        self.random.shuffle(&mut targets);
        self.branch(condition, targets[0], targets[1]);
        self.arm(then, &mut join, 2);
        otherwise.into_iter().for_each(|block| self.arm(block, &mut join, 2));
        self.meet(join);
    }

    fn switch(&mut self) {
        let ty = self.some_integer();
        let value = match self.random.below(4) {
            0 => self.expression(Sort::Integer, ty, 0),
            1 if width_of(&self.module, ty) > 3 => self.bounded(ty, self.random.pick(&[2, 3, 7])),
            _ => self.operand(ty),
        };
        let value = self.convert(value, ty, self.some_sign());
        let (numbers, mut join) = (self.case_numbers(ty), self.some_join());
        let is_table = self.random.chance(50);
        let arms: Vec<_> = (0..self.random.between(2, numbers.len() as u32 + 1)).map(|_| self.new_block()).collect();
        let target = |index: usize| arms.get(index + 1).copied().unwrap_or_else(|| self.random.pick(&arms));
        let cases = numbers.into_iter().enumerate().map(|(index, number)| (number, target(index))).collect();
        self.emit(InstKind::Switch { value, default: arms[0], cases }, Type::VOID);
        let (first, step) =
            (self.numbers.draw(&self.random, &self.module, ty), self.random.pick(&[1, 2, 3, u128::MAX, 100]));
        let is_linear = self.random.chance(30);
        for (&block, index) in arms.iter().zip(0u128..) {
            if index == 0 && self.random.chance(12) {
                self.enter(block);
                self.emit(InstKind::Unreachable, Type::VOID);
            } else if is_table {
                self.enter(block);
                let entry = |&ty: &Type| match self.hole(ty) {
                    Some(hole) => hole,
                    None if is_linear && self.module.types.int_width(ty).is_some() => {
                        self.number(ty, first.wrapping_add(step.wrapping_mul(index)) as i128)
                    }
                    None => self.constant(ty),
                };
                let values = join.types.iter().map(entry).collect();
                self.arrive(&mut join, values);
                self.jump(join.block);
            } else {
                self.arm(block, &mut join, 1);
            }
        }
        self.meet(join);
    }

    /// Distinct constants, mostly evenly spaced.
    fn case_numbers(&mut self, ty: Type) -> Vec<Constant> {
        let draw = |this: &Self| this.numbers.draw(&this.random, &this.module, ty);
        let (mut next, spacing) =
            (self.random.pick(&[0, 0, 1, draw(self)]), self.random.pick(&[0, 1, 1, 1, 1, 2, 4, 3]));
        let mut numbers = Vec::new();
        for _ in 0..self.random.between(1, 7) {
            let bits = if self.random.chance(10) { draw(self) } else { next } & ones(width_of(&self.module, ty));
            self.numbers.remember(&self.module, ty, bits);
            let number = self.module.int(ty, bits as i128);
            if !numbers.contains(&number) {
                numbers.push(number);
            }
            next = next.wrapping_add(if spacing == 0 {
                next.max(1)
            } else {
                spacing * self.random.pick(&[1, 1, 1, 1, 2])
            });
        }
        numbers
    }

    /// Returns, or now and then claims that it cannot happen, if a condition holds.
    fn early_exit(&mut self) {
        let (condition, exit, rest) = (self.guard(), self.new_block(), self.new_block());
        if self.random.chance(50) {
            self.branch(condition, exit, rest)
        } else {
            self.branch(condition, rest, exit)
        }
        self.enter(exit);
        if self.random.chance(12) {
            self.emit(InstKind::Unreachable, Type::VOID);
        } else {
            let mark = self.mark();
            self.some_statements(1);
            let ty = self.frame.result.unwrap_or_else(|| self.some_type());
            let value = self.outgoing(mark, &[ty])[0];
            self.leave(mark);
            self.ret(Some(value));
        }
        self.enter(rest);
        self.statement();
    }

    /// Blocks that jump to each other at random, passing on some values and a count of the jumps left.
    fn tangle(&mut self) {
        let types = vec![self.some_integer(), self.some_type(), Type::I8];
        let blocks: Vec<_> = (0..self.random.between(2, 4)).map(|_| self.new_block()).collect();
        let mut exit = self.join(types[..2].to_vec());
        let mut values = self.outgoing(self.mark(), &types[..2]);
        values.push(self.number(Type::I8, self.random.between(1, 6).into()));
        let (mut edges, mut phis) = (Vec::new(), Vec::new());
        let mut fork = |this: &mut Self, condition, values: Vec<Value>| {
            let first = this.random.below(blocks.len() as u32) as usize;
            let second = (first + this.random.between(1, blocks.len() as u32 - 1) as usize) % blocks.len();
            edges.extend([first, second].map(|target| (target, this.frame.block, values.clone())));
            this.branch(condition, blocks[first], blocks[second]);
        };
        let condition = self.condition();
        fork(self, condition, values);
        for &block in &blocks {
            self.enter(block);
            let (mark, own): (_, Vec<_>) = (self.mark(), types.iter().map(|&ty| self.phi(ty)).collect());
            own[..2].iter().for_each(|&phi| self.publish(phi));
            self.some_statements(1);
            let condition = self.condition();
            self.frame.mark_used(condition);
            let mut values = self.outgoing(mark, &types[..2]);
            self.leave(mark);
            let (left, next) = (self.binary_with(BinaryOp::Add, own[2], -1), self.new_block());
            let is_last = self.compare_with(IntPredicate::Eq, left, 0);
            self.arrive(&mut exit, values.clone());
            self.branch(is_last, exit.block, next);
            self.enter(next);
            values.push(left);
            fork(self, condition, values);
            phis.push(own);
        }
        for (index, own) in phis.iter().enumerate() {
            let arriving: Vec<_> = edges.iter().filter(|edge| edge.0 == index).collect();
            arriving.iter().for_each(|(_, from, values)| self.feed(own, values, *from));
            // A phi needs an entry, so a block that nothing jumps to has none.
            for (phi, ty) in own.iter().zip(&types).filter(|_| arriving.is_empty()) {
                let value = self.module.zero(*ty).into();
                self.kind_mut(*phi).into_iter().for_each(|kind| *kind = InstKind::Freeze { value });
            }
        }
        self.meet(exit);
    }
}
