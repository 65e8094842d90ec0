//! The members of `std::string` that search and compare.

use llvet_semantics::Stop;

use super::{Reader, Source, Text};
use crate::call::{Call, LibraryResult, on_linux64, sig};
use crate::cxx::names::Members;

const NOT_FOUND: u64 = u64::MAX;

pub(in crate::cxx) const FUNCTIONS: &[Members] = &[(
    "{string}",
    &[
        on_linux64("4findEPKcm", sig!(fn(Ptr, Ptr, Size) -> Size), |c| {
            search(c, Direction::Forward, Goal::Whole, Source::c_string)
        }),
        on_linux64("4findEPKcmm", sig!(fn(Ptr, Ptr, Size, Size) -> Size), |c| {
            search(c, Direction::Forward, Goal::Whole, counted_last)
        }),
        on_linux64("4findERKS4_m", sig!(fn(Ptr, Ptr, Size) -> Size), |c| {
            search(c, Direction::Forward, Goal::Whole, Source::string)
        }),
        on_linux64("4findEcm", sig!(fn(Ptr, Char, Size) -> Size), |c| {
            search(c, Direction::Forward, Goal::Whole, Source::character)
        }),
        on_linux64("5rfindEPKcm", sig!(fn(Ptr, Ptr, Size) -> Size), |c| {
            search(c, Direction::Backward, Goal::Whole, Source::c_string)
        }),
        on_linux64("5rfindEPKcmm", sig!(fn(Ptr, Ptr, Size, Size) -> Size), |c| {
            search(c, Direction::Backward, Goal::Whole, counted_last)
        }),
        on_linux64("5rfindERKS4_m", sig!(fn(Ptr, Ptr, Size) -> Size), |c| {
            search(c, Direction::Backward, Goal::Whole, Source::string)
        }),
        on_linux64("5rfindEcm", sig!(fn(Ptr, Char, Size) -> Size), |c| {
            search(c, Direction::Backward, Goal::Whole, Source::character)
        }),
        on_linux64("13find_first_ofEPKcm", sig!(fn(Ptr, Ptr, Size) -> Size), |c| {
            search(c, Direction::Forward, Goal::AnyOf, Source::c_string)
        }),
        on_linux64("13find_first_ofEPKcmm", sig!(fn(Ptr, Ptr, Size, Size) -> Size), |c| {
            search(c, Direction::Forward, Goal::AnyOf, counted_last)
        }),
        on_linux64("13find_first_ofERKS4_m", sig!(fn(Ptr, Ptr, Size) -> Size), |c| {
            search(c, Direction::Forward, Goal::AnyOf, Source::string)
        }),
        on_linux64("13find_first_ofEcm", sig!(fn(Ptr, Char, Size) -> Size), |c| {
            search(c, Direction::Forward, Goal::AnyOf, Source::character)
        }),
        on_linux64("12find_last_ofEPKcm", sig!(fn(Ptr, Ptr, Size) -> Size), |c| {
            search(c, Direction::Backward, Goal::AnyOf, Source::c_string)
        }),
        on_linux64("12find_last_ofEPKcmm", sig!(fn(Ptr, Ptr, Size, Size) -> Size), |c| {
            search(c, Direction::Backward, Goal::AnyOf, counted_last)
        }),
        on_linux64("12find_last_ofERKS4_m", sig!(fn(Ptr, Ptr, Size) -> Size), |c| {
            search(c, Direction::Backward, Goal::AnyOf, Source::string)
        }),
        on_linux64("12find_last_ofEcm", sig!(fn(Ptr, Char, Size) -> Size), |c| {
            search(c, Direction::Backward, Goal::AnyOf, Source::character)
        }),
        on_linux64("17find_first_not_ofEPKcm", sig!(fn(Ptr, Ptr, Size) -> Size), |c| {
            search(c, Direction::Forward, Goal::NoneOf, Source::c_string)
        }),
        on_linux64("17find_first_not_ofEPKcmm", sig!(fn(Ptr, Ptr, Size, Size) -> Size), |c| {
            search(c, Direction::Forward, Goal::NoneOf, counted_last)
        }),
        on_linux64("17find_first_not_ofERKS4_m", sig!(fn(Ptr, Ptr, Size) -> Size), |c| {
            search(c, Direction::Forward, Goal::NoneOf, Source::string)
        }),
        on_linux64("17find_first_not_ofEcm", sig!(fn(Ptr, Char, Size) -> Size), |c| {
            search(c, Direction::Forward, Goal::NoneOf, Source::character)
        }),
        on_linux64("16find_last_not_ofEPKcm", sig!(fn(Ptr, Ptr, Size) -> Size), |c| {
            search(c, Direction::Backward, Goal::NoneOf, Source::c_string)
        }),
        on_linux64("16find_last_not_ofEPKcmm", sig!(fn(Ptr, Ptr, Size, Size) -> Size), |c| {
            search(c, Direction::Backward, Goal::NoneOf, counted_last)
        }),
        on_linux64("16find_last_not_ofERKS4_m", sig!(fn(Ptr, Ptr, Size) -> Size), |c| {
            search(c, Direction::Backward, Goal::NoneOf, Source::string)
        }),
        on_linux64("16find_last_not_ofEcm", sig!(fn(Ptr, Char, Size) -> Size), |c| {
            search(c, Direction::Backward, Goal::NoneOf, Source::character)
        }),
        on_linux64("7compareEPKc", sig!(fn(Ptr, Ptr) -> Int), |c| compare(c, Source::string, 1, Source::c_string)),
        on_linux64("7compareERKS4_", sig!(fn(Ptr, Ptr) -> Int), |c| compare(c, Source::string, 1, Source::string)),
        on_linux64("7compareEmmPKc", sig!(fn(Ptr, Size, Size, Ptr) -> Int), |c| {
            compare(c, Source::substring("compare"), 3, Source::c_string)
        }),
        on_linux64("7compareEmmPKcm", sig!(fn(Ptr, Size, Size, Ptr, Size) -> Int), |c| {
            compare(c, Source::substring("compare"), 3, Source::counted)
        }),
        on_linux64("7compareEmmRKS4_", sig!(fn(Ptr, Size, Size, Ptr) -> Int), |c| {
            compare(c, Source::substring("compare"), 3, Source::string)
        }),
        on_linux64("7compareEmmRKS4_mm", sig!(fn(Ptr, Size, Size, Ptr, Size, Size) -> Int), |c| {
            compare(c, Source::substring("compare"), 3, Source::substring("compare"))
        }),
        on_linux64("10_S_compareEmm", sig!(fn(Size, Size) -> Int), |c| {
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

/// A pattern whose length comes after the position to search from.
fn counted_last(c: &mut Call<'_>, index: usize) -> super::Taken {
    Ok(Source::Memory(c.pointer(index)?, c.size(index + 2)?))
}

/// Inspects only the characters that it passes, so that a loop of searches takes linear time.
fn search(c: &mut Call<'_>, direction: Direction, goal: Goal, read: impl Reader) -> LibraryResult {
    let (text, from) = (Text::argument(c, 0)?, c.size(2)?);
    let pattern = read(c, 1)?.inspect(c)?;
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
fn compare(c: &mut Call<'_>, read_own: impl Reader, index: usize, read_other: impl Reader) -> LibraryResult {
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
