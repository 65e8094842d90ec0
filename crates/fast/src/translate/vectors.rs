//! Lowers operations on vectors, aggregates and wide integers, which lie in consecutive registers.

use llvet_ir::{CastOp, Inst, InstKind, Type};
use llvet_machine::engine::{Engine, Operand};
use llvet_semantics::{Context, Pure, Rule, Scalar, State};
use smallvec::SmallVec;

use super::Translator;
use super::values::CHANGING_FLAGS;
use crate::bytecode::{FloatOp, LaneOp, LaneRegisters, Lanes, Listed, Op, Reg};
use crate::kernels::kernel_for;
use crate::placement::{constant_lane, member_offset};

impl<E: Engine> Translator<'_, '_, E> {
    fn lane_registers(&self, first: Reg, ty: Type) -> Option<LaneRegisters> {
        let stride = 2 * Reg::from(self.module.types.lanes(ty).is_some());
        Some(LaneRegisters { first, stride, width: self.lane_width(ty)? })
    }

    fn emit_kernel(&mut self, lanes: Lanes) -> Option<()> {
        self.code.lanes.push((kernel_for(&lanes)?, lanes));
        self.emit(Op::Lanes { index: self.code.lanes.len() as u32 - 1 })
    }

    pub(super) fn emit_lanes(&mut self, op: LaneOp, inst: Inst, to: Reg, inputs: &[Operand]) -> Option<()> {
        let (types, data) = (&self.module.types, &self.function[inst]);
        let ty = if let LaneOp::WithOverflow(_) = op { self.type_of(inputs[0]) } else { data.ty };
        let mut operands = SmallVec::<[_; 3]>::new();
        for &input in inputs {
            // LLVM's verifier lets the vectors of some intrinsics differ in length.
            let (first, its) = (self.read(input)?, self.type_of(input));
            let may_differ = types.lanes(its).is_none() && (matches!(op, LaneOp::Select) || !operands.is_empty());
            operands
                .push(self.lane_registers(first, its).filter(|_| may_differ || types.lanes(its) == types.lanes(ty))?);
        }
        let count = self.count(ty) / self.count(types.scalar(ty)).max(1);
        let operands = [0, 1, 2].map(|index| *operands.get(index).unwrap_or(&operands[0]));
        let result = self.lane_registers(to, ty)?;
        self.emit_kernel(Lanes { op, flags: data.flags, count: count as u8, result, operands })
    }

    /// Folds a vector, the last of `inputs`, into the start value that may come before it.
    pub(super) fn lower_reduction(&mut self, combine: Pure, inst: Inst, to: Reg, inputs: &[Operand]) -> Option<()> {
        let (data, &vector) = (&self.function[inst], inputs.last()?);
        let op = match combine {
            Pure::Binary(op) if op.is_float() => LaneOp::Float(self.float_task(FloatOp::Binary(op), inst, vector)?),
            Pure::Binary(op) => LaneOp::Binary(op),
            Pure::Int(op) => LaneOp::Intrinsic(op),
            _ => LaneOp::Float(self.float_task(self.float_intrinsic(combine, data.ty)?, inst, vector)?),
        };
        self.word_width(data.ty).filter(|_| self.module.types.scalar(self.type_of(vector)) == data.ty)?;
        let (mut first, mut count, total) =
            (self.read(vector)?, self.count(self.type_of(vector)), self.take_scratch(1)?);
        let from = match *inputs {
            [start, _] => self.read(start)?,
            _ if count < 2 => return None,
            _ => {
                (first, count) = (first + 2, count - 1);
                first - 2
            }
        };
        self.emit(Op::Move { to: total, from });
        let (result, lanes) = (self.lane_registers(total, data.ty)?, self.lane_registers(first, self.type_of(vector))?);
        self.emit_kernel(Lanes {
            op,
            flags: data.flags,
            count: count as u8,
            result,
            operands: [result, lanes, result],
        })?;
        self.emit(Op::Move { to, from: total })
    }

    /// An instruction on vectors, or on integers of several registers.
    pub(super) fn lower_vector(&mut self, inst: Inst, to: Reg) -> Option<()> {
        let data = &self.function[inst];
        let op = match data.kind {
            InstKind::Binary { op, .. } => LaneOp::Binary(op),
            InstKind::ICmp { predicate, .. } => LaneOp::Compare(predicate),
            InstKind::Select { .. } if !data.flags.intersects(CHANGING_FLAGS) => LaneOp::Select,
            InstKind::Cast { op: op @ (CastOp::Trunc | CastOp::ZExt | CastOp::SExt), .. } => LaneOp::Cast(op),
            InstKind::Cast { op: CastOp::BitCast, value } => return self.lower_bitcast(to, value, data.ty),
            InstKind::Cast { op: CastOp::PtrToInt, value } => {
                self.lane_width(data.ty)
                    .filter(|&width| width <= 64 && Some(width) == self.lane_width(self.type_of(value)))?;
                let (from, count) = (self.read(value)?, self.count(data.ty) as Reg);
                return (0..count)
                    .try_for_each(|lane| self.emit(Op::PtrToInt { to: to + 2 * lane, from: from + 2 * lane }));
            }
            InstKind::Freeze { value } => return self.emit_defined_copy(to, value),
            _ => return None,
        };
        self.emit_lanes(op, inst, to, &data.kind.operands())
    }

    fn lower_bitcast(&mut self, to: Reg, value: Operand, ty: Type) -> Option<()> {
        let widths = [self.lane_width(self.type_of(value))?, self.lane_width(ty)?];
        if widths[0] == widths[1] {
            return self.copy(to, value);
        }
        let (from, count) = (self.read(value)?, self.count(self.type_of(value)) as u16);
        let layout = self.machine.memory.layout();
        let packs =
            widths.iter().all(|width| width.is_power_of_two()) && !layout.big_endian && layout.pointer_width == 64;
        packs.then(|| self.emit(Op::Repack { widths: widths.map(|width| width.min(64)), to, from, count }))?
    }

    fn emit_gather(&mut self, to: Reg, sources: Vec<Listed>) -> Option<()> {
        let operands = &mut self.code.operands;
        let op = Op::Gather { to, count: sources.len() as u16, first: operands.len() as u32 };
        operands.extend(sources);
        self.emit(op)
    }

    /// The instructions that take members out and put them in.
    pub(super) fn lower_members(&mut self, inst: Inst) -> Option<()> {
        let (module, data, to) = (self.module, &self.function[inst], self.result(inst)?);
        let (whole, part) = match data.kind {
            InstKind::ExtractValue { aggregate: whole, .. } | InstKind::ExtractElement { vector: whole, .. } => {
                (whole, None)
            }
            InstKind::InsertValue { aggregate: whole, element, .. }
            | InstKind::InsertElement { vector: whole, element, .. } => (whole, Some(element)),
            InstKind::ShuffleVector { lhs, rhs, mask } => return self.lower_shuffle(inst, to, [lhs, rhs], mask),
            _ => return None,
        };
        let ty = self.type_of(whole);
        if let InstKind::ExtractElement { index: index @ (Operand::Inst(_) | Operand::Param(_)), .. } = data.kind {
            self.word_width(data.ty).and(self.word_width(self.type_of(index)))?;
            let (vector, lane, count) = (self.read(whole)?, self.read(index)?, self.count(ty) as u16);
            return self.emit(Op::Pick { to, vector, lane, count });
        }
        let mut sources = self.listed(whole)?;
        let offset = match &data.kind {
            InstKind::ExtractValue { indices, .. } | InstKind::InsertValue { indices, .. } => {
                member_offset(module, ty, indices, &mut |ty| self.count(ty))
            }
            InstKind::ExtractElement { index, .. } | InstKind::InsertElement { index, .. } => {
                constant_lane(module, ty, *index)? * self.count(module.types.scalar(ty))
            }
            _ => return None,
        } as usize;
        match part {
            Some(part) => {
                sources.iter_mut().skip(offset).zip(self.listed(part)?).for_each(|(source, new)| *source = new)
            }
            None if sources.get(offset) == Some(&Listed::register(to)) => return Some(()),
            None => sources = sources.get(offset..offset + self.count(data.ty) as usize)?.to_vec(),
        }
        self.emit_gather(to, sources)
    }

    fn lower_shuffle(&mut self, inst: Inst, to: Reg, [lhs, rhs]: [Operand; 2], mask: llvet_ir::Constant) -> Option<()> {
        let ty = self.function[inst].ty;
        let width = self.word_width(self.module.types.scalar(ty))?;
        let both = [self.listed(lhs)?, self.listed(rhs)?].concat();
        let lanes: Vec<_> = (0..self.count(ty)).map(|lane| self.module.shuffle_lane(mask, lane)).collect();
        let mut poison = Listed::pooled(0);
        if lanes.contains(&None) {
            let origin = self.machine.on_behalf_of(self.point(), |machine| {
                machine.poison(Rule::LaneIndex, format_args!("a lane of the shuffle mask is poison"))
            });
            let scalar = Scalar { state: State::Poison(origin?), ..Scalar::int(width.into(), 0) };
            let tag = self.packer.tag(&scalar, 0);
            poison = Listed::pooled(self.pool(&[[0, tag]]));
        }
        self.emit_gather(to, lanes.into_iter().map(|lane| lane.map_or(poison, |lane| both[lane as usize])).collect())
    }
}
