//! Calls that disagree with the function that they name, and names that look like intrinsics but are none.

use llvet_ir::findings::{Finding, Rule};
use llvet_ir::verify::intrinsic_stem;
use llvet_ir::{AttributeKind, Call, Function, Global, InstData, Module};

use crate::body::LintedFunction;

/// The first word of the intrinsics that belong to one target, of which there is no table here.
#[rustfmt::skip]
const TARGETS: &[&str] = &[
    "aarch64", "amdgcn", "arm", "bpf", "dx", "hexagon", "loongarch", "mips", "nvvm", "ppc", "r600", "riscv", "s390", "spv",
    "ve", "wasm", "x86", "xcore",
];

pub(super) fn unknown_intrinsic(module: &Module, global: Global) -> Option<Finding> {
    let name = module.is_intrinsic(global).then(|| module.global_name(global))?;
    let is_known =
        intrinsic_stem(&name).is_some() || name.split('.').nth(1).is_some_and(|word| TARGETS.contains(&word));
    let message = || format!("`@{name}` is no intrinsic, so LLVM calls it as an external function");
    (!is_known).then(|| Finding::new(Rule::UnknownIntrinsic, message()))
}

pub(super) fn check(body: LintedFunction<'_>, data: &InstData) -> Option<Finding> {
    let (module, call) = (body.module, data.kind.as_call()?);
    let global = module.direct_callee(call).filter(|&callee| !module.is_intrinsic(callee))?;
    let (callee, name) = (module.function(global)?, || format!("`{}`", module.display_global(global)));
    let finding = if call.convention != callee.convention {
        let message =
            format!("{} has the convention `{}`, but is called in `{}`", name(), callee.convention, call.convention);
        Finding::new(Rule::CalleeConvention, message)
    } else if !has_callees_type(body, call, callee, data) {
        let message = format!(
            "{} has the type `{}`, but is called as `{}`",
            name(),
            module.display_type(callee.ty),
            module.display_type(call.ty)
        );
        Finding::new(Rule::CalleeType, message)
    } else {
        let (index, kind) = differing_attribute(module, call, callee)?;
        Finding::new(
            Rule::CalleeType,
            format!("the call and {} disagree on `{kind}` for argument {}", name(), index + 1),
        )
    };
    Some(finding.with_related(module[global].location, "it is declared here"))
}

/// A call without a prototype is variadic in type, and fine if what it passes fits.
fn has_callees_type(body: LintedFunction<'_>, call: &Call, callee: &Function, data: &InstData) -> bool {
    let is_unprototyped = body.module.types.as_function(call.ty).is_some_and(|signature| signature.variadic);
    let compared = if callee.variadic { callee.params.len() } else { usize::MAX };
    let arguments_fit =
        call.args.iter().take(compared).map(|&arg| body.ty(arg)).eq(callee.params.iter().map(|param| param.ty));
    call.ty == callee.ty || (is_unprototyped && data.ty == callee.result && arguments_fit)
}

fn differing_attribute(module: &Module, call: &Call, callee: &Function) -> Option<(usize, AttributeKind)> {
    let kinds = [AttributeKind::ByVal, AttributeKind::Sret, AttributeKind::InReg, AttributeKind::InAlloca];
    let mut pairs = (0..callee.params.len()).flat_map(|index| kinds.map(|kind| (index, kind)));
    pairs.find(|&(index, kind)| {
        module[call.attributes.param(index)].has(kind) != module[callee.attributes.param(index)].has(kind)
    })
}
