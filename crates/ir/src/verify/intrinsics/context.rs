//! The intrinsics that ask something of the function around them.

use super::{Declarations, Site};
use crate::verify::types::is_pointer;
use crate::verify::{BodyContext, Check};
use crate::{ConstantKind, Global, InstKind, Value};

impl Declarations {
    pub(super) fn check_context(&mut self, site: Site<'_>) -> Check {
        let Site { body, inst, call, name } = site;
        let function = body.function;
        if ["gcroot", "gcread", "gcwrite", "experimental.gc.statepoint", "experimental.gc.result"].contains(&name) {
            ensure!(function.gc.is_some(), IntrinsicUse, "`llvm.{name}` needs its function to name a `gc` strategy");
        }
        match name {
            "va_start" => {
                ensure!(function.variadic, IntrinsicUse, "`llvm.va_start` needs its function to be variadic");
            }
            "gcroot" => return check_root(site),
            "localescape" => {
                let in_entry = |inst| function.layout.inst_block(inst) == function.layout.entry();
                let is_first = !std::mem::replace(&mut self.has_local_escape, true);
                ensure!(
                    in_entry(inst) && is_first,
                    IntrinsicUse,
                    "`llvm.localescape` can be called once, in the entry block"
                );
                let is_static = |slot: Value| match body.definition(slot) {
                    Some(InstKind::Alloca { count, .. }) => {
                        slot.as_inst().is_some_and(in_entry) && count.is_none_or(|count| body.literal(count).is_some())
                    }
                    _ => body.constant(slot) == Some(&ConstantKind::Null),
                };
                return site
                    .needs_arguments(call.args.iter().all(|&arg| is_static(body.strip_casts(arg))), "static allocas");
            }
            "localrecover" => {
                let owner = body.module.as_global(body.strip_casts(call.args[0]));
                let count =
                    owner.map_or(0, |owner| *self.escaped.entry(owner).or_insert_with(|| escaped_objects(body, owner)));
                let what = "a function of this module, and the index of an object that it gives `llvm.localescape`";
                return site.needs_arguments(site.immediate(2) < count as u64, what);
            }
            "experimental.guard" | "experimental.deoptimize" => {
                ensure!(body.bundle(call, "deopt").is_some(), IntrinsicUse, "`llvm.{name}` needs a \"deopt\" bundle");
                let next = function.layout.next_inst(inst).map(|next| &function[next].kind);
                let is_returned = site.result() == function.result
                    && matches!(next, Some(InstKind::Ret { value }) if value.is_none_or(|value| value == Value::Inst(inst)));
                ensure!(
                    is_returned || name.ends_with("guard"),
                    IntrinsicUse,
                    "the result of `llvm.{name}` must be returned at once"
                );
            }
            "callbr.landingpad" => {
                let holds = matches!(body.definition(call.args[0]), Some(InstKind::CallBr { indirect, .. })
                    if indirect.iter().any(|&block| function.layout.first_inst(block) == Some(inst)));
                ensure!(
                    holds,
                    IntrinsicUse,
                    "`llvm.{name}` must start an indirect target of the `callbr` that it is given"
                );
            }
            _ => {}
        }
        Ok(())
    }
}

fn check_root(site: Site<'_>) -> Check {
    let Site { body, call, .. } = site;
    let Some(&InstKind::Alloca { allocated, .. }) = body.definition(body.strip_casts(call.args[0])) else {
        return site.needs_arguments(false, "an `alloca` as its root");
    };
    let description = body.constant(call.args[1]);
    site.needs_arguments(description.is_some(), "a constant as its second argument")?;
    let holds = is_pointer(body.module, allocated) || description != Some(&ConstantKind::Null);
    site.needs_arguments(holds, "a root that holds a pointer, or else a description that is not null")
}

fn escaped_objects(body: BodyContext<'_>, owner: Global) -> usize {
    let Some(function) = body.module.function(owner) else { return 0 };
    let insts = function.layout.entry().into_iter().flat_map(|entry| function.layout.block_insts(entry));
    let mut calls = insts.filter_map(|inst| function[inst].kind.as_call());
    calls.find(|call| body.callee_name(call) == b"llvm.localescape").map_or(0, |call| call.args.len())
}
