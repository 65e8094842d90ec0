//! The library against glibc and libstdc++.
//!
//! A *subject* is a program in `subjects/` that makes case N from the number N, and prints what it observes. It is
//! compiled to IR once. llvet runs that IR, the machine runs a native build of it, and each case must print the same.

mod subject;
mod tally;

use std::ops::Range;

use anyhow::{Result, ensure};

pub use self::subject::Subject;
pub use self::tally::{Mismatch, Tally};

/// How many cases one process runs. It bounds the memory and the files that they leave.
const BATCH: u64 = 250;
/// What a subject prints before each case's number.
const MARKER: &str = "\n#case ";

/// How a case ended.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Ending {
    Finished,
    /// llvet refused it, with this message.
    Unsupported(String),
    /// It ended the process in any other way.
    Broken(String),
}

/// One side's result of one case.
#[derive(Clone, Debug)]
struct Case {
    output: String,
    ending: Ending,
}

/// What one process printed, and how its last case ended.
struct Batch {
    output: Vec<u8>,
    ending: Ending,
}

/// Runs these cases of a subject natively and under llvet.
pub fn compare(subject: &Subject, cases: Range<u64>) -> Result<Tally> {
    let mut tally = Tally::new(subject.name());
    for first in cases.clone().step_by(BATCH as usize) {
        let numbers = first..cases.end.min(first.saturating_add(BATCH));
        let native = run_all(numbers.clone(), |rest| subject.run_natively(rest))?;
        let modelled = run_all(numbers.clone(), |rest| subject.run_in_llvet(rest))?;
        for (number, (native, modelled)) in numbers.zip(native.into_iter().zip(modelled)) {
            tally.add(number, native, modelled);
        }
    }
    Ok(tally)
}

/// Gives a result for each case. After a case that ends its process, a new one goes on with the next.
fn run_all(numbers: Range<u64>, run: impl Fn(Range<u64>) -> Result<Batch>) -> Result<Vec<Case>> {
    let (mut cases, mut next) = (Vec::new(), numbers.start);
    while next < numbers.end {
        let Batch { output, ending } = run(next..numbers.end)?;
        let text = readable(&output);
        let started = text.split(MARKER).skip(1).map(|case| case.split_once('\n').map_or("", |(_, rest)| rest));
        let before = cases.len();
        cases.extend(started.map(|output| Case { output: output.to_owned(), ending: Ending::Finished }));
        ensure!(cases.len() > before, "case {next} did not start: {ending:?}");
        next += (cases.len() - before) as u64;
        if let Some(last) = cases.last_mut() {
            last.ending = ending;
        }
    }
    Ok(cases)
}

/// The text, with an escape for each byte that a terminal would not show.
fn readable(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for &byte in bytes {
        match byte {
            b'\n' | b' '..=b'~' => text.push(byte.into()),
            _ => text.extend(byte.escape_ascii().map(char::from)),
        }
    }
    text
}
