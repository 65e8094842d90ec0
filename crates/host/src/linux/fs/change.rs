//! Changes to a file's mode and times.

use std::fs::{File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;

use rustix::fs::{Timespec, Timestamps, UTIME_OMIT, futimens};

use super::descriptor::Descriptors;
use super::grant::{Grant, Right};
use super::tree::Node;
use super::{FileSystem, Resolved};
use crate::call::{Call, Errno, LibraryResult};
use crate::linux::clock::{SECOND, real_time};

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

    pub(super) fn apply_on_host(self, files: &FileSystem, file: &File, right: Right) -> Result<(), Errno> {
        right.require_writing()?;
        match self {
            Self::Permissions(permissions) => {
                file.set_permissions(Permissions::from_mode(permissions & files.settable_modes()))?
            }
            Self::Times { accessed, modified } => {
                futimens(file, &timestamps(accessed, modified)).map_err(io::Error::from)?
            }
        }
        Ok(())
    }
}

fn timestamps(accessed: Option<u64>, modified: Option<u64>) -> Timestamps {
    let timespec = |time: Option<u64>| match time {
        Some(time) => Timespec { tv_sec: (time / SECOND) as _, tv_nsec: (time % SECOND) as _ },
        None => Timespec { tv_sec: 0, tv_nsec: UTIME_OMIT },
    };
    Timestamps { last_access: timespec(accessed), last_modification: timespec(modified) }
}

impl FileSystem {
    /// The bits of a mode that the program may set on an open file of the host.
    fn settable_modes(&self) -> u32 {
        self.grants.iter().map(Grant::settable_modes).min().unwrap_or(0)
    }

    /// A symbolic link on the host may only have its times changed.
    pub(super) fn change(&self, Resolved(path): &Resolved, change: Change, now: u64) -> Result<(), Errno> {
        match (self.on_host(path), change) {
            (Some(name), Change::Permissions(permissions)) => name.set_permissions(permissions),
            (Some(name), Change::Times { accessed, modified }) => name.set_times(&timestamps(accessed, modified)),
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
