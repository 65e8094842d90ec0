//! Finds the inputs on which a unit is defined, and tames a unit that has too few.

use std::collections::BTreeMap;

use llvet_ir::{BinaryOp, Flags, InstData, InstKind, Module, Type};
use llvet_semantics::decoded::{Effect, Intrinsic};
use llvet_semantics::{Origin, Scalar, Value};

use crate::Feature;
use crate::build::Builder;
use crate::numbers::{self, format_of, ones, width_of};
use crate::trial::{Site, Trial, Watcher};
use crate::unit::{ARGUMENT_ROOM, Argument, BUFFER_BYTES, BUFFERS, Input, Role, Unit, Wish};

/// A unit is tamed unless one in four of this many first candidates is defined.
const PROBES: usize = 12;
const MOST_REPAIRS: u32 = 8;
/// The candidates tried, and the instructions spent, for each input wanted.
const CANDIDATES_EACH: usize = 4;
const STEPS_EACH: usize = 500;

/// Up to `wanted` inputs on which `unit` has one behaviour; none if it should be dropped.
pub fn choose(builder: &mut Builder, unit: &mut Unit, wanted: usize) -> Vec<Input> {
    for _ in 0..MOST_REPAIRS {
        match search(builder, unit, wanted) {
            Ok(inputs) => return inputs,
            Err(Some(site)) if repair(builder, unit, site) => {}
            Err(_) => break,
        }
    }
    Vec::new()
}

/// Prefers inputs that run longer, or give some instruction a new kind of value, poison included.
/// Fails with the commonest culprit.
fn search(builder: &Builder, unit: &Unit, wanted: usize) -> Result<Vec<Input>, Option<Site>> {
    let mut trial = Trial::new(builder.setting(), unit);
    let blank: Vec<_> = unit.routines.iter().map(|routine| vec![0; routine.function.insts.len()]).collect();
    let (mut seen, mut longest) = (Kinds(blank), 0);
    let (mut novel, mut others, mut blame) = (Vec::new(), Vec::new(), BTreeMap::<Site, u32>::new());
    let is_constant = unit.entry().wishes.is_empty() && unit.data.is_empty();
    let (wanted, mut steps) = (if is_constant { 1 } else { wanted }, 0);
    for tried in 1..=(wanted * CANDIDATES_EACH).max(PROBES) {
        let (input, mut kinds) = (candidate(builder, unit), seen.clone());
        match trial.run(&input, &mut kinds) {
            Ok(_) if kinds == seen && trial.steps <= longest => others.push(input),
            Ok(_) => {
                novel.push(input);
                (seen, longest) = (kinds, longest.max(trial.steps));
            }
            Err(culprit) => culprit.into_iter().for_each(|site| *blame.entry(site).or_default() += 1),
        }
        steps += trial.steps as usize;
        let is_spent = steps > wanted.max(PROBES) * STEPS_EACH;
        if (tried == PROBES || is_spent && tried < PROBES) && (novel.len() + others.len()) * 4 < tried {
            return Err(blame.into_iter().max_by_key(|entry| entry.1).map(|entry| entry.0));
        }
        if is_spent {
            break;
        }
    }
    // The last novelties were the hardest to find.
    Ok(novel.into_iter().rev().chain(others).take(wanted).collect())
}

/// For each instruction of each routine, a set of the kinds of value that it has had.
#[derive(Clone, PartialEq)]
struct Kinds(Vec<Vec<u8>>);

impl Watcher for Kinds {
    fn value(&mut self, routine: usize, name: llvet_ir::Value, value: &Value) {
        let Some(inst) = name.as_inst() else { return };
        value.for_each_scalar(&mut |scalar| {
            let (bits, all) = (scalar.bits.low_u128(), ones(scalar.width()));
            let kind = match [0, all, all >> 1, all ^ all >> 1].iter().position(|&edge| edge == bits) {
                _ if scalar.origin().is_some() => 6,
                Some(edge) => edge,
                None => 4 + usize::from(scalar.bits.is_negative()),
            };
            self.0[routine][inst.as_u32() as usize] |= 1 << kind;
        });
    }
}

fn candidate(builder: &Builder, unit: &Unit) -> Input {
    let (m, random, entry) = (&builder.module, &builder.random, unit.entry());
    let is_flawed = random.chance(30);
    let mut earlier: Vec<(Type, u128)> = Vec::new();
    let mut scalar = |ty: Type, wish: Wish| {
        let width = width_of(m, ty);
        if is_flawed && builder.has(Feature::Poison) && random.chance(20) {
            return Scalar::poison(width, Origin::UNWRITTEN);
        }
        if is_flawed && builder.has(Feature::Undef) && random.chance(10) {
            return Scalar::undef(width, Origin::UNWRITTEN);
        }
        let bits = match random.any(&earlier) {
            _ if wish == Wish::ShiftAmount && random.chance(90) => {
                random.pick(&[0, width - 1, random.below(width), random.below(width), random.below(width)]).into()
            }
            Some(&(other, bits)) if other == ty && random.chance(20) => match format_of(m, ty) {
                Some(format) => bits ^ random.pick(&[0, format.sign()]),
                None => {
                    random.pick(&[bits, bits, bits.wrapping_add(1), bits.wrapping_sub(1), bits.wrapping_neg(), !bits])
                }
            },
            _ => builder.numbers.draw(random, m, ty),
        };
        earlier.push((ty, bits));
        numbers::scalar(m, ty, bits)
    };
    let arguments = entry.function.params.iter().zip(&entry.wishes).map(|(param, &wish)| match wish {
        Wish::Aligned(align) => {
            let most = (BUFFER_BYTES - ARGUMENT_ROOM) / align;
            let steps = random.pick(&[0, random.between(0, 2), random.between(0, most)]);
            Argument::Pointer { buffer: random.below(BUFFERS as u32) as usize, offset: steps * align }
        }
        _ => Argument::Value(numbers::assemble(m, param.ty, &mut |ty| scalar(ty, wish))),
    });
    let arguments = arguments.collect();
    let spare = (unit.data.len() as u32).saturating_sub(BUFFERS as u32 * BUFFER_BYTES);
    Input { arguments, window: random.between(0, spare / 8) * 8 }
}

/// Makes the instruction at `site` defined more often, if there is a way.
fn repair(builder: &mut Builder, unit: &mut Unit, Site { routine, inst }: Site) -> bool {
    let routine = &mut unit.routines[routine];
    let f = &mut routine.function;
    if routine.ranges.remove(&inst).is_some() || !std::mem::replace(&mut f[inst].flags, Flags::NONE).is_empty() {
        return true;
    }
    let ty = f[inst].ty;
    let splat = |m: &mut Module, bits: u128| {
        let value = numbers::assemble(m, ty, &mut |ty| numbers::scalar(m, ty, bits));
        numbers::constant(m, ty, &value).into()
    };
    match f[inst].kind {
        InstKind::Binary { op, lhs, rhs } if !op.is_float() => {
            let width = width_of(&builder.module, ty);
            let (guard, bits) = match op {
                BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr => (BinaryOp::And, (1 << width.ilog2()) - 1),
                _ => (BinaryOp::Or, 1),
            };
            let guard = InstKind::Binary { op: guard, lhs: rhs, rhs: splat(&mut builder.module, bits) };
            let rhs = f.insert_before(inst, InstData::new(guard, ty)).into();
            f[inst].kind = InstKind::Binary { op, lhs, rhs };
            true
        }
        InstKind::Call { ref call } => {
            let role = builder.module.direct_callee(call).and_then(|callee| builder.roles.get(&callee));
            let is_assumption = matches!(role, Some(Role::Intrinsic(Intrinsic::Effect(Effect::Assume))));
            if is_assumption {
                f.remove_inst(inst);
            }
            is_assumption
        }
        _ => false,
    }
}
