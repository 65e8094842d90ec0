//! The call that the host is about to get, or is running.

use llvet_memory::Slot;
use llvet_semantics::Value;
use smallvec::SmallVec;

use crate::boundary::Kind;
use crate::program::LibraryContract;

/// Where an argument of a library function points.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PointerArgument {
    pub slot: Slot,
    pub address: u64,
    /// Its bit in the masks of a [`LibraryContract`].
    pub bit: u64,
}

/// A call of the host.
#[derive(Clone, Debug)]
pub struct LibraryCall {
    pub(crate) args: Vec<Value>,
    pub(crate) kinds: Vec<Kind>,
    pub(crate) result: Kind,
    /// What the call promises.
    pub(crate) contract: LibraryContract,
    /// Whether that is anything, and the host function has neither returned nor stepped aside.
    pub(crate) is_under_contract: bool,
    /// The arguments that have provenance.
    pub(crate) pointers: SmallVec<[PointerArgument; 4]>,
    /// The serial of the first object made during the call.
    pub(crate) first_own: u64,
    /// Where the bytes that the host inspects are gathered, if they are not plain data in memory.
    pub(crate) inspected: Vec<u8>,
}

impl LibraryCall {
    /// Sets the arguments of the next call, their types, and the type that it expects back.
    #[inline]
    pub fn prepare(&mut self, args: impl IntoIterator<Item = Value>, kinds: &[Kind], result: Kind) {
        self.args.clear();
        self.args.extend(args);
        self.kinds.clear();
        self.kinds.extend_from_slice(kinds);
        self.result = result;
    }
}

impl Default for LibraryCall {
    fn default() -> Self {
        Self {
            args: Vec::new(),
            kinds: Vec::new(),
            result: Kind::Void,
            contract: LibraryContract::NONE,
            is_under_contract: false,
            pointers: SmallVec::new(),
            first_own: 0,
            inspected: Vec::new(),
        }
    }
}
