//! What memory says when something is wrong, and what it may ask of the running program.

use std::ops::Range;

use llvet_ir::Metadata;
use llvet_report::{Action, Problem};

use super::{Access, Point, Pointer, Routine, Slot, Trace};

/// The call that a promise binds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Promise {
    /// The call.
    pub call: Point,
    /// What it reached.
    pub callee: Routine,
    /// The argument that the promise is about, if any.
    pub argument: Option<u32>,
}

/// What LangRef makes of a problem.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Consequence {
    /// Undefined behaviour.
    Undefined,
    /// Undefined behaviour, but of a kind that optimisers bring about by speculating this read.
    MayBeSpeculated,
    /// Undefined behaviour, but of a kind that optimisers bring about by speculating an earlier read.
    EarlierMayBeSpeculated,
    /// Undefined behaviour by the letter, but what an allocator does when it takes memory back.
    MayBeReuse,
    /// The read gives poison at these addresses.
    Poison(Range<u64>),
    /// A data race: a read gives undef at these addresses.
    Race(Range<u64>),
    /// It may be defined, but llvet does not model it.
    Unmodelled,
}

/// Something that memory objects to.
#[derive(Clone, Debug)]
pub struct Breach {
    /// What the program did.
    pub action: Action,
    /// Where.
    pub address: u64,
    /// The object, if there is one.
    pub object: Option<Slot>,
    /// What is wrong.
    pub problem: Problem,
    /// What follows from that.
    pub consequence: Consequence,
    /// The call whose promise is broken.
    pub promise: Option<Promise>,
    /// The other place that the problem involves: an earlier access, or an instruction that made a promise.
    pub other: Option<Trace>,
}

impl Breach {
    /// Undefined behaviour of any action.
    pub fn new(action: Action, pointer: Pointer, object: Option<Slot>, problem: Problem) -> Self {
        let consequence = Consequence::Undefined;
        Self { action, address: pointer.address, object, problem, consequence, promise: None, other: None }
    }

    /// Undefined behaviour of an access to an object.
    pub fn of(access: &Access, object: Slot, problem: Problem) -> Self {
        Self::new(access.action(), access.pointer, Some(object), problem)
    }

    /// The same, with another consequence.
    #[must_use]
    pub fn with(self, consequence: Consequence) -> Self {
        Self { consequence, ..self }
    }

    /// The same, as a breach of a call's promise.
    #[must_use]
    pub fn against(self, promise: Promise) -> Self {
        Self { promise: Some(promise), ..self }
    }

    /// The same, involving another place.
    #[must_use]
    pub fn involving(self, other: Trace) -> Self {
        Self { other: Some(other), ..self }
    }
}

/// The running program, as memory sees it. Memory asks only when it must record a place or judge a rare case.
pub trait Actor {
    /// The running instruction.
    fn point(&self) -> Point;

    /// The same, with its callers.
    fn trace(&mut self) -> Trace;

    /// The depth of the newest call.
    fn depth(&self) -> u32;

    /// The instruction that the call at `depth` is running.
    fn point_at(&self, depth: u32) -> Point;

    /// Whether the running instruction may find memory at null.
    fn null_may_be_valid(&self) -> bool;

    /// Whether the address of the global that is defined at `global` may stand for an argument of the call at `depth`.
    fn may_substitute(&self, global: Point, depth: u32) -> bool;

    /// Whether the object that was made at `made` may be beyond the reach of the module whose function runs at `depth`.
    fn is_inaccessible(&self, made: Point, depth: u32) -> bool;

    /// Whether a free is the doing of a library function that was called from `depth` or deeper, and that is declared
    /// `nofree` although it frees.
    fn is_excused_free(&self, depth: u32) -> bool;

    /// Whether accesses with these TBAA tags may alias.
    fn tags_may_alias(&self, first: Metadata, second: Metadata) -> bool;

    /// A TBAA tag, as reports name it.
    fn describe_tag(&self, tag: Metadata) -> String;
}
