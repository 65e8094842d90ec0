//! `std::stringbuf`. Its areas lie in a string, whose own length may lag behind what has been written.

use llvet_machine::Pointer;
use llvet_semantics::Stop;

use super::buffer::{self, Area, Buffer, EOF, FROM_CURRENT, Side, give_character, give_position, optional_character};
use super::{APPEND, AT_END, IN, OUT};
use crate::call::{Call, Failure, LibraryResult, on_linux64, sig};
use crate::cxx::abi::{WORD, address, give_two, long};
use crate::cxx::names::Members;
use crate::cxx::string::{self, Source, Text};

const MODE: u64 = buffer::SIZE;
const STRING: u64 = MODE + WORD;
pub(super) const SIZE: u64 = STRING + 32;
/// The least that a full buffer grows to.
const FIRST_CAPACITY: u64 = 512;

pub(in crate::cxx) const FUNCTIONS: &[Members] = &[(
    "{stringbuf}",
    &[
        on_linux64("C1Ev", sig!(fn(Ptr)), |c| construct(c, Passing::Copy)),
        on_linux64("C1E{mode}", sig!(fn(Ptr, Int)), |c| construct(c, Passing::Copy)),
        on_linux64("C1ERK{own_string}{mode}", sig!(fn(Ptr, Ptr, Int)), |c| construct(c, Passing::Copy)),
        on_linux64("C1EO{own_string}{mode}", sig!(fn(Ptr, Ptr, Int)), |c| construct(c, Passing::Move)),
        on_linux64("C1EOS4_", sig!(fn(Ptr, Ptr)), |c| {
            let (buffer, other) = (StringBuffer::argument(c, 0)?, StringBuffer::argument(c, 1)?);
            buffer.construct_from(c, other)?;
            c.give(())
        }),
        on_linux64("D1Ev", sig!(fn(Ptr)), |c| {
            StringBuffer::argument(c, 0)?.destroy(c)?;
            c.give(())
        }),
        on_linux64("3strEv KR3strEv", sig!(fn(Ptr, Ptr)), |c| StringBuffer::argument(c, 1)?.give_string(c)),
        on_linux64("O3strEv", sig!(fn(Ptr, Ptr)), |c| StringBuffer::argument(c, 1)?.give_up_string(c)),
        on_linux64("4viewEv", sig!(fn(Ptr) -> Pair), |c| StringBuffer::argument(c, 0)?.give_view(c)),
        on_linux64("3strERK{own_string}", sig!(fn(Ptr, Ptr)), |c| {
            StringBuffer::argument(c, 0)?.set_string(c, Passing::Copy)
        }),
        on_linux64("3strEO{own_string}", sig!(fn(Ptr, Ptr)), |c| {
            StringBuffer::argument(c, 0)?.set_string(c, Passing::Move)
        }),
        on_linux64("4swapERS4_", sig!(fn(Ptr, Ptr)), |c| {
            let (buffer, other) = (StringBuffer::argument(c, 0)?, StringBuffer::argument(c, 1)?);
            buffer.swap(c, other)?;
            c.give(())
        }),
        on_linux64("aSEOS4_", sig!(fn(Ptr, Ptr) -> Ptr), |c| {
            let (buffer, other) = (StringBuffer::argument(c, 0)?, StringBuffer::argument(c, 1)?);
            buffer.swap(c, other)?;
            other.clear(c)?;
            c.give_this()
        }),
        // Inlined code moves a buffer with these three.
        on_linux64("14__xfer_bufptrsC1ERKS4_PS4_ 14__xfer_bufptrsC2ERKS4_PS4_", sig!(fn(Ptr, Ptr, Ptr)), save_areas),
        on_linux64("14__xfer_bufptrsD1Ev 14__xfer_bufptrsD2Ev", sig!(fn(Ptr)), restore_areas),
        on_linux64("C1EOS4_ONS4_14__xfer_bufptrsE", sig!(fn(Ptr, Ptr, Ptr)), |c| {
            let (buffer, other) = (StringBuffer::argument(c, 0)?, StringBuffer::argument(c, 1)?);
            let (mode, text) = (other.mode(c)?, other.text(c)?);
            buffer.construct(c, mode)?;
            Text::construct_from(c, buffer.string(), text)?;
            c.give(())
        }),
        on_linux64("17_M_stringbuf_initE{mode}", sig!(fn(Ptr, Int)), |c| {
            let (buffer, mode) = (StringBuffer::argument(c, 0)?, c.int(1)?);
            c.store_int(buffer.0.this.offset(MODE), mode)?;
            buffer.rewind(c)?;
            c.give(())
        }),
        on_linux64("7_M_syncEP{c}mm", sig!(fn(Ptr, Ptr, Size, Size)), |c| {
            let (buffer, read, written) = (StringBuffer::argument(c, 0)?, c.size(2)?, c.size(3)?);
            if c.pointer(1)?.address != buffer.text(c)?.data.address {
                return Err(c.unsupported(format_args!("with an array of the program")).into());
            }
            buffer.place(c, read, written)?;
            c.give(())
        }),
        on_linux64("8_M_pbumpEP{c}S5_l", sig!(fn(Ptr, Ptr, Ptr, Long)), |c| {
            let (start, end, used) = (c.pointer(1)?, c.pointer(2)?, c.size(3)?);
            let area = Area::between(c, start, start, end).advanced(used);
            Buffer::argument(c, 0)?.set_area(c, Side::Put, area)?;
            c.give(())
        }),
        on_linux64("15_M_update_egptrEv", sig!(fn(Ptr)), |c| {
            StringBuffer::argument(c, 0)?.catch_up(c)?;
            c.give(())
        }),
        on_linux64("9showmanycEv", sig!(fn(Ptr) -> Long), |c| {
            let left = StringBuffer::argument(c, 0)?.readable(c)?.map_or(-1, |area| area.left() as i64);
            c.give(left)
        }),
        on_linux64("9underflowEv", sig!(fn(Ptr) -> Int), |c| {
            let buffer = StringBuffer::argument(c, 0)?;
            let character = if buffer.readable(c)?.is_some() { buffer.0.held(c)? } else { None };
            give_character(c, character)
        }),
        on_linux64("9pbackfailE{int}", sig!(fn(Ptr, Int) -> Int), |c| {
            let buffer = StringBuffer::argument(c, 0)?;
            let is_writable = buffer.mode(c)? & OUT != 0;
            buffer.0.step_back(c, is_writable)
        }),
        on_linux64("8overflowE{int}", sig!(fn(Ptr, Int) -> Int), overflow),
        on_linux64("7seekoffE{offset}{mode}", sig!(fn(Ptr, Long, Int, Int) -> Pair), |c| {
            let origin = c.int(2)?;
            seek(c, Some(origin))
        }),
        on_linux64("7seekposE{position}{mode}", sig!(fn(Ptr, Long, Member, Int) -> Pair), |c| seek(c, None)),
        on_linux64("6setbufEP{c}l", sig!(fn(Ptr, Ptr, Long) -> Ptr), |c| {
            if c.pointer(1)?.is_null() {
                c.give_this()
            } else {
                Err(c.unsupported(format_args!("with an array of the program")).into())
            }
        }),
    ],
)];

const SIDES: [Side; 2] = [Side::Get, Side::Put];
/// The three pointers of each area, as indices of the string. The put area's second counts from its first.
type Offsets = [[u64; 3]; 2];
const NO_AREA: [u64; 3] = [u64::MAX; 3];

/// How an overload takes a string.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Passing {
    Copy,
    Move,
}

#[derive(Clone, Copy)]
pub(super) struct StringBuffer(pub(super) Buffer);

impl StringBuffer {
    fn argument(c: &mut Call<'_>, index: usize) -> Result<Self, Stop> {
        Buffer::argument(c, index).map(Self)
    }

    fn string(self) -> Pointer {
        self.0.this.offset(STRING)
    }

    fn text(self, c: &mut Call<'_>) -> Result<Text, Stop> {
        Text::at(c, self.string())
    }

    fn mode(self, c: &mut Call<'_>) -> Result<i32, Stop> {
        c.load_int(self.0.this.offset(MODE))
    }

    fn construct(self, c: &mut Call<'_>, mode: i32) -> Result<(), Stop> {
        self.0.construct(c, "{stringbuf}")?;
        c.store_int(self.0.this.offset(MODE), mode)
    }

    /// Constructs from the arguments that start at `first`: perhaps a string, and perhaps a mode.
    pub(super) fn construct_as_asked(
        self,
        c: &mut Call<'_>,
        passing: Passing,
        first: usize,
        usual: i32,
        forced: i32,
    ) -> Result<(), Failure> {
        let count = c.parameter_count().saturating_sub(first);
        let mode = if count == 0 { usual } else { c.int(first + count - 1)? | forced };
        if count == 2 && passing == Passing::Move {
            let moved = Text::argument(c, first)?;
            Text::construct_from(c, self.string(), moved)?;
        } else {
            let source = if count == 2 { Source::string(c, first)? } else { Source::EMPTY };
            Text::construct(c, self.string(), source)?;
        }
        self.construct(c, mode)?;
        if count == 2 { Ok(self.rewind(c)?) } else { Ok(()) }
    }

    /// Does what the move constructor does.
    pub(super) fn construct_from(self, c: &mut Call<'_>, other: Self) -> Result<(), Failure> {
        let mode = other.mode(c)?;
        Text::construct(c, self.string(), Source::EMPTY)?;
        self.construct(c, mode)?;
        Ok(self.swap(c, other)?)
    }

    pub(super) fn destroy(self, c: &mut Call<'_>) -> Result<(), Stop> {
        self.text(c)?.dispose(c)
    }

    /// All that the buffer holds.
    fn contents(self, c: &mut Call<'_>) -> Result<(Pointer, u64), Stop> {
        let (get, put) = (self.0.area(c, Side::Get)?, self.0.area(c, Side::Put)?);
        if put.next.is_null() {
            return self.text(c).map(|text| (text.data, text.length));
        }
        let end = if put.next.address > get.end.address { put.next } else { get.end };
        Ok((put.start, c.char_type().distance(put.start, end)))
    }

    pub(super) fn give_string(self, c: &mut Call<'_>) -> LibraryResult {
        let (start, length) = self.contents(c)?;
        string::give(c, Source::Memory(start, length))
    }

    /// Returns the string itself, and is left empty.
    pub(super) fn give_up_string(self, c: &mut Call<'_>) -> LibraryResult {
        self.settle(c)?;
        let (result, text) = (c.pointer(0)?, self.text(c)?);
        Text::construct_from(c, result, text)?;
        self.place(c, 0, 0)?;
        c.give(())
    }

    pub(super) fn give_view(self, c: &mut Call<'_>) -> LibraryResult {
        let (start, length) = self.contents(c)?;
        give_two(long(length as i64), address(start))
    }

    /// Does what `str` does with the string in argument 1.
    pub(super) fn set_string(self, c: &mut Call<'_>, passing: Passing) -> LibraryResult {
        let mut new = Text::argument(c, 1)?;
        self.text(c)?.assign(c, new.whole())?;
        if passing == Passing::Move {
            new.set_length(c, 0)?;
        }
        self.rewind(c)?;
        c.give(())
    }

    pub(super) fn clear(self, c: &mut Call<'_>) -> Result<(), Stop> {
        self.text(c)?.set_length(c, 0)?;
        self.place(c, 0, 0)
    }

    /// Lays the areas over the string, for a start.
    fn rewind(self, c: &mut Call<'_>) -> Result<(), Stop> {
        let written = if self.mode(c)? & (AT_END | APPEND) != 0 { self.text(c)?.length } else { 0 };
        self.place(c, 0, written)
    }

    /// Lays the areas over the string, at these positions. Even without input, the get area's end marks the text's.
    fn place(self, c: &mut Call<'_>, read: u64, written: u64) -> Result<(), Stop> {
        let (text, mode) = (self.text(c)?, self.mode(c)?);
        let get = match mode & (IN | OUT) {
            0 => Area::NONE,
            OUT => Area::new(c, text.place(text.length), 0, 0),
            _ => Area::new(c, text.data, read, text.length),
        };
        let capacity = text.capacity(c)?;
        let put = if mode & OUT == 0 { Area::NONE } else { Area::new(c, text.data, written, capacity) };
        self.0.set_area(c, Side::Get, get)?;
        self.0.set_area(c, Side::Put, put)
    }

    /// Makes the string hold all the contents, and gives the two positions.
    fn settle(self, c: &mut Call<'_>) -> Result<(u64, u64), Stop> {
        let (_, length) = self.contents(c)?;
        self.text(c)?.set_length(c, length)?;
        Ok((self.0.area(c, Side::Get)?.used(), self.0.area(c, Side::Put)?.used()))
    }

    /// Settles the string, and gives the areas apart from where that lies.
    fn offsets(self, c: &mut Call<'_>) -> Result<Offsets, Stop> {
        self.settle(c)?;
        let (data, mut offsets) = (self.text(c)?.data, [NO_AREA; 2]);
        for (side, offsets) in SIDES.into_iter().zip(&mut offsets) {
            let area = self.0.area(c, side)?;
            let base = if let Side::Put = side { area.start } else { data };
            if !area.start.is_null() {
                let spans = [(data, area.start), (base, area.next), (data, area.end)];
                *offsets = spans.map(|(from, to)| c.char_type().distance(from, to));
            }
        }
        Ok(offsets)
    }

    fn set_offsets(self, c: &mut Call<'_>, offsets: Offsets) -> Result<(), Stop> {
        let text = self.text(c)?;
        SIDES.into_iter().zip(offsets).try_for_each(|(side, [start, next, end])| {
            let next = if let Side::Put = side { start.wrapping_add(next) } else { next };
            let area = Area::between(c, text.place(start), text.place(next), text.place(end));
            self.0.set_area(c, side, if start == NO_AREA[0] { Area::NONE } else { area })
        })
    }

    pub(super) fn swap(self, c: &mut Call<'_>, other: Self) -> Result<(), Stop> {
        let (offsets, other_offsets) = (self.offsets(c)?, other.offsets(c)?);
        let (text, other_text) = (self.text(c)?, other.text(c)?);
        text.swap(c, other_text)?;
        c.swap_bytes(self.0.this.offset(MODE), other.0.this.offset(MODE), 4)?;
        self.set_offsets(c, other_offsets)?;
        other.set_offsets(c, offsets)
    }

    /// Extends the get area over what has been written, and gives it.
    fn catch_up(self, c: &mut Call<'_>) -> Result<Area, Stop> {
        let (mut get, written) = (self.0.area(c, Side::Get)?, self.0.area(c, Side::Put)?.next);
        if written.address > get.end.address {
            get = if self.mode(c)? & IN != 0 {
                Area::between(c, get.start, get.next, written)
            } else {
                Area::new(c, written, 0, 0)
            };
            self.0.set_area(c, Side::Get, get)?;
        }
        Ok(get)
    }

    fn readable(self, c: &mut Call<'_>) -> Result<Option<Area>, Stop> {
        (self.mode(c)? & IN != 0).then(|| self.catch_up(c)).transpose()
    }
}

fn construct(c: &mut Call<'_>, passing: Passing) -> LibraryResult {
    StringBuffer::argument(c, 0)?.construct_as_asked(c, passing, 1, IN | OUT, 0)?;
    c.give(())
}

/// Notes a buffer that is to take over another's string, and that one's offsets.
fn save_areas(c: &mut Call<'_>) -> LibraryResult {
    let (record, from, to) = (c.pointer(0)?, StringBuffer::argument(c, 1)?, c.pointer(2)?);
    let offsets = from.offsets(c)?.into_iter().flatten().map(Pointer::from_address);
    c.store_pointers(record, &Vec::from_iter([to].into_iter().chain(offsets)))?;
    c.give(())
}

fn restore_areas(c: &mut Call<'_>) -> LibraryResult {
    let (record, mut offsets) = (c.pointer(0)?, Offsets::default());
    for (index, offset) in (1..).zip(offsets.as_flattened_mut()) {
        *offset = c.load_size(record.offset(index * WORD))?;
    }
    StringBuffer(Buffer::at(c.load_pointer(record)?)).set_offsets(c, offsets)?;
    c.give(())
}

fn overflow(c: &mut Call<'_>) -> LibraryResult {
    let buffer = StringBuffer::argument(c, 0)?;
    if buffer.mode(c)? & OUT == 0 {
        return c.give(EOF);
    }
    let Some(character) = optional_character(c, 1)? else { return c.give(0) };
    if buffer.0.area(c, Side::Put)?.left() == 0 {
        let held = buffer.0.area(c, Side::Get)?;
        let (read, written) = buffer.settle(c)?;
        let mut text = buffer.text(c)?;
        let capacity = text.capacity(c)?;
        if written >= capacity {
            let block = string::create(c, FIRST_CAPACITY.max(capacity.saturating_add(1)), capacity)?;
            text.relocate(c, block, &[Source::Memory(text.data, text.length + 1)])?;
        }
        buffer.place(c, read, written)?;
        // The get area gains the new character. Where the string had room, it gains only one.
        if buffer.mode(c)? & IN != 0 {
            let length = if written >= capacity { written } else { read + held.left() };
            buffer.0.set_area(c, Side::Get, Area::new(c, text.data, read, length + 1))?;
        }
    }
    buffer.0.put(c, character, |c, result| c.give(result))
}

/// Moves the sides in the last argument by the offset in argument 1, which without an origin is a position.
fn seek(c: &mut Call<'_>, origin: Option<i32>) -> LibraryResult {
    let (buffer, offset, asked) = (StringBuffer::argument(c, 0)?, c.long(1)?, c.int(3)? & (IN | OUT));
    let sides = asked & buffer.mode(c)?;
    let (is_position, origin) = (origin.is_none(), origin.unwrap_or(0));
    if sides == 0 || (asked == IN | OUT && !is_position && (origin == FROM_CURRENT || sides != asked)) {
        return give_position(-1);
    }
    let (get, put) = (buffer.catch_up(c)?, buffer.0.area(c, Side::Put)?);
    let own = if sides & IN != 0 { get } else { put };
    let length = c.char_type().distance(own.start, get.end);
    let base = [0, own.used(), length].get(origin as usize).copied().unwrap_or(0);
    let Some(target) = base.checked_add_signed(offset).filter(|&target| target <= length) else {
        return give_position(-1);
    };
    for (bit, side, area) in [(IN, Side::Get, get), (OUT, Side::Put, put)] {
        if sides & bit != 0 {
            buffer.0.set_area(c, side, Area::between(c, area.start, area.start, area.end).advanced(target))?;
        }
    }
    give_position(target as i64)
}
