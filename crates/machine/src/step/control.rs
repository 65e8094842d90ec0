//! Branches, and the phis on their edges.

use llvet_ir::{Block, Constant, InstKind};
use llvet_memory::{BLOCK_SCOPE, Point};
use llvet_semantics::{Rule, Stop, apply_fast_math};
use smallvec::SmallVec;

use crate::program::Operand;
use crate::state::{Engine, Event, Flow, Machine};

impl<E: Engine> Machine<'_, E> {
    /// Takes the edge from the running instruction's block to `target`.
    pub fn jump(&mut self, target: Block) -> Result<Flow, Stop> {
        let frame = *self.thread.top();
        let (function, outline) = (self.program.function(frame.routine), self.program.outline(frame.routine));
        let (source, start) = (outline.block_of[frame.position as usize], outline.block_start[target]);
        let is_watched = outline.annotations.rare.watches_entry_to(target);
        if outline.annotations.has_block_scopes {
            self.declare_alias_scope(BLOCK_SCOPE);
        }
        if is_watched {
            self.enter_watched_block(source, target);
        }
        // All phis read before any writes.
        let mut values = SmallVec::<[_; 4]>::new();
        for (position, phi) in (start..).zip(function.phis(target)) {
            let InstKind::Phi { incoming } = &function[phi].kind else { continue };
            let &(operand, _) = incoming.iter().find(|&&(_, block)| block == source).expect("a phi covers every edge");
            let value = self.on_behalf_of(Point { position, ..frame.point() }, |machine| {
                let (module, mut value) = (machine.module, machine.operand(operand)?);
                apply_fast_math(machine, module, function[phi].flags, function[phi].ty, &mut value).map(|()| value)
            })?;
            values.push((phi, value));
        }
        values.into_iter().for_each(|(phi, value)| E::set(self, phi.into(), value));

        self.steps.base += frame.reached() - i64::from(start);
        let pc = E::pc_of(self, target);
        let top = self.thread.top_mut();
        (top.position, top.pc) = (start, pc);
        Ok(if start <= frame.position { self.moved_or_paused() } else { Flow::Moved })
    }

    /// Follows a backward jump or a call: a run cannot go on for long without one.
    #[inline]
    pub fn moved_or_paused(&self) -> Flow {
        if self.steps.base >= self.steps.deadline { Flow::Event(Event::Pause) } else { Flow::Moved }
    }

    /// Goes on, by way of the scheduler if another thread has been offered a turn.
    #[inline]
    pub(super) fn next_or_switch(&mut self) -> Flow {
        self.scheduler.switch_offered &= self.scheduler.has_others();
        if self.scheduler.switch_offered { Flow::Event(Event::Pause) } else { Flow::Next }
    }

    pub(super) fn branch(&mut self, condition: Operand, if_true: Block, if_false: Block) -> Result<Flow, Stop> {
        let condition = self.defined_operand(condition, Rule::BranchCondition, "the condition of this branch")?;
        self.jump(if condition.bits.low_u64() != 0 { if_true } else { if_false })
    }

    pub(super) fn switch(&mut self, value: Operand, default: Block, cases: &[(Constant, Block)]) -> Result<Flow, Stop> {
        let value = self.defined_operand(value, Rule::BranchCondition, "the value of this switch")?;
        for &(case, target) in cases {
            if self.constant(case)?.scalar().bits == value.bits {
                return self.jump(target);
            }
        }
        self.jump(default)
    }

    pub(super) fn indirect_branch(&mut self, address: Operand, targets: &[Block]) -> Result<Flow, Stop> {
        let address =
            self.defined_operand(address, Rule::BranchCondition, "the address of this branch")?.bits.low_u64();
        let function = self.thread.top().routine.global();
        match targets.iter().find(|&&target| self.image.block_address(function, target) == Some(address)) {
            Some(&target) => self.jump(target),
            None => Err(self.end_at_stated_ub(
                Rule::IndirectTarget,
                format_args!("the address is not that of a block that this branch lists"),
            )),
        }
    }
}
