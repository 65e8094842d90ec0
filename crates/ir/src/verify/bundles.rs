//! The operand bundles whose tags LLVM knows.

use super::types::{is_int, is_pointer};
use super::{BodyContext, Check};
use crate::{AttributeKind, Call, Type, Value};

#[rustfmt::skip]
const AT_MOST_ONCE: [&str; 10] = [
    "deopt", "gc-transition", "gc-live", "funclet", "cfguardtarget", "ptrauth", "kcfi", "preallocated",
    "clang.arc.attachedcall", "convergencectrl",
];

const ATTACHED_CALLS: [&str; 3] =
    ["retainAutoreleasedReturnValue", "claimAutoreleasedReturnValue", "unsafeClaimAutoreleasedReturnValue"];

pub(super) fn check_bundles(body: BodyContext<'_>, call: &Call) -> Check {
    let module = body.module;
    let mut seen = [false; AT_MOST_ONCE.len()];
    for bundle in &call.bundles {
        let tag = &*module.symbols.text(bundle.tag);
        let Some(known) = AT_MOST_ONCE.iter().position(|&known| known == tag) else { continue };
        ensure!(!std::mem::replace(&mut seen[known], true), OperandBundle, "a call can have only one \"{tag}\" bundle");
        let is_i32_literal = |value| body.ty(value) == Type::I32 && body.literal(value).is_some();
        let is_funclet = |value| body.definition(value).is_some_and(super::exceptions::is_funclet_pad);
        let (holds, wanted) = match (tag, &bundle.args[..]) {
            ("funclet", args) => (matches!(*args, [pad] if is_funclet(pad)), "one `catchpad` or `cleanuppad`"),
            ("cfguardtarget", args) => (args.len() == 1, "one operand"),
            ("kcfi", args) => (matches!(*args, [id] if is_i32_literal(id)), "one `i32` literal"),
            ("ptrauth", _) if module.direct_callee(call).is_some() => (false, "an indirect call"),
            ("ptrauth", args) => (
                matches!(*args, [key, discriminator] if is_i32_literal(key) && body.ty(discriminator) == Type::I64),
                "an `i32` literal and an `i64`",
            ),
            ("preallocated", args) => (
                matches!(*args, [token] if body.call_to(token, "llvm.call.preallocated.setup").is_some()),
                "the token of one `llvm.call.preallocated.setup`",
            ),
            ("clang.arc.attachedcall", args) => (
                is_attached_call(body, call, args),
                "one of the Objective-C functions that take a returned object, on a call that returns a pointer",
            ),
            _ => continue,
        };
        ensure!(holds, OperandBundle, "a \"{tag}\" bundle needs {wanted}");
    }
    Ok(())
}

fn is_attached_call(body: BodyContext<'_>, call: &Call, args: &[Value]) -> bool {
    let module = body.module;
    let result = module.types.as_function(call.ty).map_or(Type::VOID, |signature| signature.result);
    let &[function] = args else { return false };
    let name = module.as_global(function).map(|function| module.global_name(function)).unwrap_or_default();
    (is_pointer(module, result) || (result == Type::VOID && body.call_has(call, AttributeKind::NoReturn)))
        && name
            .strip_prefix("llvm.objc.")
            .or(name.strip_prefix("objc_"))
            .is_some_and(|name| ATTACHED_CALLS.contains(&name))
}

/// The bundles of `llvm.assume`, each of which states an attribute of a value.
pub(super) fn check_assumptions(body: BodyContext<'_>, call: &Call) -> Check {
    let module = body.module;
    let is_true =
        call.bundles.is_empty() || call.args.first().and_then(|&condition| body.literal(condition)) == Some(1);
    ensure!(is_true, OperandBundle, "an `llvm.assume` with bundles must have the condition `true`");
    let pointer = |value| is_pointer(module, body.ty(value));
    let integer = |value| is_int(module, body.ty(value));
    for bundle in &call.bundles {
        let (tag, args) = (&*module.symbols.text(bundle.tag), &bundle.args[..]);
        let (holds, wanted) = match tag {
            "ignore" => continue,
            "separate_storage" => (matches!(*args, [a, b] if pointer(a) && pointer(b)), "two pointers"),
            "align" => (
                matches!(args, [address, numbers @ ..] if pointer(*address)
                    && matches!(numbers.len(), 1 | 2) && numbers.iter().all(|&number| integer(number))),
                "a pointer, an alignment and perhaps an offset",
            ),
            "dereferenceable" | "dereferenceable_or_null" => {
                (matches!(*args, [a, size] if pointer(a) && integer(size)), "a pointer and a size")
            }
            "alignstack" => {
                (matches!(*args, [_, number] if body.literal(number).is_some()), "a value and an integer literal")
            }
            _ => {
                let unknown =
                    || fault!(OperandBundle, "`llvm.assume` takes bundles named after attributes, not \"{tag}\"");
                let kind = AttributeKind::from_keyword(tag).ok_or_else(unknown)?;
                if super::attributes::applies_to_parameters(kind) {
                    (args.len() == 1, "one value")
                } else {
                    (args.is_empty(), "no operand")
                }
            }
        };
        ensure!(holds, OperandBundle, "the assumption \"{tag}\" needs {wanted}");
    }
    Ok(())
}
