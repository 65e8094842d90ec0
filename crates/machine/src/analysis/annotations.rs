//! The metadata that makes promises about one instruction's accesses and result.

use llvet_ir::{Function, Inst, InstKind, MdValue, Metadata, Module, Symbol};
use llvet_semantics::Rule;
use rustc_hash::FxHashMap;

use super::{Operand, Surroundings, underlying_object};
use crate::execute::Builtin;
use crate::promise::ValueTerms;

/// A distinct pair of `!alias.scope` and `!noalias` lists in one function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct AliasClass(u32);

#[derive(Debug, Default)]
struct Class {
    /// Its own scopes, by domain.
    own: Vec<Vec<u32>>,
    /// Sorted.
    noalias: Vec<u32>,
}

/// The alias scopes of one function, numbered from zero.
#[derive(Debug, Default)]
pub(crate) struct AliasScopes {
    classes: Vec<Class>,
    numbers: FxHashMap<Metadata, u32>,
    declared: Vec<bool>,
}

impl AliasScopes {
    pub fn is_declared(&self, scope: u32) -> bool {
        self.declared[scope as usize]
    }

    /// For each domain that sets the two apart, `own`'s scopes in it.
    pub fn separating(&self, own: AliasClass, foreign: AliasClass) -> impl Iterator<Item = &Vec<u32>> {
        let noalias = &self.classes[foreign.0 as usize].noalias;
        self.classes[own.0 as usize]
            .own
            .iter()
            .filter(|scopes| scopes.iter().all(|scope| noalias.binary_search(scope).is_ok()))
    }

    /// The scopes of a list, each with its domain.
    fn list(&mut self, module: &Module, list: Option<Metadata>) -> Vec<(Option<Metadata>, u32)> {
        let scopes = list.into_iter().flat_map(|list| module.node(list).operands).filter_map(|scope| scope.as_node());
        let number = |scope| {
            let next = self.numbers.len() as u32;
            let number = *self.numbers.entry(scope).or_insert(next);
            self.declared.resize(self.numbers.len(), false);
            (module.node(scope).operands.get(1).and_then(|domain| domain.as_node()), number)
        };
        scopes.map(number).collect()
    }

    fn add_class(&mut self, module: &Module, own: Option<Metadata>, noalias: Option<Metadata>) -> AliasClass {
        let mut own = self.list(module, own);
        own.sort_unstable();
        let own =
            own.chunk_by(|a, b| a.0 == b.0).map(|domain| domain.iter().map(|&(_, scope)| scope).collect()).collect();
        let mut noalias: Vec<_> = self.list(module, noalias).into_iter().map(|(_, scope)| scope).collect();
        noalias.sort_unstable();
        self.classes.push(Class { own, noalias });
        AliasClass(self.classes.len() as u32 - 1)
    }
}

/// What is promised of an instruction's accesses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Annotation {
    pub invariant: bool,
    /// `None` if no other access of the function could conflict with it.
    pub scopes: Option<AliasClass>,
}

#[derive(Debug, Default)]
pub(crate) struct Annotations {
    /// By position; empty if there are none.
    accesses: Vec<Annotation>,
    results: FxHashMap<Inst, ValueTerms>,
    /// The scope that each declaration opens, if any access needs it.
    declarations: FxHashMap<Inst, u32>,
    pub scopes: AliasScopes,
}

/// What an access may reach, as far as its text says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Reach {
    /// One alloca of this frame.
    Local(Inst),
    /// Anything but this frame's allocas.
    Outer,
    Anything,
}

/// The accesses on one side of a scope, each kind once, with whether any of that kind writes.
#[derive(Clone, Debug, Default)]
struct Side(Vec<(Reach, bool)>);

impl Side {
    fn add(&mut self, access: (Reach, bool)) {
        match self.0.iter_mut().find(|known| known.0 == access.0) {
            Some(known) => known.1 |= access.1,
            None => self.0.push(access),
        }
    }

    fn may_conflict(&self, (reach, writes): (Reach, bool)) -> bool {
        self.0.iter().any(|&(other, wrote)| {
            (writes || wrote) && (reach == other || reach == Reach::Anything || other == Reach::Anything)
        })
    }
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
        let (mut all, mut classes, mut scoped) = (Self::default(), FxHashMap::default(), Vec::new());
        for (position, &inst) in order.iter().enumerate() {
            let data = &function[inst];
            if around.builtin(&data.kind) == Some(Builtin::ScopeDeclaration) {
                all.note_declaration(module, inst, &data.kind);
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
                let class = *classes.entry(lists).or_insert_with(|| all.scopes.add_class(module, lists.0, lists.1));
                scoped.extend(accesses_of(around, function, &data.kind).map(|access| (position, class, access)));
            }
        }
        all.keep_conflicting(&scoped, order.len());
        all
    }

    fn note_declaration(&mut self, module: &Module, inst: Inst, kind: &InstKind) {
        let Some(&Operand::Metadata(mut list)) = kind.as_call().and_then(|call| call.args.first()) else { return };
        if let (llvet_ir::NodeKind::Wrapper, [MdValue::Node(inner)]) =
            (module.node(list).kind, module.node(list).operands)
        {
            list = *inner;
        }
        for (_, scope) in self.scopes.list(module, Some(list)) {
            self.scopes.declared[scope as usize] = true;
            self.declarations.insert(inst, scope);
        }
    }

    /// Tracks only the accesses that have a possible partner on the other side of one of their scopes.
    fn keep_conflicting(&mut self, scoped: &[(usize, AliasClass, (Reach, bool))], positions: usize) {
        let mut sides = vec![[Side::default(), Side::default()]; self.scopes.numbers.len()];
        let memberships = |class: AliasClass| {
            let class = &self.scopes.classes[class.0 as usize];
            let own = class.own.iter().flatten().map(|&scope| (scope as usize, 0));
            own.chain(class.noalias.iter().map(|&scope| (scope as usize, 1)))
        };
        for &(_, class, access) in scoped {
            memberships(class).for_each(|(scope, side)| sides[scope][side].add(access));
        }
        let mut needed = vec![false; sides.len()];
        for &(position, class, access) in scoped {
            if memberships(class).any(|(scope, side)| sides[scope][1 - side].may_conflict(access)) {
                self.accesses.resize(positions, Annotation::default());
                self.accesses[position].scopes = Some(class);
                self.scopes.classes[class.0 as usize]
                    .own
                    .iter()
                    .flatten()
                    .for_each(|&scope| needed[scope as usize] = true);
            }
        }
        self.declarations.retain(|_, scope| needed[*scope as usize]);
    }
}

/// The accesses that an instruction makes itself, and whether each writes.
fn accesses_of(around: Surroundings<'_>, function: &Function, kind: &InstKind) -> impl Iterator<Item = (Reach, bool)> {
    let pointers = match (kind, around.builtin(kind)) {
        (InstKind::Load { pointer, .. }, _) => [Some((*pointer, false)), None],
        (
            InstKind::Store { pointer, .. } | InstKind::AtomicRmw { pointer, .. } | InstKind::CmpXchg { pointer, .. },
            _,
        ) => [Some((*pointer, true)), None],
        (InstKind::Call { call }, Some(Builtin::MemSet)) => [Some((call.args[0], true)), None],
        (InstKind::Call { call }, Some(Builtin::MemCopy | Builtin::MemMove)) => {
            [Some((call.args[0], true)), Some((call.args[1], false))]
        }
        _ => [None, None],
    };
    let reach = |pointer| match underlying_object(function, pointer) {
        Operand::Inst(inst) if matches!(function[inst].kind, InstKind::Alloca { .. }) => Reach::Local(inst),
        Operand::Inst(_) => Reach::Anything,
        _ => Reach::Outer,
    };
    pointers.map(|access| access.map(|(pointer, writes)| (reach(pointer), writes))).into_iter().flatten()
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
