//! Carries out what a [`Runner`] describes.

use std::cell::Cell;
use std::io::{self, Read, Write};
use std::time::Instant;

use llvet_builder::internal::reported;
use llvet_debug::{Debugger, Tracer};
use llvet_diagnostic::{Diagnostic, Failure, Narrator, Reporter, Severity};
use llvet_machine::{EngineKind, Finding, Monitor, Outcome};
use llvet_report::{Fault, Limit};
use llvet_run::{Config, Execution, Repeatable};

use super::debugging::Adapter;
use super::host_call;
use super::monitor::Relay;
use super::program::{Entry, Program};
use super::stream::Stream;
use crate::{Category, Event, Run, Runner};

/// A program that is ready to run.
struct Job<'m> {
    runner: Runner,
    program: Program<'m>,
    /// Whether the latest run failed to offer a choice of the replay.
    has_strayed: Cell<bool>,
}

pub(super) fn run(mut runner: Runner, module: &llvet_ir::Module, reporter: &mut Reporter) -> Result<Run, Failure> {
    let (console, trace) = (runner.console.take(), runner.trace.take());
    if console.is_some() && (trace.is_some() || runner.timeout.is_some()) {
        return Err(Failure::usage("a run under the debugger can have no trace and no timeout"));
    }
    let deadline = runner.timeout.and_then(|timeout| Instant::now().checked_add(timeout));
    fill_in_from_replay(&mut runner);
    let mut program = Program::new(&runner, module, reporter)?;
    program.options.allocation_may_fail = runner.replay.as_ref().is_some_and(|replay| replay.0.allocation_may_fail);
    if console.is_some() || trace.is_some() {
        program.options.engine = EngineKind::Reference;
    }
    let stdin = runner.stdin.take().unwrap_or(Box::new(io::empty()));
    let job = Job { runner, program, has_strayed: Cell::new(false) };
    let narrator = Narrator { reporter, module: &job.program.loaded.module };
    Ok(match console {
        Some(console) => job.debug(narrator, stdin, Adapter(console)),
        None => job.watch(narrator, stdin, trace, deadline),
    })
}

fn fill_in_from_replay(runner: &mut Runner) {
    let Some(replay) = runner.replay.as_ref().map(|replay| &replay.0) else { return };
    runner.seed = replay.seed;
    runner.settings.flags = runner.settings.flags.over(&replay.settings);
    if runner.entry.is_none() {
        runner.entry = replay.entry.clone().map(Entry::Text);
    }
    if runner.args.is_empty() {
        runner.args.clone_from(&replay.arguments);
    }
}

impl Job<'_> {
    fn watch(
        &self,
        narrator: Narrator<'_>,
        stdin: Box<dyn Read>,
        trace: Option<Box<dyn Write>>,
        deadline: Option<Instant>,
    ) -> Run {
        let tracer = trace.map(|trace| Tracer::new(narrator.module, trace));
        let mut relay = Relay { narrator, watcher: &self.runner.watcher, tracer, deadline, is_late: false };
        let mut run = self.start(stdin, self.streams(), &mut relay);
        relay.flush();
        if let (Outcome::Interrupted(finding), Some(limit), true) = (&run.outcome, self.runner.timeout, relay.is_late) {
            run.outcome = Outcome::Limit(Finding { fault: Fault::Limit(Limit::Time(limit)), ..finding.clone() });
        }
        self.conclude(&mut relay.narrator, &run)
    }

    fn debug(&self, narrator: Narrator<'_>, stdin: Box<dyn Read>, mut console: Adapter) -> Run {
        let stdin = Repeatable::new(stdin);
        let mut debugger = Debugger::new(narrator, &mut console);
        debugger.can_go_back = !self.runner.may_write_files && self.runner.functions.is_empty();
        debugger.hold(
            |debugger| self.start(Box::new(stdin.clone()), debugger.streams(self.streams()), debugger),
            |narrator, run| self.conclude(narrator, run),
        )
    }

    fn streams(&self) -> [Box<dyn Write>; 2] {
        self.runner.streams.clone().map(|stream| Box::new(stream) as _)
    }

    fn start(
        &self,
        stdin: Box<dyn Read>,
        [stdout, stderr]: [Box<dyn Write>; 2],
        monitor: &mut dyn Monitor,
    ) -> llvet_machine::Run {
        let Self { runner, program: Program { loaded, options, id, .. }, .. } = self;
        let (grants, stdout_is_terminal) = (runner.grants.clone(), runner.stdout_is_terminal);
        let stdin_file = runner.stdin_file.clone();
        let host_programs = Some(llvet_run::host_programs::allow(runner.allowed_programs.clone(), runner.shares_stdin));
        let mut real_system = runner.real_system.clone();
        real_system.iter_mut().filter(|_| runner.shares_stdin).for_each(llvet_run::real_system::share_stdin);
        let config = Config {
            real_system,
            host_programs,
            grants,
            stdin,
            stdin_file,
            stdout,
            stderr,
            stdout_is_terminal,
            ..loaded.config(runner.seed)
        };
        let mut follower = runner.replay.as_ref().map(|replay| replay.0.follower());
        let mut execution = Execution::new(&loaded.module, options).config(config).monitor(monitor);
        for (name, body) in runner.functions.clone() {
            let id = *id;
            execution = execution.function(
                name.clone(),
                Box::new(move |guest, call| host_call::serve((&name, id), &mut *body.borrow_mut(), guest, call)),
            );
        }
        let run = match &mut follower {
            Some(follower) => execution.choices(follower).run(),
            None => execution.run(),
        };
        self.has_strayed.set(follower.is_some_and(|follower| !follower.has_arrived()));
        run
    }

    fn conclude(&self, narrator: &mut Narrator<'_>, ended: &llvet_machine::Run) -> Run {
        let mut run = Run::of(&self.program, narrator, ended, self.runner.streams.each_ref().map(Stream::take));
        if self.has_strayed.get() && !matches!(ended.outcome, Outcome::Interrupted(_)) {
            let warning =
                Diagnostic::new(Severity::Warning, "replay", "this is not the run that the replay file recorded");
            let warning = warning.note("the program, its input or the flags have changed, so it met other choices");
            run.strayed = Some(reported(&warning, &narrator.reporter.sources, Category::Input));
        }
        self.runner.watcher.tell(Event::Ended(&run));
        run
    }
}
