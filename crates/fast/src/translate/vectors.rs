//! Lowers operations on vectors and aggregates, which lie in consecutive registers.

use llvet_ir::{BinaryOp, CastOp, Flags, Inst, InstKind};
use llvet_machine::engine::{Engine, Operand};
use llvet_semantics::{Context, Rule, Scalar, State};

use super::Translator;
use super::values::CHANGING_FLAGS;
use crate::bytecode::{LaneOp, Lanes, Listed, Op, Reg};
use crate::placement::{constant_lane, member_offset};

impl<E: Engine> Translator<'_, '_, E> {
    pub(super) fn emit_lanes(&mut self, op: LaneOp, inst: Inst, inputs: &[Operand]) -> Option<()> {
        let (types, data) = (&self.module.types, &self.function[inst]);
        let widest = inputs[usize::from(matches!(op, LaneOp::Select))];
        let width = self.word_width(types.scalar(self.type_of(widest)))?;
        self.word_width(types.scalar(data.ty))?;
        let (to, count) = (self.result(inst)?, self.count(data.ty) as u8);
        let (mut operands, mut strides) = ([0; 3], [0; 3]);
        for index in 0..3 {
            // An absent operand repeats the first, which no operation then looks at.
            let input = *inputs.get(index).unwrap_or(&inputs[0]);
            operands[index] = if index < inputs.len() { self.read(input)? } else { operands[0] };
            strides[index] = 2 * u8::from(types.lanes(self.type_of(input)).is_some());
        }
        let lanes = &mut self.code.lanes;
        lanes.push(Lanes { op, width, count, flags: data.flags, to, operands, strides });
        let index = lanes.len() as u32 - 1;
        self.emit(Op::Lanes { index })
    }

    pub(super) fn lower_vector(&mut self, inst: Inst) -> Option<()> {
        let (types, data) = (&self.module.types, &self.function[inst]);
        let op = match data.kind {
            InstKind::Binary { op, .. } if !op.is_float() => LaneOp::Binary(op),
            InstKind::Binary { op, .. }
                if op != BinaryOp::FRem && !data.flags.intersects(Flags::NNAN | Flags::NINF) =>
            {
                self.float_width(types.scalar(data.ty), data.flags).map(|_| LaneOp::Float(op))?
            }
            InstKind::ICmp { predicate, .. } => LaneOp::Compare(predicate),
            InstKind::Select { .. } if !data.flags.intersects(CHANGING_FLAGS) => LaneOp::Select,
            InstKind::Cast { op: op @ (CastOp::Trunc | CastOp::ZExt | CastOp::SExt), .. } => {
                LaneOp::Cast(op, self.word_width(types.scalar(data.ty))?)
            }
            InstKind::Cast { op: CastOp::BitCast, value } => {
                let widths =
                    [self.word_width(types.scalar(self.type_of(value)))?, self.word_width(types.scalar(data.ty))?];
                let to = self.result(inst)?;
                if widths[0] == widths[1] {
                    return self.copy(to, value);
                }
                let (from, count) = (self.read(value)?, self.count(self.type_of(value)) as u16);
                let layout = self.machine.memory.layout();
                let packs = widths.iter().all(|width| width.is_power_of_two())
                    && !layout.big_endian
                    && layout.pointer_width == 64;
                return packs.then(|| self.emit(Op::Repack { widths, to, from, count }))?;
            }
            InstKind::Freeze { value } => return self.result(inst).and_then(|to| self.emit_defined_copy(to, value)),
            _ => return None,
        };
        self.emit_lanes(op, inst, &data.kind.operands())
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
