//! What is known of a file besides its contents.

use cap_std::fs::MetadataExt;

use super::times::Times;
use crate::call::Call;
use crate::linux::clock::SECOND;
use crate::linux::process::{Owner, own_numbers};
use crate::linux::reality::is_real;

/// The high bits of `st_mode`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FileType {
    /// A counter, a timer or an `epoll` instance.
    Anonymous = 0,
    Pipe = 1,
    Device = 2,
    Directory = 4,
    BlockDevice = 6,
    Regular = 8,
    Link = 10,
    Socket = 12,
}

/// What `stat` tells.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Metadata {
    pub(crate) file_type: FileType,
    pub(super) permissions: u32,
    pub(crate) size: u64,
    /// The room that it takes, in units of 512 bytes.
    pub(super) blocks: u64,
    /// The number of the device that it stands for, or zero.
    pub(super) represents: u64,
    pub(crate) device: u64,
    pub(crate) inode: u64,
    pub(super) links: u64,
    pub(super) times: Times,
    /// Only a file of the host has one of its own.
    pub(super) owner: Option<Owner>,
}

/// What tells a file from every other, whatever its names.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Identity(pub(super) u64, pub(super) u64);

impl Metadata {
    /// Only on the real system does a file belong to anybody but the user.
    pub(super) fn owner(&self, c: &Call<'_>) -> Owner {
        self.owner.filter(|_| is_real(c)).unwrap_or(own_numbers(c))
    }

    pub(crate) fn identity(&self) -> Identity {
        Identity(self.device, self.inode)
    }
}

impl From<cap_std::fs::Metadata> for Metadata {
    fn from(host: cap_std::fs::Metadata) -> Self {
        use FileType::{BlockDevice, Directory, Link, Pipe, Regular, Socket};
        let known = [Pipe, Directory, BlockDevice, Regular, Link, Socket];
        let time = |seconds: i64, rest: i64| (seconds.max(0) as u64).saturating_mul(SECOND).saturating_add(rest as u64);
        Self {
            file_type: known.into_iter().find(|&known| known as u32 == host.mode() >> 12).unwrap_or(FileType::Device),
            permissions: host.mode() & 0o7777,
            size: host.len(),
            blocks: host.blocks(),
            represents: host.rdev(),
            device: host.dev(),
            inode: host.ino(),
            links: host.nlink(),
            owner: Some(Owner { user: host.uid() as i32, group: host.gid() as i32 }),
            times: Times {
                accessed: time(host.atime(), host.atime_nsec()),
                modified: time(host.mtime(), host.mtime_nsec()),
                changed: time(host.ctime(), host.ctime_nsec()),
            },
        }
    }
}
