//! What starting a program needs of files and descriptors.

use std::ffi::OsStr;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::channel::Filling;
use super::descriptor::{Descriptors, Resource};
use super::io::write_once;
use super::paths::{Name, WORKING_DIRECTORY, start_of, working_directory};
use super::waiting::announce;
use super::{FileSystem, FileType, LastLink};
use crate::call::{Call, Errno, Failure};
use crate::linux::signal::{Handlers, break_pipe};

/// Where a path that is to be run leads.
pub(crate) enum Candidate {
    /// To the running program's own file.
    Own,
    InMemory,
    /// To the file of a descriptor. On the host that name would stand for one of llvet's own.
    Descriptor,
    /// To this path of the host, which may be out of the program's reach, or missing.
    OnHost(PathBuf),
}

pub(crate) fn candidate_at(c: &Call<'_>, text: &[u8]) -> Result<Candidate, Errno> {
    if let Some(number) = Name::relative(text.to_vec()).descriptor() {
        return c.state.get::<Descriptors>().share(number).map(|_| Candidate::Descriptor).or(Err(Errno::NOENT));
    }
    let (files, base) = (c.state.get::<FileSystem>(), start_of(c, WORKING_DIRECTORY, text)?);
    let found = files.resolve(&base, text, LastLink::Follow).and_then(|path| Ok((files.metadata(&path)?, path)));
    match found {
        Err(Errno::NOENT) if !text.is_empty() => {
            let on_host = files.as_on_host(&base).join(OsStr::from_bytes(text));
            Ok(Candidate::OnHost(std::path::absolute(on_host)?))
        }
        Err(errno) => Err(errno),
        Ok((_, path)) if files.is_program(&path) => Ok(Candidate::Own),
        Ok((file, _)) if file.file_type != FileType::Regular || file.permissions & 0o111 == 0 => Err(Errno::ACCES),
        Ok((_, path)) if files.on_host(&path.0).is_some() => Ok(Candidate::OnHost(path.0)),
        Ok(_) => Ok(Candidate::InMemory),
    }
}

/// What the working directory is on the host, where the program's private one stands for llvet's.
pub(crate) fn host_working_directory(c: &Call<'_>) -> Option<PathBuf> {
    let own = working_directory(c).ok()?;
    Some(Path::new(".").join(c.state.get::<FileSystem>().as_on_host(&own))).filter(|folder| folder.is_dir())
}

/// The first of the files that the program has made in memory, where no program of the host can see them.
pub(crate) fn first_file_in_memory(c: &Call<'_>) -> Option<PathBuf> {
    let files = c.state.get::<FileSystem>();
    files.tree.regular_files().next().map(|path| files.as_on_host(path).to_owned())
}

/// What a descriptor is to the next program.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Inherited {
    Closed,
    /// The standard input that the run was given.
    FirstInput,
    Open,
}

pub(crate) fn inherited(c: &Call<'_>, number: i32) -> Inherited {
    let descriptors = c.state.get::<Descriptors>();
    match descriptors.get(number) {
        Ok(_) if descriptors.numbers().contains(&(number, true)) => Inherited::Closed,
        Ok(file) if matches!(file.object, Resource::Input(_)) => Inherited::FirstInput,
        Ok(_) => Inherited::Open,
        Err(_) => Inherited::Closed,
    }
}

pub(crate) fn open_numbers(c: &Call<'_>) -> impl Iterator<Item = i32> {
    c.state.get::<Descriptors>().numbers().into_iter().map(|(number, _)| number)
}

/// The host's file behind a descriptor, for another program to have.
pub(crate) fn host_file(c: &Call<'_>, number: i32) -> Option<io::Result<OwnedFd>> {
    let opened = c.state.get::<Descriptors>().get(number).ok()?;
    let Resource::Host(file, _) = &opened.object else { return None };
    Some(file.try_clone().map(Into::into))
}

pub(crate) fn only_writes(c: &Call<'_>, number: i32) -> bool {
    c.state.get::<Descriptors>().get(number).is_ok_and(|opened| !opened.flags.can_read())
}

pub(crate) fn own_umask(c: &Call<'_>) -> u32 {
    c.state.get::<FileSystem>().umask
}

pub(crate) fn keep_on_exec(c: &mut Call<'_>, number: i32) -> Result<(), Errno> {
    c.state.get_mut::<Descriptors>().entry(number)?.closes_on_exec = false;
    Ok(())
}

pub(crate) fn are_duplicates(c: &Call<'_>, numbers: [i32; 2]) -> bool {
    matches!(numbers.map(|number| c.state.get::<Descriptors>().share(number)), [Ok(a), Ok(b)] if Rc::ptr_eq(&a, &b))
}

/// Whether another process, too, has the file behind a descriptor.
pub(crate) fn is_shared(c: &Call<'_>, number: i32) -> bool {
    let descriptors = c.state.get::<Descriptors>();
    let own = descriptors.numbers().into_iter().filter(|&(other, _)| are_duplicates(c, [number, other])).count();
    descriptors.share(number).is_ok_and(|file| Rc::strong_count(&file) > own + 1)
}

/// Writes as much as fits, or gives `EAGAIN`.
pub(crate) fn write_now(c: &mut Call<'_>, number: i32, bytes: &[u8]) -> Result<usize, Failure> {
    let file = c.state.get::<Descriptors>().share(number)?;
    let channel = file.borrow().channel().filter(|_| file.borrow().flags.can_write());
    let Some(channel) = channel else { return write_once(c, number, bytes, Handlers::Refuse) };
    match channel.write(bytes, Filling::ToCapacity) {
        Ok(count) => {
            announce(c, &*channel);
            Ok(count)
        }
        Err(Errno::PIPE) => Err(break_pipe(c, Handlers::Refuse)),
        Err(errno) => Err(errno.into()),
    }
}
