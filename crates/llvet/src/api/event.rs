//! What a tool tells its user while it works.

use crate::Diagnostic;

/// Something that has just happened. Each tool has a method `watch`, which takes a function to be told of these.
///
/// No tool needs one: it then prints nothing, and its result has the verdict. With one, an error in the input is told
/// before the tool fails with it. The function's answer counts only for the events that say so.
///
/// ```
/// use std::ops::ControlFlow;
/// use llvet::{Event, Module, Outcome, Progress, Runner};
///
/// let spin = Module::parse("define void @main() { br label %again \n again: br label %again }")?;
/// let runner = Runner::new().watch(|event| match event {
///     Event::Progress(Progress::Steps(100_000..)) => ControlFlow::Break(()),
///     _ => ControlFlow::Continue(()),
/// });
/// assert!(matches!(runner.run(&spin)?.outcome, Outcome::Interrupted(_)));
/// # Ok::<(), llvet::Diagnostic>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// An error, a warning or a note.
    Diagnostic(&'a Diagnostic),
    /// Other text for the user, such as what a compiler said or the debugger's answer. It has no final newline.
    Message(&'a str),
    /// How far the work has come. `Break` stops it, and its result has what was found so far.
    Progress(Progress),
    /// The program has ended. Its last fault is in the run, and is not told apart. The debugger may still go back.
    #[cfg(feature = "run")]
    Ended(&'a crate::Run),
    /// A [`Refiner`](crate::refine::Refiner) has judged one function. `Break` makes it fail as interrupted.
    #[cfg(feature = "tools")]
    Judged(&'a crate::refine::Judgement),
    /// A [`Campaign`](crate::difftest::Campaign) has a finding that is the first of its group.
    #[cfg(feature = "tools")]
    #[non_exhaustive]
    Found {
        /// A line about it.
        title: &'a str,
        /// Where it is kept.
        folder: &'a std::path::Path,
    },
    /// A campaign came to no verdict on a program, for a new kind of reason.
    #[cfg(feature = "tools")]
    #[non_exhaustive]
    Undecided {
        /// The program's seed.
        seed: u64,
        /// The reason.
        why: &'a str,
    },
}

/// How far a tool has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Progress {
    /// The instructions that a run has executed.
    Steps(u64),
    /// What a search of behaviours has done.
    #[non_exhaustive]
    Explored {
        /// The runs that it has made.
        runs: u64,
        /// The behaviours that it has found.
        behaviours: usize,
    },
    /// The instructions of the smallest program that a reducer has found.
    Reduced(usize),
    /// The totals of a campaign.
    #[cfg(feature = "tools")]
    Fuzzed(crate::difftest::Summary),
}
