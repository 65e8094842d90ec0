//! Copying and filling strings and memory.

use llvet_machine::Pointer;
use llvet_semantics::{Byte, Stop};

use crate::call::{Call, LibraryResult, Table, on_linux, portable, sig};
use crate::libc::heap::malloc_text;

pub(crate) const FUNCTIONS: Table = &[
    portable("memcpy", sig!(fn(Ptr, Ptr, Size) -> Ptr), |c| {
        let (to, _) = memcpy(c)?;
        c.give(to)
    }),
    portable("mempcpy __mempcpy", sig!(fn(Ptr, Ptr, Size) -> Ptr), |c| {
        let (to, length) = memcpy(c)?;
        c.give(to.offset(length))
    }),
    portable("memmove", sig!(fn(Ptr, Ptr, Size) -> Ptr), |c| {
        let (to, from, length) = (c.pointer(0)?, c.pointer(1)?, c.size(2)?);
        c.move_bytes(to, from, length)?;
        c.give(to)
    }),
    portable("bcopy", sig!(fn(Ptr, Ptr, Size)), |c| {
        let (from, to, length) = (c.pointer(0)?, c.pointer(1)?, c.size(2)?);
        c.move_bytes(to, from, length)?;
        c.give(())
    }),
    on_linux("swab", sig!(fn(Ptr, Ptr, Size)), |c| {
        let (from, to, length) = (c.pointer(0)?, c.pointer(1)?, c.long(2)?.max(0) as u64 & !1);
        c.require_disjoint((to, length), (from, length))?;
        (0..length).try_for_each(|index| c.guest.copy(to.offset(index ^ 1), from.offset(index), 1))?;
        c.give(())
    }),
    portable("memccpy", sig!(fn(Ptr, Ptr, Int, Size) -> Ptr), |c| {
        let (to, from, end, limit) = (c.pointer(0)?, c.pointer(1)?, c.int(2)? as u8, c.size(3)?);
        let (before, found) = c.span(from, limit, |byte| byte == end)?;
        copy_apart(c, to, from, before + u64::from(found.is_some()))?;
        c.give(found.map_or(Pointer::NULL, |_| to.offset(before + 1)))
    }),
    portable("memset memset_explicit", sig!(fn(Ptr, Int, Size) -> Ptr), |c| {
        let (to, byte, length) = (c.pointer(0)?, c.int(1)?, c.size(2)?);
        if length > 0 {
            c.guest.fill(to, Byte::defined(byte as u8), length)?;
        }
        c.give(to)
    }),
    portable("bzero explicit_bzero", sig!(fn(Ptr, Size)), |c| {
        let (to, length) = (c.pointer(0)?, c.size(1)?);
        c.zero(to, length)?;
        c.give(())
    }),
    portable("strcpy", sig!(fn(Ptr, Ptr) -> Ptr), |c| {
        let (to, _) = strcpy(c)?;
        c.give(to)
    }),
    portable("stpcpy __stpcpy", sig!(fn(Ptr, Ptr) -> Ptr), |c| {
        let (to, length) = strcpy(c)?;
        c.give(to.offset(length))
    }),
    portable("strncpy", sig!(fn(Ptr, Ptr, Size) -> Ptr), |c| {
        let (to, _) = strncpy(c)?;
        c.give(to)
    }),
    portable("stpncpy", sig!(fn(Ptr, Ptr, Size) -> Ptr), |c| {
        let (to, length) = strncpy(c)?;
        c.give(to.offset(length))
    }),
    portable("strcat", sig!(fn(Ptr, Ptr) -> Ptr), |c| append(c, u64::MAX)),
    portable("strncat", sig!(fn(Ptr, Ptr, Size) -> Ptr), |c| {
        let limit = c.size(2)?;
        append(c, limit)
    }),
    portable("strlcpy strxfrm", sig!(fn(Ptr, Ptr, Size) -> Size), strlcpy),
    on_linux("strxfrm_l", sig!(fn(Ptr, Ptr, Size, Ptr) -> Size), strlcpy),
    portable("strlcat", sig!(fn(Ptr, Ptr, Size) -> Size), |c| {
        let (to, text, size) = (c.pointer(0)?, c.string(1)?, c.size(2)?);
        let used = c.text_within(to, size)?.len() as u64;
        c.write_truncated(to.offset(used), size - used, &text)?;
        c.give(used + text.len() as u64)
    }),
    portable("strdup __strdup", sig!(fn(Ptr) -> Ptr), |c| duplicate(c, u64::MAX)),
    portable("strndup __strndup", sig!(fn(Ptr, Size) -> Ptr), |c| {
        let limit = c.size(1)?;
        duplicate(c, limit)
    }),
];

fn strlcpy(c: &mut Call<'_>) -> LibraryResult {
    let (to, text, size) = (c.pointer(0)?, c.string(1)?, c.size(2)?);
    c.write_truncated(to, size, &text)?;
    c.give(text.len())
}

/// Unlike `llvm.memcpy`, C's string functions may not even be given equal ranges.
pub(crate) fn copy_apart(c: &mut Call<'_>, to: Pointer, from: Pointer, length: u64) -> Result<(), Stop> {
    c.require_disjoint((to, length), (from, length))?;
    c.move_bytes(to, from, length)
}

fn memcpy(c: &mut Call<'_>) -> Result<(Pointer, u64), Stop> {
    let (to, from, length) = (c.pointer(0)?, c.pointer(1)?, c.size(2)?);
    if length > 0 {
        c.guest.copy_disjoint(to, from, length)?;
    }
    Ok((to, length))
}

fn strcpy(c: &mut Call<'_>) -> Result<(Pointer, u64), Stop> {
    let (to, from) = (c.pointer(0)?, c.pointer(1)?);
    let length = c.text(from)?.len() as u64;
    copy_apart(c, to, from, length + 1)?;
    Ok((to, length))
}

fn strncpy(c: &mut Call<'_>) -> Result<(Pointer, u64), Stop> {
    let (to, from, size) = (c.pointer(0)?, c.pointer(1)?, c.size(2)?);
    let length = c.text_within(from, size)?.len() as u64;
    copy_apart(c, to, from, length)?;
    c.zero(to.offset(length), size - length)?;
    Ok((to, length))
}

fn append(c: &mut Call<'_>, limit: u64) -> LibraryResult {
    let (to, from) = (c.pointer(0)?, c.pointer(1)?);
    let (used, text) = (c.text(to)?.len() as u64, c.text_within(from, limit)?.to_vec());
    let length = text.len() as u64;
    c.require_disjoint((to.offset(used), length + 1), (from, limit.min(length + 1)))?;
    c.write_text(to.offset(used), &text)?;
    c.give(to)
}

fn duplicate(c: &mut Call<'_>, limit: u64) -> LibraryResult {
    let from = c.pointer(0)?;
    let text = c.text_within(from, limit)?.to_vec();
    let copy = malloc_text(c, &text)?;
    c.give(copy)
}
