//! Numbers the alias scopes of one function, and finds the instructions that name them.

use llvet_ir::{Inst, Metadata, Module};
use llvet_memory::{AliasClass, ClassScopes};
use llvet_semantics::decoded::listed_nodes;
use rustc_hash::FxHashMap;

/// An instruction that has `!alias.scope` or `!noalias`, and may access memory.
#[derive(Clone, Copy, Debug)]
pub struct ScopedSite {
    /// Where it is.
    pub position: u32,
    /// Its scopes.
    pub class: AliasClass,
}

/// All that a function's text says of alias scopes.
#[derive(Debug, Default)]
pub struct ScopeSurvey {
    /// The scopes are numbered from one up to this.
    pub scope_count: usize,
    /// The scope that each declaration starts.
    pub declarations: FxHashMap<Inst, u32>,
    /// By the number of the class.
    pub classes: Vec<ClassScopes>,
    /// In the order of the text.
    pub sites: Vec<ScopedSite>,
}

pub(super) struct Surveyor<'m> {
    module: &'m Module,
    numbers: FxHashMap<Metadata, u32>,
    by_lists: FxHashMap<[Option<Metadata>; 2], AliasClass>,
    survey: ScopeSurvey,
}

impl<'m> Surveyor<'m> {
    pub fn new(module: &'m Module) -> Self {
        Self { module, numbers: FxHashMap::default(), by_lists: FxHashMap::default(), survey: ScopeSurvey::default() }
    }

    /// The scopes of a list, each after its domain.
    fn scopes_in(&mut self, list: Option<Metadata>) -> Vec<(Option<Metadata>, u32)> {
        let module = self.module;
        let number = |scope| {
            let next = self.numbers.len() as u32 + 1;
            let domain = module.node(scope).operands.get(1).and_then(|domain| domain.as_node());
            (domain, *self.numbers.entry(scope).or_insert(next))
        };
        list.into_iter().flat_map(|list| listed_nodes(module, list)).map(number).collect()
    }

    pub fn add_declaration(&mut self, inst: Inst, list: Metadata) {
        for (_, scope) in self.scopes_in(Some(list)) {
            self.survey.declarations.insert(inst, scope);
        }
    }

    pub fn add_site(&mut self, position: u32, own: Option<Metadata>, noalias: Option<Metadata>) {
        if own.is_none() && noalias.is_none() {
            return;
        }
        let class = self.by_lists.get(&[own, noalias]).copied().unwrap_or_else(|| self.add_class(own, noalias));
        self.survey.sites.push(ScopedSite { position, class });
    }

    fn add_class(&mut self, own: Option<Metadata>, noalias: Option<Metadata>) -> AliasClass {
        let class = AliasClass(self.survey.classes.len() as u32);
        self.by_lists.insert([own, noalias], class);

        let mut own = self.scopes_in(own);
        own.sort_unstable();
        let domains = own.chunk_by(|a, b| a.0 == b.0);
        let own = domains.map(|domain| domain.iter().map(|&(_, scope)| scope).collect()).collect();
        let mut noalias: Vec<_> = self.scopes_in(noalias).into_iter().map(|(_, scope)| scope).collect();
        noalias.sort_unstable();
        self.survey.classes.push(ClassScopes { own, noalias });
        class
    }

    pub fn finish(self) -> ScopeSurvey {
        ScopeSurvey { scope_count: self.numbers.len(), ..self.survey }
    }
}
