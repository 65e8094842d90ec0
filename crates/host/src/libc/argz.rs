//! `<argz.h>`: strings that lie one after another in a block from `malloc`, which is null if there are none.

use llvet_machine::Pointer;
use llvet_semantics::Stop;

use super::heap::{malloc, realloc, release};
use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux, sig};

pub(crate) const FUNCTIONS: Table = &[
    on_linux("argz_create", sig!(fn(Ptr, Ptr, Ptr) -> ErrorNumber), |c| {
        let (mut slot, mut bytes) = (c.pointer(0)?, Vec::new());
        while let Some(entry) = Some(c.load_pointer(slot)?).filter(|entry| !entry.is_null()) {
            bytes.extend([c.text(entry)?, &[0]].concat());
            slot = slot.offset(c.word_size());
        }
        create(c, 1, &bytes)
    }),
    on_linux("argz_create_sep", sig!(fn(Ptr, Int, Ptr, Ptr) -> ErrorNumber), |c| {
        let bytes = separated(&c.string(0)?, c.int(1)?);
        create(c, 2, &bytes)
    }),
    on_linux("argz_add", sig!(fn(Ptr, Ptr, Ptr) -> ErrorNumber), |c| {
        let bytes = [c.string(2)?, vec![0]].concat();
        insert(c, None, &bytes)
    }),
    on_linux("argz_add_sep", sig!(fn(Ptr, Ptr, Ptr, Int) -> ErrorNumber), |c| {
        let bytes = separated(&c.string(2)?, c.int(3)?);
        insert(c, None, &bytes)
    }),
    on_linux("argz_append", sig!(fn(Ptr, Ptr, Ptr, Size) -> ErrorNumber), |c| {
        let (_, bytes) = vector(c, 2)?;
        insert(c, None, &bytes)
    }),
    on_linux("argz_insert", sig!(fn(Ptr, Ptr, Ptr, Ptr) -> ErrorNumber), |c| {
        let (before, bytes) = (c.pointer(2)?, [c.string(3)?, vec![0]].concat());
        if before.is_null() {
            return insert(c, None, &bytes);
        }
        let (start, length) = referenced(c)?;
        let inside = Some(before.address.wrapping_sub(start.address)).filter(|&offset| offset < length);
        let earlier = contents(c, start, inside.ok_or(Errno::INVAL)?)?;
        let entry = earlier.iter().rposition(|&byte| byte == 0).map_or(0, |end| end + 1);
        insert(c, Some(entry as u64), &bytes)
    }),
    on_linux("argz_delete", sig!(fn(Ptr, Ptr, Ptr)), |c| {
        let entry = c.pointer(2)?;
        if !entry.is_null() {
            let ((start, length), size) = (referenced(c)?, c.text(entry)?.len() as u64 + 1);
            let (left, offset) = (length.wrapping_sub(size), entry.address.wrapping_sub(start.address));
            c.move_bytes(entry, entry.offset(size), left.wrapping_sub(offset))?;
            if left == 0 {
                release(c, start)?;
            }
            store(c, 0, if left == 0 { Pointer::NULL } else { start }, left)?;
        }
        c.give(())
    }),
    on_linux("argz_count __argz_count", sig!(fn(Ptr, Size) -> Size), |c| {
        let count = ends(&vector(c, 0)?.1).count();
        c.give(count)
    }),
    on_linux("argz_extract", sig!(fn(Ptr, Size, Ptr)), |c| {
        let ((start, bytes), array) = (vector(c, 0)?, c.pointer(2)?);
        let mut entries: Vec<_> = [0].into_iter().chain(ends(&bytes)).map(|offset| start.offset(offset)).collect();
        entries.pop();
        entries.push(Pointer::NULL);
        c.store_pointers(array, &entries)?;
        c.give(())
    }),
    on_linux("argz_stringify __argz_stringify", sig!(fn(Ptr, Size, Int)), |c| {
        let ((start, bytes), separator) = (vector(c, 0)?, c.int(2)? as u8);
        for end in ends(&bytes).filter(|&end| end < bytes.len() as u64) {
            c.guest.write(start.offset(end - 1), &[separator])?;
        }
        c.give(())
    }),
    on_linux("argz_next __argz_next", sig!(fn(Ptr, Size, Ptr) -> Ptr), |c| {
        let (start, length, entry) = (c.pointer(0)?, c.size(1)?, c.pointer(2)?);
        let is_inside = |pointer: Pointer| pointer.address < start.address.wrapping_add(length);
        let next = match entry {
            _ if entry.is_null() => start,
            _ if is_inside(entry) => entry.offset(c.text(entry)?.len() as u64 + 1),
            _ => entry,
        };
        c.give(if is_inside(next) { next } else { Pointer::NULL })
    }),
];

/// The offset after each entry.
fn ends(bytes: &[u8]) -> impl Iterator<Item = u64> {
    (1..).zip(bytes).filter(|&(_, &byte)| byte == 0).map(|(end, _)| end)
}

/// The entries of a text. Empty ones are dropped, except at the end of a text that is not empty.
fn separated(text: &[u8], separator: i32) -> Vec<u8> {
    let mut bytes = Vec::new();
    for &byte in text {
        if byte != separator as u8 {
            bytes.push(byte);
        } else if bytes.last().is_some_and(|&last| last != 0) {
            bytes.push(0);
        }
    }
    bytes.extend((!text.is_empty()).then_some(0));
    bytes
}

fn contents(c: &mut Call<'_>, start: Pointer, length: u64) -> Result<Vec<u8>, Stop> {
    Ok(if length == 0 { Vec::new() } else { c.guest.inspect(start, length)?.to_vec() })
}

/// The vector that is argument `first`, with its length after it.
fn vector(c: &mut Call<'_>, first: usize) -> Result<(Pointer, Vec<u8>), Stop> {
    let (start, length) = (c.pointer(first)?, c.size(first + 1)?);
    Ok((start, contents(c, start, length)?))
}

/// The vector and the length that the first two arguments point to.
fn referenced(c: &mut Call<'_>) -> Result<(Pointer, u64), Stop> {
    let (start, length) = (c.pointer(0)?, c.pointer(1)?);
    Ok((c.load_pointer(start)?, c.load_long(length)? as u64))
}

fn store(c: &mut Call<'_>, first: usize, start: Pointer, length: u64) -> Result<(), Stop> {
    let (start_variable, length_variable) = (c.pointer(first)?, c.pointer(first + 1)?);
    c.store_pointer(start_variable, start)?;
    c.store_long(length_variable, length as i64)
}

fn create(c: &mut Call<'_>, first: usize, bytes: &[u8]) -> LibraryResult {
    let start = if bytes.is_empty() { Pointer::NULL } else { malloc(c, bytes.len() as u64)? };
    c.write_bytes(start, bytes)?;
    store(c, first, start, bytes.len() as u64)?;
    c.give(0)
}

/// Inserts entries at an offset, or else at the end.
fn insert(c: &mut Call<'_>, offset: Option<u64>, bytes: &[u8]) -> LibraryResult {
    if !bytes.is_empty() {
        let ((old, length), added) = (referenced(c)?, bytes.len() as u64);
        let total = length.checked_add(added).ok_or(Failure::Errno(Errno::NOMEM))?;
        let (start, offset) = (realloc(c, old, total)?, offset.unwrap_or(length));
        c.move_bytes(start.offset(offset + added), start.offset(offset), length - offset)?;
        c.guest.write(start.offset(offset), bytes)?;
        store(c, 0, start, total)?;
    }
    c.give(0)
}
