//! What is worked out once for each call, so that making it is quick.

use llvet_machine::engine::{LibraryContract, VariadicPlace, VariadicPlan};
use llvet_machine::{HostFunction, Kind, Shortcut};
use llvet_memory::{AliasClass, ArgumentPromises, Key, Pointer, Promise, Routine, ThreadId};
use smallvec::SmallVec;

use super::{Check, Listed, Reg};
use crate::backend::Planes;
use crate::proofs::Watchlist;

/// How a site calls one defined function.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Link {
    pub address: u64,
    pub routine: Routine,
    pub entry: u32,
    pub size: u32,
    /// Its entries of `Code::checks`.
    pub first_check: u32,
    pub check_count: u16,
    /// The argument registers that must be defined, among the first 16; all later ones must.
    pub defined: u16,
    pub is_tail: bool,
    /// Whether `tail` leaves the caller's variadic arguments in reach.
    pub spares_variadic: bool,
    /// Whether it is `norecurse`, and could be active already.
    pub must_be_inactive: bool,
    /// Whether only the general path can end it.
    pub leaves_slowly: bool,
    /// The engine's number for what the call must track.
    pub promises: Option<u32>,
    /// Its one `byval` argument, if there is no more to do than copy that.
    pub only_copy: Option<ByValue>,
    /// Its entry of `Code::variadic_calls`, if there is no more to do than lay out those arguments.
    pub only_variadic: Option<u32>,
    /// Its entry of `Code::promised_arguments`, if there is no more to do than open scopes for those.
    pub only_scopes: Option<u32>,
    /// Whether it has no promises or alias scopes, and need not be inactive.
    pub is_simple: bool,
}

/// A `byval` argument. An operation before the call has been allowed to read its bytes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ByValue {
    /// Its place in the callee's frame.
    pub register: Reg,
    pub size: u32,
    pub align: u32,
}

/// The variadic arguments of a call, which are defined.
#[derive(Clone, Debug)]
pub(crate) struct VariadicCall {
    pub plan: VariadicPlan,
    /// The register of the first, in the callee's frame.
    pub first: Reg,
}

impl VariadicCall {
    /// Copies them from the callee's registers to its two areas.
    #[inline]
    pub fn fill(&self, planes: &mut Planes<'_>, registers: &[u64], areas: [Pointer; 2]) {
        let arguments = registers[self.first.into()..].as_chunks().0;
        for (&VariadicPlace { area, offset, size }, &[bits, tag]) in self.plan.places.iter().zip(arguments) {
            planes
                .store_sized(areas[area].address + offset, size, bits, Key(tag))
                .expect("a slot takes any defined word");
        }
    }
}

/// An argument that has promises to track.
#[derive(Clone, Debug)]
pub(crate) struct PromisedArgument {
    /// Its place in the callee's frame.
    pub register: Reg,
    pub promises: ArgumentPromises,
    pub promise: Promise,
    /// If it keeps them whenever some other arguments point into other objects, the places of those.
    pub rivals: Option<SmallVec<[Reg; 4]>>,
}

impl Link {
    /// No function lies at its address.
    pub const NONE: Self = Self {
        address: u64::MAX,
        routine: Routine::RUNTIME,
        entry: 0,
        size: u32::MAX,
        first_check: 0,
        check_count: 0,
        defined: 0,
        is_tail: false,
        spares_variadic: false,
        must_be_inactive: false,
        leaves_slowly: false,
        promises: None,
        only_copy: None,
        only_variadic: None,
        only_scopes: None,
        is_simple: false,
    };
}

/// A call, with the link that was last made for it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LinkedSite {
    /// Its entries of `Code::operands`.
    pub first_arg: u32,
    pub arg_count: u16,
    pub result: Reg,
    pub position: u32,
    pub caller_size: u32,
    /// Its entry of `Code::scoped_sites`.
    pub scoped: Option<u32>,
    pub link: Link,
}

/// A call of the host whose arguments are all plain words.
#[derive(Clone, Debug)]
pub(crate) struct HostSite {
    pub routine: Routine,
    pub function: HostFunction,
    pub position: u32,
    /// Each with its width.
    pub args: Vec<(Listed, u32)>,
    pub kinds: Vec<Kind>,
    /// Each has the index of its argument for a register.
    pub checks: Vec<Check>,
    pub contract: LibraryContract,
    pub result_kind: Kind,
    /// The width of the result, if that is one word.
    pub result_width: Option<u32>,
    pub result: Reg,
    pub is_tail: bool,
    /// Its entry of `Code::scoped_sites`.
    pub scoped: Option<u32>,
    /// Whether only the general path can end it.
    pub leaves_slowly: bool,
    /// What the function usually does, if the dispatch loop may do that for this call.
    pub shortcut: Option<Shortcut>,
    /// For [`Shortcut::SamePointer`]: the last thread to call, and the bits and the tag that it got.
    pub known: Option<(ThreadId, (u64, u64))>,
}

/// The alias scopes of a call.
#[derive(Clone, Debug)]
pub(crate) struct ScopedSite {
    pub class: AliasClass,
    /// Its watchlist, if it has one, and where the pointers of that are.
    pub watched: Option<(Watchlist, SmallVec<[Listed; 2]>)>,
}
