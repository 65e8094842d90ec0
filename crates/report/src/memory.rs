//! What can be wrong with an access, or with freeing a block.

use std::fmt::{self, Display, Formatter};

use llvet_ir::AttributeKind;
use llvet_semantics::Rule;

use crate::{Action, Allocator, Bytes, Mode, Place, Promiser};

/// An access of another thread: "atomic write by thread 2".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EarlierAccess {
    /// The thread's number.
    pub thread: u32,
    /// Whether it wrote.
    pub mode: Mode,
    /// Whether it was atomic.
    pub is_atomic: bool,
}

impl Display for EarlierAccess {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "{}{} by thread {}", if self.is_atomic { "atomic " } else { "" }, self.mode, self.thread)
    }
}

/// Why memory objects to an action.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Problem {
    /// The pointer is null, or just past it.
    Null,
    /// The pointer has no provenance, and no object lies at its address.
    NoObject,
    /// The pointer has no provenance, and the object at its address was never exposed.
    NotExposed,
    /// The pointer's provenance is that of no object.
    BasedOnNothing,
    /// The pointer's heap block was freed so long ago that nothing is remembered of it.
    FreedLongAgo,
    /// The same, for a stack object.
    ReleasedLongAgo,
    /// The heap block was freed.
    Freed,
    /// The stack object's function has returned.
    Released,
    /// The variable belongs to a thread that has ended.
    ThreadEnded,
    /// The stack object is outside its lifetime markers.
    OutsideLifetime,
    /// The bytes are not all in the object.
    OutOfBounds,
    /// The bytes are not all in the pointer's `inrange`, which is given as offsets in the object.
    OutOfRange(i64, i64),
    /// The bytes are not all in this variable of a section, which the pointer is based on.
    OutsideMember(String),
    /// The bytes are in this variable of a section, which is constant.
    ConstantMember(String),
    /// The object is constant.
    Constant,
    /// The bytes are in a page that has been unmapped.
    Unmapped,
    /// The bytes are in a page that allows no access.
    InaccessiblePage,
    /// The bytes are in a page that may only be read.
    ReadOnlyPage,
    /// The bytes are in a page that lies beyond the end of the mapped file.
    BeyondFile,
    /// The object is the program's code.
    Code,
    /// The object is an external variable that nothing defines. This is not UB.
    NotProvided,
    /// The address is outside every object, where a target may have memory. This is not UB.
    DeviceMemory,
    /// A volatile access is to the null page. This is not UB.
    VolatileNull,
    /// The address has less alignment than is claimed.
    Misaligned {
        /// What the access claims.
        claimed: u64,
        /// What the address has.
        actual: u64,
    },
    /// The ranges of a copy share this many bytes.
    Overlap(u64),

    /// The block was freed before.
    AlreadyFreed,
    /// The pointer is this far from the start of its block.
    Interior(i64),
    /// The object is no heap block.
    NotOnHeap,
    /// The block came from this other allocator.
    OtherAllocator(Allocator),
    /// A sized `delete` claims this other size.
    OtherSize(u64),

    /// It goes through an argument with this attribute: `readonly`, `readnone` or `nofree`.
    Forbidden(AttributeKind),
    /// It goes through a copy of an argument whose `captures` leaves it at most this.
    Captured(Option<Mode>),
    /// It goes through a pointer that was stored with `!captures`, which leaves it at most this.
    CapturedByStore(Option<Mode>),
    /// It reads what the call has yet to write, under `writeonly` or `initializes`.
    NotYetWritten(AttributeKind),
    /// It is volatile or atomic, and the first write under `initializes`.
    SpecialFirstWrite,
    /// It is not based on a `noalias` argument, through which the call accessed the bytes in this way.
    BypassesNoAlias(Mode),
    /// It is based on a `noalias` argument, but the call accessed the bytes in this way by another pointer.
    AliasedArgument(Mode),
    /// It is not based on a `noalias` result, through which the caller accessed the bytes in this way.
    BypassesResult(Mode),
    /// It is based on a `noalias` result, but the caller accessed the bytes in this way by another pointer.
    AliasedResult(Mode),
    /// `memory(...)` excludes it.
    ExcludedEffect,
    /// It frees what existed before a `nofree` call.
    NoFreeCall,
    /// It frees the object of a pointer that was made with `!nofree`.
    NoFreeObject,
    /// It frees the object of a `nofreeobj` argument during the call.
    NoFreeArgument,
    /// It frees the object of a `nofreeobj` result.
    NoFreeResult,
    /// It reaches the stack of a function that is in a `tail` call.
    TailCall,
    /// Alias scopes set it apart from an earlier access of this kind.
    AliasScope(Mode),
    /// Its `!noalias.addrspace` excludes this address space, which the object was made in.
    ExcludedAddressSpace(u32),
    /// It depends on an access of this kind in an earlier iteration of a loop that declares the two parallel.
    LoopCarried(Mode),
    /// It changes invariant memory.
    Invariant,
    /// It sees or stores another value than an earlier access of its `!invariant.group`.
    InvariantGroup,
    /// It changes memory that a TBAA tag calls constant.
    ConstantTag,
    /// It reads with one TBAA tag what was stored with another.
    TypeMismatch {
        /// The load's tag, described.
        loaded: String,
        /// The store's.
        stored: String,
    },
    /// It races with an access of another thread.
    Race {
        /// The running thread.
        thread: u32,
        /// The other access.
        earlier: EarlierAccess,
    },

    /// The pointer was hidden from a collector.
    Stale,
    /// The same, for a pointer that was made from an integer.
    StaleInteger,
}

impl Problem {
    /// The rule that it breaks; `None` if llvet only cannot model it.
    pub fn rule(&self, action: Action) -> Option<Rule> {
        let is_free = matches!(action, Action::Free(_));
        Some(match self {
            Self::NotProvided | Self::DeviceMemory | Self::VolatileNull => return None,
            Self::Code if matches!(action, Action::Access(Mode::Read, _)) => return None,
            Self::NoObject | Self::FreedLongAgo | Self::ReleasedLongAgo if is_free => Rule::InvalidFree,
            Self::Null => Rule::NullAccess,
            Self::NoObject | Self::NotExposed | Self::BasedOnNothing => Rule::NoProvenance,
            Self::FreedLongAgo | Self::Freed | Self::ThreadEnded | Self::Unmapped => Rule::UseAfterFree,
            Self::ReleasedLongAgo | Self::Released => Rule::UseAfterReturn,
            Self::OutsideLifetime => Rule::Lifetime,
            Self::OutOfBounds | Self::OutsideMember(_) | Self::InaccessiblePage | Self::BeyondFile => Rule::OutOfBounds,
            Self::OutOfRange(..) => Rule::InRange,
            Self::Constant | Self::ConstantMember(_) | Self::Code | Self::ReadOnlyPage => Rule::WriteToConstant,
            Self::Misaligned { .. } => Rule::Misaligned,
            Self::Overlap(_) => Rule::Overlap,
            Self::AlreadyFreed | Self::Interior(_) | Self::NotOnHeap => Rule::InvalidFree,
            Self::OtherAllocator(_) | Self::OtherSize(_) => Rule::MismatchedFree,
            Self::Forbidden(AttributeKind::ReadOnly) => Rule::ReadOnly,
            Self::Forbidden(AttributeKind::ReadNone) => Rule::ReadNone,
            Self::Forbidden(_) | Self::NoFreeCall | Self::NoFreeArgument | Self::NoFreeResult => Rule::NoFree,
            Self::NoFreeObject => Rule::NoFreeMetadata,
            Self::Captured(_) => Rule::Captures,
            Self::CapturedByStore(_) => Rule::CapturesMetadata,
            Self::ExcludedAddressSpace(_) => Rule::NoAliasAddressSpace,
            Self::LoopCarried(_) => Rule::ParallelAccesses,
            Self::NotYetWritten(AttributeKind::WriteOnly) => Rule::WriteOnly,
            Self::NotYetWritten(_) | Self::SpecialFirstWrite => Rule::Initializes,
            Self::BypassesNoAlias(_) | Self::AliasedArgument(_) => Rule::NoAlias,
            Self::BypassesResult(_) | Self::AliasedResult(_) => Rule::NoAliasResult,
            Self::ExcludedEffect => Rule::MemoryEffects,
            Self::TailCall => Rule::TailCall,
            Self::AliasScope(_) => Rule::AliasScope,
            Self::Invariant | Self::ConstantTag => Rule::Invariant,
            Self::InvariantGroup => Rule::InvariantGroup,
            Self::TypeMismatch { .. } => Rule::Tbaa,
            Self::Race { .. } => Rule::DataRace,
            Self::Stale | Self::StaleInteger => Rule::StalePointer,
        })
    }
}

/// An action that memory objects to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MemoryFault {
    /// What the program did.
    pub action: Action,
    /// Where.
    pub place: Place,
    /// What is wrong with it.
    pub problem: Problem,
    /// Whose promise it breaks, if it breaks one and that is still known.
    pub promiser: Option<Promiser>,
}

impl MemoryFault {
    /// "write of 4 bytes at offset 0 of the 4-byte global @g", or "freeing the 16-byte heap block".
    fn deed(&self) -> String {
        match self.action {
            Action::Free(_) => format!("freeing {}", self.place.object()),
            Action::InputOutput => self.action.to_string(),
            _ => format!("{} at {}", self.action, self.place),
        }
    }

    fn promiser(&self) -> String {
        self.promiser.as_ref().map_or("an argument".to_owned(), Promiser::to_string)
    }

    /// " (line 12)", of the promiser's header.
    fn line(&self) -> String {
        let line = self.promiser.as_ref().and_then(|promiser| promiser.line);
        line.map(|line| format!(" (line {line})")).unwrap_or_default()
    }
}

fn past_tense(mode: Mode) -> &'static str {
    if mode == Mode::Write { "wrote" } else { "read" }
}

impl Display for MemoryFault {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let Self { action, place, .. } = self;
        let (deed, object, promiser, line) = (self.deed(), place.object(), self.promiser(), self.line());
        let is_free = matches!(action, Action::Free(_));
        let is_read = matches!(action, Action::Access(Mode::Read, _));
        match &self.problem {
            Problem::Null => match place {
                Place::Address(offset @ 1..) => write!(out, "{action} at offset {offset} from a null pointer"),
                _ => write!(out, "{action} through a null pointer"),
            },
            Problem::NoObject if is_free => write!(out, "{action} of {place}, which is in no live exposed object"),
            Problem::NoObject => write!(out, "{deed}, which is in no object"),
            Problem::NotExposed => {
                write!(out, "{action} through an integer reaches {place}, whose address was never exposed")
            }
            Problem::BasedOnNothing => write!(out, "{action} through a pointer that is based on no object"),
            Problem::FreedLongAgo | Problem::ReleasedLongAgo if is_free => {
                write!(out, "{action} of an object that was released long ago")
            }
            Problem::FreedLongAgo => write!(out, "{action} of a heap block that was released long ago"),
            Problem::ReleasedLongAgo => write!(out, "{action} of a stack object that was released long ago"),
            Problem::Freed => write!(out, "{deed}, which was freed"),
            Problem::Released => write!(out, "{deed}, which was released"),
            Problem::ThreadEnded => write!(out, "{deed}, whose thread has ended"),
            Problem::OutsideLifetime => write!(out, "{deed}, which is outside its lifetime"),
            Problem::OutOfBounds => write!(out, "{deed} is out of bounds"),
            Problem::OutOfRange(start, end) => {
                write!(out, "{deed} is outside the pointer's `inrange`, which is from offset {start} to {end}")
            }
            Problem::OutsideMember(name) => {
                write!(out, "{deed} is out of the bounds of {name}, which the pointer is based on")
            }
            Problem::ConstantMember(name) => write!(out, "{deed}, where {name} is constant"),
            Problem::Constant => write!(out, "{deed}, which is constant"),
            Problem::Unmapped => write!(out, "{deed} reaches a page that was unmapped"),
            Problem::InaccessiblePage => write!(out, "{deed} reaches a page that allows no access"),
            Problem::ReadOnlyPage => write!(out, "{deed} reaches a page that may only be read"),
            Problem::BeyondFile => write!(out, "{deed} reaches a page beyond the end of the mapped file"),
            Problem::Code if is_read => write!(out, "{action} of a function's machine code"),
            Problem::Code => write!(out, "{action} to a function"),
            Problem::NotProvided => write!(out, "{action} of {object}, which llvet does not provide"),
            Problem::DeviceMemory => write!(out, "{deed}, outside every object: llvet has no device memory"),
            Problem::VolatileNull => write!(out, "volatile {deed}, which LangRef allows and most targets trap on"),
            Problem::Misaligned { claimed, actual } => {
                write!(out, "{action} claims alignment {claimed}, but its address, {place}, has only {actual}")
            }
            Problem::Overlap(shared) => {
                write!(out, "{action} between ranges of {object} that overlap by {}", Bytes(*shared))
            }

            Problem::AlreadyFreed => write!(out, "{action} of {object}, which was already freed"),
            Problem::Interior(offset) => write!(out, "{action} of a pointer {offset} bytes into {object}"),
            Problem::NotOnHeap => write!(out, "{action} of {object}, which is not on the heap"),
            Problem::OtherAllocator(actual) => {
                write!(out, "{action} of {object}, which came from {}", actual.names().0)
            }
            Problem::OtherSize(claimed) => write!(out, "{action} of {} for {object}", Bytes(*claimed)),

            Problem::Forbidden(attribute) => {
                write!(out, "{deed} goes through {promiser}, which is `{}`", attribute.keyword())
            }
            Problem::Captured(left) => {
                let allowed = if left.is_some() { "only reads" } else { "no access" };
                write!(
                    out,
                    "{deed} goes through a copy of {promiser}, whose `captures` allows {allowed} after the call"
                )
            }
            Problem::CapturedByStore(left) => {
                let allowed = if left.is_some() { "only reads" } else { "no access" };
                write!(out, "{deed} goes through a pointer that was stored with `!captures`, which allows {allowed}")
            }
            Problem::NotYetWritten(attribute) => {
                let attribute = attribute.keyword();
                write!(out, "{promiser} is `{attribute}`{line}, and the call has not yet written what it reads")
            }
            Problem::SpecialFirstWrite => {
                write!(out, "{deed} is volatile or atomic, but is the first under `initializes` on {promiser}")
            }
            Problem::BypassesNoAlias(earlier) => {
                let earlier = past_tense(*earlier);
                write!(out, "{deed} bypasses `noalias` {promiser}, through which the call {earlier} those bytes")
            }
            Problem::AliasedArgument(earlier) => {
                let earlier = past_tense(*earlier);
                write!(out, "{deed} goes through `noalias` {promiser}, but the call {earlier} those bytes another way")
            }
            Problem::BypassesResult(earlier) => write!(
                out,
                "{deed} bypasses the `noalias` result of {promiser}, through which this function {} those bytes",
                past_tense(*earlier)
            ),
            Problem::AliasedResult(earlier) => write!(
                out,
                "{deed} goes through the `noalias` result of {promiser}, but this function {} those bytes another way",
                past_tense(*earlier)
            ),
            Problem::ExcludedEffect if is_read => write!(out, "`memory(...)` of {promiser}{line} excludes the {deed}"),
            Problem::ExcludedEffect => write!(out, "{deed} is excluded by `memory(...)` of {promiser}"),
            Problem::NoFreeCall => write!(out, "{deed}, which existed before `nofree` {promiser} was called"),
            Problem::NoFreeArgument => write!(out, "{deed}, the object of {promiser}, which is `nofreeobj`"),
            Problem::NoFreeResult => write!(out, "{deed}, to which a call returned a `nofreeobj` pointer"),
            Problem::NoFreeObject => write!(out, "{deed}, to which a pointer was made with `!nofree`"),
            Problem::TailCall => write!(out, "{deed} reaches the stack of a caller that made a `tail` call"),
            Problem::AliasScope(earlier) => {
                write!(out, "{deed} overlaps an earlier {earlier} that alias scopes set apart from it")
            }
            Problem::ExcludedAddressSpace(space) => {
                write!(out, "{deed}, which is in address space {space}, is excluded by `!noalias.addrspace`")
            }
            Problem::LoopCarried(earlier) => {
                write!(out, "{deed} overlaps a {earlier} of an earlier iteration, but the loop declares them parallel")
            }
            Problem::Invariant => write!(out, "{deed} changes memory that is invariant"),
            Problem::InvariantGroup => {
                write!(
                    out,
                    "{deed} has another value than an earlier `!invariant.group` access through the same pointer"
                )
            }
            Problem::ConstantTag => write!(out, "{deed} changes memory that a `!tbaa` tag calls constant"),
            Problem::TypeMismatch { loaded, stored } => write!(out, "{deed} as {loaded} sees a store of {stored}"),
            Problem::Race { thread, earlier } => {
                write!(out, "data race: {deed} by thread {thread} is not ordered after the {earlier}")
            }

            Problem::Stale | Problem::StaleInteger => {
                let route = match (&self.problem, action) {
                    (Problem::StaleInteger, _) => " through an integer made from",
                    (_, Action::Access(..)) => " through",
                    _ => "",
                };
                write!(out, "{action}{route} a pointer to {object} that was hidden from the collector at a statepoint")
            }
        }
    }
}
