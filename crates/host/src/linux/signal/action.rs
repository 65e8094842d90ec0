//! Installing handlers.

use llvet_machine::Pointer;

use super::state::{Action, Signals};
use super::{BEFORE_DELIVERY, KILL, STOP, bit, public_bit};
use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux64, sig};

// The fields of `struct sigaction` after its handler.
const ACTION_MASK: u64 = 8;
const ACTION_FLAGS: u64 = 136;
const ACTION_SIZE: u64 = 152;

pub(super) const FUNCTIONS: Table = &[
    on_linux64("signal bsd_signal", sig!(fn(Int, Ptr) -> Ptr), |c| {
        let own = bit(c.int(0)?).unwrap_or(0);
        let restarts = c.state.get::<Signals>().interrupting & own == 0;
        signal(c, own, if restarts { Action::RESTART } else { 0 })
    }),
    on_linux64("sysv_signal __sysv_signal", sig!(fn(Int, Ptr) -> Ptr), |c| {
        signal(c, 0, Action::NO_DEFER | Action::RESET_HANDLER)
    }),
    on_linux64("sigaction __sigaction", sig!(fn(Int, Ptr, Ptr) -> Int), sigaction),
    on_linux64("siginterrupt", sig!(fn(Int, Int) -> Int), |c| {
        let (signal, interrupts) = (c.int(0)?, c.int(1)? != 0);
        let (own, signals) = (public_bit(signal)?, c.state.get_mut::<Signals>());
        let mut action = signals.action(signal);
        action.flags = if interrupts { action.flags & !Action::RESTART } else { action.flags | Action::RESTART };
        signals.install(signal, action)?;
        signals.interrupting = if interrupts { signals.interrupting | own } else { signals.interrupting & !own };
        c.give(0)
    }),
    on_linux64("sigignore", sig!(fn(Int) -> Int), |c| {
        let signal = c.int(0)?;
        c.state.get_mut::<Signals>().install(signal, Action::IGNORE)?;
        c.give(0)
    }),
    on_linux64("sigaltstack", sig!(fn(Ptr, Ptr) -> Int), sigaltstack),
];

fn signal(c: &mut Call<'_>, mask: u64, flags: u32) -> LibraryResult {
    let (signal, handler) = (c.int(0)?, c.pointer(1)?);
    c.guest.release(BEFORE_DELIVERY);
    match c.state.get_mut::<Signals>().install(signal, Action { handler, mask, flags }) {
        Ok(old) => c.give(old.handler),
        Err(errno) => c.set_errno(errno).map_err(Failure::from).and_then(|()| c.give(-1)),
    }
}

fn sigaction(c: &mut Call<'_>) -> LibraryResult {
    let (signal, new, old) = (c.int(0)?, c.pointer(1)?, c.pointer(2)?);
    let previous = public_bit(signal).map(|_| c.state.get::<Signals>().action(signal))?;
    if !new.is_null() {
        let (handler, flags) = (c.load_pointer(new)?, c.load_int(new.offset(ACTION_FLAGS))? as u32);
        let mask = c.load_long(new.offset(ACTION_MASK))? as u64 & !(bit(KILL)? | bit(STOP)?);
        c.state.get_mut::<Signals>().install(signal, Action { handler, mask, flags })?;
        c.guest.release(BEFORE_DELIVERY);
    }
    if !old.is_null() {
        let fields = [(ACTION_MASK, 8, previous.mask as i64), (ACTION_FLAGS, 4, previous.flags.into())];
        c.write_record(old, ACTION_SIZE, &fields)?;
        c.store_pointer(old, previous.handler)?;
    }
    c.give(0)
}

/// Handlers run on the machine's own frames, so the alternate stack is remembered but never used.
fn sigaltstack(c: &mut Call<'_>) -> LibraryResult {
    const DISABLED: i32 = 2;
    const FLAGS: u64 = 8;
    const SIZE: u64 = 16;
    let (new, old, thread) = (c.pointer(0)?, c.pointer(1)?, c.guest.thread());
    let previous = c.state.get_mut::<Signals>().threads.entry(thread).or_default().alternate_stack;
    if !new.is_null() {
        let stack = match c.load_int(new.offset(FLAGS))? {
            DISABLED => None,
            0 | 1 => Some((c.load_pointer(new)?, c.load_long(new.offset(SIZE))? as u64)),
            i32::MIN => return Err(c.unsupported(format_args!("with `SS_AUTODISARM`")).into()),
            _ => return Err(Errno::INVAL.into()),
        };
        if stack.is_some_and(|(_, size)| size < c.target().aarch64_or(5120, 2048)) {
            return Err(Errno::NOMEM.into());
        }
        c.state.get_mut::<Signals>().threads.entry(thread).or_default().alternate_stack = stack;
    }
    if !old.is_null() {
        let (start, size) = previous.unwrap_or((Pointer::NULL, 0));
        let flags = if previous.is_some() { 0 } else { DISABLED };
        c.write_record(old, 24, &[(FLAGS, 4, flags.into()), (SIZE, 8, size as i64)])?;
        c.store_pointer(old, start)?;
    }
    c.give(0)
}
