//! One thread of the program: its frames, and all that ends with them.

use llvet_ir::Global;
use llvet_semantics::Value;
use rustc_hash::FxHashMap;

use crate::execute::VariadicArguments;
use crate::memory::Stack;
use crate::promise::{ActiveScope, Histories, Region};
use crate::trace::{Callers, Point, Routine};
use crate::{Pointer, ThreadId};

/// An active call, of a function of the module or the host.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame {
    pub routine: Routine,
    /// The instruction that is running. The fast engine sets it only where something may look.
    pub position: u32,
    /// Where the engine goes on, in its own terms.
    pub pc: u32,
    pub window: Window,
    /// The fast engine's register for the result, counted from the caller's window.
    pub result: u16,
    pub callers: Callers,
    /// Whether it has stack objects, promises or an [`Extra`].
    pub needs_cleanup: bool,
    /// Whether its `ret` has more to do than the fast engine's does.
    pub leaves_slowly: bool,
    /// Its entry in its thread's [`Histories`].
    pub history: u32,
}

/// A frame's registers, in the engine's own units.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Window {
    pub start: u32,
    pub end: u32,
}

impl Frame {
    #[inline(always)]
    pub fn new(routine: Routine, position: u32, pc: u32, window: Window) -> Self {
        Self {
            routine,
            position,
            pc,
            window,
            result: 0,
            callers: Callers::UNKNOWN,
            needs_cleanup: false,
            leaves_slowly: true,
            history: Histories::NONE,
        }
    }

    #[inline(always)]
    pub fn is_host(&self) -> bool {
        self.position == Point::HEADER
    }

    #[inline(always)]
    pub fn point(&self) -> Point {
        Point { routine: self.routine, position: self.position }
    }

    /// The instructions from the function's start through the running one; none for a host function.
    #[inline(always)]
    pub fn reached(&self) -> i64 {
        self.position.wrapping_add(1).into()
    }
}

/// A call that `longjmp` may return from again.
#[derive(Clone, Copy, Debug)]
pub(crate) struct JumpTarget {
    pub number: u64,
    pub position: u32,
    pub pc: u32,
    /// How many stack objects the thread had.
    pub locals: usize,
}

/// What few frames need.
#[derive(Default)]
pub(crate) struct Extra {
    pub depth: usize,
    pub variadic: Option<VariadicArguments>,
    /// The `returned` argument, with its index.
    pub must_return: Option<(usize, Value)>,
    /// Whether the caller's stack objects are barred for it.
    pub is_tail_call: bool,
    pub jump_targets: Vec<JumpTarget>,
    pub continuation: Option<crate::Continuation>,
    /// Whether the continuation takes any exception that reaches the frame.
    pub catches: bool,
}

pub(crate) enum Status {
    Running,
    /// Its host function is to go on, after a wait that ended on time or not.
    Waking {
        timed_out: bool,
    },
    Waiting {
        reason: String,
        deadline: Option<u64>,
    },
}

pub(crate) struct Thread<R> {
    pub id: ThreadId,
    pub status: Status,
    pub frames: Vec<Frame>,
    pub extras: Vec<Extra>,
    pub registers: R,
    pub stack: Stack,
    pub scopes: Vec<ActiveScope>,
    pub regions: Vec<Region>,
    pub histories: Histories,
    pub thread_locals: FxHashMap<Global, Pointer>,
    /// The exception and the selector that the next `landingpad` gives.
    pub landing: (Pointer, i32),
}

impl<R: Default> Thread<R> {
    pub fn new(id: ThreadId, status: Status) -> Self {
        Self {
            id,
            status,
            frames: vec![Frame::new(Routine::RUNTIME, Point::HEADER, 0, Window::default())],
            extras: Vec::new(),
            registers: R::default(),
            stack: Stack::default(),
            scopes: Vec::new(),
            regions: Vec::new(),
            histories: Histories::default(),
            thread_locals: FxHashMap::default(),
            landing: (Pointer::NULL, 0),
        }
    }
}

impl<R> Thread<R> {
    #[inline(always)]
    pub fn top(&self) -> &Frame {
        self.frames.last().expect("the runtime's frame is never left")
    }

    #[inline(always)]
    pub fn top_mut(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("the runtime's frame is never left")
    }

    /// The index of the newest frame.
    #[inline(always)]
    pub fn depth(&self) -> usize {
        self.frames.len() - 1
    }

    pub fn existing_extra(&mut self) -> Option<&mut Extra> {
        let depth = self.depth();
        self.extras.last_mut().filter(|extra| extra.depth == depth)
    }

    /// The newest frame's.
    pub fn extra(&mut self) -> &mut Extra {
        self.extra_at(self.depth())
    }

    /// Whether the frame at `depth` is a host function that waits in [`Reply::Try`](crate::Reply::Try).
    pub fn host_catches_at(&self, depth: usize) -> bool {
        self.frames[depth].is_host() && self.extras.iter().rev().any(|extra| extra.depth == depth && extra.catches)
    }

    pub fn extra_at(&mut self, depth: usize) -> &mut Extra {
        let after = self.extras.iter().rposition(|extra| extra.depth <= depth).map_or(0, |index| index + 1);
        if after > 0 && self.extras[after - 1].depth == depth {
            return &mut self.extras[after - 1];
        }
        self.frames[depth].needs_cleanup = true;
        self.extras.insert(after, Extra { depth, ..Extra::default() });
        &mut self.extras[after]
    }
}
