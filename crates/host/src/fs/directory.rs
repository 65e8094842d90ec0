//! `opendir` and its kin, and the functions that take paths apart.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;

use llvet_machine::{Family, Pointer};
use rustc_hash::FxHashMap;

use super::descriptor::{Object, OpenFlags};
use super::paths::Name;
use super::{LastLink, Metadata};
use crate::call::{Call, Failure, Outcome};
use crate::errno::Errno;
use crate::table::Table;

/// The size of `struct dirent`. A `DIR` is the one entry that `readdir` fills.
const ENTRY_SIZE: u64 = 280;

/// The open `DIR` objects, by address.
#[derive(Default)]
pub(crate) struct Listings(FxHashMap<u64, Listing>);

struct Listing {
    descriptor: i32,
    entries: Vec<(OsString, Metadata)>,
    next: usize,
}

pub(crate) const FUNCTIONS: Table = &[
    ("opendir", |c| {
        let name = Name::relative(c.string(0)?);
        let descriptor = c.open(&name, OpenFlags(OpenFlags::DIRECTORY), 0)?;
        open(c, descriptor)
    }),
    ("fdopendir", |c| {
        let descriptor = c.descriptor(0)?;
        open(c, descriptor)
    }),
    ("readdir readdir64", read),
    ("rewinddir", |c| {
        let descriptor = listing(c)?.descriptor;
        *listing(c)? = list(c, descriptor)?;
        c.give(())
    }),
    ("dirfd", |c| {
        let descriptor = listing(c)?.descriptor;
        c.give(descriptor)
    }),
    ("closedir", |c| {
        let (descriptor, handle) = (listing(c)?.descriptor, c.pointer(0)?);
        c.system.listings.0.remove(&handle.address);
        c.guest.free(Family::Runtime, handle, None)?;
        c.close_descriptor(descriptor)?;
        c.give(0)
    }),
    ("basename", |c| {
        let (path, text) = (c.pointer(0)?, c.string(0)?);
        c.give(path.offset(after_last_slash(&text) as u64))
    }),
    ("__xpg_basename", |c| {
        cut_path(c, |text| {
            let end = without_slashes(text).len();
            after_last_slash(&text[..end]).min(end.saturating_sub(1))..end
        })
    }),
    ("dirname", |c| cut_path(c, |text| 0..without_slashes(&text[..after_last_slash(without_slashes(text))]).len())),
];

fn list(c: &mut Call<'_>, descriptor: i32) -> Result<Listing, Errno> {
    let (files, file) = (&c.system.files, c.system.descriptors.get(descriptor)?);
    let Object::Directory(opened) = &file.object else { return Err(Errno::NOTDIR) };
    // A link may have taken the directory's place since it was opened.
    let path = files.resolve(&opened.0, b".", LastLink::Follow)?;
    let names = [".".into(), "..".into()].into_iter().chain(files.names_in(&path)?);
    let entries = names.filter_map(|name: OsString| {
        let metadata = files.metadata(&files.resolve(&path.0, name.as_bytes(), LastLink::Keep).ok()?).ok()?;
        Some((name, metadata))
    });
    Ok(Listing { descriptor, entries: entries.collect(), next: 0 })
}

fn open(c: &mut Call<'_>, descriptor: i32) -> Outcome {
    c.require_x86_64_layout()?;
    let listing = list(c, descriptor)?;
    let handle = c.guest.allocate(Family::Runtime, ENTRY_SIZE, 8, true)?.ok_or(Errno::NOMEM)?;
    c.system.listings.0.insert(handle.address, listing);
    c.give(handle)
}

fn listing<'a>(c: &'a mut Call<'_>) -> Result<&'a mut Listing, Failure> {
    c.guest.outside_effect()?;
    let handle = c.pointer(0)?;
    if !c.system.listings.0.contains_key(&handle.address) {
        return Err(c.invalid_handle(handle, "an open directory").into());
    }
    Ok(c.system.listings.0.get_mut(&handle.address).ok_or(Errno::BADF)?)
}

fn read(c: &mut Call<'_>) -> Outcome {
    let (entry, listing) = (c.pointer(0)?, listing(c)?);
    let Some((name, file)) = listing.entries.get(listing.next).cloned() else { return c.give(Pointer::NULL) };
    listing.next += 1;
    let fields = [
        (0, 8, file.inode as i64),
        (8, 8, listing.next as i64),
        (16, 2, ENTRY_SIZE as i64),
        (18, 1, file.file_type as i64),
    ];
    c.write_record(entry, ENTRY_SIZE, &fields)?;
    c.write_text(entry.offset(19), name.as_bytes())?;
    c.give(entry)
}

fn after_last_slash(text: &[u8]) -> usize {
    text.iter().rposition(|&byte| byte == b'/').map_or(0, |slash| slash + 1)
}

/// Drops the slashes at the end, but for one at the very start.
fn without_slashes(text: &[u8]) -> &[u8] {
    &text[..text.iter().rposition(|&byte| byte != b'/').map_or(text.len().min(1), |last| last + 1)]
}

/// Ends the path in place after the part that `choose` picks, and returns that part, or "." if it is empty.
fn cut_path(c: &mut Call<'_>, choose: fn(&[u8]) -> std::ops::Range<usize>) -> Outcome {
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
