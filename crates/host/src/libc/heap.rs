//! `malloc` and its kin.

use llvet_machine::{Family, Pointer};
use llvet_semantics::Stop;

use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux, on_posix, on_unix, portable, sig};
use crate::linux::process::PAGE_SIZE;

/// The alignment of every block from `malloc`.
pub(crate) const ALIGNMENT: u64 = 16;

pub(crate) const FUNCTIONS: Table = &[
    portable("malloc __libc_malloc", sig!(fn(Size) -> Ptr), |c| {
        let size = c.size(0)?;
        give_block(c, size, ALIGNMENT)
    }),
    portable("calloc __libc_calloc", sig!(fn(Size, Size) -> Ptr), |c| {
        let size = c.size(0)?.checked_mul(c.size(1)?).ok_or(Errno::NOMEM)?;
        let block = c.guest.allocate(Family::Malloc, size, ALIGNMENT, true)?.ok_or(Errno::NOMEM)?;
        c.give(block)
    }),
    portable("realloc __libc_realloc", sig!(fn(Ptr, Size) -> Ptr), |c| {
        let (block, size) = (c.pointer(0)?, c.size(1)?);
        let block = reallocate(c, block, size)?;
        c.give(block)
    }),
    on_linux("reallocarray", sig!(fn(Ptr, Size, Size) -> Ptr), |c| {
        let (block, size) = (c.pointer(0)?, c.size(1)?.checked_mul(c.size(2)?).ok_or(Errno::NOMEM)?);
        let block = realloc(c, block, size)?;
        c.give(block)
    }),
    portable("free __libc_free", sig!(fn(Ptr)), |c| {
        let block = c.pointer(0)?;
        release(c, block)?;
        c.give(())
    }),
    portable("aligned_alloc", sig!(fn(Size, Size) -> Ptr), aligned_alloc),
    on_linux("memalign", sig!(fn(Size, Size) -> Ptr), aligned_alloc),
    on_unix("valloc", sig!(fn(Size) -> Ptr), |c| {
        let size = c.size(0)?;
        give_block(c, size, PAGE_SIZE)
    }),
    on_posix("posix_memalign", sig!(fn(Ptr, Size, Size) -> ErrorNumber), posix_memalign),
    on_linux("malloc_usable_size", sig!(fn(Ptr) -> Size), |c| {
        let block = c.pointer(0)?;
        let size = if block.is_null() { 0 } else { c.guest.block_size(Family::Malloc, block)? };
        c.give(size)
    }),
    on_linux("malloc_trim", sig!(fn(Size) -> Int), |c| c.give(0)),
    on_linux("mallopt", sig!(fn(Int, Int) -> Int), |c| c.give(1)),
];

fn aligned_alloc(c: &mut Call<'_>) -> LibraryResult {
    let (align, size) = (c.size(0)?, c.size(1)?);
    give_block(c, size, align.checked_next_power_of_two().ok_or(Errno::INVAL)?.max(ALIGNMENT))
}

/// Whether the program has an allocator of its own, once that is known.
#[derive(Clone, Default)]
struct HasOwnAllocator(Option<bool>);

/// Natively the library's calls of `malloc` and its kin reach the program's definitions. Here they cannot, so no block
/// may pass between the two.
fn refuse_own_allocator(c: &mut Call<'_>) -> Result<(), Stop> {
    let is_defined = || ["malloc", "calloc", "realloc", "free"].into_iter().any(|name| c.guest.symbol(name).is_some());
    if *c.state.get_mut::<HasOwnAllocator>().0.get_or_insert_with(is_defined) {
        return Err(c.unsupported(format_args!("in a program that defines its own `malloc` or `free`")));
    }
    Ok(())
}

/// A block that the program must `free`.
pub(crate) fn malloc(c: &mut Call<'_>, size: u64) -> Result<Pointer, Failure> {
    refuse_own_allocator(c)?;
    allocate(c, size)
}

/// A block of the library's own allocator, for the library to [`release`].
pub(crate) fn allocate(c: &mut Call<'_>, size: u64) -> Result<Pointer, Failure> {
    Ok(c.guest.allocate(Family::Malloc, size, ALIGNMENT, false)?.ok_or(Errno::NOMEM)?)
}

/// A copy of a string that the program must `free`.
pub(crate) fn malloc_text(c: &mut Call<'_>, text: &[u8]) -> Result<Pointer, Failure> {
    let block = malloc(c, text.len() as u64 + 1)?;
    c.write_text(block, text)?;
    Ok(block)
}

/// Resizes a block that the program has, or will get.
pub(crate) fn realloc(c: &mut Call<'_>, old: Pointer, size: u64) -> Result<Pointer, Failure> {
    refuse_own_allocator(c)?;
    reallocate(c, old, size)
}

/// Always moves the block, so that a use of the old pointer is caught.
fn reallocate(c: &mut Call<'_>, old: Pointer, size: u64) -> Result<Pointer, Failure> {
    if old.is_null() {
        return allocate(c, size);
    }
    let kept = c.guest.block_size(Family::Malloc, old)?.min(size);
    let new = if size == 0 { Pointer::NULL } else { allocate(c, size)? };
    if kept > 0 {
        c.guest.copy(new, old, kept)?;
    }
    release(c, old)?;
    Ok(new)
}

/// Frees a block that the library allocated.
#[inline]
pub(crate) fn release(c: &mut Call<'_>, block: Pointer) -> Result<(), Stop> {
    if block.is_null() { Ok(()) } else { c.guest.free(Family::Malloc, block, None) }
}

#[inline]
fn give_block(c: &mut Call<'_>, size: u64, align: u64) -> LibraryResult {
    let block = c.guest.allocate(Family::Malloc, size, align, false)?.ok_or(Errno::NOMEM)?;
    c.give(block)
}

fn posix_memalign(c: &mut Call<'_>) -> LibraryResult {
    let (result, align, size) = (c.pointer(0)?, c.size(1)?, c.size(2)?);
    if !align.is_power_of_two() || align < c.word_size() {
        return give_error(c, Errno::INVAL);
    }
    let Some(block) = c.guest.allocate(Family::Malloc, size, align.max(ALIGNMENT), false)? else {
        return give_error(c, Errno::NOMEM);
    };
    c.store_pointer(result, block)?;
    c.give(0)
}

fn give_error(c: &mut Call<'_>, errno: Errno) -> LibraryResult {
    if !c.target().has_unix_errors {
        return Err(c.unsupported(format_args!("that fails, with the error numbers of this target")).into());
    }
    c.give(errno.0)
}
