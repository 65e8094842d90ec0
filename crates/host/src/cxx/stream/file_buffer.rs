//! `std::filebuf`, over a descriptor. One block serves as its get area or its put area, never both at once.

use std::io::SeekFrom;

use llvet_machine::Pointer;
use llvet_semantics::Stop;

use super::buffer::{Area, Buffer, EOF, FROM_CURRENT, Side, give_character, give_position, optional_character};
use super::{APPEND, AT_END, IN, OUT, TRUNCATE};
use crate::call::{Call, Failure, LibraryResult, on_linux64, sig};
use crate::cxx::abi::{WORD, nothing};
use crate::cxx::category::{Category, Code};
use crate::cxx::errors;
use crate::cxx::names::Members;
use crate::cxx::string::Text;
use crate::linux::fs::descriptor::{Descriptors, OpenFlags, descriptor_metadata, seek_from};
use crate::linux::fs::io::{close_descriptor, read_descriptor, write_descriptor};
use crate::linux::fs::paths::{Name, open_path};

/// The `__basic_file`, which holds the descriptor plus one, or zero. Inlined code asks the library about it.
const FILE: u64 = 104;
/// Zero while no file is open.
const MODE: u64 = 120;
const BLOCK: u64 = 152;
/// Whether every character is written at once.
const IS_UNBUFFERED: u64 = 160;
pub(super) const SIZE: u64 = 240;
const CAPACITY: u64 = 8191;

pub(in crate::cxx) const FUNCTIONS: &[Members] = &[
    (
        "St12__basic_fileIcE",
        &[
            on_linux64("D1Ev", sig!(fn(Ptr)), nothing),
            on_linux64("7is_openEv", sig!(fn(Ptr) -> Bool), |c| {
                let file = c.pointer(0)?;
                let is_open = c.load_int(file)? != 0;
                c.give(is_open)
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
                FileBuffer::argument(c, 0)?.close(c)?;
                swap(c)
            }),
            on_linux64("4swapERS2_", sig!(fn(Ptr, Ptr)), swap),
            on_linux64("7is_openEv", sig!(fn(Ptr) -> Bool), |c| FileBuffer::argument(c, 0)?.give_is_open(c)),
            on_linux64("4openEPKc{mode}", sig!(fn(Ptr, Ptr, Int) -> Ptr), |c| open(c, PathType::CString)),
            on_linux64("4openERK{path}{mode}", sig!(fn(Ptr, Ptr, Int) -> Ptr), |c| open(c, PathType::String)),
            on_linux64("5closeEv", sig!(fn(Ptr) -> Ptr), close),
            on_linux64("D1Ev", sig!(fn(Ptr)), close),
            on_linux64("4syncEv", sig!(fn(Ptr) -> Int), |c| {
                let is_written = succeeded(FileBuffer::argument(c, 0)?.write_out(c))?.is_some();
                c.give(if is_written { 0 } else { -1 })
            }),
            on_linux64("6setbufEPcl", sig!(fn(Ptr, Ptr, Long) -> Ptr), |c| {
                // The program's own array is never used.
                let buffer = FileBuffer::argument(c, 0)?;
                if buffer.descriptor(c)?.is_none() && c.long(2)? == 0 {
                    c.store_int(buffer.0.this.offset(IS_UNBUFFERED), 1)?;
                }
                c.give_this()
            }),
            on_linux64("9showmanycEv", sig!(fn(Ptr) -> Long), available),
            on_linux64("9underflowEv", sig!(fn(Ptr) -> Int), underflow),
            on_linux64("9pbackfailEi", sig!(fn(Ptr, Int) -> Int), put_back),
            on_linux64("8overflowEi", sig!(fn(Ptr, Int) -> Int), overflow),
            on_linux64("7seekoffE{offset}{mode}", sig!(fn(Ptr, Long, Int, Int) -> Pair), |c| {
                let origin = c.int(2)?;
                seek(c, origin)
            }),
            on_linux64("7seekposE{position}{mode}", sig!(fn(Ptr, Long, Member, Int) -> Pair), |c| seek(c, 0)),
        ],
    ),
];

fn close(c: &mut Call<'_>) -> LibraryResult {
    let buffer = FileBuffer::argument(c, 0)?;
    let is_closed = buffer.close(c)?;
    c.give(if is_closed { buffer.0.this } else { Pointer::NULL })
}

/// Takes an error number for a plain failure, which sets no `errno` unless the caller does.
pub(super) fn succeeded<T>(result: Result<T, Failure>) -> Result<Option<T>, Failure> {
    match result {
        Err(Failure::Errno(_)) => Ok(None),
        result => result.map(Some),
    }
}

/// What `open` gets for an `openmode`, if that is one of the allowed combinations.
fn open_flags(mode: i32) -> Option<OpenFlags> {
    let access = if mode & IN == 0 { OpenFlags::WRITE } else { OpenFlags::READ_WRITE };
    Some(OpenFlags(match (mode & (IN | OUT), mode & (TRUNCATE | APPEND)) {
        (_, APPEND) => access | OpenFlags::CREATE | OpenFlags::APPEND,
        (IN, 0) => OpenFlags::READ,
        (0 | IN, _) => return None,
        (OUT, 0) | (_, TRUNCATE) => access | OpenFlags::CREATE | OpenFlags::TRUNCATE,
        (_, 0) => access,
        _ => return None,
    }))
}

/// How an overload takes the name of its file.
#[derive(Clone, Copy)]
pub(super) enum PathType {
    CString,
    String,
}

#[derive(Clone, Copy)]
pub(super) struct FileBuffer(pub(super) Buffer);

impl FileBuffer {
    fn argument(c: &mut Call<'_>, index: usize) -> Result<Self, Stop> {
        Buffer::argument(c, index).map(Self)
    }

    pub(super) fn construct(self, c: &mut Call<'_>) -> Result<(), Stop> {
        c.zero(self.0.this, SIZE)?;
        self.0.construct(c, "{filebuf}")
    }

    fn descriptor(self, c: &mut Call<'_>) -> Result<Option<i32>, Stop> {
        Ok(Some(c.load_int(self.0.this.offset(FILE))?.wrapping_sub(1)).filter(|&number| number >= 0))
    }

    /// The descriptor, if the file is open with one of these bits of `openmode`.
    fn descriptor_for(self, c: &mut Call<'_>, mode: i32) -> Result<Option<i32>, Stop> {
        c.guest.outside_effect()?;
        if c.load_int(self.0.this.offset(MODE))? & mode == 0 { Ok(None) } else { self.descriptor(c) }
    }

    fn block(self, c: &mut Call<'_>) -> Result<Pointer, Stop> {
        c.load_pointer(self.0.this.offset(BLOCK))
    }

    pub(super) fn give_is_open(self, c: &mut Call<'_>) -> LibraryResult {
        let is_open = self.descriptor(c)?.is_some();
        c.give(is_open)
    }

    pub(super) fn attach(self, c: &mut Call<'_>, descriptor: i32, mode: i32) -> Result<(), Stop> {
        let block = c.private_block(CAPACITY)?;
        c.store_pointer(self.0.this.offset(BLOCK), block)?;
        c.store_int(self.0.this.offset(FILE), descriptor + 1)?;
        c.store_int(self.0.this.offset(MODE), mode)
    }

    /// Opens the file that argument `index` names, with the mode after it, and says whether that worked.
    pub(super) fn open_as_asked(
        self,
        c: &mut Call<'_>,
        path: PathType,
        index: usize,
        forced: i32,
    ) -> Result<bool, Failure> {
        let name = match path {
            PathType::CString => c.pointer(index)?,
            PathType::String => Text::argument(c, index)?.data,
        };
        let (name, mode) = (Name::relative(c.text(name)?.to_vec()), c.int(index + 1)? | forced);
        let (Some(flags), None) = (open_flags(mode), self.descriptor(c)?) else { return Ok(false) };
        c.guest.outside_effect()?;
        match open_path(c, &name, flags, 0o666) {
            Err(Failure::Errno(errno)) => return Ok(c.set_errno(errno).map(|()| false)?),
            descriptor => self.attach(c, descriptor?, mode)?,
        }
        let starts_at_end = mode & AT_END != 0 || mode & (APPEND | IN) == APPEND;
        let is_placed = !starts_at_end || succeeded(self.reposition(c, SeekFrom::End(0)))?.is_some();
        Ok(is_placed || mode & AT_END == 0 || self.close(c).map(|_| false)?)
    }

    /// Says whether a file was open and has been written in full.
    pub(super) fn close(self, c: &mut Call<'_>) -> Result<bool, Failure> {
        let Some(descriptor) = self.descriptor(c)? else { return Ok(false) };
        c.guest.outside_effect()?;
        let is_written = succeeded(self.write_out(c))?.is_some();
        let block = self.block(c)?;
        c.free_private_block(block)?;
        c.zero(self.0.this.offset(FILE), IS_UNBUFFERED - FILE)?;
        self.drop_areas(c)?;
        Ok(close_descriptor(c, descriptor).is_ok() && is_written)
    }

    pub(super) fn swap(self, c: &mut Call<'_>, other: Self) -> Result<(), Stop> {
        c.swap_bytes(self.0.this.offset(WORD), other.0.this.offset(WORD), SIZE - WORD)
    }

    fn drop_areas(self, c: &mut Call<'_>) -> Result<(), Stop> {
        [Side::Get, Side::Put].into_iter().try_for_each(|side| self.0.set_area(c, side, Area::NONE))
    }

    /// Empties the put area into the file.
    fn write_out(self, c: &mut Call<'_>) -> Result<(), Failure> {
        let area = self.0.area(c, Side::Put)?;
        if area.used() > 0
            && let Some(descriptor) = self.descriptor_for(c, OUT | APPEND)?
        {
            let bytes = c.outgoing_bytes(area.start, area.used())?;
            write_descriptor(c, descriptor, &bytes)?;
            self.0.advance(c, Side::Put, -(area.used() as i64))?;
        }
        Ok(())
    }

    /// Moves the file's own position, which lies after the get area and before the put area.
    fn seek_file(self, c: &mut Call<'_>, to: SeekFrom) -> Result<u64, Failure> {
        let descriptor = self.descriptor_for(c, !0)?.unwrap_or(-1);
        Ok(c.state.get::<Descriptors>().get(descriptor)?.seek(to)?)
    }

    /// Moves the position that the program sees, and leaves no areas.
    fn reposition(self, c: &mut Call<'_>, mut to: SeekFrom) -> Result<u64, Failure> {
        self.write_out(c)?;
        if let SeekFrom::Current(offset) = &mut to {
            *offset = offset.saturating_sub(self.0.area(c, Side::Get)?.left() as i64);
        }
        let position = self.seek_file(c, to)?;
        self.drop_areas(c)?;
        Ok(position)
    }

    /// Fills the get area, and gives its first character.
    fn read_in(self, c: &mut Call<'_>, descriptor: i32) -> Result<Option<u8>, Failure> {
        self.write_out(c)?;
        let bytes = read_descriptor(c, descriptor, CAPACITY).map_err(|errno| {
            let code = Code { category: Category::System, value: errno.0 };
            errors::throw_ios_failure(c, "basic_filebuf::underflow error reading the file", code)
        })?;
        let block = self.block(c)?;
        c.write_bytes(block, &bytes)?;
        self.0.set_area(c, Side::Put, Area::NONE)?;
        self.0.set_area(c, Side::Get, Area::new(block, 0, bytes.len() as u64))?;
        Ok(bytes.first().copied())
    }
}

fn swap(c: &mut Call<'_>) -> LibraryResult {
    let (buffer, other) = (FileBuffer::argument(c, 0)?, FileBuffer::argument(c, 1)?);
    buffer.swap(c, other)?;
    c.give_this()
}

fn available(c: &mut Call<'_>) -> LibraryResult {
    let buffer = FileBuffer::argument(c, 0)?;
    let Some(descriptor) = buffer.descriptor_for(c, IN)? else { return c.give(-1) };
    let size = descriptor_metadata(c, descriptor).map_or(0, |metadata| metadata.size);
    let position = succeeded(buffer.seek_file(c, SeekFrom::Current(0)))?;
    let count = buffer.0.area(c, Side::Get)?.left() + position.map_or(0, |position| size.saturating_sub(position));
    c.give(count)
}

fn underflow(c: &mut Call<'_>) -> LibraryResult {
    let buffer = FileBuffer::argument(c, 0)?;
    let byte = match (buffer.0.held(c)?, buffer.descriptor_for(c, IN)?) {
        (None, Some(descriptor)) => succeeded(buffer.read_in(c, descriptor))?.flatten(),
        (held, _) => held,
    };
    give_character(c, byte)
}

fn put_back(c: &mut Call<'_>) -> LibraryResult {
    let buffer = FileBuffer::argument(c, 0)?;
    let Some(descriptor) = buffer.descriptor_for(c, IN)? else { return c.give(EOF) };
    if buffer.0.area(c, Side::Get)?.used() == 0 {
        let reread = buffer.reposition(c, SeekFrom::Current(-1)).and_then(|_| buffer.read_in(c, descriptor));
        if succeeded(reread)?.flatten().is_none() {
            return c.give(EOF);
        }
        buffer.0.advance(c, Side::Get, 1)?;
    }
    buffer.0.step_back(c, true)
}

fn overflow(c: &mut Call<'_>) -> LibraryResult {
    let (buffer, byte) = (FileBuffer::argument(c, 0)?, optional_character(c, 1)?);
    let Some(descriptor) = buffer.descriptor_for(c, OUT | APPEND)? else { return c.give(EOF) };
    let mut emptied = buffer.write_out(c);
    if buffer.0.area(c, Side::Get)?.left() > 0 {
        emptied = buffer.reposition(c, SeekFrom::Current(0)).map(drop);
    }
    let is_unbuffered = c.load_int(buffer.0.this.offset(IS_UNBUFFERED))? != 0;
    if is_unbuffered {
        emptied = emptied.and_then(|()| write_descriptor(c, descriptor, byte.as_slice()));
    }
    if succeeded(emptied)?.is_none() {
        return c.give(EOF);
    }
    buffer.drop_areas(c)?;
    if !is_unbuffered {
        let block = buffer.block(c)?;
        c.write_bytes(block, byte.as_slice())?;
        buffer.0.set_area(c, Side::Put, Area::new(block, byte.is_some().into(), CAPACITY))?;
    }
    c.give(byte.map_or(0, i32::from))
}

fn seek(c: &mut Call<'_>, origin: i32) -> LibraryResult {
    let (buffer, offset) = (FileBuffer::argument(c, 0)?, c.long(1)?);
    let position = if (offset, origin) == (0, FROM_CURRENT) {
        // Asking for the position writes nothing out.
        let (held, ahead) = (buffer.0.area(c, Side::Put)?.used(), buffer.0.area(c, Side::Get)?.left());
        buffer.seek_file(c, SeekFrom::Current(0)).map(|position| position.wrapping_add(held).wrapping_sub(ahead))
    } else {
        seek_from(offset, origin).map_err(Failure::from).and_then(|to| buffer.reposition(c, to))
    };
    give_position(succeeded(position)?.map_or(-1, |position| position as i64))
}

fn open(c: &mut Call<'_>, path: PathType) -> LibraryResult {
    let buffer = FileBuffer::argument(c, 0)?;
    let is_open = buffer.open_as_asked(c, path, 1, 0)?;
    c.give(if is_open { buffer.0.this } else { Pointer::NULL })
}
