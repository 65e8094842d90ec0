//! Changes to a file's mode and time.

use std::fs::{File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::time::{Duration, UNIX_EPOCH};

use super::descriptor::{Descriptors, OpenFlags};
use super::grant::Right;
use super::tree::Node;
use super::{FileSystem, Resolved};
use crate::call::{Call, Errno, LibraryResult};

/// The bits of a mode that the program may set on the host.
const HOST_PERMISSIONS: u32 = 0o777;

#[derive(Clone, Copy)]
pub(super) enum Change {
    Permissions(u32),
    /// Nanoseconds since 1970.
    Modified(u64),
}

impl Change {
    pub(super) fn apply(self, node: &mut Node) {
        match self {
            Self::Permissions(permissions) => node.permissions = permissions & 0o7777,
            Self::Modified(time) => node.modified = time,
        }
    }

    pub(super) fn apply_on_host(self, file: &File, right: Right) -> Result<(), Errno> {
        right.require_writing()?;
        Ok(match self {
            Self::Permissions(permissions) => {
                file.set_permissions(Permissions::from_mode(permissions & HOST_PERMISSIONS))
            }
            Self::Modified(time) => file.set_modified(UNIX_EPOCH + Duration::from_nanos(time)),
        }?)
    }
}

impl FileSystem {
    /// `path` must not be a symbolic link on the host.
    pub(super) fn change(&self, Resolved(path): &Resolved, change: Change) -> Result<(), Errno> {
        match (self.on_host(path), change) {
            (Some(name), Change::Permissions(permissions)) => name.set_permissions(permissions & HOST_PERMISSIONS),
            (Some(name), _) => change.apply_on_host(&name.open(OpenFlags(OpenFlags::READ), None)?, name.grant.right),
            (None, _) => self.tree.get(path).map(|node| change.apply(&mut node.borrow_mut())),
        }
    }

    /// Notes that a name has come or gone. The host does so by itself.
    pub(super) fn touch_parent(&self, Resolved(path): &Resolved, now: u64) {
        if let (None, Some(Ok(parent))) = (self.on_host(path), path.parent().map(|parent| self.tree.get(parent))) {
            parent.borrow_mut().modified = now;
        }
    }
}

pub(super) fn change_descriptor(c: &mut Call<'_>, number: i32, change: Change) -> LibraryResult {
    if !c.state.get::<Descriptors>().get(number)?.change(c.state.get::<FileSystem>(), change)? {
        return Err(c.unsupported(format_args!("of a device or a standard stream")).into());
    }
    c.give(0)
}
