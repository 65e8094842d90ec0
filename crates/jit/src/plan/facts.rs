//! What is known of the tags of a function's busiest registers. It spares their tests, and stores of what is there already.

use llvet_fast::tier::{Access, Action, Computation, Flow, Input, LaneOp, Meaning, MemberKind, Reg};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

/// What is known of a tag.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fact {
    /// It is neither poison nor undef.
    Defined,
    /// It is zero.
    Plain,
}

/// A fact that an entry relies on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Assumption {
    pub register: Reg,
    pub fact: Fact,
}

impl Assumption {
    #[inline]
    pub fn holds(self, frame: &[u64]) -> bool {
        let tag = frame[usize::from(self.register) + 1] as i64;
        tag == 0 || (tag > 0 && self.fact == Fact::Defined)
    }
}

/// The registers that facts are kept for.
pub(super) struct Tracked(FxHashMap<Reg, u8>);

/// One bit for each tracked register.
type Set = u128;

impl Tracked {
    /// From each operation, with how often it has run.
    pub fn most_used<'a>(operations: impl Iterator<Item = (&'a Meaning, u32)>) -> Self {
        let mut uses = FxHashMap::<Reg, u64>::default();
        for (meaning, runs) in operations {
            let tested = tested(meaning).into_iter().filter_map(register_of);
            for register in tested.chain(meaning.actions.iter().flat_map(written)) {
                *uses.entry(register).or_default() += u64::from(runs) + 1;
            }
        }
        let mut ranked: Vec<_> = uses.into_iter().map(|(register, uses)| (std::cmp::Reverse(uses), register)).collect();
        ranked.sort_unstable();
        Self(ranked.into_iter().map(|(_, register)| register).zip(0..Set::BITS as u8).collect())
    }

    pub fn index(&self, register: Reg) -> Option<u8> {
        self.0.get(&register).copied()
    }

    pub fn registers(&self) -> impl Iterator<Item = Reg> {
        self.0.keys().copied()
    }
}

fn register_of(input: Input) -> Option<Reg> {
    if let Input::Register(register) = input { Some(register) } else { None }
}

/// The registers that an action writes, unless the loop does it.
pub(super) fn written(action: &Action) -> SmallVec<[Reg; 2]> {
    match action {
        Action::Move(to, _) | Action::Expose(to, _) | Action::Repack { to, .. } => smallvec![*to],
        Action::Compute(Computation { op: LaneOp::WithOverflow(_), to: Some(to), .. }) => smallvec![*to, to + 2],
        Action::Compute(it) => it.to.into_iter().collect(),
        Action::Step(it) => smallvec![it.to],
        Action::Load(it) => it.members.iter().filter_map(|member| register_of(member.value)).collect(),
        Action::Test(..) | Action::Store(_) | Action::DeclareScope(_) | Action::Perform { .. } => smallvec![],
    }
}

/// The inputs without which an action does not go on unless they are defined.
fn tested_by(action: &Action) -> SmallVec<[Input; 3]> {
    let address = |it: &Access| [it.base].into_iter().chain(it.index.map(|index| index.input));
    match action {
        Action::Move(..) | Action::DeclareScope(_) | Action::Perform { .. } => smallvec![],
        Action::Compute(Computation { op: LaneOp::Select, inputs, .. }) => smallvec![inputs[0]],
        Action::Compute(it) => it.inputs.into(),
        Action::Repack { lanes, .. } => lanes.iter().copied().collect(),
        Action::Test(input, _) | Action::Expose(_, input) => smallvec![*input],
        Action::Step(it) => [it.base].into_iter().chain(it.index.map(|index| index.input)).collect(),
        Action::Load(it) => address(it).collect(),
        Action::Store(it) => address(it).chain(it.members.iter().map(|member| member.value)).collect(),
    }
}

fn tested_by_flow(flow: &Flow) -> SmallVec<[Input; 3]> {
    match flow {
        Flow::Branch(it, _) => it.inputs.into(),
        Flow::Switch { value, .. } => smallvec![*value],
        _ => smallvec![],
    }
}

fn tested(meaning: &Meaning) -> Vec<Input> {
    meaning.actions.iter().flat_map(tested_by).chain(tested_by_flow(&meaning.flow)).collect()
}

/// The facts about all tracked registers at one place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Facts {
    defined: Set,
    plain: Set,
}

impl Facts {
    pub(super) const NONE: Self = Self { defined: 0, plain: 0 };

    pub(super) fn meet(self, other: Self) -> Self {
        Self { defined: self.defined & other.defined, plain: self.plain & other.plain }
    }

    pub(super) fn of(self, index: u8) -> Option<Fact> {
        let has = |set: Set| set >> index & 1 == 1;
        has(self.defined).then(|| if has(self.plain) { Fact::Plain } else { Fact::Defined })
    }

    fn of_input(self, tracked: &Tracked, input: Input) -> Option<Fact> {
        match input {
            Input::Register(register) => self.of(tracked.index(register)?),
            Input::Constant(_, 0) => Some(Fact::Plain),
            Input::Constant(_, tag) => (tag as i64 > 0).then_some(Fact::Defined),
        }
    }

    fn set(&mut self, tracked: &Tracked, register: Reg, fact: Option<Fact>) {
        let Some(index) = tracked.index(register) else { return };
        let with = |set: Set, holds: bool| set & !(1 << index) | Set::from(holds) << index;
        (self.defined, self.plain) = (with(self.defined, fact.is_some()), with(self.plain, fact == Some(Fact::Plain)));
    }

    fn add(&mut self, tracked: &Tracked, input: Input, fact: Fact) {
        let fact = self.of_input(tracked, input).max(Some(fact));
        register_of(input).into_iter().for_each(|register| self.set(tracked, register, fact));
    }

    pub(super) fn forget_results(&mut self, tracked: &Tracked, action: &Action) {
        match action {
            Action::Perform { writes: None } => *self = Self::NONE,
            Action::Perform { writes: Some(words) } => {
                words.clone().step_by(2).for_each(|word| self.set(tracked, word as Reg, None));
            }
            _ => written(action).into_iter().for_each(|register| self.set(tracked, register, None)),
        }
    }

    /// Adds what holds once compiled code has done an operation.
    pub(super) fn learn(&mut self, tracked: &Tracked, meaning: &Meaning) {
        for action in &meaning.actions {
            tested_by(action).into_iter().for_each(|input| self.add(tracked, input, Fact::Defined));
            self.learn_results(tracked, action);
        }
        tested_by_flow(&meaning.flow).into_iter().for_each(|input| self.add(tracked, input, Fact::Defined));
    }

    fn learn_results(&mut self, tracked: &Tracked, action: &Action) {
        let fact = match action {
            Action::Perform { .. } => return self.forget_results(tracked, action),
            Action::Move(_, from) => self.of_input(tracked, *from),
            Action::Step(it) => self.of_input(tracked, it.base),
            Action::Compute(Computation { op: LaneOp::Select, inputs: [_, a, b], .. }) => {
                self.of_input(tracked, *a).min(self.of_input(tracked, *b))
            }
            Action::Load(it) if it.members.iter().any(|member| !matches!(member.kind, MemberKind::Data(_))) => {
                Some(Fact::Defined)
            }
            _ => Some(Fact::Plain),
        };
        written(action).into_iter().for_each(|register| self.set(tracked, register, fact));
    }
}
