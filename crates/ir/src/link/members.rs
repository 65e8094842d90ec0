//! Which members of archives a program needs, as a linker decides it.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{GlobalData, Linkage, Module, Name};

/// A module that may be linked.
pub struct Candidate {
    /// The module.
    pub module: Module,
    /// Whether it is linked only if it defines something that the others lack.
    pub is_member: bool,
}

/// The modules to link, in their order. If all are members then all are wanted, since nothing else says which.
///
/// The order of archives does not matter, but that the first member which defines a name is the one taken.
pub fn needed_modules(candidates: Vec<Candidate>) -> Vec<Module> {
    let mut is_taken: Vec<bool> = candidates.iter().map(|candidate| !candidate.is_member).collect();
    if !is_taken.contains(&true) {
        is_taken.fill(true);
    } else if is_taken.contains(&false) {
        take_members(&candidates, &mut is_taken);
    }
    candidates.into_iter().zip(is_taken).filter(|(_, is_taken)| *is_taken).map(|(it, _)| it.module).collect()
}

fn take_members(candidates: &[Candidate], is_taken: &mut [bool]) {
    let mut providers = FxHashMap::default();
    let mut resolution = Resolution { defined: FxHashSet::default(), wanted: vec![b"main"] };
    for (index, Candidate { module, is_member }) in candidates.iter().enumerate() {
        if *is_member {
            names(module, is_definition).for_each(|name| _ = providers.entry(name).or_insert(index));
        } else {
            resolution.take(module);
        }
    }
    let mut next = 0;
    while let Some(&name) = resolution.wanted.get(next) {
        if let Some(&index) = providers.get(name).filter(|_| !resolution.defined.contains(name)) {
            is_taken[index] = true;
            resolution.take(&candidates[index].module);
        }
        next += 1;
    }
}

struct Resolution<'a> {
    defined: FxHashSet<&'a [u8]>,
    /// In the order in which they were met, with repeats.
    wanted: Vec<&'a [u8]>,
}

impl<'a> Resolution<'a> {
    fn take(&mut self, module: &'a Module) {
        self.defined.extend(names(module, is_definition));
        self.wanted.extend(names(module, is_reference));
    }
}

fn names(module: &Module, is_wanted: fn(&GlobalData) -> bool) -> impl Iterator<Item = &[u8]> {
    module.globals.iter().filter_map(move |(_, data)| match data.name {
        // A first byte of 1 only turns the target's mangling off.
        Name::Text(name) if is_wanted(data) => Some(module[name].strip_prefix(&[1]).unwrap_or(&module[name])),
        _ => None,
    })
}

fn is_definition(data: &GlobalData) -> bool {
    let is_symbol =
        !data.linkage.is_local() && !matches!(data.linkage, Linkage::AvailableExternally | Linkage::Appending);
    is_symbol && !data.is_declaration()
}

/// A weak reference takes no member.
fn is_reference(data: &GlobalData) -> bool {
    data.linkage == Linkage::AvailableExternally || data.is_declaration() && data.linkage != Linkage::ExternWeak
}
