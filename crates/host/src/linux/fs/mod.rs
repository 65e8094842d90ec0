//! The file system: a tree in memory, with the folders that the user granted mounted at their host paths.
//!
//! Every path goes through [`FileSystem::resolve`], which follows `..` and symbolic links itself, one name at a time.
//! So a link to `/etc` leads to the `/etc` in memory. What lies in a granted folder is then reached through its [`Grant`].

mod advice;
mod change;
pub(crate) mod channel;
mod control;
mod counter;
pub(crate) mod descriptor;
mod epoll;
mod extended;
pub(crate) mod grant;
mod host_stream;
pub(crate) mod io;
pub(crate) mod listing;
mod lock;
pub(crate) mod mapped;
mod metadata;
mod open_directory;
pub(crate) mod opening;
mod owner;
pub(crate) mod paths;
pub(crate) mod pipe;
pub(crate) mod poll;
pub(crate) mod programs;
mod reopen;
pub(crate) mod special;
mod splice;
pub(crate) mod status;
mod terminal;
mod timer;
mod times;
pub(crate) mod transfer;
mod tree;
mod volume;
pub(crate) mod waiting;

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::FxHashSet;

use self::descriptor::{OpenFlags, Resource};
use self::grant::{Grant, HostName, Right};
pub(crate) use self::metadata::{FileType, Identity, Metadata};
use self::open_directory::{OpenDirectories, OpenDirectory};
use self::pipe::PipeEnd;
use self::tree::{Content, Device, SharedNode, Tree};
use super::clock::START;
use crate::call::{Errno, Part, Table};

pub(crate) const TABLES: &[Table] = &[
    // One line a module.
    control::FUNCTIONS,
    counter::FUNCTIONS,
    epoll::FUNCTIONS,
    extended::FUNCTIONS,
    io::FUNCTIONS,
    listing::FUNCTIONS,
    lock::FUNCTIONS,
    opening::FUNCTIONS,
    owner::FUNCTIONS,
    paths::FUNCTIONS,
    pipe::FUNCTIONS,
    poll::FUNCTIONS,
    special::FUNCTIONS,
    splice::FUNCTIONS,
    status::FUNCTIONS,
    terminal::FUNCTIONS,
    timer::FUNCTIONS,
    times::FUNCTIONS,
    transfer::FUNCTIONS,
    volume::FUNCTIONS,
];

/// The working directory of a program that was granted no folder.
const PRIVATE_DIRECTORY: &str = "/home/user";
// The rights of a file's owner, who is the only user.
const MAY_READ: u32 = 0o400;
const MAY_WRITE: u32 = 0o200;
const MAY_SEARCH: u32 = 0o100;
const MAX_LINKS: u32 = 40;
const MAX_NAME: usize = 255;
const MAX_PATH: usize = 4095;

/// What to do with a symbolic link that ends a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LastLink {
    Follow,
    /// As for `O_CREAT`, which refuses a last name that is followed by a slash.
    FollowToCreate,
    Keep,
}

/// An absolute path with no `.`, no `..` and no symbolic link before its last name, whose parent exists.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Resolved(PathBuf);

/// Every name that the program can reach.
pub(crate) struct FileSystem {
    tree: Tree,
    grants: Vec<Grant>,
    open_directories: OpenDirectories,
    working_directory: OpenDirectory,
    umask: u32,
    /// The running program's own file, which `/proc/self/exe` leads to.
    program: PathBuf,
    /// The names that the run's own sockets were bound to.
    own_sockets: FxHashSet<Identity>,
}

impl Part for FileSystem {
    fn copy_for_child(&self) -> Option<Self> {
        None
    }
}

/// What a process has of its own in the file system, which holds that of the running one.
#[derive(Clone)]
pub(crate) struct Viewpoint {
    working_directory: OpenDirectory,
    umask: u32,
}

impl Default for FileSystem {
    fn default() -> Self {
        Self::new(Vec::new())
    }
}

impl FileSystem {
    pub(crate) fn new(grants: Vec<Grant>) -> Self {
        let host_directory = std::env::current_dir().ok().filter(|_| !grants.is_empty());
        let start = host_directory.unwrap_or_else(|| PRIVATE_DIRECTORY.into());
        let mut open_directories = OpenDirectories::default();
        let working_directory = open_directories.open(start.clone());
        let mut system = Self {
            tree: Tree::default(),
            grants: Vec::new(),
            open_directories,
            working_directory,
            umask: 0o022,
            program: PathBuf::new(),
            own_sockets: FxHashSet::default(),
        };
        for device in Device::ALL {
            system.provide(device.path(), Content::Device(device));
        }
        for directory in [Path::new("/tmp"), Path::new("/dev/shm"), &start]
            .into_iter()
            .chain(grants.iter().map(|grant| &*grant.path))
        {
            system.provide(directory, Content::Directory);
        }
        // Opening a device that llvet lacks must not make a plain file of its name.
        for (folder, permissions) in [("/dev", 0o555), ("/dev/shm", 0o1777), ("/tmp", 0o1777)] {
            system.tree.get(folder.as_ref()).expect("it was provided").borrow_mut().permissions = permissions;
        }
        // The program may also know a folder by the name that the user gave, through links on the host.
        for grant in &grants {
            system.provide(&grant.given, Content::Link(grant.path.clone()));
        }
        Self { grants, ..system }
    }

    /// All the host's files, which `root` leads to.
    pub(crate) fn real(root: Grant, umask: u32) -> Self {
        Self { umask, ..Self::new(vec![root]) }
    }

    pub(crate) fn viewpoint(&self) -> Viewpoint {
        Viewpoint { working_directory: self.working_directory.clone(), umask: self.umask }
    }

    pub(crate) fn set_viewpoint(&mut self, Viewpoint { working_directory, umask }: Viewpoint) {
        (self.working_directory, self.umask) = (working_directory, umask);
    }

    /// Makes a name and its parents in memory, where they are missing.
    fn provide(&mut self, path: &Path, content: Content) {
        if let Some(parent) = path.parent() {
            self.provide(parent, Content::Directory);
        }
        let permissions = if matches!(content, Content::Device(_)) { 0o666 } else { 0o777 };
        let _ = self.tree.create(path, content, permissions, START);
    }

    /// The name of a resolved path in the innermost granted folder that holds it.
    fn on_host<'a>(&'a self, path: &'a Path) -> Option<HostName<'a>> {
        let names = self.grants.iter().filter_map(|grant| grant.name_of(path));
        let innermost = names.max_by_key(|name| (name.grant.path.as_os_str().len(), name.grant.right));
        innermost.filter(|_| !is_always_modelled(path))
    }

    /// What the program may do at a path.
    fn right_at(&self, Resolved(path): &Resolved) -> Right {
        self.on_host(path).map_or(Right::ReadAndWrite, |name| name.grant.right)
    }

    fn change_directory(&mut self, Resolved(path): Resolved) {
        self.working_directory = self.open_directories.open(path);
    }

    /// Resolves `text` from the absolute directory `base`. The last name need not exist.
    fn resolve(&self, base: &Path, text: &[u8], last_link: LastLink) -> Result<Resolved, Errno> {
        if text.is_empty() {
            return Err(Errno::NOENT);
        } else if text.len() > MAX_PATH {
            return Err(Errno::NAMETOOLONG);
        }
        // The base is walked again too, for a link may have replaced part of it.
        let mut names = names_backwards(&base.join(OsStr::from_bytes(text)));
        let (mut here, mut links) = (Resolved("/".into()), 0);
        let mut ends_in_slash = text.ends_with(b"/");
        let own_names = names_backwards(OsStr::from_bytes(text).as_ref()).len();
        while let Some(name) = names.pop() {
            // The program needs no right to the folders above its base.
            if names.len() < own_names || links > 0 {
                self.require_right(&here.0, MAY_SEARCH)?;
            }
            match name.as_bytes() {
                b"." => continue,
                b".." => {
                    here.0.pop();
                    continue;
                }
                _ if names.is_empty() && ends_in_slash && last_link == LastLink::FollowToCreate => {
                    return Err(Errno::ISDIR);
                }
                long if long.len() > MAX_NAME => return Err(Errno::NAMETOOLONG),
                _ => here.0.push(name),
            }
            let needs_directory = !names.is_empty() || ends_in_slash;
            match self.metadata(&here).map(|metadata| metadata.file_type) {
                Ok(FileType::Link) if needs_directory || last_link != LastLink::Keep => {
                    links += 1;
                    if links > MAX_LINKS {
                        return Err(Errno::LOOP);
                    }
                    let target = self.read_link(&here)?;
                    ends_in_slash |= names.is_empty() && target.as_os_str().as_bytes().ends_with(b"/");
                    here.0.pop();
                    if target.is_absolute() {
                        here.0 = "/".into();
                    }
                    names.extend(names_backwards(&target));
                }
                Ok(file_type) if file_type != FileType::Directory && needs_directory => return Err(Errno::NOTDIR),
                Err(errno) if errno != Errno::NOENT || !names.is_empty() => return Err(errno),
                _ => {}
            }
        }
        Ok(here)
    }

    /// Resolves the path of a folder again. It takes no right to search it.
    fn follow(&self, folder: &Path) -> Result<Resolved, Errno> {
        let (Some(parent), Some(name)) = (folder.parent(), folder.file_name()) else {
            return Ok(Resolved(folder.into()));
        };
        self.resolve(parent, &[name.as_bytes(), b"/"].concat(), LastLink::Follow)
    }

    /// Fails if the mode of a folder in memory lacks a right. The host checks its own.
    fn require_right(&self, folder: &Path, right: u32) -> Result<(), Errno> {
        let is_denied = self.tree.get(folder).is_ok_and(|node| node.borrow().permissions & right == 0);
        if is_denied && self.on_host(folder).is_none() { Err(Errno::ACCES) } else { Ok(()) }
    }

    /// Fails if no name can be made or removed at this path.
    fn require_changeable_parent(&self, Resolved(path): &Resolved) -> Result<(), Errno> {
        path.parent().map_or(Ok(()), |parent| self.require_right(parent, MAY_WRITE))
    }

    /// Does not follow a last link.
    fn metadata(&self, Resolved(path): &Resolved) -> Result<Metadata, Errno> {
        if let Some(name) = self.on_host(path) {
            return name.metadata();
        }
        Ok(self.tree.get(path)?.borrow().metadata())
    }

    fn read_link(&self, Resolved(path): &Resolved) -> Result<PathBuf, Errno> {
        if let Some(name) = self.on_host(path) {
            return name.read_link();
        }
        match &self.tree.get(path)?.borrow().content {
            Content::Link(target) => Ok(target.clone()),
            _ => Err(Errno::INVAL),
        }
    }

    fn open(&mut self, path: &Resolved, flags: OpenFlags, permissions: u32, now: u64) -> Result<Resource, Errno> {
        let permissions = permissions & 0o7777 & !self.umask;
        let found = self.metadata(path).map(|metadata| metadata.file_type);
        match found {
            Ok(FileType::Directory) if flags.has(OpenFlags::UNNAMED) => {
                return self.open_unnamed(path, permissions, now);
            }
            Ok(_) if flags.has(OpenFlags::CREATE | OpenFlags::EXCLUSIVE) => return Err(Errno::EXIST),
            Ok(FileType::Link) => return Err(Errno::LOOP),
            Ok(FileType::Directory) if flags.can_write() || flags.truncates() || flags.has(OpenFlags::CREATE) => {
                return Err(Errno::ISDIR);
            }
            Ok(FileType::Directory) => {
                if !flags.has(OpenFlags::PATH_ONLY) {
                    self.require_right(&path.0, MAY_READ)?;
                }
                return Ok(Resource::Directory(self.open_directories.open(path.0.clone())));
            }
            Ok(_) if flags.has(OpenFlags::DIRECTORY) => return Err(Errno::NOTDIR),
            Err(errno) if !flags.has(OpenFlags::CREATE) => return Err(errno),
            _ => {}
        }
        if let Some(name) = self.on_host(&path.0) {
            let file = name.open(flags, found.is_err().then_some(permissions))?;
            return Ok(Resource::Host(file.into(), name.grant.right));
        }
        if found.is_err() {
            self.require_changeable_parent(path)?;
            self.tree.create(&path.0, Content::Bytes(Vec::new()), permissions, now)?;
            self.touch_parent(path, now);
        }
        Self::open_node(self.tree.get(&path.0)?, flags, found.is_ok())
    }

    /// Whoever makes a file may open it whatever its mode, so that counts only if the file `existed`.
    fn open_node(shared: &SharedNode, flags: OpenFlags, existed: bool) -> Result<Resource, Errno> {
        let mut node = shared.borrow_mut();
        let needed =
            (u32::from(flags.can_read()) * MAY_READ) | (u32::from(flags.can_write() || flags.truncates()) * MAY_WRITE);
        match node.content {
            Content::Device(Device::Terminal) => return Err(Errno::NXIO),
            Content::Device(device) => return Ok(Resource::Device(device)),
            _ if existed && node.permissions & needed != needed => return Err(Errno::ACCES),
            Content::Socket => return Err(Errno::NXIO),
            Content::Pipe(_) => {
                drop(node);
                return Ok(Resource::Channel(Rc::new(PipeEnd::open_named(shared, flags)?)));
            }
            _ if flags.truncates() => node.resize(0)?,
            _ => {}
        }
        Ok(Resource::Memory(shared.clone()))
    }

    /// Does what `O_TMPFILE` asks. Nobody else can see such a file, so it is in memory even for a granted folder.
    fn open_unnamed(&mut self, folder: &Resolved, permissions: u32, now: u64) -> Result<Resource, Errno> {
        self.right_at(folder).require_writing()?;
        self.require_right(&folder.0, MAY_WRITE)?;
        Ok(self.nameless_file(permissions, now))
    }

    /// A file in memory that has no name.
    pub(crate) fn temporary_file(&mut self, now: u64) -> Resource {
        self.nameless_file(0o600, now)
    }

    fn nameless_file(&mut self, permissions: u32, now: u64) -> Resource {
        Resource::Memory(self.tree.new_node(Content::Bytes(Vec::new()), permissions, now))
    }

    fn make_directory(&mut self, Resolved(path): &Resolved, permissions: u32, now: u64) -> Result<(), Errno> {
        let permissions = permissions & 0o1777 & !self.umask;
        if let Some(name) = self.on_host(path) {
            return name.make_directory(permissions);
        }
        self.tree.create(path, Content::Directory, permissions, now)
    }

    fn make_link(&mut self, Resolved(path): &Resolved, target: &[u8], now: u64) -> Result<(), Errno> {
        let target = OsStr::from_bytes(target);
        if target.is_empty() {
            return Err(Errno::NOENT);
        } else if let Some(name) = self.on_host(path) {
            return name.make_link(target.as_ref());
        }
        self.tree.create(path, Content::Link(target.into()), 0o777, now)
    }

    /// Refuses to remove or replace a granted folder, or the way to one.
    fn check_movable(&self, path: &Path) -> Result<(), Errno> {
        let is_fixed = path.parent().is_none() || self.grants.iter().any(|grant| grant.path.starts_with(path));
        if is_fixed { Err(Errno::BUSY) } else { Ok(()) }
    }

    fn remove(&mut self, resolved @ Resolved(path): &Resolved, file_type: FileType, now: u64) -> Result<(), Errno> {
        self.check_movable(path)?;
        let last = self.metadata(resolved)?;
        match self.on_host(path) {
            Some(name) => name.remove(file_type)?,
            None => self.tree.remove(path, file_type, now)?,
        }
        self.open_directories.removed(path, last);
        Ok(())
    }

    fn rename(&mut self, Resolved(from): &Resolved, target @ Resolved(to): &Resolved, now: u64) -> Result<(), Errno> {
        self.check_movable(from).and(self.check_movable(to))?;
        let replaced = self.metadata(target).ok().filter(|_| from != to);
        match (self.on_host(from), self.on_host(to)) {
            (Some(from), Some(to)) => from.rename(to)?,
            (None, None) => self.tree.rename(from, to, now)?,
            _ => return Err(Errno::XDEV),
        }
        if let Some(last) = replaced {
            self.open_directories.removed(to, last);
        }
        self.open_directories.moved(from, to);
        Ok(())
    }

    /// `from` must not be a symbolic link on the host.
    fn hard_link(&mut self, from: &Resolved, Resolved(to): &Resolved, now: u64) -> Result<(), Errno> {
        if self.metadata(from)?.file_type == FileType::Directory {
            return Err(Errno::PERM);
        }
        match (self.on_host(&from.0), self.on_host(to)) {
            (Some(from), Some(to)) => from.hard_link(to),
            (None, None) => self.tree.link(to, self.tree.get(&from.0)?.clone(), now),
            _ => Err(Errno::XDEV),
        }
    }

    /// The names in a directory, sorted so that runs repeat.
    fn names_in(&self, Resolved(path): &Resolved) -> Result<Vec<OsString>, Errno> {
        let Some(name) = self.on_host(path) else { return Ok(self.tree.names_in(path)) };
        let mut names = name.names_inside()?;
        names.sort();
        Ok(names)
    }
}

/// Whether a name is the model's even in a granted folder. On the host it would stand for llvet, or for llvet's streams.
fn is_always_modelled(path: &Path) -> bool {
    let mut names = path.iter().skip(1).map(OsStr::as_bytes);
    match (names.next(), names.next()) {
        (Some(b"proc"), Some(b"self" | b"thread-self")) | (Some(b"dev"), Some(b"fd")) => true,
        (Some(b"proc"), Some(number)) => number == std::process::id().to_string().as_bytes(),
        (Some(b"dev"), Some(_)) => Device::ALL.iter().any(|device| device.path() == path),
        _ => false,
    }
}

fn names_backwards(path: &Path) -> Vec<OsString> {
    let names = path.as_os_str().as_bytes().rsplit(|&byte| byte == b'/');
    names.filter(|name| !name.is_empty()).map(|name| OsStr::from_bytes(name).into()).collect()
}
