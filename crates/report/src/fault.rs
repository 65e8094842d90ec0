//! What a finding says happened.

use std::fmt::{self, Display, Formatter};
use std::time::Duration;

use llvet_ir::AttributeKind;
use llvet_semantics::{Rule, Scalar, State};

use crate::{Bytes, DescribedObject, MemoryFault, Place, Role};

/// What happened.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// Memory objects to an access or a free.
    Memory(MemoryFault),
    /// Poison or undef is used where this rule forbids it. With no rule, the entry point returned it.
    UndefinedUse(Option<Rule>, Role, Taint),
    /// A value breaks what is promised of it, and may not be poison.
    Value(Role, BrokenValue),
    /// A pointer does not reach the bytes that are promised.
    NotDereferenceable(Role, Bytes, NotDereferenceable),
    /// Something is wrong with a call of the named function.
    Call(String, CallProblem),
    /// What is called is no function.
    InvalidCallee(Place),
    /// The named register, or an unnamed one, holds a pointer that a statepoint did not relocate.
    StaleRegister(Option<String>),
    /// A field of a collected object is uninitialised at a statepoint.
    UninitialisedField(DescribedObject, u64),
    /// A load was faulty, but its value never mattered.
    Speculated(Box<Fault>),
    /// Heap blocks from one place cannot be reached at exit.
    Leak {
        /// Their total size.
        size: Bytes,
        /// Their number.
        blocks: u64,
    },
    /// Every thread waits.
    Deadlock,
    /// The program executed `llvm.trap` or one of its kin.
    Trap {
        /// Whether that was `llvm.debugtrap`.
        is_breakpoint: bool,
    },
    /// The process died of this signal, for this reason.
    Signal(i32, String),
    /// The run hit a limit.
    Limit(Limit),
    /// One operation or library function says what is wrong with its own use, or what llvet does not model.
    Stated(Option<Rule>, String),
}

impl Fault {
    /// The rule that is broken, if one is.
    pub fn rule(&self) -> Option<Rule> {
        match self {
            Self::Memory(fault) => fault.problem.rule(fault.action),
            Self::UndefinedUse(rule, ..) | Self::Stated(rule, _) => *rule,
            Self::Value(_, broken) => Some(broken.rule()),
            Self::NotDereferenceable(.., NotDereferenceable::NotWritable(_)) => Some(Rule::Writable),
            Self::NotDereferenceable(..) => Some(Rule::Dereferenceable),
            Self::Call(_, problem) => Some(problem.rule()),
            Self::InvalidCallee(_) => Some(Rule::InvalidCallee),
            Self::StaleRegister(_) => Some(Rule::StalePointer),
            Self::UninitialisedField(..) => Some(Rule::UninitialisedField),
            Self::Speculated(fault) => fault.rule(),
            Self::Leak { .. } => Some(Rule::Leak),
            Self::Deadlock | Self::Trap { .. } | Self::Signal(..) | Self::Limit(_) => None,
        }
    }
}

impl Display for Fault {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Memory(fault) => fault.fmt(out),
            Self::UndefinedUse(_, role, taint) => write!(out, "{role} {taint}"),
            Self::Value(role, broken) => write!(out, "{role} {broken}, and it may not be poison"),
            Self::NotDereferenceable(role, length, why) => write!(out, "{role} promises {length}, but {why}"),
            Self::Call(callee, problem) => problem.word(callee, out),
            Self::InvalidCallee(Place::Address(0)) => out.write_str("the callee is null, which is not a function"),
            Self::InvalidCallee(place) => write!(out, "the callee is {place}, which is not a function"),
            Self::StaleRegister(name) => {
                let name = name.as_deref().unwrap_or("a pointer");
                write!(out, "{name} is used after a statepoint, without being relocated")
            }
            Self::UninitialisedField(object, field) => {
                write!(out, "field {field} of {object} is uninitialised at a statepoint")
            }
            Self::Speculated(fault) => {
                write!(out, "{fault}; the value never mattered, so an optimiser may have speculated the load")
            }
            Self::Leak { size, blocks } => {
                let plural = if *blocks == 1 { "" } else { "s" };
                write!(out, "{size} in {blocks} block{plural} allocated here cannot be reached at exit")
            }
            Self::Deadlock => out.write_str("deadlock: every thread is waiting"),
            Self::Limit(limit) => limit.fmt(out),
            Self::Trap { .. } => out.write_str("the program trapped"),
            Self::Signal(_, text) | Self::Stated(_, text) => out.write_str(text),
        }
    }
}

/// How a value falls short of being defined. It completes "the divisor ...".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Taint {
    /// It is poison.
    Poison,
    /// It is undef.
    Undef,
    /// The bits of this mask are undef.
    UndefBits(u128),
    /// Its undef mask may be too large.
    PerhapsUndef,
}

impl Taint {
    /// `None` for a defined value.
    pub fn of(value: &Scalar) -> Option<Self> {
        match &value.state {
            State::Defined | State::Pointer(_) => None,
            State::Poison(_) => Some(Self::Poison),
            State::Undef(undef) if !undef.is_certain() => Some(Self::PerhapsUndef),
            State::Undef(undef) => {
                let (width, mask) = (undef.mask.width(), undef.mask.low_u128());
                Some(if width <= 128 && mask.count_ones() < width { Self::UndefBits(mask) } else { Self::Undef })
            }
        }
    }
}

impl Display for Taint {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Poison => out.write_str("is poison"),
            Self::Undef => out.write_str("is undef"),
            Self::UndefBits(mask) => write!(out, "has undef bits (mask {mask:#x})"),
            Self::PerhapsUndef => out.write_str("may depend on undef bits"),
        }
    }
}

/// A promise that a defined value breaks, which makes it poison. It completes "argument 1 of @f ...".
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum BrokenValue {
    /// `nonnull`.
    Null,
    /// `align`.
    Misaligned {
        /// What is promised.
        promised: u64,
        /// What the pointer has.
        actual: u64,
    },
    /// `range`, with the value and each pair of bounds. A bound that is too wide to show is `None`.
    OutOfRange(i128, Vec<[Option<i128>; 2]>),
    /// `nofpclass`, with the value's bits.
    FloatClass(u128),
}

impl BrokenValue {
    /// The rule that it breaks.
    pub fn rule(&self) -> Rule {
        match self {
            Self::Null => Rule::NonNull,
            Self::Misaligned { .. } => Rule::Align,
            Self::OutOfRange(..) => Rule::Range,
            Self::FloatClass(_) => Rule::NoFpClass,
        }
    }
}

impl Display for BrokenValue {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => out.write_str("is null, but `nonnull`"),
            Self::Misaligned { promised, actual } => write!(out, "has alignment {actual}, but `align {promised}`"),
            Self::OutOfRange(value, ranges) => {
                let bound = |bound: Option<i128>| bound.map_or("..".to_owned(), |bound| bound.to_string());
                let ranges: Vec<_> =
                    ranges.iter().map(|&[lower, upper]| format!("[{}, {})", bound(lower), bound(upper))).collect();
                write!(out, "is {value}, but its `range` is {}", ranges.join(" or "))
            }
            Self::FloatClass(bits) => write!(out, "has the bits {bits:#x}, a class that `nofpclass` excludes"),
        }
    }
}

/// Why bytes could not be accessed through a pointer. It completes "the pointer ...".
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NotDereferenceable {
    /// It is null.
    Null,
    /// It reaches no object.
    NoObject,
    /// Its object has been released.
    Released(Place),
    /// Its object ends too soon.
    TooShort(Place),
    /// Its object is constant.
    NotWritable(Place),
}

impl Display for NotDereferenceable {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => out.write_str("is null"),
            Self::NoObject => out.write_str("points to no live object"),
            Self::Released(place) => write!(out, "points to {place}, which is no longer live"),
            Self::TooShort(place) => write!(out, "points to {place}"),
            Self::NotWritable(place) => write!(out, "points to {place}, which is not writable"),
        }
    }
}

/// What is wrong between a call and its callee. Types and conventions are given as IR writes them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CallProblem {
    /// The call passes too few arguments.
    MissingArguments {
        /// How many it passes.
        passed: usize,
        /// How many the callee has.
        expected: usize,
    },
    /// An argument has another type than its parameter.
    ArgumentType {
        /// Which.
        index: usize,
        /// The argument's type.
        passed: String,
        /// The parameter's.
        expected: String,
    },
    /// The call expects another result.
    ResultType {
        /// What the call expects.
        expected: String,
        /// What the callee returns; `None` for a library function.
        returned: Option<String>,
    },
    /// The two come from different front ends, and differ even by the C ABI.
    OtherRegisters {
        /// The index of the callee's parameter; `None` for the result.
        parameter: Option<usize>,
        /// What the giving side puts where: "4 integer bytes in rdi".
        given: String,
        /// What the other side takes from where.
        taken: String,
    },
    /// The library calls the function with other arguments than it has.
    LibraryArguments,
    /// The conventions differ.
    Convention {
        /// The call's.
        call: String,
        /// The callee's.
        callee: String,
    },
    /// They differ in `byval` or `sret` on the argument of this index.
    PassingAttribute(AttributeKind, usize),
    /// Only one side has an attribute that changes how a value is passed.
    AbiAttribute {
        /// The attribute.
        attribute: AttributeKind,
        /// The index of the argument; `None` for the result.
        argument: Option<usize>,
        /// Whether the call is the side that has it.
        on_call: bool,
    },
    /// The call's `!callees` does not list the callee.
    NotListed,
    /// The callee is `norecurse`, and active.
    Recursion,
    /// The callee is `noreturn`, and returns.
    Returns,
    /// The call is `noreturn`, and the callee returns.
    CallReturns,
    /// The callee does not return its `returned` argument, which has this index.
    OtherResult(usize),
    /// An exception leaves a `nounwind` callee.
    Unwinds,
    /// The result does not have the bytes that `allocsize` promises.
    ShortAllocation(Bytes, Box<NotDereferenceable>),
    /// The callee is `nocallback`, and goes back into this function of its caller's module.
    CallsBack(String),
    /// The callee is `nosync`, and the running operation, which is part of it, synchronises with another thread.
    Synchronises,
    /// The callee is `nosync`, and the running operation acquires what it released in another thread.
    Released,
    /// The `inalloca` argument is not the start of an `alloca inalloca`.
    NotArgumentMemory,
    /// The `inalloca` argument has been passed to a call before.
    ArgumentMemoryReused,
    /// The `inalloca` argument is not the newest live stack object.
    ArgumentMemoryBuried,
}

impl CallProblem {
    /// The rule that it breaks.
    pub fn rule(&self) -> Rule {
        match self {
            Self::MissingArguments { .. }
            | Self::ArgumentType { .. }
            | Self::ResultType { .. }
            | Self::OtherRegisters { .. }
            | Self::LibraryArguments
            | Self::PassingAttribute(..) => Rule::CallSignature,
            Self::Convention { .. } => Rule::CallingConvention,
            Self::AbiAttribute { .. } => Rule::Abi,
            Self::NotListed => Rule::Callees,
            Self::Recursion => Rule::NoRecurse,
            Self::Returns | Self::CallReturns => Rule::NoReturn,
            Self::OtherResult(_) => Rule::Returned,
            Self::Unwinds => Rule::NoUnwind,
            Self::ShortAllocation(..) => Rule::AllocSize,
            Self::CallsBack(_) => Rule::NoCallback,
            Self::Synchronises | Self::Released => Rule::NoSync,
            Self::NotArgumentMemory | Self::ArgumentMemoryReused | Self::ArgumentMemoryBuried => Rule::ArgumentOrder,
        }
    }

    fn word(&self, name: &str, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::MissingArguments { passed, expected } => {
                write!(out, "this call of {name} passes {passed} of its {expected} arguments")
            }
            Self::ArgumentType { index, passed, expected } => {
                write!(out, "this call of {name} passes {passed} as argument {}, which is {expected}", index + 1)
            }
            Self::ResultType { expected, returned: Some(returned) } => {
                write!(out, "this call of {name} expects {expected}, but it returns {returned}")
            }
            Self::ResultType { expected, returned: None } => {
                write!(out, "this call expects {expected}, which {name} does not return")
            }
            Self::OtherRegisters { parameter: Some(index), given, taken } => {
                write!(out, "this call of {name} passes {given}, where its parameter {} takes {taken}", index + 1)
            }
            Self::OtherRegisters { parameter: None, given, taken } => {
                write!(out, "this call of {name} expects {taken}, where it returns {given}")
            }
            Self::LibraryArguments => write!(out, "{name} has other parameters than the library passes to it"),
            Self::Convention { call, callee } => write!(out, "this call of {name} uses {call}, but it is {callee}"),
            Self::PassingAttribute(attribute, index) => {
                let attribute = attribute.keyword();
                write!(out, "this call of {name} differs from it in `{attribute}` on argument {}", index + 1)
            }
            Self::AbiAttribute { attribute, argument, on_call } => {
                let place = argument.map_or("the result".to_owned(), |index| format!("argument {}", index + 1));
                let side = if *on_call { "call" } else { "callee" };
                let attribute = attribute.keyword();
                write!(out, "this call of {name} differs from it on {place}: only the {side} has `{attribute}`")
            }
            Self::NotListed => write!(out, "this call reaches {name}, which its `!callees` does not list"),
            Self::Recursion => write!(out, "{name} is called while it is active, but is `norecurse`"),
            Self::Returns => write!(out, "{name} returns, but is `noreturn`"),
            Self::CallReturns => write!(out, "{name} returns, but this call is `noreturn`"),
            Self::OtherResult(index) => {
                write!(out, "{name} does not return argument {}, which is `returned`", index + 1)
            }
            Self::Unwinds => write!(out, "an exception leaves {name}, which is `nounwind`"),
            Self::ShortAllocation(size, why) => {
                write!(out, "the result of {name} {why}, but `allocsize` promises {size}")
            }
            Self::CallsBack(target) => write!(out, "{name} goes back into {target}, but is `nocallback`"),
            Self::Synchronises => write!(out, "{name} synchronises with another thread, but is `nosync`"),
            Self::Released => write!(out, "this synchronises with another thread's call of {name}, which is `nosync`"),
            Self::NotArgumentMemory => write!(out, "the `inalloca` argument of {name} is no `alloca inalloca`"),
            Self::ArgumentMemoryReused => write!(out, "the `inalloca` argument of {name} has served another call"),
            Self::ArgumentMemoryBuried => {
                write!(out, "the `inalloca` argument of {name} is not the newest live stack object")
            }
        }
    }
}

/// A limit of the run. Most carry its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// `--max-steps`.
    Steps(u64),
    /// `--timeout`.
    Time(Duration),
    /// `--max-memory`, met by the heap and the stack.
    Memory(u64),
    /// `--max-memory`, met by the frames.
    FrameMemory(u64),
    /// `--max-memory`, whose multiple is met by all that llvet keeps for the run.
    OwnMemory(u64),
    /// The host gives no more memory.
    HostMemory,
    /// `--max-frames`.
    Frames(usize),
    /// The threads that can live at once.
    Threads(usize),
    /// The calls that can make promises about one object.
    Generations,
    /// No addresses are left for the heap or a stack.
    AddressSpace,
    /// No addresses are left for a global of this size.
    GlobalSize(u64),
    /// The host does not give enough addresses for the globals.
    HostAddressSpace,
}

impl Display for Limit {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        const RAISE: &str = "--max-memory raises the limit";
        match self {
            Self::Steps(most) => write!(out, "the program ran more than {most} steps; --max-steps raises the limit"),
            Self::Time(most) => write!(out, "the program ran for more than {most:?}; --timeout raises the limit"),
            Self::Memory(most) => write!(out, "the program needs more than {most} bytes of memory; {RAISE}"),
            Self::FrameMemory(most) => write!(out, "the program's frames need more than {most} bytes; {RAISE}"),
            Self::OwnMemory(most) => {
                write!(out, "checking the program takes more memory than a limit of {most} bytes allows; {RAISE}")
            }
            Self::HostMemory => out.write_str("this machine gives llvet no more memory"),
            Self::Frames(most) => {
                write!(out, "the program nests more than {most} calls; --max-frames raises the limit")
            }
            Self::Threads(most) => {
                write!(out, "the program needs more than {most} threads at once, the most that llvet runs")
            }
            Self::Generations => out.write_str(
                "billions of calls have made promises about one object, more than llvet can tell apart; \
                 --skip aliasing,effects runs without checking them",
            ),
            Self::AddressSpace => out
                .write_str("the address space is exhausted; --max-memory widens it if pointers and this machine allow"),
            Self::GlobalSize(size) => write!(out, "a global of {size} bytes does not fit in the address space"),
            Self::HostAddressSpace => {
                out.write_str("the program's globals need more address space than this machine gives")
            }
        }
    }
}
