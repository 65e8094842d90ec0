//! Where a module's functions and variables lie. `loader` decides it.

use std::ops::Range;
use std::rc::Rc;

use llvet_ir::{Block, Constant, EntityRef, Global};
use llvet_memory::{Breach, Consequence, Mode, Point, Pointer, Routine, Slot, Trace};
use llvet_report::{Action, Problem};
use llvet_semantics::decoded::Language;
use llvet_semantics::{Provenance, Value};
use rustc_hash::FxHashMap;

use super::{Engine, Machine};
use crate::program::Crossing;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Binding {
    /// An alias, or a global that is not loaded yet.
    #[default]
    Unbound,
    At(Pointer),
    /// Each thread has a copy, from its first use.
    ThreadLocal,
    /// llvet cannot give it the address that a native link would, so any use is unsupported.
    Refused,
}

/// A named section whose variables share one object.
#[derive(Clone, Debug)]
pub(crate) struct PlacedSection {
    pub name: String,
    /// By rising offset.
    pub members: Vec<SectionMember>,
}

impl PlacedSection {
    fn constant_at(&self, offset: u64) -> Option<&SectionMember> {
        let member = self.members.get(self.members.partition_point(|member| member.offsets.end <= offset))?;
        (member.is_constant && member.offsets.contains(&offset)).then_some(member)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct SectionMember {
    pub global: Global,
    pub offsets: Range<u64>,
    pub is_constant: bool,
}

/// What the results of `llvm.frameaddress` point into.
#[derive(Clone, Debug)]
pub(crate) struct NativeFrames {
    /// An object of which nothing is known, for their provenance.
    pub object: Pointer,
    /// The addresses that are set aside for them.
    pub addresses: Range<u64>,
}

impl NativeFrames {
    pub fn slot(&self) -> Slot {
        self.object.key().slot()
    }
}

/// The addresses of a loaded module.
#[derive(Clone, Debug, Default)]
pub struct Image {
    /// By the index of the global.
    pub(crate) bindings: Vec<Binding>,
    /// Those of the host's functions that the module names.
    pub shortcuts: FxHashMap<crate::boundary::HostFunction, crate::boundary::Shortcut>,
    /// Routine `n` is at `code + n * stride`, and blocks follow the routines.
    pub(crate) code: u64,
    pub(crate) stride: u64,
    pub(crate) most_routines: u64,
    pub(crate) code_provenance: Option<Provenance>,
    /// The number of each function's first block, for functions whose blocks have their address taken.
    pub(crate) first_blocks: FxHashMap<Global, u64>,
    /// The defined values of constants that are the same in every thread.
    pub(crate) constants: FxHashMap<Constant, Value>,
    /// Whether the constant that is being evaluated has named a thread-local variable.
    pub(crate) used_thread_local: bool,

    /// Why a global cannot be called or, if its binding says so, used at all. Each completes "@name, ...".
    pub(crate) refusals: FxHashMap<Global, String>,
    pub(crate) sections: FxHashMap<Slot, PlacedSection>,
    /// The ifuncs that the loader resolves, each with its resolver.
    pub(crate) resolvers: Vec<(Global, Pointer)>,
    /// What the resolvers have returned so far.
    pub(crate) ifunc_targets: FxHashMap<Global, Pointer>,
    /// In the order in which they run.
    pub(crate) constructors: Vec<Pointer>,
    pub(crate) destructors: Vec<Pointer>,
    /// For each call that has reached a function of another front end.
    pub(crate) crossings: FxHashMap<(Point, Routine), Rc<Crossing>>,
    /// For the calls whose callee has asked.
    pub(crate) return_addresses: FxHashMap<Point, Pointer>,
    pub(crate) native_frames: Option<NativeFrames>,
    /// An object of which nothing is known, once a signal's handler has needed it.
    pub(crate) signal_context: Option<Pointer>,
}

impl Image {
    /// The address of a function.
    pub fn routine_pointer(&self, routine: Routine) -> Pointer {
        Pointer { address: self.code + u64::from(routine.0) * self.stride, provenance: self.code_provenance }
    }

    /// The number that a routine at `address` would have.
    pub fn routine_at(&self, address: u64) -> Option<Routine> {
        let offset = address.checked_sub(self.code).filter(|offset| offset % self.stride == 0)?;
        u32::try_from(offset / self.stride).ok().map(Routine)
    }

    /// The address of a block; `None` if nothing takes the address of a block of that function.
    pub fn block_address(&self, function: Global, block: Block) -> Option<u64> {
        Some(self.code + self.most_routines * self.stride + self.first_blocks.get(&function)? + block.index() as u64)
    }

    /// Whether each thread has its own copy of a global.
    pub fn is_thread_local(&self, global: Global) -> bool {
        matches!(self.bindings[global.index()], Binding::ThreadLocal)
    }

    /// Whether asking for a global's address ends the run as unsupported.
    pub fn is_refused(&self, global: Global) -> bool {
        matches!(self.bindings[global.index()], Binding::Refused)
    }
}

impl<E: Engine> Machine<'_, E> {
    /// The address of a global, unless finding it would change anything.
    pub(crate) fn placed_global(&self, global: Global) -> Option<Pointer> {
        match self.image.bindings.get(global.index())? {
            Binding::At(pointer) => Some(*pointer),
            Binding::ThreadLocal => self.thread.thread_locals.get(&global).copied(),
            Binding::Unbound | Binding::Refused => None,
        }
    }

    /// `memory(...)` does not cover reads of constants, but memory sees only that their section is writable.
    pub(crate) fn reads_constant_of_section(&self, breach: &Breach) -> bool {
        let (Action::Access(Mode::Read, _), Problem::ExcludedEffect, Some(slot)) =
            (breach.action, &breach.problem, breach.object)
        else {
            return false;
        };
        let offset = breach.address.wrapping_sub(self.memory.objects()[slot].extent.base);
        self.image.sections.get(&slot).is_some_and(|section| section.constant_at(offset).is_some())
    }

    /// A breach in the image's terms, where those differ from memory's. Memory knows a section's variables only as
    /// limits on their pointers, and does not know where native frames would be.
    pub(crate) fn restate(&self, breach: &Breach) -> Option<Breach> {
        let Action::Access(mode, _) = breach.action else { return None };
        // C and C++ make no exception for `volatile`.
        if breach.problem == Problem::VolatileNull
            && matches!(self.program.language_at(self.point()), Some(Language::C | Language::Cpp))
        {
            return Some(Breach { problem: Problem::Null, ..breach.clone() }.with(Consequence::Undefined));
        }
        let Some(slot) = breach.object else {
            let frames = self.image.native_frames.as_ref().filter(|it| it.addresses.contains(&breach.address))?;
            let unmodelled = Breach { object: Some(frames.slot()), problem: Problem::NotProvided, ..breach.clone() };
            return (breach.problem == Problem::NoObject).then(|| unmodelled.with(Consequence::Unmodelled));
        };
        let section = self.image.sections.get(&slot)?;
        let offset = breach.address.wrapping_sub(self.memory.objects()[slot].extent.base);
        let (member, problem): (_, fn(String) -> Problem) = match breach.problem {
            Problem::OutOfRange(start, end) => (
                section.members.iter().find(|member| member.offsets == (start as u64..end as u64))?,
                Problem::OutsideMember,
            ),
            Problem::Captured(_) if mode == Mode::Write => (section.constant_at(offset)?, Problem::ConstantMember),
            _ => return None,
        };
        let problem = problem(self.program.name_of(member.global.into()));
        Some(Breach {
            problem,
            promise: None,
            other: Some(Trace::at(Point::header(member.global.into()))),
            ..breach.clone()
        })
    }
}
