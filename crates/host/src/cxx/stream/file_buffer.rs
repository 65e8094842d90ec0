//! The members of `std::filebuf`.

use std::io::SeekFrom;

use llvet_machine::Pointer;
use llvet_semantics::Stop;

use super::buffer::{self, Area, Buffer, EOF, FROM_CURRENT, Side, give_character, give_position, optional_character};
use super::file::{FileBuffer, Phase, basic_file_offset, recorded, succeeded};
use super::{APPEND, IN, OUT};
use crate::call::{Call, Failure, LibraryResult, on_linux64, sig};
use crate::cxx::abi::nothing;
use crate::cxx::character::CharType;
use crate::cxx::names::Members;
use crate::cxx::string::Source;
use crate::linux::fs::descriptor::{Descriptors, descriptor_metadata, seek_from};
use crate::linux::fs::paths::Name;

/// A text of this many bytes goes straight to the file.
pub(super) const LONG_TEXT: u64 = 1024;

pub(in crate::cxx) const FUNCTIONS: &[Members] = &[
    (
        "St12__basic_fileIcE",
        &[
            on_linux64("D1Ev", sig!(fn(Ptr)), nothing),
            on_linux64("7is_openEv", sig!(fn(Ptr) -> Bool), |c| {
                let buffer = c.field(basic_file_offset(c).wrapping_neg())?;
                FileBuffer(Buffer::at(buffer)).give_is_open(c)
            }),
        ],
    ),
    (
        "{filebuf}",
        &[
            on_linux64("C1Ev", sig!(fn(Ptr)), |c| {
                FileBuffer::argument(c, 0)?.construct(c)?;
                c.give(())
            }),
            on_linux64("C1EOS2_", sig!(fn(Ptr, Ptr)), |c| {
                FileBuffer::argument(c, 0)?.construct(c)?;
                swap(c)
            }),
            on_linux64("aSEOS2_", sig!(fn(Ptr, Ptr) -> Ptr), |c| {
                let (buffer, other) = (FileBuffer::argument(c, 0)?, FileBuffer::argument(c, 1)?);
                buffer.take_over(c, other)?;
                c.give_this()
            }),
            on_linux64("4swapERS2_", sig!(fn(Ptr, Ptr)), swap),
            on_linux64("7is_openEv", sig!(fn(Ptr) -> Bool), |c| FileBuffer::argument(c, 0)?.give_is_open(c)),
            on_linux64("4openEPKc{mode}", sig!(fn(Ptr, Ptr, Int) -> Ptr), |c| open(c, PathType::CString)),
            on_linux64("4openERK{path}{mode}", sig!(fn(Ptr, Ptr, Int) -> Ptr), |c| open(c, PathType::String)),
            on_linux64("5closeEv", sig!(fn(Ptr) -> Ptr), |c| {
                let buffer = FileBuffer::argument(c, 0)?;
                let is_closed = buffer.close(c)?;
                c.give(if is_closed { buffer.0.this } else { Pointer::NULL })
            }),
            on_linux64("D1Ev", sig!(fn(Ptr)), |c| {
                FileBuffer::argument(c, 0)?.destroy(c)?;
                c.give(())
            }),
            on_linux64("4syncEv", sig!(fn(Ptr) -> Int), |c| {
                let is_written = succeeded(FileBuffer::argument(c, 0)?.flush(c))?.is_some();
                c.give(if is_written { 0 } else { -1 })
            }),
            on_linux64("6setbufEP{c}l", sig!(fn(Ptr, Ptr, Long) -> Ptr), |c| {
                let (block, size) = (c.pointer(1)?, c.long(2)?);
                FileBuffer::argument(c, 0)?.set_block(c, block, size)?;
                c.give_this()
            }),
            on_linux64("9showmanycEv", sig!(fn(Ptr) -> Long), available),
            on_linux64("9underflowEv", sig!(fn(Ptr) -> Int), |c| {
                let character = FileBuffer::argument(c, 0)?.peek(c)?;
                give_character(c, character)
            }),
            on_linux64("9pbackfailE{int}", sig!(fn(Ptr, Int) -> Int), put_back),
            on_linux64("8overflowE{int}", sig!(fn(Ptr, Int) -> Int), |c| {
                let (buffer, character) = (FileBuffer::argument(c, 0)?, optional_character(c, 1)?);
                let is_written =
                    buffer.allows(c, OUT | APPEND)? && succeeded(overflow(c, buffer, character))?.is_some();
                if is_written { c.give(character.unwrap_or(0)) } else { c.give(EOF) }
            }),
            on_linux64("6xsgetnEP{c}l", sig!(fn(Ptr, Ptr, Long) -> Long), read),
            on_linux64("6xsputnEPK{c}l", sig!(fn(Ptr, Ptr, Long) -> Long), write),
            on_linux64("7seekoffE{offset}{mode}", sig!(fn(Ptr, Long, Int, Int) -> Pair), |c| {
                let origin = c.int(2)?;
                seek(c, origin)
            }),
            on_linux64("7seekposE{position}{mode}", sig!(fn(Ptr, Long, Member, Int) -> Pair), |c| seek(c, 0)),
        ],
    ),
];

/// How an overload takes the name of its file.
#[derive(Clone, Copy)]
pub(super) enum PathType {
    CString,
    String,
}

impl FileBuffer {
    fn argument(c: &mut Call<'_>, index: usize) -> Result<Self, Stop> {
        Buffer::argument(c, index).map(Self)
    }

    pub(super) fn give_is_open(self, c: &mut Call<'_>) -> LibraryResult {
        let is_open = self.descriptor(c)?.is_some();
        c.give(is_open)
    }

    /// Does what assignment does.
    pub(super) fn take_over(self, c: &mut Call<'_>, other: Self) -> Result<(), Failure> {
        self.close(c)?;
        Ok(self.swap(c, other)?)
    }

    /// Opens the file that argument `index` names, with the mode after it, and says whether that worked.
    pub(super) fn open_as_asked(
        self,
        c: &mut Call<'_>,
        path: PathType,
        index: usize,
        forced: i32,
    ) -> Result<bool, Failure> {
        let given = c.pointer(index)?;
        let name = match path {
            PathType::CString => given,
            PathType::String => c.load_pointer(given)?,
        };
        let (name, mode) = (Name::relative(c.text(name)?.to_vec()), c.int(index + 1)? | forced);
        self.open(c, &name, mode)
    }
}

fn open(c: &mut Call<'_>, path: PathType) -> LibraryResult {
    let buffer = FileBuffer::argument(c, 0)?;
    let is_open = buffer.open_as_asked(c, path, 1, 0)?;
    c.give(if is_open { buffer.0.this } else { Pointer::NULL })
}

fn swap(c: &mut Call<'_>) -> LibraryResult {
    let (buffer, other) = (FileBuffer::argument(c, 0)?, FileBuffer::argument(c, 1)?);
    buffer.swap(c, other)?;
    c.give(())
}

/// Beyond the end of a file, the count is negative.
fn available(c: &mut Call<'_>) -> LibraryResult {
    let buffer = FileBuffer::argument(c, 0)?;
    let (Some(descriptor), true) = (buffer.descriptor(c)?, buffer.allows(c, IN)?) else { return c.give(-1) };
    let size = descriptor_metadata(c, descriptor).map_or(0, |metadata| metadata.size);
    let position = succeeded(buffer.seek_file(c, SeekFrom::Current(0)))?;
    let channel = c.state.get::<Descriptors>().get(descriptor).ok().and_then(|file| file.channel());
    let queued = channel.and_then(|channel| channel.unread().ok()).unwrap_or(0) as u64;
    let held = buffer.0.area(c, Side::Get)?.left();
    c.give(position.map_or(queued, |position| size.wrapping_sub(position)).wrapping_add(held))
}

fn put_back(c: &mut Call<'_>) -> LibraryResult {
    let (buffer, character) = (FileBuffer::argument(c, 0)?, optional_character(c, 1)?);
    if !buffer.allows(c, IN)? || succeeded(buffer.stop_writing(c))?.is_none() {
        return c.give(EOF);
    }
    let had_put_back = buffer.has_put_back(c)?;
    let previous = if buffer.0.area(c, Side::Get)?.used() > 0 {
        buffer.0.advance(c, Side::Get, -1)?;
        buffer.0.held(c)?
    } else if succeeded(buffer.reposition(c, SeekFrom::Current(-1)))?.is_some() {
        buffer.peek(c)?
    } else {
        None
    };
    match character {
        _ if previous.is_none() => c.give(EOF),
        None => c.give(0),
        Some(_) if character == previous => give_character(c, character),
        Some(_) if had_put_back => c.give(EOF),
        Some(other) => {
            buffer.begin_put_back(c, other)?;
            c.give(other)
        }
    }
}

fn overflow(c: &mut Call<'_>, buffer: FileBuffer, character: Option<u32>) -> Result<(), Failure> {
    if buffer.is_in(c, Phase::Reading)? {
        buffer.reposition(c, SeekFrom::Current(0))?;
    }
    let is_holding = buffer.0.area(c, Side::Put)?.used() > 0;
    if !is_holding && buffer.capacity(c)? == 0 {
        buffer.write(c, Source::Characters(character.as_slice()))?;
        return Ok(buffer.enter(c, Phase::Writing)?);
    } else if !is_holding {
        buffer.reset(c, Phase::Writing, 0)?;
    }
    // The block has room for one character beyond the put area.
    let area = buffer.0.area(c, Side::Put)?;
    if let Some(character) = character
        && area.next.address <= area.end.address
    {
        c.store_character(area.next, character)?;
        buffer.0.advance(c, Side::Put, 1)?;
    }
    if is_holding { buffer.flush(c) } else { Ok(()) }
}

/// What is longer than the get area is read straight into the caller's array.
fn read(c: &mut Call<'_>) -> LibraryResult {
    let (buffer, mut array) = (FileBuffer::argument(c, 0)?, Area::argument(c, 1)?);
    if buffer.has_put_back(c)? {
        buffer::transfer(c, buffer.0, Side::Get, &mut array)?;
        buffer.end_put_back(c)?;
    } else if succeeded(buffer.stop_writing(c))?.is_none() {
        return c.give(0);
    }
    if c.char_type() == CharType::Wide || array.left() <= buffer.capacity(c)?.max(1) || !buffer.allows(c, IN)? {
        return buffer::read(c, buffer.0, array);
    }
    buffer::transfer(c, buffer.0, Side::Get, &mut array)?;
    while array.left() > 0 {
        let bytes = buffer.read(c, array.left(), "xsgetn")?;
        if bytes.is_empty() {
            buffer.reset(c, Phase::Idle, 0)?;
            return c.give(array.used());
        }
        c.write_bytes(array.next, &bytes)?;
        array = array.advanced(bytes.len() as u64);
    }
    buffer.enter(c, Phase::Reading)?;
    c.give(array.used())
}

/// A text that is long, or would fill the put area, is written at once.
fn write(c: &mut Call<'_>) -> LibraryResult {
    let (buffer, array) = (FileBuffer::argument(c, 0)?, Area::argument(c, 1)?);
    let room =
        if buffer.is_in(c, Phase::Writing)? { buffer.0.area(c, Side::Put)?.left() } else { buffer.capacity(c)? };
    let may_pass = c.char_type() == CharType::Narrow && !buffer.is_in(c, Phase::Reading)?;
    if !may_pass || array.left() < room.min(LONG_TEXT) || !buffer.allows(c, OUT | APPEND)? {
        return buffer::write(c, buffer.0, array);
    }
    let written = buffer.flush(c).and_then(|()| buffer.write(c, Source::Memory(array.next, array.left())));
    if succeeded(written)?.is_none() {
        return c.give(0);
    }
    buffer.reset(c, Phase::Writing, 0)?;
    c.give(array.left())
}

fn seek(c: &mut Call<'_>, origin: i32) -> LibraryResult {
    let (buffer, offset) = (FileBuffer::argument(c, 0)?, c.long(1)?);
    let must_convert = c.char_type() == CharType::Wide && buffer.is_in(c, Phase::Writing)?;
    let position = if (offset, origin) == (0, FROM_CURRENT) && !must_convert {
        // Asking for the position changes nothing.
        let pending = buffer.0.area(c, Side::Put)?.used() as i64 - buffer.read_ahead(c)?;
        buffer.seek_file(c, SeekFrom::Current(0)).map(|position| position.wrapping_add_signed(pending))
    } else {
        // Even a seek that fails writes the put area out.
        buffer.end_put_back(c)?;
        let to = buffer.flush(c).and_then(|()| Ok(seek_from(offset, origin)?));
        recorded(c, to).and_then(|to| buffer.reposition(c, to))
    };
    give_position(succeeded(position)?.map_or(-1, |position| position as i64))
}
