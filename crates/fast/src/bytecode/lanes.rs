//! The operations that a kernel does: those on vectors, on values of two registers, and the rarer ones on floats.

use llvet_ir::{BinaryOp, CastOp, Flags, IntPredicate};
use llvet_semantics::Rounding;
use llvet_semantics::float::{Elementary, Extremum, Format, NanPolicy};
use llvet_semantics::int::{IntOp, OverflowOp};

use super::Reg;
use super::registers::Registers;

/// Does one kind of [`Lanes`], or gives `None` where the general path must take over.
pub(crate) type Kernel = fn(&mut Registers, &Lanes) -> Option<()>;

/// What is done to each lane.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "the variants are the instructions and intrinsics")]
pub enum LaneOp {
    Binary(BinaryOp),
    Compare(IntPredicate),
    Cast(CastOp),
    Intrinsic(IntOp),
    /// Only of two registers.
    WithOverflow(OverflowOp),
    Select,
    Float(FloatTask),
}

/// An operation on every lane, in order. A scalar is one lane, and only a scalar may be wider than a register.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lanes {
    pub op: LaneOp,
    pub flags: Flags,
    pub count: u8,
    /// Unless there is one lane, or they all go to one register, its registers are none of the operands'.
    pub result: LaneRegisters,
    /// An absent operand repeats the first.
    pub operands: [LaneRegisters; 3],
}

/// Where the lanes of one value are.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LaneRegisters {
    pub first: Reg,
    /// The words from one lane to the next: zero if one register stands for them all.
    pub stride: Reg,
    pub width: u8,
}

/// A float operation in the default environment, with no choice to offer.
#[derive(Clone, Copy, Debug)]
pub struct FloatTask {
    /// What is done.
    pub op: FloatOp,
    /// That of the float operands, or if there are none, of the result.
    pub format: Format,
    /// Whether it has `nnan` or `ninf`.
    pub only_finite: bool,
    /// Whether the NaN that x86-64 gives is the only one that a run may choose.
    pub allows_nan: bool,
}

/// An instruction or an intrinsic on floats.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the variants are the instructions and intrinsics")]
pub enum FloatOp {
    Binary(BinaryOp),
    /// The predicate's truth table: equal, greater, less, unordered.
    Compare(u8),
    Negate,
    Absolute,
    CopySign,
    Sqrt,
    MultiplyAdd(Fusion),
    Extremum(Extremum, NanPolicy),
    Round(Rounding),
    Elementary(Elementary),
    /// The mask is the second operand.
    IsClass,
    Convert(Format),
    /// Each of these has the integer's width.
    FromSigned(u8),
    FromUnsigned(u8),
    /// `uitofp nneg`
    FromNonNegative(u8),
    ToSigned(u8),
    ToUnsigned(u8),
    SaturateSigned(u8),
    SaturateUnsigned(u8),
    RoundToInteger(u8, Rounding),
}

/// Whether `a * b + c` is rounded only once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fusion {
    /// It is.
    Fused,
    /// The product is rounded too.
    Unfused,
    /// That is a choice, unless both give the same.
    Either,
}
