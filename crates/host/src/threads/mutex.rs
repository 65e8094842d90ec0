//! Mutexes, spin locks and read-write locks.

use llvet_semantics::Stop;

use super::object::{Object, Patience, attribute, held_by, holder_number, patiently};
use crate::call::{Call, Outcome};
use crate::errno::Errno;
use crate::table::Table;
use crate::time::Clock;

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
    ("pthread_mutex_init", |c| {
        let kind = attribute(c, 1)?;
        Object::initialise(c, &[0, 0, 0, kind, kind])
    }),
    ("mtx_init", |c| {
        let kind = c.int(1)? as u32 & RECURSIVE;
        Object::initialise(c, &[0, 0, 0, kind, kind])
    }),
    (
        "pthread_mutex_lock pthread_mutex_trylock pthread_mutex_timedlock pthread_mutex_clocklock \
         mtx_lock mtx_trylock mtx_timedlock",
        |c| {
            let mutex = Mutex::argument(c, 0)?;
            patiently(c, 1, Clock::REAL, |c, patience| mutex.lock(c, patience, |c| c.give(0)))
        },
    ),
    ("pthread_mutex_unlock mtx_unlock", |c| {
        let is_done = Mutex::argument(c, 0)?.unlock(c)?;
        if is_done { c.give(0) } else { c.give_status(Errno::PERM) }
    }),
    ("pthread_mutex_destroy mtx_destroy", |c| destroy(c, "mutex")),
    ("pthread_mutexattr_init pthread_condattr_init pthread_rwlockattr_init pthread_barrierattr_init", |c| {
        Object::initialise(c, &[0])
    }),
    ("pthread_mutexattr_settype pthread_condattr_setclock", |c| {
        let value = c.int(1)? as u32;
        Object::initialise(c, &[value])
    }),
    ("pthread_mutexattr_gettype pthread_condattr_getclock", |c| {
        let (value, result) = (attribute(c, 0)?, c.pointer(1)?);
        c.store_int(result, value as i32)?;
        c.give(0)
    }),
    (
        "pthread_mutexattr_destroy pthread_condattr_destroy pthread_rwlockattr_destroy pthread_barrierattr_destroy \
         pthread_mutexattr_setpshared pthread_condattr_setpshared pthread_rwlockattr_setpshared \
         pthread_mutexattr_setprotocol pthread_rwlockattr_setkind_np",
        |c| c.give(0),
    ),
    ("pthread_spin_init", |c| Object::initialise(c, &[0])),
    ("pthread_spin_lock pthread_spin_trylock", |c| {
        let lock = Mutex { object: Object::argument(c, 0, "spin lock")?, kind: 0 };
        patiently(c, 1, Clock::REAL, |c, patience| lock.lock(c, patience, |c| c.give(0)))
    }),
    ("pthread_spin_unlock", |c| {
        Mutex { object: Object::argument(c, 0, "spin lock")?, kind: 0 }.unlock(c)?;
        c.give(0)
    }),
    ("pthread_spin_destroy", |c| destroy(c, "spin lock")),
    ("pthread_rwlock_init", |c| Object::initialise(c, &[0, 0])),
    ("pthread_rwlock_rdlock pthread_rwlock_tryrdlock pthread_rwlock_timedrdlock pthread_rwlock_clockrdlock", |c| {
        let lock = Object::argument(c, 0, "read-write lock")?;
        patiently(c, 1, Clock::REAL, |c, patience| lock_shared(c, lock, patience, Access::Read))
    }),
    ("pthread_rwlock_wrlock pthread_rwlock_trywrlock pthread_rwlock_timedwrlock pthread_rwlock_clockwrlock", |c| {
        let lock = Object::argument(c, 0, "read-write lock")?;
        patiently(c, 1, Clock::REAL, |c, patience| lock_shared(c, lock, patience, Access::Write))
    }),
    ("pthread_rwlock_unlock", unlock_shared),
    ("pthread_rwlock_destroy", |c| destroy(c, "read-write lock")),
];

fn destroy(c: &mut Call<'_>, noun: &'static str) -> Outcome {
    let lock = Object::argument(c, 0, noun)?;
    let is_held = lock.get(c, HOLDER)? != 0;
    lock.destroy(c, is_held)
}

#[derive(Clone, Copy)]
pub(super) struct Mutex {
    object: Object,
    kind: u32,
}

impl Mutex {
    pub(super) fn argument(c: &mut Call<'_>, index: usize) -> Result<Self, Stop> {
        let object = Object::argument(c, index, "mutex")?;
        // This is where glibc's static initialisers put the kind.
        let kind = object.get(c, if c.word_size() == 8 { 4 } else { 3 })?;
        Ok(Self { object, kind })
    }

    /// Goes on with `rest` once the mutex is held.
    pub(super) fn lock(
        self,
        c: &mut Call<'_>,
        patience: Patience,
        rest: impl FnOnce(&mut Call<'_>) -> Outcome + 'static,
    ) -> Outcome {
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
                return c.give_status(Errno::DEADLK);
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

fn not_held(c: &mut Call<'_>, lock: Object) -> Stop {
    c.misuse(format_args!("needs {}, which this thread does not hold", lock.reason("")))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Access {
    Read,
    Write,
}

fn lock_shared(c: &mut Call<'_>, lock: Object, patience: Patience, access: Access) -> Outcome {
    let (writer, readers, me) = (lock.get(c, HOLDER)?, lock.get(c, COUNT)?, holder_number(c));
    if writer == me && !matches!(patience, Patience::None) {
        return c.give_status(Errno::DEADLK);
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

fn unlock_shared(c: &mut Call<'_>) -> Outcome {
    let lock = Object::argument(c, 0, "read-write lock")?;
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
