//! The functions that take a path: `open`, `mkdir`, `rename` and their kin.

use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use llvet_machine::Pointer;

use super::descriptor::{Object, OpenFlags};
use super::{FileType, LastLink, Resolved};
use crate::call::{Call, Failure, Outcome};
use crate::errno::Errno;
use crate::table::Table;

/// `AT_FDCWD`.
pub(crate) const WORKING_DIRECTORY: i32 = -100;
/// `AT_SYMLINK_NOFOLLOW`.
const NO_FOLLOW: i32 = 0x100;
/// `AT_REMOVEDIR`.
const REMOVE_DIRECTORY: i32 = 0x200;

/// A path as the program gave it.
pub(crate) struct Name {
    /// The descriptor of the directory that it is relative to.
    pub(super) directory: i32,
    pub(super) text: Vec<u8>,
}

impl Name {
    pub(crate) fn relative(text: Vec<u8>) -> Self {
        Self { directory: WORKING_DIRECTORY, text }
    }
}

/// Reads the arguments of a function or of its `at` twin, where a descriptor comes before each path.
pub(super) struct PathArguments {
    has_directories: bool,
    next: usize,
}

impl PathArguments {
    pub(super) fn of(c: &Call<'_>) -> Self {
        let name = c.name.trim_end_matches("_2").trim_end_matches("64");
        let has_directories = name.ends_with("at") && !matches!(name, "creat" | "stat" | "lstat");
        Self { has_directories, next: 0 }
    }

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
    ("open open64 openat openat64 __open_2 __open64_2 __openat_2", |c| {
        c.require_linux()?;
        let mut arguments = PathArguments::of(c);
        let (name, flags) = (arguments.name(c)?, OpenFlags(c.int(arguments.index())?));
        let permissions = if flags.has(OpenFlags::CREATE) { c.integer(arguments.index())? } else { 0 };
        let number = c.open(&name, flags, permissions as u32)?;
        c.give(number)
    }),
    ("creat creat64", |c| {
        let (name, permissions) = (Name::relative(c.string(0)?), c.int(1)?);
        let flags = OpenFlags(OpenFlags::WRITE | OpenFlags::CREATE | OpenFlags::TRUNCATE);
        let number = c.open(&name, flags, permissions as u32)?;
        c.give(number)
    }),
    ("mkdir mkdirat", |c| {
        let mut arguments = PathArguments::of(c);
        let (name, permissions) = (arguments.name(c)?, c.int(arguments.index())?);
        let (path, now) = (c.resolve(&name, LastLink::Keep)?, c.real_time());
        c.system.files.make_directory(&path, permissions as u32, now)?;
        c.give(0)
    }),
    ("unlink unlinkat rmdir remove", remove),
    ("rename renameat", |c| {
        let (from, to) = two_paths(c)?;
        c.system.files.rename(&from, &to)?;
        c.give(0)
    }),
    ("link linkat", |c| {
        let (from, to) = two_paths(c)?;
        c.system.files.hard_link(&from, &to)?;
        c.give(0)
    }),
    ("symlink symlinkat", |c| {
        let mut arguments = PathArguments::of(c);
        let (target, name) = (c.string(arguments.index())?, arguments.name(c)?);
        let (path, now) = (c.resolve(&name, LastLink::Keep)?, c.real_time());
        c.system.files.make_link(&path, &target, now)?;
        c.give(0)
    }),
    ("readlink readlinkat", |c| {
        let mut arguments = PathArguments::of(c);
        let (name, buffer, size) = (arguments.name(c)?, c.pointer(arguments.index())?, c.size(arguments.index())?);
        let path = c.find(&name, LastLink::Keep)?;
        let target = c.system.files.read_link(&path)?;
        let target = target.as_os_str().as_bytes();
        let length = size.min(target.len() as u64);
        c.write_bytes(buffer, &target[..length as usize])?;
        c.give(length)
    }),
    ("realpath", |c| {
        let (path, buffer) = (existing_path(c)?, c.pointer(1)?);
        give_path(c, path.0, buffer, u64::MAX)
    }),
    ("getcwd", |c| {
        c.guest.outside_effect()?;
        let (path, buffer, size) = (c.system.files.working_directory.clone(), c.pointer(0)?, c.size(1)?);
        give_path(c, path, buffer, if buffer.is_null() && size == 0 { u64::MAX } else { size })
    }),
    ("chdir", |c| {
        let path = existing_path(c)?;
        if c.system.files.metadata(&path)?.file_type != FileType::Directory {
            return Err(Errno::NOTDIR.into());
        }
        c.system.files.working_directory = path.0;
        c.give(0)
    }),
    ("fchdir", |c| {
        let number = c.descriptor(0)?;
        c.system.files.working_directory = c.base_directory(number)?;
        c.give(0)
    }),
    ("access faccessat", |c| {
        let mut arguments = PathArguments::of(c);
        let (name, wanted) = (arguments.name(c)?, c.int(arguments.index())? as u32);
        let path = c.find(&name, LastLink::Follow)?;
        let granted = c.system.files.metadata(&path)?.permissions >> 6;
        if granted & wanted == wanted { c.give(0) } else { Err(Errno::ACCES.into()) }
    }),
    ("chmod fchmodat", |c| {
        let mut arguments = PathArguments::of(c);
        let (name, permissions) = (arguments.name(c)?, c.int(arguments.index())?);
        let path = c.find(&name, LastLink::Follow)?;
        c.system.files.set_permissions(&path, permissions as u32)?;
        c.give(0)
    }),
    ("truncate truncate64", |c| {
        let (name, size) = (Name::relative(c.string(0)?), u64::try_from(c.integer(1)?).map_err(|_| Errno::INVAL)?);
        let number = c.open(&name, OpenFlags(OpenFlags::WRITE), 0)?;
        let resized = c.system.descriptors.get(number)?.resize(size);
        c.close_descriptor(number).and(resized)?;
        c.give(0)
    }),
    ("umask", |c| {
        let mask = c.int(0)? as u32 & 0o777;
        let old = std::mem::replace(&mut c.system.files.umask, mask);
        c.give(old)
    }),
    ("mkstemp mkstemp64 mkostemp mkostemp64 mkstemps mkstemps64", |c| {
        let flags = OpenFlags(OpenFlags::READ_WRITE | OpenFlags::CREATE | OpenFlags::EXCLUSIVE);
        let suffix = if c.name.starts_with("mkstemps") { c.int(1)? as usize } else { 0 };
        let name = fill_template(c, suffix)?;
        let number = c.open(&name, flags, 0o600)?;
        c.give(number)
    }),
    ("mkdtemp", |c| {
        let (name, template) = (fill_template(c, 0)?, c.pointer(0)?);
        let (path, now) = (c.resolve(&name, LastLink::Keep)?, c.real_time());
        c.system.files.make_directory(&path, 0o700, now)?;
        c.give(template)
    }),
    ("tmpnam", |c| {
        let (name, mut buffer) = (unused_name(c, b"/tmp/file", b""), c.pointer(0)?);
        if buffer.is_null() {
            buffer = c.variable("the result of `tmpnam`", 20, |_, _| Ok(()))?;
        }
        c.write_text(buffer, &name.text)?;
        c.give(buffer)
    }),
];

impl Call<'_> {
    fn base_directory(&self, number: i32) -> Result<PathBuf, Errno> {
        if number == WORKING_DIRECTORY {
            return Ok(self.system.files.working_directory.clone());
        }
        match &self.system.descriptors.get(number)?.object {
            Object::Directory(path) => Ok(path.0.clone()),
            _ => Err(Errno::NOTDIR),
        }
    }

    /// Resolves a path and then checks it with `check`. A path that only `--dir` keeps out of reach gets a hint.
    fn look_up(
        &mut self,
        name: &Name,
        last_link: LastLink,
        check: fn(&super::FileSystem, &Resolved) -> Result<(), Errno>,
    ) -> Result<Resolved, Failure> {
        self.guest.outside_effect()?;
        let base = self.base_directory(if name.text.starts_with(b"/") { WORKING_DIRECTORY } else { name.directory })?;
        let files = &self.system.files;
        let path = files.resolve(&base, &name.text, last_link).and_then(|path| check(files, &path).map(|()| path));
        if path == Err(Errno::NOENT)
            && let Some(hint) = files.refusal(&base, &name.text)
        {
            self.guest.hint(hint);
        }
        Ok(path?)
    }

    /// Resolves a path whose last name need not exist.
    fn resolve(&mut self, name: &Name, last_link: LastLink) -> Result<Resolved, Failure> {
        self.look_up(name, last_link, |_, _| Ok(()))
    }

    /// Resolves a path that must exist.
    pub(super) fn find(&mut self, name: &Name, last_link: LastLink) -> Result<Resolved, Failure> {
        self.look_up(name, last_link, |files, path| files.metadata(path).map(drop))
    }

    /// Does what `openat` does.
    pub(crate) fn open(&mut self, name: &Name, flags: OpenFlags, permissions: u32) -> Result<i32, Failure> {
        let keeps = flags.has(OpenFlags::NO_FOLLOW) || flags.has(OpenFlags::CREATE | OpenFlags::EXCLUSIVE);
        let last_link = if keeps { LastLink::Keep } else { LastLink::Follow };
        let look_up = if flags.has(OpenFlags::CREATE) { Self::resolve } else { Self::find };
        let (path, now) = (look_up(self, name, last_link)?, self.real_time());
        let object = self.system.files.open(&path, flags, permissions, now)?;
        Ok(self.system.descriptors.open(object, flags)?)
    }
}

fn existing_path(c: &mut Call<'_>) -> Result<Resolved, Failure> {
    let name = Name::relative(c.string(0)?);
    c.find(&name, LastLink::Follow)
}

fn two_paths(c: &mut Call<'_>) -> Result<(Resolved, Resolved), Failure> {
    let mut arguments = PathArguments::of(c);
    let (from, to) = (arguments.name(c)?, arguments.name(c)?);
    Ok((c.find(&from, LastLink::Keep)?, c.resolve(&to, LastLink::Keep)?))
}

fn remove(c: &mut Call<'_>) -> Outcome {
    let mut arguments = PathArguments::of(c);
    let (name, flags) = (arguments.name(c)?, arguments.flags(c)?);
    let path = c.find(&name, LastLink::Keep)?;
    let file_type = match c.name {
        "remove" => c.system.files.metadata(&path)?.file_type,
        _ if c.name == "rmdir" || flags & REMOVE_DIRECTORY != 0 => FileType::Directory,
        _ => FileType::Regular,
    };
    c.system.files.remove(&path, file_type)?;
    c.give(0)
}

/// Returns a path in `buffer`, or in a new block if that is null.
fn give_path(c: &mut Call<'_>, path: PathBuf, mut buffer: Pointer, size: u64) -> Outcome {
    let text = path.as_os_str().as_bytes();
    if text.len() as u64 >= size {
        return Err(Errno::RANGE.into());
    } else if buffer.is_null() {
        buffer = c.malloc(if size == u64::MAX { text.len() as u64 + 1 } else { size })?;
    }
    c.write_text(buffer, text)?;
    c.give(buffer)
}

/// `prefix`, six letters and `suffix`, such that no file has the name.
fn unused_name(c: &mut Call<'_>, prefix: &[u8], suffix: &[u8]) -> Name {
    loop {
        let letters = c.system.random.entropy(6).into_iter().map(|byte| b'a' + byte % 26);
        let text: Vec<u8> = prefix.iter().copied().chain(letters).chain(suffix.iter().copied()).collect();
        let files = &c.system.files;
        if files
            .resolve(&files.working_directory, &text, LastLink::Keep)
            .and_then(|path| files.metadata(&path))
            .is_err()
        {
            return Name::relative(text);
        }
    }
}

fn fill_template(c: &mut Call<'_>, suffix: usize) -> Result<Name, Failure> {
    let (template, text) = (c.pointer(0)?, c.string(0)?);
    let (stem, suffix) = text.split_at(text.len().checked_sub(suffix).ok_or(Errno::INVAL)?);
    let name = unused_name(c, stem.strip_suffix(b"XXXXXX").ok_or(Errno::INVAL)?, suffix);
    c.guest.write(template, &name.text)?;
    Ok(name)
}
