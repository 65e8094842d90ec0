//! `std::string` and `std::wstring`: a pointer, a length, and 16 bytes that hold either a short text or the capacity of a long one.
//!
//! Its members come in many overloads, which differ in how they name a text. A [`Reader`] turns each way into a
//! [`Source`], and nearly every change is then one [`Text::splice`].

pub(super) mod access;
pub(super) mod edit;
pub(super) mod search;

use llvet_machine::Pointer;
use llvet_semantics::{Byte, Stop};

use super::character::CharType;
use super::heap;
use super::throw::throw;
use crate::call::{Call, Failure, LibraryResult};

const LENGTH: u64 = 8;
const LOCAL: u64 = 16;
pub(super) const SIZE: u64 = 32;

fn local_capacity(c: &Call<'_>) -> u64 {
    c.char_type().count(SIZE - LOCAL) - 1
}

fn max_length(c: &Call<'_>) -> u64 {
    c.char_type().count(u64::MAX / 4)
}

/// Characters that an operation takes, of the running function's type.
#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    Memory(Pointer, u64),
    Repeated(u32, u64),
    Characters(&'a [u32]),
    /// Narrow characters, which are widened if need be.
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
        let length = match c.char_type() {
            CharType::Narrow => c.text(start)?.len() as u64,
            CharType::Wide => c.span_characters(start, u64::MAX, |character| character == 0)?,
        };
        Ok(Self::Memory(start, length))
    }

    /// `const char *, size_t`, or an initialiser list.
    pub(super) fn counted(c: &mut Call<'_>, index: usize) -> Taken {
        Ok(Self::Memory(c.pointer(index)?, c.size(index + 1)?))
    }

    /// Two pointers or iterators.
    pub(super) fn range(c: &mut Call<'_>, index: usize) -> Taken {
        let start = c.pointer(index)?;
        Ok(Self::Memory(start, c.char_type().distance(start, c.pointer(index + 1)?)))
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
            Ok(Self::Memory(text.place(position), count))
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
            Self::Characters(characters) => characters.len() as u64,
            Self::Bytes(bytes) => bytes.len() as u64,
        }
    }

    pub(super) fn write(self, c: &mut Call<'_>, to: Pointer) -> Result<(), Stop> {
        match (self, c.char_type()) {
            _ if self.length() == 0 => Ok(()),
            (Self::Memory(from, length), char_type) => c.guest.copy(to, from, char_type.bytes(length)),
            (Self::Repeated(byte, length), CharType::Narrow) => c.guest.fill(to, Byte::defined(byte as u8), length),
            (Self::Repeated(character, length), wide) => {
                // Doubling what has been written needs no copy of it all on the host.
                c.store_character(to, character)?;
                let mut done = 1;
                while done < length {
                    let count = done.min(length - done);
                    c.move_characters(wide.offset(to, done), to, count)?;
                    done += count;
                }
                Ok(())
            }
            (Self::Bytes(bytes), CharType::Narrow) => c.guest.write(to, bytes),
            _ => self.inspect(c).and_then(|bytes| c.guest.write(to, &bytes)),
        }
    }

    /// The bytes that the characters have in memory.
    pub(super) fn inspect(self, c: &mut Call<'_>) -> Result<Vec<u8>, Stop> {
        let char_type = c.char_type();
        Ok(match self {
            _ if self.length() == 0 => Vec::new(),
            Self::Memory(start, length) => c.guest.inspect(start, char_type.bytes(length))?.to_vec(),
            Self::Repeated(character, length) => char_type.encode(std::iter::repeat_n(character, length as usize)),
            Self::Characters(characters) => char_type.encode(characters.iter().copied()),
            Self::Bytes(bytes) => char_type.encode(bytes.iter().map(|&byte| char_type.widen(byte))),
        })
    }

    /// The same, for characters that leave the program, and so may be undefined.
    pub(super) fn outgoing_bytes(self, c: &mut Call<'_>) -> Result<Vec<u8>, Stop> {
        match self {
            Self::Memory(start, length) => c.outgoing_bytes(start, c.char_type().bytes(length)),
            _ => self.inspect(c),
        }
    }

    pub(super) fn characters(self, c: &mut Call<'_>) -> Result<Vec<u32>, Stop> {
        let bytes = self.inspect(c)?;
        Ok(c.char_type().decode(&bytes).collect())
    }
}

/// A string object, and what its fields held when they were last read or written.
#[derive(Clone, Copy)]
pub(super) struct Text {
    this: Pointer,
    pub(super) data: Pointer,
    pub(super) length: u64,
    char_type: CharType,
}

impl Text {
    pub(super) fn at(c: &mut Call<'_>, this: Pointer) -> Result<Self, Stop> {
        let text = Self::unmeasured(c, this)?;
        Ok(Self { length: c.load_size(this.offset(LENGTH))?, ..text })
    }

    /// A string whose length may not have been set yet.
    fn unmeasured(c: &mut Call<'_>, this: Pointer) -> Result<Self, Stop> {
        Ok(Self { this, data: c.load_pointer(this)?, length: 0, char_type: c.char_type() })
    }

    /// The address of a character.
    pub(super) fn place(self, index: u64) -> Pointer {
        self.char_type.offset(self.data, index)
    }

    /// The reverse of [`place`](Self::place).
    pub(super) fn index_of(self, place: Pointer) -> u64 {
        self.char_type.distance(self.data, place)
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
        let block = if length > local_capacity(c) { Some(create(c, length, old_capacity)?) } else { None };
        let mut text =
            Self { this, data: block.map_or(this.offset(LOCAL), |(data, _)| data), length, char_type: c.char_type() };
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
        if self.is_local() { Ok(local_capacity(c)) } else { c.load_size(self.this.offset(LOCAL)) }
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
        c.store_character(self.place(length), 0)
    }

    /// Frees the block of a long string.
    pub(super) fn dispose(self, c: &mut Call<'_>) -> Result<(), Stop> {
        if self.is_local() {
            return Ok(());
        }
        let capacity = self.capacity(c)?;
        free(c, self.data, capacity)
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
        [Source::Memory(self.data, position), source, Source::Memory(self.place(end), self.length.wrapping_sub(end))]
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
        if length > max_length(c) {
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
            && self.index_of(start) < self.length
            && parts[2].length() > 0
        {
            // Moving the tail would disturb a source that lies in the string itself.
            let copy = c.private_block(self.char_type.bytes(count))?;
            source.write(c, copy)?;
            self.splice(c, span, Source::Memory(copy, count))?;
            c.free_private_block(copy)?;
        } else {
            parts[2].write(c, self.place(position + source.length()))?;
            source.write(c, self.place(position))?;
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
        to = c.char_type().offset(to, part.length());
    }
    Ok(())
}

/// A block for `wanted` characters, with its capacity. A string that grows at least doubles.
pub(super) fn create(c: &mut Call<'_>, wanted: u64, old_capacity: u64) -> Result<(Pointer, u64), Failure> {
    if wanted > max_length(c) {
        return Err(throw(c, "St12length_error", "basic_string::_M_create"));
    }
    let capacity =
        if wanted > old_capacity { wanted.max(old_capacity.saturating_mul(2)).min(max_length(c)) } else { wanted };
    Ok((heap::allocate_for_object(c, c.char_type().bytes(capacity + 1))?, capacity))
}

fn free(c: &mut Call<'_>, data: Pointer, capacity: u64) -> Result<(), Stop> {
    heap::free_for_object(c, data, c.char_type().bytes(capacity.wrapping_add(1)))
}

/// What `char_traits::compare` gives for two characters: their difference, or for wide ones only its sign.
pub(super) fn difference(c: &Call<'_>, a: u32, b: u32) -> i32 {
    match c.char_type() {
        CharType::Narrow => a as i32 - b as i32,
        CharType::Wide => c.target().compare_wide(a, b) as i32,
    }
}

/// Makes a string that the program can only read, whose text goes into `room`.
pub(super) fn construct_over(c: &mut Call<'_>, this: Pointer, room: Pointer, text: &[u8]) -> Result<(), Stop> {
    let length = Pointer::from_address(text.len() as u64);
    c.write_text(room, text)?;
    c.store_pointers(this, &[room, length, length])
}

/// Constructs or returns a string: the first argument is where it goes.
pub(super) fn give(c: &mut Call<'_>, source: Source) -> LibraryResult {
    let this = c.pointer(0)?;
    Text::construct(c, this, source)?;
    c.give(())
}
