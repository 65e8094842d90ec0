//! Proves or refutes that one function refines another: that the target does only what the source may do.
//!
//! [`check`] first runs both on the interpreter (`search`). `lockstep` then tries to match their steps one by one.
//! Failing that, `encode` turns both as a whole into terms (`term`, `float`),
//! `decide` puts the questions to a solver (`solve`), and `witness` replays what that finds.

mod decide;
mod encode;
mod float;
mod globals;
mod identity;
mod library;
mod lockstep;
mod search;
mod solve;
mod term;
mod verdict;
mod witness;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use llvet_ir::{Global, Module};

pub use globals::{module_changes, namesake};
pub use identity::{is_identical, is_unchanged};
pub use verdict::{Counterexample, Reason, Verdict};

/// The stack of the thread that a check runs on. Terms are walked recursively, and their number is limited.
const STACK_SIZE: usize = 1 << 30;
/// Stands for no limit.
const LONGEST_TIMEOUT: Duration = Duration::from_secs(1 << 25);

/// A function with a body, in a verified module.
pub type FunctionRef<'m> = (&'m Module, Global);

/// One of the two functions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Side {
    Source,
    Target,
}

/// What decides the formulas.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Solver {
    /// A bit-blaster and a SAT solver in this process.
    #[default]
    BuiltIn,
    /// The z3 program at this path, for whatever the built-in solver does not settle soon.
    Z3(PathBuf),
}

/// The settings of one check.
#[derive(Clone, Debug)]
pub struct Options {
    /// How often a loop may go round again, or a function recurse, where the inputs decide that.
    pub unroll: u32,
    /// The time for the whole check.
    pub timeout: Duration,
    /// The solver.
    pub solver: Solver,
    /// Whether arguments, the caller's memory and callees' results may be undef. They may always be poison.
    pub undef_inputs: bool,
    /// How many inputs are tried on the interpreter before the solver is asked.
    pub trials: u32,
    /// Whether a function that both modules define may be taken to be right, since it is checked by itself.
    pub trusts_callees: bool,
    /// Whether a copy may be rewritten in a way that spreads undef or poison, as LLVM knowingly does.
    pub allows_spreading_copies: bool,
}

impl Options {
    /// The default bound on loops.
    pub const UNROLL: u32 = 4;
}

impl Default for Options {
    fn default() -> Self {
        Self {
            unroll: Self::UNROLL,
            timeout: Duration::from_secs(30),
            solver: Solver::default(),
            undef_inputs: true,
            trials: 24,
            trusts_callees: false,
            allows_spreading_copies: false,
        }
    }
}

/// Decides whether `target` refines `source`. They may be in one module, or in two whose globals match by name.
pub fn check(source: FunctionRef<'_>, target: FunctionRef<'_>, options: &Options) -> Verdict {
    let subjects = [source, target];
    if subjects.iter().any(|&(module, global)| module.function(global).is_none_or(|function| function.is_declaration()))
    {
        return Verdict::Undecided(Reason::new("one of the two is not a function with a body"));
    }
    if is_identical(source, target) {
        return Verdict::Proved(None);
    }
    let session =
        solve::Session { solver: &options.solver, deadline: Instant::now() + options.timeout.min(LONGEST_TIMEOUT) };
    let work = || match search::search(subjects, options.trials, session.share(0.1).deadline) {
        Some(counterexample) => Verdict::Refuted(Box::new(counterexample)),
        None if lockstep::proves(subjects, options, session.share(0.7)) => decide::proof(subjects[0], session),
        None => decide::decide(subjects, options, session),
    };
    std::thread::scope(|scope| match std::thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, work) {
        Ok(worker) => worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(error) => Verdict::Undecided(Reason::new(format!("there is no memory for the solver's stack: {error}"))),
    })
}

/// The pairs `@srcX` and `@tgtX` of a module, in its order. A source without a target gives its name as the error.
pub fn pairs(module: &Module) -> Result<Vec<(Global, Global)>, String> {
    let defined = |global: &Global| module.function(*global).is_some_and(|function| !function.is_declaration());
    let sources = module.globals.ids().iter().copied().filter(defined).filter_map(|source| {
        let name = module.global_name(source);
        let target = module.find_global(&format!("tgt{}", name.strip_prefix("src")?)).filter(defined);
        Some(target.map(|target| (source, target)).ok_or_else(|| name.into_owned()))
    });
    sources.collect()
}
