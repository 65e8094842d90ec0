//! Copying and filling strings and memory.

use llvet_machine::Pointer;
use llvet_semantics::{Byte, Stop};

use crate::call::{Call, Outcome};
use crate::table::Table;

pub(crate) const FUNCTIONS: Table = &[
    ("memcpy", |c| {
        let (to, _) = memcpy(c)?;
        c.give(to)
    }),
    ("mempcpy __mempcpy", |c| {
        let (to, length) = memcpy(c)?;
        c.give(to.offset(length))
    }),
    ("memmove", |c| {
        let (to, from, length) = (c.pointer(0)?, c.pointer(1)?, c.size(2)?);
        c.move_bytes(to, from, length)?;
        c.give(to)
    }),
    ("bcopy", |c| {
        let (from, to, length) = (c.pointer(0)?, c.pointer(1)?, c.size(2)?);
        c.move_bytes(to, from, length)?;
        c.give(())
    }),
    ("swab", |c| {
        let (from, to, length) = (c.pointer(0)?, c.pointer(1)?, c.long(2)?.max(0) as u64 & !1);
        c.require_disjoint((to, length), (from, length))?;
        (0..length).try_for_each(|index| c.guest.copy(to.offset(index ^ 1), from.offset(index), 1))?;
        c.give(())
    }),
    ("memccpy", |c| {
        let (to, from, end, limit) = (c.pointer(0)?, c.pointer(1)?, c.int(2)? as u8, c.size(3)?);
        let (before, found) = c.span(from, limit, |byte| byte == end)?;
        copy_apart(c, to, from, before + u64::from(found.is_some()))?;
        c.give(found.map_or(Pointer::NULL, |_| to.offset(before + 1)))
    }),
    ("memset memset_explicit", |c| {
        let (to, byte, length) = (c.pointer(0)?, c.int(1)?, c.size(2)?);
        if length > 0 {
            c.guest.fill(to, Byte::defined(byte as u8), length)?;
        }
        c.give(to)
    }),
    ("bzero explicit_bzero", |c| {
        let (to, length) = (c.pointer(0)?, c.size(1)?);
        c.zero(to, length)?;
        c.give(())
    }),
    ("strcpy", |c| {
        let (to, _) = strcpy(c)?;
        c.give(to)
    }),
    ("stpcpy __stpcpy", |c| {
        let (to, length) = strcpy(c)?;
        c.give(to.offset(length))
    }),
    ("strncpy", |c| {
        let (to, _) = strncpy(c)?;
        c.give(to)
    }),
    ("stpncpy", |c| {
        let (to, length) = strncpy(c)?;
        c.give(to.offset(length))
    }),
    ("strcat", |c| append(c, u64::MAX)),
    ("strncat", |c| {
        let limit = c.size(2)?;
        append(c, limit)
    }),
    ("strlcpy strxfrm strxfrm_l", |c| {
        let (to, text, size) = (c.pointer(0)?, c.string(1)?, c.size(2)?);
        c.write_truncated(to, size, &text)?;
        c.give(text.len())
    }),
    ("strlcat", |c| {
        let (to, text, size) = (c.pointer(0)?, c.string(1)?, c.size(2)?);
        let used = c.text_within(to, size)?.len() as u64;
        c.write_truncated(to.offset(used), size - used, &text)?;
        c.give(used + text.len() as u64)
    }),
    ("strdup __strdup", |c| duplicate(c, u64::MAX)),
    ("strndup __strndup", |c| {
        let limit = c.size(1)?;
        duplicate(c, limit)
    }),
];

impl Call<'_> {
    /// Does what `memmove` does.
    pub(crate) fn move_bytes(&mut self, to: Pointer, from: Pointer, length: u64) -> Result<(), Stop> {
        if length == 0 { Ok(()) } else { self.guest.copy(to, from, length) }
    }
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

fn append(c: &mut Call<'_>, limit: u64) -> Outcome {
    let (to, from) = (c.pointer(0)?, c.pointer(1)?);
    let (used, text) = (c.text(to)?.len() as u64, c.text_within(from, limit)?.to_vec());
    let length = text.len() as u64;
    c.require_disjoint((to.offset(used), length + 1), (from, limit.min(length + 1)))?;
    c.write_text(to.offset(used), &text)?;
    c.give(to)
}

fn duplicate(c: &mut Call<'_>, limit: u64) -> Outcome {
    let from = c.pointer(0)?;
    let text = c.text_within(from, limit)?.to_vec();
    let copy = c.malloc_text(&text)?;
    c.give(copy)
}
