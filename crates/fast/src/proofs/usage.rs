//! What a function's own text may do with its pointer parameters and with memory.

use std::ops::Range;
use std::rc::Rc;

use llvet_ir::{Function, Inst, InstKind};
use llvet_machine::engine::{Operand, Program};
use llvet_memory::{Effects, Mode, Permission, Routine};
use llvet_semantics::decoded::MemoryOperation;
use rustc_hash::FxHashMap;

use super::calls::{CallFacts, CallKind};
use super::initializes::written_at_entry;
use super::roots::{ANY_PARAM, BARE, GLOBAL, Roots, UNKNOWN, ValueRoots};

/// All that a function may do.
#[derive(Debug, Default)]
pub(super) struct Usage {
    pub read: Roots,
    pub written: Roots,
    /// What may be copied to where it can be loaded again: for reading at least, and for writing too.
    pub kept_for_reading: Roots,
    pub kept_for_writing: Roots,
    pub returned: Roots,
    pub does_input_output: bool,
    pub frees: bool,
    pub is_leaf: bool,
    /// The parameter that every `ret` returns.
    pub always_returns: Option<u32>,
    /// For each parameter with `initializes`, the offsets that are written before anything else is done with it.
    pub written_at_entry: FxHashMap<u32, Vec<Range<i64>>>,
    /// Leaving aside the defined functions that it names.
    synchronises: bool,
    /// The calls of those functions.
    calls: Vec<DefinedCall>,
}

#[derive(Clone, Copy, Debug)]
struct DefinedCall {
    callee: Routine,
    effects: Effects,
    /// The callee's parameters that it promises not to read, and not to write. That binds no pointer without provenance.
    unread: Roots,
    unwritten: Roots,
}

impl Usage {
    fn new<'m>(program: &Program<'m>, function: &'m Function) -> Self {
        let roots = ValueRoots::new(program, function);
        let mut usage = Self { is_leaf: true, always_returns: always_returned(function), ..Self::default() };
        for inst in function.layout.insts() {
            match CallFacts::of(program, function, inst) {
                Some(call) => usage.add_call(&roots, &call),
                None => usage.add_instruction(program, function, &roots, inst),
            }
        }
        usage.written_at_entry = written_at_entry(program, function, &roots);
        usage
    }

    pub fn touched(&self, mode: Mode) -> Roots {
        if mode == Mode::Write { self.written } else { self.read }
    }

    fn keep(&mut self, roots: Roots, permission: Permission) {
        self.kept_for_reading |= if permission >= Permission::Read { roots } else { 0 };
        self.kept_for_writing |= if permission == Permission::Full { roots } else { 0 };
    }

    fn touch(&mut self, roots: Roots, reads: bool, writes: bool) {
        self.read |= if reads { roots } else { 0 };
        self.written |= if writes { roots } else { 0 };
    }

    fn add_instruction(&mut self, program: &Program<'_>, function: &Function, roots: &ValueRoots<'_>, inst: Inst) {
        if let Some(operation) = MemoryOperation::of(program.module, function, inst) {
            self.touch(roots.of(operation.pointer), operation.access.reads(), operation.access.writes());
            self.synchronises |= operation.atomic.is_some();
        }
        match function[inst].kind {
            InstKind::Store { value, .. }
            | InstKind::AtomicRmw { value, .. }
            | InstKind::CmpXchg { replacement: value, .. }
            | InstKind::Resume { value } => self.keep(roots.of(value), Permission::Full),
            InstKind::VaArg { list } => self.touch(roots.of(list) | UNKNOWN, true, true),
            InstKind::Ret { value: Some(value) } => self.returned |= roots.of(value),
            InstKind::Fence { .. } => self.synchronises = true,
            _ => {}
        }
    }

    fn add_call(&mut self, roots: &ValueRoots<'_>, call: &CallFacts<'_, '_>) {
        let (mut unread, mut unwritten) = (0, 0);
        for (index, arg, usage) in call.numbered_arguments() {
            // The function's own stack objects have provenance.
            let bit = if roots.of(arg) != 0 { 1u64.unbounded_shl(index as u32) & ANY_PARAM } else { 0 };
            unread |= if usage.reads { 0 } else { bit };
            unwritten |= if usage.writes { 0 } else { bit };
            self.touch(roots.of(arg), usage.reads, usage.writes);
            self.keep(roots.of(arg), usage.kept);
        }
        let effects = call.effects;
        self.touch(GLOBAL, call.may_read(false), effects.elsewhere().writes());
        self.does_input_output |= effects.allows_input_output();
        self.frees |= call.may_free();
        self.is_leaf &= !call.has_frame();
        match call.kind {
            CallKind::Defined => self.calls.push(DefinedCall { callee: call.callee, effects, unread, unwritten }),
            CallKind::Library => self.synchronises |= call.library_may_synchronise(),
            CallKind::Indirect | CallKind::Opaque => {
                self.synchronises = true;
                self.touch(BARE, effects.allows(Mode::Read, None), effects.allows(Mode::Write, None));
            }
            CallKind::Computes | CallKind::Informs | CallKind::Moves { .. } => {}
        }
    }
}

fn always_returned(function: &Function) -> Option<u32> {
    let mut returns = function.layout.insts().filter_map(|inst| match function[inst].kind {
        InstKind::Ret { value } => Some(value),
        _ => None,
    });
    match returns.next()?? {
        first @ Operand::Param(index) if returns.all(|other| other == Some(first)) => Some(index),
        _ => None,
    }
}

/// Something that no checked attribute speaks of, so that a proof must look into the callees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Deed {
    /// Ordering this thread's accesses with another's.
    Synchronising,
    /// An access by a pointer without provenance. A callee's `memory(argmem: ...)` allows that wherever it goes.
    BareAccess(Mode),
}

/// The usage of each function, found when it is first asked for.
#[derive(Clone, Debug, Default)]
pub(super) struct Usages {
    by_routine: FxHashMap<Routine, Rc<Usage>>,
    deeds: FxHashMap<(Routine, Deed), bool>,
}

impl Usages {
    pub fn of(&mut self, program: &Program<'_>, routine: Routine) -> Rc<Usage> {
        let find = || Rc::new(Usage::new(program, program.function(routine)));
        self.by_routine.entry(routine).or_insert_with(find).clone()
    }

    /// Whether a function, or one that it reaches, may do this.
    pub fn may_do(&mut self, program: &Program<'_>, routine: Routine, deed: Deed) -> bool {
        // Each function that has been reached, with the caller that it was reached from.
        let (mut work, mut reached) = (vec![routine], FxHashMap::from_iter([(routine, None)]));
        while let Some(next) = work.pop() {
            let known = self.deeds.get(&(next, deed)).copied();
            if known == Some(false) {
                continue;
            }
            let usage = self.of(program, next);
            let is_allowed =
                |call: &&DefinedCall| !matches!(deed, Deed::BareAccess(mode) if !call.effects.allows(mode, None));
            let does_it = match deed {
                Deed::Synchronising => usage.synchronises,
                Deed::BareAccess(mode) => {
                    let breaks_promise = |call: &DefinedCall| {
                        let promised = if mode == Mode::Write { call.unwritten } else { call.unread };
                        promised != 0 && self.of(program, call.callee).touched(mode) & promised != 0
                    };
                    usage.touched(mode) & (BARE | UNKNOWN) != 0
                        || usage.calls.iter().filter(is_allowed).any(breaks_promise)
                }
            };
            if does_it || known == Some(true) {
                let callers = std::iter::successors(Some(next), |callee| reached[callee]);
                self.deeds.extend(callers.map(|caller| ((caller, deed), true)));
                return true;
            }
            for &DefinedCall { callee, .. } in usage.calls.iter().filter(is_allowed) {
                reached.entry(callee).or_insert_with(|| {
                    work.push(callee);
                    Some(next)
                });
            }
        }
        self.deeds.extend(reached.into_keys().map(|innocent| ((innocent, deed), false)));
        false
    }
}
