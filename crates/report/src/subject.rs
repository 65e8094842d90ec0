//! The things that faults speak of: objects, places in them, actions, and who promised what.

use std::fmt::{self, Display, Formatter};

/// A number of bytes: "1 byte", "4 bytes".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bytes(pub u64);

impl Display for Bytes {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "{} byte{}", self.0, if self.0 == 1 { "" } else { "s" })
    }
}

/// What kind of object it is, with its name as IR writes it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ObjectName {
    /// An `alloca`, which may have no name.
    Stack(Option<String>),
    /// A `byval` copy, or the arguments of a variadic call.
    Arguments,
    /// A heap block.
    Heap,
    /// What `mmap` made.
    Mapping,
    /// A global variable.
    Global(String),
    /// The variables of a named section, which lie side by side.
    Section(String),
    /// What `llvm.frameaddress` points into.
    NativeFrame,
    /// The registers of the thread that a signal interrupted.
    SignalContext,
    /// A variable of the library.
    Library(String),
    /// An external variable that nothing defines.
    External(String),
    /// All functions and blocks.
    Code,
}

/// An allocated object: "the 16-byte heap block".
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DescribedObject {
    /// Which it is.
    pub name: ObjectName,
    /// Its size in bytes.
    pub size: u64,
}

impl Display for DescribedObject {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let size = self.size;
        match &self.name {
            ObjectName::Stack(None) => write!(out, "the {size}-byte stack object"),
            ObjectName::Stack(Some(name)) => write!(out, "the {size}-byte stack object {name}"),
            ObjectName::Arguments => write!(out, "the {size}-byte copy of arguments"),
            ObjectName::Heap => write!(out, "the {size}-byte heap block"),
            ObjectName::Mapping => write!(out, "the {size}-byte mapping"),
            ObjectName::Global(name) => write!(out, "the {size}-byte global {name}"),
            ObjectName::Section(name) => write!(out, "the {size}-byte section {name}"),
            ObjectName::NativeFrame => out.write_str("a native stack frame"),
            ObjectName::SignalContext => out.write_str("a signal handler's `ucontext_t`"),
            ObjectName::Library(name) => write!(out, "the library's {size}-byte {name}"),
            ObjectName::External(name) => write!(out, "the external variable {name}"),
            ObjectName::Code => out.write_str("the program's code"),
        }
    }
}

/// Where a pointer points.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    /// At an offset from the start of an object, though perhaps not inside it.
    In(DescribedObject, i64),
    /// At an address that no known object has.
    Address(u64),
}

impl Place {
    /// The object, or else the address.
    pub(crate) fn object(&self) -> &dyn Display {
        match self {
            Self::In(object, _) => object,
            Self::Address(_) => self,
        }
    }
}

impl Display for Place {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::In(object, offset) => write!(out, "offset {offset} of {object}"),
            Self::Address(address) => write!(out, "address {address:#x}"),
        }
    }
}

/// Whether an access reads or writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Mode {
    /// It reads.
    Read,
    /// It writes.
    Write,
}

impl Display for Mode {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        out.write_str(if *self == Self::Write { "write" } else { "read" })
    }
}

/// Who hands out a heap block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Allocator {
    /// `malloc` and its kin.
    Malloc,
    /// `operator new`.
    New,
    /// `operator new[]`.
    NewArray,
    /// Rust's default allocator.
    Rust,
    /// `mmap`.
    Mapping,
    /// The library, for its own use.
    Library,
    /// A moving collector.
    Collector,
}

impl Allocator {
    /// What allocates, and what releases.
    pub(crate) fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Malloc => ("malloc", "free"),
            Self::New => ("new", "delete"),
            Self::NewArray => ("new[]", "delete[]"),
            Self::Rust => ("Rust's allocator", "dealloc"),
            Self::Mapping => ("mmap", "munmap"),
            Self::Library => ("the library", "the library"),
            Self::Collector => ("the collector", "the collector"),
        }
    }
}

/// How a pointer comes before a collector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CollectorUse {
    /// It is among a statepoint's live values.
    Root,
    /// The call of a statepoint returns it.
    Result,
    /// It is stored in a field of a collected object.
    Field,
}

/// What a program does with a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// It reads or writes this many bytes.
    Access(Mode, u64),
    /// It copies this many bytes.
    Copy(u64),
    /// It gives a block back to this allocator.
    Free(Allocator),
    /// It shows the pointer to a collector.
    Show(CollectorUse),
    /// It does input or output, which takes no pointer.
    InputOutput,
}

impl Display for Action {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Access(mode, length) => write!(out, "{mode} of {}", Bytes(length)),
            Self::Copy(length) => write!(out, "copy of {}", Bytes(length)),
            Self::Free(allocator) => out.write_str(allocator.names().1),
            Self::Show(CollectorUse::Root) => out.write_str("the live values include"),
            Self::Show(CollectorUse::Result) => out.write_str("the call returns"),
            Self::Show(CollectorUse::Field) => out.write_str("a field is given"),
            Self::InputOutput => out.write_str("input or output"),
        }
    }
}

/// The callee, or its argument, of which something is promised: "argument 2 of @f", or just "@f".
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Promiser {
    /// The callee's name.
    pub callee: String,
    /// The index of the argument.
    pub argument: Option<u32>,
    /// The line of the callee's header.
    pub line: Option<u32>,
}

impl Display for Promiser {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self.argument {
            Some(index) => write!(out, "argument {} of {}", index + 1, self.callee),
            None => out.write_str(&self.callee),
        }
    }
}

/// What a value is to the instruction that judges it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Role {
    /// An argument, by its index, of the named callee.
    Argument(String, usize),
    /// The result of the named callee.
    Result(String),
    /// The result of a load.
    Loaded,
    /// A byte that the library inspects.
    Byte(Place),
    /// An operand, as its operation calls it: "the divisor".
    Operand(String),
}

impl Display for Role {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Argument(callee, index) => write!(out, "argument {} of {callee}", index + 1),
            Self::Result(callee) => write!(out, "the result of {callee}"),
            Self::Loaded => out.write_str("the loaded value"),
            Self::Byte(place) => write!(out, "the byte at {place}"),
            Self::Operand(name) => out.write_str(name),
        }
    }
}
