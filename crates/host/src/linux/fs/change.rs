//! Changes to a file's mode and times.

use std::fs::{File, FileTimes, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::time::{Duration, UNIX_EPOCH};

use super::descriptor::{Descriptors, OpenFlags};
use super::grant::Right;
use super::tree::Node;
use super::{FileSystem, Resolved};
use crate::call::{Call, Errno, LibraryResult};
use crate::linux::clock::real_time;

/// The bits of a mode that the program may set on the host.
const HOST_PERMISSIONS: u32 = 0o777;

#[derive(Clone, Copy)]
pub(super) enum Change {
    Permissions(u32),
    /// In nanoseconds since 1970; `None` keeps a time.
    Times {
        accessed: Option<u64>,
        modified: Option<u64>,
    },
}

impl Change {
    pub(super) fn apply(self, node: &mut Node, now: u64) {
        node.times.changed = now;
        match self {
            Self::Permissions(permissions) => node.permissions = permissions & 0o7777,
            Self::Times { accessed, modified } => {
                node.times.accessed = accessed.unwrap_or(node.times.accessed);
                node.times.modified = modified.unwrap_or(node.times.modified);
            }
        }
    }

    pub(super) fn apply_on_host(self, file: &File, right: Right) -> Result<(), Errno> {
        right.require_writing()?;
        Ok(match self {
            Self::Permissions(permissions) => {
                file.set_permissions(Permissions::from_mode(permissions & HOST_PERMISSIONS))
            }
            Self::Times { accessed, modified } => {
                let moment = |time| UNIX_EPOCH + Duration::from_nanos(time);
                let times = accessed.map_or(FileTimes::new(), |time| FileTimes::new().set_accessed(moment(time)));
                file.set_times(modified.map_or(times, |time| times.set_modified(moment(time))))
            }
        }?)
    }
}

impl FileSystem {
    /// `path` must not be a symbolic link on the host.
    pub(super) fn change(&self, Resolved(path): &Resolved, change: Change, now: u64) -> Result<(), Errno> {
        match (self.on_host(path), change) {
            (Some(name), Change::Permissions(permissions)) => name.set_permissions(permissions & HOST_PERMISSIONS),
            (Some(name), _) => change.apply_on_host(&name.open(OpenFlags(OpenFlags::READ), None)?, name.grant.right),
            (None, _) => self.tree.get(path).map(|node| change.apply(&mut node.borrow_mut(), now)),
        }
    }

    /// Notes that a name has come or gone. The host does so by itself.
    pub(super) fn touch_parent(&self, Resolved(path): &Resolved, now: u64) {
        if let (None, Some(Ok(parent))) = (self.on_host(path), path.parent().map(|parent| self.tree.get(parent))) {
            parent.borrow_mut().times.touch(now);
        }
    }
}

pub(super) fn change_path(c: &mut Call<'_>, path: &Resolved, change: Change) -> LibraryResult {
    c.state.get::<FileSystem>().change(path, change, real_time(c))?;
    c.give(0)
}

pub(super) fn change_descriptor(c: &mut Call<'_>, number: i32, change: Change) -> LibraryResult {
    if !c.state.get::<Descriptors>().get(number)?.change(c.state.get::<FileSystem>(), change, real_time(c))? {
        return Err(c.unsupported(format_args!("of a device or a standard stream")).into());
    }
    c.give(0)
}
