//! Lets compiled code see that an access under alias scopes only repeats the last one of its operation.
//!
//! Such a repeat adds nothing to any record, and has the verdict of the first. That holds in the same frame, until a scope
//! is declared or the session does anything that may change an object, the promises on it or the epoch.

/// The last access of one operation.
#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub(crate) struct LastAccess {
    /// The bits and the tag of its pointer.
    pub base: u64,
    pub tag: u64,
    /// [`Repeats::era`] then.
    pub era: u64,
    /// The address of its frame's registers, above the rest of the `pc` that the index leaves out.
    pub owner: u64,
}

#[derive(Clone)]
#[repr(C)]
pub(crate) struct Repeats {
    /// By the low bits of the `pc`.
    pub last: [LastAccess; 1 << Self::INDEX_BITS],
    /// An entry of another era says nothing. None is zero.
    pub era: u64,
}

impl Repeats {
    pub const INDEX_BITS: u32 = 8;

    /// Forgets every access.
    #[inline(always)]
    pub fn forget(&mut self) {
        self.era += 1;
    }
}

impl Default for Repeats {
    fn default() -> Self {
        Self { last: [LastAccess::default(); _], era: 1 }
    }
}
