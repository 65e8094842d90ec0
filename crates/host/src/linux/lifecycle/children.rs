//! Waiting for a child to end.

use llvet_machine::{Pointer, ProcessEnd};
use llvet_semantics::Stop;

use crate::call::{Call, Errno, LibraryResult, Table, on_linux64, sig};
use crate::linux::cancellation::wait_interruptibly;
use crate::linux::clock::store_usage;
use crate::linux::process::table::{Processes, Selection};
use crate::linux::signal::{CHILD, Cause, Sent};
use crate::linux::wait::{Interruption, OTHER_PROCESSES, wait_on};

const NO_HANG: i32 = 1;
/// `WUNTRACED` and `WCONTINUED`. No process is ever stopped.
const STOPPED_OR_CONTINUED: i32 = 2 | 8;
const EXITED: i32 = 4;
const NO_WAIT: i32 = 0x100_0000;
/// `__WALL`. Every child is an ordinary one.
const ALL_KINDS: i32 = 0x4000_0000;
/// `__WNOTHREAD` and `__WCLONE`.
const SOME_KINDS: i32 = 0x2000_0000 | i32::MIN;

pub(super) const FUNCTIONS: Table = &[
    on_linux64("wait", sig!(fn(Ptr) -> Int), |c| {
        let status = c.pointer(0)?;
        wait4(c, -1, status, 0, Pointer::NULL)
    })
    .calling_back(),
    on_linux64("waitpid", sig!(fn(Int, Ptr, Int) -> Int), |c| {
        let (children, status, options) = (c.int(0)?, c.pointer(1)?, c.int(2)?);
        wait4(c, children, status, options, Pointer::NULL)
    })
    .calling_back(),
    on_linux64("wait3", sig!(fn(Ptr, Int, Ptr) -> Int), |c| {
        let (status, options, usage) = (c.pointer(0)?, c.int(1)?, c.pointer(2)?);
        wait4(c, -1, status, options, usage)
    })
    .calling_back(),
    on_linux64("wait4", sig!(fn(Int, Ptr, Int, Ptr) -> Int), |c| {
        let (children, status, options, usage) = (c.int(0)?, c.pointer(1)?, c.int(2)?, c.pointer(3)?);
        wait4(c, children, status, options, usage)
    })
    .calling_back(),
    on_linux64("waitid", sig!(fn(Int, Int, Ptr, Int) -> Int), waitid).calling_back(),
];

/// A child that has ended.
#[derive(Clone, Copy)]
pub(crate) struct Ended {
    id: i32,
    end: ProcessEnd,
    /// Its processor time, with that of the children that it waited for.
    time: u64,
}

impl Ended {
    /// What `waitpid` stores.
    pub(crate) fn status(self) -> i32 {
        match self.end {
            ProcessEnd::Exit(status) => (status & 0xff) << 8,
            ProcessEnd::Signal(signal) => signal,
        }
    }
}

/// Waits for one child to end, whatever signals come meanwhile. `rest` gets `ECHILD` if it is gone already.
pub(crate) fn await_child(
    c: &mut Call<'_>,
    child: i32,
    rest: impl FnOnce(&mut Call<'_>, Result<Ended, Errno>) -> LibraryResult + Clone + 'static,
) -> LibraryResult {
    match find_ended(c, Selection::One(child), EXITED).transpose() {
        Some(found) => rest(c, found),
        None => wait_on(c, OTHER_PROCESSES, format!("process {child} to end"), None, move |c, _| {
            await_child(c, child, rest)
        }),
    }
}

/// Takes a selected child that has ended, if there is one.
fn find_ended(c: &mut Call<'_>, selection: Selection, options: i32) -> Result<Option<Ended>, Errno> {
    let processes = c.state.get_mut::<Processes>();
    let mut children = processes.selected(selection);
    children.retain(|id| processes.all[id].parent == processes.running);
    if options & EXITED == 0 {
        children.retain(|id| processes.all[id].end.is_none());
    }
    children.first().ok_or(Errno::CHILD)?;
    let ended = children.into_iter().find_map(|id| {
        let record = &processes.all[&id];
        record.end.map(|(end, time)| Ended { id, end, time: time + record.children_time })
    });
    if let Some(ended) = ended.filter(|_| options & NO_WAIT == 0) {
        processes.all.remove(&ended.id);
        processes.own_mut().children_time += ended.time;
    }
    Ok(ended)
}

fn await_any(
    c: &mut Call<'_>,
    selection: Selection,
    options: i32,
    rest: impl FnOnce(&mut Call<'_>, Result<Option<Ended>, Errno>) -> LibraryResult + Clone + 'static,
) -> LibraryResult {
    c.guest.outside_effect()?;
    let found = find_ended(c, selection, options);
    if !matches!(found, Ok(None)) || options & NO_HANG != 0 {
        return rest(c, found);
    }
    let reason =
        if let Selection::One(id) = selection { format!("process {id} to end") } else { "a child to end".into() };
    wait_interruptibly(c, OTHER_PROCESSES, reason, None, move |c, interruption| {
        let may_wait = interruption != Some(Interruption::Fail);
        match find_ended(c, selection, options) {
            Ok(None) if may_wait => await_any(c, selection, options, rest),
            Ok(None) => rest(c, Err(Errno::INTR)),
            found => rest(c, found),
        }
    })
}

fn check_options(c: &mut Call<'_>, options: i32, allowed: i32) -> Result<Result<(), Errno>, Stop> {
    if options & SOME_KINDS != 0 {
        return Err(c.unsupported(format_args!("with `__WCLONE` or `__WNOTHREAD`")));
    }
    Ok(if options & !(allowed | NO_HANG | STOPPED_OR_CONTINUED | ALL_KINDS) == 0 { Ok(()) } else { Err(Errno::INVAL) })
}

fn wait4(c: &mut Call<'_>, children: i32, status: Pointer, options: i32, usage: Pointer) -> LibraryResult {
    check_options(c, options, 0)??;
    let selection = c.state.get::<Processes>().selection(children);
    await_any(c, selection, options | EXITED, move |c, found| {
        let Some(ended) = found? else { return c.give(0) };
        if !status.is_null() {
            c.store_int(status, ended.status())?;
        }
        if !usage.is_null() {
            store_usage(c, usage, ended.time)?;
        }
        c.give(ended.id)
    })
}

fn waitid(c: &mut Call<'_>) -> LibraryResult {
    let (kind, id, record, options) = (c.int(0)?, c.int(1)?, c.pointer(2)?, c.int(3)?);
    check_options(c, options, EXITED | NO_WAIT)??;
    let selection = match (kind, id) {
        _ if options & (EXITED | STOPPED_OR_CONTINUED) == 0 => return Err(Errno::INVAL.into()),
        (0, _) => Selection::All,
        (1, 1..) => Selection::One(id),
        (2, 0) => c.state.get::<Processes>().selection(0),
        (2, 1..) => Selection::Group(id),
        (3, _) => return Err(c.unsupported(format_args!("of a process's descriptor")).into()),
        _ => return Err(Errno::INVAL.into()),
    };
    await_any(c, selection, options, move |c, found| {
        match found? {
            _ if record.is_null() => {}
            Some(Ended { id, end, .. }) => {
                Sent { signal: CHILD, target: None, cause: Cause::ChildEnded(id, end) }.describe(c, record)?;
            }
            // The signal, the error, the code, the sender and the status.
            None => c.zero(record, 28)?,
        }
        c.give(0)
    })
}
