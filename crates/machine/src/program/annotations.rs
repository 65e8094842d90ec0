//! What the metadata of a function's instructions promises, as far as it is checked.

use std::rc::Rc;

use llvet_ir::{Function, Global, Inst, InstData, InstKind, Metadata, Symbol};
use llvet_memory::{AliasClass, AliasClasses, BLOCK_SCOPE, Invariance};
use llvet_semantics::Rule;
use llvet_semantics::decoded::{AccessContract, Effect, ValueContract, declared_scopes, underlying_global};
use rustc_hash::FxHashMap;

use super::alias_scopes::Surveyor;
use super::contracts::keep_checked_value;
use super::rare_metadata::RareMetadata;
use super::{Program, ScopeSurvey};

/// What is promised of an instruction's accesses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Annotation {
    /// Its TBAA tag.
    pub tag: Option<Metadata>,
    /// Whether the bytes never change.
    pub invariance: Option<Invariance>,
    /// Its alias scopes.
    pub class: Option<AliasClass>,
}

/// Of one function.
#[derive(Debug, Default)]
pub struct Annotations {
    /// By position; empty if there are none.
    accesses: Vec<Annotation>,
    results: FxHashMap<Inst, ValueContract>,
    callees: FxHashMap<Inst, Vec<Global>>,
    declarations: FxHashMap<Inst, u32>,
    /// The function's classes of alias scopes.
    pub classes: Rc<AliasClasses>,
    /// Whether any access is under a scope that has no declaration.
    pub has_block_scopes: bool,
    /// What only the machine checks.
    pub rare: RareMetadata,
    /// Whether any call has `nosync` among its own attributes.
    pub(crate) has_nosync_calls: bool,
}

impl Annotations {
    /// What is promised of the accesses at a position, if anything is.
    #[inline]
    pub fn at(&self, position: u32) -> Option<Annotation> {
        self.accesses.get(position as usize).copied().filter(|&annotation| annotation != Annotation::default())
    }

    /// What is promised of the result of a load, a call or an `inttoptr`.
    pub fn result(&self, inst: Inst) -> Option<&ValueContract> {
        self.results.get(&inst)
    }

    /// Whether a call's `!callees`, if it has any, lists `callee`.
    pub fn allows_callee(&self, inst: Inst, callee: Global) -> bool {
        self.callees.get(&inst).is_none_or(|listed| listed.contains(&callee))
    }

    /// The scope that a `llvm.experimental.noalias.scope.decl` starts.
    pub fn declared_scope(&self, inst: Inst) -> Option<u32> {
        self.declarations.get(&inst).copied()
    }

    pub(super) fn new(program: &Program<'_>, function: &Function, order: &[Inst]) -> (Self, ScopeSurvey) {
        let (module, checks) = (program.module, program.options.checks);
        let (mut all, mut surveyor) = (Self::default(), Surveyor::new(module));
        for (position, &inst) in order.iter().enumerate() {
            let data = &function[inst];
            if program.effect_of(&data.kind) == Some(Effect::ScopeDeclaration)
                && let Some(list) = data.kind.as_call().and_then(|call| declared_scopes(module, call))
                && checks.has(Rule::AliasScope)
            {
                surveyor.add_declaration(inst, list);
            }
            all.has_nosync_calls |=
                data.kind.as_call().is_some_and(|call| program.function_contract(call.attributes.function).nosync);
            if data.attachments.iter().all(|(kind, _)| kind == Symbol::DBG) {
                continue;
            }

            let mut result = ValueContract::of_metadata(module, &data.attachments);
            keep_checked_value(&mut result, checks);
            if !result.is_empty() {
                all.results.insert(inst, result);
            }
            let contract = AccessContract::of(module, &data.attachments);
            all.rare.add(program, function, inst, &contract);
            let annotation = annotation_of(program, data, &contract);
            if annotation != Annotation::default() {
                all.accesses.resize(order.len(), Annotation::default());
                all.accesses[position] = annotation;
            }
            if checks.has(Rule::AliasScope) && may_access_memory(program, &data.kind) {
                surveyor.add_site(position as u32, contract.alias_scope, contract.noalias);
            }
            if let Some(listed) = contract.callees.filter(|_| checks.has(Rule::Callees)) {
                all.callees.insert(inst, listed.into_iter().filter_map(|it| underlying_global(module, it)).collect());
            }
        }
        all.rare.find_loops(module, function);
        (all, surveyor.finish())
    }

    /// The function has `length` instructions.
    pub(super) fn add_scopes(&mut self, survey: ScopeSurvey, length: usize) {
        let classes = AliasClasses::new(survey.classes, survey.scope_count, survey.declarations.values().copied());
        for site in survey.sites {
            self.accesses.resize(length, Annotation::default());
            self.accesses[site.position as usize].class = Some(site.class);
            self.has_block_scopes |= classes.declarers(site.class).any(|scope| scope == BLOCK_SCOPE);
        }
        (self.classes, self.declarations) = (Rc::new(classes), survey.declarations);
    }
}

/// All but the alias scopes, which are numbered across the function.
fn annotation_of(program: &Program<'_>, data: &InstData, contract: &AccessContract) -> Annotation {
    let checks = program.options.checks;
    // A tag on a call says what the callee accesses, and gives no type to memory.
    let tag = contract.tbaa.filter(|_| data.kind.as_call().is_none());
    let invariance = if contract.invariant_load && matches!(data.kind, InstKind::Load { .. }) {
        Some(Invariance::Declared)
    } else {
        tag.filter(|tag| tag.is_constant).map(|_| Invariance::ConstantTag)
    };
    let invariance = invariance.filter(|_| checks.has(Rule::Invariant));
    let tag = tag.filter(|_| checks.has(Rule::Tbaa));
    let tag = tag.and_then(|_| program.module.attachment(&data.attachments, "tbaa")).map(|node| node.id);
    Annotation { tag, invariance, class: None }
}

fn may_access_memory(program: &Program<'_>, kind: &InstKind) -> bool {
    use super::Callee;
    match kind {
        InstKind::Load { .. } | InstKind::Store { .. } | InstKind::AtomicRmw { .. } | InstKind::CmpXchg { .. } => true,
        _ => kind.as_call().is_some_and(|call| match program.direct_callee(call) {
            Some(Callee::Effect(effect)) => !effect.only_informs(),
            Some(Callee::Pure(_) | Callee::Hook(_)) => false,
            Some(Callee::Defined | Callee::Host(_) | Callee::Unknown) | None => true,
        }),
    }
}
