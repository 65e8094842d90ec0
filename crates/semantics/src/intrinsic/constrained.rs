//! The constrained float intrinsics (LangRef, "Constrained Floating-Point Intrinsics").
//!
//! llvet runs in the default environment: it rounds to nearest, and no exception traps. There each of them gives what
//! its plain form gives.

use llvet_ir::{FloatPredicate, Module, Value as Operand};

use super::{Call, Pure};
use crate::shape::lanewise;
use crate::{Context, Stop, Value};

pub(super) fn apply(cx: &mut dyn Context, plain: Pure, call: Call<'_>) -> Result<Value, Stop> {
    let is_other_rounding = |word: &String| word.strip_prefix("round.").is_some_and(|mode| !is_default_rounding(mode));
    if let Some(rounding) = words(call).find(is_other_rounding) {
        return Err(cx.unsupported(format_args!("a float operation in the rounding mode \"{rounding}\"")));
    }
    super::apply(cx, plain, call)
}

fn is_default_rounding(mode: &str) -> bool {
    matches!(mode, "dynamic" | "tonearest")
}

/// `fcmp` and `fcmps`, which differ only in the exceptions that they raise.
pub(super) fn compare(cx: &mut dyn Context, call: Call<'_>) -> Result<Value, Stop> {
    let Some(predicate) = words(call).find_map(|word| FloatPredicate::from_keyword(&word)) else {
        return Err(cx.unsupported(format_args!("a constrained comparison without a predicate")));
    };
    let math = call.math(cx)?;
    Ok(lanewise(call.first(), |[a, b]| math.compare(cx, predicate, a, b)))
}

/// The strings among the call's metadata arguments.
fn words(call: Call<'_>) -> impl Iterator<Item = String> + '_ {
    call.operands.iter().filter_map(move |&operand| metadata_string(call.m, operand))
}

fn metadata_string(m: &Module, operand: Operand) -> Option<String> {
    let Operand::Metadata(node) = operand else { return None };
    Some(m.symbols.text(m.node(node).operands.first()?.as_string()?).into_owned())
}
