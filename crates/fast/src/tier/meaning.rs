//! What operations do, in the few forms that a compiler must know.

use std::ops::Range;

use llvet_ir::Flags;
use llvet_memory::Routine;
use smallvec::SmallVec;

use crate::bytecode::{Check, LaneOp, Reg, Rival};

/// One operation. If any of it cannot be done, the loop must find the registers as they were before all of it.
#[derive(Clone, Debug)]
pub struct Meaning {
    /// In order. Each sees the registers that those before it have written.
    pub actions: SmallVec<[Action; 1]>,
    /// What follows them.
    pub flow: Flow,
}

/// An operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    /// One of the frame's.
    Register(Reg),
    /// The bits and the tag.
    Constant(u64, u64),
}

/// A part of an operation that does not jump.
#[derive(Clone, Debug)]
pub enum Action {
    /// Copies the bits and the tag, whatever they are.
    Move(Reg, Input),
    /// Computes from inputs that are defined.
    Compute(Computation),
    /// The same where a value of more than 64 bits takes a register and the next.
    ComputeWide(Box<WideComputation>),
    /// The same for arithmetic that may make poison.
    Speculate(Box<Speculation>),
    /// Joins defined lanes of the given width, the first lowest, and keeps the result's bits from the given one on.
    Repack {
        /// The result.
        to: Reg,
        /// They fill at most a word.
        lanes: Vec<Input>,
        /// Of a lane, and of the result.
        widths: [u8; 2],
        /// The first bit that is kept.
        shift: u8,
    },
    /// Goes on if the input is defined, and passes the test if there is one.
    Test(Input, Option<Box<Check>>),
    /// Copies the bits of a defined pointer, and exposes it.
    Expose(Reg, Input),
    /// `getelementptr`
    Step(PointerMove),
    /// Reads memory.
    Load(Access),
    /// Writes it.
    Store(Access),
    /// [`Session::declare_scope`](super::Session::declare_scope).
    DeclareScope(u32),
    /// [`Session::perform`](super::Session::perform) does the operation, which has no other action.
    Perform {
        /// The words that it may write; `None` for any.
        writes: Option<Range<u32>>,
        /// What it may do to capabilities.
        effect: Effect,
    },
}

/// What a performed operation may do to capabilities.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// Nothing, since it is a [kernel](super::Session::run_kernel), which sees only registers.
    OnRegisters,
    /// Nothing.
    Nothing,
    /// It makes a stack object, or starts or ends its lifetime. [`Session::manage_locals`](super::Session::manage_locals) does
    /// several such at once.
    Local,
    /// Anything.
    Any,
}

/// An operation on scalars that fit a register. It goes on only if the result is neither poison nor a choice.
#[derive(Clone, Copy, Debug)]
pub struct Computation {
    /// For [`LaneOp::Select`], only the first input need be defined, and the result has the tag of the one it picks.
    pub op: LaneOp,
    /// The instruction's.
    pub flags: Flags,
    /// Of the first input, and of the result.
    pub widths: [u8; 2],
    /// Those that it lacks are zero.
    pub inputs: [Input; 3],
    /// The result, if it is kept. [`LaneOp::WithOverflow`] writes the next register too.
    pub to: Option<Reg>,
}

/// An operation on integers of up to 128 bits that does not divide.
#[derive(Clone, Copy, Debug)]
pub struct WideComputation {
    /// It is binary, a comparison or a cast.
    pub op: LaneOp,
    /// The instruction's.
    pub flags: Flags,
    /// Of the inputs, and of the result.
    pub widths: [u8; 2],
    /// The low and the high word of each.
    pub inputs: [[Input; 2]; 2],
    /// The first register of the result.
    pub to: Reg,
}

/// Binary arithmetic that keeps making poison. Each time that it does, it notes its operands.
#[derive(Clone, Copy, Debug)]
pub struct Speculation {
    /// It does not go on if it is UB.
    pub computation: Computation,
    /// The index of its [note](super::Session::operand_notes).
    pub note: u32,
    /// The tag of its poison.
    pub tag: u64,
    /// Whether the instruction lists the operands the other way round.
    pub is_swapped: bool,
}

/// A multiple of a defined integer.
#[derive(Clone, Copy, Debug)]
pub struct Index {
    /// The integer.
    pub input: Input,
    /// Its width, which is at least 32.
    pub width: u8,
    /// The bytes for each one.
    pub stride: u32,
    /// Whether it may be negative.
    pub may_step_back: bool,
}

/// Moves a defined pointer by an offset or an index, without wrapping.
#[derive(Clone, Debug)]
pub struct PointerMove {
    /// The result, which has the tag of the base.
    pub to: Reg,
    /// The pointer.
    pub base: Input,
    /// The bounds of its object, if they never change.
    pub extent: Option<Range<u64>>,
    /// Zero if it has an index.
    pub offset: i32,
    /// The index.
    pub index: Option<Index>,
    /// Whether the base and the result must lie within the capability of the base's slot, open or not.
    pub inbounds: bool,
}

/// An access at `base + index + offset`, under the capability of the base. That must cover the base too.
#[derive(Clone, Debug)]
pub struct Access {
    /// The pointer.
    pub base: Input,
    /// The bounds of its object, if they never change.
    pub extent: Option<Range<u64>>,
    /// The loop sees to one that is negative.
    pub index: Option<Index>,
    /// The fixed part of the distance.
    pub offset: u32,
    /// The bits of the address that must be clear.
    pub misalignment: u8,
    /// They lie end to end.
    pub members: SmallVec<[Member; 1]>,
    /// If it has alias scopes, what [`Session::admit_and_log`](super::Session::admit_and_log) needs. It then has one member.
    pub log: Option<LogSite>,
    /// If it needs no entry in the log while it keeps away from these.
    pub rivals: Option<Box<[Rival<Input>]>>,
}

impl Access {
    /// Its bytes.
    pub fn length(&self) -> u32 {
        self.members.iter().map(|member| u32::from(member.kind.size())).sum()
    }
}

/// One register's share of an access.
#[derive(Clone, Copy, Debug)]
pub struct Member {
    /// What is stored, or the register that is loaded.
    pub value: Input,
    /// What its bytes may be.
    pub kind: MemberKind,
}

/// What the bytes of a [`Member`] may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemberKind {
    /// Plain data of 1, 2, 4 or 8 bytes.
    Data(u8),
    /// Eight bytes of plain data, or an aligned pointer.
    Pointer,
    /// The same, but a pointer that is loaded is exposed.
    Word,
}

impl MemberKind {
    /// Its bytes.
    pub fn size(self) -> u8 {
        if let Self::Data(size) = self { size } else { 8 }
    }
}

/// A jump. If it adds steps and they use up the fuel, only the loop can take it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Edge {
    /// Its `pc`.
    pub target: u32,
    /// What it takes from the fuel.
    pub steps: i32,
}

/// Where an operation goes on.
#[derive(Clone, Debug)]
pub enum Flow {
    /// At this `pc`, with no change to the fuel.
    Next(u32),
    /// Along an edge.
    Jump(Edge),
    /// Along the edge if the comparison holds, and otherwise at the next `pc`.
    Branch(Computation, Edge),
    /// Along the edge of a defined input's case, or else the default.
    Switch {
        /// The input.
        value: Input,
        /// By rising value.
        cases: Vec<(u64, Edge)>,
        /// The default.
        default: Edge,
    },
    /// In a callee, and then at the next `pc`.
    Call(Box<Call>),
    /// In a callee that takes the frame's place, if the frame's result is [`MADE_BY_TAIL_CALL`](super::MADE_BY_TAIL_CALL) and
    /// it has nothing to clean up.
    TailCall(Box<Call>),
    /// In the caller, if the results are defined and the frame has nothing to clean up and does not leave slowly.
    Return {
        /// They go to the registers from the frame's `result` on.
        results: Vec<Input>,
        /// The instruction's.
        position: u32,
    },
    /// Wherever the loop says, which does all of it.
    HandBack,
    /// On the general path, or in the host.
    GiveUp,
}

/// A call of a defined function. The loop makes it, unless it is of one of the callees and the arguments are defined.
#[derive(Clone, Debug)]
pub struct Call {
    /// The address, unless the call is direct.
    pub address: Option<Input>,
    /// Those that have no promises to track.
    pub callees: Vec<Callee>,
    /// They go to the callee's first registers.
    pub args: Vec<Input>,
    /// The register for the result.
    pub result: Reg,
    /// The instruction's.
    pub position: u32,
}

/// A function that a call has reached.
#[derive(Clone, Debug)]
pub struct Callee {
    /// Its address.
    pub address: u64,
    /// Its number.
    pub routine: Routine,
    /// Its first `pc`.
    pub entry: u32,
    /// The words of its frame.
    pub size: u32,
    /// What the arguments must pass.
    pub checks: Vec<Check>,
    /// Whether the loop must make the call if the caller has anything to clean up.
    pub is_tail: bool,
    /// For its frame.
    pub leaves_slowly: bool,
}

/// The class of alias scopes and the position of an access, in one word.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct LogSite(pub u64);
