//! What a `std::filebuf` holds, and how it moves characters between its block and its descriptor.
//!
//! The block serves as the get area or as the put area, never both at once. A wide buffer converts as the "C" locale
//! does: each character is one byte of ASCII.

use std::io::SeekFrom;

use llvet_machine::Pointer;
use llvet_semantics::Stop;

use super::buffer::{self, Area, Buffer, Side};
use super::{APPEND, AT_END, IN, OUT, TRUNCATE};
use crate::call::{Call, Errno, Failure};
use crate::cxx::abi::WORD;
use crate::cxx::category::{Category, Code};
use crate::cxx::character::CharType;
use crate::cxx::errors::throw_ios_failure;
use crate::cxx::string::Source;
use crate::libc::encoding::is_tag;
use crate::linux::fs::descriptor::{Descriptors, OpenFlags};
use crate::linux::fs::io::{close_descriptor, read_descriptor, write_descriptor};
use crate::linux::fs::opening::open_path;
use crate::linux::fs::paths::Name;

/// The descriptor plus one, or zero.
const FILE: u64 = 104;
/// Zero while no file is open.
const MODE: u64 = 120;
const PHASE: u64 = 124;
/// Not zero while the get area is `PUT_BACK`, and the real one's next character and end are in `SAVED_AREA`.
const HAS_PUT_BACK: u64 = 128;
const PUT_BACK: u64 = 132;
const SAVED_AREA: u64 = 136;
const BLOCK: u64 = 152;
/// In characters. The areas leave out the last, so a block of one character means no buffering.
const BLOCK_SIZE: u64 = 160;
const OWNS_BLOCK: u64 = 168;
/// For a wide buffer, the bytes that were read for the get area, and how many of them could not be converted.
const BYTES_READ: u64 = 208;
const BYTES_LEFT: u64 = 216;
/// The bytes that the fields above take. A `filebuf` may be larger.
const SIZE: u64 = 240;
const USUAL_BLOCK_SIZE: u64 = 8192;

/// The size of a `filebuf`, which has a `pthread_mutex_t` between its base and its `__basic_file`.
pub(super) fn object_size(c: &Call<'_>) -> u64 {
    const FROM_BASIC_FILE: u64 = 136;
    basic_file_offset(c) + FROM_BASIC_FILE
}

pub(super) fn basic_file_offset(c: &Call<'_>) -> u64 {
    buffer::SIZE + c.target().mutex_size
}

/// What the buffer did last.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Phase {
    Idle,
    Reading,
    Writing,
}

/// Sets `errno` if a system call has failed.
pub(super) fn recorded<T>(c: &mut Call<'_>, result: Result<T, Failure>) -> Result<T, Failure> {
    if let Err(Failure::Errno(errno)) = result {
        c.set_errno(errno)?;
    }
    result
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

#[derive(Clone, Copy)]
pub(super) struct FileBuffer(pub(super) Buffer);

impl FileBuffer {
    fn field(self, offset: u64) -> Pointer {
        self.0.this.offset(offset)
    }

    pub(super) fn construct(self, c: &mut Call<'_>) -> Result<(), Stop> {
        c.zero(self.0.this, SIZE)?;
        c.store_size(self.field(BLOCK_SIZE), USUAL_BLOCK_SIZE)?;
        self.0.construct(c, "{filebuf}")
    }

    pub(super) fn descriptor(self, c: &mut Call<'_>) -> Result<Option<i32>, Stop> {
        Ok(Some(c.load_int(self.field(FILE))?.wrapping_sub(1)).filter(|&number| number >= 0))
    }

    /// Whether the file is open with one of these bits of `openmode`.
    pub(super) fn allows(self, c: &mut Call<'_>, mode: i32) -> Result<bool, Stop> {
        Ok(c.load_int(self.field(MODE))? & mode != 0)
    }

    pub(super) fn is_in(self, c: &mut Call<'_>, phase: Phase) -> Result<bool, Stop> {
        Ok(c.load_int(self.field(PHASE))? == phase as i32)
    }

    pub(super) fn enter(self, c: &mut Call<'_>, phase: Phase) -> Result<(), Stop> {
        c.store_int(self.field(PHASE), phase as i32)
    }

    /// The characters that an area holds at most.
    pub(super) fn capacity(self, c: &mut Call<'_>) -> Result<u64, Stop> {
        Ok(c.load_size(self.field(BLOCK_SIZE))?.saturating_sub(1))
    }

    /// Does what `setbuf` does, which is nothing once a file is open.
    pub(super) fn set_block(self, c: &mut Call<'_>, block: Pointer, size: i64) -> Result<(), Stop> {
        match (block.is_null(), size) {
            _ if self.descriptor(c)?.is_some() => Ok(()),
            (true, 0) => c.store_size(self.field(BLOCK_SIZE), 1),
            (false, 1..) => c.store_pointers(self.field(BLOCK), &[block, Pointer::from_address(size as u64)]),
            _ => Ok(()),
        }
    }

    /// Enters a phase, with `held` characters to get.
    pub(super) fn reset(self, c: &mut Call<'_>, phase: Phase, held: u64) -> Result<(), Stop> {
        let (block, capacity) = (c.load_pointer(self.field(BLOCK))?, self.capacity(c)?);
        let put = if phase == Phase::Writing && capacity > 0 { Area::new(c, block, 0, capacity) } else { Area::NONE };
        self.0.set_area(c, Side::Get, Area::new(c, block, 0, held))?;
        self.0.set_area(c, Side::Put, put)?;
        self.enter(c, phase)
    }

    pub(super) fn attach(self, c: &mut Call<'_>, descriptor: i32, mode: i32) -> Result<(), Stop> {
        if c.load_pointer(self.field(BLOCK))?.is_null() {
            let size = self.capacity(c)? + 1;
            let block = c.private_block(c.char_type().bytes(size))?;
            c.store_pointer(self.field(BLOCK), block)?;
            c.store_int(self.field(OWNS_BLOCK), 1)?;
        }
        c.store_int(self.field(FILE), descriptor + 1)?;
        c.store_int(self.field(MODE), mode)?;
        self.reset(c, Phase::Idle, 0)
    }

    /// Says whether that worked.
    pub(super) fn open(self, c: &mut Call<'_>, name: &Name, mode: i32) -> Result<bool, Failure> {
        let (Some(flags), None) = (open_flags(mode), self.descriptor(c)?) else { return Ok(false) };
        c.guest.outside_effect()?;
        match open_path(c, name, flags, 0o666) {
            Err(Failure::Errno(errno)) => return Ok(c.set_errno(errno).map(|()| false)?),
            descriptor => self.attach(c, descriptor?, mode)?,
        }
        let starts_at_end = mode & AT_END != 0 || mode & (APPEND | IN) == APPEND;
        let is_placed = !starts_at_end || succeeded(self.reposition(c, SeekFrom::End(0)))?.is_some();
        Ok(is_placed || mode & AT_END == 0 || self.close(c).map(|_| false)?)
    }

    /// Says whether a file was open and has been written in full. The file is closed also if writing throws.
    pub(super) fn close(self, c: &mut Call<'_>) -> Result<bool, Failure> {
        let Some(descriptor) = self.descriptor(c)? else { return Ok(false) };
        c.guest.outside_effect()?;
        let written = succeeded(self.flush(c));
        if written == Err(Failure::Stop) {
            return Err(Failure::Stop);
        } else if c.load_int(self.field(OWNS_BLOCK))? != 0 {
            let block = c.load_pointer(self.field(BLOCK))?;
            c.free_private_block(block)?;
            c.store_pointer(self.field(BLOCK), Pointer::NULL)?;
        }
        c.zero(self.field(FILE), BLOCK - FILE)?;
        c.zero(self.field(OWNS_BLOCK), SIZE - OWNS_BLOCK)?;
        self.reset(c, Phase::Idle, 0)?;
        let is_closed = close_descriptor(c, descriptor).is_ok();
        Ok(written?.is_some() && is_closed)
    }

    /// Closes without throwing: what cannot be converted is lost.
    pub(super) fn destroy(self, c: &mut Call<'_>) -> Result<(), Failure> {
        let area = self.0.area(c, Side::Put)?;
        if c.char_type() == CharType::Wide && encode(c, Source::Memory(area.start, area.used()))?.is_none() {
            self.0.set_area(c, Side::Put, Area::NONE)?;
        }
        self.close(c).map(drop)
    }

    pub(super) fn swap(self, c: &mut Call<'_>, other: Self) -> Result<(), Stop> {
        c.swap_bytes(self.field(WORD), other.field(WORD), SIZE - WORD)?;
        for buffer in [self, other] {
            if buffer.has_put_back(c)? {
                let used = buffer.0.area(c, Side::Get)?.used();
                buffer.0.set_area(c, Side::Get, Area::new(c, buffer.field(PUT_BACK), used, 1))?;
            }
        }
        Ok(())
    }

    pub(super) fn has_put_back(self, c: &mut Call<'_>) -> Result<bool, Stop> {
        Ok(c.load_int(self.field(HAS_PUT_BACK))? != 0)
    }

    /// Hides the next character behind another, without changing the block.
    pub(super) fn begin_put_back(self, c: &mut Call<'_>, character: u32) -> Result<(), Stop> {
        let area = self.0.area(c, Side::Get)?;
        c.store_pointers(self.field(SAVED_AREA), &[area.next, area.end])?;
        c.store_character(self.field(PUT_BACK), character)?;
        c.store_int(self.field(HAS_PUT_BACK), 1)?;
        self.0.set_area(c, Side::Get, Area::new(c, self.field(PUT_BACK), 0, 1))?;
        self.enter(c, Phase::Reading)
    }

    /// Goes back to the block, after the hidden character if its stand-in has been read.
    pub(super) fn end_put_back(self, c: &mut Call<'_>) -> Result<(), Stop> {
        if !self.has_put_back(c)? {
            return Ok(());
        }
        let used = self.0.area(c, Side::Get)?.used();
        let mut load = |offset| c.load_pointer(self.field(offset));
        let (start, next, end) = (load(BLOCK)?, load(SAVED_AREA)?, load(SAVED_AREA + WORD)?);
        self.0.set_area(c, Side::Get, Area::between(c, start, next, end).advanced(used))?;
        c.store_int(self.field(HAS_PUT_BACK), 0)
    }

    /// How far the file's own position is ahead of the get area's.
    pub(super) fn read_ahead(self, c: &mut Call<'_>) -> Result<i64, Stop> {
        let area = self.0.area(c, Side::Get)?;
        Ok(match c.char_type() {
            _ if !self.is_in(c, Phase::Reading)? => 0,
            CharType::Narrow => area.left(),
            CharType::Wide => {
                let (read, stuck) = (c.load_size(self.field(BYTES_READ))?, c.load_size(self.field(BYTES_LEFT))?);
                read.saturating_sub(area.used()).max(stuck)
            }
        } as i64)
    }

    fn open_descriptor(self, c: &mut Call<'_>) -> Result<i32, Failure> {
        c.guest.outside_effect()?;
        Ok(self.descriptor(c)?.ok_or(Errno::BADF)?)
    }

    /// Writes to the file itself.
    pub(super) fn write(self, c: &mut Call<'_>, source: Source) -> Result<(), Failure> {
        let descriptor = self.open_descriptor(c)?;
        match encode(c, source)? {
            Some(bytes) => {
                let written = write_descriptor(c, descriptor, &bytes);
                recorded(c, written)
            }
            None => Err(throw_ios_failure(c, "basic_filebuf::_M_convert_to_external conversion error", Code::STREAM)),
        }
    }

    /// Reads from the file itself. An exception names `member`.
    pub(super) fn read(self, c: &mut Call<'_>, limit: u64, member: &str) -> Result<Vec<u8>, Failure> {
        let descriptor = self.open_descriptor(c)?;
        read_descriptor(c, descriptor, limit).or_else(|errno| {
            c.set_errno(errno)?;
            let code = Code { category: Category::System, value: errno.0 };
            Err(throw_ios_failure(c, &format!("basic_filebuf::{member} error reading the file"), code))
        })
    }

    /// Empties the put area into the file.
    pub(super) fn flush(self, c: &mut Call<'_>) -> Result<(), Failure> {
        let area = self.0.area(c, Side::Put)?;
        if area.used() > 0 {
            self.write(c, Source::Memory(area.start, area.used()))?;
            self.reset(c, Phase::Writing, 0)?;
        }
        Ok(())
    }

    pub(super) fn stop_writing(self, c: &mut Call<'_>) -> Result<(), Failure> {
        if self.is_in(c, Phase::Writing)? {
            self.flush(c)?;
            self.reset(c, Phase::Idle, 0)?;
        }
        Ok(())
    }

    /// Moves the file's own position.
    pub(super) fn seek_file(self, c: &mut Call<'_>, to: SeekFrom) -> Result<u64, Failure> {
        let descriptor = self.open_descriptor(c)?;
        let position = c.state.get::<Descriptors>().get(descriptor)?.seek(to);
        recorded(c, position.map_err(Failure::from))
    }

    /// Moves the position that the program sees, and leaves the areas empty.
    pub(super) fn reposition(self, c: &mut Call<'_>, mut to: SeekFrom) -> Result<u64, Failure> {
        self.end_put_back(c)?;
        if let SeekFrom::Current(offset) = &mut to {
            *offset = offset.saturating_sub(self.read_ahead(c)?);
        }
        self.flush(c)?;
        let position = self.seek_file(c, to)?;
        c.zero(self.field(BYTES_READ), 2 * WORD)?;
        self.reset(c, Phase::Idle, 0)?;
        Ok(position)
    }

    /// Does what `underflow` does.
    pub(super) fn peek(self, c: &mut Call<'_>) -> Result<Option<u32>, Failure> {
        if !self.allows(c, IN)? || succeeded(self.stop_writing(c))?.is_none() {
            return Ok(None);
        }
        self.end_put_back(c)?;
        if self.0.area(c, Side::Get)?.left() == 0 {
            let held = self.fill_block(c)?;
            self.reset(c, if held > 0 { Phase::Reading } else { Phase::Idle }, held)?;
        }
        Ok(self.0.held(c)?)
    }

    /// Gives the number of characters. A byte that cannot be converted ends them, and nothing after it ever is.
    fn fill_block(self, c: &mut Call<'_>) -> Result<u64, Failure> {
        let (block, stuck) = (c.load_pointer(self.field(BLOCK))?, c.load_size(self.field(BYTES_LEFT))?);
        let wanted = self.capacity(c)?.max(1).saturating_sub(stuck);
        let bytes = if wanted > 0 { self.read(c, wanted, "underflow")? } else { Vec::new() };
        let mut good = bytes.len();
        if c.char_type() == CharType::Wide {
            good = bytes.iter().take_while(|byte| stuck == 0 && byte.is_ascii()).count();
            let read = stuck + bytes.len() as u64;
            c.store_size(self.field(BYTES_READ), read)?;
            c.store_size(self.field(BYTES_LEFT), read - good as u64)?;
            if good == 0 && (wanted == 0 || !bytes.is_empty()) {
                return Err(throw_ios_failure(
                    c,
                    "basic_filebuf::underflow invalid byte sequence in file",
                    Code::STREAM,
                ));
            }
        }
        Source::Bytes(&bytes[..good]).write(c, block)?;
        Ok(good as u64)
    }
}

/// The bytes for a file, if every character has one.
fn encode(c: &mut Call<'_>, source: Source) -> Result<Option<Vec<u8>>, Stop> {
    let bytes = source.outgoing_bytes(c)?;
    Ok(match c.char_type() {
        CharType::Narrow => Some(bytes),
        wide => wide
            .decode(&bytes)
            .filter(|&character| !is_tag(character))
            .map(|character| wide.narrow(character))
            .collect(),
    })
}
