//! `opendir`, `scandir` and their kin.

use std::os::unix::ffi::OsStrExt;

use llvet_machine::{Family, Pointer};
use rustc_hash::FxHashMap;

use super::heap::{malloc, release};
use super::sort::{self, Array, ordering};
use super::string::compare::compare_versions;
use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux64, sig};
use crate::linux::fs::descriptor::{Descriptors, OpenFlags};
use crate::linux::fs::io::{close_descriptor, descriptor_argument};
use crate::linux::fs::listing::{Entry, entries_at, entries_of};
use crate::linux::fs::opening::open_path;
use crate::linux::fs::paths::Name;

/// The size of `struct dirent`. A `DIR` is the one entry that `readdir` fills.
const ENTRY_SIZE: u64 = 280;
const ENTRY_NAME: u64 = 19;

/// The open `DIR` objects, by address.
#[derive(Clone, Default)]
pub(crate) struct Listings(FxHashMap<u64, Listing>);

#[derive(Clone)]
struct Listing {
    descriptor: i32,
    entries: Vec<Entry>,
    next: usize,
}

pub(crate) const FUNCTIONS: Table = &[
    on_linux64("opendir", sig!(fn(Ptr) -> Ptr), |c| {
        let name = Name::relative(c.string(0)?);
        let descriptor = open_path(c, &name, OpenFlags(OpenFlags::DIRECTORY | OpenFlags::CLOSE_ON_EXEC), 0)?;
        open(c, descriptor)
    }),
    on_linux64("fdopendir", sig!(fn(Int) -> Ptr), |c| {
        let descriptor = descriptor_argument(c, 0)?;
        if c.state.get::<Descriptors>().get(descriptor)?.flags.has(OpenFlags::PATH_ONLY) {
            return Err(c.unsupported(format_args!("of a descriptor that was opened with `O_PATH`")).into());
        }
        open(c, descriptor)
    }),
    on_linux64("readdir readdir64", sig!(fn(Ptr) -> Ptr), |c| {
        let handle = c.pointer(0)?;
        let entry = read(c, handle)?;
        c.give(entry)
    }),
    on_linux64("readdir_r readdir64_r", sig!(fn(Ptr, Ptr, Ptr) -> ErrorNumber), |c| {
        let (record, result) = (c.pointer(1)?, c.pointer(2)?);
        let entry = read(c, record)?;
        c.store_pointer(result, entry)?;
        c.give(0)
    }),
    on_linux64("telldir", sig!(fn(Ptr) -> Long), |c| {
        let next = listing(c)?.next;
        c.give(next)
    }),
    on_linux64("seekdir", sig!(fn(Ptr, Long)), |c| {
        listing(c)?.next = c.size(1)? as usize;
        c.give(())
    }),
    on_linux64("scandir scandir64", sig!(fn(Ptr, Ptr, Ptr, Ptr) -> Int), |c| {
        let (name, result, filter, compare) =
            (Name::relative(c.string(0)?), c.pointer(1)?, c.pointer(2)?, c.pointer(3)?);
        let entries = entries_at(c, &name)?.into_iter();
        Scan { entries, kept: Vec::new(), result, filter, compare }.resume(c)
    })
    .calling_back(),
    on_linux64("alphasort alphasort64", sig!(fn(Ptr, Ptr) -> Int), |c| compare_names(c, <[u8]>::cmp)),
    on_linux64("versionsort versionsort64", sig!(fn(Ptr, Ptr) -> Int), |c| compare_names(c, compare_versions)),
    on_linux64("rewinddir", sig!(fn(Ptr)), |c| {
        let descriptor = listing(c)?.descriptor;
        *listing(c)? = list(c, descriptor)?;
        c.give(())
    }),
    on_linux64("dirfd", sig!(fn(Ptr) -> Int), |c| {
        let descriptor = listing(c)?.descriptor;
        c.give(descriptor)
    }),
    on_linux64("closedir", sig!(fn(Ptr) -> Int), |c| {
        let (descriptor, handle) = (listing(c)?.descriptor, c.pointer(0)?);
        c.state.get_mut::<Listings>().0.remove(&handle.address);
        c.guest.free(Family::Runtime, handle, None)?;
        close_descriptor(c, descriptor)?;
        c.give(0)
    }),
];

fn list(c: &Call<'_>, descriptor: i32) -> Result<Listing, Errno> {
    Ok(Listing { descriptor, entries: entries_of(c, descriptor)?, next: 0 })
}

/// A call of `scandir`.
#[derive(Clone)]
struct Scan {
    entries: std::vec::IntoIter<Entry>,
    kept: Vec<Pointer>,
    result: Pointer,
    filter: Pointer,
    compare: Pointer,
}

impl Scan {
    fn resume(mut self, c: &mut Call<'_>) -> LibraryResult {
        while let Some(entry) = self.entries.next() {
            let record = malloc(c, ENTRY_SIZE)?;
            store_entry(c, record, &entry, 0)?;
            if !self.filter.is_null() {
                return c.call_back(self.filter, vec![c.pointer_value(record)], move |c, verdict| {
                    if ordering(c, &verdict)? == 0 {
                        release(c, record)?
                    } else {
                        self.kept.push(record)
                    }
                    self.resume(c)
                });
            }
            self.kept.push(record);
        }
        let count = self.kept.len() as u64;
        let base = if count == 0 { Pointer::NULL } else { malloc(c, count * 8)? };
        c.store_pointers(base, &self.kept)?;
        c.store_pointer(self.result, base)?;
        if self.compare.is_null() {
            c.give(count)
        } else {
            sort::sort(c, Array { base, size: 8, compare: self.compare }, count, None)
        }
    }
}

fn open(c: &mut Call<'_>, descriptor: i32) -> LibraryResult {
    let listing = list(c, descriptor)?;
    let handle = c.guest.allocate(Family::Runtime, ENTRY_SIZE, 8, true)?.ok_or(Errno::NOMEM)?;
    c.state.get_mut::<Listings>().0.insert(handle.address, listing);
    c.give(handle)
}

fn listing<'a>(c: &'a mut Call<'_>) -> Result<&'a mut Listing, Failure> {
    c.guest.outside_effect()?;
    let handle = c.pointer(0)?;
    if !c.state.get::<Listings>().0.contains_key(&handle.address) {
        return Err(c.invalid_handle(handle, "an open directory").into());
    }
    Ok(c.state.get_mut::<Listings>().0.get_mut(&handle.address).ok_or(Errno::BADF)?)
}

/// Fills `entry` and gives it back, or gives null at the end.
fn read(c: &mut Call<'_>, entry: Pointer) -> Result<Pointer, Failure> {
    let listing = listing(c)?;
    let Some(found) = listing.entries.get(listing.next).cloned() else { return Ok(Pointer::NULL) };
    listing.next += 1;
    let position = listing.next as i64;
    store_entry(c, entry, &found, position)?;
    Ok(entry)
}

fn store_entry(c: &mut Call<'_>, record: Pointer, (name, file): &Entry, position: i64) -> Result<(), Failure> {
    let fields =
        [(0, 8, file.inode as i64), (8, 8, position), (16, 2, ENTRY_SIZE as i64), (18, 1, file.file_type as i64)];
    c.write_record(record, ENTRY_NAME + 256, &fields)?;
    Ok(c.write_text(record.offset(ENTRY_NAME), name.as_bytes())?)
}

/// Compares the names of the entries that two arguments point to.
fn compare_names(c: &mut Call<'_>, compare: fn(&[u8], &[u8]) -> std::cmp::Ordering) -> LibraryResult {
    let mut name = |index| {
        let variable = c.pointer(index)?;
        let entry = c.load_pointer(variable)?;
        c.text(entry.offset(ENTRY_NAME)).map(<[u8]>::to_vec)
    };
    let (a, b) = (name(0)?, name(1)?);
    c.give(compare(&a, &b) as i32)
}
