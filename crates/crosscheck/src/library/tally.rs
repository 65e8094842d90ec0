//! Judges cases, and counts them.

use std::collections::BTreeMap;
use std::fmt;

use super::{Case, Ending};

/// How many mismatches are printed in full.
const MOST_SHOWN: usize = 20;

/// A case in which llvet gave another answer than the native run, or reported a fault.
#[derive(Clone, Debug)]
pub struct Mismatch {
    /// The case.
    pub number: u64,
    /// The lines that both printed, and the first in which they part.
    pub account: String,
}

/// What came of a subject's cases.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    subject: String,
    /// How many ran to their end in both ways, and printed the same.
    pub agreed: u64,
    /// Those that llvet refused, by message. They agreed as far as they went.
    pub unsupported: BTreeMap<String, Vec<u64>>,
    /// Those that crash or hang natively, and so have no right answer.
    pub broken_natively: Vec<u64>,
    /// The rest.
    pub mismatches: Vec<Mismatch>,
}

impl Tally {
    /// Whether nine cases in ten ran to their end. A subject that llvet mostly refuses would test nothing.
    pub fn is_telling(&self) -> bool {
        let cut_short = self.unsupported.values().map(Vec::len).sum::<usize>() + self.broken_natively.len();
        self.agreed + self.mismatches.len() as u64 >= 9 * cut_short as u64
    }

    pub(super) fn new(subject: &str) -> Self {
        Self { subject: subject.to_owned(), ..Self::default() }
    }

    pub(super) fn add(&mut self, number: u64, native: Case, modelled: Case) {
        match modelled.ending {
            _ if native.ending != Ending::Finished => self.broken_natively.push(number),
            Ending::Finished if first_other_line(&native.output, &modelled.output).is_none() => self.agreed += 1,
            Ending::Unsupported(message) if is_start_of(&modelled.output, &native.output) => {
                self.unsupported.entry(message).or_default().push(number);
            }
            _ => self.mismatches.push(Mismatch { number, account: account(&native, &modelled) }),
        }
    }
}

/// The index of the first line in which two outputs differ.
fn first_other_line(native: &str, modelled: &str) -> Option<usize> {
    let (native, modelled) = (Vec::from_iter(native.split('\n')), Vec::from_iter(modelled.split('\n')));
    (0..native.len().max(modelled.len())).find(|&index| match (native.get(index), modelled.get(index)) {
        (Some(native), Some(modelled)) => !lines_agree(native, modelled),
        _ => true,
    })
}

/// Whether the complete lines of an output that was cut short are right.
fn is_start_of(modelled: &str, native: &str) -> bool {
    first_other_line(native, modelled).is_none_or(|line| line >= modelled.matches('\n').count())
}

fn lines_agree(native: &str, modelled: &str) -> bool {
    let words_agree = |(native, modelled)| match (approximate(native), approximate(modelled)) {
        (Some((tolerance, native)), Some((_, modelled))) => native.abs_diff(modelled) <= tolerance,
        _ => native == modelled,
    };
    native.split(' ').count() == modelled.split(' ').count()
        && native.split(' ').zip(modelled.split(' ')).all(words_agree)
}

/// Reads a word such as `~2:3ff0000000000001`: a tolerance, and a hexadecimal number that may be off by so much.
fn approximate(word: &str) -> Option<(u128, u128)> {
    let (tolerance, bits) = word.strip_prefix('~')?.split_once(':')?;
    Some((tolerance.parse().ok()?, u128::from_str_radix(bits, 16).ok()?))
}

fn account(native: &Case, modelled: &Case) -> String {
    let parting = first_other_line(&native.output, &modelled.output).unwrap_or(usize::MAX);
    let mut text = String::from_iter(native.output.lines().take(parting).map(|line| format!("          {line}\n")));
    for (side, case) in [("native:", native), ("llvet:", modelled)] {
        text += &format!("  {side:8}{}\n", case.output.split('\n').nth(parting).unwrap_or_default());
    }
    if let Ending::Unsupported(how) | Ending::Broken(how) = &modelled.ending {
        text += &format!("  llvet ends with {how}\n");
    }
    text
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { subject, agreed, unsupported, broken_natively, mismatches } = self;
        for Mismatch { number, account } in mismatches.iter().take(MOST_SHOWN) {
            let next = number + 1;
            writeln!(
                out,
                "case {number} differs; repeat it with --library {subject} --seeds {number}..{next}\n{account}"
            )?;
        }
        let refused: usize = unsupported.values().map(Vec::len).sum();
        write!(out, "{subject}: {agreed} agree, {} differ, {refused} are unsupported", mismatches.len())?;
        if let [first, ..] = broken_natively[..] {
            write!(out, ", {} crash or hang natively (such as case {first})", broken_natively.len())?;
        }
        for (message, numbers) in unsupported {
            write!(out, "\n{:6}  {message} (such as case {})", numbers.len(), numbers[0])?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::{Case, Ending, Tally};

    fn judge(native: &str, modelled: &str, ending: Ending) -> (u64, usize, usize) {
        let mut tally = Tally::new("subject");
        let native = Case { output: native.to_owned(), ending: Ending::Finished };
        tally.add(0, native, Case { output: modelled.to_owned(), ending });
        (tally.agreed, tally.unsupported.len(), tally.mismatches.len())
    }

    #[test]
    fn only_a_marked_number_may_be_off() {
        assert_eq!(judge("x ~2:10\n", "x ~2:e\n", Ending::Finished), (1, 0, 0));
        assert_eq!(judge("x ~2:10\n", "x ~2:d\n", Ending::Finished), (0, 0, 1));
        assert_eq!(judge("x 10\n", "x 11\n", Ending::Finished), (0, 0, 1));
        assert_eq!(judge("x\n", "x\ny\n", Ending::Finished), (0, 0, 1));
    }

    #[test]
    fn a_refusal_does_not_excuse_an_earlier_answer() {
        let refusal = || Ending::Unsupported("no".to_owned());
        assert_eq!(judge("a\nb 1\n", "a\nb", refusal()), (0, 1, 0));
        assert_eq!(judge("a\nb 1\n", "c\nb", refusal()), (0, 0, 1));
        assert_eq!(judge("a\n", "a\n", Ending::Broken("ub".to_owned())), (0, 0, 1));
    }
}
