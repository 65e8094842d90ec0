//! `std::string`: a pointer, a length, and 16 bytes that hold either a short text or the capacity of a long one.
//!
//! Its members come in many overloads, which differ in how they name a text. A [`Reader`] turns each way into a
//! [`Source`], and nearly every change is then one [`Text::splice`].

pub(super) mod access;
pub(super) mod edit;
pub(super) mod search;

use llvet_machine::Pointer;
use llvet_semantics::{Byte, Stop};

use super::abi::distance;
use super::heap;
use super::throw::throw;
use crate::call::{Call, Failure, LibraryResult};

const LENGTH: u64 = 8;
const LOCAL: u64 = 16;
const LOCAL_CAPACITY: u64 = 15;
const SIZE: u64 = 32;
const MAX_LENGTH: u64 = u64::MAX / 4;

/// Characters that an operation takes.
#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    Memory(Pointer, u64),
    Repeated(u8, u64),
    Bytes(&'a [u8]),
}

/// Takes a source from the arguments that start at an index.
pub(super) trait Reader: Fn(&mut Call<'_>, usize) -> Taken {}

impl<F: Fn(&mut Call<'_>, usize) -> Taken> Reader for F {}

type Taken = Result<Source<'static>, Failure>;

impl Source<'static> {
    pub(super) const EMPTY: Self = Self::Bytes(&[]);

    /// `const char *`.
    pub(super) fn c_string(c: &mut Call<'_>, index: usize) -> Taken {
        let start = c.pointer(index)?;
        Ok(Self::Memory(start, c.text(start)?.len() as u64))
    }

    /// `const char *, size_t`, or an initialiser list.
    pub(super) fn counted(c: &mut Call<'_>, index: usize) -> Taken {
        Ok(Self::Memory(c.pointer(index)?, c.size(index + 1)?))
    }

    /// Two pointers or iterators.
    pub(super) fn range(c: &mut Call<'_>, index: usize) -> Taken {
        let start = c.pointer(index)?;
        Ok(Self::Memory(start, distance(start, c.pointer(index + 1)?)))
    }

    /// `const string &`.
    pub(super) fn string(c: &mut Call<'_>, index: usize) -> Taken {
        Ok(Text::argument(c, index)?.whole())
    }

    /// `const string &, size_t position, size_t count`. An exception names `member`.
    fn substring(member: &'static str) -> impl Reader {
        move |c: &mut Call<'_>, index: usize| {
            let text = Text::argument(c, index)?;
            let (position, count) = text.span_argument(c, member, index + 1)?;
            Ok(Self::Memory(text.data.offset(position), count))
        }
    }

    /// `size_t, char`.
    fn repeated(c: &mut Call<'_>, index: usize) -> Taken {
        Ok(Self::Repeated(c.character(index + 1)?, c.size(index)?))
    }

    /// `char`.
    pub(super) fn character(c: &mut Call<'_>, index: usize) -> Taken {
        Ok(Self::Repeated(c.character(index)?, 1))
    }
}

impl Source<'_> {
    pub(super) fn length(self) -> u64 {
        match self {
            Self::Memory(_, length) | Self::Repeated(_, length) => length,
            Self::Bytes(bytes) => bytes.len() as u64,
        }
    }

    pub(super) fn write(self, c: &mut Call<'_>, to: Pointer) -> Result<(), Stop> {
        match self {
            _ if self.length() == 0 => Ok(()),
            Self::Memory(from, length) => c.guest.copy(to, from, length),
            Self::Repeated(byte, length) => c.guest.fill(to, Byte::defined(byte), length),
            Self::Bytes(bytes) => c.guest.write(to, bytes),
        }
    }

    pub(super) fn inspect(self, c: &mut Call<'_>) -> Result<Vec<u8>, Stop> {
        Ok(match self {
            _ if self.length() == 0 => Vec::new(),
            Self::Memory(start, length) => c.guest.inspect(start, length)?.to_vec(),
            Self::Repeated(byte, length) => vec![byte; length as usize],
            Self::Bytes(bytes) => bytes.to_vec(),
        })
    }
}

/// A string object, and what its fields held when they were last read or written.
#[derive(Clone, Copy)]
pub(super) struct Text {
    this: Pointer,
    pub(super) data: Pointer,
    pub(super) length: u64,
}

impl Text {
    pub(super) fn at(c: &mut Call<'_>, this: Pointer) -> Result<Self, Stop> {
        Ok(Self { this, data: c.load_pointer(this)?, length: c.load_size(this.offset(LENGTH))? })
    }

    pub(super) fn argument(c: &mut Call<'_>, index: usize) -> Result<Self, Stop> {
        let this = c.pointer(index)?;
        Self::at(c, this)
    }

    /// Makes a string in fresh memory.
    pub(super) fn construct(c: &mut Call<'_>, this: Pointer, source: Source) -> Result<Self, Failure> {
        Self::join(c, this, &[source], 0)
    }

    /// Makes a string of several parts, with the room that growing from `old_capacity` would leave.
    fn join(c: &mut Call<'_>, this: Pointer, parts: &[Source], old_capacity: u64) -> Result<Self, Failure> {
        let length = parts.iter().fold(0_u64, |sum, part| sum.saturating_add(part.length()));
        let block = if length > LOCAL_CAPACITY { Some(create(c, length, old_capacity)?) } else { None };
        let mut text = Self { this, data: block.map_or(this.offset(LOCAL), |(data, _)| data), length };
        write_parts(c, text.data, parts)?;
        c.store_pointer(this, text.data)?;
        block.map(|(_, capacity)| c.store_size(this.offset(LOCAL), capacity)).transpose()?;
        text.set_length(c, length)?;
        Ok(text)
    }

    pub(super) fn whole(self) -> Source<'static> {
        Source::Memory(self.data, self.length)
    }

    fn is_local(self) -> bool {
        self.data.address == self.this.offset(LOCAL).address
    }

    pub(super) fn capacity(self, c: &mut Call<'_>) -> Result<u64, Stop> {
        if self.is_local() { Ok(LOCAL_CAPACITY) } else { c.load_size(self.this.offset(LOCAL)) }
    }

    /// Throws unless `position` lies in the string or at its end. The exception names `member`.
    fn check(self, c: &mut Call<'_>, member: &str, position: u64) -> Result<u64, Failure> {
        if position <= self.length {
            return Ok(position);
        }
        Err(out_of_range(c, &format!("basic_string::{member}"), position, self.length))
    }

    /// The position and the count in two arguments, the count cut to what the string has.
    fn span_argument(self, c: &mut Call<'_>, member: &str, index: usize) -> Result<(u64, u64), Failure> {
        let (position, count) = (c.size(index)?, c.size(index + 1)?);
        Ok((self.check(c, member, position)?, count.min(self.length - position)))
    }

    pub(super) fn set_length(&mut self, c: &mut Call<'_>, length: u64) -> Result<(), Stop> {
        self.length = length;
        c.store_size(self.this.offset(LENGTH), length)?;
        c.guest.write(self.data.offset(length), &[0])
    }

    /// Frees the block of a long string.
    pub(super) fn dispose(self, c: &mut Call<'_>) -> Result<(), Stop> {
        if self.is_local() {
            return Ok(());
        }
        let capacity = self.capacity(c)?;
        heap::free_for_object(c, self.data, capacity.wrapping_add(1))
    }

    /// Moves to a new block that holds `parts`. The caller sets the length.
    pub(super) fn relocate(
        &mut self,
        c: &mut Call<'_>,
        (data, capacity): (Pointer, u64),
        parts: &[Source],
    ) -> Result<(), Stop> {
        write_parts(c, data, parts)?;
        self.dispose(c)?;
        self.data = data;
        c.store_pointer(self.this, data)?;
        c.store_size(self.this.offset(LOCAL), capacity)
    }

    /// The three parts of the string once `source` has replaced a span.
    fn around<'a>(self, (position, removed): (u64, u64), source: Source<'a>) -> [Source<'a>; 3] {
        let end = position.wrapping_add(removed);
        [
            Source::Memory(self.data, position),
            source,
            Source::Memory(self.data.offset(end), self.length.wrapping_sub(end)),
        ]
    }

    /// Replaces the characters in a span: a position and a count.
    pub(super) fn splice(&mut self, c: &mut Call<'_>, span: (u64, u64), source: Source) -> Result<(), Failure> {
        let (position, removed) = span;
        if position > self.length || removed > self.length - position {
            return Err(c
                .misuse(format_args!("gets a range that is not in its string of {} characters", self.length))
                .into());
        }
        let (length, capacity) = ((self.length - removed).saturating_add(source.length()), self.capacity(c)?);
        let parts = self.around(span, source);
        if length > MAX_LENGTH {
            let member = if matches!(source, Source::Repeated(..)) {
                "_M_replace_aux"
            } else if position == self.length {
                "append"
            } else {
                "_M_replace"
            };
            return Err(throw(c, "St12length_error", format!("basic_string::{member}")));
        } else if length > capacity {
            let block = create(c, length, capacity)?;
            self.relocate(c, block, &parts)?;
        } else if let Source::Memory(start, count @ 1..) = source
            && distance(self.data, start) < self.length
            && parts[2].length() > 0
        {
            // Moving the tail would disturb a source that lies in the string itself.
            let copy = c.private_block(count)?;
            source.write(c, copy)?;
            self.splice(c, span, Source::Memory(copy, count))?;
            c.free_private_block(copy)?;
        } else {
            parts[2].write(c, self.data.offset(position + source.length()))?;
            source.write(c, self.data.offset(position))?;
        }
        Ok(self.set_length(c, length)?)
    }

    pub(super) fn assign(&mut self, c: &mut Call<'_>, source: Source) -> Result<(), Failure> {
        self.splice(c, (0, self.length), source)
    }

    /// Takes over the text of `other`, which is left empty, as a move constructor does.
    pub(super) fn construct_from(c: &mut Call<'_>, this: Pointer, mut other: Self) -> Result<(), Stop> {
        c.guest.copy(this, other.this, SIZE)?;
        if other.is_local() {
            c.store_pointer(this, this.offset(LOCAL))?;
        }
        other.data = other.this.offset(LOCAL);
        c.store_pointer(other.this, other.data)?;
        other.set_length(c, 0)
    }

    pub(super) fn swap(self, c: &mut Call<'_>, other: Self) -> Result<(), Stop> {
        c.swap_bytes(self.this, other.this, SIZE)?;
        for (now, was) in [(self, other), (other, self)] {
            if was.is_local() {
                c.store_pointer(now.this, now.this.offset(LOCAL))?;
            }
        }
        Ok(())
    }
}

fn out_of_range(c: &mut Call<'_>, context: &str, position: u64, size: u64) -> Failure {
    throw(c, "St12out_of_range", format!("{context}: __pos (which is {position}) > this->size() (which is {size})"))
}

fn write_parts(c: &mut Call<'_>, mut to: Pointer, parts: &[Source]) -> Result<(), Stop> {
    for part in parts {
        part.write(c, to)?;
        to = to.offset(part.length());
    }
    Ok(())
}

/// A block for `wanted` characters, with its capacity. A string that grows at least doubles.
pub(super) fn create(c: &mut Call<'_>, wanted: u64, old_capacity: u64) -> Result<(Pointer, u64), Failure> {
    if wanted > MAX_LENGTH {
        return Err(throw(c, "St12length_error", "basic_string::_M_create"));
    }
    let capacity =
        if wanted > old_capacity { wanted.max(old_capacity.saturating_mul(2)).min(MAX_LENGTH) } else { wanted };
    Ok((heap::allocate_for_object(c, capacity + 1)?, capacity))
}

/// Constructs or returns a string: the first argument is where it goes.
pub(super) fn give(c: &mut Call<'_>, source: Source) -> LibraryResult {
    let this = c.pointer(0)?;
    Text::construct(c, this, source)?;
    c.give(())
}
