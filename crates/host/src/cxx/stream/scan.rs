//! Takes runs of characters from a buffer, calling it whenever its get area runs out.

use std::rc::Rc;

use llvet_machine::Pointer;

use super::buffer::{Buffer, EOF, Side, Virtual, character_of};
use super::ios::END;
use crate::call::{Call, LibraryResult};
use crate::cxx::abi::{Rest, address, long};
use crate::cxx::character::CharType;
use crate::cxx::string::Source;

/// An endless device must not exhaust the host's memory.
const MAX_RUN: u64 = 1 << 30;
/// How much of a get area is looked at in one go.
const WINDOW: u64 = 128;

/// What to do with the next character.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Step {
    Take,
    TakeLast,
    Leave,
}

/// Why a run ended.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ending {
    /// By [`Step::TakeLast`].
    Taken,
    /// By [`Step::Leave`].
    Left,
    EndOfFile,
    /// The buffer threw this, and it is still in flight.
    Threw(Pointer),
}

impl Ending {
    pub(super) fn has_thrown(self) -> bool {
        matches!(self, Self::Threw(_))
    }

    /// What it adds to a stream's state.
    pub(super) fn state(self) -> i32 {
        if self == Self::EndOfFile { END } else { 0 }
    }
}

/// A [`Rest`] that can be kept in a box.
pub(super) trait BoxedRest<T>: FnOnce(&mut Call<'_>, T) -> LibraryResult + dyn_clone::DynClone {}

impl<T, F: Rest<T>> BoxedRest<T> for F {}

dyn_clone::clone_trait_object!(<T> BoxedRest<T>);

/// The characters that a scan took.
#[derive(Clone, Default)]
pub(super) struct Run {
    /// Each character's low byte.
    pub(super) bytes: Vec<u8>,
    /// Empty for a narrow stream.
    wide: Vec<u32>,
}

impl Run {
    pub(super) fn length(&self) -> u64 {
        self.bytes.len() as u64
    }

    pub(super) fn source(&self) -> Source<'_> {
        if self.wide.is_empty() { Source::Bytes(&self.bytes) } else { Source::Characters(&self.wide) }
    }

    pub(super) fn truncate(&mut self, length: u64) {
        self.bytes.truncate(length as usize);
        self.wide.truncate(length as usize);
    }

    /// Leaves out the character that ended the scan, if that was taken.
    pub(super) fn drop_delimiter(&mut self, ending: Ending) {
        if ending == Ending::Taken {
            self.truncate(self.length().saturating_sub(1));
        }
    }
}

type Accept = dyn Fn(&[u8], u32) -> Step;

#[derive(Clone)]
struct Scan {
    buffer: Buffer,
    taken: Run,
    accept: Rc<Accept>,
    rest: Box<dyn BoxedRest<(Run, Ending)>>,
}

impl Buffer {
    /// Takes characters as `accept` says, which also sees those taken so far, and goes on with all that were taken.
    pub(super) fn scan(
        self,
        c: &mut Call<'_>,
        accept: impl Fn(&[u8], u32) -> Step + 'static,
        rest: impl Rest<(Run, Ending)>,
    ) -> LibraryResult {
        Scan { buffer: self, taken: Run::default(), accept: Rc::new(accept), rest: Box::new(rest) }.go_on(c, Step::Take)
    }
}

impl Scan {
    fn offer(&mut self, char_type: CharType, character: u32) -> Step {
        let step = (self.accept)(&self.taken.bytes, character);
        if step != Step::Leave {
            self.taken.bytes.push(character as u8);
            self.taken.wide.extend((char_type == CharType::Wide).then_some(character));
        }
        step
    }

    fn finish(self, c: &mut Call<'_>, ending: Ending) -> LibraryResult {
        (self.rest)(c, (self.taken, ending))
    }

    /// Goes on after a character that was dealt with by `step`.
    fn go_on(mut self, c: &mut Call<'_>, mut step: Step) -> LibraryResult {
        while step == Step::Take {
            let (area, before) = (self.buffer.area(c, Side::Get)?, self.taken.length());
            if c.char_type().bytes(before) > MAX_RUN {
                return Err(c.unsupported(format_args!("of more than 1 GiB at once")).into());
            } else if area.left() == 0 {
                return self.refill(c);
            }
            let char_type = c.char_type();
            c.span_characters(area.next, area.left().min(WINDOW), |character| {
                step = self.offer(char_type, character);
                step != Step::Take
            })?;
            self.buffer.advance(c, Side::Get, (self.taken.length() - before) as i64)?;
        }
        self.finish(c, if step == Step::Leave { Ending::Left } else { Ending::Taken })
    }

    fn refill(mut self, c: &mut Call<'_>) -> LibraryResult {
        let buffer = self.buffer;
        let underflow = c.virtual_function(buffer.this, Virtual::Underflow as u64)?;
        c.try_call(underflow, vec![address(buffer.this)], move |c, result| {
            let result = match result {
                Ok(value) => c.returned_integer(&value)?,
                Err(thrown) => return self.finish(c, Ending::Threw(thrown)),
            };
            let Some(character) = character_of(c, result) else { return self.finish(c, Ending::EndOfFile) };
            if buffer.area(c, Side::Get)?.left() > 0 {
                return self.go_on(c, Step::Take);
            }
            match self.offer(c.char_type(), character) {
                Step::Leave => self.finish(c, Ending::Left),
                step => buffer.take(c, move |c, _| self.go_on(c, step)),
            }
        })
    }
}

/// Copies from one buffer to another, until the first ends or holds `delimiter`, or the second refuses.
#[derive(Clone, Copy)]
pub(super) struct Transfer {
    pub(super) from: Buffer,
    pub(super) to: Buffer,
    pub(super) delimiter: Option<u32>,
    pub(super) count: u64,
}

impl Transfer {
    /// Goes on with the number of characters that were copied.
    pub(super) fn run(self, c: &mut Call<'_>, rest: Box<dyn BoxedRest<(u64, Ending)>>) -> LibraryResult {
        let Self { from, to, delimiter, count } = self;
        let area = from.area(c, Side::Get)?;
        let length = match delimiter {
            Some(delimiter) => c.span_characters(area.next, area.left(), |character| character == delimiter)?,
            None => area.left(),
        };
        if length > 0 {
            return to.call(c, Virtual::Write, vec![address(area.next), long(length as i64)], move |c, written| {
                from.advance(c, Side::Get, written)?;
                let count = count.wrapping_add(written as u64);
                if written as u64 == length {
                    Self { count, ..self }.run(c, rest)
                } else {
                    rest(c, (count, Ending::Left))
                }
            });
        }
        from.peek(c, move |c, character| match character {
            None => rest(c, (count, Ending::EndOfFile)),
            Some(_) if character == delimiter => rest(c, (count, Ending::Left)),
            Some(_) if from.area(c, Side::Get)?.left() > 0 => self.run(c, rest),
            Some(character) => to.put(c, character, move |c, result| match result == EOF.into() {
                true => rest(c, (count, Ending::Left)),
                false => from.take(c, move |c, _| Self { count: count + 1, ..self }.run(c, rest)),
            }),
        })
    }
}
