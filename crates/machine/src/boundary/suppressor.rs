//! Which known faults a run is to pass over.

use std::fmt::Debug;
use std::panic::RefUnwindSafe;

use llvet_ir::Module;
use llvet_report::Site;
use llvet_semantics::Rule;

/// Tells the known faults by their rule and their stack, which it is shown one call at a time from the innermost.
pub trait Suppressor: Debug + Send + Sync + RefUnwindSafe {
    /// What one call of the stack says. A run asks only once for each rule and site.
    fn judge(&self, module: &Module, rule: Rule, site: Site) -> Match;
}

/// What one call of a fault's stack says of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Match {
    /// The suppression of this index covers it.
    Suppression(usize),
    /// The caller decides.
    AskCaller,
    /// No suppression covers it.
    None,
}
