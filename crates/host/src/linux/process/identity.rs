//! The numbers of processes and threads, groups and sessions, and what else a process may set about itself.

use llvet_machine::ThreadId;
use rustc_hash::FxHashMap;

use super::mail::bit;
use super::own_numbers;
use super::table::{Processes, Selection, Start};
use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux64, on_posix, on_unix, sig};
use crate::linux::reality::is_real;

const NICENESS: std::ops::RangeInclusive<i32> = -20..=19;

pub(super) const FUNCTIONS: Table = &[
    on_posix("getpid", sig!(fn() -> Int), |c| c.give(process_id(c))),
    on_unix("getppid", sig!(fn() -> Int), |c| {
        let processes = c.state.get::<Processes>();
        let is_started_by_host = is_real(c) && processes.running == processes.first;
        c.give(if is_started_by_host { std::os::unix::process::parent_id() as i32 } else { processes.own().parent })
    }),
    on_linux64("gettid", sig!(fn() -> Int), |c| {
        let id = thread_id(c);
        c.give(id)
    }),
    on_linux64("getuid geteuid", sig!(fn() -> Int), |c| c.give(own_numbers(c).user)),
    on_linux64("getgid getegid", sig!(fn() -> Int), |c| c.give(own_numbers(c).group)),
    on_linux64("getpgrp", sig!(fn() -> Int), |c| c.give(c.state.get::<Processes>().own().group)),
    on_linux64("getpgid __getpgid", sig!(fn(Int) -> Int), |c| {
        let id = c.int(0)?;
        let group = c.state.get_mut::<Processes>().find(id)?.group;
        c.give(group)
    }),
    on_linux64("getsid", sig!(fn(Int) -> Int), |c| {
        let id = c.int(0)?;
        let session = c.state.get_mut::<Processes>().find(id)?.session;
        c.give(session)
    }),
    on_linux64("setpgid", sig!(fn(Int, Int) -> Int), |c| {
        let (id, group) = (c.int(0)?, c.int(1)?);
        set_group(c, id, group)?;
        c.give(0)
    }),
    on_linux64("setpgrp", sig!(fn() -> Int), |c| set_group(c, 0, 0).map_err(Failure::from).and_then(|()| c.give(0))),
    on_linux64("setsid", sig!(fn() -> Int), |c| start_session(c).map_err(Failure::from).and_then(|id| c.give(id))),
    on_linux64("getpriority", sig!(fn(Int, Int) -> Int), |c| {
        let ids = priority_targets(c)?;
        let all = &c.state.get::<Processes>().all;
        c.give(ids.iter().map(|id| all[id].niceness).min().ok_or(Errno::SRCH)?)
    }),
    on_linux64("setpriority", sig!(fn(Int, Int, Int) -> Int), |c| {
        let (ids, niceness) = (priority_targets(c)?, c.int(2)?);
        ids.first().ok_or(Errno::SRCH)?;
        let results: Vec<_> = ids.into_iter().map(|id| set_niceness(c, id, niceness)).collect();
        results.into_iter().collect::<Result<Vec<_>, _>>()?;
        c.give(0)
    }),
    on_linux64("nice", sig!(fn(Int) -> Int), |c| {
        let wanted = c.int(0)?.saturating_add(c.state.get::<Processes>().own().niceness);
        let niceness = set_niceness(c, process_id(c), wanted).map_err(|_| Errno::PERM)?;
        c.give(niceness)
    }),
    on_linux64("prctl", sig!(fn(Int, ...) -> Int), prctl),
];

pub(crate) fn process_id(c: &Call<'_>) -> i32 {
    c.state.get::<Processes>().running
}

/// The processor time of the children that the running process has waited for.
pub(crate) fn children_time(c: &Call<'_>) -> u64 {
    c.state.get::<Processes>().own().children_time
}

/// What `gettid` gives.
pub(crate) fn thread_id(c: &mut Call<'_>) -> i32 {
    let (thread, processes) = (c.guest.thread(), c.state.get_mut::<Processes>());
    if processes.running == processes.first {
        return processes.running + thread.0 as i32;
    } else if thread == processes.own().leader {
        return processes.running;
    } else if let Some(&number) = processes.own().thread_numbers.get(&thread) {
        return number;
    }
    let number = processes.take_number();
    processes.own_mut().thread_numbers.insert(thread, number);
    number
}

/// The live thread of the running process that has this number.
pub(crate) fn thread_of(c: &Call<'_>, number: i32) -> Option<ThreadId> {
    let processes = c.state.get::<Processes>();
    let has_number = |thread: &ThreadId| match processes.running {
        first if first == processes.first => first + thread.0 as i32 == number,
        own if own == number => *thread == processes.own().leader,
        _ => processes.own().thread_numbers.get(thread) == Some(&number),
    };
    c.guest.threads().into_iter().find(has_number)
}

/// Does what `setpgid` does.
pub(crate) fn set_group(c: &mut Call<'_>, id: i32, group: i32) -> Result<(), Errno> {
    let processes = c.state.get_mut::<Processes>();
    let (own, session) = (processes.running, processes.own().session);
    let id = if id == 0 { own } else { id };
    let group = if group == 0 { id } else { group };
    let is_in_session = processes.all.values().any(|other| (other.group, other.session) == (group, session));
    if group < 0 {
        return Err(Errno::INVAL);
    }
    let record = processes.find(id)?;
    if id != own && record.parent != own {
        return Err(Errno::SRCH);
    } else if record.session != session {
        return Err(Errno::PERM);
    } else if id != own && record.start == Start::Executed {
        return Err(Errno::ACCES);
    } else if record.session == id || (group != id && !is_in_session) {
        return Err(Errno::PERM);
    }
    record.group = group;
    Ok(())
}

/// Does what `setsid` does.
pub(crate) fn start_session(c: &mut Call<'_>) -> Result<i32, Errno> {
    let processes = c.state.get_mut::<Processes>();
    let own = processes.running;
    if !processes.selected(Selection::Group(own)).is_empty() {
        return Err(Errno::PERM);
    }
    let record = processes.own_mut();
    (record.group, record.session) = (own, own);
    Ok(own)
}

/// The processes that the first two arguments of `getpriority` name.
fn priority_targets(c: &mut Call<'_>) -> Result<Vec<i32>, Failure> {
    let (kind, who, processes) = (c.int(0)?, c.int(1)?, c.state.get::<Processes>());
    let selection = match (kind, who) {
        (0, 0) => Selection::One(processes.running),
        (0, _) if thread_of(c, who).is_some() => Selection::One(processes.running),
        (0, id) => Selection::One(id),
        (1, 0) => Selection::Group(processes.own().group),
        (1, group) => Selection::Group(group),
        (2, user) if user == 0 || user == own_numbers(c).user => Selection::All,
        (2, _) => return Ok(Vec::new()),
        _ => return Err(Errno::INVAL.into()),
    };
    Ok(processes.selected(selection))
}

/// An ordinary user can only give way to others.
fn set_niceness(c: &mut Call<'_>, id: i32, wanted: i32) -> Result<i32, Errno> {
    let (record, wanted) =
        (c.state.get_mut::<Processes>().record_mut(id), wanted.clamp(*NICENESS.start(), *NICENESS.end()));
    if wanted < record.niceness {
        return Err(Errno::ACCES);
    }
    record.niceness = wanted;
    Ok(wanted)
}

/// What `prctl` has set, where that changes nothing else under llvet.
#[derive(Clone, Default)]
pub(crate) struct Controls {
    is_undumpable: bool,
    gains_no_privileges: bool,
}

/// The names of the threads.
#[derive(Clone, Default)]
pub(crate) struct ThreadNames {
    /// That of the program, which a thread has until it is given another.
    program: Vec<u8>,
    given: FxHashMap<ThreadId, Vec<u8>>,
}

impl ThreadNames {
    pub(crate) const LONGEST: usize = 15;

    pub(crate) fn new(program: &[u8]) -> Self {
        Self { program: program[..program.len().min(Self::LONGEST)].to_vec(), ..Self::default() }
    }

    pub(crate) fn of(&self, thread: ThreadId) -> &[u8] {
        self.given.get(&thread).unwrap_or(&self.program)
    }

    pub(crate) fn inherit(&mut self, creator: ThreadId, thread: ThreadId) {
        if let Some(name) = self.given.get(&creator).cloned() {
            self.set(thread, name);
        }
    }

    pub(crate) fn set(&mut self, thread: ThreadId, name: Vec<u8>) {
        self.given.insert(thread, name);
    }
}

fn prctl(c: &mut Call<'_>) -> LibraryResult {
    const SET_DEATH_SIGNAL: i32 = 1;
    const GET_DEATH_SIGNAL: i32 = 2;
    const GET_DUMPABLE: i32 = 3;
    const SET_DUMPABLE: i32 = 4;
    const SET_NAME: i32 = 15;
    const GET_NAME: i32 = 16;
    const SET_NO_NEW_PRIVILEGES: i32 = 38;
    const GET_NO_NEW_PRIVILEGES: i32 = 39;
    match c.int(0)? {
        SET_DEATH_SIGNAL => {
            let signal = c.integer(1)? as i32;
            if signal != 0 {
                bit(signal)?;
            }
            c.state.get_mut::<Processes>().own_mut().death_signal = signal;
        }
        GET_DEATH_SIGNAL => {
            let result = c.pointer(1)?;
            c.store_int(result, c.state.get::<Processes>().own().death_signal)?;
        }
        GET_DUMPABLE => return c.give(!c.state.get::<Controls>().is_undumpable),
        SET_DUMPABLE => match c.integer(1)? {
            setting @ 0..=1 => c.state.get_mut::<Controls>().is_undumpable = setting == 0,
            _ => return Err(Errno::INVAL.into()),
        },
        SET_NAME => {
            let text = c.pointer(1)?;
            let name = c.text_within(text, ThreadNames::LONGEST as u64)?.to_vec();
            c.state.get_mut::<ThreadNames>().set(c.guest.thread(), name);
        }
        GET_NAME => {
            let (buffer, mut name) = (c.pointer(1)?, c.state.get::<ThreadNames>().of(c.guest.thread()).to_vec());
            name.resize(ThreadNames::LONGEST + 1, 0);
            c.write_bytes(buffer, &name)?;
        }
        SET_NO_NEW_PRIVILEGES if c.integer(1)? == 1 => c.state.get_mut::<Controls>().gains_no_privileges = true,
        SET_NO_NEW_PRIVILEGES => return Err(Errno::INVAL.into()),
        GET_NO_NEW_PRIVILEGES => return c.give(c.state.get::<Controls>().gains_no_privileges),
        option => return Err(c.unsupported(format_args!("with option {option}")).into()),
    }
    c.give(0)
}
