//! The functions that give a path or take one apart: `realpath`, `getcwd`, `basename` and `dirname`.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;

use llvet_machine::Pointer;

use super::environment::environment_text;
use super::heap::malloc;
use crate::call::{Call, Errno, LibraryResult, Table, on_linux64, sig};
use crate::linux::fs::LastLink;
use crate::linux::fs::paths::{Name, canonical_path, path_exists, working_directory};
use crate::linux::fs::status::path_metadata;

pub(crate) const FUNCTIONS: Table = &[
    on_linux64("realpath", sig!(fn(Ptr, Ptr) -> Ptr), |c| {
        let (path, buffer) = (canonical_path(c)?, c.pointer(1)?);
        give_path(c, path, buffer, u64::MAX)
    }),
    on_linux64("canonicalize_file_name", sig!(fn(Ptr) -> Ptr), |c| {
        let path = canonical_path(c)?;
        give_path(c, path, Pointer::NULL, u64::MAX)
    }),
    on_linux64("get_current_dir_name", sig!(fn() -> Ptr), |c| {
        let logical = environment_text(c, "PWD")?.filter(|text| !text.is_empty() && path_exists(c, text));
        let mut identity = |text| path_metadata(c, &Name::relative(text), LastLink::Follow).map(|file| file.identity());
        let path = match logical {
            Some(text) if identity(text.clone()) == identity(b".".to_vec()) => OsString::from_vec(text).into(),
            _ => working_directory(c)?,
        };
        give_path(c, path, Pointer::NULL, u64::MAX)
    }),
    on_linux64("getcwd", sig!(fn(Ptr, Size) -> Ptr), |c| {
        c.guest.outside_effect()?;
        let (path, buffer, size) = (working_directory(c)?, c.pointer(0)?, c.size(1)?);
        if size == 0 && !buffer.is_null() {
            return Err(Errno::INVAL.into());
        }
        give_path(c, path, buffer, if buffer.is_null() && size == 0 { u64::MAX } else { size })
    }),
    on_linux64("basename", sig!(fn(Ptr) -> Ptr), |c| {
        let (path, text) = (c.pointer(0)?, c.string(0)?);
        c.give(path.offset(after_last_slash(&text) as u64))
    }),
    on_linux64("__xpg_basename", sig!(fn(Ptr) -> Ptr), |c| {
        cut_path(c, |text| {
            let end = without_slashes(text).len();
            after_last_slash(&text[..end]).min(end.saturating_sub(1))..end
        })
    }),
    on_linux64("dirname", sig!(fn(Ptr) -> Ptr), |c| {
        cut_path(c, |text| 0..without_slashes(&text[..after_last_slash(without_slashes(text))]).len())
    }),
];

/// Returns a path in `buffer`, or in a new block if that is null.
fn give_path(c: &mut Call<'_>, path: PathBuf, mut buffer: Pointer, size: u64) -> LibraryResult {
    let text = path.as_os_str().as_bytes();
    if text.len() as u64 >= size {
        return Err(Errno::RANGE.into());
    } else if buffer.is_null() {
        buffer = malloc(c, if size == u64::MAX { text.len() as u64 + 1 } else { size })?;
    }
    c.write_text(buffer, text)?;
    c.give(buffer)
}

fn after_last_slash(text: &[u8]) -> usize {
    text.iter().rposition(|&byte| byte == b'/').map_or(0, |slash| slash + 1)
}

/// Drops the slashes at the end, but for one at the very start.
fn without_slashes(text: &[u8]) -> &[u8] {
    &text[..text.iter().rposition(|&byte| byte != b'/').map_or(text.len().min(1), |last| last + 1)]
}

/// Ends the path in place after the part that `choose` picks, and returns that part, or "." if it is empty.
fn cut_path(c: &mut Call<'_>, choose: fn(&[u8]) -> std::ops::Range<usize>) -> LibraryResult {
    let path = c.pointer(0)?;
    let text = if path.is_null() { Vec::new() } else { c.string(0)? };
    let part = choose(&text);
    if part.is_empty() {
        let dot = c.constant_text(b".")?;
        return c.give(dot);
    } else if part.end < text.len() {
        c.guest.write(path.offset(part.end as u64), &[0])?;
    }
    c.give(path.offset(part.start as u64))
}
