//! The constrained float intrinsics (LangRef, "Constrained Floating-Point Intrinsics").
//!
//! Every operation follows the floating-point environment, in which no exception traps, so each of these gives what
//! its plain form gives. One that names a rounding mode is modelled only where that is the current mode.

use llvet_ir::{FloatPredicate, Module, Value as Operand};

use super::{Call, Pure};
use crate::float::{Exceptions, Round};
use crate::shape::lanewise;
use crate::{Context, Stop, Value};

pub(super) fn apply(cx: &mut dyn Context, plain: Pure, call: Call<'_>) -> Result<Value, Stop> {
    let current = match cx.float_environment().map(|environment| environment.main.rounding) {
        Some(Round::TowardPositive) => "upward",
        Some(Round::TowardNegative) => "downward",
        Some(Round::TowardZero) => "towardzero",
        _ => "tonearest",
    };
    let is_other_rounding =
        |word: &String| word.strip_prefix("round.").is_some_and(|mode| mode != "dynamic" && mode != current);
    if let Some(rounding) = words(call).find(is_other_rounding) {
        return Err(cx.unsupported(format_args!("a float operation in the rounding mode \"{rounding}\"")));
    }
    super::apply(cx, plain, call)
}

/// `fcmp` and `fcmps`, which differ only in the exceptions that they raise.
pub(super) fn compare(cx: &mut dyn Context, signals: bool, call: Call<'_>) -> Result<Value, Stop> {
    let Some(predicate) = words(call).find_map(|word| FloatPredicate::from_keyword(&word)) else {
        return Err(cx.unsupported(format_args!("a constrained comparison without a predicate")));
    };
    let math = call.math(cx)?;
    Ok(lanewise(call.first(), |[a, b]| {
        math.raise(cx, math.invalid_for_nan([a, b]).when(signals), Exceptions::NONE);
        math.compare_quietly(cx, predicate, a, b)
    }))
}

/// The strings among the call's metadata arguments.
fn words(call: Call<'_>) -> impl Iterator<Item = String> + '_ {
    call.operands.iter().filter_map(move |&operand| metadata_string(call.m, operand))
}

fn metadata_string(m: &Module, operand: Operand) -> Option<String> {
    let Operand::Metadata(node) = operand else { return None };
    Some(m.symbols.text(m.node(node).operands.first()?.as_string()?).into_owned())
}
