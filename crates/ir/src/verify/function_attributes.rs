//! The attributes of a function as a whole, on the function or on a call.

use super::Check;
use super::attributes::check_exclusive;
use super::types::is_int;
use crate::AttributeKind as Kind;
use crate::{ALLOC_KINDS, Attribute, AttributeList, AttributeSet, FunctionType, MemoryLocation, Module};

const EXCLUSIVE: &[&[Kind]] = &[
    &[Kind::NoInline, Kind::AlwaysInline],
    &[Kind::OptNone, Kind::OptDebug, Kind::OptSize],
    &[Kind::OptNone, Kind::OptDebug, Kind::MinSize],
    &[Kind::SanitizeRealtime, Kind::SanitizeRealtimeBlocking],
];

const EXCLUSIVE_STRINGS: &[&[&str]] = &[
    &["aarch64_pstate_sm_enabled", "aarch64_pstate_sm_compatible"],
    &["aarch64_new_za", "aarch64_in_za", "aarch64_out_za", "aarch64_inout_za", "aarch64_preserves_za", ZA_AGNOSTIC],
    &[
        "aarch64_new_zt0",
        "aarch64_in_zt0",
        "aarch64_out_zt0",
        "aarch64_inout_zt0",
        "aarch64_preserves_zt0",
        ZA_AGNOSTIC,
    ],
];
const ZA_AGNOSTIC: &str = "aarch64_za_state_agnostic";

/// The rules that need nothing but the set.
pub(super) fn check_function_set(module: &Module, set: AttributeSet) -> Check {
    let attributes = &module[set];
    EXCLUSIVE.iter().try_for_each(|group| check_exclusive(attributes, group))?;
    ensure!(
        !attributes.has(Kind::OptNone) || attributes.has(Kind::NoInline),
        AttributeConflict,
        "`optnone` needs `noinline`"
    );
    let has_string = |key: &str| module.string_attribute(set, key).is_some();
    for group in EXCLUSIVE_STRINGS {
        if let [first, second, ..] = group.iter().filter(|key| has_string(key)).collect::<Vec<_>>()[..] {
            return Err(fault!(AttributeConflict, "\"{first}\" and \"{second}\" contradict each other"));
        }
    }
    let is_key_used = !has_string("sign-return-address-key") || has_string("sign-return-address");
    ensure!(is_key_used, AttributeConflict, "\"sign-return-address-key\" needs \"sign-return-address\"");
    attributes.iter().try_for_each(|attribute| match *attribute {
        Attribute::AllocKind(bits) => check_alloc_kind(bits),
        Attribute::VscaleRange { min, max } => {
            let holds = min.is_power_of_two() && (max == 0 || (max.is_power_of_two() && min <= max));
            ensure!(
                holds,
                AttributeValue,
                "`vscale_range` needs powers of two in rising order; a maximum of 0 means none"
            );
            Ok(())
        }
        Attribute::String { key, value } => check_string(&module.symbols.text(key), &module.symbols.text(value)),
        _ => Ok(()),
    })
}

/// The rules that relate the set to the parameters.
pub(super) fn check_against_parameters(module: &Module, list: &AttributeList, signature: &FunctionType) -> Check {
    let attributes = &module[list.function];
    if let Some(&Attribute::AllocSize { size, count }) = attributes.get(Kind::AllocSize) {
        for index in [size].into_iter().chain(count) {
            let holds = signature.params.get(index as usize).is_some_and(|&ty| is_int(module, ty));
            ensure!(holds, AttributeValue, "`allocsize` names parameter {index}, which is not an integer parameter");
        }
    }
    if !attributes.memory().get(MemoryLocation::Argument).writes() {
        let writable = list.params.iter().any(|&set| module[set].has(Kind::Writable));
        ensure!(!writable, AttributeConflict, "a `writable` parameter needs `memory` that allows writing `argmem`");
    }
    Ok(())
}

fn check_alloc_kind(bits: u8) -> Check {
    let count = |words: &[&str]| {
        (0..ALLOC_KINDS.len()).filter(|&n| bits >> n & 1 != 0 && words.contains(&ALLOC_KINDS[n])).count()
    };
    let actions = count(&["alloc", "realloc", "free"]);
    ensure!(actions == 1, AttributeValue, "`allockind` needs exactly one of `alloc`, `realloc` and `free`");
    ensure!(count(&["free"]) == 0 || bits.count_ones() == 1, AttributeValue, "`allockind(\"free\")` takes no modifier");
    ensure!(
        count(&["zeroed", "uninitialized"]) < 2,
        AttributeValue,
        "memory cannot be both `zeroed` and `uninitialized`"
    );
    Ok(())
}

#[rustfmt::skip]
fn check_string(key: &str, value: &str) -> Check {
    let one_of = |choices: &[&str]| (choices.contains(&value), format!("one of {choices:?}"));
    let (holds, wanted) = match key {
        "approx-func-fp-math" | "less-precise-fpmad" | "no-infs-fp-math" | "no-inline-line-tables" | "no-jump-tables"
        | "no-nans-fp-math" | "no-signed-zeros-fp-math" | "profile-sample-accurate" | "unsafe-fp-math"
        | "use-sample-profile" | "branch-target-enforcement" | "branch-protection-pauth-lr" | "guarded-control-stack" => {
            one_of(&["", "true", "false"])
        }
        "frame-pointer" => one_of(&["all", "non-leaf", "non-leaf-no-reserve", "reserved", "none"]),
        "sign-return-address" => one_of(&["all", "non-leaf", "none"]),
        "sign-return-address-key" => one_of(&["a_key", "b_key"]),
        "patchable-function-prefix" | "patchable-function-entry" | "warn-stack-size" => {
            (value.parse::<u32>().is_ok() && !value.starts_with('+'), "an unsigned integer".to_owned())
        }
        "alloc-variant-zeroed" | "patchable-function-entry-section" => (!value.is_empty(), "a name".to_owned()),
        "denormal-fp-math" | "denormal-fp-math-f32" => {
            let is_mode = |mode| ["", "ieee", "preserve-sign", "positive-zero", "dynamic"].contains(&mode);
            (value.splitn(2, ',').all(is_mode), "one or two denormal modes".to_owned())
        }
        _ => return Ok(()),
    };
    ensure!(holds, AttributeValue, "\"{key}\" is \"{value}\", not {wanted}");
    Ok(())
}
