//! The functions that take a path: `mkdir`, `rename` and their kin.

use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use super::change::{Change, change_path};
use super::descriptor::{Descriptors, OpenFlags, Resource};
use super::io::{descriptor_argument, truncate_descriptor};
use super::opening::open_path;
use super::status::{EMPTY_PATH, path_metadata};
use super::{FileSystem, FileType, LastLink, MAY_SEARCH, Resolved};
use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux64, on_posix, portable, sig};
use crate::linux::clock::real_time;
use crate::linux::reality::is_real;

/// `AT_FDCWD`.
pub(crate) const WORKING_DIRECTORY: i32 = -100;
/// `AT_SYMLINK_NOFOLLOW`.
const NO_FOLLOW: i32 = 0x100;
/// `AT_REMOVEDIR`.
const REMOVE_DIRECTORY: i32 = 0x200;
/// `AT_EACCESS`.
const EFFECTIVE_USER: i32 = 0x200;
/// `AT_SYMLINK_FOLLOW`.
const FOLLOW: i32 = 0x400;
/// `W_OK`.
const MAY_WRITE: u32 = 2;

/// A path as the program gave it.
pub(crate) struct Name {
    /// The descriptor of the directory that it is relative to.
    pub(super) directory: i32,
    pub(crate) text: Vec<u8>,
}

impl Name {
    pub(crate) fn relative(text: Vec<u8>) -> Self {
        Self { directory: WORKING_DIRECTORY, text }
    }

    pub(super) fn ends_in_slash(&self) -> bool {
        self.text.ends_with(b"/")
    }

    fn last(&self) -> &[u8] {
        self.text.rsplit(|&byte| byte == b'/').find(|name| !name.is_empty()).unwrap_or_default()
    }

    pub(super) fn ends_in_dots(&self) -> bool {
        matches!(self.last(), b"." | b"..")
    }

    /// The entry in its folder, for a function that makes or removes one: to those a last slash follows no link.
    pub(super) fn entry(&self) -> Self {
        let end = self.text.iter().rposition(|&byte| byte != b'/').map_or(self.text.len(), |last| last + 1);
        Self { directory: self.directory, text: self.text[..end].to_vec() }
    }
}

/// Reads the arguments of a function or of its `at` twin, where a descriptor comes before each path.
pub(super) struct PathArguments {
    has_directories: bool,
    next: usize,
}

impl PathArguments {
    pub(super) const PLAIN: Self = Self { has_directories: false, next: 0 };
    pub(super) const AT: Self = Self { has_directories: true, next: 0 };

    pub(super) fn index(&mut self) -> usize {
        self.next += 1;
        self.next - 1
    }

    pub(super) fn name(&mut self, c: &mut Call<'_>) -> Result<Name, Failure> {
        let directory = if self.has_directories { c.int(self.index())? } else { WORKING_DIRECTORY };
        Ok(Name { directory, text: c.string(self.index())? })
    }

    /// The flags that only the `at` twin ends in.
    pub(super) fn flags(&mut self, c: &mut Call<'_>) -> Result<i32, Failure> {
        Ok(if self.has_directories { c.int(self.index())? } else { 0 })
    }
}

/// What the flags of an `at` function say about a last link.
pub(super) fn last_link(flags: i32) -> LastLink {
    if flags & NO_FOLLOW == 0 { LastLink::Follow } else { LastLink::Keep }
}

pub(crate) const FUNCTIONS: Table = &[
    on_linux64("mkdir", sig!(fn(Ptr, Int) -> Int), |c| mkdir(c, PathArguments::PLAIN)),
    on_linux64("mkdirat", sig!(fn(Int, Ptr, Int) -> Int), |c| mkdir(c, PathArguments::AT)),
    on_posix("unlink", sig!(fn(Ptr) -> Int), |c| remove(c, PathArguments::PLAIN, Some(FileType::Regular))),
    on_linux64("rmdir", sig!(fn(Ptr) -> Int), |c| remove(c, PathArguments::PLAIN, Some(FileType::Directory))),
    portable("remove", sig!(fn(Ptr) -> Int), |c| remove(c, PathArguments::PLAIN, None)),
    on_linux64("unlinkat", sig!(fn(Int, Ptr, Int) -> Int), |c| {
        let file_type = match c.int(2)? {
            0 => FileType::Regular,
            REMOVE_DIRECTORY => FileType::Directory,
            _ => return Err(Errno::INVAL.into()),
        };
        remove(c, PathArguments::AT, Some(file_type))
    }),
    portable("rename", sig!(fn(Ptr, Ptr) -> Int), |c| rename(c, PathArguments::PLAIN)),
    on_linux64("renameat", sig!(fn(Int, Ptr, Int, Ptr) -> Int), |c| rename(c, PathArguments::AT)),
    on_linux64("renameat2", sig!(fn(Int, Ptr, Int, Ptr, Int) -> Int), |c| {
        const NO_REPLACE: i32 = 1;
        match c.int(4)? {
            0 => {}
            NO_REPLACE => {
                let mut arguments = PathArguments::AT;
                let (old, new) = (arguments.name(c)?, arguments.name(c)?);
                find_path(c, &old.entry(), LastLink::Keep)?;
                new_link_path(c, &new.entry())?;
            }
            flags => return Err(c.unsupported(format_args!("with flags {flags:#x}")).into()),
        }
        rename(c, PathArguments::AT)
    }),
    on_linux64("link", sig!(fn(Ptr, Ptr) -> Int), |c| link(c, PathArguments::PLAIN)),
    on_linux64("linkat", sig!(fn(Int, Ptr, Int, Ptr, Int) -> Int), |c| link(c, PathArguments::AT)),
    on_linux64("symlink", sig!(fn(Ptr, Ptr) -> Int), |c| symlink(c, PathArguments::PLAIN)),
    on_linux64("symlinkat", sig!(fn(Ptr, Int, Ptr) -> Int), |c| symlink(c, PathArguments::AT)),
    on_linux64("readlink", sig!(fn(Ptr, Ptr, Size) -> Size), |c| readlink(c, PathArguments::PLAIN)),
    on_linux64("readlinkat", sig!(fn(Int, Ptr, Ptr, Size) -> Size), |c| readlink(c, PathArguments::AT)),
    on_linux64("chdir", sig!(fn(Ptr) -> Int), |c| {
        let name = Name::relative(c.string(0)?);
        enter_directory(c, &name)?;
        c.give(0)
    }),
    on_linux64("fchdir", sig!(fn(Int) -> Int), |c| {
        let number = descriptor_argument(c, 0)?;
        enter_open_directory(c, number)?;
        c.give(0)
    }),
    on_linux64("access euidaccess eaccess", sig!(fn(Ptr, Int) -> Int), |c| access(c, PathArguments::PLAIN)),
    on_linux64("faccessat", sig!(fn(Int, Ptr, Int, Int) -> Int), |c| access(c, PathArguments::AT)),
    on_linux64("chmod", sig!(fn(Ptr, Int) -> Int), |c| chmod(c, PathArguments::PLAIN, 0)),
    on_linux64("lchmod", sig!(fn(Ptr, Int) -> Int), |c| chmod(c, PathArguments::PLAIN, NO_FOLLOW)),
    on_linux64("fchmodat", sig!(fn(Int, Ptr, Int, Int) -> Int), |c| chmod(c, PathArguments::AT, 0)),
    on_linux64("truncate truncate64", sig!(fn(Ptr, Long) -> Int), |c| {
        let (name, size) = (Name::relative(c.string(0)?), u64::try_from(c.integer(1)?).map_err(|_| Errno::INVAL)?);
        let number = open_path(c, &name, OpenFlags(OpenFlags::WRITE), 0)?;
        let resized = truncate_descriptor(c, number, size);
        // The program never had this descriptor, so its locks on the file stay.
        c.state.get_mut::<Descriptors>().close(number)?;
        resized?;
        c.give(0)
    }),
    on_linux64("umask", sig!(fn(Int) -> Int), |c| {
        let mask = c.int(0)? as u32 & 0o777;
        let old = std::mem::replace(&mut c.state.get_mut::<FileSystem>().umask, mask);
        c.give(old)
    }),
];

fn base_directory(c: &Call<'_>, number: i32) -> Result<Resolved, Errno> {
    if number == WORKING_DIRECTORY {
        return c.state.get::<FileSystem>().working_directory.path();
    }
    match &c.state.get::<Descriptors>().get(number)?.object {
        Resource::Directory(opened) => opened.path(),
        _ => Err(Errno::NOTDIR),
    }
}

/// Where a path starts, if it is relative to this descriptor.
pub(super) fn start_of(c: &Call<'_>, directory: i32, text: &[u8]) -> Result<PathBuf, Errno> {
    match text.first() {
        None => Err(Errno::NOENT),
        Some(b'/') => Ok("/".into()),
        Some(_) => base_directory(c, directory).map(|path| path.0),
    }
}

/// Resolves a path and then checks it with `check`. A path that only `--dir` keeps out of reach gets a hint.
fn look_up(
    c: &mut Call<'_>,
    name: &Name,
    last_link: LastLink,
    check: fn(&FileSystem, &Resolved) -> Result<(), Errno>,
) -> Result<Resolved, Failure> {
    c.guest.outside_effect()?;
    if last_link != LastLink::Keep && name.descriptor().is_some_and(|it| c.state.get::<Descriptors>().share(it).is_ok())
    {
        return Err(c
            .unsupported(format_args!("of a descriptor's name, which can only be opened and inspected"))
            .into());
    }
    let base = start_of(c, name.directory, &name.text)?;
    let files = c.state.get::<FileSystem>();
    let path = files.resolve(&base, &name.text, last_link).and_then(|path| check(files, &path).map(|()| path));
    if path == Err(Errno::NOENT)
        && let Some(hint) = files.refusal(&base, &name.text)
    {
        c.guest.hint(hint);
    }
    Ok(path?)
}

/// Resolves a path whose last name need not exist.
pub(super) fn resolve_path(c: &mut Call<'_>, name: &Name, last_link: LastLink) -> Result<Resolved, Failure> {
    look_up(c, name, last_link, |_, _| Ok(()))
}

/// Whether a path that must exist is in a folder of the host that the program may use.
pub(crate) fn is_granted(c: &mut Call<'_>, name: &Name) -> Result<bool, Failure> {
    let path = find_path(c, name, LastLink::Follow)?;
    Ok(c.state.get::<FileSystem>().on_host(&path.0).is_some())
}

/// Resolves a path that must exist.
pub(super) fn find_path(c: &mut Call<'_>, name: &Name, last_link: LastLink) -> Result<Resolved, Failure> {
    look_up(c, name, last_link, |files, path| files.metadata(path).map(drop))
}

/// Does what `chdir` does.
pub(crate) fn enter_directory(c: &mut Call<'_>, name: &Name) -> Result<(), Failure> {
    let path = find_path(c, name, LastLink::Follow)?;
    if type_at(c, &path)? != FileType::Directory {
        return Err(Errno::NOTDIR.into());
    }
    c.state.get::<FileSystem>().require_right(&path.0, MAY_SEARCH)?;
    c.state.get_mut::<FileSystem>().change_directory(path);
    Ok(())
}

fn existing_path(c: &mut Call<'_>) -> Result<Resolved, Failure> {
    let name = Name::relative(c.string(0)?);
    find_path(c, &name, LastLink::Follow)
}

pub(super) fn type_at(c: &Call<'_>, path: &Resolved) -> Result<FileType, Errno> {
    Ok(c.state.get::<FileSystem>().metadata(path)?.file_type)
}

/// For a function that must act on a symbolic link itself, which some hosts would follow.
pub(super) fn refuse_host_link(c: &mut Call<'_>, path: &Resolved) -> Result<(), Failure> {
    if c.state.get::<FileSystem>().on_host(&path.0).is_some() && type_at(c, path)? == FileType::Link {
        return Err(c.unsupported(format_args!("of a symbolic link in a granted folder")).into());
    }
    Ok(())
}

/// Makes or removes the name at `path` by `edit`, which is told the time.
pub(super) fn edit_folder(
    c: &mut Call<'_>,
    path: &Resolved,
    edit: impl FnOnce(&mut FileSystem, u64) -> Result<(), Errno>,
) -> Result<(), Errno> {
    let now = real_time(c);
    let files = c.state.get_mut::<FileSystem>();
    files.require_changeable_parent(path)?;
    edit(files, now).map(|()| files.touch_parent(path, now))
}

/// Resolves the name of a link, a pipe or a socket that is to be made.
pub(super) fn new_link_path(c: &mut Call<'_>, name: &Name) -> Result<Resolved, Failure> {
    let path = resolve_path(c, &name.entry(), LastLink::Keep)?;
    match type_at(c, &path) {
        Ok(_) => Err(Errno::EXIST.into()),
        Err(errno) if name.ends_in_slash() => Err(errno.into()),
        Err(_) => Ok(path),
    }
}

/// Removes a name, which must be of the type `expected` if that is given.
fn remove(c: &mut Call<'_>, mut arguments: PathArguments, expected: Option<FileType>) -> LibraryResult {
    let name = arguments.name(c)?;
    let path = find_path(c, &name.entry(), LastLink::Keep)?;
    let found = type_at(c, &path)?;
    let file_type = expected.unwrap_or(found);
    match name.last() {
        _ if name.ends_in_dots() && file_type != FileType::Directory => Err(Errno::ISDIR),
        b"." => Err(Errno::INVAL),
        b".." => Err(Errno::NOTEMPTY),
        _ if name.ends_in_slash() && found != FileType::Directory => Err(Errno::NOTDIR),
        _ => edit_folder(c, &path, |files, now| files.remove(&path, file_type, now)),
    }?;
    c.give(0)
}

/// Removes a name that is no folder's.
pub(crate) fn unlink_path(c: &mut Call<'_>, name: &Name) -> Result<(), Failure> {
    let path = find_path(c, name, LastLink::Keep)?;
    Ok(edit_folder(c, &path, |files, now| files.remove(&path, FileType::Regular, now))?)
}

pub(crate) fn make_directory(c: &mut Call<'_>, name: &Name, permissions: u32) -> Result<(), Failure> {
    let path = resolve_path(c, &name.entry(), LastLink::Keep)?;
    // A name that exists is the first objection, even where nothing may be changed.
    if type_at(c, &path).is_ok() {
        return Err(Errno::EXIST.into());
    }
    Ok(edit_folder(c, &path, |files, now| files.make_directory(&path, permissions, now))?)
}

/// The absolute path, with no link in it, of the file that argument 0 names.
pub(crate) fn canonical_path(c: &mut Call<'_>) -> Result<PathBuf, Failure> {
    Ok(existing_path(c)?.0)
}

pub(crate) fn working_directory(c: &Call<'_>) -> Result<PathBuf, Errno> {
    base_directory(c, WORKING_DIRECTORY).map(|path| path.0)
}

/// Does what `fchdir` does.
pub(crate) fn enter_open_directory(c: &mut Call<'_>, number: i32) -> Result<(), Errno> {
    let path = base_directory(c, number)?;
    c.state.get::<FileSystem>().require_right(&path.0, MAY_SEARCH)?;
    c.state.get_mut::<FileSystem>().change_directory(path);
    Ok(())
}

/// Whether a path names anything. Unlike a look-up, this has no effect and gives no hint.
pub(crate) fn path_exists(c: &Call<'_>, text: &[u8]) -> bool {
    let files = c.state.get::<FileSystem>();
    let path = start_of(c, WORKING_DIRECTORY, text).and_then(|base| files.resolve(&base, text, LastLink::Keep));
    path.and_then(|path| files.metadata(&path)).is_ok()
}

fn mkdir(c: &mut Call<'_>, mut arguments: PathArguments) -> LibraryResult {
    let (name, permissions) = (arguments.name(c)?, c.int(arguments.index())?);
    make_directory(c, &name, permissions as u32)?;
    c.give(0)
}

fn rename(c: &mut Call<'_>, mut arguments: PathArguments) -> LibraryResult {
    let (old, new) = (arguments.name(c)?, arguments.name(c)?);
    let (from, to) = (resolve_path(c, &old.entry(), LastLink::Keep)?, resolve_path(c, &new.entry(), LastLink::Keep)?);
    if old.ends_in_dots() || new.ends_in_dots() {
        return Err(Errno::BUSY.into());
    }
    find_path(c, &old.entry(), LastLink::Keep)?;
    if (old.ends_in_slash() || new.ends_in_slash()) && type_at(c, &from)? != FileType::Directory {
        return Err(Errno::NOTDIR.into());
    }
    c.state.get::<FileSystem>().require_changeable_parent(&from)?;
    edit_folder(c, &to, |files, now| files.rename(&from, &to, now).map(|()| files.touch_parent(&from, now)))?;
    c.give(0)
}

fn link(c: &mut Call<'_>, mut arguments: PathArguments) -> LibraryResult {
    let (old, new) = (arguments.name(c)?, arguments.name(c)?);
    let last_link = match arguments.flags(c)? {
        0 => LastLink::Keep,
        FOLLOW => LastLink::Follow,
        flags => return Err(c.unsupported(format_args!("with flags {flags:#x}")).into()),
    };
    let (from, to) = (find_path(c, &old, last_link)?, new_link_path(c, &new)?);
    refuse_host_link(c, &from)?;
    edit_folder(c, &to, |files, now| files.hard_link(&from, &to, now))?;
    c.give(0)
}

fn symlink(c: &mut Call<'_>, mut arguments: PathArguments) -> LibraryResult {
    let (target, name) = (c.string(arguments.index())?, arguments.name(c)?);
    if target.is_empty() {
        return Err(Errno::NOENT.into());
    }
    let path = new_link_path(c, &name)?;
    edit_folder(c, &path, |files, now| files.make_link(&path, &target, now))?;
    c.give(0)
}

fn readlink(c: &mut Call<'_>, mut arguments: PathArguments) -> LibraryResult {
    let (name, buffer, size) = (arguments.name(c)?, c.pointer(arguments.index())?, c.size(arguments.index())?);
    if size == 0 {
        return Err(Errno::INVAL.into());
    }
    let path = find_path(c, &name, LastLink::Keep)?;
    let target = c.state.get::<FileSystem>().read_link(&path)?;
    let target = target.as_os_str().as_bytes();
    let length = size.min(target.len() as u64);
    c.write_bytes(buffer, &target[..length as usize])?;
    c.give(length)
}

fn access(c: &mut Call<'_>, mut arguments: PathArguments) -> LibraryResult {
    let (name, wanted) = (arguments.name(c)?, c.int(arguments.index())? as u32);
    let flags = arguments.flags(c)?;
    if wanted > 7 || flags & !(NO_FOLLOW | EFFECTIVE_USER | EMPTY_PATH) != 0 {
        return Err(Errno::INVAL.into());
    } else if name.text.is_empty() && flags & EMPTY_PATH != 0 {
        return Err(c.unsupported(format_args!("with `AT_EMPTY_PATH`")).into());
    }
    let (file, right) = match name.descriptor().filter(|_| flags & NO_FOLLOW == 0) {
        Some(number) => {
            let file = path_metadata(c, &name, LastLink::Follow)?;
            (file, c.state.get::<Descriptors>().get(number)?.right(c.state.get::<FileSystem>())?)
        }
        None => {
            let (path, files) = (find_path(c, &name, last_link(flags))?, c.state.get::<FileSystem>());
            let file = files.metadata(&path)?;
            if let Some(name) = files.on_host(&path.0).filter(|_| is_real(c) && file.file_type != FileType::Link) {
                name.require_access(wanted)?;
                return c.give(0);
            }
            (file, files.right_at(&path))
        }
    };
    if wanted & MAY_WRITE != 0 {
        right.require_writing()?;
    }
    if file.permissions >> 6 & wanted == wanted { c.give(0) } else { Err(Errno::ACCES.into()) }
}

/// `flags` are added to those in the arguments.
fn chmod(c: &mut Call<'_>, mut arguments: PathArguments, flags: i32) -> LibraryResult {
    let (name, permissions) = (arguments.name(c)?, c.int(arguments.index())?);
    let link = last_link(arguments.flags(c)? | flags);
    let path = find_path(c, &name, link)?;
    if type_at(c, &path)? == FileType::Link {
        return Err(Errno::OPNOTSUPP.into());
    }
    change_path(c, &path, Change::Permissions(permissions as u32))
}
