//! Wide strings. `wchar_t` has 32 bits.

mod classes;
pub(crate) mod multibyte;
mod shift_state;
pub(crate) mod unicode;
mod utf16;

use llvet_machine::Pointer;
use llvet_semantics::Stop;

use self::classes::{encoding_at, lower};
use super::encoding::{Encoding, UNIT, wide_argument, wide_text, write_wide_units};
use super::heap::malloc;
use super::string::copy::copy_apart;
use crate::call::{Call, Failure, LibraryResult, Table, on_linux, on_posix, sig};

pub(crate) const TABLES: &[Table] = &[
    // One line a module.
    FUNCTIONS,
    classes::FUNCTIONS,
    multibyte::FUNCTIONS,
    utf16::FUNCTIONS,
];

pub(crate) const FUNCTIONS: Table = &[
    on_posix("wcslen", sig!(fn(Ptr) -> Size), |c| {
        let length = wide_argument(c, 0, u64::MAX)?.len();
        c.give(length)
    }),
    on_posix("wcsnlen", sig!(fn(Ptr, Size) -> Size), |c| {
        let limit = c.size(1)?;
        let length = wide_argument(c, 0, limit)?.len();
        c.give(length)
    }),
    on_posix("wcscpy", sig!(fn(Ptr, Ptr) -> Ptr), |c| copy_text(c).and_then(|_| give_found(c, Some(0)))),
    on_posix("wcpcpy", sig!(fn(Ptr, Ptr) -> Ptr), |c| copy_text(c).and_then(|end| give_found(c, Some(end)))),
    on_posix("wcsncpy", sig!(fn(Ptr, Ptr, Size) -> Ptr), |c| copy_padded(c).and_then(|_| give_found(c, Some(0)))),
    on_posix("wcpncpy", sig!(fn(Ptr, Ptr, Size) -> Ptr), |c| copy_padded(c).and_then(|end| give_found(c, Some(end)))),
    on_posix("wcscat", sig!(fn(Ptr, Ptr) -> Ptr), |c| append(c, u64::MAX)),
    on_posix("wcsncat", sig!(fn(Ptr, Ptr, Size) -> Ptr), |c| {
        let limit = c.size(2)?;
        append(c, limit)
    }),
    on_posix("wcsdup", sig!(fn(Ptr) -> Ptr), |c| {
        let (from, size) = (c.pointer(0)?, (wide_argument(c, 0, u64::MAX)?.len() as u64 + 1) * UNIT);
        let copy = malloc(c, size)?;
        c.move_bytes(copy, from, size)?;
        c.give(copy)
    }),
    on_posix("wcscmp wcscoll", sig!(fn(Ptr, Ptr) -> Int), |c| compare(c, u64::MAX, Comparison::Text)),
    on_linux("wcscoll_l __wcscoll_l", sig!(fn(Ptr, Ptr, Ptr) -> Int), |c| compare(c, u64::MAX, Comparison::Text)),
    on_posix("wcscasecmp", sig!(fn(Ptr, Ptr) -> Int), compare_in_any_case),
    on_linux("wcscasecmp_l", sig!(fn(Ptr, Ptr, Ptr) -> Int), compare_in_any_case),
    on_posix("wcsncmp", sig!(fn(Ptr, Ptr, Size) -> Int), |c| {
        let limit = c.size(2)?;
        compare(c, limit, Comparison::Text)
    }),
    on_posix("wcsncasecmp", sig!(fn(Ptr, Ptr, Size) -> Int), compare_starts_in_any_case),
    on_linux("wcsncasecmp_l", sig!(fn(Ptr, Ptr, Size, Ptr) -> Int), compare_starts_in_any_case),
    on_posix("wmemcmp", sig!(fn(Ptr, Ptr, Size) -> Int), |c| {
        let limit = c.size(2)?;
        compare(c, limit, Comparison::Memory)
    }),
    on_posix("wcschr", sig!(fn(Ptr, Int) -> Ptr), |c| {
        let (text, wanted) = (with_end(wide_argument(c, 0, u64::MAX)?), c.int(1)? as u32);
        give_found(c, text.iter().position(|&wide| wide == wanted))
    }),
    on_linux("wcschrnul", sig!(fn(Ptr, Int) -> Ptr), |c| {
        let (text, wanted) = (wide_argument(c, 0, u64::MAX)?, c.int(1)? as u32);
        give_found(c, text.iter().position(|&wide| wide == wanted).or(Some(text.len())))
    }),
    on_posix("wcsrchr", sig!(fn(Ptr, Int) -> Ptr), |c| {
        let (text, wanted) = (with_end(wide_argument(c, 0, u64::MAX)?), c.int(1)? as u32);
        give_found(c, text.iter().rposition(|&wide| wide == wanted))
    }),
    on_posix("wcsstr wcswcs", sig!(fn(Ptr, Ptr) -> Ptr), |c| {
        let (text, needle) = (wide_argument(c, 0, u64::MAX)?, wide_argument(c, 1, u64::MAX)?);
        give_found(c, (0..=text.len()).find(|&index| text[index..].starts_with(&needle)))
    }),
    on_posix("wcsspn", sig!(fn(Ptr, Ptr) -> Size), |c| {
        let (length, _) = span(c, |is_member| !is_member)?;
        c.give(length)
    }),
    on_posix("wcscspn", sig!(fn(Ptr, Ptr) -> Size), |c| {
        let (length, _) = span(c, |is_member| is_member)?;
        c.give(length)
    }),
    on_posix("wcspbrk", sig!(fn(Ptr, Ptr) -> Ptr), |c| {
        let (length, is_found) = span(c, |is_member| is_member)?;
        give_found(c, is_found.then_some(length))
    }),
    on_posix("wcstok", sig!(fn(Ptr, Ptr, Ptr) -> Ptr), |c| {
        let (start, set, state) = (c.pointer(0)?, wide_argument(c, 1, u64::MAX)?, c.pointer(2)?);
        let mut next = if start.is_null() { c.load_pointer(state)? } else { start };
        let mut token = Pointer::NULL;
        while !next.is_null() {
            let (here, wide) = (next, c.load_int(next)? as u32);
            next = if wide == 0 { Pointer::NULL } else { here.offset(UNIT) };
            if set.contains(&wide) && !token.is_null() {
                c.zero(here, UNIT)?;
                break;
            } else if wide != 0 && !set.contains(&wide) && token.is_null() {
                token = here;
            }
        }
        c.store_pointer(state, next)?;
        c.give(token)
    }),
    on_posix("wcsxfrm", sig!(fn(Ptr, Ptr, Size) -> Size), transform),
    on_linux("wcsxfrm_l __wcsxfrm_l", sig!(fn(Ptr, Ptr, Size, Ptr) -> Size), transform),
    on_posix("wmemchr", sig!(fn(Ptr, Int, Size) -> Ptr), |c| {
        let (start, wanted, count) = (c.pointer(0)?, c.int(1)?, c.size(2)?);
        for unit in (0..count).map(|index| start.offset(index * UNIT)) {
            if c.load_int(unit)? == wanted {
                return c.give(unit);
            }
        }
        c.give(Pointer::NULL)
    }),
    on_posix("wmemcpy", sig!(fn(Ptr, Ptr, Size) -> Ptr), |c| copy(c, copy_apart)),
    on_linux("wmempcpy", sig!(fn(Ptr, Ptr, Size) -> Ptr), |c| {
        let count = c.size(2)?;
        copy(c, copy_apart).and_then(|_| give_found(c, Some(count as usize)))
    }),
    on_posix("wmemmove", sig!(fn(Ptr, Ptr, Size) -> Ptr), |c| {
        copy(c, |c, to, from, size| c.move_bytes(to, from, size))
    }),
    on_posix("wmemset", sig!(fn(Ptr, Int, Size) -> Ptr), |c| {
        let (to, wide, count) = (c.pointer(0)?, c.int(1)?, c.size(2)?);
        (0..count).try_for_each(|index| c.store_int(to.offset(index * UNIT), wide))?;
        c.give(to)
    }),
];

fn give_found(c: &mut Call<'_>, index: Option<usize>) -> LibraryResult {
    let start = c.pointer(0)?;
    c.give(index.map_or(Pointer::NULL, |index| start.offset(index as u64 * UNIT)))
}

/// Gives the length of the text.
fn copy_text(c: &mut Call<'_>) -> Result<usize, Failure> {
    let (to, from, length) = (c.pointer(0)?, c.pointer(1)?, wide_argument(c, 1, u64::MAX)?.len());
    copy_apart(c, to, from, (length as u64 + 1) * UNIT)?;
    Ok(length)
}

/// Gives the length of the text, without the zeros that pad it.
fn copy_padded(c: &mut Call<'_>) -> Result<usize, Failure> {
    let (to, from, size) = (c.pointer(0)?, c.pointer(1)?, c.size(2)?);
    let length = wide_text(c, from, size)?.len() as u64;
    copy_apart(c, to, from, length * UNIT)?;
    c.zero(to.offset(length * UNIT), (size - length).saturating_mul(UNIT))?;
    Ok(length as usize)
}

/// Both locales collate by value, so a text is its own key.
fn transform(c: &mut Call<'_>) -> LibraryResult {
    let (to, text, size) = (c.pointer(0)?, with_end(wide_argument(c, 1, u64::MAX)?), c.size(2)?);
    write_wide_units(c, to, &text[..size.min(text.len() as u64) as usize])?;
    c.give(text.len() - 1)
}

fn compare_in_any_case(c: &mut Call<'_>) -> LibraryResult {
    let encoding = encoding_at(c, 2)?;
    compare(c, u64::MAX, Comparison::TextInAnyCase(encoding))
}

fn compare_starts_in_any_case(c: &mut Call<'_>) -> LibraryResult {
    let (limit, encoding) = (c.size(2)?, encoding_at(c, 3)?);
    compare(c, limit, Comparison::TextInAnyCase(encoding))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Comparison {
    Text,
    TextInAnyCase(Encoding),
    /// Goes on past a NUL.
    Memory,
}

fn compare(c: &mut Call<'_>, limit: u64, comparison: Comparison) -> LibraryResult {
    let (a, b) = (c.pointer(0)?, c.pointer(1)?);
    for offset in (0..limit).map(|index| index * UNIT) {
        let (x, y) = (c.load_int(a.offset(offset))?, c.load_int(b.offset(offset))?);
        if let (Comparison::TextInAnyCase(encoding), true) = (comparison, x != y) {
            match lower(c, x, encoding)?.wrapping_sub(lower(c, y, encoding)?) {
                0 => continue,
                difference => return c.give(difference),
            }
        }
        if x != y || x == 0 && comparison != Comparison::Memory {
            return c.give(c.target().compare_wide(x as u32, y as u32) as i32);
        }
    }
    c.give(0)
}

fn append(c: &mut Call<'_>, limit: u64) -> LibraryResult {
    let (to, from) = (c.pointer(0)?, c.pointer(1)?);
    let (end, length) =
        (to.offset(wide_text(c, to, u64::MAX)?.len() as u64 * UNIT), wide_text(c, from, limit)?.len() as u64);
    copy_apart(c, end, from, length * UNIT)?;
    c.zero(end.offset(length * UNIT), UNIT)?;
    c.give(to)
}

fn with_end(mut text: Vec<u32>) -> Vec<u32> {
    text.push(0);
    text
}

/// How many characters of argument 0 come before the first that `stops`, and whether one does. `stops` is told whether
/// a character is in argument 1.
fn span(c: &mut Call<'_>, stops: fn(bool) -> bool) -> Result<(usize, bool), Stop> {
    let (text, set) = (wide_argument(c, 0, u64::MAX)?, wide_argument(c, 1, u64::MAX)?);
    let index = text.iter().position(|wide| stops(set.contains(wide)));
    Ok((index.unwrap_or(text.len()), index.is_some()))
}

fn copy(c: &mut Call<'_>, copy_bytes: fn(&mut Call<'_>, Pointer, Pointer, u64) -> Result<(), Stop>) -> LibraryResult {
    let (to, from, size) = (c.pointer(0)?, c.pointer(1)?, c.size(2)?.saturating_mul(UNIT));
    copy_bytes(c, to, from, size)?;
    c.give(to)
}
