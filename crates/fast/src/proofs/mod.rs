//! Shows from a function's text that it keeps a promise, so that no run need track it.
//!
//! A proof may rely on what a *callee* promises, because that is proved or tracked at the callee's own call, and the
//! innermost broken promise is the one that is reported. It may not rely on a promise whose rule is turned off, which is
//! why every contract here comes from [`Program`], never from the attributes themselves.

mod alias_scopes;
mod calls;
mod initializes;
mod nested_scopes;
mod promises;
mod reach;
mod roots;
mod usage;
mod watchlist;

use llvet_machine::engine::{CallPromises, Outline, Program, ScopeSurvey};
use llvet_memory::{ArgumentPromises, Point, Routine};
use rustc_hash::FxHashMap;
pub(crate) use watchlist::{BarePointer, Watchlist};

use self::usage::Usages;

/// What has been proved of a module so far.
#[derive(Clone, Debug, Default)]
pub(crate) struct Proofs {
    usages: Usages,
    /// Of the calls, loads and stores that are left with alias scopes. One that has no list must log every access.
    watchlists: FxHashMap<Point, Watchlist>,
}

impl Proofs {
    /// Takes out of a call's promises those that the callee cannot break.
    pub fn excuse_promises(&mut self, program: &Program<'_>, callee: Routine, promises: &mut CallPromises) {
        promises::excuse(&mut self.usages, program, callee, promises);
    }

    /// Some other arguments, by index, such that the one at `index` keeps its promises if they all point into other objects.
    pub fn rival_arguments(
        &mut self,
        program: &Program<'_>,
        callee: Routine,
        index: u32,
        promises: &ArgumentPromises,
    ) -> Option<Vec<u32>> {
        promises::rival_arguments(&mut self.usages, program, callee, index, promises)
    }

    /// Takes out of a function's alias scopes the accesses that can overlap no other.
    pub fn excuse_alias_scopes(
        &mut self,
        program: &Program<'_>,
        routine: Routine,
        outline: &Outline,
        survey: &mut ScopeSurvey,
    ) {
        let watchlists = alias_scopes::prune(program, program.function(routine), outline, survey);
        self.watchlists.extend(watchlists.into_iter().map(|(position, list)| (Point { routine, position }, list)));
    }

    /// The pointers into the only objects that can break the alias scopes of the instruction at `point`.
    pub fn watchlist(&self, point: Point) -> Option<&Watchlist> {
        self.watchlists.get(&point)
    }

    /// Whether a function calls nothing that has a frame, so that it cannot be active when it is called.
    pub fn is_leaf(&mut self, program: &Program<'_>, routine: Routine) -> bool {
        self.usages.of(program, routine).is_leaf
    }
}
