//! Calls of intrinsics. Those that are independent of the target are checked in full; of the others, only the
//! `immarg` attributes that the module declares are known.

mod arguments;
mod context;
mod signature;
pub(crate) mod statepoints;
mod vectors;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

pub(crate) use signature::Intrinsic;

use super::{BodyContext, Check, show_global};
use crate::{AttributeKind, Block, Call, ConstantKind, Convention, Global, Inst, InstKind, Module, Type, Value};

/// The intrinsics that can unwind, or that stand for a call that can.
#[rustfmt::skip]
const INVOKABLE: &[&str] = &[
    "donothing", "seh.", "coro.resume", "coro.destroy", "coro.await.suspend.", "experimental.patchpoint",
    "experimental.gc.statepoint", "wasm.throw", "wasm.rethrow",
];

/// Whether `global` is a function named `llvm.*`, be the rest of the name known or not.
pub(crate) fn is_intrinsic(module: &Module, global: Global) -> bool {
    module.is_intrinsic(global) && module.function(global).is_some()
}

#[derive(Clone, Copy, Default)]
struct Declaration {
    is_intrinsic: bool,
    known: Option<Intrinsic>,
    /// Set once its type has been found to be one that the intrinsic has.
    type_checked: bool,
}

/// What is known of each function named `llvm.*`, and what calls of them need to know of each other.
pub(super) struct Declarations {
    declarations: SecondaryMap<Global, Declaration>,
    /// How many objects each function passes to `llvm.localescape`, as far as has been asked.
    escaped: FxHashMap<Global, usize>,
    has_local_escape: bool,
    /// For the current function, once asked: the one `invoke` that unwinds to a block, if there is just one.
    unwinders: Option<FxHashMap<Block, Option<Inst>>>,
}

/// One call of a known intrinsic, whose type has been checked.
#[derive(Clone, Copy)]
struct Site<'m> {
    body: BodyContext<'m>,
    inst: Inst,
    call: &'m Call,
    name: &'static str,
}

impl Site<'_> {
    fn result(self) -> Type {
        self.body.function[self.inst].ty
    }

    fn type_at(self, index: usize) -> Type {
        self.body.ty(self.call.args[index])
    }

    /// An argument that the signature marks as an immediate.
    fn immediate(self, index: usize) -> u64 {
        self.body.literal(self.call.args[index]).unwrap_or(u64::MAX)
    }

    /// Checks something about the types that the table of signatures cannot say.
    fn needs_types(self, holds: bool, what: &str) -> Check {
        ensure!(holds, IntrinsicSignature, "`llvm.{}` needs {what}", self.name);
        Ok(())
    }

    fn needs_arguments(self, holds: bool, what: &str) -> Check {
        ensure!(holds, IntrinsicArgument, "`llvm.{}` needs {what}", self.name);
        Ok(())
    }
}

impl Declarations {
    pub fn new(module: &Module) -> Self {
        let mut declarations = SecondaryMap::new();
        for &global in module.globals.ids().iter().filter(|&&global| is_intrinsic(module, global)) {
            let known = Intrinsic::find(&module.global_name(global));
            declarations[global] = Declaration { is_intrinsic: true, known, type_checked: false };
        }
        Self { declarations, escaped: FxHashMap::default(), has_local_escape: false, unwinders: None }
    }

    pub fn contains(&self, global: Global) -> bool {
        self.declarations[global].is_intrinsic
    }

    pub fn enter_function(&mut self) {
        (self.has_local_escape, self.unwinders) = (false, None);
    }

    /// All overloads of `llvm.experimental.deoptimize` become calls of one runtime function.
    pub fn check_convention(&self, module: &Module, global: Global, first: &mut Option<Convention>) -> Check {
        let deoptimizes = self.declarations[global].known.is_some_and(|known| known.name == "experimental.deoptimize");
        let Some(function) = module.function(global).filter(|_| deoptimizes) else { return Ok(()) };
        let holds = *first.get_or_insert(function.convention) == function.convention;
        ensure!(holds, IntrinsicUse, "all declarations of `llvm.experimental.deoptimize` need one calling convention");
        Ok(())
    }

    pub fn check_call<'m>(&mut self, body: BodyContext<'m>, inst: Inst, call: &'m Call, callee: Global) -> Check {
        let module = body.module;
        let Some(function) = module.function(callee) else { return Ok(()) };
        let (name, show) = (|| show_global(module, callee), |ty| body.show_type(ty));
        let holds = function.ty == call.ty;
        ensure!(
            holds,
            IntrinsicSignature,
            "{} is declared as {}, but called as {}",
            name(),
            show(function.ty),
            show(call.ty)
        );
        if matches!(body.function[inst].kind, InstKind::Invoke { .. }) {
            let short_name = &body.callee_name(call)["llvm.".len()..];
            let can_unwind = INVOKABLE.iter().any(|prefix| short_name.starts_with(prefix.as_bytes()));
            ensure!(can_unwind, IntrinsicUse, "{} cannot be the target of an `invoke`", name());
        }
        let is_amx_constant =
            |&arg: &Value| arg.as_constant().is_some() && module[body.ty(arg)] == crate::TypeData::X86Amx;
        ensure!(!call.args.iter().any(is_amx_constant), RestrictedType, "an `x86_amx` argument cannot be a constant");

        let declaration = &mut self.declarations[callee];
        let is_declared_immediate = |index| module[function.attributes.param(index)].has(AttributeKind::ImmArg);
        let Some(intrinsic) = declaration.known else {
            return (0..call.args.len())
                .filter(|&index| is_declared_immediate(index))
                .try_for_each(|index| check_immediate(body, call, index));
        };
        if !declaration.type_checked {
            intrinsic.check(module, function).map_err(|reason| {
                let fault =
                    fault!(IntrinsicSignature, "{} cannot have the type {}: {reason}", name(), show(function.ty));
                fault.with_related(module[callee].location, "it is declared here")
            })?;
            declaration.type_checked = true;
        }
        intrinsic.immediates().try_for_each(|index| check_immediate(body, call, index))?;
        for index in
            (0..call.args.len()).filter(|&index| module[call.attributes.param(index)].has(AttributeKind::ImmArg))
        {
            let holds = intrinsic.immediates().any(|immediate| immediate == index);
            ensure!(holds, AttributePosition, "argument {} of {} is not `immarg`", index + 1, name());
        }
        let site = Site { body, inst, call, name: intrinsic.name };
        arguments::check(site)?;
        vectors::check(site)?;
        self.check_context(site)?;
        self.check_statepoint_part(site)
    }
}

fn check_immediate(body: BodyContext<'_>, call: &Call, index: usize) -> Check {
    let is_literal = matches!(
        body.constant(call.args[index]),
        Some(ConstantKind::Int(_) | ConstantKind::WideInt(_) | ConstantKind::Float(_))
    );
    ensure!(is_literal, ImmArg, "argument {} is `immarg`, so must be a literal number", index + 1);
    Ok(())
}
