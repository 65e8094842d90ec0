//! What ordinary code does with unwritten bytes: it loads them with their neighbours, and masks and shifts them into bit fields.
//!
//! Each function gives the instruction's result, or `None` where the general path must take over.

use llvet_ir::{BinaryOp, CastOp, Function, Inst, InstKind, TypeData};
use llvet_machine::engine::{Operand, TypedAccess};
use llvet_memory::{Mode, Parts};
use llvet_report::Hop;
use llvet_semantics::int::Word;
use llvet_semantics::{Bits, Origin, Scalar, State, Undef};

use super::{FastMachine, running};
use crate::backend::{Caller, Request, admit};
use crate::bytecode::width_of;
use crate::placement::Home;

/// A scalar of one word whose undef bits are exactly these.
#[derive(Clone, Copy)]
struct Masked {
    bits: u64,
    mask: u64,
    origin: Origin,
}

impl Masked {
    fn least(self) -> u64 {
        self.bits & !self.mask
    }

    fn greatest(self) -> u64 {
        self.bits | self.mask
    }

    fn map(self, change: impl Fn(u64) -> u64) -> Self {
        Self { bits: change(self.bits), mask: change(self.mask), ..self }
    }

    fn into_scalar(self, width: u32) -> Scalar {
        let Self { bits, mask, origin } = self.map(|bits| bits & Word::new(width).mask());
        let undef = || Undef { mask: Bits::new(width, mask.into()), inexact: false, tied: 0, is_poison: false, origin };
        Scalar {
            bits: Bits::new(width, bits.into()),
            state: if mask == 0 { State::Defined } else { State::Undef(undef()) },
        }
    }
}

/// A load within one word, of which some bytes are undef and the rest are data.
pub(super) fn load(
    machine: &mut FastMachine<'_>,
    TypedAccess { pointer, ty, align, .. }: TypedAccess,
) -> Option<Scalar> {
    let width = width_of(machine.module, ty).filter(|width| matches!(width, 8 | 16 | 32 | 64))?;
    let (point, depth) = (machine.point(), machine.thread.depth());
    if machine.running_outline().annotations.at(point.position).is_some() || pointer.address & (align - 1) != 0 {
        return None;
    }
    let (request, Parts { objects, storage, thread, .. }) =
        (Request::new(pointer.key(), pointer.address, (width / 8).into()), machine.memory.parts());
    let (bits, mask, origin) = storage.planes().load_undef(request.address, request.length)?;
    let slot = match request.has_capability(objects, Mode::Read) {
        true => request.key.slot(),
        false => admit(objects, Caller { thread, depth }, request, Mode::Read)?,
    };
    let source = if origin == Origin::UNWRITTEN { machine.origins.unwritten(objects[slot].made.point) } else { origin };
    Some(Masked { bits, mask, origin: machine.origins.after(source, point, Hop::Loaded) }.into_scalar(width))
}

fn operand(machine: &mut FastMachine<'_>, operand: Operand) -> Option<Masked> {
    // Evaluating anything else might report, and the general path would do so again.
    let is_inert = match operand {
        Operand::Constant(constant) => machine.module.as_u64(constant).is_some(),
        Operand::Inst(inst) if running(machine).homes.of(operand) == Home::Folded => {
            matches!(machine.program.function(machine.thread.top().routine)[inst].kind, InstKind::Load { .. })
        }
        _ => true,
    };
    let value = is_inert.then(|| machine.operand(operand).ok())??;
    let Scalar { bits, state } = Some(value.scalar()).filter(|scalar| scalar.width() <= 64)?;
    let (mask, origin) = match state {
        State::Defined | State::Pointer(_) => (0, Origin::UNWRITTEN),
        State::Undef(Undef { mask, inexact: false, is_poison: false, origin, .. }) => (mask.low_u64(), *origin),
        _ => return None,
    };
    Some(Masked { bits: bits.low_u64(), mask, origin })
}

/// The instructions without flags whose undef bits follow exactly from their operands'.
pub(super) fn compute(machine: &mut FastMachine<'_>, function: &Function, inst: Inst) -> Option<Scalar> {
    use BinaryOp::{And, LShr, Or, Shl, Xor};
    let data = &function[inst];
    let (&TypeData::Int(width @ ..=64), true) = (&machine.module[data.ty], data.flags.is_empty()) else { return None };
    let result = match data.kind {
        InstKind::Cast { op: CastOp::Trunc | CastOp::ZExt, value } => operand(machine, value)?,
        InstKind::Binary { op: op @ (Shl | LShr), lhs, rhs } => {
            let (a, amount) =
                (operand(machine, lhs)?, operand(machine, rhs).filter(|it| it.mask == 0 && it.bits < width.into())?);
            a.map(|bits| if op == Shl { bits << amount.bits } else { bits >> amount.bits })
        }
        InstKind::Binary { op: op @ (And | Or | Xor), lhs, rhs } => {
            let (a, b) = (operand(machine, lhs)?, operand(machine, rhs)?);
            let (bits, mask) = match op {
                And => (a.bits & b.bits, (a.greatest() & b.greatest()) ^ (a.least() & b.least())),
                Or => (a.bits | b.bits, (a.greatest() | b.greatest()) ^ (a.least() | b.least())),
                _ => (a.bits ^ b.bits, a.mask | b.mask),
            };
            Masked { bits, mask, origin: if a.mask & mask != 0 { a.origin } else { b.origin } }
        }
        _ => return None,
    };
    Some(result.into_scalar(width))
}
