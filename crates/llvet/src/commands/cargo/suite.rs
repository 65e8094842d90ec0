//! Runs an executable of Rust's tests. It is loaded once, and each test is a run of its own.

use std::cell::RefCell;
use std::ffi::OsString;
use std::io::{self, Write};
use std::ops::ControlFlow;
use std::rc::Rc;

use llvet::{Diagnostic, Event, Module, Outcome, Run};

use super::libtest::{Options, SKIP_ALL, Transcript, Verdict, listed_tests, preamble};
use super::output::Capture;
use super::results::Results;
use crate::commands::launch::Launch;
use crate::commands::run::{self, Args};
use crate::terminal::interrupt::{self, Patience};
use crate::terminal::{Ending, Failure, Reporter};

/// Part of the mangled name of what the `main` of `rustc --test` calls.
const HARNESS: &str = "4test16test_main_static";

const PASSED: Ending = Ending::new("exit", 0);
const FAILED: Ending = Ending::new("exit", 101);

struct Suite<'a> {
    args: &'a Args,
    module: &'a Module,
    options: Options,
    reporter: &'a Reporter,
    /// What the executable prints before `main`.
    preamble: String,
    steps: u64,
}

/// A run of the executable, and what it found on its way.
struct Attempt {
    run: Run,
    diagnostics: Vec<Diagnostic>,
}

/// Runs the tests that the arguments of `launch` select. `None` if the executable is rather to run once, as it is.
pub fn run(args: &Args, launch: &Launch, module: &Module, reporter: &Reporter) -> Result<Option<Ending>, Failure> {
    end_with_cargo();
    let options = Options::parse(&launch.arguments);
    if !has_harness(module) || options.need_the_whole_harness() {
        return Ok(None);
    }
    interrupt::catch(Patience::Brief);
    let mut suite = Suite { args, module, options, reporter, preamble: String::new(), steps: 0 };
    suite.preamble = preamble(&suite.print_list(&SKIP_ALL.map(Into::into))?.unwrap_or_default()).to_owned();
    // Where the harness refuses its arguments, or something goes wrong before it starts, a plain run says so.
    let Some(selected) = suite.list(&launch.arguments)?.filter(|tests| !tests.is_empty()) else { return Ok(None) };
    suite.run_each(&selected).map(Some)
}

/// Cargo passes no SIGTERM on, and would leave the tests running with nobody to read their verdicts.
fn end_with_cargo() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::TERM));
}

fn has_harness(module: &Module) -> bool {
    let walk = module.walk();
    walk.functions().into_iter().any(|it| walk.name(it).ok().flatten().is_some_and(|name| name.contains(HARNESS)))
}

fn cannot_print(error: io::Error) -> Failure {
    Failure::system("cannot write the results", &error)
}

impl Suite<'_> {
    fn list(&self, arguments: &[OsString]) -> Result<Option<Vec<String>>, Failure> {
        let Some(text) = self.print_list(arguments)? else { return Ok(None) };
        let tests = listed_tests(text.strip_prefix(&self.preamble).unwrap_or(&text));
        Ok(Some(tests.into_iter().map(String::from).collect()))
    }

    /// `None` if that fails.
    fn print_list(&self, arguments: &[OsString]) -> Result<Option<String>, Failure> {
        let arguments = [&["--list".into()], arguments].concat();
        let Attempt { run, .. } = self.attempt(&arguments, None)?;
        if interrupt::poll().is_break() {
            return Err(Failure::Interrupted);
        }
        Ok((run.outcome == Outcome::Exit(0)).then(|| String::from_utf8_lossy(&run.stdout).into_owned()))
    }

    fn run_each(&mut self, tests: &[String]) -> Result<Ending, Failure> {
        let total = self.list(&[])?.map_or(0, |all| all.len());
        let mut results = Results::start(&self.options, tests.len()).map_err(cannot_print)?;
        let mut ending = PASSED;
        for name in tests {
            results.announce(name).map_err(cannot_print)?;
            let of_test = self.run_one(name, &mut results)?;
            if of_test == Ending::INTERRUPTED {
                return Ok(of_test);
            }
            ending = std::cmp::max_by_key(of_test, ending, |&it| gravity(it));
        }
        results.finish(total.saturating_sub(tests.len())).map_err(cannot_print)?;
        Ok(ending)
    }

    fn run_one(&mut self, name: &str, results: &mut Results) -> Result<Ending, Failure> {
        let is_captured = self.options.captures_output();
        let capture = if is_captured { Capture::default() } else { Capture::echoing(name) };
        let Attempt { run, diagnostics } = self.attempt(&self.options.for_one_test(name), Some(&capture))?;
        if matches!(run.outcome, Outcome::Interrupted(_)) {
            self.reporter.say("");
            run::conclude(&run, self.reporter);
            return Ok(Ending::INTERRUPTED);
        }
        let Transcript { mut output, verdict, note, may_exit } = capture.transcript(name);
        if !is_captured {
            io::stdout().write_all(&std::mem::take(&mut output)).map_err(cannot_print)?;
        }
        output.extend(note);

        let mut ending = Ending::new(run.verdict(), run.status());
        let has_left_early = verdict.is_none() && ending.name == FAILED.name;
        if has_left_early && (ending != PASSED || !may_exit) {
            output.extend(format!("note: the test exited with status {}\n", ending.status).bytes());
            ending = FAILED;
        }
        if let Some(fault) = run.passed_over.first().or(run.outcome.fault()) {
            output.extend(format!("llvet: {}: {}\n", fault.rule(), fault.message()).bytes());
        }
        // A fault may come after the harness has passed the test, as when a destructor runs at exit.
        let verdict = if ending == PASSED { verdict.unwrap_or(Verdict::Passed) } else { Verdict::Failed };
        results.add(name, verdict, output).map_err(cannot_print)?;
        if has_left_early && ending == PASSED {
            // Natively this is a success too, though one that skips the other tests.
            self.reporter
                .say(&format!("warning: the test `{name}` exited with status 0 before the harness had judged it"));
        }

        diagnostics.iter().for_each(|diagnostic| self.reporter.emit(diagnostic));
        run::conclude(&run, self.reporter);
        run.coverage.iter().for_each(|coverage| self.reporter.report().coverage.absorb(coverage));
        self.steps += run.steps;
        self.reporter.set("steps", self.steps);
        Ok(ending)
    }

    /// Without a `capture`, the output is in the run.
    fn attempt(&self, arguments: &[OsString], capture: Option<&Capture>) -> Result<Attempt, Failure> {
        let mut runner = run::runner(self.args, arguments)?;
        if let Some(capture) = capture {
            runner = runner.stdout(capture.clone());
            runner = if self.options.captures_output() {
                runner.stderr(capture.clone())
            } else {
                runner.stderr(io::stderr())
            };
        }
        // Diagnostics wait for the end of the line that names the test.
        let diagnostics = Rc::new(RefCell::new(Vec::new()));
        let held = diagnostics.clone();
        let runner = runner.watch(move |event| match event {
            Event::Progress(_) => interrupt::poll(),
            Event::Diagnostic(diagnostic) => {
                held.borrow_mut().push(diagnostic.clone());
                ControlFlow::Continue(())
            }
            _ => ControlFlow::Continue(()),
        });
        let run = run::limit_time(runner, self.args).run(self.module).map_err(|error| self.reporter.refuse(error))?;
        interrupt::stop_timer();
        Ok(Attempt { run, diagnostics: diagnostics.take() })
    }
}

/// The gravest ending of a test is that of the suite.
fn gravity(ending: Ending) -> u8 {
    match ending {
        PASSED => 0,
        FAILED => 1,
        Ending { name: "abort", .. } => 2,
        Ending { name: "ub", .. } => 4,
        _ => 3,
    }
}
