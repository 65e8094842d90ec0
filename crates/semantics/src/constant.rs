//! The values of constants and constant expressions.

use std::ops::Range;

use llvet_ir::{Block, Constant, ConstantKind, Global, Module, Type};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::address::AddressOperation;
use crate::decoded::Gep;
use crate::shape::{filled, member_count, require_holdable, vector, width_of};
use crate::{Bits, Context, Origin, Scalar, Stop, Value, cast, instruction, members};

/// What the leaves of a constant stand for.
pub trait Symbols {
    /// The address of `global`, with aliases resolved.
    fn global(&mut self, global: Global) -> Result<Scalar, Stop>;

    /// The address of a block of `function`.
    fn block_address(&mut self, function: Global, block: Block) -> Result<Scalar, Stop>;

    /// The origin of a `poison` literal, or else of an `undef` one.
    fn literal_origin(&mut self, poison: bool) -> Origin;

    /// The result of a `getelementptr` with `inrange`: `pointer`, but such that pointers based on it may access only
    /// the bytes at these offsets from it. `pointer` may be poison. The default does not narrow it.
    fn within(&mut self, pointer: Scalar, _range: Range<i64>) -> Result<Scalar, Stop> {
        Ok(pointer)
    }
}

/// The value of `c`.
pub fn constant<C: Context + Symbols>(cx: &mut C, m: &Module, c: Constant) -> Result<Value, Stop> {
    require_holdable(cx, m, m[c].ty)?;
    Evaluator { cx, m, expressions: FxHashMap::default() }.value(c)
}

struct Evaluator<'a, C> {
    cx: &'a mut C,
    m: &'a Module,
    /// Constants share operands, so without this an expression could take exponential time.
    expressions: FxHashMap<Constant, Value>,
}

impl<C: Context + Symbols> Evaluator<'_, C> {
    fn value(&mut self, c: Constant) -> Result<Value, Stop> {
        let (m, vscale) = (self.m, self.cx.vscale());
        let ty = m[c].ty;
        Ok(match &m[c].kind {
            &ConstantKind::Int(bits) | &ConstantKind::Float(bits) => {
                Scalar::defined(Bits::new(width_of(m, ty), bits)).into()
            }
            ConstantKind::WideInt(_) => {
                Scalar::defined(Bits::from_big(width_of(m, ty), m.int_bits(c).unwrap_or_default())).into()
            }
            ConstantKind::Null
                if m.types.address_space(ty).is_some_and(|space| m.data_layout().null_is_all_ones(space)) =>
            {
                Scalar::defined(Bits::ones(width_of(m, ty))).into()
            }
            ConstantKind::Null | ConstantKind::Zero => filled(m, ty, vscale, &|width| Scalar::int(width, 0)),
            ConstantKind::Undef => {
                let origin = self.cx.literal_origin(false);
                filled(m, ty, vscale, &|width| Scalar::undef(width, origin))
            }
            ConstantKind::Poison => {
                let origin = self.cx.literal_origin(true);
                filled(m, ty, vscale, &|width| Scalar::poison(width, origin))
            }
            &ConstantKind::Global(global)
            | &ConstantKind::DsoLocalEquivalent(global)
            | &ConstantKind::NoCfi(global) => self.cx.global(global)?.into(),
            &ConstantKind::BlockAddress { function, block } => self.cx.block_address(function, block)?.into(),
            ConstantKind::Data(bytes) => data(m, ty, bytes),
            ConstantKind::Aggregate(members) => {
                Value::List(members.iter().map(|&member| self.value(member)).collect::<Result<_, _>>()?)
            }
            &ConstantKind::Splat(lane) => Value::List(vec![self.value(lane)?; member_count(m, ty, vscale) as usize]),
            _ => self.shared_expression(c)?,
        })
    }

    /// Evaluates the expressions inside `c` from the innermost out, since they may nest deeper than the stack allows.
    fn shared_expression(&mut self, c: Constant) -> Result<Value, Stop> {
        if let Some(value) = self.expressions.get(&c) {
            return Ok(value.clone());
        }
        let (m, mut work, mut seen) = (self.m, Vec::new(), FxHashSet::default());
        let push_operands = |work: &mut Vec<_>, outer: Constant| {
            let first = work.len();
            m[outer].kind.for_each_operand(|operand| work.extend(has_operands(m, operand).then_some((operand, false))));
            work[first..].reverse();
        };
        push_operands(&mut work, c);
        while let Some((inner, operands_are_done)) = work.pop() {
            if operands_are_done {
                require_holdable(self.cx, m, m[inner].ty)?;
                let value = if is_list(m, inner) { self.value(inner)? } else { self.expression(inner)? };
                self.expressions.insert(inner, value);
            } else if !self.expressions.contains_key(&inner) && seen.insert(inner) {
                work.push((inner, true));
                push_operands(&mut work, inner);
            }
        }
        self.expression(c)
    }

    fn operand(&mut self, c: Constant) -> Result<Value, Stop> {
        require_holdable(self.cx, self.m, self.m[c].ty)?;
        self.value(c)
    }

    fn expression(&mut self, c: Constant) -> Result<Value, Stop> {
        let (m, ty) = (self.m, self.m[c].ty);
        Ok(match &m[c].kind {
            &ConstantKind::Cast { op, value } => {
                let operand = self.operand(value)?;
                cast::cast(self.cx, m, op, Default::default(), [m[value].ty, ty], &operand)?
            }
            &ConstantKind::Binary { op, flags, lhs, rhs } => {
                let (a, b) = (self.operand(lhs)?, self.operand(rhs)?);
                instruction::binary(self.cx, m, op, flags, ty, [&a, &b])?
            }
            ConstantKind::Gep(written) if let Some(gep) = &Gep::of_constant(m, c) => {
                let operands = [&written.base].into_iter().chain(&written.indices);
                let operands = operands.map(|&operand| self.operand(operand)).collect::<Result<Vec<_>, _>>()?;
                let operation = AddressOperation { gep, pointer: ty, null_is_valid: false };
                let mut result = operation.evaluate(self.cx, m, &operands);
                if let Some(range) = &gep.in_range {
                    let lanes = match &mut result {
                        Value::List(lanes) => &mut lanes[..],
                        scalar => std::slice::from_mut(scalar),
                    };
                    for lane in lanes {
                        *lane = self.cx.within(lane.scalar().clone(), range.clone())?.into();
                    }
                }
                result
            }
            &ConstantKind::ExtractElement { vector, index } => {
                let (vector, index) = (self.operand(vector)?, self.operand(index)?);
                members::extract_element(self.cx, &vector, index.scalar())
            }
            &ConstantKind::InsertElement { vector, element, index } => {
                let (vector, element, index) = (self.operand(vector)?, self.operand(element)?, self.operand(index)?);
                members::insert_element(self.cx, &vector, element.scalar(), index.scalar())
            }
            &ConstantKind::ShuffleVector { lhs, rhs, mask } => {
                let (a, b, count) = (self.operand(lhs)?, self.operand(rhs)?, member_count(m, ty, self.cx.vscale()));
                members::shuffle(self.cx, m, [&a, &b], mask, count)
            }
            ConstantKind::PtrAuth(_) => return Err(self.cx.unsupported(format_args!("a `ptrauth` constant"))),
            _ => return Err(self.cx.unsupported(format_args!("inline assembly as a value"))),
        })
    }
}

fn has_operands(m: &Module, c: Constant) -> bool {
    let mut any = false;
    m[c].kind.for_each_operand(|_| any = true);
    any
}

fn is_list(m: &Module, c: Constant) -> bool {
    matches!(m[c].kind, ConstantKind::Aggregate(_) | ConstantKind::Splat(_))
}

/// The array of type `ty` whose little-endian elements are `bytes`.
fn data(m: &Module, ty: Type, bytes: &[u8]) -> Value {
    let width = m.types.parts(ty).first().map_or(8, |&element| width_of(m, element));
    let element =
        |bytes: &[u8]| Scalar::int(width, bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)));
    vector(bytes.chunks(width as usize / 8).map(element))
}
