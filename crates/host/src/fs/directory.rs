//! `opendir` and its kin, and the functions that take paths apart.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;

use llvet_machine::{Family, Pointer};
use rustc_hash::FxHashMap;

use super::descriptor::{Object, OpenFlags};
use super::paths::Name;
use super::{FileSystem, LastLink, Metadata, Resolved};
use crate::call::{Call, Failure, Outcome};
use crate::errno::Errno;
use crate::sort::{self, Array, ordering};
use crate::string::compare::compare_versions;
use crate::table::Table;

/// The size of `struct dirent`. A `DIR` is the one entry that `readdir` fills.
const ENTRY_SIZE: u64 = 280;
const ENTRY_NAME: u64 = 19;

/// The open `DIR` objects, by address.
#[derive(Default)]
pub(crate) struct Listings(FxHashMap<u64, Listing>);

type Entry = (OsString, Metadata);

struct Listing {
    descriptor: i32,
    entries: Vec<Entry>,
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
    ("telldir", |c| {
        let next = listing(c)?.next;
        c.give(next)
    }),
    ("seekdir", |c| {
        listing(c)?.next = c.size(1)? as usize;
        c.give(())
    }),
    ("scandir scandir64", |c| {
        c.require_x86_64_layout()?;
        let (name, result, filter, compare) =
            (Name::relative(c.string(0)?), c.pointer(1)?, c.pointer(2)?, c.pointer(3)?);
        let path = c.find(&name, LastLink::Follow)?;
        let entries = c.system.files.entries(&path)?.into_iter();
        Scan { entries, kept: Vec::new(), result, filter, compare }.resume(c)
    }),
    ("alphasort alphasort64 versionsort versionsort64", |c| {
        let mut name = |index| {
            let variable = c.pointer(index)?;
            let entry = c.load_pointer(variable)?;
            c.text(entry.offset(ENTRY_NAME)).map(<[u8]>::to_vec)
        };
        let (a, b) = (name(0)?, name(1)?);
        c.give(if c.name.starts_with("alpha") { a.cmp(&b) } else { compare_versions(&a, &b) } as i32)
    }),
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

impl FileSystem {
    fn entries(&self, directory: &Resolved) -> Result<Vec<Entry>, Errno> {
        // A link may have taken the directory's place since it was opened.
        let path = self.resolve(&directory.0, b".", LastLink::Follow)?;
        let names = [".".into(), "..".into()].into_iter().chain(self.names_in(&path)?);
        let entries = names.filter_map(|name: OsString| {
            let metadata = self.metadata(&self.resolve(&path.0, name.as_bytes(), LastLink::Keep).ok()?).ok()?;
            Some((name, metadata))
        });
        Ok(entries.collect())
    }
}

impl Call<'_> {
    /// The names that `readdir` would give.
    pub(crate) fn names_in(&mut self, directory: &Name) -> Result<Vec<Vec<u8>>, Failure> {
        let path = self.find(directory, LastLink::Follow)?;
        Ok(self.system.files.entries(&path)?.into_iter().map(|(name, _)| name.into_encoded_bytes()).collect())
    }
}

fn list(c: &mut Call<'_>, descriptor: i32) -> Result<Listing, Errno> {
    let Object::Directory(opened) = &c.system.descriptors.get(descriptor)?.object else { return Err(Errno::NOTDIR) };
    Ok(Listing { descriptor, entries: c.system.files.entries(opened)?, next: 0 })
}

/// A call of `scandir`.
struct Scan {
    entries: std::vec::IntoIter<Entry>,
    kept: Vec<Pointer>,
    result: Pointer,
    filter: Pointer,
    compare: Pointer,
}

impl Scan {
    fn resume(mut self, c: &mut Call<'_>) -> Outcome {
        while let Some(entry) = self.entries.next() {
            let record = c.malloc(ENTRY_SIZE)?;
            store_entry(c, record, &entry, 0)?;
            if !self.filter.is_null() {
                return c.call_back(self.filter, vec![c.pointer_value(record)], move |c, verdict| {
                    if ordering(c, &verdict)? == 0 {
                        c.free(record)?
                    } else {
                        self.kept.push(record)
                    }
                    self.resume(c)
                });
            }
            self.kept.push(record);
        }
        let count = self.kept.len() as u64;
        let base = if count == 0 { Pointer::NULL } else { c.malloc(count * 8)? };
        c.store_pointers(base, &self.kept)?;
        c.store_pointer(self.result, base)?;
        if self.compare.is_null() {
            c.give(count)
        } else {
            sort::sort(c, Array { base, size: 8, compare: self.compare }, count, None)
        }
    }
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
    let Some(found) = listing.entries.get(listing.next).cloned() else { return c.give(Pointer::NULL) };
    listing.next += 1;
    let position = listing.next as i64;
    store_entry(c, entry, &found, position)?;
    c.give(entry)
}

fn store_entry(c: &mut Call<'_>, record: Pointer, (name, file): &Entry, position: i64) -> Result<(), Failure> {
    let fields =
        [(0, 8, file.inode as i64), (8, 8, position), (16, 2, ENTRY_SIZE as i64), (18, 1, file.file_type as i64)];
    c.write_record(record, ENTRY_SIZE, &fields)?;
    Ok(c.write_text(record.offset(ENTRY_NAME), name.as_bytes())?)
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
