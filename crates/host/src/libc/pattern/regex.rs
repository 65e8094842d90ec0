//! `regcomp` and `regexec`. A match is the leftmost and then the longest; among those, groups are greedy from the left.

use std::rc::Rc;

use llvet_machine::Pointer;
use rustc_hash::{FxHashMap, FxHashSet};

use super::expression::{Anchor, Error, IGNORE_CASE, LINES, Step, compile, is_word};
use crate::call::{Call, Failure, LibraryResult, Table, on_linux64, sig};
use crate::libc::encoding::require_single_bytes;
use crate::libc::heap::{allocate, release};

const NO_GROUPS: i32 = 8;
// The flags of `regexec`.
const NOT_LINE_START: i32 = 1;
const NOT_LINE_END: i32 = 2;
const GIVEN_RANGE: i32 = 4;

const REGEX_SIZE: u64 = 64;
const GROUP_COUNT: u64 = 48;
/// The states that one search may visit.
const MAX_STATES: usize = 1 << 23;

const MESSAGES: [&str; 14] = [
    "Success",
    "No match",
    "Invalid regular expression",
    "Invalid collation character",
    "Invalid character class name",
    "Trailing backslash",
    "Invalid back reference",
    "Unmatched [, [^, [:, [., or [=",
    "Unmatched ( or \\(",
    "Unmatched \\{",
    "Invalid content of \\{\\}",
    "Invalid range end",
    "Memory exhausted",
    "Invalid preceding regular expression",
];

/// The compiled expressions, by the address of a block that their `regex_t` owns, so that a lost one is a leak.
#[derive(Clone, Default)]
pub(crate) struct Expressions(FxHashMap<u64, Rc<Expression>>);

struct Expression {
    steps: Vec<Step>,
    groups: usize,
    flags: i32,
}

pub(crate) const FUNCTIONS: Table = &[
    on_linux64("regcomp", sig!(fn(Ptr, Ptr, Int) -> Int), |c| {
        let (record, text, flags) = (c.pointer(0)?, c.string(1)?, c.int(2)?);
        c.zero(record, REGEX_SIZE)?;
        require_single_bytes(c, &text)?;
        let (steps, groups) = match compile(&text, flags) {
            Err(Error::TooLarge) => return Err(c.unsupported(format_args!("of so large an expression")).into()),
            Err(error) => return c.give(error as i32),
            Ok(compiled) => compiled,
        };
        let handle = allocate(c, 1)?;
        c.state.get_mut::<Expressions>().0.insert(handle.address, Rc::new(Expression { steps, groups, flags }));
        c.store_pointer(record, handle)?;
        c.store_long(record.offset(GROUP_COUNT), groups as i64)?;
        c.give(0)
    }),
    on_linux64("regexec", sig!(fn(Ptr, Ptr, Size, Ptr, Int) -> Int), regexec),
    on_linux64("regfree", sig!(fn(Ptr)), |c| {
        let handle = handle(c)?;
        c.state.get_mut::<Expressions>().0.remove(&handle.address);
        release(c, handle)?;
        let record = c.pointer(0)?;
        c.store_pointer(record, Pointer::NULL)?;
        c.give(())
    }),
    on_linux64("regerror", sig!(fn(Int, Ptr, Ptr, Size) -> Size), |c| {
        let (error, buffer, size) = (c.int(0)?, c.pointer(2)?, c.size(3)?);
        let Some(message) = MESSAGES.get(error as usize) else {
            return Err(c.misuse(format_args!("gets {error}, which is no error of `regcomp` or `regexec`")).into());
        };
        c.write_truncated(buffer, size, message.as_bytes())?;
        c.give(message.len() + 1)
    }),
];

fn handle(c: &mut Call<'_>) -> Result<Pointer, Failure> {
    let record = c.pointer(0)?;
    Ok(c.load_pointer(record)?)
}

fn regexec(c: &mut Call<'_>) -> LibraryResult {
    let (handle, start, count, results, flags) = (handle(c)?, c.pointer(1)?, c.size(2)?, c.pointer(3)?, c.int(4)?);
    let Some(expression) = c.state.get::<Expressions>().0.get(&handle.address).cloned() else {
        return Err(c.invalid_handle(handle, "a compiled expression").into());
    };
    let (first, text) = match flags & GIVEN_RANGE {
        0 => (0, c.text(start)?.to_vec()),
        _ => {
            let (first, end) = (c.load_int(results)?, c.load_int(results.offset(4))?);
            (first as usize, c.outgoing_bytes(start, end as u64)?)
        }
    };
    require_single_bytes(c, &text)?;
    let mut search = Search { expression: &expression, text: &text, flags, seen: FxHashSet::default() };
    let Some(marks) = (first..=text.len()).find_map(|start| search.longest_from(start).transpose()) else {
        return c.give(1);
    };
    let marks = marks.map_err(|TooHard| c.unsupported(format_args!("that visits over {MAX_STATES} states")))?;
    for index in 0..if expression.flags & NO_GROUPS == 0 { count.saturating_mul(2) } else { 0 } {
        let mark = marks.get(index as usize).copied().flatten();
        c.store_int(results.offset(index * 4), mark.map_or(-1, |at| at as i32))?;
    }
    c.give(0)
}

/// Where each group starts and ends.
type Marks = Vec<Option<usize>>;

struct TooHard;

struct Search<'a> {
    expression: &'a Expression,
    text: &'a [u8],
    flags: i32,
    /// The choices met so far: the step, the position, and the marks if a back reference may read them. To meet one
    /// again leads nowhere new.
    seen: FxHashSet<(usize, usize, Marks)>,
}

impl Search<'_> {
    fn longest_from(&mut self, start: usize) -> Result<Option<Marks>, TooHard> {
        let Expression { steps, groups, flags } = self.expression;
        let looks_back = steps.iter().any(|step| matches!(step, Step::Again(_)));
        let (mut best, mut choices) = (None::<Marks>, vec![(0, start, vec![None; 2 * groups + 2])]);
        while let Some((mut index, mut at, mut marks)) = choices.pop() {
            while let Some(step) = steps.get(index) {
                match *step {
                    Step::Byte(ref set) if self.text.get(at).is_some_and(|&byte| set.has(byte)) => at += 1,
                    Step::At(anchor) if self.is_at(anchor, at) => {}
                    Step::Mark(mark) => marks[mark] = Some(at),
                    Step::Again(group) => {
                        let (Some(from), Some(to)) = (marks[2 * group], marks[2 * group + 1]) else { break };
                        let (wanted, rest) = (&self.text[from..to], &self.text[at..]);
                        let next = &rest[..wanted.len().min(rest.len())];
                        if next != wanted && !(flags & IGNORE_CASE != 0 && next.eq_ignore_ascii_case(wanted)) {
                            break;
                        }
                        at += wanted.len();
                    }
                    Step::Else(_) if self.seen.len() > MAX_STATES => return Err(TooHard),
                    Step::Else(other)
                        if self.seen.insert((index, at, if looks_back { marks.clone() } else { Vec::new() })) =>
                    {
                        choices.push((index.wrapping_add_signed(other), at, marks.clone()));
                    }
                    Step::Jump(distance) => index = index.wrapping_add_signed(distance - 1),
                    _ => break,
                }
                index = index.wrapping_add(1);
            }
            if index == steps.len() && best.as_ref().is_none_or(|best| best[1] < Some(at)) {
                (marks[0], marks[1]) = (Some(start), Some(at));
                best = Some(marks);
            }
        }
        Ok(best)
    }

    fn is_at(&self, anchor: Anchor, at: usize) -> bool {
        let (before, after) = (self.text[..at].last().copied(), self.text.get(at).copied());
        let ends_line = |byte: Option<u8>, denial: i32| match byte {
            None => self.flags & denial == 0,
            Some(byte) => byte == b'\n' && self.expression.flags & LINES != 0,
        };
        let words = (before.is_some_and(is_word), after.is_some_and(is_word));
        match anchor {
            Anchor::LineStart => ends_line(before, NOT_LINE_START),
            Anchor::LineEnd => ends_line(after, NOT_LINE_END),
            Anchor::TextStart => before.is_none(),
            Anchor::TextEnd => after.is_none(),
            Anchor::WordStart => words == (false, true),
            Anchor::WordEnd => words == (true, false),
            Anchor::WordEdge => words.0 != words.1,
            Anchor::NoWordEdge => words.0 == words.1,
        }
    }
}
