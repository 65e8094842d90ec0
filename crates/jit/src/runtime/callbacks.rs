//! The functions that compiled code calls.

use std::panic::{AssertUnwindSafe, catch_unwind};

use llvet_fast::tier::{LogSite, Registers};
use llvet_memory::{Key, Mode};

use super::{Context, RecentlyExposed, Status, Unit};

/// A panic cannot cross compiled code, so it counts as a refusal. The loop then makes the same attempt, and panics itself.
#[inline(always)]
fn passes(attempt: impl FnOnce() -> bool) -> bool {
    catch_unwind(AssertUnwindSafe(attempt)).unwrap_or(false)
}

/// The unit of a function that has not been compiled.
pub(crate) unsafe extern "C" fn not_compiled(context: *mut Context<'_, '_>, _: *mut u64, _: u32) -> Status {
    // SAFETY: a unit is given the context of `enter`, whose `top` is the newest frame.
    Status::arrived(unsafe { (*(*context).shared.top).pc }, 0)
}

/// Has the loop do an operation that does not jump.
pub(crate) unsafe extern "C" fn step(context: &mut Context<'_, '_>, _: *mut Registers, pc: u64, debt: i64) -> Status {
    context.lend(debt, |context| match context.session.step(pc as u32) {
        Ok(_) => Status::RETURNED,
        Err(halt) => context.halt(Ok(halt)),
    })
}

/// Does an operation that has no code of its own.
pub(crate) unsafe extern "C" fn perform(
    context: &mut Context<'_, '_>,
    frame: *mut Registers,
    pc: u64,
    debt: i64,
) -> Status {
    // SAFETY: these are the newest frame's, and `perform` reaches them in no other way.
    let frame = unsafe { &mut *frame };
    context.lend(
        debt,
        #[inline(always)]
        |context| {
            if context.session.perform(frame, pc as u32) { Status::RETURNED } else { Status::gave_up(pc as u32, debt) }
        },
    )
}

/// The same for one that sees only registers.
pub(crate) unsafe extern "C" fn run_kernel(
    context: &mut Context<'_, '_>,
    frame: *mut Registers,
    pc: u64,
    debt: i64,
) -> Status {
    // SAFETY: as in `perform`.
    let frame = unsafe { &mut *frame };
    let is_done = passes(|| context.session.run_kernel(frame, pc as u32));
    if is_done { Status::RETURNED } else { Status::gave_up(pc as u32, debt) }
}

/// Does operations on stack objects. It takes the `pc` after the last in the high half of the first's.
pub(crate) unsafe extern "C" fn manage_locals(
    context: &mut Context<'_, '_>,
    frame: *mut Registers,
    pcs: u64,
    debt: i64,
) -> Status {
    // SAFETY: as in `perform`.
    let frame = unsafe { &mut *frame };
    context.lend(
        debt,
        #[inline(always)]
        |context| {
            let outcome = context.session.manage_locals(frame, pcs as u32..(pcs >> 32) as u32);
            outcome.map_or_else(|pc| Status::gave_up(pc, debt), |()| Status::RETURNED)
        },
    )
}

/// Makes a call as the loop does, and runs the callee.
pub(crate) unsafe extern "C" fn call(
    context: &mut Context<'_, '_>,
    frame: *mut Registers,
    pc: u64,
    debt: i64,
) -> Status {
    // SAFETY: as in `perform`.
    let (frame, mut unit): (_, Unit) = (unsafe { &mut *frame }, not_compiled);
    let status = context.lend(
        debt,
        #[inline(always)]
        |context| match context.session.call(frame, pc as u32) {
            Some(Ok(callee)) => {
                context.refresh_frames();
                if context.session.frames().len() <= context.deepest {
                    unit = context.units[callee.index()];
                }
                Status::RETURNED
            }
            Some(Err(halt)) => context.halt(Ok(halt)),
            None => Status::gave_up(pc as u32, debt),
        },
    );
    if status != Status::RETURNED {
        return status;
    }
    let window = context.window();
    // SAFETY: as in `enter`. The entry of a call assumes nothing.
    unsafe { unit(context, window, 0) }
}

/// Returns as the loop does.
pub(crate) unsafe extern "C" fn leave(context: &mut Context<'_, '_>, _: *mut Registers, pc: u64, debt: i64) -> Status {
    context.lend(
        debt,
        #[inline(always)]
        |context| {
            if !context.session.leave(pc as u32) {
                return Status::gave_up(pc as u32, debt);
            }
            context.shared.returned_from = *context.session.returned_from();
            context.refresh_frames();
            Status::RETURNED
        },
    )
}

/// The second check of the access at `pc`. Gives one if it passes.
pub(crate) extern "C" fn admit<const WRITES: bool>(
    context: &mut Context<'_, '_>,
    pc: u64,
    key: u64,
    base: u64,
    offset: u64,
    length: u64,
) -> u64 {
    context.publish_frames();
    let mode = if WRITES { Mode::Write } else { Mode::Read };
    passes(
        #[inline(always)]
        || context.session.admit(pc as u32, Key(key), base, offset, length, mode),
    )
    .into()
}

/// Both checks of an access that has alias scopes, and its entry in the log. Gives one if it passes.
extern "C" fn admit_and_log<const LENGTH: u64, const WRITES: bool>(
    context: &mut Context<'_, '_>,
    site: LogSite,
    key: u64,
    base: u64,
    offset: u64,
) -> u64 {
    // SAFETY: `top` is always the newest frame, which has been written.
    let log = unsafe { (*context.shared.top).alias_log };
    if context.session.admit_and_log_at_once::<LENGTH, WRITES>(log, site, Key(key), base, offset as u32) {
        return 1;
    }
    admit_and_log_slowly::<LENGTH, WRITES>(context, site, key, base, offset)
}

#[inline(never)]
extern "C" fn admit_and_log_slowly<const LENGTH: u64, const WRITES: bool>(
    context: &mut Context<'_, '_>,
    site: LogSite,
    key: u64,
    base: u64,
    offset: u64,
) -> u64 {
    context.publish_frames();
    passes(
        #[inline(always)]
        || context.session.admit_and_log::<LENGTH, WRITES>(site, Key(key), base, offset as u32),
    )
    .into()
}

type AdmitAndLog = extern "C" fn(&mut Context<'_, '_>, LogSite, u64, u64, u64) -> u64;

/// The one for a scalar of `length` bytes.
pub(crate) fn admit_and_log_for(length: u64, mode: Mode) -> AdmitAndLog {
    match (length, mode) {
        (1, Mode::Read) => admit_and_log::<1, false>,
        (2, Mode::Read) => admit_and_log::<2, false>,
        (4, Mode::Read) => admit_and_log::<4, false>,
        (8, Mode::Read) => admit_and_log::<8, false>,
        (1, Mode::Write) => admit_and_log::<1, true>,
        (2, Mode::Write) => admit_and_log::<2, true>,
        (4, Mode::Write) => admit_and_log::<4, true>,
        (8, Mode::Write) => admit_and_log::<8, true>,
        _ => unreachable!("a scalar has no other length"),
    }
}

/// Starts a run of an alias scope.
pub(crate) extern "C" fn declare_scope(context: &mut Context<'_, '_>, scope: u64) -> u64 {
    context.publish_frames();
    context.repeats.forget();
    context.session.declare_scope(scope as u32);
    0
}

/// Exposes the key's object.
pub(crate) extern "C" fn expose(context: &mut Context<'_, '_>, key: u64) -> u64 {
    let place = (key & RecentlyExposed::MASK) as usize;
    if !context.session.expose(Key(key)) && place != 0 {
        context.exposed.0[place] = key;
    }
    0
}
