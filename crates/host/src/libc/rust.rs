//! What the loader puts in place of some functions of Rust's standard library.
//!
//! The default allocator passes its blocks to `malloc` and `free`, which cannot tell a wrong layout. Here they are a family
//! of their own, and each has exactly the alignment that it asks for.

use llvet_machine::{Family, Pointer, Shortcut};
use llvet_semantics::{Rule, Stop};

use crate::call::{Call, LibraryResult, Table, portable, sig};

pub(crate) const FUNCTIONS: Table = &[
    portable("rust.alloc", sig!(fn(Size, Size) -> Ptr), |c| give_block(c, false)).usually(Shortcut::RustAllocate),
    portable("rust.alloc_zeroed", sig!(fn(Size, Size) -> Ptr), |c| give_block(c, true)),
    portable("rust.dealloc", sig!(fn(Ptr, Size, Size)), |c| {
        let (block, size, align) = (c.pointer(0)?, c.size(1)?, c.size(2)?);
        c.guest.check_layout("dealloc", block, size, align)?;
        c.guest.free(Family::Rust, block, None)?;
        c.give(())
    })
    .usually(Shortcut::RustFree),
    portable("rust.realloc", sig!(fn(Ptr, Size, Size, Size) -> Ptr), realloc).usually(Shortcut::RustReallocate),
    // Setting up the handler of stack overflows takes a lock as each thread starts and ends. That would order threads
    // which the program does not order, and hide their races. No stack overflows here, so a thread gets no handler, which
    // null says.
    portable("rust.make_handler", sig!(fn(Bool) -> Ptr), |c| c.give(Pointer::NULL)),
];

fn give_block(c: &mut Call<'_>, is_zeroed: bool) -> LibraryResult {
    let (size, align) = (c.size(0)?, c.size(1)?);
    let block = allocate(c, size, align, is_zeroed)?;
    c.give(block.unwrap_or(Pointer::NULL))
}

/// Always moves the block, so that a use of the old pointer is caught.
fn realloc(c: &mut Call<'_>) -> LibraryResult {
    let (old, old_size, align, size) = (c.pointer(0)?, c.size(1)?, c.size(2)?, c.size(3)?);
    c.guest.check_layout("realloc", old, old_size, align)?;
    let kept = c.guest.block_size(Family::Rust, old)?.min(size);
    let Some(new) = allocate(c, size, align, false)? else { return c.give(Pointer::NULL) };
    if kept > 0 {
        c.guest.copy(new, old, kept)?;
    }
    c.guest.free(Family::Rust, old, None)?;
    c.give(new)
}

fn allocate(c: &mut Call<'_>, size: u64, align: u64, is_zeroed: bool) -> Result<Option<Pointer>, Stop> {
    if size == 0 {
        c.guest.undefined(Rule::LibraryContract, format_args!("Rust's allocator is asked for a block of 0 bytes"))?;
    }
    if !align.is_power_of_two() {
        let why = format_args!("Rust's allocator is asked for the alignment {align}, which is no power of two");
        c.guest.undefined(Rule::LibraryContract, why)?;
    }
    c.guest.allocate(Family::Rust, size, align, is_zeroed)
}
