//! What an instruction does apart from giving its result.

use llvet_ir::{
    Access, AttributeKind, Attributes, Call, ConstantKind, Function, Inst, InstKind, MemoryEffects, MemoryLocation,
    TailKind, Value,
};

use crate::body::Body;
use crate::program::Callee;

pub(crate) fn union(a: Access, b: Access) -> Access {
    Access::ALL[a as usize | b as usize]
}

impl Body<'_> {
    /// What `inst` calls, if it is a call.
    pub fn callee(&self, inst: Inst) -> Option<Callee> {
        self[inst].kind.as_call().map(|call| self.program.callee(self.module, call))
    }

    pub fn is_statepoint(&self, inst: Inst) -> bool {
        self.callee(inst) == Some(Callee::Statepoint)
    }

    pub fn is_lifetime_marker(&self, inst: Inst) -> bool {
        matches!(self.callee(inst), Some(Callee::LifetimeStart | Callee::LifetimeEnd))
    }

    pub fn has_statepoints(&self) -> bool {
        self.program.has_statepoints && self.layout().insts().any(|inst| self.is_statepoint(inst))
    }

    /// The function whose attributes apply to `call`.
    pub fn declaration(&self, call: &Call) -> Option<&Function> {
        self.module.function(self.module.direct_callee(call)?).filter(|function| function.ty == call.ty)
    }

    /// The attributes of the call and of its callee, each as `pick` selects them.
    fn call_attributes(
        &self,
        call: &Call,
        pick: impl Fn(&llvet_ir::AttributeList) -> llvet_ir::AttributeSet,
    ) -> [&Attributes; 2] {
        let declared = self.declaration(call).map(|function| pick(&function.attributes)).unwrap_or_default();
        [&self.module[pick(&call.attributes)], &self.module[declared]]
    }

    pub fn call_has(&self, call: &Call, kind: AttributeKind) -> bool {
        self.call_attributes(call, |list| list.function).iter().any(|set| set.has(kind))
    }

    pub fn argument_attributes(&self, call: &Call, index: usize) -> [&Attributes; 2] {
        self.call_attributes(call, |list| list.param(index))
    }

    pub fn argument_has(&self, call: &Call, index: usize, kind: AttributeKind) -> bool {
        self.argument_attributes(call, index).iter().any(|set| set.has(kind))
    }

    /// The attributes of a parameter, or of a call's result.
    pub fn attributes_of(&self, value: Value) -> impl Iterator<Item = &Attributes> {
        let call = value.as_inst().and_then(|inst| self[inst].kind.as_call());
        let of_param = match value {
            Value::Param(index) => Some(&self.module[self.function().attributes.param(index as usize)]),
            _ => None,
        };
        call.into_iter().flat_map(|call| self.call_attributes(call, |list| list.result)).chain(of_param)
    }

    pub fn has_attribute(&self, value: Value, kind: AttributeKind) -> bool {
        self.attributes_of(value).any(|set| set.has(kind))
    }

    pub fn is_inline_asm(&self, call: &Call) -> bool {
        call.callee.as_constant().is_some_and(|it| matches!(self.module[it].kind, ConstantKind::InlineAsm(_)))
    }

    /// What the attributes of `call` let it do to memory. Operand bundles and assembly may do more than those say.
    pub fn memory_effects(&self, call: &Call) -> MemoryEffects {
        let [stated, declared] = self.call_attributes(call, |list| list.function).map(Attributes::memory);
        if call.bundles.is_empty() && !self.is_inline_asm(call) {
            stated.intersect(declared)
        } else {
            MemoryEffects::ANY
        }
    }

    fn overall_access(&self, call: &Call) -> Access {
        let effects = self.memory_effects(call);
        let copies = (0..call.args.len()).any(|index| self.argument_has(call, index, AttributeKind::ByVal));
        let start = if copies { Access::Read } else { Access::None };
        MemoryLocation::ALL.iter().map(|&location| effects.get(location)).fold(start, union)
    }

    /// Whether `inst` may leave the function by an exception. An `invoke` has an edge for that instead.
    pub fn may_unwind(&self, inst: Inst) -> bool {
        match &self[inst].kind {
            InstKind::Call { call } => {
                matches!(self.callee(inst), Some(Callee::Opaque | Callee::Statepoint))
                    && !self.call_has(call, AttributeKind::NoUnwind)
            }
            InstKind::Resume { .. } | InstKind::CleanupRet { .. } | InstKind::CatchSwitch { .. } => true,
            _ => false,
        }
    }

    /// Whether the next instruction surely runs after `inst`, unless that is undefined.
    pub fn always_continues(&self, inst: Inst) -> bool {
        match (&self[inst].kind, self.callee(inst)) {
            (InstKind::Call { call }, Some(Callee::Opaque | Callee::Statepoint)) => {
                !self.may_unwind(inst) && self.call_has(call, AttributeKind::WillReturn)
            }
            (InstKind::Store { volatile, .. }, _) => !volatile,
            (InstKind::CmpXchg { volatile, .. } | InstKind::AtomicRmw { volatile, .. }, _) => !volatile,
            (kind, _) => !kind.is_terminator(),
        }
    }

    /// Whether the result of `inst` depends on its operands alone, and nothing else comes of it but perhaps UB.
    pub fn is_pure(&self, inst: Inst) -> bool {
        use InstKind::*;
        match &self[inst].kind {
            FNeg { .. } | Binary { .. } | Cast { .. } | ICmp { .. } | FCmp { .. } | Select { .. } | Freeze { .. } => {
                true
            }
            ExtractElement { .. } | InsertElement { .. } | ShuffleVector { .. } => true,
            ExtractValue { .. } | InsertValue { .. } | Gep { .. } => true,
            Call { .. } => self.quiet_call(inst) == Some(Access::None),
            _ => false,
        }
    }

    /// The access of a call that does nothing else but return a plain value.
    fn quiet_call(&self, inst: Inst) -> Option<Access> {
        let InstKind::Call { call } = &self[inst].kind else { return None };
        match self.callee(inst)? {
            _ if call.tail == Some(TailKind::MustTail) || self[inst].ty == llvet_ir::Type::TOKEN => None,
            Callee::Total(_) => Some(Access::None),
            Callee::Opaque if self.always_continues(inst) && !self.call_has(call, AttributeKind::Convergent) => {
                (!self.has_attribute(inst.into(), AttributeKind::NoAlias)).then(|| self.overall_access(call))
            }
            _ => None,
        }
    }

    /// The address of a load that is neither volatile nor atomic.
    pub fn plain_load(&self, inst: Inst) -> Option<Value> {
        let InstKind::Load { pointer, volatile: false, atomic: None, .. } = self[inst].kind else { return None };
        Some(pointer)
    }

    /// The value and address of a store that is neither volatile nor atomic.
    pub fn plain_store(&self, inst: Inst) -> Option<(Value, Value)> {
        let InstKind::Store { value, pointer, volatile: false, atomic: None, .. } = self[inst].kind else {
            return None;
        };
        Some((value, pointer))
    }

    /// Whether `inst` may go once its result is unused.
    pub fn is_removable(&self, inst: Inst) -> bool {
        match self[inst].kind {
            InstKind::Phi { .. } | InstKind::Alloca { inalloca: false, .. } => true,
            InstKind::Call { .. } => self.quiet_call(inst).is_some_and(|access| !access.writes()),
            _ => self.is_pure(inst) || self.plain_load(inst).is_some(),
        }
    }

    /// Drops the metadata of `inst` whose kind `is_dropped`.
    pub fn drop_metadata(&mut self, inst: Inst, is_dropped: impl Fn(&[u8]) -> bool) {
        let mut attachments = self[inst].attachments.clone();
        attachments.0.retain(|entry| !is_dropped(&self.module[entry.0]));
        if attachments != self[inst].attachments {
            self.edit(inst, |data| data.attachments = attachments);
        }
    }

    /// Drops what `inst` claims about the accesses around it, once it or they have moved or changed their object.
    pub fn drop_alias_metadata(&mut self, inst: Inst) {
        self.drop_metadata(inst, |kind| {
            matches!(kind, b"tbaa" | b"tbaa.struct" | b"alias.scope" | b"noalias" | b"llvm.access.group")
                || kind.starts_with(b"invariant.")
        });
    }
}
