//! Which address spaces two functions use. A pointer's value does not say which it is of, so they must not meet.

use std::collections::BTreeSet;

use llvet_ir::{Module, Type};
use llvet_semantics::decoded::MemoryOperation;
use rustc_hash::FxHashSet;

use super::constants::reachable_globals;
use crate::FunctionRef;

#[derive(Default)]
pub struct Spaces {
    all: BTreeSet<u32>,
    /// Those of the pointers that are loaded or stored, or that a global holds.
    in_memory: BTreeSet<u32>,
}

impl Spaces {
    /// Of both functions, and of all that they reach.
    pub fn of(subjects: [FunctionRef<'_>; 2]) -> Self {
        let mut spaces = Self::default();
        for subject @ (module, _) in subjects {
            let (mut all, mut in_memory) = (Vec::new(), Vec::new());
            for global in reachable_globals(subject) {
                in_memory.extend(module[global].as_variable().map(|variable| variable.ty));
                let Some(function) = module.function(global) else { continue };
                all.push(function.ty);
                for inst in function.layout.insts() {
                    let operands = function[inst].kind.operands().into_iter();
                    all.extend(operands.map(|operand| module.type_of(function, operand)).chain([function[inst].ty]));
                    in_memory.extend(MemoryOperation::of(module, function, inst).map(|access| access.ty));
                }
            }
            spaces.all.extend(spaces_in(module, [all, in_memory.clone()].concat()));
            spaces.in_memory.extend(spaces_in(module, in_memory));
        }
        spaces
    }

    pub fn has_others(&self) -> bool {
        self.all.iter().any(|&space| space != 0)
    }

    /// Whether a pointer of one space could be taken for that of another: through memory, or as null.
    pub fn may_be_confused(&self) -> bool {
        self.in_memory.len() > 1 || self.all.iter().filter(|&&space| space != 0).count() > 1
    }
}

fn spaces_in(module: &Module, mut pending: Vec<Type>) -> impl Iterator<Item = u32> {
    let mut seen = FxHashSet::default();
    while let Some(ty) = pending.pop() {
        if seen.insert(ty) {
            pending.extend(module.types.parts(ty));
        }
    }
    seen.into_iter().filter_map(|ty| module.types.address_space(ty))
}
