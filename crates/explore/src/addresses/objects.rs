//! What holds of an address in every layout: where it lies in its object, and which others it differs from.

use llvet_ir::{Global, Module};
use llvet_machine::{Inspector, Pointer};
use llvet_semantics::decoded::section_of;
use rustc_hash::FxHashMap;

/// How many bytes of two globals are compared, to rule out that they are merged.
const MOST_COMPARED: u64 = 1 << 12;

/// A value that depends on where one object lies.
#[derive(Clone, Copy)]
pub struct Address {
    /// Where the object starts, if that is known.
    pub base: Option<u64>,
    /// The address in this run, with the provenance of the pointer that it was computed from.
    pub pointer: Pointer,
}

impl Address {
    /// One of which nothing is known.
    pub const UNKNOWN: Self = Self { base: None, pointer: Pointer::NULL };

    pub fn of(pointer: Pointer, state: &dyn Inspector) -> Self {
        let base = pointer.provenance.and_then(|provenance| state.object(provenance)).map(|(_, base)| base);
        Self { base, pointer }
    }

    /// Whether it is a multiple of `align` in every layout. An object gets exactly the alignment that it asks for.
    pub fn is_aligned(self, align: u64) -> bool {
        align == 1 || self.base.is_some_and(|base| (base | self.pointer.address).is_multiple_of(align))
    }

    /// Whether it is that of a byte of a live object.
    pub fn is_inside(self, state: &mut dyn Inspector) -> bool {
        self.base.is_some() && !state.bytes(self.pointer, 1).is_empty()
    }

    /// Whether it lies in its object or at its end, so that reaching it has not wrapped round.
    pub fn is_in_bounds(self, state: &mut dyn Inspector) -> bool {
        self.base == Some(self.pointer.address)
            || self.is_inside(state)
            || Self { pointer: self.pointer.offset(u64::MAX), ..self }.is_inside(state)
    }
}

/// The globals of a run, by address.
pub struct GlobalMap<'a> {
    module: &'a Module,
    functions: FxHashMap<u64, Global>,
    /// By the start of their object, which the variables of a section may share.
    variables: FxHashMap<u64, Global>,
    /// The start of the object that holds all functions and blocks.
    code: Option<u64>,
}

impl<'a> GlobalMap<'a> {
    /// The module must have been loaded.
    pub fn new(module: &'a Module, state: &mut dyn Inspector) -> Self {
        let mut map = Self { module, functions: FxHashMap::default(), variables: FxHashMap::default(), code: None };
        for (global, data) in module.globals.iter() {
            let Some(start) = state.address_of(global) else { continue };
            let Some(base) = Address::of(start, state).base else { continue };
            if data.as_function().is_some() {
                map.functions.insert(start.address, global);
                map.code = Some(base);
            } else if data.as_variable().is_some() {
                map.variables.insert(base, global);
            }
        }
        map
    }

    /// The function that starts at an address, or the variable that it is based on.
    pub fn global_at(&self, address: Address) -> Option<Global> {
        match address.base? {
            base if Some(base) == self.code => self.functions.get(&address.pointer.address).copied(),
            base => self.variables.get(&base).copied(),
        }
    }

    fn is_function(&self, address: Address) -> bool {
        address.base == self.code && self.global_at(address).is_some()
    }

    /// Whether the distance between two addresses is the same in every layout.
    pub fn share_object(&self, left: Address, right: Address, state: &mut dyn Inspector) -> bool {
        let Some(base) = left.base.filter(|_| left.base == right.base) else { return false };
        if left.base == self.code {
            return left.pointer.address == right.pointer.address;
        }
        // Promises give one object several provenances. But a dead object's addresses may be another's by now, and
        // nothing fixes the order of a section's variables.
        let is_section = self.global_at(left).is_some_and(|global| section_of(self.module, global).is_some());
        let mut is_live = |it: Address| !state.bytes(Pointer { address: base, ..it.pointer }, 1).is_empty();
        left.pointer.provenance == right.pointer.provenance || (!is_section && is_live(left) && is_live(right))
    }

    pub fn is_never_null(&self, address: Address, state: &mut dyn Inspector) -> bool {
        self.is_function(address) || address.is_in_bounds(state)
    }

    /// Whether addresses in two objects differ in every layout.
    pub fn always_differ(&self, left: Address, right: Address, state: &mut dyn Inspector) -> bool {
        [left, right].into_iter().all(|it| self.is_function(it) || it.is_inside(state))
            && !self.may_be_merged(left, right, state)
    }

    /// A global whose address is not significant may be merged with another that has the same contents (LangRef,
    /// "Global Variables").
    fn may_be_merged(&self, left: Address, right: Address, state: &mut dyn Inspector) -> bool {
        let (Some(first), Some(second)) = (self.global_at(left), self.global_at(right)) else { return false };
        let (ours, theirs) = (state.bytes(left.pointer, MOST_COMPARED), state.bytes(right.pointer, MOST_COMPARED));
        let differs = ours.iter().zip(&theirs).any(|(a, b)| a.is_data() && b.is_data() && a.bits != b.bits);
        [first, second].into_iter().any(|global| self.module[global].unnamed_addr.is_some())
            && self.is_function(left) == self.is_function(right)
            && !differs
    }
}
