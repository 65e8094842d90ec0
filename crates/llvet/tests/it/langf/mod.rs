//! The LangF back end: `llvet run` on CFG programs, `llvet langf`, and the native runtime.

mod agreement;
mod course;
mod evaluator;
mod generator;
mod interpreted;
mod native;
mod relocations;
mod tree;

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::command::Scratch;

/// The programs in tests/langf, each with the changes that make it small.
const PROGRAMS: [(&str, &[(&str, &str)]); 9] = [
    ("arith", &[]),
    ("booleans", &[]),
    ("closures", &[("upto(20000)", "upto(5)")]),
    ("ifact", &[]),
    ("refs", &[("ring(1000)", "ring(10)"), ("ring(50)", "ring(2)"), ("(f, 40000)", "(f, 4)")]),
    ("sort", &[("random(5000", "random(9")]),
    ("strings", &[("(hello, 15)", "(hello, 2)")]),
    ("tailcalls", &[("even(10000000)\n", "even(10)\n"), ("even(1001)\n", "even(3)\n"), ("(50000)", "(5)")]),
    (
        "trees",
        &[("build(11", "build(3"), ("(60)", "(4)"), ("4, 16384", "2, 3"), ("8, 1024", "3, 2"), ("12, 64", "1, 1")],
    ),
];

fn stored(name: &str, extension: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/langf/{name}.{extension}"))).unwrap()
}

fn scaled_down(name: &str, changes: &[(&str, &str)]) -> String {
    changes.iter().fold(stored(name, "cfg"), |text, (large, small)| {
        assert!(text.contains(large), "{name} lacks {large}");
        text.replace(large, small)
    })
}

/// How a program ended, however it was run.
#[derive(Debug, PartialEq, Eq)]
struct Ending {
    status: i32,
    stdout: Vec<u8>,
    stderr: String,
}

impl Ending {
    fn new(status: i32, stdout: &str, stderr: &str) -> Self {
        Self { status, stdout: stdout.into(), stderr: stderr.into() }
    }

    fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let status = output.status.code().unwrap_or_else(|| panic!("{command:?}: {}", output.status));
        Self { status, stdout: output.stdout, stderr: String::from_utf8_lossy(&output.stderr).into() }
    }
}

/// A program in a folder of its own, as `p.cfg`.
struct Program(Scratch);

impl Program {
    fn new(text: &str) -> Self {
        Self(Scratch::with(&[("p.cfg", text)]))
    }

    fn interpret(&self, flags: &[&str]) -> Ending {
        Ending::of(&mut self.0.command(&[&["run", "p.cfg"], flags].concat()))
    }

    fn compile(self, llc: &str) -> Self {
        let run = self.0.run(&["langf", "p.cfg", "--llc", llc]);
        assert_eq!((run.ending(), run.stderr.as_str()), ((0, "ok"), ""));
        self
    }

    fn executable(&self) -> Command {
        Command::new(self.0.path("p"))
    }
}

/// Programs that end in other ways than by returning, or take arguments: the text, the arguments, and the ending.
fn runtime_cases() -> Vec<(String, &'static [&'static str], Ending)> {
    let main = |body: &str| format!("fun main () {{ let _ = print(\"before\") {body} ret 0 }}");
    let echo = "fun main () { let list = arguments() goto next (list) }
        and next (list) { let more = Boxed(list) if more then goto item (list) else goto done () }
        and item (list) {
          let word = #0(list) let line = concat(word, \"|\") let _ = print(line) let rest = #1(list) goto next (rest) }
        and done () { ret 0 }";
    let failure = |why: &str| Ending::new(1, "before", &format!("failure: {why}\n"));
    vec![
        (main("let _ = exit(-1)"), &[], Ending::new(255, "before", "")),
        (main("let _ = fail(\"no\\x21\")"), &[], failure("no!")),
        (main("let zero = 0 let _ = IntMod(1, zero)"), &[], failure("division by zero")),
        (main("let _ = StrSub(\"ab\", -1)"), &[], failure("index out of range")),
        (echo.to_owned(), &["one", "", "a longer third"], Ending::new(0, "one||a longer third|", "")),
    ]
}
