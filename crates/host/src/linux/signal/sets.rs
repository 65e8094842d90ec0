//! Sets of signals, and the set that each thread blocks.

use llvet_machine::{Kind, ThreadId};
use llvet_semantics::Stop;

use super::deliver::deliver_pending;
use super::send::rouse;
use super::state::Signals;
use super::{FIRST_QUEUED, KILL, STOP, bit, public_bit};
use crate::call::{Call, Errno, LibraryResult, Table, on_linux64, sig};

const SET_SIZE: u64 = 128;
/// The two signals that the C library keeps for itself.
const RESERVED: u64 = 0b11 << (FIRST_QUEUED - 1);
const UNBLOCKABLE: u64 = 1 << (KILL - 1) | 1 << (STOP - 1);

pub(super) const FUNCTIONS: Table = &[
    on_linux64("sigemptyset", sig!(fn(Ptr) -> Int), |c| give_set(c, 0)),
    on_linux64("sigfillset", sig!(fn(Ptr) -> Int), |c| give_set(c, !RESERVED)),
    on_linux64("sigaddset", sig!(fn(Ptr, Int) -> Int), |c| change_set(c, |set, bit| set | bit)),
    on_linux64("sigdelset", sig!(fn(Ptr, Int) -> Int), |c| change_set(c, |set, bit| set & !bit)),
    on_linux64("sigorset", sig!(fn(Ptr, Ptr, Ptr) -> Int), |c| {
        let either = load_set(c, 1)? | load_set(c, 2)?;
        give_set(c, either)
    }),
    on_linux64("sigandset", sig!(fn(Ptr, Ptr, Ptr) -> Int), |c| {
        let both = load_set(c, 1)? & load_set(c, 2)?;
        give_set(c, both)
    }),
    on_linux64("sigismember", sig!(fn(Ptr, Int) -> Int), |c| {
        let is_member = load_set(c, 0)? & bit(c.int(1)?)? != 0;
        c.give(is_member)
    }),
    on_linux64("sigisemptyset", sig!(fn(Ptr) -> Int), |c| {
        let is_empty = load_set(c, 0)? == 0;
        c.give(is_empty)
    }),
    on_linux64("sigpending", sig!(fn(Ptr) -> Int), |c| {
        give_set(c, c.state.get::<Signals>().pending_for(c.guest.thread()) & mask(c))
    }),
    on_linux64("sigprocmask", sig!(fn(Int, Ptr, Ptr) -> Int), change_mask).calling_back(),
    on_linux64("pthread_sigmask", sig!(fn(Int, Ptr, Ptr) -> ErrorNumber), change_mask).calling_back(),
    on_linux64("sighold", sig!(fn(Int) -> Int), |c| {
        let held = mask(c) | public_bit(c.int(0)?)?;
        set_mask(c, held);
        c.give(0)
    }),
    on_linux64("sigrelse", sig!(fn(Int) -> Int), |c| {
        let held = mask(c) & !public_bit(c.int(0)?)?;
        set_mask(c, held);
        c.give(0)
    }),
];

fn give_set(c: &mut Call<'_>, signals: u64) -> LibraryResult {
    store_set(c, 0, signals)?;
    c.give(0)
}

fn change_set(c: &mut Call<'_>, change: fn(u64, u64) -> u64) -> LibraryResult {
    let (set, bit) = (load_set(c, 0)?, public_bit(c.int(1)?)?);
    give_set(c, change(set, bit))
}

fn change_mask(c: &mut Call<'_>) -> LibraryResult {
    let old = mask(c);
    if !c.pointer(1)?.is_null() {
        let set = load_set(c, 1)? & !RESERVED;
        let new = *[old | set, old & !set, set].get(c.int(0)? as usize).ok_or(Errno::INVAL)?;
        set_mask(c, new);
    }
    if !c.pointer(2)?.is_null() {
        store_set(c, 2, old)?;
    }
    deliver_pending(c, |c| c.give(0))
}

/// The signals that the running thread blocks.
pub(crate) fn mask(c: &Call<'_>) -> u64 {
    c.state.get::<Signals>().mask_of(c.guest.thread())
}

/// Sets them. What is pending and can now be taken interrupts a thread, once the running function returns or waits.
pub(crate) fn set_mask(c: &mut Call<'_>, mask: u64) {
    c.state.get_mut::<Signals>().threads.entry(c.guest.thread()).or_default().mask = mask & !UNBLOCKABLE;
    rouse(c);
}

/// Has a new thread block what the running one does.
pub(crate) fn inherit_mask(c: &mut Call<'_>, thread: ThreadId) {
    let mask = mask(c);
    c.state.get_mut::<Signals>().threads.entry(thread).or_default().mask = mask;
}

/// Notes that the running thread takes no more signals.
pub(crate) fn retire_thread(c: &mut Call<'_>) {
    c.state.get_mut::<Signals>().threads.entry(c.guest.thread()).or_default().mask = u64::MAX;
    rouse(c);
}

pub(super) fn load_set(c: &mut Call<'_>, index: usize) -> Result<u64, Stop> {
    let set = c.pointer(index)?;
    Ok(c.load_defined(set, Kind::Int(64))?.bits.low_u64())
}

fn store_set(c: &mut Call<'_>, index: usize, signals: u64) -> Result<(), Stop> {
    let set = c.pointer(index)?;
    c.write_record(set, SET_SIZE, &[(0, 8, signals as i64)])
}
