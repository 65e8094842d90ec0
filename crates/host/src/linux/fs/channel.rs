//! Files that are not always ready: pipes, sockets, counters, timers and `epoll` instances.
//!
//! A channel never waits. It answers `EAGAIN`, and its caller [tries again](super::waiting::retry) later. It closes by
//! being dropped, so it needs nothing of the process that held it last.

use std::any::Any;
use std::cell::RefCell;
use std::rc::{Rc, Weak};

use llvet_machine::SyncId;

use super::descriptor::{Descriptors, OpenFlags, Resource};
use super::epoll::Interest;
use super::io::descriptor_argument;
use super::tree::{Content, SharedNode};
use super::{FileSystem, FileType};
use crate::call::{Call, Errno, Failure};
use crate::linux::clock::real_time;

/// The bits that `poll` and `epoll` report.
pub(crate) mod event {
    pub(crate) const IN: u32 = 1;
    pub(crate) const URGENT: u32 = 2;
    pub(crate) const OUT: u32 = 4;
    pub(crate) const ERROR: u32 = 8;
    pub(crate) const HUNG_UP: u32 = 0x10;
    /// `POLLIN` and `POLLRDNORM`.
    pub(crate) const READABLE: u32 = IN | 0x40;
    /// `POLLOUT` and `POLLWRNORM`.
    pub(crate) const WRITABLE: u32 = OUT | 0x100;
    pub(crate) const BAND_WRITABLE: u32 = 0x200;
    /// `POLLRDHUP`.
    pub(crate) const READING_ENDED: u32 = 0x2000;
    pub(crate) const ANY: u32 = u32::MAX;

    /// The events whose conditions hold.
    pub(crate) fn those<const N: usize>(conditions: [(u32, bool); N]) -> u32 {
        conditions.into_iter().filter(|&(_, holds)| holds).fold(0, |all, (event, _)| all | event)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Direction {
    In,
    Out,
}

/// How much a write may put in a channel.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Filling {
    ToCapacity,
    /// Up to [`OVERFILL`] bytes, for a writer that should wait for room and cannot.
    Beyond,
}

pub(crate) const OVERFILL: usize = 1 << 28;

/// A file that is not always ready.
pub(crate) trait Channel: Any {
    fn anchor(&self) -> &Anchor;

    /// The [events](event) that hold now.
    fn events(&self) -> u32;

    /// Takes at most `limit` bytes; none means the end. `flags` are those of the open file.
    fn read(&self, limit: usize, flags: OpenFlags) -> Result<Vec<u8>, Errno>;

    /// Gives how many bytes it took.
    fn write(&self, _bytes: &[u8], _filling: Filling) -> Result<usize, Errno> {
        Err(Errno::INVAL)
    }

    /// How many bytes a write can put in now, if this is a stream of bytes.
    fn room(&self) -> Option<usize> {
        None
    }

    /// What `FIONREAD` says.
    fn unread(&self) -> Result<usize, Errno> {
        Err(Errno::NOTTY)
    }

    /// What a writer releases, so that the reader is ordered after it.
    fn outgoing(&self) -> SyncId {
        self.anchor().incoming()
    }

    /// How long a transfer may wait, in nanoseconds.
    fn timeout(&self, _direction: Direction) -> Option<u64> {
        None
    }

    /// Whether `EPIPE` comes with `SIGPIPE`.
    fn signals_when_broken(&self) -> bool {
        true
    }
}

/// What every channel has: a node for `fstat`, and the `epoll` instances that watch it.
pub(crate) struct Anchor {
    pub(super) node: SharedNode,
    pub(super) watchers: RefCell<Vec<Weak<Interest>>>,
}

impl Anchor {
    pub(crate) fn new(c: &mut Call<'_>, file_type: FileType) -> Self {
        let (content, permissions) = match file_type {
            FileType::Pipe => (Content::Pipe(Weak::new()), 0o600),
            FileType::Socket => (Content::Socket, 0o777),
            _ => (Content::Anonymous, 0o600),
        };
        let now = real_time(c);
        let node = c.state.get_mut::<FileSystem>().tree.new_node(content, permissions, now);
        // Linux says so, although it has no name.
        node.borrow_mut().links = 1;
        Self::of(node)
    }

    pub(super) fn of(node: SharedNode) -> Self {
        Self { node, watchers: RefCell::default() }
    }

    pub(super) fn file_type(&self) -> FileType {
        self.node.borrow().metadata().file_type
    }

    /// What a reader acquires. No object has an address with the top bit set.
    pub(crate) fn incoming(&self) -> SyncId {
        SyncId(1 << 63 | self.node.borrow().metadata().inode)
    }

    /// Tells the watchers that one of `events` may have come about. This is the edge of `EPOLLET`.
    pub(crate) fn notify(&self, events: u32) {
        self.watchers.borrow_mut().retain(|watcher| watcher.upgrade().inspect(|it| it.notify(events)).is_some());
    }
}

/// Gives a new descriptor for reading and writing a channel. `flags` are `O_NONBLOCK` and `O_CLOEXEC`.
pub(crate) fn open_channel(c: &mut Call<'_>, channel: Rc<dyn Channel>, flags: i32) -> Result<i32, Failure> {
    c.guest.outside_effect()?;
    Ok(c.state.get_mut::<Descriptors>().open(Resource::Channel(channel), OpenFlags(flags | OpenFlags::READ_WRITE))?)
}

/// The channel of type `T` that an argument is a descriptor of. Any other file gives the error `otherwise`.
pub(crate) fn channel_argument<T: Channel>(c: &mut Call<'_>, index: usize, otherwise: Errno) -> Result<Rc<T>, Failure> {
    let number = descriptor_argument(c, index)?;
    Ok(c.state.get::<Descriptors>().get(number)?.channel_of_type().ok_or(otherwise)?)
}
