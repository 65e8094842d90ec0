//! The members of `std::string` that search and compare.

use llvet_semantics::Stop;

use super::{Reader, Source, Text};
use crate::call::{Call, Outcome};
use crate::cxx::names::Members;

const NOT_FOUND: u64 = u64::MAX;

pub(in crate::cxx) const FUNCTIONS: &[Members] = &[(
    "{string}",
    &[
        ("4findEPKcm 4findEPKcmm 4findERKS4_m 4findEcm", |c| search(c, Direction::Forward, Goal::Whole)),
        ("5rfindEPKcm 5rfindEPKcmm 5rfindERKS4_m 5rfindEcm", |c| search(c, Direction::Backward, Goal::Whole)),
        ("13find_first_ofEPKcm 13find_first_ofEPKcmm 13find_first_ofERKS4_m 13find_first_ofEcm", |c| {
            search(c, Direction::Forward, Goal::AnyOf)
        }),
        ("12find_last_ofEPKcm 12find_last_ofEPKcmm 12find_last_ofERKS4_m 12find_last_ofEcm", |c| {
            search(c, Direction::Backward, Goal::AnyOf)
        }),
        ("17find_first_not_ofEPKcm 17find_first_not_ofEPKcmm 17find_first_not_ofERKS4_m 17find_first_not_ofEcm", |c| {
            search(c, Direction::Forward, Goal::NoneOf)
        }),
        ("16find_last_not_ofEPKcm 16find_last_not_ofEPKcmm 16find_last_not_ofERKS4_m 16find_last_not_ofEcm", |c| {
            search(c, Direction::Backward, Goal::NoneOf)
        }),
        ("7compareEPKc", |c| compare(c, Source::string, 1, Source::c_string)),
        ("7compareERKS4_", |c| compare(c, Source::string, 1, Source::string)),
        ("7compareEmmPKc", |c| compare(c, Source::substring, 3, Source::c_string)),
        ("7compareEmmPKcm", |c| compare(c, Source::substring, 3, Source::counted)),
        ("7compareEmmRKS4_", |c| compare(c, Source::substring, 3, Source::string)),
        ("7compareEmmRKS4_mm", |c| compare(c, Source::substring, 3, Source::substring)),
        ("10_S_compareEmm", |c| {
            let difference = length_difference(c.size(0)?, c.size(1)?);
            c.give(difference)
        }),
    ],
)];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Forward,
    Backward,
}

/// What a search wants of its pattern.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Goal {
    Whole,
    AnyOf,
    NoneOf,
}

/// Inspects only the characters that it passes, so that a loop of searches takes linear time.
fn search(c: &mut Call<'_>, direction: Direction, goal: Goal) -> Outcome {
    let (text, from) = (Text::argument(c, 0)?, c.size(2)?);
    let pattern = match c.name.rsplit('E').next() {
        Some("PKcmm") => Source::Memory(c.pointer(1)?, c.size(3)?),
        Some("PKcm") => Source::c_string(c, 1)?,
        Some("cm") => Source::character(c, 1)?,
        _ => Source::string(c, 1)?,
    };
    let pattern = pattern.inspect(c)?;
    let width = if goal == Goal::Whole { pattern.len() as u64 } else { 1 };
    let Some(last) = text.length.checked_sub(width).filter(|&last| direction == Direction::Backward || from <= last)
    else {
        return c.give(NOT_FOUND);
    };
    let may_start = |byte: u8| match goal {
        Goal::Whole => byte == pattern[0],
        _ => pattern.contains(&byte) == (goal == Goal::AnyOf),
    };
    let matches_at = |c: &mut Call<'_>, at: u64| -> Result<bool, Stop> {
        let window = c.guest.inspect(text.data.offset(at), width)?;
        Ok(if goal == Goal::Whole { window == pattern } else { may_start(window[0]) })
    };
    let mut at = from.min(last);
    while width > 0 && at <= last {
        if direction == Direction::Forward {
            at += c.span(text.data.offset(at), last + 1 - at, may_start)?.0;
        }
        if at <= last && matches_at(c, at)? {
            break;
        }
        at = if direction == Direction::Forward { at + 1 } else { at.wrapping_sub(1) };
    }
    c.give(if at <= last { at } else { NOT_FOUND })
}

fn length_difference(a: u64, b: u64) -> i32 {
    (a.wrapping_sub(b) as i64).clamp(i32::MIN.into(), i32::MAX.into()) as i32
}

/// Compares what `read_own` takes of this string with what `read_other` takes from argument `index` on.
fn compare(c: &mut Call<'_>, read_own: Reader, index: usize, read_other: Reader) -> Outcome {
    let (own, other) = (read_own(c, 0)?, read_other(c, index)?);
    let common = own.length().min(other.length());
    let mut start = |source| match source {
        Source::Memory(start, _) => Source::Memory(start, common).inspect(c),
        _ => source.inspect(c),
    };
    let (a, b) = (start(own)?, start(other)?);
    let difference = a.iter().zip(&b).find(|(a, b)| a != b).map(|(&a, &b)| i32::from(a) - i32::from(b));
    c.give(difference.unwrap_or(length_difference(own.length(), other.length())))
}
