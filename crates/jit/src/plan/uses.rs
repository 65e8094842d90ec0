//! The registers that operations read and write, and the few of them that facts are kept for.

use std::cmp::Reverse;

use llvet_fast::tier::{Access, Action, Computation, Flow, Input, LaneOp, Meaning, Reg};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

pub(super) const MOST_TRACKED: usize = 96;

/// One bit for each tracked register.
pub(super) type Set = u128;

/// The busiest registers of a function.
pub(super) struct Tracked {
    pub registers: Vec<Reg>,
    indices: FxHashMap<Reg, usize>,
}

impl Tracked {
    /// From each operation, with how often it has run.
    pub fn most_used<'a>(operations: impl Iterator<Item = (&'a Meaning, u32)>) -> Self {
        let mut uses = FxHashMap::<Reg, u64>::default();
        for (meaning, runs) in operations {
            for register in read(meaning).chain(meaning.actions.iter().flat_map(written)) {
                *uses.entry(register).or_default() += u64::from(runs) + 1;
            }
        }
        let mut ranked: Vec<_> = uses.into_iter().map(|(register, uses)| (Reverse(uses), register)).collect();
        ranked.sort_unstable();
        let registers: Vec<_> = ranked.into_iter().map(|(_, register)| register).take(MOST_TRACKED).collect();
        Self { indices: registers.iter().copied().zip(0..).collect(), registers }
    }

    pub fn index(&self, register: Reg) -> Option<usize> {
        self.indices.get(&register).copied()
    }

    pub fn set_of(&self, registers: impl Iterator<Item = Reg>) -> Set {
        registers.filter_map(|register| self.index(register)).fold(0, |set, index| set | 1 << index)
    }
}

pub(super) fn register_of(input: Input) -> Option<Reg> {
    if let Input::Register(register) = input { Some(register) } else { None }
}

/// The registers that an action writes, unless it is performed.
pub(super) fn written(action: &Action) -> SmallVec<[Reg; 2]> {
    match action {
        Action::Move(to, _) | Action::Expose(to, _) | Action::Repack { to, .. } => smallvec![*to],
        Action::Compute(Computation { op: LaneOp::WithOverflow(_), to: Some(to), .. }) => smallvec![*to, to + 2],
        Action::Compute(it) => it.to.into_iter().collect(),
        Action::ComputeWide(it) => [it.to, it.to + 2].into_iter().take(it.widths[1].div_ceil(64).into()).collect(),
        Action::Speculate(it) => it.computation.to.into_iter().collect(),
        Action::Step(it) => smallvec![it.to],
        Action::Load(it) => it.members.iter().filter_map(|member| register_of(member.value)).collect(),
        Action::Test(..) | Action::Store(_) | Action::DeclareScope(_) | Action::Perform { .. } => smallvec![],
    }
}

/// The inputs that must be defined for an action to go on.
pub(super) fn tested(action: &Action) -> SmallVec<[Input; 3]> {
    let address = |it: &Access| [it.base].into_iter().chain(it.index.map(|index| index.input));
    match action {
        Action::Move(..) | Action::DeclareScope(_) | Action::Perform { .. } => smallvec![],
        Action::Compute(Computation { op: LaneOp::Select, inputs, .. }) => smallvec![inputs[0]],
        Action::Compute(it) => it.inputs.into(),
        Action::ComputeWide(it) => it.inputs.as_flattened().into(),
        Action::Speculate(it) => it.computation.inputs.into(),
        Action::Repack { lanes, .. } => lanes.iter().copied().collect(),
        Action::Test(input, _) | Action::Expose(_, input) => smallvec![*input],
        Action::Step(it) => [it.base].into_iter().chain(it.index.map(|index| index.input)).collect(),
        Action::Load(it) => address(it).collect(),
        Action::Store(it) => address(it).chain(it.members.iter().map(|member| member.value)).collect(),
    }
}

/// The same for a jump.
pub(super) fn tested_by_flow(flow: &Flow) -> SmallVec<[Input; 3]> {
    match flow {
        Flow::Branch(it, _) => it.inputs.into(),
        Flow::Switch { value, .. } => smallvec![*value],
        _ => smallvec![],
    }
}

/// The registers whose facts an operation can use.
pub(super) fn read(meaning: &Meaning) -> impl Iterator<Item = Reg> {
    let untested = |action: &Action| -> SmallVec<[Input; 3]> {
        match action {
            Action::Move(_, from) => smallvec![*from],
            Action::Load(it) | Action::Store(it) => it.rivals.iter().flatten().map(|rival| rival.pointer).collect(),
            _ => smallvec![],
        }
    };
    let inputs = meaning.actions.iter().flat_map(move |action| tested(action).into_iter().chain(untested(action)));
    inputs.chain(tested_by_flow(&meaning.flow)).filter_map(register_of)
}
