//! The operations that make, remove and resolve several levels of folders.

use super::error::{Context, Error};
use super::lexical;
use super::status::{FileType, Links, canonical, entries, find, is_directory};
use crate::call::{Call, Errno, Failure};
use crate::cxx::c_library::Argument::{Int, Text};
use crate::cxx::c_library::checked;

pub(super) const ALL_PERMISSIONS: i32 = 0o777;

/// Says whether the folder is new.
pub(super) fn create_directory(c: &mut Call<'_>, path: &[u8], permissions: i32) -> Result<bool, Failure> {
    match checked(c, "mkdir", &[Text(path), Int(permissions)]) {
        Err(Failure::Errno(Errno::EXIST)) if is_directory(c, path)? => Ok(false),
        result => result.map(|_| true),
    }
}

/// Says whether the last folder is new.
pub(super) fn create_directories(c: &mut Call<'_>, path: &[u8]) -> Result<bool, Failure> {
    const MAX_MISSING: usize = 1000;
    if path.is_empty() {
        return Err(Errno::INVAL.into());
    }
    let (mut missing, mut ancestor) = (Vec::new(), path);
    while !ancestor.is_empty() {
        match find(c, ancestor, Links::Follow)? {
            Some(found) if found.file_type == FileType::Directory => break,
            Some(_) if path.ends_with(b"/") && ancestor == lexical::parent(path) => return Err(Errno::EXIST.into()),
            Some(_) => return Err(Errno::NOTDIR.into()),
            None if matches!(lexical::filename(ancestor), b"" | b"." | b"..") => {}
            None if missing.len() == MAX_MISSING => return Err(Errno::NAMETOOLONG.into()),
            None => missing.push(ancestor),
        }
        let parent = lexical::parent(ancestor);
        ancestor = if parent == ancestor { &[] } else { parent };
    }
    missing.into_iter().rev().try_fold(false, |_, folder| create_directory(c, folder, ALL_PERMISSIONS))
}

/// Says whether there was such a file.
pub(super) fn remove(c: &mut Call<'_>, path: &[u8]) -> Result<bool, Failure> {
    match checked(c, "remove", &[Text(path)]) {
        Err(Failure::Errno(Errno::NOENT)) => Ok(false),
        result => result.map(|_| true),
    }
}

/// Gives the number of files that were removed.
pub(super) fn remove_all(c: &mut Call<'_>, path: &[u8]) -> Result<u64, Error> {
    const CONTEXT: &str = "cannot remove all";
    let mut count = 0;
    let found = match find(c, path, Links::Keep) {
        Err(Failure::Errno(Errno::LOOP)) => None,
        found => found.context(CONTEXT, &[path])?,
    };
    if found.is_some_and(|it| it.file_type == FileType::Directory) {
        // What is left in each of the folders that are being emptied. A folder stays last in its parent's meanwhile.
        let mut levels = vec![entries(c, path).context(CONTEXT, &[path])?];
        while let Some(level) = levels.last_mut() {
            match level.last_mut() {
                None => drop(levels.pop()),
                Some(entry) if entry.file_type == FileType::Directory => {
                    entry.file_type = FileType::None;
                    let inner = entries(c, &entry.path).context(CONTEXT, &[path, &entry.path])?;
                    levels.push(inner);
                }
                Some(entry) => {
                    count += u64::from(remove(c, &entry.path).context(CONTEXT, &[path, &entry.path])?);
                    level.pop();
                }
            }
        }
    }
    Ok(count + u64::from(remove(c, path).context("cannot remove", &[path])?))
}

/// Resolves as much of a path as exists.
pub(super) fn weakly_canonical(c: &mut Call<'_>, path: &[u8]) -> Result<Vec<u8>, Error> {
    let exists = |c: &mut Call<'_>, path: &[u8]| {
        Ok::<_, Error>(find(c, path, Links::Follow).context("status", &[path])?.is_some())
    };
    let resolve = |c: &mut Call<'_>, path: &[u8]| canonical(c, path).context("cannot make canonical path", &[path]);
    if exists(c, path)? {
        return resolve(c, path);
    }
    let (mut elements, mut known) = (lexical::elements(path).into_iter().peekable(), Vec::new());
    while let Some(longer) = elements.peek().map(|element| lexical::join(&known, element))
        && exists(c, &longer)?
    {
        known = longer;
        elements.next();
    }
    if !known.is_empty() {
        known = resolve(c, &known)?;
    }
    Ok(lexical::normal(&elements.fold(known, |path, element| lexical::join(&path, element))))
}
