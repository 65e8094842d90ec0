//! What is promised of a function or a call as a whole (LangRef, "Function Attributes").

use std::ops::RangeInclusive;

use llvet_ir::{ALLOC_KINDS, Access, AttributeKind, Call, Function, MemoryEffects, MemoryLocation, Module, TailKind};

use super::Language;
use crate::Denormals;

/// `allocsize`: the arguments whose product is the size of the block that is returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AllocSize {
    /// The position of the size of an element.
    pub size: u32,
    /// The position of their number, which is otherwise one.
    pub count: Option<u32>,
}

/// The words of `allockind`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs, reason = "the fields carry LangRef's names")]
pub struct AllocKind {
    pub alloc: bool,
    pub realloc: bool,
    pub free: bool,
    pub uninitialized: bool,
    pub zeroed: bool,
    pub aligned: bool,
}

impl AllocKind {
    pub(super) fn from_bits(bits: u8) -> Self {
        let has = |word| ALLOC_KINDS.iter().enumerate().any(|(bit, &kind)| kind == word && bits >> bit & 1 == 1);
        Self {
            alloc: has("alloc"),
            realloc: has("realloc"),
            free: has("free"),
            uninitialized: has("uninitialized"),
            zeroed: has("zeroed"),
            aligned: has("aligned"),
        }
    }
}

/// Promises about a call as a whole, and what the function's body assumes of its surroundings.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the fields carry LangRef's names")]
pub struct FunctionContract {
    pub memory: MemoryEffects,
    pub nofree: bool,
    pub nosync: bool,
    pub nounwind: bool,
    pub noreturn: bool,
    pub willreturn: bool,
    pub mustprogress: bool,
    pub norecurse: bool,
    pub nocallback: bool,
    pub returns_twice: bool,
    pub speculatable: bool,
    pub convergent: bool,
    pub nocreateundeforpoison: bool,
    /// From the marker `tail` or `musttail`: the callee does not touch its caller's stack.
    pub tail: bool,
    pub builtin: bool,
    pub nobuiltin: bool,
    pub allocsize: Option<AllocSize>,
    pub allockind: Option<AllocKind>,
    pub alloc_family: Option<Box<str>>,
    pub null_pointer_is_valid: bool,
    pub strictfp: bool,
    /// An unbounded range ends at `u32::MAX`.
    pub vscale_range: Option<RangeInclusive<u32>>,
    /// From `"denormal-fp-math"`, `"denormal-fp-math-f32"` and `denormal_fpenv`.
    pub denormals: Denormals,
    pub optnone: bool,
    /// From llvet's own mark.
    pub source: Option<Language>,
}

impl Default for FunctionContract {
    fn default() -> Self {
        Self {
            memory: MemoryEffects::ANY,
            nofree: false,
            nosync: false,
            nounwind: false,
            noreturn: false,
            willreturn: false,
            mustprogress: false,
            norecurse: false,
            nocallback: false,
            returns_twice: false,
            speculatable: false,
            convergent: false,
            nocreateundeforpoison: false,
            tail: false,
            builtin: false,
            nobuiltin: false,
            allocsize: None,
            allockind: None,
            alloc_family: None,
            null_pointer_is_valid: false,
            strictfp: false,
            vscale_range: None,
            denormals: Denormals::IEEE,
            optnone: false,
            source: None,
        }
    }
}

impl FunctionContract {
    /// Whether no optimiser has touched the function's body.
    pub fn is_unoptimised(&self) -> bool {
        self.optnone || self.source.is_some()
    }

    /// The field `null_pointer_is_valid` of a function's contract, for whoever cannot afford to decode the rest.
    pub fn is_null_valid(module: &Module, function: &Function) -> bool {
        module[function.attributes.function].has(AttributeKind::NullPointerIsValid)
    }

    /// What may be done to memory that is neither an argument's nor inaccessible. `errno` is such memory.
    pub fn other_memory(&self) -> Access {
        let [other, errno] = [MemoryLocation::Other, MemoryLocation::Errno].map(|location| self.memory.get(location));
        other.union(errno)
    }

    /// Adds the promises of `other`. What a body assumes of its surroundings is no promise, and stays this one's:
    /// `null_pointer_is_valid`, `strictfp`, `vscale_range` and the denormal modes.
    pub fn add(&mut self, other: &Self) {
        self.memory = self.memory.intersect(other.memory);
        self.nofree |= other.nofree;
        self.nosync |= other.nosync;
        self.nounwind |= other.nounwind;
        self.noreturn |= other.noreturn;
        self.willreturn |= other.willreturn;
        self.mustprogress |= other.mustprogress;
        self.norecurse |= other.norecurse;
        self.nocallback |= other.nocallback;
        self.returns_twice |= other.returns_twice;
        self.speculatable |= other.speculatable;
        self.convergent |= other.convergent;
        self.nocreateundeforpoison |= other.nocreateundeforpoison;
        self.tail |= other.tail;
        self.builtin |= other.builtin;
        self.nobuiltin |= other.nobuiltin;
        self.allocsize = other.allocsize.or(self.allocsize);
        self.allockind = other.allockind.or(self.allockind);
        self.alloc_family = other.alloc_family.clone().or(self.alloc_family.take());
    }

    /// The contract of `call`, where this is its callee's and `site` is from the attributes written at the call.
    ///
    /// An operand bundle may read and write any memory, whatever the callee says. Only the call's own `memory`
    /// limits that (LangRef, "Operand Bundles").
    pub fn at_call(&self, call: &Call, site: &Self) -> Self {
        let mut contract = self.clone();
        if !call.bundles.is_empty() {
            contract.memory = MemoryEffects::ANY;
        }
        contract.add(site);
        contract.tail = matches!(call.tail, Some(TailKind::Tail | TailKind::MustTail));
        contract
    }
}
