//! Shell wildcards: `fnmatch`, and `glob`, which matches them against the file system.

use llvet_machine::Pointer;
use llvet_semantics::Stop;

use super::bracket::{self, Dialect, Flaw};
use crate::call::{Call, Failure, LibraryResult, Table, on_linux64, sig};
use crate::libc::encoding::require_single_bytes;
use crate::libc::heap::{malloc_text, realloc, release};
use crate::linux::fs::listing::entries_at;
use crate::linux::fs::paths::Name;
use crate::linux::fs::status::path_metadata;
use crate::linux::fs::{FileType, LastLink};

// The flags of `fnmatch`.
const PATH_NAME: i32 = 1;
const NO_ESCAPE: i32 = 2;
const PERIOD: i32 = 4;
const LEADING_DIRECTORY: i32 = 8;
const FOLD_CASE: i32 = 16;

// The fields of a `glob_t` after its count.
const PATHS: u64 = 8;
const OFFSET: u64 = 16;
const GLOB_SIZE: u64 = 72;

pub(crate) const FUNCTIONS: Table = &[
    on_linux64("fnmatch", sig!(fn(Ptr, Ptr, Int) -> Int), |c| {
        let (pattern, text, flags) = (c.string(0)?, c.string(1)?, c.int(2)?);
        if flags & !(PATH_NAME | NO_ESCAPE | PERIOD | LEADING_DIRECTORY | FOLD_CASE) != 0 {
            return Err(c.unsupported(format_args!("with the flags {flags:#x}")).into());
        }
        let is_match = matches_in_locale(c, &pattern, &text, flags)?;
        c.give(!is_match)
    }),
    on_linux64("glob glob64", sig!(fn(Ptr, Int, Ptr, Ptr) -> Int), glob),
    on_linux64("globfree globfree64", sig!(fn(Ptr)), |c| {
        let record = c.pointer(0)?;
        for path in stored_paths(c, record)? {
            release(c, path)?;
        }
        let array = c.load_pointer(record.offset(PATHS))?;
        release(c, array)?;
        c.zero(record, OFFSET)?;
        c.give(())
    }),
];

/// Stars and plain text match the same by bytes as by characters. The rest is known only for single bytes.
fn matches_in_locale(c: &mut Call<'_>, pattern: &[u8], text: &[u8], flags: i32) -> Result<bool, Stop> {
    if flags & FOLD_CASE != 0 || pattern.iter().any(|byte| b"?[".contains(byte)) {
        require_single_bytes(c, pattern)?;
        require_single_bytes(c, text)?;
    }
    Ok(matches(pattern, text, flags))
}

/// Only the last star is ever tried again, so this takes no more than quadratic time.
fn matches(mut pattern: &[u8], text: &[u8], flags: i32) -> bool {
    let is_separator = |at: usize| flags & PATH_NAME != 0 && text[at] == b'/';
    let is_hidden = |at: usize| flags & PERIOD != 0 && text[at] == b'.' && (at == 0 || is_separator(at - 1));
    let is_wild = |at: usize| at < text.len() && !is_separator(at) && !is_hidden(at);
    let (mut at, mut star) = (0, None);
    loop {
        let rest = match (pattern, text.get(at)) {
            ([], None) => return true,
            ([], Some(b'/')) if flags & LEADING_DIRECTORY != 0 => return true,
            ([b'*', ..], Some(_)) if is_hidden(at) => None,
            ([b'*', rest @ ..], _) => {
                (pattern, star) = (rest, Some((rest, at)));
                continue;
            }
            (_, next) => next.and_then(|&byte| match_one(pattern, byte, is_wild(at), flags)),
        };
        match (rest, star) {
            (Some(rest), _) => (pattern, at) = (rest, at + 1),
            (None, Some((rest, end))) if is_wild(end) => (pattern, at, star) = (rest, end + 1, Some((rest, end + 1))),
            _ => return false,
        }
    }
}

/// The rest of the pattern, if its first item matches `byte`. Only a byte that `is_wild` matches a wildcard.
fn match_one(pattern: &[u8], byte: u8, is_wild: bool, flags: i32) -> Option<&[u8]> {
    let (has_escapes, ignores_case) = (flags & NO_ESCAPE == 0, flags & FOLD_CASE != 0);
    let dialect = Dialect {
        negators: b"!^",
        has_escapes,
        ignores_case,
        folds_classes: false,
        checks_ranges: false,
        keeps_lines: false,
    };
    let (wanted, rest) = match pattern {
        [b'?', rest @ ..] => return is_wild.then_some(rest),
        [b'[', rest @ ..] => match bracket::parse(rest, dialect) {
            Err(Flaw::Unclosed) => (&b'[', rest),
            parsed => return parsed.ok().filter(|(set, _)| is_wild && set.has(byte)).map(|(_, rest)| rest),
        },
        [b'\\', rest @ ..] if has_escapes => rest.split_first()?,
        _ => pattern.split_first()?,
    };
    (*wanted == byte || ignores_case && wanted.eq_ignore_ascii_case(&byte)).then_some(rest)
}

fn glob(c: &mut Call<'_>) -> LibraryResult {
    const MARK: i32 = 2;
    const LEAVES_ROOM: i32 = 8;
    const KEEPS_UNMATCHED: i32 = 16;
    const APPEND: i32 = 32;
    const LITERAL_BACKSLASH: i32 = 64;
    const MATCHES_PERIOD: i32 = 128;
    const TILDE: i32 = 0x1000;
    const NO_MATCH: i32 = 3;
    let (pattern, flags, record) = (c.string(0)?, c.int(1)?, c.pointer(3)?);
    if flags & !(0xff | if pattern.starts_with(b"~") { 0 } else { TILDE }) != 0 {
        return Err(c.unsupported(format_args!("with the flags {flags:#x}")).into());
    }
    let escapes = if flags & LITERAL_BACKSLASH == 0 { 0 } else { NO_ESCAPE };
    let mut found = Vec::new();
    for mut path in expand(c, &pattern, escapes | if flags & MATCHES_PERIOD == 0 { PERIOD } else { 0 })? {
        if file_type(c, &path, LastLink::Keep)?.is_some() {
            let is_marked = flags & MARK != 0 && file_type(c, &path, LastLink::Follow)? == Some(FileType::Directory);
            path.extend((is_marked && !path.ends_with(b"/")).then_some(b'/'));
            found.push(path);
        }
    }
    found.sort();
    found.extend((found.is_empty() && flags & KEEPS_UNMATCHED != 0).then_some(pattern));
    let room = if flags & LEAVES_ROOM == 0 { 0 } else { c.load_long(record.offset(OFFSET))? };
    if flags & APPEND == 0 {
        c.write_record(record, GLOB_SIZE, &[(OFFSET, 8, room)])?;
    }
    if found.is_empty() {
        return c.give(NO_MATCH);
    }
    let (mut paths, old) = (stored_paths(c, record)?, c.load_pointer(record.offset(PATHS))?);
    for path in found {
        paths.push(malloc_text(c, &path)?);
    }
    let size = (room as u64).saturating_add(paths.len() as u64 + 1).saturating_mul(8);
    let array = realloc(c, old, size)?;
    c.zero(array, size)?;
    c.store_pointers(array.offset(room as u64 * 8), &paths)?;
    c.store_long(record, paths.len() as i64)?;
    c.store_pointer(record.offset(PATHS), array)?;
    c.give(0)
}

fn stored_paths(c: &mut Call<'_>, record: Pointer) -> Result<Vec<Pointer>, Failure> {
    let (count, array) = (c.load_long(record)? as u64, c.load_pointer(record.offset(PATHS))?);
    let first = array.offset((c.load_long(record.offset(OFFSET))? as u64).wrapping_mul(8));
    (0..count).map(|index| Ok(c.load_pointer(first.offset(index * 8))?)).collect()
}

/// The paths that a pattern may name. Those of its names that have no wildcard are not looked up.
fn expand(c: &mut Call<'_>, pattern: &[u8], flags: i32) -> Result<Vec<Vec<u8>>, Failure> {
    let mut paths = vec![Vec::new()];
    for piece in pattern.split_inclusive(|&byte| byte == b'/') {
        let (part, slash) = piece.split_at(piece.len() - usize::from(piece.ends_with(b"/")));
        let is_plain = !part.iter().any(|byte| b"*?[\\".contains(byte));
        for folder in std::mem::take(&mut paths) {
            if is_plain {
                paths.push([&folder, piece].concat());
                continue;
            }
            let entries =
                unless_missing(entries_at(c, &Name::relative([&folder[..], b"."].concat())))?.unwrap_or_default();
            for name in entries.iter().map(|(name, _)| name.as_encoded_bytes()) {
                if matches_in_locale(c, part, name, flags)? {
                    paths.push([&folder[..], name, slash].concat());
                }
            }
        }
    }
    Ok(paths)
}

fn file_type(c: &mut Call<'_>, path: &[u8], last_link: LastLink) -> Result<Option<FileType>, Failure> {
    unless_missing(path_metadata(c, &Name::relative(path.to_vec()), last_link).map(|metadata| metadata.file_type))
}

fn unless_missing<T>(result: Result<T, Failure>) -> Result<Option<T>, Failure> {
    if let Err(Failure::Errno(_)) = result { Ok(None) } else { result.map(Some) }
}
