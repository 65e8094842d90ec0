//! POSIX's functions for regular expressions.

use super::compiled::{Record, Request, offsets_of};
use super::syntax::{Error, MESSAGES, Syntax};
use crate::call::{Call, LibraryResult, Table, on_linux64, sig};

pub(super) const FUNCTIONS: Table = &[
    on_linux64("regcomp", sig!(fn(Ptr, Ptr, Int) -> Int), regcomp),
    on_linux64("regexec", sig!(fn(Ptr, Ptr, Size, Ptr, Int) -> Int), regexec),
    on_linux64("regfree", sig!(fn(Ptr)), |c| {
        Record(c.pointer(0)?).free(c)?;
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

fn regcomp(c: &mut Call<'_>) -> LibraryResult {
    const EXTENDED: i32 = 1;
    const IGNORE_CASE: i32 = 2;
    const LINES: i32 = 4;
    const NO_GROUPS: i32 = 8;
    let (record, text, flags) = (Record(c.pointer(0)?), c.string(1)?, c.int(2)?);
    let mut syntax = if flags & EXTENDED == 0 { Syntax::BASIC } else { Syntax::EXTENDED };
    let mut options = if flags & NO_GROUPS == 0 { 0 } else { Record::NO_GROUPS };
    if flags & IGNORE_CASE != 0 {
        syntax |= Syntax::IGNORES_CASE;
    }
    if flags & LINES != 0 {
        syntax = syntax & !Syntax::DOT_TAKES_NEWLINE | Syntax::LISTS_REFUSE_NEWLINE;
        options |= Record::NEWLINES;
    }
    c.zero(record.0, Record::SIZE)?;
    record.set_options(c, options)?;
    let status = match record.compile(c, &text, Syntax(syntax))? {
        None => 0,
        Some(Error::LoneParenthesis) => Error::Parenthesis as i32,
        Some(error) => error as i32,
    };
    c.give(status)
}

fn regexec(c: &mut Call<'_>) -> LibraryResult {
    const NOT_LINE_START: i32 = 1;
    const NOT_LINE_END: i32 = 2;
    const GIVEN_RANGE: i32 = 4;
    const NO_MATCH: i32 = 1;
    let (record, start, count, results, flags) =
        (Record(c.pointer(0)?), c.pointer(1)?, c.size(2)?, c.pointer(3)?, c.int(4)?);
    if flags & !(NOT_LINE_START | NOT_LINE_END | GIVEN_RANGE) != 0 {
        return c.give(Error::Pattern as i32);
    }
    let expression = record.expression(c)?;
    let mut options = record.options(c)? & (Record::NEWLINES | Record::NO_GROUPS);
    options |= if flags & NOT_LINE_START == 0 { 0 } else { Record::NOT_LINE_START };
    options |= if flags & NOT_LINE_END == 0 { 0 } else { Record::NOT_LINE_END };
    let count = if options & Record::NO_GROUPS == 0 { count } else { 0 };
    let (first, text) = if flags & GIVEN_RANGE == 0 {
        (0, c.text(start)?.to_vec())
    } else {
        let (first, end) = (c.load_int(results)?, c.load_int(results.offset(4))?);
        if !(0..=end).contains(&first) {
            return Err(c.misuse(format_args!("gets the range from {first} to {end}")).into());
        }
        (first as usize, c.outgoing_bytes(start, end as u64)?)
    };
    let request = Request { text: &text, first, last: text.len(), options, wants_groups: count > 1 };
    let Some(spans) = expression.find(c, &request)? else { return c.give(NO_MATCH) };
    for group in 0..count {
        let [from, to] = offsets_of(&spans, group);
        c.write_record(results.offset(group * 8), 8, &[(0, 4, from.into()), (4, 4, to.into())])?;
    }
    c.give(0)
}
