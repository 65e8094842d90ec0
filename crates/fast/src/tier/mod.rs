//! Passes control between the dispatch loop and compiled code, and picks the functions to compile.
//!
//! A compiler knows nothing of operations. It is given the [`Meaning`] of each, in a few regular forms. Its code does only
//! the case where nothing is unusual, and otherwise *hands the operation back* to the loop, with no register changed.

#[cfg(feature = "census")]
mod census;
mod decode;
mod meaning;
mod policy;
mod profile;
mod session;

use std::fmt::Debug;
use std::rc::Rc;

use dyn_clone::DynClone;
use llvet_memory::Routine;

use self::decode::Decoder;
pub use self::meaning::{
    Access, Action, Call, Callee, Computation, Edge, Effect, Flow, Index, Input, LogSite, Meaning, Member, MemberKind,
    PointerMove, Speculation, WideComputation,
};
use self::policy::Heat;
pub use self::policy::{Eagerness, Policy};
use self::profile::Profile;
pub use self::profile::Site;
pub use self::session::{Halt, Session};
pub use crate::backend::{Capability, ExposedKeys, POINTER, RecentAccess};
pub use crate::bytecode::registers::Registers;
pub use crate::bytecode::{Check, FloatOp, FloatTask, Fusion, LaneOp, Reg, Rival};
use crate::dispatch::{Core, Exit};
pub use crate::dispatch::{Detours, MADE_BY_TAIL_CALL};
use crate::translate::Translation;

/// What passing control once costs, in interpreted operations.
const CROSSING: u64 = 16;

/// Makes machine code, and runs it.
pub trait Compiler: DynClone + Debug {
    /// Compiles a function, in place of any earlier code of it. Gives each `pc` at which the code can be entered, with its
    /// number for that, which is not zero. There are none if the earlier code stays. `None` if it will compile nothing more.
    fn compile(&mut self, function: &Function) -> Option<Vec<(u32, u32)>>;

    /// Runs the newest frame from `pc` on, where it has an entry. `sites` are by `pc`.
    fn enter(&mut self, pc: u32, sites: &[Site], session: &mut Session<'_, '_>) -> Handover;

    /// One like it that has compiled nothing.
    fn for_next_program(&self) -> Box<dyn Compiler>;
}

dyn_clone::clone_trait_object!(Compiler);

/// What is to be compiled.
#[derive(Debug)]
pub struct Function {
    /// Which one it is.
    pub routine: Routine,
    /// For tools that profile.
    pub name: String,
    /// How many routines the program has.
    pub routine_count: usize,
    /// The `pc` of its first operation, where a call enters it.
    pub first: u32,
    /// The words of its frame.
    pub size: u32,
    /// Each operation from `first` on, with its meaning if it is worth compiling.
    pub operations: Vec<(Site, Option<Meaning>)>,
}

/// Why compiled code gives up control.
#[derive(Clone, Copy, Debug)]
pub enum Handover {
    /// At the entry at this `pc`, the registers are not as it assumes.
    Refused(u32),
    /// It has no code for the operation at this `pc`.
    Arrived(u32),
    /// The operation at this `pc` did not happen.
    HandedBack(u32),
    /// The operation at this `pc` is for the general path or the host.
    GaveUp(u32),
    /// It has had the loop do an operation, and the loop has stopped.
    Halted(Halt),
}

/// A compiler, with what is known of the functions that it might compile.
#[derive(Clone, Debug)]
pub struct Tier {
    compiler: Box<dyn Compiler>,
    policy: Policy,
    profile: Profile,
    /// By the index of the routine.
    heat: Vec<Heat>,
    is_full: bool,
    #[cfg(feature = "census")]
    census: census::Census,
}

impl Tier {
    /// One that has seen nothing run.
    pub fn new(compiler: Box<dyn Compiler>, policy: Policy) -> Self {
        Self {
            compiler,
            policy,
            profile: Profile::new(policy.eagerness.sampling_period()),
            heat: Vec::new(),
            is_full: false,
            #[cfg(feature = "census")]
            census: census::Census::default(),
        }
    }

    pub(crate) fn for_next_program(&self) -> Self {
        Self::new(self.compiler.for_next_program(), self.policy)
    }

    /// Does what [`dispatch::run`](crate::dispatch::run) does.
    #[inline]
    pub(crate) fn run(
        &mut self,
        core: &mut Core<'_>,
        registers: &mut [u64],
        translations: &[Option<Rc<Translation>>],
        mut pc: u32,
    ) -> (Exit, u32) {
        let mut session = Session { core, registers };
        self.profile.cover(session.core.code.ops.len());
        if self.profile[pc].entry == 0 {
            self.profile[pc].note_resumption();
        }
        loop {
            let (next, cost) = self.advance(&mut session, pc);
            if cost != 0 {
                self.warm(&session, translations, cost);
            }
            match next {
                Ok(next) => pc = next,
                Err(Halt { exit, pc }) => return (exit, pc),
            }
        }
    }

    /// Runs compiled code or the loop for a while. Gives the next `pc`, and the work that better code would have saved.
    #[inline(always)]
    fn advance(&mut self, session: &mut Session<'_, '_>, pc: u32) -> (Result<u32, Halt>, u64) {
        let handover = match self.profile[pc].entry {
            0 if self.policy.eagerness == Eagerness::AtOnce && self.is_cold(session.routine()) => return (Ok(pc), 1),
            0 => return self.profile.interpret(session, pc),
            _ => self.compiler.enter(pc, self.profile.sites(), session),
        };
        #[cfg(feature = "census")]
        self.census.count(session, handover);
        match handover {
            Handover::Refused(pc) => {
                self.profile[pc].note_refusal();
                self.profile.interpret(session, pc)
            }
            Handover::Arrived(next) => (Ok(next), CROSSING),
            Handover::HandedBack(pc) => {
                let next = self.profile.redo(session, pc);
                (next, if next.is_ok() { CROSSING } else { 0 })
            }
            Handover::GaveUp(pc) => (Err(session.give_up(pc)), 0),
            Handover::Halted(halt) => (Err(halt), 0),
        }
    }

    fn is_cold(&self, routine: Routine) -> bool {
        self.heat.get(routine.index()).is_none_or(Heat::is_cold)
    }

    fn heat_of(&mut self, routine: Routine) -> &mut Heat {
        if self.heat.len() <= routine.index() {
            self.heat.resize(routine.index() + 1, Heat::default());
        }
        &mut self.heat[routine.index()]
    }

    /// Charges the newest frame's function with work, and compiles it if that is now likely to pay.
    fn warm(&mut self, session: &Session<'_, '_>, translations: &[Option<Rc<Translation>>], cost: u64) {
        let routine = session.routine();
        if !self.heat_of(routine).add(cost) {
            return;
        }
        let translation = translations[routine.index()].as_ref().expect("a running function is translated");
        let (pcs, code) = (translation.entry..translation.end, session.core.code);
        let (sites, ops) = (
            &self.profile.sites()[pcs.start as usize..pcs.end as usize],
            &code.ops[pcs.start as usize..pcs.end as usize],
        );
        let selected = self.heat[routine.index()].review(self.policy, sites, code, ops);
        let Some(selected) = selected.filter(|_| !self.is_full) else { return };
        let decoder = Decoder { code, translation, objects: session.core.objects };
        let mut operations: Vec<_> = sites.iter().map(|&site| (site, None)).collect();
        let is_short = (selected.len() as u64) < CROSSING;
        for index in selected {
            operations[index].1 = Some(decoder.meaning(pcs.start + index as u32));
        }
        let (routine_count, first, size) = (translations.len(), pcs.start, translation.size);
        let name = session.core.program.module.global_name(routine.global()).to_string();
        match self.compiler.compile(&Function { routine, name, routine_count, first, size, operations }) {
            Some(entries) if entries.is_empty() => {}
            Some(entries) => self.profile.set_entries(pcs, entries, is_short),
            None => self.is_full = true,
        }
    }
}
