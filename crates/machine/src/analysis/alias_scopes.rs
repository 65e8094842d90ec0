//! The alias scopes of one function, and which of its accesses they could ever set apart.

use llvet_ir::{Function, Inst, InstKind, Metadata, Module};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Operand, Surroundings, underlying_object};
use crate::execute::Builtin;

/// Stands for every scope that has no declaration. Each run of a block declares it.
pub(crate) const BLOCK_SCOPE: u32 = 0;

/// A distinct pair of `!alias.scope` and `!noalias` lists in one function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct AliasClass(pub u32);

/// An instruction whose accesses must be recorded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ScopedAccess {
    pub position: u32,
    pub class: AliasClass,
    /// Whether it may be the first in its block to be recorded.
    pub opens_block: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
struct Class {
    /// Its own scopes, by domain.
    own: Vec<SmallVec<[u32; 2]>>,
    /// Sorted.
    noalias: Vec<u32>,
}

impl Class {
    /// Each scope that it names, and 1 if under `!noalias`.
    fn memberships(&self) -> impl Iterator<Item = (usize, usize)> {
        let own = self.own.iter().flatten().map(|&scope| (scope as usize, 0));
        own.chain(self.noalias.iter().map(|&scope| (scope as usize, 1)))
    }
}

fn bit_of(scope: u32) -> u64 {
    1 << (scope % 64)
}

/// Scopes are numbered from one.
#[derive(Debug, Default)]
pub(crate) struct AliasScopes {
    classes: Vec<Class>,
    /// For each class, a bit for each of its own scopes and for each of the others.
    summaries: Vec<[u64; 2]>,
    /// For each scope, itself if it has a declaration, or else [`BLOCK_SCOPE`].
    declarers: Vec<u32>,
}

impl AliasScopes {
    pub fn count(&self) -> usize {
        self.declarers.len()
    }

    /// Whether either is set apart from the other while all scopes hold.
    #[inline(always)]
    pub fn may_separate(&self, a: AliasClass, b: AliasClass) -> bool {
        let excludes = |own: AliasClass, foreign: AliasClass| {
            self.summaries[own.0 as usize][0] & self.summaries[foreign.0 as usize][1] != 0
                && self.separates(own, foreign, |_| true)
        };
        excludes(a, b) || excludes(b, a)
    }

    /// Whether in some domain each of `own`'s scopes `holds` and is among `foreign`'s `!noalias`.
    #[inline]
    pub fn separates(&self, own: AliasClass, foreign: AliasClass, holds: impl Fn(u32) -> bool) -> bool {
        let summary = self.summaries[foreign.0 as usize][1];
        let excludes = |scope: &u32| {
            summary & bit_of(*scope) != 0
                && holds(self.declarers[*scope as usize])
                && self.classes[foreign.0 as usize].noalias.binary_search(scope).is_ok()
        };
        self.classes[own.0 as usize].own.iter().any(|domain| domain.iter().all(excludes))
    }

    /// The declarations that a class depends on.
    pub fn mentioned(&self, class: AliasClass) -> impl Iterator<Item = u32> {
        self.classes[class.0 as usize].memberships().map(|(scope, _)| self.declarers[scope])
    }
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

type Lists = (Option<Metadata>, Option<Metadata>);

/// Collects a function's scopes as its text names them.
#[derive(Default)]
pub(super) struct Survey {
    numbers: FxHashMap<Metadata, u32>,
    classes: Vec<Class>,
    by_lists: FxHashMap<Lists, usize>,
    declarations: FxHashMap<Inst, u32>,
    /// The position, the class, what it reaches, and whether it writes.
    accesses: Vec<(u32, usize, (Reach, bool))>,
}

/// What is left to do at run time.
pub(super) struct Needed {
    pub scopes: AliasScopes,
    pub declarations: FxHashMap<Inst, u32>,
    pub accesses: Vec<ScopedAccess>,
}

impl Survey {
    /// The scopes of a list, each with its domain.
    fn list(&mut self, module: &Module, list: Option<Metadata>) -> Vec<(Option<Metadata>, u32)> {
        let scopes = list.into_iter().flat_map(|list| module.node(list).operands).filter_map(|scope| scope.as_node());
        let number = |scope| {
            let next = self.numbers.len() as u32 + 1;
            let domain = module.node(scope).operands.get(1).and_then(|domain| domain.as_node());
            (domain, *self.numbers.entry(scope).or_insert(next))
        };
        scopes.map(number).collect()
    }

    pub fn note_declaration(&mut self, module: &Module, inst: Inst, list: Metadata) {
        for (_, scope) in self.list(module, Some(list)) {
            self.declarations.insert(inst, scope);
        }
    }

    pub fn note_access(&mut self, around: Surroundings<'_>, function: &Function, at: (u32, Inst), lists: Lists) {
        let mut accesses = accesses_of(around, function, &function[at.1].kind).peekable();
        if accesses.peek().is_some() && !self.by_lists.contains_key(&lists) {
            let mut own = self.list(around.module, lists.0);
            own.sort_unstable();
            let domains = own.chunk_by(|a, b| a.0 == b.0);
            let own = domains.map(|domain| domain.iter().map(|&(_, scope)| scope).collect()).collect();
            let mut noalias: Vec<_> = self.list(around.module, lists.1).into_iter().map(|(_, scope)| scope).collect();
            noalias.sort_unstable();
            self.by_lists.insert(lists, self.classes.len());
            self.classes.push(Class { own, noalias });
        }
        self.accesses.extend(accesses.map(|access| (at.0, self.by_lists[&lists], access)));
    }

    /// Keeps the scopes that have accesses on both sides that could conflict, and those accesses.
    pub fn conclude(mut self, function: &Function, order: &[Inst]) -> Needed {
        let mut sides = vec![[Side::default(), Side::default()]; self.numbers.len() + 1];
        for &(_, class, access) in &self.accesses {
            self.classes[class].memberships().for_each(|(scope, side)| sides[scope][side].add(access));
        }
        let mut is_needed = vec![false; sides.len()];
        self.accesses.retain(|&(_, class, access)| {
            let contested = |&(scope, side): &(usize, usize)| sides[scope][1 - side].may_conflict(access);
            self.classes[class].memberships().filter(contested).map(|(scope, _)| is_needed[scope] = true).count() > 0
        });
        self.accesses.dedup_by_key(|access| access.0);
        self.declarations.retain(|_, scope| is_needed[*scope as usize]);

        let mut scopes = AliasScopes { declarers: vec![BLOCK_SCOPE; sides.len()], ..AliasScopes::default() };
        self.declarations.values().for_each(|&scope| scopes.declarers[scope as usize] = scope);
        let mut distinct = FxHashMap::default();
        let narrow = |mut class: Class| {
            class.own.retain(|domain| domain.iter().all(|&scope| is_needed[scope as usize]));
            class.noalias.retain(|&scope| is_needed[scope as usize]);
            *distinct.entry(class).or_insert_with_key(|class| {
                let mut summary = [0; 2];
                class.memberships().for_each(|(scope, side)| summary[side] |= bit_of(scope as u32));
                scopes.summaries.push(summary);
                scopes.classes.push(class.clone());
                AliasClass(scopes.classes.len() as u32 - 1)
            })
        };
        let classes: Vec<_> = self.classes.into_iter().map(narrow).collect();

        let mut opened = None;
        let describe = |&(position, class, _): &(u32, usize, _)| {
            let (inst, class) = (order[position as usize], classes[class]);
            let block = function.layout.inst_block(inst);
            let opens_block = block != opened && scopes.mentioned(class).any(|scope| scope == BLOCK_SCOPE);
            // A copy of no bytes makes no access, so the next must be ready to open the block too.
            if opens_block && function[inst].kind.as_call().is_none() {
                opened = block;
            }
            ScopedAccess { position, class, opens_block }
        };
        let accesses = self.accesses.iter().map(describe).collect();
        Needed { scopes, declarations: self.declarations, accesses }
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
