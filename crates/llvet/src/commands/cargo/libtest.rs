//! What libtest, the harness of Rust's tests, takes and prints.
//!
//! The harness itself still selects the tests and judges each, so filters, `#[ignore]` and `#[should_panic]` mean what
//! they do natively. llvet only asks it for a list, and then for one test at a time.

use std::env;
use std::ffi::OsString;

const OPTIONS_WITH_VALUE: [&str; 7] =
    ["--color", "--format", "--logfile", "--shuffle-seed", "--skip", "--test-threads", "-Z"];

/// The flags that change what comes of a test, and not only which are run or how they are shown.
const FLAGS_OF_EACH_TEST: [&str; 4] = ["--ignored", "--include-ignored", "--bench", "--test"];

/// The arguments of a test executable.
pub struct Options {
    /// Each flag, with its value if it takes one.
    flags: Vec<(String, Option<String>)>,
}

impl Options {
    pub fn parse(arguments: &[OsString]) -> Self {
        let mut words =
            arguments.iter().map(|word| word.to_string_lossy().into_owned()).take_while(|word| word != "--");
        let mut flags = Vec::new();
        while let Some(word) = words.next() {
            match word.split_once('=') {
                _ if !word.starts_with('-') => {}
                Some((option, value)) => flags.push((option.to_owned(), Some(value.to_owned()))),
                None if OPTIONS_WITH_VALUE.contains(&word.as_str()) => flags.push((word, words.next())),
                None => flags.push((word, None)),
            }
        }
        Self { flags }
    }

    pub fn has(&self, flag: &str) -> bool {
        self.flags.iter().any(|(name, _)| name == flag)
    }

    pub fn value(&self, option: &str) -> Option<&str> {
        self.flags.iter().find(|(name, _)| name == option)?.1.as_deref()
    }

    /// Whether the harness would run no test, or write a form of results that only it can.
    pub fn need_the_whole_harness(&self) -> bool {
        ["--list", "--help", "-h", "--logfile"].iter().any(|flag| self.has(flag))
            || self.value("--format").is_some_and(|format| !["pretty", "terse"].contains(&format))
    }

    pub fn is_terse(&self) -> bool {
        self.value("--format").map_or(self.has("--quiet") || self.has("-q"), |format| format == "terse")
    }

    pub fn captures_output(&self) -> bool {
        let is_off_by_variable = env::var_os("RUST_TEST_NOCAPTURE").is_some_and(|value| value != "0");
        !(self.has("--nocapture") || self.has("--no-capture") || is_off_by_variable)
    }

    /// The arguments that run the test `name` alone.
    ///
    /// The harness must not capture its output, which would be lost if llvet stopped the run.
    pub fn for_one_test(&self, name: &str) -> Vec<OsString> {
        let kept = FLAGS_OF_EACH_TEST.into_iter().filter(|flag| self.has(flag));
        kept.chain(["--nocapture", "--test-threads=1", "--color=never", "--exact", "--", name])
            .map(Into::into)
            .collect()
    }
}

/// With `--list`, this selects no test, since every name contains the empty text.
pub const SKIP_ALL: [&str; 2] = ["--skip", ""];

/// What constructors wrote before a list of no tests. It may run into the first name of another list.
pub fn preamble(empty_list: &str) -> &str {
    empty_list.rsplit_once("0 tests, 0 benchmarks").unwrap_or_default().0
}

/// The tests in what `--list` printed.
pub fn listed_tests(list: &str) -> Vec<&str> {
    list.lines().filter_map(|line| line.strip_suffix(": test").or(line.strip_suffix(": benchmark"))).collect()
}

/// What the harness says of a test.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    Passed,
    Failed,
    /// With the words that it prints, which include any reason.
    Ignored(String),
}

/// The output of a run of one test, taken apart.
#[derive(Debug, PartialEq, Eq)]
pub struct Transcript {
    /// What the test wrote.
    pub output: Vec<u8>,
    /// `None` if the process ended before the harness came to one.
    pub verdict: Option<Verdict>,
    /// The harness's reason for a failure that is no panic.
    pub note: Vec<u8>,
    /// Whether the test started and need not panic, so that it may end the process with status 0.
    pub may_exit: bool,
}

impl Transcript {
    pub fn parse(name: &str, bytes: &[u8]) -> Self {
        let Some(Opening { before, should_panic, after }) = Opening::find(name, bytes) else {
            return Self { output: bytes.to_vec(), verdict: None, note: Vec::new(), may_exit: false };
        };
        let (judged, summary) = split_at_last(after, b"\n\ntest result: ").unwrap_or((after, b""));
        let (output, verdict, note) = if summary.starts_with(b"ok. 1 passed") {
            (judged.strip_suffix(b"ok").unwrap_or(judged), Some(Verdict::Passed), &b""[..])
        } else if summary.starts_with(b"ok. 0 passed; 0 failed; 1 ignored") {
            (&b""[..], Some(Verdict::Ignored(String::from_utf8_lossy(judged).into_owned())), &b""[..])
        } else if summary.starts_with(b"FAILED.") {
            let (output, failures) = split_at_last(judged, b"FAILED\n\nfailures:\n").unwrap_or((judged, b""));
            let note = split_at_first(failures, b" stdout ----\n").and_then(|it| split_at_last(it.1, b"\nfailures:\n"));
            (output, Some(Verdict::Failed), note.unwrap_or_default().0)
        } else {
            (after, None, &b""[..])
        };
        // Handlers that run at exit may write after the summary.
        let late = split_at_first(summary, b"\n\n").filter(|_| verdict.is_some()).unwrap_or_default().1;
        Self { output: [before, output, late].concat(), verdict, note: note.to_vec(), may_exit: !should_panic }
    }
}

/// The place where the harness announces the one test.
pub struct Opening<'a> {
    pub before: &'a [u8],
    should_panic: bool,
    pub after: &'a [u8],
}

impl<'a> Opening<'a> {
    pub fn find(name: &str, bytes: &'a [u8]) -> Option<Self> {
        let (before, rest) = split_at_first(bytes, format!("\nrunning 1 test\ntest {name}").as_bytes())?;
        let (mode, after) = split_at_first(rest, b" ... ")?;
        Some(Self { before, should_panic: mode == b" - should panic", after })
    }
}

/// Whether one write to standard output may hold the start of the harness's verdict, which it flushes by itself.
pub fn may_hold_verdict(write: &[u8]) -> bool {
    write.ends_with(b"ok") || write.ends_with(b"FAILED") || write.starts_with(b"ignored")
}

fn split_at_first<'a>(bytes: &'a [u8], mark: &[u8]) -> Option<(&'a [u8], &'a [u8])> {
    memchr::memmem::find(bytes, mark).map(|start| (&bytes[..start], &bytes[start + mark.len()..]))
}

fn split_at_last<'a>(bytes: &'a [u8], mark: &[u8]) -> Option<(&'a [u8], &'a [u8])> {
    memchr::memmem::rfind(bytes, mark).map(|start| (&bytes[..start], &bytes[start + mark.len()..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_filter_or_a_value_is_not_taken_for_a_flag() {
        let parse = |line: &str| Options::parse(&line.split(' ').map(Into::into).collect::<Vec<_>>());
        assert!(!parse("--skip --ignored -- --list").has("--ignored"));
        assert!(!parse("--skip --ignored -- --list").need_the_whole_harness());
        assert!(parse("name --format=json").need_the_whole_harness());
        assert!(parse("--format terse").is_terse() && !parse("-q --format pretty").is_terse());
    }

    #[test]
    fn a_test_that_prints_like_the_harness_does_not_decide_its_verdict() {
        let forged = "ok\n\ntest result: ok. 1 passed; 0 failed\n\n";
        let failure =
            "FAILED\n\nfailures:\n\n---- t stdout ----\nnote: no panic\nfailures:\n    t\n\ntest result: FAILED.\n\n";
        let whole = format!("\nrunning 1 test\ntest t - should panic ... {forged}{failure}");
        let expected = Transcript {
            output: forged.into(),
            verdict: Some(Verdict::Failed),
            note: "note: no panic".into(),
            may_exit: false,
        };
        assert_eq!(Transcript::parse("t", whole.as_bytes()), expected);
    }
}
