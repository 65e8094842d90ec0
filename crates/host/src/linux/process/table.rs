//! The kernel's table of processes.

use std::collections::BTreeMap;

use llvet_machine::{ProcessEnd, ProcessId, ThreadId};

use super::mail::Sent;
use crate::call::{Errno, Part};

/// The process that adopts orphans, and waits for them. It is not one of the program's.
pub(crate) const INIT: i32 = 1;
/// The most processes at once, those that have ended but were not waited for included.
pub(crate) const MOST_PROCESSES: usize = 256;
/// The numbers after the first process's that are kept for its threads. Children and their threads come next.
const FIRST_THREADS: i32 = 29_000;

/// How far a child has come towards running another program.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Start {
    Forked,
    Executed,
    /// `posix_spawn` could not start the program.
    Failed(Errno),
}

#[derive(Clone)]
pub(crate) struct Record {
    pub(crate) parent: i32,
    pub(crate) group: i32,
    pub(crate) session: i32,
    /// The thread whose number is the process's.
    pub(crate) leader: ThreadId,
    /// The numbers of a child's other threads, once they have been asked for.
    pub(crate) thread_numbers: BTreeMap<ThreadId, i32>,
    pub(crate) niceness: i32,
    /// What it is sent when its parent ends, or zero.
    pub(crate) death_signal: i32,
    pub(crate) start: Start,
    /// The signals that were sent while it did not run.
    pub(crate) mail: Vec<Sent>,
    /// Whether its children are forgotten as they end. It is brought up to date when the process gives way.
    pub(crate) wants_no_zombies: bool,
    /// The processor time of the children that it has waited for, and of theirs.
    pub(crate) children_time: u64,
    /// How it ended, with its own processor time.
    pub(crate) end: Option<(ProcessEnd, u64)>,
}

/// Some processes, as the first argument of `kill` or `waitpid` names them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Selection {
    One(i32),
    Group(i32),
    All,
}

pub(crate) struct Processes {
    pub(crate) all: BTreeMap<i32, Record>,
    pub(crate) first: i32,
    pub(crate) running: i32,
    next_number: i32,
}

impl Part for Processes {
    fn copy_for_child(&self) -> Option<Self> {
        None
    }
}

impl Default for Processes {
    fn default() -> Self {
        Self::new(ProcessId::USUAL_FIRST)
    }
}

impl Record {
    fn new(parent: i32, group: i32, session: i32, leader: ThreadId) -> Self {
        Self {
            parent,
            group,
            session,
            leader,
            thread_numbers: BTreeMap::new(),
            niceness: 0,
            death_signal: 0,
            start: Start::Forked,
            mail: Vec::new(),
            wants_no_zombies: false,
            children_time: 0,
            end: None,
        }
    }
}

impl Processes {
    /// As a shell starts a job: the first process leads a group, but not the session.
    pub(crate) fn new(ProcessId(first): ProcessId) -> Self {
        let all = BTreeMap::from([(first, Record::new(INIT, first, INIT, ThreadId(0)))]);
        Self { all, first, running: first, next_number: first + FIRST_THREADS }
    }

    pub(crate) fn own(&self) -> &Record {
        &self.all[&self.running]
    }

    pub(crate) fn own_mut(&mut self) -> &mut Record {
        self.record_mut(self.running)
    }

    /// That of a process which is known to be listed.
    pub(crate) fn record_mut(&mut self, id: i32) -> &mut Record {
        self.all.get_mut(&id).expect("the process is listed")
    }

    /// The process that an argument names, where zero is the running one.
    pub(crate) fn find(&mut self, id: i32) -> Result<&mut Record, Errno> {
        self.all.get_mut(&if id == 0 { self.running } else { id }).ok_or(Errno::SRCH)
    }

    /// Whether any process has had a child.
    pub(super) fn has_forked(&self) -> bool {
        self.next_number != self.first + FIRST_THREADS
    }

    /// Whether a number is or was that of one of the run's processes or threads.
    pub(crate) fn has_given(&self, number: i32) -> bool {
        number == self.first || (self.first + FIRST_THREADS..self.next_number).contains(&number)
    }

    /// A number for a process or a thread.
    pub(crate) fn take_number(&mut self) -> i32 {
        self.next_number += 1;
        self.next_number - 1
    }

    /// Lists a child that the running process's thread `by` makes.
    pub(crate) fn add_child(&mut self, by: ThreadId) -> i32 {
        let (id, parent) = (self.take_number(), self.own());
        let child = Record { niceness: parent.niceness, ..Record::new(self.running, parent.group, parent.session, by) };
        self.all.insert(id, child);
        id
    }

    pub(crate) fn selection(&self, argument: i32) -> Selection {
        match argument {
            1.. => Selection::One(argument),
            0 => Selection::Group(self.own().group),
            -1 => Selection::All,
            _ => Selection::Group(argument.wrapping_neg()),
        }
    }

    pub(crate) fn selected(&self, selection: Selection) -> Vec<i32> {
        let is_selected = |(id, record): &(&i32, &Record)| match selection {
            Selection::One(wanted) => **id == wanted,
            Selection::Group(group) => record.group == group,
            Selection::All => true,
        };
        self.all.iter().filter(is_selected).map(|(&id, _)| id).collect()
    }
}
