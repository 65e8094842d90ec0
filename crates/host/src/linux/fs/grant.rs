//! A host folder that the user lets the program use.
//!
//! It is held open, and every path is looked up from that handle. So whatever happens to the folder meanwhile, no link or
//! rename leads out of it.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use cap_std::ambient_authority;
use cap_std::fs::{Dir, DirBuilder, DirBuilderExt, OpenOptions, OpenOptionsExt, Permissions, PermissionsExt};
use rustix::fs::{Access, AtFlags, Mode, Timestamps, accessat, mknodat, utimensat};

use super::descriptor::OpenFlags;
use super::{FileType, Metadata};
use crate::call::Errno;

/// What the program may do in a granted folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Right {
    /// It is as on a read-only disk.
    Read,
    /// Anything.
    ReadAndWrite,
}

/// A host folder that the program may use.
#[derive(Clone, Debug)]
pub struct Grant {
    /// Where it is, with no link in the way.
    pub(super) path: PathBuf,
    /// Where the user said that it is.
    pub(super) given: PathBuf,
    pub(super) right: Right,
    pub(super) handle: Rc<Dir>,
    /// Whether new files get just the modes that the program asks for. Otherwise llvet's own `umask` applies too.
    has_own_modes: bool,
}

impl Grant {
    /// Opens the folder.
    pub fn open(path: &Path, right: Right) -> io::Result<Self> {
        let handle = Rc::new(Dir::open_ambient_dir(path, ambient_authority())?);
        Ok(Self { path: path.canonicalize()?, given: std::path::absolute(path)?, right, handle, has_own_modes: false })
    }

    /// Opens the host's root, for a program that has all the user's rights.
    pub(crate) fn everything() -> io::Result<Self> {
        Ok(Self { has_own_modes: true, ..Self::open("/".as_ref(), Right::ReadAndWrite)? })
    }

    /// The bits of a mode that the program may set. A confined one must not leave a set-user-ID program behind.
    pub(super) fn settable_modes(&self) -> u32 {
        if self.has_own_modes { 0o7777 } else { 0o777 }
    }

    /// The name that an absolute, resolved path has in this folder, if it lies there.
    pub(super) fn name_of<'a>(&'a self, path: &'a Path) -> Option<HostName<'a>> {
        let inner = path.strip_prefix(&self.path).ok()?;
        Some(HostName { grant: self, path: if inner.as_os_str().is_empty() { Path::new(".") } else { inner } })
    }
}

/// A name in a granted folder.
#[derive(Clone, Copy)]
pub(super) struct HostName<'a> {
    pub grant: &'a Grant,
    path: &'a Path,
}

impl Right {
    pub(super) fn require_writing(self) -> Result<(), Errno> {
        if self == Self::ReadAndWrite { Ok(()) } else { Err(Errno::ROFS) }
    }
}

impl HostName<'_> {
    fn changeable_folder(&self) -> Result<&Dir, Errno> {
        self.grant.right.require_writing().map(|()| &*self.grant.handle)
    }

    /// Does not follow a last link.
    pub fn metadata(self) -> Result<Metadata, Errno> {
        Ok(self.grant.handle.symlink_metadata(self.path)?.into())
    }

    pub fn read_link(self) -> Result<PathBuf, Errno> {
        Ok(self.grant.handle.read_link_contents(self.path)?)
    }

    pub fn names_inside(self) -> Result<Vec<OsString>, Errno> {
        self.grant.handle.read_dir(self.path)?.map(|entry| Ok(entry?.file_name())).collect()
    }

    /// Opens the file, or with `new_permissions` makes it.
    pub fn open(self, flags: OpenFlags, new_permissions: Option<u32>) -> Result<File, Errno> {
        let writes = flags.can_write() || flags.truncates() || new_permissions.is_some();
        let folder = if writes { self.changeable_folder()? } else { &self.grant.handle };
        let mut options = OpenOptions::new();
        options.read(flags.can_read()).write(writes).truncate(flags.truncates());
        if let Some(permissions) = new_permissions {
            options.create_new(true).mode(permissions & self.grant.settable_modes());
        }
        let file = match (folder.open_with(self.path, &options), new_permissions) {
            // Another program has made it meanwhile.
            (Err(error), Some(_)) if error.kind() == ErrorKind::AlreadyExists && !flags.has(OpenFlags::EXCLUSIVE) => {
                return self.open(flags, None);
            }
            (opened, _) => opened?,
        };
        new_permissions.into_iter().try_for_each(|permissions| self.restore_mode(permissions))?;
        Ok(file.into_std())
    }

    /// Gives a new file the rights that llvet's own `umask` has taken away.
    fn restore_mode(self, permissions: u32) -> Result<(), Errno> {
        if !self.grant.has_own_modes {
            return Ok(());
        }
        let given = self.metadata()?.permissions;
        if permissions & !given == 0 { Ok(()) } else { self.set_permissions(permissions | given) }
    }

    /// Whether the host lets the user read, write or execute it. `wanted` is as `access` takes it.
    pub fn require_access(self, wanted: u32) -> Result<(), Errno> {
        let access = Access::from_bits_truncate(wanted as _);
        Ok(accessat(&*self.grant.handle, self.path, access, AtFlags::empty()).map_err(io::Error::from)?)
    }

    /// Makes the name of a socket, at which nothing on the host listens.
    pub fn make_socket(self, permissions: u32) -> Result<(), Errno> {
        let (kind, mode) = (rustix::fs::FileType::Socket, Mode::from_bits_truncate(permissions as _));
        Ok(mknodat(self.changeable_folder()?, self.path, kind, mode, 0).map_err(io::Error::from)?)
    }

    /// Does not follow a last link. Only the last name is left to the host, inside a folder that is already open.
    pub fn set_times(self, times: &Timestamps) -> Result<(), Errno> {
        let parent = self.path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let (folder, last) =
            (self.changeable_folder()?.open_dir(parent)?, self.path.file_name().unwrap_or(".".as_ref()));
        Ok(utimensat(folder, last, times, AtFlags::SYMLINK_NOFOLLOW).map_err(io::Error::from)?)
    }

    pub fn make_directory(self, permissions: u32) -> Result<(), Errno> {
        let permissions = permissions & self.grant.settable_modes();
        self.changeable_folder()?.create_dir_with(self.path, DirBuilder::new().mode(permissions))?;
        self.restore_mode(permissions)
    }

    pub fn make_link(self, target: &Path) -> Result<(), Errno> {
        Ok(self.changeable_folder()?.symlink_contents(target, self.path)?)
    }

    pub fn remove(self, file_type: FileType) -> Result<(), Errno> {
        let folder = self.changeable_folder()?;
        Ok(if file_type == FileType::Directory { folder.remove_dir(self.path) } else { folder.remove_file(self.path) }?)
    }

    pub fn rename(self, to: Self) -> Result<(), Errno> {
        Ok(self.changeable_folder()?.rename(self.path, to.changeable_folder()?, to.path)?)
    }

    /// A file that may only be read gets no second name, by which it could be written.
    pub fn hard_link(self, to: Self) -> Result<(), Errno> {
        let target = to.changeable_folder()?;
        Ok(self.changeable_folder().map_err(|_| Errno::XDEV)?.hard_link(self.path, target, to.path)?)
    }

    pub fn set_permissions(self, permissions: u32) -> Result<(), Errno> {
        Ok(self
            .changeable_folder()?
            .set_permissions(self.path, Permissions::from_mode(permissions & self.grant.settable_modes()))?)
    }
}
