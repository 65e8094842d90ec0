//! Lists the entries of a directory.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;

use super::descriptor::{Descriptors, Resource};
use super::paths::{Name, find_path};
use super::{FileSystem, LastLink, Metadata, Resolved};
use crate::call::{Call, Errno, Failure};

/// A name in a directory, and its file.
pub(crate) type Entry = (OsString, Metadata);

impl FileSystem {
    fn entries(&self, directory: &Resolved) -> Result<Vec<Entry>, Errno> {
        // Another process may have put a link in the directory's place since it was opened.
        let path = self.resolve(&directory.0, b".", LastLink::Follow)?;
        let names = [".".into(), "..".into()].into_iter().chain(self.names_in(&path)?);
        let entries = names.filter_map(|name: OsString| {
            let metadata = self.metadata(&self.resolve(&path.0, name.as_bytes(), LastLink::Keep).ok()?).ok()?;
            Some((name, metadata))
        });
        Ok(entries.collect())
    }
}

/// The entries of the directory that a path names.
pub(crate) fn entries_at(c: &mut Call<'_>, directory: &Name) -> Result<Vec<Entry>, Failure> {
    let path = find_path(c, directory, LastLink::Follow)?;
    Ok(c.state.get::<FileSystem>().entries(&path)?)
}

/// The entries of an open directory.
pub(crate) fn entries_of(c: &Call<'_>, descriptor: i32) -> Result<Vec<Entry>, Errno> {
    let Resource::Directory(opened) = &c.state.get::<Descriptors>().get(descriptor)?.object else {
        return Err(Errno::NOTDIR);
    };
    c.state.get::<FileSystem>().entries(&opened.path()?)
}
