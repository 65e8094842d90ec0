//! `call`, `invoke` and `callbr`: arguments, attributes at the call, and `musttail`.

use super::functions::is_for_intrinsics;
use super::{BodyContext, Check, Verifier, bundles, inline_asm, slots};
use crate::AttributeKind as Kind;
use crate::{
    Attributes, Call, CastOp, ConstantKind, Convention, FunctionType, Inst, InstKind, TailKind, Type, TypeData, Value,
};

/// The attributes that change how an argument is passed.
#[rustfmt::skip]
const ABI_ATTRIBUTES: [Kind; 10] = [
    Kind::Sret, Kind::ByVal, Kind::InAlloca, Kind::InReg, Kind::AlignStack, Kind::SwiftSelf, Kind::SwiftAsync,
    Kind::SwiftError, Kind::Preallocated, Kind::ByRef,
];

#[rustfmt::skip]
const UNCALLABLE_CONVENTIONS: &[&str] = &[
    "amdgpu_cs_chain", "amdgpu_cs_chain_preserve", "amdgpu_cs", "amdgpu_es", "amdgpu_gs", "amdgpu_hs", "amdgpu_kernel",
    "amdgpu_ls", "amdgpu_ps", "amdgpu_vs", "spir_kernel", "amdgpu_gfx_whole_wave",
];

fn signature<'m>(body: BodyContext<'m>, call: &Call) -> Check<&'m FunctionType> {
    let not_a_function = || fault!(CallSignature, "the call states {}, not a function type", body.show_type(call.ty));
    body.module.types.as_function(call.ty).ok_or_else(not_a_function)
}

/// Checks the arguments and result against the type that the call states. The callee's own type does not matter.
pub(super) fn check_signature(body: BodyContext<'_>, call: &Call, result: Type) -> Check {
    let (signature, show) = (signature(body, call)?, |ty| body.show_type(ty));
    let (given, fixed) = (call.args.len(), signature.params.len());
    let holds = given == fixed || (signature.variadic && given > fixed);
    ensure!(holds, CallSignature, "{} cannot be called with {given} arguments", show(call.ty));
    for (index, (&arg, &wanted)) in call.args.iter().zip(&signature.params).enumerate() {
        let found = body.ty(arg);
        ensure!(found == wanted, CallSignature, "argument {} is {}, not {}", index + 1, show(found), show(wanted));
    }
    ensure!(
        result == signature.result,
        CallSignature,
        "the result is {}, not {}",
        show(result),
        show(signature.result)
    );
    Ok(())
}

impl<'m> Verifier<'m> {
    /// Whether the callee is inline assembly or a function of the module, which need no check as constants.
    pub(super) fn is_special_callee(&self, body: BodyContext<'m>, call: &Call) -> bool {
        match body.constant(call.callee) {
            Some(&ConstantKind::Global(global)) => self.intrinsics.contains(global) && self.constants.is_listed(global),
            other => matches!(other, Some(ConstantKind::InlineAsm(_))),
        }
    }

    /// Checks a call that has passed [`check_signature`].
    pub(super) fn check_call(&mut self, body: BodyContext<'m>, inst: Inst, call: &'m Call) -> Check {
        let signature = signature(body, call)?;
        let intrinsic = body.module.as_global(call.callee).filter(|&callee| self.intrinsics.contains(callee));
        self.attributes.check_call(body, &self.types, call, signature)?;
        check_call_site_attributes(body, call, signature, intrinsic.is_some())?;
        slots::check_arguments(body, call, signature.params.len())?;
        if call.convention != Convention::C {
            let is_callable = !UNCALLABLE_CONVENTIONS.contains(&call.convention.keyword().unwrap_or_default());
            ensure!(is_callable, CallingConvention, "a `{}` function cannot be called", call.convention);
        }
        if !call.bundles.is_empty() {
            bundles::check_bundles(body, call)?;
        }
        inline_asm::check_call(body, &body.function[inst].kind, call, signature)?;
        if call.tail == Some(TailKind::MustTail) {
            check_musttail(body, inst, call, signature, intrinsic.is_some())?;
        }
        if let Some(callee) = intrinsic {
            return self.intrinsics.check_call(body, inst, call, callee);
        }
        // `x86_amx` can be passed to, though not returned by, a function that is not an intrinsic.
        let is_barred = |ty: &&Type| is_for_intrinsics(body, **ty) && body.module[**ty] != TypeData::X86Amx;
        let barred = signature.params.iter().find(is_barred).copied();
        match barred.or(Some(signature.result).filter(|&ty| is_for_intrinsics(body, ty))) {
            Some(ty) => Err(fault!(RestrictedType, "only an intrinsic can take or return {}", body.show_type(ty))),
            None => Ok(()),
        }
    }
}

fn check_call_site_attributes(body: BodyContext<'_>, call: &Call, signature: &FunctionType, intrinsic: bool) -> Check {
    let module = body.module;
    let callee = || module.direct_callee(call).and_then(|callee| module.function(callee));
    let own = &module[call.attributes.function];
    if own.has(Kind::Speculatable) {
        let holds =
            intrinsic || callee().is_some_and(|callee| module[callee.attributes.function].has(Kind::Speculatable));
        ensure!(holds, AttributePosition, "a call can be `speculatable` only if its callee is");
    }
    if own.has(Kind::Preallocated) {
        let holds = body.callee_name(call) == b"llvm.call.preallocated.arg";
        ensure!(holds, ArgumentMemory, "only a call of `llvm.call.preallocated.arg` can be `preallocated`");
    }
    let (fixed, variable) = call.attributes.params.split_at(signature.params.len().min(call.attributes.params.len()));
    let holds = intrinsic || variable.iter().all(|&set| !module[set].has(Kind::Sret));
    ensure!(holds, AttributePosition, "`sret` does not apply to the variable arguments of a call");
    let holds = intrinsic || !module[call.attributes.result].has(Kind::ElementType);
    ensure!(holds, AttributePosition, "`elementtype` applies only to the results of intrinsics");
    for &set in fixed.iter().filter(|_| !intrinsic) {
        ensure!(!module[set].has(Kind::ImmArg), AttributePosition, "`immarg` applies only to intrinsics");
        let holds = !module[set].has(Kind::ElementType)
            || matches!(body.constant(call.callee), Some(ConstantKind::InlineAsm(_)));
        ensure!(holds, AttributePosition, "`elementtype` applies only to intrinsics and inline assembly");
    }
    Ok(())
}

fn check_musttail(body: BodyContext<'_>, inst: Inst, call: &Call, callee: &FunctionType, intrinsic: bool) -> Check {
    let BodyContext { module, function: caller } = body;
    let is_asm = matches!(body.constant(call.callee), Some(ConstantKind::InlineAsm(_)));
    ensure!(!is_asm, MustTail, "inline assembly cannot be called with `musttail`");
    ensure!(
        caller.variadic == callee.variadic,
        MustTail,
        "with `musttail`, both caller and callee or neither are variadic"
    );
    ensure!(caller.result == callee.result, MustTail, "with `musttail`, caller and callee return the same type");
    let (ours, theirs) = (caller.convention, call.convention);
    ensure!(ours == theirs, MustTail, "a `{ours}` function cannot make a `musttail` call in `{theirs}`");
    check_returned_at_once(body, inst)?;
    if matches!(call.convention, Convention::TAIL | Convention::SWIFT_TAIL) {
        ensure!(!caller.variadic, MustTail, "a `musttail` call in `{ours}` cannot be variadic");
        let barred = [Kind::InAlloca, Kind::InReg, Kind::SwiftError, Kind::Preallocated, Kind::ByRef];
        let sets = || caller.attributes.params.iter().chain(&call.attributes.params);
        return match barred.into_iter().find(|&kind| sets().any(|&set| module[set].has(kind))) {
            Some(kind) => Err(fault!(MustTail, "a `musttail` call in `{ours}` allows no `{kind}` in caller or callee")),
            None => Ok(()),
        };
    }
    let same_parameters = caller.params.iter().map(|param| param.ty).eq(callee.params.iter().copied());
    let show = |ty| body.show_type(ty);
    ensure!(
        intrinsic || same_parameters,
        MustTail,
        "`musttail` needs the caller's type {}, not {}",
        show(caller.ty),
        show(call.ty)
    );
    for index in 0..caller.params.len() {
        let same = passed_alike(&module[caller.attributes.param(index)], &module[call.attributes.param(index)]);
        ensure!(same, MustTail, "with `musttail`, argument {} must have the ABI attributes of the caller's", index + 1);
    }
    Ok(())
}

fn passed_alike(a: &Attributes, b: &Attributes) -> bool {
    ABI_ATTRIBUTES.iter().all(|&kind| a.get(kind) == b.get(kind))
        && (!(a.has(Kind::ByVal) || a.has(Kind::ByRef)) || a.align() == b.align())
}

fn check_returned_at_once(body: BodyContext<'_>, inst: Inst) -> Check {
    let function = body.function;
    let (mut result, mut next) = (inst, function.layout.next_inst(inst));
    if let Some(cast) = next
        && function[cast].kind == (InstKind::Cast { op: CastOp::BitCast, value: Value::Inst(inst) })
    {
        (result, next) = (cast, function.layout.next_inst(cast));
    }
    let Some(&InstKind::Ret { value }) = next.map(|next| &function[next].kind) else {
        return Err(fault!(MustTail, "a `musttail` call must be followed by `ret`"));
    };
    let is_undefined = |value| matches!(body.constant(value), Some(ConstantKind::Undef | ConstantKind::Poison));
    let holds = value.is_none_or(|value| value == Value::Inst(result) || is_undefined(value));
    ensure!(holds, MustTail, "the result of a `musttail` call must be what is returned");
    Ok(())
}
