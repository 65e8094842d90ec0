//! What can be dropped from a global or an instruction that itself stays.

use llvet_ir::{
    AttributeKind, AttributeList, AttributeSet, Flags, Global, GlobalKind, Inst, InstData, Linkage, Module, Symbol,
};

use crate::program::edit_instructions;

#[derive(Clone, Copy, Debug)]
pub(super) enum Decoration {
    /// The whole module's debug information, named metadata and source name.
    Provenance,
    Flags(Flags),
    Attachment(Symbol),
    /// The attributes of one kind, in the slot that [`slots`] lists at this position.
    Attribute(usize, AttributeKind),
    Bundles,
    /// A variable's first value, which becomes zero.
    Initializer,
    /// Local linkage, `dso_local`, `unnamed_addr`, a section and a comdat.
    Placement,
}

fn slots(list: &AttributeList) -> impl Iterator<Item = AttributeSet> {
    [list.function, list.result].into_iter().chain(list.params.iter().copied())
}

fn attributes(module: &Module, list: &AttributeList) -> Vec<Decoration> {
    let sets = slots(list).enumerate();
    let kinds = sets.flat_map(|(slot, set)| module[set].iter().map(move |attribute| (slot, attribute.kind())));
    let mut kinds: Vec<_> = kinds.collect();
    kinds.dedup();
    kinds.into_iter().map(|(slot, kind)| Decoration::Attribute(slot, kind)).collect()
}

impl Decoration {
    pub fn of_global(module: &Module, global: Global) -> Vec<Self> {
        match &module[global].kind {
            GlobalKind::Function(function) => {
                [attributes(module, &function.attributes), vec![Self::Placement]].concat()
            }
            GlobalKind::Variable(_) => vec![Self::Initializer, Self::Placement],
            _ => Vec::new(),
        }
    }

    pub fn of_inst(module: &Module, inst: &InstData) -> Vec<Self> {
        let flags = Flags::KEYWORDS.iter().map(|&(flag, _)| flag).filter(|&flag| inst.flags.contains(flag));
        // `inbounds` implies `nusw`, so they go together.
        let flags = flags.map(|flag| if flag == Flags::NUSW { flag | Flags::INBOUNDS } else { flag }).map(Self::Flags);
        let mut all: Vec<_> = flags.chain(inst.attachments.iter().map(|(kind, _)| Self::Attachment(kind))).collect();
        if let Some(call) = inst.kind.as_call() {
            all.extend(attributes(module, &call.attributes));
            all.extend((!call.bundles.is_empty()).then_some(Self::Bundles));
        }
        all
    }

    pub fn remove(self, module: &mut Module, global: Global, inst: Option<Inst>) {
        match (self, inst) {
            (Self::Provenance, _) => remove_provenance(module),
            (Self::Initializer, _) => {
                let zero = module.zero(module[global].value_type());
                if let GlobalKind::Variable(variable) = &mut module[global].kind {
                    variable.initializer = variable.initializer.and(Some(zero));
                }
            }
            (Self::Placement, _) => {
                let data = &mut module[global];
                (data.dso_local, data.unnamed_addr, data.section, data.comdat) = Default::default();
                data.linkage = if data.linkage.is_local() { Linkage::External } else { data.linkage };
            }
            (_, None) => drop(module.edit_function(global, |module, it| self.remove_from(module, &mut it.attributes))),
            (_, Some(inst)) => drop(module.edit_function(global, |module, function| {
                let data = &mut function[inst];
                match (self, data.kind.as_call_mut()) {
                    (Self::Flags(flags), _) => data.flags = data.flags.without(flags),
                    (Self::Attachment(kind), _) => data.attachments.remove(kind),
                    (Self::Bundles, Some(call)) => call.bundles.clear(),
                    (_, Some(call)) => self.remove_from(module, &mut call.attributes),
                    (_, None) => {}
                }
            })),
        }
    }

    fn remove_from(self, module: &mut Module, list: &mut AttributeList) {
        let Self::Attribute(slot, kind) = self else { return };
        if let Some(set) = [&mut list.function, &mut list.result].into_iter().chain(&mut list.params).nth(slot) {
            *set = module.filter_attributes(*set, |attribute| attribute.kind() != kind);
        }
    }
}

fn remove_provenance(module: &mut Module) {
    module.source_filename = None;
    module.named_metadata.clear();
    let mut kinds = vec![Symbol::DBG];
    // These refer to debug locations.
    kinds.extend(["llvm.loop", "DIAssignID", "heapallocsite"].iter().filter_map(|kind| module.symbols.find(kind)));
    module.globals.ids().to_vec().into_iter().for_each(|global| module[global].attachments.remove(Symbol::DBG));
    edit_instructions(module, |inst| {
        inst.debug_records.clear();
        kinds.iter().for_each(|&kind| inst.attachments.remove(kind));
    });
}
