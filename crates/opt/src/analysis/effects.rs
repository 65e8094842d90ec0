//! What an instruction does apart from giving its result.

use llvet_ir::{
    Access, AttributeList, AttributeSet, Call, ConstantKind, Function, Inst, InstKind, MemoryEffects, MemoryLocation,
    TailKind, Value,
};
use llvet_semantics::decoded::{FunctionContract, ParamContract, SetContract};

use crate::body::Body;
use crate::program::CalleeKind;

impl Body<'_> {
    /// What `inst` calls, if it is a call.
    pub fn callee(&self, inst: Inst) -> Option<CalleeKind> {
        self[inst].kind.as_call().map(|call| self.program.callee(self.module, call))
    }

    pub fn is_statepoint(&self, inst: Inst) -> bool {
        self.callee(inst) == Some(CalleeKind::Statepoint)
    }

    pub fn is_lifetime_marker(&self, inst: Inst) -> bool {
        matches!(self.callee(inst), Some(CalleeKind::LifetimeStart | CalleeKind::LifetimeEnd))
    }

    pub fn has_statepoints(&self) -> bool {
        self.program.has_statepoints && self.layout().insts().any(|inst| self.is_statepoint(inst))
    }

    /// The function whose attributes apply to `call`.
    pub fn declaration(&self, call: &Call) -> Option<&Function> {
        self.module.function(self.module.direct_callee(call)?).filter(|function| function.ty == call.ty)
    }

    pub fn contract(&self, set: AttributeSet) -> &SetContract {
        &self.program.contracts[set]
    }

    /// The contracts of the call and of its callee, from the sets that `pick` selects.
    fn contracts_at(&self, call: &Call, pick: impl Fn(&AttributeList) -> AttributeSet) -> [&SetContract; 2] {
        let declared = self.declaration(call).map(|function| pick(&function.attributes)).unwrap_or_default();
        [self.contract(pick(&call.attributes)), self.contract(declared)]
    }

    pub fn call_contract(&self, call: &Call) -> FunctionContract {
        let [site, declared] = self.contracts_at(call, |list| list.function);
        declared.function.at_call(call, &site.function)
    }

    fn param_contract_at(&self, call: &Call, pick: impl Fn(&AttributeList) -> AttributeSet) -> ParamContract {
        let [site, declared] = self.contracts_at(call, pick);
        let mut contract = site.param.clone();
        contract.add(&declared.param);
        contract
    }

    pub fn argument_contract(&self, call: &Call, index: usize) -> ParamContract {
        self.param_contract_at(call, |list| list.param(index))
    }

    /// What attributes promise of a parameter, or of a call's result.
    pub fn contract_of(&self, value: Value) -> ParamContract {
        if let Value::Param(index) = value {
            return self.contract(self.function().attributes.param(index as usize)).param.clone();
        }
        let call = value.as_inst().and_then(|inst| self[inst].kind.as_call());
        call.map(|call| self.param_contract_at(call, |list| list.result)).unwrap_or_default()
    }

    pub fn is_inline_asm(&self, call: &Call) -> bool {
        call.callee.as_constant().is_some_and(|it| matches!(self.module[it].kind, ConstantKind::InlineAsm(_)))
    }

    /// What the attributes of `call` let it do to memory. Assembly may do more than those say.
    pub fn memory_effects(&self, call: &Call) -> MemoryEffects {
        if self.is_inline_asm(call) { MemoryEffects::ANY } else { self.call_contract(call).memory }
    }

    fn overall_access(&self, call: &Call) -> Access {
        let effects = self.memory_effects(call);
        let copies = (0..call.args.len()).any(|index| self.argument_contract(call, index).byval.is_some());
        let start = if copies { Access::Read } else { Access::None };
        MemoryLocation::ALL.iter().map(|&location| effects.get(location)).fold(start, Access::union)
    }

    /// Whether `inst` may leave the function by an exception. An `invoke` has an edge for that instead.
    pub fn may_unwind(&self, inst: Inst) -> bool {
        match &self[inst].kind {
            InstKind::Call { call } => {
                matches!(self.callee(inst), Some(CalleeKind::Opaque | CalleeKind::Statepoint))
                    && !self.call_contract(call).nounwind
            }
            InstKind::Resume { .. } | InstKind::CleanupRet { .. } | InstKind::CatchSwitch { .. } => true,
            _ => false,
        }
    }

    /// Whether the next instruction surely runs after `inst`, unless that is undefined.
    pub fn always_continues(&self, inst: Inst) -> bool {
        match (&self[inst].kind, self.callee(inst)) {
            (InstKind::Call { call }, Some(CalleeKind::Opaque | CalleeKind::Statepoint)) => {
                !self.may_unwind(inst) && self.call_contract(call).willreturn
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
            CalleeKind::Total(_) => Some(Access::None),
            CalleeKind::Opaque if self.always_continues(inst) && !self.call_contract(call).convergent => {
                (!self.contract_of(inst.into()).pointer.noalias).then(|| self.overall_access(call))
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
