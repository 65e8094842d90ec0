//! Edits single instructions: their flags, metadata, addresses and places.

use llvet_ir::{Align, Call, Flags, InstData, InstKind, MdValue, Metadata, Module, Type, Value};

use super::{Editor, calls, is_working_call};

const COPIES: &[&str] = &["llvm.memcpy.", "llvm.memmove.", "llvm.memset."];

fn is_access(module: &Module, kind: &InstKind) -> bool {
    matches!(
        kind,
        InstKind::Load { .. } | InstKind::Store { .. } | InstKind::AtomicRmw { .. } | InstKind::CmpXchg { .. }
    ) || is_working_call(module, kind)
}

fn allowed_flags(kind: &InstKind) -> Flags {
    match kind {
        InstKind::Binary { op, .. } => op.allowed_flags(),
        InstKind::Cast { op, .. } => op.allowed_flags(),
        InstKind::Gep { .. } => Flags::GEP,
        InstKind::ICmp { .. } => Flags::SAMESIGN,
        _ => Flags::NONE,
    }
}

impl Editor<'_> {
    /// Makes one or two scopes, and puts each access in some of them, or apart from some of them.
    pub(super) fn add_alias_scopes(&mut self) -> Option<()> {
        let accesses = Some(self.insts_where(is_access)).filter(|accesses| accesses.len() > 1)?;
        let domain = self.named_node(None);
        let scopes: Vec<_> = (0..self.rng.usize(1..=2)).map(|_| self.named_node(Some(domain))).collect();
        let kinds = ["alias.scope", "noalias"].map(|kind| self.module.symbols.intern(kind));
        for &access in &accesses {
            let sides: Vec<_> = scopes.iter().map(|_| self.rng.usize(..5) / 2).collect();
            for (side, &kind) in kinds.iter().enumerate() {
                let members: Vec<_> = (0..scopes.len()).filter(|&it| sides[it] == side).map(|it| scopes[it]).collect();
                if !members.is_empty() {
                    let list = self.module.metadata.add_tuple(members.into_iter().map(MdValue::Node));
                    self.function[access].attachments.set(kind, list);
                }
            }
        }

        let Some(declarer) = self.module.find_global("llvm.experimental.noalias.scope.decl") else { return Some(()) };
        for scope in scopes {
            let before = match self.rng.u8(..4) {
                0 => continue,
                1 => self.rng.choice(accesses.iter().copied())?,
                _ => self.function.layout.insts().next()?,
            };
            let list = self.module.metadata.add_tuple([MdValue::Node(scope)]);
            let (ty, callee) = (self.module.function(declarer)?.ty, self.module.address_of(declarer));
            let call = Box::new(Call::new(ty, callee.into(), vec![Value::Metadata(list)]));
            self.function.insert_before(before, InstData::new(InstKind::Call { call }, Type::VOID));
        }
        Some(())
    }

    /// A domain, or a scope in `domain`. Its name makes it unique.
    fn named_node(&mut self, domain: Option<Metadata>) -> Metadata {
        let name = self.module.symbols.intern(format!("scope {}", self.module.metadata.ids().len()));
        self.module.metadata.add_tuple([MdValue::String(name)].into_iter().chain(domain.map(MdValue::Node)))
    }

    pub(super) fn mark_invariant_load(&mut self) -> Option<()> {
        let load = self.any_inst(|_, kind| matches!(kind, InstKind::Load { .. }))?;
        let (kind, empty) = (self.module.symbols.intern("invariant.load"), self.module.metadata.add_tuple([]));
        self.function[load].attachments.set(kind, empty);
        Some(())
    }

    /// Puts about half of a function's loads and stores in `!invariant.group`.
    pub(super) fn mark_invariant_groups(&mut self) -> Option<()> {
        let accesses = self.insts_where(|_, kind| matches!(kind, InstKind::Load { .. } | InstKind::Store { .. }));
        let (kind, empty) = (self.module.symbols.intern("invariant.group"), self.module.metadata.add_tuple([]));
        for &access in accesses.iter().filter(|_| self.rng.bool()) {
            self.function[access].attachments.set(kind, empty);
        }
        accesses.first().map(drop)
    }

    pub(super) fn restrict_stored_pointer(&mut self) -> Option<()> {
        let mut stores = self.insts_where(|_, kind| matches!(kind, InstKind::Store { .. }));
        stores.retain(|&store| {
            matches!(self.function[store].kind, InstKind::Store { value, .. } if self.module.type_of(self.function, value) == Type::PTR)
        });
        let store = self.rng.choice(stores)?;
        let component = self.module.symbols.intern(self.rng.choice(["address", "read_provenance"])?);
        let (kind, list) =
            (self.module.symbols.intern("captures"), self.module.metadata.add_tuple([MdValue::String(component)]));
        self.function[store].attachments.set(kind, list);
        Some(())
    }

    pub(super) fn add_flag(&mut self) -> Option<()> {
        let inst = self.any_inst(|_, kind| !allowed_flags(kind).is_empty())?;
        let data = &mut self.function[inst];
        let missing = allowed_flags(&data.kind).without(data.flags);
        let keywords: Vec<_> = Flags::KEYWORDS.iter().filter(|(flag, _)| missing.contains(*flag)).collect();
        // The keyword also gives the flags that it implies.
        data.flags = data.flags.union(Flags::from_keyword(self.rng.choice(keywords)?.1)?);
        Some(())
    }

    pub(super) fn overstate_alignment(&mut self) -> Option<()> {
        let access = self.any_inst(|_, kind| matches!(kind, InstKind::Load { .. } | InstKind::Store { .. }))?;
        if let InstKind::Load { align, .. } | InstKind::Store { align, .. } = &mut self.function[access].kind {
            *align = Some(Align::at_least(align.map_or(8, Align::bytes) << self.rng.u32(1..=3)));
        }
        Some(())
    }

    pub(super) fn shift_offset(&mut self) -> Option<()> {
        let gep = self.any_inst(|_, kind| matches!(kind, InstKind::Gep { .. }))?;
        let InstKind::Gep { indices, .. } = &mut self.function[gep].kind else { return None };
        let index = indices.last_mut()?;
        let constant = index.as_constant()?;
        let shifted = self.module.as_signed(constant)? + self.rng.choice([-64, -8, -1, 1, 4, 8, 32, 4096])?;
        *index = self.module.int(self.module[constant].ty, shifted).into();
        Some(())
    }

    pub(super) fn remove_write(&mut self) -> Option<()> {
        let write =
            self.any_inst(|module, kind| matches!(kind, InstKind::Store { .. }) || calls(module, kind, COPIES))?;
        self.function.remove_inst(write);
        Some(())
    }

    /// Moves a call of one of `callees` elsewhere in its block.
    pub(super) fn move_call(&mut self, callees: &[&str]) -> Option<()> {
        let inst = self.any_inst(|module, kind| calls(module, kind, callees))?;
        let layout = &mut self.function.layout;
        let others: Vec<_> = layout.block_insts(layout.inst_block(inst)?).filter(|&other| other != inst).collect();
        let before = self.rng.choice(others)?;
        layout.remove_inst(inst);
        layout.insert_inst_before(inst, before);
        Some(())
    }
}
