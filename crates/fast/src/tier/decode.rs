//! Gives each operation's meaning. One that has none of its own is performed.

use std::ops::Range;

use llvet_ir::{BinaryOp, CastOp, Flags, IntPredicate};
use llvet_machine::Shortcut;
use llvet_memory::{Key, ObjectKind};
use llvet_semantics::float::Format;
use llvet_semantics::int::{IntOp, Word};
use smallvec::{SmallVec, smallvec};

use super::meaning::{
    Access, Action, Call, Callee, Computation, Edge, Effect, Flow, Index, Input, LogSite, Meaning, Member, MemberKind,
    PointerMove, Speculation, WideComputation,
};
use crate::backend::ObjectTable;
use crate::bytecode::registers::poison_tag;
use crate::bytecode::{
    self, Binary, Branch, Check, Code, FloatOp, FloatTask, Indexed, LaneOp, LaneRegisters, Lanes, Link, Listed,
    LogAccess, Near, Op, PartKind, PointerStep, Reg, Rival, Speculated,
};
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

fn kind_of_size(size: u8) -> MemberKind {
    if size == 8 { MemberKind::Word } else { MemberKind::Data(size) }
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

    fn computation(&self, op: Op) -> Option<Computation> {
        use Op::*;
        let of =
            |op, width, to, inputs| Computation { op, flags: Flags::NONE, widths: [width; 2], inputs, to: Some(to) };
        let registers = |op, it: Binary| Computation {
            flags: it.flags,
            ..of(op, it.width, it.to, [self.input(it.a), self.input(it.b as Reg), ZERO])
        };
        let constant = |op, it: Binary| Computation {
            flags: it.flags,
            ..of(op, it.width, it.to, [self.input(it.a), Input::Constant(it.b, 0), ZERO])
        };
        // Masks, casts and the signs of floats share these, so only the whole word is sure to be right.
        let on_words = |it: Computation| Computation { widths: [64; 2], flags: it.flags & Flags::DISJOINT, ..it };
        let unflagged = |it: Computation| Computation { flags: Flags::NONE, ..it };
        let same_sign = |it: Computation| Computation { flags: Flags::SAMESIGN, to: None, ..it };
        let cast = |op, it: Binary| Computation {
            flags: it.flags,
            widths: [it.width, it.b as u8],
            ..of(LaneOp::Cast(op), it.width, it.to, [self.input(it.a), ZERO, ZERO])
        };
        let float = |op, format, it| {
            let task = FloatTask { op: FloatOp::Binary(op), format, only_finite: false, allows_nan: false };
            registers(LaneOp::Float(task), it)
        };
        let (binary, compare, intrinsic) = (LaneOp::Binary, LaneOp::Compare, LaneOp::Intrinsic);
        Some(match op {
            Add32(it) | Add32Nsw(it) | Add32Both(it) | Add64(it) | Add64Nsw(it) | Add64Nuw(it) | Add64Both(it)
            | Add(it) => registers(binary(BinaryOp::Add), it),
            Add32Imm(it) | Add32NswImm(it) | Add32NuwImm(it) | Add32BothImm(it) | Add64Imm(it) | Add64NswImm(it)
            | Add64NuwImm(it) | Add64BothImm(it) | AddImm(it) => constant(binary(BinaryOp::Add), it),
            Sub32(it) | Sub32Nsw(it) | Sub64(it) | Sub64Nsw(it) | Sub64Nuw(it) | Sub(it) => {
                registers(binary(BinaryOp::Sub), it)
            }
            Mul32(it) | Mul32Nsw(it) | Mul64(it) | Mul(it) => registers(binary(BinaryOp::Mul), it),
            Mul32Imm(it) | Mul32NswImm(it) | Mul64Imm(it) | Mul64NswImm(it) | MulImm(it) => {
                constant(binary(BinaryOp::Mul), it)
            }
            And(it) => on_words(registers(binary(BinaryOp::And), it)),
            AndImm(it) => on_words(constant(binary(BinaryOp::And), it)),
            Or(it) => on_words(registers(binary(BinaryOp::Or), it)),
            OrImm(it) => on_words(constant(binary(BinaryOp::Or), it)),
            Xor(it) => on_words(registers(binary(BinaryOp::Xor), it)),
            XorImm(it) => on_words(constant(binary(BinaryOp::Xor), it)),
            Shl(it) => registers(binary(BinaryOp::Shl), it),
            Shl32Imm(it) | Shl32BothImm(it) | Shl64Imm(it) | Shl64NswImm(it) | Shl64BothImm(it) | ShlImm(it) => {
                constant(binary(BinaryOp::Shl), it)
            }
            LShr(it) => registers(binary(BinaryOp::LShr), it),
            LShr32Imm(it) | LShr64Imm(it) | LShrImm(it) => constant(binary(BinaryOp::LShr), it),
            AShr(it) => registers(binary(BinaryOp::AShr), it),
            AShr32Imm(it) | AShr64Imm(it) | AShrImm(it) => constant(binary(BinaryOp::AShr), it),
            UDiv(it) => registers(binary(BinaryOp::UDiv), it),
            SDiv(it) => registers(binary(BinaryOp::SDiv), it),
            URem(it) => registers(binary(BinaryOp::URem), it),
            SRem(it) => registers(binary(BinaryOp::SRem), it),

            Eq(it) => unflagged(registers(compare(IntPredicate::Eq), it)),
            EqImm(it) => unflagged(constant(compare(IntPredicate::Eq), it)),
            Ne(it) => unflagged(registers(compare(IntPredicate::Ne), it)),
            NeImm(it) => unflagged(constant(compare(IntPredicate::Ne), it)),
            Ult(it) => unflagged(registers(compare(IntPredicate::Ult), it)),
            UltImm(it) => unflagged(constant(compare(IntPredicate::Ult), it)),
            Ule(it) => unflagged(registers(compare(IntPredicate::Ule), it)),
            UgtImm(it) => unflagged(constant(compare(IntPredicate::Ugt), it)),
            Slt(it) => unflagged(registers(compare(IntPredicate::Slt), it)),
            SltImm(it) => unflagged(constant(compare(IntPredicate::Slt), it)),
            Sle(it) => unflagged(registers(compare(IntPredicate::Sle), it)),
            SgtImm(it) => unflagged(constant(compare(IntPredicate::Sgt), it)),
            SameSign(it) => same_sign(registers(compare(IntPredicate::Eq), it)),
            SameSignImm(it) => same_sign(constant(compare(IntPredicate::Eq), it)),

            Trunc(it) => cast(CastOp::Trunc, it),
            ZExt(it) => cast(CastOp::ZExt, it),
            SExt(it) | SExt32To64(it) => cast(CastOp::SExt, it),
            UMin(it) => registers(intrinsic(IntOp::UMin), it),
            UMax(it) => registers(intrinsic(IntOp::UMax), it),
            SMin(it) => registers(intrinsic(IntOp::SMin), it),
            SMax(it) => registers(intrinsic(IntOp::SMax), it),
            Intrinsic { op, width, to, operands } => of(intrinsic(op), width, to, operands.map(|it| self.input(it))),
            WithOverflow { op, width, to, a, b } => {
                of(LaneOp::WithOverflow(op), width, to, [self.input(a), self.input(b), ZERO])
            }
            Select { to, condition, if_true, if_false } => {
                of(LaneOp::Select, 64, to, [condition, if_true, if_false].map(|it| self.input(it)))
            }

            FAdd64(it) => float(BinaryOp::FAdd, Format::Double, it),
            FSub64(it) => float(BinaryOp::FSub, Format::Double, it),
            FMul64(it) => float(BinaryOp::FMul, Format::Double, it),
            FDiv64(it) => float(BinaryOp::FDiv, Format::Double, it),
            FAdd32(it) => float(BinaryOp::FAdd, Format::Single, it),
            FSub32(it) => float(BinaryOp::FSub, Format::Single, it),
            FMul32(it) => float(BinaryOp::FMul, Format::Single, it),
            FDiv32(it) => float(BinaryOp::FDiv, Format::Single, it),
            Float { task, to, a, b } => of(LaneOp::Float(task), 64, to, [self.input(a), self.input(b), ZERO]),
            _ => return None,
        })
    }

    fn speculation(&self, speculated: &Speculated) -> Action {
        let Speculated { op, operands: Binary { width, flags, to, a, b }, is_immediate, is_swapped, origin, note } =
            *speculated;
        let inputs = [self.input(a), if is_immediate { Input::Constant(b, 0) } else { self.input(b as Reg) }, ZERO];
        let computation = Computation { op: LaneOp::Binary(op), flags, widths: [width; 2], inputs, to: Some(to) };
        Action::Speculate(Box::new(Speculation { computation, note, tag: poison_tag(origin), is_swapped }))
    }

    fn lanes(&self, lanes: &Lanes) -> Option<Actions> {
        let Lanes { op, flags, count, result, operands } = *lanes;
        if operands.iter().chain([&result]).any(|value| value.width > 64) {
            return self.wide(lanes);
        }
        let lane = |index: Reg| Computation {
            op,
            flags,
            widths: [operands[0].width, result.width],
            inputs: operands.map(|it| self.input(it.first + index * it.stride)),
            to: Some(result.first + index * result.stride),
        };
        (Reg::from(count) <= MOST_REGISTERS).then(|| (0..count.into()).map(lane).map(Action::Compute).collect())
    }

    fn wide(&self, &Lanes { op, flags, result, operands: [a, b, _], .. }: &Lanes) -> Option<Actions> {
        use BinaryOp::{AShr, Add, And, LShr, Mul, Or, Shl, Sub, Xor};
        let words =
            |it: LaneRegisters| [self.input(it.first), if it.width > 64 { self.input(it.first + 2) } else { ZERO }];
        let computation = WideComputation {
            op,
            flags,
            widths: [a.width, result.width],
            inputs: [words(a), words(b)],
            to: result.first,
        };
        matches!(
            op,
            LaneOp::Binary(Add | Sub | Mul | And | Or | Xor | Shl | LShr | AShr) | LaneOp::Compare(_) | LaneOp::Cast(_)
        )
        .then(|| smallvec![Action::ComputeWide(Box::new(computation))])
    }

    fn repack(&self, widths @ [from_width, to_width]: [u8; 2], to: Reg, from: Reg, count: u16) -> Option<Actions> {
        let (from_bits, to_bits) = (u16::from(from_width), u16::from(to_width));
        let results = Some(count * from_bits / to_bits).filter(|&results| results <= MOST_REGISTERS)?;
        let result = |(index, to): (u16, Reg)| {
            let (first, shift) = (index * to_bits / from_bits, (index * to_bits % from_bits) as u8);
            let lanes = run(from + 2 * first, to_bits.div_ceil(from_bits)).map(|it| self.input(it)).collect();
            Action::Repack { to, lanes, widths, shift }
        };
        Some((0..).zip(run(to, results)).map(result).collect())
    }

    /// The bounds of the global variable that a constant points into.
    fn extent(&self, pointer: Input) -> Option<Range<u64>> {
        let Input::Constant(_, tag @ 1..0x8000_0000_0000_0000) = pointer else { return None };
        let object = &self.objects[self.objects.slot_of(Key(tag))?];
        (object.kind == ObjectKind::Global).then(|| object.extent.base..object.extent.base + object.extent.size)
    }

    fn step(&self, step: PointerStep, is_indexed: bool) -> Action {
        let PointerStep { index_width: width, to, base, index, stride, inbounds, may_step_back } = step;
        let (offset, index) = match is_indexed {
            true => (0, Some(Index { input: self.input(index), width, stride: stride as u32, may_step_back })),
            false => (stride, None),
        };
        let base = self.input(base);
        Action::Step(PointerMove { to, base, extent: self.extent(base), offset, index, inbounds })
    }

    fn access(&self, op: Op) -> Option<Action> {
        use Op::*;
        let (is_load, kinds): (_, SmallVec<[_; 4]>) = match op {
            Load8(_) | Load8At(_) => (true, smallvec![MemberKind::Data(1)]),
            Load16(_) | Load16At(_) => (true, smallvec![MemberKind::Data(2)]),
            Load32(_) | Load32At(_) => (true, smallvec![MemberKind::Data(4)]),
            Load64(_) | Load64At(_) => (true, smallvec![MemberKind::Word]),
            LoadPointer(_) | LoadPointerAt(_) => (true, smallvec![MemberKind::Pointer]),
            Store8(_) | Store8At(_) => (false, smallvec![MemberKind::Data(1)]),
            Store16(_) | Store16At(_) => (false, smallvec![MemberKind::Data(2)]),
            Store32(_) | Store32At(_) => (false, smallvec![MemberKind::Data(4)]),
            Store64(_) | Store64At(_) => (false, smallvec![MemberKind::Word]),
            LoadLanes { size: 8, count, whole: true, .. } => (true, smallvec![MemberKind::Data(8); count.into()]),
            LoadLanes { size, count, .. } => (true, smallvec![kind_of_size(size); count.into()]),
            StoreLanes { size, count, .. } => (false, smallvec![kind_of_size(size); count.into()]),
            LoadParts { shape, .. } => (true, self.kinds_of_shape(shape)?),
            StoreParts { shape, .. } => (false, self.kinds_of_shape(shape)?),
            _ => return None,
        };
        let (Near { align, value, base, offset }, indexed) = match op {
            LoadLanes { near, .. } | StoreLanes { near, .. } | LoadParts { near, .. } | StoreParts { near, .. } => {
                (near, None)
            }
            _ => op.scalar_access()?,
        };
        let index = indexed.map(|Indexed { index, stride, index_width: width, may_step_back, .. }| self::Index {
            input: self.input(index),
            width,
            stride: stride.into(),
            may_step_back,
        });
        let count = u16::try_from(kinds.len()).ok().filter(|count| (1..=MOST_REGISTERS).contains(count))?;
        let member = |(it, kind)| Member { value: if is_load { Input::Register(it) } else { self.input(it) }, kind };
        let (base, members) = (self.input(base), run(value, count).zip(kinds).map(member).collect());
        let access = Access {
            base,
            extent: self.extent(base),
            index,
            offset,
            misalignment: align,
            members,
            log: None,
            rivals: None,
        };
        Some(if is_load { Action::Load(access) } else { Action::Store(access) })
    }

    fn kinds_of_shape(&self, shape: u32) -> Option<SmallVec<[MemberKind; 4]>> {
        let shape = Some(&self.code.shapes[shape as usize]).filter(|shape| shape.padding.is_empty())?;
        let kind = |kind| match kind {
            PartKind::Pointer => Some(MemberKind::Pointer),
            PartKind::Word => Some(MemberKind::Word),
            PartKind::Bytes(size @ (1 | 2 | 4)) => Some(MemberKind::Data(size)),
            PartKind::Bytes(_) | PartKind::Bit => None,
        };
        shape.parts.iter().map(|part| kind(part.kind)).collect()
    }

    /// `None` if the operation goes on at the next.
    fn flow(&self, op: Op) -> Option<Flow> {
        use IntPredicate::{Eq, Ne, Sge, Slt, Uge, Ult};
        let edge = |it: Branch| Edge { target: it.target, steps: it.steps };
        let branch = |it: Branch, predicate, flags, b| {
            let (op, inputs) = (LaneOp::Compare(predicate), [self.input(it.a), b, ZERO]);
            Flow::Branch(Computation { op, flags, widths: [it.width, 1], inputs, to: None }, edge(it))
        };
        let registers = |it: Branch, predicate, flags| branch(it, predicate, flags, self.input(it.b as Reg));
        let unsigned = |it: Branch, predicate, flags| branch(it, predicate, flags, Input::Constant(it.b.into(), 0));
        let signed = |it: Branch, predicate| {
            let bits = it.b as i32 as u64 & Word::new(it.width.into()).mask();
            branch(it, predicate, Flags::NONE, Input::Constant(bits, 0))
        };
        Some(match op {
            Op::Jump(it) | Op::MoveAndJump(it) => Flow::Jump(edge(it)),
            Op::IfEq(it) => registers(it, Eq, Flags::NONE),
            Op::IfNe(it) => registers(it, Ne, Flags::NONE),
            Op::IfUlt(it) => registers(it, Ult, Flags::NONE),
            Op::IfUge(it) => registers(it, Uge, Flags::NONE),
            Op::IfSlt32(it) | Op::IfSlt(it) => registers(it, Slt, Flags::NONE),
            Op::IfSge32(it) | Op::IfSge(it) => registers(it, Sge, Flags::NONE),
            Op::IfSameSignLt(it) => registers(it, Ult, Flags::SAMESIGN),
            Op::IfSameSignGe(it) => registers(it, Uge, Flags::SAMESIGN),
            Op::IfEqImm(it) => unsigned(it, Eq, Flags::NONE),
            Op::IfNeImm(it) => unsigned(it, Ne, Flags::NONE),
            Op::IfUltImm(it) => unsigned(it, Ult, Flags::NONE),
            Op::IfUgeImm(it) => unsigned(it, Uge, Flags::NONE),
            Op::IfSlt32Imm(it) | Op::IfSlt64Imm(it) => signed(it, Slt),
            Op::IfSge32Imm(it) | Op::IfSge64Imm(it) => signed(it, Sge),
            Op::IfSameSignLtImm(it) => unsigned(it, Ult, Flags::SAMESIGN),
            Op::IfSameSignGeImm(it) => unsigned(it, Uge, Flags::SAMESIGN),
            Op::Table { value, count, first, .. } | Op::Search { value, count, first } => {
                let edge = |it: &bytecode::Edge| Edge { target: it.target, steps: it.steps };
                let (default, cases) = self.code.edges[first as usize..][..=count as usize].split_last()?;
                let cases = cases.iter().map(|it| (it.case, edge(it))).collect();
                Flow::Switch { value: self.input(value), cases, default: edge(default) }
            }
            Op::Call { site } => Flow::Call(self.call(site, None)),
            Op::TailCall { callee, site } => Flow::TailCall(self.call(site, Some(self.input(callee)))),
            Op::CallIndirect { callee, site } => Flow::Call(self.call(site, Some(self.input(callee)))),
            Op::Return { from, count, position } if count <= MOST_REGISTERS => {
                Flow::Return { results: run(from, count).map(|it| self.input(it)).collect(), position }
            }
            Op::CallHost { site } if self.code.host_sites[site as usize].shortcut.is_some() => return None,
            Op::Return { .. } | Op::Unlinked { .. } => Flow::HandBack,
            Op::General | Op::CallHost { .. } | Op::Edge { .. } => Flow::GiveUp,
            _ => return None,
        })
    }

    fn call(&self, index: u32, address: Option<Input>) -> Box<Call> {
        let site = &self.code.sites[index as usize];
        let links = Some(self.code.links_of(index)).filter(|links| links.len() <= MOST_CALLEES).unwrap_or_default();
        let callee = |link: &Link| Callee {
            address: link.address,
            routine: link.routine,
            entry: link.entry,
            size: link.size,
            checks: self.code.checks[link.first_check as usize..][..link.check_count.into()].to_vec(),
            is_tail: link.is_tail,
            leaves_slowly: link.leaves_slowly,
        };
        let callees = links.iter().filter(|link| link.is_simple).map(callee).collect();
        let args = self.listed(site.first_arg, site.arg_count).collect();
        Box::new(Call { address, callees, args, result: site.result, position: site.position })
    }
}
