//! What a process does with each signal, and which are blocked and pending.

use llvet_machine::{Pointer, ThreadId};
use rustc_hash::FxHashMap;

use super::timer::Timers;
use super::{CHILD, KILL, STOP, Sent, public_bit};
use crate::call::Errno;

/// `SIGCHLD`, `SIGCONT`, `SIGURG` and `SIGWINCH`.
const IGNORED_BY_DEFAULT: [i32; 4] = [CHILD, 18, 23, 28];
/// The address that `SIG_IGN` is; `SIG_DFL` is null.
const IGNORE: u64 = 1;

/// A `struct sigaction`.
#[derive(Clone, Copy)]
pub(crate) struct Action {
    pub(super) handler: Pointer,
    pub(super) mask: u64,
    pub(super) flags: u32,
}

impl Action {
    pub(crate) const DEFAULT: Self = Self { handler: Pointer::NULL, mask: 0, flags: 0 };
    pub(crate) const IGNORE: Self = Self { handler: Pointer { address: IGNORE, provenance: None }, ..Self::DEFAULT };

    pub(super) const NO_ZOMBIES: u32 = 2;
    pub(super) const WITH_INFORMATION: u32 = 4;
    pub(super) const RESTART: u32 = 0x1000_0000;
    pub(super) const NO_DEFER: u32 = 0x4000_0000;
    pub(super) const RESET_HANDLER: u32 = 0x8000_0000;

    pub(super) fn has_handler(self) -> bool {
        self.handler.address > IGNORE
    }

    pub(crate) fn is_ignore(self) -> bool {
        self.handler.address == IGNORE
    }
}

/// One thread's part.
#[derive(Clone, Default)]
pub(super) struct ThreadSignals {
    pub mask: u64,
    /// What it waits for in `sigwait`.
    pub awaited: u64,
    /// The start and size that `sigaltstack` was given.
    pub alternate_stack: Option<(Pointer, u64)>,
}

/// A process's handlers, and what is blocked and pending.
#[derive(Clone, Default)]
pub(crate) struct Signals {
    actions: FxHashMap<i32, Action>,
    /// The signals for which `signal` installs a handler that ends waits, by `siginterrupt`.
    pub(super) interrupting: u64,
    pub(super) threads: FxHashMap<ThreadId, ThreadSignals>,
    pub(super) pending: Vec<Sent>,
    pub(super) timers: Timers,
    /// The `siginfo_t` objects that no handler is using.
    pub(super) spare_records: Vec<Pointer>,
}

impl Signals {
    pub(crate) fn action(&self, signal: i32) -> Action {
        self.actions.get(&signal).copied().unwrap_or(Action::DEFAULT)
    }

    pub(super) fn ignores(&self, signal: i32) -> bool {
        let action = self.action(signal);
        action.is_ignore() || !action.has_handler() && IGNORED_BY_DEFAULT.contains(&signal)
    }

    /// The signals whose action is `SIG_IGN`, as a mask.
    pub(crate) fn set_to_ignore(&self) -> u64 {
        let ignored = self.actions.iter().filter(|(_, action)| action.is_ignore());
        ignored.fold(0, |all, (signal, _)| all | 1 << (signal - 1))
    }

    /// Whether a child that ends is forgotten without being waited for.
    pub(crate) fn wants_no_zombies(&self) -> bool {
        self.action(CHILD).is_ignore() || self.action(CHILD).flags & Action::NO_ZOMBIES != 0
    }

    pub(super) fn mask_of(&self, thread: ThreadId) -> u64 {
        self.threads.get(&thread).map_or(0, |its| its.mask)
    }

    pub(super) fn pending_for(&self, thread: ThreadId) -> u64 {
        self.pending.iter().filter(|sent| sent.is_for(thread)).fold(0, |all, sent| all | sent.bit())
    }

    /// Takes the lowest pending signal in `set`. The thread's own come first.
    pub(crate) fn take(&mut self, thread: ThreadId, set: u64) -> Option<Sent> {
        let due = self.pending.iter().enumerate().filter(|(_, sent)| sent.is_for(thread) && sent.bit() & set != 0);
        let (index, _) = due.min_by_key(|(_, sent)| (sent.target.is_none(), sent.signal))?;
        Some(self.pending.remove(index))
    }

    /// Gives the old action.
    pub(crate) fn install(&mut self, signal: i32, action: Action) -> Result<Action, Errno> {
        if public_bit(signal).is_err() || signal == KILL || signal == STOP {
            return Err(Errno::INVAL);
        }
        let old = self.actions.insert(signal, action).unwrap_or(Action::DEFAULT);
        if self.ignores(signal) {
            self.pending.retain(|sent| sent.signal != signal);
        }
        Ok(old)
    }

    /// Drops what the child of a `fork` does not inherit.
    pub(crate) fn enter_child(&mut self, survivor: ThreadId) {
        self.threads.retain(|&thread, _| thread == survivor);
        (self.pending, self.timers) = Default::default();
    }

    /// What outlasts an `exec` by `survivor`, which becomes the first thread.
    pub(crate) fn after_exec(mut self, survivor: ThreadId) -> Self {
        self.pending.retain(|sent| sent.is_for(survivor));
        let ignored = self.actions.iter().filter(|(_, action)| action.is_ignore());
        let first = ThreadSignals { mask: self.mask_of(survivor), ..ThreadSignals::default() };
        Self {
            actions: ignored.map(|(&signal, _)| (signal, Action::IGNORE)).collect(),
            threads: [(ThreadId(0), first)].into_iter().collect(),
            pending: self.pending.into_iter().map(Sent::for_other_memory).collect(),
            timers: self.timers.after_exec(),
            ..Self::default()
        }
    }
}
