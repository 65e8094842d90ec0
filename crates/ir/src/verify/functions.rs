//! A function: its header, and the walk over its body that applies every other check.

use super::dominance::Dominance;
use super::intrinsics::is_intrinsic;
use super::{BodyContext, Check, Verifier, convergence, exceptions, instructions, slots};
use crate::analysis::{Cfg, DominatorTree};
use crate::{AttributeKind, Block, Clause, Function, Global, Inst, InstKind, Type, TypeData, Value};

/// Rare features whose rules span a whole function, and which are checked only where they occur.
#[derive(Default)]
struct Features {
    exceptions: bool,
    swifterror: bool,
    tokens: bool,
}

impl<'m> Verifier<'m> {
    pub(super) fn check_function(&mut self, global: Global, function: &'m Function) {
        let (body, data) = (BodyContext { module: self.module, function }, &self.module[global]);
        let intrinsic = is_intrinsic(self.module, global);
        if !self.report(data.location, check_header(body, intrinsic)) {
            return;
        }
        self.report(data.location, check_convention(body));
        let attributes = self.attributes.check_function(body, &self.types, data, intrinsic);
        self.report(data.location, attributes);
        for constant in [function.prefix, function.prologue, function.personality].into_iter().flatten() {
            self.check_constant(constant, data.location);
        }
        if function.is_declaration() || !self.check_skeleton(body) {
            return;
        }
        let cfg = Cfg::new(function);
        let dominators = DominatorTree::new(&cfg);
        self.check_edges(body, &cfg);

        let errors_before = self.findings.len();
        let mut dominance = Dominance::new(body, &cfg, &dominators);
        let mut features = Features::default();
        self.intrinsics.enter_function();
        for block in function.layout.blocks() {
            let mut past_phis = false;
            for inst in function.layout.block_insts(block) {
                let kind = &function[inst].kind;
                if past_phis && kind.is_phi() {
                    let fault = fault!(PhiPosition, "a phi must come before the other instructions of its block");
                    self.report(function[inst].location, Err(fault));
                }
                past_phis |= !kind.is_phi();
                self.check_operands(body, &mut dominance, block, inst);
                self.check_inst(body, inst);
                features.note(kind, function[inst].ty);
                dominance.pass(inst);
            }
        }
        features.swifterror |=
            function.attributes.params.iter().any(|&set| self.module[set].has(AttributeKind::SwiftError));
        if features.exceptions {
            exceptions::check_exceptions(self, body, &cfg);
        }
        if features.swifterror {
            slots::check_swifterror_uses(self, body);
        }
        // These rules follow tokens from call to call, and so need each call to be well typed.
        if features.tokens && self.findings.len() == errors_before {
            slots::check_token_uses(self, body);
            convergence::check_convergence(self, body, &cfg, &dominators);
        }
        self.check_debug_locations(body, data);
    }

    fn check_operands(&mut self, body: BodyContext<'m>, dominance: &mut Dominance<'_>, block: Block, inst: Inst) {
        let data = &body.function[inst];
        if let InstKind::Phi { incoming } = &data.kind {
            for &(value, from) in incoming {
                match value {
                    Value::Inst(definition) => {
                        _ = self.report(data.location, dominance.check_incoming(definition, from, block))
                    }
                    Value::Constant(constant) => self.check_constant(constant, data.location),
                    Value::Param(_) | Value::Metadata(_) => {}
                }
            }
            return;
        }
        // A callee comes first. It may be an intrinsic or inline assembly, which no other operand may.
        let mut exempt = data.kind.as_call().is_some_and(|call| self.is_special_callee(body, call));
        let attached =
            data.kind.as_call().and_then(|call| body.bundle(call, "clang.arc.attachedcall")).unwrap_or_default();
        data.kind.for_each_operand(|value| match value {
            _ if std::mem::take(&mut exempt) => {}
            Value::Inst(definition) => {
                self.report(data.location, dominance.check_use(definition, block));
                if body.function[definition].ty == Type::VOID {
                    self.report(data.location, Err(fault!(OperandType, "an operand is an instruction with no result")));
                }
            }
            Value::Constant(constant) if attached.first() != Some(&value) => {
                self.check_constant(constant, data.location)
            }
            Value::Metadata(node) => self.debug.add_root(node),
            Value::Constant(_) | Value::Param(_) => {}
        });
        if let InstKind::LandingPad { clauses, .. } = &data.kind {
            for &(Clause::Catch(constant) | Clause::Filter(constant)) in clauses {
                self.check_constant(constant, data.location);
            }
        }
    }

    fn check_inst(&mut self, body: BodyContext<'m>, inst: Inst) {
        let data = &body.function[inst];
        if !self.report(data.location, instructions::check_instruction(body, &self.types, data)) {
            return;
        }
        if let Some(call) = data.kind.as_call() {
            let check = self.check_call(body, inst, call);
            self.report(data.location, check);
        }
        self.check_attachments(body, data);
    }
}

impl Features {
    #[inline]
    fn note(&mut self, kind: &InstKind, ty: Type) {
        self.tokens |= ty == Type::TOKEN;
        match kind {
            InstKind::Alloca { swifterror, .. } => self.swifterror |= swifterror,
            InstKind::Call { call } => self.tokens |= !call.bundles.is_empty(),
            InstKind::Invoke { call, .. } => {
                (self.exceptions, self.tokens) = (true, self.tokens || !call.bundles.is_empty())
            }
            InstKind::Resume { .. } | InstKind::CatchRet { .. } | InstKind::CleanupRet { .. } => self.exceptions = true,
            _ => self.exceptions |= kind.is_pad(),
        }
    }
}

fn check_header(body: BodyContext<'_>, intrinsic: bool) -> Check {
    let BodyContext { module, function } = body;
    let params = || function.params.iter().map(|param| param.ty);
    let agrees = module.types.as_function(function.ty).is_some_and(|signature| {
        (signature.result, signature.variadic) == (function.result, function.variadic)
            && params().eq(signature.params.iter().copied())
    });
    ensure!(agrees, InvalidType, "the parameters and result differ from the type {}", body.show_type(function.ty));
    ensure!(params().all(|ty| ty != Type::LABEL), RestrictedType, "a function cannot take a `label`");
    if intrinsic {
        ensure!(
            function.is_declaration(),
            IntrinsicUse,
            "a function named `llvm.*` is an intrinsic, and cannot be defined"
        );
    } else if let Some(ty) = params().chain([function.result]).find(|&ty| is_for_intrinsics(body, ty)) {
        return Err(fault!(RestrictedType, "only an intrinsic can take or return {}", body.show_type(ty)));
    }
    Ok(())
}

pub(super) fn is_for_intrinsics(body: BodyContext<'_>, ty: Type) -> bool {
    matches!(body.module[ty], TypeData::Metadata | TypeData::Token | TypeData::X86Amx)
}

fn check_convention(body: BodyContext<'_>) -> Check {
    let BodyContext { module, function } = body;
    let convention = function.convention;
    let any_parameter = |kind| function.attributes.params.iter().any(|&set| module[set].has(kind));
    let keyword = convention.keyword().unwrap_or_default();
    let is_kernel = matches!(keyword, "amdgpu_kernel" | "spir_kernel" | "amdgpu_cs_chain" | "amdgpu_cs_chain_preserve");
    let is_shader = is_kernel || matches!(keyword, "amdgpu_vs" | "amdgpu_hs" | "amdgpu_gs" | "amdgpu_ps" | "amdgpu_cs");
    let is_fixed = is_shader
        || matches!(
            keyword,
            "fastcc" | "coldcc" | "intel_ocl_bicc" | "ptx_kernel" | "ptx_device" | "amdgpu_gfx_whole_wave"
        );
    ensure!(!is_kernel || function.result == Type::VOID, CallingConvention, "a `{convention}` function returns `void`");
    ensure!(!(is_fixed && function.variadic), CallingConvention, "a `{convention}` function cannot be variadic");
    ensure!(
        !(is_shader && any_parameter(AttributeKind::Sret)),
        CallingConvention,
        "`{convention}` does not allow `sret`"
    );
    if is_shader && keyword != "spir_kernel" {
        let stack = module.data_layout().alloca_address_space;
        for (index, param) in function.params.iter().enumerate() {
            let has = |kind| module[function.attributes.param(index)].has(kind);
            let in_memory =
                [AttributeKind::ByVal, AttributeKind::Preallocated, AttributeKind::InAlloca].into_iter().any(has)
                    || (has(AttributeKind::ByRef) && module.types.address_space(param.ty) == Some(stack));
            ensure!(!in_memory, CallingConvention, "`{convention}` does not pass arguments on the stack");
        }
    }
    let first = &module[function.attributes.param(0)];
    match keyword {
        "x86_intrcc" => {
            let holds = function.params.is_empty() || first.has(AttributeKind::ByVal);
            ensure!(holds, CallingConvention, "the first parameter of an `x86_intrcc` function must be `byval`");
        }
        "amdgpu_gfx_whole_wave" => {
            let holds =
                function.params.first().is_some_and(|param| param.ty == Type::I1) && !first.has(AttributeKind::InReg);
            ensure!(holds, CallingConvention, "the first parameter of a `{convention}` function must be a plain `i1`");
        }
        _ => {}
    }
    Ok(())
}
