//! Prints the results of a suite of tests, in libtest's form.

use std::io::{self, Write};
use std::time::Instant;

use anstream::{AutoStream, ColorChoice};
use llvet::text::count;

use super::libtest::{Options, Verdict};

const RED: u8 = 31;
const GREEN: u8 = 32;
const YELLOW: u8 = 33;

/// A test that has run.
struct Finished {
    name: String,
    output: Vec<u8>,
}

/// The results so far.
pub(super) struct Results {
    out: AutoStream<io::Stdout>,
    is_terse: bool,
    shows_passed: bool,
    started: Instant,
    passed: Vec<Finished>,
    failed: Vec<Finished>,
    ignored: usize,
}

impl Results {
    pub fn start(options: &Options, tests: usize) -> io::Result<Self> {
        let choice = match options.value("--color") {
            Some("always") => ColorChoice::Always,
            Some("never") => ColorChoice::Never,
            _ => ColorChoice::Auto,
        };
        writeln!(io::stdout(), "\nrunning {}", count(tests, "test"))?;
        Ok(Self {
            out: AutoStream::new(io::stdout(), choice),
            is_terse: options.is_terse(),
            shows_passed: options.has("--show-output"),
            started: Instant::now(),
            passed: Vec::new(),
            failed: Vec::new(),
            ignored: 0,
        })
    }

    /// Names a test that starts, so that one which hangs is known.
    pub fn announce(&mut self, name: &str) -> io::Result<()> {
        if !self.is_terse {
            write!(self.out, "test {name} ... ")?;
        }
        self.out.flush()
    }

    /// `output` is shown at the end.
    pub fn add(&mut self, name: &str, verdict: Verdict, output: Vec<u8>) -> io::Result<()> {
        let finished = Finished { name: name.to_owned(), output };
        let (long, short) = match verdict {
            Verdict::Passed => {
                self.passed.push(finished);
                (paint("ok", GREEN), paint(".", GREEN))
            }
            Verdict::Failed => {
                self.failed.push(finished);
                (paint("FAILED", RED), format!("\n{name} --- {}\n", paint("FAILED", RED)))
            }
            Verdict::Ignored(words) => {
                self.ignored += 1;
                (paint(&words, YELLOW), paint("i", YELLOW))
            }
        };
        if self.is_terse { write!(self.out, "{short}") } else { writeln!(self.out, "{long}") }?;
        self.out.flush()
    }

    /// Prints the output that was held back, and the summary.
    pub fn finish(mut self, filtered_out: usize) -> io::Result<()> {
        if self.shows_passed {
            print_section("successes", &self.passed)?;
        }
        if !self.failed.is_empty() {
            print_section("failures", &self.failed)?;
        }
        let result = if self.failed.is_empty() { paint("ok", GREEN) } else { paint("FAILED", RED) };
        let counts = format!("{} passed; {} failed; {} ignored", self.passed.len(), self.failed.len(), self.ignored);
        let seconds = self.started.elapsed().as_secs_f64();
        writeln!(
            self.out,
            "\ntest result: {result}. {counts}; 0 measured; {filtered_out} filtered out; finished in {seconds:.2}s\n"
        )
    }
}

fn paint(text: &str, color: u8) -> String {
    format!("\x1b[{color}m{text}\x1b[0m")
}

/// The output is the tests' own, so nothing is stripped from it.
fn print_section(title: &str, tests: &[Finished]) -> io::Result<()> {
    let mut out = io::stdout().lock();
    writeln!(out, "\n{title}:\n")?;
    for test in tests.iter().filter(|test| !test.output.is_empty()) {
        writeln!(out, "---- {} stdout ----", test.name)?;
        out.write_all(&test.output)?;
        writeln!(out)?;
    }
    writeln!(out, "\n{title}:")?;
    tests.iter().try_for_each(|test| writeln!(out, "    {}", test.name))
}
