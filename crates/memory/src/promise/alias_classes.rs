//! When alias scopes set two accesses apart (LangRef, "'noalias' and 'alias.scope' Metadata").
//!
//! A scope holds from one run of its `llvm.experimental.noalias.scope.decl` to the next, within one call. A scope that
//! has no declaration holds within one run of one block. Two reads never conflict.

use std::cell::OnceCell;

use llvet_report::Mode;
use smallvec::SmallVec;

use crate::model::AliasClass;

/// Stands for every scope that has no declaration. Each run of a block declares it.
pub const BLOCK_SCOPE: u32 = 0;

/// The scopes that a class names. They are numbered from one, within their function.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ClassScopes {
    /// Those of `!alias.scope`, by domain.
    pub own: Vec<SmallVec<[u32; 2]>>,
    /// Those of `!noalias`, sorted.
    pub noalias: Vec<u32>,
}

impl ClassScopes {
    /// Every scope that it names.
    pub fn all(&self) -> impl Iterator<Item = u32> {
        self.own.iter().flatten().chain(&self.noalias).copied()
    }
}

/// A bit for each scope of a list, modulo 64. Most pairs of classes are told apart by these alone.
fn summary<'a>(scopes: impl IntoIterator<Item = &'a u32>) -> u64 {
    scopes.into_iter().fold(0, |bits, scope| bits | 1 << (scope % 64))
}

/// A class whose accesses scopes can set apart from those of another.
#[derive(Debug)]
pub struct RivalClass {
    /// Which it is.
    pub class: AliasClass,
    /// At least one of these declarations must have held since an access, for it to be set apart from a later one.
    pub declarers: SmallVec<[u32; 2]>,
}

/// The classes of one function.
#[derive(Debug, Default)]
pub struct AliasClasses {
    classes: Vec<ClassScopes>,
    /// For each class, the summaries of its own scopes and of the others.
    summaries: Vec<[u64; 2]>,
    /// For each scope, itself if it has a declaration, or else [`BLOCK_SCOPE`].
    declarers: Vec<u32>,
    /// Those of each class, once they have been asked for.
    rivals: Vec<OnceCell<Box<[RivalClass]>>>,
}

impl AliasClasses {
    /// The function has `scope_count` scopes, of which those in `declared` have a declaration.
    pub fn new(classes: Vec<ClassScopes>, scope_count: usize, declared: impl IntoIterator<Item = u32>) -> Self {
        let summaries = classes.iter().map(|class| [summary(class.own.iter().flatten()), summary(&class.noalias)]);
        let mut declarers = vec![BLOCK_SCOPE; scope_count + 1];
        declared.into_iter().for_each(|scope| declarers[scope as usize] = scope);
        let rivals = classes.iter().map(|_| OnceCell::new()).collect();
        Self { summaries: summaries.collect(), classes, declarers, rivals }
    }

    /// How many classes there are.
    pub fn count(&self) -> usize {
        self.classes.len()
    }

    /// The classes that scopes can set apart from one. The first call for a class looks at all the others.
    #[inline]
    pub fn rivals(&self, class: AliasClass) -> &[RivalClass] {
        let as_rival = |other: AliasClass| {
            let mut declarers = SmallVec::new();
            for (own, foreign) in [(class, other), (other, class)] {
                let is_excluded = |scope: &u32| self.scopes(foreign).noalias.binary_search(scope).is_ok();
                let domains = self.scopes(own).own.iter().filter(|domain| domain.iter().all(is_excluded));
                declarers.extend(domains.flatten().map(|&scope| self.declarers[scope as usize]));
            }
            (!declarers.is_empty()).then_some(RivalClass { class: other, declarers })
        };
        self.rivals[class.0 as usize]
            .get_or_init(|| (0..self.count() as u32).map(AliasClass).filter_map(as_rival).collect())
    }

    /// The scopes that a class names.
    pub fn scopes(&self, class: AliasClass) -> &ClassScopes {
        &self.classes[class.0 as usize]
    }

    /// Whether two accesses may not share a byte while all scopes hold.
    #[inline(always)]
    pub fn may_conflict(&self, a: LoggedAccess, b: LoggedAccess) -> bool {
        (a.mode == Mode::Write || b.mode == Mode::Write)
            && (self.separates(a.class, b.class, |_| true) || self.separates(b.class, a.class, |_| true))
    }

    /// Whether in some domain each of `own`'s scopes `holds` and is among `foreign`'s `!noalias`.
    #[inline(always)]
    fn separates(&self, own: AliasClass, foreign: AliasClass, holds: impl Fn(u32) -> bool) -> bool {
        if self.summaries[own.0 as usize][0] & self.summaries[foreign.0 as usize][1] == 0 {
            return false;
        }
        let excluded = &self.scopes(foreign).noalias;
        let excludes = |scope: &u32| holds(self.declarers[*scope as usize]) && excluded.binary_search(scope).is_ok();
        self.scopes(own).own.iter().any(|domain| domain.iter().all(excludes))
    }

    /// The declarations that a class depends on.
    pub fn declarers(&self, class: AliasClass) -> impl Iterator<Item = u32> {
        self.scopes(class).all().map(|scope| self.declarers[scope as usize])
    }

    /// What is wrong with two accesses to the same byte, the later of which is happening now.
    #[inline]
    pub fn overlap(&self, declarations: &Declarations, earlier: LoggedAccess, later: LoggedAccess) -> Option<Overlap> {
        // The accesses of one copy, or of one call, say nothing about each other.
        if earlier.position == later.position || (earlier.mode, later.mode) == (Mode::Read, Mode::Read) {
            return None;
        }
        let holds = |scope| declarations.has_held_since(scope, earlier.time);
        let later_is_foreign = self.separates(earlier.class, later.class, holds);
        let earlier_is_foreign = self.separates(later.class, earlier.class, holds);
        let foreign_one_reads =
            (later_is_foreign && later.mode == Mode::Read) || (earlier_is_foreign && earlier.mode == Mode::Read);
        let overlap = Overlap { foreign_one_reads, position: earlier.position, mode: earlier.mode };
        (later_is_foreign || earlier_is_foreign).then_some(overlap)
    }

    /// Whether an access of `class` at `time` could still be set apart from a later one.
    pub fn still_matters(&self, declarations: &Declarations, class: AliasClass, time: u64) -> bool {
        self.declarers(class).any(|scope| declarations.has_held_since(scope, time))
    }
}

/// An access under alias scopes, apart from where it goes.
#[derive(Clone, Copy, Debug)]
pub struct LoggedAccess {
    /// Its instruction.
    pub position: u32,
    /// Its scopes.
    pub class: AliasClass,
    /// Whether it writes.
    pub mode: Mode,
    /// When, on the clock of [`Declarations`].
    pub time: u64,
}

/// An earlier access that scopes set apart from one that overlaps it. Of several, the least is the one to report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Overlap {
    /// Whether the one under `!noalias` is a read, which may have been speculated.
    pub foreign_one_reads: bool,
    /// The earlier one's instruction.
    pub position: u32,
    /// Whether the earlier one wrote.
    pub mode: Mode,
}

/// When each scope of a call was last declared. Each declaration advances the clock.
#[derive(Clone, Debug, Default)]
pub struct Declarations {
    times: Vec<u64>,
    /// Earlier times are of calls that have ended.
    first: u64,
    now: u64,
}

impl Declarations {
    /// Starts afresh for a new call, which is in a run of one of its blocks.
    #[inline]
    pub fn restart(&mut self, classes: &AliasClasses) {
        self.first = self.now + 1;
        if self.times.len() < classes.declarers.len() {
            self.times.resize(classes.declarers.len(), 0);
        }
        self.declare(BLOCK_SCOPE);
    }

    /// The time.
    #[inline(always)]
    pub fn now(&self) -> u64 {
        self.now
    }

    /// Advances the clock, and gives the time.
    #[inline(always)]
    pub fn tick(&mut self) -> u64 {
        self.now += 1;
        self.now
    }

    /// The time at which the oldest of the current runs of some scopes began; `u64::MAX` if none has run in this call.
    #[inline(always)]
    pub fn oldest_run(&self, scopes: impl Iterator<Item = u32>) -> u64 {
        scopes.map(|scope| self.times[scope as usize]).filter(|&time| time >= self.first).min().unwrap_or(u64::MAX)
    }

    /// Starts a scope, and ends its previous run.
    #[inline(always)]
    pub fn declare(&mut self, scope: u32) {
        self.times[scope as usize] = self.tick();
    }

    #[inline(always)]
    fn has_held_since(&self, scope: u32, time: u64) -> bool {
        (self.first..=time).contains(&self.times[scope as usize])
    }
}
