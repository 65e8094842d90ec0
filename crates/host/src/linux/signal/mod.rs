//! Signals that the program's processes send to themselves and to each other. None comes from outside, and a fault is a
//! report, not a signal.

mod action;
mod deliver;
mod names;
mod receive;
mod send;
mod sets;
mod state;
mod timer;

use llvet_machine::SyncId;

pub(crate) use self::deliver::{Handlers, abort, break_pipe, interruption};
pub(crate) use self::names::description;
pub(crate) use self::send::{receive_mail, send_to_thread};
pub(crate) use self::sets::{inherit_mask, mask, retire_thread, set_mask};
pub(crate) use self::state::{Action, Signals};
pub(crate) use self::timer::restart_timers;
use crate::call::{Errno, Table};
pub(crate) use crate::linux::process::mail::{Cause, Sent, bit};

pub(crate) const TABLES: &[Table] = &[
    // One line a module.
    action::FUNCTIONS,
    deliver::FUNCTIONS,
    names::FUNCTIONS,
    receive::FUNCTIONS,
    send::FUNCTIONS,
    sets::FUNCTIONS,
    timer::FUNCTIONS,
];

pub(crate) const INTERRUPT: i32 = 2;
pub(crate) const QUIT: i32 = 3;
const ABORT: i32 = 6;
const KILL: i32 = 9;
const PIPE: i32 = 13;
const ALARM: i32 = 14;
pub(crate) const CHILD: i32 = 17;
const STOP: i32 = 19;
/// From this one on, a signal is pending as often as it was sent.
const FIRST_QUEUED: i32 = 32;
/// The two below this are the C library's own.
const FIRST_REAL_TIME: i32 = 34;

/// What `sigwait` waits on. No object has this address.
const LISTENERS: u64 = 2;
/// Orders the installing of a handler, the setting of a timer and the sending of a signal before its delivery.
const BEFORE_DELIVERY: SyncId = SyncId(LISTENERS);

/// The set of one signal, if the C library lets the program use it.
fn public_bit(signal: i32) -> Result<u64, Errno> {
    if (FIRST_QUEUED..FIRST_REAL_TIME).contains(&signal) { Err(Errno::INVAL) } else { bit(signal) }
}
