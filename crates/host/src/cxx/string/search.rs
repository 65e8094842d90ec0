//! The members of `std::string` that search and compare.

use llvet_semantics::Stop;

use super::{Reader, Source, Text, difference};
use crate::call::{Call, LibraryResult, on_linux64, sig};
use crate::cxx::names::Members;

const NOT_FOUND: u64 = u64::MAX;

pub(in crate::cxx) const FUNCTIONS: &[Members] = &[(
    "{string}",
    &[
        on_linux64("4findEPK{c}m", sig!(fn(Ptr, Ptr, Size) -> Size), |c| {
            search(c, Direction::Forward, Goal::Whole, Source::c_string)
        }),
        on_linux64("4findEPK{c}mm", sig!(fn(Ptr, Ptr, Size, Size) -> Size), |c| {
            search(c, Direction::Forward, Goal::Whole, counted_last)
        }),
        on_linux64("4findERKS4_m", sig!(fn(Ptr, Ptr, Size) -> Size), |c| {
            search(c, Direction::Forward, Goal::Whole, Source::string)
        }),
        on_linux64("4findE{c}m", sig!(fn(Ptr, Char, Size) -> Size), |c| {
            search(c, Direction::Forward, Goal::Whole, Source::character)
        }),
        on_linux64("5rfindEPK{c}m", sig!(fn(Ptr, Ptr, Size) -> Size), |c| {
            search(c, Direction::Backward, Goal::Whole, Source::c_string)
        }),
        on_linux64("5rfindEPK{c}mm", sig!(fn(Ptr, Ptr, Size, Size) -> Size), |c| {
            search(c, Direction::Backward, Goal::Whole, counted_last)
        }),
        on_linux64("5rfindERKS4_m", sig!(fn(Ptr, Ptr, Size) -> Size), |c| {
            search(c, Direction::Backward, Goal::Whole, Source::string)
        }),
        on_linux64("5rfindE{c}m", sig!(fn(Ptr, Char, Size) -> Size), |c| {
            search(c, Direction::Backward, Goal::Whole, Source::character)
        }),
        on_linux64("13find_first_ofEPK{c}m", sig!(fn(Ptr, Ptr, Size) -> Size), |c| {
            search(c, Direction::Forward, Goal::AnyOf, Source::c_string)
        }),
        on_linux64("13find_first_ofEPK{c}mm", sig!(fn(Ptr, Ptr, Size, Size) -> Size), |c| {
            search(c, Direction::Forward, Goal::AnyOf, counted_last)
        }),
        on_linux64("13find_first_ofERKS4_m", sig!(fn(Ptr, Ptr, Size) -> Size), |c| {
            search(c, Direction::Forward, Goal::AnyOf, Source::string)
        }),
        on_linux64("13find_first_ofE{c}m", sig!(fn(Ptr, Char, Size) -> Size), |c| {
            search(c, Direction::Forward, Goal::AnyOf, Source::character)
        }),
        on_linux64("12find_last_ofEPK{c}m", sig!(fn(Ptr, Ptr, Size) -> Size), |c| {
            search(c, Direction::Backward, Goal::AnyOf, Source::c_string)
        }),
        on_linux64("12find_last_ofEPK{c}mm", sig!(fn(Ptr, Ptr, Size, Size) -> Size), |c| {
            search(c, Direction::Backward, Goal::AnyOf, counted_last)
        }),
        on_linux64("12find_last_ofERKS4_m", sig!(fn(Ptr, Ptr, Size) -> Size), |c| {
            search(c, Direction::Backward, Goal::AnyOf, Source::string)
        }),
        on_linux64("12find_last_ofE{c}m", sig!(fn(Ptr, Char, Size) -> Size), |c| {
            search(c, Direction::Backward, Goal::AnyOf, Source::character)
        }),
        on_linux64("17find_first_not_ofEPK{c}m", sig!(fn(Ptr, Ptr, Size) -> Size), |c| {
            search(c, Direction::Forward, Goal::NoneOf, Source::c_string)
        }),
        on_linux64("17find_first_not_ofEPK{c}mm", sig!(fn(Ptr, Ptr, Size, Size) -> Size), |c| {
            search(c, Direction::Forward, Goal::NoneOf, counted_last)
        }),
        on_linux64("17find_first_not_ofERKS4_m", sig!(fn(Ptr, Ptr, Size) -> Size), |c| {
            search(c, Direction::Forward, Goal::NoneOf, Source::string)
        }),
        on_linux64("17find_first_not_ofE{c}m", sig!(fn(Ptr, Char, Size) -> Size), |c| {
            search(c, Direction::Forward, Goal::NoneOf, Source::character)
        }),
        on_linux64("16find_last_not_ofEPK{c}m", sig!(fn(Ptr, Ptr, Size) -> Size), |c| {
            search(c, Direction::Backward, Goal::NoneOf, Source::c_string)
        }),
        on_linux64("16find_last_not_ofEPK{c}mm", sig!(fn(Ptr, Ptr, Size, Size) -> Size), |c| {
            search(c, Direction::Backward, Goal::NoneOf, counted_last)
        }),
        on_linux64("16find_last_not_ofERKS4_m", sig!(fn(Ptr, Ptr, Size) -> Size), |c| {
            search(c, Direction::Backward, Goal::NoneOf, Source::string)
        }),
        on_linux64("16find_last_not_ofE{c}m", sig!(fn(Ptr, Char, Size) -> Size), |c| {
            search(c, Direction::Backward, Goal::NoneOf, Source::character)
        }),
        on_linux64("7compareEPK{c}", sig!(fn(Ptr, Ptr) -> Int), |c| compare(c, Source::string, 1, Source::c_string)),
        on_linux64("7compareERKS4_", sig!(fn(Ptr, Ptr) -> Int), |c| compare(c, Source::string, 1, Source::string)),
        on_linux64("7compareEmmPK{c}", sig!(fn(Ptr, Size, Size, Ptr) -> Int), |c| {
            compare(c, Source::substring("compare"), 3, Source::c_string)
        }),
        on_linux64("7compareEmmPK{c}m", sig!(fn(Ptr, Size, Size, Ptr, Size) -> Int), |c| {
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
    let pattern = read(c, 1)?.characters(c)?;
    let width = if goal == Goal::Whole { pattern.len() as u64 } else { 1 };
    let Some(last) = text.length.checked_sub(width).filter(|&last| direction == Direction::Backward || from <= last)
    else {
        return c.give(NOT_FOUND);
    };
    let may_start = |character: u32| match goal {
        Goal::Whole => character == pattern[0],
        _ => pattern.contains(&character) == (goal == Goal::AnyOf),
    };
    let matches_at = |c: &mut Call<'_>, at: u64| -> Result<bool, Stop> {
        let char_type = c.char_type();
        let mut window = char_type.decode(c.guest.inspect(text.place(at), char_type.bytes(width))?);
        Ok(if goal == Goal::Whole { window.eq(pattern.iter().copied()) } else { window.all(may_start) })
    };
    let mut at = from.min(last);
    while width > 0 && at <= last {
        if direction == Direction::Forward {
            at += c.span_characters(text.place(at), last + 1 - at, may_start)?;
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
    let differing = c.char_type().decode(&a).zip(c.char_type().decode(&b)).find(|(a, b)| a != b);
    c.give(differing.map_or(length_difference(own.length(), other.length()), |(a, b)| difference(c, a, b)))
}
