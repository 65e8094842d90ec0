//! The library functions whose usual case an engine may do itself.

use llvet_memory::Family;

/// All that a host function does where nothing is wrong. In any other case an engine calls it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shortcut {
    /// `strlen`
    Length,
    /// `strcmp`
    CompareStrings,
    /// `memcmp`
    CompareBytes,
    /// It takes nothing, and gives a thread the same pointer each time.
    SamePointer,
    /// It takes a size, and gives a block of unwritten bytes that is aligned to [`Self::ALIGNMENT`].
    Allocate(Family),
    /// It takes such a block, or null, and frees it.
    Free(Family),
    /// The same, and then the block's size.
    FreeSized(Family),
    /// `realloc`, which always moves the block.
    Reallocate,
    /// `GlobalAlloc::alloc`. It and the two below take the size and the alignment of a layout.
    RustAllocate,
    /// `GlobalAlloc::dealloc`
    RustFree,
    /// `GlobalAlloc::realloc`, which always moves the block.
    RustReallocate,
}

impl Shortcut {
    /// Of a block whose allocator is not told one.
    pub const ALIGNMENT: u64 = 16;
}
