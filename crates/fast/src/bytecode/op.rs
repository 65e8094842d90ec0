//! The fast engine's instructions: 16 bytes each, over the registers of one frame.
//!
//! An operation does only the case where nothing is wrong. Otherwise it changes nothing that matters, and its IR
//! instruction is run by the general path.

use llvet_ir::{BinaryOp, Flags, RmwOp};
use llvet_memory::AliasClass;
use llvet_semantics::int::{IntOp, OverflowOp};

use super::FloatTask;

/// The index of a register's first word in its frame. The tag is the next word.
pub type Reg = u16;

/// `to = a op b`.
#[derive(Clone, Copy, Debug)]
#[repr(C, packed)]
pub(crate) struct Binary {
    pub width: u8,
    pub flags: Flags,
    pub to: Reg,
    pub a: Reg,
    /// A register, or a constant in the operations whose names end in `Imm`.
    pub b: u64,
}

/// A jump, if `a` and `b` compare as the operation's name says.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, packed)]
pub(crate) struct Branch {
    pub width: u8,
    pub a: Reg,
    /// A register, or a constant in the operations whose names end in `Imm`. For a signed comparison it is extended
    /// by its sign.
    pub b: u32,
    pub target: u32,
    /// What the jump adds to the machine's counter. It is positive exactly if the jump goes backward.
    pub steps: i32,
}

/// An access at `base + offset`.
#[derive(Clone, Copy, Debug)]
#[repr(C, packed)]
pub(crate) struct Near {
    /// The claimed alignment, less one.
    pub align: u8,
    pub value: Reg,
    pub base: Reg,
    pub offset: u32,
}

/// An access at `base + index * stride + offset`.
#[derive(Clone, Copy, Debug)]
#[repr(C, packed)]
pub(crate) struct Indexed {
    pub near: Near,
    pub index: Reg,
    pub stride: u16,
    /// At least 32.
    pub index_width: u8,
    /// Whether a negative index would be neither poison nor a step out of the object and back.
    pub may_step_back: bool,
}

/// One step of a `getelementptr`: `to = base + index * stride`, or `base + stride` without an index.
#[derive(Clone, Copy, Debug)]
#[repr(C, packed)]
pub(crate) struct PointerStep {
    pub index_width: u8,
    pub to: Reg,
    pub base: Reg,
    pub index: Reg,
    pub stride: i32,
    pub inbounds: bool,
    pub may_step_back: bool,
}

/// `llvm.memcpy`, `llvm.memmove` or `llvm.memset`.
#[derive(Clone, Copy, Debug)]
#[repr(C, packed)]
pub(crate) struct Bulk {
    pub may_overlap: bool,
    pub to: Reg,
    /// The source, or the byte.
    pub from: Reg,
    /// The register of the length, plus one. Without one, the length is `least`.
    pub length: Option<std::num::NonZeroU16>,
    /// The least length that the attributes allow.
    pub least: u32,
    /// The claimed alignments, less one.
    pub aligns: [u8; 2],
}

#[derive(Clone, Copy, Debug)]
#[repr(C, packed)]
pub(crate) struct Alloca {
    /// Whether it is dead until `llvm.lifetime.start`.
    pub dormant: bool,
    pub to: Reg,
    pub size: u32,
    pub align: u32,
    pub position: u32,
}

/// `cmpxchg`. Its result is two registers.
#[derive(Clone, Copy, Debug)]
#[repr(C, packed)]
pub(crate) struct Exchange {
    pub near: Near,
    pub expected: Reg,
    pub replacement: Reg,
    pub size: u8,
}

/// Enters the access that follows in the frame's log of alias scopes. If that is of a scalar, it makes it too.
#[derive(Clone, Copy, Debug)]
#[repr(C, packed)]
pub(crate) struct LogAccess {
    /// How many registers the access fills, or zero for a scalar.
    pub lanes: u8,
    pub class: AliasClass,
    pub position: u32,
    /// Its entry of `Code::rivals`, or an index that has none.
    pub rivals: u32,
}

impl LogAccess {
    /// For `rivals`, if they may be anywhere.
    pub const UNKNOWN_RIVALS: u32 = u32::MAX;
}

/// What must be true of a pointer for the operations around it to need no more than they do.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Requirement {
    /// It points into a constant, so `!invariant.load` has nothing to promise.
    Constant,
    /// No promise is in force on its object, so a volatile or atomic write is no different from another.
    NoPromise,
    /// It points to no stack object of this frame, so `tail` is kept.
    OutsideFrame,
    /// It has no provenance, so a `noalias` result has nothing to track.
    NoProvenance,
    /// The same, or it is the whole of the newest heap block.
    NewBlock,
}

/// Whether an integer operation may take its operands in either order.
pub(crate) fn commutes(op: BinaryOp) -> bool {
    matches!(op, BinaryOp::Add | BinaryOp::Mul | BinaryOp::And | BinaryOp::Or | BinaryOp::Xor)
}

/// Indices of type `u32` are into the tables of [`Code`](super::Code). A name without a width takes any, and flags.
#[derive(Clone, Copy, Debug)]
#[repr(u8)]
pub(crate) enum Op {
    /// Runs its IR instruction by the general path.
    General,
    /// Takes the edge to this block by the general path.
    Edge {
        block: u32,
    },

    Move {
        to: Reg,
        from: Reg,
    },
    MoveTwo {
        to: [Reg; 2],
        from: [Reg; 2],
    },
    MoveFour {
        to: Reg,
        from: Reg,
    },
    MoveMany {
        to: Reg,
        from: Reg,
        count: u16,
    },
    /// Moves a value that is neither poison nor undef.
    MoveDefined {
        to: Reg,
        from: Reg,
    },
    Constant {
        to: Reg,
        bits: u64,
    },
    Pooled {
        to: Reg,
        index: u32,
    },
    PooledMany {
        to: Reg,
        count: u16,
        first: u32,
    },
    Select {
        to: Reg,
        condition: Reg,
        if_true: Reg,
        if_false: Reg,
    },

    Add32(Binary),
    Add32Imm(Binary),
    Add32Nsw(Binary),
    Add32NswImm(Binary),
    Add32BothImm(Binary),
    Add64(Binary),
    Add64Imm(Binary),
    Add64Nsw(Binary),
    Add64NswImm(Binary),
    Add64BothImm(Binary),
    Add32Both(Binary),
    Add32NuwImm(Binary),
    Add64Both(Binary),
    Add64Nuw(Binary),
    Add64NuwImm(Binary),
    Add(Binary),
    AddImm(Binary),
    Sub32(Binary),
    Sub32Nsw(Binary),
    Sub64(Binary),
    Sub64Nsw(Binary),
    Sub64Nuw(Binary),
    Sub(Binary),
    Mul32(Binary),
    Mul32Imm(Binary),
    Mul64(Binary),
    Mul64Imm(Binary),
    Mul32Nsw(Binary),
    Mul32NswImm(Binary),
    Mul64NswImm(Binary),
    Mul(Binary),
    MulImm(Binary),
    And(Binary),
    AndImm(Binary),
    Or(Binary),
    OrImm(Binary),
    Xor(Binary),
    XorImm(Binary),
    Shl32Imm(Binary),
    Shl64Imm(Binary),
    Shl32BothImm(Binary),
    Shl64BothImm(Binary),
    Shl64NswImm(Binary),
    Shl(Binary),
    ShlImm(Binary),
    LShr32Imm(Binary),
    LShr64Imm(Binary),
    LShr(Binary),
    LShrImm(Binary),
    AShr32Imm(Binary),
    AShr64Imm(Binary),
    AShr(Binary),
    AShrImm(Binary),
    UDiv(Binary),
    SDiv(Binary),
    URem(Binary),
    SRem(Binary),
    Speculated {
        index: u32,
    },

    Eq(Binary),
    EqImm(Binary),
    Ne(Binary),
    NeImm(Binary),
    Ult(Binary),
    UltImm(Binary),
    Ule(Binary),
    UgtImm(Binary),
    Slt(Binary),
    SltImm(Binary),
    Sle(Binary),
    SgtImm(Binary),
    /// Goes on if the operands keep `samesign`, which the comparisons above ignore. It has no result.
    SameSign(Binary),
    SameSignImm(Binary),

    /// The casts take the result's width in `b`.
    Trunc(Binary),
    ZExt(Binary),
    SExt(Binary),
    SExt32To64(Binary),
    PtrToInt {
        to: Reg,
        from: Reg,
    },
    Intrinsic {
        op: IntOp,
        width: u8,
        to: Reg,
        operands: [Reg; 3],
    },
    UMin(Binary),
    UMax(Binary),
    SMin(Binary),
    SMax(Binary),
    WithOverflow {
        op: OverflowOp,
        width: u8,
        to: Reg,
        a: Reg,
        b: Reg,
    },

    FAdd64(Binary),
    FSub64(Binary),
    FMul64(Binary),
    FDiv64(Binary),
    FAdd32(Binary),
    FSub32(Binary),
    FMul32(Binary),
    FDiv32(Binary),
    Float {
        task: FloatTask,
        to: Reg,
        a: Reg,
        b: Reg,
    },

    Lanes {
        index: u32,
    },
    /// Fills consecutive registers from those that `Code::operands` lists.
    Gather {
        to: Reg,
        count: u16,
        first: u32,
    },
    /// Moves the lane that a register numbers, if it is one of `count`.
    Pick {
        to: Reg,
        vector: Reg,
        lane: Reg,
        count: u16,
    },
    /// A `bitcast` between lanes whose widths divide 64.
    Repack {
        widths: [u8; 2],
        to: Reg,
        from: Reg,
        count: u16,
    },

    Offset(PointerStep),
    Index(PointerStep),
    Load8(Near),
    Load16(Near),
    Load32(Near),
    Load64(Near),
    LoadPointer(Near),
    /// A load of what a sanitizer reads beside a function's code, which `Code::code_words` has if it has been seen before.
    CodeWord(Near),
    Load8At(Indexed),
    Load16At(Indexed),
    Load32At(Indexed),
    Load64At(Indexed),
    LoadPointerAt(Indexed),
    Store8(Near),
    Store16(Near),
    Store32(Near),
    Store64(Near),
    Store8At(Indexed),
    Store16At(Indexed),
    Store32At(Indexed),
    Store64At(Indexed),
    LogAccess(LogAccess),
    /// Goes on if a register meets a requirement.
    Require {
        pointer: Reg,
        what: Requirement,
    },
    /// Goes on if a call's result is null, or has the bytes that `allocsize` promises.
    Allocated {
        pointer: Reg,
        size: Reg,
        count: Option<Reg>,
    },
    /// If `whole`, the lanes are the words of one integer, which keeps no provenance.
    LoadLanes {
        near: Near,
        size: u8,
        count: u8,
        whole: bool,
    },
    StoreLanes {
        near: Near,
        size: u8,
        count: u8,
    },
    LoadParts {
        near: Near,
        shape: u32,
    },
    StoreParts {
        near: Near,
        shape: u32,
    },
    /// Goes on if the thread runs alone, which makes an atomic access like any other and a fence nothing.
    Alone,
    /// `atomicrmw`. Unless it is of a pointer, it exposes one that it loads.
    Update {
        near: Near,
        op: RmwOp,
        size: u8,
        operand: Reg,
        exposes: bool,
    },
    Exchange(Exchange),
    ExchangePointer(Exchange),
    ThreadLocal {
        to: Reg,
        index: u32,
    },
    /// Goes on if the next call may read the bytes of a `byval` argument, which count as read.
    Readable {
        pointer: Reg,
        length: u32,
    },
    /// `llvm.va_start`.
    StartList {
        list: Reg,
    },
    EndList {
        list: Reg,
    },
    Alloca(Alloca),
    Lifetime {
        starts: bool,
        object: Reg,
        position: u32,
    },
    Copy(Bulk),
    Fill(Bulk),
    /// A copy or a fill under alias scopes.
    LoggedBulk {
        index: u32,
    },
    DeclareScope {
        scope: u32,
    },
    /// Adds one to `Code::counters[index]`.
    Count {
        index: u32,
    },

    /// Goes on if the register is defined and not zero.
    NonZero {
        value: Reg,
    },
    /// The same if it is at most `span` above `lowest`.
    InRange {
        value: Reg,
        lowest: u32,
        span: u64,
    },
    /// The same if it has none of the bits of `misalignment`.
    Aligned {
        may_be_null: bool,
        value: Reg,
        misalignment: u64,
    },
    /// Goes on if the register is defined and passes `Code::checks[check]`.
    Check {
        value: Reg,
        check: u32,
    },

    Jump(Branch),
    /// Moves register `b` to `a` on the way.
    MoveAndJump(Branch),
    IfEq(Branch),
    IfNe(Branch),
    IfUlt(Branch),
    IfUge(Branch),
    IfSlt32(Branch),
    IfSge32(Branch),
    IfSlt(Branch),
    IfSge(Branch),
    IfSameSignLt(Branch),
    IfSameSignGe(Branch),
    IfEqImm(Branch),
    IfNeImm(Branch),
    IfUltImm(Branch),
    IfUgeImm(Branch),
    IfSlt32Imm(Branch),
    IfSge32Imm(Branch),
    IfSlt64Imm(Branch),
    IfSge64Imm(Branch),
    IfSameSignLtImm(Branch),
    IfSameSignGeImm(Branch),
    /// Takes `Code::edges[first + value - lowest]`, or the one after the `count` that follow `first`.
    Table {
        value: Reg,
        lowest: u32,
        count: u32,
        first: u32,
    },
    /// The same, with the edge found by its `case`.
    Search {
        value: Reg,
        count: u32,
        first: u32,
    },

    /// A direct call that has not run yet.
    Unlinked {
        site: u32,
    },
    Call {
        site: u32,
    },
    CallHost {
        site: u32,
    },
    CallIndirect {
        callee: Reg,
        site: u32,
    },
    /// A guaranteed tail call, from a frame that one has made.
    TailCall {
        callee: Reg,
        site: u32,
    },
    Return {
        from: Reg,
        count: u16,
        position: u32,
    },
}

const _: () = assert!(size_of::<Op>() == 16);

impl Op {
    /// The operands of a scalar load or store.
    pub fn scalar_access(self) -> Option<(Near, Option<Indexed>)> {
        use Op::{
            Load8, Load8At, Load16, Load16At, Load32, Load32At, Load64, Load64At, LoadPointer, LoadPointerAt, Store8,
            Store8At, Store16, Store16At, Store32, Store32At, Store64, Store64At,
        };
        match self {
            Load8(near) | Load16(near) | Load32(near) | Load64(near) | LoadPointer(near) => Some((near, None)),
            Self::CodeWord(near) => Some((near, None)),
            Store8(near) | Store16(near) | Store32(near) | Store64(near) => Some((near, None)),
            Load8At(at) | Load16At(at) | Load32At(at) | Load64At(at) | LoadPointerAt(at) => Some((at.near, Some(at))),
            Store8At(at) | Store16At(at) | Store32At(at) | Store64At(at) => Some((at.near, Some(at))),
            _ => None,
        }
    }
}
