//! Turns the operations of a plan into Cranelift's IR.

mod alias_scopes;
mod builder;
mod calls;
mod condition;
mod floats;
mod integers;
mod jumps;
mod memory;
mod planes;
mod races;
mod registers;
mod values;
mod wide;

use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self, Block, InstBuilder};
use cranelift_codegen::isa::CallConv;
use llvet_fast::tier::{Action, Computation, Edge, Effect, Flow, LaneOp, Meaning, Reg};
use rustc_hash::FxHashMap;

use self::builder::{Builder, Int, ZERO};
use self::condition::Condition;
pub(crate) use self::floats::Features;
use self::registers::{Known, Tagged};
use crate::plan::{Knowledge, Plan};
use crate::runtime::{self, Status, callbacks};

struct Head {
    block: Block,
    debt: Option<i64>,
}

/// Operations that have yet to be given code, from one that is no head on.
struct Path {
    block: Block,
    pc: u32,
    known: Known,
    debt: i64,
}

struct Emitter<'a, 'f> {
    out: &'a Builder<'f>,
    plan: &'a Plan<'a>,
    context: Int,
    /// Returns the status that it is given.
    exit: Block,
    heads: FxHashMap<u32, Head>,
    paths: Vec<Path>,
    most_debt: i64,

    /// The rest are of the operation that is being given code.
    pc: u32,
    /// Those before it, and once it only has to jump, those after.
    facts: Knowledge<'a>,
    known: Known,
    debt: i64,
    /// Where its guards go if they fail, once it has one.
    failure: Option<Block>,
    /// What it has yet to store.
    results: Vec<(Reg, Tagged)>,
}

/// Whether there is code for a computation on this processor.
pub(crate) fn can_compute(features: Features, computation: &Computation) -> bool {
    !matches!(&computation.op, LaneOp::Float(task) if !floats::has_code(features, task))
}

/// Fills `function` with a unit, and gives the debt at each head. `None` if a status could not hold one.
pub(crate) fn unit(function: &mut ir::Function, convention: CallConv, plan: &Plan<'_>) -> Option<Vec<i64>> {
    let (out, [context, frame, entry]) = Builder::new(function, convention, [I64, I64, I32]);
    let (blocks, exit): (Vec<_>, _) = (plan.heads.iter().map(|_| out.new_block()).collect(), out.cold_block());
    // Left to itself, Cranelift spills the address of the frame before anything else, since it lives longest.
    let pinned_before = out.stack_slot();
    out.store(8, out.address_of(pinned_before), 0, out.frame());
    out.emit(|at| at.ins().set_pinned_reg(frame));
    out.within(exit, || {
        let status = out.value(out.parameter(exit));
        let before = out.value(out.load(8, out.address_of(pinned_before), 0));
        out.emit(|at| at.ins().set_pinned_reg(before));
        out.emit(|at| at.ins().return_(&[status]));
    });
    out.require(&Condition::is_zero(out.widen(entry)), || {
        let by_table = out.cold_block();
        out.within(by_table, || out.jump_by_table(entry, &blocks, blocks[0]));
        by_table
    });
    out.jump(blocks[0], &[]);

    let head = |(&pc, &block): (&u32, &Block)| (pc, Head { block, debt: (pc == plan.function.first).then_some(0) });
    let mut emitter = Emitter {
        out: &out,
        plan,
        context: Int::Computed(context),
        exit,
        heads: plan.heads.iter().zip(&blocks).map(head).collect(),
        paths: Vec::new(),
        most_debt: 0,
        pc: 0,
        facts: plan.before(plan.function.first),
        known: Known::default(),
        debt: 0,
        failure: None,
        results: Vec::new(),
    };
    let debts = plan.heads.iter().map(|&pc| emitter.follow_head(pc)).collect();
    (emitter.most_debt <= Status::MOST_DEBT).then_some(debts)
}

impl Emitter<'_, '_> {
    /// Gives code to all that follows a head and no other. Gives the head's debt.
    fn follow_head(&mut self, pc: u32) -> i64 {
        let head = self.heads.get_mut(&pc).expect("every head has a block");
        let debt = *head.debt.get_or_insert(0);
        self.paths.push(Path { block: head.block, pc, known: Known::default(), debt });
        while let Some(Path { block, pc, known, debt }) = self.paths.pop() {
            self.out.switch_to(block);
            (self.known, self.debt) = (known, debt);
            let mut next = Some(pc);
            while let Some(pc) = next {
                next = self.operation(pc);
            }
        }
        debt
    }

    /// Gives the `pc` to go on with, unless the block has ended.
    fn operation(&mut self, pc: u32) -> Option<u32> {
        let Some(Meaning { actions, flow }) = self.plan.meaning(pc) else {
            self.leave(Int::Known(Status::arrived(pc, self.debt).0));
            return None;
        };
        (self.pc, self.facts, self.known.frame) = (pc, self.plan.before(pc), None);
        if self.is_on_locals(pc) {
            return self.manage_locals();
        }
        let handed_back = Int::Known(Status::handed_back(pc, self.debt).0);
        let act = |this: &mut Self| {
            actions.iter().for_each(|action| this.action(action));
            this.store_results();
        };
        if self.plan.rejoins(pc) {
            self.either_way(act, |this| this.perform(callbacks::step));
            self.known = Known::default();
        } else {
            act(self);
        }
        let next = self.flow(flow);
        if let Some(failure) = self.failure.take() {
            self.out.within(failure, || self.leave(handed_back));
        }
        next
    }

    fn action(&mut self, action: &Action) {
        match action {
            &Action::Move(to, from) => {
                let value = (self.bits(from), self.tag(from));
                self.write(to, value);
            }
            Action::Compute(computation) => self.compute(computation),
            Action::ComputeWide(computation) => self.compute_wide(computation),
            Action::Speculate(speculation) => self.speculate(speculation),
            Action::Repack { to, lanes, widths, shift } => self.repack(*to, lanes, *widths, *shift),
            Action::Test(input, check) => {
                self.guard_defined(&[*input]);
                check.iter().for_each(|check| self.check(*input, check));
            }
            &Action::Expose(to, pointer) => {
                let ([bits], tag) = (self.defined([pointer]), self.tag(pointer));
                self.expose(tag);
                self.write(to, (bits, ZERO));
            }
            Action::Step(step) => self.step(step),
            Action::Load(access) => self.load(access),
            Action::Store(access) => self.store(access),
            &Action::DeclareScope(scope) => {
                self.call_runtime(callbacks::declare_scope as *const () as usize, &[Int::Known(scope.into())]);
            }
            Action::Perform { effect: Effect::OnRegisters, .. } => self.perform(callbacks::run_kernel),
            Action::Perform { .. } => self.perform(callbacks::perform),
        }
    }

    fn flow(&mut self, flow: &Flow) -> Option<u32> {
        match flow {
            &Flow::Next(target) => return self.take(Edge { target, steps: 0 }),
            &Flow::Jump(edge) => return self.take(edge),
            Flow::Call(call) => return self.call(call),
            Flow::TailCall(call) => self.tail_call(call),
            Flow::HandBack => return self.hand_back(),
            Flow::GiveUp => self.leave(Int::Known(Status::gave_up(self.pc, self.debt).0)),
            Flow::Branch(comparison, edge) => self.branch(comparison, *edge),
            Flow::Switch { value, cases, default } => self.switch(*value, cases, *default),
            Flow::Return { results, position } => self.finish(results, *position),
        }
        None
    }

    /// Has the runtime do the operation, and goes on if it has.
    fn perform(&mut self, function: runtime::Operation) {
        let status = self.call_for_operation(function);
        self.go_on_after(status);
    }

    fn is_on_locals(&self, pc: u32) -> bool {
        self.plan
            .meaning(pc)
            .is_some_and(|it| matches!(it.actions[..], [Action::Perform { effect: Effect::Local, .. }]))
    }

    /// Does the operation and all like it that follow, by one call.
    fn manage_locals(&mut self) -> Option<u32> {
        let first = self.pc;
        while self.is_on_locals(self.pc + 1) && !self.heads.contains_key(&(self.pc + 1)) {
            self.pc += 1;
        }
        let status = self.call_with(callbacks::manage_locals, u64::from(self.pc + 1) << 32 | u64::from(first));
        self.go_on_after(status);
        self.take(Edge { target: self.pc + 1, steps: 0 })
    }

    /// Calls a function that does the operation, and may change any register or capability. Gives its status.
    fn call_for_operation(&mut self, function: runtime::Operation) -> Int {
        self.call_with(function, self.pc.into())
    }

    fn call_with(&mut self, function: runtime::Operation, pc: u64) -> Int {
        self.known = Known::default();
        self.call_runtime(function as usize, &[self.out.frame(), Int::Known(pc), Int::Known(self.debt as u64)])
    }

    /// Calls a function that takes the context and these words.
    fn call_runtime(&self, function: usize, args: &[Int]) -> Int {
        let args: Vec<_> = [self.context].iter().chain(args).map(|&arg| self.out.value(arg)).collect();
        self.out.call(Int::Known(function as u64), &args)
    }

    /// Passes on any status but [`Status::RETURNED`].
    fn go_on_after(&self, status: Int) {
        self.out.require(
            &Condition::compare(ir::condcodes::IntCC::Equal, status, Int::Known(Status::RETURNED.0)),
            || {
                let block = self.out.cold_block();
                self.out.within(block, || self.leave(status));
                block
            },
        );
    }

    fn leave(&self, status: Int) {
        self.out.jump(self.exit, &[status]);
    }

    fn failure(&mut self) -> Block {
        *self.failure.get_or_insert_with(|| self.out.cold_block())
    }

    fn guard(&mut self, condition: &Condition) {
        self.out.require(condition, || self.failure());
    }

    fn guard_fails(&mut self) {
        self.out.jump(self.failure(), &[]);
    }

    /// Runs `second` wherever a guard of `first` fails. What either loads or checks is forgotten after them.
    fn either_way(&mut self, first: impl FnOnce(&mut Self), second: impl FnOnce(&mut Self)) {
        let (before, outer) = (self.known.clone(), self.failure.take());
        first(self);
        let Some(failure) = std::mem::replace(&mut self.failure, outer) else { return };
        let joined = self.out.new_block();
        self.out.jump(joined, &[]);
        self.out.switch_to(failure);
        self.known = before.clone();
        second(self);
        self.out.jump(joined, &[]);
        self.out.switch_to(joined);
        self.known = before;
    }
}
