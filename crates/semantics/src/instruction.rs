//! Gives each instruction that touches neither memory nor control flow its meaning.

use llvet_ir::{BinaryOp, Flags, Function, Inst, InstKind, Module, Type};

use crate::address::AddressOperation;
use crate::decoded::{FunctionContract, Gep};
use crate::floating::{Math, apply_fast_math};
use crate::shape::{lanewise, member_count, require_holdable, try_lanewise};
use crate::{Context, Stop, Value, bit_field, cast, choice, integer, members};

/// The result of instruction `inst` of `f`. `operands` are in the order in which the instruction lists them; the mask
/// of `shufflevector` is not among them. Scalars of up to 128 bits cause no allocation.
pub fn evaluate(cx: &mut dyn Context, m: &Module, f: &Function, inst: Inst, operands: &[Value]) -> Result<Value, Stop> {
    let data = &f[inst];
    let (ty, flags) = (data.ty, data.flags);
    Ok(match (&data.kind, operands) {
        (&InstKind::Binary { op, .. }, [a, b]) => binary(cx, m, op, flags, ty, [a, b])?,
        (InstKind::FNeg { .. }, [a]) => {
            let math = Math::new(cx, m, ty, flags)?;
            lanewise([a], |[a]| math.negate(cx, a))
        }
        (&InstKind::ICmp { predicate, .. }, [a, b]) => {
            lanewise([a, b], |[a, b]| integer::compare(cx, predicate, flags, a, b))
        }
        (&InstKind::FCmp { predicate, lhs, .. }, [a, b]) => {
            let math = Math::new(cx, m, m.type_of(f, lhs), flags)?;
            lanewise([a, b], |[a, b]| math.compare(cx, predicate, a, b))
        }
        (&InstKind::Cast { op, value }, [a]) => cast::cast(cx, m, op, flags, [m.type_of(f, value), ty], a)?,
        (InstKind::Select { .. }, [condition, a, b]) => {
            let mut result = choice::select(condition, a, b);
            apply_fast_math(cx, m, flags, ty, &mut result)?;
            result
        }
        (InstKind::Freeze { .. }, [a]) => choice::freeze(cx, m, ty, a),
        (InstKind::Gep { .. }, [_, ..]) if let Some(gep) = &Gep::of_instruction(m, data) => {
            let null_is_valid = FunctionContract::is_null_valid(m, f);
            AddressOperation { gep, pointer: ty, null_is_valid }.evaluate(cx, m, operands)
        }
        (InstKind::ExtractElement { .. }, [vector, index]) => members::extract_element(cx, vector, index.scalar()),
        (InstKind::InsertElement { .. }, [vector, element, index]) => {
            members::insert_element(cx, vector, element.scalar(), index.scalar())
        }
        (&InstKind::ShuffleVector { mask, .. }, [a, b]) => {
            require_holdable(cx, m, ty)?;
            let count = member_count(m, ty, cx.vscale());
            members::shuffle(cx, m, [a, b], mask, count)
        }
        (&InstKind::BitExtract { source, .. }, [bytes, offset]) => {
            bit_field::extract(cx, m, [m.type_of(f, source), ty], bytes, offset.scalar())?
        }
        (&InstKind::BitInsert { value, .. }, [base, field, offset]) => {
            bit_field::insert(cx, m, [ty, m.type_of(f, value)], [base, field], offset.scalar())?
        }
        (InstKind::ExtractValue { indices, .. }, [aggregate]) => members::extract_value(aggregate, indices),
        (InstKind::InsertValue { indices, .. }, [aggregate, element]) => {
            members::insert_value(aggregate, element, indices)
        }
        (kind, _) => return Err(cx.unsupported(format_args!("`{}` as an operation on values alone", kind.opcode()))),
    })
}

/// A binary operation on operands of type `ty`.
pub(crate) fn binary(
    cx: &mut dyn Context,
    m: &Module,
    op: BinaryOp,
    flags: Flags,
    ty: Type,
    operands: [&Value; 2],
) -> Result<Value, Stop> {
    if op.is_float() {
        let math = Math::new(cx, m, ty, flags)?;
        return Ok(lanewise(operands, |[a, b]| math.binary(cx, op, a, b)));
    }
    try_lanewise(operands, |[a, b]| integer::binary(cx, op, flags, a, b))
}
