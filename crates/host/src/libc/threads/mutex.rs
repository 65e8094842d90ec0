//! Mutexes, spin locks and read-write locks.

use llvet_semantics::Stop;

use super::object::{Patience, SyncObject, Timing, attribute, held_by, holder_number};
use crate::call::{Call, Errno, LibraryResult, Table, on_linux, sig};
use crate::linux::clock::Clock;

// The fields of every lock here. A spin lock has only the first.
const HOLDER: u64 = 0;
/// A recursive mutex's extra locks, or a read-write lock's readers.
const COUNT: u64 = 1;

const RECURSIVE: u32 = 1;
const ERROR_CHECKING: u32 = 2;

// The clocks of a read-write lock. Readers are ordered with writers, but not with each other.
const WRITES: u64 = 0;
const READS: u64 = 1;

pub(crate) const FUNCTIONS: Table = &[
    on_linux("pthread_mutex_init", sig!(fn(Ptr, Ptr) -> ErrorNumber), |c| {
        let kind = attribute(c, 1)?;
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
    on_linux("pthread_mutex_destroy", sig!(fn(Ptr) -> ErrorNumber), |c| destroy(c, "mutex")),
    on_linux("mtx_destroy", sig!(fn(Ptr)), |c| destroy(c, "mutex")),
    on_linux(
        "pthread_mutexattr_init pthread_condattr_init pthread_rwlockattr_init pthread_barrierattr_init",
        sig!(fn(Ptr) -> ErrorNumber),
        |c| SyncObject::initialise(c, &[0]),
    ),
    on_linux("pthread_mutexattr_settype pthread_condattr_setclock", sig!(fn(Ptr, Int) -> ErrorNumber), |c| {
        let value = c.int(1)? as u32;
        SyncObject::initialise(c, &[value])
    }),
    on_linux("pthread_mutexattr_gettype pthread_condattr_getclock", sig!(fn(Ptr, Ptr) -> ErrorNumber), |c| {
        let (value, result) = (attribute(c, 0)?, c.pointer(1)?);
        c.store_int(result, value as i32)?;
        c.give(0)
    }),
    on_linux(
        "pthread_mutexattr_destroy pthread_condattr_destroy pthread_rwlockattr_destroy \
         pthread_barrierattr_destroy",
        sig!(fn(Ptr) -> ErrorNumber),
        |c| c.give(0),
    ),
    on_linux(
        "pthread_mutexattr_setpshared pthread_condattr_setpshared pthread_rwlockattr_setpshared \
         pthread_mutexattr_setprotocol pthread_rwlockattr_setkind_np",
        sig!(fn(Ptr, Int) -> ErrorNumber),
        |c| c.give(0),
    ),
    on_linux("pthread_spin_init", sig!(fn(Ptr, Int) -> ErrorNumber), |c| SyncObject::initialise(c, &[0])),
    on_linux("pthread_spin_lock", sig!(fn(Ptr) -> ErrorNumber), |c| lock_spin_lock(c, Timing::Forever)),
    on_linux("pthread_spin_trylock", sig!(fn(Ptr) -> ErrorNumber), |c| lock_spin_lock(c, Timing::Try)),
    on_linux("pthread_spin_unlock", sig!(fn(Ptr) -> ErrorNumber), |c| {
        Mutex { object: SyncObject::argument(c, 0, "spin lock")?, kind: 0 }.unlock(c)?;
        c.give(0)
    }),
    on_linux("pthread_spin_destroy", sig!(fn(Ptr) -> ErrorNumber), |c| destroy(c, "spin lock")),
    on_linux("pthread_rwlock_init", sig!(fn(Ptr, Ptr) -> ErrorNumber), |c| SyncObject::initialise(c, &[0, 0])),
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
    on_linux("pthread_rwlock_destroy", sig!(fn(Ptr) -> ErrorNumber), |c| destroy(c, "read-write lock")),
];

fn unlock_mutex(c: &mut Call<'_>) -> LibraryResult {
    let is_done = Mutex::argument(c, 0)?.unlock(c)?;
    if is_done { c.give(0) } else { Err(Errno::PERM.into()) }
}

fn lock_mutex(c: &mut Call<'_>, timing: Timing) -> LibraryResult {
    let (mutex, patience) = (Mutex::argument(c, 0)?, timing.patience(c, 1, Clock::REAL)?);
    mutex.lock(c, patience, |c| c.give(0))
}

fn lock_spin_lock(c: &mut Call<'_>, timing: Timing) -> LibraryResult {
    let (object, patience) = (SyncObject::argument(c, 0, "spin lock")?, timing.patience(c, 1, Clock::REAL)?);
    Mutex { object, kind: 0 }.lock(c, patience, |c| c.give(0))
}

fn destroy(c: &mut Call<'_>, noun: &'static str) -> LibraryResult {
    let lock = SyncObject::argument(c, 0, noun)?;
    let is_held = lock.get(c, HOLDER)? != 0;
    lock.destroy(c, is_held)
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

    /// Goes on with `rest` once the mutex is held.
    pub(super) fn lock(
        self,
        c: &mut Call<'_>,
        patience: Patience,
        rest: impl FnOnce(&mut Call<'_>) -> LibraryResult + Clone + 'static,
    ) -> LibraryResult {
        let (object, me) = (self.object, holder_number(c));
        match object.get(c, HOLDER)? {
            0 => {
                c.guest.acquire(object.clock(0));
                object.set(c, HOLDER, me)?;
            }
            holder if holder == me && self.kind == RECURSIVE => {
                let count = object.get(c, COUNT)?;
                object.set(c, COUNT, count.wrapping_add(1))?;
            }
            holder if holder == me && self.kind == ERROR_CHECKING && !matches!(patience, Patience::None) => {
                return Err(Errno::DEADLK.into());
            }
            holder => return object.retry(c, patience, &held_by(holder), move |c| self.lock(c, patience, rest)),
        }
        rest(c)
    }

    /// Gives `false` if this thread does not hold a mutex of a kind that checks; for any other kind that is UB.
    pub(super) fn unlock(self, c: &mut Call<'_>) -> Result<bool, Stop> {
        let object = self.object;
        if object.get(c, HOLDER)? != holder_number(c) {
            let is_checked = matches!(self.kind, RECURSIVE | ERROR_CHECKING);
            return if is_checked { Ok(false) } else { Err(not_held(c, object)) };
        }
        match if self.kind == RECURSIVE { object.get(c, COUNT)? } else { 0 } {
            0 => {
                object.set(c, HOLDER, 0)?;
                c.guest.release(object.clock(0));
                object.wake(c, 1);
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
    let (lock, patience) = (SyncObject::argument(c, 0, "read-write lock")?, timing.patience(c, 1, Clock::REAL)?);
    lock_shared(c, lock, patience, access)
}

fn lock_shared(c: &mut Call<'_>, lock: SyncObject, patience: Patience, access: Access) -> LibraryResult {
    let (writer, readers, me) = (lock.get(c, HOLDER)?, lock.get(c, COUNT)?, holder_number(c));
    if writer == me && !matches!(patience, Patience::None) {
        return Err(Errno::DEADLK.into());
    } else if writer != 0 || access == Access::Write && readers > 0 {
        let detail = if writer == 0 { ", which is held for reading".into() } else { held_by(writer) };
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
        (writer, _) if writer == holder_number(c) => (HOLDER, 0, WRITES),
        (0, readers @ 1..) => (COUNT, readers - 1, READS),
        _ => return Err(not_held(c, lock).into()),
    };
    lock.set(c, field, value)?;
    c.guest.release(lock.clock(clock));
    lock.wake(c, usize::MAX);
    c.give(0)
}
