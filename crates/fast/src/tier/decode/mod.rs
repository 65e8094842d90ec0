//! Gives each operation's meaning. One that has none of its own is performed.

mod access;
mod arithmetic;
mod flow;

use std::ops::Range;

use llvet_machine::Shortcut;
use smallvec::{SmallVec, smallvec};

use super::meaning::{Action, Effect, Flow, Input, LogSite, Meaning};
use crate::backend::ObjectTable;
use crate::bytecode::{Check, Code, Lanes, Listed, LogAccess, Op, Reg, Rival};
use crate::translate::Translation;

/// An operation on more registers than this is not worth its code.
const MOST_REGISTERS: u16 = 16;
/// An indirect call that has reached more functions than this is left to the loop.
pub(super) const MOST_CALLEES: usize = 3;

const ZERO: Input = Input::Constant(0, 0);

type Actions = SmallVec<[Action; 1]>;

pub(super) struct Decoder<'a> {
    pub code: &'a Code,
    pub translation: &'a Translation,
    pub objects: &'a ObjectTable,
}

/// The `count` registers from `first` on.
fn run(first: Reg, count: u16) -> impl Iterator<Item = Reg> {
    (0..count).map(move |index| first + 2 * index)
}

fn words(first: Reg, count: u16) -> Option<Range<u32>> {
    Some(first.into()..u32::from(first) + 2 * u32::from(count))
}

impl Decoder<'_> {
    pub fn meaning(&self, pc: u32) -> Meaning {
        let op = self.code.ops[pc as usize];
        if let Some(flow) = self.flow(op) {
            let moved = if let Op::MoveAndJump(it) = op { Some(self.moved(it.a, it.b as Reg)) } else { None };
            return Meaning { actions: moved.into_iter().collect(), flow };
        }
        let performed = || smallvec![Action::Perform { writes: self.writes(op), effect: self.effect(op) }];
        let actions = self.logged_access(op, pc).or_else(|| self.actions(op)).unwrap_or_else(performed);
        // The loop makes a scalar access together with its entry in the log.
        let length = if matches!(op, Op::LogAccess(it) if it.lanes == 0) { 2 } else { 1 };
        Meaning { actions, flow: Flow::Next(pc + length) }
    }

    fn logged_access(&self, op: Op, pc: u32) -> Option<Actions> {
        let Op::LogAccess(LogAccess { lanes: 0, class, position, rivals }) = op else { return None };
        let mut action = self.access(self.code.ops[pc as usize + 1])?;
        let (Action::Load(access) | Action::Store(access)) = &mut action else { return None };
        access.log = Some(LogSite(u64::from(class.0) << 32 | u64::from(position)));
        let decoded = |&Rival { pointer, offsets }: &Rival<Listed>| Rival {
            pointer: pointer.place().map_or_else(|index| self.pooled(index), |it| self.input(it)),
            offsets,
        };
        access.rivals = self.code.rivals.get(rivals as usize).map(|rivals| rivals.iter().map(decoded).collect());
        Some(smallvec![action])
    }

    fn input(&self, register: Reg) -> Input {
        let constant = self.translation.constants.get(&register);
        constant.map_or(Input::Register(register), |&[bits, tag]| Input::Constant(bits, tag))
    }

    fn pooled(&self, index: usize) -> Input {
        let [bits, tag] = self.code.pool[index];
        Input::Constant(bits, tag)
    }

    fn listed(&self, first: u32, count: u16) -> impl Iterator<Item = Input> {
        let input = |listed: &Listed| listed.place().map_or_else(|index| self.pooled(index), |it| self.input(it));
        self.code.operands[first as usize..][..count.into()].iter().map(input)
    }

    fn moved(&self, to: Reg, from: Reg) -> Action {
        Action::Move(to, self.input(from))
    }

    fn test(&self, value: Reg, check: Option<Check>) -> Action {
        Action::Test(self.input(value), check.map(Box::new))
    }

    fn effect(&self, op: Op) -> Effect {
        match op {
            Op::Lanes { .. } => Effect::OnRegisters,
            Op::Alloca(_) | Op::Lifetime { .. } => Effect::Local,
            Op::CallHost { site }
                if matches!(
                    self.code.host_sites[site as usize].shortcut,
                    Some(Shortcut::Length | Shortcut::CompareStrings | Shortcut::CompareBytes | Shortcut::SamePointer)
                ) =>
            {
                Effect::Nothing
            }
            Op::Copy(_)
            | Op::Fill(_)
            | Op::LoggedBulk { .. }
            | Op::LogAccess(_)
            | Op::Require { .. }
            | Op::Allocated { .. }
            | Op::Alone
            | Op::ThreadLocal { .. }
            | Op::CodeWord(_)
            | Op::Count { .. } => Effect::Nothing,
            _ => Effect::Any,
        }
    }

    /// The words that an operation without actions may write.
    fn writes(&self, op: Op) -> Option<Range<u32>> {
        match op {
            Op::Alloca(it) => words(it.to, 1),
            Op::MoveMany { to, count, .. } | Op::PooledMany { to, count, .. } | Op::Gather { to, count, .. } => {
                words(to, count)
            }
            Op::LoadLanes { near, count, .. } => words(near.value, count.into()),
            Op::LoadParts { near, shape } => words(near.value, self.code.shapes[shape as usize].parts.len() as u16),
            Op::ThreadLocal { to, .. } | Op::Pick { to, .. } => words(to, 1),
            Op::CodeWord(near) | Op::Update { near, .. } => words(near.value, 1),
            Op::Exchange(it) | Op::ExchangePointer(it) => words(it.near.value, 2),
            Op::CallHost { site } => words(self.code.host_sites[site as usize].result, 1),
            Op::Lanes { index } => {
                let Lanes { result, count, .. } = self.code.lanes[index as usize].1;
                // A wide scalar has two registers, and a third for its overflow.
                words(result.first, count.max(3).into())
            }
            Op::LogAccess(LogAccess { lanes: 1.., .. })
            | Op::Lifetime { .. }
            | Op::Copy(_)
            | Op::Fill(_)
            | Op::LoggedBulk { .. }
            | Op::Require { .. }
            | Op::Allocated { .. }
            | Op::Alone
            | Op::Readable { .. }
            | Op::StartList { .. }
            | Op::EndList { .. }
            | Op::Count { .. }
            | Op::StoreLanes { .. }
            | Op::StoreParts { .. } => Some(0..0),
            _ => None,
        }
    }

    fn actions(&self, op: Op) -> Option<Actions> {
        let few = |count: u16| (count <= MOST_REGISTERS).then_some(count);
        Some(match op {
            Op::DeclareScope { scope } => smallvec![Action::DeclareScope(scope)],
            Op::Move { to, from } => smallvec![self.moved(to, from)],
            Op::MoveTwo { to, from } => smallvec![self.moved(to[0], from[0]), self.moved(to[1], from[1])],
            Op::MoveFour { to, from } => run(to, 4).zip(run(from, 4)).map(|(a, b)| self.moved(a, b)).collect(),
            Op::MoveMany { to, from, count } if to.abs_diff(from) >= 2 * count => {
                run(to, few(count)?).zip(run(from, count)).map(|(a, b)| self.moved(a, b)).collect()
            }
            Op::MoveDefined { to, from } => smallvec![self.test(from, None), self.moved(to, from)],
            Op::Constant { to, bits } => smallvec![Action::Move(to, Input::Constant(bits, 0))],
            Op::Pooled { to, index } => smallvec![Action::Move(to, self.pooled(index as usize))],
            Op::PooledMany { to, count, first } => run(to, few(count)?)
                .zip(first as usize..)
                .map(|(to, index)| Action::Move(to, self.pooled(index)))
                .collect(),
            Op::Gather { to, count, first } => {
                run(to, few(count)?).zip(self.listed(first, count)).map(|(to, from)| Action::Move(to, from)).collect()
            }
            Op::PtrToInt { to, from } => smallvec![Action::Expose(to, self.input(from))],
            Op::Lanes { index } => self.lanes(&self.code.lanes[index as usize].1)?,
            Op::Speculated { index } => smallvec![self.speculation(&self.code.speculated[index as usize])],
            Op::Repack { widths, to, from, count } => self.repack(widths, to, from, few(count)?)?,

            Op::Offset(it) => smallvec![self.step(it, false)],
            Op::Index(it) => smallvec![self.step(it, true)],

            Op::NonZero { value } => smallvec![self.test(value, Some(Check::of_bits(1, u64::MAX - 1, 0)))],
            Op::InRange { value, lowest, span } => {
                smallvec![self.test(value, Some(Check::of_bits(lowest.into(), span, 0)))]
            }
            Op::Aligned { value, may_be_null, misalignment } => {
                let lowest = u64::from(!may_be_null);
                smallvec![self.test(value, Some(Check::of_bits(lowest, u64::MAX - lowest, misalignment)))]
            }
            Op::Check { value, check } => smallvec![self.test(value, Some(self.code.checks[check as usize]))],
            _ => smallvec![self.computation(op).map(Action::Compute).or_else(|| self.access(op))?],
        })
    }
}
