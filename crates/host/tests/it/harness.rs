//! Runs a module with the library, and compiles the programs of `tests/programs`.

use std::path::{Path, PathBuf};
use std::process::Command;

use llvet_ir::{FileId, Module};
use llvet_machine::{EngineKind, Finding, Monitor, Options, Outcome, Run};
use llvet_run::{Config, Execution, Grant, Transcript};
use llvet_semantics::Rule;

/// What every program reads from its standard input.
pub const INPUT: &str = "first line\nrest";

/// A module and how to run it.
pub struct Program {
    module: Module,
    pub options: Options,
    pub grants: Vec<Grant>,
    /// The arguments after the program's name.
    pub args: Vec<String>,
}

/// What a run came to.
#[derive(Debug, PartialEq)]
pub struct Ending {
    pub run: Run,
    pub stdout: String,
    pub hints: Vec<String>,
}

impl Program {
    pub fn new(text: &str) -> Self {
        let module = llvet_ir::parse(text, FileId(0)).unwrap_or_else(|error| panic!("{error:?}"));
        let faults: Vec<_> =
            llvet_ir::verify::verify(&module).into_iter().filter(|finding| finding.is_error()).collect();
        assert!(faults.is_empty(), "{faults:?}");
        let options = Options { max_steps: Some(200_000_000), ..Options::default() };
        Self { module, options, grants: Vec::new(), args: Vec::new() }
    }

    /// Runs on both engines, which must agree.
    pub fn run(&self, seed: u64) -> Ending {
        let ending = self.run_on(EngineKind::Fast, seed);
        assert_eq!(ending, self.run_on(EngineKind::Reference, seed), "the engines differ");
        ending
    }

    pub fn run_on(&self, engine: EngineKind, seed: u64) -> Ending {
        let mut hints = Hints(Vec::new());
        let config = Config {
            args: ["program".into()].into_iter().chain(self.args.iter().cloned().map(String::into_bytes)).collect(),
            grants: self.grants.clone(),
            seed,
            stdin: Box::new(INPUT.as_bytes()),
            ..Config::default()
        };
        let options = Options { engine, ..self.options.clone() };
        let execution = Execution::new(&self.module, &options).config(config).monitor(&mut hints);
        let Transcript { run, stdout, .. } = execution.capture(usize::MAX);
        Ending { run, stdout: String::from_utf8_lossy(&stdout.bytes).into(), hints: hints.0 }
    }
}

impl Ending {
    /// The status of a run that exited with nothing to report.
    #[track_caller]
    pub fn status(&self) -> i32 {
        match self.run.outcome {
            Outcome::Exit(status) if self.run.warnings.is_empty() => status,
            _ => panic!("not a clean run: {:#?}", self.run),
        }
    }

    /// The report of a run that broke `rule`.
    #[track_caller]
    pub fn broke(&self, rule: Rule) -> &Finding {
        match &self.run.outcome {
            Outcome::Undefined(finding) if finding.rule() == Some(rule) => finding,
            other => panic!("expected {rule:?}, got {other:#?}"),
        }
    }
}

/// Runs the two programs that `program` makes of a `body` that holds `<clean|faulty>`. Gives the report's message.
#[track_caller]
pub fn run_twins(program: fn(&str) -> Program, rule: Rule, body: &str) -> String {
    let [before, clean, faulty, after] = body.split(['<', '|', '>']).collect::<Vec<_>>()[..] else { panic!("{body}") };
    assert_eq!(program(&[before, clean, after].concat()).run(0).status(), 0);
    program(&[before, faulty, after].concat()).run(0).broke(rule).message()
}

struct Hints(Vec<String>);

impl Monitor for Hints {
    fn hint(&mut self, text: &str) {
        self.0.push(text.to_owned());
    }
}

/// The path of a file in `tests/programs`.
pub fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs").join(name)
}

/// Runs a compiler, which must succeed, and gives what it prints.
pub fn compile(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
