//! What is known of registers at one place. It spares checks that have been made, and stores of tags that are there already.

use llvet_fast::tier::{
    Access, Action, Capability, Check, Computation, Effect, Input, LaneOp, MemberKind, PointerMove, Reg,
};
use llvet_memory::{Key, Mode};

use super::uses::{MOST_TRACKED, Tracked, register_of, tested, written};

/// What is known of one register. All but `is_defined` hold only of one that is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Fact {
    /// It is neither poison nor undef.
    pub is_defined: bool,
    /// Its tag is zero.
    pub is_plain: bool,
    /// Its capability is open for that.
    pub may_read: bool,
    pub may_write: bool,
    /// These low bits are clear.
    pub aligned: u8,
    /// It lies within its capability, and so do this many bytes from it on.
    pub reach: Option<u16>,
}

impl Fact {
    const DEFINED: Self =
        Self { is_defined: true, is_plain: false, may_read: false, may_write: false, aligned: 0, reach: None };
    const PLAIN: Self = Self { is_plain: true, ..Self::DEFINED };

    /// What holds if either does.
    pub fn meet(self, other: Self) -> Self {
        Self {
            is_defined: self.is_defined & other.is_defined,
            is_plain: self.is_plain & other.is_plain,
            may_read: self.may_read & other.may_read,
            may_write: self.may_write & other.may_write,
            aligned: self.aligned & other.aligned,
            reach: self.reach.min(other.reach),
        }
    }

    /// What holds if both do.
    pub fn join(self, other: Self) -> Self {
        Self {
            is_defined: self.is_defined | other.is_defined,
            is_plain: self.is_plain | other.is_plain,
            may_read: self.may_read | other.may_read,
            may_write: self.may_write | other.may_write,
            aligned: self.aligned | other.aligned,
            reach: self.reach.max(other.reach),
        }
    }

    pub fn is_open(self, mode: Mode) -> bool {
        if mode == Mode::Write { self.may_write } else { self.may_read }
    }

    /// Of a pointer whose capability has allowed this many bytes.
    fn allowed(mode: Mode, length: u64) -> Self {
        let reach = Some(length.try_into().unwrap_or(u16::MAX));
        Self { may_read: mode == Mode::Read, may_write: mode == Mode::Write, reach, ..Self::DEFINED }
    }

    fn of_constant(tag: u64) -> Self {
        Self { is_defined: tag as i64 >= 0, is_plain: tag == 0, ..Self::default() }
    }

    /// Whether it is true of the bits and the tag of a register.
    #[inline]
    pub fn holds(self, [bits, tag]: [u64; 2], capabilities: &[Capability], gate: i64) -> bool {
        if (tag as i64) < 0 || (self.is_plain && tag != 0) || bits & u64::from(self.aligned) != 0 {
            return false;
        }
        let capability = &capabilities[Key(tag).slot().index()];
        let is_open = |mode| !self.is_open(mode) || capability.is_open(Key(tag), gate, mode);
        is_open(Mode::Read) && is_open(Mode::Write) && self.reach.is_none_or(|it| capability.holds(bits, it.into()))
    }
}

/// The low bits that are clear in every multiple of a number.
fn clear_bits(number: u64) -> u8 {
    (number.wrapping_sub(1) & !number) as u8
}

/// The facts about all tracked registers, by their indices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Facts(pub [Fact; MOST_TRACKED]);

impl Default for Facts {
    fn default() -> Self {
        Self([Fact::default(); _])
    }
}

impl Facts {
    pub fn zip(mut self, other: &Self, combine: fn(Fact, Fact) -> Fact) -> Self {
        self.0.iter_mut().zip(&other.0).for_each(|(own, &other)| *own = combine(*own, other));
        self
    }
}

/// Works out the facts after an action from those before it.
pub(super) struct Learner<'a> {
    pub tracked: &'a Tracked,
    pub facts: Facts,
}

impl Learner<'_> {
    fn of(&self, input: Input) -> Fact {
        match input {
            Input::Register(register) => self.tracked.index(register).map_or(Fact::default(), |it| self.facts.0[it]),
            Input::Constant(_, tag) => Fact::of_constant(tag),
        }
    }

    fn set(&mut self, register: Reg, fact: Fact) {
        if let Some(index) = self.tracked.index(register) {
            self.facts.0[index] = fact;
        }
    }

    fn add(&mut self, input: Input, fact: Fact) {
        if let Some(register) = register_of(input) {
            self.set(register, self.of(input).join(fact));
        }
    }

    pub fn note_defined(&mut self, inputs: impl IntoIterator<Item = Input>) {
        inputs.into_iter().for_each(|input| self.add(input, Fact::DEFINED));
    }

    /// For an action that the loop or the general path may have done.
    pub fn forget_results(&mut self, action: &Action) {
        let Action::Perform { writes, effect } = action else {
            return written(action).into_iter().for_each(|register| self.set(register, Fact::default()));
        };
        for (fact, &register) in self.facts.0.iter_mut().zip(&self.tracked.registers) {
            if writes.as_ref().is_none_or(|words| words.contains(&register.into())) {
                *fact = Fact::default();
            } else if *effect > Effect::Nothing {
                *fact = Fact { may_read: false, may_write: false, reach: None, ..*fact };
            }
        }
    }

    /// For one that compiled code has done. An access that `may_be_admitted` says nothing of its capability.
    pub fn learn(&mut self, action: &Action, may_be_admitted: bool) {
        self.note_defined(tested(action));
        match action {
            Action::Load(access) if !may_be_admitted && access.log.is_none() => self.note_access(access, Mode::Read),
            Action::Store(access) if !may_be_admitted && access.log.is_none() => self.note_access(access, Mode::Write),
            Action::Test(input, Some(check)) => self.note_check(*input, check),
            _ => {}
        }
        let fact = match action {
            Action::Perform { .. } => return self.forget_results(action),
            Action::Speculate(_) => Fact::default(),
            Action::Move(_, from) => self.of(*from),
            Action::Step(step) => self.note_step(step),
            Action::Compute(Computation { op: LaneOp::Select, inputs: [_, a, b], .. }) => self.of(*a).meet(self.of(*b)),
            Action::Load(it) if it.members.iter().any(|it| !matches!(it.kind, MemberKind::Data(_))) => Fact::DEFINED,
            _ => Fact::PLAIN,
        };
        written(action).into_iter().for_each(|register| self.set(register, fact));
    }

    fn note_access(&mut self, access: &Access, mode: Mode) {
        let steps = access.offset | access.index.map_or(0, |index| index.stride);
        let aligned = access.misalignment & clear_bits(steps.into());
        let length = u64::from(access.offset) + u64::from(access.length());
        self.add(access.base, Fact { aligned, ..Fact::allowed(mode, length) });
    }

    fn note_check(&mut self, input: Input, check: &Check) {
        self.add(input, Fact { aligned: check.misalignment as u8, ..Fact::DEFINED });
        if check.dereferenceable != 0 && !check.or_null {
            self.add(input, Fact::allowed(check.mode, check.dereferenceable));
        }
    }

    /// Gives what is known of the result.
    fn note_step(&mut self, step: &PointerMove) -> Fact {
        let reach = step.inbounds.then_some(0);
        self.add(step.base, Fact { reach, ..Fact::DEFINED });
        let (base, distance) = (self.of(step.base), step.index.map_or(step.offset as u32, |index| index.stride));
        Fact { aligned: base.aligned & clear_bits(distance.into()), reach, ..base.join(Fact::DEFINED) }
    }
}
