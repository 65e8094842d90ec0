//! `malloc` and its kin.

use llvet_machine::{Family, Pointer};
use llvet_semantics::Stop;

use crate::call::{Call, Failure, Outcome};
use crate::errno::Errno;
use crate::table::Table;

/// The alignment of every block from `malloc`.
pub(crate) const ALIGNMENT: u64 = 16;
pub(crate) const PAGE_SIZE: u64 = 4096;

pub(crate) const FUNCTIONS: Table = &[
    ("malloc __libc_malloc", |c| {
        let size = c.size(0)?;
        give_block(c, size, ALIGNMENT)
    }),
    ("calloc __libc_calloc", |c| {
        let size = c.size(0)?.checked_mul(c.size(1)?).ok_or(Errno::NOMEM)?;
        let block = c.guest.allocate(Family::Malloc, size, ALIGNMENT, true)?.ok_or(Errno::NOMEM)?;
        c.give(block)
    }),
    ("realloc __libc_realloc", |c| {
        let (block, size) = (c.pointer(0)?, c.size(1)?);
        let block = c.realloc(block, size)?;
        c.give(block)
    }),
    ("reallocarray", |c| {
        let (block, size) = (c.pointer(0)?, c.size(1)?.checked_mul(c.size(2)?).ok_or(Errno::NOMEM)?);
        let block = c.realloc(block, size)?;
        c.give(block)
    }),
    ("free __libc_free", |c| {
        let block = c.pointer(0)?;
        c.free(block)?;
        c.give(())
    }),
    ("aligned_alloc memalign", |c| {
        let (align, size) = (c.size(0)?, c.size(1)?);
        give_block(c, size, align.checked_next_power_of_two().ok_or(Errno::INVAL)?.max(ALIGNMENT))
    }),
    ("valloc", |c| {
        let size = c.size(0)?;
        give_block(c, size, PAGE_SIZE)
    }),
    ("posix_memalign", posix_memalign),
    ("malloc_usable_size", |c| {
        let block = c.pointer(0)?;
        let size = if block.is_null() { 0 } else { c.guest.block_size(Family::Malloc, block)? };
        c.give(size)
    }),
    ("malloc_trim", |c| c.give(0)),
    ("mallopt", |c| c.give(1)),
];

impl Call<'_> {
    /// A block that the program must `free`.
    pub(crate) fn malloc(&mut self, size: u64) -> Result<Pointer, Failure> {
        Ok(self.guest.allocate(Family::Malloc, size, ALIGNMENT, false)?.ok_or(Errno::NOMEM)?)
    }

    /// A copy of a string that the program must `free`.
    pub(crate) fn malloc_text(&mut self, text: &[u8]) -> Result<Pointer, Failure> {
        let block = self.malloc(text.len() as u64 + 1)?;
        self.write_text(block, text)?;
        Ok(block)
    }

    /// Always moves the block, so that a use of the old pointer is caught.
    pub(crate) fn realloc(&mut self, old: Pointer, size: u64) -> Result<Pointer, Failure> {
        if old.is_null() {
            return self.malloc(size);
        }
        let kept = self.guest.block_size(Family::Malloc, old)?.min(size);
        let new = if size == 0 { Pointer::NULL } else { self.malloc(size)? };
        if kept > 0 {
            self.guest.copy(new, old, kept)?;
        }
        self.free(old)?;
        Ok(new)
    }

    #[inline]
    pub(crate) fn free(&mut self, block: Pointer) -> Result<(), Stop> {
        if block.is_null() { Ok(()) } else { self.guest.free(Family::Malloc, block, None) }
    }
}

#[inline]
fn give_block(c: &mut Call<'_>, size: u64, align: u64) -> Outcome {
    let block = c.guest.allocate(Family::Malloc, size, align, false)?.ok_or(Errno::NOMEM)?;
    c.give(block)
}

fn posix_memalign(c: &mut Call<'_>) -> Outcome {
    let (result, align, size) = (c.pointer(0)?, c.size(1)?, c.size(2)?);
    if !align.is_power_of_two() || align < c.word_size() {
        return c.give(Errno::INVAL.0);
    }
    let Some(block) = c.guest.allocate(Family::Malloc, size, align.max(ALIGNMENT), false)? else {
        return c.give(Errno::NOMEM.0);
    };
    c.store_pointer(result, block)?;
    c.give(0)
}
