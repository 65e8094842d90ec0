//! All that the dispatch loop works on, but for the registers.

use llvet_machine::engine::{CallerTable, Frame, Origins, Program, Variadics};
use llvet_memory::{ActiveScopes, AliasLogs, Heap, Races, Routine, Slot, Stack, ThreadId};
use rustc_hash::FxHashMap;

use crate::backend::{Caller, ObjectTable, Planes, TrailLog};
use crate::bytecode::Code;

/// The parts of the machine that operations need.
///
/// The loop passes it to functions that are never inlined. So it stays in memory, and the processor's registers are
/// left for what every operation needs.
pub(crate) struct Core<'a> {
    pub objects: &'a mut ObjectTable,
    pub planes: Planes<'a>,
    pub code: &'a Code,
    /// The steps left until the deadline.
    pub fuel: i64,
    pub frames: &'a mut Vec<Frame>,
    pub thread: ThreadId,
    pub heap: Heap<'a>,
    pub has_regions: bool,
    pub callers: &'a mut CallerTable,
    pub stack: &'a mut Stack,
    pub scopes: &'a mut ActiveScopes,
    pub races: &'a mut Races,
    pub alias_logs: &'a mut AliasLogs<TrailLog>,
    pub last_entered: &'a mut FxHashMap<Routine, u32>,
    pub variadics: &'a mut Variadics,
    pub origins: &'a mut Origins,
    pub program: &'a Program<'a>,
    pub max_frames: usize,
    /// What the machine's methods of these names say. No operation changes either.
    pub runs_alone: bool,
    pub resumes_at_once: bool,
    /// The last word at which a callee's frame may end.
    pub room: usize,
    /// The function that returned last.
    pub returned_from: Routine,
    /// Those that operations have taken since a watcher last asked.
    pub detours: Detours,
}

/// What an operation has needed beyond its shortest path.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Detours {
    /// Its object's capability was not enough.
    pub second_try: bool,
    /// It loaded a pointer as an integer.
    pub exposure: bool,
    /// It was a second try while races were looked for.
    pub races: bool,
    /// It was a second try with a pointer that has no provenance.
    pub bare: bool,
    /// It only repeated an entry in the log of alias scopes, with no declaration between the two.
    pub repeat: bool,
}

impl Core<'_> {
    /// The depth of the newest frame.
    #[inline(always)]
    pub(super) fn depth(&self) -> u32 {
        self.frames.len() as u32 - 1
    }

    /// Whether a stack object is the newest frame's.
    #[inline(always)]
    pub(super) fn owns(&self, slot: Slot) -> bool {
        self.stack.locals_at(self.depth()).any(|local| local.slot == slot)
    }

    #[inline(always)]
    pub(super) fn caller(&self) -> Caller {
        Caller { thread: self.thread, depth: self.depth() }
    }
}
