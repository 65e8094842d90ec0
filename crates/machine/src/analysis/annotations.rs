//! The metadata that makes promises about one instruction's accesses and result.

use std::rc::Rc;

use llvet_ir::{Function, Inst, InstKind, MdValue, Metadata, Module, Symbol};
use llvet_semantics::Rule;
use rustc_hash::FxHashMap;

use super::alias_scopes::Survey;
use super::{AliasScopes, Operand, ScopedAccess, Surroundings};
use crate::execute::Builtin;
use crate::promise::ValueTerms;

/// What is promised of an instruction's accesses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Annotation {
    pub invariant: bool,
    /// `None` if no other access of the function could conflict with it.
    pub scopes: Option<ScopedAccess>,
}

#[derive(Debug, Default)]
pub(crate) struct Annotations {
    /// By position; empty if there are none.
    accesses: Vec<Annotation>,
    results: FxHashMap<Inst, ValueTerms>,
    /// The scope that each declaration opens, if any access needs it.
    declarations: FxHashMap<Inst, u32>,
    pub scopes: Rc<AliasScopes>,
}

impl Annotations {
    #[inline]
    pub fn at(&self, position: u32) -> Option<Annotation> {
        self.accesses.get(position as usize).copied().filter(|&annotation| annotation != Annotation::default())
    }

    /// What metadata promises of a load's or call's result.
    pub fn result(&self, inst: Inst) -> Option<&ValueTerms> {
        self.results.get(&inst)
    }

    pub fn declared_scope(&self, inst: Inst) -> Option<u32> {
        self.declarations.get(&inst).copied()
    }

    pub fn new(around: Surroundings<'_>, function: &Function, order: &[Inst]) -> Self {
        let module = around.module;
        let kind = |name: &str, rule| module.symbols.find(name).filter(|_| around.checks.has(rule));
        let [own, noalias] = ["alias.scope", "noalias"].map(|name| kind(name, Rule::AliasScope));
        let invariant = kind("invariant.load", Rule::Invariant);
        let result_kinds = [
            kind("noundef", Rule::NoUndef),
            kind("nonnull", Rule::NonNull),
            kind("align", Rule::Align),
            kind("dereferenceable", Rule::Dereferenceable),
            kind("dereferenceable_or_null", Rule::Dereferenceable),
            kind("range", Rule::Range),
        ];
        let (mut all, mut survey) = (Self::default(), Survey::default());
        for (position, &inst) in order.iter().enumerate() {
            let data = &function[inst];
            if around.builtin(&data.kind) == Some(Builtin::ScopeDeclaration)
                && let Some(list) = declared_list(module, &data.kind)
            {
                survey.note_declaration(module, inst, list);
            }
            if data.attachments.iter().all(|(kind, _)| kind == Symbol::DBG) {
                continue;
            }
            let get = |kind: Option<Symbol>| data.attachments.get(kind?);
            let terms = result_terms(module, result_kinds.map(get));
            if terms != ValueTerms::default() {
                all.results.insert(inst, terms);
            }
            if get(invariant).is_some() && matches!(data.kind, InstKind::Load { .. }) {
                all.accesses.resize(order.len(), Annotation::default());
                all.accesses[position].invariant = true;
            }
            if let lists @ ((Some(_), _) | (_, Some(_))) = (get(own), get(noalias)) {
                survey.note_access(around, function, (position as u32, inst), lists);
            }
        }
        let needed = survey.conclude(function, order);
        for access in needed.accesses {
            all.accesses.resize(order.len(), Annotation::default());
            all.accesses[access.position as usize].scopes = Some(access);
        }
        Self { scopes: Rc::new(needed.scopes), declarations: needed.declarations, ..all }
    }
}

/// The operand of `llvm.experimental.noalias.scope.decl`.
fn declared_list(module: &Module, kind: &InstKind) -> Option<Metadata> {
    let &Operand::Metadata(list) = kind.as_call()?.args.first()? else { return None };
    match (module.node(list).kind, module.node(list).operands) {
        (llvet_ir::NodeKind::Wrapper, [MdValue::Node(inner)]) => Some(*inner),
        _ => Some(list),
    }
}

fn result_terms(
    module: &Module,
    [noundef, nonnull, align, dereferenceable, or_null, range]: [Option<Metadata>; 6],
) -> ValueTerms {
    let number = |node: Option<Metadata>| node.and_then(|node| module.node(node).int_operand(0)).unwrap_or(0);
    let bounds = range.map_or(&[][..], |range| module.node(range).operands).as_chunks::<2>().0;
    ValueTerms {
        noundef: noundef.is_some(),
        nonnull: nonnull.is_some(),
        align: number(align),
        dereferenceable: number(dereferenceable),
        dereferenceable_or_null: number(or_null),
        ranges: bounds.iter().filter_map(|[lower, upper]| lower.as_constant().zip(upper.as_constant())).collect(),
        ..ValueTerms::default()
    }
}
