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

/// The modules to link, in their order, for a program that starts at `entry`, or else at `main`.
///
/// With no `entry` and only members, all are wanted, since nothing says which. The order of archives does not matter,
/// but that the first member which defines a name is the one taken.
pub fn needed_modules(candidates: Vec<Candidate>, entry: Option<&str>) -> Vec<Module> {
    let mut is_taken: Vec<bool> = candidates.iter().map(|candidate| !candidate.is_member).collect();
    if is_taken.contains(&false) && (entry.is_some() || is_taken.contains(&true)) {
        take_members(&candidates, entry.unwrap_or("main"), &mut is_taken);
    }
    // If no member has the entry either, the error can then suggest a name.
    if !is_taken.contains(&true) {
        is_taken.fill(true);
    }
    candidates.into_iter().zip(is_taken).filter(|(_, is_taken)| *is_taken).map(|(it, _)| it.module).collect()
}

fn take_members(candidates: &[Candidate], entry: &str, is_taken: &mut [bool]) {
    let mut providers = FxHashMap::default();
    let mut resolution = Resolution { defined: FxHashSet::default(), wanted: vec![entry.as_bytes()] };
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
