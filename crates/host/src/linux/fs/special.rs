//! Files that are not made by `open`: named pipes, the names of sockets, `memfd_create`, and those of `/proc/self`.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::descriptor::{Descriptors, OpenFlags, Resource};
use super::io::close_descriptor;
use super::opening::open_path;
use super::paths::{Name, PathArguments, edit_folder, find_path, new_link_path};
use super::tree::Content;
use super::{FileSystem, FileType, Identity, LastLink, Resolved};
use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux64, sig};
use crate::linux::auxiliary::auxiliary_vector;
use crate::linux::clock::real_time;
use crate::linux::reality::is_real;

/// Where the running program seems to be installed.
const PROGRAM_FOLDER: &str = "/llvet";

pub(crate) const FUNCTIONS: Table = &[
    on_linux64("mkfifo", sig!(fn(Ptr, Int) -> Int), |c| mknod(c, PathArguments::PLAIN, FileType::Pipe as u32)),
    on_linux64("mkfifoat", sig!(fn(Int, Ptr, Int) -> Int), |c| mknod(c, PathArguments::AT, FileType::Pipe as u32)),
    on_linux64("mknod", sig!(fn(Ptr, Int, Long) -> Int), |c| mknod(c, PathArguments::PLAIN, 0)),
    on_linux64("mknodat", sig!(fn(Int, Ptr, Int, Long) -> Int), |c| mknod(c, PathArguments::AT, 0)),
    on_linux64("memfd_create", sig!(fn(Ptr, Int) -> Int), |c| {
        const CLOSE_ON_EXEC: i32 = 1;
        /// Only `fcntl` could tell, and it refuses seals.
        const ALLOW_SEALING: i32 = 2;
        const LONGEST_NAME: usize = 249;
        c.guest.outside_effect()?;
        let (name, flags, now) = (c.string(0)?, c.int(1)?, real_time(c));
        if flags & !(CLOSE_ON_EXEC | ALLOW_SEALING) != 0 {
            return Err(c.unsupported(format_args!("with flags {flags:#x}")).into());
        } else if name.len() > LONGEST_NAME {
            return Err(Errno::INVAL.into());
        }
        let file = c.state.get_mut::<FileSystem>().nameless_file(0o777, now);
        let flags = OpenFlags(OpenFlags::READ_WRITE | ((flags & CLOSE_ON_EXEC) * OpenFlags::CLOSE_ON_EXEC));
        let number = c.state.get_mut::<Descriptors>().open(file, flags)?;
        c.give(number)
    }),
];

impl FileSystem {
    /// Gives the program a file, named after its first argument, and has `/proc/self/exe` lead there.
    pub(crate) fn install_program(&mut self, first_argument: &[u8]) {
        let name = Path::new(OsStr::from_bytes(first_argument)).file_name().unwrap_or("program".as_ref());
        let path = Path::new(PROGRAM_FOLDER).join(name);
        self.provide(&path, Content::Program);
        self.set_program(path);
    }

    /// Has `/proc/self/exe` lead to a file that exists, by a path with no link in it.
    pub(crate) fn set_program(&mut self, path: PathBuf) {
        self.provide("/proc/self/exe".as_ref(), Content::Link(path.clone()));
        self.program = path;
    }

    /// Whether a path leads to the program's own file.
    pub(super) fn is_program(&self, Resolved(path): &Resolved) -> bool {
        match self.on_host(path) {
            Some(_) => *path == self.program,
            None => self.tree.get(path).is_ok_and(|it| matches!(it.borrow().content, Content::Program)),
        }
    }
}

/// What opening `/proc/self/auxv` gives.
pub(super) fn auxiliary_file(c: &mut Call<'_>, flags: OpenFlags) -> Result<Resource, Failure> {
    let (vector, now) = (auxiliary_vector(c)?, real_time(c));
    let node = c.state.get_mut::<FileSystem>().tree.new_node(Content::Bytes(Vec::new()), 0o400, now);
    node.borrow_mut().write_at(0, &vector.into_iter().flatten().flat_map(u64::to_le_bytes).collect::<Vec<_>>())?;
    Ok(FileSystem::open_node(&node, flags, true)?)
}

/// Makes a name for a pipe or a socket. In a granted folder, other programs on the host would expect to reach it.
fn make_special(c: &mut Call<'_>, name: &Name, content: Content, permissions: u32) -> Result<Identity, Failure> {
    let path = new_link_path(c, name)?;
    c.state.get::<FileSystem>().right_at(&path).require_writing()?;
    let (files, is_real) = (c.state.get::<FileSystem>(), is_real(c));
    let permissions = permissions & 0o7777 & !files.umask;
    match (files.on_host(&path.0), content) {
        (Some(name), Content::Socket) if is_real => name.make_socket(permissions)?,
        (Some(_), _) => return Err(c.unsupported(format_args!("in a folder of the host")).into()),
        (None, content) => edit_folder(c, &path, |files, now| files.tree.create(&path.0, content, permissions, now))?,
    }
    Ok(c.state.get::<FileSystem>().metadata(&path)?.identity())
}

/// `file_type` is added to the one in the mode.
fn mknod(c: &mut Call<'_>, mut arguments: PathArguments, file_type: u32) -> LibraryResult {
    let (name, mode) = (arguments.name(c)?, c.int(arguments.index())? as u32);
    match mode >> 12 & 0xf | file_type {
        0 | 8 => {
            let number = open_path(c, &name, OpenFlags(OpenFlags::CREATE | OpenFlags::EXCLUSIVE), mode)?;
            close_descriptor(c, number)?;
        }
        1 => drop(make_special(c, &name, Content::Pipe(Default::default()), mode)?),
        12 => drop(make_special(c, &name, Content::Socket, mode)?),
        4 => return Err(Errno::PERM.into()),
        // Only root may make a device.
        2 | 6 => return new_link_path(c, &name).and(Err(Errno::PERM.into())),
        _ => return Err(Errno::INVAL.into()),
    }
    c.give(0)
}

pub(crate) fn make_socket_file(c: &mut Call<'_>, name: &Name) -> Result<Identity, Failure> {
    let made = make_special(c, name, Content::Socket, 0o777).map_err(|failure| match failure {
        Failure::Errno(Errno::EXIST) => Errno::ADDRINUSE.into(),
        other => other,
    })?;
    c.state.get_mut::<FileSystem>().own_sockets.insert(made);
    Ok(made)
}

/// The file that a socket must be bound to in order to have this name.
pub(crate) fn find_socket_file(c: &mut Call<'_>, name: &Name) -> Result<Identity, Failure> {
    let path = find_path(c, name, LastLink::Follow)?;
    let files = c.state.get::<FileSystem>();
    let metadata = files.metadata(&path)?;
    let is_foreign = files.on_host(&path.0).is_some() && !files.own_sockets.contains(&metadata.identity());
    if metadata.file_type == FileType::Socket && is_foreign {
        return Err(c.unsupported(format_args!("to a socket of the host")).into());
    }
    if metadata.permissions & 0o200 == 0 { Err(Errno::ACCES.into()) } else { Ok(metadata.identity()) }
}
