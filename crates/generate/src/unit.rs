//! One function under test, with everything that only it uses.

use llvet_ir::{Function, Global, Inst};
use llvet_semantics::Value;
use llvet_semantics::decoded::Intrinsic;
use rustc_hash::FxHashMap;

/// The number of shared buffers. `main` fills them before a call, and adds them to the checksum after it.
pub const BUFFERS: usize = 2;
/// The size of each.
pub const BUFFER_BYTES: u32 = 160;
/// The alignment of each.
pub const BUFFER_ALIGN: u32 = 16;
/// The bytes that follow any pointer that `main` passes.
pub const ARGUMENT_ROOM: u32 = 128;

/// A function under test and its helpers. They enter the module once they have inputs.
#[derive(Default)]
pub struct Unit {
    /// The function under test comes last.
    pub routines: Vec<Routine>,
    /// Its own global variables. Those that are not constant are written before they are read.
    pub variables: Vec<Global>,
    /// What the shared buffers are filled from; empty if the unit leaves them alone.
    pub data: Vec<u8>,
    /// Whether some pointer is compared, stored or turned into an integer.
    pub captures: bool,
}

impl Unit {
    pub fn entry(&self) -> &Routine {
        self.routines.last().expect("a unit has a function under test")
    }
}

/// A function of a unit.
pub struct Routine {
    pub global: Global,
    pub function: Function,
    /// What each parameter expects.
    pub wishes: Vec<Wish>,
    /// Half-open ranges, which may wrap, outside which a result is poison.
    pub ranges: FxHashMap<Inst, (u128, u128)>,
}

/// What a parameter expects of its arguments.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wish {
    Anything,
    /// Mostly numbers below the width of its type.
    ShiftAmount,
    /// A pointer with this alignment.
    Aligned(u32),
}

/// What a call of some function does.
#[derive(Clone, Copy)]
pub enum Role {
    Intrinsic(Intrinsic),
    /// Adds its argument, which must be defined, to the checksum.
    Observe,
    /// Uses its argument, which may be poison, in a way that the compiler cannot see through.
    Ignore,
}

/// One call by `main`.
pub struct Input {
    pub arguments: Vec<Argument>,
    /// Where in [`Unit::data`] the contents of the buffers start.
    pub window: u32,
}

pub enum Argument {
    Value(Value),
    Pointer { buffer: usize, offset: u32 },
}
