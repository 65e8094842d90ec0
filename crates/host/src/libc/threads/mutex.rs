//! Mutexes, spin locks and read-write locks.

use llvet_semantics::Stop;

use super::lock_attributes::{PREFERENCE, PROTOCOL, ROBUST, TYPE};
use super::object::{Patience, SyncObject, Timing, attribute};
use super::this_thread;
use crate::call::{Call, Errno, LibraryResult, Table, on_linux, sig};
use crate::linux::clock::Clock;
use crate::linux::mapping::shared::is_shared;
use crate::linux::wait::has_waiters;

// The fields of every lock here. A spin lock has only the first.
const HOLDER: u64 = 0;
/// A recursive mutex's extra locks, or a read-write lock's readers.
const COUNT: u64 = 1;

/// What has become of a robust mutex, or whom a read-write lock prefers.
const STATUS: u64 = 2;

// The states of a robust mutex.
const CONSISTENT: u32 = 0;
const OWNER_DIED: u32 = 1;
const UNRECOVERABLE: u32 = 2;

/// The one preference of a read-write lock that glibc acts on.
const PREFERS_WRITERS: u32 = 2;

const RECURSIVE: u32 = 1;
const ERROR_CHECKING: u32 = 2;

// The clocks of a read-write lock. Readers are ordered with writers, but not with each other.
const WRITES: u64 = 0;
const READS: u64 = 1;

pub(crate) const FUNCTIONS: Table = &[
    on_linux("pthread_mutex_init", sig!(fn(Ptr, Ptr) -> ErrorNumber), |c| {
        const PRIORITY_CEILING: u32 = 2;
        let (mutex, kind) = (c.pointer(0)?, attribute(c, 1)?);
        if PROTOCOL.of(kind) == PRIORITY_CEILING || ROBUST.of(kind) != 0 && is_shared(c, mutex.address) {
            return Err(c.unsupported(format_args!("with a priority ceiling, or robust in shared memory")).into());
        }
        SyncObject::initialise(c, &[0, 0, 0, kind, kind])
    }),
    on_linux("mtx_init", sig!(fn(Ptr, Int) -> ThreadCode), |c| {
        let kind = c.int(1)? as u32 & RECURSIVE;
        SyncObject::initialise(c, &[0, 0, 0, kind, kind])
    }),
    on_linux("pthread_mutex_lock", sig!(fn(Ptr) -> ErrorNumber), |c| lock_mutex(c, Timing::Forever)),
    on_linux("mtx_lock", sig!(fn(Ptr) -> ThreadCode), |c| lock_mutex(c, Timing::Forever)),
    on_linux("pthread_mutex_trylock", sig!(fn(Ptr) -> ErrorNumber), |c| lock_mutex(c, Timing::Try)),
    on_linux("mtx_trylock", sig!(fn(Ptr) -> ThreadCode), |c| lock_mutex(c, Timing::Try)),
    on_linux("pthread_mutex_timedlock", sig!(fn(Ptr, Ptr) -> ErrorNumber), |c| lock_mutex(c, Timing::Timed)),
    on_linux("mtx_timedlock", sig!(fn(Ptr, Ptr) -> ThreadCode), |c| lock_mutex(c, Timing::Timed)),
    on_linux("pthread_mutex_clocklock", sig!(fn(Ptr, Int, Ptr) -> ErrorNumber), |c| lock_mutex(c, Timing::OnClock)),
    on_linux("pthread_mutex_unlock", sig!(fn(Ptr) -> ErrorNumber), unlock_mutex),
    on_linux("mtx_unlock", sig!(fn(Ptr) -> ThreadCode), unlock_mutex),
    on_linux("pthread_mutex_destroy", sig!(fn(Ptr) -> ErrorNumber), |c| {
        // POSIX leaves this undefined too, but glibc answers, and programs rely on that.
        let mutex = SyncObject::argument(c, 0, "mutex")?;
        if mutex.get(c, HOLDER)? != 0 || has_waiters(c, mutex.pointer.address) {
            Err(Errno::BUSY.into())
        } else {
            mutex.destroy(c)
        }
    }),
    on_linux("pthread_mutex_consistent", sig!(fn(Ptr) -> ErrorNumber), |c| {
        let mutex = Mutex::argument(c, 0)?;
        if mutex.status(c)? != OWNER_DIED || mutex.object.get(c, HOLDER)? == 0 {
            return Err(Errno::INVAL.into());
        }
        mutex.object.set(c, STATUS, CONSISTENT)?;
        c.give(0)
    }),
    on_linux("mtx_destroy", sig!(fn(Ptr)), |c| destroy(c, "mutex", &[HOLDER])),
    on_linux("pthread_spin_init", sig!(fn(Ptr, Int) -> ErrorNumber), |c| SyncObject::initialise(c, &[0])),
    on_linux("pthread_spin_lock", sig!(fn(Ptr) -> ErrorNumber), |c| lock_spin_lock(c, Timing::Forever)),
    on_linux("pthread_spin_trylock", sig!(fn(Ptr) -> ErrorNumber), |c| lock_spin_lock(c, Timing::Try)),
    on_linux("pthread_spin_unlock", sig!(fn(Ptr) -> ErrorNumber), |c| {
        Mutex { object: SyncObject::argument(c, 0, "spin lock")?, kind: 0 }.unlock(c)?;
        c.give(0)
    }),
    on_linux("pthread_spin_destroy", sig!(fn(Ptr) -> ErrorNumber), |c| destroy(c, "spin lock", &[HOLDER])),
    on_linux("pthread_rwlock_init", sig!(fn(Ptr, Ptr) -> ErrorNumber), |c| {
        let preference = PREFERENCE.of(attribute(c, 1)?);
        SyncObject::initialise(c, &[0, 0, preference])
    }),
    on_linux("pthread_rwlock_rdlock", sig!(fn(Ptr) -> ErrorNumber), |c| {
        begin_lock_shared(c, Timing::Forever, Access::Read)
    }),
    on_linux("pthread_rwlock_tryrdlock", sig!(fn(Ptr) -> ErrorNumber), |c| {
        begin_lock_shared(c, Timing::Try, Access::Read)
    }),
    on_linux("pthread_rwlock_timedrdlock", sig!(fn(Ptr, Ptr) -> ErrorNumber), |c| {
        begin_lock_shared(c, Timing::Timed, Access::Read)
    }),
    on_linux("pthread_rwlock_clockrdlock", sig!(fn(Ptr, Int, Ptr) -> ErrorNumber), |c| {
        begin_lock_shared(c, Timing::OnClock, Access::Read)
    }),
    on_linux("pthread_rwlock_wrlock", sig!(fn(Ptr) -> ErrorNumber), |c| {
        begin_lock_shared(c, Timing::Forever, Access::Write)
    }),
    on_linux("pthread_rwlock_trywrlock", sig!(fn(Ptr) -> ErrorNumber), |c| {
        begin_lock_shared(c, Timing::Try, Access::Write)
    }),
    on_linux("pthread_rwlock_timedwrlock", sig!(fn(Ptr, Ptr) -> ErrorNumber), |c| {
        begin_lock_shared(c, Timing::Timed, Access::Write)
    }),
    on_linux("pthread_rwlock_clockwrlock", sig!(fn(Ptr, Int, Ptr) -> ErrorNumber), |c| {
        begin_lock_shared(c, Timing::OnClock, Access::Write)
    }),
    on_linux("pthread_rwlock_unlock", sig!(fn(Ptr) -> ErrorNumber), unlock_shared),
    on_linux("pthread_rwlock_destroy", sig!(fn(Ptr) -> ErrorNumber), |c| {
        destroy(c, "read-write lock", &[HOLDER, COUNT])
    }),
];

fn unlock_mutex(c: &mut Call<'_>) -> LibraryResult {
    let is_done = Mutex::argument(c, 0)?.unlock(c)?;
    if is_done { c.give(0) } else { Err(Errno::PERM.into()) }
}

fn lock_mutex(c: &mut Call<'_>, timing: Timing) -> LibraryResult {
    let (mutex, patience) = (Mutex::argument(c, 0)?, timing.patience(c, 1, Clock::Real)?);
    mutex.lock(c, patience, |c| c.give(0))
}

fn lock_spin_lock(c: &mut Call<'_>, timing: Timing) -> LibraryResult {
    let (object, patience) = (SyncObject::argument(c, 0, "spin lock")?, timing.patience(c, 1, Clock::Real)?);
    Mutex { object, kind: 0 }.lock(c, patience, |c| c.give(0))
}

/// Destroys a lock, which is held unless each of `fields` is zero.
fn destroy(c: &mut Call<'_>, noun: &'static str, fields: &[u64]) -> LibraryResult {
    let lock = SyncObject::argument(c, 0, noun)?;
    for &field in fields {
        if lock.get(c, field)? != 0 {
            return Err(c.misuse(format_args!("destroys {}", lock.reason(", which is held"))).into());
        }
    }
    lock.destroy(c)
}

/// Lets go of the robust mutexes that the running thread holds as it ends.
pub(super) fn abandon_robust(c: &mut Call<'_>) -> Result<(), Stop> {
    for Mutex { object, .. } in std::mem::take(&mut this_thread(c).robust) {
        [(HOLDER, 0), (COUNT, 0), (STATUS, OWNER_DIED)]
            .into_iter()
            .try_for_each(|(field, it)| object.set(c, field, it))?;
        c.guest.release(object.clock(0));
        object.wake(c, 1);
    }
    Ok(())
}

#[derive(Clone, Copy)]
pub(super) struct Mutex {
    object: SyncObject,
    kind: u32,
}

impl Mutex {
    pub(super) fn argument(c: &mut Call<'_>, index: usize) -> Result<Self, Stop> {
        let object = SyncObject::argument(c, index, "mutex")?;
        // This is where glibc's static initialisers put the kind.
        let kind = object.get(c, if c.word_size() == 8 { 4 } else { 3 })?;
        Ok(Self { object, kind })
    }

    fn is_robust(self) -> bool {
        ROBUST.of(self.kind) != 0
    }

    fn status(self, c: &mut Call<'_>) -> Result<u32, Stop> {
        if self.is_robust() { self.object.get(c, STATUS) } else { Ok(CONSISTENT) }
    }

    /// Goes on with `rest` once the mutex is held.
    pub(super) fn lock(
        self,
        c: &mut Call<'_>,
        patience: Patience,
        rest: impl FnOnce(&mut Call<'_>) -> LibraryResult + Clone + 'static,
    ) -> LibraryResult {
        let (object, me) = (self.object, self.object.holder_number(c));
        let (status, kind) = (self.status(c)?, TYPE.of(self.kind));
        match object.get(c, HOLDER)? {
            _ if status == UNRECOVERABLE => return Err(Errno::NOTRECOVERABLE.into()),
            0 => {
                c.guest.acquire(object.clock(0));
                object.set(c, HOLDER, me)?;
                if self.is_robust() {
                    this_thread(c).robust.push(self);
                }
                if status == OWNER_DIED {
                    return Err(Errno::OWNERDEAD.into());
                }
            }
            holder if holder == me && kind == RECURSIVE => {
                let count = object.get(c, COUNT)?;
                object.set(c, COUNT, count.wrapping_add(1))?;
            }
            holder if holder == me && kind == ERROR_CHECKING && !matches!(patience, Patience::None) => {
                return Err(Errno::DEADLK.into());
            }
            holder => {
                return object.retry(c, patience, &object.held_by(c, holder), move |c| self.lock(c, patience, rest));
            }
        }
        rest(c)
    }

    /// Gives `false` if this thread does not hold a mutex of a kind that checks; for any other kind that is UB.
    pub(super) fn unlock(self, c: &mut Call<'_>) -> Result<bool, Stop> {
        let (object, kind) = (self.object, TYPE.of(self.kind));
        if object.get(c, HOLDER)? != object.holder_number(c) {
            let is_checked = matches!(kind, RECURSIVE | ERROR_CHECKING) || self.is_robust();
            return if is_checked { Ok(false) } else { Err(not_held(c, object)) };
        }
        match if kind == RECURSIVE { object.get(c, COUNT)? } else { 0 } {
            0 => {
                let is_lost = self.status(c)? == OWNER_DIED;
                if is_lost {
                    object.set(c, STATUS, UNRECOVERABLE)?;
                }
                if self.is_robust() {
                    this_thread(c).robust.retain(|held| held.object.pointer.address != object.pointer.address);
                }
                object.set(c, HOLDER, 0)?;
                c.guest.release(object.clock(0));
                object.wake(c, if is_lost { usize::MAX } else { 1 });
            }
            count => object.set(c, COUNT, count - 1)?,
        }
        Ok(true)
    }
}

fn not_held(c: &mut Call<'_>, lock: SyncObject) -> Stop {
    c.misuse(format_args!("needs {}, which this thread does not hold", lock.reason("")))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Access {
    Read,
    Write,
}

fn begin_lock_shared(c: &mut Call<'_>, timing: Timing, access: Access) -> LibraryResult {
    let (lock, patience) = (SyncObject::argument(c, 0, "read-write lock")?, timing.patience(c, 1, Clock::Real)?);
    lock_shared(c, lock, patience, access)
}

fn lock_shared(c: &mut Call<'_>, lock: SyncObject, patience: Patience, access: Access) -> LibraryResult {
    let (writer, readers, me) = (lock.get(c, HOLDER)?, lock.get(c, COUNT)?, lock.holder_number(c));
    // While it is held for reading, the first to wait is a writer.
    let gives_way = readers > 0 && lock.get(c, STATUS)? == PREFERS_WRITERS && has_waiters(c, lock.pointer.address);
    if writer == me && !matches!(patience, Patience::None) {
        return Err(Errno::DEADLK.into());
    } else if writer != 0 || gives_way || access == Access::Write && readers > 0 {
        let detail = if writer == 0 { ", which is held for reading".into() } else { lock.held_by(c, writer) };
        return lock.retry(c, patience, &detail, move |c| lock_shared(c, lock, patience, access));
    }
    c.guest.acquire(lock.clock(WRITES));
    if access == Access::Write {
        c.guest.acquire(lock.clock(READS));
        lock.set(c, HOLDER, me)?;
    } else {
        lock.set(c, COUNT, readers.wrapping_add(1))?;
    }
    c.give(0)
}

fn unlock_shared(c: &mut Call<'_>) -> LibraryResult {
    let lock = SyncObject::argument(c, 0, "read-write lock")?;
    let (field, value, clock) = match (lock.get(c, HOLDER)?, lock.get(c, COUNT)?) {
        (writer, _) if writer == lock.holder_number(c) => (HOLDER, 0, WRITES),
        (0, readers @ 1..) => (COUNT, readers - 1, READS),
        _ => return Err(not_held(c, lock).into()),
    };
    lock.set(c, field, value)?;
    c.guest.release(lock.clock(clock));
    lock.wake(c, usize::MAX);
    c.give(0)
}
