//! Lists the entries of a directory.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;

use super::descriptor::{Descriptors, Resource};
use super::io::descriptor_argument;
use super::paths::{Name, find_path};
use super::{FileSystem, LastLink, MAY_READ, Metadata, Resolved};
use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux64, sig};

pub(crate) const FUNCTIONS: Table = &[on_linux64("getdents64", sig!(fn(Int, Ptr, Size) -> Size), getdents)];

/// A name in a directory, and its file.
pub(crate) type Entry = (OsString, Metadata);

impl FileSystem {
    fn entries(&self, directory: &Resolved) -> Result<Vec<Entry>, Errno> {
        // Another process may have put a link in the directory's place since it was opened.
        let path = self.follow(&directory.0)?;
        let dots = [(".".into(), path.0.clone()), ("..".into(), path.0.parent().unwrap_or(&path.0).to_owned())];
        let inside = self.names_in(&path)?.into_iter().map(|name| (name.clone(), path.0.join(name)));
        let entries = dots
            .into_iter()
            .chain(inside)
            .filter_map(|(name, path)| Some((name, self.metadata(&Resolved(path)).ok()?)));
        Ok(entries.collect())
    }
}

/// The entries of the directory that a path names.
pub(crate) fn entries_at(c: &mut Call<'_>, directory: &Name) -> Result<Vec<Entry>, Failure> {
    let path = find_path(c, directory, LastLink::Follow)?;
    let files = c.state.get::<FileSystem>();
    let entries = files.entries(&path)?;
    Ok(files.require_right(&path.0, MAY_READ).map(|()| entries)?)
}

/// The entries of an open directory.
pub(crate) fn entries_of(c: &Call<'_>, descriptor: i32) -> Result<Vec<Entry>, Errno> {
    let file = c.state.get::<Descriptors>().get(descriptor)?;
    file.require_contents()?;
    let Resource::Directory(opened) = &file.object else {
        return Err(Errno::NOTDIR);
    };
    c.state.get::<FileSystem>().entries(&opened.path()?)
}

/// The position counts entries. They are listed when it is zero, so that removing one skips no other.
fn getdents(c: &mut Call<'_>) -> LibraryResult {
    /// The offset of the name in a record, after the inode, the next position, the record's size and the type.
    const NAME: u64 = 19;
    let (number, buffer, room) = (descriptor_argument(c, 0)?, c.pointer(1)?, u64::from(c.size(2)? as u32));
    let shared = c.state.get::<Descriptors>().share(number)?;
    if shared.borrow().position == 0 || shared.borrow().listing.is_empty() {
        let entries = entries_of(c, number)?;
        shared.borrow_mut().listing = entries;
    }
    let (file, mut used) = (&mut *shared.borrow_mut(), 0);
    while let Some((name, entry)) = file.listing.get(file.position as usize) {
        let (record, size) = (buffer.offset(used), (NAME + name.len() as u64 + 1).next_multiple_of(8));
        if used + size > room {
            return if used == 0 { Err(Errno::INVAL.into()) } else { c.give(used) };
        }
        file.position += 1;
        let next = file.position as i64;
        let fields = [(0, 8, entry.inode as i64), (8, 8, next), (16, 2, size as i64), (18, 1, entry.file_type as i64)];
        c.write_record(record, size, &fields)?;
        c.write_text(record.offset(NAME), name.as_bytes())?;
        used += size;
    }
    c.give(used)
}
