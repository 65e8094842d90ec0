//! What a campaign tests, and which compilers each batch goes through.

use std::collections::BTreeSet;

use llvet_diagnostic::Failure;
use llvet_ir::Release;
use serde::{Deserialize, Serialize};

use super::Source;
use crate::compiler::Compiled;
use crate::{Compiler, PrintedModule, Stage, Trial};

/// The passes that `--single-passes` takes in turn, with the options that make them act on small programs. Those that
/// rewrite the most are listed more than once.
const SINGLE_PASSES: [&str; 53] = [
    "instcombine",
    "slp-vectorizer -slp-threshold=-100",
    "gvn",
    "simplifycfg",
    "loop-vectorize -force-vector-width=4 -force-vector-interleave=1",
    "correlated-propagation",
    "dse",
    "indvars",
    "vector-combine",
    "constraint-elimination",
    "instsimplify",
    "memcpyopt",
    "sroa",
    "instcombine",
    "ipsccp",
    "newgvn",
    "reassociate",
    "jump-threading",
    "aggressive-instcombine",
    "early-cse<memssa>",
    "slp-vectorizer",
    "loop-mssa(licm)",
    "sccp",
    "bdce",
    "loop-unroll -unroll-runtime",
    "loop-reduce",
    "instcombine",
    "loop-idiom",
    "loop-rotate",
    "loop-deletion",
    "simple-loop-unswitch<nontrivial>",
    "slp-vectorizer -slp-threshold=-100",
    "load-store-vectorizer",
    "scalarizer",
    "div-rem-pairs",
    "float2int",
    "gvn-hoist",
    "gvn-sink",
    "nary-reassociate",
    "instcombine",
    "slsr",
    "separate-const-offset-from-gep",
    "loop-vectorize -force-vector-width=2 -force-vector-interleave=2",
    "tailcallelim",
    "function-attrs",
    "globalopt",
    "deadargelim",
    "argpromotion",
    "inline",
    "mldst-motion",
    "irce",
    "sink",
    "adce",
];

/// What a campaign tests.
#[derive(Clone, Debug)]
pub struct Plan {
    /// Where programs come from.
    pub source: Source,
    /// The compilers of both stages.
    pub compilers: Vec<Compiler>,
    /// How many single passes each program also goes through, with each `opt`.
    pub single_passes: usize,
}

/// A plan as its folder records it. Seeds that were tested under other settings are tested again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Settings {
    pub source: String,
    pub opt: Vec<String>,
    pub llc: Vec<String>,
    pub single_passes: usize,
}

/// One compiler, and where its input comes from.
#[derive(Clone, Debug)]
pub(super) struct Job {
    pub compiler: Compiler,
    /// The earlier job whose output it takes, if not the program itself.
    pub after: Option<usize>,
}

impl Plan {
    pub(super) fn settings(&self) -> Settings {
        let [opt, llc] = [Stage::Opt, Stage::Llc].map(|stage| {
            let commands = self.compilers.iter().filter(|compiler| compiler.stage == stage).map(Compiler::to_string);
            let mut commands: Vec<_> = commands.collect();
            commands.sort();
            commands
        });
        Settings { source: self.source.to_string(), opt, llc, single_passes: self.single_passes }
    }

    /// Tells the builds of its compilers from any others.
    pub(super) fn builds(&self) -> BTreeSet<String> {
        self.compilers.iter().map(Compiler::build).collect()
    }

    /// Each release gets programs of its own, so that an old one does not keep a new one from its features.
    pub(super) fn releases(&self) -> Vec<Release> {
        let mut releases: Vec<_> = self.compilers.iter().map(|compiler| compiler.release).collect();
        releases.sort();
        releases.dedup();
        releases
    }

    /// What batch number `batch` goes through. Each `llc` takes in turn the output of each `opt`, and the program.
    pub(super) fn jobs(&self, release: Release, batch: u64) -> Vec<Job> {
        let of = |stage| self.compilers.iter().filter(move |it| (it.stage, it.release) == (stage, release)).cloned();
        let mut jobs: Vec<_> = of(Stage::Opt).map(|compiler| Job { compiler, after: None }).collect();
        let turn = (batch % (jobs.len() as u64 + 1)) as usize;
        let after = (turn < jobs.len()).then_some(turn);
        jobs.extend(of(Stage::Llc).map(|compiler| Job { compiler, after }));
        let count = SINGLE_PASSES.len();
        let first = (batch % count as u64) as usize * self.single_passes.min(count);
        for spec in SINGLE_PASSES.iter().cycle().skip(first).take(self.single_passes.min(count)) {
            let mut words = spec.split(' ');
            let pass = words.next().unwrap_or(spec);
            for opt in of(Stage::Opt) {
                let compiler = words.clone().fold(opt.with_pipeline(pass), |opt, option| opt.with_default(option));
                if jobs.iter().all(|job| job.compiler != compiler) {
                    jobs.push(Job { compiler, after: None });
                }
            }
        }
        jobs
    }

    /// Refuses a command that turns down even the simplest program, as one with a misspelt option does.
    pub(super) fn require_working(&self, trial: &Trial) -> Result<(), Failure> {
        let program =
            PrintedModule::parse("define i32 @main() {\n  ret i32 0\n}\n".to_owned()).map_err(Failure::usage)?;
        self.compilers.iter().try_for_each(|compiler| match compiler.compile(&program.text, trial.limits)?.0 {
            Compiled::Refusal(why) => Err(Failure::usage(format!("`{compiler}` refuses even an empty `main`: {why}"))),
            _ => Ok(()),
        })
    }
}
