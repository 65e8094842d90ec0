//! Alias analysis: what an instruction may do to some bytes.
//!
//! Nothing is computed ahead. The only thing remembered is whether an object's address escapes, once that is asked.

use std::cell::RefCell;

use llvet_ir::{Access, Call, Captures, EntitySet, Inst, InstKind, MemoryLocation, Type, Value};
use rustc_hash::FxHashMap;

use super::address::Address;
use crate::body::Body;
use crate::program::CalleeKind;

/// Some bytes of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    pub address: Address,
    /// `None` stands for any part of the object, before the address too.
    pub size: Option<u64>,
}

impl Place {
    /// Whether `other` surely lies within this.
    pub fn covers(self, other: Self) -> bool {
        let (Some(own), Some(others)) = (self.span(), other.span()) else { return false };
        self.address.root == other.address.root && own.start <= others.start && others.end <= own.end
    }

    fn span(self) -> Option<std::ops::Range<i128>> {
        Some(self.address.offset..self.address.offset + i128::from(self.size?))
    }
}

/// A `memcpy`, `memmove` or `memset` that is not volatile.
#[derive(Clone, Copy)]
pub(crate) struct Transfer {
    pub target: Value,
    /// `memset` has none.
    pub source: Option<Value>,
    pub size: Option<u64>,
}

impl Body<'_> {
    pub fn place(&self, pointer: Value, size: Option<u64>) -> Place {
        Place { address: self.address(pointer), size }
    }

    /// The bytes that a load or store of `ty` touches.
    pub fn typed_place(&self, pointer: Value, ty: Type) -> Place {
        self.place(pointer, self.module.layout_of(ty).filter(|it| !it.scalable).map(|it| it.store_size))
    }

    pub fn transfer(&self, inst: Inst) -> Option<Transfer> {
        let callee = self.callee(inst).filter(|callee| matches!(callee, CalleeKind::Copy | CalleeKind::Fill))?;
        let [target, source, size, volatile] = self[inst].kind.as_call()?.args[..] else { return None };
        let (source, size) = ((callee == CalleeKind::Copy).then_some(source), self.literal(size).map(|size| size.bits));
        self.is_literal(volatile, 0).then_some(Transfer { target, source, size })
    }

    /// What a plain store or a transfer writes.
    pub fn written_place(&self, inst: Inst) -> Option<Place> {
        match self.plain_store(inst) {
            Some((value, pointer)) => Some(self.typed_place(pointer, self.type_of(value))),
            None => self.transfer(inst).map(|transfer| self.place(transfer.target, transfer.size)),
        }
    }

    pub fn is_alloca(&self, value: Value) -> bool {
        value.as_inst().is_some_and(|inst| matches!(self[inst].kind, InstKind::Alloca { .. }))
    }

    fn is_noalias_parameter(&self, value: Value) -> bool {
        matches!(value, Value::Param(_)) && self.contract_of(value).pointer.noalias
    }

    /// Whether the callee keeps no trace of argument `index`.
    pub fn is_uncaptured(&self, call: &Call, index: usize) -> bool {
        let contract = self.argument_contract(call, index);
        contract.pointer.captures == Captures::NONE || contract.byval.is_some()
    }

    /// Every instruction that reaches memory through `object`, unless its address goes anywhere else.
    pub fn accesses(&self, object: Value) -> Option<Vec<Inst>> {
        let (mut accesses, mut pointers) = (Vec::new(), vec![object]);
        while let Some(pointer) = pointers.pop() {
            for &user in self.users(pointer) {
                match &self[user].kind {
                    InstKind::Gep { .. } if self[user].ty == self.type_of(pointer) => pointers.push(user.into()),
                    InstKind::Load { volatile: false, .. } => accesses.push(user),
                    InstKind::Store { value, volatile: false, .. } if *value != pointer => accesses.push(user),
                    _ if self.is_lifetime_marker(user) || self.transfer(user).is_some() => accesses.push(user),
                    kind => {
                        let call = kind.as_call().filter(|call| call.callee != pointer && call.bundles.is_empty())?;
                        let keeps = |index| call.args[index] == pointer && !self.is_uncaptured(call, index);
                        accesses.push((!(0..call.args.len()).any(keeps)).then_some(user)?);
                    }
                }
            }
        }
        Some(accesses)
    }
}

/// The questions of one pass about one function. Its edits must not make an address escape.
pub(crate) struct AliasAnalysis {
    /// The allocas that last as long as the function: those that run before any call.
    slots: EntitySet<Inst>,
    private: RefCell<FxHashMap<Value, bool>>,
}

impl AliasAnalysis {
    pub fn new(body: &Body) -> Self {
        let may_save_stack = |inst| body.callee(inst) == Some(CalleeKind::Opaque);
        let leading = body.layout().block_insts(body.entry()).take_while(|&inst| !may_save_stack(inst));
        let is_slot = |&inst: &Inst| {
            matches!(body[inst].kind, InstKind::Alloca { count: None, inalloca: false, swifterror: false, .. })
        };
        let mut slots = EntitySet::new();
        slots.extend(leading.filter(is_slot));
        Self { slots, private: RefCell::default() }
    }

    /// The size of `value`, if it is an alloca of a fixed size that lasts as long as the function.
    pub fn slot_size(&self, body: &Body, value: Value) -> Option<u64> {
        let inst = value.as_inst().filter(|&inst| self.slots.contains(inst))?;
        let InstKind::Alloca { allocated, .. } = body[inst].kind else { return None };
        body.module.layout_of(allocated).filter(|layout| !layout.scalable).map(|layout| layout.size)
    }

    /// Whether only `object` and steps from it reach its memory, as far as that is written while the function runs.
    pub fn is_private(&self, body: &Body, object: Value) -> bool {
        (body.is_alloca(object) || body.is_noalias_parameter(object))
            && *self.private.borrow_mut().entry(object).or_insert_with(|| body.accesses(object).is_some())
    }

    /// Whether two places may share a byte, given that one of them is written.
    pub fn may_alias(&self, body: &Body, a: Place, b: Place) -> bool {
        if let (true, Some(x), Some(y)) = (a.address.root == b.address.root, a.span(), b.span()) {
            // Addresses wrap, so places that are very far apart may meet again.
            let extent = x.end.max(y.end) - x.start.min(y.start);
            return x.start < y.end && y.start < x.end || extent >> body.index_width(a.address.root).min(64) != 0;
        }
        let (Some(x), Some(y)) = (a.address.object, b.address.object) else { return true };
        let is_own = |object| body.is_alloca(object) || body.is_noalias_parameter(object);
        let is_variable =
            |object| body.module.as_global(object).is_some_and(|it| body.module[it].as_variable().is_some());
        let excludes = |own, other| {
            is_own(own) && (is_own(other) || is_variable(other) || matches!(other, Value::Param(_)))
                || self.is_private(body, own)
        };
        x == y || !(is_variable(x) && is_variable(y) || excludes(x, y) || excludes(y, x))
    }

    /// What `inst` may do to `place`. Starting or ending an object's lifetime counts as writing it.
    pub fn access(&self, body: &Body, inst: Inst, place: Place) -> Access {
        let variable = place.address.object.and_then(|it| body.module[body.module.as_global(it)?].as_variable());
        match self.access_if_writable(body, inst, place) {
            // A collection may move any object, and rewrite any slot.
            _ if body.is_statepoint(inst) => Access::ReadWrite,
            access if variable.is_some_and(|variable| variable.constant) => access.intersect(Access::Read),
            access => access,
        }
    }

    fn access_if_writable(&self, body: &Body, inst: Inst, place: Place) -> Access {
        let through = |other: Place, access| if self.may_alias(body, other, place) { access } else { Access::None };
        let is_private = || place.address.object.is_some_and(|object| self.is_private(body, object));
        // Whatever orders memory may let another thread at everything that it can reach.
        let ordered = |pointer: Option<Value>| match pointer {
            _ if !is_private() => Access::ReadWrite,
            Some(pointer) => through(body.place(pointer, None), Access::ReadWrite),
            None => Access::None,
        };
        if let Some(pointer) = body.plain_load(inst) {
            return through(body.typed_place(pointer, body[inst].ty), Access::Read);
        }
        if let Some(written) = body.written_place(inst) {
            let read = body.transfer(inst).and_then(|transfer| Some(body.place(transfer.source?, transfer.size)));
            return through(written, Access::Write).union(read.map_or(Access::None, |it| through(it, Access::Read)));
        }
        match (&body[inst].kind, body.callee(inst)) {
            (&InstKind::Load { pointer, .. } | &InstKind::Store { pointer, .. }, _) => ordered(Some(pointer)),
            (_, Some(CalleeKind::Total(_) | CalleeKind::Annotation)) => Access::None,
            (InstKind::Call { call }, Some(CalleeKind::LifetimeStart | CalleeKind::LifetimeEnd)) => {
                through(body.place(call.args[0], None), Access::Write)
            }
            (InstKind::Call { call } | InstKind::Invoke { call, .. } | InstKind::CallBr { call, .. }, _) => {
                let effects = body.memory_effects(call);
                let elsewhere = effects.get(MemoryLocation::Other).union(effects.get(MemoryLocation::Errno));
                let by_argument = (0..call.args.len()).map(|index| match argument_access(body, call, index) {
                    Access::None => Access::None,
                    access => through(body.place(call.args[index], None), access),
                });
                by_argument.fold(if is_private() { Access::None } else { elsewhere }, Access::union)
            }
            (InstKind::Fence { .. } | InstKind::CmpXchg { .. } | InstKind::AtomicRmw { .. }, _) => ordered(None),
            (InstKind::VaArg { .. } | InstKind::CatchPad { .. } | InstKind::CatchRet { .. }, _) => ordered(None),
            _ => Access::None,
        }
    }
}

/// What the callee may do through argument `index`.
fn argument_access(body: &Body, call: &Call, index: usize) -> Access {
    let types = &body.module.types;
    if types.address_space(types.scalar(body.type_of(call.args[index]))).is_none() {
        return Access::None;
    }
    let contract = body.argument_contract(call, index);
    if contract.byval.is_some() {
        // The copy is made whatever the callee promises.
        return Access::Read;
    }
    contract.pointer.access().intersect(body.memory_effects(call).get(MemoryLocation::Argument))
}
