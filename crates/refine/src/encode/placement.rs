//! Where objects lie. Only those whose addresses occur in a formula are placed: the rest fit anywhere.
//!
//! The environment places outer objects and the target's locals. The source places its own, since any placement is
//! one of its behaviours, and it is assumed to have room: for each of them, two more places are free.

use rustc_hash::FxHashSet;

use super::World;
use super::objects::{BASE, OBJECT, local_id};
use crate::Side;
use crate::term::{Node, Op, Oracle, Role, SOURCE_ROLES, Term};

pub struct Placement {
    /// What holds of the environment's placement.
    pub facts: Term,
    /// More of that, which is seldom needed.
    pub lazy_facts: Vec<Term>,
    /// That the source's placement is possible.
    pub is_valid: Term,
    /// That the outside sees corresponding locals at the same addresses.
    pub agrees: Term,
    /// Whether any local is placed.
    pub has_choices: bool,
    pub hints: Vec<(Term, Term)>,
}

#[derive(Clone, Copy)]
struct Region {
    base: Term,
    size: Term,
}

impl Region {
    /// That it is aligned, not at null, and short of the end of the address space. `mask` is one less than the alignment.
    fn is_proper(self, mask: Term) -> Term {
        !self.base.is_zero() & self.size.ule(!self.base) & (self.base & mask).is_zero()
    }

    fn avoids(self, other: Self) -> Term {
        (self.base + self.size).ule(other.base) | (other.base + other.size).ule(self.base)
    }
}

impl World<'_> {
    fn region(&self, object: Term) -> Region {
        Region { base: self.base(object), size: self.size(object) }
    }

    /// Whether `object` is alive when the local `index` comes to life.
    fn is_alive_at_birth(&mut self, index: usize, object: Term) -> Term {
        let births = self.locals[index].births.clone();
        Term::any(births.into_iter().map(|(guard, memory)| guard & self.is_alive(memory, object)))
    }

    /// The constraints on the addresses that occur in `formulas`. `has_calls` says that outside code runs, which can
    /// reach a local through its address alone.
    pub fn place(&mut self, formulas: &[Term], has_calls: bool) -> Placement {
        let terms = Term::within(formulas.iter().chain(&self.lazy_facts).copied());
        let base = Oracle::named(BASE, OBJECT, self.width);
        let outer: Vec<Term> = terms
            .iter()
            .filter_map(|term| match term.node() {
                Node::Apply(oracle, leaf) if oracle == base => Some(leaf),
                _ => None,
            })
            .collect();
        let mut seen: FxHashSet<usize> =
            (0..self.locals.len()).filter(|&at| terms.binary_search(&self.locals[at].base).is_ok()).collect();
        let (truth, lazy_facts) = (Term::truth(true), self.lazy_facts.clone());
        let mut placement = Placement {
            facts: truth,
            lazy_facts,
            is_valid: truth,
            agrees: truth,
            has_choices: false,
            hints: Vec::new(),
        };
        for (a, b) in self.counterparts() {
            let (source, target) = (&self.locals[a], &self.locals[b]);
            if seen.contains(&a) || seen.contains(&b) || target.align < source.align {
                seen.extend([a, b]);
                let is_shown = has_calls || source.is_shown || target.is_shown;
                placement.agrees &= Term::truth(!is_shown)
                    | Term::any(source.births.iter().map(|birth| birth.0)).implies(source.base.equals(target.base));
                placement.hints.push((source.base, target.base));
            }
        }
        let mut locals: Vec<usize> = seen.into_iter().collect();
        locals.sort_unstable();
        placement.has_choices = !locals.is_empty();
        self.place_outer(&outer, &mut placement);
        placement.facts &= self.lemmas(&terms);
        let outer: Vec<Term> = outer.into_iter().filter(|leaf| !leaf.has(Role::Late)).collect();
        let mut others: Vec<Region> = locals
            .iter()
            .filter(|&&at| self.locals[at].side == Side::Target)
            .map(|&at| self.region(local_id(at)))
            .collect();
        for (rank, &index) in locals.iter().enumerate() {
            if self.history.is_spent() {
                break;
            }
            let (region, side, mask) =
                (self.region(local_id(index)), self.locals[index].side, self.word(self.locals[index].align - 1));
            let mut is_placed = region.is_proper(mask);
            for &leaf in &outer {
                is_placed &= self.is_alive_at_birth(index, leaf).implies(region.avoids(self.region(leaf)));
            }
            for &other in &locals[..rank] {
                if self.locals[other].side == side {
                    let coexist =
                        self.is_alive_at_birth(index, local_id(other)) | self.is_alive_at_birth(other, local_id(index));
                    is_placed &= coexist.implies(region.avoids(self.region(local_id(other))));
                }
            }
            if !region.base.has(Role::Frozen) || !region.base.is_variable() {
                // An outside function's new object is the environment's to place, and must not cost the source its choice.
                let is_own = !is_placed.contains(SOURCE_ROLES);
                *(if is_own || side == Side::Target { &mut placement.facts } else { &mut placement.is_valid }) &=
                    is_placed;
                others.extend((side == Side::Source).then_some(region));
                continue;
            }
            placement.is_valid &= is_placed;
            for _ in 0..2 {
                let spare = Region { base: Term::input(self.width), ..region };
                let taken = outer.iter().map(|&leaf| self.region(leaf)).chain(others.iter().copied());
                placement.facts &= spare.is_proper(mask)
                    & Term::all(taken.map(|other| spare.avoids(other) & spare.base.differs(other.base)));
                placement.hints.push((region.base, spare.base));
                others.push(spare);
            }
        }
        placement
    }

    /// The size of the object that `base` is the address of, if it is one.
    fn size_at(&self, base: Term, depth: u32) -> Option<Term> {
        match base.node() {
            Node::Apply(oracle, leaf) if oracle == Oracle::named(BASE, OBJECT, self.width) => Some(self.size(leaf)),
            Node::Variable(_) => self.locals.iter().find(|local| local.base == base).map(|local| local.size),
            Node::Ite(c, a, b) if depth > 0 => {
                let [a, b] = [a, b].map(|arm| if arm.is_never() { Some(arm) } else { self.size_at(arm, depth - 1) });
                Some(c.ite(a?, b?))
            }
            _ => None,
        }
    }

    /// Truths of arithmetic that a SAT solver is slow to find: an address that is compared lies between the ends of
    /// its object, if its offset is in bounds.
    fn lemmas(&self, terms: &[Term]) -> Term {
        let compared = terms.iter().filter(|term| matches!(term.node(), Node::Binary(Op::Eq | Op::Ult, ..)));
        let sums = compared.flat_map(|term| term.node().operands()).filter(|sum| sum.width() == self.width);
        let lemmas = sums.filter_map(|address| {
            let summands = std::iter::successors(address.split(Op::Add), |(rest, _)| rest.split(Op::Add));
            let (base, size) =
                summands.flat_map(|(a, b)| [a, b]).find_map(|base| Some((base, self.size_at(base, 4)?)))?;
            let (offset, end) = (address - base, base + size);
            let is_inside = offset.ule(size).implies(base.ule(address) & address.ule(end));
            Some(size.ule(!base).implies(is_inside & offset.ult(size).implies(address.ult(end))))
        });
        Term::all(lemmas)
    }

    fn place_outer(&self, leaves: &[Term], placement: &mut Placement) {
        for (rank, &leaf) in leaves.iter().enumerate().take_while(|_| !self.history.is_spent()) {
            let mask = self.of_globals(leaf, self.word(0), |global| Some(self.word(global.align - 1)));
            placement.facts &= self.is_at_zero(leaf) | self.region(leaf).is_proper(mask);
            for &other in leaves[..rank].iter().filter(|other| !other.has(Role::Late) && !leaf.has(Role::Late)) {
                // An object that was freed may have had its place taken.
                let is_dead = |leaf| Term::ask(super::memory::DEAD, &[leaf], 1) & !self.is_global(leaf, |_| true);
                let are_apart =
                    leaf.equals(other) | is_dead(leaf) | is_dead(other) | self.region(leaf).avoids(self.region(other));
                if are_apart.contains(SOURCE_ROLES) {
                    placement.facts &= are_apart;
                } else {
                    placement.lazy_facts.push(are_apart);
                }
            }
        }
    }
}
