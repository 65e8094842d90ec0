//! The `regex_t`, which POSIX's and GNU's functions share, and what they do with it.

use std::rc::Rc;

use llvet_machine::{Kind, Pointer};
use llvet_semantics::Stop;
use rustc_hash::FxHashMap;

use super::program::Program;
use super::search::{Lines, Search, Spans, TooHard};
use super::syntax::{Error, Refusal, Syntax};
use super::{character, expression};
use crate::call::{Call, Failure};
use crate::libc::encoding::Encoding;
use crate::libc::heap::{allocate, release};

/// The compiled expressions, by the address of a block that their `regex_t` owns, so that a lost one is a leak.
#[derive(Clone, Default)]
struct Expressions(FxHashMap<u64, Rc<Expression>>);

pub(super) struct Expression {
    program: Program,
    syntax: Syntax,
    /// That of the locale in which it was compiled.
    encoding: Encoding,
}

/// A `regex_t`.
#[derive(Clone, Copy)]
pub(super) struct Record(pub(super) Pointer);

impl Record {
    pub(super) const SIZE: u64 = 64;
    // Its members after the handle.
    const ALLOCATED: u64 = 8;
    const SYNTAX: u64 = 24;
    const FAST_MAP: u64 = 32;
    pub(super) const TRANSLATION: u64 = 40;
    const GROUP_COUNT: u64 = 48;
    const OPTIONS: u64 = 56;
    // The bits of its options.
    pub(super) const NO_GROUPS: u8 = 1 << 4;
    pub(super) const NOT_LINE_START: u8 = 1 << 5;
    pub(super) const NOT_LINE_END: u8 = 1 << 6;
    pub(super) const NEWLINES: u8 = 1 << 7;

    pub(super) fn options(self, c: &mut Call<'_>) -> Result<u8, Stop> {
        Ok(c.load_defined(self.0.offset(Self::OPTIONS), Kind::Int(8))?.bits.low_u64() as u8)
    }

    pub(super) fn set_options(self, c: &mut Call<'_>, options: u8) -> Result<(), Stop> {
        c.guest.write(self.0.offset(Self::OPTIONS), &[options])
    }

    /// The record must hold no expression. Gives the error, if there is one.
    pub(super) fn compile(self, c: &mut Call<'_>, text: &[u8], syntax: Syntax) -> Result<Option<Error>, Failure> {
        let encoding = Encoding::current(c);
        let text = decode(c, encoding, text)?;
        let program = match expression::parse(&text, syntax).and_then(|(tree, groups)| Program::new(&tree, groups)) {
            Err(Refusal::Unsupported(what)) => return Err(c.unsupported(format_args!("{what}")).into()),
            Err(Refusal::Error(error)) => return Ok(Some(error)),
            Ok(program) => program,
        };
        let handle = allocate(c, 1)?;
        c.store_pointer(self.0, handle)?;
        c.store_long(self.0.offset(Self::ALLOCATED), 1)?;
        c.store_long(self.0.offset(Self::SYNTAX), syntax.0 as i64)?;
        c.store_long(self.0.offset(Self::GROUP_COUNT), program.groups as i64)?;
        c.state.get_mut::<Expressions>().0.insert(handle.address, Rc::new(Expression { program, syntax, encoding }));
        Ok(None)
    }

    pub(super) fn expression(self, c: &mut Call<'_>) -> Result<Rc<Expression>, Stop> {
        let handle = c.load_pointer(self.0)?;
        let found = c.state.get::<Expressions>().0.get(&handle.address).cloned();
        found.ok_or_else(|| c.invalid_handle(handle, "a compiled expression"))
    }

    pub(super) fn drop_expression(self, c: &mut Call<'_>) -> Result<(), Stop> {
        let handle = c.load_pointer(self.0)?;
        c.state.get_mut::<Expressions>().0.remove(&handle.address);
        release(c, handle)?;
        c.zero(self.0, Self::SYNTAX)
    }

    /// Does what `regfree` does, which also frees the tables that the program put in the record.
    pub(super) fn free(self, c: &mut Call<'_>) -> Result<(), Stop> {
        self.drop_expression(c)?;
        for member in [Self::FAST_MAP, Self::TRANSLATION].map(|offset| self.0.offset(offset)) {
            let table = c.load_pointer(member)?;
            release(c, table)?;
            c.store_pointer(member, Pointer::NULL)?;
        }
        Ok(())
    }
}

fn decode(c: &mut Call<'_>, encoding: Encoding, bytes: &[u8]) -> Result<Vec<char>, Stop> {
    character::decode(c, encoding, bytes)?.ok_or_else(|| c.unsupported(format_args!("of text that is not UTF-8")))
}

/// One search. Its places count bytes.
pub(super) struct Request<'a> {
    pub(super) text: &'a [u8],
    /// Where a match may start: from the first to the last, in either direction.
    pub(super) first: usize,
    pub(super) last: usize,
    /// As the record has them.
    pub(super) options: u8,
    pub(super) wants_groups: bool,
}

impl Expression {
    pub(super) fn find(&self, c: &mut Call<'_>, request: &Request<'_>) -> Result<Option<Spans>, Stop> {
        let &Request { first, last, options, wants_groups, .. } = request;
        let mut text = decode(c, self.encoding, request.text)?;
        let mut offsets = vec![0];
        for character in &mut text {
            offsets.push(offsets[offsets.len() - 1] + character::length(*character));
            *character = self.syntax.fold(*character);
        }
        let Ok(first_index) = offsets.binary_search(&first) else {
            return Err(c.unsupported(format_args!("from the middle of a character")));
        };
        let mut search = |lines| {
            let search = Search::new(&self.program, &text, lines);
            let found = match first <= last {
                true => search.first((first_index..offsets.len()).take_while(|&index| offsets[index] <= last)),
                false => search.first((0..=first_index).rev().take_while(|&index| offsets[index] >= last)),
            };
            found.map_err(|TooHard| c.unsupported(format_args!("that has too many ways to try")))
        };
        let lines = Lines {
            at_text_start: options & Record::NOT_LINE_START == 0,
            at_text_end: options & Record::NOT_LINE_END == 0,
            at_newlines: options & Record::NEWLINES != 0,
            at_matched_newlines: false,
        };
        let found = search(lines)?;
        // Some parts of glibc's matcher let a newline in the match end a line, though it was not asked to.
        if !lines.at_newlines && text.contains(&'\n') && search(Lines { at_matched_newlines: true, ..lines })? != found
        {
            return Err(c.unsupported(format_args!("that meets `^` or `$` at a newline, without `REG_NEWLINE`")));
        } else if let Some(doubt) = self.program.doubt
            && (!doubt.is_about_groups || wants_groups && found.is_some())
        {
            return Err(c.unsupported(format_args!("of an expression with {}", doubt.shape)));
        }
        let in_bytes = |span: Option<std::ops::Range<usize>>| span.map(|span| offsets[span.start]..offsets[span.end]);
        Ok(found.map(|spans| spans.into_iter().map(in_bytes).collect()))
    }
}

/// The start and the end of a group, or -1 for one that did not match or does not exist.
pub(super) fn offsets_of(spans: &Spans, group: u64) -> [i32; 2] {
    spans.get(group as usize).cloned().flatten().map_or([-1; 2], |span| [span.start as i32, span.end as i32])
}
