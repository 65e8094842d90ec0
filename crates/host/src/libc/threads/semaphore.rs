//! Semaphores, with and without a name. A semaphore's one field is its value.

use llvet_machine::Pointer;

use super::object::{Patience, SyncObject, Timing};
use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux, on_linux64, sig};
use crate::linux::cancellation::wait_cancellably;
use crate::linux::clock::Clock;
use crate::linux::fs::Identity;
use crate::linux::fs::descriptor::{OpenFlags, descriptor_metadata};
use crate::linux::fs::io::{close_descriptor, write_descriptor};
use crate::linux::fs::opening::open_path;
use crate::linux::fs::paths::path_exists;
use crate::linux::mapping::shared::{map_first_page, shared_name, unlink_shared, unmap_page};
use crate::linux::wait::{Interruption, Waited, allow_interruption, take_interruption};

const NOUN: &str = "semaphore";
/// A named semaphore is a file, whose name begins with this.
const PREFIX: &str = "sem.";

/// The named semaphores that the process has open.
#[derive(Clone, Default)]
struct Named(Vec<Opened>);

#[derive(Clone, Copy)]
struct Opened {
    file: Identity,
    semaphore: Pointer,
    times: u64,
}

pub(crate) const FUNCTIONS: Table = &[
    on_linux("sem_init", sig!(fn(Ptr, Int, Int) -> Int), |c| {
        let value = u32::try_from(c.int(2)?).map_err(|_| Errno::INVAL)?;
        SyncObject::initialise(c, &[value])
    }),
    on_linux("sem_wait", sig!(fn(Ptr) -> Int), |c| begin_take(c, Timing::Forever)).calling_back(),
    on_linux("sem_trywait", sig!(fn(Ptr) -> Int), |c| begin_take(c, Timing::Try)).calling_back(),
    on_linux("sem_timedwait", sig!(fn(Ptr, Ptr) -> Int), |c| begin_take(c, Timing::Timed)).calling_back(),
    on_linux("sem_clockwait", sig!(fn(Ptr, Int, Ptr) -> Int), |c| begin_take(c, Timing::OnClock)).calling_back(),
    on_linux("sem_post", sig!(fn(Ptr) -> Int), |c| {
        let semaphore = SyncObject::argument(c, 0, NOUN)?;
        let value = (semaphore.get(c, 0)? as i32).checked_add(1).ok_or(Errno::OVERFLOW)?;
        semaphore.set(c, 0, value as u32)?;
        c.guest.release(semaphore.clock(0));
        semaphore.wake(c, 1);
        c.give(0)
    }),
    on_linux("sem_getvalue", sig!(fn(Ptr, Ptr) -> Int), |c| {
        let (value, result) = (SyncObject::argument(c, 0, NOUN)?.get(c, 0)?, c.pointer(1)?);
        c.store_int(result, value as i32)?;
        c.give(0)
    }),
    on_linux("sem_destroy", sig!(fn(Ptr) -> Int), |c| SyncObject::argument(c, 0, NOUN)?.destroy(c)),
    on_linux64("sem_open", sig!(fn(Ptr, Int, ...) -> Ptr), open),
    on_linux64("sem_close", sig!(fn(Ptr) -> Int), |c| {
        let (semaphore, named) = (c.pointer(0)?, &mut c.state.get_mut::<Named>().0);
        let index = named.iter().position(|it| it.semaphore.address == semaphore.address).ok_or(Errno::INVAL)?;
        named[index].times -= 1;
        if named[index].times == 0 {
            named.swap_remove(index);
            unmap_page(c, semaphore)?;
        }
        c.give(0)
    }),
    on_linux64("sem_unlink", sig!(fn(Ptr) -> Int), |c| unlink_shared(c, PREFIX)),
];

fn begin_take(c: &mut Call<'_>, timing: Timing) -> LibraryResult {
    let (semaphore, patience) = (SyncObject::argument(c, 0, NOUN)?, timing.patience(c, 1, Clock::Real)?);
    take(c, semaphore, patience, None)
}

/// Unlike a lock, a semaphore is a cancellation point, and a signal's handler can end the wait.
fn take(c: &mut Call<'_>, semaphore: SyncObject, patience: Patience, after: Option<Interruption>) -> LibraryResult {
    if let Some(value) = semaphore.get(c, 0)?.checked_sub(1) {
        c.guest.acquire(semaphore.clock(0));
        semaphore.set(c, 0, value)?;
        return c.give(0);
    }
    match (patience, after) {
        (Patience::None, _) => return Err(Errno::AGAIN.into()),
        (Patience::Until(_), Some(_)) | (_, Some(Interruption::Fail)) => return Err(Errno::INTR.into()),
        _ => {}
    }
    let (queue, reason) = (semaphore.queue(c), semaphore.reason(""));
    let reply = wait_cancellably(c, queue, reason, patience.deadline(), move |c, waited| match waited {
        Waited::Woken => {
            let interruption = take_interruption(c);
            take(c, semaphore, patience, interruption)
        }
        Waited::TimedOut => Err(Errno::TIMEDOUT.into()),
    });
    allow_interruption(c);
    reply
}

fn open(c: &mut Call<'_>) -> LibraryResult {
    const SIZE: usize = 32;
    let (name, asked) = (shared_name(c, PREFIX)?, c.int(1)? & (OpenFlags::CREATE | OpenFlags::EXCLUSIVE));
    let is_new = asked & OpenFlags::CREATE != 0 && !path_exists(c, &name.text);
    let (permissions, value) = if is_new { (c.int(2)?, c.int(3)?) } else { (0, 0) };
    if value < 0 {
        return Err(Errno::INVAL.into());
    }
    let number = open_path(c, &name, OpenFlags(asked | OpenFlags::READ_WRITE), permissions as u32)?;
    let mut contents = [0; SIZE];
    contents[..4].copy_from_slice(&value.to_le_bytes());
    let filled = if is_new { write_descriptor(c, number, &contents) } else { Ok(()) };
    let semaphore = filled.and_then(|()| map_once(c, number));
    close_descriptor(c, number)?;
    c.give(semaphore?)
}

/// A process has each semaphore at one address, however often it opens it.
fn map_once(c: &mut Call<'_>, number: i32) -> Result<Pointer, Failure> {
    let file = descriptor_metadata(c, number)?.identity();
    if let Some(opened) = c.state.get_mut::<Named>().0.iter_mut().find(|opened| opened.file == file) {
        opened.times += 1;
        return Ok(opened.semaphore);
    }
    let semaphore = map_first_page(c, number)?;
    c.state.get_mut::<Named>().0.push(Opened { file, semaphore, times: 1 });
    Ok(semaphore)
}
