//! The attributes of mutexes, condition variables, read-write locks and barriers. Each is one `int` of bit fields.

use crate::call::{Call, Errno, LibraryResult, Table, on_linux, sig};

use super::object::{SyncObject, attribute};

/// Some of the bits of an attribute.
#[derive(Clone, Copy)]
pub(super) struct Field {
    shift: u32,
    largest: u32,
}

/// A mutex's type, where glibc's static initialisers have it too.
pub(super) const TYPE: Field = Field { shift: 0, largest: 3 };
/// A condition variable's clock.
pub(super) const CLOCK: Field = Field { shift: 0, largest: 1 };
/// Whom a read-write lock prefers.
pub(super) const PREFERENCE: Field = Field { shift: 0, largest: 2 };
pub(super) const ROBUST: Field = Field { shift: 4, largest: 1 };
pub(super) const PROTOCOL: Field = Field { shift: 5, largest: 2 };
/// Nothing depends on it: an object works across processes whenever it lies in shared memory.
const SHARED: Field = Field { shift: 7, largest: 1 };

impl Field {
    fn mask(self) -> u32 {
        ((self.largest + 1).next_power_of_two() - 1) << self.shift
    }

    pub(super) fn of(self, attributes: u32) -> u32 {
        (attributes & self.mask()) >> self.shift
    }

    fn set(self, c: &mut Call<'_>) -> LibraryResult {
        let value = Some(c.int(1)? as u32).filter(|&value| value <= self.largest).ok_or(Errno::INVAL)?;
        let old = attribute(c, 0)?;
        SyncObject::initialise(c, &[old & !self.mask() | value << self.shift])
    }

    fn give(self, c: &mut Call<'_>) -> LibraryResult {
        let (value, result) = (self.of(attribute(c, 0)?), c.pointer(1)?);
        c.store_int(result, value as i32)?;
        c.give(0)
    }
}

pub(crate) const FUNCTIONS: Table = &[
    on_linux(
        "pthread_mutexattr_init pthread_condattr_init pthread_rwlockattr_init pthread_barrierattr_init",
        sig!(fn(Ptr) -> ErrorNumber),
        |c| SyncObject::initialise(c, &[0]),
    ),
    on_linux(
        "pthread_mutexattr_destroy pthread_condattr_destroy pthread_rwlockattr_destroy pthread_barrierattr_destroy",
        sig!(fn(Ptr) -> ErrorNumber),
        |c| c.give(0),
    ),
    on_linux(
        "pthread_mutexattr_setpshared pthread_condattr_setpshared pthread_rwlockattr_setpshared \
         pthread_barrierattr_setpshared",
        sig!(fn(Ptr, Int) -> ErrorNumber),
        |c| SHARED.set(c),
    ),
    on_linux(
        "pthread_mutexattr_getpshared pthread_condattr_getpshared pthread_rwlockattr_getpshared \
         pthread_barrierattr_getpshared",
        sig!(fn(Ptr, Ptr) -> ErrorNumber),
        |c| SHARED.give(c),
    ),
    on_linux("pthread_mutexattr_settype", sig!(fn(Ptr, Int) -> ErrorNumber), |c| TYPE.set(c)),
    on_linux("pthread_mutexattr_gettype", sig!(fn(Ptr, Ptr) -> ErrorNumber), |c| TYPE.give(c)),
    on_linux("pthread_mutexattr_setrobust", sig!(fn(Ptr, Int) -> ErrorNumber), |c| ROBUST.set(c)),
    on_linux("pthread_mutexattr_getrobust", sig!(fn(Ptr, Ptr) -> ErrorNumber), |c| ROBUST.give(c)),
    on_linux("pthread_mutexattr_setprotocol", sig!(fn(Ptr, Int) -> ErrorNumber), |c| PROTOCOL.set(c)),
    on_linux("pthread_mutexattr_getprotocol", sig!(fn(Ptr, Ptr) -> ErrorNumber), |c| PROTOCOL.give(c)),
    on_linux("pthread_condattr_setclock", sig!(fn(Ptr, Int) -> ErrorNumber), |c| CLOCK.set(c)),
    on_linux("pthread_condattr_getclock", sig!(fn(Ptr, Ptr) -> ErrorNumber), |c| CLOCK.give(c)),
    on_linux("pthread_rwlockattr_setkind_np", sig!(fn(Ptr, Int) -> ErrorNumber), |c| PREFERENCE.set(c)),
    on_linux("pthread_rwlockattr_getkind_np", sig!(fn(Ptr, Ptr) -> ErrorNumber), |c| PREFERENCE.give(c)),
];
