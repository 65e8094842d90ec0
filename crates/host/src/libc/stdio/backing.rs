//! What lies behind a stream's buffer: a descriptor, memory of the program, or the functions of a cookie.

use std::io::SeekFrom;
use std::rc::Rc;

use llvet_machine::Pointer;

use super::cookie::Cookie;
use super::orientation::Orientation;
use super::region::Region;
use super::suspend::{Rest, Resume};
use super::{StreamId, stream_state};
use crate::call::{Call, Errno, Failure, LibraryResult};
use crate::linux::cancellation::wait_interruptibly;
use crate::linux::fs::channel::{Channel, Direction, Filling, event};
use crate::linux::fs::descriptor::{Descriptors, OpenFlags};
use crate::linux::fs::io::{close_descriptor, read_descriptor, write_once};
use crate::linux::fs::waiting::{Wait, announce};
use crate::linux::signal::{Handlers, break_pipe};
use crate::linux::wait::{DESCRIPTORS, Interruption};

#[derive(Clone, Copy)]
pub(super) enum Backing {
    Closed,
    Descriptor(i32),
    Memory(Region),
    Cookie(Cookie),
}

impl Backing {
    /// The block that only the stream may know of.
    pub(super) fn block(&self) -> Option<Pointer> {
        match self {
            Self::Memory(region) => Some(region.start),
            Self::Cookie(cookie) => Some(cookie.argument),
            Self::Closed | Self::Descriptor(_) => None,
        }
    }

    /// The orientation that a stream on it has from the start.
    pub(super) fn orientation(&self) -> Option<Orientation> {
        match self {
            Self::Memory(region) if region.is_wide() => Some(Orientation::Wide),
            Self::Memory(_) | Self::Cookie(_) => Some(Orientation::Narrow),
            Self::Closed | Self::Descriptor(_) => None,
        }
    }

    pub(super) fn can_seek(&self, c: &Call<'_>) -> bool {
        match self {
            Self::Closed => false,
            &Self::Descriptor(number) => seek_descriptor(c, number, SeekFrom::Current(0)).is_ok(),
            Self::Memory(_) => true,
            Self::Cookie(cookie) => cookie.can_seek(),
        }
    }
}

pub(super) fn seek_descriptor(c: &Call<'_>, number: i32, to: SeekFrom) -> Result<u64, Errno> {
    c.state.get::<Descriptors>().get(number)?.seek(to)
}

/// Gives the number of bytes written. It may be short for a descriptor; for the rest, a short write is a failure.
pub(super) fn write_backing(
    c: &mut Call<'_>,
    stream: StreamId,
    bytes: &[u8],
    resume: &Resume,
) -> Result<usize, Failure> {
    match stream_state(c, stream).backing {
        Backing::Closed => Err(Errno::BADF.into()),
        Backing::Descriptor(number) => write_or_wait(c, stream, number, bytes, resume),
        Backing::Memory(region) => {
            let appends = stream_state(c, stream).access.has(OpenFlags::APPEND);
            if appends && stream_state(c, stream).is_placed_ahead && !region.has_room_for(bytes.len()) {
                return Err(c.unsupported(format_args!("that appends past the end of a buffer, after a seek")).into());
            }
            change_region(c, stream, region, |c, region| region.write(c, bytes, appends))
        }
        Backing::Cookie(cookie) => cookie.write(c, stream, bytes, resume),
    }
}

/// Gives at most `limit` bytes, and none at the end of the file. The running function may [restart](Resume::Restart).
pub(super) fn read_backing(c: &mut Call<'_>, stream: StreamId, limit: u64) -> Result<Vec<u8>, Failure> {
    match stream_state(c, stream).backing {
        Backing::Closed => Err(Errno::BADF.into()),
        Backing::Descriptor(number) => {
            take_failure(c, stream)?;
            match read_descriptor(c, number, limit) {
                Err(Errno::AGAIN) => Err(wait_until_ready(c, stream, number, Direction::In, &Resume::Restart)?),
                bytes => Ok(bytes?),
            }
        }
        Backing::Memory(region) => change_region(c, stream, region, |c, region| region.read(c, limit)),
        Backing::Cookie(cookie) => cookie.read(c, stream, limit),
    }
}

pub(super) fn seek_backing(c: &mut Call<'_>, stream: StreamId, to: SeekFrom, resume: &Resume) -> Result<u64, Failure> {
    match stream_state(c, stream).backing {
        Backing::Closed => Err(Errno::BADF.into()),
        Backing::Descriptor(number) => Ok(seek_descriptor(c, number, to)?),
        Backing::Memory(region) => change_region(c, stream, region, |c, region| region.seek(c, to)),
        Backing::Cookie(cookie) => cookie.seek(c, stream, to, resume),
    }
}

/// Releases the backing, and gives what `fclose` returns.
pub(super) fn close_backing(c: &mut Call<'_>, stream: StreamId, resume: &Resume) -> Result<i32, Failure> {
    let closed = match stream_state(c, stream).backing {
        Backing::Closed => Err(Errno::BADF.into()),
        Backing::Descriptor(number) => close_descriptor(c, number).map(|()| 0).map_err(Failure::from),
        Backing::Memory(region) => region.close(c).map(|()| 0),
        Backing::Cookie(cookie) => Ok(cookie.close(c, stream, resume)?),
    };
    stream_state(c, stream).backing = Backing::Closed;
    closed
}

fn write_or_wait(
    c: &mut Call<'_>,
    stream: StreamId,
    number: i32,
    bytes: &[u8],
    resume: &Resume,
) -> Result<usize, Failure> {
    take_failure(c, stream)?;
    let file = c.state.get::<Descriptors>().share(number)?;
    let channel = file.borrow().channel().filter(|_| file.borrow().flags.can_write());
    let Some(channel) = channel.filter(|_| !matches!(resume, Resume::Never)) else {
        return write_once(c, number, bytes, Handlers::Refuse);
    };
    match channel.write(bytes, Filling::ToCapacity) {
        Err(Errno::AGAIN) => Err(wait_until_ready(c, stream, number, Direction::Out, resume)?),
        Err(Errno::PIPE) if channel.signals_when_broken() => Err(break_pipe(c, Handlers::Refuse)),
        written => Ok(written.inspect(|_| announce(c, &*channel))?),
    }
}

/// Steps aside until a transfer that gave `EAGAIN` is worth trying again, or has failed for good.
fn wait_until_ready(
    c: &mut Call<'_>,
    stream: StreamId,
    number: i32,
    direction: Direction,
    resume: &Resume,
) -> Result<Failure, Errno> {
    let file = c.state.get::<Descriptors>().share(number)?;
    let (wait, channel) = (Wait::for_transfer(c, number, &file.borrow(), direction), file.borrow().channel());
    let Some(channel) = channel.filter(|_| wait.deadline != Wait::NEVER_WAITS) else { return Err(Errno::AGAIN) };
    let wanted = event::ERROR | event::HUNG_UP | if direction == Direction::In { event::IN } else { event::OUT };
    let (reason, deadline) = (format!("{} descriptor {number}", wait.what), wait.deadline);
    Ok(resume.after(c, |c, rest| Waiting { stream, channel, wanted, reason, deadline, rest }.wait(c)))
}

/// A stream that waits for one of the `wanted` events.
#[derive(Clone)]
struct Waiting {
    stream: StreamId,
    channel: Rc<dyn Channel>,
    wanted: u32,
    reason: String,
    deadline: Option<u64>,
    rest: Rest,
}

impl Waiting {
    fn wait(self, c: &mut Call<'_>) -> LibraryResult {
        wait_interruptibly(c, DESCRIPTORS, self.reason.clone(), self.deadline, move |c, interruption| {
            stream_state(c, self.stream).failure = match (interruption, self.deadline) {
                _ if self.channel.events() & self.wanted != 0 => None,
                (Some(Interruption::Fail), _) | (Some(_), Some(_)) => Some(Errno::INTR),
                (_, Some(deadline)) if deadline <= c.guest.now() => Some(Errno::AGAIN),
                _ => return self.wait(c),
            };
            (self.rest)(c)
        })
    }
}

/// Fails if the transfer that is being tried again failed while it had stepped aside.
fn take_failure(c: &mut Call<'_>, stream: StreamId) -> Result<(), Errno> {
    stream_state(c, stream).failure.take().map_or(Ok(()), Err)
}

fn change_region<T>(
    c: &mut Call<'_>,
    stream: StreamId,
    mut region: Region,
    change: impl FnOnce(&mut Call<'_>, &mut Region) -> Result<T, Failure>,
) -> Result<T, Failure> {
    let result = change(c, &mut region);
    stream_state(c, stream).backing = Backing::Memory(region);
    result
}
