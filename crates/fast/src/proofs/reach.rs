//! What the accesses of an instruction may reach, as far as the text of its function says.

use llvet_ir::{EntitySet, Function, Inst, InstKind};
use llvet_machine::engine::{Operand, Program};
use llvet_memory::Permission;
use llvet_semantics::decoded::{MemoryOperation, underlying_global, underlying_object};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::calls::{CallFacts, CallKind};

/// A set of objects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Reach {
    /// One alloca of this call, to which no other function keeps a pointer.
    Confined(Inst),
    /// Any other alloca of this call.
    Escaped(Inst),
    /// Those that a parameter or a constant can point to. They are older than this call's allocas.
    Outer,
    /// Those that a callee can reach without its arguments.
    Shared,
    /// All.
    Anything,
}

/// An access that an instruction may make.
#[derive(Clone, Copy, Debug)]
pub(super) struct Contact {
    pub reach: Reach,
    pub writes: bool,
    /// Its pointer, if this function has that.
    pub pointer: Option<Operand>,
    /// The bytes from there on, if their number is fixed.
    pub length: Option<u64>,
}

/// Many contacts, as far as conflicts with them go.
#[derive(Clone, Debug, Default)]
pub(super) struct Contacts {
    /// Whether any with this reach writes.
    by_reach: FxHashMap<Reach, bool>,
    /// The same for all that are not confined, and for all.
    unconfined: Option<bool>,
    all: Option<bool>,
}

impl Contacts {
    pub fn add(&mut self, Contact { reach, writes, .. }: Contact) {
        *self.by_reach.entry(reach).or_default() |= writes;
        self.all = self.all.max(Some(writes));
        if !matches!(reach, Reach::Confined(_)) {
            self.unconfined = self.unconfined.max(Some(writes));
        }
    }

    /// Whether one of them may touch the same byte as `contact`, with one of the two writing.
    pub fn may_conflict(&self, contact: Contact) -> bool {
        let of = |reach| self.by_reach.get(&reach).copied();
        let overlapping = match contact.reach {
            Reach::Anything => self.all,
            Reach::Shared => self.unconfined,
            own @ Reach::Confined(_) => of(own).max(of(Reach::Anything)),
            own @ (Reach::Escaped(_) | Reach::Outer) => of(own).max(of(Reach::Anything)).max(of(Reach::Shared)),
        };
        overlapping.is_some_and(|wrote| wrote || contact.writes)
    }
}

/// Finds the contacts of a function's instructions.
pub(super) struct ContactFinder<'a, 'm> {
    program: &'a Program<'m>,
    function: &'m Function,
    escaped: EntitySet<Inst>,
}

impl<'a, 'm> ContactFinder<'a, 'm> {
    pub fn new(program: &'a Program<'m>, function: &'m Function) -> Self {
        let mut finder = Self { program, function, escaped: EntitySet::new() };
        for inst in function.layout.insts() {
            for operand in finder.escaping_operands(inst) {
                if let Some(alloca) = finder.alloca_under(operand) {
                    finder.escaped.insert(alloca);
                }
            }
        }
        finder
    }

    fn alloca_under(&self, pointer: Operand) -> Option<Inst> {
        let object = underlying_object(self.function, pointer).as_inst();
        object.filter(|&inst| matches!(self.function[inst].kind, InstKind::Alloca { .. }))
    }

    /// The operands of which an instruction may make a copy that [`alloca_under`](Self::alloca_under) cannot follow.
    fn escaping_operands(&self, inst: Inst) -> SmallVec<[Operand; 3]> {
        if let Some(call) = CallFacts::of(self.program, self.function, inst) {
            let has_result = super::calls::may_hold_pointer(self.program.module, call.site.result());
            let copied =
                call.arguments().filter(|(_, it)| it.kept != Permission::Nothing || (it.may_be_returned && has_result));
            return copied.map(|(arg, _)| arg).collect();
        }
        match &self.function[inst].kind {
            InstKind::Load { .. } | InstKind::ICmp { .. } => SmallVec::new(),
            InstKind::Gep { .. } if self.alloca_under(inst.into()).is_some() => SmallVec::new(),
            InstKind::Store { value, .. } => SmallVec::from_slice(&[*value]),
            kind => kind.operands().into_iter().collect(),
        }
    }

    /// `None` for a pointer into a constant, which nothing can alias.
    fn contact(&self, pointer: Operand, writes: bool) -> Option<Contact> {
        let module = self.program.module;
        let reach = match (self.alloca_under(pointer), underlying_object(self.function, pointer)) {
            (Some(alloca), _) if self.escaped.contains(alloca) => Reach::Escaped(alloca),
            (Some(alloca), _) => Reach::Confined(alloca),
            (None, Operand::Param(_)) => Reach::Outer,
            (None, Operand::Constant(constant)) => match underlying_global(module, constant) {
                Some(global)
                    if module[global].as_variable().is_some_and(|it| it.constant && it.initializer.is_some()) =>
                {
                    return None;
                }
                Some(_) => Reach::Outer,
                None => Reach::Anything,
            },
            (None, _) => Reach::Anything,
        };
        Some(Contact { reach, writes, pointer: Some(pointer), length: None })
    }

    /// The accesses that count against an instruction's alias scopes.
    pub fn of(&self, inst: Inst) -> SmallVec<[Contact; 2]> {
        if let Some(operation) = MemoryOperation::of(self.program.module, self.function, inst) {
            let layout = self.program.module.layout_of(operation.ty).filter(|layout| !layout.scalable);
            let contact = self.contact(operation.pointer, operation.access.writes());
            return contact.map(|it| Contact { length: layout.map(|it| it.store_size), ..it }).into_iter().collect();
        }
        let Some(call) = CallFacts::of(self.program, self.function, inst) else { return SmallVec::new() };
        let accessed = call.arguments().filter(|(_, usage)| usage.reads || usage.writes);
        let mut contacts: SmallVec<_> = accessed.filter_map(|(arg, usage)| self.contact(arg, usage.writes)).collect();
        let elsewhere = call.effects.elsewhere();
        if elsewhere.reads() || elsewhere.writes() {
            let reach = if call.kind == CallKind::Opaque { Reach::Anything } else { Reach::Shared };
            contacts.push(Contact { reach, writes: elsewhere.writes(), pointer: None, length: None });
        }
        contacts
    }
}
