//! One thread of the program: its frames, and all that ends with them.

use llvet_ir::{Block, Global};
use llvet_memory::{AliasLogId, Callers, IterationLog, Point, Pointer, Routine, Slot, ThreadId};
use llvet_semantics::float::Environment;
use llvet_semantics::{Byte, Value};
use rustc_hash::FxHashMap;

use crate::boundary::Continuation;
use crate::program::Operand;

/// An active call, of a function of the module or the host.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    /// Its function.
    pub routine: Routine,
    /// The instruction that is running. An engine need set it only where something may look.
    pub position: u32,
    /// Where the engine goes on, in its own terms.
    pub pc: u32,
    /// Its registers.
    pub window: Window,
    /// For the engine's use: the caller's register for the result.
    pub result: u16,
    /// What ends with it.
    pub cleanup: Cleanup,
    /// Whether only the machine can end it. An engine clears this on frames that it knows how to end.
    pub leaves_slowly: bool,
    /// Its callers, once they have been recorded.
    pub callers: Callers,
    /// Its log of alias scopes, once it has needed one.
    pub alias_log: AliasLogId,
}

/// What must be done when a frame ends. Each includes the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cleanup {
    /// Nothing.
    Nothing,
    /// Its stack objects are released, and its caller's come back in reach.
    Locals,
    /// The scopes on its arguments end.
    Scopes,
    /// Its other promises end, and what few frames need is dropped.
    Everything,
}

/// A frame's registers, in the engine's own units.
#[derive(Clone, Copy, Debug, Default)]
pub struct Window {
    /// The first.
    pub start: u32,
    /// One past the last.
    pub end: u32,
}

impl Frame {
    /// A frame that owns nothing yet.
    #[inline(always)]
    pub fn new(routine: Routine, position: u32, pc: u32, window: Window) -> Self {
        Self {
            routine,
            position,
            pc,
            window,
            result: 0,
            cleanup: Cleanup::Nothing,
            leaves_slowly: true,
            callers: Callers::UNKNOWN,
            alias_log: AliasLogId::NONE,
        }
    }

    /// Whether it is a host function's.
    #[inline(always)]
    pub fn is_host(&self) -> bool {
        self.position == Point::HEADER
    }

    /// Its running instruction.
    #[inline(always)]
    pub fn point(&self) -> Point {
        Point { routine: self.routine, position: self.position }
    }

    /// Notes that it owns something more.
    #[inline(always)]
    pub fn needs(&mut self, cleanup: Cleanup) {
        self.cleanup = self.cleanup.max(cleanup);
    }

    /// The instructions from the function's start through the running one; none for a host function.
    #[inline(always)]
    pub(crate) fn reached(&self) -> i64 {
        self.position.wrapping_add(1).into()
    }
}

/// The running instruction of the newest frame that is not the host's.
#[inline]
pub(super) fn running_point(frames: &[Frame]) -> Point {
    frames.iter().rfind(|frame| !frame.is_host()).map_or(Point::NONE, Frame::point)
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

/// The place of the next variadic argument: two offsets in the register area, and an address in the overflow area.
#[derive(Clone, Copy, Debug)]
pub(crate) struct VariadicCursor {
    pub general: u64,
    pub vector: u64,
    pub overflow: u64,
}

/// What `llvm.va_start` points a list at.
#[derive(Clone, Copy, Debug)]
pub(crate) struct VariadicArguments {
    pub first: VariadicCursor,
    pub registers: Pointer,
    pub overflow: Pointer,
}

/// The variadic arguments of a thread's calls, each with its depth and its function.
///
/// A return leaves its entry behind, and costs nothing. That is harmless, since each call of a variadic function replaces it.
#[derive(Clone, Debug, Default)]
pub struct Variadics(Vec<(usize, Routine, VariadicArguments)>);

impl Variadics {
    /// For the newest of `frames`, which has just begun.
    #[inline]
    pub(crate) fn set(&mut self, frames: &[Frame], arguments: Option<VariadicArguments>) {
        while self.0.pop_if(|(depth, ..)| *depth >= frames.len()).is_some() {}
        self.0.extend(frames.last().zip(arguments).map(|(frame, arguments)| (frames.len(), frame.routine, arguments)));
    }

    /// Those of the newest of `frames`.
    #[inline]
    pub(crate) fn get(&mut self, frames: &[Frame]) -> Option<VariadicArguments> {
        while self.0.pop_if(|(depth, ..)| *depth > frames.len()).is_some() {}
        let &(depth, routine, arguments) = self.0.last()?;
        (depth == frames.len() && routine == frames.last()?.routine).then_some(arguments)
    }
}

/// What the accesses of an `!invariant.group` have seen or stored.
#[derive(Clone)]
pub(crate) struct GroupValue {
    pub bytes: Vec<Byte>,
    /// The first of them that had defined bytes.
    pub point: Point,
}

/// What few frames need.
#[derive(Clone, Default)]
pub(crate) struct Extra {
    pub depth: u32,
    /// The `returned` argument, with its index.
    pub must_return: Option<(usize, Value)>,
    pub jump_targets: Vec<JumpTarget>,
    pub continuation: Option<Continuation>,
    /// Whether the continuation takes any exception that reaches the frame.
    pub catches: bool,
    /// Whether an argument was poison or undef, which frees it from `nocreateundeforpoison`.
    pub had_undefined_argument: bool,
    /// Whether neither this call nor any that it is part of is `nosync`, if that has been looked up.
    pub is_outside_nosync: bool,
    /// Its `alloca inalloca` objects that have served a call, with their serials, since slots are reused.
    pub spent_arguments: FxHashMap<Slot, u64>,
    /// By the pointer that each group is tied to.
    pub invariant_groups: FxHashMap<Operand, GroupValue>,
    /// By the header of each parallel loop.
    pub iteration_logs: FxHashMap<Block, IterationLog>,
    /// For the frame of an interruption.
    pub interrupted: Option<Box<Interrupted>>,
}

/// What a thread sets aside while it is interrupted.
#[derive(Clone)]
pub(crate) struct Interrupted {
    pub status: Status,
    pub last_entered: FxHashMap<Routine, u32>,
}

/// A statepoint whose call has not returned.
#[derive(Clone)]
pub(crate) struct ActiveStatepoint {
    pub depth: u32,
    pub number: u64,
    /// Where its values start in [`Statepoints::live`].
    pub start: usize,
}

/// What a collector would know of one thread.
#[derive(Clone, Default)]
pub(crate) struct Statepoints {
    /// How many the thread has entered.
    pub epoch: u64,
    pub latest: Option<Point>,
    pub active: Vec<ActiveStatepoint>,
    pub live: Vec<Value>,
}

#[derive(Clone)]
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

/// A thread, with registers of type `R`.
pub struct Thread<R> {
    /// Its active calls. The index of a frame is its *depth*, and the runtime's is at depth 0.
    pub frames: Vec<Frame>,
    /// The engine's.
    pub registers: R,
    /// The depth at which each `norecurse` function was last entered. It is active exactly if it is still there.
    pub last_entered: FxHashMap<Routine, u32>,
    /// What `llvm.va_start` finds.
    pub variadics: Variadics,
    pub(crate) id: ThreadId,
    pub(crate) status: Status,
    /// Whether the host wants it before it goes on.
    pub(crate) is_interrupted: bool,
    /// By rising depth.
    pub(crate) extras: Vec<Extra>,
    pub(crate) thread_locals: FxHashMap<Global, Pointer>,
    pub(crate) statepoints: Statepoints,
    /// The exception and the selector that the next `landingpad` gives.
    pub(crate) landing: (Pointer, i32),
    pub(crate) float_environment: Environment,
}

impl<R: Default> Thread<R> {
    pub(crate) fn new(id: ThreadId, status: Status) -> Self {
        Self {
            frames: vec![Frame::new(Routine::RUNTIME, Point::HEADER, 0, Window::default())],
            registers: R::default(),
            last_entered: FxHashMap::default(),
            variadics: Variadics::default(),
            id,
            status,
            is_interrupted: false,
            extras: Vec::new(),
            thread_locals: FxHashMap::default(),
            statepoints: Statepoints::default(),
            landing: (Pointer::NULL, 0),
            float_environment: Environment::default(),
        }
    }
}

impl<R> Thread<R> {
    /// A copy for a child process, given one of its registers.
    pub(crate) fn copy_with(&self, registers: R) -> Self {
        Self {
            frames: self.frames.clone(),
            registers,
            last_entered: self.last_entered.clone(),
            variadics: self.variadics.clone(),
            status: self.status.clone(),
            extras: self.extras.clone(),
            thread_locals: self.thread_locals.clone(),
            statepoints: self.statepoints.clone(),
            ..*self
        }
    }

    /// The newest frame.
    #[inline(always)]
    pub fn top(&self) -> &Frame {
        self.frames.last().expect("the runtime's frame is never left")
    }

    /// The newest frame.
    #[inline(always)]
    pub fn top_mut(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("the runtime's frame is never left")
    }

    /// The depth of the newest frame.
    #[inline(always)]
    pub fn depth(&self) -> u32 {
        self.frames.len() as u32 - 1
    }

    /// Whether a `norecurse` function has a frame.
    pub(crate) fn is_active(&self, routine: Routine) -> bool {
        let frame = self.last_entered.get(&routine).and_then(|&depth| self.frames.get(depth as usize));
        frame.is_some_and(|frame| frame.routine == routine)
    }

    pub(crate) fn existing_extra(&mut self) -> Option<&mut Extra> {
        let depth = self.depth();
        self.extras.last_mut().filter(|extra| extra.depth == depth)
    }

    /// The newest frame's.
    pub(crate) fn extra(&mut self) -> &mut Extra {
        self.extra_at(self.depth())
    }

    pub(crate) fn extra_at(&mut self, depth: u32) -> &mut Extra {
        let after = self.extras.iter().rposition(|extra| extra.depth <= depth).map_or(0, |index| index + 1);
        if after > 0 && self.extras[after - 1].depth == depth {
            return &mut self.extras[after - 1];
        }
        self.frames[depth as usize].needs(Cleanup::Everything);
        self.extras.insert(after, Extra { depth, ..Extra::default() });
        &mut self.extras[after]
    }

    /// Whether the frame at `depth` is a host function that waits in [`Reply::Try`](crate::Reply::Try).
    pub(crate) fn host_catches_at(&self, depth: u32) -> bool {
        self.frames[depth as usize].is_host()
            && self.extras.iter().rev().any(|extra| extra.depth == depth && extra.catches)
    }

    pub(crate) fn is_ready(&self) -> bool {
        self.is_interrupted || !matches!(self.status, Status::Waiting { .. })
    }

    /// When its wait ends at the latest.
    pub(crate) fn deadline(&self) -> Option<u64> {
        if let Status::Waiting { deadline, .. } = self.status { deadline } else { None }
    }
}
