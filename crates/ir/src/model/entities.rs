//! The typed indices that name the parts of a module, and the small values built from them.

use cranelift_entity::entity_impl;

macro_rules! entities {
    ($($(#[$meta:meta])* $name:ident = $prefix:literal;)*) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub(crate) u32);
        entity_impl!($name, $prefix);
    )*};
}

entities! {
    /// An interned type: equal types have equal ids.
    Type = "type";
    /// An interned constant.
    Constant = "constant";
    /// A global variable, function, alias or ifunc.
    Global = "global";
    /// An instruction of one function. Ids say nothing about order.
    Inst = "inst";
    /// A basic block of one function. Ids say nothing about order.
    Block = "block";
    /// A metadata node.
    Metadata = "metadata";
    /// An interned string of bytes.
    Symbol = "symbol";
    /// An interned set of attributes.
    AttributeSet = "attributes";
    /// A comdat group.
    Comdat = "comdat";
}

/// An operand of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    /// The result of an instruction.
    Inst(Inst),
    /// The function's parameter at this position.
    Param(u32),
    /// A constant, which includes the address of a global.
    Constant(Constant),
    /// An argument of type `metadata`.
    Metadata(Metadata),
}

impl Value {
    /// The instruction, if this is the result of one.
    pub fn as_inst(self) -> Option<Inst> {
        if let Self::Inst(inst) = self { Some(inst) } else { None }
    }

    /// The constant, if this is one.
    pub fn as_constant(self) -> Option<Constant> {
        if let Self::Constant(constant) = self { Some(constant) } else { None }
    }
}

impl From<Inst> for Value {
    fn from(inst: Inst) -> Self {
        Self::Inst(inst)
    }
}

impl From<Constant> for Value {
    fn from(constant: Constant) -> Self {
        Self::Constant(constant)
    }
}

/// What a value, block, global or struct type is called.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Name {
    /// It has no result, or was made without a name.
    #[default]
    None,
    /// It is unnamed, and had this number in the source. The printer numbers afresh.
    Number(u32),
    /// It has a name, given here without its sigil.
    Text(Symbol),
}

/// The position of a file in the caller's list of inputs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub u32);

/// A place in the IR text. The default, with line 0, marks what was not read from text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location {
    /// The file.
    pub file: FileId,
    /// The line, from 1.
    pub line: u32,
    /// The byte within the line, from 1.
    pub column: u32,
}

/// An alignment: a power of two of bytes, up to 2^32.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Align(u8);

impl Align {
    /// No constraint.
    pub const ONE: Self = Self(0);
    /// The largest alignment that LLVM allows.
    pub const MAX: Self = Self(32);

    /// The alignment of `bytes`, if that is a power of two in range.
    pub fn new(bytes: u64) -> Option<Self> {
        (bytes.is_power_of_two() && bytes <= Self::MAX.bytes()).then(|| Self(bytes.trailing_zeros() as u8))
    }

    /// The smallest alignment of at least `bytes`, or [`Align::MAX`].
    pub fn at_least(bytes: u64) -> Self {
        bytes.checked_next_power_of_two().and_then(Self::new).unwrap_or(Self::MAX)
    }

    /// The alignment in bytes.
    pub fn bytes(self) -> u64 {
        1 << self.0
    }

    /// Rounds `offset` up to this alignment, saturating at `u64::MAX`.
    pub fn round_up(self, offset: u64) -> u64 {
        offset.checked_next_multiple_of(self.bytes()).unwrap_or(u64::MAX)
    }
}
