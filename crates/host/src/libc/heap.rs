//! `malloc` and its kin.

use llvet_machine::{Family, Pointer, Reply, Shortcut};
use llvet_semantics::{Scalar, Stop};
use rustc_hash::FxHashSet;

use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux, on_linux64, on_posix, on_unix, portable, sig};
use crate::linux::process::PAGE_SIZE;

/// The alignment of every block from `malloc`.
pub(crate) const ALIGNMENT: u64 = Shortcut::ALIGNMENT;

pub(crate) const FUNCTIONS: Table = &[
    portable("malloc __libc_malloc", sig!(fn(Size) -> Ptr), |c| {
        let size = c.size(0)?;
        give_block(c, size, ALIGNMENT)
    })
    .usually(Shortcut::Allocate(Family::Malloc)),
    portable("calloc __libc_calloc", sig!(fn(Size, Size) -> Ptr), |c| {
        let size = c.size(0)?.checked_mul(c.size(1)?).ok_or(Errno::NOMEM)?;
        let block = c.guest.allocate(Family::Malloc, size, ALIGNMENT, true)?.ok_or(Errno::NOMEM)?;
        c.give(block)
    }),
    portable("realloc __libc_realloc", sig!(fn(Ptr, Size) -> Ptr), |c| {
        let (block, size) = (c.pointer(0)?, c.size(1)?);
        let block = reallocate(c, block, size)?;
        c.give(block)
    })
    .usually(Shortcut::Reallocate),
    on_linux("reallocarray", sig!(fn(Ptr, Size, Size) -> Ptr), |c| {
        let (block, size) = (c.pointer(0)?, c.size(1)?.checked_mul(c.size(2)?).ok_or(Errno::NOMEM)?);
        if let Some(own) = c.guest.symbol("realloc") {
            let args = vec![c.pointer_value(block), Scalar::int(c.guest.pointer_width(), size).into()];
            return c.call_back(own, args, |_, block| Ok(Reply::Return(block)));
        }
        let block = realloc(c, block, size)?;
        c.give(block)
    }),
    portable("free __libc_free", sig!(fn(Ptr)), |c| {
        let block = c.pointer(0)?;
        free(c, block)?;
        c.give(())
    })
    .usually(Shortcut::Free(Family::Malloc)),
    portable("aligned_alloc", sig!(fn(Size, Size) -> Ptr), aligned_alloc),
    on_linux("memalign __libc_memalign", sig!(fn(Size, Size) -> Ptr), aligned_alloc),
    on_unix("valloc", sig!(fn(Size) -> Ptr), |c| {
        let size = c.size(0)?;
        give_block(c, size, PAGE_SIZE)
    }),
    on_linux("pvalloc", sig!(fn(Size) -> Ptr), |c| {
        let size = c.size(0)?.checked_next_multiple_of(PAGE_SIZE).ok_or(Errno::NOMEM)?;
        give_block(c, size, PAGE_SIZE)
    }),
    on_posix("posix_memalign", sig!(fn(Ptr, Size, Size) -> ErrorNumber), posix_memalign),
    on_linux("malloc_usable_size", sig!(fn(Ptr) -> Size), |c| {
        let block = c.pointer(0)?;
        let size = if block.is_null() { 0 } else { c.guest.block_size(Family::Malloc, block)? };
        c.give(size)
    }),
    on_linux64("mallinfo2", sig!(fn(Ptr)), |c| give_statistics(c, 8)),
    on_linux64("mallinfo", sig!(fn(Ptr)), |c| give_statistics(c, 4)),
    // Since glibc 2.34 these work only with a library for debugging.
    on_linux("mtrace muntrace", sig!(fn()), |c| c.give(())),
    // It says whether it gave memory back to the system.
    on_linux("malloc_trim", sig!(fn(Size) -> Int), |c| c.give(0)),
    on_linux("mallopt", sig!(fn(Int, Int) -> Int), |c| {
        const LARGEST_FAST_BLOCK: i32 = 1;
        let (option, value) = (c.int(0)?, c.int(1)? as u64);
        c.give(option != LARGEST_FAST_BLOCK || value <= 20 * c.word_size())
    }),
];

/// Describes a heap that holds the live blocks and nothing else, in ten fields of `width` bytes.
fn give_statistics(c: &mut Call<'_>, width: u32) -> LibraryResult {
    const ARENA: u64 = 0;
    const IN_USE: u64 = 7;
    let (record, used) = (c.pointer(0)?, c.guest.heap_in_use() as i64);
    c.write_record(
        record,
        10 * u64::from(width),
        &[ARENA, IN_USE].map(|field| (field * u64::from(width), width, used)),
    )?;
    c.give(())
}

fn aligned_alloc(c: &mut Call<'_>) -> LibraryResult {
    let (align, size) = (c.size(0)?, c.size(1)?);
    give_block(c, size, align.checked_next_power_of_two().ok_or(Errno::INVAL)?.max(ALIGNMENT))
}

/// The blocks from [`allocate`]. They are listed only if the program has an allocator of its own, to tell them from its.
#[derive(Clone, Default)]
struct PrivateBlocks(FxHashSet<u64>);

/// A block that the program must `free`. The host must not keep the pointer: if the program has an allocator of its own,
/// a block of that takes this one's place when the function returns.
pub(crate) fn malloc(c: &mut Call<'_>, size: u64) -> Result<Pointer, Failure> {
    realloc(c, Pointer::NULL, size)
}

/// A copy of a string that the program must `free`.
pub(crate) fn malloc_text(c: &mut Call<'_>, text: &[u8]) -> Result<Pointer, Failure> {
    let block = malloc(c, text.len() as u64 + 1)?;
    c.write_text(block, text)?;
    Ok(block)
}

/// Resizes any block, and makes it one like [`malloc`]'s.
pub(crate) fn realloc(c: &mut Call<'_>, old: Pointer, size: u64) -> Result<Pointer, Failure> {
    if !c.has_own_allocator() {
        return reallocate(c, old, size);
    } else if size == 0 && !old.is_null() {
        release(c, old)?;
        return Ok(Pointer::NULL);
    }
    let (block, replaced) = match reclaim(c, old) {
        Some(replaced) => (reallocate(c, old, size)?, replaced),
        None => {
            // Only the program knows the old size, and its `realloc` will keep the contents. This is for the function
            // itself to read.
            let (block, readable) = (new_block(c, size)?, c.guest.peek(old, size).to_vec());
            c.write_bytes(block, &readable)?;
            (block, old)
        }
    };
    if c.guest.symbol("malloc").is_some() || !replaced.is_null() {
        c.add_stand_in(block, size, replaced);
    }
    Ok(block)
}

/// A block that the host may keep, and must [`release`] or give to the program by [`realloc`].
pub(crate) fn allocate(c: &mut Call<'_>, size: u64) -> Result<Pointer, Failure> {
    resize(c, Pointer::NULL, size)
}

/// Resizes a block from [`allocate`].
pub(crate) fn resize(c: &mut Call<'_>, old: Pointer, size: u64) -> Result<Pointer, Failure> {
    let block = reallocate(c, old, size)?;
    if c.has_own_allocator() {
        let blocks = &mut c.state.get_mut::<PrivateBlocks>().0;
        blocks.remove(&old.address);
        blocks.insert(block.address);
    }
    Ok(block)
}

/// Frees any block.
pub(crate) fn release(c: &mut Call<'_>, block: Pointer) -> Result<(), Stop> {
    if !c.has_own_allocator() {
        return free(c, block);
    }
    let own = match reclaim(c, block) {
        Some(replaced) => free(c, block).map(|()| replaced)?,
        None => block,
    };
    if !own.is_null() {
        c.free_later(own);
    }
    Ok(())
}

/// `None` if a block is the program's own allocator's. Otherwise the block loses its special role, and this gives the
/// program's block that it stood in for, or null.
fn reclaim(c: &mut Call<'_>, block: Pointer) -> Option<Pointer> {
    let is_private = c.state.get_mut::<PrivateBlocks>().0.remove(&block.address);
    c.remove_stand_in(block).or((is_private || block.is_null()).then_some(Pointer::NULL))
}

fn new_block(c: &mut Call<'_>, size: u64) -> Result<Pointer, Failure> {
    Ok(c.guest.allocate(Family::Malloc, size, ALIGNMENT, false)?.ok_or(Errno::NOMEM)?)
}

/// Always moves the block, so that a use of the old pointer is caught.
fn reallocate(c: &mut Call<'_>, old: Pointer, size: u64) -> Result<Pointer, Failure> {
    if old.is_null() {
        return new_block(c, size);
    }
    let kept = c.guest.block_size(Family::Malloc, old)?.min(size);
    let new = if size == 0 { Pointer::NULL } else { new_block(c, size)? };
    if kept > 0 {
        c.guest.copy(new, old, kept)?;
    }
    free(c, old)?;
    Ok(new)
}

#[inline]
fn free(c: &mut Call<'_>, block: Pointer) -> Result<(), Stop> {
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
