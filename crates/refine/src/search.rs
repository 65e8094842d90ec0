//! The search on the interpreter, with boundary and random inputs. It needs nothing of the encoding, so it also finds
//! faults behind long loops and operations that have none.
//!
//! A run of the source counts only if it is the source's one behaviour: no choice, no undef, no look at an address.

use std::time::Instant;

use llvet_ir::{CastOp, ConstantKind, InstKind, Module, Type, TypeData};
use llvet_machine::Outcome;
use llvet_semantics::decoded::{Effect, Intrinsic, holds_address};
use llvet_semantics::{Arithmetic, Bits, Pure, Scalar, Value};
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};

use crate::encode::value::{Kind, kinds};
use crate::encode::{flushes_subnormals, reachable_globals};
use crate::witness::{self, Trial};
use crate::{Counterexample, FunctionRef, Side};

/// A value near a corner, or a random one.
pub fn notable_value(random: &mut impl RngCore, width: u32) -> Bits {
    let small = Bits::new(width, (random.next_u32() % 3).into());
    let power = Bits::new(width, 1).shl(random.next_u32() % width);
    match random.next_u32() % 10 {
        0 | 1 => small,
        2 => !&small,
        3 => &Bits::sign_bit(width) - &small,
        4 => &power - &small,
        5 => -&power,
        6 => Bits::new(width, (random.next_u32() % (2 * width)).into()),
        _ => Bits::from_words(width, std::iter::repeat_with(|| random.next_u64())),
    }
}

fn notable_argument(random: &mut impl RngCore, module: &Module, ty: Type) -> Value {
    let count = match &module[ty] {
        TypeData::Vector { lanes, .. } => u64::from(*lanes),
        TypeData::Array { length, .. } => *length,
        TypeData::Struct(data) => data.fields.len() as u64,
        _ => {
            let width = module.types.primitive_bits(ty).unwrap_or(1);
            let bits = notable_value(random, width);
            // A float's corners lie at the high end.
            let is_mirrored = module.types.float_kind(ty).is_some() && random.next_u32().is_multiple_of(2);
            return Scalar::defined(if is_mirrored { bits.reverse_bits() } else { bits }).into();
        }
    };
    let member = |index| module.types.member(ty, index).unwrap_or_else(|| module.types.scalar(ty));
    Value::List((0..count).map(|index| notable_argument(random, module, member(index))).collect())
}

/// Whether what the function does may depend on where objects lie, on the float environment or on the outside.
fn is_exposed_to_chance(subject @ (module, _): FunctionRef<'_>) -> bool {
    let has_pointer = |ty| kinds(module, ty).is_ok_and(|kinds| kinds.iter().any(|kind| kind.is_pointer()));
    let is_cast =
        |part: &ConstantKind| matches!(part, ConstantKind::Cast { op: CastOp::PtrToInt | CastOp::PtrToAddr, .. });
    let casts = |operand: llvet_ir::Value| operand.as_constant().is_some_and(|it| module.any_part(it, is_cast));
    reachable_globals(subject).into_iter().any(|global| match module.function(global) {
        None => module[global].is_declaration() || holds_address(module, global),
        Some(function) if function.is_declaration() => {
            let sees_environment = matches!(
                Intrinsic::of(module, global),
                Some(
                    Intrinsic::Pure(
                        Pure::Arithmetic(Arithmetic::PointerMask)
                            | Pure::Constrained(_)
                            | Pure::ConstrainedCompare { .. }
                    ) | Intrinsic::Effect(Effect::Environment(_))
                )
            );
            !module.is_intrinsic(global) || sees_environment
        }
        Some(function) if flushes_subnormals(module, function) => true,
        Some(function) => function.layout.insts().any(|inst| match function[inst].kind {
            InstKind::Cast { op: CastOp::PtrToInt | CastOp::PtrToAddr | CastOp::IntToPtr, .. } => true,
            InstKind::ICmp { lhs: value, .. } | InstKind::Store { value, .. }
                if has_pointer(module.type_of(function, value)) =>
            {
                true
            }
            ref other => other.operands().into_iter().any(casts),
        }),
    })
}

pub fn search(subjects: [FunctionRef<'_>; 2], trials: u32, deadline: Instant) -> Option<Counterexample> {
    let signature = |(module, global): FunctionRef<'_>| {
        let function = module.function(global)?;
        let types = function.params.iter().map(|param| param.ty).chain([function.result]);
        let types = types.map(|ty| Some((module.display_type(ty).to_string(), kinds(module, ty).ok()?)));
        types.collect::<Option<Vec<(String, Vec<Kind>)>>>().filter(|_| !function.variadic)
    };
    let types = signature(subjects[0]).filter(|types| Some(types) == signature(subjects[1]).as_ref())?;
    if trials == 0
        || types.iter().any(|(_, kinds)| kinds.iter().any(|kind| kind.is_pointer()))
        || is_exposed_to_chance(subjects[0])
    {
        return None;
    }
    let (module, function) = (subjects[0].0, subjects[0].0.function(subjects[0].1)?);
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    for _ in (0..if function.params.is_empty() { 1 } else { trials }).take_while(|_| Instant::now() < deadline) {
        let arguments: Vec<Value> =
            function.params.iter().map(|param| notable_argument(&mut random, module, param.ty)).collect();
        let run = |side: Side| {
            let (module, global) = subjects[side as usize];
            Trial::of_call(module, &module.global_name(global), &arguments, side)
        };
        let source = run(Side::Source);
        match &source.run.outcome {
            Outcome::Unsupported(_) | Outcome::Invalid(_) => return None,
            _ if !source.is_the_only_behaviour() => continue,
            _ => {}
        }
        if let Some(found) = witness::from_runs(subjects, &arguments, &source, &run(Side::Target)) {
            return Some(found);
        }
    }
    None
}
