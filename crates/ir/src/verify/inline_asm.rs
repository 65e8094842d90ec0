//! Inline assembly: its constraint string, against the call's type and operands (LangRef, "Inline Asm Constraint String").

use super::types::is_pointer;
use super::{BodyContext, Check};
use crate::{AsmConstraint, AsmRole, AttributeKind, Call, ConstantKind, FunctionType, InstKind, Type};

pub(super) fn check_call(body: BodyContext<'_>, kind: &InstKind, call: &Call, signature: &FunctionType) -> Check {
    let module = body.module;
    let targets = if let InstKind::CallBr { indirect, .. } = kind { Some(indirect.len()) } else { None };
    let Some(ConstantKind::InlineAsm(asm)) = body.constant(call.callee) else {
        let holds = targets.is_none() || body.callee_name(call) == b"llvm.amdgcn.kill";
        ensure!(holds, InlineAsm, "`callbr` can call only inline assembly");
        return Ok(());
    };
    ensure!(targets.is_none() || !asm.unwind, InlineAsm, "the assembly of a `callbr` cannot unwind");
    ensure!(!signature.variadic, InlineAsm, "inline assembly cannot be variadic");
    let text = module.symbols.text(asm.constraints);
    let constraints = AsmConstraint::parse_all(&text).map_err(|why| fault!(InlineAsm, "{why}"))?;
    let count = |role| constraints.iter().filter(|constraint| constraint.role == role && !constraint.indirect).count();

    let results = count(AsmRole::Output);
    let fits = match module.types.as_struct(signature.result) {
        Some(data) => results > 1 && data.fields.len() == results,
        None => results == 1 || (results == 0 && signature.result == Type::VOID),
    };
    ensure!(
        fits,
        InlineAsm,
        "the constraints give {results} results, which is not {}",
        body.show_type(signature.result)
    );
    let (labels, targets) = (count(AsmRole::Label), targets.unwrap_or(0));
    ensure!(
        labels == targets,
        InlineAsm,
        "there are {labels} label constraints for {targets} indirect `callbr` targets"
    );

    let operands = constraints.iter().filter(|constraint| constraint.takes_argument());
    let (wanted, given) = (operands.clone().count(), call.args.len());
    ensure!(wanted == given, InlineAsm, "the constraints take {wanted} arguments, not {given}");
    for (index, (constraint, &arg)) in operands.zip(&call.args).enumerate() {
        let has_element_type = module[call.attributes.param(index)].has(AttributeKind::ElementType);
        if constraint.indirect {
            let holds = is_pointer(module, body.ty(arg)) && has_element_type;
            ensure!(holds, InlineAsm, "argument {} is indirect, so must be a pointer with `elementtype`", index + 1);
        } else {
            ensure!(
                !has_element_type,
                InlineAsm,
                "argument {} is not indirect, so cannot have `elementtype`",
                index + 1
            );
        }
    }
    Ok(())
}
