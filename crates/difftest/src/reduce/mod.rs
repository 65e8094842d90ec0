//! Shrinks a program while it keeps showing the same fault.
//!
//! Each pass lists edits of one kind, and they are tried all at once, then by halves. Most edits put in a value that
//! the program was seen to compute, or keep the path that it took, so they change nothing but what the compiler sees,
//! and large groups of them succeed. A candidate reaches the compiler only if it is valid, smaller and runs cleanly.

mod calls;
mod control;
mod decoration;
mod edit;
mod oracle;
mod passes;
mod profile;
mod sweep;

use std::hash::BuildHasher;
use std::ops::ControlFlow;

use llvet_diagnostic::Failure;
use llvet_ir::{Module, Release, Value};
use rustc_hash::{FxBuildHasher, FxHashSet};

use self::edit::Edit;
use self::oracle::Oracle;
use self::passes::{Pass, Trying};
use self::profile::Profile;
use crate::program::{self, instructions};
use crate::{Compiler, Fault, PrintedModule, Trial};

/// In a program this small, few edits succeed together.
const NEARLY_DONE: usize = 40;
/// The most instructions in candidates that are tested as one: about as costly to compile as a tool is to start.
const MOST_SCREENED: usize = 400;

/// What every candidate must keep doing.
#[derive(Clone, Debug)]
pub struct Goal {
    /// The stages, of which the same one must show the same symptom.
    pub compilers: Vec<Compiler>,
    /// A command that must succeed when given the candidate's file.
    pub test: Option<Vec<String>>,
    /// The release to print candidates for.
    pub release: Release,
}

/// What came of reducing.
#[derive(Debug)]
pub enum Reduction {
    /// The program does not meet the goal, or llvet cannot be sure that it does, for this reason.
    NotInteresting(String),
    /// The smallest program found.
    Reduced(Box<Reduced>),
}

/// A program that meets the goal.
#[derive(Debug)]
pub struct Reduced {
    /// The program.
    pub program: PrintedModule,
    /// What the compilers do to it, if the goal names any.
    pub fault: Option<Fault>,
    /// How many times the compilers or the test were run.
    pub tests: usize,
}

/// Called before each candidate with the smallest program so far. `Break` settles for that one.
pub type Watcher<'a> = dyn FnMut(&PrintedModule) -> ControlFlow<()> + 'a;

/// Reduces `module`.
pub fn reduce(trial: &Trial, module: &Module, goal: &Goal, watcher: &mut Watcher<'_>) -> Result<Reduction, Failure> {
    let best = match PrintedModule::print(module, goal.release) {
        Ok(program) => program,
        Err(why) => return Ok(Reduction::NotInteresting(format!("it has no LLVM {} form: {why}", goal.release))),
    };
    let oracle = match Oracle::new(trial, goal, &best)? {
        Ok(oracle) => oracle,
        Err(why) => return Ok(Reduction::NotInteresting(why)),
    };
    let (working, release) = (best.module.clone(), goal.release);
    let (rejected, rejections, is_stopped) = Default::default();
    let mut reducer = Reducer { oracle, release, best, working, rejected, rejections, watcher, is_stopped };
    match reducer.remove_rewrite_flags().and_then(|may_be_bug| if may_be_bug { reducer.run_passes() } else { Ok(()) }) {
        // Only the test of one candidate is lost.
        Err(Failure::Interrupted) if (reducer.watcher)(&reducer.best).is_break() => {}
        result => result?,
    }
    let Reducer { best: program, oracle: Oracle { fault, tests, .. }, .. } = reducer;
    Ok(match fault.as_ref().and_then(Fault::doubt) {
        Some(doubt) => Reduction::NotInteresting(format!("the difference may be no bug: {doubt}")),
        None => Reduction::Reduced(Box::new(Reduced { program, fault, tests })),
    })
}

/// Every accepted candidate lowers this, so reduction ends: definitions and instructions, uses, and length.
fn cost(program: &PrintedModule) -> (usize, usize, usize) {
    let bodies = program.module.functions().filter(|(_, function)| !function.is_declaration()).count();
    let operands = instructions(&program.module).flat_map(|inst| inst.kind.operands());
    let uses = operands.filter(|operand| matches!(operand, Value::Inst(_) | Value::Param(_))).count();
    (program.size() + 3 * bodies, uses, program.text.len())
}

struct Candidate {
    program: PrintedModule,
    /// The same with the ids of the module that was edited.
    edited: Module,
    hash: u64,
}

struct Reducer<'a, 'w> {
    oracle: Oracle<'a>,
    release: Release,
    best: PrintedModule,
    /// `best` with the ids that the edits of the current pass refer to.
    working: Module,
    /// The hashes of the texts that were rejected.
    rejected: FxHashSet<u64>,
    /// How many candidates have been rejected since one was last accepted.
    rejections: usize,
    watcher: &'a mut Watcher<'w>,
    is_stopped: bool,
}

impl Reducer<'_, '_> {
    /// Gives `false` if the difference needs flags that allow it, so that no amount of reducing could make it a bug.
    fn remove_rewrite_flags(&mut self) -> Result<bool, Failure> {
        let edits = passes::rewrite_flags(&self.working);
        let is_doubtful = self.oracle.fault.as_ref().is_some_and(|fault| fault.doubt().is_some());
        Ok(!is_doubtful || edits.is_empty() || self.attempt(&edits)?)
    }

    fn run_passes(&mut self) -> Result<(), Failure> {
        for stage in [passes::STRUCTURE, passes::DETAIL] {
            loop {
                let before = cost(&self.best);
                stage.iter().try_for_each(|pass| self.run_pass(pass))?;
                if cost(&self.best) == before {
                    break;
                }
            }
        }
        // An attribute or a flag may have been all that held some code in place.
        passes::STRUCTURE.iter().try_for_each(|pass| self.run_pass(pass))
    }

    fn run_pass(&mut self, pass: &Pass) -> Result<(), Failure> {
        if self.is_stopped {
            return Ok(());
        }
        self.working = self.best.module.clone();
        let profile = Profile::of(&mut self.working, &self.oracle.trial.options());
        let edits = (pass.list)(&self.working, &profile);
        match pass.trying {
            Trying::ByHalves => self.attempt_by_halves(&edits),
            Trying::OneByOne => self.attempt_each(&edits),
        }
    }

    fn attempt_by_halves(&mut self, edits: &[Edit]) -> Result<(), Failure> {
        let mut edits: Vec<_> = edits.iter().filter(|edit| edit.applies_to(&self.working)).cloned().collect();
        if self.is_stopped || self.attempt(&edits)? || edits.len() <= 1 {
            return Ok(());
        }
        // Later code goes first, since it takes with it the earlier code that only it used.
        if self.best.size() <= NEARLY_DONE {
            edits.reverse();
            return self.attempt_each(&edits);
        }
        let (earlier, later) = edits.split_at(edits.len() / 2);
        self.attempt_by_halves(later)?;
        self.attempt_by_halves(earlier)
    }

    /// Tries each edit alone. While they keep failing, ever more of their candidates are ruled out by one test.
    fn attempt_each(&mut self, edits: &[Edit]) -> Result<(), Failure> {
        let mut next = 0;
        while next < edits.len() {
            let wanted = self.rejections.min(MOST_SCREENED / self.best.size().max(1)).max(1);
            let prepared = (next..edits.len()).filter_map(|index| Some((index, self.prepare(&edits[index..=index])?)));
            let group: Vec<_> = prepared.take(wanted).collect();
            let end = group.get(wanted - 1).map_or(edits.len(), |(index, _)| index + 1);
            next = self.accept_first(group)?.map_or(end, |index| index + 1);
        }
        Ok(())
    }

    /// Takes the first candidate of `group` that meets the goal, and gives its number.
    fn accept_first(&mut self, mut group: Vec<(usize, Candidate)>) -> Result<Option<usize>, Failure> {
        if group.len() <= 1 {
            let Some((index, candidate)) = group.pop() else { return Ok(None) };
            return Ok(self.judge(candidate)?.then_some(index));
        }
        if self.oracle.rules_out(&self.best, group.iter().map(|(_, candidate)| &candidate.program))? {
            self.rejections += group.len();
            self.rejected.extend(group.iter().map(|(_, candidate)| candidate.hash));
            return Ok(None);
        }
        let later = group.split_off(group.len() / 2);
        self.accept_first(group)?.map_or_else(|| self.accept_first(later), |index| Ok(Some(index)))
    }

    fn attempt(&mut self, edits: &[Edit]) -> Result<bool, Failure> {
        self.prepare(edits).map_or(Ok(false), |candidate| self.judge(candidate))
    }

    /// The program with `edits`, if it is worth a test.
    fn prepare(&mut self, edits: &[Edit]) -> Option<Candidate> {
        self.is_stopped = self.is_stopped || (self.watcher)(&self.best).is_break();
        if self.is_stopped || !edits.iter().any(|edit| edit.applies_to(&self.working)) {
            return None;
        }
        let edited = edit::apply(&self.working, edits);
        let program =
            program::require_valid(&edited).and_then(|()| PrintedModule::print(&edited, self.release)).ok()?;
        let hash = FxBuildHasher.hash_one(&program.text);
        let is_new = cost(&program) < cost(&self.best) && !self.rejected.contains(&hash);
        (is_new && self.oracle.runs_cleanly(&program)).then_some(Candidate { program, edited, hash })
    }

    fn judge(&mut self, Candidate { program, edited, hash }: Candidate) -> Result<bool, Failure> {
        let is_accepted = self.oracle.accepts(&program)?;
        if is_accepted {
            (self.best, self.working, self.rejections) = (program, edited, 0);
        } else {
            self.rejections += 1;
            self.rejected.insert(hash);
        }
        Ok(is_accepted)
    }
}
