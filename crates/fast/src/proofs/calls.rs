//! What a proof may assume of a call.

use llvet_ir::{ConstantKind, Function, Inst, Module, Type, TypeData};
use llvet_machine::engine::{CallSite, Callee, Operand, Program};
use llvet_memory::{ArgumentPromises, Effects, Mode, Permission, Routine};
use llvet_semantics::decoded::{Effect, Masked, ParamContract};

/// How much is known of what a call does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum CallKind {
    /// It touches no memory, and its result is made of its arguments.
    Computes,
    /// It touches no memory, and keeps no pointer.
    Informs,
    /// An intrinsic that accesses memory only through these arguments, by index, and stores no pointer that it is given.
    Moves { writes: Option<usize>, reads: Option<usize> },
    /// Assembly or a rare intrinsic. Nothing holds it to its attributes, so it may do anything with any pointer.
    Opaque,
    /// A function of the module.
    Defined,
    /// A function of the library.
    Library,
    /// Either of those.
    Indirect,
}

/// What a call may do with one argument.
#[derive(Clone, Copy, Debug)]
pub(super) struct ArgumentUse {
    pub reads: bool,
    pub writes: bool,
    /// What a copy that outlives the call may do.
    pub kept: Permission,
    pub may_be_returned: bool,
}

impl ArgumentUse {
    const NONE: Self = Self { reads: false, writes: false, kept: Permission::Nothing, may_be_returned: false };
    const ANY: Self = Self { reads: true, writes: true, kept: Permission::Full, may_be_returned: true };
}

/// A call, with the promises that hold it.
#[derive(Clone, Copy)]
pub(super) struct CallFacts<'a, 'm> {
    program: &'a Program<'m>,
    pub site: CallSite<'m>,
    pub kind: CallKind,
    /// The function that it names, or else [`Routine::RUNTIME`].
    pub callee: Routine,
    /// What it may do to memory other than through the intrinsics' own arguments.
    pub effects: Effects,
    /// Whether its promises bind all that it does.
    is_held: bool,
}

/// Whether a value of this type can hold provenance. An integer as wide as a pointer can, if it was loaded.
pub(super) fn may_hold_pointer(module: &Module, ty: Type) -> bool {
    match module[module.types.scalar(ty)] {
        TypeData::Void | TypeData::Int(..8) => false,
        TypeData::Int(width) | TypeData::Byte(width) => width >= module.data_layout().pointer(0).bits.min(32),
        _ => true,
    }
}

fn kind_of_effect(effect: Effect) -> CallKind {
    match effect {
        Effect::ThreadLocalAddress => CallKind::Computes,
        Effect::MemCopy(_) | Effect::MemMove(_) => CallKind::Moves { writes: Some(0), reads: Some(1) },
        Effect::MemSet(_) => CallKind::Moves { writes: Some(0), reads: None },
        Effect::Masked(Masked::Load | Masked::Gather | Masked::ExpandLoad) | Effect::LoadRelative => {
            CallKind::Moves { writes: None, reads: Some(0) }
        }
        _ if effect.only_informs() => CallKind::Informs,
        _ => CallKind::Opaque,
    }
}

impl<'a, 'm> CallFacts<'a, 'm> {
    /// `None` if the instruction is no call.
    pub fn of(program: &'a Program<'m>, function: &'m Function, inst: Inst) -> Option<Self> {
        let (module, call) = (program.module, function[inst].kind.as_call()?);
        let is_assembly =
            call.callee.as_constant().is_some_and(|it| matches!(module[it].kind, ConstantKind::InlineAsm(_)));
        let kind = match program.direct_callee(call) {
            _ if is_assembly => CallKind::Opaque,
            Some(Callee::Pure(_)) => CallKind::Computes,
            Some(Callee::Effect(effect)) => kind_of_effect(effect),
            Some(Callee::Hook(_)) => CallKind::Opaque,
            // Attributes hold such a call no more than they hold one of an unknown callee.
            Some(Callee::Defined) if program.may_cross_directly(CallSite { function, inst, call }) => {
                CallKind::Indirect
            }
            Some(Callee::Defined) => CallKind::Defined,
            Some(Callee::Host(_)) => CallKind::Library,
            // An alias is among the unknown.
            Some(Callee::Unknown) | None => CallKind::Indirect,
        };
        let site = CallSite { function, inst, call };
        let callee = module.direct_callee(call).map_or(Routine::RUNTIME, Routine::from);
        // The promises of a library function do not bind its callbacks, and an indirect call may reach such a function.
        // Those of a guaranteed tail call end at the next one.
        let is_held = match kind {
            CallKind::Library => !program.may_call_back(callee),
            CallKind::Indirect => false,
            _ => !site.replaces_caller(),
        };
        let effects = match kind {
            CallKind::Defined | CallKind::Library if is_held => program.effects(Some(site), callee),
            CallKind::Defined | CallKind::Library | CallKind::Indirect | CallKind::Opaque => Effects::ANY,
            _ => Effects::NOTHING,
        };
        Some(Self { program, site, kind, callee, effects, is_held })
    }

    pub fn has_frame(&self) -> bool {
        matches!(self.kind, CallKind::Defined | CallKind::Library | CallKind::Indirect)
    }

    /// Whether it may read through a pointer that is, or is not, based on an argument. A defined function may read back
    /// from memory that it may only write, by any pointer.
    pub fn may_read(&self, is_based_on_argument: bool) -> bool {
        let allows = |mode, is_based| self.effects.allows(mode, Some(is_based));
        let may_read_back = self.kind != CallKind::Library && allows(Mode::Write, is_based_on_argument);
        // What it wrote by the same kind of pointer, its callers have seen it write by that kind too.
        allows(Mode::Read, is_based_on_argument)
            || (may_read_back && (is_based_on_argument || allows(Mode::Write, true)))
    }

    /// Whether it may free a block where `nofree` would object. Freeing counts as writing, too.
    pub fn may_free(&self) -> bool {
        // Only its declaration gives a library function an excuse.
        let is_nofree = match self.kind {
            CallKind::Library => self.program.header_contract(self.callee).nofree,
            _ => self.effects.nofree,
        };
        self.has_frame() && !is_nofree && self.effects.allows(Mode::Write, None)
    }

    /// Whether a library function may order this thread's accesses with another's. That takes a write to a lock.
    pub fn library_may_synchronise(&self) -> bool {
        self.effects.allows(Mode::Write, None) && self.program.header_contract(self.callee).allockind.is_none()
    }

    /// Each argument that can hold a pointer, with what the call may do with that.
    pub fn arguments(&self) -> impl Iterator<Item = (Operand, ArgumentUse)> {
        self.numbered_arguments().map(|(_, arg, usage)| (arg, usage))
    }

    /// The same, each with its index.
    pub fn numbered_arguments(&self) -> impl Iterator<Item = (usize, Operand, ArgumentUse)> {
        let module = self.program.module;
        let args = self.site.call.args.iter().copied().enumerate();
        let holders = args.filter(move |&(index, _)| may_hold_pointer(module, self.site.arg_type(module, index)));
        holders.map(|(index, arg)| (index, arg, self.use_of(index)))
    }

    fn use_of(&self, index: usize) -> ArgumentUse {
        match self.kind {
            CallKind::Computes => ArgumentUse { may_be_returned: true, ..ArgumentUse::NONE },
            CallKind::Informs => ArgumentUse::NONE,
            CallKind::Moves { writes, reads } => ArgumentUse {
                reads: reads == Some(index),
                writes: writes == Some(index),
                // A masked load gives back the lanes that it leaves out.
                may_be_returned: true,
                kept: Permission::Nothing,
            },
            CallKind::Opaque | CallKind::Indirect => ArgumentUse::ANY,
            _ if !self.is_held => ArgumentUse::ANY,
            CallKind::Defined | CallKind::Library => self.promised_use(index),
        }
    }

    fn promised_use(&self, index: usize) -> ArgumentUse {
        let (program, site) = (self.program, self.site);
        let is_pointer = program.module.types.address_space(site.arg_type(program.module, index)).is_some();
        if !is_pointer {
            // To the callee this is other memory, unless it takes a pointer here. `effects` speaks for the first case.
            let fits = program.declaration(self.callee).is_some_and(|callee| callee.ty == site.call.ty);
            let allows = |mode| !fits && self.effects.allows(mode, Some(true));
            return ArgumentUse { reads: allows(Mode::Read), writes: allows(Mode::Write), ..ArgumentUse::ANY };
        }
        let contract = program.argument_contract(Some(site), self.callee, index);
        if contract.byval.is_some() && self.kind != CallKind::Library {
            return ArgumentUse { reads: true, ..ArgumentUse::NONE };
        }
        // Nothing holds the library to `captures`, but what an allocator returns is new.
        let is_trusted = self.kind == CallKind::Defined || contract.allocptr;
        // Handing a block back to its allocator voids all promises on it. So no copy can break one, but nothing holds the
        // allocator to its own either.
        let is_voided = contract.allocptr && self.kind != CallKind::Library;
        let promises = program.argument_promises(&ParamContract { allocptr: false, ..contract });
        let ArgumentPromises { kept, returned, .. } = promises;
        let ArgumentPromises { readonly, readnone, writeonly, .. } =
            if is_voided { Default::default() } else { promises };
        ArgumentUse {
            reads: self.may_read(true) && !readnone && !writeonly,
            writes: self.effects.allows(Mode::Write, Some(true)) && !readnone && !readonly,
            kept: if self.can_keep_pointers() { kept } else { Permission::Nothing },
            may_be_returned: returned != Permission::Nothing || !is_trusted,
        }
    }

    /// A callee that may not write can still put a pointer in a block that it makes, and then return or throw that.
    fn can_keep_pointers(&self) -> bool {
        let (program, site) = (self.program, self.site);
        let is_nounwind = || {
            program.header_contract(self.callee).nounwind
                || program.function_contract(site.call.attributes.function).nounwind
        };
        let may_hand_out_block = || may_hold_pointer(program.module, site.result()) || !is_nounwind();
        self.effects.allows(Mode::Write, None)
            || self.effects.allows_input_output()
            || (self.kind != CallKind::Library && may_hand_out_block())
    }
}
