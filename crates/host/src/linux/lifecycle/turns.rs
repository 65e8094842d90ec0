//! How a process begins, takes turns with others and ends.

use llvet_machine::{ProcessEnd, ProcessId, Reply};
use llvet_semantics::Stop;

use crate::call::{Call, LibraryResult, State};
use crate::linux::fs::io::close_where;
use crate::linux::fs::{FileSystem, Viewpoint};
use crate::linux::mapping;
use crate::linux::process::table::{INIT, MOST_PROCESSES, Processes, Start};
use crate::linux::signal::{self, CHILD, Cause, Sent, Signals};
use crate::linux::wait::{Heard, OTHER_PROCESSES, catch_up, forget_waits, latest_news, wait_on, wake_waiters};

/// How many nanoseconds a `fork` waits for room in the table of processes.
const PATIENCE: u64 = 10_000_000;

/// What a process needs to know of the kernel as it was when the process last ran.
#[derive(Clone, Default)]
struct Pause {
    heard: Heard,
    viewpoint: Option<Viewpoint>,
    /// Whether it is a child that has not run yet.
    is_new: bool,
}

/// Copies the process. `in_parent` gets the child's number.
pub(crate) fn fork(
    c: &mut Call<'_>,
    in_child: impl FnOnce(&mut Call<'_>) -> LibraryResult + Clone + 'static,
    in_parent: impl FnOnce(&mut Call<'_>, i32) -> LibraryResult + Clone + 'static,
) -> LibraryResult {
    c.guest.outside_effect()?;
    fork_by(c, c.guest.now() + PATIENCE, in_child, in_parent)
}

/// The same. If there are too many processes, others get until `deadline` to end, since they may not have had a turn.
fn fork_by(
    c: &mut Call<'_>,
    deadline: u64,
    in_child: impl FnOnce(&mut Call<'_>) -> LibraryResult + Clone + 'static,
    in_parent: impl FnOnce(&mut Call<'_>, i32) -> LibraryResult + Clone + 'static,
) -> LibraryResult {
    if c.state.get::<Processes>().all.len() >= MOST_PROCESSES {
        if c.guest.now() < deadline {
            let again = move |c: &mut Call<'_>, _| fork_by(c, deadline, in_child, in_parent);
            return wait_on(c, OTHER_PROCESSES, "room for another process".into(), Some(deadline), again);
        }
        let why =
            format_args!("the program needs more than {MOST_PROCESSES} processes at once, the most that llvet runs");
        return Err(c.guest.limit(why).into());
    }
    // The child starts as a process that has given way.
    leave(c)?;
    c.state.get_mut::<Pause>().is_new = true;
    let child = c.state.get_mut::<Processes>().add_child(c.guest.thread());
    let in_parent = c.then(move |c, _| {
        c.state.get_mut::<Pause>().is_new = false;
        in_parent(c, child)
    });
    Ok(Reply::Fork { child: ProcessId(child), in_child: c.then(|c, _| in_child(c)), in_parent })
}

/// Waits until a child runs another program or has ended, as the parent of a `vfork` does. `rest` is told how it went.
pub(crate) fn await_start(
    c: &mut Call<'_>,
    child: i32,
    rest: impl FnOnce(&mut Call<'_>, Start) -> LibraryResult + Clone + 'static,
) -> LibraryResult {
    match c.state.get::<Processes>().all.get(&child) {
        Some(record) if record.end.is_none() && record.start != Start::Executed => {
            let reason = format!("process {child} to start its program");
            wait_on(c, OTHER_PROCESSES, reason, None, move |c, _| await_start(c, child, rest))
        }
        record => {
            let start = record.map_or(Start::Forked, |record| record.start);
            if let Start::Failed(_) = start {
                c.state.get_mut::<Processes>().all.remove(&child);
            }
            rest(c, start)
        }
    }
}

/// The running process gives way.
pub(crate) fn leave(c: &mut Call<'_>) -> Result<(), Stop> {
    mapping::before_switch(c)?;
    let viewpoint = Some(c.state.get::<FileSystem>().viewpoint());
    c.state.set(Pause { heard: latest_news(c.state), viewpoint, is_new: false });
    c.state.get_mut::<Processes>().own_mut().wants_no_zombies = c.state.get::<Signals>().wants_no_zombies();
    Ok(())
}

/// The process takes over, and learns what has happened meanwhile.
pub(crate) fn enter(c: &mut Call<'_>, process: ProcessId) -> Result<(), Stop> {
    c.state.get_mut::<Processes>().running = process.0;
    let Pause { heard, viewpoint, is_new } = std::mem::take(c.state.get_mut::<Pause>());
    c.state.get_mut::<FileSystem>().set_viewpoint(viewpoint.expect("a process that takes over has given way"));
    if is_new {
        forget_waits(c);
        c.state.get_mut::<Signals>().enter_child(c.guest.thread());
        mapping::enter_child(c)?;
    }
    mapping::after_switch(c)?;
    catch_up(c, heard);
    signal::receive_mail(c)
}

/// Whether anything has happened for the process that `parked` belongs to. The kernel's own state is in `running`.
pub(crate) fn has_news(running: &State, parked: &State, process: ProcessId) -> bool {
    parked.get::<Pause>().heard != latest_news(running) || !running.get::<Processes>().all[&process.0].mail.is_empty()
}

/// The running process has ended, and others go on.
pub(crate) fn end(c: &mut Call<'_>, end: ProcessEnd) -> Result<(), Stop> {
    mapping::before_switch(c)?;
    close_where(c, |_, _| true);
    wake_waiters(c, OTHER_PROCESSES, usize::MAX);

    let processes = c.state.get_mut::<Processes>();
    let own = processes.running;
    processes.all.retain(|_, other| other.parent != own || other.end.is_none());
    for orphan in processes.all.values_mut().filter(|other| other.parent == own) {
        orphan.parent = INIT;
        let signal = orphan.death_signal;
        orphan.mail.extend((signal != 0).then_some(Sent { signal, target: None, cause: Cause::Kill(own) }));
    }

    let record = processes.own_mut();
    record.end = Some((end, c.guest.busy_time()));
    let (parent, has_failed) = (record.parent, matches!(record.start, Start::Failed(_)));
    let is_awaited = processes.all.get_mut(&parent).is_some_and(|parent| {
        if parent.mail.iter().all(|sent| sent.signal != CHILD) {
            parent.mail.push(Sent { signal: CHILD, target: None, cause: Cause::ChildEnded(own, end) });
        }
        has_failed || !parent.wants_no_zombies
    });
    if !is_awaited {
        processes.all.remove(&own);
    }
    Ok(())
}
