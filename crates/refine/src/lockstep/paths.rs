//! Sets of paths through a function, as reduced ordered binary decision diagrams.
//!
//! An *atom* is one decision, such as which way a branch goes. Equal sets are the same [`Paths`], so control flow is
//! compared without a solver. Like terms, they belong to the thread.

use std::cell::RefCell;
use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Not};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::term::tick;

/// The most results of operations that are kept. Past it they are arbitrary, and [`Paths::are_exact`] says so.
const MOST_RESULTS: usize = 2_000_000;

/// When an atom or a symbol was made. They are made in the order of execution, and the source's first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Moment(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Paths(u32);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Fork {
    pub atom: Moment,
    pub if_true: Paths,
    pub if_false: Paths,
}

#[derive(Default)]
struct Table {
    /// Each with the latest atom in it.
    forks: Vec<(Fork, Moment)>,
    interned: FxHashMap<Fork, Paths>,
    results: FxHashMap<[Paths; 3], Paths>,
}

thread_local! {
    static TABLE: RefCell<Table> = RefCell::default();
}

impl Table {
    fn entry(&self, paths: Paths) -> Option<(Fork, Moment)> {
        Some(self.forks[paths.0.checked_sub(2)? as usize])
    }

    fn intern(&mut self, fork: Fork) -> Paths {
        if fork.if_true == fork.if_false {
            return fork.if_true;
        }
        let below = [fork.if_true, fork.if_false].into_iter().filter_map(|way| self.entry(way));
        let latest = below.fold(fork.atom, |latest, (_, other)| latest.max(other));
        *self.interned.entry(fork).or_insert_with(|| {
            self.forks.push((fork, latest));
            Paths(self.forks.len() as u32 + 1)
        })
    }

    fn choose(&mut self, operands @ [condition, a, b]: [Paths; 3]) -> Paths {
        tick();
        match () {
            () if condition == Paths::ALL || a == b || self.results.len() >= MOST_RESULTS => return a,
            () if condition == Paths::NONE => return b,
            () if (a, b) == (Paths::ALL, Paths::NONE) => return condition,
            () if let Some(&known) = self.results.get(&operands) => return known,
            () => {}
        }
        let forks = operands.map(|paths| self.entry(paths).map(|(fork, _)| fork));
        let atom = forks.iter().flatten().map(|fork| fork.atom).min().expect("the condition has an atom");
        let ways = |way: fn(Fork) -> Paths| {
            [0, 1, 2].map(|at| forks[at].filter(|fork| fork.atom == atom).map_or(operands[at], way))
        };
        let (if_true, if_false) = (self.choose(ways(|fork| fork.if_true)), self.choose(ways(|fork| fork.if_false)));
        let result = self.intern(Fork { atom, if_true, if_false });
        self.results.insert(operands, result);
        result
    }
}

impl Paths {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(1);

    /// Frees them all. None may be used afterwards.
    pub fn forget_all() {
        TABLE.take();
    }

    /// Whether every operation so far gave the right set.
    pub fn are_exact() -> bool {
        TABLE.with_borrow(|table| table.results.len() < MOST_RESULTS)
    }

    /// Those on which `atom` is true.
    pub fn of(atom: Moment) -> Self {
        TABLE.with_borrow_mut(|table| table.intern(Fork { atom, if_true: Self::ALL, if_false: Self::NONE }))
    }

    pub fn any(all: impl IntoIterator<Item = Self>) -> Self {
        all.into_iter().fold(Self::NONE, Self::bitor)
    }

    /// Those of `a` that are among these, and those of `b` that are not.
    pub fn choose(self, a: Self, b: Self) -> Self {
        TABLE.with_borrow_mut(|table| table.choose([self, a, b]))
    }

    pub fn without(self, other: Self) -> Self {
        other.choose(Self::NONE, self)
    }

    pub fn is_within(self, other: Self) -> bool {
        self.choose(other, Self::ALL) == Self::ALL
    }

    /// The first decision, unless these are all paths or none.
    pub fn fork(self) -> Option<Fork> {
        TABLE.with_borrow(|table| table.entry(self)).map(|(fork, _)| fork)
    }

    /// The paths that may still turn out to be among these at `moment`.
    pub fn as_known_at(self, moment: Moment) -> Self {
        fn cut(paths: Paths, moment: Moment, done: &mut FxHashMap<Paths, Paths>) -> Paths {
            match paths.fork() {
                None => paths,
                Some(fork) if fork.atom > moment => Paths::ALL,
                Some(_) if let Some(&known) = done.get(&paths) => known,
                Some(fork) => {
                    let result =
                        Paths::of(fork.atom).choose(cut(fork.if_true, moment, done), cut(fork.if_false, moment, done));
                    done.insert(paths, result);
                    result
                }
            }
        }
        cut(self, moment, &mut FxHashMap::default())
    }

    pub fn latest_atom(self) -> Moment {
        TABLE.with_borrow(|table| table.entry(self)).map_or(Moment::default(), |(_, latest)| latest)
    }

    /// The atoms that they depend on.
    pub fn atoms(self) -> FxHashSet<Moment> {
        let (mut pending, mut seen, mut atoms) = (vec![self], FxHashSet::default(), FxHashSet::default());
        while let Some(paths) = pending.pop() {
            if let Some(fork) = paths.fork().filter(|_| seen.insert(paths)) {
                atoms.insert(fork.atom);
                pending.extend([fork.if_true, fork.if_false]);
            }
        }
        atoms
    }
}

impl BitAnd for Paths {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        self.min(other).choose(self.max(other), Self::NONE)
    }
}

impl BitOr for Paths {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.min(other).choose(Self::ALL, self.max(other))
    }
}

impl Not for Paths {
    type Output = Self;

    fn not(self) -> Self {
        Self::ALL.without(self)
    }
}

impl BitAndAssign for Paths {
    fn bitand_assign(&mut self, other: Self) {
        *self = *self & other;
    }
}

impl BitOrAssign for Paths {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_truth_tables_are_the_same_paths() {
        let atoms = [(1, 0xaa), (2, 0xcc), (3, 0xf0)].map(|(atom, table)| (table, Paths::of(Moment(atom))));
        let mut known: FxHashMap<u8, Paths> = atoms.into_iter().collect();
        while known.len() < 256 {
            let so_far: Vec<_> = known.clone().into_iter().collect();
            for (&(x, a), &(y, b)) in so_far.iter().flat_map(|a| so_far.iter().map(move |b| (a, b))) {
                assert_eq!(a.is_within(b), x & !y == 0);
                for (table, paths) in [(x & y, a & b), (x | y, a | b), (!x, !a), (x & !y, a.without(b))] {
                    assert_eq!(*known.entry(table).or_insert(paths), paths);
                }
            }
        }
        assert_eq!(known.values().collect::<FxHashSet<_>>().len(), 256);
    }
}
