//! `std::streambuf`: its get and put areas, its public members, and what its virtual ones do by default.

use llvet_machine::{Kind, Pointer};
use llvet_semantics::{Stop, Value};

use super::file_buffer::LONG_TEXT;
use super::{OnThrow, Stream};
use crate::call::{Call, LibraryResult, on_linux64, sig};
use crate::cxx::abi::{Rest, WORD, address, give_two, int, long, nothing};
use crate::cxx::character::CharType;
use crate::cxx::names::Members;
use crate::cxx::string::Source;
use crate::cxx::{classes, locale};

pub(super) const EOF: i32 = -1;
/// The value of `seekdir` between the start and the end.
pub(super) const FROM_CURRENT: i32 = 1;

const LOCALE: u64 = 56;
pub(super) const SIZE: u64 = 64;

/// The virtual functions, as their slots.
#[derive(Clone, Copy)]
pub(super) enum Virtual {
    Imbue = 2,
    SetBuffer,
    SeekOffset,
    SeekPosition,
    Sync,
    Available,
    Read,
    Underflow,
    TakeUnderflow,
    PutBack,
    Write,
    Overflow,
}

/// One of a buffer's two areas, as the offset of its three pointers.
#[derive(Clone, Copy)]
pub(super) enum Side {
    Get = 8,
    Put = 32,
}

#[derive(Clone, Copy)]
pub(super) struct Area {
    pub(super) start: Pointer,
    pub(super) next: Pointer,
    pub(super) end: Pointer,
    char_type: CharType,
}

impl Area {
    pub(super) const NONE: Self =
        Self { start: Pointer::NULL, next: Pointer::NULL, end: Pointer::NULL, char_type: CharType::Narrow };

    pub(super) fn between(c: &Call<'_>, start: Pointer, next: Pointer, end: Pointer) -> Self {
        Self { start, next, end, char_type: c.char_type() }
    }

    /// The area of `size` characters at `start`, of which `used` have been passed.
    pub(super) fn new(c: &Call<'_>, start: Pointer, used: u64, size: u64) -> Self {
        Self::between(c, start, start, c.char_type().offset(start, size)).advanced(used)
    }

    /// The array that an argument points to, with its length after it.
    pub(super) fn argument(c: &mut Call<'_>, index: usize) -> Result<Self, Stop> {
        let (start, size) = (c.pointer(index)?, c.long(index + 1)?);
        Ok(Self::new(c, start, 0, size.max(0) as u64))
    }

    pub(super) fn advanced(self, count: u64) -> Self {
        Self { next: self.char_type.offset(self.next, count), ..self }
    }

    pub(super) fn used(self) -> u64 {
        self.char_type.count(self.next.address.saturating_sub(self.start.address))
    }

    pub(super) fn left(self) -> u64 {
        self.char_type.count(self.end.address.saturating_sub(self.next.address))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Buffer {
    pub(super) this: Pointer,
    /// The stream whose operation this is, and which takes what the buffer throws.
    pub(super) user: Option<(Stream, OnThrow)>,
}

pub(in crate::cxx) const FUNCTIONS: &[Members] = &[
    (
        "{streambuf}",
        &[
            on_linux64("C1Ev", sig!(fn(Ptr)), |c| {
                Buffer::argument(c, 0)?.construct(c, "{streambuf}")?;
                c.give(())
            }),
            on_linux64("C1ERKS2_", sig!(fn(Ptr, Ptr)), |c| {
                Buffer::argument(c, 0)?.construct(c, "{streambuf}")?;
                copy(c)
            }),
            on_linux64("aSERKS2_", sig!(fn(Ptr, Ptr) -> Ptr), copy),
            on_linux64("4swapERS2_", sig!(fn(Ptr, Ptr)), |c| {
                let (this, other) = (c.pointer(0)?, c.pointer(1)?);
                c.swap_bytes(this.offset(WORD), other.offset(WORD), LOCALE - WORD)?;
                c.give(())
            }),
            on_linux64("D1Ev", sig!(fn(Ptr)), nothing),
            on_linux64("6getlocEv", sig!(fn(Ptr, Ptr)), locale::give_classic),
            on_linux64("8pubimbueERKSt6locale", sig!(fn(Ptr, Ptr, Ptr)), |c| {
                let (old, buffer, new) = (c.pointer(0)?, Buffer::argument(c, 1)?, c.pointer(2)?);
                locale::construct(c, old)?;
                let imbue = c.virtual_function(buffer.this, Virtual::Imbue as u64)?;
                c.hand_over(imbue, vec![address(buffer.this), address(new)])
            }),
            on_linux64("5ebackEv", sig!(fn(Ptr) -> Ptr), |c| c.give_field(Side::Get as u64, Kind::Pointer)),
            on_linux64("4gptrEv", sig!(fn(Ptr) -> Ptr), |c| c.give_field(Side::Get as u64 + WORD, Kind::Pointer)),
            on_linux64("5egptrEv", sig!(fn(Ptr) -> Ptr), |c| c.give_field(Side::Get as u64 + 2 * WORD, Kind::Pointer)),
            on_linux64("5pbaseEv", sig!(fn(Ptr) -> Ptr), |c| c.give_field(Side::Put as u64, Kind::Pointer)),
            on_linux64("4pptrEv", sig!(fn(Ptr) -> Ptr), |c| c.give_field(Side::Put as u64 + WORD, Kind::Pointer)),
            on_linux64("5epptrEv", sig!(fn(Ptr) -> Ptr), |c| c.give_field(Side::Put as u64 + 2 * WORD, Kind::Pointer)),
            on_linux64("4setgEP{c}S3_S3_", sig!(fn(Ptr, Ptr, Ptr, Ptr)), |c| set_area(c, Side::Get, [1, 2, 3])),
            on_linux64("4setpEP{c}S3_", sig!(fn(Ptr, Ptr, Ptr)), |c| set_area(c, Side::Put, [1, 1, 2])),
            on_linux64("5gbumpEi", sig!(fn(Ptr, Int)), |c| bump(c, Side::Get)),
            on_linux64("12__safe_gbumpEl", sig!(fn(Ptr, Long)), |c| bump(c, Side::Get)),
            on_linux64("5pbumpEi", sig!(fn(Ptr, Int)), |c| bump(c, Side::Put)),
            on_linux64("12__safe_pbumpEl", sig!(fn(Ptr, Long)), |c| bump(c, Side::Put)),
            on_linux64("9pubsetbufEP{c}l", sig!(fn(Ptr, Ptr, Long) -> Ptr), |c| c.delegate(Virtual::SetBuffer as u64)),
            on_linux64("10pubseekoffE{offset}{mode}", sig!(fn(Ptr, Long, Int, Int) -> Pair), |c| {
                c.delegate(Virtual::SeekOffset as u64)
            }),
            on_linux64("10pubseekposE{position}{mode}", sig!(fn(Ptr, Long, Member, Int) -> Pair), |c| {
                c.delegate(Virtual::SeekPosition as u64)
            }),
            on_linux64("7pubsyncEv", sig!(fn(Ptr) -> Int), |c| c.delegate(Virtual::Sync as u64)),
            on_linux64("5sgetnEP{c}l", sig!(fn(Ptr, Ptr, Long) -> Long), |c| c.delegate(Virtual::Read as u64)),
            on_linux64("5sputnEPK{c}l", sig!(fn(Ptr, Ptr, Long) -> Long), |c| c.delegate(Virtual::Write as u64)),
            on_linux64("8in_availEv", sig!(fn(Ptr) -> Long), |c| {
                Buffer::argument(c, 0)?.available(c, |c, count| c.give(count))
            }),
            on_linux64("5sgetcEv", sig!(fn(Ptr) -> Int), |c| Buffer::argument(c, 0)?.peek(c, give_character)),
            on_linux64("6sbumpcEv", sig!(fn(Ptr) -> Int), |c| Buffer::argument(c, 0)?.take(c, give_character)),
            on_linux64("6snextcEv", sig!(fn(Ptr) -> Int), |c| {
                let buffer = Buffer::argument(c, 0)?;
                buffer
                    .take(c, move |c, taken| if taken.is_some() { buffer.peek(c, give_character) } else { c.give(EOF) })
            }),
            on_linux64("7sungetcEv", sig!(fn(Ptr) -> Int), |c| {
                Buffer::argument(c, 0)?.put_back(c, None, |c, result| c.give(result))
            }),
            on_linux64("9sputbackcE{c}", sig!(fn(Ptr, Char) -> Int), |c| {
                let character = c.character(1)?;
                Buffer::argument(c, 0)?.put_back(c, Some(character), |c, result| c.give(result))
            }),
            on_linux64("5sputcE{c}", sig!(fn(Ptr, Char) -> Int), |c| {
                let character = c.character(1)?;
                Buffer::argument(c, 0)?.put(c, character, |c, result| c.give(result))
            }),
            on_linux64("6setbufEP{c}l", sig!(fn(Ptr, Ptr, Long) -> Ptr), |c| c.give_this()),
            on_linux64("7seekoffE{offset}{mode}", sig!(fn(Ptr, Long, Int, Int) -> Pair), |_| give_position(-1)),
            on_linux64("7seekposE{position}{mode}", sig!(fn(Ptr, Long, Member, Int) -> Pair), |_| give_position(-1)),
            on_linux64("4syncEv", sig!(fn(Ptr) -> Int), |c| c.give(0)),
            on_linux64("9showmanycEv", sig!(fn(Ptr) -> Long), |c| c.give(0)),
            on_linux64("9underflowEv", sig!(fn(Ptr) -> Int), |c| c.give(EOF)),
            on_linux64("9pbackfailE{int} 8overflowE{int}", sig!(fn(Ptr, Int) -> Int), |c| c.give(EOF)),
            on_linux64("5uflowEv", sig!(fn(Ptr) -> Int), |c| {
                let buffer = Buffer::argument(c, 0)?;
                buffer.call_for_character(c, Virtual::Underflow, move |c, found| {
                    if found.is_none() {
                        return c.give(EOF);
                    }
                    let next = buffer.area(c, Side::Get)?.next;
                    buffer.advance(c, Side::Get, 1)?;
                    let character = c.load_character(next)?;
                    give_character(c, Some(character))
                })
            }),
            on_linux64("6xsgetnEP{c}l", sig!(fn(Ptr, Ptr, Long) -> Long), |c| {
                let (buffer, array) = (Buffer::argument(c, 0)?, Area::argument(c, 1)?);
                read(c, buffer, array)
            }),
            on_linux64("6xsputnEPK{c}l", sig!(fn(Ptr, Ptr, Long) -> Long), |c| {
                let (buffer, array) = (Buffer::argument(c, 0)?, Area::argument(c, 1)?);
                write(c, buffer, array)
            }),
        ],
    ),
    ("{streambuf} {filebuf}", &[on_linux64("5imbueERKSt6locale", sig!(fn(Ptr, Ptr)), nothing)]),
];

impl Buffer {
    pub(super) fn at(this: Pointer) -> Self {
        Self { this, user: None }
    }

    pub(super) fn argument(c: &mut Call<'_>, index: usize) -> Result<Self, Stop> {
        c.pointer(index).map(Self::at)
    }

    pub(super) fn used_by(self, stream: Stream, on_throw: OnThrow) -> Self {
        Self { user: Some((stream, on_throw)), ..self }
    }

    pub(super) fn construct(self, c: &mut Call<'_>, class: &str) -> Result<(), Stop> {
        c.zero(self.this, LOCALE)?;
        classes::set_class(c, self.this, &c.char_type().name(class))?;
        locale::construct(c, self.this.offset(LOCALE))
    }

    pub(super) fn area(self, c: &mut Call<'_>, side: Side) -> Result<Area, Stop> {
        let mut load = |index| c.load_pointer(self.this.offset(side as u64 + index * WORD));
        let (start, next, end) = (load(0)?, load(1)?, load(2)?);
        Ok(Area::between(c, start, next, end))
    }

    pub(super) fn set_area(self, c: &mut Call<'_>, side: Side, area: Area) -> Result<(), Stop> {
        c.store_pointers(self.this.offset(side as u64), &[area.start, area.next, area.end])
    }

    pub(super) fn advance(self, c: &mut Call<'_>, side: Side, count: i64) -> Result<(), Stop> {
        let field = self.this.offset(side as u64 + WORD);
        let next = c.load_pointer(field)?;
        c.store_pointer(field, c.char_type().offset(next, count as u64))
    }

    /// Whether `xsputn` is the library's, and would only copy `length` characters into a put area with `room` for them.
    pub(super) fn only_copies(self, c: &mut Call<'_>, length: u64, room: u64) -> Result<bool, Stop> {
        let own = c.virtual_function(self.this, Virtual::Write as u64)?.address;
        let mut is = |name| c.library_function(&c.char_type().name(name)).map(|function| function.address == own);
        Ok(is("_ZN{streambuf}6xsputnEPK{c}l")? || (length < room.min(LONG_TEXT) && is("_ZN{filebuf}6xsputnEPK{c}l")?))
    }

    /// Calls a virtual function, and goes on with the integer or position that it returns.
    pub(super) fn call(
        self,
        c: &mut Call<'_>,
        function: Virtual,
        mut args: Vec<Value>,
        rest: impl Rest<i64>,
    ) -> LibraryResult {
        let callee = c.virtual_function(self.this, function as u64)?;
        args.insert(0, address(self.this));
        let returned = move |c: &mut Call<'_>, value: Value| {
            let result = c.returned_integer(&value)?;
            rest(c, result)
        };
        let Some((stream, on_throw)) = self.user else { return c.call_back(callee, args, returned) };
        c.try_call(callee, args, move |c, result| match result {
            Ok(value) => returned(c, value),
            Err(thrown) => stream.absorb(c, thrown, on_throw),
        })
    }

    pub(super) fn call_for_character(
        self,
        c: &mut Call<'_>,
        function: Virtual,
        rest: impl Rest<Option<u32>>,
    ) -> LibraryResult {
        self.call(c, function, Vec::new(), |c, result| rest(c, character_of(c, result)))
    }

    /// Does what `in_avail` does.
    pub(super) fn available(self, c: &mut Call<'_>, rest: impl Rest<i64>) -> LibraryResult {
        match self.area(c, Side::Get)?.left() {
            0 => self.call(c, Virtual::Available, Vec::new(), rest),
            left => rest(c, left as i64),
        }
    }

    /// The next character of the get area, if it has one.
    pub(super) fn held(self, c: &mut Call<'_>) -> Result<Option<u32>, Stop> {
        let area = self.area(c, Side::Get)?;
        (area.left() > 0).then(|| c.load_character(area.next)).transpose()
    }

    /// Does what `sgetc` does.
    pub(super) fn peek(self, c: &mut Call<'_>, rest: impl Rest<Option<u32>>) -> LibraryResult {
        match self.held(c)? {
            None => self.call_for_character(c, Virtual::Underflow, rest),
            character => rest(c, character),
        }
    }

    /// Does what `sbumpc` does.
    pub(super) fn take(self, c: &mut Call<'_>, rest: impl Rest<Option<u32>>) -> LibraryResult {
        let Some(character) = self.held(c)? else { return self.call_for_character(c, Virtual::TakeUnderflow, rest) };
        self.advance(c, Side::Get, 1)?;
        rest(c, Some(character))
    }

    /// Does what `sputbackc` does, or without a character `sungetc`.
    pub(super) fn put_back(self, c: &mut Call<'_>, character: Option<u32>, rest: impl Rest<i64>) -> LibraryResult {
        let area = self.area(c, Side::Get)?;
        if area.used() > 0 {
            let previous = c.load_character(area.advanced(u64::MAX).next)?;
            if character.is_none_or(|character| character == previous) {
                self.advance(c, Side::Get, -1)?;
                return rest(c, (previous as i32).into());
            }
        }
        self.call(c, Virtual::PutBack, vec![int(int_type(character))], rest)
    }

    /// The body of `pbackfail` for a buffer that can only step back in its get area.
    pub(super) fn step_back(self, c: &mut Call<'_>, is_writable: bool) -> LibraryResult {
        let (area, character) = (self.area(c, Side::Get)?, optional_character(c, 1)?);
        let previous = area.advanced(u64::MAX).next;
        if area.used() == 0 || (character.is_some() && !is_writable && character != Some(c.load_character(previous)?)) {
            return c.give(EOF);
        }
        Source::Characters(character.as_slice()).write(c, previous)?;
        self.advance(c, Side::Get, -1)?;
        c.give(character.unwrap_or(0))
    }

    /// Does what `sputc` does.
    pub(super) fn put(self, c: &mut Call<'_>, character: u32, rest: impl Rest<i64>) -> LibraryResult {
        let area = self.area(c, Side::Put)?;
        if area.left() == 0 {
            return self.call(c, Virtual::Overflow, vec![int(character as i32)], rest);
        }
        c.store_character(area.next, character)?;
        self.advance(c, Side::Put, 1)?;
        rest(c, (character as i32).into())
    }
}

/// Returns a `pos_type`, whose conversion state is always the initial one.
pub(super) fn give_position(offset: i64) -> LibraryResult {
    give_two(long(offset), long(0))
}

pub(super) fn give_character(c: &mut Call<'_>, character: Option<u32>) -> LibraryResult {
    c.give(int_type(character))
}

/// The character in an `int_type` argument.
pub(super) fn optional_character(c: &mut Call<'_>, index: usize) -> Result<Option<u32>, Stop> {
    c.int(index).map(|value| character_of(c, value.into()))
}

fn int_type(character: Option<u32>) -> i32 {
    character.map_or(EOF, |character| character as i32)
}

pub(super) fn character_of(c: &Call<'_>, int_type: i64) -> Option<u32> {
    (int_type != EOF.into()).then(|| c.char_type().truncate(int_type))
}

fn copy(c: &mut Call<'_>) -> LibraryResult {
    let (this, other) = (c.pointer(0)?, c.pointer(1)?);
    c.guest.copy(this.offset(WORD), other.offset(WORD), LOCALE - WORD)?;
    c.give(this)
}

fn set_area(c: &mut Call<'_>, side: Side, [start, next, end]: [usize; 3]) -> LibraryResult {
    let (start, next, end) = (c.pointer(start)?, c.pointer(next)?, c.pointer(end)?);
    let area = Area::between(c, start, next, end);
    Buffer::argument(c, 0)?.set_area(c, side, area)?;
    c.give(())
}

fn bump(c: &mut Call<'_>, side: Side) -> LibraryResult {
    let count = c.integer(1)?;
    Buffer::argument(c, 0)?.advance(c, side, count)?;
    c.give(())
}

/// Moves as much as one of the buffer's areas allows between it and the caller's array.
pub(super) fn transfer(c: &mut Call<'_>, buffer: Buffer, side: Side, array: &mut Area) -> Result<(), Stop> {
    let area = buffer.area(c, side)?;
    let count = area.left().min(array.left());
    if count > 0 {
        match side {
            Side::Get => c.move_characters(array.next, area.next, count)?,
            Side::Put => c.move_characters(area.next, array.next, count)?,
        }
        buffer.advance(c, side, count as i64)?;
        *array = array.advanced(count);
    }
    Ok(())
}

/// Does what `xsgetn` does by default.
pub(super) fn read(c: &mut Call<'_>, buffer: Buffer, mut array: Area) -> LibraryResult {
    transfer(c, buffer, Side::Get, &mut array)?;
    if array.left() == 0 {
        return c.give(array.used());
    }
    buffer.call_for_character(c, Virtual::TakeUnderflow, move |c, character| {
        let Some(character) = character else { return c.give(array.used()) };
        c.store_character(array.next, character)?;
        read(c, buffer, array.advanced(1))
    })
}

/// Does what `xsputn` does by default.
pub(super) fn write(c: &mut Call<'_>, buffer: Buffer, mut array: Area) -> LibraryResult {
    transfer(c, buffer, Side::Put, &mut array)?;
    if array.left() == 0 {
        return c.give(array.used());
    }
    // A structure's padding may fall here as well as in the area, so an undefined byte only warns.
    let bytes = Source::Memory(array.next, 1).outgoing_bytes(c)?;
    let character = c.char_type().decode(&bytes).next();
    buffer.call(c, Virtual::Overflow, vec![int(int_type(character))], move |c, result| {
        if result == EOF.into() { c.give(array.used()) } else { write(c, buffer, array.advanced(1)) }
    })
}
