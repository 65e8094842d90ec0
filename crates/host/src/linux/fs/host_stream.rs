//! Pipes, sockets and devices of the host. Their other end is outside the run, so nothing in it announces a change.
//!
//! A wait that involves one therefore looks again after a short rest.

use std::fs::File;
use std::io;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::channel::event;
use crate::call::Call;
use crate::linux::reality::is_real;

const REST: Duration = Duration::from_millis(1);

/// Whether the latest attempt of a wait has looked at such a stream.
#[derive(Clone, Default)]
struct IsAwaited(bool);

pub(super) fn is_stream(file: &File) -> bool {
    file.metadata().is_ok_and(|metadata| !metadata.is_file())
}

/// What `poll` says of it now.
pub(super) fn events(file: &File) -> u32 {
    let mut entry = [PollFd::new(file, PollFlags::IN | PollFlags::OUT)];
    let answer = rustix::io::retry_on_intr(|| poll(&mut entry, Some(&Timespec::default())));
    let found = if answer.is_ok() { entry[0].revents() } else { PollFlags::ERR };
    event::those([
        (event::READABLE, found.contains(PollFlags::IN)),
        (event::WRITABLE, found.contains(PollFlags::OUT)),
        (event::HUNG_UP, found.contains(PollFlags::HUP)),
        (event::ERROR, found.intersects(PollFlags::ERR | PollFlags::NVAL)),
    ])
}

/// Adds to `bytes` what one read of at most `limit` gives, and gives the count. This serves any file of the host.
pub(super) fn read(file: &File, limit: usize, bytes: &mut Vec<u8>) -> io::Result<usize> {
    // Most reads give far less than they ask for, so the room is not cleared first.
    let mut room = Box::<[u8]>::new_uninit_slice(limit);
    let before = bytes.len();
    rustix::io::retry_on_intr(|| {
        rustix::io::read(file, &mut *room).map(|(filled, _)| bytes.extend_from_slice(filled))
    })?;
    Ok(bytes.len() - before)
}

/// Says that the attempt under way depends on such a stream.
pub(super) fn await_change(c: &mut Call<'_>) {
    c.state.set(IsAwaited(true));
}

/// Whether the attempt that has just ended did.
pub(super) fn take_awaited(c: &mut Call<'_>) -> bool {
    std::mem::take(&mut c.state.get_mut::<IsAwaited>().0)
}

/// Gives the time at which to look again.
pub(super) fn rest(c: &mut Call<'_>) -> u64 {
    // Elsewhere the program's waits take no time on the host.
    if !is_real(c) {
        std::thread::sleep(REST);
    }
    c.guest.now() + REST.as_nanos() as u64
}
