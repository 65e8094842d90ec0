//! `glob`, which matches wildcards against the file system.

use llvet_machine::Pointer;

use super::wildcard::{self, matches_in_locale};
use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux64, sig};
use crate::libc::heap::{malloc_text, realloc, release};
use crate::linux::fs::listing::entries_at;
use crate::linux::fs::paths::Name;
use crate::linux::fs::status::path_metadata;
use crate::linux::fs::{FileType, LastLink};

// The flags.
const STOPS_AT_ERROR: i32 = 1;
const MARK: i32 = 1 << 1;
const LEAVES_ROOM: i32 = 1 << 3;
const KEEPS_UNMATCHED: i32 = 1 << 4;
const APPEND: i32 = 1 << 5;
const NO_ESCAPE: i32 = 1 << 6;
const MATCHES_PERIOD: i32 = 1 << 7;
const BRACES: i32 = 1 << 10;
const KEEPS_PLAIN: i32 = 1 << 11;
const TILDE: i32 = 1 << 12 | 1 << 14;
const ONLY_FOLDERS: i32 = 1 << 13;

// The fields of a `glob_t` after its count.
const PATHS: u64 = 8;
const OFFSET: u64 = 16;
const GLOB_SIZE: u64 = 72;

pub(super) const FUNCTIONS: Table = &[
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
    on_linux64("glob_pattern_p", sig!(fn(Ptr, Int) -> Int), |c| {
        let (pattern, has_escapes) = (c.string(0)?, c.int(1)? != 0);
        c.give(has_wildcard(&pattern, if has_escapes { 0 } else { NO_ESCAPE }))
    }),
];

fn glob(c: &mut Call<'_>) -> LibraryResult {
    const NO_MATCH: i32 = 3;
    let (pattern, flags, has_handler, record) = (c.string(0)?, c.int(1)?, !c.pointer(2)?.is_null(), c.pointer(3)?);
    if flags & !(0xff | BRACES | KEEPS_PLAIN | TILDE | ONLY_FOLDERS) != 0 {
        return Err(c.unsupported(format_args!("with the flags {flags:#x}")).into());
    }
    let (patterns, mut found) = (expand_braces(c, &pattern, flags)?, Vec::new());
    for alternative in &patterns {
        if flags & TILDE != 0 && alternative.starts_with(b"~") {
            return Err(c.unsupported(format_args!("of a home folder")).into());
        }
        found.extend(paths_matching(c, alternative, flags | if has_handler { STOPS_AT_ERROR } else { 0 })?);
    }
    let is_plain = !needs_listing(&pattern, flags);
    if found.is_empty() && (flags & KEEPS_UNMATCHED != 0 || flags & KEEPS_PLAIN != 0 && is_plain) {
        found.push(without_final_slashes(&pattern).to_vec());
    }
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

/// Each byte of a pattern that is not escaped, with its index.
fn operators(pattern: &[u8], flags: i32) -> impl Iterator<Item = (usize, u8)> {
    let mut is_escaped = false;
    pattern.iter().copied().enumerate().filter(move |&(_, byte)| {
        let was_escaped = is_escaped;
        is_escaped = !was_escaped && byte == b'\\' && flags & NO_ESCAPE == 0;
        !was_escaped
    })
}

fn has_wildcard(pattern: &[u8], flags: i32) -> bool {
    let mut is_open = false;
    operators(pattern, flags).any(|(_, byte)| {
        is_open |= byte == b'[';
        matches!(byte, b'*' | b'?') || is_open && byte == b']'
    })
}

/// The patterns that one stands for, in order.
fn expand_braces(c: &mut Call<'_>, pattern: &[u8], flags: i32) -> Result<Vec<Vec<u8>>, Failure> {
    const MOST: usize = 1 << 16;
    let (mut done, mut waiting) = (Vec::new(), vec![pattern.to_vec()]);
    while let Some(pattern) = waiting.pop() {
        let Some(cuts) = first_braces(&pattern, flags).filter(|_| flags & BRACES != 0) else {
            done.push(pattern);
            continue;
        };
        let (before, after) = (&pattern[..cuts[0]], &pattern[cuts[cuts.len() - 1] + 1..]);
        waiting.extend(cuts.windows(2).rev().map(|ends| [before, &pattern[ends[0] + 1..ends[1]], after].concat()));
        if done.len() + waiting.len() > MOST {
            return Err(c.unsupported(format_args!("of braces that make over {MOST} patterns")).into());
        }
    }
    Ok(done)
}

/// The indices of the first opening brace, of its commas, and of the brace that closes it, if one does.
fn first_braces(pattern: &[u8], flags: i32) -> Option<Vec<usize>> {
    let (mut cuts, mut depth) = (Vec::new(), 0);
    for (index, byte) in operators(pattern, flags).skip_while(|&(_, byte)| byte != b'{') {
        depth += i32::from(byte == b'{');
        cuts.extend((depth == 1 && b"{,}".contains(&byte)).then_some(index));
        depth -= i32::from(byte == b'}');
        if depth == 0 {
            return Some(cuts);
        }
    }
    None
}

/// The existing paths that a pattern without braces names, sorted.
fn paths_matching(c: &mut Call<'_>, whole: &[u8], flags: i32) -> Result<Vec<Vec<u8>>, Failure> {
    let pattern = without_final_slashes(whole);
    let flags = if pattern.len() < whole.len() { flags | MARK | ONLY_FOLDERS } else { flags };
    let last_name = pattern.rsplit(|&byte| byte == b'/').next().unwrap_or_default();
    let (only_folders, mut found) = (flags & ONLY_FOLDERS != 0 && needs_listing(last_name, flags), Vec::new());
    for mut path in candidates(c, pattern, flags)? {
        let is_folder = file_type(c, &path, LastLink::Follow)? == Some(FileType::Directory);
        if is_folder || !only_folders && file_type(c, &path, LastLink::Keep)?.is_some() {
            // glibc doubles the slash of a pattern that is one character and a slash.
            let is_marked = flags & MARK != 0 && is_folder && (!path.ends_with(b"/") || whole.len() == 2);
            path.extend(is_marked.then_some(b'/'));
            found.push(path);
        }
    }
    found.sort();
    Ok(found)
}

/// glibc matches such a pattern without its slashes, unless only one character comes before them.
fn without_final_slashes(mut pattern: &[u8]) -> &[u8] {
    while let [rest @ .., b'/'] = pattern
        && rest.len() > 1
    {
        pattern = rest;
    }
    pattern
}

fn needs_listing(name: &[u8], flags: i32) -> bool {
    name.iter().any(|&byte| b"*?[".contains(&byte) || byte == b'\\' && flags & NO_ESCAPE == 0)
}

/// The paths that a pattern may name. Those of its names that have no wildcard are not looked up.
fn candidates(c: &mut Call<'_>, pattern: &[u8], flags: i32) -> Result<Vec<Vec<u8>>, Failure> {
    let mut paths = vec![Vec::new()];
    for piece in pattern.split_inclusive(|&byte| byte == b'/') {
        let (part, slash) = piece.split_at(piece.len() - usize::from(piece.ends_with(b"/")));
        // Only the last name of a pattern may be a hidden one.
        let hiding = if flags & MATCHES_PERIOD != 0 && slash.is_empty() { 0 } else { wildcard::PERIOD };
        let matching = hiding | if flags & NO_ESCAPE == 0 { 0 } else { wildcard::NO_ESCAPE };
        for folder in std::mem::take(&mut paths) {
            if !needs_listing(part, flags) {
                paths.push([&folder, piece].concat());
                continue;
            }
            let entries = match entries_at(c, &Name::relative([&folder[..], b"."].concat())) {
                Err(Failure::Errno(errno)) if flags & STOPS_AT_ERROR != 0 && errno != Errno::NOTDIR => {
                    return Err(c.unsupported(format_args!("that must report a folder that it cannot read")).into());
                }
                entries => unless_missing(entries)?.unwrap_or_default(),
            };
            for name in entries.iter().map(|(name, _)| name.as_encoded_bytes()) {
                if matches_in_locale(c, part, name, matching)? {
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
