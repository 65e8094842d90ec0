//! Edges between operations, and the fuel that they take.
//!
//! Each head has one debt, which the first edge to reach it fixes. Only the other edges have to change the fuel.

use cranelift_codegen::ir::Block;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I32;
use llvet_fast::tier::{Computation, Edge, Input};
use rustc_hash::FxHashMap;

use super::builder::Int;
use super::condition::Condition;
use super::{Emitter, Path};
use crate::runtime::Status;

/// A way that is taken this many times more rarely than its branch is placed apart.
const RARE: u32 = 8;
/// A switch with more cases than this, which lie close together, jumps by a table.
const MOST_COMPARED: usize = 4;

impl Emitter<'_, '_> {
    /// Takes an edge, and gives the `pc` to go on with unless that ends the block.
    pub(super) fn take(&mut self, Edge { target, steps }: Edge) -> Option<u32> {
        if !self.plan.has(target) && steps > 0 {
            return self.hand_back();
        }
        let debt = self.debt + i64::from(steps);
        if steps <= 0 && self.heads.contains_key(&target) {
            self.establish_presumed(target, debt);
        }
        let head = self.heads.get_mut(&target).filter(|_| self.plan.has(target));
        let (block, kept) = head.map_or((None, debt), |head| (Some(head.block), *head.debt.get_or_insert(debt)));
        if steps > 0 || kept != debt {
            let fuel = self.out.plus(self.fuel(), kept - debt);
            if steps > 0 {
                self.guard(&Condition::compare(IntCC::SignedGreaterThan, fuel, Int::Known(kept as u64)));
            }
            self.set_fuel(fuel);
        }
        self.most_debt = self.most_debt.max(debt.abs());
        match block {
            Some(block) => self.out.jump(block, &[]),
            None if self.plan.has(target) => {
                self.debt = debt;
                return Some(target);
            }
            None => self.leave(Int::Known(Status::arrived(target, debt).0)),
        }
        None
    }

    /// Checks what a head presumes, on the way to it. Where that fails, its entry is refused too.
    fn establish_presumed(&mut self, head: u32, debt: i64) {
        let (before, outer) = (self.known.clone(), self.failure.take());
        self.facts = self.plan.after(self.pc);
        for (register, fact) in self.plan.before(head).all() {
            if self.facts.of(register).meet(fact) != fact {
                self.establish(register, fact);
            }
        }
        if let Some(failure) = std::mem::replace(&mut self.failure, outer) {
            self.out.within(failure, || self.leave(Int::Known(Status::arrived(head, debt).0)));
        }
        self.known = before;
    }

    pub(super) fn hand_back(&mut self) -> Option<u32> {
        self.guard_fails();
        None
    }

    /// A block that takes an edge. Whatever follows that is left for later.
    fn block_for(&mut self, edge: Edge) -> Block {
        let runs = |pc| if self.plan.has(pc) { Some(self.plan.site(pc).runs) } else { None };
        let is_rare = runs(edge.target).is_none_or(|taken| taken < self.plan.site(self.pc).runs / RARE);
        let block = if is_rare { self.out.cold_block() } else { self.out.new_block() };
        let (here, debt) = (self.out.block(), self.debt);
        self.out.switch_to(block);
        if let Some(pc) = self.take(edge) {
            self.paths.push(Path { block: self.out.block(), pc, known: self.known.clone(), debt: self.debt });
        }
        self.out.switch_to(here);
        self.debt = debt;
        block
    }

    pub(super) fn branch(&mut self, comparison: &Computation, edge: Edge) {
        let holds = self.holds(comparison);
        let (taken, other) = (self.block_for(edge), self.block_for(Edge { target: self.pc + 1, steps: 0 }));
        self.out.branch(&holds, taken, other);
    }

    pub(super) fn switch(&mut self, value: Input, cases: &[(u64, Edge)], default: Edge) {
        let ([bits], mut blocks) = (self.defined([value]), FxHashMap::default());
        let mut block_for = |edge: Edge| match self.plan.has(edge.target) {
            true => *blocks.entry(edge).or_insert_with(|| self.block_for(edge)),
            false => self.failure(),
        };
        let otherwise = block_for(default);
        let cases = cases.iter().map(|&(case, edge)| (case, block_for(edge))).filter(|&(_, block)| block != otherwise);
        let cases: Vec<_> = cases.collect();
        self.search(bits, &cases, otherwise);
    }

    fn search(&self, bits: Int, cases: &[(u64, Block)], otherwise: Block) {
        let out = self.out;
        if cases.len() <= MOST_COMPARED {
            for &(case, block) in cases {
                out.require(&Condition::compare(IntCC::NotEqual, bits, Int::Known(case)), || block);
            }
            return out.jump(otherwise, &[]);
        }
        let (lowest, span) = (cases[0].0, cases[cases.len() - 1].0 - cases[0].0);
        if span < 16 * cases.len() as u64 {
            let (index, mut table) = (out.sub(bits, Int::Known(lowest)), vec![otherwise; span as usize + 1]);
            cases.iter().for_each(|&(case, block)| table[(case - lowest) as usize] = block);
            out.require(&Condition::compare(IntCC::UnsignedLessThanOrEqual, index, Int::Known(span)), || otherwise);
            return out.jump_by_table(out.narrow(index, I32), &table, otherwise);
        }
        let ((low, high), upper) = (cases.split_at(cases.len() / 2), out.new_block());
        out.require(&Condition::compare(IntCC::UnsignedLessThan, bits, Int::Known(high[0].0)), || upper);
        self.search(bits, low, otherwise);
        out.switch_to(upper);
        self.search(bits, high, otherwise);
    }
}
