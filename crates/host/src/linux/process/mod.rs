//! Processes, as the kernel sees them: the system that they share, and the ways in which one ends at once.

mod identity;
pub(crate) mod mail;
pub(crate) mod table;
mod user;

use llvet_machine::Reply;
use llvet_semantics::Stop;

pub(crate) use self::identity::{
    Controls, ThreadNames, children_time, process_id, set_group, start_session, thread_id, thread_of,
};
pub(crate) use self::user::{Owner, User, own_numbers};
use crate::call::{Call, LibraryResult, Table, on_linux, on_linux64, portable, sig};

pub(crate) const TABLES: &[Table] = &[
    // One line a module.
    identity::FUNCTIONS,
    FUNCTIONS,
];

pub(crate) const STACK_SIZE: i64 = 8 << 20;
pub(crate) const MAX_DESCRIPTORS: i32 = 1024;
pub(crate) const PROCESSORS: i64 = 4;
pub(crate) const HOST_NAME: &str = "llvet";
pub(crate) const PAGE_SIZE: u64 = 4096;

/// Whether the process has ended without running its exit handlers, so that what it still buffers is lost.
#[derive(Clone, Default)]
pub(crate) struct SuddenEnd(pub(crate) bool);

const FUNCTIONS: Table = &[
    on_linux64("uname", sig!(fn(Ptr) -> Int), |c| {
        const FIELD_SIZE: u64 = 65;
        let record = c.pointer(0)?;
        c.zero(record, 6 * FIELD_SIZE)?;
        for (index, text) in (0..).zip(["Linux", HOST_NAME, "6.1.0", "#1", c.target().machine_name()]) {
            c.write_text(record.offset(index * FIELD_SIZE), text.as_bytes())?;
        }
        c.give(0)
    }),
    on_linux("sched_yield pthread_yield", sig!(fn() -> Int), yield_now),
    on_linux("thrd_yield", sig!(fn()), yield_now),
    portable("_exit _Exit", sig!(fn(Int)), |c| {
        let status = c.int(0)?;
        exit_now(c, status)
    }),
];

/// Notes bytes that another process may have sent. A pointer among them was exposed only in the sender's memory.
pub(crate) fn note_received(c: &mut Call<'_>, bytes: &[u8]) {
    if c.state.get::<table::Processes>().has_forked() {
        c.guest.pages().expose_if_addressed(bytes);
    }
}

/// The process in which a fuzz harness is at work on an input.
#[derive(Clone, Default)]
pub(crate) struct FuzzingProcess(pub(crate) Option<i32>);

/// Ends the run if a fuzz harness leaves its program during an input, since the later inputs would pass untried.
pub(crate) fn forbid_leaving_harness(c: &mut Call<'_>, deed: &str) -> Result<(), Stop> {
    if c.state.get::<FuzzingProcess>().0 == Some(process_id(c)) {
        return Err(c.guest.abort(format_args!("the fuzz target has {deed} instead of returning")));
    }
    Ok(())
}

/// Does what `_exit` does.
pub(crate) fn exit_now(c: &mut Call<'_>, status: i32) -> LibraryResult {
    forbid_leaving_harness(c, "exited")?;
    c.state.set(SuddenEnd(true));
    Ok(Reply::Exit(status))
}

/// Ends the run as a fatal signal does.
pub(crate) fn abort_run(c: &mut Call<'_>, why: std::fmt::Arguments<'_>) -> Stop {
    c.state.set(SuddenEnd(true));
    c.guest.abort(why)
}

pub(crate) fn yield_now(c: &mut Call<'_>) -> LibraryResult {
    c.guest.offer_switch();
    c.give(0)
}
