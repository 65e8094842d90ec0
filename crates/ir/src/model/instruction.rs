//! What an instruction is. Where it sits is in [`crate::Layout`].

use smallvec::SmallVec;

use crate::{
    Align, AtomicOrdering, Attachments, AttributeList, BinaryOp, Block, CastOp, Constant, Convention, Flags,
    FloatPredicate, IntPredicate, Location, Metadata, Name, RmwOp, Symbol, Type, Value,
};

/// An instruction.
#[derive(Clone, Debug, PartialEq)]
pub struct InstData {
    /// The operation and its operands.
    pub kind: InstKind,
    /// The type of its result: [`Type::VOID`] if it has none.
    pub ty: Type,
    /// Its poison-generating and fast-math flags.
    pub flags: Flags,
    /// The name of its result.
    pub name: Name,
    /// Where its text starts.
    pub location: Location,
    /// Its metadata, `!dbg` included.
    pub attachments: Attachments,
    /// The debug records that come just before it.
    pub debug_records: Vec<DebugRecord>,
}

impl InstData {
    /// An instruction with no flags, name, place or metadata.
    pub fn new(kind: InstKind, ty: Type) -> Self {
        Self {
            kind,
            ty,
            flags: Flags::NONE,
            name: Name::None,
            location: Location::default(),
            attachments: Attachments::default(),
            debug_records: Vec::new(),
        }
    }
}

/// An operation with its operands. An alignment is `None` where the text states none.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the fields carry LangRef's names")]
pub enum InstKind {
    /// `ret`
    Ret { value: Option<Value> },
    /// `br label %target`
    Br { target: Block },
    /// `br i1 %condition, ...`
    CondBr { condition: Value, if_true: Block, if_false: Block },
    /// `switch`
    Switch { value: Value, default: Block, cases: Vec<(Constant, Block)> },
    /// `indirectbr`
    IndirectBr { address: Value, targets: Vec<Block> },
    /// `invoke`
    Invoke { call: Box<Call>, normal: Block, unwind: Block },
    /// `callbr`
    CallBr { call: Box<Call>, default: Block, indirect: Box<[Block]> },
    /// `resume`
    Resume { value: Value },
    /// `catchswitch`; with no `unwind` block it unwinds to the caller.
    CatchSwitch { parent: Value, handlers: Box<[Block]>, unwind: Option<Block> },
    /// `catchret`
    CatchRet { pad: Value, target: Block },
    /// `cleanupret`; with no `unwind` block it unwinds to the caller.
    CleanupRet { pad: Value, unwind: Option<Block> },
    /// `unreachable`
    Unreachable,
    /// `fneg`
    FNeg { value: Value },
    /// `add` to `frem`
    Binary { op: BinaryOp, lhs: Value, rhs: Value },
    /// A conversion to the instruction's type.
    Cast { op: CastOp, value: Value },
    /// `icmp`
    ICmp { predicate: IntPredicate, lhs: Value, rhs: Value },
    /// `fcmp`
    FCmp { predicate: FloatPredicate, lhs: Value, rhs: Value },
    /// `select`
    Select { condition: Value, if_true: Value, if_false: Value },
    /// `freeze`
    Freeze { value: Value },
    /// `phi`
    Phi { incoming: Vec<(Value, Block)> },
    /// `extractelement`
    ExtractElement { vector: Value, index: Value },
    /// `insertelement`
    InsertElement { vector: Value, element: Value, index: Value },
    /// `shufflevector`; [`crate::Module::shuffle_lane`] reads the mask.
    ShuffleVector { lhs: Value, rhs: Value, mask: Constant },
    /// `bitextract` of the instruction's type, from LLVM 24.
    BitExtract { source: Value, offset: Value },
    /// `bitinsert`, from LLVM 24.
    BitInsert { base: Value, value: Value, offset: Value },
    /// `extractvalue`
    ExtractValue { aggregate: Value, indices: Box<[u32]> },
    /// `insertvalue`
    InsertValue { aggregate: Value, element: Value, indices: Box<[u32]> },
    /// `alloca`; its address space is in the instruction's type.
    Alloca { allocated: Type, count: Option<Value>, align: Option<Align>, inalloca: bool, swifterror: bool },
    /// `load` of the instruction's type.
    Load { pointer: Value, align: Option<Align>, volatile: bool, atomic: Option<Atomic> },
    /// `store`
    Store { value: Value, pointer: Value, align: Option<Align>, volatile: bool, atomic: Option<Atomic> },
    /// `fence`
    Fence { atomic: Atomic },
    /// `cmpxchg`; `atomic` holds the ordering on success.
    CmpXchg {
        pointer: Value,
        expected: Value,
        replacement: Value,
        atomic: Atomic,
        failure: AtomicOrdering,
        align: Option<Align>,
        volatile: bool,
        weak: bool,
    },
    /// `atomicrmw`
    AtomicRmw { op: RmwOp, pointer: Value, value: Value, atomic: Atomic, align: Option<Align>, volatile: bool },
    /// `getelementptr`; the first index steps over `source`.
    Gep { source: Type, base: Value, indices: Box<[Value]> },
    /// `call`
    Call { call: Box<Call> },
    /// `va_arg`
    VaArg { list: Value },
    /// `landingpad`
    LandingPad { cleanup: bool, clauses: Box<[Clause]> },
    /// `catchpad`
    CatchPad { parent: Value, args: Box<[Value]> },
    /// `cleanuppad`
    CleanupPad { parent: Value, args: Box<[Value]> },
}

/// The ordering and scope of an atomic operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Atomic {
    /// How it synchronises.
    pub ordering: AtomicOrdering,
    /// Its `syncscope`: [`Symbol::EMPTY`] for the whole system.
    pub scope: Symbol,
    /// `elementwise`, from LLVM 23: each lane of a `load`, `store` or `atomicrmw` is an atomic access of its own.
    pub elementwise: bool,
}

impl Atomic {
    /// An operation on a whole value.
    pub fn new(ordering: AtomicOrdering, scope: Symbol) -> Self {
        Self { ordering, scope, elementwise: false }
    }
}

/// A clause of `landingpad`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Clause {
    /// `catch`, with a type descriptor.
    Catch(Constant),
    /// `filter`, with an array of them.
    Filter(Constant),
}

/// What `call`, `invoke` and `callbr` share.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    /// The function type that the call uses, which need not be the callee's.
    pub ty: Type,
    /// A pointer to a function, or inline assembly.
    pub callee: Value,
    /// The arguments.
    pub args: Vec<Value>,
    /// The attributes written at the call.
    pub attributes: AttributeList,
    /// The calling convention.
    pub convention: Convention,
    /// The tail marker.
    pub tail: Option<TailKind>,
    /// The operand bundles.
    pub bundles: Vec<Bundle>,
}

impl Call {
    /// A plain call in the C convention.
    pub fn new(ty: Type, callee: Value, args: Vec<Value>) -> Self {
        let (attributes, convention) = Default::default();
        Self { ty, callee, args, attributes, convention, tail: None, bundles: Vec::new() }
    }
}

keywords! {
    /// The marker before `call`.
    TailKind { Tail = "tail", MustTail = "musttail", NoTail = "notail", }
}

/// An operand bundle.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Bundle {
    /// Its tag, such as `deopt`.
    pub tag: Symbol,
    /// Its operands.
    pub args: Vec<Value>,
}

keywords! {
    /// What follows the `#` of a debug record.
    DebugRecordKind {
        Value = "dbg_value", Declare = "dbg_declare", DeclareValue = "dbg_declare_value", Assign = "dbg_assign",
        Label = "dbg_label",
    }
}

/// A `#dbg_...` record. Calls to the `llvm.dbg.*` intrinsics are read as records too.
#[derive(Clone, Debug, PartialEq)]
pub struct DebugRecord {
    /// Which record it is.
    pub kind: DebugRecordKind,
    /// What the variable holds or where it lives. A label has none.
    pub operand: Option<DebugOperand>,
    /// The `DILocalVariable`, or the `DILabel`.
    pub variable: Metadata,
    /// The `DIExpression`. A label has none.
    pub expression: Option<Metadata>,
    /// The further operands of `#dbg_assign`.
    pub assign: Option<Box<DebugAssign>>,
    /// The `DILocation`.
    pub source: Metadata,
    /// Where its text starts.
    pub location: Location,
}

/// The value operand of a debug record.
#[derive(Clone, Debug, PartialEq)]
pub enum DebugOperand {
    /// One value, or [`Value::Metadata`] for a node such as `!{}`.
    Value(Value),
    /// `!DIArgList(...)`
    List(SmallVec<[Value; 2]>),
}

/// The operands that only `#dbg_assign` has.
#[derive(Clone, Debug, PartialEq)]
pub struct DebugAssign {
    /// The `DIAssignID`.
    pub id: Metadata,
    /// The address stored to.
    pub address: DebugOperand,
    /// The `DIExpression` for that address.
    pub expression: Metadata,
}
