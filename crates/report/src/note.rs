//! What a remark says of its place.

use std::fmt::{self, Display, Formatter};

use llvet_semantics::Rule;

use crate::{EarlierAccess, Fault, Mode, Role};

/// One move of poison or undef.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Hop {
    /// Into memory.
    Stored,
    /// Out of memory.
    Loaded,
    /// Into a callee.
    Passed,
    /// Out of a callee.
    Returned,
}

impl Hop {
    /// "stored", "loaded", "passed" or "returned".
    pub fn verb(self) -> &'static str {
        match self {
            Self::Stored => "stored",
            Self::Loaded => "loaded",
            Self::Passed => "passed",
            Self::Returned => "returned",
        }
    }
}

/// What happened at a remark's place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Note {
    /// Breaking a rule made poison.
    PoisonMade {
        /// The rule.
        rule: Rule,
        /// How: "2147483647 + 1 overflows i32".
        why: String,
        /// Whether the place has done so often, and `why` is of the last time.
        is_latest: bool,
    },
    /// A faulty load gave poison, since it may have been speculated.
    FaultyLoad(Box<Fault>),
    /// A faulty read gave poison, and has been reported.
    ReportedRead,
    /// Undef was made, for this reason.
    UndefMade(String),
    /// Poison or undef comes from a constant, which may have no known place.
    Literal {
        /// Whether the remark has the constant's place.
        has_place: bool,
    },
    /// Undef comes from memory that was never written.
    Unwritten {
        /// Whether the remark has the place where the object was made.
        has_place: bool,
    },
    /// Poison or undef moved on.
    Moved(Hop),
    /// What a faulty load gave is used in this role.
    Matters(Role),

    /// The global is defined.
    GlobalDefined,
    /// The object was allocated.
    Allocated,
    /// The stack object's lifetime ended.
    LifetimeEnded,
    /// The heap block was freed.
    Freed,
    /// The stack object was released.
    Released,

    /// The attribute or marker with this keyword is promised.
    Promised(&'static str),
    /// A defined value is promised.
    DefinedPromised,
    /// Invariance is promised.
    InvariancePromised,
    /// A store has this TBAA tag.
    TypePromised(String),
    /// The call that a promise binds.
    ForThisCall,
    /// The earlier of two accesses that a promise sets apart.
    OtherHalf(Mode),
    /// The earlier of two accesses that race.
    Raced(EarlierAccess),

    /// The callee is defined.
    CalleeDefined,
    /// The variadic arguments were passed.
    ArgumentsPassed,
    /// The exception was thrown.
    Thrown,
    /// A collector may have run.
    Statepoint,
    /// The process with this number was made.
    Forked(i32),
    /// A fuzz harness is running on the file with this name.
    FuzzInput(String),
    /// A thread waits.
    Waiting {
        /// The number of its process, if there are several.
        process: Option<i32>,
        /// Its number.
        thread: u32,
        /// What for.
        reason: String,
    },
}

impl Display for Note {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::PoisonMade { rule, why, is_latest } => {
                let when = if *is_latest { "; the last time," } else { ":" };
                write!(out, "the poison was made here{when} {why} [{}]", rule.name())
            }
            Self::FaultyLoad(fault) => write!(out, "the poison was made here: {fault}"),
            Self::ReportedRead => out.write_str("it comes from this read, which was reported above"),
            Self::UndefMade(why) => write!(out, "the undef was made here: {why}"),
            Self::Literal { has_place: false } => out.write_str("it comes from a constant `poison` or `undef`"),
            Self::Literal { has_place: true } => out.write_str("it comes from the constant `poison` or `undef` here"),
            Self::Unwritten { has_place: false } => out.write_str("it comes from uninitialised memory"),
            Self::Unwritten { has_place: true } => {
                out.write_str("it comes from uninitialised bytes of the object made here")
            }
            Self::Moved(Hop::Passed) => out.write_str("then it was passed to this call"),
            Self::Moved(hop) => write!(out, "then it was {} here", hop.verb()),
            Self::Matters(role) => write!(out, "what was read matters here, as {role}"),

            Self::GlobalDefined => out.write_str("the global is defined here"),
            Self::Allocated => out.write_str("the object was allocated here"),
            Self::LifetimeEnded => out.write_str("its lifetime ended here"),
            Self::Freed => out.write_str("it was freed here"),
            Self::Released => out.write_str("it was released here"),

            Self::Promised(keyword) => write!(out, "`{keyword}` is promised here"),
            Self::DefinedPromised => out.write_str("a defined value is promised here"),
            Self::InvariancePromised => out.write_str("invariance is promised here"),
            Self::TypePromised(tag) => write!(out, "{tag} is promised by this store"),
            Self::ForThisCall => out.write_str("for this call"),
            Self::OtherHalf(mode) => write!(out, "the earlier {mode}, with the other half of the promise"),
            Self::Raced(earlier) => write!(out, "the {earlier} was here"),

            Self::CalleeDefined => out.write_str("the callee is defined here"),
            Self::ArgumentsPassed => out.write_str("the arguments were passed here"),
            Self::Thrown => out.write_str("the exception came from here"),
            Self::Statepoint => out.write_str("a collector may have moved its object here"),
            Self::FuzzInput(name) => write!(out, "the harness's input is `{name}`"),
            Self::Forked(process) => write!(out, "this is in process {process}, which was made here"),
            Self::Waiting { process: None, thread, reason } => write!(out, "thread {thread} waits for {reason}"),
            Self::Waiting { process: Some(process), thread, reason } => {
                write!(out, "thread {thread} of process {process} waits for {reason}")
            }
        }
    }
}
